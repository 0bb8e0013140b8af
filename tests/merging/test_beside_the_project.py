"""What stands beside the project, and the user's own edits, as a worktree meets them."""

import pytest

from golutra_py.protocol import merging
from golutra_py.protocol.requests import ControlMember
from golutra_py.protocol.sandbox import AllowPath, GetSandbox
from golutra_py.work.toolchains import suggested_commands

pytestmark = pytest.mark.slow


async def test_a_sibling_resolves_from_a_worktree_and_outlives_it(project, office):
    (kit := project.root.with_name("ui-kit")).mkdir()
    (kit / "button").write_text("blue")
    project.root.with_name(".secret").touch()
    bob = await project.add("bob")
    bob.write("b", "bob's\n")
    assert (bob.read("../ui-kit/button"), bob.read(f"../{project.root.name}/b")) == ("blue", "bob's\n")
    assert not (bob.root.parent / ".secret").exists()
    await office.send("ada", "Go on.")
    await office.until((project.ada.root / "../ui-kit/button").exists)

    await project.merge("bob")
    await office.call(ControlMember(member_id=office.member("bob").id, action="remove"))
    assert (bob.root.parent.exists(), (kit / "button").read_text()) == (False, "blue")


@pytest.mark.parametrize("check", ["cat ../ui-kit/button", "cat modules/ui-kit/button"])
async def test_a_confined_check_reads_a_sibling_once_the_user_allows_it(project, office, check):
    (kit := project.root.with_name("ui-kit")).mkdir()
    (kit / "button").write_text("blue")
    project.ada.write("package.json", '{"dependencies": {"ui-kit": "file:../ui-kit"}}')
    await project.set_commands(setup="mkdir modules && ln -s ../../ui-kit modules/", check=check)
    assert (await project.merge()).outcome == "cannot_check"
    denied = (await office.call(GetSandbox(workspace_id=office.workspace_id))).denied
    assert [(one.path, one.read_only) for one in denied] == [(str(kit), True)]
    await office.call(AllowPath(workspace_id=office.workspace_id, path=str(kit), read_only=True))
    result = await project.merge()
    assert (result.outcome, "blue" in result.check.output) == ("done", True)


async def test_the_plan_names_the_users_edits_that_would_stop_the_merge(project):
    project.ada.edit("a", "line 1\n", "ada's\n")
    project.edit("a", "line 20\n", "mine\n")
    project.write("b", "unrelated\n")
    plan = await project.call(merging.PlanMerge)
    assert (plan.in_the_way, plan.to_commit) == (["a"], ["a"])
    await project.call(merging.CommitFiles, files=plan.to_commit, message="Mine")
    assert (await project.call(merging.PlanMerge)).in_the_way == []
    assert ((await project.merge()).outcome, project.status) == ("done", [" M b"])


@pytest.mark.parametrize(
    ("files", "run"),
    [
        ({"package.json": '\ufeff{"scripts": {"dev": "vite"}}'}, "npm run dev -- --port $PORT"),
        ({"package.json": '{"scripts": {"dev": "vite --open"}}', "pnpm-lock.yaml": ""}, "pnpm run dev --port $PORT"),
        ({"package.json": '{"scripts": {"start": "next start"}}'}, "npm run start"),
        ({"package.json": "[", "manage.py": "", "uv.lock": ""}, "uv run python manage.py runserver $PORT"),
        ({"manage.py": "", "requirements.txt": ""}, ".venv/bin/python manage.py runserver $PORT"),
        ({"go.mod": ""}, ""),
    ],
)
def test_a_run_command_is_suggested(tmp_path, files, run):
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    assert suggested_commands(tmp_path).run == run
