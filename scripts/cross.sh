#!/bin/sh
# Builds gsys for each target, in $BUILD/cross/TARGET, and gets the golden hashes from it. Then each target
# continues from the snapshot of every other. Run by `make cross`; arguments name other targets, or `all`.
set -eu
cd "$(dirname "$0")/.."

usual='gcc-O0 clang-O3-native arm64 armv7 windows windows-O0 wasm32'
extra='gcc-O3-native clang-O0 windows-Og windows-Os wasm32-scalar'
targets=${*:-$usual}
[ "$targets" != all ] || targets="$usual $extra"
project=$PWD
out=${BUILD:-build}/cross
unset MAKEFLAGS MFLAGS MODULES SANITIZE LDFLAGS

fail() {
    echo "cross: $*" >&2
    exit 1
}

# describe TARGET: its compiler, archiver and flags; what links and runs its programs; the tick that it saves at;
# and the name of its 128-bit SIMD, if it has any.
describe() {
    ar=ar link='-lm -ldl -pthread' runner='' suffix='' simd=sse4
    case $1 in
    gcc-O0) cc=gcc flags=-O0 tick=1803 ;;
    gcc-O3-native) cc=gcc flags='-O3 -march=native' tick=1820 ;;
    clang-O0) cc=clang flags=-O0 tick=1837 ;;
    clang-O3-native) cc=clang flags='-O3 -march=native' tick=1854 ;;
    arm64) cc=aarch64-linux-gnu-gcc ar=aarch64-linux-gnu-ar flags=-O3 tick=1871
        simd=neon runner='qemu-aarch64 -L /usr/aarch64-linux-gnu' ;;
    armv7) cc=arm-linux-gnueabihf-gcc ar=arm-linux-gnueabihf-ar flags='-O2 -mfpu=neon-vfpv4' tick=1769
        simd='' runner='qemu-arm -L /usr/arm-linux-gnueabihf' ;;
    windows-O[0gs]) cc=x86_64-w64-mingw32-gcc ar=x86_64-w64-mingw32-ar flags=${1#windows} tick=1786
        link='' runner=wine suffix=.exe ;;
    windows) cc=x86_64-w64-mingw32-gcc ar=x86_64-w64-mingw32-ar flags='-O2 -DGSYS_SHARED' tick=1888
        link='' runner=wine suffix=.exe ;;
    wasm32 | wasm32-scalar) cc='clang --target=wasm32-wasi' ar=llvm-ar flags='-O2 -fno-pic -Qunused-arguments' tick=1905
        simd='' link=-Wl,-z,stack-size=1048576 runner=node suffix=.wasm
        [ "$1" = wasm32-scalar ] || flags="$flags -msimd128" simd=simd128 ;;
    *) fail "there is no target '$1'. There are: $usual $extra" ;;
    esac
}

