#!/bin/sh
# Prints how much a stripped program grows when it calls every public function of one module, and links the static
# libraries with --gc-sections. That includes what the module needs of the others. Run by `make size`.
set -eu
build=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The code and data, in bytes, of a program that uses the functions named in $scratch/used.
program_size() {
    # shellcheck disable=SC2046 # a list of libraries
    echo 'int main(void) { return 0; }' | $CC -x c - -x none "@$scratch/used" -s -Wl,--gc-sections -Wl,--as-needed \
        $([ ! -e "$build/libgsys-sqlite.a" ] || echo "$build/libgsys-sqlite.a -lsqlite3 -lzstd") \
        "$build/libgsys.a" -lm -ldl -pthread -o "$scratch/program"
    size "$scratch/program" | awk 'END { print $1 + $2 }'
}

: >"$scratch/used"
empty=$(program_size)
for module in "$@"; do
    find "src/$module" -name '*.c' | sed "s|.*|$build/obj/&.o|" | xargs readelf -sW |
        awk '$4 == "FUNC" && $5 == "GLOBAL" && $6 == "DEFAULT" { print "-u " $8 }' >"$scratch/used"
    printf '%-12s %4d KB\n' "$module" $((($(program_size) - empty + 512) / 1024))
done
strip -o "$scratch/libgsys.so" "$build/libgsys.so"
printf '%-12s %4d KB, stripped\n' libgsys.so $(($(wc -c <"$scratch/libgsys.so") / 1024))
