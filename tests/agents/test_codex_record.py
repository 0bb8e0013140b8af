"""Codex's adapter on rollouts taken from the real CLI."""

import pytest

from golutra_py.agents.adapters.codex.script import tool_calls
from golutra_py.agents.adapters.codex.usage import TokenCount
from golutra_py.agents.observations import (
    Ended,
    Gauges,
    JobEnded,
    JobStarted,
    Noted,
    Outcome,
    Prompted,
    Said,
    Spent,
    ToolEnded,
    UsedTool,
)
from golutra_py.agents.turn.open_turn import OpenTurn
from golutra_py.protocol.phrases import Phrase
from tests.agents.codex_records import SESSION, TURNS, Played


@pytest.fixture
def played(tmp_path):
    return Played(tmp_path)


def only(entries, *kinds):
    return [entry for entry in entries if isinstance(entry, kinds)]


def reply_of(entries):
    turn = OpenTurn("", ours=True)
    for entry in only(entries, Said, UsedTool, ToolEnded):
        turn.note_entry(entry)
    return turn.reply(record_is_whole=True)


def thread_of(case):
    return TURNS[case][0]["payload"]["id"]


@pytest.mark.parametrize(
    ("case", "prompts", "remarks", "notes"),
    [
        ("compact", [], [], [Phrase.COMPACTED]),
        ("auto-compaction", ["[ann]: key109z"], ["Looking.", "ack"], [Phrase.COMPACTED]),
        ("cut", ["[ann]: key114z"], ["WHOLE"], []),
        ("review", ["/review the commas"], ["ack"], []),
        ("init", ["/init"], ["ack"], []),
    ],
)
def test_only_a_persons_prompts_and_the_models_words_are_read(played, case, prompts, remarks, notes):
    played.codex.record.on_entered("".join(prompts))
    entries = played.read(case)
    assert [[entry.text for entry in only(entries, kind)] for kind in (Prompted, Said)] == [prompts, remarks]
    assert (only(entries, Noted), only(entries, Ended)) == ([*map(Noted, notes)], [Ended(Outcome.DONE)])


def test_words_typed_during_a_turn_join_it(played):
    entries = played.read("steered")
    assert [entry.joins_turn for entry in only(entries, Prompted)] == [False, True]
    assert (reply_of(entries).text, len(only(entries, Ended))) == ("Both **done**.", 1)


def test_a_rewind_is_noted_once_and_its_new_rollout_is_followed(played):
    played.read("cut")
    played.read("rewound", thread=f"{SESSION}_later", until="task_started")
    played.codex.record.announce(played.codex.record.find())
    assert only(played.codex.record.read_new(), Noted, Prompted, Said) == [Noted(Phrase.REWOUND)]


def test_a_usage_limit_has_its_reset_and_its_window(played):
    (count,) = (record["payload"] for record in TURNS["limit"] if record["payload"].get("type") == "token_count")
    reset = str(count["rate_limits"]["primary"]["resets_at"])
    entries = played.read("limit", change=lambda line: line.replace(reset, "4000000000"))
    (ending,), (window,) = only(entries, Ended), only(entries, Gauges)[-1].limits
    assert (ending.outcome, ending.resets_at, only(entries, Said)) == (Outcome.LIMIT, 4e9, [])
    assert (window.name, window.used_percent, window.resets_at.timestamp()) == ("5h", 100, 4e9)


@pytest.mark.parametrize(("minutes", "name"), [(10080, "7d"), (90, "90min"), (None, "secondary")])
def test_a_window_is_named_by_its_length(minutes, name):
    (window,) = (
        TokenCount.of({"rate_limits": {"secondary": {"used_percent": 5, "window_minutes": minutes}}}).gauges().limits
    )
    assert window.name == name


@pytest.mark.parametrize(
    ("screen", "reason"),
    [
        (
            "retry",
            "Rate limit: Server is busy, reconnecting 1/5: Exceeded retry limit, last status: 429 Too Many Requests",
        ),
        ("retry-without-animations", "Reconnecting... 1/5: We’re currently experiencing high demand"),
        ("streaming", None),
        ("reconnecting", None),
        ("lookalikes", None),
    ],
)
def test_a_retry_has_its_reason_from_the_screen(played, screen, reason):
    played.show(screen)
    played.codex.signals.follow_retry()
    waiting = played.codex.signals.waiting
    assert (waiting and waiting.detail[: len(reason)]) == reason


@pytest.mark.parametrize("case", ["refused", "script-refused", "long-command"])
def test_a_refusal_is_no_interruption_and_its_step_has_failed(played, case):
    entries = played.read(case)
    assert only(entries, Ended) == [Ended(Outcome.REFUSED)]
    assert [(step.tool, step.status) for step in reply_of(entries).steps] == [("exec_command", "failed")]


@pytest.mark.parametrize(("start", "end"), [("shell", "shell-ends"), ("script-shell", "async-question")])
def test_a_command_that_outlasts_its_turn_is_background_work(played, start, end):
    (started,) = only(played.read(start), JobStarted)
    assert (started.work.kind, started.work.description) == ("shell", "sleep 600")
    later = played.read(end)
    assert only(later, JobEnded, UsedTool) == [JobEnded(started.work.id, wakes=False)]


