"""Installing over a real sshd. The bundle here is a small stand-in, since the real one takes minutes to build."""

import asyncio
import contextlib
import io
import json
import platform
import random
import shlex
import subprocess
import sys
import sysconfig
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from ptyprocess import PtyProcess

from golutra_py import __version__
from golutra_py.client.connection import Client
from golutra_py.client.messages import send_once, wait_until_settled
from golutra_py.client.remote import install_wheel
from golutra_py.client.remote.install import install
from golutra_py.client.remote.install_bundle import Bundle
from golutra_py.protocol import requests
from golutra_py.protocol.errors import NotInstalledError, RefusedError, UnreachableError
from golutra_py.protocol.phrases import Phrase
from tests.rig.sshd import write_program
from tests.rig.world import ROOT, wait_for


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """This process now runs from a bundle: a Python of its own, which borrows the libraries of the tests."""
    folder = tmp_path / "bundle"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (libraries,) = folder.glob("lib/*/site-packages")
    (libraries / "borrowed.pth").write_text(f"{ROOT}\n{sysconfig.get_path('purelib')}\n")
    write_program(folder / "golutra-py", 'exec "${0%/*}/bin/python" -I -m golutra_py "$@"')
    (folder / "_internal/PySide6").mkdir(parents=True)
    (folder / "_internal/libQt6Core.so.6").symlink_to("PySide6/Qt/lib/libQt6Core.so.6")
    (folder / "_internal/ballast").write_bytes(random.Random(1).randbytes(300_000))
    monkeypatch.setattr("golutra_py.client.remote.install_bundle.IS_FROZEN", True)
    monkeypatch.setattr("sys.executable", str(folder / "golutra-py"))
    return folder


def folders(far):
    return sorted(far.program.parent.glob("version-*"))


async def install_quietly(client):
    await install(client, lambda _: None)


async def answer_of(client, conversation_id, text):
    message = await send_once(client, requests.SendMessage(conversation_id=conversation_id, text=text))
    await wait_until_settled(client, message.id)
    return (await client.call(requests.GetThread(message_id=message.id)))[1].text


async def add_shell(client, far):
    """Return the id of the chat with a new shell member."""
    opening = requests.OpenWorkspace(path=str(far.world.project))
    await client.call(
        requests.AddMember(workspace_id=(await client.call(opening)).workspace.id, name="sh", cli="shell")
    )
    return (await client.call(opening)).conversation_named("sh").id


def test_the_wheel_holds_the_program_and_asks_for_no_qt():
    with zipfile.ZipFile(io.BytesIO(install_wheel.build_wheel())) as wheel:
        names = set(wheel.namelist())
        metadata = wheel.read(f"golutra_py-{__version__}.dist-info/METADATA").decode()
        catalogue = wheel.read("golutra_py/resources/translations/zh_CN.qm")
    assert {"golutra_py/server/main.py", "golutra_py/resources/remote/install.sh"} <= names
    assert catalogue == (ROOT / "resources/translations/zh_CN.qm").read_bytes()
    assert "Requires-Dist: websockets" in metadata
    assert "pyside" not in metadata.lower()
    assert "qasync" not in metadata


