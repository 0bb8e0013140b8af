"""Runs tasks on real CLIs while the engine and the CLIs are killed, and audits the repository afterwards.

Each task must write one file, which its check looks for. A third first write another, and are sent back. Every
other task gets a new agent, half of which leave a server on their port. As its user would, the soak retries a task
that is given back because its CLI was killed, and answers one that a kill left empty.
"""

import argparse
import contextlib
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from golutra_py.protocol import requests, tasks
from golutra_py.protocol.merging import Flag
from tests.board.real_project import board, make_repository
from tests.rig.world import World

TEAM = ("claude", "codex", "opencode", "qwen")
# Chances each time that a task is seen to have moved. An attempt has a handful of stages.
FAULTS = {"engine": 0.06, "cli": 0.04}
PATIENCE_S = 180
OWN_PORTS = range(20_000, 30_000)
SERVE = "; nohup python3 -m http.server --bind 127.0.0.1 $PORT </dev/null >/dev/null 2>&1 &"


def add_tasks(world, chance, count, members):
    for number in range(1, count + 1):
        write = {"shell": f"echo {number} > file{number}" + SERVE * (number % 4 == 0)}
        first = {"shell": f"echo {number} > draft{number}"} if number % 3 == 0 else write
        world.model.scripts[f"t{number:04}z"] = [first, {"text": "Done."}]
        world.model.scripts[f"fix{number:04}z"] = [write, {"text": "Fixed."}]
        member, is_new = chance.choice(members), number % 2 == 0
        spec = tasks.TaskSpec(
            title=f"Write file{number}",
            body=f"t{number:04}z",
            member_ids=[] if is_new else [member.id],
            agents=[member.spec] if is_new else [],
            after=chance.sample(range(1, number), 1) if number > 4 and chance.random() < 0.3 else [],
            check=f"test -e file{number} || {{ printf 'fix%04dz' {number}; false; }}",
            merge=True,
        )
        world.call(tasks.AddTask(workspace_id=members[0].workspace_id, spec=spec))


def strike(world, chance, fault):
    if fault == "engine":
        world.kill_engine()
        world.run("member", "list")
    elif children := [one for one in world.engine_process().children(recursive=True) if _is_a_cli(one)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            chance.choice(children).kill()


def _is_a_cli(process):
    with contextlib.suppress(psutil.Error):
        return any(name in " ".join(process.cmdline()[:2]) for name in TEAM)


def follow(world, chance, chances):
    """Watch the board until all is done or nothing moves, and return what was done to it."""
    happened, seen, moved_at = Counter(), None, time.monotonic()
    while time.monotonic() - moved_at < PATIENCE_S:
        found = board(world)
        if all(task.state == "done" for task in found) and not any(one.task_id for one in world.team().members):
            break
        for task in found:
            if task.state == "todo" and task.reason:
                happened[f"retried after {task.reason.name}"] += 1
                world.call(tasks.RetryTask(task_id=task.id))
            elif task.state == "review" and Flag(kind="empty") in task.attempts[0].flags:
                happened["answered an empty attempt"] += 1
                world.call(tasks.AnswerTask(task_id=task.id, text=f"fix{task.id:04}z"))
        if seen != (seen := [(task.state, [one.state for one in task.attempts]) for task in found]):
            moved_at = time.monotonic()
            for fault in (fault for fault, odds in chances.items() if chance.random() < odds):
                happened[f"killed {fault}"] += 1
                strike(world, chance, fault)
        time.sleep(0.05)
    return happened


def audit(world, project, members, count):
    found = board(world)
    merges = Counter(project.subjects)
    chats = {attempt.chat_id for task in found for attempt in task.attempts} - {None}
    pages = (world.call(requests.ListMessages(conversation_id=chat_id, limit=500)) for chat_id in chats)
    said = [message for page in pages for message in page if message.deliveries]
    given = Counter(message.text.split(":")[0] for message in said if message.text.startswith("**Task"))
    prompts = Counter(call.key for call in world.model.calls if call.step == 0)
    done = [task for task in found if task.state == "done"]
    if unfinished := [task for task in found if task.state != "done"]:
        print(*unfinished, world.report(), sep="\n")
    return given, {
        "lost or stuck": count - len(done),
        "typed more often than given": sum(prompts[task.body] > given[f"**Task {task.id}"] for task in found),
        "merged twice": sum(merges[task.title] > 1 for task in found),
        "done with a failing check": sum(not (project.root / f"file{task.id}").exists() for task in done),
        "agents left over": len(world.team().members) - len(members),
        "worktrees, branches and processes left over": len(leftovers(world, project, members)),
        "ports left open": sum(
            one.status == "LISTEN" and one.laddr.port in OWN_PORTS for one in psutil.net_connections()
        ),
        "files left in the user's checkout": len(project.status),
    }


def leftovers(world, project, members):
    """Return what there is of task agents' worktrees once the engine has had its time: folders, branches, processes."""
    folders = {Path(member.folder).parent for member in members}  # with the links beside each
    home = next(iter(folders)).parent

    def found():
        places = (one.info["cwd"] for one in psutil.process_iter(["cwd"]))
        used = [Path(place) for place in places if place and home in Path(place).parents]
        own = [one for one in (*home.iterdir(), *used) if folders.isdisjoint((one, *one.parents))]
        return [*own, *project.git("branch", "--list", "golutra/[0-9]*").split()]

    with contextlib.suppress(AssertionError):
        world.until(lambda: not found(), 20)
    print(*found(), sep="\n", end="")
    return found()


def soak_tasks(world, *, count, team, seed, chances=FAULTS):
    chance, project = random.Random(seed), make_repository(world)
    members = [world.add(f"{cli}{at}", cli, approval="never", worktree=True) for at, cli in enumerate(team)]
    add_tasks(world, chance, count, members)
    happened = follow(world, chance, chances)
    given, defects = audit(world, project, members, count)
    retries = sum(times for name, times in happened.items() if name.startswith("retried"))
    defects["given again without a retry"] = max(0, sum(given.values()) - count - retries)
    sent_back = sum(attempt.sent_back for task in board(world) for attempt in task.attempts)
    return {"tasks": count, "sent back": sent_back, "happened": dict(happened), "defects": defects}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", help="A new folder in which to leave the logs and the database.")
    options = parser.parse_args()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, World(options.keep or folder) as world:
        result = soak_tasks(world, count=options.tasks, team=TEAM, seed=options.seed)
    for name, value in result.items():
        print(f"{name}: {value}")
    print(f"took {time.monotonic() - began:.0f} s")
    sys.exit(any(result["defects"].values()))
