"""The scene of docs/images/board.png and best-of-three.png: four members and their tasks."""

from tests.board.real_project import board
from tests.gui.board.crew import Crew

PARSE = "from datetime import datetime\n\n\ndef parse(text):\n"
TRIES = {
    "ada": PARSE + '    return datetime.fromisoformat(text.replace("Z", "+00:00"))\n',
    "bob": PARSE
    + '    if text.endswith("Z"):\n        text = text[:-1] + "+00:00"\n'
    + '    return datetime.strptime(text, "%Y-%m-%dT%H:%M:%S%z")\n',
    "cy": PARSE + '    return datetime.strptime(text, "%Y-%m-%d")\n',
}


def prepare_board(world):
    """Return the id of the task that waits for a choice among three attempts."""
    crew = Crew(world, check="test -s README")
    for name, cli in {"ada": "claude", "bob": "codex", "cy": "claude", "dee": "codex"}.items():
        world.add(name, cli, approval="never", worktree=True)
    for title in ("Set up the package", "Add a licence"):
        step = {"shell": f"echo '{title}' >> README"}
        crew.add_task(title, "dee", body=world.script(step, "Done."), merge=True)
    cases = "".join(f"*/{name}-*) cat > dates.py <<'END'\n{text}END\n;;\n" for name, text in TRIES.items())
    reply = "Done.\n\n```commit\nParse ISO 8601 dates with their zones\n```"
    work = world.script({"shell": f"case $PWD in\n{cases}esac"}, {"text": reply, "tokens": 18_300})
    best = crew.add_task("Parse ISO 8601 dates, with zones", *TRIES, body=work, check="grep 00:00 dates.py")
    slow = crew.add_task("Print dates in the user's locale", "dee", body=world.script({"wait": 600, "text": "Done."}))
    crew.add_task("Describe both in the guide", "ada", after=[best, slow])
    crew.add_task("Read recurring events")
    crew.add_task("Export a week as CSV", "dee")
    world.until(lambda: [task.state for task in board(world)][:4] == ["done", "done", "review", "doing"], 200)
    return best
