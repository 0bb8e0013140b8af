"""Sleep ends each real CLI's processes, and the next message finds its memory."""

import contextlib

import pytest
from websockets.sync.client import connect

from golutra_py.protocol import frames
from golutra_py.protocol.phrases import Phrase
from tests.e2e.test_restarts import process_of
from tests.rig.web import RUN, SERVER
from tests.rig.world import is_alive


@contextlib.contextmanager
def terminal_on_show(team, name):
    address = team.address()
    url = f"{address['url'].replace('http', 'ws')}/v1/terminals/{team.member(name).terminal}"
    with connect(url, additional_headers={"Authorization": f"Bearer {address['token']}"}, proxy=None) as socket:
        socket.send(frames.Show(shown=True).model_dump_json())
        socket.recv()
        yield


@pytest.mark.core(cli=["claude"])
def test_a_member_can_sleep_as_soon_as_its_reply_is_there(ada):
    ada.ask("ada", ada.script("noted"))
    ada.control("ada", "sleep")
    assert ada.member("ada").asleep


@pytest.mark.core(cli=["claude"])
def test_a_sleeper_has_no_process_and_wakes_with_its_memory(ada):
    remembered = ada.script("noted")
    ada.ask("ada", remembered)
    ada.until_status("ada", "online")
    program = process_of(ada, "ada")
    processes = [program, *program.children(recursive=True)]
    with terminal_on_show(ada, "ada"):
        ada.until(lambda: Phrase.TERMINAL_OPEN in ada.run("member", "sleep", "ada", check=False).stderr)

    ada.until(lambda: ada.run("member", "sleep", "ada", check=False).returncode == 0)
    listed = next(one for one in ada.json("member", "list") if one["name"] == "ada")
    assert (listed["asleep"], listed["status"]) == (True, "offline")
    assert not any(map(is_alive, processes))

    key = ada.script("**Awake.**")
    assert ada.ask("ada", key).text == "**Awake.**"
    assert remembered in next(call for call in ada.model.calls if call.key == key).body
    assert not ada.member("ada").asleep


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_member_with_a_server_stays_awake(world, sandbox):
    (world.project / "serve.pl").write_text(SERVER)
    world.add("ada", "claude", approval="never", sandbox=sandbox)
    world.ask("ada", world.script({"shell": f"(setsid {RUN} >/dev/null 2>&1 &)"}, "Serving."))
    (port,) = world.until(lambda: world.member("ada").ports)
    refused = world.run("member", "sleep", "ada", check=False)
    assert (refused.returncode, f"listens on port {port.port}" in refused.stderr) == (1, True)
