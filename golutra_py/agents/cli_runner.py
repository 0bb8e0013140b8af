"""Runs an agent CLI: feeds the start-up plan and the turn machine, and carries out what they decide."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from golutra_py.agents import timing
from golutra_py.agents.adapter import Adapter, Introduced, Launch
from golutra_py.agents.alarm import Alarm
from golutra_py.agents.command_output import CommandWatch
from golutra_py.agents.keyboard import SharedTerminal
from golutra_py.agents.keys import Keys, ScreenChangedError
from golutra_py.agents.last_model import LastModel
from golutra_py.agents.observations import Activity, Answer, Dialog, Ended, Outcome, Recorded
from golutra_py.agents.plan import MAX_RESTARTS, ExtractSessionId, FoundSession, Plan, Restart, Type
from golutra_py.agents.questions import Questions
from golutra_py.agents.record_file import with_short_path
from golutra_py.agents.reports import (
    Accepted,
    Began,
    Exited,
    Finished,
    Notice,
    Reply,
    Report,
    ResumeIdChanged,
    RunnerState,
    Unconfirmed,
)
from golutra_py.agents.runner import Runner, guarded
from golutra_py.agents.screen.watcher import Watcher, view_of
from golutra_py.agents.side_channel import SideChannel
from golutra_py.agents.turn.effects import ClearBox, Effect, PressEnter, PressInterrupt
from golutra_py.agents.turn.machine import TurnMachine
from golutra_py.agents.turn.observation import Observation
from golutra_py.agents.turn.recovery import recover_turn
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import CliCommand
from golutra_py.terminal.keys import bracketed_paste, sanitize_for_bracketed_paste

log = logging.getLogger(__name__)
trace = logging.getLogger("golutra_py.trace")

_IDLE_CHECK_S = 0.2
_POLL_S = 1.0
_LAST_ROWS = 6
_LINE_BYTES = 4000  # a terminal driver silently drops what goes past 4,095


class CliRunner(Runner):
    terminal: SharedTerminal

    def __init__(
        self,
        kind: Callable[[], type[Adapter]],
        report: Callable[[Report], None],
        *,
        scrollback: int,
        tools_are_up: Callable[[], bool] = lambda: True,
    ) -> None:
        """`kind` returns the adapter class at each use: a custom CLI's file may be edited between two starts."""
        super().__init__(report)
        self._kind = kind
        self._tools_are_up = tools_are_up
        self._loop = asyncio.get_running_loop()
        self._alarm = Alarm(self._on_alarm)
        self._typing: asyncio.Task[None] | None = None
        self._restarting: asyncio.Task[None] | None = None
        self._listening: asyncio.Task[None] | None = None
        self._command: CommandWatch | None = None
        self._command_floor = 0
        self._restarts = 0
        self._checked_at = self._touched_at = float("-inf")
        self.terminal = SharedTerminal(scrollback=scrollback)
        self.terminal.output.connect(self._on_output)
        self.terminal.osc.connect(self._on_osc)
        self.terminal.typed.connect(self._on_typed)
        self.terminal.disturbed.connect(self._on_disturbed)
        self.terminal.exited.connect(self._on_exited)

    @property
    def introduces_itself(self) -> bool:
        return self._kind().introduced is not Introduced.WITH_FIRST_MESSAGE

    def start(self, launch: Launch) -> None:
        self._restarts = 0
        try:
            self._launch(launch)
        except (RefusedError, OSError):
            raise
        except Exception as error:
            self._fail(error)

    def _launch(self, launch: Launch) -> None:
        launch = launch if self._kind().resumes else replace(launch, session_id=None)
        self._last_model = LastModel(launch)
        view = partial(view_of, self.terminal.screen)
        adapter = self._kind()(replace(launch, switches_model=self._last_model.differs, view=view))
        adapter.prepare()
        self.terminal.spawn(adapter.command(), cwd=launch.cwd, env=adapter.environment())
        self._adapter = adapter
        self._unsupported = adapter.unsupported_settings(launch.env, launch.cwd)
        self._listening = self._spawn(adapter.channel.run()) if adapter.channel else None
        self._watcher = Watcher(self.terminal.screen, adapter.launch_layout(), self._loop.time())
        has_record = adapter.has_record and launch.use_record
        self._machine = TurnMachine(has_record=has_record, record_marks_ends=adapter.record_marks_ends)
        typed = adapter.introduced is Introduced.TYPED and launch.session_id is None
        steps = [step for step in adapter.plan if not (adapter.session_id and isinstance(step, ExtractSessionId))]
        self._plan = Plan(steps, launch.introduction if typed else None)
        self._reported_session = launch.session_id
        self._session_is_used = False
        self._questions = Questions(view)
        self._box_since: float | None = None
        self._set_state(RunnerState(running=True, starting=True))
        self._alarm.within(_IDLE_CHECK_S)

    async def stop(self) -> None:
        if self._restarting:
            self._restarting.cancel()
            self._restarting = None
        await super().stop()
        self._set_state(RunnerState())

    def _forget_tasks(self) -> None:
        self._typing = self._restarting = self._listening = self._command = None

    def recover(self, scratch: Path, text: str, sent_at: float) -> Finished | None:
        adapter = self._kind()(Launch(cwd="", env={}, scratch=scratch))
        finished = recover_turn(adapter, text, sent_at)
        if finished:
            self._report(ResumeIdChanged(adapter.session_id))
        return finished

    @guarded
    def send(self, prompt: str) -> None:
        self._open_reply = Reply()
        prompt = sanitize_for_bracketed_paste(prompt)
        if self._adapter.takes_lines and len(prompt.encode()) > _LINE_BYTES:
            refusal = f"Not typed: a line-based program takes at most {_LINE_BYTES:,} bytes in one message."
            self._report(Finished(Reply(), Ended(Outcome.ERROR, refusal)))
            return
        self._watcher.begin_turn()
        self._machine.begin(prompt)
        self._adapter.on_entered(prompt)
        if (channel := self._adapter.channel) and channel.is_open:
            self._typing = self._spawn(self._deliver(channel, prompt))
        else:
            self._type(self._adapter.escape(prompt), self._on_prompt_entered)
        self._set_state(RunnerState(running=True, busy=True))

    @guarded
    def type_command(self, command: str) -> None:
        """Type a command, whose reply is what it prints. A turn that it starts shows like one from the terminal."""

        def on_entered(entered: bool) -> None:
            self._touched_at = self._loop.time()
            if entered:
                self._note_command(command)
                self._machine.command_entered(command, self._touched_at)
                opens_panel = command.split()[0] in self._adapter.panels
                self._command = CommandWatch(command, rows_before, self._touched_at, opens_panel=opens_panel)
            else:
                self._report(Unconfirmed())

        self._command_floor = self.terminal.screen.top_line
        rows_before = self._watcher.rows_above_box(self._command_floor)
        self._open_reply = Reply()
        self._machine.begin_command()
        self._type(self._adapter.command_text(command), on_entered)
        self._set_state(RunnerState(running=True, busy=True))

    def _watch_command(self, command: CommandWatch, entries: list[Recorded]) -> None:
        rows = self._watcher.rows_above_box(self._command_floor)
        if output := command.step(self._observation(), entries, rows):
            self._end_command(output.text)
            if output.close_panel:
                self.terminal.type(self._adapter.close_keys)

    def _end_command(self, printed: str = "") -> None:
        if self._command:
            self._command = None
            self._report(Finished(Reply(printed), Ended(Outcome.DONE)))

    def commands(self) -> list[CliCommand]:
        return self._adapter.commands() if self.state.running else []

    @property
    def can_steer(self) -> bool:
        return self.state.running and self._adapter.steers and self._adapter.launch.use_record

    @guarded
    def steer(self, prompt: str) -> None:
        async def put_in() -> None:
            if (channel := self._adapter.channel) and channel.is_open:
                entered = await self._delivered(channel, prompt)
            else:
                # Always with a look between paste and Enter: a working CLI can open a dialog at any moment.
                entered = await self.terminal.submit(
                    self.terminal.writes_for(self._adapter.escape(prompt), self._adapter),
                    enter=self._adapter.enter_keys(),
                    gap=True,
                    is_safe=lambda: self._observation().has_open_box,
                    shows_text=lambda: self._watcher.reading().draft is not None,
                )
            self._typing = None
            if not entered:
                self._carry_out(self._machine.give_up_steer(self._loop.time()))
            self._alarm.within(0)

        prompt = sanitize_for_bracketed_paste(prompt)
        self._machine.steer(prompt)
        self._typing = self._spawn(put_in())
        self._set_state(replace(self.state, steerable=False))

    def answer(self, dialog_id: str, answer: Answer) -> None:
        self.check()
        if not self._machine_is_on:
            raise RefusedError(Phrase.STALE_QUESTION.code())
        self._questions.choose(dialog_id, answer)
        self._alarm.within(timing.CHECK_INTERVAL_S)
        self.check()

    async def _press_answer(self, dialog: Dialog, answer: Answer) -> None:
        if dialog.kind is Phrase.PERMISSION and dialog.options[answer.choices[0]].effect == "refuse":
            self._machine.refused(answer.words)
        with self.terminal.reserved(), contextlib.suppress(ScreenChangedError):
            await self._adapter.answer(dialog, answer, Keys(self.terminal, self._adapter.view))
        self._typing, self._touched_at = None, self._loop.time()
        self._alarm.within(0)

    def paste(self, prompt: str) -> None:
        if not (self._machine_is_on and self.terminal.screen.bracketed_paste):
            raise RefusedError(Phrase.SCREEN_TAKES_NO_PASTE.code())
        self.terminal.type(bracketed_paste(self._adapter.escape(prompt)))

    @guarded
    def interrupt(self) -> None:
        if self._machine_is_on and self._machine.prompt is not None:
            self._machine.interrupt()
            self.check()
        elif self.state.busy and not (self._command and self._observation().at_rest):
            self._press_interrupt()

    def stop_background(self) -> bool:
        self.check()
        if self._machine_is_on and self._adapter.channel and self._adapter.channel.stop_background():
            return True
        if not (self.state.ready and self._adapter.stop_background_keys):
            return False
        self.terminal.type(self._adapter.stop_background_keys)
        return True

    def _press_interrupt(self) -> None:
        channel = None if self._watcher.reading().dialog else self._adapter.channel  # it would leave the dialog open
        if not (channel and channel.interrupt()):
            self.terminal.write(self._adapter.keys_to_interrupt())

    def _note_command(self, text: str) -> None:
        """Forget a conversation that the command clears: it must not be resumed, and the next needs a briefing."""
        if text.strip().partition(" ")[0] in self._adapter.clears:
            self._adapter.on_cleared()
            self._reported_session, self._session_is_used = None, False
            self._report(ResumeIdChanged(None))

    async def _deliver(self, channel: SideChannel, prompt: str) -> None:
        delivered = await self._delivered(channel, prompt)
        self._typing = None
        self._on_prompt_entered(delivered)
        self._alarm.within(0)

    async def _delivered(self, channel: SideChannel, prompt: str) -> bool:
        try:
            await channel.deliver(prompt)
        except OSError as error:
            log.warning("%s did not take a message: %s", self._adapter.title, error)
            return False
        return True

    @property
    def _machine_is_on(self) -> bool:
        return self.terminal.alive and self._restarting is None and self._failing is None

    def _type(self, text: str, on_entered: Callable[[bool], None] = lambda _: None) -> None:
        def is_safe() -> bool:
            observation = self._observation()
            return observation.screen.idle and observation.signal in (None, Activity.IDLE)

        async def type_and_enter() -> None:
            entered = await self.terminal.submit(
                self.terminal.writes_for(text, self._adapter),
                enter=self._adapter.enter_keys(),
                gap=self._adapter.enter_needs_gap,
                is_safe=is_safe,
                shows_text=lambda: self._watcher.reading().draft is not None,
            )
            self._typing = None
            trace.debug("typed %d characters, Enter: %s", len(text), entered)
            on_entered(entered)
            self._alarm.within(timing.CHECK_INTERVAL_S)

        self._typing = self._spawn(type_and_enter())

    def _on_prompt_entered(self, entered: bool) -> None:
        if entered:
            self._machine.entered(self._loop.time())
        else:
            self._carry_out(self._machine.abandon(Ended(Outcome.ERROR)))

    @guarded
    def _on_output(self, _data: bytes) -> None:
        self._watcher.on_output(self._loop.time())
        self._alarm.within(self._checked_at + self._check_interval() - self._loop.time())

    @guarded
    def _on_osc(self, code: int, payload: str) -> None:
        trace.debug("OSC %d %s", code, payload)
        self._adapter.on_osc(code, payload)

    @guarded
    def _on_typed(self, data: bytes) -> None:
        if self._machine_is_on:
            self._touched_at = self._loop.time()
            if b"\r" in data and self._plan.done and self._machine.prompt is None:
                if draft := self._watcher.reading().draft:
                    self._adapter.on_entered(draft)
                    self._note_command(draft)
                self._watcher.adopt_turn()
                self._machine.person_entered(self._touched_at)
            self._alarm.within(0)

    @guarded
    def _on_disturbed(self) -> None:
        if self._machine_is_on:
            self._watcher.on_disturbed(self._loop.time())
            self._alarm.within(timing.CHECK_INTERVAL_S)

    def _check_interval(self) -> float:
        """Return the time between checks: longer while a signal says working, since its change comes as output."""
        is_steady = self._machine.is_running and self._adapter.titles
        if is_steady and self._adapter.signal(self.terminal.screen.title) is Activity.WORKING:
            return timing.STREAM_INTERVAL_S
        return timing.CHECK_INTERVAL_S

    @guarded
    def _on_alarm(self) -> None:
        if not self._machine_is_on:
            return
        stirred_at = max(self._watcher.output_at, self._watcher.disturbed_at, self._touched_at)
        if self._machine.prompt is not None or self._questions.holds_an_answer or self._command:
            self._alarm.within(self._check_interval())
        elif not self._plan.done or self._loop.time() - stirred_at < timing.WATCH_AFTER_OUTPUT_S:
            self._alarm.within(_IDLE_CHECK_S)
        elif self._adapter.awaits_entries():
            self._alarm.within(_POLL_S)
        self.check()

    def _observation(self) -> Observation:
        now = self._loop.time()
        signal = self._adapter.signal(self.terminal.screen.title)
        quiet_s, untouched_s = now - self._watcher.output_at, now - self._touched_at
        screen = self._watcher.reading()
        screen = replace(screen, dialog=self._adapter.describe_dialog(screen.dialog))
        return Observation(now, screen, signal, quiet_s, untouched_s)

    def _read_record(self) -> list[Recorded]:
        return [with_short_path(entry, self._adapter.launch.cwd) for entry in self._adapter.read_record()]

    @guarded
    def check(self) -> None:
        if not self._machine_is_on or self._typing:
            return
        now = self._checked_at = self._loop.time()
        if self.terminal.screen.synchronized and now - self._watcher.output_at < timing.STABLE_S:
            # Half a frame: decide nothing, and let nothing be sent.
            self._set_state(replace(self.state, ready=False))
            self._alarm.within(timing.CHECK_INTERVAL_S)
            return
        entries = self._read_record()
        if self._command:
            self._watch_command(self._command, entries)
        if self._plan.done:
            prompt = self._machine.prompt
            wants_block = bool(prompt) or self._machine.expects_a_persons_turn
            observation = self._observation()
            if wants_block:
                block = self._watcher.block(prompt, now, working=observation.signal is Activity.WORKING)
                observation = replace(observation, extraction=block)
            self._carry_out(self._machine.step(observation, entries if self._adapter.launch.use_record else []))
        else:
            self._advance_plan(self._observation())
        can_resume = self._session_is_used and self._adapter.resumes
        if can_resume and self._adapter.session_id not in (None, self._reported_session):
            self._reported_session = self._adapter.session_id
            self._report(ResumeIdChanged(self._reported_session))
        if self._machine_is_on and not self._typing:
            self._set_state(self._state(self._observation()))
            if self.state.dialog and (answer := self._questions.take_answer(now)):
                self._set_state(replace(self.state, dialog_id=""))
                self._typing = self._spawn(self._press_answer(self.state.dialog, answer))

    def _is_ready(self, observation: Observation) -> bool:
        can_paste = self.terminal.screen.bracketed_paste or not self._adapter.needs_bracketed_paste
        return observation.takes_input and can_paste and (self._plan.done or self._is_up(observation))

    def _takes_steer(self, observation: Observation) -> bool:
        has_channel = bool(self._adapter.channel and self._adapter.channel.is_open)
        is_untouched = observation.screen.draft is None and observation.untouched_s >= timing.PERSON_PAUSE_S
        return observation.has_open_box and (has_channel or is_untouched)

    def _is_up(self, observation: Observation) -> bool:
        """Say whether the CLI and its tools have started. The screen is safe already, so these waits may run out."""
        has_tools = not self._adapter.starts_before_its_tools or self._tools_are_up()
        self._box_since = self._box_since or observation.now  # not the launch: behind a trust dialog no server starts
        has_tools = has_tools or observation.now - self._box_since >= timing.TOOLS_TIMEOUT_S
        return has_tools and (self._adapter.accepts_input() or observation.quiet_s >= timing.STALE_SIGNAL_S)

    def _advance_plan(self, observation: Observation) -> None:
        text = "\n".join(self.terminal.screen.display)
        self._box_since = None if observation.screen.dialog else self._box_since
        match self._plan.advance(observation.now, text, ready=self._is_ready(observation), quiet_s=observation.quiet_s):
            case Type(text, answers_screen=True):
                self.terminal.write(sanitize_for_bracketed_paste(text).encode() + b"\r")
            case Type(text):
                self._type(f"{text} ")
            case FoundSession(session_id):
                self._adapter.session_id, self._session_is_used = session_id, True
            case Restart() if self._restarts < MAX_RESTARTS:
                self._restarts += 1
                self._restarting = self._spawn(self._restart(self._adapter.launch))
            case Restart():
                self._report(Notice(Phrase.NO_SESSION_ID.code()))
        if self._plan.done:
            self._machine.note_old_block(self._watcher.block(None, observation.now))

    async def _restart(self, launch: Launch) -> None:
        await self.terminal.stop()
        self._restarting = None
        try:
            self._launch(launch)
        except (RefusedError, OSError) as error:
            self._report(Exited(as_detail(error)))
            self._set_state(RunnerState())

    def _carry_out(self, effects: list[Effect]) -> None:
        for effect in effects:
            trace.debug("%.300r", effect)
            match effect:
                case PressEnter():
                    self.terminal.write(self._adapter.enter_keys())
                case PressInterrupt():
                    self._press_interrupt()
                case ClearBox(text):
                    self.terminal.write(self._adapter.clear_keys(text))
                    self._touched_at = self._loop.time()
                case _:
                    if isinstance(effect, Began):
                        self._end_command()
                        self._watcher.adopt_turn()
                    elif isinstance(effect, Finished) and effect.ending.outcome is Outcome.DONE:
                        self._last_model.confirm()
                    # A conversation without a message cannot be resumed, so its id is not worth keeping.
                    self._session_is_used |= isinstance(effect, Accepted | Began)
                    self._report(effect)

    def _state(self, observation: Observation) -> RunnerState:
        in_turn = self._machine.prompt is not None
        dialog, dialog_id = self._questions.current(observation, starting=not self._plan.done)
        is_free = not in_turn and not self._command and not self._machine.is_unsettled
        has_draft = is_free and observation.at_rest and observation.screen.draft is not None
        hold = dialog.kind.code() if dialog else Phrase.DRAFT.code() if has_draft else None
        if self._unsupported and not in_turn:
            hold = Phrase.UNSUPPORTED_SETTING.code(setting="; ".join(self._unsupported))
        return RunnerState(
            running=True,
            starting=not self._plan.done,
            busy=self._plan.done and (in_turn or bool(self._command) or observation.activity is Activity.WORKING),
            ready=self._plan.done and is_free and not self._unsupported and self._is_ready(observation),
            steerable=self.can_steer and self._machine.takes_a_steer and self._takes_steer(observation),
            hold=hold,
            waiting=self._adapter.waiting() if in_turn else None,
            dialog=dialog,
            dialog_id=dialog_id,
        )

    @guarded
    def _on_exited(self, code: int) -> None:
        if self._listening:
            self._listening.cancel()
        if self._typing:
            self._typing.cancel()
            self._typing = None
        if self._restarting:
            return
        rows = [row.rstrip() for row in self.terminal.screen.display if row.strip()]
        if not self._plan.done and (launch := self._launch_that_avoids(" ".join(rows))):
            self._restarting = self._spawn(self._restart(launch))
            return
        detail = Phrase.EXIT_CODE.code("\n".join(rows[-_LAST_ROWS:] if code and not self._plan.done else ()), code=code)
        self._end_command()
        if self._adapter.launch.use_record:
            self._carry_out(self._machine.read_last(self._read_record()))
        self._carry_out(self._machine.abandon(Ended(Outcome.EXITED, detail)))
        self._report(Exited(detail))
        self._set_state(RunnerState())

    def _launch_that_avoids(self, failure: str) -> Launch | None:
        """Return a launch that avoids this failure; None if the start would only fail again."""
        launch, stale, port_taken = self._adapter.launch, self._adapter.stale_session, self._adapter.port_taken
        if launch.session_id and stale and stale.search(failure):
            self._report(ResumeIdChanged(None))
            self._report(Notice(Phrase.STALE_SESSION.code()))
            return replace(launch, session_id=None)
        if port_taken and port_taken.search(failure) and self._restarts < MAX_RESTARTS:
            self._restarts += 1
            return launch  # each launch picks a new port
        return None
