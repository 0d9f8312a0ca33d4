// Lists: lazy sorting, sorts spread over frames, and saving both.
#include "model.h"

#include <math.h>

#define DEGREE (3.14159265f / 180)

typedef struct scene {
    test_host host;
    gsys_sort *sort;
    gsys_sort_list list;
    float *positions;
    gsys_sort_geometry points;
    gsys_sort_view view;
    bool replaced;     // by a load or a restore, since the last refresh
    uint64_t uploaded; // the hash of the order that the host was last told to upload
} scene;

static void start(scene *s, uint32_t count, gsys_sort_list_desc desc) {
    test_host_start(&s->host);
    s->sort = create_sort(&s->host);
    s->replaced = false;
    s->uploaded = 0;
    desc.size = sizeof desc;
    assert_ok_despite_failures(&s->host, gsys_sort_instance(s->sort),
                               gsys_sort_add_list(s->sort, &desc, &s->list));
    s->positions = random_positions(count, 7);
    s->points = points_of(s->positions, count);
    s->view = view_along(0, 0, 1);
}

static void finish(scene *s) {
    assert_int_equal(gsys_sort_memory(s->sort), s->host.live_bytes);
    assert_ok(gsys_sort_destroy(s->sort));
    test_host_finish(&s->host);
    free(s->positions);
}

static gsys_sort_list_status status_of(const scene *s) {
    gsys_sort_list_status status = {.size = sizeof status};
    assert_ok(gsys_sort_list_info(s->sort, s->list, &status));
    return status;
}

static uint64_t hash_of_order(const scene *s) {
    uint32_t count;
    const uint32_t *order = gsys_sort_order(s->sort, s->list, &count);
    return count ? gsys_hash_bytes(order, count * sizeof *order, 0) : 0;
}

// Also checks that the order is whole, and that `changed` tells the truth.
static bool refresh(scene *s) {
    uint32_t changed = 7, count;
    uint64_t before = hash_of_order(s);
    assert_ok_despite_failures(&s->host, gsys_sort_instance(s->sort),
                               gsys_sort_refresh(s->sort, s->list, &s->points, &s->view, &changed, NULL));
    const uint32_t *order = gsys_sort_order(s->sort, s->list, &count);
    assert_int_equal(count, s->points.count);
    check_permutation(order, count);
    if (!s->replaced) assert_int_equal(changed, hash_of_order(s) != before);
    if (changed) s->uploaded = hash_of_order(s);
    assert_int_equal(s->uploaded, hash_of_order(s));
    s->replaced = false;
    return changed;
}

static void assert_exact(scene *s, const gsys_sort_view *view) {
    uint32_t *exact = allocate(s->points.count, sizeof *exact);
    assert_ok(gsys_sort_items(s->sort, &s->points, view, exact, NULL));
    if (s->points.count)
        assert_memory_equal(gsys_sort_order(s->sort, s->list, NULL), exact, s->points.count * 4ul);
    free(exact);
}

static void settle(scene *s) {
    for (uint64_t sorts = UINT64_MAX; sorts != status_of(s).sorts || status_of(s).under_way; refresh(s)) {
        sorts = status_of(s).sorts;
    }
}

static gsys_sort_view heading(float degrees) {
    return view_along(sinf(degrees * DEGREE), 0, cosf(degrees * DEGREE));
}

// ---- Lazy sorting ----

TEST(small_turns_add_up_to_the_threshold) {
    scene s;
    start(&s, 500, (gsys_sort_list_desc){.turn_threshold = 5 * DEGREE});
    assert_true(refresh(&s));
    for (int frame = 1; frame < 50; frame++) {
        s.view = heading((float)frame * 0.1f);
        assert_false(refresh(&s));
    }
    s.view = heading(5.1f);
    assert_true(refresh(&s));
    assert_exact(&s, &s.view);
    s.view = heading(10);
    assert_false(refresh(&s));
    assert_int_equal(status_of(&s).sorts, 2);
    finish(&s);
}

