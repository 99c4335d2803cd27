"""The witness over HTTP."""

import asyncio
import json
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import date
from pathlib import Path
from typing import Annotated

from jinja2 import Environment
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from fairhall._internal.money import dollars
from fairhall._internal.proof.witnessing import SealRequest
from fairhall._internal.refusals import Forbidden, Malformed, Refusal, Unavailable, describe_invalid
from fairhall._internal.witness import PUBLISH_MINUTES, status
from fairhall._internal.witness.following import Follower
from fairhall._internal.witness.signing import Witness

_MOST_BYTES, _BODY_SECONDS = 4096, 10
_STALE_SECONDS = 60
_STATUSES = {Malformed: 422, Forbidden: 403, Unavailable: 503}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-store",
}


class _Asked(BaseModel):
    before: Annotated[int, Field(ge=1, le=2**53)] | None = None
    first: date | None = Field(None, alias="from")
    last: date | None = Field(None, alias="to")


class _Record(BaseModel):
    stream: str
    number: NonNegativeInt


def application(witness: Witness, watch_url: str, publish_minutes: float = PUBLISH_MINUTES) -> Starlette:
    follower = Follower(witness, watch_url, publish_minutes)
    template = Environment(autoescape=True).from_string(
        Path(__file__).with_name("status.html").read_text("utf-8")
    )

    async def sign(request: Request) -> Response:
        return JSONResponse(witness.sign(SealRequest.model_validate_json(await _body(request))).model_dump())

    async def as_json(request: Request) -> Response:
        return Response(
            to_json(status.read(witness, follower, **dict(_asked(request)))), media_type="application/json"
        )

    async def as_page(request: Request) -> Response:
        asked = dict(_asked(request))
        found = status.read(witness, follower, **asked)
        is_stale = witness.clock() - (follower.read_at or 0) > _STALE_SECONDS
        return HTMLResponse(
            template.render(status=found, is_stale=is_stale, dollars=dollars, **asked), headers=_PAGE_HEADERS
        )

    async def as_read(request: Request) -> Response:
        """So that anyone can see whether the witness was shown the same record as they were."""
        asked = _Record.model_validate(request.path_params)
        found = witness.journal.run(
            "SELECT header, signature FROM records WHERE stream = ? AND number = ? ORDER BY epoch",
            asked.stream,
            min(asked.number, 2**53),
        )
        return JSONResponse(
            {"items": [{"header": json.loads(header), "signature": signature} for header, signature in found]}
        )

    async def as_metrics(_: Request) -> Response:
        return Response(status.metrics(status.read(witness, follower)), media_type=CONTENT_TYPE_LATEST)

    @asynccontextmanager
    async def following(_: Starlette) -> AsyncIterator[None]:
        task = asyncio.create_task(follower.run())
        yield
        task.cancel()
        await asyncio.wait([task])

    routes = [
        Route("/", as_page),
        Route("/status", as_json),
        Route("/metrics", as_metrics),
        Route("/records/{stream}/{number}", as_read),
        Route("/seals", sign, methods=["POST"]),
        Route("/public-key", PlainTextResponse(witness.journal.pem)),
        Route("/healthz", PlainTextResponse("ok\n")),
    ]
    handlers = dict.fromkeys((Refusal, ValidationError, sqlite3.Error), _problem)
    app = Starlette(routes=routes, exception_handlers=handlers, lifespan=following)
    app.state.follower = follower
    return app


def _asked(request: Request) -> _Asked:
    return _Asked.model_validate({name: value for name, value in request.query_params.items() if value})


async def _body(request: Request) -> bytes:
    body = b""
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for piece in request.stream():
                if len(body := body + piece) > _MOST_BYTES:
                    raise Malformed("too-large", f"A seal is at most {_MOST_BYTES:,} bytes.")
    except (TimeoutError, ClientDisconnect):
        raise Malformed("too-slow", "The request did not arrive whole.") from None
    return body


async def _problem(_: Request, error: Exception) -> Response:
    if isinstance(error, ValidationError):
        error = Malformed("malformed", f"{describe_invalid(error)}.")
    if not isinstance(error, Refusal):
        error = Unavailable("unwritable", f"The witness cannot use its file: {error}.")
    code = _STATUSES.get(type(error), 409)
    problem = {"status": code, "code": error.code, "detail": error.sentence}
    return JSONResponse(problem, code, media_type="application/problem+json")
