"""What the adapters share: the user's arguments, key bindings and settings."""

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.kit.arguments import Arguments, Flags
from golutra_py.agents.adapters.kit.keystrokes import MODIFIERS, Stroke
from golutra_py.agents.adapters.kit.settings import merged, object_named
from golutra_py.agents.catalog import BUILT_IN
from golutra_py.protocol.errors import RefusedError

FLAGS = Flags(
    "--model|-m NAME", "--mode MODE", session=("--resume|-r [ID]", "--continue|-c"), rivals={"--mode": ("-y",)}
)


@pytest.mark.parametrize("words", [["-m", "a=b"], ["-ma=b"], ["-m=a=b"], ["--model", "a=b"], ["--model=a=b"]])
def test_a_value_is_read_in_every_form_and_leaves_with_its_flag(words):
    theirs = Arguments(["--first", *words, "last"], FLAGS)
    assert (theirs.value("--model"), theirs.only("--model")) == ("a=b", words)
    assert list(theirs.without("--model")) == ["--first", "last"]


def test_only_a_value_that_is_needed_may_begin_with_a_dash():
    theirs = Arguments(["-r", "-m", "-c", "--resume", "old"], FLAGS)
    assert (theirs.values("--resume"), theirs.value("--model"), theirs.has("--continue")) == (["", "old"], "-c", False)


def test_a_switch_takes_no_value_and_two_dashes_end_the_flags():
    theirs = Arguments(["-c", "word", "--", "-m", "x"], FLAGS)
    assert (list(theirs.without(*FLAGS.session)), theirs.value("--model")) == (["word", "--", "-m", "x"], None)


def test_a_missing_value_is_named():
    with pytest.raises(RefusedError, match="--model needs a value"):
        Arguments(["-m"], FLAGS).value("--model")


def test_a_known_flag_of_ours_gives_way_to_theirs_and_to_its_rivals():
    theirs = Arguments(["-y", "-mbig", "--allow=read"], FLAGS)
    assert list(theirs.after(["--model", "small", "--mode", "ask", "--allow=write"])) == ["--allow=write", *theirs]


@pytest.mark.parametrize(
    ("text", "keys"),
    [("Return", b"\r"), (" Ctrl+Shift+Enter", b"\x1b[13;6u"), ("alt+s", b"\x1b[115;3u"), ("ctl+s", b""), ("f5", b"")],
)
def test_a_binding_becomes_what_a_terminal_sends(text, keys):
    assert Stroke.named(text, MODIFIERS).typed == keys


@pytest.mark.parametrize(("lists", "items"), [("join", [1, 2]), ("replace", [2]), ("keep", [1])])
def test_settings_are_merged_in_depth(lists, items):
    under, over = {"a": {"items": [1], "kept": 1, "won": 1}}, {"a": {"items": [2], "won": 2}}
    assert merged(under, over, lists) == {"a": {"items": items, "kept": 1, "won": 2}}


def test_a_file_of_settings_as_users_save_it_reads_like_the_same_on_the_command_line(tmp_path):
    (tmp_path / "mine.json").write_bytes(b'\xef\xbb\xbf// mine\r\n{"url": "http://a/*b*/", /* c */ "d": [1,],}\r\n')
    for value in ("mine.json", '{"url": "http://a/*b*/", "d": [1]}'):
        assert object_named(value, "--settings", str(tmp_path)) == {"url": "http://a/*b*/", "d": [1]}


@pytest.mark.parametrize("cli", BUILT_IN)
def test_asking_an_adapter_changes_neither_its_files_nor_its_conversation(tmp_path, cli):
    adapter = BUILT_IN[cli](Launch(cwd=str(tmp_path), env={"HOME": str(tmp_path)}, scratch=tmp_path))
    adapter.prepare()

    def state():
        return adapter.record.session_id, {path: path.stat().st_ino for path in tmp_path.rglob("*")}

    def answers():
        return adapter.command(), adapter.environment(), adapter.commands(), adapter.signals.activity("")

    before = state()
    assert answers() == answers()
    assert state() == before
