"""Reads the user's own arguments to a CLI, by one rule for every CLI."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError


class _Given(NamedTuple):
    flag: str  # by its first name
    value: str | None  # None if it needs one and has none
    words: list[str]  # as they were written


class Flags:
    """The flags of a CLI that we look for, as its usage writes them: `--model|-m NAME`, `--resume [ID]`, `--yolo`."""

    def __init__(
        self, *usages: str, session: tuple[str, ...] = (), rivals: Mapping[str, tuple[str, ...]] | None = None
    ) -> None:
        """`session` has those that choose a conversation. `rivals` names, for a flag, others that settle the same."""
        self.rivals = rivals or {}
        self.session = [usage.split()[0].split("|")[0] for usage in session]
        self.known: dict[str, tuple[str, str]] = {}  # each name, to the flag's first name and the usage of its value
        for usage in (*usages, *session):
            names, _, value = usage.partition(" ")
            self.known |= dict.fromkeys(names.split("|"), (names.split("|")[0], value))

    def read(self, words: list[str]) -> Iterator[_Given]:
        """Use up the words: `-m x`, `-mx`, `-m=x`, `--model x` and `--model=x` are the same, and `--` ends flags."""
        while words and words[0] != "--":
            word = words.pop(0)
            name, joined, value = word.partition("=")
            if name not in self.known and self.known.get(word[:2], ("", ""))[1]:
                name, joined, value = word[:2], "=", word[2:]
            flag, usage = self.known.get(name, (name, ""))
            is_optional = usage.startswith("[")
            if joined or not usage or (is_optional and (not words or words[0].startswith("-"))):
                yield _Given(flag, value, [word])
            else:
                yield _Given(flag, words[0], [word, words.pop(0)]) if words else _Given(flag, None, [word])
        yield _Given("--", "", words)


class Arguments:
    """A command line in which flags can be looked up by their first name. Iterating gives its words."""

    def __init__(self, words: Iterable[str], flags: Flags) -> None:
        self._flags = flags
        self._given = list(flags.read(list(words)))

    def __iter__(self) -> Iterator[str]:
        return (word for given in self._given for word in given.words)

    def has(self, *flags: str) -> bool:
        return any(given.flag in flags for given in self._given)

    def settles(self, flag: str) -> bool:
        """Say whether they have the flag or one of its rivals."""
        return self.has(flag, *self._flags.rivals.get(flag, ()))

    def values(self, flag: str) -> list[str]:
        """Return the value of each use of the flag, which is empty where an optional one is left out."""
        if any(given.flag == flag and given.value is None for given in self._given):
            raise RefusedError(f"The argument {flag} needs a value.")
        return [given.value or "" for given in self._given if given.flag == flag]

    def value(self, flag: str) -> str | None:
        """Return the flag's last value; None if it is not given."""
        return next(reversed(self.values(flag)), None)

    def only(self, *flags: str) -> list[str]:
        return [word for given in self._given if given.flag in flags for word in given.words]

    def without(self, *flags: str) -> "Arguments":
        return Arguments(
            (word for given in self._given if given.flag not in flags for word in given.words), self._flags
        )

    def after(self, ours: Iterable[str]) -> "Arguments":
        """Return them behind ours. A known flag of ours gives way, since several CLIs refuse one that comes twice."""
        kept = Arguments(ours, self._flags).without(*filter(self.settles, self._flags.known))
        return Arguments([*kept, *self], self._flags)
