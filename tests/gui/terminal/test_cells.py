import pytest
import regex

from golutra_py.client.terminal_link import Text
from golutra_py.gui.terminal.cells import CellEdge, CellRange, column_at, link_at, offset_at, restyle, word_at
from golutra_py.gui.terminal.search import MAX_MATCHES, compile_pattern, find_matches
from golutra_py.terminal.terminal import Terminal


def lines_of(output, cols=60):
    terminal = Terminal(6, cols)
    terminal.feed(output.encode())
    return dict(enumerate(terminal.screen.visible()))


@pytest.mark.parametrize("character", ["中", "❤️", "🇯🇵", "👍🏽", "👨‍👩‍👧"])
def test_a_wide_character_is_never_halved(character):
    line = lines_of(f"a{character}b")[0]
    assert [offset_at(line, column) for column in range(4)] == [0, 1, 1, 1 + len(character)]
    assert column_at(line, 1 + len(character)) == 3
    changed = restyle(line, 2, 3, lambda style: style._replace(bold=True))
    assert [run.text for run in changed.runs if run.style.bold] == [character]


def test_a_word_is_followed_across_a_wrap():
    assert word_at(lines_of("中 (src/main.py:12) x", cols=10), CellEdge(1, 1)) == CellRange(
        CellEdge(0, 4), CellEdge(1, 8)
    )


@pytest.mark.parametrize(
    ("output", "url"),
    [
        ("(https://a.test/x_(y)).", "https://a.test/x_(y)"),
        ("见https://a.test/x，然后", "https://a.test/x"),
        ("HTTP://localhost:8000/?q=" + "z" * 70, "HTTP://localhost:8000/?q=" + "z" * 70),
        ("\x1b]8;;https://a.test\x1b\\the label\x1b]8;;\x1b\\", "https://a.test"),
        ("\x1b]8;;file:///etc/hosts\x1b\\https://a.test\x1b]8;;\x1b\\", None),
        ("ftp://a.test/file", None),
        ("https://... none", None),
    ],
)
def test_only_web_addresses_are_links(output, url):
    link = link_at(lines_of(output), CellEdge(0, 5))
    assert (link and link.url) == url


def find(query, rows, is_regex=True, **limits):
    return find_matches(compile_pattern(query, is_regex=is_regex, match_case=False), Text(0, 10, rows), **limits)


def test_a_match_may_span_wrapped_rows_but_not_lines():
    rows = [("an Err", True), ("or 42", False), ("err", False), ("or 7", False)]
    assert find(r"error \d+", rows) == [((10, 3, 6), (11, 0, 5))]
    assert find("e.r", rows, is_regex=False) == find("q*", rows) == []


def test_the_newest_matches_are_kept():
    matches = find("x", [("xx", False)] * MAX_MATCHES)
    assert (len(matches), matches[-1]) == (MAX_MATCHES, ((MAX_MATCHES + 9, 1, 2),))


def test_patterns_that_would_hang_are_stopped():
    with pytest.raises(TimeoutError):
        find("(a|aa)+$", [("a" * 80 + "!", False)], time_limit_s=0.05)
    with pytest.raises(OverflowError):
        find("(a{1000}){1000}", [])
    with pytest.raises(regex.error):
        find("(", [])
