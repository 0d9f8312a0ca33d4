#!/bin/sh
# Runs test programs and scripts, and adds up their results.
# Each prints cmocka's "[       OK ]", "[  FAILED  ]" and "[  SKIPPED ]" lines; a log is shown only on failure.
set -u

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
export logs

# shellcheck disable=SC2016 # the inner shell expands these
printf '%s\n' "$@" | xargs -P "$(getconf _NPROCESSORS_ONLN)" -I {} sh -c '
    log=$logs/$(echo "$1" | tr / _)
    start=$(date +%s)
    timeout 600 "$1" >"$log" 2>&1 </dev/null || touch "$log.failed"
    echo $(($(date +%s) - start)) >"$log.seconds"' sh {}

passed=0 failed=0 skipped=0
for test in "$@"; do
    log=$logs/$(echo "$test" | tr / _)
    passes=$(grep -c '^\[       OK \]' "$log")
    skips=$(grep '^\[  SKIPPED \] [a-z]' "$log" | sort -u | wc -l)
    failures=$(grep '^\[  FAILED  \] [a-z]' "$log" | sort -u | wc -l)
    # A crash names no test, and neither does a program that ran none.
    if [ "$failures" -eq 0 ] && { [ -e "$log.failed" ] || [ $((passes + skips)) -eq 0 ]; }; then failures=1; fi
    if [ "$failures" -gt 0 ]; then
        grep -v '^\[       OK \]' "$log"
        echo "FAIL $test"
    else
        echo "ok   $test ($passes in $(cat "$log.seconds") s)"
        grep '^skipped: ' "$log" | sort -u | sed 's/^/     /'
    fi
    passed=$((passed + passes)) failed=$((failed + failures)) skipped=$((skipped + skips))
done

echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ]
