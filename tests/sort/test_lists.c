// Lists: lazy sorting, incremental sorts, and saving both.
#include "model.h"

#include <math.h>

#define DEGREE (3.14159265f / 180)

typedef struct list_fixture {
    test_host host;
    gsys_sort *sort;
    gsys_sort_list list;
    float *positions;
    gsys_sort_geometry points;
    gsys_sort_view view;
    bool was_replaced;      // by a load or a restore, since the last refresh
    uint64_t uploaded_hash; // the hash of the order at the last refresh that reported a change
} list_fixture;

static void start(list_fixture *fixture, uint32_t count, gsys_sort_list_desc desc) {
    test_host_start(&fixture->host);
    fixture->sort = create_sort(&fixture->host);
    fixture->was_replaced = false;
    fixture->uploaded_hash = 0;
    desc.size = sizeof desc;
    assert_ok_despite_failures(&fixture->host, gsys_sort_instance(fixture->sort),
                               gsys_sort_add_list(fixture->sort, &desc, &fixture->list));
    fixture->positions = random_positions(count, 7);
    fixture->points = points_of(fixture->positions, count);
    fixture->view = view_along(0, 0, 1);
}

static void finish(list_fixture *fixture) {
    assert_int_equal(gsys_sort_memory(fixture->sort), fixture->host.live_bytes);
    assert_ok(gsys_sort_destroy(fixture->sort));
    test_host_finish(&fixture->host);
    free(fixture->positions);
}

static gsys_sort_list_status status_of(const list_fixture *fixture) {
    gsys_sort_list_status status = {.size = sizeof status};
    assert_ok(gsys_sort_list_info(fixture->sort, fixture->list, &status));
    return status;
}

static uint64_t hash_of_order(const list_fixture *fixture) {
    uint32_t count;
    const uint32_t *order = gsys_sort_order(fixture->sort, fixture->list, &count);
    return count ? gsys_hash_bytes(order, count * sizeof *order, 0) : 0;
}

// Also checks that the order is a permutation, and that `changed` is right.
static bool refresh(list_fixture *fixture) {
    uint32_t changed = 7, count;
    uint64_t before = hash_of_order(fixture);
    validate(gsys_sort_instance(fixture->sort)); // after whatever the test has done since the last refresh
    assert_ok_despite_failures(
        &fixture->host, gsys_sort_instance(fixture->sort),
        gsys_sort_refresh(fixture->sort, fixture->list, &fixture->points, &fixture->view, &changed, NULL));
    validate(gsys_sort_instance(fixture->sort));
    const uint32_t *order = gsys_sort_order(fixture->sort, fixture->list, &count);
    assert_int_equal(count, fixture->points.count);
    check_permutation(order, count);
    if (!fixture->was_replaced) assert_int_equal(changed, hash_of_order(fixture) != before);
    if (changed) fixture->uploaded_hash = hash_of_order(fixture);
    assert_int_equal(fixture->uploaded_hash, hash_of_order(fixture));
    fixture->was_replaced = false;
    return changed;
}

static void assert_exact(list_fixture *fixture, const gsys_sort_view *view) {
    uint32_t *exact = allocate(fixture->points.count, sizeof *exact);
    assert_ok(gsys_sort_items(fixture->sort, &fixture->points, view, exact, NULL));
    if (fixture->points.count)
        assert_memory_equal(gsys_sort_order(fixture->sort, fixture->list, NULL), exact,
                            fixture->points.count * 4ul);
    free(exact);
}

static void refresh_until_sorted(list_fixture *fixture) {
    for (uint64_t sorts = UINT64_MAX; sorts != status_of(fixture).sorts || status_of(fixture).under_way;
         refresh(fixture)) {
        sorts = status_of(fixture).sorts;
    }
}

static gsys_sort_view heading(float degrees) {
    return view_along(sinf(degrees * DEGREE), 0, cosf(degrees * DEGREE));
}

// ---- Lazy sorting ----

TEST(small_turns_add_up_to_the_threshold) {
    list_fixture fixture;
    start(&fixture, 500, (gsys_sort_list_desc){.turn_threshold = 5 * DEGREE});
    assert_true(refresh(&fixture));
    for (int frame = 1; frame < 50; frame++) {
        fixture.view = heading((float)frame * 0.1f);
        assert_false(refresh(&fixture));
    }
    fixture.view = heading(5.1f);
    assert_true(refresh(&fixture));
    assert_exact(&fixture, &fixture.view);
    fixture.view = heading(10);
    assert_false(refresh(&fixture));
    assert_int_equal(status_of(&fixture).sorts, 2);
    finish(&fixture);
}

