"""Members on a small CLI, whose replies end with a question."""

from golutra_py.gui.overview.needs_you import NeedsYouPage
from tests.gui.driving import dialog_of, until

_PROGRAM = r"""
stty -icanon
while printf '\033]7501;state=idle\007> ' && read -r line; do
    printf '\033]7501;state=working\007'
    sleep 0.1
    case $line in *choose*) echo 'Should I use <b>SQLite</b> or Redis?';; *) echo Noted.;; esac
done
"""


def add_asker(world, name):
    program, description = world.project.with_name("asker.sh"), world.project.with_name("asker.toml")
    program.write_text(_PROGRAM)
    description.write_text(f'command = ["sh", "{program}"]\nprompt = ">"\ntitle = "Agent"\n')
    return world.add(name, str(description))


async def open_list(window, count):
    await until(lambda: window.machines.waiting_count == count)
    window.commands["needs_you"].trigger()
    return await dialog_of(NeedsYouPage)
