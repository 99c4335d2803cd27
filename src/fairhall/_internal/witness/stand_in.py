"""A stand-in for a drand relay, for the demo and for tests. One key signs, so its holder knows every round early."""

import re
import secrets
import time
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Self

from py_arkworks_bls12381 import G2Point, Scalar
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from fairhall._internal.files import write_private
from fairhall._internal.proof.beacon import QUICKNET, SCHEME, Beacon, chain_hash, message, randomness
from fairhall._internal.proof.record import Json, canonical

_NAME = "stand-in"
_GROUP_HASH = sha256(_NAME.encode()).digest()


@dataclass(frozen=True)
class StandIn:
    secret: bytes
    period: int = QUICKNET.period

    @classmethod
    def kept_in(cls, folder: Path, period: int = QUICKNET.period) -> Self:
        """It writes its `info.json` there, for `--beacon-info`."""
        write_private(folder / "secret", secrets.token_hex(32))
        relay = cls(bytes.fromhex((folder / "secret").read_text()), period)
        write_private(folder / "info.json", canonical(relay.info).decode(), replace=True)
        return relay

    @cached_property
    def beacon(self) -> Beacon:
        key, genesis = (G2Point() * self._scalar).to_compressed_bytes(), QUICKNET.genesis_time
        chain = chain_hash(
            period=self.period, genesis_time=genesis, public_key=key, seed=_GROUP_HASH, beacon_id=_NAME
        )
        return Beacon(chain, key.hex(), genesis, self.period)

    @property
    def info(self) -> Json:
        return {
            "public_key": self.beacon.public_key,
            "period": self.period,
            "genesis_time": self.beacon.genesis_time,
            "hash": self.beacon.chain_hash,
            "groupHash": _GROUP_HASH.hex(),
            "schemeID": SCHEME,
            "metadata": {"beaconID": _NAME},
        }

    def sign(self, number: int) -> bytes:
        return (message(number) * self._scalar).to_compressed_bytes()

    @property
    def _scalar(self) -> Scalar:
        return Scalar.from_be_bytes_mod_order(self.secret)

    def application(self) -> Starlette:
        async def publish(request: Request) -> Response:
            latest = self.beacon.first_due_from(int(time.time()) + 1) - 1
            if not re.fullmatch("latest|[0-9]{1,20}", asked := request.path_params["number"]):
                return PlainTextResponse("That is not a round.\n", 400)
            if (number := int(asked.replace("latest", "0")) or latest) > latest:
                return PlainTextResponse("That round is not due yet.\n", 425)
            signature = self.sign(number)
            return JSONResponse(
                {"round": number, "randomness": randomness(signature).hex(), "signature": signature.hex()}
            )

        chain = self.beacon.chain_hash
        return Starlette(
            routes=[
                Route("/", PlainTextResponse("This is a stand-in for a drand relay. It is not drand.\n")),
                Route("/chains", JSONResponse([chain])),
                Route(f"/{chain}/info", JSONResponse(self.info)),
                Route(f"/{chain}/public/{{number}}", publish),
                Route(f"/v2/chains/{chain}/rounds/{{number}}", publish),
            ]
        )
