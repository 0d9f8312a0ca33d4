// Recording the game in a gsys_trace. It is told of everything on every tick, and keeps what has changed.
#include "replay.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    TICKS_PER_SECOND = 30,
    MAP_EDGE = 1024, // a larger map is sampled
    HEIGHT_PER_SHADE = 12,
    SHADE_COUNT = 8
};

// The palette: the kinds of ground, then cliffs, then open ground from low to high.
enum {
    PAINT_CLIFF = GROUND_WATER + 1,
    PAINT_SHADES
};

typedef struct replay {
    gsys_trace *trace;
    gsys_bus_subscription before, after;
    gsys_encounter_key *objects;
    gsys_trigger_key *triggers;
    uint32_t object_count, trigger_count;
    bool is_full;
} replay;

// The trace at the game's tick, or NULL if nothing is being recorded.
static gsys_trace *trace_of(const game *g) {
    if (!g->replay || g->replay->is_full) return NULL;
    MUST(gsys_trace_update(g->replay->trace, g->state.now));
    return g->replay->trace;
}

// A full trace ends the replay, and the game goes on.
static void check(const game *g, gsys_result result) {
    if (result == GSYS_ERR_LIMIT) {
        g->replay->is_full = true;
    } else {
        must_succeed(result, "recording the replay");
    }
}

// ---- The field ----

static uint8_t paint_at(const game *g, int32_t x, int32_t y) {
    int64_t ground, height, steepness;
    MUST(gsys_grid_get(g->grid, g->ground_layer, x, y, &ground));
    MUST(gsys_grid_get(g->grid, GSYS_GRID_TERRAIN, x, y, &height));
    MUST(gsys_grid_get(g->grid, GSYS_GRID_STEEPNESS, x, y, &steepness));
    if (ground > GROUND_OPEN && ground <= GROUND_WATER) return (uint8_t)ground;
    if (steepness > MAX_SLOPE) return PAINT_CLIFF;
    int64_t shade = height < 0 ? 0 : height / HEIGHT_PER_SHADE;
    return (uint8_t)(PAINT_SHADES + (shade < SHADE_COUNT ? shade : SHADE_COUNT - 1));
}

static void record_map(const game *g, gsys_trace *trace) {
    uint32_t palette[PAINT_SHADES + SHADE_COUNT] = {[GROUND_ROCK] = 0x23262C,
                                                    [GROUND_TREE] = 0x24422F,
                                                    [GROUND_WATER] = 0x27496B,
                                                    [PAINT_CLIFF] = 0x3D352D};
    for (uint32_t i = 0; i < SHADE_COUNT; i++) palette[PAINT_SHADES + i] = 0x435638 + i * 0x050403;
    gsys_grid_status grid = {.size = sizeof grid};
    MUST(gsys_grid_info(g->grid, &grid));
    uint32_t width = (uint32_t)grid.bounds.x1 + 1, height = (uint32_t)grid.bounds.y1 + 1;

    gsys_trace_map map = {.size = sizeof map, .width = width, .height = height};
    map.columns = width < MAP_EDGE ? width : MAP_EDGE;
    map.rows = height < MAP_EDGE ? height : MAP_EDGE;
    map.palette = palette;
    map.palette_count = COUNT_OF(palette);
    uint8_t *cells = must_allocate(map.rows, map.columns);
    for (uint32_t y = 0; y < map.rows; y++) {
        for (uint32_t x = 0; x < map.columns; x++) {
            cells[y * map.columns + x] =
                paint_at(g, (int32_t)(x * width / map.columns), (int32_t)(y * height / map.rows));
        }
    }
    map.cells = cells;
    check(g, gsys_trace_record_map(trace, &map));
    free(cells);
}

static void record_unit(const game *g, gsys_trace *trace, const unit *u) {
    static const uint32_t colours[TEAM_COUNT] = {0x6CB2FF, 0xFF6B5E, 0xE6C850};
    static const char *const symbols[TYPE_COUNT] = {[MEDIC] = "+", [MORTAR] = "M", [TURRET] = "T"};
    unit_name name = name_of(u);
    gsys_trace_unit seen = {
        .size = sizeof seen,
        .flags = u->type == BUILDING || u->type == TRUCK ? GSYS_TRACE_BOX : 0,
        .id = id_of(g, u),
        .x = u->cell.x + 0.5,
        .y = u->cell.y + 0.5,
        .width = u->walls ? 3 : 1,
        .state = u->fate == DEAD ? GSYS_TRACE_UNIT_FALLEN : GSYS_TRACE_UNIT_GONE,
        .colour = colours[u->team],
        .health = (uint32_t)u->hit_points,
        .max_health = (uint32_t)unit_types[u->type].hit_points,
        .name = name.text,
        .symbol = symbols[u->type],
    };
    note stack = {""};
    if (u->fate == IN_PLAY) {
        seen.state =
            gsys_sleep_is_awake(g->sleep, u->sleeper) ? GSYS_TRACE_UNIT_AWAKE : GSYS_TRACE_UNIT_ASLEEP;
        note_stack(g, u, &stack);
    }
    check(g, gsys_trace_record_unit(trace, &seen));
    // One that has left play keeps its last notes.
    if (u->fate == IN_PLAY) check(g, gsys_trace_record_note(trace, seen.id, "State stack", stack.text));
}

