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
    def __init__(self, adapter: Adapter, terminal: Terminal, tools_are_up: Callable[[], bool], restarts: int) -> None:
        """`restarts` counts the launches that failed just before this one."""
        self._adapter = adapter
        self._terminal = terminal
        self._tools_are_up = tools_are_up
        self.restarts = restarts
        self._box_since: float | None = None
        typed = adapter.introduced is Introduced.TYPED and adapter.launch.session_id is None
        steps = [step for step in adapter.plan if not (adapter.session_id and isinstance(step, ExtractSessionId))]
        self._plan = Plan(steps, adapter.launch.introduction if typed else None)

    @property
    def done(self) -> bool:
        return self._plan.done

    @property
    def may_restart(self) -> bool:
        return self.restarts < MAX_RESTARTS

    def advance(self, observation: Observation) -> Type | FoundSession | Restart | None:
        text = "\n".join(self._terminal.screen.display)
        self._box_since = None if observation.screen.dialog else self._box_since
        return self._plan.advance(observation.now, text, ready=self.is_ready(observation), quiet_s=observation.quiet_s)

    def is_ready(self, observation: Observation) -> bool:
        can_paste = self._terminal.screen.bracketed_paste or not self._adapter.needs_bracketed_paste
        return observation.takes_input and can_paste and (self.done or self._is_up(observation))

    def _is_up(self, observation: Observation) -> bool:
        """Say whether the CLI and its tools have started. The screen is safe already, so these waits may run out."""
        has_tools = not self._adapter.starts_before_its_tools or self._tools_are_up()
        self._box_since = self._box_since or observation.now  # not the launch: behind a trust dialog no server starts
        has_tools = has_tools or observation.now - self._box_since >= timing.TOOLS_TIMEOUT_S
        return has_tools and (self._adapter.accepts_input() or observation.quiet_s >= timing.STALE_SIGNAL_S)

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
