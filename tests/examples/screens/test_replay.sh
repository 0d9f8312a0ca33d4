#!/bin/sh
# The replay page in headless Chromium. This writes the pages, and test_replay.js clicks through them.
# CHROMIUM names the browser. With SCREENSHOT=docs/replay.png it also takes the manual's picture.
. tests/support/script.sh

CHROMIUM=${CHROMIUM:-chromium}
command -v "$CHROMIUM" >/dev/null || fail "no $CHROMIUM; make setup-dev installs it"
command -v node >/dev/null || fail "no node; make setup-dev installs it"

set -e
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
skirmish=$BUILD/examples/skirmish

"$skirmish" --replay "$scratch/ambush.html" >"$scratch/ambush.txt"
quietly "$skirmish" --ticks 300 --save "$scratch/save"
quietly "$skirmish" --load "$scratch/save" --replay "$scratch/loaded.html"
quietly "$skirmish" --mission tests/examples/screens/test_replay_mission.json --ticks 5 --replay "$scratch/mission.html"

# shellcheck disable=SC2086 # these are lists of words
$CC -std=c11 $SANITIZERS -Iinclude tests/examples/screens/replay_host.c "$BUILD/libgsys.a" -lm -ldl -pthread \
    -o "$scratch/host"
for page in awkward empty long; do "$scratch/host" $page >"$scratch/$page.html"; done
sed 's/"version":1/"version":2/' "$scratch/empty.html" >"$scratch/newer.html"
sed 's/^\[0,"unit"/[0,"from a later release",1],&/' "$scratch/long.html" >"$scratch/grown.html"

node tests/examples/screens/test_replay.js "$CHROMIUM" "$scratch"
