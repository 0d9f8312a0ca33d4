#!/bin/sh
# The source archive lacks nothing. whole_archive.sh builds and tests it.
. tests/support/script.sh
. tests/distribution/archive.sh

the_archive_holds_every_file_of_the_repository() {
    git ls-files --error-unmatch Makefile >/dev/null 2>&1 || skip "this is not a repository"
    tar -tzf "$BUILD/gsys-$version.tar.gz" | sed 's|^[^/]*/||' >"$scratch/packed"
    same "$(git ls-files | grep -vxFf "$scratch/packed")" .gitignore
}

run_tests the_archive_holds_every_file_of_the_repository
