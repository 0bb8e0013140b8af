"""The one list of what needs the user."""

import time
from dataclasses import replace

import pytest

from golutra_py.agents.observations import Outcome, QuestionKind, ShownQuestion, Spent
from golutra_py.chat.questions import closing_question
from golutra_py.protocol import attention, budgets, requests, tasks
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.models import Option
from tests.rig.scripted_runner import BUSY, READY, in_order


async def listed(office):
    await office.rest()
    return await office.call(attention.ListAttention())


async def act(office, entry, action):
    await office.call(attention.ActOnAttention(key=entry.key, action=action))
    await office.rest()


async def restart(office):
    await office.kill()
    office.open()
    await office.rest()


def asking(text):
    question = ShownQuestion(QuestionKind.PERMISSION, text, options=(Option(label="Yes"), Option(label="No")))
    return replace(BUSY, question=question, question_id=text, obstacle=QuestionKind.PERMISSION.code())


@pytest.mark.parametrize(
    "text",
    [
        "Which database do you use?",
        "I found two ways.\n\n**Should I keep the old API?**",
        "Do you want A or B? I will wait for your answer.",
        "Both would work. I will wait for your answer.",
        "Which one?\n\n1. SQLite\n2. Postgres",
        "Please confirm before I delete these:\n\n- a.txt\n\n- b.txt",
        "Shall I run this?\n\n```sh\nrm -rf build\n```",
        "Let me know which you prefer.\r\n",
        "Should I use Postgres, or something else?",
        "Shall I deploy this to https://staging.example.com?",
        "Which do you want?\n\n1. SQLite\n2. Postgres\n\nI recommend 1.",
        "Which do you want?\n\n1. **SQLite**\n\n   One file.\n\n2. **Postgres**\n\n   Needs a server.",
        "I have two questions:\n\n1. Which database?\n2. On what port?",
        "I'll wait for confirmation before deleting anything.",
        "Let me know if you want me to proceed with the migration.",
        "Reply with yes and I will drop the table.",
        "Should I go ahead?🙂",
        "<p>Should I go ahead?</p>",
        "用 Postgres 还是 SQLite，或者你还有其他想法？",
        "要用哪个数据库？",
        "两种都可以，请确认。",
    ],
)
def test_a_reply_that_ends_by_asking_is_a_question(text):
    assert closing_question(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Done.",
        "Why did it fail? A missing import.\n\nI have fixed it, and the tests pass.",
        "Done. Let me know if you need more.",
        "Done. Is there anything else?",
        "Hello! How can I help you today?",
        "The pattern is now `colou?r?`",
        "See https://example.org/find?what=it",
        "All merged. I don't need you to do anything.",
        "All done; nothing is waiting on you.",
        "The cause? A missing import. Fixed, and the tests pass.",
        "Done. Any other questions?",
        "Done. Let me know what you think.",
        "Added the FAQ:\n\n- How do I install it?\n- How do I log in?",
        "The dialog now says 'Are you sure? This cannot be undone.'",
        'The dialog now says "Are you sure?"',
        "It prints:\n\n```\nContinue?\n```",
        "You wrote:\n> Is it done?",
        "已完成。还有什么需要吗？",
    ],
)
def test_other_replies_are_none(text):
    assert closing_question(text) == ""


async def test_a_question_waits_over_a_restart_and_other_turns_until_it_is_answered_in_place(office):
    await office.add("ada", in_order("I looked.\n\nWhich one?", "Sure."))
    await office.add("bob", in_order("@ada hello", "Fine."))
    await office.send("#general", "@ada go")
    (entry,) = await listed(office)
    assert (entry.kind, entry.text.detail, office.member("ada").status) == ("question", "Which one?", "needs_you")
    await office.send("bob", "go")
    await restart(office)
    assert [(one.key, one.since) for one in await listed(office)] == [(entry.key, entry.since)]

    reply = attention.ReplyToAttention(key=entry.key, text="The first, as @bob says.")
    await office.call(reply)
    with pytest.raises(NotFoundError, match="no longer waits"):
        await office.call(reply)
    assert (await listed(office), office.member("ada").status, office.runner("bob").prompts) == ([], "online", [])
    assert office.flow("#general")[-2] == ("ann", "The first, as @bob says.", "ada answered")


@pytest.mark.parametrize("how", ["dismissed", "written to", "cleared"])
async def test_a_question_leaves_and_the_dot_is_green_again(office, how):
    await office.add("ada", in_order("Which one?", "Done."))
    await office.send("ada", "go")
    if how == "dismissed":
        await act(office, (await listed(office))[0], "dismiss")
    elif how == "cleared":
        await office.call(requests.ClearConversation(conversation_id=office.conversation("ada").id))
    else:
        await office.send("ada", "That one.")
    assert (await listed(office), office.member("ada").status) == ([], "online")


