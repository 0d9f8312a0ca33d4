// Large worlds, many tags, memory and threads.
#include "world.h"

#include <stdio.h>

enum {
    LARGE = 600000 // more than twice the 262,144 slots of a superblock in a scan
};

// Tags every `step`th object of a world that has only grown.
static gsys_tag tag_multiples(uint32_t step, uint32_t end) {
    gsys_tag tag = define_numbered("every", step);
    for (uint32_t slot = 0; slot < end; slot += step)
        assert_ok(gsys_index_tag(world, first_handle_in(slot), tag));
    return tag;
}

static const uint32_t steps[] = {2, 21, 997, 30011, 70001};

static void check_arithmetic(const gsys_tag *tags, uint32_t a, uint32_t b, uint32_t c, bool is_union) {
    static uint64_t ids[LARGE];
    gsys_tag pair[] = {tags[a], tags[b]};
    gsys_index_query query = {sizeof query, is_union ? 0 : 2, is_union ? 2 : 0, 1, pair, pair, &tags[c]};
    uint32_t total, expected = 0;
    assert_ok(gsys_index_list_ids(world, &query, ids, LARGE, &total));
    for (uint32_t next_a = 0, next_b = 0, slot = 0; slot < LARGE; slot = next_a < next_b ? next_a : next_b) {
        if ((is_union || next_a == next_b) && slot % steps[c]) require(ids[expected++] == slot);
        if (next_a == slot) next_a += steps[a];
        if (next_b == slot) next_b += steps[b];
    }
    assert_int_equal(total, expected);
}

TEST(queries_over_a_large_world_agree_with_arithmetic_on_both_paths) {
    gsys_tag tags[COUNT_OF(steps)];
    populate(LARGE, 0);
    for (uint32_t i = 0; i < COUNT_OF(steps); i++) tags[i] = tag_multiples(steps[i], LARGE);
    for (uint32_t path = 0; path < 2; path++) {
        for (uint32_t a = 0; a < COUNT_OF(steps); a++) {
            for (uint32_t b = 0; b < a; b++) {
                check_arithmetic(tags, a, b, (a + 1) % COUNT_OF(steps), false);
                check_arithmetic(tags, a, b, (b + 2) % COUNT_OF(steps), true);
            }
        }
        host.host.flags = GSYS_HOST_PORTABLE;
        if (path == 0) reload();
    }
}

TEST(a_hundred_thousand_small_tags_cost_by_their_members) {
    populate(LARGE, 0);
    uint64_t before = gsys_index_memory(world);
    for (uint32_t i = 0; i < 100000; i++) {
        gsys_tag tag = define_numbered("squad", i);
        for (uint32_t member = 0; member < 3; member++) {
            assert_ok(gsys_index_tag(world, first_handle_in(member * (LARGE / 3) + i), tag));
        }
        assert_ok(gsys_index_tag(world, first_handle_in(LARGE - 1), tag));
    }
    require(gsys_index_memory(world) - before < 100000 * 500);
    assert_int_equal(gsys_index_memory(world), host.live_bytes);

    uint32_t total;
    assert_ok(gsys_index_list_tags_of(world, first_handle_in(LARGE - 1), NULL, 0, &total));
    assert_int_equal(total, 100000);
    for (uint32_t i = 0; i < 50000; i++)
        assert_ok(gsys_index_untag(world, first_handle_in(LARGE - 1), define_numbered("squad", i)));
    gsys_tag lowest[2];
    assert_ok(gsys_index_list_tags_of(world, first_handle_in(LARGE - 1), lowest, 2, &total));
    require(total == 50000 && lowest[0] == define("squad50000") && lowest[1] == define("squad50001"));
    assert_ok(gsys_index_remove(world, first_handle_in(LARGE - 1)));
    assert_int_equal(gsys_index_member_count(world, define("squad99999")), 3);
}

static gsys_tag squad(uint32_t number, const char *suffix) {
    char name[64];
    snprintf(name, sizeof name, "squad.%u%s", number, suffix);
    return define(name);
}

TEST(each_of_many_families_finds_its_own_tags) {
    enum {
        SQUADS = 20000
    };
    for (uint32_t i = 0; i < SQUADS; i++) {
        add(i, squad(i, ""));
        add(i, squad(i, ".scouts"));
        add(i, squad(i, "-reserve"));
    }
    for (uint32_t i = 0; i < SQUADS; i += 3) assert_ok(gsys_index_remove_tag(world, squad(i, ".scouts")));
    for (uint32_t i = 0; i < SQUADS; i++) {
        assert_int_equal(gsys_index_member_count(world, squad(i, ".*")), i % 3 ? 2 : 1);
    }
    gsys_tag everyone = define("squad.*");
    uint32_t count = SQUADS * 3 - (SQUADS + 2) / 3;
    assert_int_equal(gsys_index_member_count(world, everyone), count);
    for (uint32_t i = 0; i < SQUADS; i++) {
        assert_ok(gsys_index_remove_tag(world, squad(i, ".*")));
        assert_ok(gsys_index_untag(world, first_handle_in(i * 3), squad(i, "")));
    }
    assert_int_equal(gsys_index_member_count(world, everyone), count - SQUADS);
}

TEST(a_world_that_has_emptied_lists_the_few_that_are_left) {
    static const uint64_t left[] = {4095, 12288, 20479, 29999};
    populate(30000, 0);
    for (uint32_t slot = 0, kept = 0; slot < 30000; slot++) {
        if (slot == left[kept]) {
            kept++;
        } else {
            assert_ok(gsys_index_remove(world, first_handle_in(slot)));
        }
    }
    gsys_tag tag = define("unit");
    uint64_t ids[5];
    uint32_t total;
    assert_ok(gsys_index_list_ids(world, WITHOUT(tag), ids, 5, &total));
    assert_memory_equal(ids, left, sizeof left);
    assert_int_equal(total, 4);
}

