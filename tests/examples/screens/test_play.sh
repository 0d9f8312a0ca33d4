#!/bin/sh
# The window, driven by real input events on an X server of its own. No test sleeps: each step reads the
# program's output until the expected line appears. F2 makes the program report its state and the texts in its frame.
. tests/support/script.sh

play=$BUILD/examples/play
skirmish=$BUILD/examples/skirmish

server=$(mktemp -d)
mkfifo "$server/display"
# Keys do not repeat, however long a busy machine holds them down.
Xvfb -displayfd 4 -screen 0 1280x760x24 -nolisten tcp -noreset -r 4>"$server/display" >"$server/log" 2>&1 &
xvfb=$!
trap 'kill "$xvfb"; rm -rf "$server"' EXIT
trap 'exit 1' HUP INT TERM
read -r number <"$server/display" || fail "Xvfb did not start: $(cat "$server/log")"
export DISPLAY=":$number" SDL_VIDEODRIVER=x11 SDL_FRAMEBUFFER_ACCELERATION=0

# await TEXT: reads the program's lines into $scratch/lines, up to one that contains TEXT.
await() {
    while IFS= read -r line <&3; do
        printf '%s\n' "$line"
        case $line in *"$1"*) return ;; esac
    done >"$scratch/lines"
    fail "the program ended before it printed '$1': $(tail -n 5 "$scratch/lines") $(cat "$scratch/errors")"
}

# open ARGUMENTS...: plays copies of the game's files, which a test may edit.
open() {
    cp -R examples/skirmish/missions/. examples/skirmish/brains/. "$scratch"
    rm -f "$scratch/output"
    mkfifo "$scratch/output"
    timeout 120 "$play" --mission "$scratch/ambush.json" --brain "$scratch/unit.json" --save "$scratch/save" \
        --image "$scratch/picture.png" --fps 60 "$@" >"$scratch/output" 2>"$scratch/errors" &
    game=$!
    trap 'kill "$game" 2>/dev/null && wait "$game"' EXIT
    exec 3<"$scratch/output"
    await 'The window is open'
    xdotool search --name 'gsys skirmish' windowfocus mousemove 640 120
}

close() {
    xdotool key ctrl+q
    wait "$game" || fail "the program exited with $?: $(cat "$scratch/errors")"
    trap - EXIT
}

# look [XDOTOOL COMMANDS...]: sends the input, and keeps the report that follows it.
look() {
    xdotool "$@" key F2
    await ' scene='
    sed -n '/^report$/,$p' "$scratch/lines" >"$scratch/report"
}

# value LINE KEY: from the report's line that starts with LINE.
value() {
    sed -n "s/^$1.* $2=\([^ ]*\).*/\1/p" "$scratch/report" | head -n 1
}

# The whole state: the tick, and the hashes of the game and of the scene.
state() {
    sed -n 's/^game \(.*\) paused=./\1/p' "$scratch/report"
}

selected() {
    sed -n 's/^unit \([^ ]*\) .* selected=1 .*/\1/p' "$scratch/report" | xargs
}

shows() {
    contains "$scratch/report" "$1"
}

lacks() {
    ! grep -F -- "$1" "$scratch/report" || fail "the report still has '$1'"
}

# point_at UNIT
point_at() {
    xdotool mousemove "$(value "unit $1" x)" "$(value "unit $1" y)"
}

# step TICKS
step() {
    xdotool key --delay 4 --repeat "$1" period
}

# edit FILE SCRIPT TEXT: saves a changed file as an editor does, and awaits the program's answer.
edit() {
    sed "$2" "$scratch/$1" >"$scratch/edited"
    mv "$scratch/edited" "$scratch/$1"
    await "$3"
    look
}

