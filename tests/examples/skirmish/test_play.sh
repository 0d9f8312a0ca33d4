#!/bin/sh
# Skirmish plays its missions to an end, and gives the same game however it is run, stopped or resumed.
. tests/support/script.sh

skirmish=$(cd "$BUILD/examples" && pwd)/skirmish
missions=examples/skirmish/missions

story() {
    grep '^ *[0-9]' "$1" || true
}

last_tick() {
    sed -n 's/^result=.* tick=\([0-9]*\) .*/\1/p' "$1"
}

# play LOG ARGUMENTS...: the run ends in a win or a loss, and prints no error or warning.
play() {
    log=$1
    shift
    "$skirmish" "$@" >"$log" 2>"$log.err" || fail "skirmish $* failed: $(cat "$log.err")"
    [ ! -s "$log.err" ] || fail "skirmish $*: $(cat "$log.err")"
    tail -n 1 "$log" | grep -qE '^result=(won|lost) tick=[0-9]+ hash=[0-9a-f]{16}$' ||
        fail "skirmish $* ends with: $(tail -n 3 "$log")"
}

the_ambush_tells_its_story_in_order() {
    play "$scratch/log"
    cp "$scratch/log" "$scratch/rest"
    for line in 'wakes' 'sights' "It's an ambush" 'New objective: Destroy the ambushers' 'chooses to attack' \
        'Building 1 collapses' 'opens a line of sight' 'dropship lands' 'leaves the field' 'dropship is gone' \
        'result=won'; do
        contains "$scratch/rest" "$line"
        sed -i -n "/$line/,\$p" "$scratch/rest"
    done
    contains "$scratch/log" heals
    same "$(grep -c "It's an ambush" "$scratch/log")" 1
}

seeds_differ_and_some_lose() {
    for mission in ambush escort branching; do
        for seed in $(seq 1 16); do
            play "$scratch/log" --mission "$missions/$mission.json" --seed "$seed"
            tail -n 1 "$scratch/log" >>"$scratch/$mission"
        done
        contains "$scratch/$mission" result=won
        contains "$scratch/$mission" result=lost
        same "$(cut -d ' ' -f 3 "$scratch/$mission" | sort -u | wc -l)" 16
    done
}

the_branching_mission_takes_every_branch() {
    for seed in $(seq 1 24); do "$skirmish" --mission "$missions/branching.json" --seed "$seed"; done >"$scratch/log"
    for line in 'Pass, friends' 'Turret 1 joins the enemy' 'Repel the ambush' 'Break out of the trap' \
        'Turret 3 joins the enemy' 'Turret 3 joins the player' 'Objective done: Keep a house standing'; do
        contains "$scratch/log" "$line"
    done
}

every_mission_ends_on_every_public_map() {
    need_data maps
    for map in "$GSYS_DATA"/maps/*.map; do
        for mission in ambush escort branching; do
            play "$scratch/log" --map "$map" --mission "$missions/$mission.json"
        done
    done
}

every_mission_ends_on_cramped_maps() {
    printf 'type octile\nheight 1\nwidth 1\nmap\n.\n' >"$scratch/cell.map"
    printf 'type octile\nheight 1\nwidth 60\nmap\n%060d\n' 0 | sed '5s/0/./g' >"$scratch/corridor.map"
    printf 'type octile\nheight 5\nwidth 9\nmap\n.@.....@.\n@@.@@@.@@\n...@.@...\n.@@@@@@@.\n.@..@..@.\n' >"$scratch/islands.map"
    for map in "$scratch"/*.map; do
        for mission in ambush escort branching; do
            play "$scratch/log" --map "$map" --mission "$missions/$mission.json"
        done
    done
}

# resumes_the_same STOPS ARGUMENTS...: one game, saved and loaded in a new process about STOPS times.
resumes_the_same() {
    stops=$1
    shift
    play "$scratch/whole" "$@"
    end=$(last_tick "$scratch/whole")
    "$skirmish" "$@" --ticks 0 --save "$scratch/game" >"$scratch/pieces"
    for tick in 1 2 $(seq 3 $((end / stops + 1)) "$end") "$end"; do
        (cd "$scratch" && "$skirmish" --load game --ticks "$tick" --save game) >>"$scratch/pieces"
    done
    "$skirmish" --load "$scratch/game" >>"$scratch/pieces"
    same "$(tail -n 1 "$scratch/pieces")" "$(tail -n 1 "$scratch/whole")"
    story "$scratch/whole" >"$scratch/expected"
    story "$scratch/pieces" | diff "$scratch/expected" -
}

# STOPS=100000 stops at every tick.
a_saved_game_continues_as_an_uninterrupted_one() {
    resumes_the_same "${STOPS:-100}"
    resumes_the_same "${STOPS:-30}" --seed 2 --mission "$missions/escort.json"
    resumes_the_same "${STOPS:-30}" --seed 3 --mission "$missions/branching.json"
}

a_save_needs_neither_its_map_nor_its_mission() {
    need_data maps/den520d.map
    cp "$GSYS_DATA/maps/den520d.map" "$missions/ambush.json" "$scratch"
    set -- --map "$scratch/den520d.map" --mission "$scratch/ambush.json" --seed 5
    resumes_the_same "${STOPS:-10}" "$@"
    "$skirmish" "$@" --ticks 300 --save "$scratch/game" >"$scratch/log"
    contains "$scratch/log" 'result=running tick=300 '
    rm -f "$scratch/den520d.map" "$scratch/ambush.json"
    same "$("$skirmish" --load "$scratch/game" | tail -n 1)" "$(tail -n 1 "$scratch/whole")"
}

simd_workers_and_the_profiler_change_nothing() {
    for seed in 1 2 3; do
        play "$scratch/plain" --seed "$seed"
        for flags in --portable --workers=2 --workers=7 '--workers 3 --portable'; do
            # shellcheck disable=SC2086 # one word per flag
            "$skirmish" --seed "$seed" $flags | diff "$scratch/plain" -
        done
    done
    play "$scratch/profiled" --seed 3 --profile
    same "$(tail -n 1 "$scratch/profiled")" "$(tail -n 1 "$scratch/plain")"
    for module in sleep grid utility paths fsm encounter bus sort; do contains "$scratch/profiled" "  $module."; done
}

the_picture_is_a_png_of_the_same_game_after_a_load() {
    "$skirmish" --ticks 400 --image "$scratch/whole.png" >/dev/null
    "$skirmish" --ticks 250 --save "$scratch/game" --image "$scratch/earlier.png" >/dev/null
    "$skirmish" --load "$scratch/game" --ticks 400 --image "$scratch/resumed.png" --portable >/dev/null
    same "$(head -c 4 "$scratch/whole.png" | tail -c 3)" PNG
    cmp "$scratch/whole.png" "$scratch/resumed.png"
    if cmp -s "$scratch/whole.png" "$scratch/earlier.png"; then fail "nothing moved"; fi
}

run_tests the_ambush_tells_its_story_in_order seeds_differ_and_some_lose the_branching_mission_takes_every_branch \
    every_mission_ends_on_every_public_map every_mission_ends_on_cramped_maps \
    a_saved_game_continues_as_an_uninterrupted_one a_save_needs_neither_its_map_nor_its_mission \
    simd_workers_and_the_profiler_change_nothing the_picture_is_a_png_of_the_same_game_after_a_load
