"""What a member, a channel or a profile may be called."""

import unicodedata

import regex

from golutra_py.protocol import limits
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase

# Unlike `re`, `regex` counts vowel signs and tone marks as parts of a word, which Hindi and Thai need.
_NAME = regex.compile(rf"[\p{{L}}\p{{N}}_](?:[\w\p{{N}}.-]{{0,{limits.NAME_CHARS - 2}}}[\w\p{{N}}])?")


def valid_name(name: str) -> str:
    """Return the name as it is stored, or refuse it."""
    name = unicodedata.normalize("NFC", name.strip())
    if not _NAME.fullmatch(name):
        raise RefusedError(Phrase.BAD_NAME.code(name=repr(name[:80]), most=limits.NAME_CHARS))
    return name


def valid_channel_name(name: str) -> str:
    """Return the name with its `#`, or refuse it."""
    return "#" + valid_name(name.strip().removeprefix("#"))
