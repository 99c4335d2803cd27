from hashlib import sha256

from fairhall.draws.merkle import Tree


def defined_root(leaves):
    """The recursive definition of RFC 6962."""
    if len(leaves) < 2:
        return sha256(b"\0" + leaves[0] if leaves else b"").digest()
    split = 1 << (len(leaves) - 1).bit_length() - 1
    return sha256(b"\1" + defined_root(leaves[:split]) + defined_root(leaves[split:])).digest()


def test_the_streamed_root_is_the_defined_root_at_every_size():
    leaves = [str(number).encode() for number in range(70)]
    for count in range(len(leaves) + 1):
        tree = Tree(leaves[:count])
        assert (tree.root, tree.count) == (defined_root(leaves[:count]), count)
