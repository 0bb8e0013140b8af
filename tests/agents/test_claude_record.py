"""What the adapter makes of transcripts, signals and screens taken from Claude Code."""

import json
import time

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.claude.adapter import Claude
from golutra_py.agents.adapters.claude.screen import read_retry
from golutra_py.agents.observations import (
    Activity,
    Ended,
    JobEnded,
    JobStarted,
    Noted,
    Outcome,
    Prompted,
    Said,
    ToolEnded,
    UsedTool,
)
from golutra_py.agents.screen.layout import plain_line
from golutra_py.protocol.phrases import Phrase
from tests.agents import screens

WORKING = "state=working:app=claude-code"


class Session:
    def __init__(self, home):
        self.screen = "ready"
        self.path = home / ".claude/projects/first/id.jsonl"
        self.path.parent.mkdir(parents=True)
        env = {"CLAUDE_CONFIG_DIR": str(home / ".claude")}
        view = lambda: screens.load("claude", self.screen)[0]  # noqa: E731
        self.adapter = Claude(Launch(cwd=str(home), env=env, scratch=home, session_id="id", view=view))

    def write(self, records):
        with self.path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)

    def read(self, *cases):
        for case in cases:
            self.write(records(case))
        return [entry for entry in self.adapter.record.read_new() if not isinstance(entry, ToolEnded)]

    def signal(self, *payloads):
        for payload in payloads:
            self.adapter.signals.on_osc(7501, payload)
        return self.adapter.signals.activity("")


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path)


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


def records(case):
    return [json.loads(line) for line in (screens.FOLDER / f"claude/{case}.jsonl").read_text("utf-8").splitlines()]


def first_turn(case):
    whole = records(case)
    return whole[: 1 + [record.get("subtype") for record in whole].index("turn_duration")]


def brief(entry):
    match entry:
        case Prompted():
            return "joins" if entry.joins_turn else "prompt"
        case Said():
            return entry.text
        case UsedTool():
            return entry.tool
        case JobStarted(work):
            return f"{work.kind}: {work.description}"
        case JobEnded():
            return "news"
        case Ended():
            return entry.outcome.name
        case Noted():
            return entry.phrase.name


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("agent", "prompt|Agent|agent: Count files|Started.|DONE|news|Started.|DONE"),
        ("agent-ends-in-turn", "prompt|Agent|agent: Count files|Bash|news|Both.|DONE"),
        ("agent-killed", "prompt|Agent|agent: Count files|Started.|DONE|news|Started.|DONE"),
        ("agent-resumed", "prompt|SendMessage|agent: more|Asked.|DONE"),
        ("workflow", "prompt|Workflow|agent: Look around|Flowing.|DONE|news|Flowing.|DONE"),
        ("long-mcp-call", "prompt|mcp__t__slow|agent: t/slow|Waiting.|DONE|news|Waiting.|DONE"),
        ("shell", "prompt|Bash|shell: Run a command|Started.|DONE|news|Started.|DONE"),
        ("monitor", "prompt|Monitor|shell: Watch|Watching.|DONE|news|shell: Watch|Watching.|DONE"),
        ("compact", "COMPACTED"),
        ("overflow", "prompt|COMPACTED|fits|DONE"),
        ("cut", "prompt|WHOLE|DONE"),
        ("steer", "prompt|Bash|joins|ack|DONE"),
        ("refused", "prompt|Bash|REFUSED"),
        ("interrupted-tool", "prompt|Bash|INTERRUPTED"),
        ("rejected", "prompt|LIMIT"),
    ],
)
def test_a_transcript_gives_its_entries_once(session, case, expected):
    entries = session.read(case)
    assert "|".join(map(brief, entries)) == expected
    started = {entry.work.id for entry in entries if isinstance(entry, JobStarted)}
    assert {entry.id for entry in entries if isinstance(entry, JobEnded)} <= started
    assert session.read(case) == []


def test_a_blocked_prompt_has_its_reason_but_ends_no_turn_that_it_was_typed_into(session):
    assert session.read("blocked") == [Ended(Outcome.BLOCKED, "No secrets, please.")]
    session.write([records("cut")[0], records("blocked")[0] | {"uuid": "another"}])
    assert list(map(brief, session.read())) == ["prompt"]


@pytest.mark.parametrize("mark", [{"origin": {"kind": "auto-continuation"}}, {"isMeta": True}, {"isSidechain": True}])
def test_a_prompt_that_the_cli_wrote_is_not_a_persons(session, mark):
    session.write([records("cut")[0] | mark])
    assert session.read() == []


