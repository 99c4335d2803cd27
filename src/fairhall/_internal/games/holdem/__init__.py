"""Pacific Hold'em Poker. Locks come in this order: accounts, draws by number, a ticket."""
