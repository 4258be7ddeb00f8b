"""The Flask application: its routes, headers and errors."""

import json
import mimetypes
from collections.abc import Sequence
from functools import partial
from typing import Any

from flask import Flask, Response, request
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import HTTPException

from dureader.errors import InputError
from dureader.files.limits import TooLong
from serve.config import KeyConfig
from serve.state import StateError
from serve.web import dify, openai
from serve.web.access import Guard
from serve.web.api import api_routes
from serve.web.failures import logged
from serve.web.page import page_routes
from serve.web.review import review_routes
from serve.web.service import Service

# Trusted Types make the browser refuse any string that a script would parse as HTML.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors {}; require-trusted-types-for 'script'"
)


class _Json(DefaultJSONProvider):
    def dumps(self, obj: Any, **kwargs: Any) -> str:
        """Chinese stays readable. Half a surrogate pair has no UTF-8 form, so it is escaped."""
        text = json.dumps(obj, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace").decode()


def create_app(
    service: Service,
    local: bool = True,
    keys: Sequence[KeyConfig] = (),
    origins: Sequence[str] = (),
) -> Flask:
    """`local` says that the server listens on loopback. `origins` may embed and call it."""
    # Windows' registry may call .js plain text, which browsers refuse to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__)
    app.json = _Json(app)
    for routes in (api_routes, review_routes, openai.routes, dify.routes, page_routes):
        app.register_blueprint(routes(service))
    service.metrics.attach(app)
    guard = Guard(service.collections, keys, origins, local)
    app.before_request(guard.check)
    app.after_request(guard.add_headers)
    app.after_request(partial(_add_headers, _POLICY.format(" ".join(origins) or "'none'")))
    app.register_error_handler(Exception, _error_response)
    return app


def _add_headers(policy: str, response: Response) -> Response:
    response.headers["Content-Security-Policy"] = policy
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _error_response(error: Exception) -> tuple[dict[str, Any], int, list[tuple[str, str]]]:
    headers = []
    if isinstance(error, InputError):
        message, status = str(error), 413 if isinstance(error, TooLong) else 422
    elif isinstance(error, StateError):
        message, status = f"nothing was saved: {error}", 507
    else:
        refusal = error if isinstance(error, HTTPException) else logged(error, request.endpoint)
        headers = [header for header in refusal.get_headers() if header[0] != "Content-Type"]
        message, status = str(refusal.description), refusal.code or 500
    protocol = {"openai": openai, "dify": dify}.get(request.blueprint or "")
    return protocol.error(message, status) if protocol else {"error": message}, status, headers
