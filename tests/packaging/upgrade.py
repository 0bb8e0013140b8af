"""Upgrades an installed release that has data and a running engine. Usage: python -m tests.packaging.upgrade OLD NEW

Both are `.deb` files, which dpkg installs into a temporary folder. Run it under tests/rig/loopback-only.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from golutra_py import __version__
from tests.rig.world import World, is_alive, wait_for


def install(package, root):
    (root / "var/lib/dpkg").mkdir(parents=True, exist_ok=True)
    command = ["dpkg", f"--root={root}", "--force-depends,not-root,bad-path", "--log=/dev/null", "--install", package]
    subprocess.run(command, check=True, capture_output=True)


def ask(world, name, text):
    return [reply["text"] for reply in world.json("send", name, text, "--wait", "--timeout", 120)["replies"]]


def main(old, new):
    with tempfile.TemporaryDirectory(prefix="upgrade") as folder, World(folder) as world:
        root = Path(folder, "root")
        install(old, root)
        world.command = [str(root / "usr/bin/golutra-py")]
        assert __version__ not in world.run("--version").stdout
        identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
        for arguments in (["init", "-q"], [*identity, "commit", "-q", "--allow-empty", "-m", "Begin"]):
            subprocess.run(["git", *arguments], cwd=world.project, env=world.env, check=True)
        world.run("member", "add", "ada", "--cli", "claude")
        world.run("member", "add", "sh", "--cli", "shell", "--worktree")
        remembered = world.script("Before.")
        assert ask(world, "ada", remembered) == ["Before."]
        ask(world, "sh", "echo kept > unmerged.txt")
        world.run("keys", "ada", "a draft, which holds the next message")
        world.run("send", "ada", world.script("It waited."))
        old_engine = world.engine_process()

        install(new, root)
        assert __version__ in world.run("--version").stdout
        assert is_alive(old_engine)
        print("Before the restart, `member list` says:", listed(world))
        world.run("stop")
        wait_for(lambda: not is_alive(old_engine), "the old engine's end")

        world.run("member", "start", "ada")
        world.until(lambda: world.history("ada")[-1].text == "It waited.")
        assert remembered in world.model.calls[-1].body
        assert [one.text for one in world.history("ada") if one.author == "ada"] == ["Before.", "It waited."]
        assert [file["path"] for file in world.json("changes", "sh")["files"]] == ["unmerged.txt"]
        assert (world.data / "chat.sqlite3.format-1").exists()
    print("The chat, the queue, the agent's memory and the worktree came through the upgrade.")


def listed(world):
    result = world.run("member", "list", check=False)
    assert "Traceback" not in result.stderr, result.stderr
    return result.stdout + result.stderr


if __name__ == "__main__":
    main(*sys.argv[1:])
