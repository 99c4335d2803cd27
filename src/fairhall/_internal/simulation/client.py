"""A caller of the API that retries as a screen does: the same request, with the same key."""

import asyncio
import secrets
from dataclasses import dataclass
from typing import Any

import httpx

from fairhall._internal.refusals import Refusal, Unavailable

_TRIES = 8


@dataclass(frozen=True)
class Client:
    http: httpx.AsyncClient
    token: str | None = None

    def with_token(self, token: str) -> "Client":
        return Client(self.http, token)

    async def get(self, path: str) -> Any:
        return await self.send("GET", path)

    async def post(self, path: str, /, **body: object) -> Any:
        return await self.send("POST", path, body)

    async def post_and_print(self, path: str, /, **body: object) -> Any:
        key = secrets.token_hex(16)
        answer = await self.send("POST", path, body, key)
        await self.send("PUT", f"/answers/{key}/printed")
        return answer

    async def send(
        self, method: str, path: str, body: dict[str, object] | None = None, key: str | None = None
    ) -> Any:
        headers = {"Idempotency-Key": key or secrets.token_hex(16)}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        for attempt in range(_TRIES):
            await asyncio.sleep(0.1 * attempt)
            try:
                response = await self.http.request(method, f"/api/v1{path}", json=body, headers=headers)
            except httpx.TransportError as error:
                cause = str(error) or type(error).__name__
                continue
            if response.status_code not in (429, 502, 503):
                return _answer(response)
            cause = f"status {response.status_code}"
        raise Unavailable("no-server", f"{self.http.base_url} did not answer {method} {path}: {cause}.")


def _answer(response: httpx.Response) -> Any:
    try:
        answer: Any = response.json() if response.content else None
        if response.is_success:
            return answer
        raise Refusal(answer["code"], answer["detail"])
    except (ValueError, LookupError, TypeError):
        raise Unavailable("no-server", f"{response.url} did not answer as Fairhall does.") from None
