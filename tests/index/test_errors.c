// Failed allocations, damaged snapshots and invalid arguments.
#include "world.h"

#define DESPITE_FAILURES(call) assert_ok_despite_failures(&host, gsys_index_instance(world), call)

static uint32_t score_by_id(void *user, gsys_object object, uint64_t id, double *score) {
    (void)user, (void)object;
    *score = (double)id;
    return 1;
}

static gsys_index_watch watches[2];

// Builds a world that has some of every feature, and changes that await an update.
static void build(uint32_t count, bool with_failures) {
#define DO(call)                                                                                             \
    do {                                                                                                     \
        if (with_failures) DESPITE_FAILURES(call);                                                           \
        if (!with_failures) assert_ok(call);                                                                 \
    } while (0)
    static gsys_object objects[400];
    static const uint64_t ids[200] = {5, 6, 7};
    gsys_tag air, sea, family, inner;
    gsys_index_search search;
    DO(gsys_index_define_tag(world, "enemy.air", &air));
    DO(gsys_index_define_tag(world, "enemy.sea", &sea));
    DO(gsys_index_define_tag(world, "enemy.sea.*", &inner));
    DO(gsys_index_add_watch(world, WITH(inner), &watches[0]));
    for (uint32_t i = 0; i < count; i++) {
        DO(gsys_index_add(world, i, &objects[i]));
        DO(gsys_index_tag(world, objects[i], air));
    }
    DO(gsys_index_add_many(world, ids, 0, count, objects + count));
    DO(gsys_index_tag_many(world, objects + count / 2, 0, count, sea, NULL));
    DO(gsys_index_define_tag(world, "enemy.*", &family));
    DO(gsys_index_set_name(world, objects[1], "one"));
    DO(gsys_index_set_name(world, objects[1], "first"));
    DO(gsys_index_add_watch(world, WITHOUT(air), &watches[1]));
    DO(gsys_index_update(world, 0));
    gsys_index_search_desc desc = {.size = sizeof desc, .query = WITH(family)};
    DO(gsys_index_add_search(world, &desc, &search));
    DO(gsys_index_step_search(world, search, 2, score_by_id, NULL, NULL));
    DO(gsys_index_remove(world, objects[count]));
    DO(gsys_index_reserve(world, count * 10));
    const uint64_t *members;
    uint32_t total;
    DO(gsys_index_members(world, family, &members, &total));
    assert_int_equal(total, count + count / 2 - 1);
#undef DO
}

TEST(every_allocation_may_fail_and_be_tried_again) {
    build(200, false);
    uint64_t expected = gsys_index_hash(world), size;
    uint8_t *bytes = save_instance(gsys_index_instance(world), &size);
    assert_ok(gsys_index_destroy(world));
    gsys_index_desc desc = {.size = sizeof desc, .host = &host.host};
    assert_ok_despite_failures(&host, NULL, gsys_index_create(&desc, &world));
    build(200, true);
    assert_int_equal(gsys_index_hash(world), expected);
    update();
    DESPITE_FAILURES(gsys_index_load(world, bytes, size, NULL));
    assert_int_equal(gsys_index_hash(world), expected);
    free(bytes);

    gsys_index_iterator *iterator;
    gsys_index_iterator_desc iterator_desc = {.size = sizeof iterator_desc, .host = &host.host};
    gsys_tag air = define("enemy.air");
    DESPITE_FAILURES(gsys_index_iterator_create(&iterator_desc, &iterator));
    DESPITE_FAILURES(gsys_index_iterate(world, WITH(air), iterator));
    assert_int_equal(gsys_index_next(world, iterator), first_handle_in(0));
    gsys_index_iterator_destroy(iterator);
}

static void remove_everything(void) {
    uint64_t before = host.allocations;
    gsys_tag air = define("enemy.air");
    for (uint32_t slot = 0; slot < 400; slot++) {
        gsys_index_untag(world, first_handle_in(slot), air);
        gsys_index_remove(world, first_handle_in(slot));
    }
    assert_ok(gsys_index_remove_watch(world, watches[0]));
    assert_ok(gsys_index_remove_watch(world, watches[1]));
    assert_ok(gsys_index_remove_search(world, first_handle_in(0)));
    assert_ok(gsys_index_remove_tag(world, air));
    assert_int_equal(count_of(NULL), 0);
    assert_int_equal(host.allocations, before);
}

