"""The one hand-over: a member leaves its CLI's conversation, and goes on in another with what it knew.

It is a value in the member's row, so a kill at any step loses nothing. Whoever wants one stores it as *due*. The
member's loop then ends the old program and *makes* it, which chooses the way and says so in the chat. The next prompt
carries the earlier turns, if they are needed, and its arrival ends the hand-over.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from golutra_py.agents.forgetting import note_forgotten
from golutra_py.chat.wakeups import Wakeups
from golutra_py.members.accounts import account_of, adapter_of, can_resume, on_account, title_of
from golutra_py.members.earlier_turns import handed_turns
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import DeliveryState, MemberSpec, fold_name
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.deliveries import AT_ONCE, StoredDelivery
from golutra_py.storage.members import CliConversation, HandOver, StoredGauges, StoredMember
from golutra_py.storage.store import Store
from golutra_py.work.sandboxes import Sandboxes


class HandOvers:
    """Begins and makes hand-overs. Call its methods inside a transaction."""

    def __init__(self, store: Store, sandboxes: Sandboxes, wakeups: Wakeups) -> None:
        self._store = store
        self._sandboxes = sandboxes
        self._wakeups = wakeups

    def on_account(self, member: StoredMember, other: MemberSpec) -> MemberSpec:
        return on_account(self._store, member.spec, other, is_confined=self._sandboxes.confines(member))

    def change_account(self, member: StoredMember, spec: MemberSpec, *notes: Code, at_once: bool = False) -> None:
        """Give the member this spec, and have it go on there with all that it remembers."""
        earlier = member.hand_over or HandOver()
        changes: dict[str, object] = {
            "fork_of": None,
            "notes": [*earlier.notes, *notes],
            "at_once": at_once or earlier.at_once,
        }
        if not earlier.leaves:
            changes |= {"leaves": member.spec, "keeps_conversation": True}
        self._store.members.update(member.id, spec=spec, hand_over=earlier.model_copy(update=changes))
        self._store.deliveries.end_wait_for_sign_in(member.id)
        for delivery in self._store.deliveries.in_state(member.id, DeliveryState.QUEUED):
            if delivery.resume_at:  # the reset was the other account's, also for those that have failed
                self._store.deliveries.move(delivery, DeliveryState.QUEUED, resume_at=AT_ONCE)
        for delivery in self._store.deliveries.failed_at_limit(member.id):
            self._store.deliveries.move(delivery, delivery.state, delivery.reason, circumstance=delivery.circumstance)
        self._wakeups.wake(member.id)

    def move_unasked(self, member: StoredMember, spec: MemberSpec, *notes: Code) -> None:
        """Change the account at once, to a spec from `on_account`, and say so if the member now asks."""
        self.change_account(member, spec, *notes, *notes_on_rights(member.spec, spec), at_once=True)

    def rewind(self, member: StoredMember, remembers_after: int, conversation: CliConversation | None) -> None:
        """Have the member go on from its turns that are not folded: in that conversation, or else in a new one."""
        earlier = member.hand_over or HandOver()
        hand_over = HandOver(
            leaves=earlier.leaves or member.spec,
            at_once=True,
            conversation=conversation,
            former_folder=earlier.former_folder,
        )
        self._store.members.update(member.id, hand_over=hand_over, remembers_after=remembers_after)
        self._wakeups.wake(member.id)

    def fallback_for(self, member_id: MemberId, delivery: StoredDelivery) -> tuple[str, MemberSpec] | None:
        """Return the name of the next fallback whose account this delivery has not tried, and the spec for that."""
        member = self._store.members.get(member_id)
        tried = {*delivery.tried, account_of(member.spec)}
        for other in self._fallbacks(member):
            if account_of(other) not in tried:
                with suppress(RefusedError):
                    return other.name, self.on_account(member, other)
        return None

    def _fallbacks(self, member: StoredMember) -> Iterator[MemberSpec]:
        team = self._store.members.of_workspace(member.workspace_id)
        others = {fold_name(one.name): one.spec for one in team if one.id != member.id and one.spec.is_agent}
        spec: MemberSpec | None = member.spec
        while spec and (spec := others.pop(fold_name(spec.fallback), None)):
            yield spec

    def goes_on_after_limit(self, delivery: StoredDelivery) -> bool:
        """Queue a delivery again whose turn a limit has cut off, if its member has another account to go on with."""
        member = self._store.members.get(delivery.member_id)
        left = account_of(member.running_spec)
        self._store.deliveries.update_unseen(delivery.id, tried=[*delivery.tried, left])
        if left == account_of(member.spec):
            if not (found := self.fallback_for(member.id, delivery)):
                return False
            self.move_unasked(member, found[1], Phrase.FELL_BACK.code(name=member.name, other=found[0]))
        else:
            self.change_account(member, member.spec, at_once=True)
        self._store.deliveries.move(delivery, DeliveryState.QUEUED, resume_at=AT_ONCE)
        return True

    def make(self, member_id: MemberId, scratch: Path) -> None:
        """Choose how a member whose program has ended goes on, and say so in its chat."""
        member = self._store.members.get(member_id)
        if not (due := member.hand_over) or not due.leaves:
            return
        last = self._store.turns.last_of(member_id)
        conversation, up_to = due.conversation, last.id if last else 0
        if due.keeps_conversation and member.session_id:
            conversation = member.conversation_on(account_of(due.leaves))
        resumed = conversation if conversation and can_resume(self._store, conversation.account, member.spec) else None
        if resumed:
            up_to = resumed.lacks_up_to
            self._store.members.update(
                member_id, session_id=resumed.session_id, introduced=resumed.introduced, known_team=resumed.known_team
            )
        else:
            self._store.members.update(member_id, session_id=None)
            self._store.seen.forget(member_id)
        _leave_arguments_conversation(member, scratch)
        is_same_account = account_of(due.leaves) == account_of(member.spec)
        gauges = StoredGauges(limits=member.gauges.limits if is_same_account else ())
        made = HandOver(
            conversation=None if resumed else conversation,  # for a way back before any turn
            gives_up_to=up_to,
            former_folder=due.former_folder,
            changed=due.changed,
        )
        self._store.members.update(member_id, hand_over=made, gauges=gauges)
        self.say_how(member_id, *due.notes)

    def forget(self, member_id: MemberId, scratch: Path) -> None:
        """Note that the member has left its conversation for good, so that no hand-over brings it back."""
        member, last = self._store.members.get(member_id), self._store.turns.last_of(member_id)
        due = HandOver(leaves=member.running_spec) if member.is_leaving else None
        self._store.members.update(member_id, hand_over=due, remembers_after=last.id if last else 0)
        _leave_arguments_conversation(member, scratch)

    def say_how(self, member_id: MemberId, *notes: Code) -> None:
        """Add the quiet line that says which way the member goes on, and what does not come along."""
        member = self._store.members.get(member_id)
        assert member.hand_over is not None
        who = {"name": member.name, "cli": title_of(member.spec)}
        handed = handed_turns(self._store, member, member.hand_over.gives_up_to)
        if member.hand_over.fork_of:
            way = [Phrase.GOES_ON_FORKED.code(**who)]
        elif handed.count:
            has_tool = handed.given < handed.count and adapter_of(member.spec).has_record
            left = Phrase.LEFT_BEHIND_AND_MORE if has_tool else Phrase.LEFT_BEHIND
            way = [Phrase.GOES_ON_WITH_TURNS.code(given=handed.given, all=handed.count, **who), left.code()]
        elif member.session_id:
            way = [Phrase.GOES_ON_RESUMED.code(**who)]
        else:
            way = [Phrase.GOES_ON_AFRESH.code(**who)] if notes or self._store.turns.last_of(member_id) else []
        if codes := [*way, *notes]:
            self._store.messages.add_notice(
                self._store.conversations.direct_chat_id(member_id), _joined(codes), member_id
            )


def _leave_arguments_conversation(member: StoredMember, scratch: Path) -> None:
    with suppress(OSError):  # a full disk must not keep it from stopping
        note_forgotten(scratch, member.spec.extra_args)


def notes_on_rights(old: MemberSpec, new: MemberSpec) -> list[Code]:
    is_narrowed = new.approval == "ask" and old.approval != "ask"
    return [Phrase.NOW_ASKS.code(name=new.name, cli=title_of(new))] if is_narrowed else []


def _joined(codes: list[Code]) -> Code:
    """Return the sentences as one code. Only the last keeps a detail of its own."""
    first, *rest = codes
    return first.model_copy(update={"detail": _joined(rest)}) if rest else first