async def test_a_question_to_a_teammate_or_in_a_task_is_not_the_users(project):
    office = project.office
    await office.add("bob", in_order("@cy is it so?", "It is."))
    await office.add("cy", "What do you mean?")
    await office.send("bob", "go")
    office.runner("ada").answers = lambda prompt: "Which file?"
    await project.reaches(await project.add_task("Vague", "ada"), "review")
    assert [one.kind for one in await listed(office)] == ["task"]


async def test_a_limit_waits_until_the_user_has_chosen_a_way(office):
    ada = await office.add("ada", None)
    message = await office.send("ada", "go")
    ada.finish(outcome=Outcome.LIMIT, resets_at=time.time() + 3600)
    (entry,) = await listed(office)
    assert (entry.kind, entry.message_id, office.member("ada").status) == ("limit", message.id, "needs_you")
    assert entry.actions == ["continue_with", "resume_at_reset", "send", "dismiss"]
    digest = await office.call(attention.GetDigest(seconds=60))
    assert (len(digest.waiting), digest.failed) == (1, [])
    await act(office, entry, "resume_at_reset")
    assert (await listed(office), office.delivery(message).state) == ([], "queued")


async def test_a_sign_in_a_budget_and_a_paused_chain_are_listed_and_go_on_from_there(office):
    office.configure(handoff_budget=1)
    ada, cy = await office.add("ada", None), await office.add("cy", in_order("@dan go", "Done."))
    await office.add("dan")
    await office.send("ada", "go")
    ada.finish(outcome=Outcome.SIGNED_OUT)
    await office.send("cy", "go")
    await office.call(budgets.SetBudget(workspace_id=office.workspace_id, ceiling=budgets.parse_ceiling("1k")))
    cy.report(Spent("call", "model", 2000, 0, 0, cost=1))
    await office.send("dan", "more")
    entries = await listed(office)
    assert [(one.kind, one.member.name) for one in entries] == [("sign_in", "ada"), ("limit", "cy"), ("limit", "dan")]
    ada.answers = lambda prompt: "ok"
    for entry in reversed(entries):
        await act(office, entry, "send")
    await office.until(lambda: len(ada.prompts) == 2)
    assert (await listed(office), len(cy.prompts)) == ([], 2)


async def test_a_dismissed_card_stays_off_the_list_and_the_next_one_comes(office):
    ada = await office.add("ada", None)
    await office.send("ada", "go")
    ada.set_state(asking("rm a"))
    (first,) = await listed(office)
    ada.set_state(replace(asking("rm a"), question_id=""))
    assert [(one.key, one.since, one.actions) for one in await listed(office)] == [
        (first.key, first.since, ["answer", "dismiss"])
    ]
    with pytest.raises(RefusedError):
        await act(office, first, "send")
    await act(office, first, "dismiss")
    assert (await listed(office), office.member("ada").status) == ([], "needs_you")
    ada.set_state(asking("rm b"))
    assert [one.member.question.text for one in await listed(office)] == ["rm b"]
    ada.set_state(READY)
    assert (await listed(office), office.count("attention")) == ([], 0)


async def test_a_dismissed_task_stays_so_over_a_restart(project):
    project.does("ada", {"x.txt": "x"})
    await project.reaches(await project.add_task("Add x", "ada"), "review")
    (entry,) = await listed(project.office)
    assert entry.actions == ["review", "dismiss"]
    await act(project.office, entry, "dismiss")
    await project.restart_engine()
    assert await listed(project.office) == []


async def test_work_that_has_changed_since_it_was_shown_is_not_accepted(project):
    project.does("ada", {"x.txt": "x"})
    task = await project.reaches(await project.add_task("Add x", "ada"), "review")
    accept = tasks.AcceptTask(task_id=task.id, shown_commit=task.attempts[0].new_commit, env=project.env)
    project.ada.write("unseen.txt", "more")
    for _ in ("stale", "checked again"):
        with pytest.raises(RefusedError, match="has changed since you saw it"):
            await project.office.call(accept)
        checked = await project.office.call(tasks.CheckTask(task_id=task.id, env=project.env))
    done = await project.office.call(accept.model_copy(update={"shown_commit": checked.attempts[0].new_commit}))
    assert done.state == "done"


