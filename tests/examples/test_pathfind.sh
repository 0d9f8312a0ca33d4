#!/bin/sh
# The pathfind example, as a user runs it.
. tests/support/script.sh

pathfind() {
    "$BUILD/examples/pathfind" "$@"
}

# A map whose lower right cell is walled in, and a scenario file of the lines given.
write_files() {
    printf 'type octile\nheight 4\nwidth 4\nmap\n....\n.@..\n..@T\n..@.\n' >"$scratch/small.map"
    printf '%s\n' 'version 1' "$@" >"$scratch/small.scen"
}

every_published_length_is_matched() {
    need_data maps
    for map in "$GSYS_DATA"/maps/*.map; do
        pathfind "$map" "$map.scen" >"$scratch/lengths"
        awk 'NF >= 9 { print $NF }' "$map.scen" | paste - "$scratch/lengths" |
            awk 'NF != 2 || $1 - $2 > 0.01 || $2 - $1 > 0.01 { print; exit 1 }' || fail "in $map"
    done
}

it_prints_a_line_for_each_query_and_nothing_else() {
    write_files '0 my small.map 4 4 1 3 3 0 6.41' '' '0 small.map 4 4 0 0 3 3 0' '0 small.map 4 4 1 1 0 0 0' '0 small.map 4 4 2 0 2 0 0'
    pathfind "$scratch/small.map" "$scratch/small.scen" --image "$scratch/paths.png" >"$scratch/out"
    same "$(paste -s -d ' ' "$scratch/out")" '6.4142 none none 0.0000'
    contains "$scratch/paths.png" PNG
}

scenarios_may_be_cut_from_files_and_joined() {
    write_files '0 small.map 4 4 0 0 3 0 3'
    { tail -n 1 "$scratch/small.scen" && cat "$scratch/small.scen"; } >"$scratch/joined.scen"
    same "$(pathfind "$scratch/small.map" "$scratch/joined.scen" | paste -s -d ' ')" '3.0000 3.0000'
}

a_bad_scenario_is_refused_with_its_line_and_cause() {
    while IFS='|' read -r line cause; do
        write_files '0 small.map 4 4 0 0 1 0 1' "$line"
        refuses "small.scen:3: $cause" pathfind "$scratch/small.map" "$scratch/small.scen"
        [ ! -s "$scratch/refused.out" ] || fail "it answered before refusing '$line'"
    done <<'END'
0 small.map 4 4 0 0 1|expected 9 fields
0 small.map 4 4 0 0.5 1 0 1|the start's y is "0.5"
0 small.map 4 4 0 0 99999999999 0 1|the goal's x is "99999999999"
0 small.map 4 4 0 0 4 0 1|the goal (4, 0) is outside
0 small.map 8 8 0 0 1 0 1|the query is for a map of 8 by 8
version 2|only version 1
END
}

bad_arguments_are_refused() {
    write_files
    refuses usage pathfind "$scratch/small.map"
    refuses --image pathfind "$scratch/small.map" "$scratch/small.scen" --image
    refuses absent.scen pathfind "$scratch/small.map" "$scratch/absent.scen"
    refuses 'this is a map' pathfind "$scratch/small.map" "$scratch/small.map"
    refuses paths.png pathfind "$scratch/small.map" "$scratch/small.scen" --image "$scratch/absent/paths.png"
}

run_tests every_published_length_is_matched it_prints_a_line_for_each_query_and_nothing_else \
    scenarios_may_be_cut_from_files_and_joined a_bad_scenario_is_refused_with_its_line_and_cause \
    bad_arguments_are_refused
