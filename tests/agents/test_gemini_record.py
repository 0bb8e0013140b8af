"""What Gemini CLI's chat recording means. The files are parts of real recordings, with long texts cut."""

import json
import subprocess
import sys

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.gemini.adapter import Gemini
from golutra_py.agents.adapters.gemini.record import NEXT_LINE_S, Recording
from golutra_py.agents.adapters.gemini.shells import WAKE_S, Shells
from golutra_py.agents.observations import Ended, JobEnded, JobStarted, Noted, Outcome, Prompted, Said
from golutra_py.protocol.models import BackgroundJob
from golutra_py.protocol.phrases import Phrase
from tests.agents.screens import FOLDER

COMPACTED, REWOUND = Noted(Phrase.COMPACTED), Noted(Phrase.REWOUND)


def lines(case):
    return [json.loads(line) for line in (FOLDER / "gemini" / f"{case}.jsonl").read_text("utf-8").splitlines()]


def entries(records, recording=None):
    """Read one line at a time, as a poll may fall between any two."""
    recording, found = recording or Recording(), []
    for record in records:
        found += [*recording.parse(record), *recording.settle(0)]
    return found + recording.settle(NEXT_LINE_S)


def story(found):
    """Return the entries without tool calls, and each remark once, as its text."""
    told = {}
    for at, entry in enumerate(found):
        if isinstance(entry, Said) and entry.text:
            told[entry.key] = entry.text
        elif isinstance(entry, Prompted | Noted | Ended | JobEnded):
            told[at] = entry
    return list(told.values())


@pytest.mark.parametrize(
    ("case", "meant"),
    [
        ("compress", [COMPACTED]),
        ("compact-before-prompt", [COMPACTED, Prompted("[ann]: do-auto"), "after"]),
        ("compact-in-turn", [Prompted("[ann]: do-midturn"), "Looking.", COMPACTED, "done"]),
        ("truncate", [Prompted("[ann]: do-truncated"), "two"]),
        ("empty-reply", [Prompted("[ann]: do-empty"), "Let me look.", "The answer."]),
        ("hook-feedback", [Prompted("[ann]: do-feedback"), "DRAFT", "ack"]),
        ("cut", [Prompted("[ann]: do-cut"), "WHOLE"]),
        ("rewind", [REWOUND]),
        ("steering", [Prompted("do-steer"), Prompted("also this", joins_turn=True), "ack"]),
        ("shell-wake", [Prompted("do-bg"), "Started.", JobEnded("29318"), "ack"]),
    ],
)
def test_only_what_was_typed_is_a_prompt_and_nothing_is_said_twice(case, meant):
    assert story(entries(lines(case))) == meant


@pytest.mark.parametrize(
    ("case", "outcome", "words"),
    [("loop", Outcome.ERROR, "potential loop"), ("daily-quota", Outcome.LIMIT, "daily quota")],
)
def test_a_request_that_is_undone_is_no_rewind(case, outcome, words):
    prompt, ending = story(entries(lines(case)))
    assert (type(prompt), ending.outcome) == (Prompted, outcome)
    assert words in ending.detail


@pytest.mark.parametrize(("case", "reason"), [("hook-block", "no secrets"), ("overflow", "Sending this message")])
def test_a_prompt_that_is_not_taken_has_its_reason(case, reason):
    recording = Recording()
    recording.on_entered()
    (ending,) = entries(lines(case), recording)
    assert (ending.outcome, ending.detail[: len(reason)]) == (Outcome.BLOCKED, reason)


def test_a_prompt_or_a_rewind_that_nothing_follows_is_reported_in_a_moment():
    assert entries(lines("empty-reply")[:2]) == [Prompted("[ann]: do-empty")]
    assert entries(lines("rewind")[:1]) == [REWOUND]


def test_a_prompt_with_a_file_is_what_was_typed_each_time():
    typed = [{"text": "read @a.py"}]
    prompt = {"type": "user", "content": [{"text": "read @src/a.py"}, {"text": "CONTENT"}], "displayContent": typed}
    turn = [prompt, {"type": "gemini", "id": "1", "content": ""}]
    assert story(entries(turn * 2)) == [Prompted("read @a.py")] * 2


def test_a_resume_is_no_compaction():
    restart = lines("compress")[0]
    assert story(entries([restart, *lines("cut")[1:]])) == [Prompted("[ann]: do-cut"), "WHOLE"]


def test_recovery_reads_neither_copies_nor_an_earlier_rewind(tmp_path):
    records = [*lines("rewind"), *lines("compact-in-turn")]
    path = tmp_path / "session.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    adapter = Gemini(Launch(cwd=str(tmp_path), env={"HOME": str(tmp_path)}, scratch=tmp_path))
    adapter.record.announce(path)
    assert story(adapter.record.recover(0)) == [Prompted("[ann]: do-midturn"), "Looking.", COMPACTED, "done"]


def test_a_background_shell_is_known_by_its_process_id():
    started = [entry.work for entry in entries(lines("shell")) if isinstance(entry, JobStarted)]
    assert started == [BackgroundJob(id="3407", kind="shell", description="sleep 14")]


@pytest.mark.parametrize("wakes", [False, True])
def test_a_shell_ends_with_its_process_unless_the_model_is_about_to_be_told(wakes):
    shells = Shells(wakes_the_model=wakes)
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as process:
        started = JobStarted(BackgroundJob(id=str(process.pid), kind="shell", description="cat"))
        assert shells.follow([started, started], 0, idle=True) == [started]
        assert shells.follow([], 100, idle=True) == []
    if wakes:
        assert [shells.follow([], now, idle=idle) for now, idle in ((101, False), (200, False), (201, True))] == [
            []
        ] * 3
    assert shells.follow([], 201 + WAKE_S, idle=True) == [JobEnded(str(process.pid), wakes=False)]
    assert not shells.any_left
