"""An office whose members edit real files, with short words for what the tests do to them."""

import os
import subprocess
from pathlib import Path

from golutra_py.protocol.acts import Act
from golutra_py.protocol.changes import ListChanges, ReadDiff, RevertChange, Scope, UndoTurn
from tests.rig.systems import PLAIN_ENV

EVERYWHERE = Act(command="edit **")  # it runs throughout the turn, and names every file
GIT_ENV = {
    **PLAIN_ENV,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
}


def files_in(folder, *, with_git=False):
    """Return every file's bytes and whether it is executable, or a link's target."""
    return {
        file.relative_to(folder).as_posix(): file.readlink()
        if file.is_symlink()
        else (file.read_bytes(), os.access(file, os.X_OK))
        for file in folder.rglob("*")
        if (file.is_symlink() or file.is_file()) and (with_git or ".git" not in file.relative_to(folder).parts)
    }


def summary(changes):
    return [(one.path, one.status, one.added, one.removed) for one in changes]


class Desk:
    def __init__(self, office):
        self.office, self.project, self.call = office, office.project, office.call

    @staticmethod
    def numbered(count, **replaced):
        """Return lines `line 1` and so on. `l3="x"` puts another text on line 3."""
        return "".join(f"{replaced.get(f'l{number}', f'line {number}')}\n" for number in range(1, count + 1))

    def git(self, *arguments, folder=None, check=True):
        done = subprocess.run(["git", *arguments], cwd=folder or self.project, env=GIT_ENV, capture_output=True)
        assert not (check and done.returncode), done.stderr
        return os.fsdecode(done.stdout).strip()

    def write(self, files, folder=None):
        """Write each text or bytes, or with None delete the file."""
        for name, content in files.items():
            file = (folder or self.project) / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.project / name).read_bytes().decode()

    def files(self):
        return files_in(self.project)

    def commit(self, files, folder=None):
        folder = folder or self.project
        self.write(files, folder)
        if not (folder / ".git").exists():
            self.git("init", "-b", "main", folder=folder)
        self.git("add", "-A", folder=folder)
        self.git("commit", "-m", "Change files", folder=folder)

    async def add(self, name, **spec):
        await self.office.add(name, lambda prompt: None, **spec)
        await self.office.until(lambda: self.office.member(name).status == "online")

    def folder(self, name):
        return Path(self.office.member(name).folder)

    async def begin(self, name="ada", text="Work.", to=None):
        message = await self.office.send(to or name, text)
        await self.office.until(lambda: self.office.delivery(message).state == "delivered")

    async def end(self, name="ada", text="Done.", acts=(EVERYWHERE,)):
        """End the member's turn, in which it did these acts, and return its reply once that has its changes."""
        store = self.office.store
        reply_id = store.turns.open_for(self.office.member(name).id).reply_id
        self.office.runner(name).finish(text, acts=acts)
        await self.office.until(
            lambda: not (reply := store.messages.get(reply_id)).streaming and not reply.changes_pending
        )
        await self.office.rest()
        return store.messages.get(reply_id)

    async def turn(self, work, name="ada"):
        """Have the member write these files, or call this function, in one turn."""
        await self.begin(name)
        work() if callable(work) else self.write(work, self.folder(name))
        return await self.end(name)

    async def undo(self, reply, **options):
        return await self.call(UndoTurn(message_id=reply.id, **options))

    def scope(self, which, name="ada"):
        if isinstance(which, str):
            return Scope(kind=which, member_id=self.office.member(name).id)
        return Scope(kind="turn", message_id=which.id)

    async def changes(self, which="unmerged", name="ada", **options):
        return await self.call(ListChanges(scope=self.scope(which, name), **options))

    async def file(self, path, which="unmerged"):
        return next(one for one in (await self.changes(which)).files if one.path == path)

    async def diff(self, file):
        return await self.call(ReadDiff(member_id=self.office.member("ada").id, file=file))

    async def revert(self, file, which="unmerged", hunk=None):
        return await self.call(RevertChange(scope=self.scope(which), file=file, hunk=hunk))
