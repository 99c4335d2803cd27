"""The OpenAPI document, as it is served and as docs/ keeps it."""

import json
from types import SimpleNamespace

from fairhall._internal.app.assembly import create_app
from fairhall._internal.settings import Settings
from tests.support.files import ROOT

OPENAPI = ROOT / "docs" / "openapi.json"


def served():
    return create_app(SimpleNamespace(settings=Settings(), lane=lambda *_: None)).openapi()


def openapi():
    """Without its examples, which are kept beside the code."""
    return json.loads(
        json.dumps(served()), object_hook=lambda part: {k: v for k, v in part.items() if k != "example"}
    )
