#!/bin/sh
# Unpacks Debian's sshd in .tools/sshd for the tests, unless the system has one. Installing the package would start a
# service that lets others sign in to this machine.
set -eu
folder=$(cd "$(dirname "$0")/../.." && pwd)/.tools/sshd
if [ -x /usr/sbin/sshd ] || [ -x "$folder/usr/sbin/sshd" ] || ! command -v dpkg-deb >/dev/null; then exit 0; fi
mkdir -p "$folder"
cd "$folder"
if ! apt-get download -qq openssh-server; then  # the lists of packages are missing or old
    if [ "$(id -u)" = 0 ]; then apt-get update -qq; elif [ -n "${CI:-}" ]; then sudo apt-get update -qq; fi
    apt-get download -qq openssh-server
fi
dpkg-deb --extract openssh-server_*.deb .
rm openssh-server_*.deb
