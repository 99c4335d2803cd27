"""The server's log. It never has an exception's own words, because asyncpg's and Pydantic's quote the values."""

import json
import logging
import re
import sys
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime

from fairhall._internal.settings import Settings

_SAFE_ATTRIBUTES = ("code", "errno", "sqlstate", "table_name", "constraint_name")


def start(settings: Settings) -> None:
    as_json = settings.log_format == "json" or (settings.log_format == "auto" and not sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if as_json else _Plain())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in ("fairhall.node", "fairhall.requests"):
        logging.getLogger(name).setLevel(logging.INFO)
    sys.excepthook = lambda *raised: logging.getLogger("fairhall").critical("Stopped.", exc_info=raised)


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            **getattr(record, "facts", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line["exception"] = "\n".join(_trace(record.exc_info[1], set()))
        return json.dumps(line)


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        lead = "" if record.name == "fairhall.node" else f"{self.formatTime(record)} {record.levelname} "
        error = record.exc_info[1] if record.exc_info else None
        return "\n".join([lead + _message(record), *(_trace(error, set()) if error else ())])


def _message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] == "fairhall":
        return record.getMessage()
    # A library's line is cut where it may begin to quote: asyncio's show a task's arguments and its exception.
    return re.split(r"[\n(<:'\"]", str(record.msg), maxsplit=1)[0].strip()


def _trace(error: BaseException, seen: set[int]) -> Iterator[str]:
    seen.add(id(error))
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for earlier in (error.__cause__ or error.__context__, *members):
        if earlier is not None and id(earlier) not in seen:
            yield from _trace(earlier, seen)
    yield "Traceback (most recent call last):"
    yield from (frame.rstrip() for frame in traceback.format_tb(error.__traceback__))
    facts = [f"{name}={value}" for name in _SAFE_ATTRIBUTES if (value := getattr(error, name, None))]
    yield " ".join([f"{type(error).__module__}.{type(error).__qualname__}", *facts])
