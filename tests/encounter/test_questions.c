// What a host can ask about a mission's objects, to show them.
#include "game.h"

static const char mission[] =
    "{'objects': {'ring': {'kind': 'region', 'at': [0.1, -2], 'radius': 0.35},"
    " 'kill': {'kind': 'destroy', 'units': 'red'},"
    " 'camp': {'kind': 'group', 'objects': {"
    "   'yard': {'kind': 'region', 'at': [20, 1], 'width': 4, 'height': 10, 'active': false},"
    "   'talk': {'kind': 'objective'}}},"
    " 'wedge': {'kind': 'region', 'points': [[40, 0], [50, 2], [42, -10]]},"
    " 'gate': {'kind': 'point', 'at': [7, 8]}}}";

TEST(objects_are_listed_by_kind_in_the_order_of_the_file) {
    game g;
    game_play(&g, mission);
    gsys_encounter_key keys[4] = {0};
    uint32_t total;
    assert_ok(gsys_encounter_list(g.encounter, "Region", keys, 2, &total));
    require(total == 3 && keys[0] == KEY("ring") && keys[1] == KEY("yard") && keys[2] == 0);
    assert_ok(gsys_encounter_list(g.encounter, "timer", keys, 4, &total));
    assert_int_equal(total, 0);
    assert_ok(gsys_encounter_list(g.encounter, NULL, NULL, 0, &total));
    assert_int_equal(total, 7);
    assert_result(gsys_encounter_list(g.encounter, "regoin", keys, 4, &total), GSYS_ERR_NOT_FOUND);
    game_finish(&g);
}

TEST(objectives_of_every_kind_are_listed_together) {
    game g;
    game_play(&g, mission);
    gsys_encounter_key keys[2] = {0};
    uint32_t total;
    assert_ok(gsys_encounter_list_objectives(g.encounter, keys, 1, &total));
    require(total == 2 && keys[0] == KEY("kill") && keys[1] == 0);
    assert_ok(gsys_encounter_list_objectives(g.encounter, keys, 2, &total));
    require(keys[1] == KEY("talk"));
    assert_result(gsys_encounter_list_objectives(g.encounter, NULL, 1, &total), GSYS_ERR_ARGUMENT);
    game_finish(&g);
}

TEST(a_value_is_found_by_its_name_even_if_it_was_left_out) {
    game g;
    game_play(&g, mission);
    gsys_value value;
    assert_ok(gsys_encounter_find_value(g.encounter, KEY("gate"), "AT", &value));
    require(value.flags == 0 && value.place[0] == 7 && value.place[1] == 8);
    assert_ok(gsys_encounter_find_value(g.encounter, KEY("kill"), "units", &value));
    assert_string_equal(value.text, "red");
    assert_ok(gsys_encounter_find_value(g.encounter, KEY("kill"), "count", &value));
    assert_int_equal(value.flags, GSYS_VALUE_ABSENT);
    assert_result(gsys_encounter_find_value(g.encounter, KEY("kill"), "at", &value), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_encounter_find_value(g.encounter, KEY("kill"), "title", &value), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_encounter_find_value(g.encounter, KEY("none"), "at", &value), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_encounter_find_value(g.encounter, KEY("gate"), NULL, &value), GSYS_ERR_ARGUMENT);
    game_finish(&g);
}

TEST(a_region_gives_its_shape_and_the_box_that_holds_it) {
    game g;
    game_play(&g, mission);
    gsys_encounter_region_status r = {.size = sizeof r};
    assert_ok(gsys_encounter_region_info(g.encounter, KEY("wedge"), &r));
    require(r.shape == GSYS_ENCOUNTER_POLYGON && r.x == 45 && r.y == -4 && r.width == 10 && r.height == 12);
    const double *last = GSYS_SPAN_AT(double, r.corners, 2);
    require(r.corners.count == 3 && last[0] == 42 && last[1] == -10);
    assert_ok(gsys_encounter_region_info(g.encounter, KEY("ring"), &r));
    require(r.shape == GSYS_ENCOUNTER_CIRCLE && r.x == 0.1 && r.y == -2 && r.width == 0.7 && r.height == 0.7);
    assert_int_equal(r.corners.count, 0);
    assert_ok(gsys_encounter_region_info(g.encounter, KEY("yard"), &r));
    require(r.shape == GSYS_ENCOUNTER_BOX && r.x == 20 && r.y == 1 && r.width == 4 && r.height == 10);
    assert_result(gsys_encounter_region_info(g.encounter, KEY("gate"), &r), GSYS_ERR_ARGUMENT);
    assert_result(gsys_encounter_region_info(g.encounter, KEY("none"), &r), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_encounter_region_info(g.encounter, KEY("ring"), NULL), GSYS_ERR_ARGUMENT);
    game_finish(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_are_listed_by_kind_in_the_order_of_the_file),
        cmocka_unit_test(objectives_of_every_kind_are_listed_together),
        cmocka_unit_test(a_value_is_found_by_its_name_even_if_it_was_left_out),
        cmocka_unit_test(a_region_gives_its_shape_and_the_box_that_holds_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
