"""Resend, fork, import and a change of account on the real CLIs, judged by what reaches the model."""

import time

import pytest

from golutra_py.agents import catalog
from golutra_py.protocol import requests
from golutra_py.protocol.models import Profile
from tests.e2e.conftest import PatientWorld
from tests.e2e.set_ups import make_repository, subscribe_to_claude
from tests.e2e.test_limits_and_errors import claudes_limit
from tests.rig import homes
from tests.rig.model_server import ModelServer


@pytest.fixture
def world(agent_clis, tmp_path):
    with PatientWorld(tmp_path) as world:
        make_repository(world)
        world.share_caches()
        yield world


def known(world, *words):
    """Say which of these words the model was given in its last call."""
    return [word for word in words if word in world.model.calls[-1].body]


def writing(world, name):
    return world.script({"shell": f"echo {name} > {name}.txt"}, f"Wrote {name}.")


def files(folder):
    return sorted(one.stem for one in folder.glob("*.txt"))


@pytest.mark.core(cli=["claude", "codex"])
def test_a_resend_drops_the_later_turns_and_a_fork_stops_at_its_reply(world, cli):
    world.add("ada", cli, approval="never")
    marks = ("Wrote apple.", "Wrote birch.", "cedar")
    first = world.ask("ada", writing(world, "apple"))
    second = world.ask("ada", writing(world, "birch"))
    world.ask("ada", f"cedar {world.script('Noted.')}")

    resent = world.json("resend", second.reply_to, writing(world, "daisy"), "--wait")
    assert [reply["text"] for reply in resent["replies"]] == ["Wrote daisy."]
    assert (known(world, *marks), files(world.project)) == (["Wrote apple."], ["apple", "daisy"])

    fork = world.json("fork", first.id, "bob")
    assert world.ask("bob", world.script("Forked.")).text == "Forked."
    assert known(world, *marks, "daisy") == ["Wrote apple."]
    assert (files(world.project / fork["folder"]), files(world.project)) == (["apple"], ["apple", "daisy"])
    world.control("bob", "stop")

    world.run("bring-back", next(one.id for one in world.history("ada") if one.folded))
    world.ask("ada", world.script("Back."))
    assert (known(world, *marks, "Wrote daisy."), files(world.project)) == ([*marks], ["apple", "birch"])


@pytest.mark.core(cli=["claude", "gemini"])
def test_an_imported_conversation_is_shown_and_remembered_and_its_record_is_not_written(world, cli):
    world.add("old", cli)
    world.ask("old", f"Remember the walnut. {world.script('I will, a walnut.')}")
    world.control("old", "remove")
    (listed,) = world.json("resumable")
    archive = catalog.adapter_for(cli).archive(world.env, str(world.project))
    original = archive.read(listed["id"])

    world.run("member", "add", "ada", "--cli", listed["cli"], "--from", listed["id"])
    request, reply, line = world.history("ada")
    assert (request.text.startswith("Remember the walnut."), reply.text) == (True, "I will, a walnut.")
    assert ("own fork" in str(line.notice)) == catalog.adapter_for(cli).forks
    answer = world.ask("ada", world.script("Still here."))
    assert known(world, "I will, a walnut.", "You are ada") == ["I will, a walnut.", "You are ada"]
    assert (len(world.history("ada")), archive.read(listed["id"])) == (5, original)
    used = world.until(lambda: world.thread(answer)[0].usage)
    assert world.json("usage")[0]["input_tokens"] == used.input_tokens

    refused = world.run("member", "add", "bob", "--cli", cli, "--from", "../nothing", check=False)
    assert (refused.returncode, "cannot be imported" in refused.stderr) == (1, True)


def half_a_task(world):
    """Return the body of a task that meets Claude's limit half way. Whoever is told to go on does the other half."""
    world.model.scripts["moved to another account"] = [{"shell": "echo two >> two.txt"}, {"text": "Finished."}]
    world.run("workspace", "set", "check", "test -f one.txt -a -f two.txt")
    return world.script({"shell": "echo one >> one.txt"}, claudes_limit(int(time.time()) + 7200))


def finish_task(world, body):
    task = world.json("task", "add", "Two files", "--for", "ada", "--body", body, "--merge")
    world.until(lambda: world.json("task", "show", task["id"])["state"] == "done")
    assert [(world.project / name).read_text() for name in ("one.txt", "two.txt")] == ["one\n", "two\n"]


def test_a_task_that_meets_a_limit_on_claude_code_is_finished_by_codex_with_no_person(world):
    subscribe_to_claude(world)
    world.add("bob", "codex")
    world.control("bob", "stop")
    world.add("ada", "claude", approval="never", worktree=True, fallback="bob")
    finish_task(world, half_a_task(world))
    last = world.model.calls[-1]
    assert (world.member("ada").cli, last.api, "echo one >> one.txt" in last.body) == ("codex", "responses", True)


@pytest.mark.full
def test_a_task_moves_to_a_second_accounts_home(world):
    subscribe_to_claude(world)
    world.call(requests.SaveProfile(profile=Profile(name="second", cli="claude", own_home=True)))
    with ModelServer() as second:
        second.scripts = world.model.scripts
        homes.sign_in_to_claude(world.data / "homes/claude/second", world.project, second.url)
        world.add("bob", "claude", profile="second")
        world.control("bob", "stop")
        world.add("ada", "claude", approval="never", worktree=True, fallback="bob")
        finish_task(world, half_a_task(world))
        assert (world.member("ada").spec.profile, len(world.model.calls), len(second.calls)) == ("second", 2, 2)
        assert "Bearer its-own-sign-in" in second.header_values
    assert len(list((world.data / "homes/claude/second/projects").rglob("*.jsonl"))) == 1
