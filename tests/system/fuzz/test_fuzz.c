// Runs each fuzz target, without libFuzzer, on its seeds and on every input that has ever made it fail.
#include "fuzz.h"

#include <glob.h>
#include <stdio.h>

static const fuzz_target *current_target;
static uint32_t seed_count;

// A seed must be accepted, or mutations of it would only reach the code that refuses input. Its first half is
// also run, and may be refused.
static void run_seed(const uint8_t *bytes, size_t size) {
    if (!run_target(current_target, bytes, size))
        fail_test(__FILE__, __LINE__, "seed %u of %s is refused", seed_count, current_target->name);
    run_target(current_target, bytes, size / 2);
    seed_count++;
}

TEST(every_seed_is_accepted) {
    for (const fuzz_target *const *target = fuzz_targets; *target; target++) {
        current_target = *target;
        seed_count = 0;
        current_target->make_seeds(run_seed);
        assert_true(seed_count >= 2);
    }
}

// The name of each file in findings/ starts with the name of its target.
TEST(every_input_that_once_failed_passes) {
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
                                       cmocka_unit_test(every_input_that_once_failed_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
