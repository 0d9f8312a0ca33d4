// Searches that are spread over ticks.
#include "world.h"

#include <math.h>

static gsys_index_search start_search(uint32_t flags, const gsys_index_query *query) {
    gsys_index_search search;
    gsys_index_search_desc desc = {.size = sizeof desc, .flags = flags, .query = query};
    assert_ok(gsys_index_add_search(world, &desc, &search));
    return search;
}

static gsys_index_search_status step_search(gsys_index_search search, uint32_t budget,
                                            gsys_index_score_fn *score, void *user) {
    gsys_index_search_status progress = {.size = sizeof progress};
    assert_ok(gsys_index_step_search(world, search, budget, score, user, &progress));
    return progress;
}

static uint32_t prefer_lowest_id(void *user, gsys_object object, uint64_t id, double *score) {
    (void)user, (void)object;
    *score = -(double)id;
    return 1;
}

static uint32_t score_from_table(void *user, gsys_object object, uint64_t id, double *score) {
    (void)object;
    memcpy(score, (const double *)user + id, sizeof *score);
    return 1;
}

static uint32_t accept_from_id_25(void *user, gsys_object object, uint64_t id, double *score) {
    (void)user, (void)object, (void)score;
    return id >= 25;
}

TEST(a_search_for_the_first_stops_there) {
    populate(100, 0);
    gsys_index_search search = start_search(GSYS_INDEX_SEARCH_FIRST, NULL);
    require(step_search(search, 0, accept_from_id_25, NULL).scored == 0 &&
            !step_search(search, 20, accept_from_id_25, NULL).done);
    gsys_index_search_status found = step_search(search, 20, accept_from_id_25, NULL);
    require(found.done && found.scored == 26 && found.id == 25 && found.object == first_handle_in(25));
    assert_ok(gsys_index_remove(world, found.object));
    gsys_index_search_status later = step_search(search, 20, accept_from_id_25, NULL);
    require(later.done && later.scored == 26 && later.object == found.object);
}

TEST(a_search_that_accepts_nothing_ends_with_nothing) {
    populate(20, 0);
    gsys_index_search_status progress =
        step_search(start_search(0, NULL), UINT32_MAX, accept_from_id_25, NULL);
    require(progress.done && progress.scored == 20 && progress.object == 0);
}

TEST(a_search_survives_a_save_at_every_step) {
    gsys_tag tag = define("unit");
    for (uint32_t i = 0; i < 50; i++) add((i + 20) % 50, i % 5 == 1 ? 0 : tag);
    gsys_index_search search = start_search(0, WITH(tag));
    for (uint32_t i = 0; i < 13; i++) {
        require(!step_search(search, 3, prefer_lowest_id, NULL).done);
        reload();
    }
    gsys_index_search_status progress = step_search(search, 3, prefer_lowest_id, NULL);
    require(progress.done && progress.scored == 40 && progress.object == first_handle_in(30));
    assert_result(gsys_index_remove_tag(world, tag), GSYS_ERR_STATE);
    assert_ok(gsys_index_remove_search(world, search));
    assert_ok(gsys_index_remove_tag(world, tag));
}

TEST(the_runner_up_wins_when_the_best_is_lost) {
    gsys_tag tag = define("unit");
    populate(40, tag);
    gsys_index_search search = start_search(0, WITH(tag));
    assert_int_equal(step_search(search, 20, prefer_lowest_id, NULL).object, first_handle_in(0));
    assert_ok(gsys_index_remove(world, first_handle_in(0)));
    assert_ok(gsys_index_untag(world, first_handle_in(1), tag));
    add(99, tag);
    gsys_index_search_status progress = step_search(search, 20, prefer_lowest_id, NULL);
    require(progress.done && progress.id == 2 && progress.score == -2 && progress.scored == 40);
}

TEST(a_search_starts_again_when_all_its_best_objects_are_removed) {
    populate(40, 0);
    gsys_index_search search = start_search(0, NULL);
    step_search(search, 20, prefer_lowest_id, NULL);
    for (uint32_t slot = 0; slot < 8; slot++) assert_ok(gsys_index_remove(world, first_handle_in(slot)));
    require(!step_search(search, 30, prefer_lowest_id, NULL).done);
    gsys_index_search_status progress = step_search(search, 30, prefer_lowest_id, NULL);
    require(progress.done && progress.id == 8 && progress.scored == 72);
}

TEST(a_search_ends_though_its_best_objects_are_always_the_next_to_go) {
    populate(2000, 0);
    gsys_index_search search = start_search(0, NULL);
    gsys_index_search_status progress = {0};
    uint32_t oldest = 0;
    for (; !progress.done; oldest++) {
        require(oldest < 300); // three passes, of 100 steps each
        assert_ok(gsys_index_remove(world, first_handle_in(oldest)));
        add(2000 + oldest, 0);
        if (oldest % 70 == 0) reload();
        progress.size = sizeof progress;
        assert_ok_despite_failures(
            &host, NULL, gsys_index_step_search(world, search, 20, prefer_lowest_id, NULL, &progress));
    }
    assert_int_equal(progress.id, oldest);
}

