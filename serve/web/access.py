"""Who may call a route, and what they may see. Every request passes through `Guard.check`.

A route needs a key unless it is marked `public`, and gets a collection only from `view`.
"""

import hashlib
import hmac
import ipaddress
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from flask import Response, current_app, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, NotFound, Unauthorized

from dureader.errors import InputError
from dureader.retrieval.where import Where
from serve.collection import Collection, View
from serve.config import KeyConfig

_Route = TypeVar("_Route", bound=Callable[..., Any])


class Rights(NamedTuple):
    collections: dict[str, Collection]
    where: Where | None = None
    admin: bool = False


def public(route: _Route) -> _Route:
    """Marks a route that reveals no text and no name."""
    vars(route)["access"] = "public"
    return route


def admin(route: _Route) -> _Route:
    vars(route)["access"] = "admin"
    return route


class Guard:
    """Without `keys`, everyone may ask, and is an admin if the server is `local`: on loopback."""

    def __init__(
        self,
        collections: Sequence[Collection],
        keys: Sequence[KeyConfig],
        origins: Sequence[str],
        local: bool,
    ) -> None:
        named = {one.name: one for one in collections}
        self._origins, self._local = origins, local
        self._keyless = None if keys else Rights(named, admin=local)
        self._keys = [
            (_digest(k.secret), Rights({n: named[n] for n in k.collections}, k.where, k.admin))
            for k in keys
        ]

    def check(self) -> None:
        if self._local and self._keyless:
            _refuse_other_hosts()
        is_invited = request.headers.get("Origin") in self._origins
        if not is_invited:
            _refuse_other_sites()
        route = current_app.view_functions.get(request.endpoint or "")
        access = getattr(route, "access", None)
        # Flask answers OPTIONS and unknown addresses by itself.
        if (
            access == "public"
            or request.endpoint in (None, "static")
            or request.method == "OPTIONS"
        ):
            return
        g.rights, g.views, g.has_key = self._keyless or self._of_key(), {}, not self._keyless
        if is_invited and self._keyless:  # Inviting a site to ask does not make it an admin.
            g.rights = g.rights._replace(admin=False)
        if access == "admin" and not g.rights.admin:
            raise Forbidden("this needs an admin's key")

    def add_headers(self, response: Response) -> Response:
        """Let the pages of `origins` read replies. The key travels in a header, not a cookie."""
        if self._origins:
            response.vary.add("Origin")
        if (origin := request.headers.get("Origin", "")) in self._origins:
            response.access_control_allow_origin = origin
            if request.method == "OPTIONS":
                response.access_control_allow_methods = response.allow
                response.access_control_allow_headers = request.access_control_request_headers
                response.access_control_max_age = 600
        return response

    def _of_key(self) -> Rights:
        scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
        given = _digest(secret.strip())
        found = [rights for digest, rights in self._keys if hmac.compare_digest(digest, given)]
        if scheme.lower() != "bearer" or not found:
            cause = "the key is not valid" if secret else "a key is needed"
            challenge = WWWAuthenticate("bearer")
            raise Unauthorized(f"{cause}: send 'Authorization: Bearer KEY'", None, challenge)
        return found[0]


def rights() -> Rights:
    return g.rights


def view(name: str | None, field: str = "collection") -> View:
    """What the caller may see of the collection that a request's `field` names.

    All of a request's questions get one build. A key is not told whether other collections exist.
    """
    collections = rights().collections
    if not collections:
        raise InputError("there is nothing to search: start the server with a folder or --index")
    if not name and len(collections) > 1:
        raise InputError(f"{field}: required; use one of {', '.join(collections)}")
    name = name or next(iter(collections))
    if name not in collections:
        refusal = Forbidden if g.has_key else NotFound
        raise refusal(f"{field}: that is not open to you; use one of {', '.join(collections)}")
    if name not in g.views:
        g.views[name] = collections[name].view(rights().where)
    return g.views[name]


def views() -> list[View]:
    """One for each collection that is open to the caller."""
    return list(map(view, rights().collections))


def _digest(secret: str) -> bytes:
    """Digests are equally long, so that comparing them does not tell a key's length."""
    return hashlib.sha256(secret.encode()).digest()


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
