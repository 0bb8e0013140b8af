"""Pi's adapter, on events that its extension wrote in a real run."""

import json

import pytest

from golutra_py.agents.adapter import Launch, Provider, ToolServer
from golutra_py.agents.adapters.pi.adapter import Pi
from golutra_py.agents.observations import Ended, Noted, Outcome, Prompted, Said, Spent, ToolEnded, UsedTool
from golutra_py.agents.record_file import RecordFile
from golutra_py.agents.screen.extractor import extract
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.lines import Line, Run, Style
from golutra_py.protocol.phrases import Phrase
from tests.agents import screens


def adapter(folder, **launch):
    return Pi(Launch(cwd=str(folder), env={"GOLUTRA_HOME": "data"}, scratch=folder, **launch))


def entries(folder, case, *kinds):
    record = RecordFile(screens.FOLDER / "pi" / f"{case}.jsonl", adapter(folder).record.parse, since=0)
    return [entry for entry in record.read_new() if isinstance(entry, kinds)]


def last_words(said):
    return [text for text in {entry.key: entry.text for entry in said}.values() if text]


def test_a_turn_has_its_steps_results_and_usage(tmp_path):
    call, result = entries(tmp_path, "edit", UsedTool, ToolEnded)
    assert (call.tool, call.path, call.diff.endswith("-two\n+2")) == ("edit", "a.txt", True)
    assert (result.key, result.failed, result.diff.endswith(" one\n-two\n+2\n")) == (call.key, False, True)
    assert [(each.input_tokens, each.cost) for each in entries(tmp_path, "edit", Spent)] == [(10, None)] * 2
    assert [each.text for each in entries(tmp_path, "edit", Said) if each.text][:2] == ["**Ed", "**Edited"]


def test_a_retry_takes_back_the_words_of_the_cut_stream(tmp_path):
    assert last_words(entries(tmp_path, "cut", Said)) == ["Whole."]
    assert entries(tmp_path, "cut", Ended) == [Ended(Outcome.DONE)]


def test_an_overflow_is_one_turn_with_one_note(tmp_path):
    prompt, *rest = entries(tmp_path, "overflow", Prompted, Noted, Ended)
    assert (prompt.joins_turn, rest) == (False, [Noted(Phrase.COMPACTED), Ended(Outcome.DONE)])


@pytest.mark.parametrize(("case", "outcome"), [("refused", Outcome.REFUSED), ("quota", Outcome.LIMIT)])
def test_how_a_turn_ends(tmp_path, case, outcome):
    assert [ending.outcome for ending in entries(tmp_path, case, Ended)] == [outcome]


def test_a_request_that_is_cut_off_on_the_screen_is_whole_on_its_card(tmp_path):
    view, _ = screens.load("pi", "small-permission")
    pi = adapter(tmp_path, view=lambda: view)
    list(pi.record.parse({"type": "asking", "id": "1", "tool": "bash", "input": {"command": "touch x"}}))
    card = pi.dialogs.follow(read_screen(view, pi.layout).question)
    assert (card.text, len(card.choices)) == ("bash\n\ntouch x", 3)


def test_it_asks_unless_told_otherwise_and_the_users_session_counts_only_at_first(tmp_path):
    theirs = ["--session", "theirs", "-c", "--thinking", "high"]
    assert " --golutra-approval ask --session theirs -c " in " ".join(adapter(tmp_path, extra_args=theirs).command())
    resumed = adapter(tmp_path, extra_args=theirs, session_id="own", approval="never").command()
    assert " ".join(resumed).endswith("ask --session own --golutra-approval never --thinking high --tui-mode regular")


def test_the_set_up_names_secrets_without_holding_them(tmp_path):
    tools = (ToolServer("team", ["us"], preapproved=True), ToolServer("terminal", ["us"], preapproved=False))
    provider = Provider("http://127.0.0.1:1/v1", "secret")
    with pytest.raises(RefusedError, match="needs a model"):
        adapter(tmp_path, provider=provider).prepare()
    adapter(tmp_path, provider=provider, model="large", tools=tools).prepare()
    set_up = json.loads((tmp_path / "set-up.json").read_text())
    assert (set_up["provider"]["apiKey"], set_up["preapproved"]) == ("$GOLUTRA_PROVIDER_KEY", ["mcp__team__"])
    assert set_up["servers"]["team"]["env"] == {"GOLUTRA_HOME": "${GOLUTRA_HOME}"}


@pytest.mark.parametrize("padding", ["", " "])
def test_thoughts_and_a_retried_error_are_not_in_a_reply_from_the_screen(padding):
    paragraphs = [
        ("go", Style(bg=4)),
        ("Error: 503", Style(fg=1)),
        ("Pondering.", Style(fg=8, italic=True)),
        ("Error: is a word here.", Style()),
    ]
    rows = [row for text, style in paragraphs for row in (Line((Run(padding + text, 30, style),)), Line())]
    block = extract(rows, Pi.layout, 80, prompt="go", idle=True)
    assert ([step.text for step in block.steps], block.ending) == (["Error: is a word here."], None)
