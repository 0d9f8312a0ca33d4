// The arrays that the index keeps for tags and watches, and lists of queries in worlds of many blocks.
#include "world.h"

enum {
    LARGE_COUNT = 5000 // enough members for an array to have segments
};

static uint32_t match_count(gsys_index_watch kept) {
    const uint64_t *ids;
    uint32_t count;
    assert_ok(gsys_index_watch_matches(world, kept, NULL, &ids, &count));
    validate(gsys_index_instance(world));
    return count;
}

TEST(a_watch_lists_its_matches_in_slot_order_without_an_update) {
    gsys_tag unit = define("unit");
    gsys_index_watch units = watch(WITH(unit));
    assert_int_equal(match_count(units), 0);
    gsys_object first = add(7, 0), second = add(8, unit);
    assert_ok(gsys_index_tag(world, first, unit));
    const gsys_object *objects;
    const uint64_t *ids;
    uint32_t count;
    assert_ok(gsys_index_watch_matches(world, units, &objects, &ids, &count));
    require(count == 2 && objects[0] == first && objects[1] == second && ids[0] == 7 && ids[1] == 8);
    assert_string_equal(update(), "+7 +8");
}

TEST(edits_and_updates_leave_the_arrays_of_a_watch_unchanged) {
    gsys_tag unit = define("unit");
    populate(LARGE_COUNT, unit);
    gsys_index_watch units = watch(WITH(unit));
    const gsys_object *objects;
    const uint64_t *ids;
    uint32_t count;
    assert_ok(gsys_index_watch_matches(world, units, &objects, &ids, &count));
    for (uint32_t i = 0; i < count; i++) {
        require(objects[i] == first_handle_in(i) && ids[i] == i);
        assert_ok(gsys_index_remove(world, objects[count - 1 - i]));
        populate(2, unit);
        if (i % 1000 == 0) assert_ok(gsys_index_update(world, 0));
    }
    assert_int_equal(match_count(units), 2 * LARGE_COUNT);
}

TEST(requesting_an_array_changes_neither_the_hash_nor_the_events) {
    gsys_tag unit = define("unit");
    gsys_index_watch idle = watch(WITHOUT(unit));
    populate(LARGE_COUNT, 0);
    assert_ok(gsys_index_update(world, 0));
    assert_ok(gsys_index_tag(world, first_handle_in(3), unit));
    uint64_t hash = gsys_index_hash(world);
    assert_int_equal(match_count(idle), LARGE_COUNT - 1);
    require(gsys_index_hash(world) == hash);
    assert_string_equal(update(), "-3");
}

TEST(a_new_watch_does_not_inherit_the_array_of_a_removed_watch) {
    gsys_tag unit = define("unit");
    populate(3, unit);
    gsys_index_watch units = watch(WITH(unit));
    assert_int_equal(match_count(units), 3);
    assert_ok(gsys_index_remove_watch(world, units));
    const gsys_object *objects;
    uint32_t count;
    assert_result(gsys_index_watch_matches(world, units, &objects, NULL, &count), GSYS_ERR_STALE_HANDLE);
    gsys_index_watch others = watch(WITHOUT(unit));
    assert_int_equal(match_count(others), 0);
    assert_result(gsys_index_watch_matches(world, others, NULL, NULL, &count), GSYS_ERR_ARGUMENT);
}

TEST(an_object_that_loses_two_required_tags_leaves_the_array) {
    gsys_tag required[] = {define("enemy"), define("alive")};
    for (uint32_t id = 0; id < LARGE_COUNT; id++)
        assert_ok(gsys_index_tag(world, add(id, required[0]), required[1]));
    gsys_index_watch both =
        watch(&(gsys_index_query){.size = sizeof(gsys_index_query), .all_count = 2, .all = required});
    for (uint32_t slot = 0; slot < 3; slot++) {
        assert_int_equal(match_count(both), LARGE_COUNT - slot);
        for (uint32_t i = 0; i < 2; i++)
            assert_ok(gsys_index_untag(world, first_handle_in(slot), required[i]));
    }
}

TEST(a_change_is_found_after_any_number_of_changes_to_another_tag) {
    gsys_tag unit = define("unit"), busy = define("busy");
    populate(LARGE_COUNT, unit);
    gsys_index_watch units = watch(WITH(unit)), idle = watch(WITHOUT(busy));
    match_count(idle);
    for (uint32_t slot = 0, others = 1015; others < 1035; slot++, others++) {
        assert_int_equal(match_count(units), LARGE_COUNT - slot);
        assert_ok(gsys_index_untag(world, first_handle_in(slot), unit));
        for (uint32_t i = 0; i < others; i++)
            assert_ok((slot % 2 ? gsys_index_untag : gsys_index_tag)(world, first_handle_in(i), busy));
    }
}

