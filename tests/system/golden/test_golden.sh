#!/bin/sh
# The golden scenario gives the hashes in hashes.txt, however it is run. scripts/cross.sh tries other builds.
# With the argument `renew`, this writes that file instead.
. tests/support/script.sh

hashes=tests/system/golden/hashes.txt
golden=$BUILD/tests/system/golden/golden

mkdir -p "$(dirname "$golden")"
# shellcheck disable=SC2086 # these are lists of words
$CC -std=c11 -Wall -Werror $SANITIZERS -Iinclude tests/system/golden/*.c "$BUILD/libgsys.a" -lm -ldl -pthread \
    -o "$golden" || fail "the scenario does not build"

if [ "${1:-}" = renew ]; then
    printed=$("$golden") && echo "$printed" | tee "$hashes"
    exit
fi

gives_the_hashes() {
    "$golden" "$@" >"$scratch/printed"
    diff "$hashes" "$scratch/printed" ||
        fail "golden $* differs. If that is meant: make && tests/system/golden/test_golden.sh renew"
}

a_run_and_its_continuation_from_a_snapshot_give_the_golden_hash() {
    gives_the_hashes --save 1511 "$scratch/save"
    gives_the_hashes --load "$scratch/save" --portable --workers 3
}

the_portable_path_on_two_workers_gives_it() {
    gives_the_hashes --portable --workers 2
}

narrower_vectors_give_it() {
    gives_the_hashes --simd-128
    gives_the_hashes --simd-256 --workers 3
}

eight_workers_that_flush_to_zero_give_it() {
    gives_the_hashes --workers 8 --flush-to-zero
}

ticks_that_are_rolled_back_change_no_hash() {
    gives_the_hashes --roll-back
}

a_difference_shows_in_the_hash_of_its_module() {
    "$golden" --save 1899 "$scratch/save" >"$scratch/expected"
    sed '/^golden/d; s/ .*//' "$hashes" | while read -r module; do
        "$golden" --load "$scratch/save" --disturb "$module" >"$scratch/printed"
        same "$(diff "$scratch/expected" "$scratch/printed" | awk '/^>/ { printf "%s ", $2 }')" "$module golden "
    done
}

run_tests a_run_and_its_continuation_from_a_snapshot_give_the_golden_hash \
    the_portable_path_on_two_workers_gives_it narrower_vectors_give_it eight_workers_that_flush_to_zero_give_it \
    ticks_that_are_rolled_back_change_no_hash a_difference_shows_in_the_hash_of_its_module
