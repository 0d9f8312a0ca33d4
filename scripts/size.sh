#!/bin/sh
# Prints the code and data of each module, and the size of the stripped shared library. Run by `make size`.
set -eu
build=$1
shift

for module in "$@"; do
    size -t "$build/obj/src/$module"/*.o | awk -v name="$module" 'END { printf "%-12s %4.0f KB\n", name, $4 / 1024 }'
done
strip -o "$build/stripped.so" "$build/libgsys.so"
echo "libgsys.so   $(($(wc -c <"$build/stripped.so") / 1024)) KB, stripped"
