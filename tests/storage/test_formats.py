"""Databases that earlier code wrote open whole, and their work goes on.

The `at-work` files were left by a killed engine, with a paused chain, a worktree member in mid-turn and its queue.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Code, Phrase, english
from golutra_py.storage.formats import MIGRATIONS

FORMATS = Path(__file__).parents[1] / "reliability/formats"


async def reopen_with(office, name, sql=""):
    path = office.store.database.path
    await office.close()
    shutil.copy(FORMATS / name, path)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(sql)
    office.open()
    await office.rest()


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
async def test_a_database_of_each_format_opens_whole_and_goes_on(office, version):
    with closing(sqlite3.connect(f"{(FORMATS / f'{version}-at-work.sqlite3').as_uri()}?immutable=1", uri=True)) as file:
        assert file.execute("PRAGMA user_version").fetchone() == (version,)
    await reopen_with(office, f"{version}-at-work.sqlite3")
    assert office.store.database.all("PRAGMA foreign_key_check") == []

    shell = office.member("sh")
    assert (Path(shell.folder), shell.spec.worktree) == (Path("/projects/worktrees/sh"), True)
    assert (office.member("cy").dnd, office.member("ada").spec.approval) == (True, "edits")
    assert [(one.name, one.key_variable) for one in await office.call(requests.ListProfiles())] == [
        ("work", "WORK_KEY")
    ]
    assert office.runner("ada").launches[0].session_id
    assert office.history("cy")[0].deliveries[0].reason == Phrase.DO_NOT_DISTURB.code()

    assert office.runner("sh").prompts == ["echo first", "echo second"]
    replies = [(one.text_or_notice, english(one.notice)) for one in office.history("sh") if one.author == "sh"]
    assert replies[:3] == [
        ("```text\ndone\n```\n\nExit code 0", ""),
        ("```text\n^C\n```\n\nExit code 130", Phrase.INTERRUPTED),
        ("```text\nstreamed\n```", Phrase.ENGINE_STOPPED),
    ]
    assert office.count("turns") == 8

    paused = office.history("#general")[-1]
    assert paused.deliveries[0].reason == Phrase.BUDGET.code()
    await office.control_delivery(paused, "send")
    assert office.runner("bob").prompts[0].startswith("[ada in #general]: @bob ring-b\n\n")
    assert office.flow("#general")[-1] == ("ada", "ok")  # all three open asks were answered in turn


async def test_format_1s_sentences_become_codes_with_their_details_and_ids_are_not_used_again(office):
    await reopen_with(
        office,
        "1-at-work.sqlite3",
        """
        UPDATE messages SET notice = 'The turn ended with an error.' || char(10) || '429 "slow"' WHERE id = 2;
        UPDATE messages SET text = notice WHERE id = 2;
        UPDATE messages SET author_kind = 'system', text = 'None of the members that were asked could answer.'
        WHERE id = 3;
        UPDATE deliveries SET reason = 'Words of no release.' WHERE id = 1;
        UPDATE sqlite_sequence SET seq = 500 WHERE name IN ('messages', 'deliveries');
        """,
    )
    first, failed, notice, _ = office.history("#general")
    assert (str(first.deliveries[0].reason), first.deliveries[0].reason) == (
        "Words of no release.",
        Code(name="Words of no release."),
    )
    assert failed.notice == Phrase.API_ERROR.code('429 "slow"')
    assert failed.text_or_notice == str(failed.notice) == 'The turn ended with an error.\n429 "slow"'
    assert (notice.text_or_notice, notice.text, notice.notice) == (Phrase.NO_ANSWERS, "", Phrase.NO_ANSWERS.code())
    new = await office.send("ada", "hello")
    assert min(new.id, new.deliveries[0].id) > 500
