"""The one coroutine of a member: wait until it is ready, snapshot, look again, type, follow, record, snapshot."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from golutra_py.agents import reports
from golutra_py.agents.alarm import Alarm
from golutra_py.agents.observations import Gauges, JobEnded, JobStarted, Noted, Spent
from golutra_py.chat.handoffs import Handoffs
from golutra_py.members.briefing import Briefing, Prompt
from golutra_py.members.budgets import next_within_budget, wait_for_budget
from golutra_py.members.change_notes import teammate_notes
from golutra_py.members.endings import UNCONFIRMED, Stop, TurnEnded, cut_off, ending_of
from golutra_py.members.hand_overs import HandOvers
from golutra_py.members.launcher import Launcher
from golutra_py.members.program import Died, Program, ProgramReport, Stopped
from golutra_py.members.recovery import recovered_ending
from golutra_py.members.status import describe_member, wait_for_reset
from golutra_py.members.step_clock import StepClock
from golutra_py.members.turn_writer import TurnWriter
from golutra_py.members.usage import UsageWriter
from golutra_py.members.waiting import stored_waits
from golutra_py.protocol.events import MemberChanged
from golutra_py.protocol.ids import DeliveryId, MemberId
from golutra_py.protocol.models import DeliveryState, Member
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.delivery_rules import Circumstance
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Cause, Turn
from golutra_py.work.changes.tracker import ChangeTracker
from golutra_py.work.changes.watch import TurnWatch
from golutra_py.work.workplaces import Workplaces
from golutra_py.work.worktrees import Worktrees

log = logging.getLogger(__name__)

_PAUSE_AFTER_A_FAULT_S = 1.0
RESET_POLL_S = 10.0  # the loop's clock stands still while the machine sleeps, but a limit resets all the same


@dataclass(frozen=True)
class Parts:
    """The parts of the engine that every member works with."""

    store: Store
    handoffs: Handoffs
    hand_overs: HandOvers
    launcher: Launcher
    workplaces: Workplaces
    worktrees: Worktrees
    changes: ChangeTracker


class MemberLoop:
    """Types a member's messages and stores its turns. Others change rows and set `wakeup`."""

    def __init__(
        self, member_id: MemberId, parts: Parts, program: Program, briefing: Briefing, wakeup: asyncio.Event
    ) -> None:
        self._member_id = member_id
        self._store = parts.store
        self._handoffs = parts.handoffs
        self._parts = parts
        self._program = program
        self._briefing = briefing
        self._wakeup = wakeup
        self.writer = TurnWriter(member_id, parts.store, parts.handoffs, parts.hand_overs, parts.launcher.settings)
        self._usage = UsageWriter(member_id, parts.store)
        self._watch = TurnWatch(member_id, parts.store, parts.changes)
        program.runner.terminal.typed.connect(self._watch.note_keys)
        self._caught_up = asyncio.Event()
        self._trouble: Code | None = None
        self._announced: Member | None = None
        self.has_memory = False  # the running program has had a turn in its present conversation
        self._typed: Prompt | None = None  # for the open turn, unless we did not start that
        self._took_a_message = False
        self._stops_background = False
        self._restarts_when_idle = False
        self._alarm = Alarm(wakeup.set)
        self._task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        while True:
            try:
                await self._resume()
                while True:
                    await self._begin_turn()
                    self.has_memory = True
                    await self._follow_turn()
                    self._watch.ended()
            except Exception:
                log.exception("Member %d ran into a fault", self._member_id)
                await self._survive_fault()

    async def _resume(self) -> None:
        """Pick up where a killed engine left off: end the open turn, and start the program again if it ran."""
        if turn := self.writer.open_turn():
            ending = recovered_ending(
                turn, self._store, self._program.runner, self._parts.launcher.scratch(self._member_id)
            )
            if turn.cause is Cause.DELIVERY and ending is not UNCONFIRMED and not self._is_command(turn):
                await self._save(self._briefing.end_hand_over)  # its prompt has arrived
            await self._save(partial(self.writer.ended, ending))
        await self._watch.finish_unfinished()
        await self._save(partial(self.writer.background.lost, Stop.WITH_THE_ENGINE.reason, Stop.WITH_THE_ENGINE))
        while self._program.reports:  # the record may have named the conversation to resume
            await self._note(self._program.reports.popleft())
        if self._store.members.get(self._member_id).running:
            if not self._program.runner.queue_outlives_program:
                await self._save(partial(self._fail_queue, Phrase.SHELL_GONE.code()))
            self._program.start()

    def _is_command(self, turn: Turn) -> bool:
        delivery = self._store.deliveries.find(turn.delivery_id)
        return delivery is not None and self._store.messages.is_command(delivery.message_id)

    async def _begin_turn(self) -> None:
        """Wait until a turn is open."""
        self._typed = None
        while True:
            match await self._next_report():
                case reports.Began(words, job_id):
                    await self._save(partial(self.writer.began, words, job_id))
                    await self._save(self._watch.began_unasked)
                    return
                case reports.Accepted():
                    await self._save(self.writer.arrived_late)
                    await self._save(self._watch.began_unasked)
                    return
                case None if self._can_hand_over():
                    await self._hand_over()
                case None if (self._restarts_when_idle or self._program.has_stale_sandbox) and self._is_idle():
                    await self._restart()
                case None:
                    await self._save(self._stop_background_if_asked)
                    if place := self._program.workplace:
                        self._watch.warm_up((place.user if place.sandbox else place).env)
                    await self._save(self._send_next)
                    if self._typed:
                        return
                case report:
                    await self._note(report)

    async def _send_next(self) -> None:
        """Type the next message if it can go now."""
        delivery = next_within_budget(self._store, self._member_id)
        if delivery is None or self._program.is_stopping:
            return
        if wait_for_reset(delivery):
            self._alarm.within(RESET_POLL_S)
        elif not (self._store.deliveries.wait_for_sign_in(self._member_id) or self._is_held(delivery)):
            self._program.start()
            if self._program.runner.state.ready and not self._watch.must_wait():
                self._watch.enter()
                try:
                    await self._snapshot_and_send(delivery)
                finally:
                    if self._typed is None:
                        self._watch.ended()
        if self._typed is None:
            self._explain_wait()

    def _is_held(self, delivery: StoredDelivery) -> bool:
        return self._store.members.get(self._member_id).is_leaving or bool(wait_for_budget(self._store, delivery))

    async def _snapshot_and_send(self, delivery: StoredDelivery) -> None:
        """Anything may change during the snapshot, so nothing is awaited between the last look and the first key."""
        program, runner = self._program, self._program.runner
        await self._watch.wait_for_earlier_turns()
        is_scheduled = self._store.schedules.has_sent(delivery.chain_id)
        await self._parts.worktrees.before_turn(self._member_id, is_scheduled=is_scheduled)
        notes = await teammate_notes(self._store, self._parts.changes, delivery)
        before = await self._watch.snapshot_before()
        latest = next_within_budget(self._store, self._member_id)
        if latest is None or latest.id != delivery.id or self._is_held(latest):
            self._wakeup.set()
            return
        prompt = self._briefing.prompt(latest, notes)
        runner.look()
        if not runner.state.ready or program.reports or program.is_stopping:
            return
        with self._store.transaction():
            self.writer.sending(latest)
            self._watch.began(before, None if self._store.members.get(self._member_id).spec.is_agent else prompt.text)
        self._typed, self._took_a_message = prompt, True
        send = runner.send_scheduled if is_scheduled else runner.send
        (runner.type_command if prompt.is_command else send)(prompt.text)

    async def _follow_turn(self) -> None:
        """Record the open turn until it has ended."""
        stored, waiting, makes_way, clock = reports.Reply(), None, False, StepClock()
        waited_before = self._program.waiting.seconds
        while True:
            match await self._next_report():
                case reports.Accepted():
                    await self._save(self._confirm)
                case reports.Progress(reply):
                    self._watch.acted((reply := clock.stamped(reply)).acts)
                    await self._save(partial(self.writer.progress, reply, stored))
                    stored = reply
                case reports.Steered(arrived):
                    await self._save(partial(self.writer.steering.steered, arrived=arrived))
                case TurnEnded() as ending:
                    ending = replace(ending, waited=self._program.waiting.seconds - waited_before)
                    if ending.reply:
                        ending = replace(ending, reply=(reply := clock.stamped(ending.reply)))
                        self._watch.acted(reply.acts)
                    if makes_way and ending.interrupted:
                        ending = replace(ending, notice=Phrase.STEERED.code(), steered=True)
                    return await self._save(partial(self.writer.ended, ending))
                case reports.Unconfirmed():
                    return await self._save(partial(self.writer.ended, UNCONFIRMED))
                case Died() | Stopped() as report:  # while a command was being typed
                    await self._save(partial(self.writer.ended, UNCONFIRMED))
                    return await self._note(report)
                case None if self._leaves_at_limit():
                    await self._program.stop(Stop.AT_A_LIMIT, keep_queue=True)
                case None:
                    await self._save(self._steer)
                    if not makes_way and (makes_way := self._must_make_way()):
                        self._program.runner.interrupt()
                    await self._save(self._explain_wait)
                    if waiting != (waiting := self._program.runner.state.waiting):
                        await self._save(partial(self.writer.waiting, waiting))
                case report:
                    await self._note(report)

    def _steer(self) -> None:
        """Type an urgent message into the open turn, if there is one and the CLI can take it now."""
        runner, urgent = self._program.runner, self._store.deliveries.next_urgent(self._member_id)
        if urgent and runner.state.steerable and (joins := self._steerable_delivery()):
            prompt = self._briefing.prompt(urgent)
            runner.look()
            if runner.state.steerable and not self._program.reports:
                with self._store.transaction():
                    self.writer.steering.sending(urgent, joins)
                    self._briefing.mark_told(prompt)
                runner.steer(prompt.text)

    def _steerable_delivery(self) -> DeliveryId | None:
        """Return the open turn's delivery, if that can be joined: by a CLI that steers, and not after its answer."""
        turn = self.writer.open_turn()
        can_join = turn is not None and turn.cause is not Cause.BACKGROUND and self._program.runner.can_steer
        return turn.delivery_id if turn and can_join else None

    def _must_make_way(self) -> bool:
        """Say whether the open turn must be interrupted for an urgent message. A dialog is never dismissed for one."""
        has_urgent = self._store.deliveries.next_urgent(self._member_id) is not None
        return has_urgent and self._steerable_delivery() is None and self._program.runner.state.question is None

    def restart_when_idle(self) -> None:
        self._restarts_when_idle = True
        self._wakeup.set()

    def _is_idle(self) -> bool:
        """Say whether a restart would lose nothing: no draft, no dialog, no work in the background."""
        state = self._program.runner.state
        return (state.ready and not self.writer.background.running()) or not self._program.is_active

    async def _restart(self) -> None:
        if await self._end_program():
            self._program.start()

    async def _end_program(self) -> bool:
        """Stop the program for a new start, store all that it has reported, and return whether it ran."""
        self._restarts_when_idle, was_active = False, self._program.is_active
        if was_active:
            await self._program.stop(Stop.BY_THE_USER, keep_queue=True)
            while self._program.reports:
                await self._note(self._program.reports.popleft())
        self._wakeup.set()
        return was_active

    def _can_hand_over(self) -> bool:
        due = self._store.members.get(self._member_id).hand_over
        has_agents = any(job.kind == "agent" for job in self.writer.background.running())
        return bool(due and due.leaves and not self._program.is_stopping and (due.at_once or not has_agents))

    async def _hand_over(self) -> None:
        ran_before_a_kill = self._store.members.get(self._member_id).running
        was_active = await self._end_program()

        def make() -> None:
            with self._store.transaction():
                self._parts.hand_overs.make(self._member_id, self._parts.launcher.scratch(self._member_id))

        await self._save(make)
        if was_active or ran_before_a_kill:
            self._program.start()

    def _leaves_at_limit(self) -> bool:
        """Say whether the CLI waits in its turn for a limit to reset, while the member has another account."""
        turn = self.writer.open_turn() if self._program.runner.state.at_limit else None
        if not (turn and (delivery := self._store.deliveries.find(turn.delivery_id))):
            return False
        is_leaving = self._store.members.get(self._member_id).is_leaving
        return is_leaving or self._parts.hand_overs.fallback_for(self._member_id, delivery) is not None

    def _confirm(self) -> None:
        with self._store.transaction():
            self.writer.accepted()
            if self._typed:
                self._briefing.mark_told(self._typed)

    async def _next_report(self) -> ProgramReport | None:
        """Return the program's next report; None if there is none, but the queue or the program's state changed."""
        if not self._program.reports:
            self.announce()
            if not self._wakeup.is_set():
                self._caught_up.set()
                await self._wakeup.wait()
        if self._program.reports:
            self._wakeup.set()  # so that the queue is looked at after the last of them
            return self._program.reports.popleft()
        self._wakeup.clear()
        return None

    async def _note(self, report: ProgramReport) -> None:
        """Store a report that neither begins nor ends the open turn."""
        match report:
            case reports.Notice(notice):
                await self._save(partial(self.writer.notice, notice))
            case reports.QueueLost():
                await self._save(partial(self._fail_queue, Phrase.SHELL_GONE.code()))
            case Noted(phrase):
                await self._save(partial(self.writer.noted, phrase))
            case reports.Interjected(words):
                await self._save(partial(self.writer.interjected, words))
            case Spent():
                await self._save(partial(self._usage.spent, report, await self._usage.priced(report)))
            case Gauges():
                await self._save(partial(self._usage.gauged, report))
            case JobStarted(job):
                await self._save(partial(self.writer.background.started, job))
            case JobEnded(job_id, wakes):
                await self._save(partial(self.writer.background.ended, job_id, wakes=wakes))
            case reports.ReportedBack(job_id, finished):
                await self._save(partial(self.writer.reported_back, job_id, ending_of(finished, None)))
            case reports.ResumeIdChanged(session_id):
                await self._save(partial(self._change_session, session_id))
            case Died(reason):
                # Each start must use up a message, so that a program that keeps dying is not started in a loop.
                queue = None if self._took_a_message else DeliveryState.FAILED
                await self._save(partial(self._go_offline, queue, reason))
            case Stopped(stop, keep_queue):
                queue = None if keep_queue else DeliveryState.CANCELLED
                await self._save(partial(self._go_offline, queue, stop.reason, stop))

    def _change_session(self, session_id: str | None) -> None:
        self._store.members.update(self._member_id, session_id=session_id)
        if session_id is None:
            self._parts.hand_overs.forget(self._member_id, self._parts.launcher.scratch(self._member_id))
            self.has_memory = False
            self._briefing.start_afresh(introduced=self._program.runner.introduces_itself)

    def _go_offline(self, queue_ends_as: DeliveryState | None, reason: Code, stop: Stop | None = None) -> None:
        with self._store.transaction():
            self._store.members.update(self._member_id, running=self._program.is_active)
            if stop is not Stop.WITH_THE_ENGINE:
                sleeps = stop is Stop.TO_SLEEP and not self._program.is_active
                self._store.members.update(self._member_id, asleep=sleeps)
            self.writer.background.lost(reason, stop)
            if stop is Stop.BY_THE_USER:  # the next start may have another sign-in or key
                self._store.deliveries.end_wait_for_sign_in(self._member_id)
            if queue_ends_as:
                self._handoffs.end_queue(self._member_id, queue_ends_as, reason)
            elif not self._program.runner.queue_outlives_program:
                self._fail_queue(Phrase.SHELL_GONE.code(reason))
        self._took_a_message = self.has_memory = False

    def _fail_queue(self, reason: Code) -> None:
        with self._store.transaction():
            self._handoffs.end_queue(self._member_id, DeliveryState.FAILED, reason)

    def _explain_wait(self) -> None:
        self._store.deliveries.explain_wait(self._member_id, *self._why_the_queue_waits())

    def _why_the_queue_waits(self) -> tuple[Code, Circumstance | None]:
        state = self._program.runner.state
        delivery = next_within_budget(self._store, self._member_id)
        if reset := wait_for_reset(delivery):
            return reset, Circumstance.AT_LIMIT
        if signed_out := self._store.deliveries.wait_for_sign_in(self._member_id):
            return signed_out, Circumstance.SIGNED_OUT
        if not self.writer.open_turn() and (used_up := wait_for_budget(self._store, delivery)):
            return used_up, Circumstance.OVER_BUDGET
        if state.obstacle:
            return state.obstacle, Circumstance.NEEDS_USER if state.takes_paste else Circumstance.BEHIND_A_QUESTION
        if state.waiting and not state.busy:
            return state.waiting, None
        if state.ready and self._watch.must_wait():
            return Phrase.FOLDER_HELD.code(), None
        if state.starting or not state.running:
            return Phrase.STARTING.code(), None
        return Phrase.BUSY.code(), Circumstance.BEHIND_A_TURN

    def interrupt(self) -> None:
        """End the turn under way and then, where the CLI allows it, the agents that it runs in the background."""
        self._program.runner.interrupt()
        self._stops_background = True
        self._wakeup.set()

    def _stop_background_if_asked(self) -> None:
        runner = self._program.runner
        if self._stops_background and (runner.state.ready or runner.state.obstacle or not runner.state.running):
            running = self.writer.background.running()
            stopped = any(job.kind == "agent" for job in running) and runner.stop_background()
            if any(job.kind == "shell" or not stopped for job in running):
                self.writer.background.goes_on()
            self._stops_background = False

    async def _save(self, change: Callable[[], object]) -> None:
        """Make a change to the database, waiting for as long as the disk is full. Nothing is typed meanwhile."""
        await self._store.save(change, self._on_full_disk)
        self._trouble = None

    def _on_full_disk(self, error: Exception) -> None:
        self._trouble = Phrase.CANNOT_SAVE.code(str(error))
        self.announce()
        self._caught_up.set()
        self._wakeup.set()

    async def _survive_fault(self) -> None:
        """Stop the program, and fail the turn or the message that met a fault of ours. The next one starts afresh."""
        fault = Stop.AFTER_A_FAULT
        try:
            await self._program.stop(fault, keep_queue=True)
            self._program.offline_reason = fault.reason
            self._program.reports.clear()
            self._watch.ended()
            await self._save(partial(self._fail_current, fault))
        except Exception:
            log.exception("Member %d could not get over its fault", self._member_id)
        with contextlib.suppress(Exception):
            self.announce()
        self._caught_up.set()
        await asyncio.sleep(_PAUSE_AFTER_A_FAULT_S)
        self._wakeup.set()

    def _fail_current(self, fault: Stop) -> None:
        with self._store.transaction():
            self._go_offline(None, fault.reason, fault)
            if self.writer.open_turn():
                self.writer.ended(cut_off(fault))
            elif delivery := self._store.deliveries.next_for(self._member_id):
                self._handoffs.fail(delivery, DeliveryState.FAILED, fault.reason)

    def describe(self) -> Member:
        member, delivery = self._store.members.get(self._member_id), self._store.deliveries.next_for(self._member_id)
        return describe_member(
            member,
            self._program,
            self.writer,
            next_delivery=delivery,
            disk_trouble=self._trouble,
            left_waiting=stored_waits(self._store, member),
            standing=self._parts.workplaces.standing(member.id),
            no_sandbox=self._parts.workplaces.sandboxes.unavailable,
        )

    def announce(self) -> None:
        """Tell clients of the member, if anything about it has changed."""
        if (member := self.describe()) != self._announced:
            self._announced = member
            self._store.publish(MemberChanged(workspace_id=member.workspace_id, member=member))

    async def catch_up(self) -> None:
        """Wait until the loop has dealt with all that has happened so far, or has had to wait for the disk."""
        if not self._task.done():
            self._caught_up.clear()
            self._wakeup.set()
            await self._caught_up.wait()

    async def close(self) -> None:
        """Stop the program with the engine. The queue stays for the next one."""
        await self._program.close(Stop.WITH_THE_ENGINE)
        await self.catch_up()
        self.cancel()

    def cancel(self) -> None:
        """End the loop at once. It writes nothing more."""
        self._task.cancel()
        self._watch.leave()
        self._caught_up.set()
