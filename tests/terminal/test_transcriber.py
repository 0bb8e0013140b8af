"""A shell's recorder gives the same lines whether or not its parser takes shortcuts, which it does on large reads."""

import random

import pytest

from golutra_py.protocol.tools import MAX_RESULT_CHARS
from golutra_py.shells.transcriber import Transcriber
from golutra_py.terminal.screen import Screen
from tests.terminal.samples import sample
from tests.terminal.streams import SEEDS, cases, cut

TOO_SMALL_FOR_SHORTCUTS = [1, 50, 200]


def ignore(*_):
    pass


class Recording:
    def __init__(self, rows, cols, **how):
        self.lines = []
        self.recorder = Transcriber(Screen(cols, rows), ignore, ignore, lambda: self.lines.append("(cleared)"))
        self.recorder.start(self.lines.extend, **how)

    def feed(self, *pieces):
        for piece in pieces:
            self.recorder.feed(piece)
        return self

    def so_far(self):
        pending, finished = self.recorder.pending()
        return self.lines + pending, len(self.lines) + finished

    def whole(self):
        self.recorder.stop()
        return self.lines


@pytest.mark.parametrize("seed", SEEDS)
def test_any_output_in_any_pieces_gives_the_same_lines(seed):
    for rng, size, data in cases(seed):
        how = {"trim": rng.random() < 0.3, "skip": rng.choice([0, 0, 1])}
        fast, slow = (Recording(size["rows"], size["cols"], **how) for _ in range(2))
        for piece in cut(rng, data, [300, 900, 5000]):
            fast.feed(piece)
            slow.feed(*cut(rng, piece, TOO_SMALL_FOR_SHORTCUTS))
            if rng.random() < 0.3:
                assert fast.so_far() == slow.so_far(), (size, data)
        assert fast.whole() == slow.whole(), (size, data)


@pytest.mark.parametrize("kind", ["plain", "json", "chinese"])
def test_a_flood_of_text_is_recorded_as_it_was_written(kind):
    text = sample(kind, 200_000)
    pieces = cut(random.Random(0), text.replace(b"\n", b"\r\n"), [30_000])
    assert Recording(40, 120).feed(*pieces).whole() == [line.rstrip(" ") for line in text.decode().splitlines()]


def test_a_line_that_no_result_can_hold_is_broken_in_a_flood_too():
    lines = ["a"] * 300 + ["x" * (2 * MAX_RESULT_CHARS + 5)] + ["b"] * 300
    recorded = Recording(4, 120).feed("\r\n".join(lines).encode()).whole()
    assert recorded == ["a"] * 300 + ["x" * MAX_RESULT_CHARS] * 2 + ["xxxxx"] + ["b"] * 300
