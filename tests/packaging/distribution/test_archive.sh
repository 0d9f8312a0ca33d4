#!/bin/sh
# The source archive is self-contained: it needs neither the repository nor the public data.
. tests/support/script.sh
. tests/packaging/distribution/archive.sh

the_archive_holds_every_file_of_the_repository() {
    git ls-files --error-unmatch Makefile >/dev/null 2>&1 || skip "this is not a repository"
    tar -tzf "$BUILD/gsys-$version.tar.gz" | sed 's|^[^/]*/||' >"$scratch/packed"
    same "$(git ls-files | grep -vxFf "$scratch/packed")" .gitignore
}

the_archive_builds_passes_its_tests_installs_and_runs_the_demo() {
    unpack
    cd "$unpacked"
    unset BUILD GSYS_DATA
    quietly make -j "$(getconf _NPROCESSORS_ONLN)" test
    contains "$scratch/last_output" ' 0 failed'
    quietly make install PREFIX="$scratch/prefix"
    [ -f "$scratch/prefix/lib/libgsys.so" ] || fail "nothing was installed"
    quietly make demo
    contains "$scratch/last_output" 'result='
    quietly make docs
    contains build/docs/api.html gsys_sleep_move
}

run_tests the_archive_holds_every_file_of_the_repository \
    the_archive_builds_passes_its_tests_installs_and_runs_the_demo
