// Records traces that skirmish cannot, and prints one as a page for
// test_replay.js: "awkward", "long" or "empty".
#include <gsys/trace.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char awkward[] = "\"'\\`${1}` </script><!--<script><img src=x>&lt; \xF0\x9F\x98\x80 \xFF";

static void check(gsys_result result) {
    if (result != GSYS_OK) exit(1);
}

// Puts the same text in every field that takes one.
// Two units share a position, and a JavaScript number could not tell their ids apart.
static void record_awkward(gsys_trace *trace) {
    gsys_trace_unit unit = {
        .size = sizeof unit, .id = UINT64_MAX, .x = -5e9, .name = awkward, .symbol = awkward};
    gsys_trace_unit nameless = {.size = sizeof unit, .id = UINT64_MAX - 1, .x = unit.x};
    gsys_trace_objective objective = {.size = sizeof objective, .title = awkward, .remark = awkward};
    check(gsys_trace_update(trace, GSYS_TRACE_MAX_TICK));
    check(gsys_trace_record_unit(trace, &nameless));
    check(gsys_trace_record_unit(trace, &unit));
    check(gsys_trace_record_note(trace, unit.id, awkward, awkward));
    check(gsys_trace_record_objective(trace, &objective));
    check(gsys_trace_record_message(trace, NULL, awkward, NULL));
    check(gsys_trace_record_message(trace, awkward, awkward, &unit.id));
    check(gsys_trace_record_trigger(trace, awkward, GSYS_TRACE_TRIGGER_FIRED, 1, awkward));

    gsys_profiler *profiler;
    check(gsys_profiler_create(NULL, &profiler));
    gsys_profiler_begin(profiler, awkward);
    gsys_profiler_end(profiler);
    check(gsys_trace_record_profile(trace, profiler));
    gsys_profiler_destroy(profiler);
}

// A message on every tick, and red ground whose right half turns blue at tick 1000.
static void record_long(gsys_trace *trace) {
    const uint8_t cell = 0;
    const uint32_t red = 0xFF0000, blue = 0x0000FF;
    gsys_trace_map ground = {
        .size = sizeof ground,
        .columns = 1,
        .rows = 1,
        .palette_count = 1,
        .width = 8,
        .height = 8,
        .cells = &cell,
        .palette = &red,
    };
    gsys_trace_map flood = ground;
    flood.x = 4;
    flood.width = 4;
    flood.palette = &blue;
    gsys_trace_unit unit = {.size = sizeof unit};
    check(gsys_trace_record_map(trace, &ground));
    check(gsys_trace_record_unit(trace, &unit));
    for (uint32_t tick = 0; tick <= 50000; tick++) {
        check(gsys_trace_update(trace, tick));
        check(gsys_trace_record_message(trace, "fired", NULL, NULL));
        if (tick == 1000) check(gsys_trace_record_map(trace, &flood));
    }
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    gsys_trace *trace;
    gsys_trace_desc desc = {.size = sizeof desc, .title = strcmp(argv[1], "awkward") == 0 ? awkward : NULL};
    check(gsys_trace_create(&desc, &trace));
    if (desc.title) record_awkward(trace);
    if (strcmp(argv[1], "long") == 0) record_long(trace);
    static char page[1 << 21];
    check(gsys_trace_export_html(trace, page, sizeof page, NULL));
    gsys_trace_destroy(trace);
    return fputs(page, stdout) < 0;
}
