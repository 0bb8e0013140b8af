"""Packs the frozen app as a .deb and a portable archive. Usage: python -m linux.installers APP_FOLDER OUTPUT_FOLDER"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import icons
from linux.libraries import binaries_in, debian_dependencies, glibc_floor, version_numbers

from golutra_py.frozen import OLDEST_GLIBC

DESKTOP_ENTRY = Path(__file__).with_name("golutra-py.desktop")
DEB_FILES = Path(__file__).with_name("deb")
# A terminal needs a font of fixed width.
OTHER_DEPENDENCIES = ["bubblewrap", "fonts-dejavu-core | fonts-liberation"]
LICENCES = "_internal/THIRD-PARTY-LICENCES.txt"
CONTROL = """\
Package: golutra-py
Version: {version}
Architecture: {architecture}
Maintainer: golutra-py maintainers
Installed-Size: {kibibytes}
Depends: {depends}
Recommends: git, openssh-client, xdg-utils, fonts-noto-color-emoji
Suggests: fonts-inter, fonts-noto-cjk, gnome-keyring
Section: devel
Priority: optional
Description: chat with a team of coding agents that run in real terminals
 Claude Code, Codex, Gemini CLI and others run as their interactive selves in
 background terminals, and their replies stream into one chat. Agents also get
 persistent shell sessions over MCP and HTTP.
"""


def build_deb(app: Path, version: str, output: Path) -> Path:
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
    package = output / f"golutra-py_{version}_{architecture}.deb"
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "root")

        def place(name: str) -> Path:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            return root / name

        shutil.copytree(app, place("usr/lib/golutra-py"), symlinks=True)
        place("usr/bin/golutra-py").symlink_to("../lib/golutra-py/golutra-py")
        shutil.copy(app / LICENCES, place("usr/share/doc/golutra-py/copyright"))
        shutil.copy(DESKTOP_ENTRY, place("usr/share/applications/golutra-py.desktop"))
        shutil.copy(DEB_FILES / "apparmor-profile", place("usr/share/golutra-py/apparmor-profile"))
        shutil.copy(icons.SOURCE, place("usr/share/icons/hicolor/scalable/apps/golutra-py.svg"))
        for size in icons.SIZES:
            place(f"usr/share/icons/hicolor/{size}x{size}/apps/golutra-py.png").write_bytes(icons.png(size))

        files = sorted(file for file in root.rglob("*") if file.is_file() and not file.is_symlink())
        sums = [f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.relative_to(root)}\n" for file in files]
        place("DEBIAN/md5sums").write_text("".join(sums))
        for name in ("postinst", "postrm", "triggers"):
            shutil.copy(DEB_FILES / name, place(f"DEBIAN/{name}"))
        place("DEBIAN/control").write_text(
            CONTROL.format(
                version=version,
                architecture=architecture,
                kibibytes=sum(file.stat().st_size for file in files) // 1024,
                depends=", ".join([*debian_dependencies(binaries_in(app)), *OTHER_DEPENDENCIES]),
            )
        )
        _open_to_all_users(root)
        subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, package], check=True)
    return package


def build_archive(app: Path, version: str, output: Path) -> Path:
    archive = output / f"golutra-py-{version}-linux-{platform.machine()}.tar.xz"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "golutra-py")
        shutil.copytree(app, folder, symlinks=True)
        shutil.copy(DESKTOP_ENTRY, folder)
        shutil.copy(icons.SOURCE, folder / "golutra-py.svg")
        (folder / Path(LICENCES).name).symlink_to(LICENCES)
        _open_to_all_users(folder)
        subprocess.run(
            ["tar", "--owner=0", "--group=0", "--sort=name", "-cJf", archive, "-C", scratch, folder.name],
            env=os.environ | {"XZ_OPT": "--threads=0"},
            check=True,
        )
    return archive


def _open_to_all_users(folder: Path) -> None:
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", folder], check=True)


def strip_debug_symbols(app: Path) -> None:
    """Those of Python and its extension modules are a quarter of the app. Qt has none."""
    files = [file for file in binaries_in(app) if file.name.startswith("libpython") or ".cpython-" in file.name]
    subprocess.run(["strip", "--strip-debug", *files], check=True)


def main(app: Path, output: Path) -> None:
    strip_debug_symbols(app)
    version = subprocess.check_output([app / "golutra-py", "--version"], text=True).split()[1]
    builders = [build_archive, build_deb] if shutil.which("dpkg-deb") else [build_archive]
    for file in [build(app, version, output) for build in builders]:
        print(f"{file}: {file.stat().st_size / 1e6:.1f} MB")
    floor = glibc_floor(binaries_in(app))
    print(f"Needs glibc {floor} or newer.")
    if version_numbers(floor) > OLDEST_GLIBC:
        message = "That is newer than the docs promise. Build releases on Debian 12, with micromamba."
        if os.environ.get("CI"):
            raise SystemExit(message)
        print(message, file=sys.stderr)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
