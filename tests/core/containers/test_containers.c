// The array, handle pool, map, names and introsort, each against a plain model.
#include "support/support.h"

#include "core/containers/introsort.h"
#include "core/containers/names.h"

#include <stdio.h>

static test_host host;
static gsys_env *env;
static gsys_random rng;

static int set_up(void **unused) {
    (void)unused;
    test_host_start(&host);
    gsys_result result;
    env = gsys_env_create(&host.host, sizeof *env, &result);
    gsys_random_seed(&rng, 1, 0);
    return result;
}

static int tear_down(void **unused) {
    (void)unused;
    assert_int_equal(env->bytes, host.live_bytes);
    gsys_env_destroy(env, sizeof *env);
    test_host_finish(&host);
    return 0;
}

static gsys_reader reader_of(const gsys_writer *writer) {
    require(writer->size <= writer->capacity);
    return (gsys_reader){.cursor = writer->out, .left = writer->size, .subject = "the test"};
}

TEST(an_array_keeps_its_items_through_growth_and_failure) {
    gsys_u32s array = {0};
    for (uint32_t i = 0; i < 1000; i++) {
        assert_ok_despite_failures(&host, NULL, gsys_array_reserve_extra(env, &array, 1));
        gsys_array_push(&array, i * 3);
    }
    assert_ok(gsys_array_resize(env, &array, 2000));
    for (uint32_t i = 0; i < 2000; i++) assert_int_equal(array.data[i], i < 1000 ? i * 3 : 0);
    assert_result(gsys_array_reserve_extra(env, &array, UINT32_MAX), GSYS_ERR_LIMIT);
    gsys_array_free(env, &array);
}

TEST(the_lowest_free_slot_is_issued_next) {
    enum {
        SLOTS = 9000
    }; // past two words of the upper bitmap
    static uint32_t generations[SLOTS];
    gsys_slots slots = {0};
    assert_ok(gsys_slots_reserve_extra(env, &slots, SLOTS));
    for (uint32_t i = 0; i < SLOTS; i++) generations[gsys_slots_add(&slots)] = 1;
    for (int step = 0; step < 8000; step++) {
        uint32_t slot = gsys_random_below(&rng, SLOTS);
        if ((generations[slot] & 1) && (slots.free_count == 0 || gsys_random_below(&rng, 2))) {
            uint64_t handle = gsys_slots_handle(&slots, slot);
            assert_int_equal(gsys_slots_find(&slots, handle), slot);
            gsys_slots_remove(&slots, slot);
            assert_int_equal(gsys_slots_find(&slots, handle), GSYS_NONE);
            assert_int_equal(gsys_slots_find(&slots, handle + ((uint64_t)1 << 32)), GSYS_NONE);
        } else {
            for (slot = 0; generations[slot] & 1;) slot++;
            assert_int_equal(gsys_slots_add(&slots), slot);
        }
        assert_int_equal(slots.generations.data[slot], ++generations[slot]);
        gsys_slots_validate(&slots);
    }
    gsys_visit_free(env, gsys_slots_visit, &slots);
}

TEST(a_slot_retires_before_its_generation_wraps_and_stays_retired_when_loaded) {
    gsys_slots slots = {0}, loaded = {0};
    assert_ok(gsys_slots_reserve_extra(env, &slots, 3));
    for (int i = 0; i < 3; i++) gsys_slots_add(&slots);
    slots.generations.data[0] = UINT32_MAX;
    gsys_slots_remove(&slots, 0);
    gsys_slots_remove(&slots, 2);
    assert_int_equal(gsys_slots_find(&slots, 0), GSYS_NONE);

    uint8_t bytes[64];
    gsys_writer writer = gsys_writer_to(bytes, sizeof bytes);
    gsys_slots_write(&slots, &writer);
    gsys_reader reader = reader_of(&writer);
    assert_ok(gsys_slots_read(env, &loaded, &reader));
    gsys_slots_validate(&slots);
    gsys_slots_validate(&loaded);
    assert_int_equal(loaded.live_count, 1);
    assert_int_equal(gsys_slots_add(&slots), 2);
    assert_int_equal(gsys_slots_add(&loaded), 2);
    gsys_visit_free(env, gsys_slots_visit, &slots);
    gsys_visit_free(env, gsys_slots_visit, &loaded);
}

