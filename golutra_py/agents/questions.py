"""Decides when a screen needs a person, and gives each showing of a dialog an id of its own."""

import secrets
from collections.abc import Callable
from dataclasses import replace

from golutra_py.agents import timing
from golutra_py.agents.observations import Activity, Dialog, View
from golutra_py.agents.screen.reader import unknown_dialog
from golutra_py.agents.turn.observation import Observation
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase


class Questions:
    def __init__(self, view: Callable[[], View]) -> None:
        self._view = view
        self._boxless_since: float | None = None
        self._shown: Dialog | None = None
        self._id = ""
        self._id_since = 0.0
        self._choice: int | None = None  # made for this id, and not yet pressed

    @property
    def holds_an_answer(self) -> bool:
        return self._choice is not None

    def choose(self, dialog_id: str, choice: int) -> None:
        if self._shown is None or not dialog_id or dialog_id != self._id or self.holds_an_answer:
            raise RefusedError(Phrase.STALE_QUESTION.code())
        if not 0 <= choice < (count := len(self._shown.choices)):
            raise RefusedError(f"That question has {count} choices. Open the terminal for anything else.")
        self._choice = choice

    def take_answer(self, now: float) -> int | None:
        """Return the choice to press now, in the dialog that `current` has just given. It is given only once."""
        if now - self._id_since < timing.DIALOG_SETTLE_S:
            return None
        choice, self._choice = self._choice, None
        return choice

    def current(self, observation: Observation, *, starting: bool) -> tuple[Dialog | None, str]:
        """Return the dialog and its id. A key press ends an id: it may be an answer, and the next dialog alike."""
        dialog = self._dialog(observation, starting)
        if dialog and dialog.kind is not Phrase.PERMISSION and dialog.choices:
            listed = "\n".join(f"{number}. {choice}" for number, choice in enumerate(dialog.choices, 1))
            dialog = Dialog(dialog.kind, f"{dialog.text}\n\n{listed}")
        shown = replace(dialog, selected=0) if dialog else None
        if shown is None or observation.untouched_s < timing.ANSWER_TAKEN_S:
            self._id, self._choice = "", None
        elif shown != self._shown or not self._id:
            self._id, self._id_since, self._choice = secrets.token_hex(4), observation.now, None
        self._shown = shown
        return dialog, "" if self.holds_an_answer else self._id

    def _dialog(self, observation: Observation, starting: bool) -> Dialog | None:
        """Return what needs a person. A request for permission counts only if no signal says working."""
        dialog = observation.screen.dialog
        doubted = dialog and dialog.kind is Phrase.PERMISSION and observation.signal is Activity.WORKING
        is_known = observation.screen.box or (observation.screen.busy and not starting)
        if not doubted and (dialog or (is_known and observation.activity is not Activity.BLOCKED)):
            self._boxless_since = None
            return dialog
        self._boxless_since = observation.now if self._boxless_since is None else self._boxless_since
        still_drawing = observation.activity is Activity.WORKING or (
            starting and observation.quiet_s < timing.SILENCE_S
        )
        if still_drawing and observation.signal is not Activity.BLOCKED and observation.quiet_s < timing.STALE_SIGNAL_S:
            return None
        dialog = unknown_dialog(self._view())
        patience = timing.UNKNOWN_SCREEN_S if dialog.text else timing.PATTERN_TIMEOUT_S  # a slow start draws nothing
        return dialog if observation.now - self._boxless_since >= patience else None
