"""Codes that a person copies from paper, in Crockford's base 32, where no letter looks like a digit."""

import re

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")


def write(random: bytes) -> str:
    """Five bits of each byte, in two groups."""
    code = "".join(_ALPHABET[byte % 32] for byte in random)
    return f"{code[: len(code) // 2]}-{code[len(code) // 2 :]}"


def read(typed: str) -> str:
    return re.sub(r"[^0-9A-Z]", "", typed.upper()).translate(_LOOKALIKES)
