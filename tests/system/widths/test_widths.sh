#!/bin/sh
# Every vector width of this processor gives the bits of plain C. scripts/cross.sh tries other processors.
. tests/support/script.sh

every_width_gives_the_bits_of_plain_c() {
    # shellcheck disable=SC2086 # these are lists of words
    $CC -std=c11 -O1 -Wall -Werror -ffp-contract=off $SANITIZERS -Iinclude -Isrc tests/system/widths/*.c \
        "$BUILD/libgsys.a" -lm -ldl -pthread -o "$scratch/widths"
    "$scratch/widths"
}

run_tests every_width_gives_the_bits_of_plain_c
