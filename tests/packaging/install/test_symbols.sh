#!/bin/sh
# What the libraries define and need, and which compilers accept the headers.
# shellcheck disable=SC2086 # compiler flags are lists of words
. tests/support/script.sh

MODULES=$(awk '$2 == "gsys" { print $1 }' src/modules.txt)

# The module and those that it needs, one to a line, in the order of the table.
with_needs() {
    awk -v name="$1" '$1 == name { print $3 "," name }' src/modules.txt | tr , '\n' | grep -vx -- -
}

objects_of() {
    find "src/$1" -name '*.c' | sed "s|.*|$BUILD/obj/&.o|"
}

# The global symbols that object files define, less a sanitizer's own.
defined_by() {
    nm -g --defined-only "$@" | symbols
}

symbols() {
    awk 'NF == 3 && $3 !~ /^_+(odr_)?asan/ { print $3 }' | sort -u
}

declared_in() {
    cat "$@" | tr '\n' ' ' | grep -oE 'GSYS_API [^;(#]*\(' | grep -oE 'gsys_[a-z0-9_]+\($' | tr -d '(' | sort -u
}

the_shared_libraries_export_their_headers_functions_and_nothing_else() {
    declared_in include/gsys/*.h >"$scratch/declared"
    defined_by -D "$BUILD/libgsys.so" "$BUILD/libgsys-sqlite.so" | diff "$scratch/declared" -
    contains "$scratch/declared" gsys_version
}

the_static_libraries_define_only_gsys_symbols() {
    defined_by "$BUILD/libgsys.a" "$BUILD/libgsys-sqlite.a" >"$scratch/defined"
    contains "$scratch/defined" gsys_version
    if grep -v '^gsys_' "$scratch/defined"; then fail "these lack the prefix"; fi
}

the_headers_define_only_gsys_macros() {
    macros=$(sed -n 's/^# *define \([A-Za-z0-9_]*\).*/\1/p' include/gsys/*.h)
    [ -n "$macros" ]
    if echo "$macros" | grep -v '^GSYS_'; then fail "these lack the prefix"; fi
}

libgsys_needs_only_the_c_library_and_never_prints_or_aborts() {
    readelf -d "$BUILD/libgsys.so" | grep NEEDED >"$scratch/needed"
    contains "$scratch/needed" libc.so
    if grep -vE '\[(lib(c|m|dl|pthread|gcc_s|[a-z]*san)\.so|ld-)' "$scratch/needed"; then fail "it needs these"; fi
    [ "$CHECKED" != "$BUILD" ] || skip "a failed assertion prints and aborts"
    forbidden='abort|exit|__assert_fail|f?printf|f?puts|qsort|rand|strtod|(exp|log|pow|sin|cos|tan|atan2|hypot)f?'
    if nm -u "$BUILD/libgsys.a" | grep -E " ($forbidden)$"; then fail "it calls these"; fi
}

only_the_allocator_has_mutable_globals() {
    [ -z "$SANITIZERS" ] || skip "sanitizers add globals of their own"
    for object in $(objects_of .); do
        objdump -t "$object" | awk -v file="${object##*/src/./}" '/ O \.(t?bss|t?data)/ && !/\.rel\.ro/ { print file }'
    done | sort -u >"$scratch/files"
    if grep -v '^core/allocator' "$scratch/files"; then fail "these have mutable globals"; fi
}

a_program_that_uses_one_module_links_only_what_it_needs() {
    for module in $MODULES; do objects_of "$module" | xargs nm -g --defined-only | symbols >"$scratch/$module.all"; done
    for module in $MODULES; do
        # Force the linking of every function of the module, and so of all their dependencies.
        sed 's/^/-u /' "$scratch/$module.all" >"$scratch/required"
        echo 'int main(void) { return 0; }' |
            $CC $SANITIZERS -x c - -x none "@$scratch/required" "$BUILD/libgsys.a" -lm -ldl -pthread -o "$scratch/host"
        nm --defined-only "$scratch/host" | awk '{ print $3 }' >"$scratch/linked"
        linked=$(for other in $MODULES; do
            if grep -qxFf "$scratch/$other.all" "$scratch/linked"; then echo "$other"; fi
        done)
        same "$linked" "$(with_needs "$module")"
    done
}

