"""At a budget no new turn starts, and the user is asked."""

import pytest

from golutra_py.agents.observations import Spent
from golutra_py.protocol import budgets, tasks
from golutra_py.protocol.budgets import Ceiling, parse_ceiling
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from tests.board.conftest import project

__all__ = ["project"]


async def set_budget(office, text, task_id=None):
    request = budgets.SetBudget(workspace_id=office.workspace_id, task_id=task_id, ceiling=parse_ceiling(text))
    budget = await office.call(request)
    await office.rest()
    return budget


async def spend(office, name, key, tokens=10, cost=None):
    office.runner(name).report(Spent(key, "unheard-of", tokens, 0, 0, cost=cost))
    await office.rest()


@pytest.mark.parametrize(
    ("text", "amount", "unit"),
    [
        *((text, 5, "dollars") for text in ("$5", "5usd", " 5 USD ", "5$", "$5.00", "5 dollars")),
        *((text, 1_500_000, "tokens") for text in ("1.5M", "1500k tokens", "1,500,000 Tokens")),
        ("$0.0025", 0.0025, "dollars"),
    ],
)
def test_an_amount_is_read_as_people_type_it(text, amount, unit):
    ceiling = parse_ceiling(text)
    assert ceiling == Ceiling(amount=amount, unit=unit) == parse_ceiling(ceiling.worded())


@pytest.mark.parametrize("text", ["5", "$0", "-5usd", "$1,5", "nan usd", "$5k", "0.1 tokens", "9" * 400 + "k"])
def test_an_amount_that_is_unclear_is_refused(text):
    with pytest.raises(RefusedError, match="A budget is an amount"):
        parse_ceiling(text)


async def test_a_workspace_stops_at_its_budget_until_more_is_allowed(office):
    ada, bob, shell = await office.add("ada"), await office.add("bob"), await office.add("sh", cli="shell")
    await spend(office, "ada", "before", cost=100)
    await set_budget(office, "$1")
    await spend(office, "ada", "call", cost=0.5)
    await spend(office, "ada", "call", cost=0.75)  # the CLI corrects its figure
    await office.send("ada", "one")
    await spend(office, "bob", "call", cost=0.25)
    held = await office.send("ada", "two")
    await office.send("bob", "three")
    await office.send("sh", "ls")
    member, delivery = office.member("ada"), office.delivery(held)
    assert (len(ada.prompts), len(bob.prompts), shell.prompts) == (1, 0, ["ls"])
    assert (member.status, member.detail) == ("needs_you", Phrase.OVER_BUDGET.code(spent="$1.00", ceiling="$1.00"))
    assert (delivery.over_budget, delivery.actions) == (True, ["send", "cancel"])

    await office.control_delivery(held, "send")
    assert (len(ada.prompts), len(bob.prompts), office.member("ada").status) == (2, 1, "online")
    await spend(office, "bob", "more", cost=2)
    await office.control("bob", "remove")
    await office.kill()
    office.open()
    await office.send("ada", "four")
    assert office.runner("ada").prompts == []
    assert (await set_budget(office, "$3")).spent == 2
    assert len(office.runner("ada").prompts) == 1


async def test_a_call_without_a_price_stops_a_budget_in_dollars_and_not_one_in_tokens(office):
    await office.add("ada")
    await set_budget(office, "$1")
    await spend(office, "ada", "call")
    held = await office.send("ada", "one")
    assert office.delivery(held).reason == Phrase.UNPRICED.code()
    assert (await set_budget(office, "1k")).spent == 10
    assert office.delivery(held).state == "answered"


async def test_a_tasks_budget_holds_its_next_turn_and_no_other_work(project):
    office = project.office
    bob = await office.add("bob")
    project.does("ada", None, {"broken": None}, {})
    spec = tasks.TaskSpec(title="Try", member_ids=[office.member("ada").id])
    request = tasks.AddTask(workspace_id=office.workspace_id, spec=spec, budget=parse_ceiling("1k"), env=project.env)
    task = await office.call(request)
    await project.has_prompts(1)
    project.ada.write("broken", "")
    project.ada.write("x.txt", "x")
    await spend(office, "ada", "call", tokens=1200)
    office.runner("ada").finish("Done.")
    await office.until(lambda: office.member("ada").status == "needs_you")
    await office.send("bob", "hello")
    assert str(office.member("ada").detail).startswith("Task 1 has spent 1,200 tokens of its budget of 1,000 tokens.")
    assert (len(project.prompts()), len(bob.prompts)) == (1, 1)
    await set_budget(office, "off", task.id)
    await project.reaches(task.id, "review")
    await set_budget(office, "1k", task.id)
    await spend(office, "ada", "late", tokens=1200)
    assert office.delivery(await office.send("ada", "One more thing.")).over_budget


async def test_a_hand_off_that_a_tasks_budget_holds_lets_other_messages_pass(project):
    office = project.office
    await office.add("bob")
    project.does("ada", None)
    await set_budget(office, "1k", await project.add_task("Try", "ada"))
    await project.has_prompts(1)
    await spend(office, "ada", "call", tokens=1200)
    office.runner("ada").finish("@bob look")
    await office.until(lambda: office.member("bob").status == "needs_you")
    message = await office.send("bob", "unrelated")
    assert (office.delivery(message).state, office.member("bob").status) == ("answered", "needs_you")
