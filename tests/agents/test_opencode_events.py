"""OpenCode's events, as recorded from the real CLI, with the fields that nothing reads left out."""

import json

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.opencode.adapter import OpenCode
from golutra_py.agents.adapters.opencode.events import Events
from golutra_py.agents.observations import (
    Activity,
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
from golutra_py.agents.turn.recovery import recover_turn
from golutra_py.protocol.phrases import Phrase
from tests.agents.screens import FOLDER

DONE, INTERRUPTED, COMPACTED = Ended(Outcome.DONE), Ended(Outcome.INTERRUPTED), Noted(Phrase.COMPACTED)


def records(*cases):
    files = (FOLDER / "opencode/events" / f"{case}.jsonl" for case in cases)
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


def up_to(records, words):
    """The records before the first that has these words, and the rest."""
    at = next(at for at, record in enumerate(records) if words in json.dumps(record))
    return records[:at], records[at:]


def story(records, events=None):
    """The entries, with each remark as its last text and each tool as its name."""
    events, told = events or Events(0), {}
    for at, entry in enumerate(entry for record in records for entry in events.parse(record)):
        if isinstance(entry, Said) and not entry.text:
            told.pop(entry.key, None)
        elif isinstance(entry, Said | UsedTool):
            told[entry.key] = entry.text if isinstance(entry, Said) else entry.tool
        elif not isinstance(entry, ToolEnded | Spent | Gauges):
            told[at] = entry
    return list(told.values())


def sent(number):
    return Prompted(f"[ann]: key{number}z")


STORIES = {
    "overflow-first": [sent(100), COMPACTED, "ack", DONE],
    "overflow": [sent(101), COMPACTED, "Answer", DONE],
    "automatic": [sent(102), COMPACTED, "ack", "Answer", DONE],
    "automatic-midway": [sent(103), "Looking.", "bash", COMPACTED, "ack", DONE],
    "cut": [sent(104), "The parser is", "WHOLE", DONE],
    "retry": [sent(105), "Answer", DONE],
    "retry-stopped": [sent(106), INTERRUPTED],
    "retry-exhausted": [sent(107), Ended(Outcome.ERROR, "Slow down")],
    "steered": [sent(109), "Looking.", "bash", Prompted("key108z", joins_turn=True), "Second", DONE],
    "queued": [sent(111), "First answer, slowly.", DONE, Prompted("key110z"), "Second", DONE],
    "refused": [sent(116), "bash", Ended(Outcome.REFUSED)],
    "subtask": [Prompted("/sub"), "task", "ack", DONE],
    "shell": [],
    "compact": [COMPACTED],
    "plain": [sent(117), "Answer", DONE],
    "undo": [Noted(Phrase.REWOUND)],
    "after-undo": [sent(118), "Answer", DONE],
}


@pytest.mark.parametrize("case", STORIES)
def test_only_a_persons_prompts_and_the_models_own_words_are_told(case):
    events = Events(0)
    assert story(records(case), events) == STORIES[case]
    assert (events.activity, events.waiting()) == (Activity.IDLE, None)


def test_no_case_leaves_anything_behind_for_the_next():
    assert story(records(*STORIES)) == [entry for entries in STORIES.values() for entry in entries]


def in_another_session(records):
    return json.loads(json.dumps(records).replace("ses_", "ses_new"))


def test_a_new_session_after_a_compaction_is_followed():
    events = Events(0)
    assert story(records("compact") + in_another_session(records("plain")), events) == [COMPACTED, *STORIES["plain"]]
    assert events.session_id.startswith("ses_new")


def test_an_overflow_that_no_compaction_gets_past_is_an_error():
    before, _ = up_to(records("overflow"), '"compaction"')
    ending = Ended(Outcome.ERROR, "prompt is too long: 210000 tokens > 200000 maximum")
    assert story(before + records("overflow")[-2:]) == [sent(101), ending]


def test_a_retry_gives_its_reason_and_time_while_it_lasts():
    events = Events(0)
    before, (retry, *_) = up_to(records("retry-stopped"), '"retry"')
    story([*before, retry], events)
    until = round(retry["properties"]["status"]["next"] / 1000)
    assert (events.activity, events.waiting()) == (
        Activity.WORKING,
        Phrase.MODEL_RETRY_AT.code("Slow down", until=until),
    )


def test_a_retry_takes_back_the_words_of_the_failed_call():
    before, _ = up_to(records("plain"), '"finish"')
    _, (retry, *_) = up_to(records("retry"), '"retry"')
    assert (story(before), story([*before, retry])) == ([sent(117), "Answer"], [sent(117)])


def test_a_background_task_starts_and_wakes_the_model_with_no_prompt():
    events = Events(0)
    first, rest = up_to(records("background"), "Seven")
    *_, started, said, ended = story(first, events)
    assert (started.work.kind, started.work.description, said, ended) == ("agent", "Count files", "Started", DONE)
    assert events.activity is Activity.IDLE
    assert (story(rest, events), events.tasks) == ([JobEnded(started.work.id), "Started", DONE], {})


def test_stop_ends_a_background_task_without_a_report():
    *_, started, killed, ended = story(records("background-stopped"))
    assert (type(started), killed, ended) == (JobStarted, JobEnded(started.work.id, wakes=False), INTERRUPTED)


def test_a_report_to_the_session_that_was_left_waits_for_the_turn_in_the_new_one():
    events = Events(0)
    first, report = up_to(records("background"), "Seven")
    begun, rest = up_to(in_another_session(records("plain")), '"finish"')
    story(first, events)
    (task,) = events.tasks
    assert story(begun + report + rest, events) == [*STORIES["plain"], JobEnded(task), "Started", DONE]
    assert events.session_id.startswith("ses_new")


@pytest.mark.parametrize("case", ["overflow", "automatic"])
def test_after_a_crash_the_answer_is_found_past_a_compaction(case, tmp_path):
    (tmp_path / "events.jsonl").write_text("".join(f"data: {json.dumps(record)}\n" for record in records(case)))
    finished = recover_turn(OpenCode(Launch(cwd="", env={}, scratch=tmp_path)), STORIES[case][0].text, sent_at=0)
    assert (finished.reply.text, finished.ending) == ("Answer", DONE)
