"""The names of the ledger's accounts."""

CASH_ROUNDING = "cash-rounding"
RESERVE = "reserve"


def player(account_id: int) -> str:
    """What the house owes a player. The database keeps its balance, and keeps it from going negative."""
    return f"player:{account_id}"


def till(till_id: int) -> str:
    """Cash in a drawer. It is an asset, so it stands as a debit."""
    return f"till:{till_id}"


def stakes(game: str) -> str:
    return f"{game}:stakes"


def prizes(game: str) -> str:
    return f"{game}:prizes"


def commission(game: str) -> str:
    return f"{game}:commission"


def retailer(venue_id: int) -> str:
    """Commission owed to a retailer."""
    return f"retailer:{venue_id}"
