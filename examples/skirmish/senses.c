// Waking and sleeping, and line of sight.
//
// A unit that is awake has a marker on the grid: a point whose lines of sight the grid can watch. Each pair
// of such units on different teams has one watch, since sight is symmetric, and the grid reports when a
// watched line opens. A sleeping unit has no marker and its state machine is paused, so it costs no time.
#include "game.h"

gsys_grid_point unit_eye(const skirmish_game *game, const unit_data *unit) {
    int32_t x = unit->cell.x, y = unit->cell.y;
    // A building's point is well above its roof, so that its own walls do not hide it.
    if (unit->walls) return (gsys_grid_point){.x = x, .y = y, .height = ROOF_HEIGHT + EYE_HEIGHT};

    // Other units get an absolute height, so that one inside a building is not lifted on to its roof.
    int64_t ground_height = 0;
    gsys_grid_get(game->grid, GSYS_GRID_TERRAIN, x, y, &ground_height);
    return (gsys_grid_point){
        .x = x, .y = y, .height = (int32_t)ground_height + EYE_HEIGHT, .flags = GSYS_GRID_ABSOLUTE};
}

bool unit_is_indoors(const skirmish_game *game, const unit_data *unit) {
    return !unit->walls && gsys_grid_obstacle_at(game->grid, unit->cell.x, unit->cell.y);
}

bool unit_sees(const skirmish_game *game, const unit_data *viewer, const unit_data *target) {
    if (!is_within(viewer->cell, target->cell, SIGHT_RANGE)) return false;
    gsys_grid_point from = unit_eye(game, viewer), to = unit_eye(game, target);
    gsys_grid_sight sight;
    return gsys_grid_line_of_sight(game->grid, &from, &to, &sight) == GSYS_OK &&
           sight.answer == GSYS_GRID_VISIBLE;
}

// A mortar lobs its shells over whatever is in the way.
bool unit_can_hit(const skirmish_game *game, const unit_data *shooter, const unit_data *target) {
    return is_within(shooter->cell, target->cell, unit_types[shooter->type].range) &&
           (shooter->type == MORTAR || unit_sees(game, shooter, target));
}

void senses_add_marker(skirmish_game *game, unit_data *unit) {
    gsys_grid_point eye = unit_eye(game, unit);
    CHECK(gsys_grid_add_marker(game->grid, &eye, unit_id(game, unit), &unit->marker));
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *other = &game->state.units[id];
        if (!other->marker || other->team == unit->team) continue;
        CHECK(gsys_grid_add_watch(game->grid, unit->marker, other->marker, SIGHT_RANGE, NULL));
    }
}

void senses_remove_marker(skirmish_game *game, unit_data *unit) {
    if (unit->marker) CHECK(gsys_grid_remove_marker(game->grid, unit->marker));
    unit->marker = 0;
}

static void wake_and_sleep(skirmish_game *game) {
    gsys_span events;
    CHECK(gsys_sleep_update(game->sleep, game->state.now));
    CHECK(gsys_sleep_events(game->sleep, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        unit_data *unit = &game->state.units[event->id];
        if (unit->status != UNIT_ALIVE) continue;
        if (event->kind == GSYS_SLEEP_EVENT_WOKE) {
            bool is_narrated = unit->team == ENEMY && unit->type != BUILDING && event->ticks > 1;
            if (is_narrated) story_print(game, "%s wakes.", unit_name(unit).text);
            CHECK(gsys_fsm_resume(game->fsm, unit->machine));
            senses_add_marker(game, unit);
        } else if (event->kind == GSYS_SLEEP_EVENT_SLEPT) {
            CHECK(gsys_fsm_pause(game->fsm, unit->machine));
            senses_remove_marker(game, unit);
        }
    }
}

// A spotted unit keeps the tag "spotted", and so stays a target for the other side. When the player's side
// spots a unit, the mission receives the message "sighted".
static void spot(skirmish_game *game, const unit_data *viewer, const unit_data *target) {
    if (viewer->type == BUILDING || (viewer->team != PLAYER && target->team != PLAYER)) return;
    if (viewer->team == NEUTRAL || gsys_index_has(game->index, target->object, game->spotted_tag)) return;
    CHECK(gsys_index_tag(game->index, target->object, game->spotted_tag));
    if (viewer->team != PLAYER) return;
    story_print(game, "%s sights %s.", unit_name(viewer).text, unit_name(target).text);
    CHECK(gsys_bus_post(game->bus, game->sighted, viewer->object, target->object, NULL, 0));
}

void senses_update(skirmish_game *game) {
    wake_and_sleep(game);
    gsys_span events;
    CHECK(gsys_grid_update(game->grid, game->state.now, NULL));
    CHECK(gsys_grid_events(game->grid, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_grid_event *event = GSYS_SPAN_AT(gsys_grid_event, events, i);
        if (event->kind != GSYS_GRID_EVENT_SIGHTED) continue;
        spot(game, &game->state.units[event->viewer_id], &game->state.units[event->target_id]);
        spot(game, &game->state.units[event->target_id], &game->state.units[event->viewer_id]);
    }
}

// Returns one of the player's units that can see `target`, or NULL.
static const unit_data *find_viewer(const skirmish_game *game, const unit_data *target) {
    if (!target->marker || target->team == PLAYER) return NULL;
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *unit = &game->state.units[id];
        if (unit->marker && unit->team == PLAYER && unit_sees(game, unit, target)) return unit;
    }
    return NULL;
}

// The grid retests its watches by itself. The tests of sight before and after are only for the narration.
void senses_remove_walls(skirmish_game *game, unit_data *building) {
    bool was_seen[MAX_UNITS];
    uint32_t count = game->state.unit_count;
    for (uint32_t id = 0; id < count; id++) was_seen[id] = find_viewer(game, &game->state.units[id]) != NULL;
    CHECK(gsys_grid_remove_obstacle(game->grid, building->walls));
    building->walls = 0;
    for (uint32_t id = 0; id < count; id++) {
        const unit_data *viewer = was_seen[id] ? NULL : find_viewer(game, &game->state.units[id]);
        if (!viewer) continue;
        story_print(game, "That opens a line of sight from %s to %s.", unit_name(viewer).text,
                    unit_name(&game->state.units[id]).text);
    }
}
