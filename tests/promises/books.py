"""What the command line must say of an installation once its play has been finished."""

import json

from tests.promises import mid_play
from tests.support.servers.server import run


def check(facts, flags, out):
    """The audit passes, each round that was in play has a valid record, and no round at all was voided."""
    audit = run("audit", "--json", *flags)
    assert audit.returncode == 0, audit.stdout + audit.stderr
    exported = run("records", "--out", out, *flags)
    assert exported.returncode == 0, exported.stderr
    verified = run(
        "verify", "--key", out / "public-key.pem", *(path for path in out.iterdir() if path.is_dir())
    )
    assert verified.returncode == 0, verified.stdout + verified.stderr
    headers = [json.loads(file.read_bytes())["header"] for file in out.glob("*/*.json")]
    assert mid_play.rounds_in_play(facts) <= {header["round"] for header in headers}
    assert [header["round"] for header in headers if header["status"] != "finished"] == []
