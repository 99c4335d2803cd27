"""Rewrite docs/openapi.json."""

import json

from tests.promises import interfaces

text = json.dumps(interfaces.openapi(), indent=1, ensure_ascii=False) + "\n"
interfaces.OPENAPI.write_text(text, encoding="utf-8")
