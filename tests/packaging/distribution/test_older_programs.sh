#!/bin/sh
# Today's programs, as they were compiled, against a library in which every struct that may grow has grown.
# To that library all their descriptors and outputs are short, and all their arrays have an older stride.
# shellcheck disable=SC2046,SC2086 # lists of files
. tests/support/script.sh
. tests/packaging/distribution/archive.sh

later_release=$(mktemp -d)
trap 'rm -rf "$later_release"' EXIT
scratch=$later_release
unpack
(
    set -e
    cd "$unpacked"
    python3 tests/packaging/distribution/grow_structs.py
    # Static assertions remind a maintainer to version a serialized form. Nothing here is kept.
    quietly make BUILD=build CFLAGS="-O1 -w '-D_Static_assert(...)='" build/libgsys.a build/libgsys-sqlite.a
)

# relink NAME OBJECTS...
relink() {
    program=$scratch/$1
    shift
    $CXX "$@" "$BUILD/libcommon.a" "$unpacked/build/libgsys-sqlite.a" "$unpacked/build/libgsys.a" \
        -lcmocka -lsqlite3 -lzstd -lm -ldl -pthread -o "$program"
}

# The object files that make links into a test program.
objects_of_test() {
    make -n -o "$BUILD/flags" -o "$BUILD/members" -W "$BUILD/obj/$1.c.o" BUILD="$BUILD" "$BUILD/$1" |
        grep -- "-o $BUILD/$1\$" | grep -oE '[^ ]+\.o\b'
}

skirmish_plays_the_same() {
    contains "$unpacked/include/gsys/sleep.h" added_later
    relink skirmish "$BUILD"/obj/examples/skirmish/*.o
    "$BUILD/examples/skirmish" >"$scratch/expected"
    "$scratch/skirmish" | diff "$scratch/expected" -
}

the_tests_of_the_public_api_pass() {
    for source in $(find tests -name 'test_*.c' | sort); do
        # One that reaches into src/ shares private structs with the library, as no host does.
        if grep -q "src/" "$BUILD/obj/$source.d"; then continue; fi
        relink test $(objects_of_test "${source%.c}")
        quietly "$scratch/test"
        echo "$source" >>"$scratch/passed"
    done
    contains "$scratch/passed" tests/sleep
}

run_tests skirmish_plays_the_same the_tests_of_the_public_api_pass
