"""Wherever a merge is cut short, the work ends up merged once and whole."""

import itertools

import pytest

from golutra_py.protocol.errors import RefusedError
from golutra_py.vcs.checkout import Checkout
from tests.rig.systems import posix_only

WRITING = {"reset", "merge", "commit", "read-tree", "update-ref"}


class KilledError(Exception):
    pass


@pytest.mark.slow
async def test_a_kill_before_or_after_each_step_that_writes(project, monkeypatch):
    real, ada, office = Checkout.run, project.ada, project.office
    project.write("mine", "mine\n")
    for point in itertools.count():
        steps = itertools.count()

        async def run(checkout, *arguments, point=point, steps=steps, **options):
            writes = not WRITING.isdisjoint(arguments)
            if writes and next(steps) == point:
                raise KilledError
            result = await real(checkout, *arguments, **options)
            if writes and next(steps) == point:
                raise KilledError
            return result

        ada.commit(c=f"{point}\n")
        ada.write("d", f"{point}\n")
        project.write("b", f"{point}\n")
        project.git("commit", "--quiet", "-m", "user", "b")
        with monkeypatch.context() as patch:
            patch.setattr(Checkout, "run", run)
            try:
                await project.merge(message="merged")
            except KilledError:
                await office.kill()
            else:
                break
        office.open()
        assert project.status == ["?? mine"]
        had_landed = project.subjects[0] == "merged"
        assert (await project.merge(message="merged")).outcome == ("nothing" if had_landed else "done")
        assert project.subjects == ["merged", "user"] * (point + 1) + ["first"]
        assert {project.read(name) for name in "bcd"} == {f"{point}\n"}
        assert (project.status, ada.status, ada.head) == (["?? mine"], [], project.head)
    assert point >= 8


@posix_only
async def test_git_killed_between_two_files_is_put_back_at_the_next_start(project, monkeypatch):
    monkeypatch.setattr("golutra_py.vcs.checkout.LOCK_LOOKS", 0)
    project.write(".git/info/attributes", "z filter=fatal\n")
    project.git("config", "filter.fatal.smudge", "kill -9 $PPID")  # the git that this merge started
    for name in ("a", "b", "new/c", "z"):
        project.ada.write(name, "ada\n")
    with pytest.raises(RefusedError, match=r"index\.lock"):
        await project.merge()
    assert project.read("a") == "ada\n"

    await project.office.kill()
    project.git("config", "--unset", "filter.fatal.smudge")
    (project.root / ".git/index.lock").unlink()
    project.write("b", "edited since\n")
    project.git("config", "user.name", "Ann")  # an engine that has just started has no client's HOME
    project.git("config", "user.email", "ann@example.com")
    project.office.open()
    await project.office.until(lambda: project.status == [" M b"])
    assert (project.read("b"), (project.root / "new").exists()) == ("edited since\n", False)
    assert ((await project.merge()).files, project.subjects) == (["b"], ["first"])
