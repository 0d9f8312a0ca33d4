// The recording calls. Each builds its records field by field, in the order that docs/formats.md gives.
#include "state.h"

#include "core/fp.h"

enum {
    WHITE = 0xFFFFFF,
    MAX_PALETTE = 256
};

// Fails the call for a negative size. This tests bits, because a comparison would take a denormal for zero on
// a thread that flushes denormals.
static double size_or_default(gsys_trace *trace, double size, double default_size) {
    uint64_t bits = gsys_double_bits(size);
    bool is_zero = bits << 1 == 0, is_negative = bits >> 63;
    if (is_zero) return default_size;
    if (is_negative) gsys_trace_fail(trace, GSYS_ERR_ARGUMENT);
    return size;
}

static void put_colour(gsys_trace *trace, uint32_t colour) {
    char hex[] = "#rrggbb";
    if (colour > WHITE) gsys_trace_fail(trace, GSYS_ERR_ARGUMENT);
    for (uint32_t i = 6; i > 0; i--, colour >>= 4) hex[i] = "0123456789abcdef"[colour & 15];
    gsys_trace_put_keyword(trace, hex);
}

// Begins a record whose subject is its kind and an id. Returns the size of that much of the draft.
static uint32_t begin_record_about(gsys_trace *trace, const char *kind, uint64_t id) {
    gsys_trace_begin_record(trace, kind);
    gsys_trace_put_id(trace, id);
    return trace->draft.count;
}

// ---- The map ----

static void put_run_length_cells(gsys_trace *trace, const gsys_trace_map *map) {
    uint32_t count = map->columns * map->rows;
    for (uint32_t start = 0, end = 0; start < count && trace->result == GSYS_OK; start = end) {
        uint8_t palette_index = map->cells[start];
        while (end < count && map->cells[end] == palette_index) end++;
        if (palette_index >= map->palette_count) gsys_trace_fail(trace, GSYS_ERR_ARGUMENT);
        gsys_trace_put_unsigned(trace, palette_index);
        gsys_trace_put_unsigned(trace, end - start);
    }
}

gsys_result gsys_trace_record_map(gsys_trace *trace, const gsys_trace_map *map) {
    gsys_trace_map copy;
    GSYS_TRY(gsys_desc_read(&copy, sizeof copy, map));
    if (!trace || !copy.cells || !copy.palette || !copy.columns || !copy.rows) return GSYS_ERR_ARGUMENT;
    if (GSYS_MAX(copy.columns, copy.rows) > GSYS_TRACE_MAX_MAP_EDGE || copy.palette_count > MAX_PALETTE)
        return GSYS_ERR_LIMIT;
    gsys_trace_begin_record(trace, "map");
    uint32_t subject_size = trace->draft.count; // all maps have the same subject
    gsys_trace_put_distance(trace, copy.x);
    gsys_trace_put_distance(trace, copy.y);
    gsys_trace_put_distance(trace, size_or_default(trace, copy.width, copy.columns));
    gsys_trace_put_distance(trace, size_or_default(trace, copy.height, copy.rows));
    gsys_trace_put_unsigned(trace, copy.columns);
    gsys_trace_put_unsigned(trace, copy.rows);
    gsys_trace_put_unsigned(trace, copy.palette_count);
    for (uint32_t i = 0; i < copy.palette_count; i++) put_colour(trace, copy.palette[i]);
    put_run_length_cells(trace, &copy);
    gsys_trace_add_record_if_changed(trace, subject_size);
    return gsys_trace_end_call(trace);
}

// ---- Units ----

// A unit has three records (appearance, position and health), so that a change of one does not repeat the
// others.
static void add_unit_records(gsys_trace *trace, const gsys_trace_unit *unit) {
    static const char shapes[][12] = {"disc", "box", "disc area", "box area"}; // by `flags`
    static const char states[][8] = {"awake", "asleep", "fallen", "gone"};
    if (unit->flags >= GSYS_COUNT_OF(shapes) || unit->state >= GSYS_COUNT_OF(states)) {
        gsys_trace_fail(trace, GSYS_ERR_ARGUMENT);
        return;
    }
    double width = size_or_default(trace, unit->width, 1);
    uint32_t subject_size = begin_record_about(trace, "unit", unit->id);
    gsys_trace_put_text(trace, unit->name);
    gsys_trace_put_text(trace, unit->symbol);
    put_colour(trace, unit->colour ? unit->colour : WHITE);
    gsys_trace_put_keyword(trace, shapes[unit->flags]);
    gsys_trace_put_distance(trace, width);
    gsys_trace_put_distance(trace, size_or_default(trace, unit->height, width));
    gsys_trace_put_keyword(trace, states[unit->state]);
    gsys_trace_add_record_if_changed(trace, subject_size);

    subject_size = begin_record_about(trace, "move", unit->id);
    gsys_trace_put_distance(trace, unit->x);
    gsys_trace_put_distance(trace, unit->y);
    gsys_trace_add_record_if_changed(trace, subject_size);

    subject_size = begin_record_about(trace, "health", unit->id);
    gsys_trace_put_unsigned(trace, unit->health);
    gsys_trace_put_unsigned(trace, unit->max_health);
    gsys_trace_add_record_if_changed(trace, subject_size);
}