def test_a_sub_agents_result_is_a_further_turn_and_its_tokens_count(played):
    (started,) = only(played.read("agent"), JobStarted)
    entries = played.read("its-agent", thread=thread_of("its-agent"))
    assert (entries[0], reply_of(entries).text) == (JobEnded(started.work.id), "Found it.")
    assert (len(only(entries, Spent)), played.codex.record.awaits_entries()) == (2, False)


def test_a_reviews_tokens_count_and_those_of_another_session_do_not(played):
    played.read("its-review", thread=thread_of("its-review"))
    played.read("its-agent", thread="other", change=lambda line: line.replace(SESSION, "another"))
    assert [(one.input_tokens, one.output_tokens) for one in only(played.read("review"), Spent)] == [(10, 10)]


def test_each_call_counts_once_also_that_for_a_summary(played):
    entries = played.read("auto-compaction")
    calls = only(entries, Spent)
    assert ([call.input_tokens for call in calls], len({call.key for call in calls})) == ([900_000, 10, 10], 3)
    assert [call.key for call in only(played.read("auto-compaction"), Spent)] == [call.key for call in calls]
    assert Gauges(model="scripted") in entries
    assert Gauges(context_used=900_010, context_size=258_400) in entries


def test_failed_calls_say_why(played):
    steps = [step for step in reply_of(played.read("failures")).steps if step.kind == "tool"]
    assert [(step.tool, step.status, step.output[:20]) for step in steps] == [
        ("exec_command", "failed", "out\nerr\n"),
        ("update_plan", "failed", "unsupported call: up"),
        ("view_image", "failed", "unable to locate ima"),
        ("exec_command", "failed", "session_id: Field re"),
    ]


def test_the_calls_of_a_script_are_steps_of_their_own(played):
    steps = reply_of(played.read("script")).steps
    assert [(step.tool, step.text, step.status) for step in steps] == [
        ("exec_command", "echo out; exit 1", "failed"),
        ("exec_command", "cat a.txt", "ok"),
        ("update_plan", "", "ok"),
        ("list_team", "", "ok"),
        ("exec", "nonsense(", "failed"),
        ("update_plan", "", "ok"),
    ]
    assert [(todo.text, todo.state) for todo in steps[2].todos] == [("A", "done"), ("B", "doing")]


def test_a_script_that_computes_its_commands_shows_those_that_ran(played):
    def computed(line):
        line = line.replace(r"{cmd:\"echo out; exit 1\"}", "first()")
        return line.replace(r"{cmd:\"cat a.txt\"}", r"{cmd:\"never\"}")

    steps = reply_of(played.read("script", change=computed)).steps
    commands = [(step.text, step.status) for step in steps if step.tool == "exec_command"]
    assert commands == [("echo out; exit 1", "failed"), ("cat a.txt", "ok")]


def test_a_command_that_a_script_does_not_name_is_a_step_too(played):
    entries = played.read("script-edit", change=lambda line: line.replace("tools.apply_patch", "tools[name]"))
    assert [(step.tool, step.status) for step in reply_of(entries).steps] == [("exec", "ok"), ("apply_patch", "ok")]


@pytest.mark.parametrize("case", ["edit", "script-edit"])
def test_an_edit_has_its_diff_with_short_paths(played, case):
    (step,) = reply_of(played.read(case)).steps
    assert (step.tool, step.text, step.status) == ("apply_patch", "a.txt, new.txt", "ok")
    assert step.diff.startswith("--- a.txt\n+++ a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n--- new.txt\n")
    assert step.diff.endswith("+line 79")


def test_a_question_that_does_not_wait_ends_the_reply(played):
    reply = reply_of(played.read("async-question"))
    assert (reply.text.endswith("Meanwhile.\n\nWhich colour?\n- Red\n- Blue\n\nWhat name?"), reply.steps) == (True, ())


def test_a_turn_lasts_through_the_approval_of_its_plan(played):
    proposed = played.read("plan-only")
    assert (reply_of(proposed).text, only(proposed, Ended)) == ("# Plan two", [])
    assert only(played.read("approved"), Prompted, Ended) == [Ended(Outcome.DONE)]


@pytest.mark.parametrize(
    ("script", "calls"),
    [
        ("await tools.a({cmd: 'it\\'s', n: -1.5, ok: true,})", [("a", {"cmd": "it's", "n": -1.5, "ok": True})]),
        ('const p = `x\n\\${y}`;\ntools.a(p); tools.b({"k": [p]})', [("a", "x\n${y}"), ("b", {"k": ["x\n${y}"]})]),
        ('const cmd = "\\ud83d\\ude00\\x41"\nawait tools.a({cmd})', [("a", {"cmd": "😀A"})]),
        ('// tools.a("x")\ntext("tools.b(1)") /* tools.c(2) */', []),
        ('tools.a("x" + y); tools.b(`${y}`); tools.c({cmd: "x".trim()})', [("a", None), ("b", None), ("c", None)]),
        ('let p = "x"; p += "y"; tools.a(p); const q = "x" + p; tools.b(q)', [("a", None), ("b", None)]),
        ('tools.a({cmd: "never closed', [("a", None)]),
    ],
)
def test_only_what_a_script_spells_out_is_taken_for_an_argument(script, calls):
    assert list(tool_calls(script)) == calls
