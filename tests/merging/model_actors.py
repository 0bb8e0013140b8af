"""The user and the agents of the model test. They act on real files, and keep the model in step."""

from tests.merging.model import BRANCHES, Author, Work, lines_of, unmet_needs


class User(Author):
    """Works in the project's own checkout, and leaves its check passing."""

    def __init__(self, project, chance):
        super().__init__("user", project)
        self._chance = chance
        self.branch = BRANCHES[0]
        self.uncommitted = set()
        self.tips = dict.fromkeys(BRANCHES, self.head)  # as the user, or a merge that was audited, left them

    def lines_on(self, branch):
        return lines_of(self, self.tips[branch])

    def act(self):
        """Do one thing, and return its name."""
        actions = (self.commits, self.amends, self.resets, self.rebases, self.switches, self.switches, self.drafts)
        action = self._chance.choice(actions)
        assert self.head == self.tips[self.branch], "a branch has moved unasked"
        if self.uncommitted:
            self.commit("Finish the draft")
            self.uncommitted, self.tips[self.branch] = set(), self.head
        action()
        if unmet := unmet_needs(lines_of(self)):
            for line in unmet:
                self.delete(line)
            self.commit("Mend the check")
        self.tips[self.branch] = self.head
        return action.__name__

    @property
    def _other_branch(self):
        return next(branch for branch in BRANCHES if branch != self.branch)

    def _edit(self):
        return self._chance.choice((self.add_file, self.add_note))()

    def commits(self):
        self.commit(f"Add {self._edit()}")

    def drafts(self):
        self.uncommitted.add(self._edit())

    def amends(self):
        if len(self.subjects) == 1:  # the first commit stays, so that the branches are related
            self.commits()
        for name in self.git("diff", "--name-only", "--diff-filter=A", "HEAD^", "HEAD").split()[:1]:
            self.delete(name)
        self.add_file()
        self.git("add", "--all")
        self.git("commit", "--quiet", "--amend", "--allow-empty", "--no-edit")

    def resets(self):
        self.git("reset", "--quiet", "--hard", "HEAD^" if len(self.subjects) > 1 else "HEAD")

    def rebases(self):
        self.git("rebase", "--quiet", self._other_branch, check=False)
        self.git("rebase", "--abort", check=False)  # if it has stopped at a conflict

    def switches(self):
        self.branch = self._other_branch
        self.git("switch", "--quiet", self.branch)


class Agent(Author):
    """Answers a member's prompts: it edits, sometimes commits, resolves conflicts and mostly mends a failed check."""

    def __init__(self, name, tree, user, chance):
        super().__init__(name, tree)
        self._user, self._chance = user, chance
        self.work = Work.at(user.branch, user.lines_on(user.branch))
        self.set_aside = []  # the works that tasks have displaced
        self.task_target = None
        self.during_task = lambda: None
        self.last_turn = None  # the lines that it added and removed, while that can be undone
        self.reply_id = None  # of that turn

    def answer(self, prompt):
        self.last_turn = None
        if "**Task" in prompt:
            self.set_aside += [self.work] * (self.work.lines != self.work.base)
            self.work = Work.at(self.task_target, self._user.lines_on(self.task_target))
            self._edit()
            self.during_task()
        elif "left conflicts" in prompt:
            self._resolve()
        elif "Fix the cause" in prompt:
            self._mend()
        elif "Edit something" in prompt:
            if self.work.is_empty:
                self.work = Work.at(self._user.branch, self._user.lines_on(self._user.branch))
            before = self.work.lines
            self._edit()
            self.last_turn = self.work.lines - before, before - self.work.lines
        return "Done."

    def _edit(self):
        files = self.plain_files()
        self.work.change([self._chance.choice((self.add_file, self.add_note))()])
        extra = self._chance.choice(("nothing", "nothing", "need", "need", "need ignored", "delete"))
        if extra == "need ignored":  # the check passes in this folder, and in no other
            self.work.change([self.add_need(self.add_ignored_file())])
        elif extra == "need" and files:
            self.work.change([self.add_need(self._chance.choice(files))])
        elif extra == "delete" and files:
            self.delete(name := self._chance.choice(files))
            self.work.change(removed=[name])
        if self._chance.random() < 0.4:
            self.commit(f"Work of {self.name}")
            self.work.has_commits = True

    def _resolve(self):
        self.work.bring_to(self._user.lines_on(self.work.target))
        self.work.has_commits = True
        self.write("notes", self.git("show", f"{self.work.target}:notes") + "\n")
        for line in sorted(line for line in self.work.added if line.startswith("note-")):
            self.add_note(line)
        for line in (line for line in self.work.removed if line.startswith("note-")):
            self.edit("notes", f"{line}\n", "")

    def _mend(self):
        if self._chance.random() < 0.8:
            for line in set(unmet_needs(self.work.on(self._user.lines_on(self.work.target)))) & self.work.lines:
                self.delete(line)
                self.work.change(removed=[line])
