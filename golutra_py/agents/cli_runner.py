"""Runs an agent CLI: feeds the start-up plan and the turn machine, and carries out what they decide."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from golutra_py.agents import timing
from golutra_py.agents.adapter import Adapter, Introduced, Launch
from golutra_py.agents.adapters.kit.sign_ins import with_sign_in_noticed
from golutra_py.agents.alarm import Alarm
from golutra_py.agents.browser import with_free_browser
from golutra_py.agents.command_output import CommandWatch
from golutra_py.agents.controls import Controls
from golutra_py.agents.forgetting import without_forgotten
from golutra_py.agents.forking import with_fork_settled
from golutra_py.agents.keyboard import SharedTerminal
from golutra_py.agents.last_model import LastModel
from golutra_py.agents.observations import (
    Activity,
    Answer,
    Ended,
    Gauges,
    Outcome,
    QuestionKind,
    Recorded,
    ShownQuestion,
)
from golutra_py.agents.plan import FoundSession, Restart, Type
from golutra_py.agents.questions import Questions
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
from golutra_py.agents.start_up import StartUp
from golutra_py.agents.turn.effects import ClearBox, Effect, PressEnter, PressInterrupt
from golutra_py.agents.turn.machine import TurnMachine
from golutra_py.agents.turn.observation import Observation
from golutra_py.agents.turn.recovery import recover_turn
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.models import CliCommand
from golutra_py.protocol.phrases import Phrase
from golutra_py.terminal.keys import bracketed_paste, sanitize_for_bracketed_paste
from golutra_py.terminal.terminal import Spawn

trace = logging.getLogger("golutra_py.trace")

_IDLE_LOOK_S = 0.2
_POLL_S = 1.0
_LINE_BYTES = 4000  # a terminal driver silently drops what goes past 4,095


class CliRunner(Runner):
    """The runner of an agent CLI. Each launch has its own adapter, start-up and turn machine."""

    terminal: SharedTerminal

    def __init__(
        self,
        kind: Callable[[], type[Adapter]],
        report: Callable[[Report], None],
        *,
        scrollback: int,
        spawn: Spawn,
        tools_are_up: Callable[[], bool] = lambda: True,
    ) -> None:
        """`kind` returns the adapter class at each use: a custom CLI's file may be edited between two starts."""
        super().__init__(report)
        self._kind = kind
        self._spawn_program = spawn
        self._tools_are_up = tools_are_up
        self._loop = asyncio.get_running_loop()
        self._alarm = Alarm(self._on_alarm)
        self._typing: asyncio.Task[None] | None = None
        self._restarting: asyncio.Task[None] | None = None
        self._listening: asyncio.Task[None] | None = None
        self._command: CommandWatch | None = None
        self._command_name, self._command_floor = "", 0
        self._looked_at = float("-inf")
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
        try:
            self._launch(launch, restarts=0)
        except (RefusedError, OSError):
            raise
        except Exception as error:
            self._fail(error)

    def _launch(self, launch: Launch, restarts: int) -> None:
        launch = launch if self._kind().resumes else replace(launch, session_id=None)
        launch.remove_links()
        launch = with_fork_settled(without_forgotten(launch, self._kind()), self._kind())
        self._last_model = LastModel(launch)
        view = partial(view_of, self.terminal.screen)
        adapter = self._kind()(replace(launch, switches_model=self._last_model.differs, view=view))
        adapter.prepare()
        env = with_free_browser(adapter.environment(), launch)
        self._spawn_program(self.terminal, adapter.command(), cwd=launch.cwd, env=env)
        self._adapter = adapter
        self._unsupported = adapter.unsupported_settings(launch.env, launch.cwd)
        self._listening = self._run_apart(adapter.channel.run()) if adapter.channel else None
        self._watcher = Watcher(self.terminal.screen, adapter.launch_layout(), self._loop.time())
        has_record = adapter.has_record and launch.use_record
        self._machine = TurnMachine(has_record=has_record, record_marks_ends=adapter.record.marks_ends)
        self._controls = Controls(self.terminal, adapter, self._watcher)
        self._start_up = StartUp(adapter, self.terminal, self._tools_are_up, restarts)
        self._reported_session = launch.session_id
        self._session_is_used = False
        self._questions = Questions(view)
        self._set_state(RunnerState(running=True, starting=True))
        self._alarm.within(_IDLE_LOOK_S)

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
            self._report(ResumeIdChanged(adapter.record.session_id))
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
        self._note_entered(prompt)
        self._type(partial(self._controls.send, prompt), self._on_prompt_entered)
        self._set_state(RunnerState(running=True, busy=True))

    @guarded
    def type_command(self, command: str) -> None:
        """Type a command, whose reply is what it prints. A turn that it starts shows like one from the terminal."""

        def on_entered(entered: bool) -> None:
            now = self._controls.touch()
            if entered:
                self._note_command(command)
                self._machine.command_entered(command, now)
                opens_panel = self._command_name in self._adapter.own_commands.panels
                # A CLI that fills the screen may have drawn its last reply only while the command was typed.
                rows = self._rows_for_command() if self._adapter.layout.full_screen else rows_before
                self._command = CommandWatch(command, rows, now, opens_panel=opens_panel)
            else:
                self._report(Unconfirmed())

        self._command_name, self._command_floor = command.split()[0], self.terminal.screen.top_line
        rows_before = self._watcher.rows_above_box(self._command_floor)
        self._open_reply = Reply()
        self._machine.begin_command()
        self._adapter.own_commands.on_typing(command)
        self._type(partial(self._controls.enter, self._adapter.own_commands.text(command)), on_entered)
        self._set_state(RunnerState(running=True, busy=True))

    def _watch_command(self, command: CommandWatch, entries: list[Recorded]) -> None:
        if output := command.step(self._controls.observe(), entries, self._rows_for_command()):
            self._end_command(output.text)
            if output.close_panel:
                self.terminal.type(self._adapter.typing.close_keys())

    def _rows_for_command(self) -> list[str]:
        rows = self._watcher.rows_above_box(self._command_floor)
        return self._adapter.own_commands.output_rows(self._command_name, rows)

    def _end_command(self, printed: str = "") -> None:
        if self._command:
            self._command = None
            self._report(Finished(Reply(printed), Ended(Outcome.DONE)))

    def commands(self) -> list[CliCommand]:
        return self._adapter.commands() if self.state.running else []

    @property
    def can_steer(self) -> bool:
        return self.state.running and self._adapter.typing.steers() and self._adapter.launch.use_record

    @guarded
    def steer(self, prompt: str) -> None:
        def on_entered(entered: bool) -> None:
            if not entered:
                self._carry_out(self._machine.give_up_steer(self._loop.time()))

        prompt = sanitize_for_bracketed_paste(prompt)
        self._machine.steer(prompt)
        self._type(partial(self._controls.steer, prompt), on_entered)
        self._set_state(replace(self.state, steerable=False))

    def answer(self, question_id: str, answer: Answer) -> None:
        self.look()
        if not self._machine_is_on:
            raise RefusedError(Phrase.STALE_QUESTION.code())
        self._questions.choose(question_id, answer)
        self._alarm.within(timing.LOOK_INTERVAL_S)
        self.look()

    async def _press_answer(self, question: ShownQuestion, answer: Answer) -> None:
        if question.kind is QuestionKind.PERMISSION and question.options[answer.choices[0]].effect == "refuse":
            self._machine.refused(answer.words)
        await self._controls.answer(question, answer)
        self._typing = None
        self._alarm.within(0)

    def paste(self, prompt: str) -> None:
        if not (self._machine_is_on and self.terminal.screen.bracketed_paste):
            raise RefusedError(Phrase.SCREEN_TAKES_NO_PASTE.code())
        self.terminal.type(bracketed_paste(self._adapter.typing.prepare(prompt)))

    @guarded
    def interrupt(self) -> None:
        if self._machine_is_on and self._machine.prompt is not None:
            self._machine.interrupt()
            self.look()
        elif self.state.busy and not (self._command and self._controls.observe().at_rest):
            self._controls.interrupt()

    def stop_background(self) -> bool:
        self.look()
        return self._machine_is_on and self._controls.stop_background(is_ready=self.state.ready)

    def _note_entered(self, text: str) -> None:
        for facet in self._adapter.facets:
            facet.on_entered(text)

    def _note_command(self, text: str) -> None:
        """Forget a conversation that the command clears: it must not be resumed, and the next needs a briefing."""
        if text.strip().partition(" ")[0] in self._adapter.own_commands.clears:
            for facet in self._adapter.facets:
                facet.on_cleared()
            self._reported_session, self._session_is_used = None, False
            self._report(ResumeIdChanged(None))

    @property
    def _machine_is_on(self) -> bool:
        return self.terminal.alive and self._restarting is None and self._failing is None

    def _type(self, enter: Callable[[], Awaitable[bool]], on_entered: Callable[[bool], None] = lambda _: None) -> None:
        """Put a text in, and decide nothing else until that is over."""

        async def type_and_enter() -> None:
            entered = await enter()
            self._typing = None
            on_entered(entered)
            self._alarm.within(timing.LOOK_INTERVAL_S)

        self._typing = self._run_apart(type_and_enter())

    def _on_prompt_entered(self, entered: bool) -> None:
        if entered:
            self._machine.entered(self._loop.time())
        else:
            self._carry_out(self._machine.abandon(Ended(Outcome.ERROR)))

    @guarded
    def _on_output(self, _data: bytes) -> None:
        self._watcher.on_output(self._loop.time())
        interval = self._controls.look_interval(self._machine.is_running)
        self._alarm.within(self._looked_at + interval - self._loop.time())

    @guarded
    def _on_osc(self, code: int, payload: str) -> None:
        trace.debug("OSC %d %s", code, payload)
        self._controls.on_osc(code, payload)

    @guarded
    def _on_typed(self, data: bytes) -> None:
        if self._machine_is_on:
            now = self._controls.touch()
            if b"\r" in data and self._start_up.done and self._machine.prompt is None:
                if draft := self._watcher.reading().draft:
                    self._note_entered(draft)
                    self._note_command(draft)
                self._watcher.adopt_turn()
                self._machine.person_entered(now)
            self._alarm.within(0)

    @guarded
    def _on_disturbed(self) -> None:
        if self._machine_is_on:
            self._watcher.on_disturbed(self._loop.time())
            self._alarm.within(timing.LOOK_INTERVAL_S)

    @guarded
    def _on_alarm(self) -> None:
        if not self._machine_is_on:
            return
        stirred_at = max(self._watcher.output_at, self._watcher.disturbed_at, self._controls.touched_at)
        if self._machine.prompt is not None or self._questions.keeps_an_answer or self._command:
            self._alarm.within(self._controls.look_interval(self._machine.is_running))
        elif not self._start_up.done or self._loop.time() - stirred_at < timing.WATCH_AFTER_OUTPUT_S:
            self._alarm.within(_IDLE_LOOK_S)
        elif self.state.waiting or self._adapter.record.awaits_entries():
            self._alarm.within(_POLL_S)
        self.look()

    @guarded
    def look(self) -> None:
        if not self._machine_is_on or self._typing:
            return
        now = self._looked_at = self._loop.time()
        if self.terminal.screen.synchronized and now - self._watcher.output_at < timing.STABLE_S:
            # Half a frame: decide nothing, and let nothing be sent.
            self._set_state(replace(self.state, ready=False))
            self._alarm.within(timing.LOOK_INTERVAL_S)
            return
        entries = self._controls.read_record()
        if self._command:
            self._watch_command(self._command, entries)
        if self._start_up.done:
            prompt = self._machine.prompt
            wants_block = bool(prompt) or self._machine.expects_a_persons_turn
            observation = self._controls.observe()
            if prompt and self._adapter.channel and self._adapter.channel.reports_state:
                observation = replace(observation, signal_lasts_s=timing.STALE_API_STATE_S)
            if wants_block:
                block = self._watcher.block(prompt, now, working=observation.signal is Activity.WORKING)
                observation = replace(observation, extraction=block)
            self._carry_out(self._machine.step(observation, entries if self._adapter.launch.use_record else []))
        else:
            self._advance_start_up(self._controls.observe())
        can_resume = self._session_is_used and self._adapter.resumes
        if can_resume and self._adapter.record.session_id not in (None, self._reported_session):
            self._reported_session = self._adapter.record.session_id
            self._report(ResumeIdChanged(self._reported_session))
        if self._machine_is_on and not self._typing:
            self._update_state(self._controls.observe())
            if self.state.question and (answer := self._questions.take_answer(now)):
                self._set_state(replace(self.state, question_id=""))
                self._typing = self._run_apart(self._press_answer(self.state.question, answer))

    def _advance_start_up(self, observation: Observation) -> None:
        match self._start_up.advance(observation):
            case Type(text, answers_screen=True):
                self.terminal.write(sanitize_for_bracketed_paste(text).encode() + b"\r")
            case Type(text):
                self._type(partial(self._controls.enter, f"{text} "))
            case FoundSession(session_id):
                self._adapter.record.session_id, self._session_is_used = session_id, True
            case Restart() if self._start_up.may_restart:
                self._restarting = self._run_apart(self._restart(self._adapter.launch))
            case Restart():
                self._report(Notice(Phrase.NO_SESSION_ID.code()))
        if self._start_up.done:
            self._machine.note_old_block(self._watcher.block(None, observation.now))

    async def _restart(self, launch: Launch) -> None:
        await self.terminal.stop()
        self._restarting = None
        try:
            self._launch(launch, self._start_up.restarts + 1)
        except (RefusedError, OSError) as error:
            self._report(Exited(as_detail(error)))
            self._set_state(RunnerState())

    def _carry_out(self, effects: list[Effect]) -> None:
        for effect in effects:
            trace.debug("%.300r", effect)
            match effect:
                case PressEnter():
                    self.terminal.write(self._adapter.typing.enter_keys())
                case PressInterrupt():
                    self._controls.interrupt()
                case ClearBox(text):
                    self.terminal.write(self._adapter.typing.clear_keys(text))
                    self._controls.touch()
                case Gauges():
                    self._report(self._adapter.without_guesses(effect))
                case Finished(ending=ending) if ending.outcome is Outcome.ERROR:
                    self._report(replace(effect, ending=with_sign_in_noticed(ending)))
                case _:
                    if isinstance(effect, Began):
                        self._end_command()
                        self._watcher.adopt_turn()
                    elif isinstance(effect, Finished) and effect.ending.outcome is Outcome.DONE:
                        self._last_model.confirm()
                    # A conversation without a message cannot be resumed, so its id is not worth keeping.
                    self._session_is_used |= isinstance(effect, Accepted | Began)
                    self._report(effect)

    def _update_state(self, observation: Observation) -> None:
        signals = self._adapter.signals
        if in_turn := self._machine.prompt is not None:
            signals.follow_retry()
        question, question_id = self._questions.follow(observation, starting=not self._start_up.done)
        is_free = not in_turn and not self._command and not self._machine.is_unsettled
        has_draft = is_free and observation.at_rest and observation.screen.draft is not None
        obstacle = question.reason if question else Phrase.DRAFT.code() if has_draft else None
        if self._unsupported and not in_turn:
            obstacle = Phrase.UNSUPPORTED_SETTING.code(setting="; ".join(self._unsupported))
        pause = signals.pause_after_interrupt() if self._machine.was_interrupted else None
        is_free = is_free and pause is None
        state = RunnerState(
            running=True,
            starting=not self._start_up.done,
            busy=self._start_up.done and (in_turn or bool(self._command) or observation.activity is Activity.WORKING),
            is_unsupported=bool(self._unsupported),
            ready=self._start_up.done and is_free and not self._unsupported and self._start_up.takes_input(observation),
            steerable=self.can_steer and self._machine.takes_a_steer and self._controls.takes_steer(observation),
            obstacle=obstacle,
            waiting=signals.waiting if in_turn else pause,
            question=question,
            question_id=question_id,
            at_limit=signals.shows_limit(question) or (in_turn and signals.waits_for_reset()),
        )
        self._set_state(state)

    @guarded
    def _on_exited(self, code: int) -> None:
        if self._listening:
            self._listening.cancel()
        if self._typing:
            self._typing.cancel()
            self._typing = None
        if self._restarting:
            return
        if launch := self._start_up.launch_that_avoids_failure():
            if launch.session_id != self._adapter.launch.session_id:
                self._report(ResumeIdChanged(None))
                self._report(Notice(Phrase.STALE_SESSION.code()))
            self._restarting = self._run_apart(self._restart(launch))
            return
        detail = Phrase.EXIT_CODE.code(self._start_up.last_words() if code else "", code=code)
        self._end_command()
        if self._adapter.launch.use_record:
            self._carry_out(self._machine.read_last(self._controls.read_record()))
        self._carry_out(self._machine.abandon(Ended(Outcome.EXITED, detail)))
        self._report(Exited(detail))
        self._set_state(RunnerState())
