"""Takes one launch of a CLI from its first output to its first message, and says when another launch would help."""

from collections.abc import Callable
from dataclasses import replace

from golutra_py.agents import timing
from golutra_py.agents.adapter import Adapter, Introduced, Launch
from golutra_py.agents.plan import MAX_RESTARTS, ExtractSessionId, FoundSession, Plan, Restart, Type
from golutra_py.agents.turn.observation import Observation
from golutra_py.terminal.terminal import Terminal

_LAST_ROWS = 6


class StartUp:
    """The time from a launch to its first message. `restarts` counts the launches that failed just before it."""

    def __init__(self, adapter: Adapter, terminal: Terminal, tools_are_up: Callable[[], bool], restarts: int) -> None:
        self._adapter = adapter
        self._terminal = terminal
        self._tools_are_up = tools_are_up
        self.restarts = restarts
        self._box_since: float | None = None
        typed = adapter.introduced is Introduced.TYPED and adapter.launch.session_id is None
        steps = [
            step for step in adapter.plan if not (adapter.record.session_id and isinstance(step, ExtractSessionId))
        ]
        self._plan = Plan(steps, adapter.launch.introduction if typed else None)

    @property
    def done(self) -> bool:
        return self._plan.done

    @property
    def may_restart(self) -> bool:
        return self.restarts < MAX_RESTARTS

    def advance(self, observation: Observation) -> Type | FoundSession | Restart | None:
        text = "\n".join(self._terminal.screen.display)
        self._box_since = None if observation.screen.question else self._box_since
        if self.takes_input(observation):  # not from the launch on: behind a trust dialog no server starts
            self._box_since = self._box_since or observation.now
        ready = self.takes_input(observation) and self._is_up(observation)
        return self._plan.advance(observation.now, text, ready=ready, quiet_s=observation.quiet_s)

    def takes_input(self, observation: Observation) -> bool:
        """Say whether it is safe to type. A CLI that takes pastes loses all input before it turns that mode on."""
        return observation.takes_input and (self._terminal.screen.bracketed_paste or self._adapter.takes_lines)

    def _is_up(self, observation: Observation) -> bool:
        """Say whether the CLI and its tools have started. The screen is safe already, so these waits may run out."""
        has_tools = not self._adapter.starts_before_its_tools or self._tools_are_up()
        has_tools = has_tools or observation.now - (self._box_since or observation.now) >= timing.TOOLS_TIMEOUT_S
        return has_tools and (self._adapter.signals.accepts_input() or observation.quiet_s >= timing.STALE_SIGNAL_S)

    def last_words(self) -> str:
        """Return the end of what a CLI printed that exited before it had started."""
        return "\n".join(self._rows_of_failure()[-_LAST_ROWS:])

    def _rows_of_failure(self) -> list[str]:
        return [] if self.done else [row.rstrip() for row in self._terminal.screen.display if row.strip()]

    def launch_that_avoids_failure(self) -> Launch | None:
        """Return a launch that avoids what made this one exit; None if the start would only fail again."""
        failure = " ".join(self._rows_of_failure())
        launch, stale, port_taken = self._adapter.launch, self._adapter.stale_session, self._adapter.port_taken
        if launch.session_id and stale and stale.search(failure):
            return replace(launch, session_id=None)
        if port_taken and port_taken.search(failure) and self.may_restart:
            return launch  # each launch picks a new port
        return None
