import pytest

from golutra_py.protocol.requests import LinkTools
from tests.board.real_project import board, make_repository


@pytest.mark.core(team=["claude claude codex"])
@pytest.mark.parametrize("team", ["claude claude codex", "gemini qwen opencode"])
def test_a_lead_and_two_builders_carry_a_goal_to_its_merge_with_no_person(world, team):
    project = make_repository(world, check="! cat broken 2>/dev/null")
    lead, first, second = team.split()
    if lead == "gemini":
        world.call(LinkTools(cli=lead))
    (hall := world.project.with_name("hall")).mkdir()  # confined, they cannot see each other's folders
    world.allow(hall)
    world.add("lead", lead, approval="never")
    world.add("ada", first, approval="never", worktree=True)
    world.add("bob", second, approval="never", worktree=True)
    # Each builder waits for the other, so they must work at the same time.
    meet = f"until [ -e {hall}/ada -a -e {hall}/bob ]; do sleep 0.1; done"
    fix = world.script({"shell": "rm broken"}, "Fixed.")
    breaks = f"echo {fix[:3]}'{fix[3:]}' > broken"
    parser = world.script({"shell": f"touch {hall}/ada; {meet}; echo p > parser; {breaks}"}, "Done.")
    lexer = world.script({"shell": f"touch {hall}/bob; {meet}; echo l > lexer"}, "Done.")
    joined = world.script({"shell": "cat parser lexer > both"}, "Done.")
    parts = [
        {"title": "Write the parser", "body": parser, "member": "ada"},
        {"title": "Write the lexer", "body": lexer, "member": "bob"},
        {"title": "Join them", "body": joined, "member": "bob", "after": [2, 3]},
    ]
    plan = world.script(*({"tool": "add_task", "args": part} for part in parts), "Planned.")
    world.run("task", "add", "Build it", "--body", plan, "--for", "lead", "--merge", "--check", "test -e both")

    world.until(lambda: board(world)[0].state != "doing" and board(world)[0].attempts, timeout=150)
    found = world.json("task", "list")
    assert [(one["state"], one["attempts"][0]["passed"]) for one in found] == [("done", True)] * 4
    assert [one.attempts[0].sent_back for one in board(world)] == [0, 1, 0, 0]
    assert (project.subjects[0], sorted(project.subjects[1:3])) == (
        "Join them",
        ["Write the lexer", "Write the parser"],
    )
    assert (project.read("both"), project.status) == ("p\nl\n", [])
    assert [len(world.prompts(key)) for key in (parser, lexer, joined, fix)] == [1] * 4
    assert any("Task 4 (Join them) is done." in message.text for message in world.history("lead"))
