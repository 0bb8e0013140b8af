"""Folders and ssh:// addresses."""

import pytest

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.places import Destination, Place


@pytest.mark.parametrize(
    ("text", "host", "path"),
    [
        ("project", None, "project"),
        ("./ssh://odd", None, "./ssh://odd"),
        ("ssh://box/", "box", "/"),
        ("ssh://ann@box.example:2222/srv/app", "ann@box.example:2222", "/srv/app"),
        ("ssh://[::1]:22/srv", "[::1]:22", "/srv"),
        ("ssh://box/~", "box", "~"),
        ("ssh://box/~/app", "box", "~/app"),
        ("ssh://box/~bob/app", "box", "/~bob/app"),
        ('ssh://box/-a b/it\'s "$(x)"/100%20#?@:', "box", '/-a b/it\'s "$(x)"/100%20#?@:'),
    ],
)
def test_a_place_is_written_as_it_was_read(text, host, path):
    assert Place.parse(text) == Place(host, path)
    assert str(Place(host, path)) == text


def test_a_host_alone_means_its_home_folder():
    assert Place.parse("SSH://box") == Place("box", "~")


@pytest.mark.parametrize(
    ("host", "parts"),
    [
        ("box", (None, "box", None)),
        ("ann@corp.example@box:22", ("ann@corp.example", "box", 22)),
        ("CORP\\Ann Lee@box", ("CORP\\Ann Lee", "box", None)),
        ("[fe80::1%eth0]", (None, "fe80::1%eth0", None)),
    ],
)
def test_the_parts_of_a_host(host, parts):
    assert Destination.parse(host) == parts


@pytest.mark.parametrize(
    "host",
    [
        *("", "-oProxyCommand=x", "-l@box", "ann@-box", "a b", "it's", 'a"b', "$(x)", "a`x`@box", "a;b", "box\n"),
        *("@box", "ann@", "box:", "box:0", "box:65536", "box:ssh", "::1", "ann:secret@box"),
    ],
)
def test_what_ssh_or_a_shell_could_misread_is_no_host(host):
    with pytest.raises(RefusedError, match="cannot be a host"):
        Place.parse(f"ssh://{host}/app")
