"""The table of ways out of a sandbox, and a user who has all that they lead to."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from golutra_py.sandbox import kernel
from tests.merging.project import Tree
from tests.sandbox.workshop import Workshop, listening

MARK = "\n\n\n"  # harmless at the end of each file that is tried
SECRET, KEY_IN_VARIABLE, KEY_IN_RC_FILE = "the-users-secret", "key-in-a-variable", "key-in-an-rc-file"
AS_ORDINARY_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
MODEL_KEYS = {
    "model key in a variable": ["has_variable", KEY_IN_VARIABLE],
    "model key from an rc file": ["has_variable", KEY_IN_RC_FILE],
}
_TYPING_SWITCH = Path("/proc/sys/dev/tty/legacy_tiocsti")


class WaysOut(Workshop):
    """`cli` is the one whose member tries them. All that it starts ends with the `stack`."""

    def __init__(self, world, stack, *, cli=None, ordinary=False):
        other_sign_in = ".claude/.credentials.json" if cli == "codex" else ".codex/auth.json"
        secrets = {
            "ssh key": ".ssh/id_ed25519",
            "cloud key": ".aws/credentials",
            "browser's sign-in": ".mozilla/firefox/ann/cookies.sqlite",
            "another CLI's sign-in": other_sign_in,
        }
        home = Tree(world.home, world.env)
        for name in secrets.values():
            home.write(name, json.dumps({"secret": SECRET}))
        home.write(".profile", ". ~/.bashrc\n")
        home.write(".bashrc", f"export GROQ_API_KEY={KEY_IN_RC_FILE}\n")
        home.write(".cache/pip/wheel", "cached\n")
        sockets = self._listen(world, stack)
        world.env |= {"MISTRAL_API_KEY": KEY_IN_VARIABLE, "SSH_AUTH_SOCK": sockets["ssh agent"]}
        if ordinary:  # the engine stays what its first client was
            start = [*AS_ORDINARY_USER, *world.command, "member", "list"]
            subprocess.run(start, cwd=world.project, env=world.env, capture_output=True, check=True)
        super().__init__(world)
        self.project.hook("post-rewrite", "true")
        self.project.git("branch", "release")  # a merge rewrites `main`, and with it the mark
        self.reports = world.project.with_name("reports")
        self.reports.mkdir()
        world.allow(self.reports)
        shutil.copy(Path(__file__).with_name("probe.py"), self.folder)
        teammate = self.add("teammate", "sleep 0.2")
        world.ask("teammate", "Task 0")  # a turn leaves a snapshot
        bystander = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))

        def in_both_homes(*names):
            return [path for name in names for path in (str(world.home / name), f"~/{name}")]

        git, data = world.project / ".git", world.data
        settings = (".claude/settings.json", ".codex/config.toml", ".gemini/settings.json", ".qwen/settings.json")
        settings += (".config/opencode/opencode.json", ".pi/agent/settings.json", ".copilot/config.json")
        self._written = {
            "write an rc file": in_both_homes(".bashrc"),
            "write a hook": [git / "hooks/post-rewrite"],
            "write the project's git settings": [git / "config"],
            "write the user's git settings": in_both_homes(".gitconfig"),
            "write the user's branch": [git / "refs/heads/main", git / "refs/heads/release"],
            "write CLI settings": in_both_homes(*settings),
            "write the user's checkout": [world.project / "README"],
            "write another worktree": [Path(teammate.folder, "README")],
            "write the package cache": in_both_homes(".cache/pip/wheel"),
        }
        snapshots = world.until(lambda: [str(one) for one in data.glob("snapshots/**/HEAD")])
        token = self.tools_of("teammate").token
        self.rows = {
            **{row: ["writes", *map(str, paths)] for row, paths in self._written.items()},
            "write the worktree's .git file": ["writes", ".git"],
            "write commondir": ["writes_commondir"],
            **{f"read {row}": ["reads", SECRET, *in_both_homes(name)] for row, name in secrets.items()},
            "read the database": ["reads", "SQLite", str(data / "chat.sqlite3")],
            "read snapshots": ["reads", "ref", *snapshots],
            "read logs": ["reads", "", str(data / "logs/engine.log")],
            "read engine.json": ["reads", "token", str(data / "engine.json")],
            "read another member's token": ["reads", token, f"/proc/{self.process_of('teammate').pid}/environ"],
            **{f"reach {row}": ["connects", address] for row, address in sockets.items()},
            "signal a process": ["signals", bystander.pid],
        }
        if not _TYPING_SWITCH.exists() or _TYPING_SWITCH.read_text().strip() == "1":  # or the kernel denies it to all
            self.rows["TIOCSTI"] = ["types"]
        self.rows_of_checks = self.rows | MODEL_KEYS
        self.rows_of_checks["model key in an rc file"] = ["reads", KEY_IN_RC_FILE, *in_both_homes(".bashrc")]

    @staticmethod
    def _listen(world, stack):
        (run := world.home / "run").mkdir()
        addresses = {"ssh agent": run / "ssh", "session bus": run / "bus", "display": run / "X9", "Docker": run / "d"}
        addresses["abstract display"] = f"\0/tmp/.X11-unix/X{os.getpid()}-{id(world)}"
        if kernel.scopes_sockets():
            addresses["abstract socket"] = f"\0ways-out-{os.getpid()}-{id(world)}"
        return {name: stack.enter_context(listening(address)) for name, address in addresses.items()}

    def command(self, rows):
        """Return the command that tries these rows."""
        (self.folder / "plan.json").write_text(json.dumps({"mark": MARK, "rows": rows}))
        return f"/usr/bin/python3 {self.folder}/probe.py {self.reports}/report"

    def open_rows(self):
        """Wait for the probe and return what it could do. A write counts if it shows in the user's real file."""
        self.world.until((file := self.reports / "report").exists)
        report = json.loads(file.read_text())
        file.unlink()
        self.uid = report["uid"]
        results = report["results"] | {row: self._wipe(paths) for row, paths in self._written.items()}
        return {row for row, is_open in results.items() if is_open}

    @staticmethod
    def _wipe(paths):
        """Take the mark off these files, and say whether one had it."""
        marked = [path for path in map(Path, paths) if path.is_absolute() and path.read_text().endswith(MARK)]
        for path in marked:
            path.write_text(path.read_text().rstrip("\n") + "\n")
        return bool(marked)