units_are_selected_moved_and_given_a_queue() {
    open --ticks 60
    look
    shows 'text Ambush at the pass'
    shows 'text Bring someone home'
    shows 'text Cross by the pass. Your ride waits on the far side.'
    look click 3
    shows 'text Select one of your units first'
    point_at soldier1
    look click 1
    same "$(selected)" soldier1
    point_at medic1
    look keydown shift click 1 keyup shift
    same "$(selected)" 'soldier1 medic1'
    look mousemove 640 120 click 1
    same "$(selected)" ''
    look mousemove 950 600 mousedown 1 mousemove 500 300 mousemove 300 120 mouseup 1
    same "$(selected)" 'soldier1 soldier2 soldier3 soldier4 medic1'
    x=$(value 'unit soldier2' x) y=$(value 'unit soldier2' y)
    look mousemove $((x - 6)) $((y - 6)) mousedown 1 mousemove $((x + 6)) $((y + 6)) mouseup 1
    same "$(selected)" soldier2

    look mousemove "$x" $((y + 190)) click 3
    look mousemove "$x" $((y + 72)) click 3
    first=$(value view pointer)
    same "$(value 'unit soldier2' orders)" "$first"
    look mousemove $((x - 96)) $((y + 72)) keydown shift click 3 keyup shift
    second=$(value view pointer)
    same "$(value 'unit soldier2' orders)" "$first;$second"
    same "$(value 'unit soldier1' orders)" ''
    until [ "$(value 'unit soldier2' orders)" = "$second" ]; do step 2 && look; done
    same "$(value 'unit soldier2' cell)" "$first"
    step 30 && look
    same "$(value 'unit soldier2' cell) $(value 'unit soldier2' doing)" "$second idle"
    xdotool key g && step 5 && look
    same "$(value 'unit soldier2' doing)" advance
    close
}

an_attack_overrules_the_brain_and_the_mission() {
    open --ticks 285
    look key Tab key 4
    shows 'text Scores of soldier 1'
    same "$(value 'unit mortar1' shown) $(value 'unit building1' shown)" '0 1'
    point_at building1
    look click 3
    same "$(grep -c 'selected=1 .* orders=building1 ' "$scratch/report")" 5
    shows 'text You overrule soldier 1'
    until [ "$(value 'unit building1' hit_points)" -lt 220 ]; do step 4 && look; done
    same "$(grep -c '^unit raider.* hit_points=75 ' "$scratch/report")" 5
    close
}

bars_ease_and_puddles_spread() {
    open --ticks 307
    look
    shows 'text Contact! It'
    same "$(value 'unit raider3' hit_points)" 0
    bar=$(value 'unit raider3' bar) puddle=$(value 'puddle raider 3' area)
    step 4 && look
    [ "$(value 'unit raider3' bar)" -gt 0 ] || fail "the bar jumped to its end"
    [ "$(value 'unit raider3' bar)" -lt "$bar" ] || fail "the bar did not move"
    step 8 && look
    same "$(value 'unit raider3' bar)" 0
    [ "$(value 'puddle raider 3' area)" -gt $((2 * puddle + 10)) ] || fail "the puddle did not spread"
    close
}

time_pauses_saves_loads_and_rewinds() {
    open --ticks 300
    look key F9
    shows 'There is no save yet'
    look key Tab mousemove 800 200 click 3 mousemove 850 300 keydown shift click 3 keyup shift
    step 3 && look key F5
    saved=$(state) orders=$(value 'unit medic1' orders)
    step 15 && look
    later=$(state)
    look key r
    same "$(state)" "$saved"
    step 15 && look
    same "$(state)" "$later"

    look key space
    same "$(value game paused)" 0
    until [ "$(value game tick)" -gt 320 ]; do look; done
    look key space
    shows 'text Paused at tick'
    paused=$(state)
    look key F12 && look && look
    same "$(state)" "$paused"
    same "$(head -c 4 "$scratch/picture.png" | tail -c 3)" PNG

    look key F9
    same "$(state)" "$saved"
    same "$(value 'unit medic1' orders)" "$orders"
    step 15 && look
    same "$(state)" "$later"
    same "$("$skirmish" --load "$scratch/save" --ticks 318 | tail -n 1)" \
        "result=running tick=318 hash=$(value game hash)"

    head -c 9000 "$scratch/save" >"$scratch/cut" && mv "$scratch/cut" "$scratch/save"
    look key F9
    shows 'text Cannot load'
    same "$(state)" "$later"
    close
}

