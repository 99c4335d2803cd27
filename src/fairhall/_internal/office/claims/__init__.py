"""Large prizes, which are claimed at a Prize Payout Office."""
