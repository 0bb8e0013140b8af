"""A skill reaches the model on every CLI, in a worktree, and the member may read its files."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from golutra_py.protocol.skills import AddSkill
from tests.board.skill_folders import DESCRIPTION, FORM, write_skill
from tests.e2e.clis import CLIS
from tests.rig import homes
from tests.rig.world import AGENT_CLIS

COPY = re.compile(r"You can read those skills in (\S+/team-skills)")


def git(world, folder, *arguments):
    identity = ["-c", "user.name=ann", "-c", "user.email=ann@example.com"]
    command = ["git", *identity, *arguments]
    return subprocess.run(command, cwd=folder, env=world.env, check=True, capture_output=True, text=True).stdout


def last_call(world, *steps):
    """Run a turn, and return the last request that the model got in it."""
    key = world.script(*steps, "Done.")
    assert world.ask("ada", key).text == "Done."
    return [call for call in world.model.calls if call.key == key][-1]


@pytest.mark.core(cli=["claude"])
@pytest.mark.parametrize("cli", AGENT_CLIS)
def test_a_skill_reaches_a_running_member_which_keeps_its_memory(world, cli, tmp_path):
    git(world, world.project, "init")
    git(world, world.project, "commit", "--allow-empty", "-m", "Begin")
    (world.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(world.data): "TRUST_FOLDER"}))
    homes.trust_in_copilot(world.home, world.project, world.data)
    world.add("ada", cli, worktree=True, approval="ask")
    before = last_call(world)
    assert DESCRIPTION not in before.body

    world.run("skill", "add", write_skill(tmp_path))
    after = last_call(world)
    assert DESCRIPTION in after.body
    assert before.key in after.body
    assert ("The team has these skills" in after.body) == (cli in ("codex", "gemini"))

    copy = COPY.search(after.body)
    folder = copy[1] if copy else world.data / "shared/skills"
    read = last_call(world, CLIS[cli].read(f"{folder}/release-notes/forms/short.md"))
    assert FORM in json.dumps(read.history[-1])

    for checkout in (world.project, world.member("ada").folder):
        assert git(world, checkout, "status", "--porcelain", "--ignored") == ""
    assert [path for path in world.home.rglob("release-notes") if "tmp" not in path.relative_to(world.home).parts] == []


@pytest.mark.full
def test_gemini_cli_can_read_a_skill_in_its_first_turn_and_its_copy_follows_changes(world, tmp_path):
    world.run("skill", "add", folder := write_skill(tmp_path))
    world.add("ada", "gemini")
    form = Path(COPY.search(last_call(world).body)[1], "release-notes/forms/short.md")
    assert form.read_text() == FORM
    (folder / "forms/short.md").write_text("Changed.")
    world.run("skill", "add", folder)
    last_call(world)
    assert form.read_text() == "Changed."
    world.run("skill", "remove", "release-notes")
    last_call(world)
    assert not form.exists()


@pytest.mark.full
@pytest.mark.parametrize("cli", AGENT_CLIS)
def test_a_skill_reaches_the_model_whatever_its_head_has(world, cli, tmp_path):
    heads = [
        "description: Use when: MARK",
        "description: MARK\nargument-hint: [a] [b]\nlicense: MIT\ncompatibility: git\nallowed-tools: Bash(git:*), Read",
        "description: MARK\nargument-hint: [a]",
        "description: MARK" + " word" * 240,
        *(f"description: MARK\n{more}" for more in ("paths: src/**", "allowedTools: Bash", "model: 4", "x: !own tag")),
        "description: MARK\nuser-invocable: 'no'\nallowed-tools: {a: 1}",
    ]
    for number, head in enumerate(heads):
        (folder := tmp_path / f"skill-{number}").mkdir()
        (folder / "SKILL.md").write_text(f"---\n{head.replace('MARK', f'mark{number}z')}\n---\nText")
        world.call(AddSkill(folder=str(folder)))
    world.call(AddSkill(folder=str(write_skill(tmp_path, "deploy", "disable-model-invocation: true"))))
    world.add("ada", cli)
    body = last_call(world).body
    assert [head for number, head in enumerate(heads) if f"mark{number}z" not in body] == []
    assert ("deploy: Use it only when the user asks" in body, DESCRIPTION in body) == (True, cli == "opencode")
