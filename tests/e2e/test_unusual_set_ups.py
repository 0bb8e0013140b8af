"""Users whose CLIs are signed out, out of date, locked down, or described by a TOML file alone.

A minute of silent thought, on all CLIs at once, passes while these run.
"""

import json
import re
import shutil
import sqlite3
import subprocess
import sys

import pytest

from golutra_py.agents.plan import MAX_RESTARTS
from golutra_py.protocol import requests
from golutra_py.protocol.models import Profile
from golutra_py.protocol.phrases import Phrase, phrase_of
from tests.rig.world import AGENT_CLIS, ASKS_PERMISSION, ROOT, World

pytestmark = pytest.mark.xdist_group("set-ups")

REPL = """
import time
while True:
    line = input("repl> ")
    if "slowly" in line:
        print("  thinking", flush=True)
        time.sleep(5)
    print(len(line), "characters\\n\\n" + line[-12:].strip().upper())
"""

# Stands before the real OpenCode and, for as many starts as a file says, takes its port first.
PORT_TAKER = """#!{python}
import pathlib, socket, subprocess, sys
left = pathlib.Path({counter!r})
if "--port" in sys.argv and (count := int(left.read_text())):
    left.write_text(str(count - 1))
    taken = socket.create_server(("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1])))
sys.exit(subprocess.call([{opencode!r}, *sys.argv[1:]]))
"""


@pytest.fixture(scope="module")
def thinkers(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("thinkers")) as world:
        for cli in AGENT_CLIS:
            world.add(cli, cli)
        world.thought = world.send("#general", "@all " + world.script({"wait": 60, "text": "thought"}))
        world.next = world.send("#general", "@all " + world.script("and then"))
        world.until(lambda: len(world.model.calls) == len(AGENT_CLIS), timeout=180)
        yield world


@pytest.mark.full
def test_every_cli_has_our_tools_from_its_first_message_but_gemini_until_it_is_linked(thinkers):
    calls = thinkers.model.calls[: len(AGENT_CLIS)]
    assert [call.api for call in calls if "list_team" not in str(call.tools)] == ["gemini"]
    assert not (thinkers.home / ".gemini/extensions").exists()


def test_the_documented_example_runs_and_resumes_the_real_codex(world):
    world.run("member", "add", "ada", "--cli", ROOT / "docs/examples/codex.toml")
    key = world.script("Found:\n\n- one\n- two\n\n› no prompt")
    assert world.ask("ada", f"first line\n{key}").text == "Found:\n\n- one\n- two\n\n› no prompt"
    assert "You are ada" in world.model.calls[0].history[-1][1]
    assert "Team chat" in (world.home / ".codex/session_index.jsonl").read_text()
    world.control("ada", "restart")
    assert world.ask("ada", world.script("again")).text == "again"
    assert key in world.model.calls[-1].body
    assert len(world.model.calls) == 3, "it is introduced once"


def test_a_box_that_is_not_recognised_holds_and_can_be_pasted_into_without_enter(world):
    command = "codex --no-daemon -c check_for_update_on_startup=false"
    (world.project / "drifted.toml").write_text(f"command = '{command}'\nprompt = '»'\nreply = '•'\n")
    world.run("member", "add", "ada", "--cli", "drifted.toml")
    message = world.send("ada", "by hand")
    world.until(
        lambda: world.delivery(message).reason == Phrase.UNKNOWN_SCREEN.code() and "Ask Codex" in world.screen("ada")
    )
    assert (world.member("ada").status, "by hand" in world.screen("ada")) == ("needs_you", False)
    world.call(requests.ControlDelivery(delivery_id=message.deliveries[0].id, action="paste"))
    world.keys("ada", "!")
    world.until(lambda: "[ann]: by hand !" in world.screen("ada"))
    assert (world.delivery(message).reason, world.model.calls) == (Phrase.PASTED.code(), [])


def test_a_line_based_program_and_a_definition_that_goes_bad(bare_world):
    world = bare_world
    (world.project / "repl.py").write_text(REPL)
    definition = world.project / "repl.toml"
    definition.write_text(f"command = {json.dumps([sys.executable, 'repl.py'])}\nprompt = 'repl>'\n")
    world.run("member", "add", "rep", "--cli", "repl.toml")
    assert world.ask("rep", "say\nslowly").text == "  thinking\n18 characters\n\nSAY SLOWLY"
    refused = world.settled(world.send("rep", "x" * 5000))[0].deliveries[0]
    assert (refused.state, "4,000 bytes" in str(refused.reason)) == ("failed", True)

    world.run("stop")
    definition.unlink()
    with sqlite3.connect(world.data / "chat.sqlite3") as database:
        assert database.execute("UPDATE members SET spec = replace(spec, 'prompt =', 'promt =')").rowcount == 1
    database.close()
    delivery = world.settled(world.send("rep", "hello"))[0].deliveries[0]
    assert delivery.reason.phrase is Phrase.CANNOT_START
    assert "repl.toml: promt" in str(delivery.reason)