# shellcheck disable=SC2086 # these are lists of words
build() {
    folder=$out/$1
    make -j "$jobs" BUILD="$folder" CC="$cc" AR="$ar" CFLAGS="$flags" CPPFLAGS="-isystem $out/include" \
        "$folder/libgsys.a"
    library=$folder/libgsys.a
    if [ "$1" = windows ]; then
        $cc -shared -s -static-libgcc -Wl,--whole-archive "$library" -Wl,--no-whole-archive -o "$folder/gsys.dll" \
            -Wl,--out-implib,"$folder/libgsys.dll.a" -Wl,--output-def,"$folder/gsys.def"
        rm "$library" # its objects are marked for export, which does not suit a static link
        library=$folder/libgsys.dll.a
    fi
    $cc $flags -O1 -Wall -Werror -Iinclude tests/system/golden/*.c "$library" $link -o "$folder/golden$suffix"
    [ "$1" != windows ] || x86_64-w64-mingw32-objdump -p "$folder/golden.exe" | grep -q 'DLL Name: gsys.dll' ||
        fail "golden.exe does not use gsys.dll"
    $cc $flags -O1 -Wall -Werror -ffp-contract=off -Iinclude -Isrc tests/system/widths/*.c "$library" $link \
        -o "$folder/widths$suffix"
}

# run TARGET PROGRAM OPTIONS...: leaves what the program prints in the file $printed.
run() {
    path=$1/$2$suffix printed=$out/$1/printed
    shift 2
    # shellcheck disable=SC2086 # a list of words
    (cd "$out" && if [ "$runner" = node ]; then
        # Node's fast calls into WASI can crash it: https://github.com/nodejs/node/issues/53087
        node --no-warnings --no-turbo-fast-api-calls --experimental-wasi-unstable-preview1 \
            "$project/tests/system/golden/wasi.mjs" "$path" "$@"
    else
        $runner "./$path" "$@"
    fi) >"$printed" || fail "$path $* failed"
}

# check TARGET OPTIONS...
check() {
    checked=$1
    shift
    run "$checked" golden "$@"
    tr -d '\r' <"$printed" | diff tests/system/golden/hashes.txt - || fail "$path $* gives other hashes"
}

# Clang warns of padding only in the structs that it lays out, so it is made to lay out all.
has_no_padding() {
    { printf '#include <gsys/%s>\n' gsys.h sqlite.h && echo "$1"; } |
        $cc -x c -Iinclude -fsyntax-only -Wpadded -Werror -Xclang -fdump-record-layouts-complete - >/dev/null
}

build_and_play() {
    build "$1"
    run "$1" widths
    [ "$(tr -d '\r' <"$printed" | head -n 1)" = "$simd" ] || fail "$1 does not use the SIMD '$simd'"
    check "$1" --save "$tick" "$1/snapshot"
    check "$1" --portable --workers 2 --roll-back
    if [ "$runner" = node ]; then
        check "$1" --workers 8 # wasm cannot flush to zero
        has_no_padding '' || fail "a public struct has padding where pointers are 32 bits"
        ! has_no_padding 'struct padded { void *a; uint64_t b; };' 2>/dev/null || fail "padding goes unseen"
    else
        check "$1" --workers 8 --flush-to-zero
    fi
}

continue_the_others() {
    for source in $targets; do
        if [ "$source" != "$1" ] || [ "$count" -eq 1 ]; then check "$1" --load "$source/snapshot"; fi
    done
}

# in_parallel FUNCTION WORDS: runs it for every target at once, and shows the log of each that fails.
in_parallel() {
    started=
    for target in $targets; do
        mkdir -p "$out/$target"
        (
            describe "$target"
            "$1" "$target"
        ) >"$out/$target/log" 2>&1 &
        started="$started $target:$!"
    done
    failed=
    for job in $started; do
        target=${job%:*}
        if wait "${job#*:}"; then
            printf 'ok   %-16s %s\n' "$target" "$2"
        else
            grep -v '^  CC ' "$out/$target/log" | tail -n 60
            echo "FAIL $target"
            failed="$failed $target"
        fi
    done
    [ -z "$failed" ] || fail "failed:$failed"
}

count=0
for target in $targets; do
    describe "$target"
    for tool in "${cc%% *}" "$ar" ${runner%% *}; do
        command -v "$tool" >/dev/null || fail "$target needs $tool: run make setup-dev TOOLS=cross"
    done
    count=$((count + 1))
done
jobs=$((($(getconf _NPROCESSORS_ONLN) + count - 1) / count))

# A cross compiler must see xxhash.h, and none of this system's other headers.
mkdir -p "$out/include"
cp -p "$(pkg-config --variable=includedir libxxhash)/xxhash.h" "$out/include"

case " $targets " in *' windows'*)
    WINEPREFIX=$(cd "$out" && pwd)/wine
    export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    trap 'wineserver -k 2>/dev/null || true' EXIT
    ;;
esac

in_parallel build_and_play 'gives the golden hash'
in_parallel continue_the_others 'continues from each snapshot'
grep '^golden' tests/system/golden/hashes.txt
