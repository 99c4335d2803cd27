"""What the games share: seeds, sealing, signing, versioned rules and the `Game` that registers them."""
