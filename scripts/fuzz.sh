#!/bin/sh
# Builds the targets of tests/system/fuzz with libFuzzer, ASan and UBSan, and runs each in turn. See tests/system/fuzz/README.md.
#   FUZZ_SECONDS  for each target (600); 0 only builds
#   FUZZ_ONLY     the targets to run, between spaces (all)
set -eu

all='json mission brain snapshot parcel store import table recording'
seconds=${FUZZ_SECONDS:-600}
folder=${BUILD:-build}/fuzz
sanitizers=address,undefined,float-cast-overflow

case $seconds in *[!0-9]*) echo "FUZZ_SECONDS must be a whole number, not \"$seconds\"" >&2 && exit 2 ;; esac
for target in ${FUZZ_ONLY:-}; do
    case " $all " in *" $target "*) ;; *) echo "No fuzz target is named \"$target\". There are: $all" >&2 && exit 2 ;; esac
done

# Only the library counts towards coverage, so the targets are built apart from it.
build() {
    ${MAKE:-make} -s CC=clang SANITIZE=$sanitizers "$@" >/dev/null
}
objects=
for source in tests/system/fuzz/*.c tests/system/fuzz/libfuzzer/*.c tests/system/world/*.c \
    tests/support/support.c tests/support/saved.c; do
    [ "$source" = tests/system/fuzz/test_fuzz.c ] || objects="$objects $folder/targets/obj/$source.o"
done
build BUILD="$folder" CFLAGS='-O1 -gline-tables-only -fsanitize=fuzzer-no-link' "$folder/libgsys.a"
# shellcheck disable=SC2086 # a list of paths
build BUILD="$folder/targets" CFLAGS='-O1 -gline-tables-only' $objects
# shellcheck disable=SC2086
clang -fsanitize=fuzzer,$sanitizers $objects "$folder/libgsys.a" -lcmocka -lm -ldl -pthread -o "$folder/fuzzer"
[ "$seconds" -gt 0 ] || exit 0

export CMOCKA_TEST_ABORT=1
export ASAN_OPTIONS="${ASAN_OPTIONS:-malloc_context_size=0:quarantine_size_mb=16}"
export UBSAN_OPTIONS="${UBSAN_OPTIONS:-print_stacktrace=1}"
status=0
mkdir -p "$folder/findings"
for target in ${FUZZ_ONLY:-$all}; do
    corpus=$folder/corpus/$target log=$folder/$target.log words=$folder/$target.dict
    mkdir -p "$corpus"
    case $target in
    json | mission) cat tests/system/fuzz/json.dict tests/system/fuzz/mission.dict ;;
    brain) cat tests/system/fuzz/json.dict tests/system/fuzz/brain.dict ;;
    *) cat tests/system/fuzz/binary.dict ;;
    esac >"$words"
    if FUZZ_TARGET=$target FUZZ_SEEDS=$corpus "$folder/fuzzer" -max_total_time="$seconds" -max_len=4096 -timeout=20 \
        -detect_leaks=0 -print_funcs=0 -entropic=0 -dict="$words" -artifact_prefix="$folder/findings/$target-" "$corpus" >"$log" 2>&1; then
        awk -v name="$target" '$2 == "DONE" { print name ": " substr($1, 2) " runs, " $4 " edges covered" }' "$log"
    else
        grep -v '^#[0-9]' "$log" | tail -n 60
        echo "$target: FAILED; $log has the whole log"
        status=1
    fi
done
exit $status
