"""The parts that this machine does not use by itself: macOS's profile, and the filter for older kernels."""

import os
import socket
import subprocess

import pytest

from golutra_py.sandbox import bubblewrap, kernel, seatbelt
from golutra_py.sandbox.policy import Access, Policy
from golutra_py.sandbox.system import SYSTEM_RULES
from golutra_py.terminal.pty import Command
from tests.sandbox.workshop import listening

READING = "file-read-data file-read-xattr file-map-executable"


def test_the_seatbelt_profile_denies_by_default_and_puts_deeper_rules_last(tmp_path):
    project, temporary = tmp_path / "project", tmp_path / "tmp"
    git, keys, odd = project / ".git", project / "keys", tmp_path / 'a") (allow default'
    for folder in (git, keys, temporary, odd):
        folder.mkdir(parents=True)
    rules = {git: Access.READ, keys: Access.HIDDEN, project: Access.WRITE, temporary: Access.WRITE, odd: Access.READ}
    lines = seatbelt.profile(Policy(rules, vacant=(project / ".claude",)), temporary).splitlines()

    def place(verdict, operations, path):
        return lines.index(f'({verdict} {operations} (subpath "{path}"))')

    assert lines[:2] == ["(version 1)", "(deny default)"]
    opened = place("allow", "file-write*", project)
    assert all(opened < place("deny", "file-write*", path) for path in (git, keys, project / ".claude"))
    assert place("allow", READING, project) < place("deny", READING, keys)
    assert place("allow", READING, f'{tmp_path}/a\\") (allow default')
    assert f'(deny file-write-unlink (literal "{git}"))' in lines
    assert [line for line in lines if "network" in line and "subpath" in line] == [
        f'(allow network-bind network-inbound network-outbound (subpath "{temporary}"))'
    ]


def connects_when_confined(family, address):
    program = f"import socket; socket.socket(socket.{family}).connect({address!r})"
    with bubblewrap.confine(
        "bwrap", Policy(SYSTEM_RULES), Command(["/usr/bin/python3", "-c", program], "/", {})
    ) as one:
        assert one.restrict is None
        done = subprocess.run(one.argv, env=one.env, pass_fds=one.descriptors, capture_output=True, text=True)
    assert not done.returncode or "PermissionError" in done.stderr, done.stderr
    return not done.returncode


@pytest.mark.slow
def test_on_an_older_kernel_the_filter_closes_the_displays_abstract_socket(monkeypatch):
    monkeypatch.setattr(kernel, "scopes_sockets", lambda: False)
    with (
        listening(f"\0/tmp/.X11-unix/X{os.getpid():07}") as display,
        listening(f"\0a-test-server-{os.getpid():050}") as other,
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        assert not connects_when_confined("AF_UNIX", display)
        assert connects_when_confined("AF_UNIX", other)
        assert connects_when_confined("AF_INET", server.getsockname())
