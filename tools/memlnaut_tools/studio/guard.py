"""Lets in only the page that this computer's user opened from the printed address."""

import os
import re
import secrets
from contextlib import suppress

from aiohttp import web
from aiohttp.typedefs import Handler
from platformdirs import user_data_path

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # as the token is in the address
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def kept_token() -> str:
    """The same from one run to the next, so that an open page finds a restarted studio."""
    path = user_data_path("memlnaut") / "studio-token"
    with suppress(OSError):
        if re.fullmatch(rb"[\w-]{32}", kept := path.read_bytes()):
            return kept.decode()
    token = secrets.token_urlsafe(24)
    with suppress(OSError):  # It then serves for this run alone.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(token.encode())
    return token


class Guard:
    def __init__(self, port: int, token: str) -> None:
        self.token = token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._root = f"http://{HOST}:{port}/"
        self._tickets: set[str] = set()

    @property
    def address(self) -> str:
        return f"{self._root}{self.token}/"

    def address_for_one_use(self) -> str:
        """For a browser's command line, which the computer's other users can read."""
        self._tickets.add(ticket := secrets.token_urlsafe(24))
        return self._root + ticket

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host")
        if host not in self._hosts:
            raise web.HTTPForbidden(text=f"The studio answers only to {HOST} and localhost.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="The studio takes no requests from other sites.")
        first = request.raw_path.partition("?")[0][1:].partition("/")[0]
        if first in self._tickets:
            self._tickets.remove(first)
            raise web.HTTPSeeOther(f"/{self.token}/")
        if not (first.isascii() and secrets.compare_digest(first, self.token)):
            raise web.HTTPForbidden(
                text="This address lacks the token. Open the one that `memlnaut studio` printed."
            )
        return await handler(request)
