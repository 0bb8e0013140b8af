"""Pi's own commands."""

from typing import TYPE_CHECKING

from golutra_py.agents.facets import OwnCommands

if TYPE_CHECKING:
    from golutra_py.agents.adapters.pi.adapter import Pi  # noqa: F401

_BUILT_IN = {
    "/changelog": "Show what is new in it",
    "/clone": "Go on in a copy of the conversation",
    "/compact": "Condense the conversation to make room",
    "/export": "Save the conversation to a file",
    "/fork": "Begin a new conversation from an earlier message",
    "/hotkeys": "Show its keys",
    "/login": "Sign in",
    "/model": "Choose its model",
    "/name": "Name the conversation",
    "/new": "Begin a new conversation",
    "/reload": "Read its extensions, skills and templates again",
    "/resume": "Go back to another conversation",
    "/session": "Show this conversation's tokens and cost",
    "/settings": "Open its settings",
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