TEST(removing_never_allocates_even_after_a_rollback_or_a_load) {
    build(200, false);
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"index", gsys_index_instance(world)}, 1));
    remove_everything();
    DESPITE_FAILURES(gsys_checkpoint_restore(checkpoint));
    remove_everything();
    assert_ok(gsys_checkpoint_restore(checkpoint));
    reload();
    remove_everything();
    gsys_checkpoint_destroy(checkpoint);
}

static void exercise(void *user) {
    gsys_index *index = user;
    gsys_object objects[16];
    gsys_tag tags[8];
    uint32_t object_count, tag_count;
    gsys_index_step_search(index, first_handle_in(0), 100, score_by_id, NULL, NULL);
    assert_ok(gsys_index_list(index, NULL, objects, 16, &object_count));
    assert_ok(gsys_index_list_tags(index, tags, 8, &tag_count));
    for (uint32_t i = 0; i < object_count && i < 16; i++) {
        for (uint32_t tag = 0; tag < tag_count && tag < 8; tag++) {
            (i % 2 ? gsys_index_tag : gsys_index_untag)(index, objects[i], tags[tag]);
        }
        if (i % 3 == 0) assert_ok(gsys_index_update(index, UINT64_MAX));
        assert_ok(gsys_index_remove(index, objects[i]));
    }
    assert_ok(gsys_index_update(index, UINT64_MAX));
}

TEST(damaged_snapshots_do_no_harm) {
    build(4, false);
    gsys_index *other;
    assert_ok(
        gsys_index_create(&(gsys_index_desc){.size = sizeof(gsys_index_desc), .host = &host.host}, &other));
    check_damaged_snapshots(gsys_index_instance(world), gsys_index_instance(other), exercise, other);
    assert_ok(gsys_index_destroy(other));
}

TEST(an_update_may_repeat_a_tick_but_not_go_back) {
    watch(NULL);
    add(1, 0);
    assert_ok(gsys_index_update(world, 5));
    reload();
    uint64_t hash = gsys_index_hash(world);
    assert_result(gsys_index_update(world, 4), GSYS_ERR_TIME);
    assert_int_equal(gsys_index_hash(world), hash);
    assert_ok(gsys_index_update(world, 5));
    assert_ok(gsys_index_update(world, 6));
    assert_result(gsys_index_update(world, 5), GSYS_ERR_TIME);
}

TEST(an_empty_index_answers_and_is_saved) {
    gsys_tag family = define("enemy.*");
    watch(WITHOUT(family));
    reload();
    gsys_object object = 1;
    gsys_random random = {1, 1};
    assert_ok(gsys_index_pick(world, WITHOUT(family), &random, &object));
    require(object == 0 && random.state == 1);
    assert_ok(gsys_index_add_many(world, NULL, 0, 0, NULL));
    assert_ok(gsys_index_tag_many(world, NULL, 0, 0, define("enemy"), NULL));
    assert_string_equal(update(), "");
}

