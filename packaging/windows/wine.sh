#!/bin/sh
# Runs the Windows build under Wine, on Debian with micromamba: tests, frozen app, installer and uninstaller.
#   wine.sh               all of that; a picture of the window is left in build/wine/window.png
#   wine.sh git [TEST...] the tests of git, undo and merges in wine-git-tests.txt, or else these
#   wine.sh self-test     `doctor --self-test`, which fails at the turn: no shell that a member can use runs in Wine 8
#   wine.sh ARGUMENT...   Windows Python with these arguments
set -eu
PYTHON_VERSION=3.13
QT_VERSION=6.8.3 # later releases need an icuuc.dll, which Wine 8 lacks
cd "$(dirname "$0")/../.."
tools=${WINE_TOOLS:-$PWD/.tools/wine}
git=

in_wine() {
    env -i PATH=/usr/bin:/bin HOME="$tools" LANG=C.UTF-8 WINEPREFIX="$tools/prefix" WINEDEBUG=-all \
        WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe,winemenubuilder.exe=" \
        WINEPATH="${git:+Z:$git/bin;}Z:$tools/python;Z:$tools/python/Library/bin" GOLUTRA_HOME='C:\golutra-home' \
        ${DISPLAY:+"DISPLAY=$DISPLAY"} ${XAUTHORITY:+"XAUTHORITY=$XAUTHORITY"} "$@"
}

# Windows Python cannot use a file as a standard stream under Wine, so it gets pipes.
python() {
    status=$(mktemp)
    : | { in_wine wine "$tools/python/python.exe" -X utf8 "$@" 2>&1 && echo 0 >"$status" || echo $? >"$status"; } | cat
    set -- "$(cat "$status")"
    rm "$status"
    return "$1"
}

set_up_tools() {
    rm -rf "$tools"
    micromamba create --quiet --yes --prefix "$tools/python" --platform win-64 --channel conda-forge \
        "python=$PYTHON_VERSION"
    sed -E "s/^(PySide6_Essentials|shiboken6)==.*/\1==$QT_VERSION/" constraints.txt >"$tools/constraints.txt"
    # pip would judge the markers by this system, so they are dropped, and what our libraries need on Windows is named.
    {
        python3 -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")'
        cat packaging/requirements.txt
        printf '%s\n' colorama pywin32 pytest pytest-asyncio pytest-qt pytest-timeout
    } | sed '/darwin\|!= .win32/d; s/;.*//' >"$tools/requirements.txt"
    python3 -m pip install --quiet --no-compile --no-warn-conflicts --target "$tools/python/Lib/site-packages" --platform win_amd64 \
        --python-version "$PYTHON_VERSION" --only-binary :all: -c "$tools/constraints.txt" -r "$tools/requirements.txt"
    # Wine 8 lacks the calls behind these two, and Python can do without.
    rm "$tools/python/DLLs/_wmi.pyd"
    echo 'import _winapi; del _winapi.CopyFile2' >"$tools/python/Lib/site-packages/wine.pth"
    # Qt aborts when it asks Wine 8 for the desktop's accent colour.
    printf '\n%s\n' 'from PySide6.QtGui import QGuiApplication' 'QGuiApplication.setDesktopSettingsAware(False)' \
        >>"$tools/python/Lib/site-packages/PySide6/__init__.py"
    in_wine wine winecfg -v win10
    # Extensions written in Rust import this one function, which Wine 8 has under its older name.
    printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n' >"$tools/random.def"
    x86_64-w64-mingw32-ld --shared --entry 0 "$tools/random.def" \
        -o "$tools/prefix/drive_c/windows/system32/bcryptprimitives.dll"
}

with_git() {
    git=$tools/git
    packaging/windows/wine-git.sh "$git"
    echo "Z:$PWD" >"$tools/python/Lib/site-packages/golutra_py.pth" # for an engine, which starts in another folder
}

packaging/debian-packages.sh wine wine64 nsis binutils-mingw-w64-x86-64 xvfb xauth
[ -n "${DISPLAY:-}" ] || exec xvfb-run --auto-servernum --server-args "-screen 0 1400x900x24" packaging/windows/wine.sh "$@"

pins="$PYTHON_VERSION $QT_VERSION $(cat constraints.txt packaging/requirements.txt | cksum)"
if [ "$(cat "$tools/installed" 2>/dev/null)" != "$pins" ]; then
    set_up_tools
    echo "$pins" >"$tools/installed"
fi

case ${1:-} in
git)
    shift
    with_git
    set -f # the names of tests have brackets
    # shellcheck disable=SC2046
    [ $# -gt 0 ] || set -- $(grep '^tests/' packaging/windows/wine-git-tests.txt)
    # shellcheck disable=SC2046
    python -u -m pytest -v -p no:cacheprovider -m 'not (agent_cli or full)' \
        $(grep '^--deselect=' packaging/windows/wine-git-tests.txt) "$@"
    exit
    ;;
self-test)
    with_git
    python -m golutra_py doctor --self-test
    exit
    ;;
?*)
    python "$@"
    exit
    ;;
esac
# Some tests' programs need standard handles, which Wine withholds in a ConPTY. The comparisons with xterm.js need Node,
# and one test of sleep needs a real CLI.
python -m pytest -q -p no:cacheprovider tests/terminal tests/agents \
    --ignore tests/agents/test_faults.py --ignore tests/agents/test_pause.py --ignore tests/agents/test_trial.py \
    --ignore tests/agents/test_stale_signal.py \
    -k 'not a_missing_session_id_costs and not matches_xterm_js and not just_before_a_sleep'
python -m PyInstaller --noconfirm --log-level WARN --distpath build/wine --workpath build/wine/work packaging/golutra-py.spec
python3 packaging/windows/build.py --frozen build/wine/golutra-py --work build/wine/work --output build/wine
python packaging/windows/check_installer.py build/wine --screenshot build/wine/window.png
