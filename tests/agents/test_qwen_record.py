"""Qwen Code's adapter on events and recordings taken from the real CLI."""

import json
from datetime import UTC, datetime

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.qwen.adapter import Qwen
from golutra_py.agents.adapters.qwen.conversation import RECORDING_LAG_S, QwenSession
from golutra_py.agents.adapters.qwen.events import error_in
from golutra_py.agents.adapters.qwen.recording import Recording
from golutra_py.agents.adapters.qwen.retries import Retries
from golutra_py.agents.observations import Activity, Ended, JobEnded, JobStarted, Noted, Outcome, Prompted, Said
from golutra_py.protocol.phrases import Phrase
from tests.agents.screens import FOLDER

TURNS = json.loads((FOLDER / "qwen/turns.json").read_text("utf-8"))
NOW = datetime(2026, 12, 31, 20, tzinfo=UTC).timestamp()


@pytest.fixture
def qwen(tmp_path):
    adapter = Qwen(Launch(cwd=str(tmp_path), env={"QWEN_RUNTIME_DIR": "runtime"}, scratch=tmp_path))
    adapter.prepare()
    return adapter


def write(qwen, case, source):
    name = "events.jsonl" if source == "events" else "runtime/projects/p/chats/SESSION.jsonl"
    path = qwen.launch.scratch / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(line) + "\n" for line in TURNS[case][source])


def read(qwen, case):
    write(qwen, case, "events")
    write(qwen, case, "recording")
    return qwen.record.read_new()


def texts(entries, kind):
    return [entry.text for entry in entries if isinstance(entry, kind)]


@pytest.mark.parametrize(
    ("case", "prompts", "remarks"),
    [
        ("cut", ["[ann]: k-cut"], ["WHOLE"]),
        ("stop-hook", ["[ann]: k-stop"], ["STOPME", "ack"]),
        ("steer", ["[ann]: k-steer", "also this"], ["first", "ack"]),
        ("file", ["see @a.txt k-at"], ["ack"]),
        ("agent", ["[ann]: k-agent"], ["Started.", "Started."]),
        ("error", ["[ann]: k-miderr"], []),
        ("quota", ["k-quota"], []),
    ],
)
def test_only_a_persons_prompts_and_the_models_final_words_are_read(qwen, case, prompts, remarks):
    entries = read(qwen, case)
    assert (texts(entries, Prompted), texts(entries, Said)) == (prompts, remarks)
    assert [entry.joins_turn for entry in entries if isinstance(entry, Prompted)] == [False, True][: len(prompts)]
    assert not any(isinstance(entry, Noted) for entry in entries), "a `/compress` that gained nothing changed nothing"
    assert qwen.signals.activity("Qwen") is Activity.IDLE


def test_a_turn_goes_on_until_the_recording_has_its_last_reply(qwen):
    write(qwen, "stop-hook", "events")
    assert (qwen.record.read_new(), qwen.signals.activity("Qwen")) == ([], Activity.WORKING)
    write(qwen, "stop-hook", "recording")
    assert (texts(qwen.record.read_new(), Said), qwen.signals.activity("Qwen")) == (["STOPME", "ack"], Activity.IDLE)


def test_events_that_are_written_again_say_nothing(qwen):
    read(qwen, "error")
    write(qwen, "error", "events")
    assert (qwen.record.read_new(), qwen.signals.activity("Qwen")) == ([], Activity.IDLE)


def test_endings(qwen):
    assert read(qwen, "error")[-1] == Ended(Outcome.ERROR, "[API Error: 400 no credit]")
    assert read(qwen, "refused")[-1] == Ended(Outcome.REFUSED)
    limit = read(qwen, "quota")[-1]
    assert limit.outcome is Outcome.LIMIT
    assert f"{datetime.fromtimestamp(limit.resets_at, UTC):%m-%d %H:%M}" == "12-27 09:25"


@pytest.mark.parametrize(("case", "description"), [("agent", "Count files"), ("shell", "sleep 3")])
def test_background_work_starts_and_ends_under_one_id(qwen, case, description):
    started, ended = (entry for entry in read(qwen, case) if isinstance(entry, JobStarted | JobEnded))
    assert (started.work.kind, started.work.description, ended) == (case, description, JobEnded(started.work.id))


def test_recovery_reads_the_recording(qwen):
    read(qwen, "cut")
    later = Qwen(Launch(cwd="", env={}, scratch=qwen.launch.scratch))
    assert (texts(later.record.recover(0), Said), later.record.session_id) == (["WHOLE"], "SESSION")


