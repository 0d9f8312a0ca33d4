#!/bin/sh
# The one-file examples run, and compile as C++20 too, so that any part of them can be pasted into a C++ game.
. tests/support/script.sh

every_example_runs_without_arguments() {
    for file in examples/basics/*.c; do
        name=$(basename "$file" .c)
        [ "$name" = pathfind ] || quietly "$BUILD/examples/$name" # pathfind needs files, and has its own tests
    done
}

compile_as_cpp20() {
    quietly "$1" -std=c++20 -pedantic-errors -x c++ -fsyntax-only -Iinclude -Iexamples examples/basics/*.c
}

every_example_compiles_as_cpp20() {
    compile_as_cpp20 "$CXX"
}

# Clang is stricter than GCC about narrowing and the order of designators.
every_example_compiles_as_cpp20_with_clang() {
    command -v clang++ >/dev/null || skip "clang++ is not installed"
    compile_as_cpp20 clang++
}

run_tests every_example_runs_without_arguments every_example_compiles_as_cpp20 \
    every_example_compiles_as_cpp20_with_clang
