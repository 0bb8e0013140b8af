"""Shell sessions, as the window sees them."""

from pydantic import BaseModel, Field

from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.requests import Request, own_environment


class ShellSession(BaseModel):
    id: str
    name: str
    shell: str
    owner: str | None  # an agent's or the user's name; None if anyone may take it
    shared: bool
    cwd: str
    running: str | None  # the start of the command that runs now; empty if its text is not known
    running_for: str | None  # the agent whose command that is; None for a person's
    alive: bool
    exit_code: int | None  # the shell's own, once it has ended
    terminal: str  # the key of its terminal
    log: str  # the path of its `session.log`
    workspace_id: WorkspaceId | None = None  # None if it was started outside every workspace


class ListSessions(Request[list[ShellSession]]):
    """Oldest first."""


class OpenSession(Request[ShellSession]):
    """A session of the user's own: members do not see it, and outside agents can only read it."""

    cwd: str
    shell: str = ""  # empty: the default shell
    name: str = ""
    env: dict[str, str] = Field(default_factory=own_environment, repr=False)


class RenameSession(Request[None]):
    session_id: str
    name: str = Field(max_length=64)


class DestroySession(Request[None]):
    """Ends it, whoever owns it."""

    session_id: str
