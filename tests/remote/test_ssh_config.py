import pytest

from golutra_py.client.remote.ssh_config import configured_hosts


@pytest.fixture
def ssh_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "[home]"))
    (folder := tmp_path / "[home]/.ssh").mkdir(parents=True)
    return folder


@pytest.mark.parametrize(
    ("content", "hosts"),
    [
        (b"Host one\n  HostName 10.0.0.1\n  HostKeyAlias alias\n\nHost two three\n", ["one", "two", "three"]),
        (b"\xef\xbb\xbfHOST One\r\n\r\n\thost\ttwo \r\n", ["One", "two"]),
        (b"Host=one\nHost = two\nHost= three\nHost =four", ["one", "two", "three", "four"]),
        (b"Host *\nHost *.example !bad web? good\nMatch host other\n", ["good"]),
        (b"# Host hidden\nHost one # two\nHost a#b\n", ["one", "a#b"]),
        (b'Host "one" \'two\' ""\nHost\nHost one\n', ["one", "two"]),
        (b"# caf\xe9\nHost one\nHost \x1b[31m\n", ["one"]),
    ],
)
def test_hosts_are_found_however_the_file_was_saved(ssh_folder, content, hosts):
    (ssh_folder / "config").write_bytes(content)
    assert configured_hosts() == hosts


def test_included_files_are_read_in_place(ssh_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    (ssh_folder / "config.d/folder").mkdir(parents=True)
    (ssh_folder / "config.d/b").write_text("Host b\nInclude nested")
    (ssh_folder / "config.d/a").write_text("Host a\nInclude config")
    (ssh_folder / "nested").write_text("Host nested")
    (tmp_path / "with space").write_text("Host absolute")
    (tmp_path / "at-home").write_text("Host home")
    (ssh_folder / "config").write_text(
        f'Host first\ninclude config.d/* ~nobody-here/x "{tmp_path / "with space"}"\nInclude=~/at-home\nHost last'
    )
    assert configured_hosts(ssh_folder / "config") == ["first", "a", "b", "nested", "absolute", "home", "last"]


def test_no_configuration_means_no_hosts(ssh_folder):
    assert configured_hosts() == []
