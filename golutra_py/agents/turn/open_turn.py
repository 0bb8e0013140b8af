"""What the turn machine knows of the turn under way."""

from dataclasses import dataclass, field

from golutra_py.agents import timing
from golutra_py.agents.observations import Said, UsedTool
from golutra_py.agents.reports import Progress, Reply
from golutra_py.agents.screen.extractor import Extraction
from golutra_py.agents.screen.layout import letters
from golutra_py.agents.turn.effects import Effect, PressEnter
from golutra_py.agents.turn.observation import Observation
from golutra_py.protocol.records import Step

_MAX_ENTERS = 3
_SAME_START_LETTERS = 16


@dataclass
class OpenTurn:
    prompt: str
    ours: bool
    accepted: bool = False
    recorded: bool = False  # the record has its prompt, so what follows there belongs to it
    cut_short: bool = False
    refused: bool = False
    work_id: str = ""  # the background work whose end began it
    entered_at: float | None = None
    enters: int = 0
    worked: bool = False
    resting_since: float | None = None
    interrupts_left: int = 0
    interrupted_at: float | None = None
    entries: dict[str, Step] = field(default_factory=dict)
    on_screen: Extraction = field(default_factory=Extraction)
    shown: Reply = field(default_factory=Reply)
    has_news: bool = False  # `entries` or `on_screen` changed since `shown` was made

    def note_enter(self, now: float) -> None:
        self.entered_at = now
        self.enters += 1

    @property
    def has_exact_words(self) -> bool:
        return bool(_remarks(list(self.entries.values())))

    def note_entry(self, entry: Said | UsedTool) -> None:
        """Add, replace or take back one of the record's steps."""
        if (step := _step_of(entry)) is None:
            self.has_news |= self.entries.pop(entry.key, None) is not None
        elif self.entries.get(entry.key) != step:
            self.entries[entry.key], self.has_news = step, True

    def note_block(self, block: Extraction) -> None:
        self.has_news |= block.steps is not self.on_screen.steps and block.steps != self.on_screen.steps
        self.on_screen = block

    def progress(self) -> list[Effect]:
        """Report the reply so far, if it has changed."""
        if not self.has_news:
            return []
        before, self.shown, self.has_news = self.shown, self.reply(record_is_whole=False), False
        return [] if self.shown == before else [Progress(self.shown)]

    def is_stuck(self, observation: Observation) -> bool:
        """Say whether our text sits in an idle box that nobody has touched since our Enter, and may get another."""
        untouched = self.entered_at is not None and observation.untouched_s >= observation.now - self.entered_at
        return (
            untouched
            and observation.at_rest
            and _is_ours(observation.screen.draft, self.prompt)
            and self.enters < _MAX_ENTERS
        )

    def enter_again_if_due(self, observation: Observation) -> list[Effect]:
        if (
            self.entered_at is None
            or min(observation.now - self.entered_at, observation.quiet_s) < timing.ENTER_AGAIN_S
        ):
            return []
        self.note_enter(observation.now)
        return [PressEnter()]

    def reply(self, *, record_is_whole: bool) -> Reply:
        """Return the record's exact words, then whatever only the screen has so far."""
        steps = list(self.entries.values())
        if not steps:
            return Reply.of(self.on_screen.steps)
        exact, seen = _remarks(steps), _remarks(self.on_screen.steps)
        if not record_is_whole and len(seen) > len(exact) and not (exact and _same_start(exact[-1], seen[-1])):
            steps.append(Step(kind="remark", text=seen[-1]))
        return Reply.of(steps)


def _step_of(entry: Said | UsedTool) -> Step | None:
    if isinstance(entry, UsedTool):
        return Step(kind="tool", tool=entry.tool, text=entry.summary)
    return Step(kind="remark", text=entry.text) if entry.text.strip() else None


def _remarks(steps: list[Step] | tuple[Step, ...]) -> list[str]:
    return [step.text for step in steps if step.kind == "remark"]


def _same_start(exact: str, seen: str) -> bool:
    return letters(exact[:500]).startswith(letters(seen[:500])[:_SAME_START_LETTERS])


def _is_ours(draft: str | None, prompt: str) -> bool:
    """Say whether the draft is our text. A menu can look like a box with a draft, and must never get our Enter."""
    shown = letters(draft or "")
    return bool(shown) and (shown in letters(prompt) or (draft or "").lstrip().lower().startswith("[pasted"))