TEST(a_tiny_turn_threshold_is_still_accurate) {
    list_fixture fixture;
    start(&fixture, 10, (gsys_sort_list_desc){.turn_threshold = 0.001f * DEGREE});
    refresh(&fixture);
    fixture.view = heading(0.0009f);
    refresh(&fixture);
    assert_int_equal(status_of(&fixture).sorts, 1);
    fixture.view = heading(0.0011f);
    assert_false(refresh(&fixture));
    assert_int_equal(status_of(&fixture).sorts, 2);
    finish(&fixture);
}

TEST(a_moved_eye_changed_items_a_new_count_and_new_flags_each_cause_a_sort) {
    list_fixture fixture;
    start(&fixture, 500, (gsys_sort_list_desc){.turn_threshold = INFINITY, .move_threshold = 2});
    fixture.view.flags = GSYS_SORT_BY_DISTANCE;
    assert_true(refresh(&fixture));
    fixture.view.eye[0] = 2;
    fixture.view.direction[2] = -1;
    fixture.positions[0] = 1000;
    assert_false(refresh(&fixture));
    assert_ok(gsys_sort_mark_changed(fixture.sort, fixture.list));
    assert_true(refresh(&fixture));
    fixture.view.eye[1] = 2.01f;
    assert_true(refresh(&fixture));
    assert_near(status_of(&fixture).eye[1], 2.01f, 0);
    fixture.points.count--;
    assert_true(refresh(&fixture));
    fixture.view.flags = 0;
    assert_true(refresh(&fixture));
    assert_exact(&fixture, &fixture.view);
    assert_int_equal(status_of(&fixture).sorts, 5);
    finish(&fixture);
}

// ---- Incremental sorts ----

TEST(an_incremental_sort_keeps_to_its_budget_and_to_the_view_that_it_began_with) {
    list_fixture fixture;
    start(&fixture, 1000, (gsys_sort_list_desc){.budget = 300});
    fixture.positions[2] = NAN;
    gsys_sort_view first = fixture.view;
    assert_true(refresh(&fixture));
    for (uint32_t frame = 1; frame < 13; frame++) {
        assert_int_equal(status_of(&fixture).work, frame * 300);
        fixture.view = heading((float)frame);
        assert_ok(gsys_sort_mark_changed(fixture.sort, fixture.list));
        assert_false(refresh(&fixture));
    }
    assert_true(refresh(&fixture));
    assert_false(status_of(&fixture).under_way);
    assert_exact(&fixture, &first);
    refresh_until_sorted(&fixture);
    assert_exact(&fixture, &fixture.view);
    finish(&fixture);
}

TEST(no_stale_index_is_handed_out_when_the_count_shrinks_in_mid_sort) {
    for (uint32_t frames = 1; frames <= 14; frames++) {
        list_fixture fixture;
        start(&fixture, 1000, (gsys_sort_list_desc){.budget = 300});
        for (uint32_t i = 0; i < frames; i++) refresh(&fixture);
        // A smaller array, so that the sanitizer sees any read past the new count.
        free(fixture.positions);
        fixture.positions = random_positions(400, 7);
        fixture.points = points_of(fixture.positions, 400);
        assert_true(refresh(&fixture));
        refresh_until_sorted(&fixture);
        assert_exact(&fixture, &fixture.view);
        finish(&fixture);
    }
}

TEST(a_count_that_changes_every_frame_does_not_starve_the_sort) {
    list_fixture fixture;
    start(&fixture, 1000, (gsys_sort_list_desc){.budget = 500});
    for (uint32_t frame = 0; frame < 40; frame++) {
        fixture.points.count = 900 + frame * 37 % 100;
        refresh(&fixture);
    }
    assert_true(status_of(&fixture).sorts >= 5);
    finish(&fixture);
}

TEST(a_bad_triangle_in_mid_sort_changes_nothing) {
    list_fixture fixture;
    gsys_error error;
    uint16_t indices[300] = {[3 * 70] = 9};
    start(&fixture, 9, (gsys_sort_list_desc){.budget = 50});
    fixture.points = (gsys_sort_geometry){sizeof fixture.points, 100, 9, 2, .positions = fixture.positions,
                                          .indices = indices};
    refresh(&fixture);
    uint64_t hash = gsys_sort_hash(fixture.sort);
    fixture.points.count = 90;
    assert_result(gsys_sort_refresh(fixture.sort, fixture.list, &fixture.points, &fixture.view, NULL, &error),
                  GSYS_ERR_INVALID);
    assert_int_equal(error.item, 70);
    assert_int_equal(gsys_sort_hash(fixture.sort), hash);
    finish(&fixture);
}

