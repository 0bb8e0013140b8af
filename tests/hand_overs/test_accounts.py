"""Going on with another CLI or account: at the user's word, or at a usage limit."""

import time
from dataclasses import replace

import pytest

from golutra_py.members.accounts import on_account
from golutra_py.members.earlier_turns import BUDGET_CHARS
from golutra_py.members.prompts import AFTER_A_HAND_OVER
from golutra_py.protocol import hand_overs, requests, tasks, team_tools
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import MemberSpec, Profile, Step
from golutra_py.protocol.phrases import Phrase
from golutra_py.server import tool_team
from golutra_py.shells.agent import Agent
from tests.board.conftest import project
from tests.hand_overs.moves import change, echo, lines, reach_limit, talk
from tests.rig.scripted_runner import BUSY

__all__ = ["project"]


def save_profiles(office):
    office.store.profiles.save(Profile(name="home", cli="claude", own_home=True))
    office.store.profiles.save(Profile(name="key", cli="claude", key_variable="HOME"))


async def continue_with(office, message=None, **account):
    delivery_id = message and office.delivery(message).id
    account = hand_overs.Account(**account)
    await office.call(
        hand_overs.ContinueWith(member_id=office.member("ada").id, account=account, delivery_id=delivery_id)
    )
    await office.rest()


@pytest.mark.parametrize(
    ("fields", "resumes"), [({"cli": "codex"}, False), ({"profile": "home"}, False), ({"profile": "key"}, True)]
)
async def test_a_change_waits_for_the_turn_and_resumes_only_where_that_is_exact(office, fields, resumes):
    save_profiles(office)
    ada = await office.add("ada", echo)
    await talk(office, "one")
    ada.answers = lambda prompt: None
    await office.send("ada", "two")
    await change(office, **fields)
    await office.send("ada", "three")
    assert len(ada.launches) == 1
    ada.finish("re two")
    await office.until(lambda: len(ada.prompts) == 3)
    assert (ada.launches[-1].session_id, "You answered: re two" in ada.prompts[-1]) == (
        ("first", False) if resumes else (None, True)
    )
    assert ["resumes its own conversation" in line for line in lines(office)] == [resumes]


async def test_a_change_that_is_taken_back_before_any_turn_loses_nothing(office):
    ada = await office.add("ada", echo)
    await talk(office, "one")
    await change(office, cli="codex")
    await change(office, cli="claude")
    await office.send("ada", "two")
    assert (ada.launches[-1].session_id, ada.prompts[-1]) == ("first", "[ann]: two")


async def test_a_long_conversation_gives_its_first_and_latest_turns_whole_and_a_tool_reads_all(office):
    ada = await office.add("ada", echo)
    texts = [f"<{number}>{'x' * (40_000 if number == 5 else 2000)}" for number in range(30)]
    await talk(office, *texts)
    await change(office, cli="codex")
    await office.send("ada", "next")
    given = [number for number, text in enumerate(texts) if f"> ann: {text}\n" in ada.prompts[-1]]
    assert (given, len(ada.prompts[-1]) < BUDGET_CHARS + 3000) == ([0, *range(20, 30)], True)
    assert f"11 of 30.\n{Phrase.LEFT_BEHIND_AND_MORE}" in lines(office)[0]

    read, where, agent = "", team_tools.ReadEarlierTurns(), Agent("ada", office.member("ada").id)
    while where:
        page = await tool_team.read_earlier_turns(office.engine, where, agent)
        read += page.text.removesuffix("\n")
        where = page.next_up_to and team_tools.ReadEarlierTurns(up_to=page.next_up_to, offset=page.next_offset)
    assert [read.count(f"<{number}>") for number in range(30)] == [2] * 30
    assert read.count("x") == 2 * "".join(texts).count("x") + 2  # with those of "next"


