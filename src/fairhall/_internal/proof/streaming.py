"""Read a record of any size and layout in flat memory: first its header, and then its wagers a few at a time."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any

from fairhall._internal.proof import encoding
from fairhall._internal.proof.keyring import Keyring
from fairhall._internal.proof.record import Json, Record, Signed
from fairhall._internal.refusals import Malformed, Refusal, without_repeats

_PIECE_BYTES = 1 << 16
_MOST_UNSIGNED, _MOST_SIGNED = 1 << 20, 16 << 20
"""The length of one value. Parsed, a text can take thirty times its size, so a longer header is checked first."""
_MOST_FIELDS = 10
_LONGEST_TOKEN = len(r"\ud800\udc00")

_SPACE = re.compile(r"[ \t\n\r]*")
_EXPORTED_LINE = re.compile(rb'\{"header":(.*),"signature":"([0-9a-f]{128})","wagers":\[\r?\n')
_STRICT, _QUICK = json.JSONDecoder(object_pairs_hook=encoding.read_object), json.JSONDecoder()


class Reading:
    """`signed` has yet to be checked. The rest is known to be sound only once every wager has been taken."""

    def __init__(self, file: IO[bytes], ring: Keyring) -> None:
        self._file = file
        self._most = _MOST_SIGNED if _has_long_signed_header(file, ring) else _MOST_UNSIGNED
        self._head: Json = {"wagers": []}
        for name, value in _Text(file, self._most, _QUICK).fields():
            if name != "wagers":
                self._head[name] = value if name in Record.model_fields else None
            if self._head.keys() >= Record.model_fields.keys():
                break
        self.signed: Signed = encoding.as_record(self._head)
        self.fault: Refusal | None = None
        """What was wrong with the text, if that cut the wagers short."""

    def wagers(self) -> Iterator[Json]:
        has_wagers = False
        try:
            for name, value in _Text(self._file, self._most, _STRICT).fields():
                if name == "wagers" and isinstance(value, list) and all(type(one) is dict for one in value):
                    has_wagers = True
                    yield from value
                elif name not in Signed.model_fields:
                    encoding.as_record(self._head | {name: value})  # It refuses the field by name.
            if not has_wagers:
                encoding.as_record({name: self._head[name] for name in Signed.model_fields})
        except Refusal as fault:
            self.fault = fault
            raise


def _has_long_signed_header(file: IO[bytes], ring: Keyring) -> bool:
    """`records` writes the very bytes that were signed, so they can be checked before they are parsed."""
    file.seek(0)
    line = file.readline(_MOST_SIGNED)
    found = _EXPORTED_LINE.fullmatch(line) if len(line) > _MOST_UNSIGNED else None
    return bool(found and ring.has_signed(bytes.fromhex(found[2].decode()), found[1]))


class _Text:
    """A window that moves over a file of JSON. The standard library parses whatever is in it."""

    def __init__(self, file: IO[bytes], most: int, for_wagers: json.JSONDecoder) -> None:
        file.seek(0)
        self._decode: Callable[[bytes, bool], str] = codecs.getincrementaldecoder(
            json.detect_encoding(file.read(4))
        )("surrogatepass").decode
        file.seek(0)
        self._file, self._most, self._for_wagers = file, most, for_wagers
        self._text, self._at, self._lines_before = "", 0, 0
        self._may_batch = True

    def fields(self) -> Iterator[tuple[str, Any]]:
        """A list of wagers comes as one or more shorter lists."""
        if self._peek() != "{":
            self._value(_QUICK)
            return
        names: list[tuple[str, object]] = []
        for _ in self._items("}"):
            if self._peek() != '"':
                raise self._not_json("Expecting a field's name", self._at)
            name = self._value(_QUICK)
            names.append((name, None))
            if len(without_repeats(names)) > _MOST_FIELDS:
                raise Malformed("malformed-record", "This is not a record: it has too many fields.")
            self._take(":")
            if name == "wagers" and self._peek() == "[":
                yield name, []
                for _ in self._items("]"):
                    yield name, self._batch() or [self._value(self._for_wagers)]
            else:
                yield name, self._value(_STRICT)
        if self._peek():
            raise self._not_json("Extra data", self._at)

    def _items(self, closing: str) -> Iterator[None]:
        """From an opening bracket, it stops before each item for the caller to read it."""
        self._at += 1
        if self._peek() != closing:
            yield
            while self._peek() == ",":
                self._at += 1
                yield
        self._take(closing)

    def _batch(self) -> list[Any]:
        """The items up to the window's last "},". If that is not where an item ends, they do not parse."""
        if self._may_batch and (end := self._text.rfind("},", self._at) + 1):
            with suppress(ValueError, RecursionError):
                items: list[Any] = self._for_wagers.decode(f"[{self._text[self._at : end]}]")
                self._at = end
                return items
        self._may_batch = False
        return []

    def _value(self, decoder: json.JSONDecoder) -> Any:
        self._peek()
        while True:
            try:
                value, end = decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.pos >= len(self._text) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
                if not (is_cut and self._widen()):
                    raise self._not_json(error.msg, error.pos) from None
            except (ValueError, RecursionError):
                raise encoding.not_json() from None
            else:
                if end < len(self._text) or not self._widen():  # A number may go on past the window.
                    self._at = end
                    return value

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._not_json(f"Expecting {mark!r}", self._at)
        self._at += 1

    def _peek(self) -> str:
        """The next character that is not a space, or nothing at the end of the file."""
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._at < len(self._text) or not self._widen():
                return self._text[self._at : self._at + 1]

    def _widen(self) -> bool:
        """Drop what has been read, and double the rest. False, with the window unmoved, at the end of the file."""
        if (unread := len(self._text) - self._at) >= self._most:
            raise Malformed(
                "too-large",
                f"No part of a record but its list of wagers is over {_MOST_UNSIGNED:,} bytes, "
                f"or {_MOST_SIGNED:,} in a signed header as `fairhall records` writes it.",
            )
        raw = self._file.read(min(max(_PIECE_BYTES, unread), self._most - unread))
        try:
            more = self._decode(raw, not raw)
        except UnicodeError:
            raise encoding.not_json() from None
        if raw:
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at, self._may_batch = self._text[self._at :] + more, 0, True
        return bool(raw)

    def _not_json(self, cause: str, at: int) -> Malformed:
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        return encoding.not_json(f" ({cause} at line {line})")
