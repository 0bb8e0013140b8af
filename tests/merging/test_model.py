"""Seeded mixes of agents' edits, merges, tasks, undo, kills and a user who rewrites history, on real git.

After every step a branch has gained only its own work's shown diff, the check passes on a fresh clone of each commit
that a merge made, and nobody's work is lost. A failure prints the steps that led to it.
"""

import random
import subprocess

import pytest

from golutra_py.protocol import changes, merging, tasks
from tests.board.team import BoardProject
from tests.merging.model import BRANCHES, CHECK, FIRST_FILES, MEMBERS, Work, lines_of, marked, unmet_needs
from tests.merging.model_actors import Agent, User
from tests.merging.model_kills import Killer

STEPS = 30
QUICK_SEEDS = (0, 1, 2)
SEEDS = [pytest.param(seed, marks=() if seed in QUICK_SEEDS else pytest.mark.full) for seed in range(24)]


class Run:
    """One seed's steps, and the audit after each."""

    def __init__(self, project, killer, seed):
        self.project, self.office, self.killer, self.chance = project, project.office, killer, random.Random(seed)
        self.user = User(project, self.chance)
        self.agents = [Agent(name, getattr(project, name), self.user, self.chance) for name in MEMBERS]
        self.merges = 0
        self.script_agents()

    def script_agents(self):
        for agent in self.agents:
            self.office.runner(agent.name).answers = agent.answer

    def row_of(self, agent):
        return self.office.store.work.find(self.office.member(agent.name).id)

    async def step(self):
        agent = self.chance.choice(self.agents)
        steps = [self.edit, self.user_acts, self.user_acts, self.task]
        steps += [self.merge, self.merge, self.update] * (not agent.work.is_empty) + [self.undo] * bool(agent.last_turn)
        step = self.chance.choice(steps + [self.edit] * 2 * agent.work.is_empty)
        print(f"{step.__name__}, with {agent.name} for {agent.work.target}; the user is on {self.user.branch}")
        await step(agent)
        await self.audit()

    async def risk_a_kill(self, action, points):
        """Carry the action out, or one time in three kill the engine at one of its first points."""
        if self.chance.random() > 1 / 3:
            await action
            return
        print(f"  killed at point {(point := self.chance.randrange(points))}")
        await self.killer.kill_during(action, point)
        self.script_agents()
        await self.office.until(lambda: not any(self.row_of(agent).move for agent in self.agents))

    async def user_acts(self, _=None):
        print(f"  the user {self.user.act()}")

    async def say(self, agent, text):
        message = await self.office.send(agent.name, text)
        await self.office.until(lambda: self.office.delivery(message).state == "answered")
        await self.office.rest()
        agent.reply_id = self.office.store.messages.replies_to(message.id)[-1].id

    async def edit(self, agent):
        await self.say(agent, "Edit something")

    async def undo(self, agent):
        (added, removed), agent.last_turn = agent.last_turn, None
        result = await self.office.call(changes.UndoTurn(message_id=agent.reply_id))
        print(f"  of +{added} -{removed}: {result}")
        if not result.conflicts:
            agent.work.change(removed, added)

    async def update(self, agent):
        if (await self.project.update(agent.name)).conflicts:
            await self.say(agent, "The update left conflicts")
        else:
            agent.work.bring_to(self.user.lines_on(agent.work.target))

    async def merge(self, agent):
        into = self.chance.choice([None, None, None, *BRANCHES])
        branch, plan = into or agent.work.target, await self.project.call(merging.PlanMerge, agent.name)
        before, fields = self.user.lines_on(branch), {"into": into, "squash": self.chance.random() < 0.6}
        after = agent.work.on(before)

        async def ask():
            outcome = (await self.project.merge(agent.name, tree=plan.tree, **fields)).outcome
            print(f"  {fields}: {outcome}")
            allowed = {"nothing" if after == before else "check_failed" if unmet_needs(after) else "done"}
            if any(line.startswith("note-") for line in agent.work.added | agent.work.removed):
                allowed |= {"conflicts", *["in_the_way"] * bool(self.user.uncommitted)}
            assert outcome in allowed
            assert (outcome == "done") == (self.project.git("rev-parse", branch) != self.user.tips[branch])

        await self.risk_a_kill(ask(), points=22)
        self.audit_merge(agent, branch)

    async def task(self, agent):
        """Take a task to its end, while the user goes on during its turn and its review."""
        agent.task_target, is_busy = self.user.branch, self.chance.random() < 0.6
        agent.during_task = lambda: is_busy and print(f"  during the turn the user {self.user.act()}")
        task_id = await self.project.add_task("Do it", agent.name, merge=self.chance.random() < 0.6)

        def is_under_way():
            task = self.project.task(task_id)
            return task.state in ("todo", "doing") or any(one.is_under_way for one in task.attempts)

        async def comes_to_rest():
            await self.office.until(lambda: not is_under_way())

        await self.risk_a_kill(comes_to_rest(), points=44)
        await comes_to_rest()
        if self.project.task(task_id).state == "review":
            await self.audit()
            await self.user_acts()
            await self.risk_a_kill(self.project.act(tasks.AcceptTask, task_id), points=22)
            await comes_to_rest()
        task, before = self.project.task(task_id), self.user.lines_on(agent.task_target)
        print(f"  {task.state}: {task.reason}")
        after = agent.work.on(before)
        assert task.state != "failed" or unmet_needs(after)
        assert self.audit_merge(agent, agent.task_target) == (task.state == "done" and after != before)
        if task.state != "done":
            await self.project.act(tasks.CancelTask, task_id)

    def audit_merge(self, agent, branch):
        """Say whether the branch has moved. If so, it must be by one commit that is the agent's work and passes."""
        git, old, work = self.project.git, self.user.tips[branch], agent.work
        if (new := git("rev-parse", branch)) == old:
            return False
        assert git("rev-parse", f"{new}^") == old
        assert lines_of(self.project, new) == work.on(self.user.lines_on(branch))
        had, brought = (marked(git("log", "-p", "-m", "--format=", span), "+") for span in (old, f"{old}..{new}"))
        assert brought - had <= work.written, "the history has gained what is not this work"
        clone = self.project.root.with_name(f"clone-{self.merges}")
        git("clone", "--quiet", "--branch", branch, ".", clone)
        assert subprocess.run(CHECK.split(), cwd=clone, env=self.project.env, check=False).returncode == 0
        self.user.tips[branch], self.merges = new, self.merges + 1
        agent.work = Work.at(branch, self.user.lines_on(branch))
        return True

    async def audit(self):
        await self.office.rest()
        user, git = self.user, self.project.git
        assert git("rev-parse", *BRANCHES).split() == [user.tips[branch] for branch in BRANCHES]
        assert git("branch", "--show-current") == user.branch
        assert lines_of(user) == user.lines_on(user.branch) | user.uncommitted
        assert git("diff", "--cached", "--name-only") == ""
        aside = git("for-each-ref", "--format=%(objectname)", "refs/heads/golutra-aside").split()
        kept = [lines_of(user, commit) for commit in aside]
        for agent in self.agents:
            member, work = self.office.member(agent.name), agent.work
            assert lines_of(agent) == work.lines
            assert all(earlier.lines in kept for earlier in agent.set_aside)
            assert self.row_of(agent).target == work.target
            scope = changes.Scope(kind="unmerged", member_id=member.id)
            shown = (await self.office.call(changes.ListChanges(scope=scope, with_patch=True))).patch
            added, removed = marked(shown, "+"), marked(shown, "-")
            assert (added - removed, removed - added) == (work.added, work.removed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
async def test_a_branch_gains_only_work_that_was_shown_and_passes_and_none_is_lost(office, tmp_path, monkeypatch, seed):
    project = BoardProject(office, tmp_path / "home")
    project.git("init", "--quiet")
    project.commit("first", **FIRST_FILES)
    project.git("branch", BRANCHES[1])
    await project.set_commands(check=CHECK)
    for name in MEMBERS:
        await project.add(name)
    run = Run(project, Killer(project, monkeypatch), seed)
    for _ in range(STEPS):
        await run.step()
    assert run.merges
