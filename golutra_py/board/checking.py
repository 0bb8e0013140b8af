"""The steps of an attempt that judge its work: its check, and its rivals' tests."""

from functools import partial

from golutra_py.board.predecessors import uncommitted_work
from golutra_py.board.retargeting import follow_base
from golutra_py.board.steps import Step, Write
from golutra_py.protocol.merging import Flag, MergeResult
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import MAX_NOTE_CHARS, AttemptState, RivalsTests, TaskState
from golutra_py.storage.attempts import AttemptFields
from golutra_py.vcs.diffs import printable
from golutra_py.vcs.object_store import SUBMODULE
from golutra_py.work import wording
from golutra_py.work.examinations import Examination

_RECENT_TURNS = 50


async def check(step: Step) -> Write:
    attempt, place, examinations = step.attempt, await step.place(), step.workshop.examinations
    parts = [one.id for one in step.store.tasks.children(attempt.task_id) if one.state is TaskState.DONE]
    fields: AttemptFields = {"asked": False, "flags": [], "passed": None, "output": None, "rivals_tests": []}
    fields |= _effort(step) | {"clashes": []}
    if place.member.worktree:
        if missing := await uncommitted_work(step.store, place, parts, step.task):
            return step.moved(AttemptState.UNCHECKED, missing, **fields)
        await step.patiently(partial(follow_base, step, place))
        found = await examinations.of_worktree(
            place, step.check, again=attempt.asked, even_if_empty=bool(parts), known=_known_commits(step)
        )
        is_empty = found is not None and not (found.differences or found.conflicts or parts)
    else:
        paths = await examinations.paths_changed(place, attempt.message_id, attempt.started_at)
        is_empty, fields["paths"] = paths == [] and not parts, paths or []
        command = "" if is_empty else step.check
        found = await examinations.of_users_folder(
            place, command, paths or [], step.task.start_commit, again=attempt.asked
        )
    if found is None:
        return step.moved(AttemptState.UNCHECKED, Phrase.CHECK_ENDED.code(), **fields)
    if found.conflicts:
        request = wording.request_to_resolve(found.conflicts, found.branch)
        return step.sent_back(request, Phrase.TASK_CONFLICTS.code(), **fields | {"tree": found.tree})
    words = _note_last_turn(step, fields)
    fields |= _figures(found)
    if is_empty:
        reason = Phrase.TASK_EMPTY.code(words[-MAX_NOTE_CHARS:], name=attempt.member)
        return step.moved(AttemptState.PASSED, reason, **fields | {"flags": [Flag(kind="empty")]})
    return _judged(step, found, fields)


def _known_commits(step: Step) -> list[str]:
    row, source = step.store.pull_requests.find(step.attempt.task_id), step.task.source
    commits = (source and source.commit, row and row.taken, row and row.shown and row.shown.commit)
    return [commit for commit in commits if commit]


def _judged(step: Step, found: Examination, fields: AttemptFields) -> Write:
    judgement, result = found.judgement, found.judgement.result
    fields |= {"flags": judgement.flags, "output": result.output if result else None}
    if judgement.outcome == "cannot_check":
        return step.moved(AttemptState.UNCHECKED, judgement.reason, **fields)
    fields["passed"] = judgement.outcome == "passed" if result else None
    if judgement.outcome == "passed":
        row = step.store.pull_requests.find(step.attempt.task_id)
        is_excused = row is not None and all(flag in row.excused for flag in judgement.flags)
        return step.moved(
            AttemptState.PASSED,
            (None if is_excused else judgement.reason) or _what_else_it_holds(step, found),
            **fields,
        )
    reason = judgement.reason
    if reason and result and result.exit_code:
        reason = Phrase.TASK_CHECK_FAILED.code(reason.detail, code=result.exit_code)
    if Flag(kind="base_fails") in judgement.flags and found.tree == step.attempt.tree:  # asking again would not help
        return step.moved(AttemptState.FAILED, reason, **fields)
    problem = MergeResult(outcome="check_failed", reason=judgement.reason, check=result)
    return step.sent_back(wording.request_to_fix(problem, step.check), reason, **fields)


def _what_else_it_holds(step: Step, found: Examination) -> Code | None:
    """Say why work that has passed may be more than the task's, so that a person must look."""
    attempt = step.attempt
    if found.others_commits:
        return Phrase.TASK_BRINGS_COMMITS.code("\n".join(found.others_commits))
    # After a merge without `git submodule update`, a plain `git add` takes the user's update back.
    if moved := [one.path for one in found.differences if one.old and one.old.mode == SUBMODULE]:
        return Phrase.TASK_MOVES_SUBMODULE.code("\n".join(map(printable, moved)))
    turns = step.store.turns.last_with_changes(attempt.member_id, _RECENT_TURNS) if found.commits else []
    row = step.store.pull_requests.find(attempt.task_id)
    since = max(attempt.started_at, row.pushed_at if row else 0)
    chains = {one.chain_id for one in turns if one.started_at >= since} - {attempt.message_id}
    is_mixed = any(not step.store.schedules.has_sent(chain_id) for chain_id in chains)
    return Phrase.TASK_HAS_OTHER_TURNS.code(name=attempt.member) if is_mixed else None


def _note_last_turn(step: Step, fields: AttemptFields) -> str:
    """Note the member's last turn and what its reply has for git and the forge, and return the reply."""
    turn = step.store.turns.last_of(step.attempt.member_id)
    reply = step.store.messages.find(turn.reply_id) if turn else None
    fields["turn_id"] = turn.id if turn else None
    if reply and (message := wording.commit_message_in(reply.text)):
        fields["commit_message"] = message
    if reply and not step.attempt.is_described_by_user and (description := wording.description_in(reply.text)):
        fields["description"] = description
    return reply.text if reply else ""


def _effort(step: Step) -> AttemptFields:
    attempt = step.attempt
    usage = step.store.usage.of_attempt(attempt.member_id, attempt.message_id, attempt.started_at)
    tokens = usage.input_tokens + usage.output_tokens if usage else None
    return {"seconds": step.store.attempts.seconds_worked(attempt), "usage": usage, "tokens": tokens}


def _figures(found: Examination) -> AttemptFields:
    if found.commits is None:
        return {"tree": found.tree, "old_commit": found.head}
    return {
        "tree": found.tree,
        "branch": found.branch,
        "old_commit": found.commits[0],
        "new_commit": found.commits[1],
        "files": len(found.differences),
        "added": sum(one.added for one in found.differences),
        "removed": sum(one.removed for one in found.differences),
    }


async def compare(step: Step) -> Write:
    """Run the new tests of each rival that has passed cleanly. They are evidence for the user, and never feedback."""
    attempt = step.attempt
    rivals = {
        one.member: (one.old_commit, one.new_commit)
        for one in step.store.attempts.of_round(attempt.task_id, attempt.round)
        if one.id != attempt.id and one.state in (AttemptState.PASSED, AttemptState.COMPARING)
        if one.old_commit and one.new_commit and not one.flags
    }
    commits = attempt.old_commit or "", attempt.new_commit or ""
    results = await step.workshop.examinations.with_rivals_tests(await step.place(), step.check, commits, rivals)
    if results is None:
        return step.moved(AttemptState.UNCHECKED, Phrase.CHECK_ENDED.code(), compared="")
    evidence = [RivalsTests(member=name, passed=passed) for name, passed in results.items()]
    return step.moved(AttemptState.PASSED, attempt.reason, rivals_tests=evidence)
