"""The budgets of a workspace and of a task."""

from golutra_py.gui.board.dialog import TaskDialog
from golutra_py.gui.usage.budget import BudgetDialog
from golutra_py.gui.usage.page import UsagePage
from golutra_py.protocol.budgets import Ceiling, GetBudget, SetBudget
from tests.gui.board.crew import Crew, open_board
from tests.gui.driving import (
    accept,
    click,
    controls,
    dialog_of,
    member_named,
    press,
    refusal,
    show_chat,
    texts,
    until,
    write,
)


async def budget_dialog():
    dialog = await dialog_of(BudgetDialog)
    await until(dialog.action_button.isEnabled)
    return dialog


async def test_the_workspaces_budget_is_set_shown_on_the_usage_page_and_removed(bare_world, window):
    window.commands["budget"].trigger()
    dialog = await budget_dialog()
    dialog.ceiling.setText("plenty")
    assert "plenty is none of these" in await refusal(dialog)
    await accept("5usd", dialog)

    window.commands["usage"].trigger()
    page = await dialog_of(UsagePage)
    await until(lambda: page.budget.spent.text() == "$0.00 spent of a budget of $5.00")
    click(page.budget.button)
    dialog = await budget_dialog()
    assert dialog.ceiling.text() == "$5.00"
    await accept("", dialog)
    await until(lambda: page.budget.button.text() == "Set a budget…")
    assert bare_world.call(GetBudget(workspace_id=window.mirror.workspace.id)) is None
    bare_world.call(SetBudget(workspace_id=window.mirror.workspace.id, ceiling=Ceiling(amount=9, unit="tokens")))
    await until(lambda: page.budget.spent.text() == "0 tokens spent of a budget of 9 tokens")
    page.reject()


async def test_a_task_is_added_with_a_budget_which_its_page_changes(bare_world, windows):
    Crew(bare_world)
    window = await windows(bare_world)
    page = await open_board(window)
    window.commands["new_task"].trigger()
    dialog = await dialog_of(TaskDialog)
    dialog.title.setText("Count")
    dialog.budget.setText("200k")
    await accept(dialog=dialog)
    (task_id,) = await until(lambda: window.board.tasks.by_id)
    page.open_task(task_id)
    await until(lambda: page.details.budget.spent.text() == "0 tokens spent of a budget of 200,000 tokens")
    window.commands["task_budget"].trigger()
    await accept("$2", await budget_dialog())
    await until(lambda: page.details.budget.spent.text() == "$0.00 spent of a budget of $2.00")
    assert bare_world.call(GetBudget(workspace_id=window.mirror.workspace.id)) is None


async def test_a_message_behind_a_budget_offers_as_much_again_and_a_change(world, windows):
    world.add("ada", "pi")
    world.call(SetBudget(workspace_id=world.team().workspace.id, ceiling=Ceiling(amount=1, unit="tokens")))
    window = await windows(world)
    await show_chat(window, "ada")
    write(window, world.script("First."))
    await until(lambda: "First." in texts(window) and not member_named(window, "ada").busy)
    write(window, world.script("Second."))
    await until(lambda: "Allow as much again" in controls(window.chat.transcript))
    assert not {"Open terminal", "Retry"} & controls(window.chat.transcript).keys()
    await press(window, "Allow as much again")
    await until(lambda: "Second." in texts(window) and not member_named(window, "ada").busy)
    write(window, world.script("Third."))
    await press(window, "Change the budget…")
    await accept("2M tokens", await budget_dialog())
    await until(lambda: "Third." in texts(window))
