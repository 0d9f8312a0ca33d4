// Records the game in a gsys_trace.
// Everything is recorded on every tick, and the trace keeps only what has changed.
#include "replay.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    TICKS_PER_SECOND = 30,
    MAX_MAP_EDGE = 1024, // a larger map is downsampled
    HEIGHT_PER_SHADE = 12,
    SHADE_COUNT = 8
};

// Indices into the map's palette: the kinds of ground, then cliffs, then open ground from low to high.
enum {
    PALETTE_CLIFF = GROUND_WATER + 1,
    PALETTE_SHADES
};

typedef struct replay_recorder {
    gsys_trace *trace;
    gsys_bus_subscription before_triggers, after_triggers;
    gsys_encounter_key *objects;
    gsys_trigger_key *triggers;
    uint32_t object_count, trigger_count;
    bool is_full;
} replay_recorder;

// Returns the trace, advanced to the game's tick, or NULL if nothing is being recorded.
static gsys_trace *current_trace(const skirmish_game *game) {
    if (!game->replay || game->replay->is_full) return NULL;
    CHECK(gsys_trace_update(game->replay->trace, game->state.now));
    return game->replay->trace;
}

// If the trace is full the replay ends there, but the game continues.
static void check_recorded(const skirmish_game *game, gsys_result result) {
    if (result == GSYS_ERR_LIMIT) {
        game->replay->is_full = true;
    } else {
        check_result(result, "recording the replay");
    }
}

// ---- The map and the units ----

static uint8_t palette_index_at(const skirmish_game *game, int32_t x, int32_t y) {
    int64_t ground, height, steepness;
    CHECK(gsys_grid_get(game->grid, game->ground_layer, x, y, &ground));
    CHECK(gsys_grid_get(game->grid, GSYS_GRID_TERRAIN, x, y, &height));
    CHECK(gsys_grid_get(game->grid, GSYS_GRID_STEEPNESS, x, y, &steepness));
    if (ground > GROUND_OPEN && ground <= GROUND_WATER) return (uint8_t)ground;
    if (steepness > MAX_STEEPNESS) return PALETTE_CLIFF;
    int64_t shade = height < 0 ? 0 : height / HEIGHT_PER_SHADE;
    if (shade >= SHADE_COUNT) shade = SHADE_COUNT - 1;
    return (uint8_t)(PALETTE_SHADES + shade);
}

static void record_map(const skirmish_game *game, gsys_trace *trace) {
    uint32_t palette[PALETTE_SHADES + SHADE_COUNT] = {[GROUND_ROCK] = 0x23262C,
                                                      [GROUND_TREE] = 0x24422F,
                                                      [GROUND_WATER] = 0x27496B,
                                                      [PALETTE_CLIFF] = 0x3D352D};
    for (uint32_t i = 0; i < SHADE_COUNT; i++) palette[PALETTE_SHADES + i] = 0x435638 + i * 0x050403;
    gsys_grid_status grid = {.size = sizeof grid};
    CHECK(gsys_grid_info(game->grid, &grid));
    uint32_t width = (uint32_t)grid.bounds.x1 + 1, height = (uint32_t)grid.bounds.y1 + 1;

    uint32_t columns = width < MAX_MAP_EDGE ? width : MAX_MAP_EDGE;
    uint32_t rows = height < MAX_MAP_EDGE ? height : MAX_MAP_EDGE;
    uint8_t *cells = allocate_or_exit(rows, columns);
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            int32_t x = (int32_t)(column * width / columns), y = (int32_t)(row * height / rows);
            cells[row * columns + column] = palette_index_at(game, x, y);
        }
    }
    gsys_trace_map map = {
        .size = sizeof map,
        .columns = columns,
        .rows = rows,
        .palette_count = COUNT_OF(palette),
        .width = (double)width,
        .height = (double)height,
        .cells = cells,
        .palette = palette,
    };
    check_recorded(game, gsys_trace_record_map(trace, &map));
    free(cells);
}

