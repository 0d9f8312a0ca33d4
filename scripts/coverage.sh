#!/bin/sh
# Shows how many lines of src/ the tests run, for each module and in all, and fails under 95%.
# The lines that no test ran are listed in $BUILD/coverage/missed.txt. It needs gcc and its gcov.
set -eu
cd "$(dirname "$0")/.."

minimum=95
build=${BUILD:-build}/coverage

# The thread tests are left out, because gcov's counters are not atomic.
tested=$(cd tests && printf '%s\n' * system/* | grep -vx -e system -e system/threads | tr '\n' ' ')

mkdir -p "$build"
find "$build" -name '*.gcda' -exec rm {} +
status=0
make test-units BUILD="$build" ASSERTS=1 CC=gcc CXX=g++ CFLAGS='-Og --coverage' LDFLAGS=--coverage TESTED="$tested" || status=1
BUILD=$build CHECKED=$build CC=gcc SANITIZERS=--coverage scripts/run-tests.sh tests/system/misuse/test_misuse.sh || status=1

# A line of a header counts once, and is covered if any file that includes it ran it.
find src -name '*.c' | sort | sed "s|.*|$build/obj/&.o|" | xargs "${GCOV:-gcov}" --stdout 2>"$build/gcov.log" |
    awk -F : -v minimum="$minimum" -v missed="$build/missed.txt" '
    function row(name, covered, all) {
        printf "%-10s %6d of %6d lines  %5.1f%%\n", name, covered, all, int(1000 * covered / all) / 10
    }
    $2 == 0 && $3 == "Source" { file = $4 }
    file ~ /^src\// && $1 ~ /^ *([0-9]+\*?|#####)$/ && $2 > 0 {
        position = file ":" $2 + 0
        if ($1 !~ /#/) ran[position] = 1
        sub(/^[^:]*:[^:]*: */, "")
        code[position] = $0
    }
    END {
        printf "" >missed
        close(missed)
        sort = "sort -t : -k 1,1 -k 2,2n >" missed
        for (position in code) {
            split(position, path, "/")
            if (!lines[path[2]]++) modules[++module_count] = path[2]
            total++
            if (position in ran) {
                covered[path[2]]++
                total_covered++
            } else {
                print position ": " code[position] | sort
            }
        }
        close(sort)
        for (i = 1; i <= module_count; i++) {
            for (j = i + 1; j <= module_count; j++) {
                if (modules[j] < modules[i]) { first = modules[j]; modules[j] = modules[i]; modules[i] = first }
            }
            row(modules[i], covered[modules[i]], lines[modules[i]])
        }
        if (total) row("all", total_covered, total)
        print "The lines that no test ran are in " missed
        if (total && 100 * total_covered >= minimum * total) exit 0
        print "That is under " minimum "%."
        exit 1
    }'
exit "$status"
