"""Finds which added line replaces which removed one, and the words that differ between the two."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

Range = tuple[int, int]

_WORD = re.compile(r"[^\W\u2e80-\u9fff]+| {1,4}|.")  # Chinese has no spaces, so each character counts as a word
_MOST_COMPARISONS = 900
_MOST_WORDS = 400
_ALIKE = 0.4


def pair_lines(removed: list[str], added: list[str]) -> list[tuple[int, int]]:
    """Return the positions of the lines that are versions of each other, in order."""
    if len(removed) * len(added) > _MOST_COMPARISONS or len(removed) == len(added) == 1:
        return [(index, index) for index in range(min(len(removed), len(added)))]
    old_words, new_words = ([set(_WORD.findall(text.strip())) - {" "} for text in side] for side in (removed, added))
    likeness = [
        (2 * len(old & new) / (len(old) + len(new)), left, right)
        for left, old in enumerate(old_words)
        for right, new in enumerate(new_words)
        if old and new
    ]
    pairs: list[tuple[int, int]] = []
    for score, left, right in sorted(likeness, key=lambda each: -each[0]):
        keeps_order = all((left - other_left) * (right - other_right) > 0 for other_left, other_right in pairs)
        if score >= _ALIKE and keeps_order:
            pairs.append((left, right))
    return sorted(pairs)


@lru_cache(maxsize=256)  # both lines of a pair ask
def changed_words(old: str, new: str) -> tuple[list[Range], list[Range]]:
    """Return the ranges that differ in each line. Lines with little in common have none, as all would be marked."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    if max(len(old_words), len(new_words)) > _MOST_WORDS:
        return [], []
    edits = [each for each in SequenceMatcher(None, old_words, new_words, False).get_opcodes() if each[0] != "equal"]
    old_ranges = _ranges(old_words, [(start, end) for _, start, end, _, _ in edits])
    new_ranges = _ranges(new_words, [(start, end) for _, _, _, start, end in edits])
    kept = len(old.strip()) - sum(len(old[start:end].strip()) for start, end in old_ranges)
    if kept < _ALIKE * min(len(old.strip()), len(new.strip())):
        return [], []
    return old_ranges, new_ranges


def _ranges(words: list[str], runs: list[Range]) -> list[Range]:
    """Turn runs of words into ranges of characters. Runs that only one character parts are joined."""
    ranges: list[Range] = []
    for first, last in runs:
        start, end = sum(map(len, words[:first])), sum(map(len, words[:last]))
        if start < end:
            ranges.append((ranges.pop()[0] if ranges and start - ranges[-1][1] <= 1 else start, end))
    return ranges
