#!/bin/sh
# run_with.sh FOLDER "REQUIREMENT..." ARGUMENT...
# Runs Python in a virtual environment that has those packages. Exits with 77, for "skipped", if they
# cannot be installed.
folder=$1 requirements=$2
shift 2

if [ "$(cat "$folder/installed" 2> /dev/null)" != "$requirements" ]; then
    # shellcheck disable=SC2086
    if ! { python3 -m venv --clear "$folder" && "$folder/bin/pip" install -q --no-compile $requirements; }; then
        echo "Skipped: could not install $requirements"
        exit 77
    fi
    echo "$requirements" > "$folder/installed"
fi
exec "$folder/bin/python" "$@"