TEST(a_tiny_turn_threshold_is_still_accurate) {
    scene s;
    start(&s, 10, (gsys_sort_list_desc){.turn_threshold = 0.001f * DEGREE});
    refresh(&s);
    s.view = heading(0.0009f);
    refresh(&s);
    assert_int_equal(status_of(&s).sorts, 1);
    s.view = heading(0.0011f);
    assert_false(refresh(&s));
    assert_int_equal(status_of(&s).sorts, 2);
    finish(&s);
}

TEST(moving_marking_recounting_and_other_flags_each_cause_a_sort) {
    scene s;
    start(&s, 500, (gsys_sort_list_desc){.turn_threshold = INFINITY, .move_threshold = 2});
    s.view.flags = GSYS_SORT_BY_DISTANCE;
    assert_true(refresh(&s));
    s.view.eye[0] = 2;
    s.view.direction[2] = -1;
    s.positions[0] = 1000;
    assert_false(refresh(&s));
    assert_ok(gsys_sort_mark_changed(s.sort, s.list));
    assert_true(refresh(&s));
    s.view.eye[1] = 2.01f;
    assert_true(refresh(&s));
    assert_near(status_of(&s).eye[1], 2.01f, 0);
    s.points.count--;
    assert_true(refresh(&s));
    s.view.flags = 0;
    assert_true(refresh(&s));
    assert_exact(&s, &s.view);
    assert_int_equal(status_of(&s).sorts, 5);
    finish(&s);
}

// ---- Spread over frames ----

TEST(a_spread_sort_keeps_to_its_budget_and_to_the_view_that_it_began_with) {
    scene s;
    start(&s, 1000, (gsys_sort_list_desc){.budget = 300});
    s.positions[2] = NAN;
    gsys_sort_view first = s.view;
    assert_true(refresh(&s));
    for (uint32_t frame = 1; frame < 13; frame++) {
        assert_int_equal(status_of(&s).work, frame * 300);
        s.view = heading((float)frame);
        assert_ok(gsys_sort_mark_changed(s.sort, s.list));
        assert_false(refresh(&s));
    }
    assert_true(refresh(&s));
    assert_false(status_of(&s).under_way);
    assert_exact(&s, &first);
    settle(&s);
    assert_exact(&s, &s.view);
    finish(&s);
}

TEST(no_stale_index_is_handed_out_when_the_count_shrinks_in_mid_sort) {
    for (uint32_t frames = 1; frames <= 14; frames++) {
        scene s;
        start(&s, 1000, (gsys_sort_list_desc){.budget = 300});
        for (uint32_t i = 0; i < frames; i++) refresh(&s);
        // A smaller array, so that the sanitizer sees any read past the new count.
        free(s.positions);
        s.positions = random_positions(400, 7);
        s.points = points_of(s.positions, 400);
        assert_true(refresh(&s));
        settle(&s);
        assert_exact(&s, &s.view);
        finish(&s);
    }
}

TEST(a_count_that_changes_every_frame_does_not_starve_the_sort) {
    scene s;
    start(&s, 1000, (gsys_sort_list_desc){.budget = 500});
    for (uint32_t frame = 0; frame < 40; frame++) {
        s.points.count = 900 + frame * 37 % 100;
        refresh(&s);
    }
    assert_true(status_of(&s).sorts >= 5);
    finish(&s);
}

TEST(a_bad_triangle_in_mid_sort_changes_nothing) {
    scene s;
    gsys_error error;
    uint16_t indices[300] = {[3 * 70] = 9};
    start(&s, 9, (gsys_sort_list_desc){.budget = 50});
    s.points = (gsys_sort_geometry){sizeof s.points, 100, 9, 2, .positions = s.positions, .indices = indices};
    refresh(&s);
    uint64_t hash = gsys_sort_hash(s.sort);
    s.points.count = 90;
    assert_result(gsys_sort_refresh(s.sort, s.list, &s.points, &s.view, NULL, &error), GSYS_ERR_INVALID);
    assert_int_equal(error.item, 70);
    assert_int_equal(gsys_sort_hash(s.sort), hash);
    finish(&s);
}

