"""Headers that every response carries."""

_ALWAYS = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]

# Scripts may be kept but are checked each time, so an upgrade reaches every screen at its next load.
ON_STATIC = [*_ALWAYS, (b"cache-control", b"no-cache")]
ON_THE_REST = [*_ALWAYS, (b"cache-control", b"no-store")]