// ---- The mission ----

// Round and square regions show while they are active, and a dropship while it is down.
static void record_landmark(const game *g, gsys_trace *trace, gsys_encounter_key key,
                            const gsys_encounter_object_status *object) {
    gsys_encounter_region_status area = {.size = sizeof area};
    bool shows = object->status == GSYS_ENCOUNTER_ACTIVE;
    if (word_is(object->kind->name, "dropship")) {
        gsys_value at;
        MUST(gsys_encounter_find_value(g->encounter, key, "at", &at));
        area = (gsys_encounter_region_status){
            .shape = GSYS_ENCOUNTER_BOX, .x = at.place[0], .y = at.place[1], .width = 4};
        shows = object->state == SHIP_LANDED || object->state == SHIP_LEAVING;
    } else if (gsys_encounter_region_info(g->encounter, key, &area) != GSYS_OK || area.corners.count) {
        return;
    }
    if (area.width > GSYS_TRACE_MAX_DISTANCE || area.height > GSYS_TRACE_MAX_DISTANCE) return;
    gsys_trace_unit mark = {.size = sizeof mark, .id = key, .name = object->name, .x = area.x, .y = area.y};
    mark.flags = area.shape == GSYS_ENCOUNTER_BOX ? GSYS_TRACE_AREA | GSYS_TRACE_BOX : GSYS_TRACE_AREA;
    mark.width = area.width;
    mark.height = area.height;
    mark.state = shows ? GSYS_TRACE_UNIT_AWAKE : GSYS_TRACE_UNIT_GONE;
    check(g, gsys_trace_record_unit(trace, &mark));
}

static void record_object(const game *g, gsys_trace *trace, gsys_encounter_key key) {
    gsys_encounter_object_status object = {.size = sizeof object};
    MUST(gsys_encounter_object_info(g->encounter, key, &object));
    record_landmark(g, trace, key, &object);
    if (!(object.flags & GSYS_ENCOUNTER_OBJECTIVE)) return;
    gsys_trace_objective objective = {.size = sizeof objective, .status = object.status, .id = key};
    objective.progress = object.progress;
    objective.goal = object.goal;
    objective.title = object.title;
    objective.remark = object.flags & GSYS_ENCOUNTER_OPTIONAL ? "optional" : NULL;
    check(g, gsys_trace_record_objective(trace, &objective));
}

// Records the triggers that have heard a message in this tick; or at the start, how they all stand.
static void record_triggers(const game *g, gsys_trace *trace, bool at_start) {
    const gsys_trigger *triggers = gsys_encounter_trigger(g->encounter);
    for (uint32_t i = 0; i < g->replay->trigger_count; i++) {
        gsys_trigger_key key = g->replay->triggers[i];
        gsys_trigger_status status = {.size = sizeof status};
        MUST(gsys_trigger_info(triggers, key, &status));
        if (!at_start && status.heard_at != g->state.now) continue;
        uint32_t verdict = at_start                               ? GSYS_TRACE_TRIGGER_WAITING
                           : status.outcome == GSYS_TRIGGER_FIRED ? GSYS_TRACE_TRIGGER_FIRED
                                                                  : GSYS_TRACE_TRIGGER_REFUSED;
        uint64_t size;
        MUST(gsys_trigger_explain_text(triggers, key, NULL, 0, &size));
        char *why = must_allocate((size_t)size + 1, 1);
        MUST(gsys_trigger_explain_text(triggers, key, why, size + 1, NULL));
        check(g, gsys_trace_record_trigger(trace, status.name, verdict, status.firings, why));
        free(why);
    }
}

// ---- The log ----

// A fallen unit has left the index, but its handle still names it here.
static const unit *unit_with_handle(const game *g, gsys_object object) {
    for (uint32_t id = 0; object && id < g->state.unit_count; id++) {
        if (g->state.units[id].object == object) return &g->state.units[id];
    }
    return NULL;
}

