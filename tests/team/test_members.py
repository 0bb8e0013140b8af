"""Worktrees, team files, profiles and restarts."""

import subprocess
import tomllib
from pathlib import Path

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.roles import ROLES


def git(world, *arguments, folder=None):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, *arguments]
    return subprocess.run(
        command, cwd=folder or world.project, env=world.env, check=True, capture_output=True, text=True
    ).stdout


def test_a_worktree_is_deleted_only_without_unmerged_or_uncommitted_work(bare_world):
    world = bare_world
    assert (
        "needs a git repository" in world.run("member", "add", "a", "--cli", "shell", "--worktree", check=False).stderr
    )
    git(world, "init")
    git(world, "commit", "--allow-empty", "-m", "first")
    folders = {name: Path(world.add(name, "shell", worktree=True).folder) for name in ("dirty", "ahead", "merged")}
    assert "golutra/dirty" in world.ask("dirty", "git branch --show-current; touch unsaved").text
    for name in ("ahead", "merged"):
        git(world, "commit", "--allow-empty", "-m", name, folder=folders[name])
    git(world, "merge", "golutra/merged")

    for name in folders:
        world.control(name, "remove")
    assert {name: folder.exists() for name, folder in folders.items()} == {
        "dirty": True,
        "ahead": True,
        "merged": False,
    }
    assert git(world, "branch", "--list", "golutra/*", "--format=%(refname:short)").split() == [
        "golutra/ahead",
        "golutra/dirty",
    ]
    assert [message.text_or_notice for message in world.history("#general")] == [
        Phrase.WORKTREE_KEPT.detailed(str(folders[name])) for name in ("dirty", "ahead")
    ]


def test_a_team_is_exported_without_secrets_and_imported_only_after_its_commands_were_shown(world, tmp_path):
    secrets = ["--api-key", "hunter2", "-c", 'token="hunter3"']
    world.run("member", "add", "审查", "--cli", "codex", "--role", "reviewer", "--model", "m1", "--", *secrets)
    world.run("channel", "add", "plans")
    world.run("channel", "lead", "plans", "审查")
    exported = world.run("team", "export").stdout
    assert "hunter" not in exported
    assert exported.startswith(f"{requests.LEFT_OUT}a secret in `extra_args` of member 审查\n")
    assert tomllib.loads(exported)["member"][0]["role"] == ROLES["reviewer"]

    other, file = tmp_path / "other", tmp_path / "team.toml"
    other.mkdir()
    file.write_text(exported.replace("[[member]]", "[[Member]]"), "utf-8-sig", newline="\r\n")
    unasked = world.run("--workspace", other, "team", "import", file, check=False)
    assert "审查: codex --model m1 --api-key REDACTED" in unasked.stdout
    assert (unasked.returncode, world.json("member", "list", "--workspace", other)) == (1, [])
    world.run("team", "import", file, "--yes", "--workspace", other)
    assert world.run("team", "export", "--workspace", other).stdout == exported.partition("\n")[2]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[[member]]\nname = "a"\ncli = "shell"\ncolour = "red"', "member.0.colour"),
        (
            '[[member]]\nname = "a"\ncli = "shell"\n[[member]]\nname = "A"\ncli = "shell"',
            "two members of the same name",
        ),
        ('[[member]]\nname = "a"\ncli = "shell"\n[[member]]\nname = "b"\ncli = "claude"', "npm install"),
        ('[[member]]\nname = "a"\ncli = "evil.toml"', "needs its `definition`"),
        ("[[member]\n", "line 1"),
    ],
)
@pytest.mark.slow
@pytest.mark.xdist_group("team-files")
def test_a_bad_team_file_names_its_mistake_and_adds_nobody(shared_bare_world, tmp_path, text, complaint):
    (tmp_path / "team.toml").write_text(text)
    error = shared_bare_world.run("team", "import", tmp_path / "team.toml", "--yes", check=False).stderr
    assert "team.toml" in error
    assert complaint in error
    assert shared_bare_world.team().members == []


def test_a_key_goes_to_the_keyring_and_from_there_to_the_provider_only(world):
    world.env |= {"PYTHON_KEYRING_BACKEND": "keyrings.alt.file.PlaintextKeyring", "XDG_DATA_HOME": str(world.home)}
    world.run(
        "profile", "add", "work", "--cli", "claude", "--endpoint", world.model.url, "--key-stdin", stdin="s3cret-key\n"
    )
    assert world.json("profile", "list")[0]["key_in_keyring"]
    world.add("ada", "claude", profile="work")
    assert world.ask("ada", "hello").text == "ack"
    (process,) = world.programs()
    assert "s3cret-key" in process.environ().values()
    assert "s3cret-key" not in str(process.cmdline()) + world.run("team", "export").stdout
    assert not [file for file in world.data.rglob("*") if file.is_file() and b"s3cret-key" in file.read_bytes()]
    assert "used by ada" in world.run("profile", "remove", "work", check=False).stderr


def test_a_new_role_is_told_with_the_next_message_and_a_fresh_restart_forgets(world):
    member = world.add("ada", "claude", role="You count sheep.")
    remembered = world.script("noted")
    world.ask("ada", remembered)
    assert "You count sheep." in world.model.calls[-1].body
    assert world.prompts(remembered) == [f"[ann]: {remembered}"]

    world.call(
        requests.UpdateMember(member_id=member.id, spec=member.spec.model_copy(update={"role": "You count goats."}))
    )
    world.run("member", "restart", "ada")
    key = world.script("ok")
    world.ask("ada", key)
    assert "You count goats." in world.prompts(key)[0]
    assert remembered in world.model.calls[-1].body

    world.run("member", "restart-fresh", "ada")
    world.ask("ada", "hello")
    assert remembered not in world.model.calls[-1].body


def test_a_permission_request_is_listed_and_answered_on_the_command_line(world):
    world.run("member", "add", "ada", "--cli", "claude", "--approval", "ask")
    message = world.send("ada", world.script({"shell": "touch allowed"}, "done"))
    (question,) = world.until(lambda: world.json("approval", "list"))
    assert "touch allowed" in question["text"]
    assert world.run("approval", "answer", "0" * 8, "1", check=False).returncode == 1
    assert not (world.project / "allowed").exists()
    assert world.json("approval", "answer", question["id"], "1") == {"member": "ada", "answer": "Yes"}
    assert world.settled(message)[1].text == "done"
    assert (world.project / "allowed").exists()