TEST(a_search_ends_in_a_world_that_grows_faster_than_it_steps) {
    populate(10, 0);
    gsys_index_search search = start_search(0, NULL);
    for (uint32_t i = 1; i <= 10; i++) {
        populate(5, 0);
        assert_int_equal(step_search(search, 1, prefer_lowest_id, NULL).done, i == 10);
    }
}

TEST(scores_are_ordered_alike_in_any_float_mode) {
    double scores[] = {NAN, -INFINITY, -0.0, 0.0, 1e-320, 2e-320, 2e-320, -NAN, INFINITY};
    static const uint32_t best_so_far[] = {GSYS_NONE, 1, 2, 2, 4, 5, 5, 5, 8};
    populate(COUNT_OF(scores), 0);
    gsys_index_search search = start_search(0, NULL);
    set_hostile_float_mode(true);
    for (uint32_t i = 0; i < COUNT_OF(scores); i++) {
        assert_int_equal(step_search(search, 1, score_from_table, scores).object,
                         i ? first_handle_in(best_so_far[i]) : 0);
    }
    set_hostile_float_mode(false);
}

// Removes the object itself and the one after it, up to id 10, and makes the index's arrays grow.
static uint32_t edit_while_scoring(void *user, gsys_object object, uint64_t id, double *score) {
    (void)score;
    gsys_index_search search = *(gsys_index_search *)user;
    uint64_t size;
    assert_result(gsys_index_update(world, 0), GSYS_ERR_BUSY);
    assert_result(gsys_index_destroy(world), GSYS_ERR_BUSY);
    assert_result(gsys_index_save(world, NULL, 0, &size), GSYS_ERR_BUSY);
    assert_result(gsys_index_remove_search(world, search), GSYS_ERR_BUSY);
    assert_result(gsys_index_step_search(world, search, 1, edit_while_scoring, user, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_index_add_search(world, NULL, &search), GSYS_ERR_BUSY);
    for (uint32_t i = 0; i < 100; i++) add(1000, define_numbered("tag", (uint32_t)id * 100 + i));
    if (id >= 10) return 1;
    assert_ok(gsys_index_remove(world, object));
    assert_ok(gsys_index_remove(world, object + 1));
    return 1;
}

TEST(a_callback_may_change_objects_and_tags_but_not_searches) {
    gsys_tag tag = define("unit");
    populate(20, tag);
    gsys_index_search search = start_search(GSYS_INDEX_SEARCH_FIRST, WITH(tag));
    gsys_index_search_status progress = step_search(search, 100, edit_while_scoring, &search);
    require(progress.done && progress.scored == 6 && progress.object == first_handle_in(10));
}

TEST(a_saved_search_whose_scores_are_not_in_order_is_refused) {
    double scores[] = {1234.5, 2};
    populate(3, 0);
    step_search(start_search(0, NULL), 2, score_from_table, scores);
    uint64_t size, offset = 0;
    uint8_t *bytes = save_instance(gsys_index_instance(world), &size);
    while (memcmp(bytes + offset, (const void *)scores, sizeof *scores) != 0)
        require(++offset + sizeof *scores <= size);
    const double bad_scores[] = {1, NAN};
    for (uint32_t i = 0; i < COUNT_OF(bad_scores); i++) {
        memcpy(bytes + offset, &bad_scores[i], sizeof *bad_scores);
        repair_checksum(bytes, size);
        assert_result(gsys_index_load(world, bytes, size, NULL), GSYS_ERR_CORRUPT);
    }
    free(bytes);
}

TEST(progress_is_written_up_to_the_hosts_size) {
    populate(3, 0);
    gsys_index_search search = start_search(0, NULL);
    assert_ok(gsys_index_step_search(world, search, 5, prefer_lowest_id, NULL, NULL));
    gsys_index_search_status progress = {.size = 8, .scored = 77};
    assert_ok(gsys_index_search_info(world, search, &progress));
    require(progress.done && progress.scored == 77);
    progress.size = 0;
    assert_result(gsys_index_search_info(world, search, &progress), GSYS_ERR_ARGUMENT);
    assert_result(gsys_index_step_search(world, search, 5, prefer_lowest_id, NULL, &progress),
                  GSYS_ERR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_search_for_the_first_stops_there),
        WORLD_TEST(a_search_that_accepts_nothing_ends_with_nothing),
        WORLD_TEST(a_search_survives_a_save_at_every_step),
        WORLD_TEST(the_runner_up_wins_when_the_best_is_lost),
        WORLD_TEST(a_search_starts_again_when_all_its_best_objects_are_removed),
        WORLD_TEST(a_search_ends_though_its_best_objects_are_always_the_next_to_go),
        WORLD_TEST(a_search_ends_in_a_world_that_grows_faster_than_it_steps),
        WORLD_TEST(scores_are_ordered_alike_in_any_float_mode),
        WORLD_TEST(a_callback_may_change_objects_and_tags_but_not_searches),
        WORLD_TEST(a_saved_search_whose_scores_are_not_in_order_is_refused),
        WORLD_TEST(progress_is_written_up_to_the_hosts_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
