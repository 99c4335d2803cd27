"""Headers that every response carries."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_ALWAYS = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


class SafeHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Scripts may be kept but are checked each time, so an upgrade reaches every screen at its next load.
                caching = b"no-cache" if scope["path"].startswith("/static/") else b"no-store"
                message["headers"] = [*message["headers"], *_ALWAYS, (b"cache-control", caching)]
            await send(message)

        await self._app(scope, receive, with_headers)
