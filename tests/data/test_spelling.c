// Case-insensitive comparison, and "did you mean" suggestions.
#include "support/support.h"

#include "data/spelling.h"

static const char *suggested(const char *typed) {
    static const char *const known[] = {"spawn", "despawn", "activate", "deactivate", "tag"};
    gsys_suggestion suggestion = {.typed = typed};
    for (uint32_t i = 0; i < COUNT_OF(known); i++) gsys_suggestion_consider(&suggestion, known[i]);
    return suggestion.best ? suggestion.best : "nothing";
}

TEST(a_typo_suggests_the_nearest_word_and_nonsense_suggests_none) {
    assert_string_equal(suggested("spwan"), "spawn");
    assert_string_equal(suggested("DEACTIVTE"), "deactivate");
    assert_string_equal(suggested("tags"), "tag");
    assert_string_equal(suggested("explode"), "nothing");
    require(gsys_equal_ignoring_case("Spawn", "sPAWN") && !gsys_equal_ignoring_case("spawn", "spawns"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_typo_suggests_the_nearest_word_and_nonsense_suggests_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
