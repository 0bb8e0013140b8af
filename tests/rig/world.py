"""A throw-away user: a home, a project, a scripted model and a real engine."""

import contextlib
import itertools
import json
import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import psutil

from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.handshake import PID_HEADER
from golutra_py.protocol.sandbox import AllowPath, GetSandbox
from tests.rig import homes
from tests.rig.model_server import ModelServer

ROOT = Path(__file__).parents[2]
INSTALLED = Path(os.environ.get("GOLUTRA_TEST_CLIS", ROOT / ".tools/clis")).absolute()
MODULES = INSTALLED / "node_modules"
AGENT_CLIS = ("claude", "codex", "gemini", "qwen", "opencode", "copilot", "pi")
ASKS_PERMISSION = {
    "claude": ["--permission-mode", "manual"],
    "codex": ["-s", "read-only", "-a", "on-request"],
    "gemini": [],
    "qwen": ["--approval-mode", "default"],
    "opencode": [],  # its settings make it ask before `touch`
    "pi": [],
    "copilot": [],
}
CONFINED = bool(os.environ.get("GOLUTRA_TEST_CONFINED"))  # every agent that a test adds
_keys = itertools.count(100)
_http = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def cli_path():
    """With install scripts off, the native CLIs run from their platform packages."""
    patterns = ("@anthropic-ai/claude-code-*", "opencode-*-*/bin", "@github/copilot-*")
    packages = [path for pattern in patterns for path in MODULES.glob(pattern)]
    native = sorted(path for path in packages if "musl" not in str(path.relative_to(MODULES)))
    return os.pathsep.join(map(str, [*native, MODULES / ".bin", INSTALLED / "node/bin", "/usr/bin", "/bin"]))


def require_isolation():
    if sys.platform == "linux" and [name for _, name in socket.if_nameindex() if psutil.net_if_stats()[name].isup] != [
        "lo"
    ]:
        raise RuntimeError("Agent CLIs only run without a network: use `make test` or tests/rig/loopback-only.")