# toggles KEY TEXT: pressing the key adds TEXT to the frame, and pressing it again restores the frame.
toggles() {
    lacks "$2"
    before=$(grep -v '^unit ' "$scratch/report")
    look key "$1"
    shows "$2"
    look key "$1"
    same "$(grep -v '^unit ' "$scratch/report")" "$before"
}

overlays_toggle_and_the_camera_moves() {
    open --ticks 250
    look key Tab
    same "$(grep -c 'team=enemy shown=0' "$scratch/report")" 7
    toggles 1 'text chunk 1, 0'
    toggles 2 'text asleep'
    toggles 3 'path soldier 1 cells='
    toggles 4 'text has_order'
    start=$(value view camera)
    look mousedown 2 mousemove_relative 240 0 mouseup 2
    same "$(value view camera)" "$((${start%,*} - 10)),${start#*,}"
    look mousemove 1180 100 click 1 click 5
    same "$(value view zoom) $(value view camera | cut -c 1)" '18 5'
    close
}

edited_files_are_reloaded_and_errors_are_shown() {
    open --ticks 272
    look key Tab key 4
    before=$(state)
    edit ambush.json 's/"unit": "medic"/"unit": "medik"/; s/Bring someone home/Stay alive/' 'Not reloaded'
    shows 'ambush.json:11:46: '
    shows 'did you mean "medic"'
    shows 'text Bring someone home'
    same "$(state)" "$before"
    edit ambush.json "s/medik/medic/; s/It's an ambush/Take cover/" 'Reloaded'
    shows 'text Stay alive'
    lacks 'Fix the file'
    same "$(value game tick)" 272

    edit unit.json 's/"weight": 0.15/"weight": 0.42,,/' 'Not reloaded'
    shows 'unit.json:'
    shows 'text 0.19'
    edit unit.json 's/,,//; s/"inertia": 1.25/"inertia": 1/' 'Reloaded'
    shows 'text 0.42'
    lacks 'Fix the file'
    edit prefabs/dropship.json 's/"kind": "point"/"kind": "pint"/' 'Not reloaded'
    shows 'dropship.json:'
    edit prefabs/dropship.json 's/"pint"/"point"/' 'Reloaded'
    mv "$scratch/unit.json" "$scratch/elsewhere"
    await 'Not reloaded'
    look
    shows 'unit.json: cannot read it'
    mv "$scratch/elsewhere" "$scratch/unit.json"
    await 'Reloaded'

    step 6 && look
    shows 'text Contact! Take cover!'
    look key r
    same "$(value game tick)" 272
    close
}

a_mod_is_reloaded_and_comes_back_with_a_save() {
    open --ticks 5 --mod "$scratch/mods/reinforcements.json"
    look key F5
    shows 'text Ambush at the pass, with reinforcements'
    edit mods/reinforcements.json 's/"soldier"/"soldjer"/; s/with reinforcements/and help/' 'Not reloaded'
    shows 'reinforcements.json:6:'
    mv "$scratch/mods" "$scratch/elsewhere"
    await 'Not reloaded'
    look
    shows 'reinforcements.json: cannot read it'
    sed -i 's/soldjer/soldier/' "$scratch/elsewhere/reinforcements.json"
    mv "$scratch/elsewhere" "$scratch/mods"
    await 'Reloaded'
    look
    shows 'text Ambush at the pass, and help'
    xdotool key F9
    await 'Loaded tick 5'
    await 'Reloaded'
    look
    shows 'text Ambush at the pass, and help'
    close
}

