"""The API is one API, and describes itself."""

import re

import pytest

from fairhall._internal.web.reference import glossary
from tests.promises import interfaces
from tests.support import examples


@pytest.fixture(scope="module")
def document():
    return interfaces.served()


def operations(document):
    return [
        (method, path, one) for path, methods in document["paths"].items() for method, one in methods.items()
    ]


def test_every_request_and_answer_has_an_example_that_fits_it(document):
    wrong = [
        f"{operation[2]} {part}"
        for operation, part, media_type, content in examples.parts(document)
        if "example" not in content or not examples.fits(document, media_type, content, content["example"])
    ]
    assert wrong == [], "Run `make examples`."


def test_every_list_is_a_page_and_every_request_with_a_retry_key_answers_201(document):
    for _, path, one in operations(document):
        status, given = min(one["responses"]), {found["name"] for found in one.get("parameters", ())}
        schema = one["responses"][status].get("content", {}).get("application/json", {}).get("schema", {})
        assert schema.get("type") != "array", path
        assert ("cursor" in given) == ("limit" in given) <= ("Page_" in schema.get("$ref", "")), path
        assert "Idempotency-Key" not in given or status == "201", path


def test_every_wager_names_what_it_pays_alike_and_money_is_always_whole_cents(document):
    shapes = document["components"]["schemas"]
    assert all(
        "total_cents" in shapes[name]["required"]
        for name in ("Start", "Order", "SelectionSlip", "RaiseRequest")
    )
    for name, field in (pair for shape in shapes.values() for pair in shape.get("properties", {}).items()):
        assert not name.endswith("_cents") or "'integer'" in str(field), name
    assert not [name for name in shapes if re.search("__|-Input|-Output", name)]


def test_every_field_is_described_or_plain_and_no_description_is_left_over(document):
    shapes, plain = document["components"]["schemas"], glossary.read()["plain"].split()
    fields = {
        (name, field): one for name in shapes for field, one in shapes[name].get("properties", {}).items()
    }
    assert [at for at, one in fields.items() if "description" not in one and at[1] not in plain] == []
    assert {(name, field) for name, own in glossary.read()["in"].items() for field in own} <= set(fields)
    assert {*plain, *glossary.read()["anywhere"]} <= {field for _, field in fields}


async def test_the_page_needs_nothing_from_elsewhere_and_its_links_lead_somewhere(world, document):
    page = (await world.http.get("/docs")).text
    assert not re.search(r"""<script|(src|href)=["'](?![/#])""", page)
    places = set(re.findall(r'id="([^"]+)"', page))
    assert {one["operationId"] for *_, one in operations(document)} <= places
    assert set(re.findall(r'href="#([^"]+)"', page)) <= places