TEST(a_steady_frame_allocates_nothing) {
    for (uint32_t budget = 0; budget <= 900; budget += 900) {
        list_fixture fixture;
        start(&fixture, 1000, (gsys_sort_list_desc){.budget = budget});
        refresh_until_sorted(&fixture);
        uint64_t allocations = fixture.host.allocations;
        for (int frame = 1; frame < 50; frame++) {
            fixture.view = heading((float)frame);
            refresh(&fixture);
        }
        assert_int_equal(fixture.host.allocations, allocations);
        finish(&fixture);
    }
}

// ---- A random run ----

enum {
    MAX_ITEMS = 300
};

static void random_frame(list_fixture *fixture, gsys_random *random) {
    uint32_t choice = gsys_random_below(random, 40);
    if (choice < 3)
        fixture->points.count = gsys_random_below(random, 8) ? gsys_random_below(random, MAX_ITEMS + 1) : 0;
    if (choice == 3) fixture->view.flags = gsys_random_below(random, 4);
    if (choice == 4) assert_ok(gsys_sort_mark_changed(fixture->sort, fixture->list));
    if (choice > 4 && choice < 12) fixture->view.direction[choice % 2] = gsys_random_float(random);
    if (choice == 12) fixture->view.eye[2] = gsys_random_float(random);
    if (choice == 13 || choice == 14) {
        gsys_sort_list_desc desc = {.size = sizeof desc, .budget = gsys_random_below(random, 5) * 97};
        if (choice == 14) fixture->uploaded_hash = 0;
        if (choice == 14) assert_ok(gsys_sort_remove_list(fixture->sort, fixture->list));
        assert_ok(choice == 14 ? gsys_sort_add_list(fixture->sort, &desc, &fixture->list)
                               : gsys_sort_configure_list(fixture->sort, fixture->list, &desc));
    }
    refresh(fixture);
    if (choice != 15) return;
    refresh_until_sorted(fixture);
    assert_exact(fixture, &fixture->view);
}

static void run_ahead_and_roll_back(list_fixture *fixture, gsys_checkpoint *checkpoint, uint64_t seed) {
    gsys_sort_list list = fixture->list;
    gsys_sort_geometry points = fixture->points;
    gsys_sort_view view = fixture->view;
    gsys_random random;
    gsys_random_seed(&random, seed, 1);
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"sort", gsys_sort_instance(fixture->sort)}, 1));
    for (int i = 0; i < 6; i++) random_frame(fixture, &random);
    assert_ok(gsys_checkpoint_restore(checkpoint));
    fixture->was_replaced = true;
    fixture->list = list;
    fixture->points = points;
    fixture->view = view;
}

