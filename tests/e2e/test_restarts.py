"""Starting, clearing, crashing and resuming, on each real CLI."""

import contextlib
import json
import re
import sqlite3
import uuid
from pathlib import Path

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.rig import homes
from tests.rig.world import is_alive


def process_of(team, name):
    folder = re.compile(rf"members/{team.member(name).id}\b")
    children = team.engine_process().children(recursive=True)
    programs = (child for child in children if is_alive(child) and child.name() != "bwrap")
    return next(child for child in programs if folder.search(str([child.cmdline(), child.environ()])))


def is_recorded(team, name, text):
    scratch = team.data / "members" / str(team.member(name).id)
    announced = scratch / "session.json"
    record = (
        Path(json.loads(announced.read_text())["transcript_path"]) if announced.exists() else scratch / "events.jsonl"
    )
    return "echo hi" in record.read_text().partition(text)[2]


def test_a_trust_dialog_holds_the_message_until_a_person_answers(team, cli):
    if cli != "opencode":  # it has none
        detail, delivery = team.at_the_dialog
        assert (detail, delivery.state, delivery.reason) == (Phrase.TRUST.code(), "queued", Phrase.TRUST.code())
    assert team.first_thread[1].text == "trusted"
    assert len(team.prompts(team.first_key)) == 1


@pytest.mark.core(cli=["claude"])
def test_after_clear_each_of_two_members_goes_on_with_its_own_new_conversation(ada, sam, cli):
    forgotten, notices = ada.script("noted"), ada.notices("ada")
    ada.ask("ada", forgotten)
    clear = "/new" if cli == "pi" else "/clear"
    for name in ("ada", "sam"):
        ada.call(requests.SendMessage(conversation_id=ada.conversation(name).id, text=clear, command=True))
    key = ada.script("**exact** words")
    replies = ada.settled(ada.send("#general", f"@all {key}"))[1:]
    assert {reply.author: reply.text for reply in replies} == {"ada": "**exact** words", "sam": "exact words"}
    assert forgotten not in ada.model.calls[-1].body
    assert "You are ada" in ada.model.calls[-1].body
    assert ada.notices("ada") == notices


@pytest.mark.core(cli=["claude", "codex"])
def test_a_killed_engine_settles_turns_from_the_record_and_each_member_resumes_its_own(ada, sam):
    servers = {"ada": ada.model, "sam": ada.providers["south"]}
    half_way = {"text": "**Half** way.", "shell": "echo hi"}
    keys = {name: ada.script(half_way, {"wait": 100, "text": "late"}) for name in servers}
    messages = {name: ada.send(name, key) for name, key in keys.items()}
    for name, server in servers.items():
        ada.until(lambda: any((call.key, call.step) == (keys[name], 1) for call in server.calls))  # noqa: B023
    ada.until(lambda: all(is_recorded(ada, name, "**Half** way.") for name in servers))
    assert "**" not in ada.thread(messages["sam"])[1].text, "so the exact words below can only be the record's"
    ada.kill_engine()
    ada.run("member", "list")
    for sent in messages.values():
        message, reply = ada.settled(sent)
        assert (message.deliveries[0].state, reply.notice) == ("failed", Phrase.ENGINE_STOPPED.code())
        assert (reply.text, [step.text for step in reply.steps]) == ("**Half** way.", ["echo hi"])

    replies = ada.settled(ada.send("#general", "@all " + ada.script("again")))[1:]
    assert [reply.text for reply in replies] == ["again", "again"]
    for name, other in (("ada", "sam"), ("sam", "ada")):
        assert keys[name] in servers[name].calls[-1].body
        assert keys[other] not in servers[name].calls[-1].body
        assert [call.step for call in servers[name].calls if call.key == keys[name]] == [0, 1], "it is not typed again"


