"""Steps through JSON text of any size, one value at a time.

The standard parser does the parsing. ijson stops for good at the first fault, a NaN or a raw line break, and holds a
string of any length; this carries on after a broken or oversized value, and knows its line.
"""

import json
import re
from collections import Counter
from typing import TextIO

from pipeline.sources import limits
from pipeline.sources.entries import Unreadable

_CHUNK = 1 << 18
_DECODER = json.JSONDecoder(strict=False)  # sites leave raw line breaks and tabs in strings
_SPACE = re.compile(r"[\s\ufeff\x1a\x1e]*")
_STRUCTURE = re.compile(r'"|\[+|\{+|\]+|\}+|,')
_PROSE_AS_NAME = re.compile(r'[{,] ?"(?:[^" ]*+ ){2}[^"]*+": ')
_STRING_BODY = re.compile(r'(?:[^"\\]++|\\.)*+', re.DOTALL)


def parse(text: str) -> object:
    """One whole value. Raises JSONDecodeError for bad syntax, and Unreadable past a limit."""
    value, end = _decode(text, _after_space(text, 0))
    if (rest := _after_space(text, end)) < len(text):
        raise json.JSONDecodeError("Unexpected text after the value", text, rest)
    return value


def repaired(text: str) -> object:
    """Slightly broken JSON as it was meant. None where it is cut off, or where mending it would lose text."""
    import json_repair

    if len(text) > limits.REPAIR_SIZE or not text.rstrip().endswith(("}", "]")):
        return None
    try:
        value = json_repair.loads(text, skip_json_loads=True)
    except (ValueError, RecursionError):
        return None
    if _too_deep(value):
        return None
    mended = json.dumps(value, ensure_ascii=False)
    # After a stray quote, the rest of a step may have been taken for a field's name, or dropped.
    figures = [re.findall(r"\d+", re.sub(r"\\u[0-9a-fA-F]{4}", "", form)) for form in (text, mended)]
    is_whole = not Counter(figures[0]) - Counter(figures[1]) and not _PROSE_AS_NAME.search(mended)
    return value if is_whole else None


def syntax_error(error: json.JSONDecodeError, line: int, column: int) -> str:
    before, after = error.doc[max(0, error.pos - 200) : error.pos].rstrip(), error.doc[error.pos : error.pos + 200]
    if error.msg.startswith("Unterminated") or not after.strip():
        cause = "it ends before the value is complete"
    elif after.startswith("```"):
        cause = "remove the Markdown code fence"
    elif after.startswith(("//", "/*", "#")):
        cause = "JSON allows no comments"
    elif before.endswith(",") and after.startswith(("]", "}")):
        cause = f"remove the comma before {after[0]!r}"
    elif after.startswith(("'", "“")):
        cause = 'strings need straight double quotes, "like this"'
    else:
        cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
    return f"line {line}, column {column}: not valid JSON ({cause})"


def _after_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _decode(text: str, start: int) -> tuple[object, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise Unreadable(limits.nested_too_deep()) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise Unreadable("a number has too many digits") from None
    if end - start > limits.RECORD_SIZE:
        raise Unreadable(limits.record_too_large())
    if text.count("[", start, end) + text.count("{", start, end) > limits.NESTING and _too_deep(value):
        raise Unreadable(limits.nested_too_deep())
    return value, end


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(limits.NESTING):
        groups = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        level = [child for group in groups for child in group if isinstance(child, dict | list)]
    return bool(level)


class Cursor:
    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self._line = 1
        self._counted = 0  # `_line` is the line at this place in the buffer
        self._column = 0  # how much of the buffer's first line is already dropped

    @property
    def line(self) -> int:
        self._line += self._buffer.count("\n", self._counted, self._position)
        self._counted = self._position
        return self._line

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while True:
            self._position = _after_space(self._buffer, self._position)
            if self._position < len(self._buffer) or not self._fill():
                return self._buffer[self._position : self._position + 1]

    def take(self, char: str) -> bool:
        found = self.peek() == char
        self._position += found
        return found

    def value(self) -> object:
        """The next value. Where it raises Unreadable, the cursor stays at the value's start."""
        self.peek()
        while True:
            try:
                value, end = _decode(self._buffer, self._position)
                if end + 2 >= len(self._buffer) and not isinstance(value, dict | list) and self._fill():
                    continue  # a number may go on in the next chunk
                self._position = end
                return value
            except Unreadable as problem:
                raise Unreadable(f"line {self.line}: {problem}") from None
            except json.JSONDecodeError as error:
                if error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16:
                    if len(self._buffer) - self._position > limits.RECORD_SIZE:
                        raise Unreadable(f"line {self.line}: {limits.record_too_large()}") from None
                    if self._fill():
                        continue
                line = self.line + self._buffer.count("\n", self._position, error.pos)
                column = error.colno + (self._column if error.lineno == 1 else 0)
                raise Unreadable(syntax_error(error, line, column)) from None

    def skip(self) -> None:
        """Moves past a value that cannot be read."""
        # Brackets and quotes cannot be trusted in a broken value, so the next object at the same indent comes first.
        before = self._buffer[max(0, self._position - 40) : self._position]
        _, newline, indent = before.rpartition("\n")
        if newline and not indent.strip() and self.peek() == "{":
            sibling = self._buffer.find(f"\n{indent}{{", self._position)
            if sibling >= 0:
                self._position = sibling
                return
        self._skip_brackets()

    def _skip_brackets(self) -> None:
        depth = 0
        while True:
            match = _STRUCTURE.search(self._buffer, self._position)
            if match is None:
                self._position = len(self._buffer)
                if self._fill():
                    continue
                return
            token = match[0]
            if depth == 0 and token[0] in ",]}":
                self._position = match.start()
                return
            self._position = match.end()
            if token == '"':
                self._skip_string()
            elif token[0] in "[{":
                depth += len(token)
            elif token != ",":
                if len(token) >= depth:
                    self._position = match.start() + depth
                    return
                depth -= len(token)

    def _skip_string(self) -> None:
        while match := _STRING_BODY.match(self._buffer, self._position):
            self._position = match.end()
            if self._buffer.startswith('"', self._position):
                self._position += 1
                return
            if not self._fill():
                return

    def _fill(self) -> bool:
        """Reads on, doubling what is held so that a long value is parsed only a few times. False at the end."""
        held = len(self._buffer) - self._position
        more = self._text.read(max(min(held, limits.RECORD_SIZE - held + 1), _CHUNK))
        if not more:
            return False
        drop = max(0, self._position - 40)  # `skip` looks back at the indent
        self._line = self.line
        newline = self._buffer.rfind("\n", 0, drop)
        self._column = drop - newline - 1 if newline >= 0 else self._column + drop
        self._buffer = self._buffer[drop:] + more
        self._counted = self._position = self._position - drop
        return True