TEST(the_map_agrees_with_an_array) {
    enum {
        KEYS = 700
    };
    uint32_t model[KEYS], count = 0;
    memset(model, 0xFF, sizeof model);
    gsys_map map = {0};
    for (uint32_t step = 0; step < 60000; step++) {
        uint32_t i = gsys_random_below(&rng, 1 + step / 40 % KEYS);
        uint64_t key = (uint64_t)(i / 26) << 32 | i % 26;
        assert_int_equal(gsys_map_get(&map, key), model[i]);
        count -= model[i] != GSYS_NONE;
        if (gsys_random_below(&rng, 3) == 0) {
            assert_int_equal(gsys_map_remove(&map, key), model[i]);
            model[i] = GSYS_NONE;
        } else {
            assert_ok_despite_failures(&host, NULL, gsys_map_reserve_extra(env, &map, 1));
            gsys_map_put(&map, key, model[i] = step);
            count++;
        }
        assert_int_equal(map.count, count);
        gsys_map_validate(&map);
    }
    gsys_map_clear(&map);
    gsys_map_validate(&map);
    assert_int_equal(gsys_map_get(&map, 0), GSYS_NONE);
    gsys_visit_free(env, gsys_map_visit, &map);
}

TEST(a_map_that_was_rolled_back_grows_again_without_allocating) {
    gsys_map map = {0};
    uint64_t allocations = 0;
    for (int round = 0; round < 2; round++) {
        gsys_visit_clear(gsys_map_visit, &map);
        allocations = host.allocations;
        for (uint32_t key = 0; key < (round ? 256u : 512u); key++) {
            assert_ok(gsys_map_reserve_extra(env, &map, 1));
            gsys_map_put(&map, key, key + 1);
            gsys_map_validate(&map);
        }
    }
    assert_int_equal(host.allocations, allocations);
    for (uint32_t key = 0; key < 512; key++)
        assert_int_equal(gsys_map_get(&map, key), key < 256 ? key + 1 : GSYS_NONE);
    gsys_visit_free(env, gsys_map_visit, &map);
}

TEST(names_are_numbered_in_order_and_reuse_the_gaps) {
    gsys_names names = {0};
    uint32_t id = 0;
    for (uint32_t i = 0; i < 40; i++) {
        char name[16];
        snprintf(name, sizeof name, "näme %u", i);
        assert_ok_despite_failures(&host, NULL, gsys_names_intern(env, &names, name, &id));
        assert_int_equal(id, i);
        gsys_names_validate(&names);
    }
    assert_result(gsys_names_add(env, &names, "näme 7", &id), GSYS_ERR_EXISTS);
    assert_int_equal(gsys_names_find(&names, "Näme 7"), GSYS_NONE);
    gsys_names_remove(&names, 7);
    gsys_names_remove(&names, 39);
    assert_null(gsys_names_text(&names, 7));

    assert_int_equal(gsys_names_find(&names, "näme 8"), 8);
    assert_ok(gsys_names_add(env, &names, "first gap", &id));
    assert_int_equal(id, 7);
    assert_ok(gsys_names_add(env, &names, "second gap", &id));
    assert_int_equal(id, 39);
    assert_string_equal(gsys_names_text(&names, 7), "first gap");
    gsys_names_validate(&names);
    gsys_visit_free(env, gsys_names_visit, &names);
}

TEST(the_name_table_agrees_with_an_array_and_issues_the_lowest_unused_id) {
    enum {
        NAMES = 40
    };
    uint32_t name_of_id[NAMES]; // each name is a number, or GSYS_NONE for an unused id
    memset(name_of_id, 0xFF, sizeof name_of_id);
    gsys_names names = {0};
    for (uint32_t step = 0; step < 3000; step++) {
        uint32_t number = gsys_random_below(&rng, NAMES), id = GSYS_NONE, lowest_unused = GSYS_NONE;
        char name[NAMES + 1];
        snprintf(name, sizeof name, "%0*u", (int)number,
                 number); // of many lengths, so that buffers must grow
        for (uint32_t i = NAMES; i-- > 0;) {
            if (name_of_id[i] == number) id = i;
            if (name_of_id[i] == GSYS_NONE) lowest_unused = i;
        }
        assert_int_equal(gsys_names_find(&names, name), id);
        if (id == GSYS_NONE) {
            assert_ok_despite_failures(&host, NULL, gsys_names_add(env, &names, name, &id));
            require(id == lowest_unused && id < NAMES);
            name_of_id[id] = number;
        } else {
            gsys_names_remove(&names, id);
            name_of_id[id] = GSYS_NONE;
        }
        gsys_names_validate(&names);
    }
    gsys_visit_free(env, gsys_names_visit, &names);
}

