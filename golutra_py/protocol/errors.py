"""Failures that a person or a model is meant to read."""

from typing import Literal

from pydantic import ValidationError

from golutra_py.protocol.phrases import Code, Phrase


class RefusedError(Exception):
    """The engine will not do this. The text says why and, where possible, what to do instead.

    Raise it with a `Code` if someone at the window may read it, and otherwise with the text.
    """

    http_status = 400

    @property
    def code(self) -> Code | None:
        return next((argument for argument in self.args if isinstance(argument, Code)), None)


class NotFoundError(RefusedError):
    http_status = 404


class ForbiddenError(RefusedError):
    http_status = 403


class EngineUnavailableError(RefusedError):
    """The engine cannot be started or reached."""

    http_status = 503


class ConnectionLostError(EngineUnavailableError):
    def __init__(self) -> None:
        super().__init__(Phrase.CONNECTION_LOST.code())


class EngineNotRunningError(EngineUnavailableError):
    """No engine runs, and none was to be started. The last one has `crashed` unless it was stopped on purpose."""

    def __init__(self, *, crashed: bool) -> None:
        super().__init__(Phrase.ENGINE_NOT_RUNNING.code())
        self.crashed = crashed


class UnreachableError(EngineUnavailableError):
    """ssh could not reach the machine, or lost it. Trying again does no harm."""


class SignInError(EngineUnavailableError):
    """Signing in failed or was cancelled, or the host's key has changed. Only a person may try again."""


class NotInstalledError(EngineUnavailableError):
    """The other machine was reached, but has no golutra-py."""


class ProtocolMismatchError(EngineUnavailableError):
    """The other machine speaks another protocol.

    `outdated` is the program `here`, the program `there`, or only the `engine` that still runs there.
    """

    def __init__(self, code: Code, outdated: Literal["here", "there", "engine"], far_version: str) -> None:
        super().__init__(code)
        self.outdated, self.far_version = outdated, far_version


def as_detail(error: BaseException) -> str | Code:
    """Return what an error says, as the detail of a code."""
    return error.code or str(error) if isinstance(error, RefusedError) else str(error)


def describe_invalid(error: ValidationError) -> str:
    """Names each wrong key, but not its value, which may be a secret."""
    described = []
    for problem in error.errors()[:5]:
        what = "is not a known key" if problem["type"] == "extra_forbidden" else problem["msg"]
        described.append(f"{'.'.join(map(str, problem['loc']))}: {what}" if problem["loc"] else what)
    return "; ".join(described)
