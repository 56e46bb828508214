#!/bin/sh
# Prints the first Python that is new enough and can make a virtual environment. Fails if there is none.
# The system's own comes first: distributions optimise theirs, and pyenv's default build is a quarter slower.
for python in ${PYTHON:-/usr/bin/python3 python3 python3.14 python3.13 python3.12 python3.11}; do
    if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        exec echo "$python"
    fi
done
exit 1
