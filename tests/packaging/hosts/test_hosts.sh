#!/bin/sh
# The hosts in examples/hosts are copied out of the project, built against the installed library, and run.
# shellcheck disable=SC2046 # compiler flags are lists of words
. tests/support/script.sh

project=$PWD
peers=$(realpath "${PEERS:-.peers}")
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
MAKEFLAGS='' make -s -o all install BUILD="$BUILD" PREFIX="$prefix" >/dev/null
bindings=$(realpath "$BUILD/bindings")
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig" LD_LIBRARY_PATH="$prefix/lib"

enter() {
    cp -R "$project/examples/hosts/$1/." "$scratch"
    cd "$scratch"
}

# prints COMMAND... <EXPECTED
prints() {
    timeout 60 "$@" >"$scratch/printed" </dev/null || fail "$* failed: $(cat "$scratch/printed")"
    diff - "$scratch/printed"
}

bodies_in_box2d_stop_out_of_range_and_resume_in_range() {
    enter physics
    $CXX -std=c++17 -fno-exceptions -fno-rtti -isystem "$peers/include" main.cpp \
        $(pkg-config --cflags --libs gsys) -lbox2d -pthread -o game
    prints ./game <<'END'
player at   0: Box2D has 8 bodies, gsys has 8 awake; the first crate is moving at y = 2.0
player at 200: Box2D has 16 bodies, gsys has 16 awake; the first crate is still at y = 2.3
player at 400: Box2D has 16 bodies, gsys has 16 awake; the first crate is still at y = 2.3
player at   0: Box2D has 9 bodies, gsys has 9 awake; the first crate is moving at y = 2.5
the farthest of 500000 splinters is at x = 19997
200 wakes and 191 sleeps among 5000 crates
gsys used the engine's threads: yes; its allocator: yes
END
}

a_state_written_in_lua_is_saved_in_mid_wait_under_love() {
    enter love
    cp "$bindings/gsys.lua" .
    prints env HEADLESS=1 SDL_VIDEODRIVER=dummy HOME="$scratch" XDG_DATA_HOME="$scratch" love . <<'END'
start, tick 21: patrol at 10
alarm, tick 51: hide at 10
saved, tick 102: patrol at 20
loaded, tick 51: hide at 10
again, tick 102: patrol at 20
END
}

a_handler_written_in_csharp_receives_wake_events_under_mono() {
    enter csharp
    mcs -unsafe -warnaserror -warn:4 Game.cs "$bindings/Gsys.cs" -out:game.exe
    prints mono game.exe <<'END'
the grey wolf howls after 30 ticks asleep
the white wolf howls after 70 ticks asleep
END
}

lua_and_csharp_agree_with_c_on_every_struct_constant_and_function() {
    python3 tests/packaging/hosts/layouts.py "$scratch"
    cd "$scratch"
    cp "$bindings"/* .
    $CC layouts.c $(pkg-config --cflags gsys) -o layouts
    ./layouts >expected
    same "$(nm -D --defined-only -j "$prefix"/lib/libgsys*.so | grep '^gsys_' | grep -vxFf expected)" ''
    prints luajit layouts.lua <expected
    mcs -unsafe Layouts.cs Gsys.cs -out:layouts.exe
    prints mono layouts.exe <expected
    quietly luacheck --std luajit --max-line-length 1000 gsys.lua
}

a_plugin_is_reloaded_a_hundred_times_and_leaks_nothing() {
    enter plugin
    $CC -shared -fPIC plugin.c $(pkg-config --cflags --libs gsys) -o shared.so
    $CC -shared -fPIC plugin.c $(pkg-config --cflags gsys) "$prefix/lib/libgsys.a" -lm -ldl -pthread -o static.so
    $CC editor.c -ldl -o editor
    $CC -fsanitize=address editor.c -ldl -o checked-editor
    for plugin in ./shared.so ./static.so; do
        echo '100 reloads, 142 heartbeats' | prints ./editor "$plugin"
        echo '100 reloads, 142 heartbeats' | prints ./checked-editor "$plugin"
    done
}

an_exception_that_leaves_a_handler_ends_the_program() {
    cat >"$scratch/throws.cpp" <<'END'
#include <gsys/gsys.hpp>
#include <cstdlib>
#include <exception>
int main() {
    std::set_terminate([] { std::_Exit(0); });
    gsys::bus bus;
    auto topic = *bus.define_topic<int>("topic");
    auto subscription = *bus.subscribe(topic, [](int value) { throw value; });
    try { bus.send(topic, 1); } catch (int) {}
    return 1;
}
END
    $CXX -std=c++17 "$scratch/throws.cpp" $(pkg-config --cflags --libs gsys) -o "$scratch/throws"
    "$scratch/throws"
}

run_tests bodies_in_box2d_stop_out_of_range_and_resume_in_range \
    a_state_written_in_lua_is_saved_in_mid_wait_under_love a_handler_written_in_csharp_receives_wake_events_under_mono \
    lua_and_csharp_agree_with_c_on_every_struct_constant_and_function \
    a_plugin_is_reloaded_a_hundred_times_and_leaks_nothing an_exception_that_leaves_a_handler_ends_the_program
