#!/bin/sh
# gsys.hpp finds padding in a different way under each compiler, so its tests are built with each.
. tests/support/script.sh

flags="-std=c++17 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -Iinclude -Itests"

passes_under() {
    command -v "$1" >/dev/null || skip "no $1"
    [ -z "$SANITIZERS" ] || skip "the library is built for the sanitizers of one compiler"
    for name in support host saved; do
        $CC -std=c11 -D_XOPEN_SOURCE=700 -Iinclude -Isrc -c "tests/support/$name.c" -o "$scratch/$name.o"
    done
    for build in "-O0 tests/packaging/cpp/test_padding.cpp" "-O2 tests/packaging/cpp/test_padding.cpp" "-O0 tests/packaging/cpp/test_wrapper.cpp"; do
        # shellcheck disable=SC2086 # these are lists of words
        "$1" $flags $build "$scratch"/*.o "$BUILD/libgsys.a" -lcmocka -lm -ldl -pthread -o "$scratch/tests"
        quietly "$scratch/tests"
    done
}

the_tests_pass_under_gcc() {
    passes_under g++
}

the_tests_pass_under_clang() {
    passes_under clang++
}

a_payload_whose_padding_cannot_be_found_is_refused_unless_it_is_only_sent() {
    command -v clang++ >/dev/null || skip "no clang++"
    cat >"$scratch/union.cpp" <<'END'
#include <gsys/gsys.hpp>
struct sample {
    union { float level; int32_t count; };
};
#ifdef DECLARED
template <> inline constexpr bool gsys::has_no_padding<sample> = true;
#endif
int main() {
    gsys::bus bus;
    return bus.CALL(*bus.define_topic<sample>("read"), {});
}
END
    set -- clang++ -std=c++17 -fsyntax-only -Iinclude "$scratch/union.cpp"
    quietly "$@" -DCALL=send
    quietly "$@" -DCALL=post -DDECLARED
    if echo '__has_builtin(__builtin_clear_padding)' | clang++ -E -P -x c++ - | grep -qx 1; then
        skip "this clang finds the padding of any type"
    fi
    refuses "cannot find the type's padding" "$@" -DCALL=post
}

destroying_an_owner_inside_its_own_callback_ends_the_program() {
    cat >"$scratch/inside.cpp" <<'END'
#include <gsys/gsys.hpp>
#include <cstdio>
#include <cstdlib>
int main() {
    std::set_terminate([] { std::fputs("terminated", stderr), std::_Exit(3); });
    gsys::bus bus;
    auto bell = *bus.define_topic<int32_t>("bell");
    auto subscription = *bus.subscribe(bell, [&](int32_t) { bus = gsys::bus(); });
    return bus.send(bell, 1);
}
END
    # shellcheck disable=SC2086
    $CXX $flags $SANITIZERS "$scratch/inside.cpp" "$BUILD/libgsys.a" -lm -ldl -pthread -o "$scratch/inside"
    refuses terminated "$scratch/inside"
}

run_tests the_tests_pass_under_gcc the_tests_pass_under_clang \
    a_payload_whose_padding_cannot_be_found_is_refused_unless_it_is_only_sent \
    destroying_an_owner_inside_its_own_callback_ends_the_program
