// Each kind of record, field by field as docs/trace.md lists them.
#include "state.h"

#include "core/fp.h"

enum {
    WHITE = 0xFFFFFF,
    MAX_PALETTE = 256
};

// Bits are read, since a thread that flushes denormals would compare them with zero differently.
static double size_or(gsys_trace *trace, double size, double otherwise) {
    uint64_t bits = gsys_double_bits(size);
    if (bits << 1 == 0) return otherwise;
    if (bits >> 63) gsys_trace_refuse(trace, GSYS_ERR_ARGUMENT);
    return size;
}

static void put_colour(gsys_trace *trace, uint32_t colour) {
    char word[] = "#rrggbb";
    if (colour > WHITE) gsys_trace_refuse(trace, GSYS_ERR_ARGUMENT);
    for (uint32_t i = 6; i > 0; i--, colour >>= 4) word[i] = "0123456789abcdef"[colour & 15];
    gsys_trace_put_word(trace, word);
}

// Starts a record about one thing, and returns the size of the part that says which.
static uint32_t draft_about(gsys_trace *trace, const char *kind, uint64_t id) {
    gsys_trace_draft(trace, kind);
    gsys_trace_put_id(trace, id);
    return trace->draft.count;
}

// ---- The map ----

static void put_runs(gsys_trace *trace, const gsys_trace_map *map) {
    for (uint32_t at = 0, count = map->columns * map->rows; at < count && trace->result == GSYS_OK;) {
        uint32_t start = at;
        while (at < count && map->cells[at] == map->cells[start]) at++;
        if (map->cells[start] >= map->palette_count) gsys_trace_refuse(trace, GSYS_ERR_ARGUMENT);
        gsys_trace_put_count(trace, map->cells[start]);
        gsys_trace_put_count(trace, at - start);
    }
}

gsys_result gsys_trace_record_map(gsys_trace *trace, const gsys_trace_map *map) {
    gsys_trace_map own;
    GSYS_TRY(gsys_desc_read(&own, sizeof own, map));
    if (!trace || !own.cells || !own.palette || !own.columns || !own.rows) return GSYS_ERR_ARGUMENT;
    if (GSYS_MAX(own.columns, own.rows) > GSYS_TRACE_MAX_MAP_EDGE || own.palette_count > MAX_PALETTE)
        return GSYS_ERR_LIMIT;
    gsys_trace_draft(trace, "map");
    uint32_t subject = trace->draft.count;
    gsys_trace_put_distance(trace, own.x);
    gsys_trace_put_distance(trace, own.y);
    gsys_trace_put_distance(trace, size_or(trace, own.width, own.columns));
    gsys_trace_put_distance(trace, size_or(trace, own.height, own.rows));
    gsys_trace_put_count(trace, own.columns);
    gsys_trace_put_count(trace, own.rows);
    gsys_trace_put_count(trace, own.palette_count);
    for (uint32_t i = 0; i < own.palette_count; i++) put_colour(trace, own.palette[i]);
    put_runs(trace, &own);
    gsys_trace_keep_change(trace, subject);
    return gsys_trace_finish(trace);
}

// ---- Units ----

// A unit is three records, so that a step does not repeat its name or its health.
static void add_unit(gsys_trace *trace, const gsys_trace_unit *unit) {
    static const char shapes[][12] = {"disc", "box", "disc area", "box area"};
    static const char states[][8] = {"awake", "asleep", "fallen", "gone"};
    if (unit->flags >= GSYS_COUNT_OF(shapes) || unit->state >= GSYS_COUNT_OF(states)) {
        gsys_trace_refuse(trace, GSYS_ERR_ARGUMENT);
        return;
    }
    double width = size_or(trace, unit->width, 1);
    uint32_t subject = draft_about(trace, "unit", unit->id);
    gsys_trace_put_text(trace, unit->name);
    gsys_trace_put_text(trace, unit->symbol);
    put_colour(trace, unit->colour ? unit->colour : WHITE);
    gsys_trace_put_word(trace, shapes[unit->flags]);
    gsys_trace_put_distance(trace, width);
    gsys_trace_put_distance(trace, size_or(trace, unit->height, width));
    gsys_trace_put_word(trace, states[unit->state]);
    gsys_trace_keep_change(trace, subject);

    subject = draft_about(trace, "move", unit->id);
    gsys_trace_put_distance(trace, unit->x);
    gsys_trace_put_distance(trace, unit->y);
    gsys_trace_keep_change(trace, subject);

    subject = draft_about(trace, "health", unit->id);
    gsys_trace_put_count(trace, unit->health);
    gsys_trace_put_count(trace, unit->max_health);
    gsys_trace_keep_change(trace, subject);
}

