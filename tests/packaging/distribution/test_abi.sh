#!/bin/sh
# `make abi` lets the API grow, and refuses what would break a program that is already built.
. tests/support/script.sh
. tests/packaging/distribution/archive.sh

make_core() {
    make "$1" BUILD=build MODULES=core CFLAGS=-g WERROR= >&2
}

# change FILE SED-SCRIPT: edits a small copy of the library that has just been given a baseline of its own.
change() {
    unpack
    cd "$unpacked"
    quietly make_core all
    scripts/abi.sh renew build gsys
    sed "$2" "$1" >"$scratch/changed"
    if cmp -s "$1" "$scratch/changed"; then fail "'$2' changes nothing in $1"; fi
    cp "$scratch/changed" "$1"
}

a_field_at_the_end_of_a_descriptor_is_allowed() {
    change include/gsys/core.h 's/^} gsys_pool_desc;/    uint64_t stack_size;\n&/'
    quietly make_core abi
}

a_field_in_the_middle_of_a_descriptor_is_refused() {
    change include/gsys/core.h 's/^    uint32_t worker_count; .*processor.*/&\n    uint64_t stack_size;/'
    refuses gsys_pool_desc make_core abi
}

a_field_at_the_end_of_a_struct_that_never_grows_is_refused() {
    change include/gsys/core.h 's/^} gsys_error;/    uint64_t more;\n&/'
    refuses gsys_error make_core abi
}

a_renumbered_constant_is_refused() {
    change include/gsys/core.h 's/GSYS_ERR_IO = -15/GSYS_ERR_IO = -99/'
    refuses GSYS_ERR_IO make_core abi
}

a_function_that_is_no_longer_exported_is_refused() {
    change src/core/version.c 's/^uint32_t gsys_version(/uint32_t gsys_version_number(/'
    refuses gsys_version make_core abi
}

run_tests a_field_at_the_end_of_a_descriptor_is_allowed a_field_in_the_middle_of_a_descriptor_is_refused \
    a_field_at_the_end_of_a_struct_that_never_grows_is_refused a_renumbered_constant_is_refused \
    a_function_that_is_no_longer_exported_is_refused
