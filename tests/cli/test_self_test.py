import pytest

STEPS = ["Engine", "Member", "Turn", "Undo", "Check", "Merge"]


@pytest.fixture
def temporary(tmp_path):
    (folder := tmp_path / "temporary files").mkdir()
    return folder


def test_the_self_test_passes_and_leaves_nothing_behind(bare_world, temporary):
    report = bare_world.json("doctor", "--self-test", env={"TMPDIR": str(temporary)})
    verdicts = {one["subject"]: one["verdict"] for one in report}
    assert [verdicts[name] for name in (*STEPS, "git", "Shell for checks")] == ["ok"] * 8
    assert (list(temporary.iterdir()), list(temporary.parent.rglob("chat.sqlite3"))) == ([], [])


@pytest.mark.full
def test_the_self_test_names_the_step_that_broke_and_no_secret(bare_world):
    (bare_world.home / ".bashrc").write_text('git() { echo "$MY_TOKEN https://ann:pw@host $HOME/x"; false; }\n')
    done = bare_world.run("doctor", "--self-test", env={"MY_TOKEN": "s3cret-value"}, check=False)
    assert (done.returncode, "problem with: Turn" in done.stderr) == (1, True)
    assert "<hidden> https://<hidden>@host ~/x" in done.stdout
    assert str(bare_world.home) not in done.stdout
