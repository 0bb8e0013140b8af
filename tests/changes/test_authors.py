"""A turn's changes are its agent's, and nobody else's."""

import pytest

from golutra_py.protocol import merging
from golutra_py.protocol.errors import RefusedError
from golutra_py.work.changes.command_words import read_command
from golutra_py.work.changes.step_diffs import without_edits
from tests.changes.acting import turn_of
from tests.changes.desk import summary
from tests.rig.systems import posix_only

pytestmark = pytest.mark.slow


async def test_what_the_user_saves_during_a_turn_is_not_the_turns(repo):
    async with turn_of(repo) as turn:
        repo.write({"mine.py": "mine\n", "src/b.txt": None})
        await turn.edit("agent.txt", "agent\n")
        repo.write({"a.txt": "notes\n"})
    result = await repo.undo(turn.reply, everything=True)
    assert (turn.authors, result.kept, sorted(repo.files())) == ({"agent.txt": "agent"}, [], ["a.txt", "mine.py"])


async def test_a_turn_that_only_read_has_no_changes(repo):
    async with turn_of(repo) as turn, turn.step(command="cat a.txt | head -3"):
        repo.write({"a.txt": "notes\n"})
    assert turn.reply.changes == []


@pytest.mark.parametrize(
    "command",
    [
        "ruff check .",
        "timeout 60 pytest src",
        "pip install -e .",
        "cp a.txt src/ && npm test",
        "git stash; pytest",
        "serve src &",
    ],
)
async def test_a_save_during_a_command_that_only_mentions_the_folder_is_unsure(repo, command):
    async with turn_of(repo) as turn, turn.step(command=command):
        repo.write({"src/b.txt": "mine\n"})
    assert turn.authors == {"src/b.txt": "unsure"}


async def test_a_formatter_owns_what_it_rewrites_and_no_new_file(repo):
    async with turn_of(repo) as turn, turn.step(command="ruff format ."):
        repo.write({"a.txt": "formatted\n", "mine.py": "mine\n"})
    assert turn.authors == {"a.txt": "agent", "mine.py": "unsure"}


@posix_only
async def test_an_edit_through_a_link_is_the_agents(repo):
    (repo.project / "link").symlink_to("a.txt")
    async with turn_of(repo) as turn:
        await turn.edit("link", repo.numbered(30, l2="two"))
    assert turn.authors == {"a.txt": "agent"}


async def test_a_file_that_a_merge_brings_keeps_its_later_authors_apart(repo):
    repo.git("checkout", "-b", "other")
    repo.commit({"a.txt": repo.numbered(30, l1="theirs")})
    repo.git("checkout", "main")
    async with turn_of(repo) as turn:
        await turn.run("git merge -q other")
        await turn.pause()
        repo.write({"a.txt": repo.numbered(30, l1="theirs", l20="the user's")})
        await turn.pause()
        await turn.run("sed -i 's/^line 9$/nine/' a.txt")
    await repo.undo(turn.reply)
    assert repo.read("a.txt") == repo.numbered(30, l1="theirs", l20="the user's")


async def test_a_teammates_turn_inside_this_one_stays(repo):
    await repo.add("bob")
    async with turn_of(repo) as adas, adas.step(command="make"), turn_of(repo, "bob") as bobs:
        await bobs.edit("bobs.txt", "bob\n")
        await bobs.run("echo 1 > too.txt")
        repo.write({"built.txt": "1\n"})
    assert (adas.authors, bobs.authors) == ({"built.txt": "unsure"}, {"bobs.txt": "agent", "too.txt": "agent"})


async def test_an_unsure_file_is_kept_until_it_is_named(repo):
    async with turn_of(repo) as turn:
        await turn.edit("agent.txt", "agent\n")
        async with turn.step(command="make"):
            repo.write({"built": "1\n", "notes": "mine\n"})
    files, result = repo.files(), await repo.undo(turn.reply)
    assert (result.files, result.kept) == (["agent.txt"], ["built", "notes"])
    with pytest.raises(RefusedError, match="did not change"):
        await repo.undo(turn.reply, paths=["a.txt"])
    result = await repo.undo(turn.reply, paths=["built"])
    assert (result.files, result.kept) == (["built"], ["notes"])
    assert (await repo.undo(turn.reply, everything=True)).files == ["notes"]
    await repo.undo(turn.reply, redo=True)
    assert repo.files() == files


