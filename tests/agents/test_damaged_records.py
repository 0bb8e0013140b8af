"""No change to a recorded entry makes an adapter raise, or gives an entry that could not be stored."""

import json
import random

import pytest
from pydantic import TypeAdapter

from golutra_py.agents.adapter import Launch
from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.observations import Recorded
from golutra_py.agents.record_file import RecordFile
from tests.agents.screens import FOLDER
from tests.rig.world import AGENT_CLIS

ROUNDS = 30
ODD = [None, True, 0, -1, 1.5, 1e30, float("nan"), "", "odd", "\ud83d", "\0", [], [None], ["odd"], [{}], {}, {"odd": 1}]
ENTRIES = TypeAdapter(list[Recorded])


def turns(cli):
    """Return each recorded turn as a list of its lines."""
    found = [
        [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        for path in sorted((FOLDER / cli).rglob("*.jsonl"))
    ]
    if (path := FOLDER / cli / "turns.json").exists():
        for turn in json.loads(path.read_text("utf-8")).values():
            found += turn.values() if isinstance(turn, dict) else [turn]
    return [
        [{"timestamp": "2026-12-27T10:00:00Z"} | line for line in turn] if cli == "codex" else turn for turn in found
    ]


def places(value):
    """Yield each container with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def damaged(turn, chance):
    """Return the turn as a file. A third of its lines lack a value, or have one of another type."""
    turn = json.loads(json.dumps(turn))
    for line in chance.sample(turn, len(turn) // 3 or min(len(turn), 1)):
        container, key = chance.choice(list(places(line)))
        if chance.random() < 0.3:
            del container[key]
        else:
            container[key] = chance.choice(ODD)
    return "".join(json.dumps(line) + "\n" for line in turn)


@pytest.mark.parametrize("cli", AGENT_CLIS)
def test_wrong_types_and_missing_keys_raise_nothing(tmp_path, cli):
    chance, path, count = random.Random(21), tmp_path / "record.jsonl", 0
    for turn in turns(cli) * ROUNDS:
        adapter = adapter_for(cli)(Launch(cwd="/project", env={}, scratch=tmp_path))
        path.write_text(damaged(turn, chance))
        entries = RecordFile(path, adapter.record.parse, since=0).read_new()
        ENTRIES.dump_json(entries, warnings="error")
        count += len(entries)
    assert count > ROUNDS, "what is whole is still read"


def test_qwens_event_file_raises_nothing_either(tmp_path):
    chance = random.Random(21)
    for turn in turns("qwen") * ROUNDS:
        qwen = adapter_for("qwen")(Launch(cwd=str(tmp_path), env={"QWEN_RUNTIME_DIR": "runtime"}, scratch=tmp_path))
        qwen.prepare()
        (tmp_path / "events.jsonl").write_text(damaged(turn, chance))
        ENTRIES.dump_json(qwen.record.read_new(), warnings="error")
