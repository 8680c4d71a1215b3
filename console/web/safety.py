"""Keeps other sites out: foreign Host headers and origins are refused, and pages may load only their own files."""

import ipaddress
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Site:
    """What a server may be called in a Host header."""

    names: frozenset[str]
    on_loopback: bool

    @classmethod
    def listening_on(cls, listener: socket.socket, names: Iterable[str]) -> Self:
        address = ipaddress.ip_address(listener.getsockname()[0])
        own = ["localhost", *names]
        if not address.is_loopback:
            own += [socket.gethostname(), f"{socket.gethostname()}.local"]
        return cls(frozenset(name.strip().lower() for name in own), address.is_loopback)

    def answers_to(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            # Nobody can point an address elsewhere, as they can a name; and behind a router, ours may be any.
            return name in self.names or ipaddress.ip_address(name).is_loopback or not self.on_loopback
        except ValueError:
            return False


class SameSiteOnly:
    """A page elsewhere can point its own name at this machine, or send requests here under its own origin."""

    def __init__(self, app: ASGIApp, *, site: Site) -> None:
        self._app = app
        self._site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if "etag" in headers else "no-store"
            await send(message)

        app = self._app
        if reason := self._objection(Headers(scope=scope)):
            app = JSONResponse({"error": reason}, 403) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send_with_headers)

    def _objection(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if not self._site.answers_to(host):
            return f"this server is not {host[:100]!r}; use its address, or start it with --allow-host"
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return "requests from other origins are refused"
        return None
