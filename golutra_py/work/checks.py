"""Runs a check on a tree in the checking folder, and judges what its result means."""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.merging import CommandResult, Flag
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.store import Store
from golutra_py.storage.verdicts import Subject, Verdict
from golutra_py.vcs.checkout import Checkout, parents_of
from golutra_py.vcs.diffs import path_from, printable
from golutra_py.vcs.object_store import LINK
from golutra_py.work import check_files, confining, toolchains
from golutra_py.work.checking_folder import CheckingFolder, ChecksYourCopyError, Preparation, for_folder
from golutra_py.work.command_terminal import ENDED_FROM_OUTSIDE
from golutra_py.work.sandboxes import NeedsLeaveError
from golutra_py.work.set_up import SetUpError
from golutra_py.work.set_up_inputs import is_manifest
from golutra_py.work.workplace import MemberWorkplace, Workplace
from golutra_py.work.workplaces import Workplaces

_NAMED_FILES = 20


@dataclass(frozen=True)
class Candidate:
    """A tree that is to be checked, as a change of the commit `base`."""

    place: MemberWorkplace
    own: Checkout
    tree: str
    base: str
    files: list[str]  # that the member changed, from the repository's root
    ignored: list[str] = field(default_factory=list)  # that it made, but that are not in the tree


@dataclass(frozen=True)
class Judgement:
    """What a check has shown. `reason` says why it did not pass, or what a flag is about."""

    outcome: Literal["passed", "failed", "cannot_check"]
    result: CommandResult | None
    reason: Code | None = None
    flags: list[Flag] = field(default_factory=list)
    by_products: list[str] = field(default_factory=list)  # files of the work that the check makes without it too


class _SetUpFailed(Verdict, frozen=True):
    """Stands for the verdict of a tree on which the check never ran."""


class Checks:
    """Runs checks, one at a time in each workspace. A pass is used again for the very same subject."""

    def __init__(self, store: Store, workplaces: Workplaces) -> None:
        self._store = store
        self._workplaces = workplaces
        self._folders: dict[WorkspaceId, CheckingFolder] = {}

    async def judge(self, candidate: Candidate, command: str, *, again: bool = False, wary: bool = False) -> Judgement:
        """Check a tree; `again` even if it has passed. If `wary`, it must also pass with the base's tests."""
        preparation = await self._preparation(candidate)

        async def verdict_on(tree: str, *, again: bool = False) -> Verdict:
            return await self._verdict(replace(candidate, tree=tree), preparation, command, again=again)

        def shown(paths: list[str]) -> list[str]:
            return [printable(path_from(preparation.subfolder, path)) for path in paths]

        try:
            verdict, base = await verdict_on(candidate.tree, again=again), await candidate.own.tree_of(candidate.base)
            result = CommandResult(exit_code=verdict.exit_code, output=verdict.output)
            if verdict.exit_code in ENDED_FROM_OUTSIDE:
                return Judgement("cannot_check", result, Phrase.CHECK_ENDED.code())
            if wary and (added := await _added_by_the_check(candidate, verdict)):
                made = set((await verdict_on(base)).made)
                if by_products := [path for path in added if not made.isdisjoint((path, *parents_of(path)))]:
                    tree = await candidate.own.with_entries(candidate.tree, dict.fromkeys(by_products))
                    without = replace(
                        candidate, tree=tree, files=[one for one in candidate.files if one not in by_products]
                    )
                    return replace(await self.judge(without, command, again=again, wary=wary), by_products=by_products)
            if verdict.exit_code:
                on_base = verdict if base == candidate.tree else await verdict_on(base)
                return await _failure(candidate, command, verdict, on_base, shown(candidate.ignored))
            if verdict.rewritten:  # a file that it also rewrites without this work is its habit, and no fix
                habit = set((await verdict_on(base)).rewritten) - set(candidate.files)
                if fixed := shown([path for path in verdict.rewritten if path not in habit]):
                    return Judgement("failed", result, Phrase.CHECK_REWROTE.code("\n".join(fixed[:_NAMED_FILES])))
            if links := shown(await _links_into_worktree(candidate)):
                return Judgement("failed", result, Phrase.LINKS_INTO_WORKTREE.code("\n".join(links[:_NAMED_FILES])))
            flags, reason = [Flag(kind="flaky")] * verdict.flaky, Phrase.FLAKY.code() if verdict.flaky else None
            about = candidate.base, candidate.tree, command, preparation.subfolder, candidate.files
            bent = await check_files.with_bases_check(candidate.own, *about) if wary else None
            if bent and (await verdict_on(bent[0])).exit_code:
                flags.append(Flag(kind="tests_changed", paths=shown(bent[1])))
                reason = Phrase.TESTS_CHANGED.code("\n".join(shown(bent[1])[:_NAMED_FILES]))
            return Judgement("passed", result, reason, flags)
        except ChecksYourCopyError as error:
            return Judgement("cannot_check", None, error.code)
        except NeedsLeaveError as error:
            return Judgement("cannot_check", error.result, error.code)

    async def passes(self, candidate: Candidate, command: str) -> bool:
        return (await self._verdict(candidate, await self._preparation(candidate), command)).exit_code == 0

    async def judge_in_place(self, place: MemberWorkplace, command: str) -> Judgement:
        """Check a folder that is in no repository, or in one without a commit."""
        sandboxes, user = self._workplaces.sandboxes, place.user
        try:
            sandboxes.require_leave(place.member.workspace_id)
            async with self._folder_of(place).lock:
                sandbox = await sandboxes.for_checks(place.member.workspace_id, user)
                sandbox = sandbox and await confining.in_users_folder(sandbox, user)
                env = sandbox.policy.environment(user.env) if sandbox else user.env
                result = await self._run(place, Workplace(user.folder, env | {"CI": "true"}, sandbox=sandbox), command)
        except NeedsLeaveError as error:
            return Judgement("cannot_check", error.result, error.code)
        if result.exit_code in ENDED_FROM_OUTSIDE:
            return Judgement("cannot_check", result, Phrase.CHECK_ENDED.code())
        reason = Phrase.CHECK_FAILED.code(code=result.exit_code)
        return Judgement("failed", result, reason) if result.exit_code else Judgement("passed", result)

    @contextlib.asynccontextmanager
    async def checked_out(self, candidate: Candidate) -> AsyncIterator[Checkout]:
        """Yield the checking folder with the candidate's tree, and keep others out of it meanwhile."""
        folder, preparation = self._folder_of(candidate.place), await self._preparation(candidate)
        async with folder.lock:
            yield (await folder.prepare(candidate.place, candidate.own, preparation, candidate.tree, candidate.base))[0]

    async def _verdict(
        self, candidate: Candidate, preparation: Preparation, command: str, *, again: bool = False
    ) -> Verdict:
        place, tree, folder = candidate.place, candidate.tree, self._folder_of(candidate.place)
        subject = Subject(
            workspace_id=place.member.workspace_id, tree=tree, command=command, preparation=preparation.digest
        )
        if (last := self._store.verdicts.latest(subject)) and last.exit_code == 0 and not again:
            return last
        async with folder.lock:
            try:
                checkout, there = await folder.prepare(place, candidate.own, preparation, tree, candidate.base)
            except SetUpError as error:
                return _SetUpFailed(exit_code=error.result.exit_code, output=error.result.output)
            began_ns = time.time_ns()
            result = await self._run(place, there, for_folder(command, candidate.own, checkout))
            made = await folder.made(checkout, candidate.files, began_ns)
            rewritten = [] if result.exit_code else await folder.rewritten(checkout, tree)
        last = self._store.verdicts.latest(subject)
        flaky = result.exit_code == 0 and last is not None and (last.exit_code != 0 or last.flaky)
        verdict = Verdict(exit_code=result.exit_code, output=result.output, rewritten=rewritten, made=made, flaky=flaky)
        if verdict.exit_code not in ENDED_FROM_OUTSIDE:
            await self._store.save(lambda: self._store.verdicts.add(subject, verdict))
        return verdict

    async def _run(self, place: MemberWorkplace, there: Workplace, command: str) -> CommandResult:
        result, sandboxes = (
            await self._workplaces.commands(place.member.id).run(there, command),
            self._workplaces.sandboxes,
        )
        await sandboxes.require_nothing_denied(
            place.member.workspace_id, there.sandbox, place.user.env, command, result
        )
        return result

    async def _preparation(self, candidate: Candidate) -> Preparation:
        member = candidate.place.member
        setup = self._store.workspaces.commands(member.workspace_id).setup
        strangers_tree = candidate.tree if self._store.tasks.has_strangers_code(member.task_id) else None
        return await Preparation.of(candidate.own, candidate.place.user.folder, setup, strangers_tree)

    def _folder_of(self, place: MemberWorkplace) -> CheckingFolder:
        workspace_id = place.member.workspace_id
        if workspace_id not in self._folders:
            self._folders[workspace_id] = CheckingFolder(workspace_id, self._workplaces)
        return self._folders[workspace_id]


