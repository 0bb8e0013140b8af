"""Only the hooks run in the sandbox. The engine signs and pushes outside it."""

import contextlib
import subprocess

import pytest

from golutra_py.protocol import merging
from golutra_py.protocol.errors import RefusedError
from tests.merging.project import Project, Tree

pytestmark = pytest.mark.slow


@pytest.fixture
async def project(office, tmp_path):
    project = Project(office, tmp_path / "home")
    project.init()
    await project.add("ada")
    project.ada.write("c", "c\n")
    return project


async def test_a_commit_is_signed_with_a_key_that_its_hook_cannot_read(project, tmp_path):
    (key := tmp_path / "home/.ssh/id_ed25519").parent.mkdir()
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    (signers := tmp_path / "signers").write_text(f"ann@example.com {key.with_suffix('.pub').read_text()}")
    settings = {"gpg.format": "ssh", "user.signingkey": key, "commit.gpgsign": "true"}
    for name, value in (settings | {"gpg.ssh.allowedSignersFile": signers}).items():
        project.git("config", "--global", name, str(value))
    project.hook("commit-msg", f'[ -r {key} ] || echo "Without the key" > "$1"')
    result = await project.merge(message="Add c")
    assert result.outcome == "done", result
    assert project.git("log", "-1", "--format=%G? %s") == "G Without the key"


async def test_a_hook_uses_the_stash_and_leaves_the_users_alone(project):
    project.write("b", "put aside\n")
    project.git("stash")
    before = project.git("stash", "list")
    project.hook("pre-commit", "set -e; git stash; test ! -e c; git stash pop --index; echo tidy > c; git add c")
    result = await project.merge(message="Add c")
    assert result.outcome == "done", result
    assert (project.read("c"), project.git("stash", "list")) == ("tidy\n", before)


async def test_a_confined_pre_push_hook_decides_about_a_push(project, tmp_path):
    (remote := Tree(tmp_path / "remote", project.env)).root.mkdir()
    remote.git("init", "--quiet", "--bare")
    project.git("remote", "add", "origin", str(remote.root))
    outside = await project.outside()
    project.hook("pre-push", f"cat > {outside}/refs; touch {tmp_path}/escaped 2>&-; test -e {outside}/yes")
    with contextlib.suppress(RefusedError):
        await project.call(merging.PushBranch, message="Add c")
    assert (outside / "refs").exists() and remote.git("branch") == ""

    (outside / "yes").touch()
    result = await project.call(merging.PushBranch, message="Add c")
    assert remote.git("rev-parse", "golutra/ada") == result.commit
    assert f"{result.commit} refs/heads/golutra/ada" in (outside / "refs").read_text()
    assert not (tmp_path / "escaped").exists()
