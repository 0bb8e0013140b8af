"""The users that the scenarios run as, and `on`, which says on which of them a scenario runs.

Each CLI has a user whose member is *asking* before it acts. Most also have one who has *tuned* it with hooks, keys and
flags, and leaves it to work alone. The tests of one such set-up share its engine and its member, ada.
"""

import json
import socket
import subprocess
import sys
from typing import NamedTuple

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.models import Profile
from golutra_py.protocol.phrases import Phrase, phrase_of
from tests.e2e.chatting import Chat
from tests.e2e.clis import CLIS
from tests.rig.world import CONFINED

GEMINI_SUMMARY = {"text": "<state_snapshot>short</state_snapshot>"}
GEMINI_HOOK = """import json, sys
if "FORBIDDEN" in json.load(sys.stdin)["prompt"]:
    print("No secrets here", file=sys.stderr)
    sys.exit(2)
"""
# The test's own folder is under /tmp, where the sandbox may write unless it is told otherwise.
CODEX_SANDBOX = '[sandbox_workspace_write]\nexclude_slash_tmp = true\nwritable_roots = ["{cache}"]\n'
OPENCODE_TUI = """{ // Enter makes a new line, and Escape does nothing
  "theme": "lucent-orng", "mouse": false, "cursor": {"style": "line"}, "prompt": {"max_height": 3},
  "keybinds": {"input_submit": "ctrl+return", "input_newline": "return", "session_interrupt": "none",},
}"""
QWEN_SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("theirs")
server.tool(name="their_tool")(lambda: "ok")
server.run()
"""
PI_EXTENSION = """
export default function (pi) {
  pi.registerCommand("colour", {
    description: "Pick a colour",
    handler: async (_, ctx) => pi.sendUserMessage(`chosen: ${await ctx.ui.select("Which?", ["Red", "Blue"])}`),
  });
}
"""


def configure(file, **sections):
    """Add to the sections of a JSON file of settings."""
    settings = json.loads(file.read_text())
    file.write_text(json.dumps(settings | {name: settings.get(name, {}) | more for name, more in sections.items()}))


def configure_gemini(world, **sections):
    configure(world.home / ".gemini/settings.json", **sections)


def hook(command):
    return [{"hooks": [{"type": "command", "command": command}]}]


def block(word="FORBIDDEN", reason="No secrets here"):
    """Return a command for a hook that objects to this word."""
    return f"if grep -q {word}; then echo '{reason}' >&2; exit 2; fi"


def git(world, *arguments):
    command = ["git", *arguments]
    return subprocess.run(command, cwd=world.project, env=world.env, capture_output=True, text=True, check=True).stdout


def make_repository(world):
    (world.home / ".gitconfig").write_text("[user]\nname = Ann\nemail = ann@example.org\n")
    git(world, "init", "-q", "-b", "main")
    git(world, "commit", "-q", "--allow-empty", "-m", "First")


def subscribe_to_claude(world):
    del world.env["ANTHROPIC_API_KEY"]
    world.env["CLAUDE_CODE_OAUTH_TOKEN"] = "scripted-subscription"


def claude_asking(world):
    world.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
    status_line = {"type": "command", "command": "grep -o context_window_size | sed 's/^/my /' # mine"}
    (world.home / ".claude/settings.json").write_text(json.dumps({"statusLine": status_line}))
    world.add("ada", "claude", approval="ask")


def claude_tuned(world):
    make_repository(world)
    settings = {"hooks": {"UserPromptSubmit": hook(block())}}
    world.add("ada", "claude", "--settings", json.dumps(settings), approval="never")


class TunedClaudeChat(Chat):
    def end(self):
        """The member must still answer exactly, and nothing may have been posted in the user's name."""
        self.check_it_answers("*still* here")
        assert all(text.startswith(("key", "/")) for text in self.said("user"))
        assert Phrase.SCREEN_FALLBACK not in map(phrase_of, self.notes())


def codex_asking(world):
    """As with all of Codex's own models, this one's tools are called from scripts."""
    world.add("ada", "codex", "-c", "tools.update_plan.enabled=true", approval="ask", model="gpt-6.1-sol")