async def _added_by_the_check(candidate: Candidate, verdict: Verdict) -> list[str]:
    """Return the new files of the work that the check has written, but for lock files, which are meant to be kept."""
    if (written := set(verdict.made)).isdisjoint(candidate.files):
        return []
    differences = await candidate.own.differences(candidate.base, candidate.tree)
    return [one.path for one in differences if one.path in written and not one.old and not is_manifest(one.path)]


async def _links_into_worktree(candidate: Candidate) -> list[str]:
    if not (worktree := candidate.place.member.worktree):
        return []
    differences = await candidate.own.differences(candidate.base, candidate.tree)
    links = {one.path: one.new.id for one in differences if one.new and one.new.mode == LINK}
    return [
        path for path, link in links.items() if (await candidate.own.content(link)).startswith(os.fsencode(worktree))
    ]


async def _failure(
    candidate: Candidate, command: str, verdict: Verdict, on_base: Verdict, ignored: list[str]
) -> Judgement:
    """Say whose matter a failed check is: the user's if no clean checkout could run it, and otherwise the agent's."""
    result, place = CommandResult(exit_code=verdict.exit_code, output=verdict.output), candidate.place
    equipped = [Path(one) for one in (place.user.folder, place.folder, place.user.env.get("VIRTUAL_ENV")) if one]
    outputs = verdict.output, on_base.output
    if on_base.exit_code and (
        (isinstance(verdict, _SetUpFailed) and isinstance(on_base, _SetUpFailed))
        or await asyncio.to_thread(toolchains.lacks_a_tool, outputs, command, equipped)
    ):
        suggested = toolchains.suggested_commands(Path(place.user.folder)).setup
        advice = Phrase.SUGGESTED_SETUP.code(command=suggested) if suggested else ""
        return Judgement("cannot_check", result, Phrase.CANNOT_CHECK.code(advice))
    ignored = [path for path in ignored if not toolchains.is_cache(path)]
    remark: Code | str = Phrase.IGNORED_NOT_CHECKED.code("\n".join(ignored[:_NAMED_FILES])) if ignored else ""
    remark = Phrase.BASE_FAILS.code(remark) if on_base.exit_code else remark
    flags = [Flag(kind="base_fails")] * bool(on_base.exit_code)
    return Judgement("failed", result, Phrase.CHECK_FAILED.code(remark, code=verdict.exit_code), flags)
