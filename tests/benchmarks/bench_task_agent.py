"""From `task add --with CLI` to the prompt at the model, on 20,000 files.

Its peers are `git worktree add` and the CLI's own start: that of a member in the user's folder, until a waiting prompt
reaches the model. The target is 1.5 times the slower of the two.
"""

import statistics
import tempfile
import time

from golutra_py.protocol import tasks
from golutra_py.protocol.models import MemberSpec
from tests.benchmarks.bench_task import fill
from tests.merging.project import Tree
from tests.rig.world import World

ROUNDS = 3


def timed(world, act):
    """Return the seconds until the model gets the key that `act` is given."""
    key, started = world.script("Done."), time.perf_counter()
    act(key)
    while not any(call.key == key for call in world.model.calls):
        time.sleep(0.005)
    return time.perf_counter() - started


def measure(world, project, cli, number):
    started = time.perf_counter()
    project.git("worktree", "add", "--quiet", "--detach", str(project.root.with_name(f"by-hand-{cli}-{number}")))
    adding = time.perf_counter() - started
    world.control(cli, "stop")
    starting = timed(world, lambda key: world.send(cli, key))
    world.until_status(cli, "online")

    def add_task(key):
        spec = tasks.TaskSpec(title=key, agents=[MemberSpec(name="", cli=cli)], merge=True)
        world.call(tasks.AddTask(workspace_id=world.team().workspace.id, spec=spec))

    ours = timed(world, add_task)
    world.until(lambda: all(member.asleep for member in world.team().members if member.task_id))
    return adding, starting, ours


def main():
    with tempfile.TemporaryDirectory() as folder, World(folder) as world:
        (world.home / ".gitconfig").write_text("[user]\nname = Ann\nemail = ann@example.com\n")
        fill(project := Tree(world.project, world.env))
        for cli in ("claude", "codex"):
            world.add(cli, cli)
            world.ask(cli, world.script("Ready."))
            rounds = [measure(world, project, cli, number) for number in range(ROUNDS)]
            adding, starting, ours = map(statistics.median, zip(*rounds, strict=True))
            peers = f"`git worktree add` {adding:.2f} s, its start {starting:.2f} s"
            print(f"{cli}: {ours:.2f} s; {peers}; {ours / max(adding, starting):.2f} times (medians of {ROUNDS})")


if __name__ == "__main__":
    main()
