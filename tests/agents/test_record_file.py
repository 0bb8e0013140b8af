import json

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.observations import Prompted
from golutra_py.agents.record_file import RecordFile
from golutra_py.agents.shapes import Shape
from tests.rig.world import AGENT_CLIS


class Words(Shape):
    text: str


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def record(tmp_path):
    return RecordFile(tmp_path / "record.jsonl", lambda entry: [Prompted(Words.of(entry).text)], since=0)


def read(record, content):
    record.path.write_text(content, "utf-8")
    return [entry.text for entry in record.read_new()]


def test_half_a_line_waits_for_its_end(record):
    whole = lines({"text": "one"}, {"text": "two"})
    assert [read(record, content) for content in (whole[:-3], whole, whole)] == [["one"], ["two"], []]


@pytest.mark.parametrize("anew", ["a", "a much longer entry than the first"])
def test_a_file_that_is_begun_anew_is_read_from_its_start(record, anew):
    assert read(record, lines({"text": "before"})) == ["before"]
    assert read(record, lines({"text": anew})) == [anew]


def test_a_rewritten_history_is_not_repeated(record):
    old, new = ({"timestamp": f"2026-01-0{day}T00:00:00Z", "text": str(day)} for day in (1, 2))
    assert read(record, lines(old)) == ["1"]
    assert read(record, lines(old | {"edited": True}, new)) == ["2"]


@pytest.mark.parametrize("cli", AGENT_CLIS)
def test_entries_of_unknown_form_are_skipped(tmp_path, cli):
    odd = [None, [], 7, {}, {"timestamp": "soon"}, {"type": "user", "message": 1, "content": [None], "payload": []}]
    path = tmp_path / "record.jsonl"
    path.write_bytes(lines(*odd).encode() + b"\xff{\n" + b"[" * 100_000 + b"\n")
    adapter = adapter_for(cli)(Launch(cwd="", env={}, scratch=tmp_path))
    assert RecordFile(path, adapter.record.parse, since=0).read_new() == []


def test_a_skipped_entry_is_logged_once_and_costs_no_other(record, caplog):
    assert read(record, lines({"text": "one"}, {"text": []}) + "{\n" + lines({"text": "two"})) == ["one", "two"]
    assert caplog.text.count("unknown form") == 1


@pytest.mark.parametrize("fault", [ValueError, KeyError, IndexError, TypeError, AttributeError, OverflowError])
def test_a_bug_in_a_parser_is_not_taken_for_a_change_of_format(tmp_path, fault):
    def parse(_):
        raise fault

    with pytest.raises(fault):
        read(RecordFile(tmp_path / "record.jsonl", parse, since=0), lines({"text": "one"}))


def test_half_a_surrogate_pair_is_replaced_and_a_whole_one_kept(record):
    assert read(record, lines({"text": "😀 \ud83d"})) == ["😀 ?"]
