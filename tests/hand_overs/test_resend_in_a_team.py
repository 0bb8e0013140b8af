"""A resend beside other work: merges, hand-offs, retries and work in the background."""

import pytest

from golutra_py.agents.reports import JobStarted
from golutra_py.protocol import hand_overs, tasks
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import BackgroundJob
from golutra_py.protocol.phrases import Phrase
from tests.board.conftest import project
from tests.hand_overs.moves import bring_back, echo, reach_limit, resend, talk, words

__all__ = ["project"]


async def lasting(office, message):
    return [code.phrase for code in (await office.call(hand_overs.PlanRewind(message_id=message.id))).lasting]


def asks_bob(prompt):
    return "@bob find the port" if "start" in prompt.partition("\n")[0] else "ok"


@pytest.mark.parametrize("as_task", [False, True])
async def test_merged_work_is_not_deleted_by_the_next_merge(project, as_task):
    office = project.office
    project.does("ada", *[{}] * as_task, {"feature.txt": "f"}, {"other.txt": "o"})
    message = await office.send("ada", "hello")
    await project.has_prompts(1)
    if as_task:
        task = await project.reaches(await project.add_task("Feature", "ada"), "review")
        await project.act(tasks.AcceptTask, task.id)
    else:
        await project.merge(message="Feature")
    assert Phrase.STAYS_MERGED in await lasting(office, message)
    await resend(office, message, "hi")
    await project.has_prompts(2 + as_task)
    await project.merge(message="Other")
    assert [(office.project / name).exists() for name in ("feature.txt", "other.txt")] == [True, True]


async def test_the_answer_to_a_hand_off_that_stays_is_given_again(office):
    ada, bob = await office.add("ada", asks_bob), await office.add("bob", None)
    await office.send("ada", "start")
    message = await office.send("ada", "typo")
    bob.finish("The port is 4711.")
    await office.rest()
    await resend(office, message, "right")
    assert [prompt.partition("\n")[0] for prompt in ada.prompts[3:]] == ["[bob]: The port is 4711.", "[ann]: right"]


async def test_a_dropped_hand_off_does_not_come_back_as_a_new_request(office):
    ada, bob = await office.add("ada", asks_bob), await office.add("bob", None)
    await resend(office, await office.send("#general", "@ada start"), "@ada never mind")
    bob.finish("@ada it is 4711, go on with it")
    await office.rest()
    assert len(ada.prompts) == 2


async def test_a_member_that_works_on_an_unrelated_hand_off_is_not_interrupted(office):
    await office.add("ada", asks_bob)
    bob = await office.add("bob")
    message = await office.send("bob", "hello")
    bob.answers = lambda prompt: None
    await office.send("ada", "start")
    with pytest.raises(RefusedError, match="bob is working on a hand-off"):
        await resend(office, message, "hi")
    assert office.member("bob").busy


async def test_the_end_of_background_work_and_of_an_unfinished_turn_is_said_first(office):
    ada = await office.add("ada", None)
    await office.send("ada", "research")
    ada.report(JobStarted(BackgroundJob(id="job", kind="agent", description="Research")))
    ada.finish("Started.")
    assert await lasting(office, await office.send("ada", "typo")) == [Phrase.STAYS_UNFINISHED, Phrase.ENDS_BACKGROUND]


async def test_bringing_back_folds_a_replacement_that_went_to_another_member(repo):
    office = repo.office
    await repo.add("bob")
    await repo.begin(to="#general", text="@ada write it")
    repo.write({"ada.txt": "a"})
    await repo.end()
    await resend(office, office.history("#general")[0], "@bob write it")
    await office.until(lambda: office.runner("bob").prompts)
    repo.write({"bob.txt": "b"})
    await repo.end("bob")
    for name in ("ada", "bob"):
        await bring_back(office, "#general")
        assert words(office, "#general") == [f"@{name} write it", "Done."]
        assert sorted(repo.files()) == sorted(["a.txt", f"{name}.txt", "src/b.txt"])


async def test_changes_that_a_resend_found_gone_do_not_come_back(repo):
    await repo.turn({"new.txt": "new"})
    repo.write({"new.txt": None})
    await resend(repo.office, repo.office.history("ada")[0], "Otherwise.")
    await repo.end()
    await bring_back(repo.office)
    assert "new.txt" not in repo.files()


async def test_an_earlier_message_that_was_retried_later_stays(office):
    ada = await office.add("ada", None)
    first = await office.send("ada", "big task")
    await reach_limit(office, text="half")
    ada.answers = echo
    second = await office.send("ada", "there?")
    await office.control_delivery(first, "send")
    await resend(office, second, "hello")
    assert words(office) == ["big task", "half", "hello", "re hello"]


async def test_a_message_that_never_got_a_turn_takes_the_later_ones_with_it(office):
    await office.add("ada", echo)
    office.engine.teams.set_dnd(office.member("ada").id, True)
    skipped = await office.send("ada", "one")
    office.engine.teams.set_dnd(office.member("ada").id, False)
    await talk(office, "two")
    await resend(office, skipped, "un")
    assert words(office) == ["un", "re un"]
