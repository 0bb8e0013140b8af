import os

import pytest
import yaml

from golutra_py.agents.reports import ResumeIdChanged
from golutra_py.protocol import skills
from golutra_py.protocol.errors import ForbiddenError, RefusedError
from golutra_py.protocol.locations import skills_dir
from tests.board.skill_folders import DESCRIPTION, SKILL, write_skill
from tests.rig.systems import posix_only

pytestmark = pytest.mark.slow

ADDED = skills.Skill(name="release-notes", description=DESCRIPTION)


@pytest.fixture
def folder(tmp_path):
    return write_skill(tmp_path)


async def add(office, folder):
    skill = await office.call(skills.AddSkill(folder=str(folder)))
    await office.rest()
    return skill


def stored():
    files = [file for file in skills_dir().parent.rglob("*") if file.is_file()]
    return {file.relative_to(skills_dir()).as_posix(): file.read_bytes() for file in files}


async def test_a_skill_is_copied_replaced_kept_over_a_restart_and_removed(office, folder):
    (folder / "count.sh").touch(0o755)
    (folder / ".git").mkdir()
    (folder / ".git/config").touch()
    assert await add(office, folder) == ADDED
    assert sorted(stored()) == ["release-notes/SKILL.md", "release-notes/count.sh", "release-notes/forms/short.md"]
    assert os.access(skills_dir() / "release-notes/count.sh", os.X_OK)
    (folder / "count.sh").unlink()
    await add(office, folder / "SKILL.md")
    await office.kill()
    office.open()
    assert await office.call(skills.ListSkills()) == [ADDED]
    content = await office.call(skills.ReadSkill(name="release-notes"))
    assert (content.text, content.files) == (SKILL, ["forms/short.md"])
    assert await office.call(skills.RemoveSkill(name="Release-Notes")) == ADDED
    assert (stored(), await office.call(skills.ListSkills()), (folder / "SKILL.md").exists()) == ({}, [], True)
    for name in ("release-notes", "..", ""):
        with pytest.raises(RefusedError, match="no skill named"):
            await office.call(skills.RemoveSkill(name=name))


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SKILL,
        SKILL.replace("\n", "\r\n"),
        SKILL.replace("\n", "\r"),
        f"\n\n{SKILL}\n\n",
        SKILL.replace("---\n", "--- \n"),
        SKILL.replace("name: release-notes", "Name: Release-Notes"),
        SKILL.replace("name: release-notes\n", ""),
        *(SKILL.replace("release-notes", name) for name in ("Release Notes", "release_notes", "发布说明", "../up")),
        SKILL.replace(": ", ":\t"),
        SKILL.replace(": ", ":\N{NO-BREAK SPACE}"),
        SKILL.replace("description: Writes ", "description: >\n  Writes\n  "),
    ],
)
async def test_a_file_as_people_save_it_is_stored_clean(office, folder, saved):
    (folder / "SKILL.md").write_bytes(saved.encode())
    assert await add(office, folder) == ADDED
    assert stored()["release-notes/SKILL.md"] == SKILL.encode()


async def test_the_other_keys_of_the_head_are_kept(office, folder):
    head = 'name: "123"\ndescription: "Use when: 发布"\nallowed-tools: [Read]\nmetadata:\n  version: "1.0"\n'
    (folder / "SKILL.md").write_text(f"---\n{head}---\nText", "utf-8")
    await add(office, folder)
    assert yaml.safe_load(stored()["123/SKILL.md"].decode().split("---")[1]) == yaml.safe_load(head)


