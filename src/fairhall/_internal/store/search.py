"""Searching a list by words."""

# A private cluster's locale is C, in which lower() leaves É as it is. People leave accents out anyway.
_FOLDED = "lower(translate({}, 'ÀÂÄÇÉÈÊËÎÏÔÖÙÛÜàâäçéèêëîïôöùûü', 'aaaceeeeiioouuuaaaceeeeiioouuu'))"


def matches(*columns: str) -> str:
    """SQL that holds when each word of the array `$1` is somewhere in these columns."""
    text, word = _FOLDED.format(f"concat_ws(' ', {', '.join(columns)})"), _FOLDED.format("word")
    return f"NOT EXISTS (SELECT FROM unnest($1::text[]) word WHERE strpos({text}, {word}) = 0)"