static uint32_t trace_state(const skirmish_game *game, const unit_data *unit) {
    if (unit->status == UNIT_DEAD) return GSYS_TRACE_UNIT_FALLEN;
    if (unit->status != UNIT_ALIVE) return GSYS_TRACE_UNIT_GONE;
    return gsys_sleep_is_awake(game->sleep, unit->sleeper) ? GSYS_TRACE_UNIT_AWAKE : GSYS_TRACE_UNIT_ASLEEP;
}

static void record_unit(const skirmish_game *game, gsys_trace *trace, const unit_data *unit) {
    static const uint32_t colours[TEAM_COUNT] = {
        [PLAYER] = 0x6CB2FF, [ENEMY] = 0xFF6B5E, [NEUTRAL] = 0xE6C850};
    static const char *const symbols[TYPE_COUNT] = {[MEDIC] = "+", [MORTAR] = "M", [TURRET] = "T"};
    unit_label name = unit_name(unit);
    uint32_t flags = unit->type == BUILDING || unit->type == TRUCK ? GSYS_TRACE_BOX : 0;
    gsys_trace_unit record = {
        .size = sizeof record,
        .flags = flags,
        .id = unit_id(game, unit),
        .x = unit->cell.x + 0.5,
        .y = unit->cell.y + 0.5,
        .width = unit->walls ? 3.0 : 1.0,
        .state = trace_state(game, unit),
        .colour = colours[unit->team],
        .health = (uint32_t)unit->hit_points,
        .max_health = (uint32_t)unit_types[unit->type].hit_points,
        .name = name.text,
        .symbol = symbols[unit->type],
    };
    check_recorded(game, gsys_trace_record_unit(trace, &record));
    if (unit->status != UNIT_ALIVE) return; // it keeps its last notes

    replay_note stack = {.text = ""};
    describe_state_stack(game, unit, &stack);
    check_recorded(game, gsys_trace_record_note(trace, record.id, "State stack", stack.text));
}

// ---- The mission ----

// Round and rectangular regions are drawn while they are active, and a dropship while it is on the ground.
static void record_landmark(const skirmish_game *game, gsys_trace *trace, gsys_encounter_key key,
                            const gsys_encounter_object_status *object) {
    gsys_encounter_region_status area = {.size = sizeof area};
    bool is_shown = object->status == GSYS_ENCOUNTER_ACTIVE;
    if (word_is(object->kind->name, "dropship")) {
        gsys_value position;
        CHECK(gsys_encounter_find_value(game->encounter, key, "at", &position));
        area = (gsys_encounter_region_status){
            .shape = GSYS_ENCOUNTER_BOX, .x = position.place[0], .y = position.place[1], .width = 4};
        is_shown = object->state == SHIP_LANDED || object->state == SHIP_LEAVING;
    } else if (gsys_encounter_region_info(game->encounter, key, &area) != GSYS_OK || area.corners.count) {
        return; // it is not a region, or it is a polygon
    }
    if (area.width > GSYS_TRACE_MAX_DISTANCE || area.height > GSYS_TRACE_MAX_DISTANCE) return;
    uint32_t flags = GSYS_TRACE_AREA;
    if (area.shape == GSYS_ENCOUNTER_BOX) flags |= GSYS_TRACE_BOX;
    gsys_trace_unit record = {
        .size = sizeof record,
        .flags = flags,
        .id = key,
        .x = area.x,
        .y = area.y,
        .width = area.width,
        .height = area.height,
        .state = is_shown ? GSYS_TRACE_UNIT_AWAKE : GSYS_TRACE_UNIT_GONE,
        .name = object->name,
    };
    check_recorded(game, gsys_trace_record_unit(trace, &record));
}

