#!/bin/sh
# Creates .venv with the Python that is named, or with a newer one on PATH if that is too old.
set -eu
. infra/apt.sh

for python in "$1" python3.13 python3.12 python3.11 ""; do
    if [ -z "$python" ]; then
        echo "Affray needs Python 3.11 or later. Install one, or name it: make PYTHON=/path/to/python" >&2
        exit 1
    fi
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
done

# Debian and Ubuntu ship Python without the part that puts pip in a virtual environment.
if ! "$python" -c 'import ensurepip' 2>/dev/null; then
    package=$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')
    if ! apt_install "$package"; then
        echo "This Python cannot make a virtual environment. Run: sudo apt install $package" >&2
        exit 1
    fi
fi
"$python" -m venv .venv
