#!/bin/sh
# Installs Aider, which one test runs from its example file, in a virtual environment of its own.
# Usage: install-aider.sh PYTHON FOLDER. Aider needs Python 3.10 to 3.12.
set -eu
"$1" -m venv "$2"
"$2/bin/pip" install -q aider-chat==0.86.2
touch "$2/installed"
