"""The checks and report lines that the engine and its clients share."""

import tempfile
from pathlib import Path
from typing import Literal

from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import Check

_TRIAL_BYTES = 2**20


def check(subject: str | Phrase, verdict: Literal["ok", "warning", "problem"], detail: str | Code | Path) -> Check:
    """Return a line of the doctor's report, with the codes of whatever is a phrase."""
    return Check(
        subject=str(subject),
        subject_code=subject.code() if isinstance(subject, Phrase) else None,
        verdict=verdict,
        detail=str(detail).encode(errors="backslashreplace").decode(),  # a path may be no valid text
        detail_code=detail if isinstance(detail, Code) else None,
    )


def check_folder(subject: Phrase, folder: Path) -> Check:
    reason = why_unwritable(folder)
    return check(subject, "problem", reason) if reason else check(subject, "ok", folder)


def why_unwritable(folder: Path) -> Code | None:
    """Write a trial file in the folder, and return the reason if that fails."""
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(bytes(_TRIAL_BYTES))
    except OSError as error:
        return Phrase.FOLDER_UNWRITABLE.code(error.strerror or str(error), folder=folder)
    return None
