// Host services, size-prefixed structs, the version and hashes.
#include "support/support.h"

#include "core/env.h"

#include <stdio.h>

static gsys_result create_with(const void *desc) {
    gsys_blob *blob = NULL;
    gsys_result result = gsys_blob_create(desc, &blob);
    require(!blob == (result != GSYS_OK));
    gsys_blob_destroy(blob);
    return result;
}

static gsys_result create_on(gsys_host host) {
    host.size = sizeof host;
    return create_with(&(gsys_blob_desc){.size = sizeof(gsys_blob_desc), .host = &host});
}

TEST(the_version_matches_the_header) {
    char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", GSYS_VERSION_MAJOR, GSYS_VERSION_MINOR, GSYS_VERSION_PATCH);
    assert_string_equal(gsys_version_text(), text);
    assert_int_equal(gsys_version(), GSYS_VERSION);
}

TEST(a_descriptor_may_be_older_or_newer_but_not_unsized) {
    struct {
        gsys_blob_desc known;
        uint64_t future;
    } newer = {{.size = sizeof newer}, 0};
    assert_ok(create_with(&newer));
    newer.future = 1;
    assert_result(create_with(&newer), GSYS_ERR_ARGUMENT);
    assert_ok(create_with(&(uint32_t){sizeof(uint32_t)}));
    assert_result(create_with(&(gsys_blob_desc){0}), GSYS_ERR_ARGUMENT);
    assert_result(create_with(&(gsys_blob_desc){.size = UINT32_MAX - 3}), GSYS_ERR_ARGUMENT);
}

TEST(an_output_is_written_up_to_its_size) {
    uint32_t library[3] = {12, 1, 2}, shorter[3] = {8, 9, 9}, longer[4] = {16, 9, 9, 9};
    assert_ok(gsys_desc_write(shorter, library, sizeof library));
    assert_ok(gsys_desc_write(longer, library, sizeof library));
    assert_memory_equal(shorter, ((uint32_t[]){8, 1, 9}), sizeof shorter);
    assert_memory_equal(longer, ((uint32_t[]){16, 1, 2, 0}), sizeof longer);
    assert_result(gsys_desc_write(&(uint32_t){0}, library, sizeof library), GSYS_ERR_ARGUMENT);
}

TEST(a_malformed_host_is_refused) {
    assert_result(create_on((gsys_host){.flags = 8}), GSYS_ERR_ARGUMENT);
    assert_result(create_on((gsys_host){.allocator = &(gsys_allocator){.size = sizeof(gsys_allocator)}}),
                  GSYS_ERR_ARGUMENT);
    gsys_jobs jobs = {.size = sizeof jobs, .worker_count = 2};
    assert_result(create_on((gsys_host){.jobs = &jobs}), GSYS_ERR_ARGUMENT);
    jobs.worker_count = GSYS_MAX_WORKERS + 1;
    assert_result(create_on((gsys_host){.jobs = &jobs}), GSYS_ERR_LIMIT);
}

TEST(the_host_can_force_the_portable_path) {
    gsys_host host = {.size = sizeof host, .flags = GSYS_HOST_PORTABLE};
    assert_string_equal(gsys_host_simd(&host), "portable");
    gsys_result result;
    gsys_env *env = gsys_env_create(&host, sizeof *env, &result);
    require(env && env->simd == GSYS_SIMD_NONE);
    gsys_env_destroy(env, sizeof *env);
}

// The width that an instance gets. A helper instance that it creates must get the same.
static gsys_simd simd_with(uint32_t flags) {
    gsys_result result;
    gsys_env *env =
        gsys_env_create(&(gsys_host){.size = sizeof(gsys_host), .flags = flags}, sizeof *env, &result);
    require(env);
    gsys_host inherited = gsys_env_host(env);
    gsys_env *helper = gsys_env_create(&inherited, sizeof *helper, &result);
    require(helper && helper->simd == env->simd);
    gsys_simd simd = env->simd;
    gsys_env_destroy(helper, sizeof *helper);
    gsys_env_destroy(env, sizeof *env);
    return simd;
}

TEST(the_lowest_limit_on_the_vector_width_applies) {
    gsys_simd widest = simd_with(0);
    assert_int_equal(simd_with(GSYS_HOST_SIMD_256), GSYS_MIN(widest, GSYS_SIMD_256));
    assert_int_equal(simd_with(GSYS_HOST_SIMD_128), GSYS_MIN(widest, GSYS_SIMD_128));
    assert_int_equal(simd_with(GSYS_HOST_SIMD_128 | GSYS_HOST_SIMD_256), GSYS_MIN(widest, GSYS_SIMD_128));
    assert_int_equal(simd_with(GSYS_HOST_PORTABLE | GSYS_HOST_SIMD_256), GSYS_SIMD_NONE);
}

