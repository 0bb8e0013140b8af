"""What the turn machine knows of the turn under way."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from golutra_py.agents import timing
from golutra_py.agents.adapters.kit.reach import act_of
from golutra_py.agents.observations import Ended, Outcome, Said, ToolEnded, UsedTool
from golutra_py.agents.reports import Progress, Reply
from golutra_py.agents.screen.extractor import Extraction
from golutra_py.agents.screen.layout import letters
from golutra_py.agents.turn.effects import Effect, PressEnter
from golutra_py.agents.turn.observation import Observation
from golutra_py.protocol import limits
from golutra_py.protocol.acts import Act
from golutra_py.protocol.models import Step

_MAX_ENTERS = 3
_CUT = "\n[…]\n"
_SAME_START_LETTERS = 16


class Phase(Enum):
    """How far a turn has come."""

    TYPING = auto()
    ENTERED = auto()  # nothing shows yet that the CLI took it
    RUNNING = auto()
    INTERRUPTING = auto()
    HELD = auto()  # it has ended, but a message that is on its way into it may yet continue it


@dataclass
class OpenTurn:
    prompt: str
    ours: bool
    phase: Phase = Phase.TYPING
    recorded: bool = False  # the record has its prompt, so what follows there belongs to it
    cut_short: bool = False
    refused: str | None = None  # the reason
    job_id: str = ""  # the background work whose end began it
    entered_at: float = float("inf")
    enters: int = 0
    worked: bool = False
    resting_since: float | None = None
    interrupts_left: int = 0
    interrupted_at: float | None = None
    steer: str | None = None  # a message that is on its way into it
    held_ending: Ended | None = None  # while it is `HELD`
    entries: dict[str, Step] = field(default_factory=dict)
    acts: dict[str, Act] = field(default_factory=dict)
    on_screen: Extraction = field(default_factory=Extraction)
    shown: Reply = field(default_factory=Reply)
    has_news: bool = False  # `entries` or `on_screen` changed since `shown` was made

    @property
    def accepted(self) -> bool:
        return self.phase not in (Phase.TYPING, Phase.ENTERED)

    def note_enter(self, now: float) -> None:
        self.entered_at, self.enters = now, self.enters + 1
        self.phase = self.phase if self.accepted else Phase.ENTERED

    def run(self) -> None:
        """Note that the CLI works on it. An interrupt that was asked for before now takes effect."""
        self.phase = Phase.INTERRUPTING if self.interrupts_left or self.interrupted_at is not None else Phase.RUNNING

    @property
    def has_exact_words(self) -> bool:
        return bool(_remarks(list(self.entries.values())))

    def note_entry(self, entry: Said | UsedTool | ToolEnded) -> None:
        """Add, replace or take back one of the record's steps."""
        if (step := _step_of(entry, self.entries.get(entry.key))) is None:
            self.has_news |= self.entries.pop(entry.key, None) is not None
        elif self.entries.get(entry.key) != step:
            self.entries[entry.key], self.has_news = step, True
        act = self.acts.get(entry.key)
        if isinstance(entry, UsedTool) and (act := act_of(entry, act)):
            self.acts[entry.key] = act
        elif isinstance(entry, ToolEnded) and act:
            self.acts[entry.key] = replace(act, diff=entry.diff or act.diff, failed=entry.failed)

    def settle_steps(self, ending: Ended) -> None:
        """Leave no step running: in a turn that was cut off it failed, and otherwise its result is not known."""
        status = None if ending.outcome is Outcome.DONE else "failed"
        for key, step in self.entries.items():
            if step.status == "running":
                self.entries[key] = step.model_copy(update={"status": status})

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
        untouched = observation.untouched_s >= observation.now - self.entered_at
        may_enter = self.phase is Phase.ENTERED and self.enters < _MAX_ENTERS
        return may_enter and untouched and observation.at_rest and _is_ours(observation.screen.draft, self.prompt)

    def enter_again_if_due(self, observation: Observation) -> list[Effect]:
        if min(observation.now - self.entered_at, observation.quiet_s) < timing.ENTER_AGAIN_S:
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
        return replace(Reply.of(steps), acts=tuple(self.acts.values()) if self.recorded else None)


def _step_of(entry: Said | UsedTool | ToolEnded, earlier: Step | None) -> Step | None:
    """Return the step as it stands after this entry. A call that is recorded again keeps its result."""
    match entry:
        case Said(key, text):
            return Step(kind="remark", text=text, id=key) if text.strip() else None
        case UsedTool(key, tool, summary, path, diff, todos):
            step = earlier or Step(kind="tool", text="", id=key, status="running")
            call = {"tool": tool, "text": summary, "path": path or None, "todos": None if todos is None else [*todos]}
            keeps_diff = step.status != "running" and step.diff
            return step.model_copy(update=call | {"diff": step.diff if keeps_diff else _bounded(diff)})
        case ToolEnded(_, failed, output, diff):
            result = {"status": "failed" if failed else "ok", "output": _bounded(output)}
            return earlier and earlier.model_copy(update=result | {"diff": _bounded(diff) or earlier.diff})


def _bounded(text: str) -> str | None:
    """Return the text without its middle if it is too long: a command says what went wrong at its end."""
    if len(text) <= limits.STEP_CHARS:
        return text or None
    half = (limits.STEP_CHARS - len(_CUT)) // 2
    return text[:half] + _CUT + text[-half:]


def _remarks(steps: list[Step] | tuple[Step, ...]) -> list[str]:
    return [step.text for step in steps if step.kind == "remark"]


def _same_start(exact: str, seen: str) -> bool:
    return letters(exact[:500]).startswith(letters(seen[:500])[:_SAME_START_LETTERS])


def _is_ours(draft: str | None, prompt: str) -> bool:
    """Say whether the draft is our text. A menu can look like a box with a draft, and must never get our Enter."""
    shown, sent = letters(draft or ""), letters(prompt)
    has_more = bool(sent) and shown.startswith(sent)  # an adapter may add a line, about an attachment say
    return bool(shown) and (shown in sent or has_more or (draft or "").lstrip().lower().startswith("[pasted"))
