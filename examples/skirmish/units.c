// A unit's life. It has a handle in each module that it needs, and the modules know nothing of each other.
#include "game.h"

const unit_type unit_types[TYPE_COUNT] = {
    //           name        hit points, pace, range, damage, accuracy, reload, medkits, threat
    [SOLDIER] = {"soldier", 100, 3, 9, 22, 65, 10, 1, 0.7f},
    [MEDIC] = {"medic", 90, 3, 8, 14, 55, 10, 5, 0.5f},
    [RAIDER] = {"raider", 75, 3, 9, 21, 60, 10, 0, 1},
    [MORTAR] = {"mortar", 50, 0, 16, 30, 50, 36, 0, 1},
    [TURRET] = {"turret", 120, 0, 10, 14, 60, 10, 0, 0.8f},
    [TRUCK] = {"truck", 180, 4, 0, 0, 0, 0, 0, 0.6f},
    [BUILDING] = {"building", 220, 0, 0, 0, 0, 0, 0, 0.2f},
};

void units_define(game *g) {
    static const char *const teams[TEAM_COUNT] = {"team.player", "team.enemy", "team.neutral"};
    for (uint32_t i = 0; i < TEAM_COUNT; i++)
        MUST(gsys_index_define_tag(g->index, teams[i], &g->team_tags[i]));
    for (uint32_t i = 0; i < TYPE_COUNT; i++) {
        MUST(gsys_index_define_tag(g->index, unit_types[i].name, &g->type_tags[i]));
    }
    MUST(gsys_index_define_tag(g->index, "spotted", &g->spotted_tag));
}

// The player's units keep the world awake around them. Others sleep until one comes near, unless they have
// orders.
static void join_team(game *g, unit *u, uint32_t team) {
    u->team = team;
    MUST(gsys_index_tag(g->index, u->object, g->team_tags[team]));
    if (team != PLAYER) return;
    gsys_sleep_observer_desc desc = {.size = sizeof desc, .id = id_of(g, u), .follow = u->sleeper};
    MUST(gsys_sleep_add_observer(g->sleep, &desc, &u->observer));
}

static void leave_team(game *g, unit *u) {
    MUST(gsys_index_untag(g->index, u->object, g->team_tags[u->team]));
    MUST(gsys_index_untag(g->index, u->object, g->spotted_tag));
    if (u->observer) MUST(gsys_sleep_remove_observer(g->sleep, u->observer));
    u->observer = 0;
    senses_close(g, u);
}

static void raise_walls(game *g, unit *u) {
    int64_t ground;
    MUST(gsys_grid_get(g->grid, GSYS_GRID_TERRAIN, u->cell.x, u->cell.y, &ground));
    gsys_grid_box box = {.rect = {u->cell.x - 1, u->cell.y - 1, u->cell.x + 1, u->cell.y + 1},
                         .id = id_of(g, u)};
    box.top = (int32_t)ground + ROOF_HEIGHT;
    MUST(gsys_grid_add_obstacle(g->grid, &box, &u->walls));
}

unit *unit_add(game *g, uint32_t type, uint32_t team, gsys_grid_cell cell) {
    bool has_walls = type == BUILDING && terrain_is_site(g, cell);
    uint32_t id = g->state.unit_count++;
    unit *u = &g->state.units[id];
    *u = (unit){.type = type, .cell = cell, .health = 1, .quarry = GSYS_NONE};
    u->hit_points = unit_types[type].hit_points;
    u->medkits = unit_types[type].medkits;
    u->threat = unit_types[type].threat;
    for (uint32_t i = 0; i <= id; i++) u->number += g->state.units[i].type == type;

    MUST(gsys_index_add(g->index, id, &u->object));
    MUST(gsys_index_tag(g->index, u->object, g->type_tags[type]));
    gsys_sleep_entity_desc sleeper = {.size = sizeof sleeper, .id = id, .position = {cell.x, cell.y}};
    MUST(gsys_sleep_add(g->sleep, &sleeper, &u->sleeper));
    MUST(gsys_fsm_add(g->fsm, id, &u->machine));
    MUST(gsys_utility_add(g->utility, g->brain, id, &u->agent));
    gsys_result weighed = gsys_utility_set_weight(g->utility, u->agent, "heal", type == MEDIC ? 1 : 0.7f);
    if (weighed != GSYS_ERR_NOT_FOUND) MUST(weighed); // a brain need not heal
    if (has_walls) raise_walls(g, u);
    join_team(g, u, team);
    return u;
}

void unit_remove(game *g, unit *u, uint32_t fate) {
    u->fate = fate;
    leave_team(g, u);
    if (u->walls) senses_remove_walls(g, u);
    MUST(gsys_fsm_remove(g->fsm, u->machine));
    MUST(gsys_utility_remove(g->utility, u->agent));
    MUST(gsys_sleep_remove(g->sleep, u->sleeper));
    MUST(gsys_index_remove(g->index, u->object));
}

void unit_move(game *g, unit *u, gsys_grid_cell cell) {
    u->cell = cell;
    MUST(gsys_sleep_move(g->sleep, u->sleeper, (double[3]){cell.x, cell.y}));
    MUST(gsys_encounter_move(g->encounter, u->object, cell.x + 0.5, cell.y + 0.5));
    gsys_grid_point eye = unit_eye(g, u);
    if (u->marker) MUST(gsys_grid_move_marker(g->grid, u->marker, &eye));
    if (u->team == PLAYER) terrain_mark(g, cell, MARK_TRACK);
}

void unit_set_team(game *g, unit *u, uint32_t team) {
    if (u->team == PLAYER && team != PLAYER) player_release(g, u);
    leave_team(g, u);
    join_team(g, u, team);
    if (gsys_sleep_is_awake(g->sleep, u->sleeper)) senses_open(g, u);
}

static void unit_die(game *g, unit *u, const unit *by) {
    bool is_building = u->type == BUILDING;
    tell(g, "%s %s%s%s.", name_of(u).text, is_building ? "collapses" : "falls", by ? ", hit by " : "",
         by ? name_of(by).text : "");
    for (int32_t i = 0; u->walls && i < 9; i++) {
        terrain_mark(g, (gsys_grid_cell){u->cell.x - 1 + i % 3, u->cell.y - 1 + i / 3}, MARK_RUBBLE);
    }
    if (is_building) smoke_add(g, u->cell, 10, 28, 150);
    MUST(gsys_encounter_remove(g->encounter, u->object, GSYS_ENCOUNTER_DEATH));
    unit_remove(g, u, DEAD);
}

void unit_change_health(game *g, unit *u, int32_t change, const unit *by) {
    int32_t most = unit_types[u->type].hit_points, left = u->hit_points + change;
    u->hit_points = left > most ? most : left < 0 ? 0 : left;
    u->health = (float)u->hit_points / (float)most;
    if (u->hit_points == 0) unit_die(g, u, by);
}
