"""Tools for agents. Each is defined once, and served over MCP and as `POST /v1/tools/<name>`."""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from golutra_py.protocol.sessions import ShellSession

PRESENCE_PATH = "/v1/agent"

MAX_SESSIONS = 100
MAX_COMMAND_BYTES = 1024 * 1024
MAX_WAIT_S = 3600
MAX_TASKS = 32
MAX_RESULT_CHARS = 32_000
DEFAULT_WAIT_S = 10
BUILD_WAIT_S = 60


class Arguments(BaseModel, extra="forbid"):
    pass


A = TypeVar("A", bound=BaseModel)
R = TypeVar("R", bound=BaseModel)


@dataclass(frozen=True)
class Tool(Generic[A, R]):
    name: str
    description: str  # for a model
    arguments: type[A]
    result: type[R]
    read_only: bool = False


def flat_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Its JSON schema without references, which some models' APIs refuse, and without titles, which cost tokens."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def flatten(node: Any) -> Any:
        if isinstance(node, list):
            return [flatten(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            node = definitions[node["$ref"].rpartition("/")[2]] | node
        return {
            key: flatten(value)
            for key, value in node.items()
            if not (key in ("$ref", "title") and isinstance(value, str))
        }

    return dict(flatten(schema))


class Surroundings(BaseModel):
    """An MCP server's first message on its socket: where its agent's sessions start. The engine answers with `{}`."""

    cwd: str
    env: dict[str, str] = Field(repr=False)


Seconds = Annotated[float, Field(ge=0, le=MAX_WAIT_S)]
LineNumber = Annotated[int, Field(ge=0)]


class Done(BaseModel):
    pass


class InSession(Arguments):
    session_id: str = Field(max_length=64, description="From spawn_session or list_sessions.")


class SpawnArguments(Arguments):
    shell: str | None = Field(default=None, description="bash, zsh, fish, pwsh or a path. Default: the user's shell.")
    cwd: str | None = Field(default=None, description="Default: your working folder.")
    rows: int = Field(default=40, ge=2, le=500)
    cols: int = Field(default=120, ge=20, le=1000)
    env: dict[str, str] | None = Field(default=None, description="Variables to add.")
    name: str | None = Field(default=None, max_length=64, description="Shown to the user, such as 'dev server'.")
    shared: bool = Field(default=False, description="Let every agent run commands in it, one at a time.")


class Spawned(BaseModel):
    session_id: str


class ExecArguments(InSession):
    command: str = Field(description="As you would type it. It may have several lines.")
    wait_for_seconds: Seconds | None = Field(
        default=None,
        description=f"Default: {DEFAULT_WAIT_S}; {BUILD_WAIT_S} for builds and tests. At most {MAX_WAIT_S}.",
    )


class Executed(BaseModel):
    output: str
    exit_code: int | None = Field(description="Null while the command runs.")
    timeout: bool = Field(description="The wait ran out. The command still runs.")
    cwd: str
    truncated: bool = Field(description="The middle of the output was left out.")
    first_line: int = Field(description="The number of the output's first line.")
    next_line: int = Field(description="Give this to read_output to read on.")
    session_ended: bool = Field(default=False, description="The shell ended with this command, and takes no other.")


class InputArguments(InSession):
    text: str | None = Field(default=None, description="Typed as it is. A newline presses Enter.")
    keys: list[str] | None = Field(
        default=None, description="Pressed after the text. tmux's names: Enter, Escape, Tab, Up, BSpace, F1, C-c, M-x."
    )


class SignalArguments(InSession):
    signal: Literal["SIGINT", "EOF", "SIGTSTP", "SIGQUIT", "SIGTERM", "SIGKILL"]


class ReadArguments(InSession):
    from_line: LineNumber | None = Field(default=None, description="Default: where you last stopped reading.")
    max_lines: int = Field(default=1000, ge=1, le=1_000_000)
    wait_for_seconds: Seconds = Field(
        default=0, description="Wait this long for the running command to end or, if none runs, for new output."
    )


class HistoryArguments(InSession):
    since_line: LineNumber


class Output(BaseModel):
    lines: list[str] = Field(description="An unfinished last line comes again in the next read.")
    next_line: int
    dropped: int = Field(description="How many of the lines asked for are too old to be kept.")
    running: bool
    exit_code: int | None = Field(description="Of the latest command; null while it runs.")


class Cursor(BaseModel):
    row: int = Field(description="From 0.")
    col: int = Field(description="From 0.")


class ScreenText(BaseModel):
    lines: list[str] = Field(description="One for each row.")
    cursor: Cursor


class SessionList(BaseModel):
    sessions: list[ShellSession]


class Task(Arguments):
    name: str = Field(min_length=1, max_length=64)
    commands: list[str] = Field(min_length=1, max_length=100, description="Run in order, up to the first that fails.")
    cwd: str | None = None
    after: list[str] | None = Field(default=None, description="Names of tasks that must succeed first.")


class TasksArguments(Arguments):
    tasks: list[Task] = Field(min_length=1, max_length=MAX_TASKS)
    output_file: str | None = Field(default=None, description="Where to write a Markdown summary.")


class TaskResult(BaseModel):
    name: str
    state: Literal["succeeded", "failed", "skipped"]
    exit_code: int | None
    output: str


class TaskResults(BaseModel):
    tasks: list[TaskResult]


SPAWN_SESSION = Tool(
    "spawn_session",
    "Start a shell in a real terminal that the user can watch. Its folder, variables and jobs last between calls. "
    "It is yours until you release it or disconnect.",
    SpawnArguments,
    Spawned,
)
EXEC_COMMAND = Tool(
    "exec_command",
    "Run a command in a session and get its output as plain text, its exit code and the new folder. "
    "If the wait runs out nothing is killed: go on with read_output, send_input or send_signal. "
    "On a busy session the command waits its turn.",
    ExecArguments,
    Executed,
)
SEND_INPUT = Tool(
    "send_input",
    "Type into the program that runs in a session (a REPL, an editor, a question), and get the output that follows.",
    InputArguments,
    Output,
)
SEND_SIGNAL = Tool(
    "send_signal",
    "Signal the program that runs in a session. SIGINT is Ctrl+C, EOF is Ctrl+D, SIGTSTP is Ctrl+Z.",
    SignalArguments,
    Output,
)
READ_OUTPUT = Tool(
    "read_output",
    "Read on in any session's output, page through a truncated result, or wait for a command's exit code.",
    ReadArguments,
    Output,
    read_only=True,
)
GET_TERMINAL_HISTORY = Tool(
    "get_terminal_history",
    "Read any session's output from a line number on; 0 is its start. Call again with next_line for more.",
    HistoryArguments,
    Output,
    read_only=True,
)
READ_SCREEN = Tool(
    "read_screen",
    "See what a session's terminal shows now. Use it for full-screen programs such as vim or top.",
    InSession,
    ScreenText,
    read_only=True,
)
LIST_SESSIONS = Tool(
    "list_sessions",
    "List every session with its owner, folder, running command and the path of its plain-text log.",
    Arguments,
    SessionList,
    read_only=True,
)
RELEASE_SESSION = Tool("release_session", "Let another agent take over a session of yours.", InSession, Done)
DESTROY_SESSION = Tool("destroy_session", "End a session and every process that it started.", InSession, Done)
RUN_TASKS = Tool(
    "run_tasks",
    "Run named tasks, each in a session of its own that ends with it, and wait for all. They run in parallel unless "
    "`after` orders them; a failure skips the tasks that come after it. Not for servers or programs that ask.",
    TasksArguments,
    TaskResults,
)

TERMINAL_TOOLS: tuple[Tool[Any, Any], ...] = (
    *(SPAWN_SESSION, EXEC_COMMAND, SEND_INPUT, SEND_SIGNAL, READ_OUTPUT, GET_TERMINAL_HISTORY, READ_SCREEN),
    *(LIST_SESSIONS, RELEASE_SESSION, DESTROY_SESSION, RUN_TASKS),
)