@pytest.mark.parametrize(
    ("head", "meant"),
    [
        ("description: Use when: asked", {"description": "Use when: asked"}),
        ("description: Use it\n  when: asked\nmodel: opus", {"description": "Use it when: asked", "model": "opus"}),
        ('description: "Ship it" means 🚀', {"description": '"Ship it" means 🚀'}),
        ("description: `git` helper", {"description": "`git` helper"}),
        ("description: [Draft]", {"description": "[Draft]"}),
        (f"description: {'b' * 3000}", {"description": "b" * 3000}),
        ("argument-hint: [a] [b]\nallowed-tools: [Read]", {"argument-hint": "[a] [b]", "allowed-tools": ["Read"]}),
        ("argument-hint: [file]", {"argument-hint": "[file]"}),
        ("paths: **/*.py", {"paths": "**/*.py"}),
        ("metadata:\n\tby: ann", {"metadata": {"by": "ann"}}),
        ("# nothing", {}),
        ("description:\n  Use when: asked", {"description": "Use when: asked"}),
        ("description:\n  Notes. Use when: asked\n  twice", {"description": "Notes. Use when: asked twice"}),
        ("description: Use when: asked.\n\n  Or told.\nOr not.", {"description": "Use when: asked. Or told. Or not."}),
        ("description: Fixes issue #12\nmodel: opus # or so", {"description": "Fixes issue #12", "model": "opus"}),
        ("description: Short # for now", {"description": "Short"}),
        (
            'description: Examples:\n\n<example>\nuser: "Hi"\n</example>\nmodel: opus',
            {"description": 'Examples: <example> user: "Hi" </example>', "model": "opus"},
        ),
        ("paths:\n  - **/*.ts\n  - src", {"paths": ["**/*.ts", "src"]}),
        ("metadata:\n  note: Use when: asked\n  count: 2", {"metadata": {"note": "Use when: asked", "count": 2}}),
    ],
    ids=range(19),
)
async def test_a_head_as_people_write_it_is_stored_as_valid_yaml(office, folder, head, meant):
    (folder / "SKILL.md").write_text(f"---\n{head}\n---\n\n# Notes\n\nText", "utf-8")
    await add(office, folder)
    stored_head = yaml.safe_load(stored()["release-notes/SKILL.md"].decode().split("---")[1])
    assert stored_head == {"name": "release-notes", "description": "Notes"} | meant


async def test_a_skill_without_a_head_is_named_after_its_folder(office, folder):
    (folder / "SKILL.md").write_text("# Notes\n\nText\n\n---\n\nMore\n")
    await add(office, folder)
    head = "---\nname: release-notes\ndescription: Notes\n---\n\n"
    assert stored()["release-notes/SKILL.md"].decode() == head + (folder / "SKILL.md").read_text()


@pytest.mark.parametrize("cli", ["claude", "codex"])
async def test_the_introduction_has_the_skills_that_a_cli_may_leave_out(office, tmp_path, cli):
    heads = {"plain": "license: MIT", "odd": "paths: src", "deploy": "disable-model-invocation: true"}
    for name, head in heads.items():
        await add(office, write_skill(tmp_path, name, head))
    introduction = (await office.add("ada", cli=cli)).launches[0].introduction
    assert (f"- plain: {DESCRIPTION}" in introduction) == (cli == "codex")
    assert f"- odd: {DESCRIPTION}" in introduction
    assert "- deploy: Use it only when the user asks for it by name" in introduction


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("<!-- Mine -->\n---\nname: a\n---\n", 1, "must begin"),
        ("---\nname: a\ndescription: b\n", 1, "must begin"),
        ("---\nJust words\n---\n", 2, "YAML"),
        ("\n---\ndescription: Use when: asked\n  twice\nhooks:\n  - a\n  b: c\n---\n", 6, "YAML"),
        ("---\nname: a\ndescription: b\x1b\n---\n", 3, "YAML"),
        ("---\nname: " + "[" * 5000 + "\n---\n", 2, "YAML"),
        ("---\ndescription: b\nname: ../up\n---\n", 3, "The name is"),
        ("---\ndescription: b\nname: [a]\n---\n", 3, "The name is"),
        (f"---\nname: {'a' * 65}\ndescription: b\n---\n", 2, "at most 64"),
        ("---\nname: a\nName: b\n---\n", 3, "name is given twice"),
        ("---\nname: a\n---\n", 2, "needs a description"),
        ('---\nname: a\ndescription: "\\e[2J"\n---\n', 3, "plain text"),
    ],
    ids=range(12),
)
async def test_a_bad_file_names_its_line(office, folder, text, line, problem):
    folder = folder.rename(folder.with_name("no name!"))
    (folder / "SKILL.md").write_text(text)
    with pytest.raises(RefusedError, match=f"SKILL.md has a mistake in line {line}.\n.*{problem}"):
        await add(office, folder)
    assert stored() == {}


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda folder: (folder / "SKILL.md").unlink(), "has no SKILL.md"),
        (lambda folder: folder.rename(folder.with_name("moved")), "does not exist"),
        (lambda folder: (folder / "SKILL.md").write_text(SKILL, "utf-16"), "not UTF-8"),
        (lambda folder: os.truncate(folder / "forms/short.md", 11 * 2**20), "at most 10 MB"),
        (lambda folder: [(folder / str(number)).touch() for number in range(1000)], "at most 1000 files"),
        pytest.param(lambda folder: (folder / "link").symlink_to(__file__), "link is neither", marks=posix_only),
        pytest.param(lambda folder: (folder / "loop").symlink_to(folder), "loop is neither", marks=posix_only),
        pytest.param(lambda folder: os.mkfifo(folder / "pipe"), "pipe is neither", marks=posix_only),
    ],
)
async def test_a_refused_folder_leaves_the_earlier_copy(office, folder, spoil, problem):
    await add(office, folder)
    before = stored()
    spoil(folder)
    with pytest.raises(RefusedError, match=problem):
        await add(office, folder)
    assert (stored(), await office.call(skills.ListSkills())) == (before, [ADDED])


