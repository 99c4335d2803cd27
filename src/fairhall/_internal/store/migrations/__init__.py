"""Alembic's environment. Each revision is a numbered Python file that runs plain SQL files beside it."""

from pathlib import Path

from alembic import op


def run_sql(*names: str) -> None:
    for name in names:
        script = (Path(__file__).parent / "versions" / name).read_text(encoding="utf-8")
        op.get_bind().exec_driver_sql(script, execution_options={"no_parameters": True})
