import asyncio

import pytest

from tests.support.world import ok, refusal

SHEET = (
    "Our venues;;;;\r\n\r\nVenue name;Type;Time zone;Day starts;Games\r\n"
    "Café Étoile;Retailer;america/edmonton;4:30 AM;Hold'em\r\n"
    '"<b>x; y";Hall;;06:00:00;Starship, BIG Bingo\r\n'
    "'=1+1;Payout office;;;\r\n;;;;\r\n"
)


async def send(world, route, data):
    headers = {"Authorization": f"Bearer {(await world.staff('admin')).token}", "Content-Type": "text/csv"}
    return await world.http.post(f"/api/v1/venues/{route}", content=data, headers=headers)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
async def test_a_spreadsheet_is_previewed_imported_and_found(world, encoding):
    admin, data = await world.staff("admin"), SHEET.encode(encoding)
    assert [
        (line["line"], line["errors"]) for line in ok(await send(world, "import-previews", data))["items"]
    ] == [
        (4, []),
        (5, []),
        (6, []),
    ]
    assert await admin.items("/venues?q=etoile") == []
    made = ok(await send(world, "imports", data))["items"]
    assert [(v["name"], v["kind"], v["time_zone"], v["day_starts_at"]) for v in made] == [
        ("Café Étoile", "retailer", "America/Edmonton", "04:30:00"),
        ("<b>x; y", "hall", "America/Vancouver", "06:00:00"),
        ("=1+1", "payout-office", "America/Vancouver", "04:00:00"),
    ]
    offers = await admin.items(f"/offers?venue_id={made[0]['id']}&venue_id={made[1]['id']}")
    assert [offer["game"] for offer in offers] == ["holdem", "big", "starship"]
    assert await admin.items("/venues?q=etoile+RETAILER") == made[:1]
    assert await admin.items("/venues?q=%25") == []
    assert await world.owner.fetchval("SELECT count(*) FROM due_work WHERE subject = $1", made[1]["id"]) == 2


async def test_each_bad_row_is_named_and_none_is_imported(world):
    rows = [
        "Good,hall,,,",
        "good,hall,,,",
        "Harbour Hall,hall,,,",
        ",pub,PST,0.1667,keno",
        "Shop,retailer,,,starship",
        "Site,web,,,",
    ]
    data = "\n".join(["name,kind,zone,day starts,games", *rows]).encode()
    errors = [len(line["errors"]) for line in ok(await send(world, "import-previews", data))["items"]]
    assert errors == [0, 1, 1, 5, 1, 1]
    assert refusal(await send(world, "imports", data)) == (422, "bad-rows")
    assert refusal(await send(world, "imports", bytes(2 << 20))) == (413, "too-large")
    assert await world.venue_id("Good") is None


async def test_an_import_that_fails_half_way_leaves_nothing(world):
    async with world.holding(
        "INSERT INTO venues (kind, name, time_zone, day_starts_at) VALUES ('hall', 'Two', 'UTC', '04:00')"
    ) as holder:
        importing = asyncio.create_task(send(world, "imports", b"name,kind\nOne,hall\nTwo,hall"))
        await world.until_blocked(1)
        await holder.execute("COMMIT")
    assert refusal(await importing) == (409, "name-taken")
    assert await world.venue_id("One") is None
