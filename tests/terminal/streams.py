"""Seeded random output for small screens: anything at all, with stretches on which the parser takes a shortcut."""

import random

SEEDS = range(12)
CASES_PER_SEED = 25
TEXT = ["a", "word ", " ", "   ", "0123456789abc", "\t", "é", "中", "文字", "🚀", "─"]
JOINING = ["\u0301", "\u200d", "\ufe0f", "❤", "👩", "🏽", "🇩", "🇪", "\u200b"]
CLUSTERS = ["e\u0301", "⚠\ufe0f", "⭐\ufe0f", "1\ufe0f\u20e3", "👩🏽\u200d🚀", "🇩🇪", "हिंदी", "e" + "\u0301" * 33]
COLOURS = [f"\x1b[{sgr}m" for sgr in ("", "0", "1", "31", "44", "49", "38;5;9", "48:2::1:2:3", "4:3", "0;7")]
PASSAGE = [*TEXT, *COLOURS, "\x1b[K", *["\r\n"] * 6]
ERASES = ["\x1b[K", "\x1b[0K", "\x1b[2K"]
FRAME_BREAKS = ["\r\n", "\r\n", "\r\r\n", "\r\x1b[2K", "\r\x1b[K", "\x1b[K\r", "\x1b[2K\r", "\x1b[K\r\n"]
OTHERS = [
    *"\r\n\b\x07\x0e\x0f\x18\x00\x7f\x9c\x1b[];?m",
    *(f"\x1b{rest}" for rest in (*"78DEHMc\\P_", "(0", "(B", ")0", "#8", "[!p", "[4h", "[4l", "[20h", "[6n")),
    *(f"\x1b[?{mode}{switch}" for mode in (6, 7, 45, 47, 1048, 1049) for switch in "hl"),
    *(f"\x1b]{body}\x07" for body in ("633;A", "2;title", "8;;https://example.com", "8;;", "11;?")),
]


def any_piece(rng):
    roll = rng.random()
    if roll < 0.25:
        numbers = ";".join(str(rng.choice([0, 1, 2, 3, 5, 99])) for _ in range(rng.randrange(3)))
        return f"\x1b[{numbers}" + rng.choice([*"@ABCDEFGHIJKLMPSTXZ`abdegrsu", " @", " A", "'}", "'~"])
    return rng.choice(OTHERS if roll < 0.5 else JOINING if roll < 0.65 else PASSAGE)


def progress_bars(rng, columns):
    """Mostly frames that fit in a row, in the ways in which programs redraw one."""
    pieces = rng.choice(
        [[*"ab "], [*"ab ", "中", "█", *COLOURS], [*TEXT, *COLOURS, *ERASES], [*"abcd ", *CLUSTERS[:-1]]]
    )
    breaks = ["\r"] * rng.choice([1, 8]) + rng.sample(FRAME_BREAKS, 3)
    most = rng.choice([columns // 2, columns, columns + 1])
    return "".join(rng.choice(breaks) + "".join(rng.choices(pieces, k=rng.randint(0, most))) for _ in range(120))


def stream(rng, columns):
    pieces = []
    for _ in range(rng.randrange(1, 5)):
        pieces += [any_piece(rng).encode() for _ in range(rng.choice([0, 3, 60]))]
        passage = rng.choice([PASSAGE, PASSAGE + CLUSTERS[:-1], PASSAGE * 3 + CLUSTERS + JOINING])
        pieces += [piece.encode() for piece in rng.choices(passage, k=rng.choice([0, 250]))]
        pieces += [progress_bars(rng, columns).encode() for _ in range(rng.choice([0, 1]))]
        pieces.append(rng.randbytes(rng.choice([0, 0, 8])))
    return b"".join(pieces)


def cases(seed):
    rng = random.Random(seed)
    for _ in range(CASES_PER_SEED):
        size = {"rows": rng.randrange(1, 7), "cols": rng.randrange(2, 22), "scrollback": rng.choice([0, 5, 90, 1000])}
        yield rng, size, stream(rng, size["cols"])


def cut(rng, data, sizes):
    """The data in pieces of these sizes. Half of the large ones end with a whole line, as in a flood."""
    position = 0
    while position < len(data):
        end = position + rng.choice(sizes)
        if end - position > 256 and rng.random() < 0.5:
            end = data.rfind(b"\n", position, end) + 1 or end
        yield data[position:end]
        position = end
