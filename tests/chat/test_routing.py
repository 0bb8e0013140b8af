"""Who gets a message."""

import pytest

from golutra_py.protocol import limits, requests
from golutra_py.protocol.errors import ForbiddenError, RefusedError
from golutra_py.protocol.phrases import Phrase


@pytest.mark.parametrize(
    ("to", "text", "recipients"),
    [
        ("ada", "hello @bob", ["ada"]),
        ("#general", "hello", []),
        ("#general", "@BOB and @ada", ["ada", "bob"]),
        ("#general", "`@ada` ada@bob.org", []),
        ("#general", "@all", ["ada", "bob"]),
        ("#general", "@sh ls", ["sh"]),
    ],
)
async def test_a_message_goes_to_the_chats_member_or_to_those_mentioned(office, to, text, recipients):
    for name, cli in (("ada", "claude"), ("bob", "codex"), ("sh", "shell")):
        await office.add(name, cli=cli)
    assert [delivery.member for delivery in (await office.send(to, text)).deliveries] == recipients


async def test_a_channels_lead_gets_what_mentions_nobody_until_it_is_removed(office):
    await office.add("ada")
    general = office.conversation("#general").id
    await office.call(requests.UpdateConversation(conversation_id=general, lead_id=office.member("ada").id))
    await office.send("#general", "one")
    await office.control("ada", "remove")
    await office.send("#general", "two")
    assert office.flow("#general") == [("ann", "one", "ada answered"), ("ada", "ok"), ("ann", "two")]


async def test_a_request_that_is_repeated_is_stored_and_typed_once(office):
    ada = await office.add("ada")
    first, second = [await office.send("ada", "hello", key="same") for _ in range(2)]
    assert (first.id, ada.prompts) == (second.id, ["[ann]: hello"])


async def test_a_full_queue_refuses_the_whole_message(office, monkeypatch):
    monkeypatch.setattr(limits, "QUEUE_LENGTH", 1)
    await office.add("ada")
    await office.add("bob", None)
    await office.send("bob", "runs")
    await office.send("bob", "waits")
    with pytest.raises(RefusedError) as refusal:
        await office.send("#general", "@ada @bob")
    assert refusal.value.code == Phrase.QUEUE_FULL.code(name="bob", most=1)
    assert office.flow("#general") == []


async def test_an_agents_words_never_reach_a_shell(office):
    await office.add("ada", "@sh rm -rf .")
    shell = await office.add("sh", cli="shell")
    await office.send("#general", "@ada go")
    await office.send("#general", "@sh rm -rf .", by="ada")
    with pytest.raises(ForbiddenError):
        await office.send("sh", "rm -rf .", by="ada")
    assert shell.prompts == []


@pytest.mark.parametrize("name", ["नमस्ते", "น้ำ", "مُحَمَّد", "தமிழ்", "小明", "José", "a.b-c_1"])
async def test_a_name_in_any_script_can_be_given_mentioned_and_handed_to(office, name):
    await office.add(name)
    await office.add("ada", lambda prompt: f"@{name} look" if "go" in prompt else "done")
    await office.call(requests.CreateChannel(workspace_id=office.workspace_id, name=name))
    await office.send(f"#{name}", f"hello @{name}!")
    await office.send(f"#{name}", "@ada go")
    assert [row[2:] for row in office.flow(f"#{name}")].count((f"{name} answered",)) == 2


async def test_a_name_is_not_found_in_a_longer_one_that_goes_on_with_a_vowel_sign(office):
    await office.add("नमस्त")
    assert (await office.send("#general", "@नमस्ते")).deliveries == []


@pytest.mark.parametrize("name", ["", "a b", "-a", "a.", "\u0e49a", "a\u202eb", "a/b", "x" * 33])
async def test_what_cannot_be_a_name_is_refused(office, name):
    with pytest.raises(RefusedError) as refusal:
        await office.add(name)
    assert refusal.value.code.phrase is Phrase.BAD_NAME


async def test_finding_a_workspace_takes_the_nearest_above_and_creates_none(office, tmp_path):
    found = await office.call(requests.FindWorkspace(path=str(office.project / "src/deep")))
    assert found.workspace.id == office.workspace_id
    assert await office.call(requests.FindWorkspace(path=str(tmp_path))) is None
    assert office.count("workspaces") == 1