async def test_all_of_a_member_whose_steps_cannot_be_read_is_unsure_but_not_in_its_worktree(repo):
    await repo.add("bob", worktree=True)
    for name, author in (("ada", "unsure"), ("bob", "agent")):
        await repo.begin(name)
        repo.write({"new.txt": "1\n"}, repo.folder(name))
        reply = await repo.end(name, acts=None)
        assert [one.by for one in reply.changes] == [one.by for one in (await repo.changes(reply)).files] == [author]
        await repo.undo(reply)
        assert (repo.folder(name) / "new.txt").exists() == (author == "unsure")


async def test_in_a_worktree_all_that_changes_during_a_command_is_the_agents(repo):
    await repo.add("bob", worktree=True)
    async with turn_of(repo, "bob") as turn:
        async with turn.step(command="make"):
            repo.write({"built": "1\n"}, repo.folder("bob"))
        repo.write({"by-hand": "1\n"}, repo.folder("bob"))
    assert turn.authors == {"built": "agent"}


@pytest.mark.parametrize("has_company", [False, True])
async def test_a_shells_turn_owns_what_changes_unless_a_teammate_worked(repo, has_company):
    await repo.add("sh", cli="shell")
    await repo.begin("sh", "make > log.txt")
    if has_company:
        async with turn_of(repo) as turn:
            await turn.edit("adas.txt", "1\n")
    repo.write({"built": "1\n", "log.txt": "1\n"})
    authors = {one.path: one.by for one in (await repo.end("sh", acts=None)).changes}
    assert authors == {"built": "unsure" if has_company else "agent", "log.txt": "agent"}


@pytest.mark.parametrize("looks", [False, True])
@pytest.mark.parametrize("is_first", [False, True])
async def test_in_a_file_that_both_changed_only_the_agents_lines_go(repo, is_first, looks):
    async def save():
        repo.write({"a.txt": repo.read("a.txt").replace("line 20\n", "the user's\n")})

    async with turn_of(repo) as turn:
        edits = [lambda: turn.edit("a.txt", repo.read("a.txt").replace("line 2\n", "the agent's\n")), save]
        for edit in edits if is_first else reversed(edits):
            await edit()
            if looks:
                await turn.pause()
    assert summary(turn.reply.changes) == [("a.txt", "modified", 1, 1)]
    assert (await repo.undo(turn.reply)).kept == ([] if looks else ["a.txt"])
    assert repo.read("a.txt") == repo.numbered(30, l20="the user's")


async def test_a_save_before_the_agents_command_on_the_same_file_stays(repo):
    async with turn_of(repo) as turn:
        repo.write({"a.txt": repo.numbered(30, l20="the user's")})
        await turn.pause()
        await turn.run("sed -i 's/^line 2$/two/' a.txt")
    await repo.undo(turn.reply)
    assert repo.read("a.txt") == repo.numbered(30, l20="the user's")


@pytest.mark.parametrize("has_diff", [False, True])
async def test_a_new_file_that_the_user_went_on_with_is_unsure(repo, has_diff):
    async with turn_of(repo) as turn:
        await turn.edit("new.txt", "the agent's\n", has_diff=has_diff)
        repo.write({"new.txt": "the agent's\nthe user's\n"})
    assert (turn.authors, (await repo.undo(turn.reply)).kept) == ({"new.txt": "unsure"}, ["new.txt"])
    assert not repo.office.history("ada")[-1].undone


async def test_a_file_that_the_user_made_and_the_agent_moved_goes_back(repo):
    async with turn_of(repo) as turn:
        repo.write({"mine.py": "mine\n"})
        await turn.pause()
        await turn.run("mv mine.py moved.py")
    assert ((await repo.undo(turn.reply)).files, repo.read("mine.py")) == (["mine.py", "moved.py"], "mine\n")


