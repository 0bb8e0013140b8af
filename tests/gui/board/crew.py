"""Members in worktrees, on a small CLI that answers each message about a task by running a shell script."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from golutra_py.gui.board.card import describe_card
from golutra_py.protocol import tasks
from tests.board.real_project import board, make_repository
from tests.gui.driving import until

CHECK = "if [ -e broken ]; then echo it is broken; exit 3; fi; echo 12 tests passed"
_PROGRAM = r"""
stty -icanon
while printf '\033]7501;state=idle\007> ' && read -r line; do
    printf '\033]7501;state=working\007'
    case $line in *"Task "[0-9]*) sh "$1";; *"Answer with only"*) sh "$1.message"; continue;; esac
    echo Done.
done
"""


class Crew:
    def __init__(self, world, check=CHECK):
        self.world = world
        self.project = make_repository(world, check)
        self.folder = world.project.with_name("crew")
        self.folder.mkdir()
        (self.folder / "cli.sh").write_text(_PROGRAM)

    def add(self, name, script):
        self.does(name, script)
        (file := self.folder / f"{name}.toml").write_text(
            f'command = ["sh", "{self.folder}/cli.sh", "{self.folder}/{name}.sh"]\nprompt = ">"\ntitle = "Agent"\n'
        )
        return self.world.add(name, str(file), worktree=True)

    def does(self, name, script):
        (self.folder / f"{name}.sh").write_text(script)

    def words_commits(self, name, script):
        """What the script prints is its reply when it is asked for a commit message."""
        (self.folder / f"{name}.sh.message").write_text(script)

    def add_task(self, title, *names, **spec):
        spec = tasks.TaskSpec(title=title, member_ids=[self.world.member(name).id for name in names], **spec)
        return self.world.call(tasks.AddTask(workspace_id=self.world.team().workspace.id, spec=spec)).id

    def task(self, task_id):
        return next(each for each in board(self.world) if each.id == task_id)


async def open_board(window):
    window.commands["board"].trigger()
    await until(lambda: window.board.tasks.loaded)
    return window.board.page


def cards_of(window, lane):
    return window.board.page.overview.columns.by_lane[lane].cards


def titles(window, lane):
    return [task.title for task in cards_of(window, lane).tasks]


def card_text(window, task_id):
    known = window.board.tasks.by_id
    return describe_card(known[task_id], known, window.mirror.members) if task_id in known else ""


def middle_of(cards, row):
    return cards.visualRect(cards.model().index(row)).center()


def drag(window, start, row, target, y=200, *, release=True):
    """Drags a card of the column `start` to a height in the column `target`."""
    cards, column = cards_of(window, start), window.board.page.overview.columns.by_lane[target]
    end = column.rect().center()
    end.setY(y)
    end = cards.viewport().mapFromGlobal(column.mapToGlobal(end))
    QTest.mousePress(cards.viewport(), Qt.MouseButton.LeftButton, pos=middle_of(cards, row))
    QTest.mouseMove(cards.viewport(), end)
    if release:
        QTest.mouseRelease(cards.viewport(), Qt.MouseButton.LeftButton, pos=end)
