"""Stores that are large, damaged or rewound. test_real_archives.py has what the real CLIs write."""

import json
import os
import re

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.kit import file_archive
from golutra_py.agents.archive import MAX_BYTES, UnreadableError
from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.forking import with_fork_settled
from golutra_py.protocol.errors import RefusedError
from tests.agents.stores import FORMS, STAMP, jsonl, store_of

ONE, TWO, THREE = ("One?", "One."), ("Two?", "Two."), ("Three?", "Three.")
in_files = pytest.mark.parametrize("store", FORMS, indirect=True)
in_all = pytest.mark.parametrize("store", [*FORMS, "opencode"], indirect=True)


def in_(*clis):
    return pytest.mark.parametrize("store", clis, indirect=True)


@pytest.fixture
def store(request, tmp_path):
    return store_of(request.param, tmp_path)


def refusal(store, conversation_id):
    with pytest.raises(UnreadableError) as raised:
        store.archive.read(conversation_id)
    return raised.value


@in_all
def test_this_folders_conversations_are_listed_newest_first_and_nothing_is_written(store, tmp_path):
    assert store.titles() == []
    first = store.add(ONE, TWO)
    store.add()
    store.add(THREE, cwd=store.cwd.replace("项目", "工程"))  # two of the CLIs file both under one name
    store.add(("A long\n\x1brequest " + "and more " * 50, "Yes."))
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    long, short = store.titles()
    assert (long[:27], long[-1], len(long), short) == ("A long request and more and", "…", 100, "One?")
    assert store.titles(1) == [long]
    assert store.said(first) == [ONE, TWO]
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@in_all
@pytest.mark.parametrize("conversation_id", ["", "*", "../../etc/passwd", "00000001", "a\x00\ud800", "' OR 1 --"])
def test_an_id_that_names_nothing_is_not_found(store, conversation_id):
    store.add(ONE)
    assert str(refusal(store, conversation_id)) == "The conversation was not found."


@in_all
def test_a_damaged_conversation_is_refused_and_spoils_no_other(store):
    whole, damaged = store.add(ONE), store.add(TWO)
    store.damage(damaged)
    error = refusal(store, damaged)
    assert (str(error).startswith("The conversation is damaged: "), error.is_too_large) == (True, False)
    assert "One?" in store.titles()
    assert store.said(whole) == [ONE]


@in_files
def test_files_that_are_no_records_are_left_out(store):
    store.add(ONE)
    noise, empty, link, pipe = (store.add(TWO) for _ in range(4))
    store.paths[noise].write_bytes(b'\xff\xfe"type":"user""role":"user"\n[]\n{"type":"user","uuid":[]}\n')
    store.paths[empty].write_bytes(b"")
    store.paths[link].unlink()
    store.paths[link].symlink_to(next(iter(store.paths.values())))
    store.paths[pipe].unlink()
    os.mkfifo(store.paths[pipe])
    assert store.titles() == ["One?"]
    assert "damaged" in str(refusal(store, noise))
    assert not any(refusal(store, other).is_too_large for other in (empty, link, pipe))


@in_("opencode")
def test_a_file_that_is_no_database_is_damaged(store):
    store.file.write_bytes(b"no database " * 100)
    assert store.titles() == []
    assert "damaged" in str(refusal(store, "ses_1"))


@in_files
def test_a_last_line_that_is_being_written_is_no_damage(store):
    conversation_id = store.add(ONE)
    store.append(conversation_id, '{"type":"user","mess')
    assert (store.titles(), store.said(conversation_id)) == (["One?"], [ONE])


@pytest.mark.parametrize("store", [*FORMS, pytest.param("opencode", marks=pytest.mark.slow)], indirect=True)
def test_a_huge_conversation_is_listed_and_refused(store):
    conversation_id = store.add(ONE)
    store.inflate(conversation_id, MAX_BYTES + 1)
    error = refusal(store, conversation_id)
    assert (str(error), error.is_too_large) == ("The conversation is too large: its record is over 100 MB.", True)
    assert store.titles() == ["One?"]


@pytest.mark.slow
@in_files
def test_of_two_thousand_only_the_newest_are_opened(store, monkeypatch):
    for number in range(2000):
        store.add((f"Request {number}", "Yes."))
    opened, open_plain = set(), file_archive.open_plain
    monkeypatch.setattr(file_archive, "open_plain", lambda path, flags: opened.add(path) or open_plain(path, flags))
    assert store.titles(50) == [f"Request {number}" for number in range(1999, 1949, -1)]
    assert len(opened & set(map(str, store.paths.values()))) == 50
    assert len(store.titles(5000)) == 2000


