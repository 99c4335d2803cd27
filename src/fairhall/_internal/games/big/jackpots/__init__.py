"""A Jackpot above $1,000 (8): bound to the winner's ID at the hall, and paid at a Prize Payout Office within a year."""
