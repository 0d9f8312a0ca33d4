// The core by itself: read settings from JSON, roll saveable dice, and see where the time went.
#include <gsys/json.h>
#include <gsys/profiler.h>

#include <stdio.h>
#include <string.h>

static const char settings[] = "{\n"
                               "    \"seed\": 7, // any number\n"
                               "    \"sides\": \"six\",\n"
                               "}";

int main(void) {
    gsys_profiler *profiler;
    if (gsys_profiler_create(NULL, &profiler) != GSYS_OK) return 1;

    gsys_profiler_begin(profiler, "read settings");
    gsys_json *json;
    if (gsys_json_create(NULL, settings, strlen(settings), &json, NULL) != GSYS_OK) return 1;
    int64_t seed = 0, sides = 6;
    gsys_json_integer(gsys_json_get(gsys_json_root(json), "seed"), &seed);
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
    gsys_random saved = dice; // a stream is plain data
    for (int pass = 0; pass < 2; pass++, dice = saved) {
        printf(pass ? "after a reload:" : "rolls:         ");
        for (int i = 0; i < 8; i++) printf(" %d", gsys_random_between(&dice, 1, (int32_t)sides));
        printf("\n");
    }
    gsys_profiler_end(profiler);

    char report[512];
    if (gsys_profiler_export_text(profiler, report, sizeof report, NULL) != GSYS_OK) return 1;
    printf("\n%s", report);
    gsys_profiler_destroy(profiler);
    return 0;
}