async def test_commit_ticks_only_files_that_are_all_the_agents(repo):
    async with turn_of(repo) as turn:
        for name in ("agents.txt", "shared.txt"):
            await turn.edit(name, "1\n")
        async with turn.step(command="make"):
            repo.write({"built": "1\n"})
    repo.write({"shared.txt": "1\nthe user's\n"})
    plan = await repo.call(merging.PlanMerge(member_id=repo.office.member("ada").id))
    assert (plan.files, plan.own_files) == (["agents.txt", "built", "shared.txt"], ["agents.txt"])


@pytest.mark.parametrize(
    "command", ["reset --hard other", "cherry-pick other", "merge --ff-only other", "switch -q --detach other"]
)
async def test_commits_that_a_turn_brings_in_are_not_its_work(repo, command):
    repo.git("checkout", "-b", "other")
    repo.commit({"a.txt": "theirs\n", "theirs.txt": "1\n", "src/b.txt": None})
    repo.git("checkout", "main")
    reply = await repo.turn(lambda: (repo.git(*command.split()), repo.write({"own.txt": "1\n"})))
    assert [one.path for one in reply.changes] == ["own.txt"]


async def test_a_reset_that_moves_only_the_branch_brings_nothing(repo):
    repo.commit({"c.txt": "committed\n"})
    reply = await repo.turn(lambda: (repo.git("reset", "HEAD~"), repo.write({"c.txt": "edited\n"})))
    await repo.undo(reply)
    assert repo.read("c.txt") == "committed\n"


@pytest.mark.parametrize("line", ["l1", "l20"])
async def test_an_edit_that_a_forced_checkout_destroys_comes_back(repo, line):
    repo.git("checkout", "-b", "other")
    repo.commit({"a.txt": repo.numbered(30, l1="theirs")})
    repo.git("checkout", "main")
    repo.write({"a.txt": repo.numbered(30, **{line: "uncommitted"})})
    async with turn_of(repo) as turn:
        await turn.run("git checkout -qf other")
    await repo.undo(turn.reply)
    assert repo.read("a.txt") == repo.numbered(30, **{"l1": "theirs"} | {line: "uncommitted"})


@pytest.mark.parametrize(
    ("command", "named", "not_named"),
    [
        ("echo hi > a.txt 2>/dev/null", "a.txt", "hi"),
        ("cd src && sed -i s/a/b/ *.py", "src/x.py", "src/deep/x.py"),
        ("rm -rf build dist/{a,b}", "dist/b/c", "dist/c"),
        ("cp notes.md /p/copy.md", "copy.md", "notes.md"),
        ("cp /tmp/x.csv .", "x.csv", "notes.md"),
        ("cat <<'EOF' > new.py\nrm notes.md's\nEOF\nls", "new.py", "notes.md"),
        ("python3 gen.py --out=made.txt", "made.txt", "gen.py"),
        ("python3 -c \"open('made.txt', 'w')\"", "made.txt", "w"),
        ("bash -lc 'touch a; git add .'", "a", "notes.md"),
        ("uv run pytest tests; prettier --write web", "web/a.js", "tests/test_a.py"),
        ("find . -name '*.pyc' -delete", "a/b.pyc", "a/b.py"),
        ("gzip data.csv", "data.csv.gz", "other.csv"),
    ],
)
def test_a_command_names_what_it_may_write(command, named, not_named):
    words = read_command(command, "/p")
    assert (words.covers(f"/p/{named}"), words.covers(f"/p/{not_named}"), words.only_reads) == (True, False, False)


def test_an_edit_is_known_after_a_formatter_and_never_mixed_with_anothers():
    old, diff = b"a = 1\n\nb = 2\n", "@@ -1,2 +1,2 @@\n-a = 1\n+  a = call('long word')\n "
    assert without_edits(old, b'\ta = call("long word");\n\nb = 2\n', [diff]) == old
    assert without_edits(old, b"a = call('long word')\n\nb = 3\n", [diff]) == b"a = 1\n\nb = 3\n"
    assert without_edits(old, b"a = call('long word')\nmine\n\nb = 2\n", [diff]) is None
