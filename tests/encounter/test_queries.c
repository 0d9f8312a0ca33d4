// The queries that a host uses to show a mission's objects.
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
    test_game game;
    game_start_with(&game, mission);
    gsys_encounter_key keys[4] = {0};
    uint32_t total;
    assert_ok(gsys_encounter_list(game.encounter, "Region", keys, 2, &total));
    require(total == 3 && keys[0] == KEY("ring") && keys[1] == KEY("yard") && keys[2] == 0);
    assert_ok(gsys_encounter_list(game.encounter, "timer", keys, 4, &total));
    assert_int_equal(total, 0);
    assert_ok(gsys_encounter_list(game.encounter, NULL, NULL, 0, &total));
    assert_int_equal(total, 7);
    assert_result(gsys_encounter_list(game.encounter, "regoin", keys, 4, &total), GSYS_ERR_NOT_FOUND);
    game_finish(&game);
}

TEST(objectives_of_every_kind_are_listed_together) {
    test_game game;
    game_start_with(&game, mission);
    gsys_encounter_key keys[2] = {0};
    uint32_t total;
    assert_ok(gsys_encounter_list_objectives(game.encounter, keys, 1, &total));
    require(total == 2 && keys[0] == KEY("kill") && keys[1] == 0);
    assert_ok(gsys_encounter_list_objectives(game.encounter, keys, 2, &total));
    require(keys[1] == KEY("talk"));
    assert_result(gsys_encounter_list_objectives(game.encounter, NULL, 1, &total), GSYS_ERR_ARGUMENT);
    game_finish(&game);
}

TEST(a_value_is_found_by_its_name_even_if_it_was_left_out) {
    test_game game;
    game_start_with(&game, mission);
    gsys_value value;
    assert_ok(gsys_encounter_find_value(game.encounter, KEY("gate"), "AT", &value));
    require(value.flags == 0 && value.place[0] == 7 && value.place[1] == 8);
    assert_ok(gsys_encounter_find_value(game.encounter, KEY("kill"), "units", &value));
    assert_string_equal(value.text, "red");
    assert_ok(gsys_encounter_find_value(game.encounter, KEY("kill"), "count", &value));
    assert_int_equal(value.flags, GSYS_VALUE_ABSENT);
    assert_result(gsys_encounter_find_value(game.encounter, KEY("kill"), "at", &value), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_encounter_find_value(game.encounter, KEY("kill"), "title", &value),
                  GSYS_ERR_NOT_FOUND);
    assert_result(gsys_encounter_find_value(game.encounter, KEY("none"), "at", &value), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_encounter_find_value(game.encounter, KEY("gate"), NULL, &value), GSYS_ERR_ARGUMENT);
    game_finish(&game);
}

TEST(a_region_gives_its_shape_and_its_bounding_box) {
    test_game game;
    game_start_with(&game, mission);
    gsys_encounter_region_status region = {.size = sizeof region};
    assert_ok(gsys_encounter_region_info(game.encounter, KEY("wedge"), &region));
    require(region.shape == GSYS_ENCOUNTER_POLYGON && region.x == 45 && region.y == -4 &&
            region.width == 10 && region.height == 12);
    const double *last = GSYS_SPAN_AT(double, region.corners, 2);
    require(region.corners.count == 3 && last[0] == 42 && last[1] == -10);
    assert_ok(gsys_encounter_region_info(game.encounter, KEY("ring"), &region));
    require(region.shape == GSYS_ENCOUNTER_CIRCLE && region.x == 0.1 && region.y == -2 &&
            region.width == 0.7 && region.height == 0.7);
    assert_int_equal(region.corners.count, 0);
    assert_ok(gsys_encounter_region_info(game.encounter, KEY("yard"), &region));
    require(region.shape == GSYS_ENCOUNTER_BOX && region.x == 20 && region.y == 1 && region.width == 4 &&
            region.height == 10);
    assert_result(gsys_encounter_region_info(game.encounter, KEY("gate"), &region), GSYS_ERR_ARGUMENT);
    assert_result(gsys_encounter_region_info(game.encounter, KEY("none"), &region), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_encounter_region_info(game.encounter, KEY("ring"), NULL), GSYS_ERR_ARGUMENT);
    game_finish(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_are_listed_by_kind_in_the_order_of_the_file),
        cmocka_unit_test(objectives_of_every_kind_are_listed_together),
        cmocka_unit_test(a_value_is_found_by_its_name_even_if_it_was_left_out),
        cmocka_unit_test(a_region_gives_its_shape_and_its_bounding_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