static gsys_result before_triggers(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    const game *g = user;
    gsys_trace *trace = trace_of(g);
    if (!trace) return GSYS_OK;
    const unit *sender = unit_with_handle(g, message->sender), *target = unit_with_handle(g, message->target);
    gsys_encounter_object_status object = {.size = sizeof object};
    bool to_object = gsys_encounter_object_info(g->encounter, message->target, &object) == GSYS_OK;
    char text[2 * GSYS_MAX_NAME];
    snprintf(text, sizeof text, "%s%s%s%s", sender ? name_of(sender).text : "",
             sender && (target || to_object) ? " -> " : "", target ? name_of(target).text : "",
             to_object ? object.name : "");
    uint64_t id = sender ? id_of(g, sender) : 0;
    const char *topic = gsys_bus_topic_name(g->bus, message->topic);
    check(g, gsys_trace_record_message(trace, topic, text, sender ? &id : NULL));
    return GSYS_OK;
}

static gsys_result after_triggers(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)message, (void)value;
    gsys_trace *trace = trace_of(user);
    if (trace) record_triggers(user, trace, false);
    return GSYS_OK;
}

void replay_line(const game *g, const char *line) {
    gsys_trace *trace = trace_of(g);
    if (!trace) return;
    record_triggers(g, trace, false); // one whose result this is comes first
    check(g, gsys_trace_record_message(trace, NULL, line, NULL));
}

// ---- From start to finish ----

void replay_choice(const game *g, const gsys_utility_batch *batch, uint32_t id,
                   const gsys_utility_choice *choice) {
    gsys_trace *trace = trace_of(g);
    if (!trace) return;
    gsys_profiler_begin(g->host.profiler,
                        "replay.explain"); // so that it is not taken for the game's own work
    gsys_utility_explanation why = {.size = sizeof why};
    MUST(gsys_utility_explain(g->utility, batch, id, choice, &why, NULL));
    note reasons = {""};
    note_choice(g, &why, &reasons);
    check(g, gsys_trace_record_note(trace, id, "Why it chose", reasons.text));
    gsys_profiler_end(g->host.profiler);
}

void replay_tick(const game *g) {
    gsys_trace *trace = trace_of(g);
    if (!trace) return;
    for (uint32_t id = 0; id < g->state.unit_count; id++) record_unit(g, trace, &g->state.units[id]);
    for (uint32_t i = 0; i < g->replay->object_count; i++) record_object(g, trace, g->replay->objects[i]);
}

void replay_start(game *g) {
    replay *r = g->replay = must_allocate(1, sizeof *r);
    gsys_trace_desc desc = {.size = sizeof desc, .ticks_per_second = TICKS_PER_SECOND};
    desc.title = gsys_encounter_title(g->encounter);
    MUST(gsys_trace_create(&desc, &r->trace));

    const gsys_trigger *triggers = gsys_encounter_trigger(g->encounter);
    MUST(gsys_encounter_list(g->encounter, NULL, NULL, 0, &r->object_count));
    MUST(gsys_trigger_list(triggers, NULL, 0, &r->trigger_count));
    r->objects = must_allocate(r->object_count + 1, sizeof *r->objects);
    r->triggers = must_allocate(r->trigger_count + 1, sizeof *r->triggers);
    MUST(gsys_encounter_list(g->encounter, NULL, r->objects, r->object_count, &r->object_count));
    MUST(gsys_trigger_list(triggers, r->triggers, r->trigger_count, &r->trigger_count));

    // Subscriptions by pointer are no part of the game's state.
    gsys_bus_subscription_desc first = {.size = sizeof first, .priority = INT16_MAX, .user = g}, last = first;
    first.handler = before_triggers;
    last.handler = after_triggers;
    last.priority = INT16_MIN;
    MUST(gsys_bus_subscribe(g->bus, &first, &r->before));
    MUST(gsys_bus_subscribe(g->bus, &last, &r->after));

    gsys_trace *trace = trace_of(g);
    record_map(g, trace);
    record_triggers(g, trace, true);
    replay_tick(g);
}

bool replay_finish(game *g, const char *path) {
    replay *r = g->replay;
    if (r->is_full)
        fprintf(stderr, "%s: note: the trace is full, so the replay ends before the game\n", path);
    if (g->host.profiler) MUST(gsys_trace_record_profile(r->trace, g->host.profiler));
    uint64_t size;
    MUST(gsys_trace_export_html(r->trace, NULL, 0, &size));
    char *page = must_allocate((size_t)size + 1, 1);
    MUST(gsys_trace_export_html(r->trace, page, size + 1, NULL));
    bool written = file_write(path, page, (size_t)size);

    MUST(gsys_bus_unsubscribe(g->bus, r->before));
    MUST(gsys_bus_unsubscribe(g->bus, r->after));
    gsys_trace_destroy(r->trace);
    free(page);
    free(r->objects);
    free(r->triggers);
    free(r);
    g->replay = NULL;
    return written;
}
