"""Holds a member's queue at a budget, and counts what is spent under each."""

from golutra_py.protocol.events import BudgetChanged
from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.protocol.models import DeliveryState, Usage
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.budgets import Charge, StoredBudget
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store


def charge_budgets(
    store: Store, member: StoredMember, chain_id: MessageId | None, call: Usage, earlier: Usage | None
) -> None:
    """Count a call. If its CLI has told of it before, only the difference to those `earlier` figures counts."""
    profile = store.profiles.find(member.running_spec.profile)
    is_free = profile is not None and profile.is_keyless

    def charge_of(one: Usage | None) -> Charge:
        if one is None:
            return Charge(0, 0, 0)
        return Charge(one.cost or 0, one.input_tokens + one.output_tokens, int(one.cost is None and not is_free))

    new, old = charge_of(call), charge_of(earlier)
    difference = Charge(new.dollars - old.dollars, new.tokens - old.tokens, new.unpriced - old.unpriced)
    store.budgets.charge(store.budgets.over(member, chain_id), difference)


def wait_for_budget(store: Store, delivery: StoredDelivery | None) -> Code | None:
    """Return the reason why a delivery must not go yet, if a budget is used up."""
    return next(iter(_used_up(store, delivery).values()), None) if delivery else None


def next_within_budget(store: Store, member_id: MemberId) -> StoredDelivery | None:
    """Return the member's next delivery. One that a task's budget holds lets the others pass."""
    first = store.deliveries.next_for(member_id)
    if not wait_for_budget(store, first):
        return first
    queue = store.deliveries.in_state(member_id, DeliveryState.QUEUED)
    return next((one for one in queue if not wait_for_budget(store, one)), first)


def allow_again(store: Store, delivery: StoredDelivery) -> None:
    """Let each budget that holds this delivery up count from nothing again."""
    with store.transaction():
        for budget in _used_up(store, delivery):
            store.budgets.count_afresh(budget)
        store.publish(BudgetChanged(workspace_id=store.members.get(delivery.member_id).workspace_id))


def _used_up(store: Store, delivery: StoredDelivery) -> dict[StoredBudget, Code]:
    member = store.members.get(delivery.member_id)
    budgets = store.budgets.over(member, delivery.chain_id) if member.spec.is_agent else []
    return {budget: reason for budget in budgets if (reason := _why_used_up(budget))}


def _why_used_up(budget: StoredBudget) -> Code | None:
    ceiling = budget.ceiling
    if budget.spent < ceiling.amount:
        unpriced = Phrase.TASK_UNPRICED.code(id=budget.task_id) if budget.task_id else Phrase.UNPRICED.code()
        return unpriced if budget.unpriced and ceiling.unit == "dollars" else None
    amounts = {"spent": ceiling.worded(budget.spent), "ceiling": ceiling.worded()}
    if budget.task_id:
        return Phrase.TASK_OVER_BUDGET.code(id=budget.task_id, **amounts)
    return Phrase.OVER_BUDGET.code(**amounts)
