#!/bin/sh
# Hosts that are copied out of the project build against the installed library, through pkg-config alone.
# shellcheck disable=SC2046,SC2086 # compiler flags are lists of words
. tests/support/script.sh

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
prefix=$stage/prefix
version=$(sed -n 's/^#define GSYS_VERSION_[A-Z]* \([0-9]*\)$/\1/p' include/gsys/core.h | paste -s -d .)
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"

# `-o all` installs what has been built, whatever flags it was built with.
install_with() {
    MAKEFLAGS='' make -s -o all install BUILD="$BUILD" "$@" >/dev/null
}
install_with PREFIX="$prefix"

# pkg-config names the library either way. It is the linker that must be told to take the archive.
static_libs() {
    pkg-config --static --libs "$1" | sed 's/-lgsys[a-z-]*/-Wl,-Bstatic & -Wl,-Bdynamic/g'
}

# link_both NAME COMPILER OBJECTS...: makes NAME-shared and NAME-static.
link_both() {
    program=$1 compiler=$2
    shift 2
    $compiler $SANITIZERS "$@" $(pkg-config --libs gsys) -lm -Wl,-rpath,"$prefix/lib" -o "$program-shared"
    $compiler $SANITIZERS "$@" $(static_libs gsys) -o "$program-static"
    readelf -d "$program-shared" | grep -q "NEEDED.*libgsys.so.${version%%.*}]" || fail "$program-shared is not"
    if readelf -d "$program-static" | grep -q libgsys; then fail "$program-static is not"; fi
}

skirmish_builds_outside_the_project_and_plays_the_same() {
    "$BUILD/examples/skirmish" --seed 3 >"$scratch/expected"
    cp -R examples/skirmish examples/common "$scratch"
    cd "$scratch"
    $CC $SANITIZERS -ffp-contract=off $(pkg-config --cflags gsys) -c skirmish/*.c common/*.c
    link_both game "$CC" ./*.o
    ./game-shared --seed 3 | diff expected -
    cd /
    "$scratch/game-static" --seed 3 | diff "$scratch/expected" -
}

a_cpp_host_builds_outside_the_project_and_keeps_its_own_malloc_and_new() {
    cp tests/packaging/install/host.cpp "$scratch"
    cd "$scratch"
    $CXX -std=c++11 $SANITIZERS $(pkg-config --cflags gsys) -c host.cpp
    link_both host "$CXX" host.o -ldl
    expected=libc
    if [ -z "$SANITIZERS" ] && [ "${MIMALLOC:-1}" != 0 ] && /sbin/ldconfig -p | grep -q 'libmimalloc.so.2 '; then
        expected=mimalloc
    fi
    for program in ./host-shared ./host-static; do
        allocator=$("$program")
        same "$allocator" "$expected"
        allocator=$(MIMALLOC=0 "$program")
        same "$allocator" libc
    done
}

a_fully_static_program_runs() {
    [ -z "$SANITIZERS" ] || skip "sanitizers cannot be linked statically"
    $CC -static examples/basics/index.c $(pkg-config --static --cflags --libs gsys) -o "$scratch/index" 2>"$scratch/log" ||
        fail "$(cat "$scratch/log")"
    "$scratch/index" >"$scratch/printed"
    "$BUILD/examples/index" | diff "$scratch/printed" -
}

destdir_stages_the_files_and_stays_out_of_them() {
    install_with PREFIX="/opt/my games" DESTDIR="$scratch/root"
    lib="$scratch/root/opt/my games/lib"
    for file in libgsys.a libgsys.so "libgsys.so.$version" libgsys-sqlite.so ../include/gsys/gsys.h; do
        [ -f "$lib/$file" ] || fail "$file was not installed"
    done
    if grep -rF "$scratch" "$lib/pkgconfig" "$lib/cmake"; then fail "a package names the staging folder"; fi
    same "$(PKG_CONFIG_PATH="$lib/pkgconfig" pkg-config --modversion gsys-sqlite)" "$version"
}

uninstall_removes_all_that_was_installed_and_nothing_else() {
    install_with PREFIX="$scratch"
    touch "$scratch/lib/libother.a"
    MAKEFLAGS='' make -s uninstall BUILD="$BUILD" PREFIX="$scratch" >/dev/null
    same "$(find "$scratch" ! -type d)" "$scratch/lib/libother.a"
}

run_tests skirmish_builds_outside_the_project_and_plays_the_same \
    a_cpp_host_builds_outside_the_project_and_keeps_its_own_malloc_and_new a_fully_static_program_runs \
    destdir_stages_the_files_and_stays_out_of_them uninstall_removes_all_that_was_installed_and_nothing_else
