"""What twenty open pull requests cost of GitHub's quota, and how soon a change shows. GitHub is the tests' stand-in.

The peer is the same polling without conditional requests, in which every request would count.
"""

import statistics
import tempfile
import time
from pathlib import Path

from golutra_py.protocol import tasks
from tests.board.real_project import board, make_repository
from tests.rig.github import GitHub
from tests.rig.world import World

COUNT = 20
QUIET_S = 330  # more than the ten polls after which all is read again


def main():
    with tempfile.TemporaryDirectory() as folder, World(folder, agents=False) as world:
        github = GitHub(make_repository(world), Path(folder, "github"))
        for number in range(1, COUNT + 1):
            github.bare.git("branch", f"work-{number}")
            github.commit(f"work-{number}", **{f"file-{number}": ""})
            github.add_pull(f"Work {number}", f"work-{number}")
            github.run(number, "success")
            github.review(number, "Fine", "APPROVED")
            spec = tasks.TaskSpec(title="")
            world.call(
                tasks.AddTask(workspace_id=world.team().workspace.id, spec=spec, issue=str(number), env=world.env)
            )
        world.until(lambda: all(task.pull_request.checks for task in board(world)))
        time.sleep(5)
        github.server.requests.clear()
        time.sleep(QUIET_S)
        counted, every = (
            len(requests) * 3600 / QUIET_S for requests in (github.server.counted, github.server.requests)
        )
        print(f"With no news: {counted:.0f} counted requests an hour, of {every:.0f}")
        changed, delays = {}, {}
        while len(delays) < COUNT:
            if (number := len(changed) + 1) <= COUNT:
                github.run(number, "failure")
                changed[number] = time.monotonic()
            for task in board(world):
                if task.pull_request.checks == "failed":
                    delays.setdefault(task.id, time.monotonic() - changed[task.id])
            time.sleep(1.5 if len(changed) < COUNT else 0.2)
        print(
            f"A change shows after {statistics.median(delays.values()):.0f} s, and at most {max(delays.values()):.0f} s"
        )
        github.close()


if __name__ == "__main__":
    main()
