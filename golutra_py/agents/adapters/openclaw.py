"""OpenClaw's terminal interface, read from the screen alone.

It is a client of the user's gateway and opens no port, so members share that gateway and differ by session key.
"""

import re
import uuid
from dataclasses import replace

from golutra_py.agents.adapter import Adapter, Introduced, facet
from golutra_py.agents.facets import OwnCommands, Signals, Typing
from golutra_py.agents.observations import Activity, Box, QuestionKind, ScreenReading, ShownQuestion, View
from golutra_py.agents.screen.layout import Layout, plain_line
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.lines import Line

_FRAME = re.compile("─{3}")
_FOOTER = re.compile(r" agent .*\|")
_IDLE = re.compile(r" (?:gateway |local )?(?:connected|ready) \| (?:idle|aborted|error)")
_BUSY = re.compile(r" [⠁-⣿] ")
_DISCONNECTED = re.compile(r" (?:gateway )?disconnected")
_STATUS_ROWS = 6  # the status and the footer, which wrap in a narrow terminal


def _read_screen(view: View) -> ScreenReading:
    texts = [line.text.rstrip() for line in view.lines]
    frames = [row for row, text in enumerate(texts) if _FRAME.match(text)][-2:]
    if len(frames) < 2 or not frames[0] < view.cursor_row < frames[1]:
        return ScreenReading()
    for row in reversed(range(max(0, frames[0] - _STATUS_ROWS), frames[0])):
        is_last = any(_FOOTER.match(text) for text in texts[row + 1 : frames[0]])
        if is_last and _DISCONNECTED.match(texts[row]):
            hint = "Start its gateway with `openclaw gateway`."
            return ScreenReading(question=ShownQuestion(QuestionKind.UNKNOWN_SCREEN, f"{texts[row].strip()}\n\n{hint}"))
        if is_last and (_BUSY.match(texts[row]) or _IDLE.match(texts[row])):
            text = "\n".join(texts[frames[0] + 1 : frames[1]])
            draft = text if text or view.cursor_column else None
            return ScreenReading(Box(row, draft), busy=bool(_BUSY.match(texts[row])))
    return ScreenReading()


def _restate(lines: list[Line]) -> tuple[Layout, list[Line]]:
    """Put glyphs in front: a prompt has a background, a notice is coloured and indented, the rest is the reply."""
    restated: list[Line] = []
    prompt_background = next((line.style_at(0).bg for line in lines if line.style_at(0).bg is not None), None)
    last = ""
    for line in lines:
        text, glyph = line.text.rstrip(), ""
        if (background := line.style_at(0).bg) is not None:
            glyph = "›" if background == prompt_background else "·"
        elif re.match(r" \S", text) and line.style_at(1).fg is not None and not re.match(r" (?:[-*]|\d+\.) ", text):
            glyph = "■" if text.startswith(" run aborted") else "✕" if text.startswith(" run error") else "·"
            glyph = last if last == "✕" and glyph == "·" and restated[-1].text.strip() else glyph
        elif text:
            glyph = "•"
        starts = text and glyph != last
        if text or (last == "›" and glyph != "›"):
            last = glyph
        restated.append(plain_line(f"{glyph if starts else ' '} {text}"))
    return _RESTATED, restated


_RESTATED = Layout(
    prompt=re.compile("› "),
    reply=re.compile("• "),
    box=_FRAME,
    right_margin=-2,  # for the glyphs put in front
    error=re.compile("✕ +"),
    interrupted=re.compile("■"),
)


class _Signals(Signals[Adapter]):
    def activity(self, title: str) -> Activity | None:
        """Take the status line for a signal, which spares the wait for silence."""
        return Activity.IDLE if self.reading().idle else None


class _Typing(Typing[Adapter]):
    enter_needs_gap = True

    def prepare(self, text: str) -> str:
        """Keep the echo visible: it is Markdown, where `[ann]: word` defines a link and is not shown."""
        return re.sub(r"(?m)^(\[[^\]\n]+\]):", r"\1 :", text) + " "


class _Commands(OwnCommands[Adapter]):
    clears = ("/new", "/reset")


class OpenClaw(Adapter):
    name = program = "openclaw"
    title = "OpenClaw"
    install = "npm install -g openclaw"
    tested_version = "2026.9.6"
    layout = replace(_RESTATED, reader=_read_screen, restate=_restate)
    has_record = False
    introduced = Introduced.WITH_FIRST_MESSAGE

    signals = facet(_Signals)
    typing = facet(_Typing)
    own_commands = facet(_Commands)

    def prepare(self) -> None:
        super().prepare()
        self.record.session_id = self.launch.session_id or f"golutra-{uuid.uuid4().hex[:12]}"

    def command(self) -> list[str]:
        return [self.program, "tui", "--session", str(self.record.session_id), *self.chosen_arguments()]

    def plain_command(self) -> list[str]:
        return [self.program, "tui", *self.chosen_arguments()]

    def _model_arguments(self) -> list[str]:
        if self.launch.model:
            raise RefusedError("OpenClaw takes no model at its start. Send it the command /model instead.")
        return []
