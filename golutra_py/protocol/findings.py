"""The lines of the doctor's report, which the engine and its clients both write."""

import tempfile
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from golutra_py.protocol.phrases import Code, Phrase

Verdict = Literal["ok", "warning", "problem"]
_TRIAL_BYTES = 2**20


class Finding(BaseModel):
    """One line of the doctor's report. A name, a path or a program's words are plain text."""

    subject: str | Code
    verdict: Verdict
    detail: str | Code


def finding(subject: str | Phrase, verdict: Verdict, detail: str | Code | Path) -> Finding:
    if not isinstance(detail, Code):
        detail = str(detail).encode(errors="backslashreplace").decode()  # a path may be no valid text
    return Finding(subject=subject.code() if isinstance(subject, Phrase) else subject, verdict=verdict, detail=detail)


def examine_folder(subject: Phrase, folder: Path) -> Finding:
    reason = why_unwritable(folder)
    return finding(subject, "problem", reason) if reason else finding(subject, "ok", folder)


def why_unwritable(folder: Path) -> Code | None:
    """Write a trial file in the folder, and return the reason if that fails."""
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(bytes(_TRIAL_BYTES))
    except OSError as error:
        return Phrase.FOLDER_UNWRITABLE.code(error.strerror or str(error), folder=folder)
    return None