TEST(a_steady_frame_allocates_nothing) {
    for (uint32_t budget = 0; budget <= 900; budget += 900) {
        scene s;
        start(&s, 1000, (gsys_sort_list_desc){.budget = budget});
        settle(&s);
        uint64_t allocations = s.host.allocations;
        for (int frame = 1; frame < 50; frame++) {
            s.view = heading((float)frame);
            refresh(&s);
        }
        assert_int_equal(s.host.allocations, allocations);
        finish(&s);
    }
}

// ---- A random run ----

enum {
    MOST = 300
};

static void random_frame(scene *s, gsys_random *random) {
    uint32_t choice = gsys_random_below(random, 40);
    if (choice < 3) s->points.count = gsys_random_below(random, 8) ? gsys_random_below(random, MOST + 1) : 0;
    if (choice == 3) s->view.flags = gsys_random_below(random, 4);
    if (choice == 4) assert_ok(gsys_sort_mark_changed(s->sort, s->list));
    if (choice > 4 && choice < 12) s->view.direction[choice % 2] = gsys_random_float(random);
    if (choice == 12) s->view.eye[2] = gsys_random_float(random);
    if (choice == 13 || choice == 14) {
        gsys_sort_list_desc desc = {.size = sizeof desc, .budget = gsys_random_below(random, 5) * 97};
        if (choice == 14) s->uploaded = 0;
        if (choice == 14) assert_ok(gsys_sort_remove_list(s->sort, s->list));
        assert_ok(choice == 14 ? gsys_sort_add_list(s->sort, &desc, &s->list)
                               : gsys_sort_configure_list(s->sort, s->list, &desc));
    }
    refresh(s);
    if (choice != 15) return;
    settle(s);
    assert_exact(s, &s->view);
}

static void run_ahead_and_roll_back(scene *s, gsys_checkpoint *checkpoint, uint64_t seed) {
    gsys_sort_list list = s->list;
    gsys_sort_geometry points = s->points;
    gsys_sort_view view = s->view;
    gsys_random random;
    gsys_random_seed(&random, seed, 1);
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"sort", gsys_sort_instance(s->sort)}, 1));
    for (int i = 0; i < 6; i++) random_frame(s, &random);
    assert_ok(gsys_checkpoint_restore(checkpoint));
    s->replaced = true;
    s->list = list;
    s->points = points;
    s->view = view;
}

