"""Add what is new in the interfaces to what is promised. It refuses a change that breaks a promise."""

import json
import sys

from tests.promises import breaks, interfaces

KEPT = (
    (interfaces.OPENAPI, interfaces.openapi(), breaks.in_openapi),
    (interfaces.NAMES, interfaces.names(), breaks.in_names),
)

if broken := [
    one for file, now, find in KEPT if file.exists() for one in find(json.loads(file.read_bytes()), now)
]:
    sys.exit("\n".join(["Nothing was written. These would break a promise:", *broken]))
for file, now, _ in KEPT:
    file.write_text(json.dumps(now, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