TEST(the_array_of_a_sparse_tag_follows_changes_as_a_bitmap_and_as_a_list) {
    const uint32_t object_count = 200000, member_count = 600, spacing = 300;
    populate(object_count, 0);
    // The first 64 tags of this size are bitmaps, and the last is a sorted list.
    for (uint32_t number = 0; number <= 64; number++) {
        gsys_tag tag = define_numbered("squad", number);
        for (uint32_t i = 0; i < member_count; i++)
            assert_ok(gsys_index_tag(world, first_handle_in(i * spacing), tag));
        for (uint32_t removed = 0; removed < 4 && number >= 63; removed++) {
            const uint64_t *ids;
            uint32_t count;
            assert_ok(gsys_index_member_ids(world, tag, &ids, &count));
            assert_int_equal(count, member_count - removed);
            for (uint64_t i = 0; i < count; i++) assert_int_equal(ids[i], (i + removed) * spacing);
            assert_ok(gsys_index_untag(world, first_handle_in(removed * spacing), tag));
        }
    }
}

TEST(an_array_may_run_out_of_memory_at_any_allocation) {
    gsys_tag unit = define("unit");
    populate(LARGE_COUNT, unit);
    gsys_index_watch units = watch(WITH(unit));
    const uint64_t *objects, *ids;
    uint32_t count;
    for (uint32_t added = 0; added < 3; added++) {
        assert_ok_despite_failures(&host, gsys_index_instance(world),
                                   gsys_index_watch_matches(world, units, &objects, &ids, &count));
        require(count == LARGE_COUNT + added && objects[count - 1] == first_handle_in(count - 1));
        add(0, unit);
    }
}

TEST(steady_retagging_allocates_nothing_for_an_array) {
    gsys_tag unit = define("unit");
    populate(LARGE_COUNT, unit);
    gsys_index_watch units = watch(WITH(unit));
    match_count(units);
    uint64_t allocations = host.allocations;
    for (uint32_t changed = 1; changed < LARGE_COUNT; changed *= 3) {
        for (uint32_t i = 0; i < changed; i++) assert_ok(gsys_index_untag(world, first_handle_in(i), unit));
        assert_int_equal(match_count(units), LARGE_COUNT - changed);
        for (uint32_t i = 0; i < changed; i++) assert_ok(gsys_index_tag(world, first_handle_in(i), unit));
        assert_int_equal(match_count(units), LARGE_COUNT);
    }
    assert_int_equal(host.allocations, allocations);
}

TEST(a_watch_that_is_never_updated_does_not_grow) {
    gsys_tag unit = define("unit");
    populate(LARGE_COUNT, unit);
    gsys_index_watch units = watch(WITH(unit));
    match_count(units);
    uint64_t allocations = host.allocations;
    gsys_object newest = first_handle_in(0);
    for (uint32_t i = 0; i < 4 * LARGE_COUNT; i++) {
        assert_ok(gsys_index_remove(world, newest));
        newest = add(i, unit);
    }
    assert_int_equal(match_count(units), LARGE_COUNT);
    assert_int_equal(host.allocations, allocations);
}

// ---- A seeded run, with few edits between requests, against a mask of tags for each object ----

enum {
    MAX_SLOTS = 70000,
    FIRST_SLOTS = 36000,
    TAG_COUNT = 9,
    COMMON_TAG = 2,    // its odds are reversed
    EARLY_TAG = 6,     // only the first slots have it, so its bitmap is short
    CLUSTERED_TAG = 7, // only every third block has it
    FAMILY = 8,        // of tags 0 and 1
    WATCH_COUNT = 5
};

static const char *const tag_names[TAG_COUNT] = {"unit.half", "unit.some", "most",      "few",   "rare",
                                                 "listed",    "early",     "clustered", "unit.*"};
static const uint32_t slots_per_member[FAMILY] = {2, 16, 10, 100, 400, 2000, 2, 2};

// Each has a bit for each of its tags.
typedef struct model_query {
    uint32_t all, any, none;
} model_query;

static struct model {
    uint32_t slot_count;
    gsys_object objects[MAX_SLOTS]; // 0 for a free slot
    uint64_t ids[MAX_SLOTS];
    uint16_t tag_bits[MAX_SLOTS];
} current, at_checkpoint;

