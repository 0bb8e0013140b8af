"""The turn state machine: one for every CLI, free of I/O and clocks.

Signals, the CLI's record and the screen each fail alone, so each decision names which of them must agree.
"""

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from golutra_py.agents import timing
from golutra_py.agents.observations import (
    Activity,
    Ended,
    Gauges,
    JobEnded,
    JobStarted,
    Noted,
    Outcome,
    Printed,
    Prompted,
    Recorded,
    Said,
    Spent,
    ToolEnded,
    UsedTool,
)
from golutra_py.agents.reports import Accepted, Began, Finished, Interjected, Notice, ReportedBack, Steered, Unconfirmed
from golutra_py.agents.screen.extractor import Extraction, Verdict
from golutra_py.agents.screen.layout import SCROLLED_AWAY, letters
from golutra_py.agents.turn.effects import ClearBox, Effect, PressInterrupt
from golutra_py.agents.turn.observation import Observation
from golutra_py.agents.turn.open_turn import OpenTurn, Phase
from golutra_py.agents.turn.unconfirmed import UnconfirmedPrompts, shows
from golutra_py.protocol.models import Step
from golutra_py.protocol.phrases import Phrase

_MAX_INTERRUPTS = 3


class _Record(Enum):
    """How far the CLI's record can be relied on."""

    UNTRIED = auto()
    WORKS = auto()  # it has shown a prompt of this launch
    NONE = auto()  # there is none, or a turn had to do without it


class _PutBack(NamedTuple):
    """An interrupted message of ours, which the CLI may put back in its box."""

    text: str
    until: float


class _Clearing(NamedTuple):
    """The time in which that message is being taken out of the box."""

    until: float


