#!/bin/sh
# Compilers and processors that cannot be run here, tested by inspecting the generated code.
# shellcheck disable=SC2086 # flags are lists of words
. tests/support/script.sh

mingw=x86_64-w64-mingw32-gcc

prepare_mingw() {
    command -v $mingw >/dev/null || skip "no mingw"
    cp "$(pkg-config --variable=includedir libxxhash)/xxhash.h" "$scratch"
    # Debian's gcc is patched to use no aligned AVX move, so this puts one in each file, as another gcc would.
    printf '%s\n' '__asm__(".text\nvmovdqa %ymm0, (%rsp)");' >"$scratch/unpatched.h"
}

# has_avx2_and_no_aligned_move LIBRARY
has_avx2_and_no_aligned_move() {
    x86_64-w64-mingw32-objdump -d "$1" >"$scratch/code"
    grep -q 'vpcmpgtd.*%ymm' "$scratch/code" || fail "$1 has no AVX2 kernel"
    contains "$scratch/code" 'vmovdqu %ymm0,(%rsp)'
    if grep -E 'vmov(dqa|ap[sd])' "$scratch/code"; then fail "$1 has these aligned moves"; fi
}

make_keeps_avx2_under_mingw_with_unaligned_moves() {
    prepare_mingw
    MAKEFLAGS='' quietly make BUILD="$scratch/out" MODULES=sort CC=$mingw AR=x86_64-w64-mingw32-ar CFLAGS='-O0 -flto' \
        CPPFLAGS="-isystem $scratch -include $scratch/unpatched.h" "$scratch/out/libgsys.a"
    has_avx2_and_no_aligned_move "$scratch/out/libgsys.a"
}

cmake_keeps_avx2_under_mingw_with_unaligned_moves() {
    prepare_mingw
    quietly cmake -S . -B "$scratch/out" -DGSYS_MODULES=sort -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=$mingw \
        -DCMAKE_BUILD_TYPE=Debug -DGSYS_XXHASH_DIR="$scratch" -DCMAKE_C_FLAGS="-include $scratch/unpatched.h"
    quietly cmake --build "$scratch/out"
    has_avx2_and_no_aligned_move "$scratch/out/libgsys.a"
}

the_amalgamation_has_no_avx_under_mingw_even_if_the_host_asks_for_it() {
    prepare_mingw
    flags="-O2 -ftree-vectorize -march=haswell -Wall -Werror -isystem $scratch -DGSYS_NO_BUS -DGSYS_NO_GRID -DGSYS_NO_FSM"
    $mingw $flags -S "$BUILD/amalgamation/gsys.c" -o "$scratch/code"
    contains "$scratch/code" gsys_sort_create
    if grep -m 5 '%ymm' "$scratch/code"; then fail "it has AVX code"; fi
}

# compile_guard_for TARGET: the assembly of a function that enters and leaves the default mode.
compile_guard_for() {
    echo '#include <stddef.h>
          void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);' >"$scratch/string.h"
    echo 'double sqrt(double); float sqrtf(float);' >"$scratch/math.h"
    echo '#include "core/fp.h"
          void guarded(void (*work)(void)) { gsys_fp_mode host = gsys_fp_enter(); work(); gsys_fp_leave(host); }' |
        clang --target="$1" -ffreestanding -O2 -Wall -Werror -isystem "$scratch" -Isrc -S -x c - -o "$scratch/code"
}

the_float_mode_is_guarded_in_microsofts_dialect_on_arm64() {
    compile_guard_for aarch64-pc-windows-msvc
    grep -qi 'mrs.*fpcr' "$scratch/code" || fail "the mode is never read"
    same "$(grep -ci 'msr.*fpcr' "$scratch/code")" 2
}

a_processor_whose_float_mode_is_unknown_is_refused_by_name() {
    for target in riscv64-linux-gnu powerpc64le-linux-gnu armv5-linux-gnueabi; do
        refuses "cannot set this processor's floating-point mode" compile_guard_for $target
    done
}

run_tests make_keeps_avx2_under_mingw_with_unaligned_moves cmake_keeps_avx2_under_mingw_with_unaligned_moves \
    the_amalgamation_has_no_avx_under_mingw_even_if_the_host_asks_for_it \
    the_float_mode_is_guarded_in_microsofts_dialect_on_arm64 a_processor_whose_float_mode_is_unknown_is_refused_by_name
