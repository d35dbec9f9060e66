#!/bin/sh
# Usage: stand_alone.sh INCLUDE_FOLDER COMPILER LANGUAGE STANDARD HEADER...
set -eu
folder=$1 compiler=$2 language=$3 standard=$4
shift 4

for header in "$@"; do
    printf '#include <%s>\n#include <%s>\nint main(void) { return 0; }\n' "$header" "$header" |
        "$compiler" -x "$language" -std="$standard" -pedantic -Wall -Wextra -Werror \
            -fsyntax-only -I "$folder" -
done
