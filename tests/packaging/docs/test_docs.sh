#!/bin/sh
# The manual is correct: its programs build, run and print what it shows, and its excerpts and links exist.
# PAGES picks the pages.
. tests/support/script.sh

PAGES=${PAGES:-README.md docs/*.md}

# Runs `check FILE PAGE:LINE` on each block whose file matches a pattern.
for_each_block() {
    check=$1
    shift
    for page in $PAGES; do
        folder=$scratch/$(basename "$page")
        mkdir "$folder"
        awk -v folder="$folder" -f tests/packaging/docs/blocks.awk "$page"
        for ending in "$@"; do
            for block in "$folder"/*."$ending"; do
                [ ! -e "$block" ] || "$check" "$block" "$page:$(basename "$block" ".$ending")"
            done
        done
    done
}

check_program() {
    case $1 in
    *.c) compile="$CC -std=c11" ;;
    *) compile="$CXX -std=c++17" ;;
    esac
    libraries="$BUILD/libgsys.a -lm -ldl -pthread"
    if grep -q 'gsys/sqlite.h' "$1"; then libraries="$BUILD/libgsys-sqlite.a -lsqlite3 -lzstd $libraries"; fi
    # shellcheck disable=SC2086 # these are lists of words
    $compile -Wall -Werror $SANITIZERS -Iinclude "$1" $libraries -o "$1.run" || fail "$2 does not build"
    (cd "$(dirname "$1")" && "$1.run" >"$1.printed") || fail "$2 fails"
    [ ! -e "${1%.*}.out" ] || diff "${1%.*}.out" "$1.printed" || fail "$2 prints something else"
}

check_as_cpp() {
    $CXX -std=c++20 -pedantic-errors -Iinclude -fsyntax-only -x c++ "$1" || fail "$2 is not C++20"
}

# A file as one line, without indentation or blank lines.
flattened() {
    sed 's/^[[:space:]]*//; /^$/d' "$1" | tr '\n' '\001'
}

check_excerpt() {
    source=$(cat "${1%.*}.from")
    case $(flattened "$source") in
    *"$(flattened "$1")"*) ;;
    *) fail "$2 is not in $source" ;;
    esac
}

refuse_block() {
    fail "$2 needs a <!-- from: path --> line"
}

programs_in_the_manual_run_as_shown() {
    for_each_block check_program c cpp
}

c_programs_in_the_manual_paste_into_cpp20() {
    for_each_block check_as_cpp c
}

initialisers_in_the_manual_and_the_headers_name_their_size_field() {
    # shellcheck disable=SC2086 # a list of patterns
    if grep -n '{ *sizeof' $PAGES include/gsys/*.h; then fail "write .size = sizeof"; fi
}

excerpts_in_the_manual_match_their_files() {
    for_each_block check_excerpt excerpt
}

json_in_the_manual_comes_from_a_tested_file() {
    for_each_block refuse_block unchecked
}

# The anchors that a page's headings make.
anchors_of() {
    sed -n 's/^##* //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

links_in_the_manual_lead_somewhere() {
    for page in $PAGES; do
        # shellcheck disable=SC2016 # these backticks are Markdown's
        sed '/^```/,/^```/d' "$page" | grep -o '\]([^):]*)' | sed 's/^..//; s/.$//' | while IFS='#' read -r file anchor; do
            target=$(dirname "$page")/${file:-$(basename "$page")}
            [ -e "$target" ] || fail "$page links to $file"
            [ -z "$anchor" ] || anchors_of "$target" | grep -qx -- "$anchor" || fail "$page links to $file#$anchor"
        done
    done
}

functions_named_in_the_manual_exist() {
    cat include/gsys/* src/core/*.[ch] src/core/*/* CMakeLists.txt scripts/*.in scripts/amalgamate.py >"$scratch/headers"
    for page in $PAGES; do
        grep -oE '\b(gsys|GSYS)_[A-Za-z0-9_]+' "$page" | grep -vE '^gsys_x(_|$)|^GSYS_DATA$' | sort -u |
            while read -r name; do
                grep -qF "$name" "$scratch/headers" || fail "$page names $name, which no header has"
            done
    done
}

the_tutorial_prints_what_its_page_shows() {
    [ -x "$BUILD/examples/tutorial" ] || skip "the tutorial is not built"
    "$BUILD/examples/tutorial" >"$scratch/printed"
    # shellcheck disable=SC2016 # these backticks are Markdown's
    sed -n '/^The whole run prints/,/^```$/p' docs/tutorial.md | sed '1,3d; $d' | diff - "$scratch/printed"
}

run_tests programs_in_the_manual_run_as_shown c_programs_in_the_manual_paste_into_cpp20 \
    initialisers_in_the_manual_and_the_headers_name_their_size_field excerpts_in_the_manual_match_their_files \
    json_in_the_manual_comes_from_a_tested_file links_in_the_manual_lead_somewhere \
    functions_named_in_the_manual_exist the_tutorial_prints_what_its_page_shows
