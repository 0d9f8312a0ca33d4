#!/bin/sh
# The viewer's own reader opens the kept trace, and refuses a newer one.
. tests/support/script.sh

# read_trace FILE EXPRESSION: prints the expression, in which `trace` is what the viewer makes of the file.
read_trace() {
    {
        cat src/trace/viewer/viewer_trace.js
        echo 'const document = {createElement: () => ({getContext: () => ({putImageData() {}})})};'
        echo 'class ImageData { constructor(width, height) { this.data = new Uint8Array(4 * width * height); } }'
        echo 'const trace = readTrace(require("fs").readFileSync(process.argv[2], "utf8")), [unit] = trace.units;'
        echo "console.log([$2].join('|'));"
    } | node - "$1"
}

the_kept_trace_means_what_it_did() {
    command -v node >/dev/null || skip "no node to run the viewer with"
    same "$(read_trace tests/system/formats/kept/trace.json 'trace.title, trace.ticksPerSecond, trace.lastTick, trace.maps[0].width,
        unit.appearances[0].name, unit.appearances[1].state, unit.moves.map(move => move.x), unit.healths[0].maxHealth,
        unit.notes.get("Orders")[0].lines, trace.objectives[0][0].goal, trace.log.map(entry => entry.text)')" \
        'Raid|30|10|2|Zoë <b>|fallen|1.5,4|5|walk,wait|4|died: Ouch,count'
}

a_newer_trace_is_refused() {
    command -v node >/dev/null || skip "no node to run the viewer with"
    sed 's/"version": *1,/"version":1000,/' tests/system/formats/kept/trace.json >"$scratch/newer.json"
    refuses "it is not a gsys trace of version" read_trace "$scratch/newer.json" trace.title
}

run_tests the_kept_trace_means_what_it_did a_newer_trace_is_refused
