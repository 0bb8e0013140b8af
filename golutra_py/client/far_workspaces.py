"""The workspaces on other machines that this user has opened. It is a file of the client's, which no engine reads."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError, field_validator

from golutra_py.protocol.errors import RefusedError, describe_invalid
from golutra_py.protocol.files import write_private
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.places import Destination, Place


class _Entry(BaseModel):
    host: str
    path: str

    @field_validator("host")
    @classmethod
    def _is_a_host(cls, host: str) -> str:
        try:
            Destination.parse(host)
        except RefusedError as error:
            raise ValueError(str(error)) from error
        return host


class _Contents(BaseModel):
    format: Literal[1]
    workspaces: list[_Entry]


def far_workspaces() -> list[Place]:
    """Return them in the order in which they were first opened. A file that cannot be read is refused, and kept."""
    try:
        contents = _Contents.model_validate_json(_file().read_text("utf-8-sig", "replace"))
    except FileNotFoundError:
        return []
    except ValidationError as error:
        raise RefusedError(Phrase.FAR_LIST_UNREADABLE.code(describe_invalid(error), file=_file())) from error
    return list(dict.fromkeys(Place(entry.host, entry.path) for entry in contents.workspaces))


def remember(place: Place) -> None:
    if place.host and place not in (places := far_workspaces()):
        _write([*places, place])


def forget(place: Place) -> None:
    if place in (places := far_workspaces()):
        _write([each for each in places if each != place])


def _write(places: list[Place]) -> None:
    entries = [_Entry(host=place.host, path=place.path) for place in places if place.host]
    write_private(_file(), _Contents(format=1, workspaces=entries).model_dump_json(indent=2))


def _file() -> Path:
    return data_dir() / "far-workspaces.json"