def codex_tuned(world):
    make_repository(world)
    (world.home / "cache").mkdir()
    config = world.home / ".codex/config.toml"
    sandbox = CODEX_SANDBOX.format(cache=world.home / "cache")
    config.write_text(f'sandbox_mode = "read-only"\n{config.read_text()}{sandbox}')
    world.allow(world.home / "cache")
    world.add("ada", "codex", approval="never", worktree=True, sandbox=CONFINED)  # or its own sandbox gives way


class TunedCodexChat(Chat):
    def type(self, line):
        self.keys(f"\x1b[200~{line}\x1b[201~")  # after keys in a burst, Enter would make a new line
        self.until_shown(f"› {line.strip()}")
        self.keys("Enter")


def gemini_asking(world):
    configure_gemini(world, experimental={"modelSteering": True})
    world.add("ada", "gemini", approval="ask")


def gemini_tuned(world):
    (world.home / "hook.py").write_text(GEMINI_HOOK)
    configure_gemini(world, hooks={"BeforeAgent": hook(f"{sys.executable} -IS {world.home / 'hook.py'}")})
    world.add("ada", "gemini", approval="never")


class GeminiChat(Chat):
    def begin(self):
        self.world.model.side_steps["state_snapshot"] = GEMINI_SUMMARY
        super().begin()


def qwen_asking(world):
    """Its configuration home is not the usual one."""
    home = (world.home / ".qwen").rename(world.home / "second")
    world.env["QWEN_HOME"] = str(home)
    model = {"generationConfig": {"contextWindowSize": 150_000}}
    configure(home / "settings.json", tools={"todoWrite": {"enabled": True}}, model=model)
    world.add("ada", "qwen", approval="ask")


def qwen_tuned(world):
    """It runs in Chinese and in vim mode, and its user's own flag makes it ask about what is not allowed here."""
    world.env |= {"LANG": "zh_CN.UTF-8", "NODE_OPTIONS": "--no-deprecation"}
    configure(
        world.home / ".qwen/settings.json",
        general={"vimMode": True},
        output={"showTimestamps": True},
        ui={
            "hideWindowTitle": True,
            "accessibility": {"screenReader": True, "enableLoadingPhrases": False},
            "statusLine": {"type": "command", "command": "echo my status"},
        },
        permissions={"allow": ["Bash(sh wait.sh *)", "Bash(printenv *)", "Agent"]},
        hooks={"UserPromptSubmit": hook(block()), "Stop": hook(block("UNTESTED", "Run the tests first"))},
    )
    (world.project / "wait.sh").write_text('until [ -e "$1" ]; do sleep 0.1; done')
    (world.home / ".qwen/commands").mkdir()
    (world.home / ".qwen/commands/greet.md").write_text("Say hello to {{args}} at length")
    servers = {"theirs": {"command": sys.executable, "args": ["-c", QWEN_SERVER], "alwaysLoadTools": True}}
    theirs = ["--append-system-prompt=Mind the commas.", "--mcp-config", json.dumps({"mcpServers": servers})]
    world.add("ada", "qwen", *theirs, "--approval-mode", "default", approval="never")


class TunedQwenChat(Chat):
    def type(self, line):
        if "-- NORMAL --" in self.screen:
            self.keys("i")
        self.until_shown("-- INSERT --")
        self.keys(line)
        self.until_shown(f"\n> {line.strip()}")
        self.keys("Enter")

    def wait_command(self, file):
        return f"sh wait.sh {file}"


def opencode_asking(world):
    model = {"limit": {"context": 200_000, "output": 8000}, "cost": {"input": 2, "output": 10}}
    config = {
        "provider": {"scripted": {"models": {"scripted": model}}},
        "command": {"greet": {"template": "Say hello", "description": "Be polite"}},
    }
    world.env |= {"OPENCODE_EXPERIMENTAL_PLAN_MODE": "true", "OPENCODE_CONFIG_CONTENT": json.dumps(config)}
    world.add("ada", "opencode", approval="ask")


