"""The Flask application: its routes, guards, headers and errors."""

import ipaddress
import json
import mimetypes
from typing import Any

from flask import Flask, Response, request
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import Forbidden, HTTPException

from dureader.errors import InputError
from dureader.files.limits import TooLong
from serve.web.api import api_routes
from serve.web.failures import logged
from serve.web.page import page_routes
from serve.web.service import Service

_HEADERS = {
    # Trusted Types make the browser refuse any string that a script would parse as HTML.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


class _Json(DefaultJSONProvider):
    def dumps(self, obj: Any, **kwargs: Any) -> str:
        """Chinese stays readable. Half a surrogate pair has no UTF-8 form, so it is escaped."""
        text = json.dumps(obj, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace").decode()


def create_app(service: Service, local: bool = True) -> Flask:
    """`local` says that the server listens on loopback, and so answers to no other name."""
    # Windows' registry may call .js plain text, which browsers refuse to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__)
    app.json = _Json(app)
    app.register_blueprint(api_routes(service))
    app.register_blueprint(page_routes(service))
    if local:
        app.before_request(_refuse_other_hosts)
    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, _error_response)
    return app


def _refuse_other_hosts() -> None:
    """Any site can point its name at 127.0.0.1, and would then read the index as its own."""
    host = request.headers.get("Host", "localhost").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    try:
        local = name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        local = False
    if not local:
        raise Forbidden(
            "Host: a server on loopback answers only to localhost or a loopback address. "
            "Have your proxy send 'Host: localhost'."
        )


def _refuse_other_sites() -> None:
    """A browser says where a request comes from, and other programs say nothing.

    `Sec-Fetch-Site` is sent only to HTTPS and loopback, so elsewhere `Origin` is compared with
    `Host`. A proxy may change `Host`, so our page also sends `X-Requested-With`, which a browser
    lets no other site add.
    """
    headers = request.headers
    if request.method in ("GET", "HEAD", "OPTIONS") or "X-Requested-With" in headers:
        return
    if "Sec-Fetch-Site" in headers:
        foreign = headers["Sec-Fetch-Site"] not in ("same-origin", "none")
    else:
        origin = headers.get("Origin")
        foreign = origin is not None and origin.partition("://")[2] != headers.get("Host")
    if foreign:
        raise Forbidden("a page of another site may not post here")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _error_response(error: Exception) -> tuple[dict[str, Any], int, list[tuple[str, str]]]:
    if isinstance(error, InputError):
        return {"error": str(error)}, 413 if isinstance(error, TooLong) else 422, []
    refusal = error if isinstance(error, HTTPException) else logged(error, request.endpoint)
    headers = [header for header in refusal.get_headers() if header[0] != "Content-Type"]
    return {"error": refusal.description}, refusal.code or 500, headers
