"""The web page and the API's own documentation, with nothing loaded from other hosts."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

WEB = Path(__file__).parent / "web"
REVALIDATE = {"Cache-Control": "no-cache"}


class Modules(StaticFiles):
    """Checked on each visit, so that after an upgrade no browser mixes old modules with new."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(REVALIDATE)
        return response


def install(app: FastAPI, samples: Path) -> None:
    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return FileResponse(WEB / "index.html", headers=REVALIDATE)

    @app.get("/docs", include_in_schema=False)
    def docs() -> Response:
        response = get_swagger_ui_html(
            openapi_url="openapi.json",
            title="SIA API",
            swagger_js_url="docs/swagger-ui-bundle.js",
            swagger_css_url="docs/swagger-ui.css",
            swagger_favicon_url="docs/favicon.png",
        )
        [script] = re.findall(rb"<script>(.*?)</script>", bytes(response.body), re.DOTALL)
        digest = base64.b64encode(hashlib.sha256(script).digest()).decode()
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; script-src 'self' 'sha256-{digest}'; "
            "style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
        )
        return response

    app.mount("/docs", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/samples", StaticFiles(directory=samples))
    app.mount("/web", Modules(directory=WEB))
