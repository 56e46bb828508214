#!/bin/sh
# Creates .venv, or brings it up to date, with the versions in requirements.lock.
set -eu
cd "$(dirname "$0")/.."

if ! .venv/bin/python -c 'import pip' 2>/dev/null; then
    scripts/system-packages.sh python
    "$(scripts/find-python.sh)" -m venv --clear .venv
fi
echo "Installing Python packages into .venv"
install=".venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps"
$install --requirement requirements.lock
$install --no-build-isolation --editable .
