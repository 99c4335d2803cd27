"""Merkle trees by their definition, and forged records."""

import copy
from hashlib import sha256

from fairhall._internal.proof.record import canonical


def defined_root(leaves):
    """The recursive definition of RFC 6962."""
    if len(leaves) < 2:
        return sha256(b"\0" + leaves[0] if leaves else b"").digest()
    split = 1 << (len(leaves) - 1).bit_length() - 1
    return sha256(b"\1" + defined_root(leaves[:split]) + defined_root(leaves[split:])).digest()


def defined_path(index, leaves):
    if len(leaves) < 2:
        return []
    split = 1 << (len(leaves) - 1).bit_length() - 1
    if index < split:
        return [*defined_path(index, leaves[:split]), defined_root(leaves[split:])]
    return [*defined_path(index - split, leaves[split:]), defined_root(leaves[:split])]


def each_value_changed(value, replacements=()):
    if isinstance(value, dict | list):
        for place in value if isinstance(value, dict) else range(len(value)):
            for changed in each_value_changed(value[place], replacements):
                whole = copy.copy(value)
                whole[place] = changed
                yield whole
    elif replacements:
        yield from replacements
    elif isinstance(value, str):
        yield value[:-1] + ("1" if value[-1] == "0" else "0")
    else:
        yield (value or 0) + 1


def signed_afresh(record, signer, change):
    """What an operator could publish: a changed record with a new root and a good signature."""
    forged = copy.deepcopy(record)
    change(forged["header"], forged["wagers"])
    if forged["header"]["seal"]:
        forged["header"]["seal"]["root"] = defined_root([canonical(w) for w in forged["wagers"]]).hex()
    return forged | {"signature": signer.sign(canonical(forged["header"])).hex()}