TEST(a_loaded_twin_and_a_rolled_back_one_keep_in_step) {
    scene scenes[3];
    gsys_random randoms[3];
    gsys_checkpoint *checkpoint;
    int32_t layers[MOST];
    for (int32_t i = 0; i < MOST; i++) layers[i] = i % 7 ? i % 2 : (i - 150) * 14000001;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    for (int k = 0; k < 3; k++) {
        start(&scenes[k], MOST, (gsys_sort_list_desc){.budget = 100});
        scenes[k].points.layers = layers;
        gsys_random_seed(&randoms[k], 5, 0);
    }
    for (uint32_t frame = 0; frame < 3000; frame++) {
        if (frame % 3 == 0) {
            copy_by_snapshot(gsys_sort_instance(scenes[0].sort), gsys_sort_instance(scenes[1].sort));
            scenes[1].replaced = true;
        }
        if (frame % 11 == 0) run_ahead_and_roll_back(&scenes[2], checkpoint, frame);
        for (int k = 0; k < 3; k++) {
            random_frame(&scenes[k], &randoms[k]);
            assert_int_equal(gsys_sort_hash(scenes[k].sort), gsys_sort_hash(scenes[0].sort));
        }
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    for (int k = 0; k < 3; k++) finish(&scenes[k]);
}

// ---- Faults ----

static void exercise(void *user) {
    scene *s = user;
    if (gsys_sort_mark_changed(s->sort, s->list) != GSYS_OK) return;
    s->replaced = true;
    for (int frame = 0; frame < 8; frame++) refresh(s);
}

TEST(damaged_snapshots_are_refused_or_harmless) {
    for (uint32_t frames = 1; frames <= 3; frames += 2) {
        scene from, to;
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
    scene s;
    gsys_sort_list list;
    gsys_sort_list_status status = {.size = sizeof status};
    uint32_t count = 7;
    start(&s, 10, (gsys_sort_list_desc){0});
    const gsys_sort_list_desc bad[] = {
        {0},
        {.size = sizeof *bad, .turn_threshold = -1},
        {.size = sizeof *bad, .move_threshold = NAN},
        {.size = sizeof *bad, .hysteresis = INFINITY},
    };
    for (uint32_t i = 0; i < COUNT_OF(bad); i++) {
        assert_result(gsys_sort_add_list(s.sort, &bad[i], &list), GSYS_ERR_ARGUMENT);
        assert_result(gsys_sort_configure_list(s.sort, s.list, &bad[i]), GSYS_ERR_ARGUMENT);
    }
    refresh(&s);
    assert_ok(gsys_sort_remove_list(s.sort, s.list));
    for (int pass = 0; pass < 2; pass++) {
        gsys_sort *sort = pass ? NULL : s.sort;
        gsys_result expected = pass ? GSYS_ERR_ARGUMENT : GSYS_ERR_STALE_HANDLE;
        assert_result(gsys_sort_remove_list(sort, s.list), expected);
        assert_result(gsys_sort_configure_list(sort, s.list, NULL), expected);
        assert_result(gsys_sort_mark_changed(sort, s.list), expected);
        assert_result(gsys_sort_list_info(sort, s.list, &status), expected);
        assert_result(gsys_sort_refresh(sort, s.list, &s.points, &s.view, NULL, NULL), expected);
        assert_null(gsys_sort_order(sort, s.list, &count));
        assert_int_equal(count, 0);
    }
    finish(&s);
}

static uint64_t answers_of(const scene *s) {
    gsys_sort_list_status status = status_of(s);
    return gsys_hash_bytes(&status, sizeof status, hash_of_order(s));
}

TEST(a_restore_or_a_load_gives_the_same_answers_and_another_order_is_uploaded) {
    scene s, loaded;
    start(&s, 50, (gsys_sort_list_desc){0});
    start(&loaded, 50, (gsys_sort_list_desc){0});
    refresh(&s);
    uint64_t answers = answers_of(&s);
    copy_by_snapshot(gsys_sort_instance(s.sort), gsys_sort_instance(loaded.sort));
    loaded.replaced = true;
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"sort", gsys_sort_instance(s.sort)}, 1));
    assert_ok(gsys_checkpoint_restore(checkpoint));
    require(!refresh(&s));
    s.view = heading(90);
    require(refresh(&s));
    assert_ok(gsys_checkpoint_restore(checkpoint));
    s.view = loaded.view;
    s.replaced = true;
    for (scene *each = &s; each; each = each == &s ? &loaded : NULL) {
        assert_int_equal(answers_of(each), answers);
        require(refresh(each));
        require(!refresh(each));
        assert_int_equal(answers_of(each), answers);
        finish(each);
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_turns_add_up_to_the_threshold),
        cmocka_unit_test(a_tiny_turn_threshold_is_still_accurate),
        cmocka_unit_test(moving_marking_recounting_and_other_flags_each_cause_a_sort),
        cmocka_unit_test(a_spread_sort_keeps_to_its_budget_and_to_the_view_that_it_began_with),
        cmocka_unit_test(no_stale_index_is_handed_out_when_the_count_shrinks_in_mid_sort),
        cmocka_unit_test(a_count_that_changes_every_frame_does_not_starve_the_sort),
        cmocka_unit_test(a_bad_triangle_in_mid_sort_changes_nothing),
        cmocka_unit_test(a_steady_frame_allocates_nothing),
        cmocka_unit_test(a_loaded_twin_and_a_rolled_back_one_keep_in_step),
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
        cmocka_unit_test(bad_settings_and_stale_lists_are_refused),
        cmocka_unit_test(a_restore_or_a_load_gives_the_same_answers_and_another_order_is_uploaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