// Makes every call that takes an object or a tag. One of the first three arguments is invalid.
static void check_calls_fail(gsys_index *index, gsys_object object, gsys_tag tag, gsys_result expected) {
    assert_result(gsys_index_tag(index, object, tag), expected);
    assert_result(gsys_index_untag(index, object, tag), expected);
    assert_result(gsys_index_tag_many(index, &object, 0, 1, tag, NULL), expected);
    assert_result(gsys_index_untag_many(index, &object, 0, 1, tag, NULL), expected);
    require(!gsys_index_has(index, object, tag) && !gsys_index_matches(index, object, WITH(tag)));
    uint32_t count;
    if (!gsys_index_exists(index, object)) {
        assert_result(gsys_index_remove(index, object), expected);
        assert_result(gsys_index_remove_many(index, &object, 0, 1, NULL), expected);
        assert_result(gsys_index_set_name(index, object, "name"), expected);
        assert_result(gsys_index_list_tags_of(index, object, NULL, 0, &count), expected);
        require(!gsys_index_id(index, object) && !gsys_index_name(index, object));
    }
    if (gsys_index_tag_name(index, tag)) return;
    const uint64_t *members;
    uint64_t out;
    uint8_t has;
    gsys_index_search_desc desc = {.size = sizeof desc, .query = WITH(tag)};
    gsys_index_search_status progress = {.size = sizeof progress};
    assert_int_equal(gsys_index_member_count(index, tag), 0);
    assert_result(gsys_index_remove_tag(index, tag), expected);
    assert_result(gsys_index_has_many(index, &object, 0, 1, tag, &has), expected);
    assert_result(gsys_index_members(index, tag, &members, &count), expected);
    assert_result(gsys_index_count(index, WITHOUT(tag), &count), expected);
    assert_result(gsys_index_first(index, WITH(tag), &out), expected);
    assert_result(gsys_index_pick(index, WITH(tag), &(gsys_random){0}, &out), expected);
    assert_result(gsys_index_add_watch(index, WITH(tag), &out), expected);
    assert_result(gsys_index_add_search(index, &desc, &out), expected);
    assert_result(gsys_index_remove_watch(index, tag), expected);
    assert_result(gsys_index_remove_search(index, tag), expected);
    assert_result(gsys_index_step_search(index, tag, 1, score_by_id, NULL, NULL), expected);
    assert_result(gsys_index_search_info(index, tag, &progress), expected);
}

TEST(a_stale_handle_does_not_reach_the_tag_of_the_object_in_its_slot) {
    gsys_tag unit = define("unit");
    populate(100, unit);
    gsys_object objects[] = {first_handle_in(5), 0};
    assert_ok(gsys_index_remove(world, objects[0]));
    assert_result(gsys_index_untag(world, objects[0], unit), GSYS_ERR_STALE_HANDLE);
    objects[1] = add(5, unit);
    assert_result(gsys_index_untag(world, objects[0], unit), GSYS_ERR_STALE_HANDLE);
    uint8_t has[2];
    assert_ok(gsys_index_has_many(world, objects, 0, 2, unit, has));
    require(!has[0] && has[1] && !gsys_index_has(world, objects[0], unit));
}

TEST(handles_that_were_never_issued_are_refused) {
    gsys_tag removed = define("gone"), tag = define("unit");
    populate(100, tag);
    assert_ok(gsys_index_remove_tag(world, removed));
    assert_ok(gsys_index_remove(world, first_handle_in(0)));
    uint64_t hash = gsys_index_hash(world);
    const uint64_t bad[] = {0,
                            1,
                            first_handle_in(0),
                            2 * first_handle_in(0),
                            first_handle_in(100),
                            first_handle_in(1) * 3,
                            UINT64_MAX};
    for (uint32_t i = 0; i < COUNT_OF(bad); i++) {
        check_calls_fail(world, bad[i], tag, GSYS_ERR_STALE_HANDLE);
        check_calls_fail(world, first_handle_in(1), bad[i], GSYS_ERR_STALE_HANDLE);
    }
    assert_int_equal(gsys_index_hash(world), hash);
}

