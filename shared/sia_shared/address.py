"""Where a gateway may listen."""

import ipaddress
import socket

from sia_shared.errors import BadInput


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def listen(host: str, port: int, *, has_key: bool) -> socket.socket:
    if not has_key and not is_loopback(host):
        raise BadInput(f"set SIA_API_KEY to listen on {host}: without a key, only loopback is safe")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise BadInput(f"cannot listen on {host} port {port}: {cause}; try --port") from None


def url_of(listener: socket.socket) -> str:
    """How this machine reaches it."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