static const char *unit_error_text(gsys_result result) {
    if (result == GSYS_ERR_ARGUMENT) return "a size, flag, state, colour or position is not valid";
    if (result == GSYS_ERR_LIMIT) return "a distance is past 1e12, or the trace is full";
    return gsys_result_text(result);
}

gsys_result gsys_trace_record_unit_many(gsys_trace *trace, const gsys_trace_unit *units, uint32_t stride,
                                        uint32_t count, gsys_error *error) {
    if (!trace || (count && !units)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (count && !stride) stride = units->size;
    for (uint32_t i = 0; i < count; i++) {
        gsys_trace_unit copy;
        trace->result = gsys_desc_read(&copy, sizeof copy, (const char *)units + (size_t)i * stride);
        if (trace->result == GSYS_OK) add_unit_records(trace, &copy);
        if (trace->result == GSYS_OK) continue;
        gsys_result result = gsys_trace_end_call(trace);
        return gsys_fail_item(error, result, i, "unit %u: %s", i, unit_error_text(result));
    }
    return gsys_trace_end_call(trace);
}

gsys_result gsys_trace_record_unit(gsys_trace *trace, const gsys_trace_unit *unit) {
    return gsys_trace_record_unit_many(trace, unit, 0, 1, NULL);
}

gsys_result gsys_trace_record_note(gsys_trace *trace, uint64_t unit, const char *heading, const char *text) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    begin_record_about(trace, "note", unit);
    gsys_trace_put_text(trace, heading);
    uint32_t subject_size = trace->draft.count;
    gsys_trace_put_lines(trace, text);
    gsys_trace_add_record_if_changed(trace, subject_size);
    return gsys_trace_end_call(trace);
}

// ---- Objectives, messages and triggers ----

gsys_result gsys_trace_record_objective(gsys_trace *trace, const gsys_trace_objective *objective) {
    static const char statuses[][10] = {"inactive", "active", "succeeded", "failed"};
    gsys_trace_objective copy;
    GSYS_TRY(gsys_desc_read(&copy, sizeof copy, objective));
    if (!trace || !objective || copy.status >= GSYS_COUNT_OF(statuses)) return GSYS_ERR_ARGUMENT;
    uint32_t subject_size = begin_record_about(trace, "objective", copy.id);
    gsys_trace_put_text(trace, copy.title);
    gsys_trace_put_text(trace, copy.remark);
    gsys_trace_put_keyword(trace, statuses[copy.status]);
    gsys_trace_put_signed(trace, copy.progress);
    gsys_trace_put_signed(trace, copy.goal);
    gsys_trace_add_record_if_changed(trace, subject_size);
    return gsys_trace_end_call(trace);
}

gsys_result gsys_trace_record_message(gsys_trace *trace, const char *topic, const char *text,
                                      const uint64_t *unit) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    gsys_trace_begin_record(trace, "message");
    gsys_trace_put_text(trace, topic);
    gsys_trace_put_text(trace, text);
    if (unit) {
        gsys_trace_put_id(trace, *unit);
    } else {
        gsys_trace_put_null(trace);
    }
    gsys_trace_add_record(trace);
    return gsys_trace_end_call(trace);
}

gsys_result gsys_trace_record_trigger(gsys_trace *trace, const char *name, uint32_t verdict, uint64_t firings,
                                      const char *why) {
    static const char verdicts[][8] = {"waiting", "fired", "refused"};
    if (!trace || verdict >= GSYS_COUNT_OF(verdicts)) return GSYS_ERR_ARGUMENT;
    gsys_trace_begin_record(trace, "trigger");
    gsys_trace_put_text(trace, name);
    uint32_t subject_size = trace->draft.count;
    gsys_trace_put_keyword(trace, verdicts[verdict]);
    gsys_trace_put_unsigned(trace, firings);
    gsys_trace_put_lines(trace, why);
    gsys_trace_add_record_if_changed(trace, subject_size);
    return gsys_trace_end_call(trace);
}

gsys_result gsys_trace_record_profile(gsys_trace *trace, const gsys_profiler *profiler) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    uint32_t total;
    GSYS_TRY(gsys_profiler_list_zones(profiler, NULL, 0, &total));
    GSYS_TRY(gsys_array_reserve(&trace->env, &trace->zones, total));
    return gsys_profiler_list_zones(profiler, trace->zones.data, total, &trace->zones.count);
}
