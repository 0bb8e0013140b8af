"""Finds the tool calls in a script. Codex's own models call their tools from JavaScript, and only that is recorded."""

import json
import re
from collections.abc import Iterator
from typing import Any

_TOKEN = re.compile(
    r"""(?s)//[^\n]*|/\*.*?\*/|(?P<token>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|-?[\w$.]+|\S)"""
)
_ESCAPE = re.compile(r"(?s)\\(?:u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_QUOTES = "\"'`"


def tool_calls(script: str) -> Iterator[tuple[str, Any]]:
    """Yield each call's tool and argument. The argument is None if only running the script would tell it."""
    tokens = [match["token"] for match in _TOKEN.finditer(script) if match["token"]]
    constants: dict[str, Any] = {}
    for at, token in enumerate(tokens):
        if token == "const" and tokens[at + 2 : at + 3] == ["="]:
            value = _whole_value(tokens, at + 3, constants, ends=(";", "const", "let", "await", "text"))
            # An object can be changed later, and a name can be declared again in another block.
            constants[tokens[at + 1]] = value if isinstance(value, str) and tokens[at + 1] not in constants else None
        elif token.startswith("tools.") and tokens[at + 1 : at + 2] == ["("]:
            yield token.removeprefix("tools."), _whole_value(tokens, at + 2, constants, ends=(")", ","))


def _whole_value(tokens: list[str], at: int, constants: dict[str, Any], ends: tuple[str, ...]) -> Any:
    """Return the literal that starts there, unless it is only the first part of an expression."""
    try:
        value, end = _value(tokens, at, constants)
        return value if tokens[end] in ends else None
    except (ValueError, IndexError, RecursionError):  # computed, cut off, or nested too deeply
        return None


def _value(tokens: list[str], at: int, constants: dict[str, Any]) -> tuple[Any, int]:
    """Return a literal and the place after it. Raises `ValueError` for anything that is computed."""
    token = tokens[at]
    if token[0] in _QUOTES:
        return _string(token), at + 1
    if token not in ("{", "["):
        return constants.get(token) or json.loads(token), at + 1
    items: dict[str, Any] = {}
    closer, at = "}" if token == "{" else "]", at + 1
    while tokens[at] != closer:
        key = str(len(items))
        if token == "{":
            key = _string(tokens[at]) if tokens[at][0] in _QUOTES else tokens[at]
            at += 2 if tokens[at + 1] == ":" else 0
        items[key], at = _value(tokens, at, constants)
        if tokens[at] not in (",", closer):
            raise ValueError(tokens[at])
        at += tokens[at] == ","
    return items if token == "{" else list(items.values()), at + 1


def _string(token: str) -> str:
    if token[0] == "`" and "${" in _ESCAPE.sub("", token):
        raise ValueError(token)
    text = _ESCAPE.sub(_unescape, token[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the halves of a pair


def _unescape(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    return chr(int(digits, 16)) if digits else _CONTROLS.get(escape[4], escape[4])
