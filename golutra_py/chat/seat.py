"""A member at work: its process, its status, and the one writer that empties its queue."""

import asyncio
import logging
import sqlite3
from collections import deque
from collections.abc import Callable

from golutra_py.agents import reports
from golutra_py.agents.adapter import Launch
from golutra_py.agents.observations import Ended, Outcome
from golutra_py.chat.briefing import Briefing
from golutra_py.chat.deliveries import StoredDelivery
from golutra_py.chat.handoffs import Handoffs
from golutra_py.chat.launcher import Launcher
from golutra_py.chat.roster import StoredMember
from golutra_py.chat.settings import SettingsFile
from golutra_py.chat.store import Store
from golutra_py.chat.turn_log import TurnLog
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import MemberChanged
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import DeliveryState, Member, Question, Status

log = logging.getLogger(__name__)

_LIGHT_COLORS, _DARK_COLORS = ("#1f2328", "#f6f7f9"), ("#e5e5e5", "#000000")
_STORAGE_RETRY_S = 1


class Seat:
    def __init__(
        self, member: StoredMember, store: Store, handoffs: Handoffs, launcher: Launcher, settings: SettingsFile
    ) -> None:
        self.member = member
        self.client_env: dict[str, str] | None = None  # of the client that added or last started it
        self.launch: Launch | None = None  # what it was last started with
        self._store = store
        self._launcher = launcher
        self._settings = settings
        self._handoffs = handoffs
        self._briefing = Briefing(store, settings, member)
        self.turns = TurnLog(store, handoffs, member)
        self.runner = launcher.runner(member, self._on_report)
        self._lifecycle = asyncio.Lock()
        self._starting: asyncio.Task[None] | None = None
        self._stopped_by: Phrase | None = None
        self._closed = False
        self._took_a_message = False
        self._offline_detail = ""
        self._announced: Member | None = None
        self._unsaved: deque[Callable[[], None]] = deque()
        self._storage_trouble = ""

    def describe(self) -> Member:
        condition, member = self.runner.state, self.member
        waiting = self._store.deliveries.next_for(member.id) is not None
        busy = condition.busy or self.turns.is_open
        if condition.dialog or self._storage_trouble or (condition.hold and waiting):
            status = Status.NEEDS_YOU
        elif member.dnd:
            status = Status.DND
        elif condition.starting or self._starting:
            status = Status.STARTING
        elif not condition.running:
            status = Status.OFFLINE
        else:
            status = Status.WORKING if busy or waiting else Status.ONLINE
        return Member(
            id=member.id,
            workspace_id=member.workspace_id,
            name=member.spec.name,
            cli=member.spec.cli,
            spec=member.spec,
            folder=self._store.roster.folder(member),
            question=self._question(),
            status=status,
            detail=self._storage_trouble or (str(condition.hold or "") if self.is_active else self._offline_detail),
            dnd=member.dnd,
            running=condition.running,
            busy=busy,
            terminal=f"member-{member.id}",
        )

    def _question(self) -> Question | None:
        dialog, dialog_id = self.runner.state.dialog, self.runner.state.dialog_id
        if dialog is None:
            return None
        where = self.turns.conversation_id()
        return Question(
            id=dialog_id, kind=dialog.kind, text=dialog.text, choices=list(dialog.choices), conversation_id=where
        )

    @property
    def is_active(self) -> bool:
        return self.runner.state.running or self._starting is not None

    def start(self) -> None:
        if not self.is_active and not self._closed:
            self._starting = asyncio.create_task(self._start())
            self.announce()

    async def _start(self) -> None:
        try:
            async with self._lifecycle:
                launch = self.launch = await self._launcher.launch(
                    self.member, self.client_env, self._briefing.introduction()
                )
                self._store.roster.update(self.member, running=True)
                if launch.session_id is None:
                    self._briefing.start_afresh(introduced=self.runner.introduces_itself)
                self._took_a_message, self._offline_detail = False, ""
                light = self._settings.last_good().light_terminals
                self.runner.terminal.screen.default_colors = _LIGHT_COLORS if light else _DARK_COLORS
                self.runner.start(launch)
        except (RefusedError, OSError, sqlite3.Error) as error:
            detail = Phrase.CANNOT_START.detailed(str(error))
            self._save(lambda: self._go_offline(detail))
        finally:
            self._starting = None
        self.advance()

    async def stop(self, reason: Phrase = Phrase.STOPPED, *, keep_queue: bool = False, forget: bool = False) -> None:
        if not keep_queue:
            self._save(lambda: self.end_queue(DeliveryState.CANCELLED, reason))
        async with self._lifecycle:
            self._stopped_by = reason
            try:
                await self.runner.stop()
            finally:
                self._stopped_by = None
            self._offline_detail = ""
            forgotten = {"session_id": None} if forget else {}
            self._save(lambda: self._store.roster.update(self.member, running=False, **forgotten))
        self.advance()

    async def restart(self, *, fresh: bool) -> None:
        await self.stop(keep_queue=True, forget=fresh)
        self.start()

    def end_queue(self, state: DeliveryState, reason: str) -> None:
        with self._store.transaction():
            for delivery in self._store.deliveries.in_state(self.member.id, DeliveryState.QUEUED):
                if not (state is DeliveryState.SKIPPED and delivery.forced):
                    self._handoffs.fail(delivery, state, reason)

    async def close(self, reason: Phrase, *, keep_queue: bool) -> None:
        self._closed = True
        if self._starting:
            self._starting.cancel()
        await self.stop(reason, keep_queue=keep_queue)

    def recover(self) -> None:
        """Settles what a killed engine left in flight. Nothing is ever typed again by itself."""
        for state in (DeliveryState.SENDING, DeliveryState.DELIVERED):
            for delivery in self._store.deliveries.in_state(self.member.id, state):
                text = self._store.messages.get(delivery.message_id).text
                found = self.runner.recover(self._launcher.scratch(self.member), text, delivery.sent_at or 0)
                self.turns.reopen(delivery)
                if found is None and delivery.reply_id is None:
                    self.turns.unconfirmed()
                    continue
                if found is None or not (found.reply.text or found.ending.outcome is Outcome.DONE):
                    shown = self._store.messages.find(delivery.reply_id or 0)
                    reply = reports.Reply(shown.text, tuple(shown.steps)) if shown else reports.Reply()
                    found = reports.Finished(reply, found.ending if found else Ended(Outcome.EXITED))
                self.turns.finished(found, stopped_by=Phrase.ENGINE_STOPPED)

    def advance(self) -> None:
        """Sends the next message if it can go now, and otherwise says why not."""
        if not self._closed:
            if not self._unsaved:
                self._save(self._advance)
            self.announce()

    def _save(self, change: Callable[[], None] | None) -> None:
        """Changes are stored in order. While the disk is full they wait here, and no further message is typed."""
        if change:
            self._unsaved.append(change)
            if len(self._unsaved) > 1:
                return
        while self._unsaved:
            try:
                self._unsaved[0]()
            except sqlite3.OperationalError as error:
                self._storage_trouble = Phrase.CANNOT_SAVE.detailed(str(error))
                asyncio.get_running_loop().call_later(_STORAGE_RETRY_S, self._try_saving_again)
                return
            except Exception:
                log.exception("A change of %s was dropped", self.member.spec.name)
            self._unsaved.popleft()
        self._storage_trouble = ""

    def _try_saving_again(self) -> None:
        self._save(None)
        self.advance()

    def _advance(self) -> None:
        delivery = self._store.deliveries.next_for(self.member.id)
        if delivery and not self._stopped_by and not self._closed:
            self.start()
            if self.runner.state.ready and not self.turns.is_open:
                self._send(delivery)
            condition = self.runner.state
            waiting = Phrase.STARTING if condition.starting or not condition.running else Phrase.BUSY
            self._store.deliveries.explain_wait(self.member.id, str(condition.hold or waiting))

    def _send(self, delivery: StoredDelivery) -> None:
        prompt = self.prompt_for(delivery)
        self.runner.check()  # the screen may have changed since the last look
        if self.runner.state.ready and not self.turns.is_open and len(self._unsaved) == 1:
            self.turns.sending(delivery)
            self._took_a_message = True
            (self.runner.type_command if self._store.messages.is_command(delivery.message_id) else self.runner.send)(
                prompt
            )

    def prompt_for(self, delivery: StoredDelivery) -> str:
        return self._briefing.prompt(delivery)

    def announce(self) -> None:
        member = self.describe()
        if member != self._announced:
            self._announced = member
            self._store.publish(MemberChanged(member=member))

    def _on_report(self, report: reports.Report) -> None:
        stopped_by = self._stopped_by
        if not isinstance(report, reports.Progress):
            self._save(lambda: self._record(report, stopped_by))
            asyncio.get_running_loop().call_soon(self.advance)  # not from inside the runner's own step
        elif not self._unsaved:  # otherwise a later report will say the same and more
            self._save(lambda: self.turns.progress(report.reply))

    def _record(self, report: reports.Report, stopped_by: Phrase | None) -> None:
        match report:
            case reports.Accepted():
                self._briefing.confirm()
                self.turns.accepted()
            case reports.Began(prompt):
                self.turns.began(prompt, self._settings.user_name())
            case reports.Finished():
                self.turns.finished(report, stopped_by=stopped_by)
            case reports.Unconfirmed():
                self.turns.unconfirmed()
            case reports.Notice(text):
                self._notify(str(text))
            case reports.ResumeIdChanged(session_id):
                self._store.roster.update(self.member, session_id=session_id)
                if session_id is None:
                    self._briefing.start_afresh(introduced=self.runner.introduces_itself)
            case reports.Exited(detail):
                self.turns.unconfirmed()  # a command that was being typed
                if not stopped_by:
                    self._go_offline(Phrase.EXITED.detailed(str(detail)))

    def _go_offline(self, detail: str) -> None:
        """Each new start must use up a message, so a program that keeps dying is not restarted in a loop."""
        self._offline_detail = detail
        self._store.roster.update(self.member, running=False)
        if not self._took_a_message:
            self.end_queue(DeliveryState.FAILED, detail)
        self._took_a_message = False

    def _notify(self, text: str) -> None:
        self._store.messages.add_notice(self._store.conversations.direct_chat(self.member.id).id, text, self.member.id)
