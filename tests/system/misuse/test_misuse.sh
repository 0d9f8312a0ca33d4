#!/bin/sh
# Every public function survives bad arguments, and a failure of each allocation. main.c says what is checked.
# With an argument, this tries only the functions whose names contain it.
. tests/support/script.sh

word=${1:-}

every_function_survives_bad_arguments_and_lack_of_memory() {
    tests/system/misuse/generate.py >"$scratch/calls.c"
    flags="-std=c11 -D_XOPEN_SOURCE=700 -DGSYS_ASSERTS=1 -Werror -Iinclude -Isrc -Itests -Itests/system/misuse"
    # shellcheck disable=SC2086 # these are lists of words
    $CC $flags -c "$scratch/calls.c" -o "$scratch/calls.o"
    # shellcheck disable=SC2086
    $CC $flags -g $SANITIZERS tests/system/misuse/*.c tests/system/town/*.c "$scratch/calls.o" \
        "$CHECKED/libgsys-sqlite.a" "$CHECKED/libgsys.a" -lsqlite3 -lzstd -lm -ldl -pthread -o "$scratch/misuse"
    cd "$scratch"
    ./misuse "$word"
}

run_tests every_function_survives_bad_arguments_and_lack_of_memory
