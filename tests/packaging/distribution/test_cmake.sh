#!/bin/sh
# A game outside the project gets gsys in each way that CMake offers, and runs.
# shellcheck disable=SC2016 # CMake expands its own variables
. tests/support/script.sh
. tests/packaging/distribution/archive.sh

# write_game LINES...: a project in $scratch/game that finds gsys by these lines.
write_game() {
    cp -R "$project/tests/packaging/distribution/game" "$scratch"
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(game C)' "$@" 'add_executable(game main.c)' \
        'target_link_libraries(game PRIVATE gsys::gsys)' >"$scratch/game/CMakeLists.txt"
}

# build_and_run SETTINGS...
build_and_run() {
    rm -rf "$scratch/out"
    quietly cmake -S "$scratch/game" -B "$scratch/out" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
    quietly cmake --build "$scratch/out"
    same "$("$scratch/out/game")" '3 1 0 2'
}

is_linked_shared() {
    readelf -d "$scratch/out/game" | grep -q 'NEEDED.*libgsys'
}

an_installed_tree_is_found_after_it_has_moved() {
    quietly make -o all install BUILD="$BUILD" PREFIX="$scratch/first"
    mv "$scratch/first" "$scratch/moved here"
    write_game "find_package(gsys ${version%.*} REQUIRED)"
    build_and_run -DCMAKE_PREFIX_PATH="$scratch/moved here"
    is_linked_shared || fail "the default is not the shared library"
    build_and_run -DCMAKE_PREFIX_PATH="$scratch/moved here" -DGSYS_USE_STATIC=ON
    if is_linked_shared; then fail "GSYS_USE_STATIC gave the shared library"; fi

    mv "$scratch/moved here" "$scratch/again"
    flags=$(PKG_CONFIG_PATH="$scratch/again/lib/pkgconfig" pkg-config --cflags --libs gsys)
    # shellcheck disable=SC2086 # a list of words
    $CC "$scratch/game/main.c" $flags -o "$scratch/plain"
    same "$(LD_LIBRARY_PATH="$scratch/again/lib" "$scratch/plain")" '3 1 0 2'
}

# configure ARGUMENTS: configures a game that calls find_package(gsys ARGUMENTS REQUIRED) on $scratch/prefix.
configure() {
    write_game "find_package(gsys $1 REQUIRED)"
    shift
    cmake -S "$scratch/game" -B "$scratch/out" -DCMAKE_PREFIX_PATH="$scratch/prefix" -Ugsys_DIR "$@"
}

versions_and_version_ranges_are_honoured() {
    quietly make -o all install BUILD="$BUILD" PREFIX="$scratch/prefix"
    for requested in 0.1 "$version EXACT" "0.1...$version" "$version...<99"; do quietly configure "$requested"; done
    for requested in 99 '0.1 EXACT' 0.1...0.1.9 "0.1...<$version" 98...99; do
        refuses "version: $version" configure "$requested"
    done
}

the_package_works_without_the_static_libraries() {
    quietly make -o all install BUILD="$BUILD" PREFIX="$scratch/prefix"
    rm "$scratch"/prefix/lib/*.a
    write_game 'find_package(gsys REQUIRED COMPONENTS sqlite)' 'link_libraries(gsys::sqlite)'
    build_and_run -DCMAKE_PREFIX_PATH="$scratch/prefix"
    refuses 'GSYS_USE_STATIC is set' configure '' -DGSYS_USE_STATIC=ON
}

components_are_the_modules_that_were_installed() {
    quietly make -o all install BUILD="$BUILD" PREFIX="$scratch/prefix" MODULES=grid
    quietly configure 'COMPONENTS grid paths OPTIONAL_COMPONENTS sleep'
    refuses "no component 'gird'" configure 'COMPONENTS gird'
    refuses "no component 'sqlite'" configure 'COMPONENTS sqlite'
}

a_subdirectory_builds_every_module_and_leaves_the_hosts_flags_alone() {
    unpack
    write_game 'add_compile_options(-ffast-math)' 'add_compile_definitions(HOST_USES_FAST_MATH)' \
        "add_subdirectory(\"$unpacked\" gsys)"
    build_and_run -DGSYS_SQLITE=ON -DBUILD_SHARED_LIBS=ON
    command=$(grep '"command".*game/main.c' "$scratch/out/compile_commands.json")
    case $command in *-ffp-contract* | *-std=* | *-fvisibility* | *-O[0-9]*) fail "the host got: $command" ;; esac
    for name in gsys gsys-sqlite; do
        nm -D --defined-only -j "$scratch/out/gsys/lib$name.so" >"$scratch/exported"
        nm -D --defined-only -j "$BUILD/lib$name.so" | diff - "$scratch/exported"
    done
}

fetch_content_takes_it_from_a_git_url() {
    unpack
    quietly git -C "$unpacked" init -b main
    quietly git -C "$unpacked" add .
    quietly git -C "$unpacked" -c user.name=test -c user.email=test@example.invalid commit -m Release
    write_game 'include(FetchContent)' 'set(GSYS_MODULES sort CACHE STRING "")' \
        "FetchContent_Declare(gsys GIT_REPOSITORY \"file://$unpacked\" GIT_TAG main)" 'FetchContent_MakeAvailable(gsys)'
    build_and_run
    if grep -q src/grid "$scratch/out/compile_commands.json"; then fail "it built a module that was left out"; fi
}

both_installers_give_the_same_package() {
    unpack
    quietly cmake -S "$unpacked" -B "$scratch/library" -DGSYS_MODULES=sort -DCMAKE_BUILD_TYPE=Debug \
        -DCMAKE_INSTALL_LIBDIR=lib
    quietly cmake --build "$scratch/library"
    quietly cmake --install "$scratch/library" --prefix "$scratch/prefix"
    write_game 'find_package(gsys REQUIRED COMPONENTS sort)'
    build_and_run -DCMAKE_PREFIX_PATH="$scratch/prefix"

    quietly make -o all install BUILD="$BUILD" PREFIX="$scratch/by make" MODULES=sort
    diff -r "$scratch/prefix/lib/cmake" "$scratch/by make/lib/cmake"
}

a_missing_xxhash_and_an_unknown_module_are_explained() {
    refuses libxxhash-dev cmake -S . -B "$scratch/first" -DCMAKE_FIND_ROOT_PATH="$scratch" \
        -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
    refuses "no module 'slep'" cmake -S . -B "$scratch/second" -DGSYS_MODULES=slep
    refuses "no module 'slep'" make -n MODULES=slep
}

run_tests an_installed_tree_is_found_after_it_has_moved versions_and_version_ranges_are_honoured \
    the_package_works_without_the_static_libraries components_are_the_modules_that_were_installed \
    a_subdirectory_builds_every_module_and_leaves_the_hosts_flags_alone fetch_content_takes_it_from_a_git_url \
    both_installers_give_the_same_package a_missing_xxhash_and_an_unknown_module_are_explained
