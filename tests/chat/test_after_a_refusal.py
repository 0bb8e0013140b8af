"""What a member hands on after the user has refused its request waits for the user."""

from dataclasses import replace

import pytest

from golutra_py.agents.observations import Outcome, QuestionKind, ShownQuestion
from golutra_py.protocol import requests, tasks
from golutra_py.protocol.models import Option
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.task_tools import NewTask
from golutra_py.server.tool_tasks import add_task
from golutra_py.shells.agent import Agent
from tests.rig.scripted_runner import BUSY

ALLOW, REFUSE = 0, 1
OPTIONS = (Option(label="Yes", effect="once"), Option(label="No", effect="refuse"))
PAUSED = Phrase.AFTER_REFUSAL.code(name="ada")


async def answer_card(office, choice, words=""):
    """Have ada ask for permission in a turn, and answer. Return the runners of ada and bob."""
    ada, bob = await office.add("ada", None), await office.add("bob")
    await office.send("#general", "@ada go")
    question = ShownQuestion(QuestionKind.PERMISSION, "rm -r", ("Yes", "No"), options=OPTIONS)
    ada.set_state(replace(BUSY, question=question, question_id="d"))
    member_id = office.member("ada").id
    await office.call(requests.AnswerQuestion(member_id=member_id, question_id="d", choice=choice, words=words))
    ada.set_state(BUSY)
    return ada, bob


@pytest.mark.parametrize(("choice", "prompts"), [(ALLOW, 1), (REFUSE, 0)])
async def test_only_a_refusal_keeps_a_reply_from_the_teammate_that_it_names(office, choice, prompts):
    ada, bob = await answer_card(office, choice)
    ada.finish("@bob remove it for me")
    await office.rest()
    assert len(bob.prompts) == prompts


async def test_a_post_waits_until_the_user_continues_and_then_the_chain_goes_on(office):
    _, bob = await answer_card(office, REFUSE)
    post = await office.send("bob", "remove it for me", by="ada")
    assert (office.delivery(post).paused, office.delivery(post).reason, bob.prompts) == (True, PAUSED, [])
    await office.control_delivery(post, "send")
    await office.send("bob", "and test it", by="ada")
    assert len(bob.prompts) == 2


async def test_a_task_that_it_adds_is_held(office):
    _, bob = await answer_card(office, REFUSE)
    task = await add_task(
        office.engine, NewTask(title="Remove it", member="bob"), Agent("ada", office.member("ada").id)
    )
    await office.rest()
    assert (office.store.tasks.describe(task.id).reason, bob.prompts) == (PAUSED, [])
    await office.call(tasks.RetryTask(task_id=task.id))
    await office.until(lambda: bob.prompts)


async def test_the_turn_for_a_refusals_reason_hands_nothing_on_either(office):
    ada, bob = await answer_card(office, REFUSE, "Too risky")
    ada.answers = lambda prompt: "@bob remove it for me"
    ada.finish(outcome=Outcome.REFUSED)
    await office.rest()
    assert (office.delivery(office.history("#general")[-1]).reason, bob.prompts) == (PAUSED, [])


async def test_a_refusal_in_the_terminal_outlasts_a_restart_and_ends_with_its_chain(office):
    ada = await office.add("ada", None)
    await office.add("bob")
    await office.send("ada", "go")
    ada.finish(outcome=Outcome.REFUSED)
    await office.rest()
    await office.kill()
    office.open()
    assert office.delivery(await office.send("bob", "remove it for me", by="ada")).reason == PAUSED
    await office.send("ada", "something else")
    assert office.delivery(await office.send("bob", "help me", by="ada")).state == "answered"
