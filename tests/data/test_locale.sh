#!/bin/sh
# Builds a German locale in a scratch folder, and runs the JSON tests in it.
. tests/support/script.sh

json_reads_the_same_where_the_decimal_mark_is_a_comma() {
    localedef -i de_DE -f ISO-8859-1 "$scratch/de_DE" 2>/dev/null || skip "no German locale source"
    LOCPATH=$scratch LC_ALL=de_DE EXPECT_DECIMAL_COMMA=1 "$BUILD/tests/data/test_json" >"$scratch/log" 2>&1 ||
        fail "$(cat "$scratch/log")"
}

run_tests json_reads_the_same_where_the_decimal_mark_is_a_comma
