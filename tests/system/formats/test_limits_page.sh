#!/bin/sh
# docs/limits.md has a row for every limit that a header names, and the row's first number is the header's.
. tests/support/script.sh

# Each constant that is a plain number, and its value in decimal.
list_constants() {
    sed -n 's/^#define \(GSYS_[A-Z_]*\) \([0-9][^ ]*\).*/\1 \2/p' include/gsys/*.h | while read -r name value; do
        case $value in 0x*) echo "$name $((${value%u}))" ;; *) echo "$name ${value%[uf]}" ;; esac
    done
}

# compare PAGE: prints each difference between the page and the headers.
compare() {
    grep -oh 'GSYS_[A-Z_]*M\(AX\|IN\)_[A-Z_]*' include/gsys/*.h | sort -u >"$scratch/limits"
    list_constants >"$scratch/constants"
    awk -F ' *[|] *' '
        FILENAME == ARGV[1] { unlisted[$0] = 1; next }
        FILENAME == ARGV[2] { split($0, words, " "); values[words[1]] = words[2]; next }
        $4 ~ /^`GSYS_/ {
            name = $4
            gsub(/`/, "", name)
            split($3, words, " ")
            gsub(/,/, "", words[1])
            value = words[1] * (words[2] == "MiB" ? 1048576 : 1)
            if (!(name in values) || value != values[name] + 0) print name " is " values[name] ", not " $3
            delete unlisted[name]
        }
        END { for (name in unlisted) print name " has no row" }' "$scratch/limits" "$scratch/constants" "$1"
}

every_limit_is_on_the_page_with_its_value() {
    same "$(compare docs/limits.md)" ""
}

a_wrong_value_and_a_missing_row_are_noticed() {
    sed '/GSYS_MAX_PARTS/s/1,024/1,025/; /GSYS_MAX_WORKERS/d' docs/limits.md >"$scratch/page"
    compare "$scratch/page" >"$scratch/differences"
    contains "$scratch/differences" "GSYS_MAX_PARTS is 1024, not 1,025"
    contains "$scratch/differences" "GSYS_MAX_WORKERS has no row"
}

run_tests every_limit_is_on_the_page_with_its_value a_wrong_value_and_a_missing_row_are_noticed