TEST(null_is_refused) {
    gsys_tag tag = define("unit");
    gsys_object object = add(1, tag);
    uint32_t count;
    uint64_t out;
    check_calls_fail(NULL, object, tag, GSYS_ERR_ARGUMENT);
    const gsys_result results[] = {
        gsys_index_create(NULL, NULL),
        gsys_index_reserve(NULL, 1),
        gsys_index_save(NULL, NULL, 0, &out),
        gsys_index_load(NULL, "", 0, NULL),
        gsys_index_add(NULL, 1, &out),
        gsys_index_add(world, 1, NULL),
        gsys_index_add_many(world, NULL, 0, 1, &out),
        gsys_index_add_many(world, &out, 0, 1, NULL),
        gsys_index_remove_many(world, NULL, 0, 1, NULL),
        gsys_index_id_many(world, &object, 0, 1, NULL),
        gsys_index_has_many(world, &object, 0, 1, tag, NULL),
        gsys_index_find_object(world, NULL, &out),
        gsys_index_define_tag(NULL, "tag", &out),
        gsys_index_define_tag(world, NULL, &out),
        gsys_index_define_tag(world, "tag", NULL),
        gsys_index_list_tags(world, NULL, 1, &count),
        gsys_index_list_tags_of(world, object, NULL, 1, &count),
        gsys_index_members(world, tag, NULL, &count),
        gsys_index_count(world, NULL, NULL),
        gsys_index_count(world, &(gsys_index_query){.size = sizeof(gsys_index_query), .any_count = 1},
                         &count),
        gsys_index_first(world, NULL, NULL),
        gsys_index_pick(world, NULL, NULL, &out),
        gsys_index_list(world, NULL, NULL, 1, &count),
        gsys_index_iterator_create(NULL, NULL),
        gsys_index_iterate(world, NULL, NULL),
        gsys_index_add_watch(world, NULL, NULL),
        gsys_index_update(NULL, 0),
        gsys_index_events(world, NULL),
        gsys_index_add_search(world, NULL, NULL),
        gsys_index_step_search(world, 0, 1, NULL, NULL, NULL),
    };
    for (uint32_t i = 0; i < COUNT_OF(results); i++) assert_result(results[i], GSYS_ERR_ARGUMENT);
    require(!gsys_index_hash(NULL) && !gsys_index_memory(NULL) && !gsys_index_instance(NULL));
    require(!gsys_index_next(world, NULL) && !gsys_index_destroy(NULL) && !gsys_index_iterator_destroy(NULL));
}

TEST(bad_names_sizes_and_counts_are_refused) {
    gsys_tag tag = define("unit"), tags[GSYS_INDEX_MAX_TERMS + 1];
    gsys_object object = add(1, tag);
    uint64_t hash = gsys_index_hash(world), out = 0;
    char long_name[GSYS_MAX_NAME + 2] = {0};
    memset(long_name, 'a', GSYS_MAX_NAME + 1);
    assert_result(gsys_index_define_tag(world, long_name, &out), GSYS_ERR_LIMIT);
    assert_result(gsys_index_define_tag(world, "", &out), GSYS_ERR_ARGUMENT);
    assert_result(gsys_index_set_name(world, object, "\xFF"), GSYS_ERR_ARGUMENT);
    assert_result(gsys_index_reserve(world, UINT32_MAX), GSYS_ERR_LIMIT);
    assert_result(gsys_index_add_many(world, &out, 0, UINT32_MAX, &out), GSYS_ERR_LIMIT);
    assert_result(gsys_index_add_many(world, &out, 4, 1, &out), GSYS_ERR_ARGUMENT);
    gsys_index_search_desc desc = {.size = sizeof desc, .flags = 2};
    assert_result(gsys_index_add_search(world, &desc, &out), GSYS_ERR_ARGUMENT);
    assert_result(gsys_index_first(world, &(gsys_index_query){0}, &out), GSYS_ERR_ARGUMENT);

    for (uint32_t i = 0; i < COUNT_OF(tags); i++) tags[i] = tag;
    gsys_index_query query = {.size = sizeof query, .all_count = COUNT_OF(tags), .all = tags, .any = tags};
    assert_result(gsys_index_first(world, &query, &out), GSYS_ERR_LIMIT);
    query.any_count = 0 - query.all_count;
    assert_result(gsys_index_first(world, &query, &out), GSYS_ERR_LIMIT);
    assert_int_equal(gsys_index_hash(world), hash);

    query.any_count = 0;
    query.all_count = GSYS_INDEX_MAX_TERMS;
    watch(&query);
    assert_string_equal(update(), "+1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(every_allocation_may_fail_and_be_tried_again),
        WORLD_TEST(removing_never_allocates_even_after_a_rollback_or_a_load),
        WORLD_TEST(damaged_snapshots_do_no_harm),
        WORLD_TEST(an_update_may_repeat_a_tick_but_not_go_back),
        WORLD_TEST(an_empty_index_answers_and_is_saved),
        WORLD_TEST(a_stale_handle_does_not_reach_the_tag_of_the_object_in_its_slot),
        WORLD_TEST(handles_that_were_never_issued_are_refused),
        WORLD_TEST(null_is_refused),
        WORLD_TEST(bad_names_sizes_and_counts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
