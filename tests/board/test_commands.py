import json

from tests.board.real_project import make_repository
from tests.gui.board.crew import Crew


def test_tasks_from_the_command_line(bare_world):
    world = bare_world
    assert world.json("task", "list") == []
    make_repository(world, check="make test")
    first = world.json("task", "add", "Parse", "--body", "a\r\nb\r\n")
    second = world.json("task", "add", "Print \x1b[2J", "--after", first["id"], "--check", "true", "--merge")
    stable = ("id", "title", "body", "state", "members", "after", "check", "attempts")
    assert [first[name] for name in stable] == [1, "Parse", "a\nb", "todo", [], [], "make test", []]
    assert [second[name] for name in ("state", "after", "check")] == ["waiting", [1], "true"]
    assert "\x1b" not in world.run("task", "list").stdout

    refused = world.run("--json", "task", "accept", 1, check=False)
    assert (refused.returncode, json.loads(refused.stdout)["state"]) == (1, "todo")
    assert "no task 7" in world.run("task", "show", 7, check=False).stderr
    assert world.json("task", "cancel", 1)["state"] == "cancelled"
    assert "which was cancelled" in world.run("task", "show", 2).stdout
    assert world.json("task", "retry", 1)["state"] == "todo"
    world.run("team", "stop-all")
    assert world.json("task", "show", 1)["held"]
    world.run("task", "resume")
    assert not world.json("task", "show", 1)["held"]


def test_a_schedule_runs_by_itself(bare_world):
    world = bare_world
    world.add("sh", "shell")
    added = world.json("schedule", "add", "tick", "sh", "echo tick >> ticks", "--every", "1s")
    assert [added[name] for name in ("name", "to", "text")] == ["tick", "sh", "echo tick >> ticks"]
    world.until(lambda: (world.project / "ticks").exists())
    assert world.json("schedule", "pause", "tick")["next_at"] is None
    assert world.run("schedule", "list").stdout == "tick  to sh  every 1s  paused\n"


def test_a_task_gets_agents_of_its_own_and_their_chat_stays(bare_world):
    world, crew = bare_world, Crew(bare_world)
    crew.add("ada", "echo work > work; sleep 0.2")
    assert world.json("workspace", "set", "parallel", "2") == {"parallel": 2}
    assert world.run("workspace", "set", "parallel", "0", check=False).returncode
    assert "no-such-cli" in world.run("task", "add", "Work", "--with", "no-such-cli", check=False).stderr
    world.run("task", "add", "Work", "--like", "ada", "--with", str(crew.folder / "ada.toml"))
    world.until(lambda: crew.task(1).state == "review")
    shown = world.json("task", "show", "1")
    assert [(one["member"], one["last_words"]) for one in shown["attempts"]] == [
        ("ada-1", "Done."),
        ("ada-1-2", "Done."),
    ]
    world.run("task", "accept", "1", "ada-1")
    world.until(lambda: [member["name"] for member in world.json("member", "list")] == ["ada"])
    assert "Done." in [message["text"] for message in world.json("task", "history", "1", "ada-1-2")]