static gsys_tag tags[TAG_COUNT];
static gsys_random random_stream;
static gsys_object expected_objects[MAX_SLOTS];
static uint64_t expected_ids[MAX_SLOTS];

static uint32_t random_below(uint32_t bound) {
    return gsys_random_below(&random_stream, bound);
}

static uint32_t random_tag_bits(uint32_t tries) {
    uint32_t bits = 0;
    while (tries-- > 0) bits |= 1u << random_below(TAG_COUNT);
    return bits;
}

static model_query random_query(void) {
    model_query query;
    query.all = random_tag_bits(random_below(4));
    query.any = random_tag_bits(random_below(2) * 3);
    query.none = random_tag_bits(random_below(3));
    return query;
}

static uint32_t list_tags(uint32_t bits, gsys_tag *out) {
    uint32_t count = 0;
    for (uint32_t tag = 0; tag < TAG_COUNT; tag++) {
        if (bits >> tag & 1) out[count++] = tags[tag];
    }
    return count;
}

// Valid until the next call.
static const gsys_index_query *public_query(model_query query) {
    static gsys_tag all[TAG_COUNT], any[TAG_COUNT], none[TAG_COUNT];
    static gsys_index_query converted = {.size = sizeof converted, .all = all, .any = any, .none = none};
    converted.all_count = list_tags(query.all, all);
    converted.any_count = list_tags(query.any, any);
    converted.none_count = list_tags(query.none, none);
    return &converted;
}

static uint32_t expect_matches(model_query query) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < current.slot_count; slot++) {
        uint32_t bits = current.tag_bits[slot];
        if (bits & 3) bits |= 1u << FAMILY;
        bool is_match =
            (bits & query.all) == query.all && (!query.any || bits & query.any) && !(bits & query.none);
        if (!is_match || !current.objects[slot]) continue;
        expected_objects[count] = current.objects[slot];
        expected_ids[count++] = current.ids[slot];
    }
    return count;
}

static bool are_equal(const uint64_t *values, const uint64_t *expected, uint32_t count) {
    return count == 0 || memcmp(values, expected, count * sizeof *values) == 0;
}

static void redraw_tag(uint32_t slot, uint32_t tag) {
    if (!current.objects[slot] || (tag == EARLY_TAG && slot >= 8000)) return;
    bool has_tag = (random_below(slots_per_member[tag]) == 0) != (tag == COMMON_TAG);
    if (tag == CLUSTERED_TAG && slot / 4096 % 3 != 1) has_tag = false;
    assert_ok((has_tag ? gsys_index_tag : gsys_index_untag)(world, current.objects[slot], tags[tag]));
    current.tag_bits[slot] = (uint16_t)((current.tag_bits[slot] & ~(1u << tag)) | (uint32_t)has_tag << tag);
}

static void add_object(void) {
    if (current.slot_count == MAX_SLOTS) return;
    uint64_t id = gsys_random_u64(&random_stream);
    gsys_object object = add(id, 0);
    uint32_t slot = (uint32_t)object;
    current.objects[slot] = object;
    current.ids[slot] = id;
    current.slot_count += slot == current.slot_count;
    if (random_below(8) == 0) return;
    for (uint32_t tag = 0; tag < FAMILY; tag++) redraw_tag(slot, tag);
}

static void edit(void) {
    uint32_t slot = random_below(current.slot_count), choice = random_below(8);
    if (choice < 3) redraw_tag(slot, random_below(FAMILY));
    for (uint32_t tag = 0; choice == 3 && tag < FAMILY; tag++) redraw_tag(slot, tag);
    if (choice == 4 || choice == 5) add_object();
    if (choice < 6 || !current.objects[slot]) return;
    assert_ok(gsys_index_remove(world, current.objects[slot]));
    current.objects[slot] = current.tag_bits[slot] = 0;
}

static void check_list(void) {
    static uint64_t found[MAX_SLOTS + 8];
    const uint64_t guard[] = {7, 7, 7, 7};
    model_query query = random_query();
    uint32_t count = expect_matches(query), total;
    bool has_ids = random_below(2);
    uint32_t capacity = random_below(2) ? MAX_SLOTS : random_below(count + 1);
    uint32_t written = capacity < count ? capacity : count;
    memcpy(found + written, guard, sizeof guard);
    assert_ok((has_ids ? gsys_index_list_ids : gsys_index_list)(world, public_query(query), found, capacity,
                                                                &total));
    require(total == count && are_equal(found, has_ids ? expected_ids : expected_objects, written));
    require(are_equal(found + written, guard, COUNT_OF(guard)));
    assert_int_equal(count_of(public_query(query)), count);
}

