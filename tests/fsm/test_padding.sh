#!/bin/sh
# The macros of fsm.h let no padding into a frame, under each compiler, language and level of optimisation.
. tests/support/script.sh

warnings='-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror'

# check_frames COMPILER FLAGS...
check_frames() {
    command -v "$1" >/dev/null || skip "no $1"
    for level in -O0 -O1 -O2 -O3 -Os -Og; do
        quietly "$@" "$level" -Iinclude -c tests/fsm/padding/frames.c -o "$scratch/frames.o"
        # shellcheck disable=SC2086 # lists of flags
        quietly $CXX $SANITIZERS "$scratch/frames.o" "$BUILD/libgsys.a" -lm -ldl -pthread -o "$scratch/frames"
        "$scratch/frames" || fail "with $* $level"
    done
}

# shellcheck disable=SC2086 # a list of flags
strictly() {
    check_frames "$@" $warnings
}

gcc_lets_no_padding_into_a_frame() {
    strictly gcc -std=c99
    strictly g++ -x c++ -std=c++11
    strictly g++ -x c++ -std=c++20
}

clang_lets_no_padding_into_a_frame() {
    strictly clang -std=c99
    strictly clang++ -x c++ -std=c++11
    strictly clang++ -x c++ -std=c++20
}

a_compiler_that_cannot_clear_padding_zeroes_the_frame_first() {
    check_frames gcc -std=c99 -w -U__has_builtin -DWITHOUT_BUILTINS
}

a_handle_that_cannot_be_marked_does_not_compile() {
    for offset in 8 512; do
        printf '#include <gsys/fsm.h>\nstruct frame { char before[%s]; gsys_machine friend; };\n%s\n' "$offset" \
            'const uint64_t handles = GSYS_FSM_HANDLE(struct frame, friend);' >"$scratch/at$offset.c"
    done
    quietly "$CC" -Iinclude -fsyntax-only "$scratch/at8.c"
    refuses negative "$CC" -Iinclude -fsyntax-only "$scratch/at512.c"
}

run_tests gcc_lets_no_padding_into_a_frame clang_lets_no_padding_into_a_frame \
    a_compiler_that_cannot_clear_padding_zeroes_the_frame_first a_handle_that_cannot_be_marked_does_not_compile
