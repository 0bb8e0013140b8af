"""The boundary of a member: all that the rest of the engine may ask of one."""

import asyncio

from golutra_py.agents.observations import Answer
from golutra_py.members.briefing import Briefing
from golutra_py.members.confinement import confined_workplace, reach_of
from golutra_py.members.endings import Stop, cut_off
from golutra_py.members.loop import MemberLoop, Parts
from golutra_py.members.program import Program
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import ConversationId, MemberId
from golutra_py.protocol.models import CliCommand
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.sandbox import Reach
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.terminal.terminal import Terminal
from golutra_py.work.workplace import MemberWorkplace


class LiveMember:
    """A member in this engine: its program, and the loop that alone types messages into it."""

    def __init__(self, member_id: MemberId, parts: Parts, wakeup: asyncio.Event) -> None:
        self.id = member_id
        self._parts = parts
        self._briefing = Briefing(member_id, parts.store, parts.launcher.settings, parts.launcher.skills)
        self._program = Program(
            member_id, parts.store, parts.launcher, parts.workplaces, parts.worktrees, self._briefing, wakeup
        )
        self._loop = MemberLoop(member_id, parts, self._program, self._briefing, wakeup)
        self.describe = self._loop.describe
        self.announce = self._loop.announce
        self.catch_up = self._loop.catch_up
        self.interrupt = self._loop.interrupt
        self.close = self._loop.close
        self.start = self._program.start
        self.until_launched = self._program.until_launched

    @property
    def is_active(self) -> bool:
        """Whether its program runs or is starting."""
        return self._program.is_active

    @property
    def is_confined(self) -> bool:
        """Whether its program was last started in a sandbox."""
        return self._program.is_confined

    async def reach(self) -> Reach:
        """Return what its program can use in its sandbox."""
        place = self._program.workplace if self.is_confined else None
        if place is None and (unstarted := await self._parts.workplaces.of(self.id)).sandbox:
            place = (await confined_workplace(unstarted, self._parts.store, self._parts.workplaces))[0]
        if place is None:
            raise RefusedError(Phrase.IMPORT_UNCONFINED.code())
        return reach_of(place)

    @property
    def terminal(self) -> Terminal:
        """The terminal that a person watches and types into."""
        return self._program.runner.terminal

    @property
    def start_up_s(self) -> float | None:
        """How long its CLI took to get ready, or None until it has. What began in that time is the CLI's own."""
        return self._program.start_up_s

    async def workplace(self) -> MemberWorkplace:
        """Return its workplace as its program has it, so that its shell sessions act as the member too."""
        return self._program.workplace or await self._parts.workplaces.of(self.id)

    @property
    def answering_in(self) -> ConversationId | None:
        """The conversation of its open turn, if it has one."""
        turn = self._loop.writer.open_turn()
        return self._loop.writer.conversation_id(turn) if turn else None

    async def stop(self, stop: Stop, *, keep_queue: bool, forget: bool = False) -> None:
        """End its program, and wait until that is stored. With `forget`, the next start has a new conversation."""
        await self._program.stop(stop, keep_queue=keep_queue, forget=forget)
        await self._loop.catch_up()

    def restart_when_idle(self) -> None:
        if self.is_active:
            self._loop.restart_when_idle()

    def end_turn_only(self) -> None:
        """Interrupt the turn under way, and leave its background agents alone."""
        self._program.runner.interrupt()

    def store_removal(self) -> None:
        """End its open turn, in the transaction that deletes the member."""
        self._loop.writer.ended(cut_off(Stop.BY_THE_USER))

    async def discard(self) -> None:
        """End the loop at once, so that it writes nothing more, and then the program."""
        self._loop.cancel()
        await self._program.close(Stop.BY_THE_USER)

    def paste(self, delivery: StoredDelivery) -> None:
        """Put a queued message into its terminal, without Enter."""
        self._program.runner.paste(self._briefing.prompt(delivery).text)

    def answer(self, question_id: str, answer: Answer) -> str:
        """Answer the question on its screen. Return the reason for a refusal if its CLI has no place for one."""
        question = self._program.runner.state.question
        self._program.runner.answer(question_id, answer)
        refuses = answer.words and question and question.options[answer.choices[0]].effect == "refuse"
        return answer.words if refuses and question and not question.takes_reason else ""

    async def commands(self) -> list[CliCommand]:
        """Return its CLI's own commands."""
        if self._program.runner.state.running:
            return await asyncio.to_thread(self._program.runner.commands)
        return await self._parts.launcher.own_commands(await self._parts.workplaces.of(self.id))

    @property
    def has_work(self) -> bool:
        """Whether it has a turn under way, or a message in its queue."""
        return bool(self._loop.writer.open_turn() or self._parts.store.deliveries.next_for(self.id))

    def reason_to_stay_awake(self, *, has_commands_running: bool, is_shown: bool) -> Code | None:
        """Say what would be lost if its program were ended now."""
        store, program, writer = self._parts.store, self._program, self._loop.writer
        if program.runner.state.running:
            program.runner.look()
        member, state = store.members.get(self.id), program.runner.state
        reasons = {
            Phrase.CANNOT_RESUME: not member.spec.is_agent or (self._loop.has_memory and member.session_id is None),
            Phrase.QUESTION: state.question is not None,
            Phrase.IN_BACKGROUND: writer.background.running() or has_commands_running,
            Phrase.AT_WORK: state.busy or self.has_work or program.reports,
            Phrase.TERMINAL_OPEN: is_shown,
        }
        if phrase := next((phrase for phrase, applies in reasons.items() if applies), None):
            return phrase.code()
        return None if state.ready else state.obstacle or Phrase.AT_WORK.code()
