"""A real repository in the `office`, whose user and members a test plays."""

import os
import subprocess
from pathlib import Path

from golutra_py.protocol import merging
from golutra_py.protocol.sandbox import AllowPath
from tests.rig.systems import PLAIN_ENV

LINES = "".join(f"line {number}\n" for number in range(1, 21))


class Tree:
    """A working tree."""

    def __init__(self, root, env):
        self.root, self.env = Path(root), env

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, env=self.env, capture_output=True, check=False)
        assert not (check and done.returncode), done.stderr
        return os.fsdecode(done.stdout).rstrip("\n")

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new, 1))

    def commit(self, message="work", **files):
        for name, content in files.items():
            self.write(name, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "-m", message)
        return self.head

    def hook(self, name, script, folder=".git/hooks"):
        self.write(f"{folder}/{name}", f"#!/bin/sh\n{script}\n")
        (self.root / folder / name).chmod(0o755)

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    @property
    def status(self):
        return self.git("--no-optional-locks", "status", "--porcelain", "--untracked-files=all").splitlines()

    @property
    def subjects(self):
        return self.git("log", "--format=%s", "--topo-order").splitlines()

    def state(self):
        """Return all that an operation which fails must leave alone: HEAD, index, stash and every file."""
        files = {
            path: path.readlink() if path.is_symlink() else (path.read_bytes(), path.stat().st_mode)
            for path in self.root.rglob("*")
            if ".git" not in path.relative_to(self.root).parts and (path.is_symlink() or path.is_file())
        }
        return self.head, self.git("ls-files", "--stage"), self.git("stash", "list"), files


class Project(Tree):
    def __init__(self, office, home):
        super().__init__(office.project, PLAIN_ENV | {"HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"})
        self.office = office
        home.mkdir()
        (home / ".gitconfig").write_text(
            "[user]\nname = Ann\nemail = ann@example.com\nuseConfigOnly = true\n"
            '[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n'
        )

    def init(self):
        self.git("init", "--quiet")
        self.commit("first", a=LINES, b="b\n", **{".gitignore": "*.log\n.env\n"})

    async def add(self, name, *, worktree=True, **spec):
        """Add a member, wait until it has started, and return its working tree."""
        await self.office.add(name, worktree=worktree, env=self.env, **spec)
        await self.office.until(lambda: self.office.member(name).status != "starting")
        setattr(self, name, Tree(self.office.member(name).folder, self.env))
        return getattr(self, name)

    async def call(self, request_class, name="ada", **fields):
        request = request_class(member_id=self.office.member(name).id, **{"env": self.env} | fields)
        return await self.office.call(request)

    async def merge(self, name="ada", **fields):
        return await self.call(merging.MergeMember, name, **fields)

    async def update(self, name="ada"):
        return await self.call(merging.UpdateWorktree, name)

    async def set_commands(self, **commands):
        commands = merging.WorkspaceCommands(**commands)
        await self.office.call(merging.SetWorkspaceCommands(workspace_id=self.office.workspace_id, commands=commands))

    async def outside(self):
        """Return a new folder outside the project, in which confined commands may write."""
        (folder := self.root.with_name("outside")).mkdir()
        await self.office.call(AllowPath(workspace_id=self.office.workspace_id, path=str(folder)))
        return folder

    async def position(self, name="ada"):
        await self.office.call(merging.RefreshBranches(workspace_id=self.office.workspace_id))
        member = self.office.member(name)
        return member.branch, member.ahead, member.behind

    async def checking(self, name="ada"):
        """Wait until the member's check runs."""
        terminal = self.office.engine.terminal(merging.command_terminal(self.office.member(name).id))
        await self.office.until(lambda: terminal.alive and self.office.member(name).merge_stage == "checking")
        return terminal
