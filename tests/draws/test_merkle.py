from fairhall._internal.draws import merkle
from fairhall._internal.draws.merkle import Tree
from tests.support.proofs import defined_path, defined_root


def test_the_streamed_root_is_the_defined_root_at_every_size():
    leaves = [str(number).encode() for number in range(70)]
    for count in range(len(leaves) + 1):
        tree = Tree(leaves[:count])
        assert (tree.root, tree.count) == (defined_root(leaves[:count]), count)


def test_a_path_through_a_branch_and_then_the_branches_is_the_defined_path(monkeypatch):
    monkeypatch.setattr(merkle, "BRANCH_LEAVES", 4)
    for count in range(1, 40):
        leaves = [str(number).encode() for number in range(count)]
        tree = Tree(leaves)
        assert merkle.root_of(tree.branches) == tree.root
        for index in range(count):
            branch, place = divmod(index, 4)
            within = merkle.path([merkle.leaf_hash(leaf) for leaf in leaves[4 * branch :][:4]], place)
            assert within + merkle.path(tree.branches, branch) == defined_path(index, leaves)
