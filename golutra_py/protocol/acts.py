"""What an agent's steps may have done to files. It is the evidence for whose edit a change is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Act:
    """One tool call that may change files. With neither `writes` nor a `command`, it may have changed any."""

    key: str = ""  # its step's id
    writes: tuple[str, ...] = ()  # the files that it edits, from the member's folder if they are in there
    diff: str = ""  # of those edits, whole
    command: str = ""
    began_at: float | None = None  # in seconds since the epoch
    ended_at: float | None = None  # None while it runs
    failed: bool = False
