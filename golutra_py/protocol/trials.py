"""Trying out a file that describes a CLI."""

from typing import Literal

from pydantic import BaseModel, Field

from golutra_py.protocol.requests import Request, own_environment

Problem = Literal["exit", "box", "draft", "busy", "dialog", "echo", "reply"]
"""What went wrong first: it exited, a part was not recognised, or the box never became free."""


class Trial(BaseModel):
    """What was recognised in one turn. A part that was not is None."""

    problem: Problem | None = None
    box: str | None = None  # its rows when it was first ready, down to the cursor
    echo: str | None = None
    reply: str | None = None
    detail: str = ""  # how it exited, or the draft or the kind of dialog that was seen
    screen: list[str] = []  # at the end


class TryCli(Request[Trial]):
    """Runs one turn of the CLI that the file describes, in that folder, and stops it. Nothing is stored."""

    file: str
    folder: str
    message: str = Field(min_length=1, max_length=2000)
    timeout_s: float = Field(default=120, gt=0, le=3600)
    env: dict[str, str] = Field(default_factory=own_environment, repr=False)
