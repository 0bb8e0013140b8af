"""Words about budgets, and the engine's phrases that are about one."""

from typing import TYPE_CHECKING

from golutra_py.gui.language.wording import translate
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.phrases import Code, Phrase, phrase_of

if TYPE_CHECKING:
    from golutra_py.protocol.budgets import Budget, Ceiling

_OF_A_TASK = (Phrase.TASK_OVER_BUDGET, Phrase.TASK_UNPRICED)


def is_about_a_budget(reason: Code | None) -> bool:
    return phrase_of(reason) in (Phrase.OVER_BUDGET, Phrase.UNPRICED, *_OF_A_TASK)


def budgeted_task(reason: Code | None) -> TaskId | None:
    """Return the task whose budget this is about; None for the workspace's."""
    return TaskId(int(reason.arguments["id"])) if reason and reason.phrase in _OF_A_TASK else None


def spent_label(budget: "Budget") -> str:
    spent, ceiling = (_amount_label(budget.ceiling, each) for each in (budget.spent, budget.ceiling.amount))
    return translate("Budget", "{spent} spent of a budget of {ceiling}").format(spent=spent, ceiling=ceiling)


def _amount_label(ceiling: "Ceiling", amount: float) -> str:
    if ceiling.unit == "tokens":
        return translate("Budget", "{count} tokens").format(count=f"{amount:,.0f}")
    return ceiling.worded(amount)
