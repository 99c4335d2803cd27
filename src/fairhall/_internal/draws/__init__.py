"""Pure: the generator, shuffles and Merkle trees. Draw records depend on every byte of these."""
