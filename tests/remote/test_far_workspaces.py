"""The client's list of far workspaces."""

import pytest

from golutra_py.client.far_workspaces import far_workspaces, forget, remember
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.places import Place

FIRST, SECOND = Place("ann@box:2222", "/srv/it's 项目"), Place("box", "/srv/api")


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLUTRA_HOME", str(tmp_path))
    return tmp_path / "far-workspaces.json"


def test_places_keep_their_order_also_through_an_editor(file):
    for place in (FIRST, Place(None, "/here"), SECOND, FIRST):
        remember(place)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert far_workspaces() == [FIRST, SECOND]
    forget(FIRST)
    assert far_workspaces() == [SECOND]


@pytest.mark.parametrize(
    "text", ["{", '{"format": 2, "workspaces": []}', '{"format": 1, "workspaces": [{"host": "-oX", "path": "/"}]}']
)
def test_a_file_that_is_broken_or_newer_is_named_and_left_alone(file, text):
    file.write_text(text)
    with pytest.raises(RefusedError, match=r"far-workspaces\.json"):
        remember(FIRST)
    assert file.read_text() == text
