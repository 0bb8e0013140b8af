"""Looks at one launch of a CLI and operates it, through its keyboard or its side channel. It decides nothing."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from dataclasses import replace

from golutra_py.agents import timing
from golutra_py.agents.adapter import Adapter
from golutra_py.agents.keyboard import SharedTerminal
from golutra_py.agents.keys import Keys, ScreenChangedError
from golutra_py.agents.observations import AT_THE_START, Activity, Answer, Recorded, ShownQuestion
from golutra_py.agents.record_file import with_short_path
from golutra_py.agents.screen.watcher import Watcher
from golutra_py.agents.side_channel import SideChannel
from golutra_py.agents.turn.observation import Observation
from golutra_py.terminal.commands import STATUS_OSC, TITLE_OSCS

log = logging.getLogger(__name__)
trace = logging.getLogger("golutra_py.trace")


class Controls:
    """The eyes and hands of a runner for one launch."""

    def __init__(self, terminal: SharedTerminal, adapter: Adapter, watcher: Watcher) -> None:
        self._terminal = terminal
        self._adapter = adapter
        self._watcher = watcher
        self._now = asyncio.get_running_loop().time
        self.touched_at = float("-inf")
        self._signal_is_stale = False  # it says "working", but the CLI was found at rest and has not repeated it

    def on_osc(self, code: int, payload: str) -> None:
        self._adapter.signals.on_osc(code, payload)
        self._signal_is_stale &= code not in (*TITLE_OSCS, STATUS_OSC)

    def touch(self) -> float:
        """Note that keys were pressed whose effect may not be drawn yet, and return the time."""
        self.touched_at = self._now()
        return self.touched_at

    def observe(self) -> Observation:
        """Let the adapter take in the terminal as it is now, and return what is known then."""
        now, title = self._now(), self._terminal.screen.title
        self._adapter.signals.follow(title)
        signal = self._adapter.signals.activity(title)
        self._signal_is_stale &= signal is Activity.WORKING
        signal = Activity.IDLE if self._signal_is_stale else signal
        screen = self._watcher.reading()
        screen = replace(screen, question=self._adapter.dialogs.follow(screen.question))
        return Observation(now, screen, signal, now - self._watcher.output_at, now - self.touched_at)

    def look_interval(self, in_turn: bool) -> float:
        """Return the time between looks: longer while a signal says working, since its change comes as output."""
        signals = self._adapter.signals
        activity = signals.activity(self._terminal.screen.title) if in_turn else None
        if signals.titles and activity is Activity.WORKING:
            return timing.STREAM_INTERVAL_S
        return timing.LAST_LOOK_INTERVAL_S if activity is Activity.IDLE else timing.LOOK_INTERVAL_S

    def read_record(self) -> list[Recorded]:
        return [with_short_path(entry, self._adapter.launch.cwd) for entry in self._adapter.record.read_new()]

    def takes_steer(self, observation: Observation) -> bool:
        is_untouched = observation.screen.draft is None and observation.untouched_s >= timing.PERSON_PAUSE_S
        return observation.has_open_box and (self._open_channel is not None or is_untouched)

    async def send(self, prompt: str) -> bool:
        """Give an idle CLI a message. Return False if it did not go in."""
        trace.debug("pid %s: give %.80r", self._terminal.pid, prompt)
        if channel := self._open_channel:
            return await self._deliver(channel, prompt)
        return await self.enter(self._adapter.typing.prepare(prompt))

    async def steer(self, prompt: str) -> bool:
        """Give a working CLI a message. Return False if it did not go in."""
        trace.debug("pid %s: give %.80r", self._terminal.pid, prompt)
        if channel := self._open_channel:
            return await self._deliver(channel, prompt)
        # Always with a look between paste and Enter: a working CLI can open a dialog at any moment.
        return await self._submit(self._adapter.typing.prepare(prompt), lambda: self.observe().has_open_box, gap=True)

    async def enter(self, text: str) -> bool:
        """Type the text into the box and submit it. Return False, without Enter, if the CLI stops being idle."""

        def is_idle() -> bool:
            observation = self.observe()
            return observation.screen.idle and observation.signal in (None, Activity.IDLE)

        # The text in the box would otherwise give an overruled signal its weight back.
        before = self.observe()
        self._signal_is_stale |= before.at_rest and before.signal is Activity.WORKING
        return await self._submit(text, is_idle, gap=self._adapter.typing.enter_needs_gap)

    async def answer(self, question: ShownQuestion, answer: Answer) -> None:
        keys = Keys(self._terminal, self._adapter.launch.view)
        dialogs = self._adapter.dialogs
        with self._terminal.reserved(), contextlib.suppress(ScreenChangedError):
            await (dialogs.pick if question.kind in AT_THE_START else dialogs.answer)(question, answer, keys)
        self.touch()

    def interrupt(self) -> None:
        channel = self._adapter.channel
        can_interrupt = channel and (channel.closes_dialogs or not self._watcher.reading().question)
        if not (channel and can_interrupt and channel.interrupt()):
            self._terminal.write(self._adapter.typing.interrupt_keys())

    def stop_background(self, *, is_ready: bool) -> bool:
        """End the agents that run in the background. Return False if that cannot be done now."""
        if self._adapter.channel and self._adapter.channel.stop_background():
            return True
        if keys := self._adapter.typing.stop_background_keys() if is_ready else b"":
            self._terminal.type(keys)
        return bool(keys)

    @property
    def _open_channel(self) -> SideChannel | None:
        channel = self._adapter.channel
        return channel if channel and channel.is_open else None

    async def _deliver(self, channel: SideChannel, prompt: str) -> bool:
        try:
            await channel.deliver(prompt)
        except OSError as error:
            log.warning("%s did not take a message: %s", self._adapter.title, error)
            return False
        return True

    async def _submit(self, text: str, is_safe: Callable[[], bool], *, gap: bool) -> bool:
        entered = await self._terminal.submit(
            self._terminal.writes_for(text, self._adapter),
            enter=self._adapter.typing.enter_keys(),
            gap=gap,
            is_safe=is_safe,
            shows_text=lambda: self._watcher.reading().draft is not None,
        )
        trace.debug("typed %d characters, Enter: %s", len(text), entered)
        return entered
