#!/bin/sh
# Makes a small real model, and installs llama.cpp's server unless there is one on the PATH.
# Usage: install-real-model.sh PYTHON FOLDER.
set -eu
mkdir -p "$2"
folder=$(cd "$2" && pwd)
if ! server=$(command -v llama-server); then
    if ! command -v micromamba >/dev/null; then
        echo "Install llama.cpp's llama-server, or micromamba, which then fetches it from conda-forge." >&2
        exit 1
    fi
    micromamba create -qy -p "$folder/llama.cpp" -c conda-forge 'llama.cpp=9222=cpu*'
    server=$folder/llama.cpp/bin/llama-server
fi
ln -sf "$server" "$folder/llama-server"
"$1" -m venv "$folder/converter"
"$folder/converter/bin/pip" install -q gguf==0.19.0 huggingface_hub==2.9.0 ml_dtypes==0.7.0 safetensors==0.8.0
"$folder/converter/bin/python" "$(dirname "$0")/small_model.py" "$folder/smol.gguf"
touch "$folder/installed"
