#!/bin/sh
# The crowd example plays the same game on any number of threads, and its work depends on how many creatures are awake.
. tests/support/script.sh

crowd=$BUILD/examples/crowd

# outcome ARGUMENTS...: what the game did and its hash, without the times.
outcome() {
    "$crowd" "$@" >"$scratch/out"
    grep -E '^(In a tick|Wary|State hash)' "$scratch/out"
}

# within WORD LOW HIGH: the amount of WORD in a tick, in the last outcome.
within() {
    amount=$(sed -n "s/^In a tick.* \([0-9]*\)[.0-9]* $1.*/\1/p" "$scratch/out")
    if [ "${amount:--1}" -lt "$2" ] || [ "$amount" -gt "$3" ]; then fail "$amount $1, not from $2 to $3"; fi
}

the_outcome_depends_on_the_seed_and_not_on_the_workers() {
    expected=$(outcome --entities 3000 --ticks 120)
    same "$(outcome --entities 3000 --ticks 120 --workers 2)" "$expected"
    same "$(outcome --workers 5 --ticks 120 --entities 3000)" "$expected"
    [ "$(outcome --entities 3000 --ticks 120 --seed 2)" != "$expected" ] || fail "the seed changed nothing"
}

a_large_world_keeps_about_ten_thousand_awake() {
    expected=$(outcome --entities 200000 --ticks 150)
    within awake 8500 11000
    within decisions 800 1200
    within paths 60 160
    within steps 500 1000
    within messages 50 400
    for text in '100%' 'Tick     150:' 'median' '99th percentile' 'worst' 'bytes a creature' 'grid.generate'; do
        contains "$scratch/out" "$text"
    done
    grep -q '^Tick     150: .* [1-9][0-9]* teleports' "$scratch/out" || fail "nobody teleported"
    same "$(outcome --entities 200000 --ticks 150 --workers 2)" "$expected"
}

the_smallest_games_run() {
    outcome --entities 1 --ticks 1 --seed 0 >/dev/null
    within awake 0 1
    outcome --entities 13 --ticks 200 --seed 18446744073709551615 >/dev/null
    within awake 1 13
}

bad_flags_are_refused_by_name() {
    for value in 0 -1 +5 1e6 10k '' ' 7' 100000001 99999999999999999999999; do
        refuses "--entities takes a whole number from 1 to 100000000, not \"$value\"" "$crowd" --entities "$value"
    done
    refuses '--ticks takes a whole number from 1' "$crowd" --ticks 0
    refuses '--workers takes a whole number from 1 to 256' "$crowd" --workers 257
    refuses '--seed takes a whole number from 0' "$crowd" --seed 18446744073709551616
    refuses "'--ticks' requires an argument" "$crowd" --entities 5 --ticks
    refuses "unrecognized option '--entites'" "$crowd" --entites 5
}

help_names_every_flag() {
    "$crowd" --help >"$scratch/help"
    for flag in --entities --ticks --seed --workers; do contains "$scratch/help" "  $flag "; done
}

run_tests the_outcome_depends_on_the_seed_and_not_on_the_workers a_large_world_keeps_about_ten_thousand_awake \
    the_smallest_games_run bad_flags_are_refused_by_name help_names_every_flag
