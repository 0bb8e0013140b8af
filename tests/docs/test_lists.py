"""Where the manual lists commands, tools, settings, variables or keys, it lists those of the code."""

import ast
import itertools
import re
import tomllib

import click
import pytest

from golutra_py.agents.adapters.custom import _Definition, _Step
from golutra_py.cli.commands import root
from golutra_py.gui.review.keys import review_keys
from golutra_py.gui.terminal.keyboard import TerminalCommand
from golutra_py.protocol.models import Settings
from golutra_py.protocol.task_tools import TASK_TOOLS
from golutra_py.protocol.team_tools import TEAM_TOOLS
from golutra_py.protocol.tools import TERMINAL_TOOLS
from tests.rig.world import ROOT

OPTION = r"(?<![\w-])--?[a-z][\w-]*"
# What the app passes to its own processes. A new variable belongs here or in the manual.
INTERNAL_VARIABLES = re.compile(
    r"GOLUTRA_(ASKPASS|CHECKED_ROOT|HOOK|MODULES|PI_SET_UP|PROCESS_TAG|PROVIDER_KEY|SHELL_\w+|STARTED_FOR|TOOL_\w+|USERS_ROOT)"
)
KEY_NAMES = {"Up": "↑", "Down": "↓", "Return": "Enter", "Ins": "Insert"}


def page(name):
    return (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")


def rows(name, heading):
    """Return the rows, as lists of cells, of the page's tables whose first column has that heading."""
    tables = re.findall(rf"^\| {heading} \|.*\n\|-.*\n((?:\|.*\n)+)", page(name), re.MULTILINE)
    assert tables
    lines = "".join(tables).splitlines()
    return [[cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def spans(cell):
    return re.findall(r"`([^`]+)`", cell)


def names(table):
    """Return the name that begins each code span in the table's first column."""
    return {re.search(r"\w+", span)[0] for row in table for span in spans(row[0])}


def commands(group=root, path=()):
    """Yield each command's words and the command. A group imports one only when it is asked for it."""
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


def options(command):
    return [option.opts for option in command.params if isinstance(option, click.Option) and not option.hidden]


def test_each_command_is_listed_with_its_own_options():
    real = dict(commands())
    listed = {}
    for usage in (span for row in rows("command-line", "Command") for span in spans(row[0])):
        words = re.match(r"[a-z][a-z|-]*( [a-z][a-z|-]*)?", usage)[0].split()
        for path in itertools.product(*(word.split("|") for word in words)):
            listed.setdefault(path, set()).update(re.findall(OPTION, usage))
    assert set(listed) == {*real, ("golutra-py",)}

    shared = options(root)
    assert all(f"`{spellings[0]}" in page("command-line") for spellings in shared)
    for path, command in real.items():
        own = [spellings for spellings in options(command) if spellings not in shared]
        first_spelling = {spelling: spellings[0] for spellings in own for spelling in spellings}
        assert {first_spelling.get(one, one) for one in listed[path]} == set(first_spelling.values()), path


@pytest.mark.parametrize(
    ("name", "tools"),
    [
        ("teams", [tool for tool in TEAM_TOOLS if tool not in TASK_TOOLS]),
        ("tasks", TASK_TOOLS),
        ("terminal-tools", TERMINAL_TOOLS),
    ],
)
def test_each_tool_is_listed_with_its_arguments_and_results(name, tools):
    listed = {tool: row for row in rows(name, "Tool") for tool in spans(row[0])}
    assert set(listed) == {tool.name for tool in tools}
    for tool in tools:
        _, arguments, result = listed[tool.name]
        fields = tool.arguments.model_fields
        expected = {key if field.is_required() else f"{key}?" for key, field in fields.items()}
        assert set(re.findall(r"\w+\??", arguments.partition("(")[0])) == expected, tool.name
        if like := re.fullmatch(r"As `(\w+)`", result):
            result = listed[like[1]][2]
        if tool not in TASK_TOOLS:  # whose results are described in words
            assert set(tool.result.model_fields) <= set(re.findall(r"\w+", " ".join(spans(result)))), tool.name


def test_each_setting_is_listed_with_its_default():
    table = rows("configuration", "Key")
    assert names(table) == set(Settings.model_fields)
    for key, default, _ in table:
        value = tomllib.loads(f"value = {spans(default)[0]}")["value"] if spans(default) else ""
        assert value == Settings.model_fields[spans(key)[0]].default, key


def test_each_key_of_a_custom_clis_file_is_listed():
    keys, steps = rows("clis", "Key"), rows("clis", "Step")
    assert names(keys) == set(_Definition.model_fields)
    assert set(re.findall(r"`(\w+) = ", str(steps))) == set(_Step.model_fields)
    dialogs = next(spans(meaning) for key, meaning in keys if key == "`[dialogs]`")
    assert set(dialogs) == set(_Definition.model_fields["dialogs"].annotation.model_fields)


def test_each_variable_is_listed_or_internal():
    sources = (file.read_text(encoding="utf-8") for file in (ROOT / "golutra_py").rglob("*.py"))
    used = {name for source in sources for name in re.findall(r"\bGOLUTRA_\w+", source)}
    assert names(rows("configuration", "Variable")) == {name for name in used if not INTERNAL_VARIABLES.fullmatch(name)}


def written(keys):
    """Spell Qt's name of a shortcut as the manual does."""
    return "+".join(KEY_NAMES.get(key, key) for key in keys.split("+"))


def listed_keys(name, heading, column):
    cells = (row[column].replace("``", "") for row in rows(name, heading))
    return {word for cell in cells for word in re.split(r"[,;]? ", cell) if word not in {"", "or", "to"}}


def test_the_windows_shortcuts_are_listed():
    """They are read from the source, which is quicker than opening a window."""
    found = set()
    for file in (ROOT / "golutra_py/gui").glob("*/*.py"):
        if file.name in {"commands.py", "actions.py", "area.py"}:
            nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
            texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
            found |= {written(text) for text in texts if re.fullmatch(r"(Ctrl|Alt)\+\S+|F\d+", text)}
    found.discard("Ctrl+W")  # closes the window on macOS, as in every app
    listed = listed_keys("guide", "Action", 1) | listed_keys("tasks", "To", 2)
    computed = {"Ctrl+1", "Ctrl+9", "Ctrl+Tab", "Ctrl+Shift+Tab"}
    assert listed - computed - {"Shift+Enter"} == found


def test_the_reviews_keys_are_listed():
    assert {written(keys) for _, keys in review_keys().values()} <= listed_keys("review", "Action", 1)


def test_the_terminals_keys_are_listed():
    real = [[written(keys) for keys in command.value[0].split()] for command in TerminalCommand]
    assert {keys[0] for keys in real} <= listed_keys("terminal-panel", "Action", 1) <= set(itertools.chain(*real))