gsys_result gsys_trace_record_unit_many(gsys_trace *trace, const gsys_trace_unit *units, uint32_t stride,
                                        uint32_t count, gsys_error *error) {
    if (!trace || (count && !units)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (count && !stride) stride = units->size;
    for (uint32_t i = 0; i < count; i++) {
        gsys_trace_unit own;
        trace->result = gsys_desc_read(&own, sizeof own, (const char *)units + (size_t)i * stride);
        if (trace->result == GSYS_OK) add_unit(trace, &own);
        if (trace->result == GSYS_OK) continue;
        gsys_result result = gsys_trace_finish(trace);
        const char *cause = result == GSYS_ERR_ARGUMENT ? "a size, flag, state, colour or place is not valid"
                            : result == GSYS_ERR_LIMIT  ? "a distance is past 1e12, or the trace is full"
                                                        : gsys_result_text(result);
        return gsys_fail_item(error, result, i, "unit %u: %s", i, cause);
    }
    return gsys_trace_finish(trace);
}

gsys_result gsys_trace_record_unit(gsys_trace *trace, const gsys_trace_unit *unit) {
    return gsys_trace_record_unit_many(trace, unit, 0, 1, NULL);
}

gsys_result gsys_trace_record_note(gsys_trace *trace, uint64_t unit, const char *heading, const char *text) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    draft_about(trace, "note", unit);
    gsys_trace_put_text(trace, heading);
    uint32_t subject = trace->draft.count;
    gsys_trace_put_lines(trace, text);
    gsys_trace_keep_change(trace, subject);
    return gsys_trace_finish(trace);
}

// ---- Objectives, messages and triggers ----

gsys_result gsys_trace_record_objective(gsys_trace *trace, const gsys_trace_objective *objective) {
    static const char statuses[][10] = {"inactive", "active", "succeeded", "failed"};
    gsys_trace_objective own;
    GSYS_TRY(gsys_desc_read(&own, sizeof own, objective));
    if (!trace || !objective || own.status >= GSYS_COUNT_OF(statuses)) return GSYS_ERR_ARGUMENT;
    uint32_t subject = draft_about(trace, "objective", own.id);
    gsys_trace_put_text(trace, own.title);
    gsys_trace_put_text(trace, own.remark);
    gsys_trace_put_word(trace, statuses[own.status]);
    gsys_trace_put_integer(trace, own.progress);
    gsys_trace_put_integer(trace, own.goal);
    gsys_trace_keep_change(trace, subject);
    return gsys_trace_finish(trace);
}

gsys_result gsys_trace_record_message(gsys_trace *trace, const char *topic, const char *text,
                                      const uint64_t *unit) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    gsys_trace_draft(trace, "message");
    gsys_trace_put_text(trace, topic);
    gsys_trace_put_text(trace, text);
    if (unit) {
        gsys_trace_put_id(trace, *unit);
    } else {
        gsys_trace_put(trace, ",null");
    }
    gsys_trace_keep(trace);
    return gsys_trace_finish(trace);
}

gsys_result gsys_trace_record_trigger(gsys_trace *trace, const char *name, uint32_t verdict, uint64_t firings,
                                      const char *why) {
    static const char verdicts[][8] = {"waiting", "fired", "refused"};
    if (!trace || verdict >= GSYS_COUNT_OF(verdicts)) return GSYS_ERR_ARGUMENT;
    gsys_trace_draft(trace, "trigger");
    gsys_trace_put_text(trace, name);
    uint32_t subject = trace->draft.count;
    gsys_trace_put_word(trace, verdicts[verdict]);
    gsys_trace_put_count(trace, firings);
    gsys_trace_put_lines(trace, why);
    gsys_trace_keep_change(trace, subject);
    return gsys_trace_finish(trace);
}

gsys_result gsys_trace_record_profile(gsys_trace *trace, const gsys_profiler *profiler) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    uint32_t total;
    GSYS_TRY(gsys_profiler_list_zones(profiler, NULL, 0, &total));
    GSYS_TRY(gsys_array_reserve(&trace->env, &trace->zones, total));
    return gsys_profiler_list_zones(profiler, trace->zones.data, total, &trace->zones.count);
}
