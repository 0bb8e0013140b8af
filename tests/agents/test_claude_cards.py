"""Cards, steps, usage and commands, on transcripts and screens taken from Claude Code."""

import base64
import json
import subprocess
import sys
import time

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.claude.adapter import Claude
from golutra_py.agents.observations import Gauges, Printed, QuestionKind, Spent, ToolEnded
from golutra_py.agents.screen.reader import read_screen
from tests.agents import screens
from tests.agents.test_claude_launch import claude, value
from tests.agents.test_claude_record import records

DAY = records("day")
FAILING = "sh -c 'echo bad; exit 1'"


class Day:
    def __init__(self, home, earlier=()):
        self.screen = "ready"
        self.path = home / "projects/p/id.jsonl"
        self.path.parent.mkdir(parents=True)
        self.write(earlier)
        view = lambda: screens.load("claude", self.screen)[0]  # noqa: E731
        env = {"CLAUDE_CONFIG_DIR": str(home)}
        self.adapter = Claude(Launch(cwd="/x/project", env=env, scratch=home, session_id="id", view=view))
        self.adapter.prepare()

    def write(self, lines, path=None):
        with (path or self.path).open("a") as file:
            file.writelines(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)

    def read(self, lines, kind=object):
        self.write(lines)
        return [entry for entry in self.adapter.record.read_new() if isinstance(entry, kind)]

    def ask(self, request, *calls):
        self.read(calls)
        self.adapter.signals.on_osc(
            7501, "state=blocked:kind=permission:msg=" + base64.b64encode(request.encode()).decode()
        )

    def card(self, screen):
        self.screen = screen
        return self.adapter.dialogs.follow(read_screen(self.adapter.launch.view(), Claude.layout).question)

    def status(self, cost, **more):
        status = records("status-line")[0] | {"cost": {"total_cost_usd": cost}} | more
        (self.adapter.launch.scratch / "status.json").write_text(json.dumps(status))
        return self.adapter.record.read_new()


@pytest.fixture
def day(tmp_path):
    return Day(tmp_path)


def call(tool):
    return next(line for line in DAY[:-1] if line["message"]["content"][0].get("name") == tool)


def test_each_question_is_a_card_while_it_is_on_the_screen(day):
    day.ask("answer: Which database should we use?", call("AskUserQuestion"))
    first, second = day.card("question-1"), day.card("question-2")
    assert (first.text, first.multiple, first.number, first.count) == ("Which database should we use?", False, 1, 2)
    assert [(one.description, one.effect) for one in first.options[1:]] == [("For many writers", "none"), ("", "words")]
    assert (second.choices[:3], second.multiple, second.number) == (("Lint", "Types", "Tests"), True, 2)
    assert day.card("question-2-next") == second
    assert day.card("answers") is day.card("draft") is None


def test_a_long_write_is_whole(day):
    day.ask("approve Write: /x/project/long.txt", call("Write"))
    card = day.card("long-write")
    assert (card.text, card.diff.count("\n+line")) == ("Write: long.txt\n\nDo you want to create long.txt?", 80)


def test_a_card_stays_the_same_in_a_small_terminal_but_not_for_the_next_request(day):
    day.ask(f"approve Bash: {FAILING}", call("Bash"))
    card = day.card("command")
    assert (FAILING in card.text, len(card.choices), card.takes_reason) == (True, 4, True)
    assert day.card("small-command") == day.card("command") == card
    day.ask("approve Bash: touch x", records("refused")[10])
    assert day.card("permission").text == "Bash: Run a command\n\ntouch x\n\nDo you want to proceed?"


def test_a_request_that_the_signal_does_not_name_is_known_by_its_end(day):
    longer = json.loads(json.dumps(call("Bash")).replace("sh -c", "cd out-of-sight; sh -c"))
    day.ask("permission prompt", longer)
    assert "out-of-sight" in day.card("command").text
    assert day.card("small-command") == day.card("command")


def test_a_request_that_starts_in_a_small_terminal_is_whole(day):
    day.ask(f"approve Bash: {FAILING}", call("Bash"))
    assert day.card("small-command").text == f"Bash: Run a command\n\n{FAILING}\n\nDo you want to proceed?"


def test_a_file_that_two_agents_would_write_differently_gets_only_the_screens_words(day, monkeypatch):
    theirs = json.loads(json.dumps(call("Write")).replace("line 0", "other"))
    (folder := day.path.with_suffix("") / "subagents").mkdir(parents=True)
    day.write([theirs | {"uuid": "theirs"}], folder / "agent-1.jsonl")
    day.ask("approve Write: /x/project/long.txt", call("Write"))
    assert day.card("long-write") is None, "the transcript may yet tell"
    later = time.monotonic() + 2
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert (day.card("long-write").diff, day.card("long-write").text[:3]) == ("", "[…]")


def test_a_plan_is_whole(day):
    day.ask("approve plan", call("ExitPlanMode"))
    card = day.card("long-plan")
    assert (card.kind, card.text.count("**step**"), card.choices[-1]) == (
        QuestionKind.PLAN,
        59,
        "Tell Claude what to change",
    )
    assert [option.effect for option in card.options] == ["always", "once", "refuse"]


