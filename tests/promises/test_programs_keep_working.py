import copy
import json

import pytest

from tests.promises import breaks, interfaces

OPENAPI, NAMES = (json.loads(file.read_bytes()) for file in (interfaces.OPENAPI, interfaces.NAMES))
SALE = "/api/v1/holdem/sales"


def test_no_route_field_or_event_is_broken_and_each_is_on_record():
    now = interfaces.openapi()
    assert list(breaks.in_openapi(OPENAPI, now)) == []
    assert now == OPENAPI, "Run `make promises`."


def test_no_function_command_setting_or_migration_is_broken_and_each_is_on_record():
    now = interfaces.names()
    assert list(breaks.in_names(NAMES, now)) == []
    assert now == NAMES, "Run `make promises`."


def changed(change):
    document = copy.deepcopy(OPENAPI)
    change(document, document["components"]["schemas"])
    return "\n".join(breaks.in_openapi(OPENAPI, document))


def test_each_kind_of_break_is_found():
    null = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    for finding, change in {
        "sales is gone": lambda d, _: d["paths"].pop(SALE),
        "kiosk may no longer": lambda d, _: d["paths"][SALE]["post"]["x-callers"].remove("kiosk"),
        "no longer answers 201": lambda d, _: d["paths"][SALE]["post"]["responses"].pop("201"),
        "now needs voucher": lambda _, s: s["SelectionSlip"]["required"].append("voucher"),
        "body has lost hands": lambda _, s: s["SelectionSlip"]["properties"].pop("hands"),
        "hands has a new minimum": lambda _, s: s["SelectionSlip"]["properties"]["hands"].update(minimum=2),
        "has lost kiosk": lambda _, s: s["NewDevice"]["properties"]["kind"]["enum"].remove("kiosk"),
        "tickets[] has lost serial": lambda _, s: s["Issued"]["properties"].pop("serial"),
        "paid_cents was integer, and can be null": lambda _, s: s["Purchase"]["properties"].update(
            paid_cents=null
        ),
        "big-call has lost ball": lambda d, _: d["x-live-events"]["big-call"]["data"].remove("ball"),
    }.items():
        assert finding in changed(change)


def test_additions_are_no_break():
    def add(document, schemas):
        schemas["SelectionSlip"]["properties"]["note"] = schemas["Issued"]["properties"]["note"] = {
            "type": "string"
        }
        schemas["Issued"]["required"].append("note")
        schemas["SelectionSlip"]["properties"]["hands"]["minimum"] = 0
        schemas["NewDevice"]["properties"]["kind"]["enum"].append("scanner")
        document["paths"]["/api/v1/more"] = document["paths"][SALE]

    assert changed(add) == ""


@pytest.mark.parametrize("name", ["fairhall.rules.best_hand", "fairhall verify", "migration 0001_ledger.sql"])
def test_a_lost_name_or_a_new_need_is_found(name):
    was = NAMES[name]
    for now in ({"offers": was["offers"][1:], "needs": was["needs"]}, was | {"needs": ["more"]}):
        [finding] = breaks.in_names(NAMES, NAMES | {name: now})
        assert finding.startswith(name)
