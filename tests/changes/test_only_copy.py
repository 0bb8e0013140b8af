"""Undo never destroys the only copy of anything, and the snapshots keep no more than they need."""

import os
import random
import stat

import pytest

from golutra_py.protocol import merging, requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import data_dir
from golutra_py.vcs import index_updates
from tests.changes.acting import turn_of
from tests.changes.desk import GIT_ENV

pytestmark = pytest.mark.slow


def state_of(folder):
    """Return every file's and folder's permissions, and each file's bytes."""
    return {
        str(file.relative_to(folder)): (stat.S_IMODE(file.stat().st_mode), file.is_file() and file.read_bytes())
        for file in folder.rglob("*")
        if ".git" not in file.parts
    }


def stored(desk):
    """Return all that the stores of snapshots hold of their own."""
    arguments = ("cat-file", "--batch-all-objects", "--batch")
    return "".join(desk.git(f"--git-dir={one}", *arguments, check=False) for one in data_dir().glob("snapshots/*/*"))


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(index_updates, "FILE_BYTES", 2000)


@pytest.mark.parametrize("ignored", [".env*", ".env\n*.csv"])
async def test_the_archive_of_a_large_file_stays(repo, small_limit, ignored):
    repo.write({".gitignore": ignored, ".env": "KEY=1\n", "data.csv": "1,2\n" * 1000})
    async with turn_of(repo) as turn:
        await turn.run("mv .env .env.local; gzip data.csv")
    result = await repo.undo(turn.reply, everything=True)
    assert (result.kept, result.too_large, repo.read(".env")) == (["data.csv.gz"], ["data.csv"], "KEY=1\n")
    assert "data.csv.gz" in repo.files()


async def test_an_undo_that_may_delete_the_only_copy_changes_nothing(repo, small_limit):
    repo.write({"data.csv": "1,2\n" * 1000})
    async with turn_of(repo) as turn, turn.step(command="./pack"):
        repo.write({"data.csv": None, "packed": "1,2 a thousand times"})
    files = repo.files()
    with pytest.raises(RefusedError, match="only copy"):
        await repo.undo(turn.reply, everything=True)
    assert repo.files() == files


@pytest.mark.parametrize(
    ("command", "copy"),
    [
        ("tar cf runs.tar runs && rm -r runs", "runs.tar"),
        ("mv runs/r.csv src/b.txt", "src/b.txt"),
        ("mv runs/r.csv . && sed -i s/1/2/ r.csv", "r.csv"),
    ],
)
async def test_what_came_out_of_an_ignored_folder_stays(repo, command, copy):
    repo.write({".gitignore": "runs/\n", "runs/r.csv": "1\n"})
    async with turn_of(repo) as turn:
        await turn.run(command)
    files = repo.files()
    assert ((await repo.undo(turn.reply, everything=True)).kept, repo.files()) == ([copy], files)


async def test_a_file_that_was_moved_in_from_outside_stays(repo, tmp_path):
    (results := tmp_path / "results.csv").write_text("a night's work\n")
    os.utime(results, (1e9, 1e9))
    async with turn_of(repo) as turn:
        await turn.run(f"mv {results.as_posix()} .")
    assert (await repo.undo(turn.reply, everything=True)).kept == ["results.csv"]
    assert (await repo.undo(turn.reply, paths=["results.csv"])).files == ["results.csv"]


@pytest.mark.parametrize("is_repository", [False, True])
async def test_a_small_ignored_file_comes_back_and_no_teammate_is_shown_it(desk, is_repository):
    (desk.commit if is_repository else desk.write)({".gitignore": ".env\nbuild/\n", ".env.example": "KEY=\n"})
    desk.write({"conf/.env": "KEY=secret\n", "build/out": "1\n"})
    await desk.add("ada")
    async with turn_of(desk) as turn:
        await turn.run("cp .env.example conf/.env; echo 2 > build/out")
    assert turn.authors == {"conf/.env": "agent"}
    assert (await desk.changes(with_patch=True)).patch == ""
    await desk.undo(turn.reply)
    assert desk.read("conf/.env") == "KEY=secret\n"


async def test_permissions_folders_and_hard_links_come_back(repo):
    repo.write({"private/key": "1\n", "shared": "1\n", "one": "2\n"})
    for folder in ("empty", "private/inner"):
        (repo.project / folder).mkdir()
    for path, rights in {"private/key": 0o600, "private": 0o700}.items():
        (repo.project / path).chmod(rights)
    for name in ("shared", "one"):
        os.link(repo.project / name, repo.project / f"{name}-too")
    before = state_of(repo.project)
    async with turn_of(repo) as turn:
        await turn.run(
            "rm -r private one; echo 1 > empty/new; echo 3 >> shared; mkdir -p a/b; touch a/c; chmod 640 a/c"
        )
    after = state_of(repo.project)
    await repo.undo(turn.reply, everything=True)
    assert state_of(repo.project) == before
    assert all((repo.project / name).samefile(repo.project / f"{name}-too") for name in ("shared", "one"))
    await repo.undo(turn.reply, redo=True)
    assert state_of(repo.project) == after


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize("then", ["git init -q", "true"])
async def test_a_turn_that_deletes_the_repository_can_be_undone(repo, then, is_packed):
    repo.commit({"app.txt": "app\n"})
    if is_packed:
        repo.git("gc", "--quiet")
    async with turn_of(repo) as turn:
        await turn.run(f"rm -rf .git app.txt; {then}")
    assert (turn.authors, (await repo.undo(turn.reply)).files) == ({"app.txt": "agent"}, ["app.txt"])
    assert repo.read("app.txt") == "app\n"


