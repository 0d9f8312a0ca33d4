// A guard walks to a gate and finds it shut. With a file's name this writes the page; else it prints the
// JSON.
#include <gsys/trace.h>

#include <stdio.h>
#include <stdlib.h>

static gsys_result record_yard(gsys_trace *trace) {
    static const uint8_t cells[3][8] = {
        {0, 0, 0, 0, 0, 0, 1, 0}, {0, 0, 0, 0, 0, 0, 2, 0}, {0, 0, 0, 0, 0, 0, 1, 0}};
    static const uint32_t palette[] = {0x4A6B3F, 0x55585F, 0x8A6234}; // grass, wall, gate
    gsys_trace_map map = {.size = sizeof map, .columns = 8, .rows = 3, .cells = (const uint8_t *)cells};
    map.palette = palette;
    map.palette_count = 3;
    return gsys_trace_record_map(trace, &map);
}

// Everything is recorded on every tick. The trace keeps only what has changed.
static gsys_result record_tick(gsys_trace *trace, uint32_t tick) {
    uint32_t steps = tick < 5 ? tick : 5;
    gsys_trace_unit guard = {.size = sizeof guard, .id = 7, .x = steps + 0.5, .y = 1.5, .name = "guard"};
    gsys_trace_objective leave = {.size = sizeof leave, .title = "Leave the yard"};
    leave.status = tick < 6 ? GSYS_TRACE_OBJECTIVE_ACTIVE : GSYS_TRACE_OBJECTIVE_FAILED;

    gsys_result result = gsys_trace_update(trace, tick);
    if (!result) result = gsys_trace_record_unit(trace, &guard);
    if (!result) result = gsys_trace_record_note(trace, guard.id, "State", steps < 5 ? "walks" : "waits");
    if (!result) result = gsys_trace_record_objective(trace, &leave);
    if (result || tick != 5) return result;
    result = gsys_trace_record_message(trace, "knocked", "guard -> gate", &guard.id);
    if (result) return result;
    return gsys_trace_record_trigger(trace, "open_gate", GSYS_TRACE_TRIGGER_REFUSED, 0, "has the key: no");
}

static int write_out(const gsys_trace *trace, const char *path) {
    gsys_result (*writer)(const gsys_trace *, char *, uint64_t, uint64_t *) =
        path ? gsys_trace_export_html : gsys_trace_export_json;
    uint64_t size = 0;
    char *text = writer(trace, NULL, 0, &size) == GSYS_OK ? malloc((size_t)size + 1) : NULL;
    FILE *file = path ? fopen(path, "wb") : stdout;
    int failed = !text || !file || writer(trace, text, size + 1, NULL) != GSYS_OK || fputs(text, file) < 0;
    if (file && fclose(file) != 0) failed = 1;
    if (failed) perror(path);
    free(text);
    return failed;
}

int main(int argc, char **argv) {
    gsys_trace *trace;
    gsys_trace_desc desc = {.size = sizeof desc, .ticks_per_second = 2, .title = "The shut gate"};
    if (gsys_trace_create(&desc, &trace) != GSYS_OK) return 1;
    gsys_result result = record_yard(trace);
    for (uint32_t tick = 0; tick <= 8 && result == GSYS_OK; tick++) result = record_tick(trace, tick);
    int failed = result != GSYS_OK || write_out(trace, argc > 1 ? argv[1] : NULL);
    gsys_trace_destroy(trace);
    return failed;
}
