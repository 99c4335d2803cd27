"""Each folder here is what one release stored."""

import json
from pathlib import Path

import pytest

from fairhall import verify
from tests.promises.mid_play import PASSWORD, Api
from tests.support.server import Server, run

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
each_release = pytest.mark.parametrize("kept", RELEASES, ids=lambda folder: folder.name)


def test_the_first_release_is_kept():
    assert RELEASES[0].name == "0.1.0"


@each_release
def test_its_record_of_each_game_verifies(kept):
    found = verify.check_files(
        kept / "records", public_key=(kept / "public-key.pem").read_bytes(), allow_gaps=True
    )
    assert (found.valid, found.faults) == ({"starship": 1, "big": 1, "holdem": 1}, [])


@each_release
def test_its_backup_opens_whole_passes_the_audit_and_honours_its_papers(kept, tmp_path):
    facts, flags = json.loads((kept / "facts.json").read_bytes()), ["--data-dir", tmp_path / "data"]
    restored = run("restore", kept / "demo.backup", *flags, backup_passphrase=facts["passphrase"])
    assert restored.returncode == 0, restored.stderr

    def audit():
        ended = run("audit", "--json", "--checkpoint", facts["checkpoint"], *flags)
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return json.loads(ended.stdout)

    def sign_in(*names):
        for name in names:
            api.tokens[name] = api.post(None, "/staff-session", username=name, password=PASSWORD)["token"]

    with Server("--demo", *flags) as server:
        api, found = Api(server.url), audit()
        for name in ("transactions", "rounds", "balances_cents"):
            assert found[name] == facts[name], name
        for file in (kept / "records").iterdir():
            record = json.loads(file.read_bytes())
            assert api.get(None, f"/rounds/{record['header']['round']}/record") == record

        sign_in("admin")
        api.post("admin", "/hold/release", note="All was checked")
        sign_in("summit-cashier", "anchor-clerk")
        slip = facts["login"] | {"account": facts["slip"]}
        assert (
            api.post("summit-cashier", "/accounts/cash-outs", **slip, amount_cents=None)["cash_cents"] == 2000
        )
        [ticket] = api.post("anchor-clerk", "/answers/kept-for-good", path="/api/v1/holdem/sales")["tickets"]
        assert ticket.items() >= facts["ticket"].items()
        refund = api.post("anchor-clerk", "/holdem/payments", control_number=ticket["control_number"])
        assert refund["cash_cents"] == 200
        audit()
