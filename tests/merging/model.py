"""What a repository and its worktrees should hold, worked out without the engine.

No line occurs twice in the project, so a tree is a set of lines and a diff is two sets. A plain file holds its own
name. `notes` has a section for each author. The check fails if a line `needs FILE` names a file that is not there.
"""

import itertools
from dataclasses import dataclass, field

from tests.merging.project import Tree

MEMBERS = ("ada", "bob")
BRANCHES = ("main", "release")
CHECK = "sh check.sh"
FIRST_FILES = {
    "check.sh": "grep -h '^needs ' * | while read -r _ file _; do test -e \"$file\" || exit 1; done\n",
    "notes": "".join(f"# {name}\n# end of {name}\n" for name in ("user", *MEMBERS)),
    ".gitignore": "*.log\n",
    **{f"file-{number}": f"file-{number}\n" for number in range(3)},
}


def lines_of(tree, commit=None):
    """Return the lines of a commit, or else those of the files that are not ignored."""
    return set(tree.git("grep", "-h", "-e", "", commit or "--untracked", "--").splitlines())


def marked(patch, sign):
    return {line[1:] for line in patch.splitlines() if line.startswith(sign) and not line.startswith(sign * 3)}


def unmet_needs(lines):
    return sorted(line for line in lines if line.startswith("needs ") and line.split()[1] not in lines)


class Author(Tree):
    """Edits a working tree. Each edit returns the line that it wrote."""

    def __init__(self, name, tree):
        super().__init__(tree.root, tree.env)
        self.name, self._numbers = name, itertools.count()

    def _unique(self, kind):
        return f"{kind}-{self.name}-{next(self._numbers)}"

    def plain_files(self):
        return sorted(path.name for path in self.root.glob("file-*"))

    def add_file(self):
        name = self._unique("file")
        self.write(name, f"{name}\n")
        return name

    def add_ignored_file(self):
        name = f"{self._unique('built')}.log"
        self.write(name, "built\n")
        return name

    def add_note(self, line=None):
        line = line or self._unique("note")
        self.edit("notes", f"# {self.name}\n", f"# {self.name}\n{line}\n")
        return line

    def add_need(self, file):
        name = self._unique("need")
        self.write(name, f"needs {file} {name}\n")
        return f"needs {file} {name}"

    def delete(self, line):
        """Delete the file that holds only this line."""
        (self.root / line.split()[-1]).unlink()


@dataclass
class Work:
    """A member's work as it should be."""

    target: str
    base: set
    lines: set
    has_commits: bool = False
    written: set = field(default_factory=set)  # each line that it has had since it began, for its commits may hold it

    @classmethod
    def at(cls, target, lines):
        return cls(target, set(lines), set(lines))

    @property
    def added(self):
        return self.lines - self.base

    @property
    def removed(self):
        return self.base - self.lines

    @property
    def is_empty(self):
        return self.lines == self.base and not self.has_commits

    def change(self, added=(), removed=()):
        self.lines = self.lines.union(added).difference(removed)
        self.written.update(added)

    def on(self, lines):
        """Return what a branch with these lines becomes with this work."""
        return (lines | self.added) - self.removed

    def bring_to(self, lines):
        self.base, self.lines = lines, self.on(lines)