@pytest.mark.parametrize(
    ("screen", "kind", "choices"),
    [
        ("bypass-warning", QuestionKind.MENU, ("No, exit", "Yes, I accept")),
        ("unnumbered", QuestionKind.PERMISSION, ("No", "Yes")),
    ],
)
def test_choices_without_numbers(day, screen, kind, choices):
    assert (day.card(screen).kind, day.card(screen).choices) == (kind, choices)


def test_results_of_steps(day):
    _, written, edited, failed, refused, _ = day.read(DAY, ToolEnded)
    assert [result.failed for result in (written, edited, failed, refused)] == [False, False, True, True]
    assert edited.diff.startswith("--- long.txt\n+++ long.txt\n@@ -5,7 +5,7 @@\n line 4")
    assert failed.output == "Exit code 1\nbad"


def test_calls_on_the_side_are_counted_from_the_totals_since_the_last_launch(tmp_path):
    *lines, totals = DAY
    earlier = json.loads(json.dumps(totals).replace("320", "100"))
    spent = Day(tmp_path, [lines[0] | {"uuid": "earlier"}, earlier]).read([*lines, totals], Spent)
    assert len({each.key for each in spent}) == len(spent) == 7
    assert sum(each.input_tokens for each in spent) == sum(each.output_tokens for each in spent) == 320 - 100


def test_totals_count_that_come_after_it_has_gone_on_in_another_conversation(day):
    day.read([call("Write")])
    day.adapter.record.announce(day.path.with_name("branch.jsonl"))
    day.adapter.record.read_new()
    assert [spent.input_tokens for spent in day.read([DAY[-1]], Spent)] == [310]


def test_the_cost_is_what_the_status_lines_total_grows_by(day):
    assert day.status(2.0) == [Gauges(model="claude-opus-5-6", context_size=1_000_000)]
    (first,) = day.read([call("Write")], Spent)
    priced, _ = day.status(2.5)
    assert (priced.key, priced.cost) == (first.key, 0.5)
    assert day.read([call("Write") | {"uuid": "its next block"}], Spent) == [priced]


def test_a_subscriptions_window_comes_from_the_status_line(day):
    (gauges,) = day.status(0, rate_limits={"five_hour": {"used_percentage": 100, "resets_at": 1798376183}})
    (window,) = gauges.limits
    assert (window.name, window.used_percent, window.resets_at.timestamp()) == ("5h", 100, 1798376183)


@pytest.mark.parametrize("others", [{}, {"seven_day": {"used_percentage": 40}}])
def test_a_window_that_refuses_a_request_is_full_without_the_status_line(day, others):
    day.status(0, rate_limits=others and {"five_hour": {"used_percentage": 85}} | others)
    lines = [line | {"timestamp": "2100-01-01T00:00:00Z"} for line in records("plan-limit")]
    (gauges,) = day.read(lines, Gauges)
    assert [(each.name, each.used_percent) for each in gauges.limits] == [("5h", 100), *[("7d", 40)] * len(others)]
    assert gauges.limits[0].resets_at.timestamp() == 1798327921


def test_what_commands_print(day):
    context, model = day.read(records("commands"), Printed)
    assert context.text.startswith("## Context Usage")
    assert model.text.startswith("Kept model as")


@pytest.mark.skipif(sys.platform == "win32", reason="the status line is not wrapped there")
def test_the_status_line_that_would_have_run_still_does(tmp_path):
    (tmp_path / ".claude").mkdir()
    for name, command in (("settings.json", "echo user"), (".claude/settings.local.json", "tr a-z A-Z # shout")):
        settings = {"statusLine": {"type": "command", "command": command, "padding": 2}}
        (tmp_path / name).write_text(json.dumps(settings), "utf-8-sig")

    def ours(*arguments):
        file = value(claude(tmp_path, *arguments).command(), "--settings")
        return json.loads((tmp_path / file).read_text()).get("statusLine")

    line = ours()
    shown = subprocess.run(["sh", "-c", line["command"]], input=b'{"a": "%s"}', capture_output=True, check=True)
    assert (shown.stdout, line["padding"]) == (b'{"A": "%S"}\n', 2)
    assert (tmp_path / "status.json").read_text() == '{"a": "%s"}'
    assert ours("--setting-sources", "user") is None


def test_the_users_and_the_projects_commands_are_listed(tmp_path):
    files = {
        "commands/git/ship.md": "---\r\ndescription: 'Ship it'\r\n---\r\nGo",
        ".claude/commands/plain.md": "\n# Say hello\nto all",
        ".claude/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: >\n  Tidy up\n---",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode("utf-8-sig"))
    listed = {command.name: command.description for command in claude(tmp_path).commands()}
    assert listed.items() >= {"/git:ship": "Ship it", "/plain": "Say hello", "/tidy": "Tidy up"}.items()
    assert "/compact" in listed
