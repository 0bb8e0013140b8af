"""Pi with a real, small model behind llama.cpp: `make test-real-model`.

Nobody can foresee its words, so each reply is compared with Pi's own session file, which the product never reads.
"""

import json
import socket
import subprocess

import pytest

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Profile
from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.protocol.requests import ListModels
from tests.rig.world import ROOT, wait_for

pytestmark = pytest.mark.timeout(1800)

INSTALLED = ROOT / ".tools/real-model"
CONTEXT_SIZE = 8192
# An extension of the user's. It keeps replies short, but has the story go on until it is stopped.
LENGTHS = """
export default (pi) => pi.on("before_provider_request", ({ payload }) => {
  const isStory = JSON.stringify(payload.messages.at(-1)).includes("long story");
  return { ...payload, n_predict: isStory ? 2000 : 48, ignore_eos: isStory };
});
"""
QUESTIONS = (
    "Say hello.",
    "What is the capital of France?",
    "Write a Python function that adds two numbers.",
    "List three colours.",
    "What is 2 + 2?",
    "Make a Markdown table of two fruits.",
    "Translate 'good morning' into German.",
    "你好，请介绍一下你自己。",
    "Reply with three emoji.",
    "Write a long story about a lighthouse.",
    "What does git rebase do?",
    "Repeat this:\nfirst line\n\n    second line",
    "Give a JSON object with a name and an age.",
    "Which shell command lists files?",
    "Write two lines of a poem.",
    "What is an HTML <div>?",
    "Name a planet.",
    "Explain recursion in one sentence.",
    "Count from one to five.",
    "Say goodbye.",
)
STOPPED, RESTARTED_BEFORE = 9, 14


@pytest.fixture
def endpoint(world, tmp_path):
    """The address of a llama.cpp server that has loaded the model."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--port {port} --alias smol -c {CONTEXT_SIZE} -np 1 -t 1 --seed 1".split()
    address, log = f"http://127.0.0.1:{port}/v1", tmp_path / "llama.log"

    def has_loaded():
        assert server.poll() is None, log.read_text()
        try:
            return world.call(ListModels(cli="pi", profile=Profile(name="probe", cli="pi", endpoint=address)))
        except RefusedError:
            return False

    command = [INSTALLED / "llama-server", "-m", INSTALLED / "smol.gguf", *options]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, env={}) as server:
        try:
            wait_for(has_loaded, log.read_text)
            yield address
        finally:
            server.kill()


def recorded(world, role):
    """Return the messages of that role in Pi's one conversation."""
    (file,) = world.home.glob(".pi/agent/sessions/*/*.jsonl")
    entries = map(json.loads, file.read_bytes().splitlines())
    return [entry["message"] for entry in entries if entry.get("message", {}).get("role") == role]


def text_of(message):
    return "".join(part.get("text", "") for part in message["content"]).strip()


def test_twenty_turns_with_a_stop_and_a_restart(world, endpoint):
    (extensions := world.home / ".pi/agent/extensions").mkdir()
    (extensions / "lengths.js").write_text(LENGTHS)
    world.run("profile", "add", "local", "--cli", "pi", "--preset", "llama.cpp", "--endpoint", endpoint)
    world.run("member", "add", "ada", "--cli", "pi", "--profile", "local")
    replies = []
    for number, question in enumerate(QUESTIONS):
        if number == RESTARTED_BEFORE:
            world.run("member", "restart", "ada")
        message = world.send("ada", question)
        if number == STOPPED:
            world.until(lambda sent=message: any(reply.text for reply in world.thread(sent)[1:]))
            world.control("ada", "interrupt")
        world.until(lambda sent=message: world.delivery(sent).state.settled, timeout=600)
        _, reply = world.thread(message)
        assert phrase_of(reply.notice) == (Phrase.INTERRUPTED if number == STOPPED else None)
        print(f"{number + 1}. {question!r}: {reply.text!r}")
        replies.append(reply)

    prompts, answers = recorded(world, "user"), recorded(world, "assistant")
    assert [text_of(one).rpartition("[ann]: ")[2] for one in prompts] == list(QUESTIONS)
    assert [reply.text for reply in replies] == [text_of(one) for one in answers]
    assert all(reply.text for reply in replies)
    assert [number for number, one in enumerate(answers) if one["stopReason"] == "aborted"] == [STOPPED]
    (usage,) = world.json("usage")
    assert usage["output_tokens"] == sum(one["usage"]["output"] for one in answers)
    assert (usage["model"], usage["context_size"], usage["cost"]) == ("smol", CONTEXT_SIZE, None)
    assert usage["context_used"] == answers[-1]["usage"]["totalTokens"]
    assert world.model.calls == []
