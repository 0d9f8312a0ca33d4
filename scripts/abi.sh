#!/bin/sh
# Compares the built libraries and the headers with the baseline in abi/, or renews it. Run by make.
#     abi.sh check|renew BUILD LIBRARY...
set -eu
action=$1 build=$2
shift 2
export PYTHONDONTWRITEBYTECODE=1

# Writes what the library shows to a host, without paths or line numbers that would change for no reason.
describe() {
    readelf -S "$build/lib$1.so" | grep -q debug_info || { echo "abi: build with -g" >&2 && exit 2; }
    abidw --headers-dir include/gsys --drop-private-types --exported-interfaces-only --drop-undefined-syms \
        --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --no-parameter-names \
        --type-id-style hash --out-file "$2" "$build/lib$1.so"
}

if [ "$action" = renew ]; then
    for name in "$@"; do describe "$name" "abi/lib$name.xml"; done
    scripts/list_api.py >abi/headers.txt
    exit
fi

status=0
scripts/list_api.py >"$build/headers.txt"
if grep -vxFf "$build/headers.txt" abi/headers.txt >"$build/broken.txt"; then
    echo "The headers no longer say:"
    sed 's/^/  /' "$build/broken.txt"
    status=1
fi
for name in "$@"; do
    describe "$name" "$build/lib$name.xml"
    abidiff --no-added-syms --suppressions abi/allowed.txt "abi/lib$name.xml" "$build/lib$name.xml" || status=1
done
if [ "$status" -ne 0 ]; then
    echo "This breaks programs that were built against the baseline. See docs/compatibility.md."
    exit 1
fi
echo "The ABI is compatible with its baseline."
