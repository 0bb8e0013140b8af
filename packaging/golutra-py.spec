# The one-folder app for Linux, macOS and Windows:
#   pyinstaller --noconfirm --distpath build/frozen --workpath build/pyinstaller packaging/golutra-py.spec
import os
import runpy
import subprocess
import sys
from importlib import metadata
from pathlib import Path

HERE = Path(SPECPATH)
ROOT = HERE.parent
sys.path.insert(0, str(HERE))

import notices

VERSION = runpy.run_path(str(ROOT / "golutra_py/__init__.py"))["__version__"]
ICONS = Path(workpath, "icons")
subprocess.run([sys.executable, HERE / "icons.py", ICONS], check=True)

# Of pywinpty, only Microsoft's ConPTY is used.
CONPTY = ("conpty.dll", "OpenConsole.exe") if sys.platform == "win32" else ()

# From these, the app makes a wheel of itself for a machine that the bundle does not fit.
WHEEL_PARTS = [(str(ROOT / name), "golutra_py") for name in ("pyproject.toml", "constraints.txt")] + [
    (str(file), str("golutra_py/source" / file.parent.relative_to(ROOT / "golutra_py")))
    for file in (ROOT / "golutra_py").rglob("*.py")
]

analysis = Analysis(
    [str(HERE / "start.py")],
    pathex=[str(ROOT)],
    hookspath=[str(HERE / "hooks")],
    binaries=[(str(metadata.distribution("pywinpty").locate_file(f"winpty/{name}")), "winpty") for name in CONPTY],
    datas=[(str(ROOT / "resources"), "golutra_py/resources"), *WHEEL_PARTS],
    hiddenimports=[f"golutra_py.cli.{file.stem}" for file in ROOT.glob("golutra_py/cli/[a-z]*.py")],
    # Optional imports of our libraries. readline is also under the GPL.
    excludes=["readline", "curses", "tkinter", "setuptools", "pkg_resources", "_distutils_hack", "pydoc_data",
              "mypy", "pytest", "rich", "PySide6.QtNetwork"],
)
analysis.datas = [entry for entry in analysis.datas if not entry[0].endswith(".qm") or "zh_CN" in entry[0]
                  or entry[0].startswith("golutra_py")]
if sys.platform == "linux":
    from linux.libraries import without_system_libraries

    analysis.binaries, analysis.datas = without_system_libraries(analysis.binaries, analysis.datas)

# Start-up hooks run before every command, an agent's hook included, and set variables that children would inherit.
# golutra_py/frozen.py does the part that is needed.
scripts = [entry for entry in analysis.scripts if not entry[0].startswith("pyi_rth_")]

licences = Path(workpath, "THIRD-PARTY-LICENCES.txt")
licences.write_text(notices.render(analysis.pure + analysis.binaries + analysis.datas, ROOT), "utf-8")
analysis.datas.append((licences.name, str(licences), "DATA"))

modules = PYZ(analysis.pure)


def executable(name, *, console):
    return EXE(
        modules,
        scripts,
        [("X utf8", None, "OPTION")],
        exclude_binaries=True,
        name=name,
        console=console,
        upx=False,
        icon=str(ICONS / "golutra-py.ico") if sys.platform == "win32" else None,
        codesign_identity=os.environ.get("MACOS_SIGNING_IDENTITY") or None,
        entitlements_file=str(HERE / "macos/entitlements.plist"),
    )


# On macOS a console executable would make a background-only app, and a windowed one still has standard streams.
executables = [executable("golutra-py", console=sys.platform != "darwin")]
if sys.platform == "win32":
    executables.append(executable("golutra-pyw", console=False))
folder = COLLECT(*executables, analysis.binaries, analysis.datas, name="golutra-py", upx=False)

if sys.platform == "darwin":
    from macos.info import IDENTIFIER, info_plist

    BUNDLE(
        folder,
        name="golutra-py.app",
        icon=str(ICONS / "golutra-py.icns"),
        bundle_identifier=IDENTIFIER,
        version=VERSION,
        info_plist=info_plist(VERSION),
    )
