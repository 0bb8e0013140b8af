"""Decides when a screen needs a person, and gives each showing of a dialog an id of its own."""

import re
import secrets
from collections.abc import Callable
from dataclasses import replace

from golutra_py.agents import timing
from golutra_py.agents.observations import AT_THE_START, Activity, Answer, QuestionKind, ShownQuestion, View
from golutra_py.agents.screen.reader import is_refusal, unknown_dialog
from golutra_py.agents.turn.observation import Observation
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Option
from golutra_py.protocol.phrases import Phrase

_ANSWERABLE = (QuestionKind.PERMISSION, QuestionKind.QUESTION, QuestionKind.PLAN, QuestionKind.MENU, *AT_THE_START)
_ONLY_ONCE = re.compile(r"(?:Yes|Yes, proceed|(?:Yes, a|A)llow once|Allow)(?: \(\w+\))?\Z")


class Questions:
    """The dialog that one launch shows, and the answer that waits to be pressed in it."""

    def __init__(self, view: Callable[[], View]) -> None:
        self._view = view
        self._boxless_since: float | None = None
        self._shown: ShownQuestion | None = None
        self._id = ""
        self._id_since = 0.0
        self._answer: Answer | None = None  # made for this id, and not yet pressed

    @property
    def keeps_an_answer(self) -> bool:
        return self._answer is not None

    def choose(self, question_id: str, answer: Answer) -> None:
        """Keep an answer until it can be pressed, or refuse one that does not fit the dialog."""
        question = self._shown
        if question is None or not question_id or question_id != self._id or self.keeps_an_answer:
            raise RefusedError(Phrase.STALE_QUESTION.code())
        if not all(0 <= choice < len(question.choices) for choice in answer.choices):
            raise RefusedError(
                f"That question has {len(question.choices)} choice{'s' * (len(question.choices) != 1)}. "
                "Open the terminal for anything else."
            )
        if len(answer.choices) > 1 and not question.multiple:
            raise RefusedError("That question takes one choice.")
        effects = {question.options[choice].effect for choice in answer.choices}
        if answer.words and not effects & {"words", "refuse"}:
            raise RefusedError("Words go only with a refusal, or with the choice for another answer.")
        if "words" in effects and not answer.words:
            raise RefusedError("That choice needs an answer in words.")
        self._answer = answer

    def take_answer(self, now: float) -> Answer | None:
        """Return the answer to press now, in the dialog that `follow` has just given. It is given only once."""
        if now - self._id_since < timing.DIALOG_SETTLE_S:
            return None
        answer, self._answer = self._answer, None
        return answer

    def follow(self, observation: Observation, *, starting: bool) -> tuple[ShownQuestion | None, str]:
        """Take in the screen, and return its dialog and id. A key press ends an id: the next dialog may look alike."""
        question = self._follow_screen(observation, starting)
        if question and question.kind in _ANSWERABLE:
            question = replace(
                question, options=question.options or tuple(_option(question, one) for one in question.choices)
            )
        elif question and question.choices:
            listed = "\n".join(f"{number}. {choice}" for number, choice in enumerate(question.choices, 1))
            question = ShownQuestion(question.kind, f"{question.text}\n\n{listed}")
        shown = replace(question, selected=0) if question else None
        is_untouched = observation.untouched_s >= timing.ANSWER_TAKEN_S
        if shown is None and self.keeps_an_answer and is_untouched and self._may_be_redrawing(observation):
            self._id_since = observation.now  # the answer waits for the same dialog, which then is new again
            return None, ""
        if shown is None or not is_untouched:
            self._id, self._answer = "", None
        elif shown != self._shown or not self._id:
            self._id, self._id_since, self._answer = secrets.token_hex(4), observation.now, None
        self._shown = shown
        return question, "" if self.keeps_an_answer else self._id

    def _may_be_redrawing(self, observation: Observation) -> bool:
        """Say whether the screen has shown neither a dialog nor the box for only a moment, as after a resize."""
        if observation.screen.box or self._boxless_since is None:
            return False
        return observation.now - self._boxless_since < timing.UNKNOWN_SCREEN_S

    def _follow_screen(self, observation: Observation, starting: bool) -> ShownQuestion | None:
        """Return what needs a person. A request for permission counts only if nothing says that the CLI is at work."""
        question = observation.screen.question
        is_spinning = starting and observation.quiet_s < timing.STABLE_S  # Qwen Code's spinner can look like a request
        is_at_work = observation.signal is Activity.WORKING or is_spinning
        doubted = question and question.kind is QuestionKind.PERMISSION and is_at_work
        is_known = observation.screen.box or (observation.screen.busy and not starting)
        if not doubted and (question or (is_known and observation.activity is not Activity.BLOCKED)):
            self._boxless_since = None
            return question
        self._boxless_since = observation.now if self._boxless_since is None else self._boxless_since
        still_drawing = observation.activity is Activity.WORKING or (
            starting and observation.quiet_s < timing.SILENCE_S
        )
        still_drawing &= not (starting and observation.now - self._boxless_since > timing.START_S)
        if still_drawing and observation.signal is not Activity.BLOCKED and observation.quiet_s < timing.STALE_SIGNAL_S:
            return None
        question = unknown_dialog(self._view())
        patience = timing.UNKNOWN_SCREEN_S if question.text else timing.PATTERN_TIMEOUT_S  # a slow start draws nothing
        return question if observation.now - self._boxless_since >= patience else None


def _option(question: ShownQuestion, label: str) -> Option:
    """Tell what a choice does from its words. One that allows counts as lasting unless it plainly is not."""
    if question.kind is not QuestionKind.PERMISSION:
        return Option(label=label)
    return Option(
        label=label, effect="refuse" if is_refusal(label) else "once" if _ONLY_ONCE.match(label) else "always"
    )