TEST(a_name_whose_hash_is_taken_is_refused) {
    gsys_names names = {0};
    assert_ok(gsys_names_add(env, &names, "first", NULL));
    gsys_map_put(&names.by_hash, gsys_hash_name("second"), 0); // as if the two collided
    assert_int_equal(gsys_names_find(&names, "second"), GSYS_NONE);
    assert_result(gsys_names_intern(env, &names, "second", NULL), GSYS_ERR_EXISTS);
    gsys_visit_free(env, gsys_names_visit, &names);
}

TEST(a_name_is_utf8_of_a_bounded_length) {
    char name[GSYS_MAX_NAME + 2] = {0};
    assert_result(gsys_name_check(NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_name_check(name), GSYS_ERR_ARGUMENT);
    assert_result(gsys_name_check("caf\xE9"), GSYS_ERR_ARGUMENT);
    assert_ok(gsys_name_check(memset(name, 'a', GSYS_MAX_NAME)));
    assert_result(gsys_name_check(memset(name, 'a', GSYS_MAX_NAME + 1)), GSYS_ERR_LIMIT);
}

static int compare_u64(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

TEST(introsort_agrees_with_qsort) {
    static uint64_t wide[600], expected[600];
    static uint32_t narrow[600];
    for (uint32_t count = 0; count < 600; count += 1 + count / 16) {
        for (uint32_t shape = 0; shape < 4; shape++) {
            for (uint32_t i = 0; i < count; i++) {
                uint32_t values[] = {gsys_random_u32(&rng), gsys_random_below(&rng, 3), i, count - i};
                narrow[i] = values[shape];
                wide[i] = expected[i] = (uint64_t)narrow[i] << 31;
            }
            qsort(expected, count, sizeof *expected, compare_u64);
            gsys_introsort_u64(wide, count);
            gsys_introsort_u32(narrow, count);
            for (uint32_t i = 0; i < count; i++)
                require(wide[i] == expected[i] && narrow[i] == expected[i] >> 31);
        }
    }
}

// McIlroy's adversary decides the values as they are compared, so that every pivot is a bad one.
enum {
    ADVERSARY_ITEMS = 4000
};
static uint32_t decided[ADVERSARY_ITEMS], decided_count, likely_pivot, comparisons;

static bool adversary(const void *context, uint32_t a, uint32_t b) {
    (void)context;
    comparisons++;
    if (decided[a] == GSYS_NONE && decided[b] == GSYS_NONE)
        decided[a == likely_pivot ? a : b] = decided_count++;
    if (decided[a] == GSYS_NONE || decided[b] == GSYS_NONE) likely_pivot = decided[a] == GSYS_NONE ? a : b;
    return decided[a] < decided[b];
}

TEST(no_input_makes_introsort_quadratic) {
    static uint32_t ids[ADVERSARY_ITEMS];
    memset(decided, 0xFF, sizeof decided);
    for (uint32_t i = 0; i < ADVERSARY_ITEMS; i++) ids[i] = i;
    gsys_introsort_ids(ids, ADVERSARY_ITEMS, adversary, NULL);
    for (uint32_t i = 1; i < ADVERSARY_ITEMS; i++) require(decided[ids[i - 1]] < decided[ids[i]]);
    require(comparisons < 60 * ADVERSARY_ITEMS);
}

#define WITH_ENV(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_ENV(an_array_keeps_its_items_through_growth_and_failure),
        WITH_ENV(the_lowest_free_slot_is_issued_next),
        WITH_ENV(a_slot_retires_before_its_generation_wraps_and_stays_retired_when_loaded),
        WITH_ENV(the_map_agrees_with_an_array),
        WITH_ENV(a_map_that_was_rolled_back_grows_again_without_allocating),
        WITH_ENV(names_are_numbered_in_order_and_reuse_the_gaps),
        WITH_ENV(the_name_table_agrees_with_an_array_and_issues_the_lowest_unused_id),
        WITH_ENV(a_name_whose_hash_is_taken_is_refused),
        WITH_ENV(a_name_is_utf8_of_a_bounded_length),
        WITH_ENV(introsort_agrees_with_qsort),
        WITH_ENV(no_input_makes_introsort_quadratic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
