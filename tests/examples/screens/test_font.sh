#!/bin/sh
# The window's text, without a window. The checks are in font_checks.c. FONT is the Makefile's setting.
. tests/support/script.sh

set -e
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# shellcheck disable=SC2086 # these are lists of words
$CC -std=c11 -O1 $SANITIZERS -Iexamples tests/examples/screens/font_checks.c examples/play/font.c \
    examples/common/file.c -lcmocka -lSDL2 -lm -o "$scratch/font_checks"
"$scratch/font_checks" "${FONT:?set it to the path of a TrueType font, or run make test-screens}"
