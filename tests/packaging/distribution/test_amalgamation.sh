#!/bin/sh
# gsys.c and gsys.h, copied out of the project and built with a host's own flags.
# shellcheck disable=SC2086 # flags are lists of words
. tests/support/script.sh

project=$PWD
only_sort='-DGSYS_NO_INDEX -DGSYS_NO_UTILITY -DGSYS_NO_FSM -DGSYS_NO_GRID -DGSYS_NO_SLEEP -DGSYS_NO_BUS -DGSYS_NO_TRACE'

enter_copy() {
    cp -R "$BUILD/amalgamation" "$scratch/gsys"
    cd "$scratch"
}

need_fma() {
    grep -qw fma /proc/cpuinfo || skip "this processor has no FMA"
}

# GCC fuses multiply-adds from -O2 wherever it may.
it_gives_the_golden_hash_on_a_processor_with_fma() {
    need_fma
    enter_copy
    gcc -O2 -march=native -Wall -Wextra -Werror -c gsys/gsys.c
    gcc -I. "$project"/tests/system/golden/*.c gsys.o -lm -ldl -pthread -o golden
    ./golden --workers 2 | diff "$project/tests/system/golden/hashes.txt" -
}

clangs_defaults_give_exact_results_and_its_forced_fusing_is_refused() {
    need_fma
    enter_copy
    clang -O1 -march=native $only_sort -I. "$project/tests/packaging/distribution/game/main.c" gsys/gsys.c -lm -o game 2>log ||
        fail "$(cat log)"
    same "$(./game)" '3 1 0 2'
    cat >fused.c <<'END'
#include <gsys/gsys.h>
#include <stdio.h>
static void say(void *user, uint32_t level, const char *message) { fputs(message, stderr); }
int main(void) {
    gsys_blob *blob;
    gsys_host host = {sizeof host, .log = say};
    return gsys_blob_create(&(gsys_blob_desc){sizeof(gsys_blob_desc), .host = &host}, &blob) != GSYS_OK;
}
END
    clang -O1 -march=native -ffp-contract=fast $only_sort -DGSYS_NO_SORT -I. fused.c gsys/gsys.c -lm -o fused
    refuses 'fused multiply-adds' ./fused
    refuses 'fast-math' gcc -ffast-math -fsyntax-only gsys/gsys.c
}

a_module_that_is_left_out_also_leaves_out_those_that_need_it() {
    enter_copy
    gcc -std=c11 -DGSYS_NO_BUS -DGSYS_NO_GRID -DGSYS_NO_UTILITY -c gsys/gsys.c
    nm -g --defined-only -j gsys.o >defined
    same "$(grep -v '^gsys_' defined)" ''
    same "$(grep -E '^gsys_(bus|trigger|encounter|grid|paths|utility)_' defined)" ''
    contains defined gsys_sleep_update
    gcc -shared -fPIC -DGSYS_NO_INDEX -DGSYS_NO_FSM -DGSYS_NO_SLEEP -DGSYS_NO_SORT -DGSYS_WITH_SQLITE gsys/gsys.c \
        -Wl,--no-undefined -lsqlite3 -lzstd -lm -o rest.so
}

it_compiles_with_the_cpp_header_and_for_windows() {
    enter_copy
    clang++ -std=c++17 -fno-exceptions -fno-rtti -Wall -Wextra -Werror -fsyntax-only -x c++ gsys/gsys.hpp
    command -v x86_64-w64-mingw32-gcc >/dev/null || skip "no mingw"
    cp "$(pkg-config --variable=includedir libxxhash)/xxhash.h" .
    x86_64-w64-mingw32-gcc -Wall -Werror -isystem . -fsyntax-only gsys/gsys.c
}

assertions_can_be_turned_on() {
    enter_copy
    gcc -std=c11 -DGSYS_ASSERTS=1 -Wall -Werror -c gsys/gsys.c
    nm -g --defined-only -j gsys.o >defined
    contains defined gsys_assertion_failed
    contains defined gsys_grid_validate
}

run_tests it_gives_the_golden_hash_on_a_processor_with_fma clangs_defaults_give_exact_results_and_its_forced_fusing_is_refused \
    a_module_that_is_left_out_also_leaves_out_those_that_need_it it_compiles_with_the_cpp_header_and_for_windows \
    assertions_can_be_turned_on
