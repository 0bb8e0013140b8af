"""Reads the TOML files that users write: settings, teams and CLI definitions."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from golutra_py.protocol import limits
from golutra_py.protocol.errors import RefusedError, describe_invalid
from golutra_py.protocol.phrases import Phrase

Model = TypeVar("Model", bound=BaseModel)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise RefusedError(Phrase.FILE_TOO_LARGE.code(file=path, most=limits.FILE_BYTES // 2**20))
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RefusedError(Phrase.FILE_NOT_UTF8.code(file=path)) from error
    except OSError as error:
        raise RefusedError(Phrase.FILE_UNREADABLE.code(file=path, reason=error.strerror)) from error


def parse_toml(text: str, model: type[Model], source: str) -> Model:
    """A mistake is reported with `source` and the key or line. Keys may be in any letter case."""
    try:
        return model.model_validate(_lower_keys(tomllib.loads(text)))
    except ValidationError as error:
        raise RefusedError(f"{source}: {describe_invalid(error)}") from error
    except (ValueError, RecursionError) as error:
        raise RefusedError(f"{source}: {error}{_culprit(text, str(error))}") from error


def _culprit(text: str, error: str) -> str:
    """The character at fault may be invisible, or look like the right one: a no-break space, a curly quote."""
    if place := re.search(r"at line (\d+), column (\d+)", error):
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not character.isascii():
            return f": {unicodedata.name(character, 'an unknown character').lower()}"
    return ""


def _lower_keys(value: Any) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    # The names in an `env` table are the user's own.
    lowered = {key.lower(): item if key.lower() == "env" else _lower_keys(item) for key, item in value.items()}
    if len(lowered) < len(value):
        raise ValueError(f"a key is given twice, in different letter case, among: {', '.join(value)}")
    return lowered
