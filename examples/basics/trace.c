// Recording a replay for debugging. A guard walks to a gate and finds it shut.
//
//     trace              prints the recording as JSON
//     trace FILE.html    writes it as a page that plays it back in a browser
#include <gsys/trace.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ARRIVAL_TICK = 5,
    LAST_TICK = 8
};

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "trace: %s\n", gsys_result_text(result));
    exit(1);
}

static void record_map(gsys_trace *trace) {
    static const uint32_t palette[] = {0x4A6B3F, 0x55585F, 0x8A6234}; // grass, wall, gate
    static const uint8_t cells[3][8] = {
        {0, 0, 0, 0, 0, 0, 1, 0},
        {0, 0, 0, 0, 0, 0, 2, 0},
        {0, 0, 0, 0, 0, 0, 1, 0},
    };
    gsys_trace_map map = {
        .size = sizeof map,
        .columns = 8,
        .rows = 3,
        .palette_count = 3,
        .cells = (const uint8_t *)cells,
        .palette = palette,
    };
    check(gsys_trace_record_map(trace, &map));
}

// Everything is recorded on every tick. The trace keeps only what has changed.
static void record_tick(gsys_trace *trace, uint32_t tick) {
    check(gsys_trace_update(trace, tick));

    bool has_arrived = tick >= ARRIVAL_TICK;
    double x = has_arrived ? ARRIVAL_TICK + 0.5 : tick + 0.5;
    gsys_trace_unit guard = {.size = sizeof guard, .id = 7, .x = x, .y = 1.5, .name = "guard"};
    check(gsys_trace_record_unit(trace, &guard));
    check(gsys_trace_record_note(trace, guard.id, "State", has_arrived ? "waits" : "walks"));

    uint32_t status = tick <= ARRIVAL_TICK ? GSYS_TRACE_OBJECTIVE_ACTIVE : GSYS_TRACE_OBJECTIVE_FAILED;
    gsys_trace_objective objective = {.size = sizeof objective, .status = status, .title = "Leave the yard"};
    check(gsys_trace_record_objective(trace, &objective));

    if (tick == ARRIVAL_TICK) {
        check(gsys_trace_record_message(trace, "knocked", "guard -> gate", &guard.id));
        check(
            gsys_trace_record_trigger(trace, "open_gate", GSYS_TRACE_TRIGGER_REFUSED, 0, "has the key: no"));
    }
}

typedef gsys_result export_fn(const gsys_trace *trace, char *out, uint64_t capacity, uint64_t *size);

// The first call measures the text, and the second writes it. The caller frees the result.
static char *export_text(const gsys_trace *trace, export_fn *export_trace) {
    uint64_t size;
    check(export_trace(trace, NULL, 0, &size));
    char *text = (char *)malloc((size_t)size + 1);
    if (!text) check(GSYS_ERR_MEMORY);
    check(export_trace(trace, text, size + 1, NULL));
    return text;
}

// Writes to standard output if `path` is NULL.
static bool write_text(const char *text, const char *path) {
    FILE *file = path ? fopen(path, "wb") : stdout;
    if (!file) return false;
    bool is_written = fputs(text, file) >= 0;
    return fclose(file) == 0 && is_written;
}

int main(int argc, char **argv) {
    gsys_trace *trace;
    gsys_trace_desc desc = {.size = sizeof desc, .ticks_per_second = 2, .title = "The shut gate"};
    check(gsys_trace_create(&desc, &trace));
    record_map(trace);
    for (uint32_t tick = 0; tick <= LAST_TICK; tick++) record_tick(trace, tick);

    const char *path = argc > 1 ? argv[1] : NULL;
    char *text = export_text(trace, path ? gsys_trace_export_html : gsys_trace_export_json);
    bool is_written = write_text(text, path);
    if (!is_written) perror(path);
    free(text);
    check(gsys_trace_destroy(trace));
    return is_written ? 0 : 1;
}
