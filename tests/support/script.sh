# shellcheck shell=sh
# What the test scripts share. A script sources this from the project's root, defines a function for each
# behaviour, and ends with `run_tests` and their names. Each runs under `set -e`, with an empty $scratch folder.

BUILD=${BUILD:-build}
CHECKED=${CHECKED:-$BUILD/checked} # holds the static libraries with assertions on
CC=${CC:-cc}
CXX=${CXX:-c++}
SANITIZERS=${SANITIZERS:-}
GSYS_DATA=${GSYS_DATA:-../shared/data}

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

need_data() {
    [ -e "$GSYS_DATA/$1" ] || skip "no public data at $GSYS_DATA/$1"
}

same() {
    [ "$1" = "$2" ] || fail "got '$1', not '$2'"
}

# contains FILE TEXT
contains() {
    grep -qF -- "$2" "$1" || fail "no '$2' in: $(head -c 2000 "$1")"
}

# quietly COMMAND...: keeps what it prints in $scratch/last_output, and shows that only if it fails.
quietly() {
    "$@" >"$scratch/last_output" 2>&1 || fail "$* failed: $(tail -n 40 "$scratch/last_output")"
}

# refuses TEXT COMMAND...: the command exits with an error, not a crash, and prints TEXT on standard error.
refuses() {
    expected=$1
    shift
    status=0
    "$@" >"$scratch/refused.out" 2>"$scratch/refused.err" || status=$?
    if [ "$status" -eq 0 ] || [ "$status" -gt 100 ] || grep -q 'Sanitizer\|runtime error' "$scratch/refused.err"; then
        fail "$* exited with $status: $(cat "$scratch/refused.err")"
    fi
    contains "$scratch/refused.err" "$expected"
}

run_tests() {
    failures=0
    for name in "$@"; do
        scratch=$(mktemp -d)
        (
            set -e
            "$name"
        )
        case $? in
        0) echo "[       OK ] $name" ;;
        77) echo "[  SKIPPED ] $name" ;;
        *) echo "[  FAILED  ] $name" && failures=1 ;;
        esac
        rm -rf "$scratch"
    done
    return "$failures"
}
