// The core by itself: reading settings from JSON, random numbers that can be saved, and the profiler.
#include <gsys/json.h>
#include <gsys/profiler.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char settings[] = "{\n"
                               "    \"seed\": 7, // any number\n"
                               "    \"sides\": \"six\",\n"
                               "}";

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "core: %s\n", gsys_result_text(result));
    exit(1);
}

static void print_rolls(const char *label, gsys_random *dice, int32_t sides) {
    printf("%-15s", label);
    for (int i = 0; i < 8; i++) printf(" %d", gsys_random_between(dice, 1, sides));
    printf("\n");
}

int main(void) {
    gsys_profiler *profiler;
    check(gsys_profiler_create(NULL, &profiler));

    gsys_profiler_begin(profiler, "read settings");
    gsys_json *json;
    check(gsys_json_create(NULL, settings, strlen(settings), &json, NULL));
    int64_t seed = 0, sides = 6;
    check(gsys_json_integer(gsys_json_get(gsys_json_root(json), "seed"), &seed));
    const gsys_json_value *value = gsys_json_get(gsys_json_root(json), "sides");
    if (gsys_json_integer(value, &sides) != GSYS_OK) {
        printf("line %u, column %u: \"sides\" is %s, so the dice have 6\n", gsys_json_line(value),
               gsys_json_column(value), gsys_json_type_text(gsys_json_type(value)));
    }
    gsys_json_destroy(json);
    gsys_profiler_end(profiler);

    gsys_profiler_begin(profiler, "roll");
    gsys_random dice;
    gsys_random_seed(&dice, (uint64_t)seed, 0);
    gsys_random saved = dice; // a random stream is plain data, so a copy saves it
    print_rolls("rolls:", &dice, (int32_t)sides);
    dice = saved;
    print_rolls("after a reload:", &dice, (int32_t)sides);
    gsys_profiler_end(profiler);

    char report[512];
    check(gsys_profiler_export_text(profiler, report, sizeof report, NULL));
    printf("\n%s", report);
    check(gsys_profiler_destroy(profiler));
    return 0;
}
