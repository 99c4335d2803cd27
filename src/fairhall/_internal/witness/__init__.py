"""The witness: a service that someone other than the operator runs. docs/operating/witness.md describes it."""

MARGIN_SECONDS = 2
"""How far the witness's clock may be behind, unless it is told otherwise."""
PUBLISH_MINUTES = 30
"""How long after its seal a round may go unpublished, unless the witness is told otherwise."""