async def test_a_fallback_goes_on_with_what_was_cut_off_and_the_asker_gets_one_answer(office):
    lead = await office.add("lead", lambda prompt: "@ada do it" if prompt.startswith("[ann]") else "fine")
    await office.add("bob", cli="codex", model="gpt", approval="never")
    ada = await office.add("ada", None, fallback="BOB", approval="ask")
    await office.send("lead", "start")
    await reach_limit(office, steps=[Step(kind="tool", tool="Bash", text="make half", status="ok")])
    spec, prompt = office.member("ada").spec, ada.prompts[-1]
    assert (spec.cli, spec.model, spec.approval, len(lead.prompts)) == ("codex", "gpt", "ask", 1)
    assert prompt.startswith(f"[lead]: @ada do it\n\n[golutra-py]: {AFTER_A_HAND_OVER}")
    assert "You used Bash: make half" in prompt
    ada.finish("All done.")
    await office.rest()
    assert [prompt.partition("\n")[0] for prompt in lead.prompts] == ["[ann]: start", "[ada]: All done."]
    assert lines(office)[0].endswith("ada reached a usage limit, and now uses the account of bob.")


async def test_fallbacks_never_go_round_in_a_circle(office):
    ada = await office.add("ada", None)
    await office.add("twin", fallback="ada")
    await office.add("cy", cli="pi", fallback="twin")
    await office.add("bob", cli="codex", fallback="cy")
    await change(office, fallback="bob")
    message, seen = await office.send("ada", "go"), []
    while office.delivery(message).state != "failed":
        seen.append(office.member("ada").cli)
        await reach_limit(office)
    assert (seen, len(ada.prompts), office.delivery(message).at_limit) == (["claude", "codex", "pi"], 3, True)


async def test_a_fallback_follows_a_new_name_and_goes_with_its_member(office):
    await office.add("bob", cli="codex")
    await office.add("sh", cli="shell")
    await office.add("ada", fallback="bob")
    for name in ("ada", "sh", "nobody"):
        with pytest.raises(RefusedError, match="A fallback is another agent"):
            await change(office, fallback=name)
    await change(office, "bob", name="rob")
    assert office.member("ada").spec.fallback == "rob"
    assert "format = 4" in await office.call(requests.ExportTeam(workspace_id=office.workspace_id))
    await office.control("rob", "remove")
    assert office.member("ada").spec.fallback == ""


@pytest.mark.parametrize(
    ("own", "cli", "is_confined", "approval"),
    [
        ({"approval": "default"}, "opencode", False, "ask"),
        ({"approval": "edits"}, "codex", False, "ask"),
        ({"approval": "edits"}, "qwen", False, "edits"),
        ({"approval": "never"}, "codex", True, "never"),
        ({"approval": "never", "extra_args": ["--disallowedTools", "Bash"]}, "codex", True, "ask"),
        ({"approval": "never", "cli": "codex", "sandbox": False}, "claude", False, "ask"),
        ({"approval": "never", "cli": "codex"}, "claude", True, "never"),
        ({"approval": "ask"}, "openclaw", False, None),
    ],
)
async def test_another_account_never_widens_the_rights(office, own, cli, is_confined, approval):
    spec = MemberSpec(**{"name": "ada", "cli": "claude"} | own)
    other = MemberSpec(name="bob", cli=cli, approval="never", sandbox=False, extra_args=["--yolo"])
    if approval is None:
        with pytest.raises(RefusedError, match="more rights"):
            on_account(office.store, spec, other, is_confined=is_confined)
    else:
        moved = on_account(office.store, spec, other, is_confined=is_confined)
        assert (moved.cli, moved.approval, moved.wants_sandbox, moved.extra_args) == (
            cli,
            approval,
            spec.wants_sandbox,
            [],
        )


@pytest.mark.parametrize("how", ["failed", "waits for the reset", "the CLI waits", "the CLI waits, with a fallback"])
async def test_continue_with_goes_on_wherever_a_limit_holds_a_message(office, how):
    await office.add("bob", cli="codex")
    ada = await office.add("ada", None, fallback="bob" * ("fallback" in how))
    message = await office.send("ada", "go")
    with pytest.raises(RefusedError, match="No usage limit"):
        await continue_with(office, cli="codex")
    if how.startswith("the CLI waits"):
        ada.set_state(replace(BUSY, at_limit=True))
        await office.rest()
    else:
        await reach_limit(office, resets_at=time.time() + 3600)
    if how == "waits for the reset":
        await office.control_delivery(message, "resume_at_reset")
    if "fallback" not in how:
        await continue_with(office, None if how == "the CLI waits" else message, cli="codex")
    await office.until(lambda: len(ada.prompts) == 2)
    ada.finish("Done.")
    await office.rest()
    assert (office.member("ada").cli, office.delivery(message).state, len(ada.prompts)) == ("codex", "answered", 2)
    assert AFTER_A_HAND_OVER in ada.prompts[1]