async def test_the_number_of_skills_is_bounded_but_one_can_still_be_replaced(office, tmp_path, monkeypatch):
    monkeypatch.setattr("golutra_py.storage.skills.MAX_SKILLS", 1)
    for _ in range(2):
        await add(office, write_skill(tmp_path))
    with pytest.raises(RefusedError, match="at most 1 skills"):
        await add(office, write_skill(tmp_path, "other"))


async def test_an_engine_killed_while_replacing_a_skill_keeps_the_old_one(office, folder):
    await add(office, folder)
    before = stored()
    await office.kill()
    write_skill(skills_dir().with_name("incoming"))
    skills_dir().with_name("outgoing").mkdir()
    (skills_dir() / ADDED.name).rename(skills_dir().with_name("outgoing") / ADDED.name)
    office.open()
    assert (stored(), await office.call(skills.ListSkills())) == (before, [ADDED])


async def test_a_member_cannot_add_a_skill(office, folder):
    await office.add("ada")
    with pytest.raises(ForbiddenError):
        await office.call(skills.AddSkill(folder=str(folder)), by="ada")


async def test_a_cli_that_loads_no_skills_is_told_of_them_once_without_a_restart(office, folder):
    runner = await office.add("ada", cli="codex")
    await add(office, folder)
    for text in ("one", "two"):
        await office.send("ada", text)
    assert f"- release-notes: {DESCRIPTION} ({skills_dir() / 'release-notes/SKILL.md'})" in runner.prompts[0]
    assert (runner.prompts[1], len(runner.launches)) == ("[ann]: two", 1)


async def test_a_cli_that_loads_skills_restarts_once_its_turn_has_ended(office, folder):
    runner = await office.add("ada", lambda prompt: None)
    runner.report(ResumeIdChanged("its-conversation"))
    await office.add("bob")
    await office.control("bob", "stop")
    await office.send("ada", "Work")
    await add(office, folder)
    assert len(runner.launches) == 1
    runner.finish("Done.")
    await office.rest()
    assert [launch.session_id for launch in runner.launches] == [None, "its-conversation"]
    assert (runner.launches[1].skills_to_load, DESCRIPTION in runner.launches[1].introduction) == (skills_dir(), False)
    assert not office.member("bob").running


def test_the_commands(bare_world):
    write_skill(bare_world.project)
    assert bare_world.json("skill", "add", "release-notes") == ADDED.model_dump()
    assert bare_world.json("skill", "list") == [ADDED.model_dump()]
    assert bare_world.json("skill", "remove", "release-notes") == ADDED.model_dump()
    assert bare_world.run("skill", "list").stdout == "No skills yet.\n"
    refused = bare_world.run("skill", "add", ".", check=False)
    assert (refused.returncode, "has no SKILL.md" in refused.stderr) == (1, True)
