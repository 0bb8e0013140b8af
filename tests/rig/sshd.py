"""Another machine: a real sshd on loopback, with a user, a home and a data folder of its own."""

import contextlib
import os
import queue
import shlex
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from golutra_py.client.remote.machine import PROGRAM
from tests.rig.world import ROOT, World, require_isolation, wait_for

PASSWORD = "open sesame"
PASSPHRASE = "a long phrase"
_PASSWORD_HASH = "$5$golutra$TO0LV4j6/pVXDaDj82K1GNr6BT89lkLymoJqd37MQZ1"
_PYTHONS = ("python3", "python3.11", "python3.12", "python3.13", "python3.14")
_UNPACKED = ROOT / ".tools/sshd"
# The accounts are replaced in a mount namespace. sshd then runs as their one user, so it needs no real root.
_AS_FAR_USER = """
for file in passwd group shadow; do mount --bind "$0/$file" /etc/$file || exit; done
[ ! -d "$0/hidden" ] || mount --bind "$0/hidden" "$0/user" || exit
mount -t devpts -o newinstance,ptmxmode=666 devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx
exec unshare --map-user=1000 --map-group=1000 "$@"
"""


class Link:
    """A TCP relay in front of sshd. `delay` is the seconds that it adds in each direction."""

    def __init__(self, target_port):
        self.delay = 0
        self.connections = 0  # how many were let through
        self.refusals = 0  # and how many were not
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = []
        self._is_down = False
        self._outward, self._homeward = threading.Event(), threading.Event()  # set while bytes flow that way
        self.restore()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """End every connection. New ones work."""
        sockets, self._sockets = self._sockets, []
        for end in sockets:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def down(self):
        """End every connection, and each new one at once, until `restore`."""
        self._is_down = True
        self.cut()

    def stall(self):
        """Hold all bytes back without a sign, until `restore`."""
        self._outward.clear()
        self.hold_answers()

    def hold_answers(self):
        """Hold back only what the far side sends, until `restore`."""
        self._homeward.clear()

    def restore(self):
        self._is_down = False
        self._outward.set()
        self._homeward.set()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()
        self.restore()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                threading.Thread(target=self._join, args=(near,), daemon=True).start()

    def _join(self, near):
        with near, contextlib.suppress(OSError):
            if self._is_down:
                self.refusals += 1
                return
            with socket.create_connection(self._target) as far:
                self.connections += 1
                self._sockets += [near, far]
                threads = []
                for source, target, flowing in ((near, far, self._outward), (far, near, self._homeward)):
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    under_way = queue.Queue(256)
                    threads.append(threading.Thread(target=self._receive, args=(source, under_way), daemon=True))
                    threads.append(
                        threading.Thread(target=self._deliver, args=(target, under_way, flowing), daemon=True)
                    )
                for thread in threads:
                    thread.start()
                for thread in threads:
                    thread.join()

    def _receive(self, source, under_way):
        with contextlib.suppress(OSError):
            while chunk := source.recv(2**16):
                under_way.put((time.monotonic() + self.delay, chunk))
        under_way.put(None)

    def _deliver(self, target, under_way, flowing):
        for due, chunk in iter(under_way.get, None):
            time.sleep(max(0, due - time.monotonic()))
            flowing.wait()
            with contextlib.suppress(OSError):
                target.sendall(chunk)
        flowing.wait()
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


