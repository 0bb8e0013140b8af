"""The parts of the build that need no build. `make package-test` tries the installers themselves."""

import importlib
import json
import os
import plistlib
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QLibraryInfo
from PySide6.QtGui import QImage

from golutra_py.frozen import OLDEST_GLIBC
from tests.rig.world import ROOT

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about the Linux bundle")


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return importlib.import_module


@linux_only
@pytest.mark.parametrize("own", [None, "", "/opt/mine"])
def test_the_users_library_path_comes_back(own, tmp_path):
    users = {"LANG": "C.UTF-8", "GOLUTRA_HOME": str(tmp_path), "QT_QPA_PLATFORM": "offscreen"}
    env = users | {"_PYI_ARCHIVE_FILE": "/app/golutra-py", "LD_LIBRARY_PATH": "/app/_internal"}
    if own is not None:
        env["LD_LIBRARY_PATH_ORIG"] = own
    script = (
        "import json, os; from golutra_py import frozen; frozen.leave_bundle();"
        "from golutra_py.gui.app.startup import start_qt; start_qt(); print(json.dumps(dict(os.environ)))"
    )
    left = json.loads(subprocess.check_output([sys.executable, "-c", script], env=env, cwd=ROOT))
    assert left == users | ({} if own is None else {"LD_LIBRARY_PATH": own})


@linux_only
def test_the_glibc_floor_of_the_pinned_qt_is_the_promised_one(load):
    libraries = load("linux.libraries")
    folder = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.LibrariesPath))
    qt = [folder / f"libQt6{module}.so.6" for module in ("Core", "Gui", "Widgets", "Svg")]
    floor = libraries.glibc_floor(qt)
    assert (2, 17) < libraries.version_numbers(floor) <= OLDEST_GLIBC
    assert libraries.debian_dependencies(qt)[0] == f"libc6 (>= {floor})"


def test_the_icon_files_hold_the_pictures_that_they_announce(load):
    icons = load("icons")
    ico = icons.ico()
    for index, size in enumerate(icons.SIZES):
        length, offset = struct.unpack_from("<2I", ico, 14 + 16 * index)
        assert QImage.fromData(ico[offset : offset + length]).width() == size

    icns, offset, sizes = icons.icns(), 8, {}
    assert struct.unpack_from(">4sI", icns) == (b"icns", len(icns))
    while offset < len(icns):
        kind, length = struct.unpack_from(">4sI", icns, offset)
        picture = QImage.fromData(icns[offset + 8 : offset + length])
        assert picture.pixelColor(picture.rect().center()).alpha() == 255
        sizes[kind], offset = picture.width(), offset + length
    assert sizes == icons.ICNS_SIZES


def test_the_mac_app_asks_for_the_newest_system_that_a_wheel_needs(load):
    wheels = [
        "Tag: py3-none-any",
        "Tag: cp313-cp313-macosx_10_13_x86_64\nTag: cp313-cp313-macosx_15_0_universal2",
        "Tag: cp310-abi3-macosx_14_0_universal2",
        "Tag: cp36-abi3-macosx_10_9_x86_64",
    ]
    assert load("macos.info").oldest_macos(wheels) == "14.0"
    entitlements = plistlib.loads((ROOT / "packaging/macos/entitlements.plist").read_bytes())
    assert (set(entitlements.values()), entitlements["com.apple.security.device.audio-input"]) == ({True}, True)


@pytest.mark.slow
def test_a_bundled_file_brings_its_licence_or_stops_the_build(load, tmp_path):
    notices = load("notices")
    text = notices.render([("pyte", load("pyte").__file__, "PYMODULE")], ROOT)
    assert "pyte 0.8.2" in text and "GNU LESSER GENERAL PUBLIC LICENSE" in text and "websockets" not in text

    stray = tmp_path / "libstray.so"
    stray.touch()
    with pytest.raises(SystemExit, match="licence is unknown"):
        notices.render([(stray.name, os.fspath(stray), "BINARY")], ROOT)
