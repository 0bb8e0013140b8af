"""A long turn costs no more at its end than at its start, and reads the same as if it were read whole."""

import pytest

from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.observations import Activity, Box, Prompted, Said, ScreenReading, UsedTool
from golutra_py.agents.screen.extractor import extract
from golutra_py.agents.screen.last_block import LastBlock
from golutra_py.agents.screen.watcher import Watcher
from golutra_py.agents.turn.machine import TurnMachine
from golutra_py.agents.turn.observation import Observation
from golutra_py.terminal.terminal import Terminal
from tests.agents import screens

CUSTOM = adapter_for("my.toml", "command = 'x'\nprompt = '>'\nreply = '*'").layout
# The layout, an echo and a step.
STYLES = {
    "claude": (adapter_for("claude").layout, "❯ {}", "● Step {0}.\r\n\r\n● Bash(echo {0})\r\n  ⎿  {0}"),
    "codex": (adapter_for("codex").layout, "› {}", "\x1b[2m• \x1b[mStep {0}.\r\n\r\n• Ran echo {0}\r\n  └ {0}"),
    "gemini": (adapter_for("gemini").layout, " > {}", "✦ Step {0}.\r\n╭──╮\r\n│ ✓ Shell │\r\n╰──╯"),
    "qwen": (adapter_for("qwen").layout, "  > {}", "  ◆ Step {0}.\r\n  ✓ Shell echo {0}\r\n    {0}"),
    "openclaw": (adapter_for("openclaw").layout, "\x1b[44m{}\x1b[m", "Step {0}.\r\n\r\n\x1b[42m tool\x1b[m"),
    "custom": (CUSTOM, "> {}", "* Step {0}.\r\n  * a bullet\r\nran a tool"),
}


class Drawing:
    """A terminal that counts the rows read from it."""

    def __init__(self, style):
        self.layout, self._echo, self._step = STYLES[style]
        self.terminal = Terminal(rows=12, cols=60)
        self.screen, self.rows_read = self.terminal.screen, 0
        self.screen.read, self.screen.read_text = map(self._counted, (self.screen.read, self.screen.read_text))

    def _counted(self, read):
        def counted(start, end):
            rows = read(start, end)
            self.rows_read += len(rows)
            return rows

        return counted

    def echo(self, text):
        self.terminal.feed(f"{self._echo.format(text)}\r\n\r\n".encode())

    def step(self, number):
        self.terminal.feed(f"{self._step.format(number)}\r\n\r\n".encode())


def same_as_read_whole(follower, screen, layout):
    end = screen.top_line + screen.lines
    whole = extract(screen.read(screen.first_line, end), layout, screen.columns, prompt=None, idle=True)
    found = follower.read(end, idle=True)
    assert (found.verdict, found.prompt, found.steps, found.ending) == (
        *(whole.verdict, whole.prompt, whole.steps, whole.ending),
    )
    return found


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("echo", ["[ann]: go", "another prompt", None])
def test_the_rows_read_at_each_check_do_not_grow_with_the_turn(style, echo):
    drawing = Drawing(style)
    watcher = Watcher(drawing.screen, drawing.layout, 0)
    watcher.begin_turn()
    if echo:
        drawing.echo(echo)
    costs, steps = [], ()
    for number in range(150):
        drawing.step(number)
        watcher.on_output(number)
        drawing.rows_read = 0
        earlier, steps = steps, watcher.block("[ann]: go", number).steps
        costs.append(drawing.rows_read)
        assert all(old is new for old, new in zip(earlier, steps, strict=False))
    assert max(costs[100:]) <= max(costs[:30])
    said = [step.text.split("\n")[0] for step in steps if step.kind == "remark"]
    assert said == ([f"Step {number}." for number in range(150)] if echo == "[ann]: go" else [])


@pytest.mark.parametrize("style", STYLES)
def test_a_block_is_followed_through_new_prompts_resizes_and_reprints(style):
    drawing = Drawing(style)
    follower = LastBlock(drawing.screen, drawing.layout)

    def turn(prompt):
        drawing.echo(prompt)
        for number in range(12):
            drawing.step(f"{prompt} {number}")
            assert same_as_read_whole(follower, drawing.screen, drawing.layout).prompt == prompt

    turn("first")
    turn("second")
    for size in ((30, 60), (12, 20), (12, 60)):
        drawing.terminal.resize(*size)
        follower.forget()
        drawing.step("resized")
        same_as_read_whole(follower, drawing.screen, drawing.layout)
    drawing.terminal.feed(b"\x1b[2J\x1b[3J\x1b[H")
    assert same_as_read_whole(follower, drawing.screen, drawing.layout).echo_row is None
    turn("reprinted")


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini", "qwen"])
def test_a_real_conversation_reads_the_same_row_by_row_as_whole(cli):
    view, rows = screens.load(cli, "draft")
    screen, layout = Terminal(rows=1, cols=view.columns).screen, adapter_for(cli).layout
    follower, endings = LastBlock(screen, layout), set()
    for row in rows:
        screen.scrollback.append(row)
        endings.add(same_as_read_whole(follower, screen, layout).ending)
    assert len(endings) >= 3, "it has an error and an interrupt"


def test_a_step_that_the_record_repeats_stays_the_same_object():
    machine = TurnMachine(has_record=True, record_marks_ends=True)
    busy = Observation(0, ScreenReading(Box(0, None), busy=True), Activity.WORKING)
    call = UsedTool("t", "Bash", "ls")
    _, first = machine.step(busy, [Prompted("go"), call])
    assert machine.step(busy, [call]) == []
    (second,) = machine.step(busy, [call, Said("a", "Done.")])
    assert second.reply.steps[0] is first.reply.steps[0]