TEST(a_loaded_twin_and_a_rolled_back_one_keep_in_step) {
    list_fixture fixtures[3];
    gsys_random randoms[3];
    gsys_checkpoint *checkpoint;
    int32_t layers[MAX_ITEMS];
    for (int32_t i = 0; i < MAX_ITEMS; i++) layers[i] = i % 7 ? i % 2 : (i - 150) * 14000001;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    for (int twin = 0; twin < 3; twin++) {
        start(&fixtures[twin], MAX_ITEMS, (gsys_sort_list_desc){.budget = 100});
        fixtures[twin].points.layers = layers;
        gsys_random_seed(&randoms[twin], 5, 0);
    }
    for (uint32_t frame = 0; frame < 3000; frame++) {
        if (frame % 3 == 0) {
            copy_by_snapshot(gsys_sort_instance(fixtures[0].sort), gsys_sort_instance(fixtures[1].sort));
            fixtures[1].was_replaced = true;
        }
        if (frame % 11 == 0) run_ahead_and_roll_back(&fixtures[2], checkpoint, frame);
        for (int twin = 0; twin < 3; twin++) {
            random_frame(&fixtures[twin], &randoms[twin]);
            assert_int_equal(gsys_sort_hash(fixtures[twin].sort), gsys_sort_hash(fixtures[0].sort));
        }
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    for (int twin = 0; twin < 3; twin++) finish(&fixtures[twin]);
}

// ---- Errors and restores ----

static void exercise(void *user) {
    list_fixture *fixture = user;
    if (gsys_sort_mark_changed(fixture->sort, fixture->list) != GSYS_OK) return;
    fixture->was_replaced = true;
    for (int frame = 0; frame < 8; frame++) refresh(fixture);
}

TEST(damaged_snapshots_are_refused_or_harmless) {
    for (uint32_t frames = 1; frames <= 3; frames += 2) {
        list_fixture from, to;
        uint64_t size;
        uint8_t bytes[1024];
        start(&from, 20, (gsys_sort_list_desc){.budget = 15});
        start(&to, 20, (gsys_sort_list_desc){0});
        for (uint32_t i = 0; i < frames; i++) refresh(&from);
        assert_ok(gsys_sort_save(from.sort, bytes, sizeof bytes, &size));
        assert_ok_despite_failures(&to.host, gsys_sort_instance(to.sort),
                                   gsys_sort_load(to.sort, bytes, size, NULL));
        check_damaged_snapshots(gsys_sort_instance(from.sort), gsys_sort_instance(to.sort), exercise, &to);
        finish(&from);
        finish(&to);
    }
}

TEST(bad_settings_and_stale_lists_are_refused) {
    list_fixture fixture;
    gsys_sort_list list;
    gsys_sort_list_status status = {.size = sizeof status};
    uint32_t count = 7;
    start(&fixture, 10, (gsys_sort_list_desc){0});
    const gsys_sort_list_desc bad[] = {
        {0},
        {.size = sizeof *bad, .turn_threshold = -1},
        {.size = sizeof *bad, .move_threshold = NAN},
        {.size = sizeof *bad, .hysteresis = INFINITY},
    };
    for (uint32_t i = 0; i < COUNT_OF(bad); i++) {
        assert_result(gsys_sort_add_list(fixture.sort, &bad[i], &list), GSYS_ERR_ARGUMENT);
        assert_result(gsys_sort_configure_list(fixture.sort, fixture.list, &bad[i]), GSYS_ERR_ARGUMENT);
    }
    refresh(&fixture);
    assert_ok(gsys_sort_remove_list(fixture.sort, fixture.list));
    for (int pass = 0; pass < 2; pass++) {
        gsys_sort *sort = pass ? NULL : fixture.sort;
        gsys_result expected = pass ? GSYS_ERR_ARGUMENT : GSYS_ERR_STALE_HANDLE;
        assert_result(gsys_sort_remove_list(sort, fixture.list), expected);
        assert_result(gsys_sort_configure_list(sort, fixture.list, NULL), expected);
        assert_result(gsys_sort_mark_changed(sort, fixture.list), expected);
        assert_result(gsys_sort_list_info(sort, fixture.list, &status), expected);
        assert_result(gsys_sort_refresh(sort, fixture.list, &fixture.points, &fixture.view, NULL, NULL),
                      expected);
        assert_null(gsys_sort_order(sort, fixture.list, &count));
        assert_int_equal(count, 0);
    }
    finish(&fixture);
}

static uint64_t hash_of_status_and_order(const list_fixture *fixture) {
    gsys_sort_list_status status = status_of(fixture);
    return gsys_hash_bytes(&status, sizeof status, hash_of_order(fixture));
}

TEST(a_restore_or_a_load_brings_the_order_back_and_reports_the_change) {
    list_fixture fixture, loaded;
    start(&fixture, 50, (gsys_sort_list_desc){0});
    start(&loaded, 50, (gsys_sort_list_desc){0});
    refresh(&fixture);
    uint64_t expected_hash = hash_of_status_and_order(&fixture);
    copy_by_snapshot(gsys_sort_instance(fixture.sort), gsys_sort_instance(loaded.sort));
    loaded.was_replaced = true;
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"sort", gsys_sort_instance(fixture.sort)}, 1));
    assert_ok(gsys_checkpoint_restore(checkpoint));
    require(!refresh(&fixture));
    fixture.view = heading(90);
    require(refresh(&fixture));
    assert_ok(gsys_checkpoint_restore(checkpoint));
    fixture.view = loaded.view;
    fixture.was_replaced = true;
    for (list_fixture *current = &fixture; current; current = current == &fixture ? &loaded : NULL) {
        assert_int_equal(hash_of_status_and_order(current), expected_hash);
        require(refresh(current));
        require(!refresh(current));
        assert_int_equal(hash_of_status_and_order(current), expected_hash);
        finish(current);
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_turns_add_up_to_the_threshold),
        cmocka_unit_test(a_tiny_turn_threshold_is_still_accurate),
        cmocka_unit_test(a_moved_eye_changed_items_a_new_count_and_new_flags_each_cause_a_sort),
        cmocka_unit_test(an_incremental_sort_keeps_to_its_budget_and_to_the_view_that_it_began_with),
        cmocka_unit_test(no_stale_index_is_handed_out_when_the_count_shrinks_in_mid_sort),
        cmocka_unit_test(a_count_that_changes_every_frame_does_not_starve_the_sort),
        cmocka_unit_test(a_bad_triangle_in_mid_sort_changes_nothing),
        cmocka_unit_test(a_steady_frame_allocates_nothing),
        cmocka_unit_test(a_loaded_twin_and_a_rolled_back_one_keep_in_step),
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
        cmocka_unit_test(bad_settings_and_stale_lists_are_refused),
        cmocka_unit_test(a_restore_or_a_load_brings_the_order_back_and_reports_the_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
