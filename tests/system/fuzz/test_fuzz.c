// Runs each fuzz target, without libFuzzer, on its seeds and on every input that has ever broken it.
#include "fuzz.h"

#include <glob.h>
#include <stdio.h>

static const fuzz_target *running;
static uint32_t seed_count;

// A seed that is refused would leave the fuzzer outside the code that matters. Its first half must be
// harmless.
static void run_seed(const uint8_t *bytes, size_t size) {
    if (!run_target(running, bytes, size))
        fail_test(__FILE__, __LINE__, "seed %u of %s is refused", seed_count, running->name);
    run_target(running, bytes, size / 2);
    seed_count++;
}

TEST(every_seed_is_accepted) {
    for (const fuzz_target *const *target = fuzz_targets; *target; target++) {
        running = *target;
        seed_count = 0;
        running->make_seeds(run_seed);
        assert_true(seed_count >= 2);
    }
}

// A finding's name starts with its target's.
TEST(no_finding_comes_back) {
    glob_t found;
    assert_int_equal(glob("tests/system/fuzz/findings/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = strrchr(found.gl_pathv[i], '/') + 1;
        const fuzz_target *const *target = fuzz_targets;
        while (*target && strncmp(name, (*target)->name, strlen((*target)->name)) != 0) target++;
        uint64_t size;
        char *bytes = read_test_file(found.gl_pathv[i], &size);
        require(*target && bytes);
        print_message("%s\n", name);
        run_target(*target, (const uint8_t *)bytes, size);
        free(bytes);
    }
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_seed_is_accepted),
                                       cmocka_unit_test(no_finding_comes_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
