"""A new member that goes on from a teammate's reply."""

import pytest

from golutra_py.protocol import hand_overs
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.object_store import FILE_BYTES
from tests.changes.desk import files_in
from tests.hand_overs.moves import lines, resend, words


async def fork(desk, reply, name="bob", **account):
    request = hand_overs.Fork(
        message_id=reply.id, name=name, account=hand_overs.Account(**account) if account else None
    )
    member = await desk.call(request)
    await desk.office.until(lambda: desk.office.member(name).status == "online")
    return member


@pytest.mark.parametrize("worktree", [False, True])
async def test_a_fork_has_the_conversation_and_the_files_of_that_reply_and_the_first_is_untouched(desk, worktree):
    office = desk.office
    desk.commit({"a.txt": "a\n", "gone.txt": "gone\n", ".gitignore": ".env\n"})
    desk.write({".env": "SECRET=1\n"})
    await desk.add("ada", worktree=worktree)
    await desk.turn(lambda: desk.commit({"committed.txt": "c\n"}, desk.folder("ada")))
    await desk.begin(text="Second.")
    desk.write({"a.txt": "ada\r\n", "gone.txt": None, "deep/new.bin": b"\0\1"}, desk.folder("ada"))
    reply = await desk.end()
    then = {path: one for path, one in files_in(desk.folder("ada")).items() if path != ".env"}
    await desk.begin(text="Third.")
    desk.write({"a.txt": "later\n", "later.txt": "later\n"}, desk.folder("ada"))
    await desk.end()
    desk.commit({"users.txt": "mine\n"})
    untouched = files_in(desk.folder("ada")), office.flow("ada"), len(office.runner("ada").launches)

    await fork(desk, reply, cli="codex")
    await office.send("bob", "Go on.")
    await office.until(lambda: office.runner("bob").prompts)
    (prompt,) = office.runner("bob").prompts
    assert files_in(desk.folder("bob")) == then
    assert words(office, "bob") == ["Work.", "Done.", "Second.", "Done.", "Go on.", "ok"]
    assert ("> ann: Second." in prompt, "Third." in prompt) == (True, False)
    assert f"You now work in {desk.folder('bob')}" in prompt
    assert (files_in(desk.folder("ada")), office.flow("ada"), len(office.runner("ada").launches)) == untouched
    work = {one.path for one in (await desk.changes(name="bob")).files}
    assert work == {"a.txt", "gone.txt", "deep/new.bin", *["committed.txt"] * worktree}
    assert lines(office, "bob")[0].startswith("bob goes on in a new conversation of Codex.")


async def test_a_fork_without_changes_stays_at_its_commit_for_its_first_turn(repo):
    reply = await repo.turn({})
    repo.commit({"later.txt": "later\n"})
    await fork(repo, reply)
    await repo.office.send("bob", "Look.")
    await repo.office.until(lambda: repo.office.runner("bob").prompts)
    assert sorted(files_in(repo.folder("bob"))) == ["a.txt", "src/b.txt"]


async def test_a_hand_off_in_the_copied_turns_is_not_made_again_and_they_can_be_resent(repo):
    office = repo.office
    cy = await office.add("cy")
    await repo.begin(to="#general", text="@ada one")
    await repo.end(text="@cy look")
    await office.until(lambda: office.member("ada").busy)
    await fork(repo, await repo.end(text="cy has looked."))
    assert (words(office, "bob"), len(cy.prompts)) == (["@ada one", "@cy look", "ok", "cy has looked."], 1)
    await resend(office, office.history("bob")[0], "anew")
    assert words(office, "bob") == ["ok", "anew", "ok"]  # a teammate's words stay


async def test_a_fork_is_refused_where_there_is_no_finished_reply_or_no_repository(desk):
    await desk.add("ada")
    reply = await desk.turn({"a.txt": "a\n"})
    await desk.begin()
    for message, why in (
        (reply, Phrase.NEEDS_A_COMMIT),
        *((one, Phrase.NOT_A_REPLY) for one in desk.office.history("ada")[2:]),
    ):
        with pytest.raises(RefusedError) as refusal:
            await fork(desk, message)
        assert refusal.value.code.phrase is why
    assert desk.office.count("members") == 1


async def test_a_fork_names_a_large_file_that_it_lacks_and_not_one_that_only_has_other_line_ends(desk):
    large = b"a" * (FILE_BYTES + 1)
    desk.commit({"changed.bin": large, "same.bin": large, "crlf.txt": "a\r\n", ".gitattributes": "*.txt eol=crlf\n"})
    await desk.add("ada")
    await fork(desk, await desk.turn({"changed.bin": large + b"b"}))
    await desk.office.send("bob", "Go on.")
    await desk.office.until(lambda: desk.office.runner("bob").prompts)
    assert lines(desk.office, "bob")[0].endswith("as they were:\nchanged.bin")
    assert "crlf.txt" not in desk.office.runner("bob").prompts[0]
