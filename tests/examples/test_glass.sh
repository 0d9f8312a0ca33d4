#!/bin/sh
# The glass example, and the OBJ files that it reads.
. tests/support/script.sh

glass=$BUILD/examples/glass

# The near square comes first, so the unsorted picture is wrong.
write_squares() {
    printf 'v %s\n' '0 0 1' '9 0 1' '9 9 1' '0 9 1' '0 0 0' '9 0 0' '9 9 0' '0 9 0'
}

draws_the_fish_nearly_as_well_by_table_as_exactly() {
    need_data meshes/fish.obj
    "$glass" "$GSYS_DATA/meshes/fish.obj" "$scratch/fish.png" >"$scratch/out"
    contains "$scratch/out" '21568 triangles'
    contains "$scratch/fish.png" 'IHDR'
    awk '/^pixels/ { good = $6 > 10000 && $8 < 100 } END { exit !good }' "$scratch/out" || fail "$(cat "$scratch/out")"
}

other_spellings_of_a_mesh_draw_the_same() {
    { write_squares && printf 'f 1 2 3\nf 1 3 4\nf 8 7 6\nf 8 6 5\n'; } >"$scratch/plain.obj"
    {
        printf '\357\273\277# squares\r\nmtllib a.mtl\r\n'
        write_squares | sed 's/$/ 1.0\r/'
        printf 'vn 0 0 1\r\nF 1/1/1 2//1 3/2 \\\r\n 4 # a quad\r\nf\t-1 -2 -3 -4#another'
    } >"$scratch/fancy.obj"
    "$glass" "$scratch/plain.obj" "$scratch/plain.png" >"$scratch/out"
    "$glass" "$scratch/fancy.obj" "$scratch/fancy.png" >/dev/null
    contains "$scratch/out" '4 triangles'
    cmp "$scratch/plain.png" "$scratch/fancy.png"
}

a_mesh_of_one_point_is_drawn() {
    printf 'v 1e30 0 0\nf 1 1 1\n' >"$scratch/point.obj"
    "$glass" "$scratch/point.obj" "$scratch/point.png" >/dev/null
}

# refuses_line LINE MESSAGE
refuses_line() {
    { write_squares && echo "$1"; } >"$scratch/bad.obj"
    refuses "$2" "$glass" "$scratch/bad.obj" "$scratch/bad.png"
    [ ! -e "$scratch/bad.png" ] || fail "a picture was written"
}

bad_input_is_refused_with_its_line() {
    refuses_line 'f 1 2 9' 'bad.obj:9: there is no vertex 9'
    refuses_line 'f 0 1 2' 'bad.obj:9: there is no vertex 0'
    refuses_line 'f 1 2' 'three corners'
    refuses_line 'f 1 2 x' "'x' is not a vertex number"
    refuses_line 'v 1,5 2 3' "'1,5' is not a number"
    refuses_line 'v 1 2' 'three coordinates'
    refuses_line 'v nan 2 3' 'out of range'
    refuses_line 'l 1 2' 'no faces'
    refuses 'absent.obj' "$glass" "$scratch/absent.obj" "$scratch/bad.png"
    refuses 'usage' "$glass"
}

run_tests draws_the_fish_nearly_as_well_by_table_as_exactly other_spellings_of_a_mesh_draw_the_same \
    a_mesh_of_one_point_is_drawn bad_input_is_refused_with_its_line
