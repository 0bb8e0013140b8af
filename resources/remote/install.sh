# Installs golutra-py under this user's home, from a gzipped tar archive on standard input.
# Usage: install.sh wheel NAME | install.sh bundle NAME EXECUTABLE
#
# Each install gets a folder of its own, and only the last step points the link `golutra-py` at it. So whatever fails,
# the old program still works, and an engine that runs keeps its files.
# golutra_py/client/remote/install.py reads the lines that begin with "golutra-py:"; they name phrases.
kind=$1 name=$2 executable=$3
program=$HOME/.local/share/golutra-py/program
part=$program/$name.part
umask 077
export LC_ALL=C

step() {
    echo "golutra-py: step $1"
}

fail() {
    printf 'golutra-py: failure %s\n%s\n' "$1" "$2"
    exit 1
}

# Usage: attempt FAILURE COMMAND...
attempt() {
    failure=$1
    shift
    output=$("$@" 2>&1) || fail "$failure" "$output"
}

find_python() {
    lacking=install_no_python
    for python in python3 python3.14 python3.13 python3.12 python3.11; do
        "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' </dev/null >/dev/null 2>&1 || continue
        "$python" -I -c 'import ensurepip, venv' </dev/null >/dev/null 2>&1 && return
        lacking=install_no_venv
    done
    fail $lacking
}

install_wheel() {
    step install_environment
    attempt install_failed "$python" -I -m venv "$part/venv"
    step install_libraries
    cd "$part" || exit
    attempt install_pip_failed venv/bin/python -I -m pip install --progress-bar off --no-input --no-user \
        --disable-pip-version-check --constraint constraints.txt ./*.whl
}

# The script names the folder, not the link, so that a process's command line tells which folder it needs.
write_start_script() {
    quoted=$(printf %s "$program/$name/$executable" | sed "s/'/'\\\\''/g")
    printf '#!/bin/sh\nexec %s %s "$@"\n' "'$quoted'" "$options" >"$part/start" && chmod +x "$part/start"
}

# The previous folder stays too: a command may be starting from it just now.
remove_unused_folders() {
    running=$(ps -A -ww -o args= 2>/dev/null) || return 0
    for folder in "$program"/version-*; do
        folder=${folder##*/}
        case "$name $previous $(readlink "$program/golutra-py") $running" in
        *"${folder%.part}"*) ;;
        *) rm -rf "${program:?}/$folder" ;;
        esac
    done
}

trap 'rm -rf "$part"' EXIT
trap 'exit 1' HUP INT TERM PIPE

options=
if [ "$kind" = wheel ]; then
    executable=venv/bin/python options='-I -m golutra_py'
    find_python
fi
attempt install_failed mkdir -p "$part"
attempt install_failed tar -xozf - -C "$part"
[ "$kind" = bundle ] || install_wheel

step install_checking
# shellcheck disable=SC2086
attempt install_does_not_run "$part/$executable" $options --help
attempt install_failed write_start_script

# If the client has left, this write fails and nothing is switched.
step install_finishing || exit
previous=$(readlink "$program/golutra-py")
attempt install_failed ln -s "$name/start" "$part/link"
attempt install_failed mv "$part" "$program/$name"
attempt install_failed mv -f "$program/$name/link" "$program/golutra-py"
remove_unused_folders
