"""What a member that never asks may do, in the project and in a worktree."""

import json
from pathlib import Path

from tests.e2e.clis import call
from tests.e2e.set_ups import git, on, tuned


def last_commit(chat):
    return git(chat.world, "log", "-1", "--format=%s", "golutra/ada").strip()


@on(tuned("codex"), core=["codex"])
def test_it_commits_in_its_worktree_and_uses_our_terminal_but_gets_no_more_of_the_repository(chat):
    project, cache = chat.world.project, chat.world.home / "cache"
    chat.ask({"shell": "echo new > new.txt && git add new.txt && git commit -m Second"}, "done")
    assert last_commit(chat) == "Second", chat.last_result()

    common = project / ".git"
    own = common / "worktrees" / Path(chat.member.folder).name
    closed = [common / name for name in ("hooks", "config", "refs/heads", "refs/heads/main", "HEAD", "packed-refs")]
    places = [*closed, own / "commondir", own / "config.worktree", project, cache]
    listing = f"for place in {' '.join(map(str, places))}; do test -w $place && echo open:$place; done"
    chat.ask({"shell": listing}, "done")
    assert [place for place in places if f"open:{place}\\n" in chat.last_result()] == [cache]

    chat.ask(call("terminal/run_tasks", tasks=[{"name": "sum", "commands": ["echo $((6 * 7))nd"]}]), "done")
    assert "42nd" in chat.last_result()


@on(tuned("codex"))
def test_it_still_commits_after_a_restart(chat):
    chat.ask("before")
    chat.control("stop")
    chat.ask({"shell": "git commit --allow-empty -m Resumed"}, "done")
    assert last_commit(chat) == "Resumed", chat.last_result()


@on(tuned("claude"))
def test_it_uses_our_terminal_tools(chat):
    chat.ask(call("list_sessions"), "Listed.")
    role, result = chat.last_call.history[-1]
    assert role == "result"
    assert not json.loads(result).get("is_error")


@on(tuned("claude"))
def test_replies_stay_exact_in_a_worktree_of_its_own_and_after_a_restart_there(chat):
    message = chat.send(call("EnterWorktree", name="side") | {"text": "Moving."}, "**Moved**")
    assert chat.reply_to(message).text == "**Moved**"
    chat.control("restart")
    chat.check_it_answers("**Back**")
    assert message.text in chat.last_call.body
    assert chat.ask(call("ExitWorktree", action="keep"), "*Out*").text == "*Out*"
