"""Ask another party over HTTP, who may be slow, endless or hostile."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from io import BytesIO
from typing import IO, Any

import httpx

_SMALL_BYTES = 1 << 20
_MOST_REDIRECTS = 3

_tls = cache(httpx.create_ssl_context)
"""Reading the system's authorities takes longer than a request."""


class NoAnswer(Exception):
    pass


class Declined(Exception):
    """It answered, with a status other than 200 or with too much."""

    def __init__(self, status: int, cause: str = "") -> None:
        super().__init__(cause or f"status {status}")
        self.status = status

    @property
    def is_passing(self) -> bool:
        return self.status >= 500 or self.status in (408, 429)


def client() -> httpx.AsyncClient:
    """For one errand, and then to be closed: a request that is cancelled can cost httpcore's pool a slot for good.

    It follows HTTPS_PROXY and its like, except to this machine. Compression is off, so that a size limit holds.
    """
    direct = dict.fromkeys(("all://127.0.0.1", "all://localhost", "all://[::1]"))
    return httpx.AsyncClient(
        timeout=None, verify=_tls(), mounts=direct, headers={"Accept-Encoding": "identity"}
    )


async def download(
    http: httpx.AsyncClient,
    url: str,
    into: IO[bytes],
    *,
    seconds: float,
    most_bytes: int,
    body: object = None,
) -> None:
    """With a body, it is a POST. The time limit is for the whole answer.

    Redirects are followed here, because httpx would read the body of each into memory, however long.
    """
    try:
        async with asyncio.timeout(seconds):
            for redirects in range(_MOST_REDIRECTS + 1):
                async with _asking(http, url, body) as response:
                    if response.status_code == 200:
                        return await _copy(response, into, most_bytes)
                    url = _moved_to(response, may_follow=redirects < _MOST_REDIRECTS)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, TimeoutError) as error:
        raise NoAnswer(type(error).__name__) from None


async def read(
    http: httpx.AsyncClient, url: str, *, seconds: float, most_bytes: int = _SMALL_BYTES, body: object = None
) -> bytes:
    with BytesIO() as answer:  # Closing frees it, though a traceback may keep this frame for long.
        await download(http, url, answer, seconds=seconds, most_bytes=most_bytes, body=body)
        return answer.getvalue()


async def _copy(response: httpx.Response, into: IO[bytes], most_bytes: int) -> None:
    too_long = f"an answer of over {most_bytes:,} bytes"
    if int(response.headers.get("Content-Length", 0)) > most_bytes:
        raise Declined(413, too_long)
    async for piece in response.aiter_raw():
        if into.tell() + len(piece) > most_bytes:
            raise Declined(413, too_long)
        into.write(piece)


def _moved_to(response: httpx.Response, *, may_follow: bool) -> str:
    """Plain HTTP is followed only within a host that was plain already, so nobody can aim a node at its neighbours."""
    status = response.status_code
    if response.next_request is None:
        raise Declined(status)
    old, new = response.url, response.next_request.url
    is_safe = new.scheme == "https" or (new.scheme, new.host) == (old.scheme, old.host)
    if not (may_follow and is_safe and 0 <= (new.port or 0) <= 65535):
        raise Declined(status, f"status {status}, to an address that is not followed")
    return str(new)


@asynccontextmanager
async def _asking(http: httpx.AsyncClient, url: str, body: object) -> AsyncIterator[httpx.Response]:
    """One request, of which nothing is left afterwards, however it ends."""
    connecting: list[Any] = []

    async def trace(event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            connecting.append(details["return_value"])
        elif event.endswith("receive_response_headers.complete"):
            connecting.clear()

    request = http.build_request("POST" if body else "GET", url, json=body, extensions={"trace": trace})
    try:
        response = await http.send(request, stream=True)
    finally:
        # httpcore leaves a socket open if its request is cancelled during the TLS handshake.
        for socket in connecting:
            await socket.aclose()
    try:
        yield response
    finally:
        await response.aclose()
        # A response and its stream refer to each other, so what was left unread would wait for a full collection.
        response.stream, response.extensions = httpx.ByteStream(b""), {}