class Sshd:
    """The machine `host`, whose user is `world`. A near user reaches it once `introduce` has given them its `ssh`.

    `sign_in` is "key", "passphrase" or "password". `settings` are further lines of sshd's configuration.
    Other options go to the `World`.
    """

    def __init__(
        self, folder, *, host="far", agents=False, installed=True, shell="bash", sign_in="key", settings="", **world
    ):
        if sys.platform != "linux":
            pytest.skip("The far machine is made of Linux namespaces.")
        require_isolation()
        self.folder, self.host = Path(folder).resolve(), host
        self.world = World(self.folder / "user", agents=agents, **world)
        self.known_hosts = self.folder / "known_hosts"
        self.program = self.world.home / PROGRAM
        self._settings = settings
        self._reserved = socket.socket()  # keeps the port for sshd, which may bind it too
        self._reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reserved.bind(("127.0.0.1", 0))
        self._port = self._reserved.getsockname()[1]
        self.link = Link(self._port)
        self._make_key("host_key")
        self._make_key("key")
        shutil.copy(self.folder / "key", self.folder / "locked_key")
        _keygen("-p", "-a", "1", "-P", "", "-N", PASSPHRASE, "-f", self.folder / "locked_key")
        self.trust_host_key()
        self.configure(sign_in=sign_in)
        self.use_shell(shell)
        self._write_profiles()
        if installed:
            self.install()

    def __enter__(self):
        self._start()
        return self

    def __exit__(self, *_):
        self.link.close()
        self._stop()
        self._reserved.close()
        self.world.__exit__()

    @property
    def place(self):
        """The far project, as `--workspace` takes it."""
        return f"ssh://{self.host}{self.world.project}"

    @property
    def log(self):
        return (self.folder / "sshd.log").read_text()

    def introduce(self, near):
        """Put an `ssh` on the near user's PATH that knows this host, and those introduced before. Return the user."""
        folder = near.home / ".ssh"
        (folder / "bin").mkdir(parents=True, exist_ok=True)
        with (folder / "config").open("a") as config:
            config.write(f'Include "{self.folder}/ssh_config"\n')
        # ssh finds ~/.ssh through the account, whatever HOME says.
        real = shutil.which("ssh", path=os.defpath)
        write_program(folder / "bin/ssh", f'exec {real} -F {shlex.quote(str(folder / "config"))} "$@"')
        if str(folder / "bin") not in near.env["PATH"]:
            near.env["PATH"] = f"{folder / 'bin'}:{near.env['PATH']}"
        return near

    def configure(self, *lines, sign_in="key"):
        """Write the near user's ssh configuration for this host. `lines` win over the rest."""
        key = {"key": "key", "passphrase": "locked_key", "password": "no_key"}[sign_in]
        usual = [
            *("HostName 127.0.0.1", f"Port {self.link.port}", "User ann", "IdentitiesOnly yes", "IdentityAgent none"),
            *(f'IdentityFile "{self.folder / key}"', f'UserKnownHostsFile "{self.known_hosts}"'),
            *("GlobalKnownHostsFile /dev/null", "KexAlgorithms curve25519-sha256"),
        ]
        (self.folder / "ssh_config").write_text("\n  ".join([f"Host {self.host}", *lines, *usual]) + "\n")

    def install(self):
        """Make this checkout the far program."""
        write_program(self.program, f'exec {shlex.join(self.world.command)} "$@"')

    def add_to_profile(self, line):
        with (self.world.home / ".profile").open("a") as profile:
            profile.write(f"{line}\n")

    def replace_pythons(self, script):
        for name in _PYTHONS:
            write_program(self.world.home / "bin" / name, script)
        self.add_to_profile('PATH="$HOME/bin:$PATH"')

    def give_an_index(self):
        """Give the far user a Python, and a pip that reads the folder of wheels which `make test-setup` fills."""
        self.replace_pythons(f'exec {shlex.quote(sys._base_executable)} "$@"')
        wheels = (ROOT / ".tools/wheels").as_uri()
        self.add_to_profile(f"export PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1 PIP_FIND_LINKS={wheels}")

    def use_shell(self, name):
        shell = shutil.which(name, path=os.defpath)
        (self.folder / "passwd").write_text(f"ann:x:1000:1000::{self.world.home}:{shell}\n")
        (self.folder / "group").write_text("ann:x:1000:\n")
        (self.folder / "shadow").write_text(f"ann:{_PASSWORD_HASH}:20000::::::\n")

    def trust_host_key(self):
        self.known_hosts.write_text(f"[127.0.0.1]:{self.link.port} {(self.folder / 'host_key.pub').read_text()}")

    def change_host_key(self):
        self._stop()
        self._make_key("host_key")
        self._start()

    def hide(self):
        """Make the far user's paths exist only behind sshd. Call it before the far engine starts."""
        self._stop()
        (self.folder / "user").rename(self.folder / "hidden")
        (self.folder / "user").mkdir()
        self.world.home, self.world.data = self.on_disk(self.world.home), self.on_disk(self.world.data)
        self.world.env["GOLUTRA_HOME"] = str(self.world.data)
        self._start()

    def on_disk(self, path):
        """Where a test finds a far path after `hide`."""
        return self.folder / "hidden" / Path(path).relative_to(self.folder / "user")

    def sessions(self):
        """The processes that sshd runs for its connections."""
        return psutil.Process(self._sshd.pid).children(recursive=True)

    def _make_key(self, name):
        (self.folder / name).unlink(missing_ok=True)
        _keygen("-t", "ed25519", "-N", "", "-C", name, "-f", self.folder / name)

    def _write_profiles(self):
        """Only a login shell knows this user's variables, and every shell prints a greeting."""
        variables = {name: value for name, value in self.world.env.items() if name not in ("SHELL", "TERM")}
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
        greeting = "printf 'Welcome, with no line end'\n"
        files = {".profile": exports, ".zprofile": exports, ".bashrc": greeting, ".zshenv": greeting, ".zshrc": ""}
        files[".config/fish/config.fish"] = f"{greeting}if status is-login\n{exports}end\n"
        (self.world.home / ".local/share/fish/generated_completions").mkdir(parents=True)  # or fish makes them
        for name, content in files.items():
            (self.world.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.world.home / name).write_text(content)

    def _start(self):
        (self.folder / "sshd_config").write_text(
            f"""{self._settings}
            ListenAddress 127.0.0.1:{self._port}
            HostKey "{self.folder}/host_key"
            AuthorizedKeysFile "{self.folder}/key.pub"
            PidFile none
            StrictModes no
            UsePAM no
            KbdInteractiveAuthentication no
            AcceptEnv *
            MaxStartups 100
            {_settings_of_newer_sshd()}
            """
        )
        log = self.folder / "sshd.log"
        log.touch()
        starts = self.log.count("Server listening")
        sshd = [_sshd(), "-D", "-f", self.folder / "sshd_config", "-E", log]
        self._sshd = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", _AS_FAR_USER, self.folder, *sshd],
            env={"PATH": os.defpath},
            stdin=subprocess.DEVNULL,
        )
        wait_for(lambda: self.log.count("Server listening") > starts or self._sshd.poll() is not None, "sshd")
        assert self._sshd.poll() is None, self.log

    def _stop(self):
        self._sshd.terminate()
        self._sshd.wait()


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def _keygen(*arguments):
    subprocess.run(["ssh-keygen", "-q", *arguments], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


def _sshd():
    found = shutil.which("sshd", path=f"{_UNPACKED}/usr/sbin:/usr/sbin")
    assert found, "There is no sshd. Run tests/rig/sshd.sh."
    return found


def _settings_of_newer_sshd():
    """From OpenSSH 9.8, sshd is several programs, and shuts out an address that fails to sign in."""
    programs = Path(_sshd()).parents[1] / "lib/openssh"
    helpers = {"SshdSessionPath": programs / "sshd-session", "SshdAuthPath": programs / "sshd-auth"}
    lines = [f'{setting} "{path}"' for setting, path in helpers.items() if path.exists()]
    return "\n".join([*lines, "PerSourcePenalties no"]) if lines else ""


@pytest.fixture
def far(own_engine, tmp_path):
    """The machine `far`, with this checkout installed and no agent CLI."""
    with Sshd(tmp_path / "far") as far:
        yield far


@pytest.fixture
def far_with_agents(agent_clis, tmp_path):
    """The machine `far`, with every agent CLI signed in to its own scripted model."""
    with Sshd(tmp_path / "far", agents=True) as far:
        yield far


@pytest.fixture
def near(far, tmp_path, become):
    """A user who can reach `far`, and whom this process has become."""
    with World(tmp_path / "near", agents=False) as near:
        become(far.introduce(near))
        yield near