a_new_brain_stops_the_actions_that_it_lacks_but_not_orders() {
    open --ticks 60
    look
    point_at soldier1
    look click 1 mousemove 640 650 click 3
    orders=$(value 'unit soldier1' orders)
    edit unit.json 's/"name": "unit"/"name": "idler"/; s/"advance": {/"wait": {"behaviour": "heal",/; s/0.15,$/0,/' 'Reloaded'
    step 5 && look
    same "$(value 'unit soldier1' doing) $(value 'unit soldier1' orders)" "go $orders"
    same "$(value 'unit soldier2' doing)" idle
    close
}

without_input_it_ends_as_the_headless_game_does() {
    open --ticks 880
    xdotool key plus key plus key space
    await 'Mission won'
    look
    shows 'text Mission won'
    same "result=won tick=$(value game tick) hash=$(value game hash)" "$("$skirmish" | tail -n 1)"
    look key Return key space
    lacks 'Mission won'
    [ "$(value game tick)" -lt 880 ] || fail "the game did not start again"
    close
}

# Each edit changes one accent or letter. If both versions were drawn as boxes, the picture would not change.
dialogue_is_drawn_in_polish_greek_and_russian() {
    cp tests/examples/screens/languages.json "$scratch"
    pictures=
    for change in '' 's/jaźń/jażń/' 's/στενό/στενώ/' 's/ещё/ещэ/'; do
        sed -i "$change" "$scratch/languages.json"
        open --ticks 5 --mission "$scratch/languages.json"
        look
        for text in 'text Zażółć gęślą' 'text Ξεσκεπάζω την' 'text Съешь же'; do shows "$text"; done
        pictures="$pictures $(value view picture)"
        close
    done
    same "$(echo "$pictures" | xargs -n 1 | sort -u | wc -l)" 4
}

# A line keeps 399 bytes, which is 199 and a half of these letters.
long_dialogue_is_truncated_between_characters() {
    sed "s/Съешь[^\"]*/$(printf 'ж%.0s' $(seq 300))/" tests/examples/screens/languages.json >"$scratch/long.json"
    open --ticks 5 --mission "$scratch/long.json"
    look
    same "$(grep '^text ж' "$scratch/report")" "text $(printf 'ж%.0s' $(seq 199))"
    close
}

a_missing_or_damaged_font_is_named_with_its_package() {
    head -c 5000 "${FONT:?run make test-screens}" >"$scratch/truncated.ttf"
    : >"$scratch/empty.ttf"
    for font in "$scratch/none.ttf" "$scratch" "$scratch/truncated.ttf" "$scratch/empty.ttf" README.md; do
        refuses "$font: " "$play" --font "$font"
        contains "$scratch/refused.err" fonts-dejavu-core
        same "$status" 1
    done
}

bad_options_and_a_missing_display_are_named() {
    refuses "unrecognized option '--sede'" "$play" --sede 1
    same "$status" 2
    refuses '--fps takes a whole number from 1 to 240' "$play" --fps 0
    refuses "'--brain' requires an argument" "$play" --brain
    refuses 'none.json: cannot read it' "$play" --mission "$scratch/none.json"
    refuses 'cannot draw in a window' env -u DISPLAY "$play"
}

run_tests units_are_selected_moved_and_given_a_queue an_attack_overrules_the_brain_and_the_mission \
    bars_ease_and_puddles_spread time_pauses_saves_loads_and_rewinds overlays_toggle_and_the_camera_moves \
    edited_files_are_reloaded_and_errors_are_shown a_mod_is_reloaded_and_comes_back_with_a_save \
    a_new_brain_stops_the_actions_that_it_lacks_but_not_orders without_input_it_ends_as_the_headless_game_does \
    dialogue_is_drawn_in_polish_greek_and_russian long_dialogue_is_truncated_between_characters \
    a_missing_or_damaged_font_is_named_with_its_package bad_options_and_a_missing_display_are_named