class TurnMachine:
    """The state of one launch's turns. It decides from observations when a turn begins, grows and ends.

    Call `begin` before typing a message, `entered` after its Enter, and `step` on any change.
    """

    def __init__(self, *, has_record: bool, record_marks_ends: bool) -> None:
        self._record = _Record.UNTRIED if has_record else _Record.NONE
        self._record_marks_ends = record_marks_ends
        self._turn: OpenTurn | None = None
        self._aside: OpenTurn | None = None  # about background work; it got in before our message
        self._settling: _PutBack | _Clearing | OpenTurn | None = None  # the last is a command, perhaps still in the box
        self._person_entered_at: float | None = None
        self._last_block: tuple[str, tuple[Step, ...]] | None = None
        self.was_interrupted = False
        self._unconfirmed = UnconfirmedPrompts()

    @property
    def prompt(self) -> str | None:
        """The prompt of the turn under way."""
        return self._turn.prompt if self._turn else None

    @property
    def is_running(self) -> bool:
        """Whether the CLI has taken a turn that nobody is interrupting."""
        return self._turn is not None and self._turn.phase in (Phase.RUNNING, Phase.HELD)

    @property
    def expects_a_persons_turn(self) -> bool:
        return self._person_entered_at is not None

    @property
    def is_unsettled(self) -> bool:
        """Whether the box may only look free: an interrupted message may come back, or a command not have left."""
        return self._settling is not None

    def read_last(self, entries: list[Recorded]) -> list[Effect]:
        """Take in what the record still holds when the process has ended."""
        return [effect for entry in entries for effect in self._read(entry, now=0)]

    def begin(self, prompt: str) -> None:
        self._turn = OpenTurn(prompt, ours=True)
        self._person_entered_at = self._settling = self._unconfirmed.latest = None

    def begin_command(self) -> None:
        self._unconfirmed.latest = None

    def entered(self, now: float) -> None:
        if self._turn:
            self._turn.note_enter(now)

    def command_entered(self, command: str, now: float) -> None:
        self._settling = OpenTurn(command.strip(), ours=True)
        self._settling.note_enter(now)

    def person_entered(self, now: float) -> None:
        if self._turn is None:
            self._person_entered_at = now

    def interrupt(self) -> None:
        if self._turn:
            self._turn.interrupts_left, self._turn.interrupted_at = _MAX_INTERRUPTS, None
            if self._turn.phase is Phase.RUNNING:
                self._turn.phase = Phase.INTERRUPTING

    @property
    def takes_a_steer(self) -> bool:
        return self.is_running and self._turn is not None and self._turn.recorded and self._turn.steer is None

    def steer(self, prompt: str) -> None:
        """Note that this message is being put into the turn under way, which does not end before it has arrived."""
        if self._turn:
            self._turn.steer = prompt

    def give_up_steer(self, now: float) -> list[Effect]:
        """Stop waiting for the message that `steer` announced, and end the turn if only that kept it open."""
        turn = self._turn
        if turn is None or turn.steer is None:
            return []
        self._unconfirmed.add(turn.steer)
        turn.steer = self._unconfirmed.latest = None
        return [Steered(arrived=False), *(self._finish(turn.held_ending, now) if turn.held_ending else ())]

    def refused(self, reason: str = "") -> None:
        """Note that a request for permission is being refused from a card."""
        if self._turn:
            self._turn.refused = reason

    def abandon(self, ending: Ended) -> list[Effect]:
        """End the turn, because the process is gone or the message could not be typed to its end."""
        turn, aside = self._turn, self._finish_aside(ending)
        if turn and not turn.accepted and (turn.phase is Phase.ENTERED or ending.outcome is not Outcome.EXITED):
            self._turn = None
            self._unconfirmed.add(turn.prompt)
            return [*aside, Unconfirmed()]
        return [*aside, *self._finish(ending, now=0)] if turn else aside

    def step(self, observation: Observation, entries: list[Recorded]) -> list[Effect]:
        # A block without its echo may be an earlier turn's, until this one has done some work.
        is_anonymous = observation.extraction.prompt == SCROLLED_AWAY
        if self._turn and observation.extraction.echo_row is not None and (self._turn.worked or not is_anonymous):
            self._turn.note_block(observation.extraction)
        effects = [effect for entry in entries for effect in self._read(entry, observation.now)]
        if self._aside and self._aside.has_exact_words and observation.at_rest and not self._record_marks_ends:
            effects += self._finish_aside(Ended(Outcome.DONE))
        if self._turn is None:
            effects += self._between_turns(observation)
        elif self._turn.phase is Phase.ENTERED:
            effects += self._confirm(self._turn, observation)
        if self._turn and self._turn.accepted:
            effects += self._follow(self._turn, observation)
        return effects

    def _read(self, entry: Recorded, now: float) -> list[Effect]:
        turn = self._turn
        if isinstance(entry, Prompted | Noted) and self._record is _Record.UNTRIED:
            self._record = _Record.WORKS
        match entry:
            case Prompted():
                return [*self._finish_aside(Ended(Outcome.DONE)), *self._read_prompt(entry, now)]
            case Ended() if self._aside:
                return self._finish_aside(entry)
            case Ended(outcome):
                return self._finish(entry, now) if turn and (turn.recorded or outcome is Outcome.BLOCKED) else []
            case Noted():
                self._person_entered_at = None
                return [entry]
            case JobStarted() | Spent() | Gauges():
                return [entry]
            case Printed():
                return []
            case ToolEnded():
                if open_turn := self._aside or turn:
                    open_turn.note_entry(entry)
                return []
            case JobEnded():
                return self._read_work_ended(entry)
            case Said() | UsedTool():
                return self._read_step(entry)

    def _read_prompt(self, entry: Prompted, now: float) -> list[Effect]:
        turn = self._turn
        if turn and turn.steer and shows(entry, turn.steer):
            turn.steer = turn.held_ending = turn.resting_since = None
            turn.worked = False  # an idle signal may be from before this message
            turn.run()
            return [Steered(arrived=True)]
        if turn and turn.recorded and entry.joins_turn:
            return [] if self._unconfirmed.take(entry) else [Interjected(entry.text)]
        if turn is None or turn.recorded:
            earlier = self.give_up_steer(now)
            earlier += self._finish(Ended(Outcome.DONE), now) if self._turn else []
            return [*earlier, self._adopt(entry, recorded=True)]
        if turn.ours and not shows(entry, turn.prompt) and self._unconfirmed.take(entry):
            return []  # an earlier message arrived late, and this one waits behind it
        turn.recorded = True
        turn.cut_short = turn.ours and entry.verbatim and len(letters(entry.text)) < len(letters(turn.prompt))
        return self._accept(turn)

    def _read_work_ended(self, entry: JobEnded) -> list[Effect]:
        turn = self._turn
        if not entry.wakes or self._aside or (turn and turn.recorded):
            return [entry]
        if turn:
            self._aside = OpenTurn("", ours=False, job_id=entry.id)
            return []
        self._adopt(Prompted(""), recorded=True)
        return [Began("", entry.id)]

    def _read_step(self, entry: Said | UsedTool) -> list[Effect]:
        effects: list[Effect] = []
        # The agent may speak unasked; but words that an interrupt cut off may also come late.
        if self._turn is None and not self.was_interrupted and (isinstance(entry, UsedTool) or entry.text.strip()):
            effects.append(self._adopt(Prompted(""), recorded=True))
        if self._aside:
            self._aside.note_entry(entry)
        elif self._turn and self._turn.recorded:
            self._turn.note_entry(entry)
        return effects

    def _finish_aside(self, ending: Ended) -> list[Effect]:
        """End the turn that got in before ours. If it has said nothing, its news becomes part of ours."""
        aside, self._aside = self._aside, None
        if aside is None:
            return []
        if not aside.has_exact_words:
            return [JobEnded(aside.job_id)]
        return [ReportedBack(aside.job_id, Finished(aside.reply(record_is_whole=True), ending))]

    def _adopt(self, entry: Prompted, *, recorded: bool) -> Began | Accepted:
        """Follow a turn that began unasked. A message of ours that arrives late is never reported as a person's."""
        late = self._unconfirmed.take(entry)
        reopens = late is not None and late == self._unconfirmed.latest
        self._turn = OpenTurn(late or entry.text, ours=late is not None, phase=Phase.RUNNING, recorded=recorded)
        self._person_entered_at = self._unconfirmed.latest = None
        return Accepted() if reopens else Began("" if late else entry.text)

    def _accept(self, turn: OpenTurn) -> list[Effect]:
        if turn.accepted:
            return []
        turn.run()
        return [Accepted()]

    def _confirm(self, turn: OpenTurn, observation: Observation) -> list[Effect]:
        waited = observation.now - turn.entered_at
        # Against an idle signal an echo proves little: a resumed history may be drawn late, and start alike.
        echoed = turn.on_screen.echo_row is not None and (observation.signal is None or waited >= timing.STALE_SIGNAL_S)
        reacted = observation.screen.busy or observation.signal is Activity.WORKING or echoed
        if reacted and observation.screen.draft is None:
            return self._accept(turn)
        if waited >= timing.CONFIRM_S and not self._aside:
            return self.abandon(Ended(Outcome.ERROR))
        return turn.enter_again_if_due(observation) if turn.is_stuck(observation) else []

    def _follow(self, turn: OpenTurn, observation: Observation) -> list[Effect]:
        effects: list[Effect] = []
        if turn.phase is Phase.HELD:
            rested = observation.at_rest and observation.quiet_s >= timing.STALE_SIGNAL_S
            return self.give_up_steer(observation.now) if rested or turn.interrupts_left else []
        if observation.at_rest:
            turn.resting_since = observation.now if turn.resting_since is None else turn.resting_since
            if self._is_over(turn, observation, observation.now - turn.resting_since):
                return self._finish(self._unrecorded_ending(turn, observation), observation.now)
        else:
            turn.resting_since = None
            turn.worked |= observation.activity is not Activity.IDLE  # a box that is being redrawn is no work
            if turn.interrupts_left and (turn.interrupted_at is None or _runs_on(observation, turn.interrupted_at)):
                turn.interrupts_left, turn.interrupted_at = turn.interrupts_left - 1, observation.now
                effects.append(PressInterrupt())
        return effects + turn.progress()

    def _is_over(self, turn: OpenTurn, observation: Observation, rested_s: float) -> bool:
        steps = list(turn.entries.values())
        if not self._record_marks_ends and steps and steps[-1].kind == "remark":
            return rested_s >= (timing.LAST_WORDS_S if turn.worked else timing.INTERRUPT_GRACE_S)
        if not turn.worked and turn.on_screen.verdict is not Verdict.ALLOW and turn.on_screen.ending is None:
            return min(rested_s, observation.quiet_s) >= timing.SILENCE_S  # the idle signal may be an earlier turn's
        if self._unrecorded_ending(turn, observation).outcome is Outcome.INTERRUPTED:
            return rested_s >= timing.INTERRUPT_GRACE_S
        if turn.recorded or self._record is not _Record.NONE:
            return rested_s >= timing.RECORD_GRACE_S
        # The screen can lag far behind the signal, so a block that is missing or says nothing gets more time.
        block = turn.on_screen
        if block.verdict is Verdict.ALLOW or (block.verdict is Verdict.DROP and block.ending):
            return min(rested_s, observation.quiet_s) >= timing.STABLE_S or rested_s >= timing.RECORD_GRACE_S
        return rested_s >= (timing.STALE_SIGNAL_S if block.echo_row is None else timing.RECORD_GRACE_S)

    def _unrecorded_ending(self, turn: OpenTurn, observation: Observation) -> Ended:
        if turn.interrupted_at is not None or _is_put_back(observation.screen.draft, turn.prompt):
            return Ended(Outcome.INTERRUPTED)
        return turn.on_screen.ending or Ended(Outcome.DONE)

    def _finish(self, ending: Ended, now: float) -> list[Effect]:
        turn = self._turn
        assert turn is not None
        if turn.steer:
            turn.phase, turn.held_ending = Phase.HELD, ending
            return [] if ending.outcome is Outcome.DONE else self.give_up_steer(now)
        self._turn = None
        turn.settle_steps(ending)
        if turn.refused is not None and ending.outcome is Outcome.INTERRUPTED and turn.interrupted_at is None:
            ending = replace(ending, outcome=Outcome.REFUSED)
        elif ending.outcome is Outcome.REFUSED and turn.interrupted_at is not None:
            ending = replace(ending, outcome=Outcome.INTERRUPTED)  # at a dialog, the key that interrupts says no
        done = ending.outcome is Outcome.DONE
        interrupted = ending.outcome in (Outcome.INTERRUPTED, Outcome.REFUSED, Outcome.BLOCKED)
        self.was_interrupted = interrupted
        exact = turn.has_exact_words
        reply = turn.reply(record_is_whole=done and exact)
        self._last_block = (turn.on_screen.prompt, turn.on_screen.steps)
        self._settling = _PutBack(turn.prompt, now + timing.PUT_BACK_S) if turn.ours and interrupted else None
        effects: list[Effect] = [*self._finish_aside(ending), Finished(reply, ending, turn.cut_short, turn.refused)]
        if self._record is not _Record.NONE and done and reply.text and not exact:
            self._record = _Record.NONE
            effects.insert(0, Notice(Phrase.SCREEN_FALLBACK.code()))
        return effects

    def _between_turns(self, observation: Observation) -> list[Effect]:
        draft = observation.screen.draft
        match self._settling:
            # To the letter: the menu that a command opens may show a part of its name.
            case OpenTurn() as command if (draft or "").strip() == command.prompt and command.is_stuck(observation):
                return command.enter_again_if_due(observation)
            case _PutBack(text, until) if observation.now <= until:
                if observation.at_rest and _is_put_back(draft, text):
                    self._settling = _Clearing(observation.now + timing.ENTER_AGAIN_S)
                    return [ClearBox(text)]
            case _Clearing(until) if draft is not None and observation.now <= until:
                pass
            case _:
                self._settling = None
        if self._person_entered_at is None:
            return []
        waited = observation.now - self._person_entered_at
        block = observation.extraction
        is_new = bool(block.steps) and (block.prompt, block.steps) != self._last_block
        # While a CLI reprints its history, the last block so far is an old one, and there is no empty box below it.
        screen = observation.screen
        is_drawn = screen.busy or screen.question or (screen.box and screen.draft is None) or waited >= timing.SILENCE_S
        # Where the record works, a block that it does not know is the CLI's own doing: a menu, a rewind, a replay.
        record_has_failed = self._record is _Record.UNTRIED and waited >= timing.RECORD_GRACE_S
        if is_new and is_drawn and (self._record is _Record.NONE or record_has_failed):
            return [self._adopt(Prompted(block.prompt), recorded=False)]
        if observation.at_rest and waited >= timing.SILENCE_S:
            self._person_entered_at = None
        return []

    def note_old_block(self, block: Extraction) -> None:
        """Mark what a resumed CLI shows at its start as history, so that it is not taken for a new turn."""
        self._last_block = (block.prompt, block.steps)


def _runs_on(observation: Observation, interrupted_at: float) -> bool:
    """Say whether an interrupt had no effect. A CLI that has merely stalled would read two keys, and open a menu."""
    is_working = (
        observation.screen.busy and observation.signal is Activity.WORKING and observation.quiet_s < timing.REDRAW_S
    )
    return observation.now - interrupted_at >= timing.INTERRUPT_AGAIN_S and (
        is_working or observation.screen.question is not None
    )


def _is_put_back(draft: str | None, prompt: str) -> bool:
    """Say whether the box shows only our own text. One letter that a person added makes it theirs."""
    if draft is None:
        return False
    shown, ours = letters(draft), letters(prompt)
    return bool(shown) and (shown == ours or (len(shown) > 100 and ours.endswith(shown)))