@pytest.mark.parametrize("step", ["due", "made"])
async def test_a_kill_during_a_fallback_loses_nothing_and_sends_nothing_twice(office, monkeypatch, step):
    await office.add("bob", cli="codex")
    ada = await office.add("ada", None, fallback="bob")
    (message,) = await talk(office, "go")
    loop = office.engine.teams.member(office.member("ada").id)._loop
    monkeypatch.setattr(loop, *(("_can_hand_over", lambda: False) if step == "due" else ("_is_held", lambda _: True)))
    await reach_limit(office, text="Half done.")
    await office.kill()
    office.open()
    await office.until(lambda: office.delivery(message).state == "answered")
    (prompt,) = office.runner("ada").prompts
    assert (len(ada.prompts), "Half done." in prompt, len(lines(office))) == (1, True, 1)
    assert [launch.session_id for launch in office.runner("ada").launches] == [None]


@pytest.mark.parametrize("by_itself", [True, False])
async def test_a_task_goes_on_with_its_work_on_the_other_account(project, by_itself):
    office = project.office
    await office.add("bob", cli="codex")
    await change(office, fallback="bob" * by_itself)
    project.does("ada", None, {"second.txt": "2"})
    task_id = await project.add_task("Two files", "ada")
    await project.has_prompts(1)
    project.ada.write("first.txt", "1")
    await reach_limit(office)
    if not by_itself:
        await project.reaches(task_id, "todo")
        await continue_with(office, office.history("ada")[0], cli="codex")
    task = await project.reaches(task_id, "review")
    assert [(one.member, one.passed, one.files) for one in task.attempts] == [("ada", True, 2)]
    assert (len(project.prompts()), task.members) == (2, ["ada"])


async def test_a_message_from_before_an_open_task_is_not_resent(project):
    office = project.office
    message = await office.send("ada", "hello")
    project.does("ada", {"x.txt": "x"})
    await project.reaches(await project.add_task("Add x", "ada"), "review")
    with pytest.raises(RefusedError, match="has task 1 under way"):
        await office.call(hand_overs.Resend(message_id=message.id, text="hi"))


@pytest.mark.parametrize("account", [{"cli": "codex"}, {"cli": "claude", "profile": "key"}], ids=["new", "resumed"])
@pytest.mark.parametrize("waits", [False, True])
async def test_each_of_two_messages_at_one_limit_goes_on_with_its_own_request(office, account, waits):
    save_profiles(office)
    ada = await office.add("ada", None)
    messages = await talk(office, "first", "second")
    for _ in messages:
        await reach_limit(office, resets_at=time.time() + 3600)
    for message in messages * waits:
        await office.control_delivery(message, "resume_at_reset")
    ada.answers = echo
    await continue_with(office, messages[0], **account)
    if not waits:
        assert "resume_at_reset" not in office.delivery(messages[1]).actions
        await continue_with(office, messages[1], **account)
    expected = [[f"[ann]: {text}", f"[golutra-py]: {AFTER_A_HAND_OVER}"] for text in ("first", "second")]
    assert [prompt.split("\n\n")[:2] for prompt in ada.prompts[2:]] == expected


async def test_a_task_that_was_cancelled_at_a_limit_is_not_sent_to_the_other_account(project):
    project.does("ada", None)
    task_id = await project.add_task("Two files", "ada")
    await project.has_prompts(1)
    await reach_limit(project.office)
    await project.reaches(task_id, "todo")
    await project.act(tasks.CancelTask, task_id)
    await continue_with(project.office, project.office.history("ada")[0], cli="codex")
    assert (project.office.member("ada").cli, len(project.prompts())) == ("codex", 1)


async def test_a_conversation_in_the_home_of_a_deleted_profile_is_not_resumed(office):
    save_profiles(office)
    ada = await office.add("ada", echo, profile="home")
    await talk(office, "one")
    await change(office, cli="codex", profile="")
    await office.call(requests.DeleteProfile(name="home"))
    await change(office, cli="claude")
    await office.send("ada", "two")
    assert (ada.launches[-1].session_id, "> ann: one" in ada.prompts[-1]) == (None, True)