@pytest.mark.full
def test_a_signed_out_cli_holds_the_message(world):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "OPENAI_BASE_URL"):
        del world.env[name]
    del world.env["COPILOT_PROVIDER_BASE_URL"], world.env["COPILOT_OFFLINE"]
    for settings in (".codex/config.toml", ".gemini/settings.json", ".qwen/settings.json", ".pi/agent/models.json"):
        (world.home / settings).unlink()
    (world.home / ".config/opencode/opencode.json").unlink()
    for cli in AGENT_CLIS:
        world.add(cli, cli)
    message = world.send("#general", "@all never typed")

    def deliveries():
        return world.thread(message)[0].deliveries

    world.until(
        lambda: all(each.state.settled or phrase_of(each.reason) is Phrase.SIGN_IN for each in deliveries()),
        timeout=180,
    )
    assert {(each.state, str(each.reason)) for each in deliveries()} == {("queued", Phrase.SIGN_IN)}
    for cli in AGENT_CLIS:
        assert (world.member(cli).status, "never typed" in world.screen(cli)) == ("needs_you", False)


@pytest.mark.full
def test_opencode_starts_again_if_its_port_is_taken_but_not_without_end(world):
    counter, program = world.project / "ports-to-take", world.home / "bin/opencode"
    real = shutil.which("opencode", path=world.env["PATH"])
    program.parent.mkdir()
    program.write_text(PORT_TAKER.format(python=sys.executable, counter=str(counter), opencode=real))
    program.chmod(0o755)
    world.env["PATH"] = f"{program.parent}:{world.env['PATH']}"
    counter.write_text(str(MAX_RESTARTS + 2))
    world.add("ada", "opencode")

    delivery = world.settled(world.send("ada", "hello"))[0].deliveries[0]
    assert delivery.state == "failed"
    assert re.search(r"\nFailed to start server\. Is port \d+ in use\?$", str(delivery.reason))
    assert counter.read_text() == "1"

    assert world.ask("ada", world.script("on another port")).text == "on another port"
    assert counter.read_text() == "0"


@pytest.mark.full
def test_an_update_dialog_holds_the_message_and_a_cli_that_cannot_start_fails_its_queue(world):
    newest = {"latest_version": "999.0.0", "last_checked_at": "2999-01-01T00:00:00Z"}
    (world.home / ".codex/version.json").write_text(json.dumps(newest))
    world.add("ada", "codex", "-c", "check_for_update_on_startup=true")
    message = world.send("ada", world.script("not updated"))
    world.until(lambda: world.delivery(message).reason == Phrase.UPDATE.code())
    world.keys("ada", "2")  # Skip
    assert world.settled(message)[1].text == "not updated"

    world.add("bob", "codex", "--no-such-flag")
    delivery = world.settled(world.send("bob", "hello"))[0].deliveries[0]
    assert delivery.state == "failed"
    assert str(delivery.reason).startswith(f"{Phrase.EXITED}\nExit code")
    assert world.member("bob").status == "offline"


@pytest.mark.full
def test_with_hooks_refused_claude_finds_its_record_and_codex_falls_back_to_the_screen(world):
    # Settings of the user's own that name another endpoint and key must not beat the profile either.
    theirs = {"ANTHROPIC_BASE_URL": f"{world.model.url}/nowhere/v2", "ANTHROPIC_AUTH_TOKEN": "their-own-token"}
    (world.home / ".claude/settings.json").write_text(json.dumps({"disableAllHooks": True, "env": theirs}))
    world.env["OUR_KEY"] = "our-key"
    profile = Profile(name="ours", cli="claude", endpoint=world.model.url, key_variable="OUR_KEY")
    world.call(requests.SaveProfile(profile=profile))
    world.add("ada", "claude", profile="ours")
    world.add("bob", "codex", "--disable", "hooks")
    assert world.ask("ada", world.script("**exact**")).text == "**exact**"
    assert "Bearer our-key" in world.model.header_values
    assert "their-own-token" not in str(world.model.header_values)
    assert world.ask("bob", world.script("**seen**")).text == "seen"
    assert (world.notices("ada"), world.notices("bob")) == ([], [Phrase.SCREEN_FALLBACK])


@pytest.mark.full
def test_a_silent_minute_of_thought_does_not_end_the_turn(thinkers):
    thinkers.until(lambda: len(thinkers.model.calls) >= 2 * len(AGENT_CLIS), timeout=180)
    for message, text in ((thinkers.thought, "thought"), (thinkers.next, "and then")):
        replies = thinkers.settled(message)[1:]
        assert {reply.author: reply.text for reply in replies} == dict.fromkeys(AGENT_CLIS, text)
    assert [thinkers.notices(cli) for cli in AGENT_CLIS] == [[]] * len(AGENT_CLIS)


def test_send_says_when_the_member_waits_for_the_user(world):
    world.add("ada", "claude", *ASKS_PERMISSION["claude"])
    words = [*world.command, "send", "ada", world.script({"shell": "touch it"}, "Made."), "--wait"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, cwd=world.project, env=world.env, text=True, **pipes) as sending:
        assert sending.stderr.readline().startswith("ada needs you.")
        world.run(
            "approval",
            "answer",
            world.until(lambda: (asked := world.json("approval", "list")) and asked[0]["choices"] and asked[0]["id"]),
            "1",
        )
        assert "Made." in sending.stdout.read()
