import json

from tests.support.servers.server import refusal_line, run

WHEEL = {"category": "straight-flush", "rank": 10, "cards": ["5h", "4h", "3h", "2h", "Ah"]}


def test_cards_come_from_the_arguments_or_a_line_at_a_time():
    assert json.loads(run("hand", "--json", "Ah 2h 3h", "4h", "5♥").stdout) == WHEEL
    answers = run(
        "hand", "--json", stdin="\ufeffah,2h,3h,4h,5h,kd,kc\r\n\r\n10s Js Qs Ks As\n"
    ).stdout.splitlines()
    assert [json.loads(line)["category"] for line in answers] == ["straight-flush", "royal-flush"]
    assert run("hand", "6c 6d 6h Ac Ad").stdout.startswith("6c 6d 6h Ac Ad: a full house, sixes over aces")


def test_a_bad_hand_is_refused_with_its_cause():
    assert "5 to 7 cards, not 4" in refusal_line(run("hand", "Ah 2h 3h 4h"))
    assert "line 2: Ts is dealt twice" in refusal_line(run("hand", stdin="Ah 2h 3h 4h 5h\nTs 10s 3h 4h 5h\n"))
