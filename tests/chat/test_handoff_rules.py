"""How work passes between agents, and how the answers come back."""

from golutra_py.agents.observations import Outcome
from golutra_py.protocol import requests
from golutra_py.protocol.models import Step
from golutra_py.protocol.phrases import Phrase
from tests.rig.scripted_runner import in_order


async def test_an_answer_travels_back_up_the_chain(office):
    """The worked example in `chat/handoffs.py`."""
    await office.add("ada", in_order("@bob look", "Done"))
    await office.add("bob", in_order("@cy test", "Fixed"))
    await office.add("cy", "It passes")
    await office.send("#general", "@ada Fix it")
    assert office.flow("#general") == [
        ("ann", "@ada Fix it", "ada answered"),
        ("ada", "@bob look", "bob answered"),
        ("bob", "@cy test", "cy answered"),
        ("cy", "It passes", "bob answered"),
        ("bob", "Fixed", "ada answered"),
        ("ada", "Done"),
    ]
    rows = [office.store.deliveries.get(number) for number in range(1, 6)]
    assert [(row.debt_id, row.returns) for row in rows] == [(None, []), (1, []), (2, []), (2, [3]), (1, [2])]
    assert office.store.chains.get(rows[0].chain_id).used == 4


async def test_several_answers_return_together_with_any_failure(office):
    ada = await office.add("ada", in_order("@bob @cy go", "Done"))
    bob, _ = await office.add("bob", None), await office.add("cy", "cy's part")
    await office.send("#general", "@ada go")
    assert len(ada.prompts) == 1
    bob.finish(outcome=Outcome.ERROR, detail="overloaded")
    await office.rest()
    assert ada.prompts[1] == (
        f"[golutra-py]: bob gave no answer. {Phrase.API_ERROR}\noverloaded\n\n[cy in #general]: cy's part"
    )


async def test_a_ring_pauses_at_the_budget_and_continues_on_request(office):
    for name, other in (("ada", "bob"), ("bob", "cy"), ("cy", "ada")):
        await office.add(name, f"@{other} on")
    await office.send("#general", "@ada go")
    messages = office.history("#general")
    assert [one.deliveries[0].state for one in messages[1:]] == ["answered"] * 12 + ["skipped"]
    paused = messages[-1].deliveries[0]
    assert paused.reason == Phrase.BUDGET.code()
    await office.control_delivery(messages[-1], "send")
    assert len(office.history("#general")) == len(messages) + 12


async def test_after_stop_all_a_turn_that_ends_anyway_hands_nothing_on(office):
    ada, bob = await office.add("ada", None), await office.add("bob")
    ada.interrupt = lambda: ada.finish("@bob delete the branch")
    await office.send("#general", "@ada go")
    waiting = await office.send("ada", "later")
    await office.call(requests.StopAll(workspace_id=office.workspace_id))
    await office.rest()
    assert office.flow("#general")[1] == ("ada", "@bob delete the branch", "bob cancelled")
    assert (bob.prompts, office.delivery(waiting).reason) == ([], Phrase.STOPPED_ALL.code())


async def test_an_asker_hears_that_a_teammate_is_not_to_be_disturbed(office):
    ada = await office.add("ada", in_order("@bob go", "Alone then"))
    await office.add("bob")
    await office.call(requests.SetDnd(member_id=office.member("bob").id, on=True))
    await office.send("#general", "@ada go")
    assert ada.prompts[1].endswith(f"bob gave no answer. {Phrase.DO_NOT_DISTURB}")
    assert office.history("#general")[2].notice == Phrase.NO_ANSWERS.code()


async def test_nobody_waits_for_a_member_that_is_removed(office):
    ada = await office.add("ada", in_order("@bob @cy go", "Done"))
    await office.add("bob", None)
    await office.add("cy", "cy's part")
    await office.send("#general", "@ada go")
    await office.control("bob", "remove")
    assert f"bob gave no answer. {Phrase.STOPPED}" in ada.prompts[1]
    assert not any(message.streaming for message in office.history("#general"))


async def test_a_failed_ask_that_is_sent_again_still_returns_its_answer(office):
    ada = await office.add("ada", in_order("@bob go", "Pity", "Thanks"))
    bob = await office.add("bob", in_order(None, "Second try"))
    await office.send("#general", "@ada go")
    bob.finish(outcome=Outcome.ERROR)
    await office.rest()
    await office.control_delivery(office.history("#general")[1], "send")
    assert ada.prompts[2] == "[bob in #general]: Second try"


async def test_a_reply_that_repeats_a_post_is_shown_and_handed_on_once(office):
    ada, bob = await office.add("ada", in_order(None, "Done")), await office.add("bob", None)
    asked = await office.send("#general", "@ada go")
    await office.send("#general", "@bob  look", by="ada")
    ada.finish("@bob look")
    await office.rest()
    post = office.history("#general")[1]
    assert [row[:2] for row in office.flow("#general")] == [("ann", "@ada go"), ("ada", "@bob look"), ("bob", "")]
    assert (post.reply_to, len(bob.prompts)) == (asked.id, 1)
    assert office.store.turns.last_of(office.member("ada").id).reply_id == post.id


async def test_a_line_in_an_earlier_remark_hands_on_once_and_is_found_by_search(office):
    ada, bob = await office.add("ada", in_order(None, "Done")), await office.add("bob")
    await office.send("#general", "@ada go")
    remarks = [Step(kind="remark", text=text) for text in ("Looking.", "@bob check the lexer", "@bob and quickly")]
    ada.finish("I have asked.", steps=[*remarks, Step(kind="tool", text="@bob is no line of hers")])
    await office.rest()
    (prompt,) = bob.prompts
    assert prompt.startswith("[ada in #general]: @bob check the lexer\n\n@bob and quickly\n\nI have asked.\n\n")
    (found,) = await office.call(requests.SearchMessages(workspace_id=office.workspace_id, query="lexer"))
    assert found.text == "I have asked."


async def test_an_answer_does_not_return_to_a_shell_that_asked(office):
    shell = await office.add("sh", cli="shell")
    await office.add("ada", "rm -r build")
    await office.send("ada", "What should I run?", by="sh")
    assert office.flow("ada") == [("sh", "What should I run?", "ada answered"), ("ada", "rm -r build")]
    assert shell.prompts == []