def opencode_tuned(world):
    (world.home / ".config/opencode/tui.jsonc").write_text(OPENCODE_TUI)
    world.env |= {
        "SMALL_KEY": "secret",
        "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS": "true",
        "OPENCODE_SERVER_PASSWORD": "my own",
        "OPENCODE_CONFIG_CONTENT": json.dumps({"command": {"greet": {"template": "Say hello to $ARGUMENTS"}}}),
    }
    endpoint = world.model.url + "/v1"
    profile = Profile(
        name="small", cli="opencode", endpoint=endpoint, model="m", key_variable="SMALL_KEY", context_size=64_000
    )
    world.call(requests.SaveProfile(profile=profile))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    world.add("ada", "opencode", "--port", str(port), "--hostname=127.0.0.1", profile="small")


class TunedOpenCodeChat(Chat):
    def type(self, line):
        self.keys(line)
        self.until_shown(line)
        self.keys("\x1b[13;5u")  # Ctrl+Enter


def copilot_asking(world):
    world.add("ada", "copilot", approval="ask")


def pi_asking(world):
    """Its user has another configuration home, other keys, an extension, a template and instructions."""
    home = (world.home / ".pi/agent").rename(world.home / "second")
    world.env["PI_CODING_AGENT_DIR"] = str(home)
    settings = json.loads((home / "settings.json").read_text())
    settings |= {"compaction": {"keepRecentTokens": 1}, "retry": {"baseDelayMs": 200}, "editorPaddingX": 2}
    for name, text in {
        "settings.json": json.dumps(settings),
        "keybindings.json": json.dumps({"app.interrupt": "ctrl+q"}),
        "APPEND_SYSTEM.md": "THEIR_INSTRUCTIONS",
        "extensions/colour.js": PI_EXTENSION,
        "prompts/greet.md": "Greet $1 warmly.",
    }.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    world.add("ada", "pi")  # it asks by default


class SetUp(NamedTuple):
    cli: str
    prepare: object
    chat: type = Chat

    @property
    def name(self):
        return self.prepare.__name__


ASKING = {
    "claude": SetUp("claude", claude_asking),
    "codex": SetUp("codex", codex_asking),
    "gemini": SetUp("gemini", gemini_asking, GeminiChat),
    "qwen": SetUp("qwen", qwen_asking),
    "opencode": SetUp("opencode", opencode_asking),
    "copilot": SetUp("copilot", copilot_asking),
    "pi": SetUp("pi", pi_asking),
}
TUNED = ASKING | {
    "claude": SetUp("claude", claude_tuned, TunedClaudeChat),
    "codex": SetUp("codex", codex_tuned, TunedCodexChat),
    "gemini": SetUp("gemini", gemini_tuned, GeminiChat),
    "qwen": SetUp("qwen", qwen_tuned, TunedQwenChat),
    "opencode": SetUp("opencode", opencode_tuned, TunedOpenCodeChat),
}


def having(column, condition=bool):
    """Return the names of the CLIs that have this capability."""
    return [name for name, cli in CLIS.items() if (value := getattr(cli, column)) and condition(value)]


def asking(*clis):
    return [ASKING[cli] for cli in clis]


def tuned(*clis):
    return [TUNED[cli] for cli in clis]


def on(set_ups, *, each="", core=()):
    """Run a test with the `chat` of each set-up. Only the CLIs in `core` are in `make test`.

    `each` names a column that holds several cases by name. The test then runs for each, and gets it as `case`.
    """
    parameters = []
    for set_up in set_ups:
        marks = [pytest.mark.xdist_group(set_up.name), *([] if set_up.cli in core else [pytest.mark.full])]
        if each:
            cases = getattr(CLIS[set_up.cli], each).items()
            parameters += [pytest.param(set_up, case, id=f"{set_up.cli}-{name}", marks=marks) for name, case in cases]
        else:
            parameters.append(pytest.param(set_up, id=set_up.cli, marks=marks))
    return pytest.mark.parametrize(("set_up", "case") if each else "set_up", parameters)


def chat_with(world, cli, *arguments, name="ada", **spec):
    """Add a member, for a test that needs one of its own."""
    world.add(name, cli, *arguments, **spec)
    return Chat(world, CLIS[cli], name)
