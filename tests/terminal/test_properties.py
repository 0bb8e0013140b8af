"""Seeded random streams: what must hold for any bytes at all."""

import random
import tracemalloc

import pytest

from golutra_py.terminal.screen import Screen
from tests.terminal.emulator import EVERYTHING, Emulator
from tests.terminal.samples import sample
from tests.terminal.streams import SEEDS, cases, cut

pytestmark = pytest.mark.slow

# Each of these may be the first look at a screen that has not drawn its latest output.
LOOKS = [
    lambda screen: screen.first_line,
    lambda screen: screen.top_line,
    lambda screen: screen.display,
    lambda screen: screen.buffer[0][0],
    lambda screen: screen.read(0, 10**6),
    lambda screen: screen.read_text(0, 10**6),
    lambda screen: (screen.cursor.x, screen.cursor.y, screen.style),
    lambda screen: screen.resize(screen.lines % 6 + 1),
    lambda screen: screen.reset(),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_bytes_split_anywhere_give_the_same_screen(seed):
    for rng, size, data in cases(seed):
        split = Emulator(**size)
        for piece in cut(rng, data, [1, 1, 2, 7, 60]):
            split.feed(piece)
        assert split.state() == Emulator(data, **size).state(), (size, data)


@pytest.mark.parametrize("seed", SEEDS)
def test_shortcuts_give_the_same_screen_and_scrollback_as_drawing(seed):
    for rng, size, data in cases(seed):
        fast, slow = Emulator(**size), Emulator(**size, shortcuts=False)
        for piece in cut(rng, data, rng.choice([[len(data)], [3, 300, 400, 900]])):
            fast.feed(piece)
            slow.feed(piece)
            if rng.random() < 0.3:
                look = rng.choice(LOOKS)
                assert look(fast.screen) == look(slow.screen), (size, data)
        fast.screen.scrollback.compress_some()
        fast.check()
        assert fast.state() == slow.state(), (size, data)


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_a_few_lines_of_scrollback_are_the_same_as_in_the_whole(seed):
    for rng, size, data in cases(seed):
        screen = Emulator(data, **size).screen
        screen.resize(columns=rng.choice([screen.columns, rng.randrange(2, 30)]))
        first, whole = screen.first_line, screen.read(*EVERYTHING)
        for start in rng.choices(range(len(whole)), k=10):
            end = start + rng.randrange(8)
            assert screen.read(first + start, first + end) == whole[start:end], (size, data)


@pytest.mark.parametrize("kind", ["plain", "colour", "progress", "json", "chinese", "tests"])
def test_little_of_a_flood_is_drawn_and_nothing_is_lost(kind, monkeypatch):
    data = sample(kind, 120_000).replace(b"\n", b"\r\n")
    size = {"rows": 10, "cols": 120, "scrollback": 10_000}
    slow = Emulator(data, **size, shortcuts=False)
    drawn, draw = [], Screen.draw
    monkeypatch.setattr(Screen, "draw", lambda screen, text: (drawn.append(text), draw(screen, text)))
    fast = Emulator(**size)
    for piece in cut(random.Random(0), data, [30_000]):
        fast.feed(piece)
    assert fast.state() == slow.state()
    # A line that two reads share is drawn, and lines of JSON are long.
    assert 0 < len("".join(drawn)) < len(data) / (5 if kind == "json" else 10)


@pytest.mark.parametrize("seed", SEEDS)
def test_resizing_between_any_bytes_keeps_the_screen_sound(seed):
    for rng, size, data in cases(seed):
        emulator = Emulator(**size)
        for start in range(0, len(data), 900):
            emulator.feed(data[start : start + 900])
            emulator.screen.resize(rng.randrange(1, 9), rng.choice([emulator.screen.columns, rng.randrange(2, 30)]))
            emulator.check()


@pytest.mark.parametrize("seed", SEEDS)
def test_reflow_loses_no_text(seed):
    rng = random.Random(seed)
    words = ["a", "word", "a b", "中", "🚀", "e\u0301", "\x1b[31m", "\x1b[44m", "\x1b[m"]
    words = words if seed % 2 else [word for word in words if "\u0301" not in word]
    lines = ["".join(rng.choices(words, k=rng.randrange(12))) for _ in range(200)]
    emulator = Emulator("\r\n".join([*lines, "$"]), rows=5, cols=12, scrollback=10_000)

    def unwrapped():
        return "".join(text + ("" if wrapped else "\n") for text, wrapped in emulator.texts).rstrip()

    before = unwrapped()
    for _ in range(6):
        emulator.screen.resize(rng.randrange(1, 9), rng.randrange(2, 40))
        assert unwrapped() == before
        assert emulator.screen.display[emulator.cursor[1]].rstrip() == "$"


@pytest.mark.parametrize(
    ("opening", "filler"),
    [(b"\x1b]0;", b"x"), (b"\x1bP", b"x"), (b"\x1b_", b"x"), (b"\x1b[", b"1;"), (b"\x1b", b" "), (b"e", b"\xcc\x81")],
)
def test_an_endless_sequence_takes_bounded_memory(opening, filler):
    emulator = Emulator(opening)
    chunk = filler * (100_000 if filler == b"x" else 2000)
    tracemalloc.start()
    try:
        emulator.feed(chunk)
        before = tracemalloc.get_traced_memory()[0]
        for _ in range(10):
            emulator.feed(chunk)
        growth = tracemalloc.get_traced_memory()[0] - before
    finally:
        tracemalloc.stop()
    assert growth < 10_000
    assert emulator.feed("\x1b\\\x1b[2J\x1b[Hok").shown == "ok"
    assert emulator.markers == []


@pytest.mark.parametrize("final", [*"@ABCDEFGHILMPSTXZ`abde", " @", " A", "'}", "'~"])
def test_a_huge_count_moves_at_most_a_screenful(final):
    emulator = Emulator(f"x\x1b[{'9' * 60}{final}")
    emulator.check()
    assert emulator.screen.top_line <= emulator.screen.lines
