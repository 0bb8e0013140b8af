import pytest

from golutra_py.gui.review.colouring import Colouring, lexer_for
from golutra_py.gui.review.words import changed_words, pair_lines


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        ("retry(call, attempts=3)", "retry(call, attempts=5)", ["3"], ["5"]),
        ("    return call()", "        return call()", [], ["    "]),
        ("send(a, b)", "send(a, b, timeout=2)", [], [", timeout=2"]),
        ("最多重试三次后放弃", "最多重试五次后放弃", ["三"], ["五"]),
        ("import os", "raise SystemExit(main())", [], []),
        ("a " * 500, "b " + "a " * 500, [], []),
    ],
)
def test_only_the_words_that_differ_in_similar_lines_are_marked(old, new, removed, added):
    old_ranges, new_ranges = changed_words(old, new)
    assert [old[start:end] for start, end in old_ranges] == removed
    assert [new[start:end] for start, end in new_ranges] == added


def test_a_line_is_paired_with_its_new_version_and_not_with_its_neighbour():
    removed = ["for _ in range(attempts):", "return call()"]
    added = ["# back off", "for attempt in range(attempts):", "try:", "    return call()", "except OSError:"]
    assert pair_lines(removed, added) == [(0, 1), (1, 3)]
    assert pair_lines(["first = one", "second + two"], ["second + two", "first = one"]) == [(0, 1)]


@pytest.mark.parametrize(
    ("path", "language"),
    [("a/b.py", "Python"), ("Makefile", "Makefile"), ("x.TS", "TypeScript"), ("x.h", "C"), ("x.unknown", None)],
)
def test_a_file_name_picks_its_language(path, language):
    assert getattr(lexer_for(path), "name", None) == language


def test_lines_are_lexed_only_as_far_as_asked_and_a_huge_one_not_at_all():
    colouring = Colouring(['"""\r', "if", '"""', "x" * 5000, "if a: pass", "rest"], "a.py")
    assert (colouring.line(1), colouring.reached) == (((2, "code_string"),), 2)
    assert colouring.line(3) == ()
    assert colouring.line(4)[0] == (2, "code_keyword")
