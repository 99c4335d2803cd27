"""A data folder that has been copied or put back holds itself. One that was only moved or restarted does not."""

import subprocess

import pytest

from tests.promises.mid_play import Api
from tests.support.recovery import SECOND_MANAGER
from tests.support.servers.server import Server
from tests.support.world import refusal

pytestmark = pytest.mark.deployment


def copy(source, target):
    subprocess.run(["cp", "-a", source, target], check=True)


def test_a_voucher_is_not_paid_again_from_a_copy_or_from_a_folder_that_was_put_back(tmp_path):
    first, moved, spare = (tmp_path / name for name in ("first", "moved", "spare"))

    def cash(server):
        api = Api(server.url)
        api.sign_in("anchor-clerk", "admin")
        return api, api.send(
            "POST", "anchor-clerk", "/accounts/closures", {"account": voucher["control_number"]}
        )

    with Server("--demo", "--data-dir", first) as server:
        api = Api(server.url)
        api.sign_in("anchor-clerk")
        voucher = api.post("anchor-clerk", "/vouchers", amount_cents=50_000, age_confirmed=True)
    copy(first, spare)
    first.rename(moved)
    with Server("--demo", "--data-dir", moved) as server:
        assert cash(server)[1].json()["cash_cents"] == 50_000

    (moved / "postgres").rename(tmp_path / "lost")
    copy(f"{spare}/.", moved)
    with Server("--demo", "--data-dir", moved) as server:
        assert refusal(cash(server)[1]) == (409, "system-held")

    with Server("--demo", "--data-dir", spare) as server:
        api, answer = cash(server)
        assert refusal(answer) == (409, "system-held")
        assert "is a copy" in api.get("admin", "/alerts")["items"][0]["sentence"]
        api.post(
            "admin", "/hold/release", note="Moved to another disk", nothing_lost=True, second=SECOND_MANAGER
        )
    with Server("--demo", "--data-dir", spare) as server:
        assert cash(server)[1].is_success