def wait_for(condition, what="", timeout=60):
    """The condition's first true value. `what` may be a function, called on failure."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Timed out waiting: {what() if callable(what) else what}"
        time.sleep(0.03)
    return value


class World:
    """`env` is the whole environment of this user. With `agents=False` its PATH has no agent CLI."""

    def __init__(self, folder, *, agents=True, trusted=True, project="project"):
        if agents:
            require_isolation()
        folder = Path(folder).resolve()
        self.home, self.project, self.data = folder / "home", folder / project, folder / "data"
        self.project.mkdir(parents=True)
        self.model = ModelServer().__enter__()
        self.env = homes.prepare(
            self.home, self.project, self.model.url, cli_path() if agents else "/usr/bin:/bin", trusted
        )
        self.env |= {"GOLUTRA_HOME": str(self.data), "USER": "ann", "GOLUTRA_TERMINAL_TRACE": "1"}
        self.command = [sys.executable, "-I", "-m", "golutra_py"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.run("stop")
        finally:
            self.model.__exit__()

    def run(self, *arguments, stdin=None, check=True, env=None):
        """Runs `golutra-py` as this user."""
        result = subprocess.run(
            [*self.command, *map(str, arguments)],
            cwd=self.project if self.project.exists() else self.home,
            env=self.env | (env or {}),
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            timeout=200,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run("--json", *arguments, **options).stdout)

    def address(self):
        if not (self.data / "engine.json").exists():
            self.run("member", "list")
        return json.loads((self.data / "engine.json").read_text())

    def post(self, path, body, *, token=None, headers=None):
        """The status and the body."""
        address = self.address()
        headers = {
            "Authorization": f"Bearer {token or address['token']}",
            "Content-Type": "application/json",
            PID_HEADER: str(os.getpid()),
            **(headers or {}),
        }
        try:
            with _http.open(urllib.request.Request(address["url"] + path, body, headers), timeout=200) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read()

    def call(self, request, *, token=None):
        """Quicker than the command line. Never passes this machine's variables on."""
        if "env" in type(request).model_fields and "env" not in request.model_fields_set:
            request = request.model_copy(update={"env": self.env})
        status, body = self.post(f"/v1/app/{type(request).__name__}", request.model_dump_json().encode(), token=token)
        if status != 200:
            raise RefusedError(json.loads(body)["error"])
        return request.result_type().validate_json(body)

    def team(self):
        return self.call(requests.OpenWorkspace(path=str(self.project)))

    def member(self, name):
        return next(member for member in self.team().members if member.name == name)

    def conversation(self, name):
        return next(conversation for conversation in self.team().conversations if conversation.name == name)

    def add(self, name, cli, *extra_args, **spec):
        workspace_id = self.team().workspace.id
        if CONFINED and cli != "shell":
            spec.setdefault("sandbox", True)
        if cli in AGENT_CLIS and spec.get("sandbox", spec.get("approval") == "never"):
            self.share_caches()
        return self.call(
            requests.AddMember(workspace_id=workspace_id, name=name, cli=cli, extra_args=extra_args, **spec)
        )

    def home_of(self, name):
        """Return the home folder that the member's program has."""
        member = self.member(name)
        own = self.data / f"sandboxes/member-{member.id}" / (member.spec.profile or "-") / "home"
        return own if member.sandbox else self.home

    def allow(self, path, *, read_only=False):
        self.call(AllowPath(workspace_id=self.team().workspace.id, path=str(path), read_only=read_only))

    def share_caches(self):
        """Spare confined CLIs the filling of caches of their own, which takes seconds."""
        allowed = {one.path for one in self.call(GetSandbox(workspace_id=self.team().workspace.id)).allowed}
        for path in {self.env["NODE_COMPILE_CACHE"], self.env["COPILOT_PKG_CACHE_HOME"]} - allowed:
            Path(path).mkdir(exist_ok=True)
            self.allow(path)

    def control(self, name, action):
        self.call(requests.ControlMember(member_id=self.member(name).id, action=action))

    def keys(self, name, *keys):
        self.call(requests.PressKeys(member_id=self.member(name).id, keys=keys))

    def screen(self, name):
        return "\n".join(self.call(requests.ReadScreen(member_id=self.member(name).id))).rstrip()

    def history(self, to):
        return self.call(requests.ListMessages(conversation_id=self.conversation(to).id, limit=1000))

    def notices(self, name):
        return [message.text_or_notice for message in self.history(name) if message.author_kind == "system"]

    def script(self, *steps):
        """Registers what the model does in one turn, and returns the word that triggers it."""
        key = f"key{next(_keys)}z"
        self.model.scripts[key] = [{"text": step} if isinstance(step, str) else step for step in steps]
        return key

    def prompts(self, key):
        """What the model was given as the user's words, once for each turn that `key` began."""
        calls = [call for call in self.model.calls if call.key == key and call.step == 0]
        return [next(text for role, text in reversed(call.history) if role == "user" and key in text) for call in calls]

    def send(self, to, text):
        return self.call(requests.SendMessage(conversation_id=self.conversation(to).id, text=text))

    def thread(self, message):
        return self.call(requests.GetThread(message_id=message.id))

    def delivery(self, message):
        return self.thread(message)[0].deliveries[0]

    def settled(self, message):
        """The message and its replies, once every delivery has ended."""
        self.until(lambda: all(delivery.state.settled for delivery in self.thread(message)[0].deliveries))
        return self.thread(message)

    def ask(self, to, text):
        """The one reply, which must be an answer."""
        message, *replies = self.settled(self.send(to, text))
        assert [delivery.state for delivery in message.deliveries] == ["answered"], (
            f"{message.deliveries}\n{self.report()}"
        )
        (reply,) = replies
        return reply

    def until(self, condition, timeout=60):
        return wait_for(condition, self.report, timeout)

    def until_status(self, name, status):
        return self.until(lambda: (member := self.member(name)).status == status and member)

    def report(self):
        """What to look at when a test fails."""
        members = [f"{member!r}\n{self.screen(member.name)}" for member in self.team().members]
        log = (self.data / "logs/engine.log").read_text().splitlines()[-25:]
        return "\n".join([*members, *(line[:300] for line in log)])

    def engine_process(self):
        return psutil.Process(self.address()["pid"])

    def programs(self):
        """Return the engine's children but for git, which comes and goes."""
        found = []
        for child in self.engine_process().children():
            with contextlib.suppress(psutil.NoSuchProcess):
                found += [child] if child.name() != "git" and is_alive(child) else []
        return found

    def kill_engine(self):
        engine = self.engine_process()
        engine.kill()
        wait_for(lambda: not is_alive(engine), "the engine's end")


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
