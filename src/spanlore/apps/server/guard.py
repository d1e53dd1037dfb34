"""Who may ask, and how much."""

import base64
import ipaddress
from contextlib import suppress
from functools import lru_cache
from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES, MOST_UPLOADED = 8 << 20, 100 << 20
_HEADERS = {"x-content-type-options": "nosniff", "x-frame-options": "DENY", "cache-control": "no-store"}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if fault := _excess(scope, received):
                raise HTTPException(413, fault)
            return message

        async def marking(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, counting, marking)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        # Another site can point its own name at 127.0.0.1, and is then its own origin.
        if not self._token and not _names_loopback(host):
            return _refused(403, "Without a token, this service answers only as localhost or 127.0.0.1.")
        by_link = scope["method"] == "GET" and headers.get("sec-fetch-mode") == "navigate"
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not by_link
        if foreign or (origin is not None and origin.partition("://")[2] != host):
            return _refused(403, "Requests from other sites' pages are refused.")
        if (
            self._token
            and scope["path"] != "/health"
            and not compare_digest(_secret(headers), self._token.encode())
        ):
            refusal = _refused(401, "Give the token: as `Authorization: Bearer TOKEN`, or as a password.")
            refusal.headers["www-authenticate"] = 'Basic realm="spanlore", charset="UTF-8"'
            return refusal
        fault = _excess(scope, int(headers.get("content-length", 0)))
        return _refused(413, fault) if fault else None


def _excess(scope: Scope, size: int) -> str | None:
    if scope.get("path", "").startswith("/review/uploads/"):
        return f"The file is over {MOST_UPLOADED >> 20} MB. Split it." if size > MOST_UPLOADED else None
    return (
        f"The body is over {MOST_BYTES >> 20} MB. Send fewer texts at a time." if size > MOST_BYTES else None
    )


@lru_cache(16)
def _names_loopback(host: str) -> bool:
    with suppress(ValueError):
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    return False


def _secret(headers: Headers) -> bytes:
    """Browsers and Label Studio can only send a user name and a password."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.encode("latin-1") if scheme.lower() == "bearer" else b""


def _refused(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
