"""The command that tries out a file that describes a CLI."""

import textwrap

import click

from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.protocol.trials import Problem, Trial, TryCli

_PROBLEMS: dict[Problem, str] = {
    "exit": "The program exited: {detail}. Check `command`.",
    "box": "No input box was recognised at the cursor. Check `prompt`, `box` or `frame`, and `ready`.",
    "draft": "The box seems to hold a draft: {detail!r}. If that is its hint, give it as `placeholder`.",
    "busy": "It did not come to rest in time. Check `busy` and the steps, or give a longer --timeout.",
    "dialog": "It shows a dialog ({detail}), which was not answered. Run the CLI here yourself, and answer it.",
    "echo": "No echo of the message was recognised. Check `prompt` or `shaded`, `strip` and `full_screen`.",
    "reply": "No reply was recognised under the echo. Check `reply` and `ignore`.",
}


def _report(trial: Trial) -> str:
    parts = {"Box": trial.box, "Echo": trial.echo, "Reply": trial.reply}
    if trial.problem:
        parts["Screen"] = "\n".join(trial.screen)
    shown = [f"{name}:\n{textwrap.indent(text, '  | ', lambda _: True)}" for name, text in parts.items() if text]
    verdict = _PROBLEMS[trial.problem].format(detail=trial.detail) if trial.problem else "All three were recognised."
    return "\n\n".join([*shown, verdict])


@click.command("try")
@click.argument("file", metavar="FILE.toml")
@click.option("--message", default="Say hello in one sentence.", show_default=True, help="What to send.")
@click.option("--timeout", type=float, default=120, show_default=True, help="Give up after this many seconds.")
@with_invocation
async def try_file(invocation: Invocation, file: str, message: str, timeout: float) -> None:
    """Run one turn of the CLI that a file describes, and show what was recognised. No member is added."""
    file, folder = await invocation.full_path(file), await invocation.workspace_folder()
    trial = await invocation.client.call(TryCli(file=file, folder=folder, message=message, timeout_s=timeout))
    invocation.print(trial.model_dump(mode="json"), _report(trial))
    if trial.problem:
        raise click.exceptions.Exit(1)
