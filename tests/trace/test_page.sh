#!/bin/sh
# The page, as far as it can be checked without a browser. tests/examples/screens/test_replay.sh does the rest.
. tests/support/script.sh

skirmish=$BUILD/examples/skirmish

the_embedded_viewer_is_current() {
    command -v python3 >/dev/null || skip "no python3 to embed the viewer with"
    scripts/embed_viewer.py | cmp -s - src/trace/viewer.inc ||
        fail "run: scripts/embed_viewer.py >src/trace/viewer.inc"
}

recording_changes_neither_the_story_nor_the_hash() {
    for mission in examples/skirmish/missions/*.json; do
        "$skirmish" --mission "$mission" --save "$scratch/plain.save" | grep -v '^Saved' >"$scratch/plain"
        "$skirmish" --mission "$mission" --save "$scratch/recorded.save" --replay "$scratch/page.html" --workers 2 \
            >"$scratch/recorded"
        contains "$scratch/recorded" "Wrote the replay to $scratch/page.html"
        grep -v '^Saved\|^Wrote' "$scratch/recorded" | diff "$scratch/plain" -
        cmp "$scratch/plain.save" "$scratch/recorded.save"
        [ "$(wc -c <"$scratch/page.html")" -lt 300000 ] || fail "the page of $mission is too large"
    done
}

a_replay_continues_from_a_save() {
    "$skirmish" --ticks 300 --save "$scratch/save" >/dev/null
    same "$("$skirmish" --load "$scratch/save" --replay "$scratch/page.html" | tail -n 1)" "$("$skirmish" | tail -n 1)"
    contains "$scratch/page.html" '[300,"map",'
}

ticks_in_which_nothing_happens_add_nothing() {
    cat >"$scratch/still.json" <<'END'
{"objects": {"post": {"kind": "spawner", "unit": "soldier", "team": "player", "at": [0.5, 0.5]},
             "never": {"kind": "objective", "title": "Wait"}}}
END
    for ticks in 20 2000; do
        quietly "$skirmish" --mission "$scratch/still.json" --ticks $ticks --replay "$scratch/page.html"
        grep '^\[[0-9]' "$scratch/page.html" >"$scratch/$ticks"
    done
    diff "$scratch/20" "$scratch/2000"
}

a_mission_that_fails_still_writes_its_page() {
    cat >"$scratch/endless.json" <<'END'
{"objects": {"never": {"kind": "objective", "title": "Wait"}},
 "triggers": {"begin": {"on": "started", "do": {"post": {"event": "echo"}}},
              "again": {"on": {"event": "echo"}, "always": true, "do": {"post": {"event": "echo"}}}}}
END
    refuses endless.json "$skirmish" --mission "$scratch/endless.json" --replay "$scratch/page.html"
    [ "$(grep -c '"trigger",[0-9]*,"fired"' "$scratch/page.html")" -gt 100 ] || fail "the page lacks the cascade"
}

a_page_that_cannot_be_written_loses_no_save() {
    refuses "$scratch/no/page.html: cannot write it" "$skirmish" --ticks 5 --replay "$scratch/no/page.html" \
        --save "$scratch/save"
    [ -s "$scratch/save" ]
}

run_tests the_embedded_viewer_is_current recording_changes_neither_the_story_nor_the_hash \
    a_replay_continues_from_a_save ticks_in_which_nothing_happens_add_nothing \
    a_mission_that_fails_still_writes_its_page a_page_that_cannot_be_written_loses_no_save
