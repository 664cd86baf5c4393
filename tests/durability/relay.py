"""Stands in front of the S3 server, to note its requests and to act as other providers do."""

import http.client
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Relay(ThreadingHTTPServer):
    """`rule(method, path, headers, status)` is asked before a request is passed on, with no status,
    and again after. It may give the status and the code of an error to answer with instead.
    """

    def __init__(self, endpoint):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.requests, self.rule = (
            endpoint.removeprefix("http://"),
            [],
            lambda *_: None,
        )
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def paths(self, method):
        """The objects that got such a request."""
        return [path for verb, path in self.requests if verb == method and "?" not in path]


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def relay(self):
        body, request = self.rfile.read(int(self.headers["Content-Length"] or 0)), self.command
        self.server.requests.append((request, self.path))
        if not (error := self.server.rule(request, self.path, self.headers, None)):
            with closing(http.client.HTTPConnection(self.server.target)) as connection:
                connection.request(request, self.path, body, dict(self.headers))
                answer = connection.getresponse()
                status, headers, body = answer.status, dict(answer.getheaders()), answer.read()
            error = self.server.rule(request, self.path, self.headers, status)
        if error:
            status, headers, body = error[0], {}, f"<Error><Code>{error[1]}</Code></Error>".encode()
        headers.pop("Transfer-Encoding", None)
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if request == "HEAD" else body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay
