#!/bin/sh
# A host brings mimalloc 3 from conda-forge to a system that has mimalloc 2.
. tests/support/script.sh

mimalloc=$(realpath "${PEERS:-.peers}")/lib/libmimalloc.so.3
expected="mimalloc, the host's: yes; the system's is loaded: no"

# build_host LIBRARIES...
build_host() {
    $CC -Iinclude tests/packaging/hosts/mimalloc_host.c "$@" -lm -ldl -pthread -o "$scratch/host"
}

a_host_that_links_mimalloc_shares_its_copy_with_gsys() {
    for gsys in "$BUILD/libgsys.a" "$BUILD/libgsys.so"; do
        build_host "$gsys" -Wl,--no-as-needed "$mimalloc" -Wl,-rpath,"${mimalloc%/*}"
        same "$(LD_LIBRARY_PATH=$BUILD "$scratch/host")" "$expected"
    done
}

a_host_that_preloads_mimalloc_shares_that_copy_with_gsys() {
    build_host "$BUILD/libgsys.a"
    same "$(LD_PRELOAD=$mimalloc "$scratch/host")" "$expected"
}

run_tests a_host_that_links_mimalloc_shares_its_copy_with_gsys a_host_that_preloads_mimalloc_shares_that_copy_with_gsys
