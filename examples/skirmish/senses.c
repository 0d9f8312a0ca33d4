// Who is awake, and who sees whom. A sleeping unit has no marker on the grid, and its machine is paused,
// so it costs nothing. Each awake pair of different teams has one watch, as sight is the same both ways.
#include "game.h"

gsys_grid_point unit_eye(const game *g, const unit *u) {
    // A building shows well above its roof, so that its own walls do not hide it.
    if (u->walls) return (gsys_grid_point){u->cell.x, u->cell.y, ROOF_HEIGHT + EYE_HEIGHT, 0};
    int64_t ground = 0;
    gsys_grid_get(g->grid, GSYS_GRID_TERRAIN, u->cell.x, u->cell.y, &ground);
    return (gsys_grid_point){u->cell.x, u->cell.y, (int32_t)ground + EYE_HEIGHT, GSYS_GRID_ABSOLUTE};
}

bool unit_is_sheltered(const game *g, const unit *u) {
    return !u->walls && gsys_grid_obstacle_at(g->grid, u->cell.x, u->cell.y);
}

bool unit_sees(const game *g, const unit *viewer, const unit *target) {
    if (!within(viewer->cell, target->cell, SIGHT_RANGE)) return false;
    gsys_grid_point from = unit_eye(g, viewer), to = unit_eye(g, target);
    gsys_grid_sight sight;
    return gsys_grid_line_of_sight(g->grid, &from, &to, &sight) == GSYS_OK &&
           sight.answer == GSYS_GRID_VISIBLE;
}

// A mortar lobs its shells over whatever is in the way.
bool unit_can_hit(const game *g, const unit *shooter, const unit *target) {
    return within(shooter->cell, target->cell, unit_types[shooter->type].range) &&
           (shooter->type == MORTAR || unit_sees(g, shooter, target));
}

void senses_open(game *g, unit *u) {
    gsys_grid_point eye = unit_eye(g, u);
    MUST(gsys_grid_add_marker(g->grid, &eye, id_of(g, u), &u->marker));
    for (const unit *other = g->state.units; other < g->state.units + g->state.unit_count; other++) {
        if (!other->marker || other->team == u->team) continue;
        MUST(gsys_grid_add_watch(g->grid, u->marker, other->marker, SIGHT_RANGE, NULL));
    }
}

void senses_close(game *g, unit *u) {
    if (u->marker) MUST(gsys_grid_remove_marker(g->grid, u->marker));
    u->marker = 0;
}

static void wake_and_sleep(game *g) {
    gsys_span events;
    MUST(gsys_sleep_update(g->sleep, g->state.now));
    MUST(gsys_sleep_events(g->sleep, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        unit *u = &g->state.units[event->id];
        if (u->fate != IN_PLAY) continue;
        if (event->kind == GSYS_SLEEP_EVENT_WOKE) {
            if (u->team == ENEMY && u->type != BUILDING && event->ticks > 1)
                tell(g, "%s wakes.", name_of(u).text);
            MUST(gsys_fsm_resume(g->fsm, u->machine));
            senses_open(g, u);
        } else if (event->kind == GSYS_SLEEP_EVENT_SLEPT) {
            MUST(gsys_fsm_pause(g->fsm, u->machine));
            senses_close(g, u);
        }
    }
}

// Once spotted, a unit stays known to the other side. The mission hears of what the player spots.
static void spot(game *g, const unit *viewer, const unit *target) {
    if (viewer->type == BUILDING || (viewer->team != PLAYER && target->team != PLAYER)) return;
    if (viewer->team == NEUTRAL || gsys_index_has(g->index, target->object, g->spotted_tag)) return;
    MUST(gsys_index_tag(g->index, target->object, g->spotted_tag));
    if (viewer->team != PLAYER) return;
    tell(g, "%s sights %s.", name_of(viewer).text, name_of(target).text);
    MUST(gsys_bus_post(g->bus, g->sighted, viewer->object, target->object, NULL, 0));
}

void senses_update(game *g) {
    wake_and_sleep(g);
    gsys_span events;
    MUST(gsys_grid_update(g->grid, g->state.now, NULL));
    MUST(gsys_grid_events(g->grid, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_grid_event *event = GSYS_SPAN_AT(gsys_grid_event, events, i);
        if (event->kind != GSYS_GRID_EVENT_SIGHTED) continue;
        spot(g, &g->state.units[event->viewer_id], &g->state.units[event->target_id]);
        spot(g, &g->state.units[event->target_id], &g->state.units[event->viewer_id]);
    }
}

// One of the player's units that can see `target`, or NULL.
static const unit *watcher_of(const game *g, const unit *target) {
    if (!target->marker || target->team == PLAYER) return NULL;
    for (const unit *u = g->state.units; u < g->state.units + g->state.unit_count; u++) {
        if (u->marker && u->team == PLAYER && unit_sees(g, u, target)) return u;
    }
    return NULL;
}

// The watches notice the change by themselves. The looks before and after are only for the story.
void senses_remove_walls(game *g, unit *building) {
    bool was_seen[MAX_UNITS];
    uint32_t count = g->state.unit_count;
    for (uint32_t id = 0; id < count; id++) was_seen[id] = watcher_of(g, &g->state.units[id]) != NULL;
    MUST(gsys_grid_remove_obstacle(g->grid, building->walls));
    building->walls = 0;
    for (uint32_t id = 0; id < count; id++) {
        const unit *watcher = was_seen[id] ? NULL : watcher_of(g, &g->state.units[id]);
        if (!watcher) continue;
        tell(g, "That opens a line of sight from %s to %s.", name_of(watcher).text,
             name_of(&g->state.units[id]).text);
    }
}
