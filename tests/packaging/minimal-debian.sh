#!/bin/sh
# Installs the .deb in a Debian that has only its dependencies, git and ssh, smoke-tests it as an ordinary user, and removes it.
# Usage, as root: minimal-debian.sh PACKAGE [RELEASE]
set -eu
package=$(realpath "$1")
release=${2:-bookworm}
cd "$(dirname "$0")/../.."
base=$PWD/.tools/debian-$release.tar
user=$(id -u nobody) # the keyring's bus runs outside, and admits only a user that it knows
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"
root=$work/root

if [ -f "$base" ]; then
    mkdir "$root" && tar -xf "$base" -C "$root"
else
    unshare --mount debootstrap --variant=minbase "$release" "$root" >/dev/null
    rm "$root"/var/cache/apt/archives/*.deb
    tar -cf "$base.new" -C "$root" . && mv "$base.new" "$base"
fi
inside() { env DEBIAN_FRONTEND=noninteractive LC_ALL=C chroot "$root" "$@"; }
apt_get() { inside apt-get -qq -y "$@" >"$work/apt.log" 2>&1 || { cat "$work/apt.log" >&2 && false; }; }
cp -L /etc/resolv.conf "$root/etc/"
cp "$package" "$root/golutra-py.deb"
inside useradd --create-home --non-unique --uid "$user" ann 2>/dev/null
apt_get update
apt_get install --no-install-recommends /golutra-py.deb
test -z "$(inside dpkg --verify golutra-py)"
inside golutra-py --version >/dev/null
inside bwrap --version >/dev/null
test ! -e "$root/etc/apparmor.d/golutra-py" # there is no AppArmor to read it
apt_get install --no-install-recommends git openssh-client ca-certificates # the last one for Copilot CLI
test ! -e "$root/usr/bin/python3"

# The smoke test stays outside, and takes this for the app. Its throw-away home is at the same path on both sides.
mkdir "$work/shared"
cat >"$work/golutra-py" <<SCRIPT
#!/bin/sh
chown -hR $user "$work/shared"/smoke* "$work/shared"/far*/key 2>/dev/null
chmod 755 "$work/shared"/far* 2>/dev/null
exec $(command -v chroot) --userspec=$user "$root" env --chdir="\$PWD" /usr/bin/golutra-py "\$@"
SCRIPT
chmod +x "$work/golutra-py"
clis=$(realpath "${GOLUTRA_TEST_CLIS:-.tools/clis}")
# The mounts are private to this command, and end with it.
# shellcheck disable=SC2016
TMPDIR=$work/shared GOLUTRA_TEST_CLIS=$clis unshare --mount sh -ec '
    for folder in /dev /proc "$TMPDIR" "$GOLUTRA_TEST_CLIS"; do
        mkdir -p "$0$folder" && mount --rbind "$folder" "$0$folder"
    done
    exec "$@"' "$root" \
    tests/rig/loopback-only .venv/bin/python -m tests.packaging.smoke "$work/golutra-py" build/smoke/deb

echo "== Removing it"
# shellcheck disable=SC2016
unshare --mount --net sh -ec 'ip link set lo up; mount --rbind /dev "$0/dev"; mount --rbind /proc "$0/proc"; exec "$@"' \
    "$root" chroot --userspec="$user" "$root" env -i HOME=/home/ann PATH=/usr/bin:/bin \
    sh -ec 'cd; trap "golutra-py stop" EXIT; golutra-py send "#general" "Keep this."' >/dev/null
home_contents() { find "$root/home/ann" -type f -exec cksum {} + | sort; }
before=$(home_contents)
apt_get purge golutra-py
test -z "$(find "$root/usr" -name 'golutra-py*')"
test "$(home_contents)" = "$before"
grep -qr "Keep this." "$root/home/ann/.local/share/golutra-py"
echo "The app is gone, and the user's data is as it was."
