"""Pacific Hold'em Poker: every ticket is two pocket cards against four opponents."""
