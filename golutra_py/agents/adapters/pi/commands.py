"""Pi's own commands."""

from typing import TYPE_CHECKING

from golutra_py.agents.adapters.kit.commands import usual
from golutra_py.agents.facets import OwnCommands

if TYPE_CHECKING:
    from golutra_py.agents.adapters.pi.adapter import Pi  # noqa: F401

_BUILT_IN = {
    **usual("/compact", "/export", "/login", "/model", "/new", "/resume", "/settings"),
    "/changelog": "Show what is new in it",
    "/clone": "Go on in a copy of the conversation",
    "/fork": "Begin a new conversation from an earlier message",
    "/hotkeys": "Show its keys",
    "/name": "Name the conversation",
    "/reload": "Read its extensions, skills and templates again",
    "/session": "Show this conversation's tokens and cost",
    "/thinking": "Set how hard the model thinks",
    "/tree": "Go back to an earlier turn",
    "/trust": "Choose whether it trusts this project",
}
_REDRAWING = ("/clone", "/compact", "/fork", "/import", "/new", "/reload", "/resume", "/tree")
"""These draw the whole conversation anew, which is not their output."""


class PiCommands(OwnCommands["Pi"]):
    clears = ("/new",)

    def described(self) -> dict[str, str]:
        return self.cli.record.events.commands | _BUILT_IN

    def output_rows(self, name: str, rows: list[str]) -> list[str]:
        return [] if name in _REDRAWING else rows
