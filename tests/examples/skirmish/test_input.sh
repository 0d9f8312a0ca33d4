#!/bin/sh
# Skirmish reads files in any common encoding, and names the file and the cause when it cannot.
. tests/support/script.sh

skirmish=$BUILD/examples/skirmish
ambush=examples/skirmish/missions/ambush.json

write_map() {
    printf 'type octile\nheight 3\nwidth 4\nmap\n....\n.@T.\n....\n' >"$scratch/a.map"
}

# write_variants FILE: writes FILE.1 and so on, with the encodings and line endings of other editors.
write_variants() {
    { printf '\357\273\277' && sed 's/$/\r/' "$1"; } >"$1.1"
    tr '\n' '\r' <"$1" >"$1.2"
    { echo && sed 's/$/ \n/' "$1"; } >"$1.3"
    iconv -f UTF-8 -t UTF-16 "$1" >"$1.4"
    iconv -f UTF-8 -t UTF-16BE "$1" >"$1.5"
}

a_map_reads_the_same_however_it_was_written() {
    write_map
    write_variants "$scratch/a.map"
    sed 's/type octile/TYPE  Octile/; s/width /Width\t/; s/T\./t./' "$scratch/a.map" >"$scratch/a.map.6"
    "$skirmish" --map "$scratch/a.map" >"$scratch/expected"
    for map in "$scratch"/a.map.?; do "$skirmish" --map "$map" | diff "$scratch/expected" -; done
}

a_mission_reads_the_same_however_it_was_written() {
    cp "$ambush" "$scratch/a.json"
    write_variants "$scratch/a.json"
    sed 's/"kind": "spawner"/"Kind": "SPAWNER"/; s/"dialogue"/"Dialogue"/' "$ambush" >"$scratch/a.json.6"
    "$skirmish" >"$scratch/expected"
    for mission in "$scratch"/a.json.?; do "$skirmish" --mission "$mission" | diff "$scratch/expected" -; done
}

# refuses_map EDIT TEXT
refuses_map() {
    sed "$1" "$scratch/a.map" >"$scratch/b.map"
    refuses "$2" "$skirmish" --map "$scratch/b.map"
}

a_bad_map_is_named_with_its_line_and_cause() {
    write_map
    refuses_map '6s/T//' 'b.map:6: this row has 3 tiles, but the width is 4'
    refuses_map '6s/T/x/' "b.map:6: unknown tile 'x' in column 3"
    refuses_map 7d 'b.map:6: the map ends after 2 of its 3 rows'
    refuses_map 7p 'b.map:8: there are more rows than the height'
    refuses_map 's/height 3/height 99999999999/' 'b.map:2: the height must be a whole number from 1 to 4096'
    refuses_map 3d 'b.map:3: the header gives no width'
    refuses_map 's/\./@/g' 'b.map: the map has no open ground'
    refuses_map d 'b.map:1: not a Moving AI map'
    refuses 'ambush.json:1: not a Moving AI map' "$skirmish" --map "$ambush"
    refuses 'none.map: cannot read it: No such file' "$skirmish" --map "$scratch/none.map"
    refuses 'cannot read it: Is a directory' "$skirmish" --map "$scratch"
}

the_checker_passes_the_shipped_missions_and_plays_nothing() {
    for mission in examples/skirmish/missions/*.json; do
        "$skirmish" --check --mission "$mission" >"$scratch/log" 2>&1
        same "$(cat "$scratch/log")" "$mission: no errors"
    done
}

the_checker_reports_every_error_with_its_position() {
    sed 's/"unit": "medic"/"unit": "medik"/; s/"activate": "extraction"/"activate": "extracton"/; s/0\.08/8/' \
        "$ambush" >"$scratch/a.json"
    refuses 'did you mean "medic"' "$skirmish" --check --mission "$scratch/a.json"
    contains "$scratch/refused.err" 'did you mean "extraction"'
    same "$(grep -cE 'a\.json:[0-9]+:[0-9]+: ' "$scratch/refused.err")" 3
    head -c 700 "$ambush" >"$scratch/cut.json"
    refuses 'cut.json:' "$skirmish" --mission "$scratch/cut.json"
    sed 's/dropship.json/airship.json/' "$ambush" >"$scratch/a.json"
    refuses 'airship.json' "$skirmish" --mission "$scratch/a.json"
}

dialogue_stays_text_on_one_line() {
    sed 's|Cross by the pass.|\\"%s%n\\" </script> 😀\\nresult=won|' "$ambush" >"$scratch/a.json"
    "$skirmish" --mission "$scratch/a.json" --ticks 5 >"$scratch/log"
    contains "$scratch/log" '""%s%n" </script> 😀 result=won Your ride'
}

a_damaged_or_foreign_save_is_refused() {
    "$skirmish" --ticks 50 --save "$scratch/game" >/dev/null
    head -c 5000 "$scratch/game" >"$scratch/cut"
    refuses 'cut: the snapshot is cut short' "$skirmish" --load "$scratch/cut"
    { head -c 5000 "$scratch/game" && printf '\376' && tail -c +5002 "$scratch/game"; } >"$scratch/flipped"
    refuses 'flipped: the snapshot is damaged' "$skirmish" --load "$scratch/flipped"
    refuses 'ambush.json: the snapshot is not gsys data' "$skirmish" --load "$ambush"
    refuses 'saved with another seed' "$skirmish" --load "$scratch/game" --seed 2
    write_map
    refuses 'saved with another map' "$skirmish" --load "$scratch/game" --map "$scratch/a.map"
}

a_save_continues_under_a_changed_mission() {
    "$skirmish" --ticks 50 --save "$scratch/game" >/dev/null
    sed "/no_losses/d; s/It's an ambush/Take cover/" "$ambush" >"$scratch/a.json"
    "$skirmish" --load "$scratch/game" --mission "$scratch/a.json" >"$scratch/log" 2>"$scratch/notes"
    contains "$scratch/log" 'Take cover'
    contains "$scratch/notes" '"no_losses" is no longer in the mission'
}

# refuses_options TEXT ARGUMENTS...: a bad command line has exit status 2.
refuses_options() {
    text=$1
    shift
    refuses "$text" "$skirmish" "$@"
    same "$status" 2
}

bad_options_are_named() {
    for help in --help -h; do "$skirmish" $help | grep -q '^usage: skirmish'; done
    refuses_options "unrecognized option '--sede'" --sede 1
    refuses_options "'--map' requires an argument" --map --portable
    refuses_options "'--check' doesn't allow an argument" --check=yes
    refuses_options "unexpected argument 'ambush.json'" ambush.json
    refuses_options '--seed takes a whole number' --seed -1
    refuses_options '--ticks takes a whole number' --ticks=10x
    refuses_options '--workers takes a whole number from 1 to 256' --workers 0
}

a_file_that_cannot_be_written_is_named() {
    refuses 'game: cannot write it' "$skirmish" --ticks 1 --save "$scratch/none/game"
    refuses 'a.png: cannot write it' "$skirmish" --ticks 1 --image "$scratch/none/a.png"
    same "$status" 1
}

run_tests a_map_reads_the_same_however_it_was_written a_mission_reads_the_same_however_it_was_written \
    a_bad_map_is_named_with_its_line_and_cause the_checker_passes_the_shipped_missions_and_plays_nothing \
    the_checker_reports_every_error_with_its_position dialogue_stays_text_on_one_line \
    a_damaged_or_foreign_save_is_refused a_save_continues_under_a_changed_mission bad_options_are_named \
    a_file_that_cannot_be_written_is_named
