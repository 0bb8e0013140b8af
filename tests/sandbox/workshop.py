"""A repository on a real engine, whose members run a small CLI that can be confined."""

import contextlib
import json
import socket

import psutil

from golutra_py.protocol import merging
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.sandbox import GetSandbox
from tests.gui.board.crew import Crew


class Workshop(Crew):
    def __init__(self, world, check=""):
        super().__init__(world, check)
        self.workspace_id = world.team().workspace.id
        world.allow(self.folder, read_only=True)

    def add(self, name, script="true", *, worktree=True, **spec):
        """Add a member that runs the script for each task, and return it once it is online."""
        self.does(name, script)
        command = ["sh", f"{self.folder}/cli.sh", f"{self.folder}/{name}.sh"]
        (file := self.folder / f"{name}.toml").write_text(f'command = {json.dumps(command)}\nprompt = ">"\n')
        self.world.add(name, str(file), worktree=worktree, **spec)
        return self.world.until_status(name, "online")

    def set_commands(self, **commands):
        commands = merging.WorkspaceCommands(**commands)
        self.world.call(merging.SetWorkspaceCommands(workspace_id=self.workspace_id, commands=commands))

    def merge(self, name):
        return self.world.call(merging.MergeMember(member_id=self.world.member(name).id, message="Add work"))

    def choices(self):
        return self.world.call(GetSandbox(workspace_id=self.workspace_id))

    def process_of(self, name):
        """Return a process of the member's own program."""
        for process in self.world.engine_process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if f"{self.folder}/{name}.sh" in process.cmdline() and "GOLUTRA_MEMBER_TOKEN" in process.environ():
                    return process
        raise LookupError(name)

    def tools_of(self, name):
        return Tools(self.world, self.process_of(name).environ()["GOLUTRA_MEMBER_TOKEN"])


class Tools:
    """The terminal tools, as the one with this token calls them."""

    def __init__(self, world, token=None):
        self.world, self.token = world, token

    def call(self, tool, **arguments):
        status, body = self.world.post(f"/v1/tools/{tool}", json.dumps(arguments).encode(), token=self.token)
        if status != 200:
            raise RefusedError(json.loads(body)["error"])
        return json.loads(body)

    def spawn(self, **options):
        return self.call("spawn_session", shell="bash", **options)

    def run(self, session, command):
        """Return the output and the exit code."""
        result = self.call("exec_command", command=command, wait_for_seconds=150, **session)
        assert not result["timeout"], result["output"]
        return result["output"], result["exit_code"]

    def output(self, session, command):
        """Return the output of a command that must succeed."""
        output, exit_code = self.run(session, command)
        assert exit_code == 0, output
        return output


@contextlib.contextmanager
def listening(address):
    """Keep a Unix socket open. An address that starts with a zero byte is abstract."""
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(address))
        server.listen(100)
        yield str(address)
