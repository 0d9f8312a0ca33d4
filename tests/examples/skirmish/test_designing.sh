#!/bin/sh
# What a designer can do with skirmish without writing C: mods, the schema and the graph.
. tests/support/script.sh

skirmish=$BUILD/examples/skirmish
mod=examples/skirmish/missions/mods/reinforcements.json

# write_mod NAME KEYS
write_mod() {
    echo "{$2}" >"$scratch/$1.json"
}

the_shipped_mod_is_valid_and_changes_the_game() {
    "$skirmish" --check --mod "$mod" >"$scratch/log" 2>&1
    same "$(sed 's|.*/||' "$scratch/log" | xargs)" 'ambush.json: no errors reinforcements.json: no errors'
    "$skirmish" --mod "$mod" >"$scratch/log"
    for line in 'with reinforcements' 'right behind you' 'Soldier 6' 'Raider 7' 'result=won'; do
        contains "$scratch/log" "$line"
    done
}

mods_are_applied_in_order_and_a_conflict_names_both() {
    write_mod one '"title": "First"'
    write_mod two '"title": "Second", "override": true'
    "$skirmish" --mod "$scratch/one.json" --mod="$scratch/two.json" --ticks 1 >"$scratch/log"
    contains "$scratch/log" ': Second'
    refuses 'one.json:1:' "$skirmish" --mod "$scratch/two.json" --mod "$scratch/one.json"
    contains "$scratch/refused.err" two.json
}

a_bad_mod_is_named_with_its_position() {
    write_mod bad '"objects": {"rifles": {"unit": "soldjer"}}'
    refuses 'bad.json:1:33: ' "$skirmish" --check --mod "$mod" --mod "$scratch/bad.json"
    contains "$scratch/refused.err" 'did you mean "soldier"'
    refuses 'none.json: cannot read it' "$skirmish" --mod "$mod" --mod "$scratch/none.json"
    refuses "'--mod' requires an argument" "$skirmish" --mod
    write_mod empty ''
    for _ in $(seq 32); do set -- "$@" --mod "$scratch/empty.json"; done
    quietly "$skirmish" --check "$@"
    refuses 'at most 32 mods' "$skirmish" "$@" --mod "$mod"
}

a_save_keeps_its_mods_and_their_prefabs() {
    cp "$mod" "$scratch/first.json"
    write_mod second '"objects": {"radio": {"prefab": "radio.json"}}'
    write_mod radio '"triggers": {"call": {"on": "died", "do": {"dialogue": "One down"}}}'
    set -- --mod "$scratch/first.json" --mod "$scratch/second.json"
    "$skirmish" "$@" >"$scratch/whole"
    quietly "$skirmish" "$@" --ticks 50 --save "$scratch/game"
    rm "$scratch"/*.json
    quietly "$skirmish" --load "$scratch/game" --ticks 60 --save "$scratch/game"
    "$skirmish" --load "$scratch/game" >"$scratch/log"
    contains "$scratch/log" 'One down'
    same "$(tail -n 1 "$scratch/log")" "$(tail -n 1 "$scratch/whole")"
}

a_save_continues_under_other_mods_or_keeps_them_under_another_mission() {
    quietly "$skirmish" --mod "$mod" --ticks 50 --save "$scratch/game"
    sed "s/It's an ambush/Take cover/" examples/skirmish/missions/ambush.json >"$scratch/mission.json"
    quietly "$skirmish" --load "$scratch/game" --mission "$scratch/mission.json"
    contains "$scratch/last_output" 'Take cover'
    contains "$scratch/last_output" 'right behind you'
    write_mod empty ''
    quietly "$skirmish" --load "$scratch/game" --mod "$scratch/empty.json"
    contains "$scratch/last_output" '"reserves" is no longer in the mission'
    ! grep 'right behind you' "$scratch/last_output" || fail "the saved mod still plays"
}

the_schema_and_the_graph_are_written_without_a_run() {
    "$skirmish" --mod "$mod" --schema "$scratch/schema.json" --graph "$scratch/graph.dot" >"$scratch/log"
    same "$(xargs <"$scratch/log")" "Wrote the schema to $scratch/schema.json Wrote the graph to $scratch/graph.dot"
    for word in json-schema.org '"dropship"' '"change_team"' '"mortar"'; do contains "$scratch/schema.json" "$word"; done
    for word in digraph spring_the_trap call_for_help; do contains "$scratch/graph.dot" "$word"; done
    for file in schema.json graph.dot; do same "$(tr -d '\n' <"$scratch/$file" | tail -c 1)" '}'; done

    quietly "$skirmish" --graph "$scratch/graph.dot" --ticks 9 --save "$scratch/game"
    contains "$scratch/last_output" 'result=running tick=9 '
    refuses 'a.json: cannot write it' "$skirmish" --schema "$scratch/none/a.json"
    refuses 'a.dot: cannot write it' "$skirmish" --graph "$scratch/none/a.dot"
}

run_tests the_shipped_mod_is_valid_and_changes_the_game mods_are_applied_in_order_and_a_conflict_names_both \
    a_bad_mod_is_named_with_its_position a_save_keeps_its_mods_and_their_prefabs \
    a_save_continues_under_other_mods_or_keeps_them_under_another_mission \
    the_schema_and_the_graph_are_written_without_a_run