static void record_object(const skirmish_game *game, gsys_trace *trace, gsys_encounter_key key) {
    gsys_encounter_object_status object = {.size = sizeof object};
    CHECK(gsys_encounter_object_info(game->encounter, key, &object));
    record_landmark(game, trace, key, &object);
    if (!(object.flags & GSYS_ENCOUNTER_OBJECTIVE)) return;
    gsys_trace_objective objective = {
        .size = sizeof objective,
        .status = object.status,
        .id = key,
        .progress = object.progress,
        .goal = object.goal,
        .title = object.title,
        .remark = object.flags & GSYS_ENCOUNTER_OPTIONAL ? "optional" : NULL,
    };
    check_recorded(game, gsys_trace_record_objective(trace, &objective));
}

static uint32_t trace_verdict(const gsys_trigger_status *status) {
    return status->outcome == GSYS_TRIGGER_FIRED ? GSYS_TRACE_TRIGGER_FIRED : GSYS_TRACE_TRIGGER_REFUSED;
}

// Records the triggers that have received a message in this tick. At the start of a replay, records all.
static void record_triggers(const skirmish_game *game, gsys_trace *trace, bool is_start) {
    const gsys_trigger *triggers = gsys_encounter_trigger(game->encounter);
    for (uint32_t i = 0; i < game->replay->trigger_count; i++) {
        gsys_trigger_key key = game->replay->triggers[i];
        gsys_trigger_status status = {.size = sizeof status};
        CHECK(gsys_trigger_info(triggers, key, &status));
        if (!is_start && status.heard_at != game->state.now) continue;
        uint32_t verdict = is_start ? GSYS_TRACE_TRIGGER_WAITING : trace_verdict(&status);
        uint64_t size;
        CHECK(gsys_trigger_explain_text(triggers, key, NULL, 0, &size));
        char *explanation = allocate_or_exit((size_t)size + 1, 1);
        CHECK(gsys_trigger_explain_text(triggers, key, explanation, size + 1, NULL));
        check_recorded(game,
                       gsys_trace_record_trigger(trace, status.name, verdict, status.firings, explanation));
        free(explanation);
    }
}

// ---- The log ----

// This searches the game's array, because a dead unit has been removed from the index.
// Returns NULL if none matches.
static const unit_data *unit_with_handle(const skirmish_game *game, gsys_object object) {
    for (uint32_t id = 0; object && id < game->state.unit_count; id++) {
        if (game->state.units[id].object == object) return &game->state.units[id];
    }
    return NULL;
}

// Logs every message on the bus, as "sender -> target", before the triggers receive it.
static gsys_result before_triggers(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    const skirmish_game *game = user;
    gsys_trace *trace = current_trace(game);
    if (!trace) return GSYS_OK;
    const unit_data *sender = unit_with_handle(game, message->sender);
    const unit_data *target = unit_with_handle(game, message->target);
    gsys_encounter_object_status object = {.size = sizeof object};
    bool target_is_object = gsys_encounter_object_info(game->encounter, message->target, &object) == GSYS_OK;
    char text[2 * GSYS_MAX_NAME];
    snprintf(text, sizeof text, "%s%s%s%s", sender ? unit_name(sender).text : "",
             sender && (target || target_is_object) ? " -> " : "", target ? unit_name(target).text : "",
             target_is_object ? object.name : "");
    uint64_t id = sender ? unit_id(game, sender) : 0;
    const char *topic = gsys_bus_topic_name(game->bus, message->topic);
    check_recorded(game, gsys_trace_record_message(trace, topic, text, sender ? &id : NULL));
    return GSYS_OK;
}

static gsys_result after_triggers(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)message, (void)value;
    gsys_trace *trace = current_trace(user);
    if (trace) record_triggers(user, trace, false);
    return GSYS_OK;
}

void replay_record_line(const skirmish_game *game, const char *line) {
    gsys_trace *trace = current_trace(game);
    if (!trace) return;
    record_triggers(game, trace, false); // a trigger that caused this line is logged before it
    check_recorded(game, gsys_trace_record_message(trace, NULL, line, NULL));
}

// ---- Starting, recording and finishing ----

