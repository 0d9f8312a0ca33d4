// What the tests share: cmocka, assertions that it lacks, a host that counts and fails allocations,
// and the checks that every stateful module must pass.
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <gsys/core.h>
#include <gsys/snapshot.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

// Defines a test, for cmocka_unit_test(name).
#define TEST(name) static void name(void **unused __attribute__((unused)))

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

// Unlike cmocka's own, these tell the static analyser that a failure does not return.
#define require(condition) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, "%s", #condition))
#define assert_ok(call) assert_result(call, GSYS_OK)
#define assert_result(call, expected) check_result(call, expected, #call, __FILE__, __LINE__)

// Fails on NaN, which assert_float_equal lets pass.
#define assert_near(value, expected, tolerance) check_near(value, expected, tolerance, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

__attribute__((noreturn, format(printf, 3, 4))) void fail_test(const char *file, int line, const char *format,
                                                               ...);
void check_near(double value, double expected, double tolerance, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

static inline void check_result(gsys_result result, gsys_result expected, const char *call, const char *file,
                                int line) {
    if (result == expected) return;
    fail_test(file, line, "%s gave \"%s\", not \"%s\"", call, gsys_result_text(result),
              gsys_result_text(expected));
}

// ---- A host for tests ----

// Pass `&test_host.host` in a descriptor. New memory is filled with junk; each release must state the size
// and alignment of its block. The struct must not move once it is started.
typedef struct test_host {
    gsys_host host;
    gsys_allocator allocator;
    gsys_jobs jobs;
    uint64_t live_bytes;
    uint64_t allocations; // requested so far, including those that failed
    uint64_t fail_at;     // the allocation with this number fails; 0 for none
    uint32_t logged;
    char last_log[512];
} test_host;

void test_host_start(test_host *host);

// Gives the host jobs that run on this thread, but split each loop unevenly, out of order and over `count`
// worker indices, differently each time. Use gsys_pool for real threads.
void test_host_use_workers(test_host *host, uint32_t count);

// Makes the nth allocation from now fail, counting from 1. With 0, none fails.
void test_host_fail_after(test_host *host, uint64_t nth);

// Checks that everything was released.
void test_host_finish(const test_host *host);

// Runs `call` with its first allocation failing, then its second, and so on until it succeeds. Each failure
// must be GSYS_ERR_MEMORY and leave the hash of `instance` unchanged. The instance is validated after every
// attempt.
#define assert_ok_despite_failures(host, instance, call)                                                     \
    do {                                                                                                     \
        failure_run failing = failure_run_start(host, instance);                                             \
        while (failure_run_next(&failing, call, __FILE__, __LINE__)) continue;                               \
    } while (0)

typedef struct failure_run {
    test_host *host;
    gsys_instance *instance; // may be NULL
    uint64_t hash;
    uint64_t nth;
    uint64_t live_bytes;
} failure_run;

failure_run failure_run_start(test_host *host, gsys_instance *instance);
bool failure_run_next(failure_run *run, gsys_result result, const char *file, int line);

// ---- Saved state ----

// Asserts the invariants of an instance's internal structures, and aborts if one is broken. Model tests and
// fuzzers call it after every operation.
void validate(const gsys_instance *instance);

uint64_t hash_of(gsys_instance *instance);

// A snapshot of one instance. The caller frees it.
uint8_t *save_instance(gsys_instance *instance, uint64_t *size);

// Saves `from` and loads it into `to`, which must then have the same hash and save the same bytes. Validates
// both.
void copy_by_snapshot(gsys_instance *from, gsys_instance *to);

// Recomputes the checksum of serialized bytes that have been edited.
void repair_checksum(uint8_t *bytes, uint64_t size);

// Loads damaged snapshots of `from` into `to`: truncated at every length, and with each byte changed. All
// must be refused and leave `to` unchanged. It then repeats the byte changes with the checksum repaired. Such
// a load may succeed, and the optional `exercise` then uses the instance. `to` is validated after every load
// and exercise. The cost is the square of the snapshot's size, so keep that to a few kilobytes.
void check_damaged_snapshots(gsys_instance *from, gsys_instance *to, void (*exercise)(void *user),
                             void *user);

// ---- Files and modes ----

// A whole file with a terminator after it, or NULL. The caller frees it.
char *read_test_file(const char *path, uint64_t *size);

// The path of a file or folder in the public data (GSYS_DATA, by default ../shared/data), valid until the
// next call. Where it is absent, this says so and skips the test.
const char *data_path_or_skip(const char *name);

// Turns flush-to-zero and rounding towards zero on or off for this thread, as a careless plugin might.
void set_hostile_float_mode(bool is_hostile);
bool float_mode_is_hostile(void);

#ifdef __cplusplus
}
#endif

#endif
