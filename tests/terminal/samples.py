"""Seeded output of the kinds that programs print in bulk. No line comes twice, so no cache can know it in advance."""

import json
import random
import string

VOCABULARY = 20_000
FOREIGN = ["größer", "naïve", "ошибка", "编译完成", "警告", "テスト", "✓", "→", "🚀", "⚠\ufe0f", "cafe\u0301"]


class Author:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        letters = string.ascii_lowercase * 3 + string.digits + "_./-"
        self._words = ["".join(rng.choices(letters, k=rng.randrange(2, 11))) for _ in range(VOCABULARY)]

    def words(self, most):
        return self.rng.choices(self._words, k=self.rng.randrange(most))

    def plain(self):
        """At 120 columns about one line in five wraps. One in twenty is not ASCII, and one in twenty has a tab."""
        words, roll = self.words(22), self.rng.random()
        if roll < 0.05:
            words.insert(self.rng.randrange(len(words) + 1), self.rng.choice(FOREIGN))
        return "\t" * (roll > 0.95) + " ".join(words) + "\n"

    def colour(self):
        """Half of the lines reset the colour after each word, and the others only at their end."""
        reset = self.rng.choice(["\x1b[0m", ""])
        words = [f"\x1b[38;5;{self.rng.randrange(256)}m{word}{reset}" for word in self.words(22)]
        return " ".join(words) + "\x1b[0m" * (not reset) + "\n"

    def progress(self):
        """One bar, redrawn 2 to 100 times, in the manner of wget, tqdm, pip or cargo."""
        rng = self.rng
        manner, steps, name = rng.randrange(4), rng.randrange(2, 101), rng.choice(self._words)
        frames = []
        for step in range(1, steps + 1):
            done, rate = 40 * step // steps, f"{100 * step // steps:3}% {rng.uniform(1, 200):.1f} MB/s"
            if manner == 0:
                frames.append(f"\r{name} [{'=' * done:40}] {rate}")
            elif manner == 1:
                frames.append(f"\r{name}: |{'█' * done:40}| {rate}")
            elif manner == 2:
                frames.append(f"\r\x1b[2K{name} \x1b[35m{'━' * done}\x1b[90m{'━' * (40 - done)}\x1b[0m {rate}")
            else:
                frames.append(f"\x1b[1;36mBuilding\x1b[0m [{'=' * done:40}] {rate} {rng.choice(self._words)}\x1b[K\r")
        return "".join(frames) + "\n"

    def tests(self):
        """A test runner's line for each test."""
        verdict = self.rng.choices(["32mPASSED", "33mSKIPPED", "31mFAILED"], [90, 7, 3])[0]
        return f"test_{'_'.join(self.words(5))} \x1b[{verdict}\x1b[0m {self.rng.randrange(900)} ms\n"

    def json(self):
        """A log's records, each of which fills up to 40 rows."""
        return json.dumps({word: self.rng.random() for word in self.words(160)}) + "\n"

    def chinese(self):
        ideographs = [chr(0x4E00 + self.rng.randrange(3000)) for _ in range(self.rng.randrange(70))]
        return " ".join([*self.words(4), "".join(ideographs)]) + "\n"


def sample(kind, size, seed=0):
    """At least `size` bytes. `kind` is "binary", or names a method of `Author`."""
    if kind == "binary":
        return random.Random(seed).randbytes(size)
    write_line, data = getattr(Author(seed), kind), bytearray()
    while len(data) < size:
        data += write_line().encode()
    return bytes(data)