async def test_a_home_folders_keys_and_conversations_are_left_alone(desk):
    desk.write({".ssh/id": "PRIVATE KEY\n", ".bashrc": "1\n"})
    await desk.add("ada", env=GIT_ENV | {"HOME": str(desk.project)})
    reply = await desk.turn({".claude/chat.jsonl": "{}\n", ".claude.json": "{}\n", ".bashrc": "2\n", "app/.env": "1\n"})
    assert ([one.path for one in reply.changes], "PRIVATE" in stored(desk)) == ([".bashrc", "app/.env"], False)


async def test_an_undo_of_a_merged_turn_says_so_first(repo):
    for name, value in {"user.name": "Ann", "user.email": "ann@example.com"}.items():
        repo.git("config", name, value)
    await repo.add("bob", worktree=True)
    merged = await repo.turn({"new.txt": "1\n"}, "bob")
    assert (await repo.undo(merged, preview=True)).merged_into is None
    await repo.call(merging.MergeMember(member_id=repo.office.member("bob").id, message="Add it"))
    later = await repo.turn({"later.txt": "1\n"}, "bob")
    assert [(await repo.undo(one, preview=True)).merged_into for one in (merged, later)] == ["main", None]


@pytest.mark.parametrize("how", ["clear", "remove"])
async def test_a_secret_goes_with_its_file_and_its_chat_while_a_teammates_turn_stays(repo, how):
    office = repo.office
    await repo.add("bob")
    await repo.turn({"token": "s3cret\n"})
    bobs = await repo.turn({"a.txt": "bob\n"}, "bob")
    repo.write({"token": None})
    assert "s3cret" in stored(repo)
    if how == "clear":
        await repo.call(requests.ClearConversation(conversation_id=office.conversation("ada").id))
    else:
        await office.control("ada", "remove")
    await office.until(lambda: "s3cret" not in stored(repo))
    assert (await repo.undo(bobs)).files == ["a.txt"]
    for member in office.store.members.all():
        await office.control(member.name, "remove")
    await office.until(lambda: not list(data_dir().glob("snapshots/*")))


@pytest.mark.parametrize("seed", range(4))
async def test_with_others_at_work_undo_takes_only_the_agents_edits_and_redo_restores_all(desk, small_limit, seed):
    dice, numbers, undone = random.Random(seed), iter(range(1000, 10_000)), 0

    def lines(who, count=1):
        return "".join(f"{who} wrote line {next(numbers)}\n" for _ in range(count))

    def all_lines():
        return {line for content, _ in desk.files().values() for line in content.decode().splitlines()}

    def with_a_line(name, who):
        old = desk.read(name).splitlines(keepends=True) if name in desk.files() else []
        old.insert(dice.randint(0, len(old)), lines(who))
        return "".join(old)

    desk.commit({".gitignore": ".env*\n", "a": lines("nobody", 30), "d/b": lines("nobody", 30)})
    desk.write({".env": lines("nobody", 20), "private": lines("nobody", 20), "large": lines("nobody", 200)})
    (desk.project / "private").chmod(0o600)
    private, _ = state_of(desk.project)["private"]
    for name in ("ada", "bob"):
        await desk.add(name)
    for round_number in range(4):
        start = all_lines()
        async with turn_of(desk) as turn, turn_of(desk, "bob") as bobs:
            for _ in range(5):
                name = dice.choice([*sorted(desk.files().keys() - {".gitignore"}), f"new{next(numbers)}"])
                match dice.choice(["edit", "edit", "move", "delete", "save", "save", "build", "teammate"]):
                    case "move" if name in desk.files():
                        await turn.run(f"mv {name} {name}.{round_number}")
                    case "delete" if name in desk.files() and name.startswith(("private", ".env")):
                        await turn.run(f"rm {name}")
                    case "save":
                        desk.write({name: with_a_line(name, "user")})
                    case "build":
                        async with turn.step(command="make"):
                            desk.write({name: with_a_line(name, "user")})
                    case "teammate":
                        await bobs.edit(name, with_a_line(name, "bob"))
                    case _:
                        await turn.edit(name, with_a_line(name, f"ada{round_number}"))
                await turn.pause()
        state, now = state_of(desk.project), all_lines()
        try:
            result = await desk.undo(turn.reply)
        except RefusedError:
            result = None
        if not (result and result.files):
            assert state_of(desk.project) == state
            continue
        undone += 1
        assert all(line.startswith(f"ada{round_number} ") for line in now - all_lines())
        if not (result.kept or result.too_large):
            assert start <= all_lines()
            assert not any(line.startswith(f"ada{round_number} ") for line in all_lines())
        assert all(
            rights == private for name, (rights, _) in state_of(desk.project).items() if name.startswith("private")
        )
        await desk.undo(turn.reply, redo=True)
        assert state_of(desk.project) == state
    assert undone
