"""A check that fails for want of something outside its sandbox waits for the user, and the agent is not blamed."""

import pytest

from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.protocol.sandbox import Allowance
from tests.sandbox.workshop import listening

CONNECT = "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])"


def task_that_waits(workshop, check, denied):
    workshop.set_commands(check=check)
    workshop.add("ada", "date +%N >> work")
    task_id = workshop.add_task("Work", "ada")
    task = workshop.world.until(lambda: (task := workshop.task(task_id)).needs_you and task)
    (attempt,) = task.attempts
    assert (attempt.state, attempt.sent_back) == ("unchecked", 0)
    assert phrase_of(attempt.reason) is Phrase.SANDBOX_DENIED and denied.path in str(attempt.reason)
    assert workshop.choices().denied == [denied]
    assert told_of(workshop, denied.path) == []
    return task_id


def told_of(workshop, path):
    """Return the messages to the agent that hold the check's complaint."""
    complaints = (f"{path}: No such file", "FileNotFoundError")
    sent = [message.text for message in workshop.world.history("ada") if message.deliveries]
    return [text for text in sent if any(complaint in text for complaint in complaints)]


def until_it_passes(workshop, task_id):
    workshop.world.until(lambda: workshop.task(task_id).attempts[0].state == "passed")
    assert workshop.task(task_id).attempts[0].sent_back == 0 and workshop.choices().denied == []


@pytest.fixture
def data(workshop):
    (file := workshop.world.home / "data.csv").write_text("1,2\n")
    return Allowance(path=str(file), read_only=True)


def test_a_denied_file_is_allowed(workshop, data):
    task_id = task_that_waits(workshop, f"cat {data.path}", data)
    workshop.world.run("workspace", "allow", data.path, "--read-only")
    until_it_passes(workshop, task_id)


@pytest.mark.full
def test_a_denied_socket_is_allowed(workshop):
    with listening(workshop.world.home / "docker.sock") as path:
        task_id = task_that_waits(workshop, f"python3 -c '{CONNECT}' {path}", Allowance(path=path))
        workshop.world.run("workspace", "allow", path)
        until_it_passes(workshop, task_id)


@pytest.mark.full
def test_once_the_path_is_turned_down_the_failure_goes_to_the_agent(workshop, data):
    task_id = task_that_waits(workshop, f"test ! -e work || cat {data.path}", data)
    workshop.world.run("workspace", "disallow", data.path)
    workshop.world.until(lambda: told_of(workshop, data.path))
    assert workshop.task(task_id).attempts[0].sent_back and workshop.choices().denied == []
