"""OpenClaw and its gateway, for real. Not in `make test`: on a busy machine the gateway gives up while it starts.

tests/rig/loopback-only .venv/bin/pytest tests/e2e/check_openclaw.py
"""

import json
import socket
import subprocess

import psutil
import pytest

from golutra_py.protocol.phrases import Phrase
from tests.rig import homes
from tests.rig.world import World, wait_for

pytestmark = pytest.mark.timeout(900)


def listening(process):
    family = [process, *process.children(recursive=True)]
    return {one.laddr.port for each in family for one in each.net_connections() if one.status == psutil.CONN_LISTEN}


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with World(tmp_path_factory.mktemp("openclaw")) as world:
        model = {"baseUrl": f"{world.model.url}/v1", "apiKey": homes.KEY, "api": "openai-completions"}
        agent = {"skipBootstrap": True, "workspace": str(world.project), "model": {"primary": "scripted/scripted"}}
        settings = {
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": port,
                "auth": {"mode": "token", "token": homes.KEY},
            },
            "agents": {"defaults": agent | {"heartbeat": {"every": "0m"}}},
            "models": {"providers": {"scripted": model | {"models": [{"id": "scripted", "name": "scripted"}]}}},
            "plugins": {"enabled": False},
            "discovery": {"mdns": {"mode": "off"}},
            "update": {"checkOnStart": False},
            "logging": {"file": str(world.home / "openclaw.log")},
        }
        (world.home / ".openclaw").mkdir()
        (world.home / ".openclaw/openclaw.json").write_text(json.dumps(settings))
        log = world.home / "gateway.log"
        with log.open("w") as output:
            env = world.env | {"OPENCLAW_NO_RESPAWN": "1"}
            gateway = psutil.Popen(
                ["openclaw", "gateway"], env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            wait_for(lambda: gateway.poll() is not None or "ready" in log.read_text(), log.read_text, timeout=300)
            assert gateway.poll() is None, log.read_text()
            for name in ("ada", "bob"):
                world.add(name, "openclaw")
            world.until(lambda: {member.status for member in world.team().members} == {"online"}, timeout=200)
            yield world
        finally:
            gateway.terminate()
            gateway.wait()


def test_two_members_answer_each_in_its_own_session_and_open_no_port(pair):
    keys = {name: pair.script(f"I am **{name}**.\n\n- one\n- two") for name in ("ada", "bob")}
    messages = {name: pair.send(name, f"two\nlines {key}") for name, key in keys.items()}
    pair.until(lambda: all(pair.prompts(key) for key in keys.values()), timeout=200)
    for name, other in (("ada", "bob"), ("bob", "ada")):
        assert pair.settled(messages[name])[1].text == f"I am {name}.\n\n- one\n- two"
        (prompt,) = pair.prompts(keys[name])
        assert (f"You are {name}" in prompt, f"two\nlines {keys[name]}" in prompt) == (True, True)
        assert not any(keys[name] in call.body and keys[other] in call.body for call in pair.model.calls)
    assert listening(pair.engine_process()) == {int(pair.address()["url"].rpartition(":")[2])}


def test_a_tool_call_stays_out_of_the_text(pair):
    key = pair.script({"text": "Looking.", "tool": "exec", "args": {"command": "echo tool-output"}}, "Found.")
    text = pair.ask("ada", key).text
    assert (text.endswith("Found."), "tool-output" in text) == (True, False)


def test_an_error_and_an_interrupt_end_the_turn(pair):
    delivery = pair.settled(pair.send("ada", pair.script({"status": 400, "text": "broke"})))[0].deliveries[0]
    assert (delivery.state, delivery.reason.phrase is Phrase.API_ERROR) == ("failed", True)
    key = pair.script({"wait": 100, "text": "late"})
    message = pair.send("ada", key)
    pair.until(lambda: pair.prompts(key))
    pair.control("ada", "interrupt")
    assert pair.settled(message)[0].deliveries[0].state == "cancelled"
    assert pair.ask("ada", pair.script("next")).text == "next"


def test_a_restarted_member_resumes(pair):
    remembered = pair.script("noted")
    pair.ask("bob", remembered)
    pair.control("bob", "restart")
    pair.until(lambda: pair.member("bob").status == "online", timeout=200)
    assert pair.ask("bob", pair.script("again")).text == "again"
    assert remembered in pair.model.calls[-1].body