void replay_record_choice(const skirmish_game *game, const gsys_utility_batch *batch, uint32_t id,
                          const gsys_utility_choice *choice) {
    gsys_trace *trace = current_trace(game);
    if (!trace) return;
    // The zone keeps this time apart from the game's own work in the profile.
    gsys_profiler_begin(game->host.profiler, "replay.explain");
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    CHECK(gsys_utility_explain(game->utility, batch, id, choice, &explanation, NULL));
    replay_note reasons = {.text = ""};
    describe_choice(game, &explanation, &reasons);
    check_recorded(game, gsys_trace_record_note(trace, id, "Why it chose", reasons.text));
    gsys_profiler_end(game->host.profiler);
}

void replay_record_tick(const skirmish_game *game) {
    gsys_trace *trace = current_trace(game);
    if (!trace) return;
    for (uint32_t id = 0; id < game->state.unit_count; id++) record_unit(game, trace, &game->state.units[id]);
    for (uint32_t i = 0; i < game->replay->object_count; i++) {
        record_object(game, trace, game->replay->objects[i]);
    }
}

void replay_start(skirmish_game *game) {
    replay_recorder *replay = allocate_or_exit(1, sizeof *replay);
    game->replay = replay;
    gsys_trace_desc desc = {.size = sizeof desc,
                            .ticks_per_second = TICKS_PER_SECOND,
                            .title = gsys_encounter_title(game->encounter)};
    CHECK(gsys_trace_create(&desc, &replay->trace));

    const gsys_trigger *triggers = gsys_encounter_trigger(game->encounter);
    CHECK(gsys_encounter_list(game->encounter, NULL, NULL, 0, &replay->object_count));
    CHECK(gsys_trigger_list(triggers, NULL, 0, &replay->trigger_count));
    replay->objects = allocate_or_exit(replay->object_count + 1, sizeof *replay->objects);
    replay->triggers = allocate_or_exit(replay->trigger_count + 1, sizeof *replay->triggers);
    CHECK(gsys_encounter_list(game->encounter, NULL, replay->objects, replay->object_count,
                              &replay->object_count));
    CHECK(gsys_trigger_list(triggers, replay->triggers, replay->trigger_count, &replay->trigger_count));

    // These receive every topic.
    // Their handlers have no names, so they are not saved and do not change the hash.
    gsys_bus_subscription_desc first = {
        .size = sizeof first, .priority = INT16_MAX, .handler = before_triggers, .user = game};
    gsys_bus_subscription_desc last = {
        .size = sizeof last, .priority = INT16_MIN, .handler = after_triggers, .user = game};
    CHECK(gsys_bus_subscribe(game->bus, &first, &replay->before_triggers));
    CHECK(gsys_bus_subscribe(game->bus, &last, &replay->after_triggers));

    gsys_trace *trace = current_trace(game);
    record_map(game, trace);
    record_triggers(game, trace, true);
    replay_record_tick(game);
}

bool replay_finish(skirmish_game *game, const char *path) {
    replay_recorder *replay = game->replay;
    if (replay->is_full) {
        fprintf(stderr, "%s: note: the trace is full, so the replay ends before the game\n", path);
    }
    if (game->host.profiler) CHECK(gsys_trace_record_profile(replay->trace, game->host.profiler));
    uint64_t size;
    CHECK(gsys_trace_export_html(replay->trace, NULL, 0, &size));
    char *page = allocate_or_exit((size_t)size + 1, 1);
    CHECK(gsys_trace_export_html(replay->trace, page, size + 1, NULL));
    bool is_written = file_write(path, page, (size_t)size);

    CHECK(gsys_bus_unsubscribe(game->bus, replay->before_triggers));
    CHECK(gsys_bus_unsubscribe(game->bus, replay->after_triggers));
    gsys_trace_destroy(replay->trace);
    free(page);
    free(replay->objects);
    free(replay->triggers);
    free(replay);
    game->replay = NULL;
    return is_written;
}
