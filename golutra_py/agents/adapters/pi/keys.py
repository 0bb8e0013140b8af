"""Which keys do what in Pi, under the user's key bindings."""

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.kit.keystrokes import DOWN, ENTER, ESCAPE, MODIFIERS, SUPER, UP, Stroke
from golutra_py.agents.adapters.kit.settings import read_json, setting_at
from golutra_py.agents.facets import Typing

_ARROWS = {"up": UP, "down": DOWN}


class PiTyping(Typing[Adapter]):
    def enter_keys(self) -> bytes:
        return self._bound("tui.input.submit", ENTER)

    def interrupt_keys(self) -> bytes:
        return self.close_keys() if self.reading().question else self._bound("app.interrupt", ESCAPE)

    def close_keys(self) -> bytes:
        return self._bound("tui.select.cancel", ESCAPE)

    def list_keys(self) -> tuple[bytes, bytes, bytes]:
        up, down = self._bound("tui.select.up", UP), self._bound("tui.select.down", DOWN)
        return up, down, self._bound("tui.select.confirm", ENTER)

    def _bound(self, action: str, usual: bytes) -> bytes:
        """Return the first of the action's keys that we can type. The file is read anew, as `/reload` does."""
        bound = setting_at(read_json(self.cli.folder / "keybindings.json"), action)
        names = [name for name in (bound if isinstance(bound, list) else [bound]) if isinstance(name, str)]
        keys = (_ARROWS.get(name) or Stroke.named(name, MODIFIERS | {"super": SUPER}).typed for name in names)
        return next(filter(None, keys), usual)
