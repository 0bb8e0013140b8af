"""The engine is killed, raced and impersonated. Real processes throughout."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.rig.world import is_alive, wait_for


def crash(world):
    world.kill_engine()
    world.run("member", "list")


def test_after_a_kill_the_queue_goes_on_in_order_and_the_turn_in_flight_is_not_retyped(world):
    world.add("ada", "claude")
    remembered = world.script("noted")
    world.ask("ada", remembered)
    slow = world.script({"wait": 100, "text": "late"})
    in_flight = world.send("ada", slow)
    keys = [world.script(f"answer {number}") for number in range(3)]
    queued = [world.send("ada", key) for key in keys]
    world.until(lambda: world.prompts(slow) and world.delivery(in_flight).state == "delivered")
    crash(world)

    assert [world.settled(message)[1].text for message in queued] == ["answer 0", "answer 1", "answer 2"]
    assert [call.key for call in world.model.calls] == [remembered, slow, *keys]
    assert remembered in world.model.calls[-1].body
    assert (world.delivery(in_flight).state, world.delivery(in_flight).reason) == (
        "failed",
        Phrase.ENGINE_STOPPED.code(),
    )
    assert not any(message.streaming for message in world.history("ada"))


def test_a_turn_that_ended_unseen_is_settled_from_the_record_and_still_hands_on(world):
    world.add("ada", "claude")
    world.add("bob", "claude")
    job = world.script("bob did it")
    key = world.script({"wait": 2, "text": f"@bob **exact** {job}"})
    message = world.send("ada", key)
    world.until(lambda: world.prompts(key))
    world.engine_process().suspend()
    wait_for(
        lambda: any(b"turn_duration" in file.read_bytes() for file in world.home.glob(".claude/projects/*/*.jsonl"))
    )
    crash(world)

    assert (world.delivery(message).state, world.thread(message)[1].text) == ("answered", f"@bob **exact** {job}")
    world.until(lambda: "bob did it" in [message.text for message in world.history("ada")])
    assert len(world.prompts(key)) == 1


def test_a_message_that_may_not_have_arrived_is_uncertain_until_retried(world):
    world.add("ada", "claude")
    world.until_status("ada", "online")
    (cli,) = world.programs()
    cli.suspend()
    key = world.script("second time")
    message = world.send("ada", key)
    world.until(lambda: world.delivery(message).state == "sending")
    crash(world)
    world.until_status("ada", "online")
    assert not is_alive(cli)
    assert (world.delivery(message).state, world.prompts(key)) == ("uncertain", [])
    world.run("retry", message.id)
    assert world.settled(message)[1].text == "second time"


def test_a_repeated_send_is_stored_once_also_across_a_crash(bare_world):
    request = requests.SendMessage(conversation_id=bare_world.conversation("#general").id, text="once")
    first = bare_world.call(request)
    crash(bare_world)
    assert bare_world.call(request).id == first.id
    assert [message.text for message in bare_world.history("#general")] == ["once"]


def test_clients_that_start_together_get_one_engine(bare_world):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: bare_world.run("send", "#general", f"from {number}"), range(4)))
    assert len(bare_world.history("#general")) == 4
    assert "already running" in bare_world.run("serve", check=False).stderr

    def engines():
        processes = psutil.process_iter(["cwd", "cmdline"])
        return [
            one.pid for one in processes if one.info["cwd"] == str(bare_world.data) and "serve" in one.info["cmdline"]
        ]

    wait_for(lambda: engines() == [bare_world.address()["pid"]], engines)


def test_a_stale_engine_file_leads_no_token_and_no_signal_to_a_stranger(bare_world):
    heard = []

    class Stranger(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(f"{self.requestline}\n{self.headers}")
            self.send_response(200)
            self.end_headers()

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Stranger) as server, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stale = {"url": f"http://127.0.0.1:{server.server_port}", "token": "old-token", "pid": process.pid}
        bare_world.data.mkdir()
        (bare_world.data / "engine.json").write_text(json.dumps(stale))
        assert bare_world.json("stop") == {"stopped": False}
        assert bare_world.json("member", "list") == []
        server.shutdown()
        assert process.poll() is None
    assert heard
    assert not any("old-token" in request or "authorization" in request.lower() for request in heard)


@pytest.mark.parametrize("end", ["member stop", "stop", "kill"])
def test_no_descendant_outlives_its_member(bare_world, end):
    world = bare_world
    world.add("sh", "shell")
    stubborn = 'trap "" HUP TERM; echo $$ > pid; exec sleep 600'
    world.ask("sh", f"(perl -MPOSIX -e 'setsid; exec @ARGV' sh -c '{stubborn}' >/dev/null 2>&1 &)")
    orphan = psutil.Process(
        int(wait_for(lambda: (world.project / "pid").exists() and (world.project / "pid").read_text()))
    )
    if end == "kill":
        crash(world)
    else:
        world.run(*end.split(), *["sh"] * (end != "stop"))
    assert not is_alive(orphan)


def test_no_descriptor_outlives_its_member(bare_world):
    def come_and_go():
        bare_world.add("sh", "shell")
        bare_world.ask("sh", "true")
        bare_world.control("sh", "remove")

    come_and_go()
    engine = bare_world.engine_process()
    before = engine.num_fds()
    for _ in range(3):
        come_and_go()
    wait_for(lambda: engine.num_fds() <= before, lambda: engine.open_files(), timeout=10)


def start_patched_engine(world, patch):
    code = f"import golutra_py; {patch}; from golutra_py.server import main\n"
    code += "main.IDLE_EXIT_S = 1; main.serve(on_demand=True)"
    engine = subprocess.Popen([sys.executable, "-c", code], env=world.env, cwd=world.home)
    wait_for((world.data / "engine.json").exists)
    return engine


def test_an_engine_exits_by_itself_only_when_nothing_runs(bare_world):
    with start_patched_engine(bare_world, "pass") as engine:
        bare_world.add("sh", "shell")
        with pytest.raises(subprocess.TimeoutExpired):
            engine.wait(2.5)
        bare_world.control("sh", "stop")
        assert engine.wait(30) == 0
    assert not (bare_world.data / "engine.json").exists()


def test_an_engine_of_an_earlier_protocol_is_named_as_too_old_and_can_be_stopped(bare_world):
    with start_patched_engine(bare_world, "import golutra_py.protocol.handshake as h; h.PROTOCOL -= 1") as engine:
        bare_world.add("sh", "shell")
        refusal = bare_world.run("member", "list", check=False)
        assert refusal.returncode == 1
        assert "too old" in refusal.stderr and "golutra-py stop" in refusal.stderr
        assert bare_world.run("stop").stdout == "Stopped.\n"
        assert engine.wait(30) == 0
    assert "sh" in bare_world.run("member", "list").stdout


def test_a_client_of_another_version_says_so_and_how_to_restart(bare_world):
    with start_patched_engine(bare_world, "golutra_py.__version__ = '0.0.1'") as engine:
        bare_world.add("sh", "shell")
        warning = bare_world.run("member", "list").stderr
        assert "The engine is version 0.0.1" in warning
        assert "golutra-py stop" in warning
        bare_world.run("stop")
        assert engine.wait(30) == 0
    assert bare_world.run("member", "list").stderr == ""