def test_a_rewind_is_noted_from_the_next_prompt(session):
    assert Noted(Phrase.REWOUND) not in session.read("shell", "blocked", "cut", "steer")
    assert list(map(brief, session.read("after-rewind"))) == ["REWOUND", "prompt", "fine", "DONE"]


@pytest.mark.parametrize(("after", "at_once"), [("rewound", True), ("ready", False)])
def test_a_rewind_is_noted_once_if_the_screen_shows_it_first(session, after, at_once):
    session.read("steer")
    session.screen = "rewind-menu"
    assert session.read() == []
    session.screen = after
    assert session.read() == [Noted(Phrase.REWOUND)] * at_once
    assert (Noted(Phrase.REWOUND) in session.read("after-rewind")) != at_once


def test_the_transcript_is_followed_into_a_worktree(session, tmp_path):
    session.read("cut")
    moved = tmp_path / ".claude/projects/worktree"
    moved.mkdir()
    session.path = session.path.rename(moved / "id.jsonl")
    assert list(map(brief, session.read("steer"))) == ["prompt", "Bash", "joins", "ack", "DONE"]
    session.adapter.record.announce(tmp_path / ".claude/projects/first/id.jsonl")
    after_a_crash = Claude(Launch(cwd="", env={}, scratch=tmp_path))
    assert "ack" in map(brief, after_a_crash.record.recover(0))


def test_a_limit_has_a_reset_only_if_the_cli_does_not_go_on_by_itself(tmp_path, clock):
    *limit, notice = records("plan-limit")
    for name, later, resets_at in (("goes-on", [notice], None), ("stops", [], limit[-1]["quotaLimits"]["resetsAt"])):
        session = Session(tmp_path / name)
        session.write(limit)
        assert session.read() == []
        session.write(later)
        clock[0] += 1
        assert session.read()[-1] == Ended(Outcome.LIMIT, limit[-1]["message"]["content"][0]["text"], resets_at)


@pytest.mark.parametrize("case", ["agent", "shell"])
def test_background_work_leaves_it_idle_and_may_end_silently(session, clock, case):
    *during, end = first_turn(case)
    session.write(during)
    (work,) = (entry.work for entry in session.read() if isinstance(entry, JobStarted))
    assert session.signal(WORKING, f"{WORKING}:id={work.id}:title=eA==") is Activity.WORKING
    session.write([end])
    session.read()
    assert session.signal() is Activity.IDLE
    session.signal(f"state=clear:id={work.id}")
    assert session.read() == []
    clock[0] += 5
    assert session.read() == [JobEnded(work.id, wakes=False)]


def test_work_whose_news_is_queued_has_not_ended_silently(session, clock):
    session.write(records("agent")[: len(first_turn("agent")) + 1])
    (work,) = (entry.work for entry in session.read() if isinstance(entry, JobStarted))
    session.signal(f"state=clear:id={work.id}")
    clock[0] += 60
    assert session.read() == []


def test_a_prompt_that_is_back_in_the_box_ends_the_turn_beside_background_work(session):
    session.write([records("cut")[0] | {"message": {"content": "half a thought"}}])
    session.read()
    assert session.signal(WORKING, f"{WORKING}:id=a1") is Activity.WORKING
    session.screen = "draft"
    session.read()
    assert session.signal() is Activity.IDLE


def test_a_retry_keeps_its_time_through_the_countdown(session, monkeypatch):
    session.screen, signals = "retry", session.adapter.signals
    for now in (1000, 1001):
        monkeypatch.setattr("time.time", lambda now=now: now)
        signals.follow_retry()
        assert signals.waiting == Phrase.MODEL_RETRY_AT.code("API error · attempt 1/10", until=1002)


@pytest.mark.parametrize("start", ["● ", "  ✻ ", "❯ "])
def test_a_reply_cannot_pass_for_a_retry(start):
    view = screens.load("claude", "retry")[0]
    view.lines[:] = [plain_line(start + line.text[2:]) if "retrying" in line.text else line for line in view.lines]
    assert read_retry(view) is None


@pytest.mark.parametrize(("screen", "keys"), [("streaming", b"\x1b"), ("vim-insert", b"\x03")])
def test_the_interrupt_is_not_spent_on_leaving_insert_mode(session, screen, keys):
    session.screen = screen
    assert session.adapter.typing.interrupt_keys() == keys