TEST(the_default_allocator_aligns_and_refuses) {
    const gsys_allocator *allocator = gsys_allocator_default();
    for (uint32_t alignment = 1; alignment <= 64; alignment *= 2) {
        for (uint64_t bytes = 1; bytes < 1 << 23; bytes = bytes * 5 + 3) {
            void *block = allocator->allocate(allocator->user, bytes, alignment);
            require(block && (uintptr_t)block % alignment == 0);
            allocator->release(allocator->user, memset(block, 1, bytes), bytes, alignment);
        }
    }
    assert_null(allocator->allocate(allocator->user, UINT64_MAX - 8, 64));
}

typedef struct job_counts {
    uint32_t visits[5000];
    uint32_t by_worker[8];
    bool saw_hostile_mode[8];
} job_counts;

static void count_items(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    job_counts *counts = context;
    for (uint32_t i = begin; i < end; i++) counts->visits[i]++;
    counts->by_worker[worker] += end - begin;
    counts->saw_hostile_mode[worker] |= float_mode_is_hostile();
}

TEST(the_pool_runs_each_item_once_in_the_default_float_mode) {
    for (uint32_t workers = 1; workers <= 8; workers *= 2) {
        gsys_pool *pool;
        set_hostile_float_mode(true); // new threads inherit it
        assert_ok(gsys_pool_create(&(gsys_pool_desc){.size = sizeof(gsys_pool_desc), .worker_count = workers},
                                   &pool));
        gsys_result result;
        gsys_host host = {.size = sizeof host, .jobs = gsys_pool_jobs(pool)};
        gsys_env *env = gsys_env_create(&host, sizeof *env, &result);
        require(env && env->jobs.worker_count == workers);
        for (uint32_t count = 0; count <= 5000; count += 1 + count / 8) {
            job_counts counts = {0};
            gsys_parallel_for(env, count, count % 7, count_items, &counts);
            uint32_t total = 0;
            for (uint32_t i = 0; i < 5000; i++) require(counts.visits[i] == (i < count));
            for (uint32_t i = 0; i < workers; i++)
                total += counts.saw_hostile_mode[i] ? 0 : counts.by_worker[i];
            assert_int_equal(total, count);
        }
        require(float_mode_is_hostile());
        set_hostile_float_mode(false);
        gsys_env_destroy(env, sizeof *env);
        assert_ok(gsys_pool_destroy(pool));
    }
}

TEST(a_pool_has_a_default_size_and_a_limit) {
    gsys_pool *pool;
    gsys_pool_desc desc = {.size = sizeof desc, .worker_count = GSYS_MAX_WORKERS + 1};
    assert_result(gsys_pool_create(&desc, &pool), GSYS_ERR_LIMIT);
    assert_ok(gsys_pool_create(NULL, &pool));
    require(gsys_pool_jobs(pool)->worker_count >= 1);
    assert_ok(gsys_pool_destroy(pool));
}

TEST(the_log_gets_one_clean_line) {
    test_host host;
    test_host_start(&host);
    gsys_result result;
    gsys_env *env = gsys_env_create(&host.host, sizeof *env, &result);
    gsys_log(env, GSYS_LOG_WARNING, "topic \"%s\"", "two\nlines %s \xFF");
    assert_string_equal(host.last_log, "topic \"two lines %s ?\"");
    gsys_env_destroy(env, sizeof *env);
}

TEST(names_hash_with_xxh3) {
    assert_int_equal(gsys_hash_name(""), 0x2D06800538D394C2); // the published value for no input
    assert_int_equal(gsys_hash_name("enemy.air"), gsys_hash_bytes("enemy.air", 9, 0));
    assert_int_not_equal(gsys_hash_name("enemy"), gsys_hash_name("Enemy"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_version_matches_the_header),
        cmocka_unit_test(a_descriptor_may_be_older_or_newer_but_not_unsized),
        cmocka_unit_test(an_output_is_written_up_to_its_size),
        cmocka_unit_test(a_malformed_host_is_refused),
        cmocka_unit_test(the_host_can_force_the_portable_path),
        cmocka_unit_test(the_lowest_limit_on_the_vector_width_applies),
        cmocka_unit_test(the_default_allocator_aligns_and_refuses),
        cmocka_unit_test(the_pool_runs_each_item_once_in_the_default_float_mode),
        cmocka_unit_test(a_pool_has_a_default_size_and_a_limit),
        cmocka_unit_test(the_log_gets_one_clean_line),
        cmocka_unit_test(names_hash_with_xxh3),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
