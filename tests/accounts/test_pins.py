"""A new PIN is one that a terminal's keypad can type."""

import string

import pytest

from fairhall._internal.store.secrets import passwords
from tests.support.people import BORN
from tests.support.world import override

UNTYPABLE = (422, "untypable-pin")
OPENING = {"amount_cents": 2000, "age_confirmed": True}


@pytest.mark.parametrize("pin", ["café", "пароль", "12€4", "12\t34"])
async def test_no_account_is_opened_with_a_pin_that_a_keypad_cannot_type(world, pin):
    cashier = await world.staff("harbour-cashier")
    assert await cashier.refused("/accounts", **OPENING, pin=pin) == UNTYPABLE


async def test_no_pin_is_reset_to_one_that_a_keypad_cannot_type(world):
    account = await world.account()
    reset = {"account": account.number, "new_pin": "café", **override()}
    assert await account.cashier.refused("/accounts/pin-resets", **reset) == UNTYPABLE


async def test_a_pin_may_have_every_key_of_the_keypad(world):
    cashier, pin = (
        await world.staff("harbour-cashier"),
        f"{string.ascii_letters} {string.digits}{string.punctuation}",
    )
    slip = await cashier.post("/accounts", **OPENING, pin=pin)
    session = await world.terminal().post("/player-session", account=slip["account_number"], pin=pin)
    assert session["player"]["balance_cents"] == 2000


async def test_a_stored_pin_with_an_accent_still_signs_in_and_cashes_out(world):
    account = await world.account()
    await world.owner.execute(
        "UPDATE accounts SET pin_hash = $1", await passwords.hash_secret(world.store.keys, "café")
    )
    login = account.login | {"pin": "café"}
    assert (await world.terminal().post("/player-session", **login))["player"]["balance_cents"] == 2000
    assert (await account.cashier.post("/accounts/cash-outs", **login, amount_cents=500))["cash_cents"] == 500


async def test_a_web_password_may_have_accents(world):
    login = {"username": "accented", "password": "marée lanterne gravier"}
    await world.caller().post("/web-players", **login, name="Test Person", born_on=BORN)
    assert (await world.caller().post("/web-session", **login))["player"]["balance_cents"] == 0
