"""`update`, `merge` and `workspace set`, on a real engine with a shell member."""

import json

from tests.merging.project import Tree


def test_from_a_conflict_through_a_failed_check_to_a_merge(bare_world):
    world, project = bare_world, Tree(bare_world.project, bare_world.env)

    def run(*arguments):
        done = world.run("--json", *arguments, check=False)
        return done.returncode, json.loads(done.stdout)

    project.git("init", "--quiet", "--initial-branch=main")
    project.git("config", "user.name", "Ann")
    project.git("config", "user.email", "ann@example.com")
    project.commit("first", a="a\n", **{".gitignore": ".env\n"})
    world.run("workspace", "set", "setup", "touch .env")
    world.run("workspace", "set", "check", "cat a; grep -q both a")
    assert run("member", "add", "ada", "--cli", "shell", "--worktree")[1]["branch"] == "golutra/ada"
    world.ask("ada", "echo ada > a")
    project.commit("second", a="ann\n")

    unmerged = {"merged": False, "commit": None, "branch": None, "conflicts": [], "check": None}
    assert run("merge", "nobody") == (1, unmerged)
    assert run("merge", "ada") == (1, unmerged | {"conflicts": ["a"]})
    assert run("update", "ada") == (1, {"updated": False, "conflicts": ["a"]})
    world.ask("ada", "echo neither > a; echo KEY=1 > .env")
    assert run("merge", "ada") == (1, unmerged | {"check": {"exit_code": 1, "output": "neither"}})
    world.run("workspace", "set", "check", "")
    assert run("merge", "ada", "-m", "Take it") == (
        0,
        unmerged | {"merged": True, "commit": project.head, "branch": "main"},
    )
    assert project.subjects == ["Take it", "second", "first"]
    assert "exist nowhere else: '.env'" in world.run("member", "remove", "ada").stderr