def test_a_bundle_that_was_built_on_windows_makes_a_wheel_with_unix_line_ends(tmp_path, monkeypatch):
    for name in ("pyproject.toml", "constraints.txt"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes().replace(b"\n", b"\r\n"))
    for name in ("source/server/main.py", "resources/shell/rc"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(b"one\r\ntwo\r\n")
    monkeypatch.setattr(install_wheel, "IS_FROZEN", True)
    monkeypatch.setattr(install_wheel, "resource_dir", lambda: tmp_path / "resources")
    with zipfile.ZipFile(io.BytesIO(install_wheel.build_wheel())) as wheel:
        assert wheel.read("golutra_py/server/main.py") == wheel.read("golutra_py/resources/shell/rc") == b"one\ntwo\n"


@pytest.mark.parametrize(
    ("system", "fits"),
    [
        ("Linux {machine}\nglibc 2.34\n", True),
        ("Linux {machine}\nglibc 3.0\n", True),
        ("Linux {machine}\nglibc 2.9\n", False),
        ("Linux {machine}\n", False),  # musl
        ("Linux s390x\nglibc 2.40\n", False),
        ("Darwin {machine}\n", False),
    ],
)
def test_a_bundle_fits_only_its_own_kind_of_machine(system, fits):
    assert Bundle(Path(), "golutra-py").fits(system.format(machine=platform.machine())) is fits


async def test_a_fresh_machine_gets_a_wheel_without_qt(far, near):
    far.program.unlink()
    far.give_an_index()
    progress = []
    async with Client(far.host) as client:
        with pytest.raises(NotInstalledError):
            await client.engine()
        await install(client, progress.append)
        assert "42" in await answer_of(client, await add_shell(client, far), "echo $((6 * 7))")

    assert far.link.connections == 1
    (folder,) = folders(far)
    assert far.program.resolve().parent == folder
    assert far.world.engine_process().cmdline()[0] == str(folder / "venv/bin/python")
    installed = {one.name: one.version for one in metadata.distributions(path=map(str, folder.glob("venv/lib/*/*")))}
    assert f"websockets=={installed['websockets']}" in (ROOT / "constraints.txt").read_text().split()
    assert not {"PySide6_Essentials", "qasync"} & installed.keys()
    assert list(dict.fromkeys(one.step.name.removeprefix("install_") for one in progress)) == [
        *("packing", "sending", "environment", "libraries", "checking", "finishing")
    ]
    fractions = [one.fraction for one in progress if one.fraction is not None]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


async def test_upgrades_leave_a_running_member_its_engine_and_files(far, near, bundle):
    far.replace_pythons("exit 1")  # a bundle needs none
    async with Client(far.host) as client:
        await install_quietly(client)
        first = far.program.resolve().parent
        assert [path.name for path in (first / "_internal").iterdir()] == ["ballast"]
        chat_id = await add_shell(client, far)
        await answer_of(client, chat_id, "remembered=42")
        engine = far.world.engine_process()
        later = []
        for _ in range(3):
            await install_quietly(client)
            later.append(far.program.resolve().parent)
    assert folders(far) == sorted([first, *later[1:]])

    async with Client(far.host) as client:
        assert "42" in await answer_of(client, chat_id, "echo $remembered")
        assert far.world.engine_process() == engine
        assert await client.far.stop_engine()
        await client.engine()
    assert far.world.engine_process().cmdline()[0] == str(later[-1] / "bin/python")


@pytest.mark.core(ending=["cut while sending", "cancelled while checking"])
@pytest.mark.parametrize("ending", ["cut while sending", "cut while checking", "cancelled while checking"])
async def test_an_install_that_is_cut_leaves_the_old_program(far, near, bundle, ending):
    old, go_on = far.program.read_bytes(), far.world.home / "go-on"
    write_program(bundle / "golutra-py", f'until [ -e "{go_on}" ]; do sleep 0.05; done')

    def end_it(progress):
        if progress.step.name.endswith(ending.split()[-1]):
            far.link.cut() if ending.startswith("cut") else installing.cancel()

    async with Client(far.host) as client:
        installing = asyncio.create_task(install(client, end_it))
        with pytest.raises(UnreachableError if ending.startswith("cut") else asyncio.CancelledError):
            await installing
    wait_for(lambda: not far.sessions(), "sshd to notice")
    go_on.touch()
    wait_for(lambda: not folders(far), "the half install to go")
    assert far.program.read_bytes() == old


async def failure_of_install(far):
    old = far.program.read_bytes()
    async with Client(far.host) as client:
        with pytest.raises(RefusedError) as failure:
            await install_quietly(client)
        assert (await client.far.run("ls -d .local/share/golutra-py/program/version-* 2>/dev/null")).output == ""
    assert far.program.read_bytes() == old
    return failure.value.code


@pytest.mark.parametrize(
    ("python", "phrase"),
    [("exit 1", Phrase.INSTALL_NO_PYTHON), ('case "$*" in *ensurepip*) exit 1; esac', Phrase.INSTALL_NO_VENV)],
    ids=["too old", "no venv"],
)
async def test_a_python_that_will_not_do_is_named(far, near, python, phrase):
    far.replace_pythons(python)
    assert await failure_of_install(far) == phrase.code(host="far")


@pytest.mark.full
async def test_a_bundle_that_does_not_run_gives_way_to_a_wheel(far, near, bundle):
    write_program(bundle / "golutra-py", "exit 1")
    far.replace_pythons("exit 1")
    assert (await failure_of_install(far)).phrase is Phrase.INSTALL_NO_PYTHON


@pytest.mark.full
async def test_an_index_without_the_libraries_is_reported_in_pips_words(far, near):
    far.replace_pythons(f'exec {shlex.quote(sys._base_executable)} "$@"')
    far.add_to_profile("export PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1")
    code = await failure_of_install(far)
    assert code.phrase is Phrase.INSTALL_PIP_FAILED
    assert "anyio" in code.detail


async def test_a_full_disk_is_named(far, near, bundle):
    on_a_small_disk = f'mount -t tmpfs -o size=64k small "{far.program.parent}" && exec bash "$@"'
    write_program(shell := far.folder / "shell", f'exec unshare -rm sh -c {shlex.quote(on_a_small_disk)} sh "$@"')
    far.use_shell(shell)
    assert (await failure_of_install(far)).phrase is Phrase.INSTALL_DISK_FULL


def test_a_command_says_how_to_install_when_nobody_can_be_asked(far, near):
    far.program.unlink()
    refused = near.run("member", "list", "--workspace", far.place, check=False)
    assert (refused.returncode, refused.stderr.splitlines()[-1].endswith("golutra-py install far")) == (1, True)
    assert not folders(far)


@pytest.mark.full
def test_a_command_on_a_terminal_asks_and_goes_on_and_install_upgrades(far, near):
    far.program.unlink()
    far.give_an_index()

    def answer(words):
        command = [*near.command, "member", "add", "sam", "--cli", "shell", "--workspace", far.place]
        terminal, shown = PtyProcess.spawn(command, env=near.env), b""
        with contextlib.closing(terminal):
            while b"[y/N]" not in shown:
                shown += terminal.read()
            terminal.write(words)
            with contextlib.suppress(EOFError):
                while True:
                    shown += terminal.read()
            return terminal.wait(), shown.decode()

    assert (answer(b"\r")[0], folders(far)) == (1, [])
    code, shown = answer(b"y\r")
    assert (code, "Sending the program… 100%" in shown) == (0, True), shown
    assert far.world.member("sam")

    engine, upgrade = far.world.engine_process(), near.run("install", "far", "--json")
    assert json.loads(upgrade.stdout) == {"host": "far", "version": __version__}
    assert "golutra-py stop --workspace ssh://far" in upgrade.stderr
    assert (len(folders(far)), far.world.engine_process()) == (2, engine)
