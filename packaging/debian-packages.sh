#!/bin/sh
# Makes sure that the Debian packages for `run` or `test` are there: installs them as root or in CI,
# and otherwise prints the command. Does nothing on other systems. `run` goes on without bubblewrap.
set -eu
run="libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4
     libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xinerama0 fonts-dejavu-core"
test="$run bubblewrap xvfb xauth xdotool iproute2 util-linux procps git less vim tmux zsh fish binutils
      openssh-client libwrap0 gh chromium nginx-light openssl
      fonts-inter fonts-noto-cjk fonts-noto-color-emoji"

command -v dpkg-query >/dev/null || exit 0
case "$1" in run) wanted="$run bubblewrap" ;; test) wanted=$test ;; *) wanted=$* ;; esac
python3 -c 'import ensurepip' 2>/dev/null || wanted="$wanted python3-venv"

# Virtual names count too: newer releases provide libglib2.0-0 under another name.
present=$(dpkg-query -W -f '${db:Status-Abbrev} ${Package}, ${Provides}\n' | sed -n 's/^ii *//p' | tr ',' '\n' | awk '{print $1}')
missing=
for package in $wanted; do
    echo "$present" | grep -qxF "$package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0
if [ "$1" = run ] && [ "$missing" = " bubblewrap" ]; then
    echo "Agents' code can be confined only with bubblewrap. Install it with: sudo apt-get install bubblewrap" >&2
    exit 0
fi

if [ "$(id -u)" = 0 ]; then
    sudo=
elif [ -n "${CI:-}" ]; then
    sudo=sudo
else
    echo "Some system packages are missing. Install them with:" >&2
    echo "  sudo apt-get install$missing" >&2
    exit 1
fi
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
