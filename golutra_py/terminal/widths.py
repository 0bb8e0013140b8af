"""How many cells a character takes, and which characters share a cell."""

from functools import lru_cache

from wcwidth import wcswidth, wcwidth

MAX_CLUSTER = 32  # code points in one cell; further marks are dropped
# Latin, Cyrillic, box drawing and braille take one cell and never join. This is the inside of a character class.
NARROW = r" -~\xa0-\u02ff\u0391-\u0482\u2010-\u2027\u2500-\u259f\u2800-\u28ff\ufdd0\ufffd"
# Kana, ideographs and Hangul syllables take two cells and never join.
WIDE = r"\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3"
JOINER = "\u200d"
_EMOJI_SELECTOR = "\ufe0f"


def _is_flag_half(char: str) -> bool:
    return "\U0001f1e6" <= char <= "\U0001f1ff"


def _is_skin_tone(char: str) -> bool:
    return "\U0001f3fb" <= char <= "\U0001f3ff"


def _is_pictograph(char: str) -> bool:
    return "\u2190" <= char <= "\u2bff" or "\U0001f000" <= char <= "\U0001faff"


@lru_cache(maxsize=16384)
def width(char: str) -> int:
    if _is_flag_half(char) or char == "\xad":
        return 1
    return 2 if _is_skin_tone(char) else max(wcwidth(char), 0)


@lru_cache(maxsize=16384)
def may_join(char: str) -> bool:
    """Whether the character can share a cell with a neighbour. Text without any is laid out by width alone."""
    return width(char) == 0 or _is_flag_half(char) or _is_skin_tone(char)


@lru_cache(maxsize=16384)
def is_narrow(char: str) -> bool:
    """Whether the character takes one cell of its own, whatever stands before it."""
    return width(char) == 1 and not may_join(char) and not _is_pictograph(char)


def joins(cluster: str, char: str) -> bool:
    """Whether `char` belongs in the cell that holds `cluster`."""
    if width(char) == 0:
        return True
    if _is_flag_half(char):
        return len(cluster) == 1 and _is_flag_half(cluster)
    if _is_skin_tone(char):
        return _is_pictograph(cluster[-1])
    return cluster[-1] == JOINER and _is_pictograph(cluster[0]) and _is_pictograph(char)


def widens(cluster: str, char: str) -> bool:
    """Whether joining `char` turns a narrow character into an emoji, which takes two cells."""
    return width(char) > 0 or (char == _EMOJI_SELECTOR and wcswidth(cluster + char) == 2)