TEST(tags_that_were_dense_in_a_small_world_stay_cheap_when_it_grows) {
    gsys_tag tags[1000];
    populate(100, 0);
    for (uint32_t i = 0; i < COUNT_OF(tags); i++) {
        tags[i] = define_numbered("tag", i);
        for (uint32_t slot = 0; slot < 100; slot++)
            assert_ok(gsys_index_tag(world, first_handle_in(slot), tags[i]));
    }
    populate(LARGE, 0);
    gsys_object last = add(0, 0);
    uint64_t before = gsys_index_memory(world);
    for (uint32_t i = 0; i < COUNT_OF(tags); i++) {
        assert_ok_despite_failures(&host, NULL, gsys_index_tag(world, last, tags[i]));
    }
    require(gsys_index_memory(world) - before < LARGE * 24); // bitmaps would take 125 bytes an object
    assert_ok(gsys_index_remove(world, first_handle_in(7)));
    for (uint32_t i = 0; i < COUNT_OF(tags); i++) {
        assert_ok(gsys_index_untag(world, first_handle_in(8), tags[i]));
        require(gsys_index_member_count(world, tags[i]) == 99 && gsys_index_has(world, last, tags[i]));
    }
}

static uint32_t accept_all(void *user, gsys_object object, uint64_t id, double *score) {
    (void)user, (void)object, (void)id, (void)score;
    return 1;
}

TEST(a_steady_tick_allocates_nothing) {
    gsys_tag family = define("unit.*"), common = define("unit.common"), rare = define("unit.rare");
    populate(5000, common);
    watch(WITH(family));
    watch(WITHOUT(rare));
    gsys_index_iterator *iterator;
    assert_ok(gsys_index_iterator_create(
        &(gsys_index_iterator_desc){sizeof(gsys_index_iterator_desc), 0, &host.host}, &iterator));
    uint64_t warm_allocations = 0;
    for (uint32_t tick = 0; tick < 300; tick++) {
        if (tick == 10) warm_allocations = host.allocations;
        const gsys_object *members;
        uint32_t count;
        assert_ok(gsys_index_members(world, common, &members, &count));
        assert_ok(gsys_index_remove_many(world, members + tick, 0, 10, NULL));
        populate(10, common);
        assert_ok(gsys_index_set_name(world, members[4000], tick % 2 ? "odd" : "even"));
        assert_ok((tick % 2 ? gsys_index_untag : gsys_index_tag)(world, members[4000], rare));
        assert_ok(gsys_index_iterate(world, WITH(family), iterator));
        gsys_index_search search;
        gsys_index_search_desc desc = {.size = sizeof desc, .query = WITH(family)};
        assert_ok(gsys_index_add_search(world, &desc, &search));
        assert_ok(gsys_index_step_search(world, search, 100, accept_all, NULL, NULL));
        assert_ok(gsys_index_remove_search(world, search));
        assert_ok(gsys_index_update(world, tick));
    }
    assert_int_equal(host.allocations, warm_allocations);
    gsys_index_iterator_destroy(iterator);
}

TEST(reserved_capacity_takes_objects_without_allocating) {
    assert_ok(gsys_index_reserve(world, 10000));
    uint64_t before = host.allocations;
    populate(10000, 0);
    assert_int_equal(host.allocations, before);
}

typedef struct shared_query {
    gsys_tag tags[2];
    uint32_t answers[16];
} shared_query;

static void read_world(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    shared_query *shared = context;
    gsys_index_query query = {.size = sizeof query, .all_count = 2, .all = shared->tags};
    gsys_index_iterator *iterator;
    if (gsys_index_iterator_create(NULL, &iterator) != GSYS_OK) return;
    for (uint32_t i = begin; i < end; i++) {
        gsys_index_count(world, &query, &shared->answers[i]);
        gsys_index_iterate(world, WITH(shared->tags[0]), iterator);
        for (gsys_object object; (object = gsys_index_next(world, iterator)) != 0;) {
            shared->answers[i] += gsys_index_has(world, object, shared->tags[1]);
        }
    }
    gsys_index_iterator_destroy(iterator);
}

TEST(many_threads_read_at_once_and_change_nothing) {
    populate(60000, 0);
    shared_query shared = {.tags = {tag_multiples(2, 60000), tag_multiples(3, 60000)}};
    uint64_t before = host.allocations;
    gsys_pool *pool;
    assert_ok(gsys_pool_create(&(gsys_pool_desc){.size = sizeof(gsys_pool_desc), .worker_count = 4}, &pool));
    const gsys_jobs *jobs = gsys_pool_jobs(pool);
    jobs->parallel_for(jobs->user, COUNT_OF(shared.answers), 1, read_world, &shared);
    assert_ok(gsys_pool_destroy(pool));
    for (uint32_t i = 0; i < COUNT_OF(shared.answers); i++) assert_int_equal(shared.answers[i], 20000);
    assert_int_equal(host.allocations, before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(queries_over_a_large_world_agree_with_arithmetic_on_both_paths),
        WORLD_TEST(a_hundred_thousand_small_tags_cost_by_their_members),
        WORLD_TEST(each_of_many_families_finds_its_own_tags),
        WORLD_TEST(a_world_that_has_emptied_lists_the_few_that_are_left),
        WORLD_TEST(tags_that_were_dense_in_a_small_world_stay_cheap_when_it_grows),
        WORLD_TEST(a_steady_tick_allocates_nothing),
        WORLD_TEST(reserved_capacity_takes_objects_without_allocating),
        WORLD_TEST(many_threads_read_at_once_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
