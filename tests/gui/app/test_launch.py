"""The window as a program of its own."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

from golutra_py.protocol.models import Settings
from golutra_py.protocol.requests import SaveSettings
from tests.rig.world import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="drives an X server")]


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout.split()


def test_a_second_launch_goes_to_the_first_window(own_world):
    own_world.call(SaveSettings(settings=Settings(language="zh_CN")))  # so the first window is replaced at once
    (own_world.data / "window.ini").write_text("[General]\nscale=110\n")
    (own_world.home / "second").mkdir()
    display = {"DISPLAY": os.environ["DISPLAY"]}
    first = subprocess.Popen(
        [*own_world.command, own_world.project], env=own_world.env | display, stderr=subprocess.PIPE, text=True
    )
    try:
        wait_for(lambda: "zh_CN" in (own_world.data / "window.ini").read_text())
        wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "^project "))
        own_world.run("../home/second", env=display)
        (window,) = wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "^second "))
        assert f"WIDTH={round(1360 * 1.1)}" in xdotool("getwindowgeometry", "--shell", window)

        def has_quit():
            xdotool("windowfocus", window, "key", "ctrl+q")
            with suppress(subprocess.TimeoutExpired):
                first.wait(1)
            return first.returncode is not None

        wait_for(has_quit)
    finally:
        first.kill()
        errors = first.communicate()[1]
    assert (first.returncode, errors) == (0, "")
    assert own_world.engine_process().is_running()


@pytest.mark.parametrize(
    ("broken_library", "display", "expected"),
    [
        ("", "", "needs a display"),
        ("", "{folder}/no-display", "cannot connect to the display"),
        ("libEGL.so.1", "{folder}/no-display", "libEGL.so.1"),
        ("libxcb-cursor.so.0", "{folder}/no-display", "libxcb-cursor.so.0"),
    ],
)
def test_without_a_display_or_a_library_it_says_so(bare_world, tmp_path, broken_library, display, expected):
    if broken_library:
        (tmp_path / broken_library).write_text("not a library")
    env = {"LD_LIBRARY_PATH": str(tmp_path)} | ({"DISPLAY": display.format(folder=tmp_path)} if display else {})
    result = bare_world.run(env=env, check=False)
    assert (result.returncode, expected in result.stderr) == (1, True), result.stderr
    assert result.stderr.startswith("The window ")
