#!/bin/sh
# Puts a Windows git and sh into FOLDER/bin for wine.sh. conda-forge has no native git, so Debian's source is built.
set -eu
GIT_VERSION=2.39.5
BASH_PACKAGE=m2-bash=5.2.037.2
here=$(cd "$(dirname "$0")" && pwd)
folder=$1

pins=$(cat "$0" "$here/wine-console.c" | cksum)
[ "$(cat "$folder/installed" 2>/dev/null)" != "$pins" ] || exit 0
"$here/../debian-packages.sh" gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev make xz-utils
rm -rf "$folder"
mkdir -p "$folder/bin" "$folder/work/lists/partial"
cd "$folder/work"

# The system's apt may list no sources, so one with lists of its own asks the same mirrors.
# shellcheck disable=SC2016
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' | sort -u >sources.list
own_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" "$@"
}
own_apt update
own_apt source --download-only git
tar -xf "git_$GIT_VERSION.orig.tar.xz" --strip-components 1

# mingw's headers have lower-case names.
sed -i -E 's/<(NTSecAPI|Psapi|tlHelp32)\.h>/\L&/' wrapper.c compat/win32/trace2_win32_process_info.c
# The first crashes on Wine's nameless pipes. The second loads libraries that triple the time of every start.
sed -i 's/-DDETECT_MSYS_TTY//; s/-fstack-protector-strong//' config.mak.uname
# So does user32, which git seldom calls.
printf '%s\n' 'LIBRARY user32.dll' EXPORTS DispatchMessageA MsgWaitForMultipleObjects PeekMessageA TranslateMessage >late.def
x86_64-w64-mingw32-dlltool --input-def late.def --output-delaylib late.a
echo 'EXTLIBS += late.a -ldelayimp' >config.mak
make --silent git.exe uname_S=MINGW uname_R=3 MSYSTEM=MINGW64 CFLAGS=-O0 LDFLAGS='-static -s' \
    CC=x86_64-w64-mingw32-gcc AR=x86_64-w64-mingw32-ar RC='x86_64-w64-mingw32-windres -O coff' \
    USE_LIBPCRE= NO_CURL=1 NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1 NO_OPENSSL=1
for name in git git-receive-pack git-upload-pack; do cp git.exe "$folder/bin/$name.exe"; done
cd "$folder"
rm -rf work

micromamba create --quiet --yes --prefix "$folder/msys" --platform win-64 --channel conda-forge "$BASH_PACKAGE"
mkdir -p msys/Library/tmp
printf '%s: files\n' passwd group >msys/Library/etc/nsswitch.conf # or it looks for a domain controller
# Under Wine it would begin all its output with a harmless warning.
LC_ALL=C sed -i 's/Cygwin WARNING:$/\x00ygwin WARNING:/' msys/Library/usr/bin/msys-2.0.dll
# Git's own `git-submodule` is a script that this sh cannot run. Like that, this one passes its words on to the helper.
cat >bin/git-submodule <<'END'
#!/usr/bin/python
import subprocess, sys
quiet = ["--quiet"] * (sys.argv[1] == "--quiet")
command, *rest = sys.argv[1 + len(quiet) :]
sys.exit(subprocess.call(["git", "submodule--helper", command, *quiet, *rest]))
END
x86_64-w64-mingw32-gcc -DPROGRAM="\"Z:$folder/msys/Library/usr/bin/sh.exe\"" -o bin/sh.exe "$here/wine-console.c"
echo "$pins" >installed