TITLES = {
    "claude": lambda title: {"type": "custom-title", "customTitle": title},
    "gemini": lambda title: {"$set": {"summary": title}},
    "qwen": lambda title: {"type": "system", "subtype": "custom_title", "systemPayload": {"customTitle": title}},
    "pi": lambda title: {"type": "session_info", "name": title},
}


@in_(*TITLES)
def test_the_last_title_counts(store):
    a_call = {"type": "other", "input": {"customTitle": "No", "summary": "No"}}
    store.append(store.add(ONE), jsonl(*map(TITLES[store.cli], ["Old", "New\nname"]), a_call))
    assert store.titles() == ["New name"]


@in_("copilot")
@pytest.mark.parametrize("name", ["It's: new", "'It''s: new'", '"It\'s:\\nnew"', "|-\n  It's:\n\n  new"])
def test_copilots_name_is_read_in_each_form(store, name):
    store.paths[store.add(ONE)].with_name("workspace.yaml").write_text(f"client_name: cli\nname: {name}\nid: 1\n")
    assert store.titles() == ["It's: new"]


@in_("claude", "qwen", "pi")
def test_a_branch_that_was_left_is_dropped(store):
    conversation_id = store.add(ONE, TWO, THREE)
    path = store.paths[conversation_id]
    path.write_bytes(re.sub(rb'("parent\w+"):"r3"', rb'\1:"r1"', path.read_bytes()))
    assert store.said(conversation_id) == [ONE, THREE]


@in_("claude")
def test_claudes_turns_outlast_a_compaction_and_its_own_prompts_are_none(store):
    def user(own, parent, text, **more):
        return {"type": "user", "uuid": own, "parentUuid": parent, "message": {"content": text}, **more}

    conversation_id = store.add(ONE)
    records = (
        {"type": "system", "subtype": "compact_boundary", "uuid": "a", "parentUuid": None, "logicalParentUuid": "r1"},
        user("b", "a", "Summary", isCompactSummary=True),
        user("c", "b", "<command-name>/compact</command-name>"),
        user("d", "c", "Two?"),
        user("e", None, "Count the files", isSidechain=True),
    )
    store.append(conversation_id, jsonl(*records))
    assert store.said(conversation_id) == [ONE, ("Two?", "")]


@in_("gemini")
def test_geminis_rewind_to_a_copy_drops_the_original(store):
    conversation_id = store.add(ONE, TWO)
    copies = [
        {"id": f"copy of {text}", "type": role, "content": [{"text": text}], **STAMP}
        for role, text in zip(("user", "gemini"), TWO, strict=True)
    ]
    store.append(conversation_id, jsonl(*copies))
    assert store.said(conversation_id) == [ONE, TWO]
    store.append(conversation_id, jsonl({"$rewindTo": "copy of Two?"}))
    assert store.said(conversation_id) == [ONE]


@in_("codex")
def test_codexs_rewind_keeps_the_start_of_the_rollout_before(store):
    thread = store.add(ONE, TWO)
    size = sum(map(len, store.paths[thread].read_bytes().splitlines(keepends=True)[:3]))
    store.add(THREE, named=f"{thread}_{store.new_id()}", history_base={"thread_id": thread, "end_byte_offset": size})
    store.add(TWO, source={"subagent": "review"})
    assert (store.titles(), store.said(thread)) == (["One?"], [ONE, THREE])
    store.paths[thread].unlink()
    assert str(refusal(store, thread)) == "The conversation is damaged: the record of its earlier turns is gone."


@in_("opencode")
def test_opencodes_undone_turns_and_sub_agents_are_left_out(store):
    session, child = store.add(ONE, TWO), store.add(THREE)
    store.run(
        ("UPDATE session SET revert = ? WHERE id = ?", (json.dumps({"messageID": f"{session}:2"}), session)),
        ("UPDATE session SET parent_id = ? WHERE id = ?", (session, child)),
    )
    assert (store.titles(), store.said(session)) == (["One?"], [ONE])


@pytest.mark.parametrize(("cli", "source"), [("pi", "--help"), ("pi", "../other.jsonl"), ("copilot", "abc")])
def test_a_fork_that_cannot_be_is_refused(tmp_path, cli, source):
    with pytest.raises(RefusedError, match=r"is not the id|cannot fork"):
        with_fork_settled(Launch(cwd="", env={}, scratch=tmp_path, fork_of=source), adapter_for(cli))
