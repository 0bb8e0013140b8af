"""The terminal tools act with the policy of the member who calls them."""

import json
from pathlib import Path

import pytest

from golutra_py.protocol.errors import RefusedError
from tests.sandbox.workshop import Tools, Workshop

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sandbox-tools")]
TASKS = [{"name": "greet", "commands": ["echo hello"]}]


@pytest.fixture(scope="module")
def workshop(shared_bare_world):
    workshop = Workshop(shared_bare_world)
    workshop.add("ada", sandbox=True)
    workshop.add("bob", sandbox=True)
    return workshop


@pytest.fixture
def ada(workshop):
    return workshop.tools_of("ada")


def test_a_confined_member_reaches_only_its_own_sessions(workshop, ada):
    user, bob = Tools(workshop.world), workshop.tools_of("bob")
    own, others = ada.spawn(), [user.spawn(shared=True), bob.spawn(shared=True)]
    listed = str(ada.call("list_sessions"))
    assert own["session_id"] in listed
    uses = {"exec_command": {"command": "true"}, "send_input": {"text": "x"}, "send_signal": {"signal": "SIGINT"}}
    uses |= {"read_output": {}, "read_screen": {}, "get_terminal_history": {"since_line": 0}, "destroy_session": {}}
    for session in others:
        assert session["session_id"] not in listed
        assert session["session_id"] in str(user.call("list_sessions"))
        for tool, arguments in uses.items():
            with pytest.raises(RefusedError):
                ada.call(tool, **session, **arguments)
    for tool, arguments in uses.items():
        ada.call(tool, **own, **arguments)


def test_a_sessions_variables_and_folder_gain_nothing(workshop, ada):
    home, folder = workshop.world.home, Path(workshop.world.member("ada").folder)
    (home / "diary").write_text("private")
    (folder / "start.sh").write_text(f"echo > {home}/started\n")
    env = {"HOME": str(home), "TMPDIR": str(home), "BASH_ENV": f"{folder}/start.sh", "PATH": f"{folder}:/usr/bin:/bin"}
    session = ada.spawn(env=env, cwd=str(workshop.project.root))
    assert ada.output(session, "bash -c true; cat README").endswith("A project.")
    assert ada.run(session, "touch new")[1] and ada.run(session, f"cat {home}/diary")[1]
    assert not (home / "started").exists() and workshop.project.status == []
    with pytest.raises(RefusedError):
        ada.output(ada.spawn(cwd=str(home)), "! cat diary")


@pytest.mark.parametrize("way", ["full path", "dots", "link to a file", "link to a folder", "link to nothing"])
def test_no_summary_is_written_where_the_member_cannot_write(workshop, ada, way):
    project, folder = workshop.project, Path(workshop.world.member("ada").folder)
    links = {"link to a file": project.root / "README", "link to a folder": project.root}
    (folder / way).symlink_to(links.get(way, project.root / "new"))
    names = {"full path": str(project.root / "README"), "link to a folder": f"{way}/README"}
    names["dots"] = f"../../../{project.root.name}/README"
    with pytest.raises(RefusedError, match="cannot be written"):
        ada.call("run_tasks", tasks=TASKS, output_file=names.get(way, way))
    assert project.status == []


def test_a_summary_is_written_in_its_folder_but_not_through_a_link_that_a_task_makes(workshop, ada):
    ada.call("run_tasks", tasks=TASKS, output_file="summary.md")
    assert "hello" in Path(workshop.world.member("ada").folder, "summary.md").read_text()
    linking = [{"name": "link", "commands": [f"ln -s {workshop.project.root}/README late.md"]}]
    workshop.world.post(
        "/v1/tools/run_tasks", json.dumps({"tasks": linking, "output_file": "late.md"}).encode(), token=ada.token
    )
    assert Path(workshop.world.member("ada").folder, "late.md").is_symlink() and workshop.project.status == []