async def test_the_digest_has_what_was_merged_failed_waits_and_is_unmerged_with_the_cost(project):
    office = project.office
    await project.add("bob")
    cy = await office.add("cy", None)
    project.does("ada", {"x.txt": "x"}, *[{"broken": ""}] * 4)
    await project.reaches(await project.add_task("Add x", "ada", merge=True), "done")
    await project.reaches(await project.add_task("Break it", "ada"), "failed")
    project.bob.write("y.txt", "y\n")
    await project.merge("bob", message="Add y")
    failed = await office.send("cy", "go")
    cy.report(Spent("call", "model", 10, 1, 0, cost=0.25))
    cy.finish(outcome=Outcome.ERROR)
    await office.rest()
    await project.restart_engine()

    found = await office.call(attention.GetDigest(seconds=3600))
    assert [(one.member, one.text.name) for one in found.done] == [("bob", "work_merged"), ("ada", "task_merged")]
    assert [(one.message_id, one.task and one.task.id) for one in found.failed] == [(failed.id, None), (None, 2)]
    assert [one.task.id for one in (*found.waiting, *found.unmerged)] == [2, 2]
    assert (found.cost, found.unread > 0) == (0.25, True)
    await office.call(attention.MarkAllRead())
    later = await office.call(attention.GetDigest(seconds=0.001))
    assert (later.done, later.failed, len(later.waiting), later.cost, later.unread) == ([], [], 1, 0, 0)
    office.runner("cy").report(Spent("other", "unheard-of", 10, 1, 0))
    await office.rest()
    assert (await office.call(attention.GetDigest(seconds=3600))).cost is None


def test_a_question_is_shown_from_its_start_with_the_command_that_it_is_about():
    asked = "Shall I run this?\n\n```sh\nrm -rf build\n\nmake\n```"
    assert closing_question(f"I looked.\n\n{asked}") == asked
    assert closing_question("Which one?\n\n" + "- an option\n" * 500).startswith("Which one?")


async def test_each_of_two_messages_at_a_limit_comes_up_in_turn_and_a_question_stays_beside_them(office):
    ada = await office.add("ada", "Which one?")
    await office.add("bob", lambda prompt: "@ada look" if prompt.startswith("[ann]") else "ok")
    await office.send("ada", "go")
    (question,) = await listed(office)
    ada.answers = lambda prompt: None
    for _ in range(2):
        await office.send("bob", "ask ada")
    ada.set_state(asking("ls"))
    assert [(one.kind, bool(one.member.question)) for one in await listed(office)] == [
        ("question", False),
        ("card", True),
    ]
    for _ in range(2):
        ada.finish(outcome=Outcome.LIMIT, resets_at=time.time() + 3600)
        await office.rest()
    resumed = []
    while limits := [one for one in await listed(office) if one.kind == "limit"]:
        resumed += [one.delivery_id for one in limits]
        await act(office, limits[0], "resume_at_reset")
    assert len(set(resumed)) == len(resumed) == 2
    assert [(one.key, one.since) for one in await listed(office)] == [(question.key, question.since)]


async def test_a_limit_at_which_the_cli_still_stands_stays_dismissed(office):
    ada = await office.add("ada", None)
    await office.send("ada", "go")
    ada.finish(outcome=Outcome.LIMIT)
    ada.set_state(replace(READY, at_limit=True))
    await act(office, (await listed(office))[0], "dismiss")
    assert await listed(office) == []


async def test_a_message_that_was_written_while_the_member_asked_answers_it(office):
    ada = await office.add("ada", None)
    for text in ("go", "Use the first one."):
        await office.send("ada", text)
    for text in ("Which one?", "Done."):
        ada.finish(text)
        await office.rest()
    assert await listed(office) == []


async def test_a_later_dialog_with_the_same_words_is_another_entry(office):
    ada, keys = await office.add("ada", None), []
    for state in (asking("npm test"), BUSY, asking("npm test")):
        ada.set_state(state)
        keys += [one.key for one in await listed(office)]
    assert len(set(keys)) == 2


async def test_a_members_question_is_hidden_from_its_teammates(office):
    await office.add("ada", "Shall I use SECRET_PLAN?")
    await office.add("bob")
    await office.send("ada", "go")
    assert "SECRET_PLAN" not in repr(await office.call(requests.OpenWorkspace(path=str(office.project)), by="bob"))


async def test_the_digest_names_the_rival_whose_work_was_merged(project):
    await project.add("bob")
    project.does("ada", *[{"broken": ""}] * 4)
    project.does("bob", {"x.txt": "x"})
    task = await project.reaches(await project.add_task("Add x", "ada", "bob"), "review")
    await project.act(tasks.AcceptTask, task.id, "bob")
    assert [one.member for one in (await project.office.call(attention.GetDigest(seconds=600))).done] == ["bob"]