def test_without_a_recording_the_events_are_read():
    now = [NOW]
    conversation = QwenSession(lambda: now[0])
    events = TURNS["shell"]["events"]
    entries = [entry for event in events[:4] for entry in conversation.read_event(event)]
    assert [*entries, *conversation.settle(is_recorded=False)] == []
    now[0] += RECORDING_LAG_S
    entries = list(conversation.settle(is_recorded=False))
    entries += [entry for event in events[4:] for entry in conversation.read_event(event)]
    kinds = [type(entry).__name__ for entry in entries]
    assert kinds == ["Prompted", "UsedTool", "ToolEnded", "JobStarted", "Said", "JobEnded", "Said"]


@pytest.mark.parametrize(("subtype", "phrase"), [("chat_compression", Phrase.COMPACTED), ("rewind", Phrase.REWOUND)])
def test_a_compaction_or_a_rewind_is_only_noted(subtype, phrase):
    assert list(Recording().parse({"type": "system", "subtype": subtype, "systemPayload": {}})) == [Noted(phrase)]


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        ("01-01 09:25:00 UTC", "2027-01-01T09:25Z"),
        ("2027-01-01 09:25:00 UTC+8", "2027-01-01T01:25Z"),
        ("2027-01-01T09:25:00-03:30", "2027-01-01T12:55Z"),
        ("01-01 09:25:00", None),
        ("13-45 09:25:00 UTC", None),
    ],
)
def test_a_reset_time_is_never_a_guess(named, expected):
    ending = error_in(f"Quota exhausted: It will reset at {named}.\n\nPlease retry after the reset time, or…", NOW)
    assert ending.resets_at == (expected and datetime.fromisoformat(expected).timestamp())


def test_the_last_rate_limit_error_has_a_line_of_advice():
    error = "[API Error: 429 slow [down]]\nPossible quota limitations in place. Please wait and try again later."
    assert error_in(f"Half{error}", NOW) == Ended(Outcome.ERROR, error)


def test_a_retry_is_told_in_the_same_words_until_the_next_attempt():
    conversation = QwenSession(lambda: NOW)
    for line in TURNS["429"]["recording"]:
        list(conversation.read_line(line))
    waiting = conversation.retries.follow_countdown
    assert waiting(None, NOW) is None, "it may be final"
    assert waiting(None, NOW + 5) == Phrase.MODEL_RETRY.code("Rate limit: 429 slow down")
    expected = Phrase.MODEL_RETRY_AT.code("Rate limit: 429 slow down", until=round(NOW + 65))
    assert waiting((1, 60), NOW + 5) == waiting((1, 30), NOW + 35.9) == expected


def test_a_status_alone_tells_of_a_retry_until_a_request_succeeds():
    retries = Retries()
    retries.note_status({"status": 429, "wait": 60}, NOW)
    assert retries.follow_countdown(None, NOW + 5) == Phrase.MODEL_RETRY_AT.code(
        "Rate limit: 429 Too Many Requests", until=round(NOW + 60)
    )
    retries.note_status({"status": 200, "wait": 0}, NOW + 60)
    assert retries.follow_countdown(None, NOW + 65) is None


@pytest.mark.parametrize(("wait", "sleeps"), [(0, False), (3, False), (10, True), (50, True), (60, False)])
def test_the_api_clients_sleep_outlasts_its_turn(qwen, monkeypatch, wait, sleeps):
    monkeypatch.setattr("time.time", lambda: NOW)
    (qwen.launch.scratch / "statuses.jsonl").write_text(json.dumps({"status": 429, "wait": wait}) + "\n")
    qwen.record.read_new()
    qwen.record.on_entered("typed in its terminal")
    monkeypatch.setattr("time.time", lambda: NOW + max(wait - 1, 0))
    assert qwen.signals.pause_after_interrupt() == (
        Phrase.PAUSED_UNTIL.code(until=round(NOW + wait)) if sleeps else None
    )
    monkeypatch.setattr("time.time", lambda: NOW + wait)
    assert qwen.signals.pause_after_interrupt() is None


def test_a_prompt_that_is_recorded_after_its_request_was_refused_hides_no_retry():
    conversation = QwenSession(lambda: NOW)
    conversation.retries.note_status({"status": 429, "wait": 60}, NOW)
    list(conversation.read_line(TURNS["cut"]["recording"][0]))
    assert conversation.retries.has_failures
