"""Screens recorded from the real CLIs.

To record them anew: tests/rig/loopback-only .venv/bin/python -m tests.agents.screens CLI
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from golutra_py.agents.adapter import Launch
from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.cli_runner import CliRunner
from golutra_py.agents.observations import View
from golutra_py.protocol.lines import Line, Run, Style
from golutra_py.terminal.terminal import Terminal
from tests.rig.world import ASKS_PERMISSION, World

FOLDER = Path(__file__).with_name("recorded")
PROSE = (
    "This sentence is long enough that the program has to wrap it at the right edge of the terminal, "
    "and the extractor has to join it again."
)
LOOKALIKES = (
    "❯ not a prompt\n\n› nor this\n\n● no reply\n\n✦ nor this\n\n"
    "Do you want to proceed? Allow execution of it?\n\nesc to interrupt, esc to cancel"
)


def load(cli, case):
    """The visible screen, and every row with the scrollback."""
    data = json.loads((FOLDER / cli / f"{case}.json").read_text("utf-8"))
    rows = [
        Line(tuple(Run(text, cells, Style(**style)) for text, cells, style in runs), wrapped)
        for wrapped, *runs in data["rows"]
    ]
    return View(rows[-data["height"] :], *data["cursor"], data["columns"]), rows


def _save(cli, case, screen, private):
    def compact(run):
        return [
            run.text,
            run.cells,
            {name: value for name, value in run.style._asdict().items() if value and name != "link"},
        ]

    lines = screen.read(screen.first_line, screen.top_line + screen.lines)
    rows = ",\n".join(json.dumps([line.wrapped, *map(compact, line.runs)], ensure_ascii=False) for line in lines)
    cursor = json.dumps([screen.cursor.y, screen.cursor.x, screen.cursor.hidden])
    text = f'{{"height": {screen.lines}, "columns": {screen.columns}, "cursor": {cursor}, "rows": [\n{rows}\n]}}\n'
    (FOLDER / cli).mkdir(parents=True, exist_ok=True)
    (FOLDER / cli / f"{case}.json").write_text(text.replace(private, "/" + "x" * (len(private) - 1)), "utf-8")


async def _record(cli, world, folder):
    runner = CliRunner(lambda: adapter_for(cli), lambda report: None, scrollback=2000, spawn=Terminal.spawn)
    terminal = runner.terminal

    async def save(case, condition, pause=0):
        """`pause` lets the program finish a drawing that nothing announces."""
        try:
            async with asyncio.timeout(60):
                for seconds in (pause, 0):
                    while not condition() or terminal.screen.synchronized:
                        await asyncio.sleep(0.02)
                    if seconds:
                        await asyncio.sleep(seconds)
        finally:
            _save(cli, case, terminal.screen, folder)

    async def turn(case, *steps, until=lambda: runner.state.ready, pause=0.5):
        world.model.scripts[f"do-{case}"] = list(steps)
        runner.send(f"[ann]: do-{case}")
        await save(case, until, pause)

    def shows(text):
        return lambda: text in "".join(terminal.screen.display)

    runner.start(Launch(cwd=str(world.project), env=world.env, scratch=world.home, extra_args=ASKS_PERMISSION[cli]))
    await save("ready", lambda: runner.state.ready)
    await turn("prose", {"text": PROSE})
    await turn("tool", {"text": "Looking.", "shell": "echo tool-output"}, {"text": "Found:\n\n- one\n- two"})
    await turn("lookalikes", {"text": LOOKALIKES})
    await turn("error", {"status": 400, "text": "no credit"})
    numbered = "".join(f"Part {number}.\n\n" for number in range(99))
    await turn("streaming", {"text": numbered, "chunk": 9, "delay": 0.3}, until=shows("Part 3."), pause=0)
    runner.interrupt()
    await save("interrupted", lambda: runner.state.ready)
    escalate = {"sandbox_permissions": "require_escalated", "justification": "why"} if cli == "codex" else {}
    await turn("permission", {"shell": "touch x", "args": escalate}, until=lambda: runner.state.question, pause=1)
    runner.interrupt()
    await save("denied", lambda: runner.state.ready)
    terminal.type(b"half a thought")
    await save("draft", shows("half a thought"))

    terminal.resize(12, 40)  # the smallest that the panel makes
    await save("small-draft", lambda: runner.state.obstacle and shows("half a thought")(), pause=2)
    terminal.type(b"\x7f" * len("half a thought"))
    await save("small-ready", lambda: runner.state.ready)
    await turn("small-busy", {"wait": 100}, until=lambda: world.prompts("do-small-busy"), pause=1)
    runner.interrupt()
    await save("small-interrupted", lambda: runner.state.ready)
    asking = {"shell": "touch x", "args": escalate}
    await turn("small-permission", asking, until=lambda: runner.state.question, pause=1)
    await runner.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, World(folder) as world:
        asyncio.run(_record(sys.argv[1], world, folder))
