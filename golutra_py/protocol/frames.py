"""What crosses a terminal's socket: frames and scrollback one way, input and requests the other.

Lines are named by absolute numbers, which hold until `epoch` changes.
"""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from golutra_py.protocol.lines import Line, Run, Style

# One read is answered in one turn of the engine's loop, so it has to be short.
MAX_READ_LINES = 200
MAX_READ_TEXT_LINES = 1000
MAX_PASTE_CHARACTERS = 1_000_000
MAX_ROWS = 500
MAX_COLUMNS = 1000

SHIFT_ENTER = b"\x1b[27;2;13~"
"""A program gets this key as Esc, Return, unless it has turned on xterm's modifyOtherKeys."""


class PackedLines(BaseModel):
    """Numbered lines whose runs point into one table of styles."""

    styles: list[Style] = []
    lines: list[tuple[int, bool, list[tuple[str, int, int]]]] = []

    @classmethod
    def pack(cls, lines: Mapping[int, Line]) -> Self:
        table: dict[Style, int] = {}
        packed = [
            (
                number,
                line.wrapped,
                [(text, cells, table.setdefault(style, len(table))) for text, cells, style in line.runs],
            )
            for number, line in lines.items()
        ]
        return cls.model_construct(styles=list(table), lines=packed)

    def unpack(self) -> dict[int, Line]:
        return {
            number: Line(tuple(Run(text, cells, self.styles[style]) for text, cells, style in runs), wrapped)
            for number, wrapped, runs in self.lines
        }


class Modes(NamedTuple):
    """What the program asked of its terminal. The names are those of the engine's screen."""

    alternate: bool = False
    application_cursor: bool = False
    focus_reporting: bool = False
    mouse_tracking: int = 0  # 0, or the private mode: 9, 1000, 1002, 1003
    mouse_sgr: bool = False
    reverse_video: bool = False


class Cursor(NamedTuple):
    x: int = 0
    y: int = 0
    hidden: bool = True
    style: int = 0  # as in DECSCUSR: default, then blinking and steady block, underline and bar


class ScreenState(NamedTuple):
    """Everything about a terminal but its lines."""

    epoch: int = 0
    rows: int = 0
    columns: int = 0
    first_line: int = 0
    top_line: int = 0
    cursor: Cursor = Cursor()
    modes: Modes = Modes()
    title: str = ""
    bells: int = 0
    alive: bool = True
    exit_code: int | None = None

    @property
    def end_line(self) -> int:
        return self.top_line + self.rows


class Frame(BaseModel):
    """The state, and each line that differs from what this client was last sent."""

    kind: Literal["frame"] = "frame"
    state: ScreenState
    changed: PackedLines
    reset: bool = False  # forget all earlier lines


class LinesRead(BaseModel):
    kind: Literal["lines"] = "lines"
    epoch: int
    found: PackedLines


class TextRead(BaseModel):
    kind: Literal["text"] = "text"
    epoch: int
    start: int
    end_line: int  # of the whole terminal
    rows: list[tuple[str, bool]]  # text, wrapped


class Show(BaseModel):
    """Frames flow only while the terminal is on show. A new socket starts hidden."""

    kind: Literal["show"] = "show"
    shown: bool


class Acknowledge(BaseModel):
    """One frame was taken in, so the engine may send another."""

    kind: Literal["acknowledge"] = "acknowledge"


class Input(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    kind: Literal["input"] = "input"
    data: bytes
    typed: bool = True  # False for reports that change no draft: focus, pointer motion, the wheel


class Paste(BaseModel):
    kind: Literal["paste"] = "paste"
    text: str = Field(max_length=MAX_PASTE_CHARACTERS)


class Resize(BaseModel):
    kind: Literal["resize"] = "resize"
    rows: int = Field(ge=2, le=MAX_ROWS)
    columns: int = Field(ge=2, le=MAX_COLUMNS)


class SetColors(BaseModel):
    """The theme's default colours, for programs that ask whether they are on dark or light."""

    kind: Literal["colors"] = "colors"
    foreground: str = Field(pattern="^#[0-9a-f]{6}$")
    background: str = Field(pattern="^#[0-9a-f]{6}$")


class ReadLines(BaseModel):
    """Reads are answered in order, each with the part of the range that exists."""

    kind: Literal["read_lines"] = "read_lines"
    start: int
    count: int = Field(ge=0, le=MAX_READ_LINES)


class ReadText(BaseModel):
    """A `start` before the oldest line reads from the oldest line."""

    kind: Literal["read_text"] = "read_text"
    start: int
    count: int = Field(ge=0, le=MAX_READ_TEXT_LINES)


ToClient = Frame | LinesRead | TextRead
ToEngine = Show | Acknowledge | Input | Paste | Resize | SetColors | ReadLines | ReadText
TO_CLIENT: TypeAdapter[ToClient] = TypeAdapter(Annotated[ToClient, Field(discriminator="kind")])
TO_ENGINE: TypeAdapter[ToEngine] = TypeAdapter(Annotated[ToEngine, Field(discriminator="kind")])
