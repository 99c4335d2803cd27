"""Long lists, a page at a time."""

import pytest

from fairhall._internal.paging import Paging


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize(("count", "sizes"), [(0, [0]), (2, [2]), (3, [3]), (4, [3, 1]), (6, [3, 3])])
def test_following_next_gives_each_item_once_and_no_empty_last_page(count, sizes, newest_first):
    ids, pages, cursor = sorted(range(1, count + 1), reverse=newest_first), [], 0
    while cursor is not None:
        paging = Paging(cursor, 3)
        beyond = [one for one in ids if (one < paging.before if newest_first else one > paging.after)]
        page = paging.page(beyond[: paging.rows], int)
        pages.append(page.items)
        cursor = page.next
    assert [one for items in pages for one in items] == ids
    assert [len(items) for items in pages] == sizes
