"""Plans: shown whole, sent back and approved from cards."""

import json
import re

import pytest

from golutra_py.protocol.phrases import Phrase
from tests.e2e.chatting import effects
from tests.e2e.clis import LONG_PLAN, call, options
from tests.e2e.set_ups import asking, having, on


def ask_for_a_plan(chat, *steps):
    """Go into plan mode as this CLI's users do, and have the model write the plan and take these steps."""
    plans = chat.cli.plans
    match chat.cli.name:
        case "copilot":
            return chat.post(f"/plan {chat.world.script(*steps)}", command=True)
        case "qwen":
            assert "Enabled plan mode" in chat.command("/plan")
            return chat.send(*steps)
        case "claude":
            chat.ask(call("EnterPlanMode"), "Planning.")
        case "gemini":
            assert "Switched to Plan Mode." in chat.command("/plan")
            chat.ask("Planning.")
        case "opencode":
            chat.keys("Tab")
            chat.until_shown("Plan · ")
            chat.ask("Planning.")
    file = chat.world.home / re.findall(plans.file, chat.last_call.body)[-1] / plans.file_name
    message = chat.send(chat.cli.write(str(file), LONG_PLAN), *steps)
    if plans.asks_to_write:
        chat.answer("Allow once")
    return message


@on(asking(*having("plans")))
def test_a_plan_is_shown_whole_sent_back_and_approved(chat):
    plans, building = chat.cli.plans, [] if chat.cli.plans.approval_prompt else ["Building."]
    if plans.approval_prompt:
        chat.world.model.scripts[plans.approval_prompt] = [{"text": "Building."}]
    if plans.feedback_is_a_result:
        message, feedback = ask_for_a_plan(chat, plans.propose, plans.propose, *building), "Fewer steps."
    else:
        message, feedback = ask_for_a_plan(chat, plans.propose), chat.world.script(plans.propose, *building)

    first = chat.card(Phrase.PLAN)
    assert first.text == (LONG_PLAN.strip() if plans.trims else LONG_PLAN)
    assert plans.effects in (None, effects(first))
    chat.pick(first, plans.no, words=feedback)
    if plans.feedback_is_a_result:
        chat.until(lambda: feedback in chat.last_result())
    if plans.feedback_ends_the_turn:
        chat.ending(message)

    chat.pick(chat.card(Phrase.PLAN), plans.yes)
    chat.until(lambda: chat.said()[-1:] == ["Building."])
    chat.world.until_status(chat.name, "online")
    assert plans.approval in chat.last_result()
    if plans.builds_in_the_reply:
        assert chat.reply_to(message).text == "Building."


# Codex proposes a plan in its reply, and asks questions only while it plans.


def proposal(plan):
    return f"Here it is.\n<proposed_plan>\n{plan}\n</proposed_plan>"


@on(asking("codex"), core=["codex"])
def test_questions_and_a_plan_are_answered_from_cards_and_the_work_replies_where_it_was_asked_for(chat):
    world, long_plan = chat.world, LONG_PLAN.strip()
    chat.command("/plan")
    colours = options("Red", "Blue")
    questions = [{"id": name, "header": name, "question": f"Which {name}?", "options": colours} for name in "AB"]
    key = world.script(call("request_user_input", questions=questions), proposal("Too short."))
    message = world.send("#general", f"@ada {key}")

    first = chat.answer(1)
    assert (first.kind.phrase, first.text, first.number, first.count) == (Phrase.QUESTION, "Which A?", 1, 2)
    assert [option.description for option in first.options] == ["About Red", "About Blue", ""]
    assert chat.answer(2, words="Green, 绿色").number == 2

    draft = chat.card(Phrase.PLAN)
    answers = json.loads(json.loads(chat.last_call.history[-1][1]))["answers"]
    assert (answers["A"]["answers"], answers["B"]["answers"][-1]) == (["Blue"], "user_note: Green, 绿色")
    assert (draft.text, effects(draft)) == ("Too short.", ["once", "always", "refuse"])
    chat.pick(draft, 2, words=world.script(proposal(long_plan)))

    plan = chat.card(Phrase.PLAN, long_plan)
    assert (plan.text, plan.conversation_id) == (long_plan, message.conversation_id)
    failing = {"tool": "exec", "args": 'text(await tools.exec_command({cmd: "echo 1 failed; exit 1"}))'}
    world.model.scripts["Implement the plan."] = [failing, {"text": "Built."}]
    chat.pick(plan, 0)
    reply = chat.reply_to(message)
    assert (reply.text, reply.steps[-1].status, reply.steps[-1].output) == ("Built.", "failed", "1 failed\n")
    assert f"Here it is.\n\n{long_plan}" in [step.text for step in reply.steps]
    assert "Implement the plan." not in [one.text for one in chat.news()]


@pytest.mark.parametrize(("choice", "last_words"), [(2, "Here it is.\n\nWait."), (1, "Afresh.")], ids=["left", "built"])
@on(asking("codex"))
def test_a_plan_can_be_built_in_a_new_conversation_or_left(chat, choice, last_words):
    chat.control("stop")
    chat.world.model.scripts["Read the approved plan"] = [{"text": "Afresh."}]
    chat.ask("Up.")
    if "Plan mode (" not in chat.screen:
        chat.command("/plan")
    message = chat.send(proposal("Wait."))
    chat.answer(choice)
    assert chat.reply_to(message).text == last_words
