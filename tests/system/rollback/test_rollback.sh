#!/bin/sh
# The rollback example: its peers end in the same state as a game without a network, whatever the delay.
. tests/support/script.sh

rollback=$BUILD/examples/rollback

hashes_in() {
    sed -n 's/.*, hash //p' "$@"
}

peers_roll_back_and_end_in_the_same_hash_at_every_delay() {
    for delay in '' 1 5 15; do
        # shellcheck disable=SC2086 # no argument is the default delay
        "$rollback" $delay >"$scratch/out$delay"
        same "$(hashes_in "$scratch/out$delay" | wc -l)" 3
        same "$(grep -c 'after [1-9][0-9]* rollbacks' "$scratch/out$delay")" 2
    done
    same "$(hashes_in "$scratch"/out* | sort -u | wc -l)" 1
    grep -q 'wounds [1-9][0-9]* and [1-9]' "$scratch/out" || fail "nothing happened in the game"
}

a_link_with_no_delay_needs_no_rollback() {
    "$rollback" 0 >"$scratch/out"
    same "$(grep -c 'after 0 rollbacks' "$scratch/out")" 2
}

a_delay_that_the_ring_cannot_cover_is_refused() {
    for delay in 16 -1 soon 3x ''; do refuses 'from 0 to 15' "$rollback" "$delay"; done
}

run_tests peers_roll_back_and_end_in_the_same_hash_at_every_delay a_link_with_no_delay_needs_no_rollback \
    a_delay_that_the_ring_cannot_cover_is_refused
