"""A client may give up on the newer protocol while our server is still starting, and fall back to the handshake."""

import json
import subprocess

ENVELOPE = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
HANDSHAKE = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "impatient", "version": "1"}}


def test_the_handshake_is_taken_after_an_unanswered_discovery(bare_world):
    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    def answer_to(number):
        return next(answer for answer in map(json.loads, server.stdout) if answer.get("id") == number)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*bare_world.command, "mcp"], env=bare_world.env, **pipes) as server:
        send(id=1, method="server/discover", params={"_meta": ENVELOPE})
        send(id=2, method="initialize", params=HANDSHAKE)
        assert answer_to(2)["result"]["protocolVersion"] == "2025-11-25"
        send(method="notifications/initialized")
        send(id=3, method="tools/list")
        assert "exec_command" in [tool["name"] for tool in answer_to(3)["result"]["tools"]]
    assert server.returncode == 0
