"""Headers that every response carries."""

_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_NOT_KEPT = (b"cache-control", b"no-store")
_FOR_BROWSERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'",
    ),
    (b"referrer-policy", b"no-referrer"),
    _NO_SNIFFING,
]

_ON_API = [_NO_SNIFFING, _NOT_KEPT]
_ON_PAGES = [*_FOR_BROWSERS, _NOT_KEPT]
# Scripts may be kept but are checked each time, so an upgrade reaches every screen at its next load.
_ON_STATIC = [*_FOR_BROWSERS, (b"cache-control", b"no-cache")]


def for_path(path: str) -> list[tuple[bytes, bytes]]:
    if path.startswith("/api/v1/"):
        return _ON_API
    return _ON_STATIC if path.startswith("/static/") else _ON_PAGES