static void check_watch(gsys_index_watch kept, model_query query) {
    const uint64_t *objects, *ids;
    uint32_t count = expect_matches(query), total;
    bool has_ids = random_below(2);
    assert_ok(gsys_index_watch_matches(world, kept, &objects, has_ids ? &ids : NULL, &total));
    require(total == count && are_equal(objects, expected_objects, count));
    require(!has_ids || are_equal(ids, expected_ids, count));
}

static void check_tag(uint32_t tag) {
    const uint64_t *values;
    uint32_t count = expect_matches((model_query){.all = 1u << tag}), total;
    bool has_ids = random_below(2);
    assert_ok((has_ids ? gsys_index_member_ids : gsys_index_members)(world, tags[tag], &values, &total));
    require(total == count && are_equal(values, has_ids ? expected_ids : expected_objects, count));
}

static void run(uint32_t host_flags) {
    assert_ok(gsys_index_destroy(world));
    host.host.flags = host_flags;
    assert_ok(gsys_index_create(&(gsys_index_desc){sizeof(gsys_index_desc), 0, &host.host}, &world));
    gsys_random_seed(&random_stream, host_flags, 0);
    memset(&current, 0, sizeof current);
    for (uint32_t tag = 0; tag < TAG_COUNT; tag++) tags[tag] = define(tag_names[tag]);
    while (current.slot_count < FIRST_SLOTS) add_object();

    const model_query queries[WATCH_COUNT] = {
        {.all = 1 << 0 | 1 << 2, .none = 1 << 1},
        {.none = 1 << FAMILY | 1 << 5},
        {.any = 1 << 1 | 1 << 3 | 1 << 5},
        {.all = 1 << 2, .any = 1 << EARLY_TAG | 1 << CLUSTERED_TAG, .none = 1 << 0},
        {0}};
    gsys_index_watch watches[WATCH_COUNT];
    for (uint32_t i = 0; i < WATCH_COUNT; i++) watches[i] = watch(public_query(queries[i]));
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));

    for (uint32_t step = 0; step < 300; step++) {
        for (uint32_t left = random_below(random_below(10) ? 6 : 300); left > 0; left--) edit();
        for (uint32_t left = step % 20 == 0 ? 2000 : 0; left > 0; left--) add_object();
        check_list();
        check_watch(watches[step % WATCH_COUNT], queries[step % WATCH_COUNT]);
        check_tag(step % 2 ? FAMILY : random_below(TAG_COUNT));
        if (step % 10 == 0) validate(gsys_index_instance(world));
        if (step % 60 == 50) assert_ok(gsys_index_update(world, 0));
        if (step % 100 == 10) {
            assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"index", gsys_index_instance(world)}, 1));
            at_checkpoint = current;
        }
        if (step == 130) define("late"); // so that this restore builds a new state
        if (step % 100 == 35) {
            assert_ok(gsys_checkpoint_restore(checkpoint));
            current = at_checkpoint;
        }
        if (step == 170) copy_by_snapshot(gsys_index_instance(world), gsys_index_instance(world));
    }
    gsys_checkpoint_destroy(checkpoint);
}

TEST(lists_and_arrays_follow_the_model_at_every_vector_width) {
    run(GSYS_HOST_PORTABLE);
    run(GSYS_HOST_SIMD_128);
    run(GSYS_HOST_SIMD_256);
    run(0);
}

int main(void) {
    const struct CMUnitTest cases[] = {
        WORLD_TEST(a_watch_lists_its_matches_in_slot_order_without_an_update),
        WORLD_TEST(edits_and_updates_leave_the_arrays_of_a_watch_unchanged),
        WORLD_TEST(requesting_an_array_changes_neither_the_hash_nor_the_events),
        WORLD_TEST(a_new_watch_does_not_inherit_the_array_of_a_removed_watch),
        WORLD_TEST(an_object_that_loses_two_required_tags_leaves_the_array),
        WORLD_TEST(a_change_is_found_after_any_number_of_changes_to_another_tag),
        WORLD_TEST(the_array_of_a_sparse_tag_follows_changes_as_a_bitmap_and_as_a_list),
        WORLD_TEST(an_array_may_run_out_of_memory_at_any_allocation),
        WORLD_TEST(steady_retagging_allocates_nothing_for_an_array),
        WORLD_TEST(a_watch_that_is_never_updated_does_not_grow),
        WORLD_TEST(lists_and_arrays_follow_the_model_at_every_vector_width),
    };
    return cmocka_run_group_tests(cases, NULL, NULL);
}
