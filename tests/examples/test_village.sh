#!/bin/sh
# The village example, as a user runs it.
. tests/support/script.sh

village() {
    "$BUILD/examples/village" --svg "$scratch/curves.svg" "$@"
}

villagers_do_a_bit_of_everything_and_one_choice_is_explained() {
    village --days 5 >"$scratch/out"
    grep '^0 Ada' "$scratch/out" | cut -c 8- >"$scratch/diary"
    for mark in E z f c '!'; do contains "$scratch/diary" "$mark"; done
    contains "$scratch/out" ", chosen"
    same "$(grep -c '<polyline' "$scratch/curves.svg")" 11
}

the_seed_decides_the_output() {
    same "$(village --seed 4)" "$(village --seed 4)"
    [ "$(village --seed 4)" != "$(village --seed 5)" ] || fail "two seeds gave the same output"
}

a_mod_changes_the_brain() {
    village --mod examples/village/night_owls.json >"$scratch/out"
    contains "$scratch/out" "  snack: "
    ! grep -q '  potter: ' "$scratch/out" || fail "the removed action is still there"
}

names_are_escaped_in_the_chart() {
    echo '{"actions": {"<b>&": {"behaviour": "eat"}}}' >"$scratch/brain.json"
    village --brain "$scratch/brain.json" >/dev/null
    contains "$scratch/curves.svg" '&#60;b&#62;&#38;'
}

bad_input_is_refused_with_its_cause() {
    printf '{"actions": {\n"eat": {"considerations": {"hungr": {}}}}}' >"$scratch/mod.json"
    refuses 'mod.json:2:28: unknown input "hungr"; did you mean "hunger"?' village --mod "$scratch/mod.json"
    refuses 'absent.json' village --brain "$scratch/absent.json"
    refuses 'absent/curves.svg' village --svg "$scratch/absent/curves.svg"
    refuses '--days takes a whole number' village --days -1
    refuses "unrecognized option '--fly'" village --fly
}

run_tests villagers_do_a_bit_of_everything_and_one_choice_is_explained the_seed_decides_the_output \
    a_mod_changes_the_brain names_are_escaped_in_the_chart bad_input_is_refused_with_its_cause
