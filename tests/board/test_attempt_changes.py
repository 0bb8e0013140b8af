import pytest

from golutra_py.protocol import changes, tasks
from golutra_py.protocol.attention import ListAttention
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.locations import data_dir

pytestmark = pytest.mark.slow


async def test_an_attempts_work_can_be_read_until_git_prunes_it_and_never_reverted(project):
    call = project.office.call
    project.does("ada", {"new": "one\ntwo\n"})
    task_id = await project.add_task("Add a file", "ada")
    (attempt,) = (await project.reaches(task_id, "review")).attempts
    waiting = await call(ListAttention())
    assert [entry.task.id for entry in waiting] == [task_id]
    listing = changes.ListChanges(scope=changes.Scope(kind="attempt", attempt_id=attempt.id))
    (file,) = (await call(listing)).files
    assert (file.path, file.added) == ("new", 2)
    with pytest.raises(RefusedError, match="only be read"):
        await call(changes.RevertChange(scope=listing.scope, file=file))
    with pytest.raises(NotFoundError, match="no attempt 99"):
        await call(changes.ListChanges(scope=changes.Scope(kind="attempt", attempt_id=99)))

    project.git("worktree", "remove", "--force", *data_dir().glob("checking/*/tree/project"))
    project.git("prune")
    with pytest.raises(RefusedError, match="git has pruned"):
        await call(listing)

    await project.act(tasks.AcceptTask, task_id)
    project.git("prune")
    (file,) = (await call(listing)).files
    (hunk,) = (await call(changes.ReadDiff(member_id=attempt.member_id, file=file))).hunks
    assert [line.text for line in hunk.lines] == ["one", "two"]
    assert await call(ListAttention()) == []