@pytest.mark.core(cli=["claude"])
def test_an_unreadable_record_falls_back_to_the_screen_and_a_dead_cli_resumes_as_newly_set_up(ada, sam, cli):
    remembered = ada.script("noted")
    ada.ask("ada", remembered)
    member, notices, own_model = ada.member("ada"), ada.notices("ada"), ada.last_call().model
    scratch = ada.data / "members" / str(member.id)
    record = scratch / "events.jsonl"
    record.unlink(missing_ok=True)
    record.write_text('{"format": 99}\nnot even JSON\n' * 5000)
    if cli not in ("qwen", "opencode", "copilot"):
        announced = json.loads((scratch / "session.json").read_text()) | {"transcript_path": str(record)}
        (scratch / "new").write_text(json.dumps(announced))
        (scratch / "new").replace(scratch / "session.json")  # caught half written, it would be mended
    reply = ada.ask("ada", ada.script("**seen** words")).text
    if cli == "qwen":  # it keeps a second record
        assert (reply, ada.notices("ada")) == ("**seen** words", notices)
    else:
        assert (reply, ada.notices("ada")) == ("seen words", [*notices, Phrase.SCREEN_FALLBACK])

    key = ada.script({"wait": 100, "text": "late"})
    message = ada.send("ada", key)
    ada.until(lambda: ada.prompts(key) and ada.delivery(message).state == "delivered")
    with changed_spec(ada, member, profile="north", approval="never"):
        process_of(ada, "ada").kill()
        delivery = ada.settled(message)[0].deliveries[0]
        assert (delivery.state, str(delivery.reason)) == ("failed", f"{Phrase.EXITED}\nExit code 137")
        assert ada.until_status("ada", "offline").detail == delivery.reason
        assert ada.ask("ada", ada.script({"shell": "touch unasked"}, "**back**")).text == "**back**"
        assert remembered in ada.last_call().body
        assert (ada.project / "unasked").exists()
        check_profiles(ada)

    key = ada.script("without the profile")
    ada.ask("ada", key)
    resumed = ada.model.calls[-1]
    assert (resumed.key, resumed.model) == (key, own_model), "the profile's model does not stay with the conversation"
    assert remembered in resumed.body


@contextlib.contextmanager
def changed_spec(team, member, **changes):
    """Change a member from its next start. Afterwards undo that and stop it, so that it starts as it was."""
    team.call(requests.UpdateMember(member_id=member.id, spec=member.spec.model_copy(update=changes)))
    try:
        yield
    finally:
        team.call(requests.UpdateMember(member_id=member.id, spec=member.spec))
        team.control(member.name, "stop")


def check_profiles(team):
    for name, provider in (("ada", "north"), ("sam", "south")):
        key, server = team.script("hello"), team.providers[provider]
        team.ask(name, key)
        assert (server.calls[-1].key, server.calls[-1].model) == (key, f"{provider}-model")
        assert not team.prompts(key)
        sent = {value.removeprefix("Bearer ") for value in server.header_values}
        assert {value for value in sent if "secret-of" in value or homes.KEY in value} == {f"secret-of-the-{provider}"}
    assert "secret-of" not in str(team.model.header_values)
    assert "secret-of" not in str([child.cmdline() for child in team.engine_process().children(recursive=True)])
    assert [path for path in team.data.rglob("*") if path.is_file() and b"secret-of" in path.read_bytes()] == []


@pytest.mark.core(cli=["claude"])
def test_after_a_stop_a_member_resumes_and_one_with_a_stale_id_starts_fresh_and_says_so(ada, sam, cli):
    remembered, forgotten = ada.script("noted"), sam.script("noted")
    ada.ask("ada", remembered)
    sam.ask("sam", forgotten)
    sam_id, ada_notices, sam_notices = sam.member("sam").id, ada.notices("ada"), sam.notices("sam")
    ada.run("stop")
    with contextlib.closing(sqlite3.connect(sam.data / "chat.sqlite3")) as database, database:
        unknown = "ses_0123456789abcdefghijklmnop" if cli == "opencode" else str(uuid.uuid4())
        database.execute("UPDATE members SET session_id = ? WHERE id = ?", (unknown, sam_id))
    assert {member["status"] for member in ada.json("member", "list")} == {"offline"}
    replies = ada.settled(ada.send("#general", "@all " + ada.script("here")))[1:]
    assert sorted((reply.author, reply.text) for reply in replies) == [("ada", "here"), ("sam", "here")]
    assert (ada.notices("ada"), sam.notices("sam")) == (ada_notices, [*sam_notices, Phrase.STALE_SESSION])
    resumed, fresh = ada.model.calls[-1], sam.providers["south"].calls[-1]
    assert remembered in resumed.body
    assert "You are sam" in fresh.body and forgotten not in fresh.body