# Core and data have no public interface, so modules include their private headers. Paths and SQLite each have one header of the grid's.
a_module_includes_no_other_modules_internals() {
    for module in $MODULES sqlite; do
        allowed=$(with_needs "$module" | grep -xE "core|data|$module" | sed 's|$|/|' | paste -s -d '|')
        case $module in
        paths) allowed="$allowed|grid/read.h" ;;
        sqlite) allowed="$allowed|grid/store/user_count.h" ;;
        esac
        if grep -rE '^#include "(\.\./|[a-z]+/)' "src/$module" | grep -vE "\"($allowed)"; then fail "in $module"; fi
    done
}

every_cold_file_exists() {
    grep '^[a-z]' src/cold_files.txt | while read -r pattern; do
        # shellcheck disable=SC2086 # a pattern
        ls src/$pattern >/dev/null
    done
}

no_file_includes_a_source_file() {
    if grep -rE '^#include ".*\.c(pp)?"' src tests examples bench; then fail "these do"; fi
}

each_header_compiles_alone_as_c99_and_cpp11_with_no_padding() {
    # Words that <windows.h> defines.
    windows='-Dnear=0 -Dfar=0 -Dsmall=0 -Dinterface=0 -DERROR=0 -DIN=0 -DOUT=0 -DDELETE=0 -Dmin=0 -Dmax=0'
    flags="-Wall -Wextra -Wpedantic -Wconversion -Wpadded -Werror -fsyntax-only $windows"
    for header in include/gsys/*.h; do
        $CC -std=c99 $flags -x c "$header"
        $CXX -std=c++11 $flags -x c++ "$header"
    done
}

no_struct_has_padding_with_32_bit_pointers() {
    command -v clang >/dev/null || skip "no clang to check wasm32 with"
    clang --target=wasm32 -ffreestanding -Wpadded -Werror -fsyntax-only -x c include/gsys/*.h
}

the_umbrella_header_includes_the_rest() {
    $CC -MM -x c include/gsys/gsys.h >"$scratch/included"
    for header in include/gsys/*.h; do
        [ "$header" = include/gsys/sqlite.h ] || contains "$scratch/included" "$header"
    done
}

fast_math_is_refused_by_name() {
    refuses 'gsys cannot be built with fast-math' $CC -ffast-math -Iinclude -Isrc -fsyntax-only src/core/maths.c
}

a_build_that_fuses_multiply_and_add_refuses_to_run() {
    grep -qw fma /proc/cpuinfo || skip "this processor has no FMA"
    cat >"$scratch/host.c" <<'END'
#include <gsys/snapshot.h>
int main(void) {
    gsys_blob *blob;
    return gsys_blob_create(0, &blob) != GSYS_ERR_UNSUPPORTED;
}
END
    $CC $SANITIZERS -O2 -mfma -ffp-contract=fast -Iinclude -Isrc "$scratch/host.c" src/core/cpu.c "$BUILD/libgsys.a" \
        -lm -ldl -pthread -o "$scratch/host"
    "$scratch/host"
}

every_short_example_runs() {
    for module in $(echo "$MODULES" | grep -vx data); do
        "$BUILD/examples/$module" >"$scratch/printed" || fail "examples/basics/$module.c fails"
        [ -s "$scratch/printed" ] || fail "examples/basics/$module.c prints nothing"
    done
}

run_tests the_shared_libraries_export_their_headers_functions_and_nothing_else \
    the_static_libraries_define_only_gsys_symbols the_headers_define_only_gsys_macros \
    libgsys_needs_only_the_c_library_and_never_prints_or_aborts only_the_allocator_has_mutable_globals \
    a_program_that_uses_one_module_links_only_what_it_needs a_module_includes_no_other_modules_internals \
    every_cold_file_exists no_file_includes_a_source_file \
    each_header_compiles_alone_as_c99_and_cpp11_with_no_padding no_struct_has_padding_with_32_bit_pointers \
    the_umbrella_header_includes_the_rest fast_math_is_refused_by_name \
    a_build_that_fuses_multiply_and_add_refuses_to_run every_short_example_runs
