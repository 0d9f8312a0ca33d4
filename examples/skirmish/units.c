// Adds, moves, damages and removes units. A unit has a handle in each module that it needs. The modules are
// independent of each other, so the game passes each change to all that it affects.
#include "game.h"

const unit_type unit_types[TYPE_COUNT] = {
    [SOLDIER] = {.name = "soldier",
                 .hit_points = 100,
                 .step_ticks = 3,
                 .range = 9,
                 .damage = 22,
                 .accuracy = 65,
                 .reload_ticks = 10,
                 .medkits = 1,
                 .threat = 0.7f},
    [MEDIC] = {.name = "medic",
               .hit_points = 90,
               .step_ticks = 3,
               .range = 8,
               .damage = 14,
               .accuracy = 55,
               .reload_ticks = 10,
               .medkits = 5,
               .threat = 0.5f},
    [RAIDER] = {.name = "raider",
                .hit_points = 75,
                .step_ticks = 3,
                .range = 9,
                .damage = 21,
                .accuracy = 60,
                .reload_ticks = 10,
                .threat = 1},
    [MORTAR] = {.name = "mortar",
                .hit_points = 50,
                .range = 16,
                .damage = 30,
                .accuracy = 50,
                .reload_ticks = 36,
                .threat = 1},
    [TURRET] = {.name = "turret",
                .hit_points = 120,
                .range = 10,
                .damage = 14,
                .accuracy = 60,
                .reload_ticks = 10,
                .threat = 0.8f},
    [TRUCK] = {.name = "truck", .hit_points = 180, .step_ticks = 4, .threat = 0.6f},
    [BUILDING] = {.name = "building", .hit_points = 220, .threat = 0.2f},
};

void units_define(skirmish_game *game) {
    static const char *const teams[TEAM_COUNT] = {"team.player", "team.enemy", "team.neutral"};
    for (uint32_t i = 0; i < TEAM_COUNT; i++) {
        CHECK(gsys_index_define_tag(game->index, teams[i], &game->team_tags[i]));
    }
    for (uint32_t i = 0; i < TYPE_COUNT; i++) {
        CHECK(gsys_index_define_tag(game->index, unit_types[i].name, &game->type_tags[i]));
    }
    CHECK(gsys_index_define_tag(game->index, "spotted", &game->spotted_tag));
}

// Each of the player's units is an observer, which wakes the units around it. Other units sleep until an
// observer comes near, unless the mission gives them orders.
static void join_team(skirmish_game *game, unit_data *unit, uint32_t team) {
    unit->team = team;
    CHECK(gsys_index_tag(game->index, unit->object, game->team_tags[team]));
    if (team != PLAYER) return;
    gsys_sleep_observer_desc desc = {.size = sizeof desc, .id = unit_id(game, unit), .follow = unit->sleeper};
    CHECK(gsys_sleep_add_observer(game->sleep, &desc, &unit->observer));
}

static void leave_team(skirmish_game *game, unit_data *unit) {
    CHECK(gsys_index_untag(game->index, unit->object, game->team_tags[unit->team]));
    CHECK(gsys_index_untag(game->index, unit->object, game->spotted_tag));
    if (unit->observer) CHECK(gsys_sleep_remove_observer(game->sleep, unit->observer));
    unit->observer = 0;
    senses_remove_marker(game, unit);
}

// A building is an obstacle of 3 by 3 cells, which blocks paths and sight.
static void add_walls(skirmish_game *game, unit_data *unit) {
    int32_t x = unit->cell.x, y = unit->cell.y;
    int64_t ground_height;
    CHECK(gsys_grid_get(game->grid, GSYS_GRID_TERRAIN, x, y, &ground_height));
    gsys_grid_box box = {
        .rect = {.x0 = x - 1, .y0 = y - 1, .x1 = x + 1, .y1 = y + 1},
        .top = (int32_t)ground_height + ROOF_HEIGHT,
        .id = unit_id(game, unit),
    };
    CHECK(gsys_grid_add_obstacle(game->grid, &box, &unit->walls));
}

static uint32_t count_units_of_type(const skirmish_game *game, uint32_t type) {
    uint32_t count = 0;
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        if (game->state.units[id].type == type) count++;
    }
    return count;
}

unit_data *unit_add(skirmish_game *game, uint32_t type, uint32_t team, gsys_grid_cell cell) {
    bool has_walls = type == BUILDING && terrain_is_site(game, cell);
    uint32_t number = count_units_of_type(game, type) + 1;
    uint32_t id = game->state.unit_count++;
    unit_data *unit = &game->state.units[id];
    *unit = (unit_data){
        .cell = cell,
        .type = type,
        .number = number,
        .hit_points = unit_types[type].hit_points,
        .health = 1,
        .threat = unit_types[type].threat,
        .medkits = unit_types[type].medkits,
        .attack_target = GSYS_NONE,
    };

    CHECK(gsys_index_add(game->index, id, &unit->object));
    CHECK(gsys_index_tag(game->index, unit->object, game->type_tags[type]));
    gsys_sleep_entity_desc sleeper = {
        .size = sizeof sleeper, .id = id, .position = {(double)cell.x, (double)cell.y}};
    CHECK(gsys_sleep_add(game->sleep, &sleeper, &unit->sleeper));
    CHECK(gsys_fsm_add(game->fsm, id, &unit->machine));
    CHECK(gsys_utility_add(game->utility, game->brain, id, &unit->agent));
    gsys_result result =
        gsys_utility_set_weight(game->utility, unit->agent, "heal", type == MEDIC ? 1 : 0.7f);
    if (result != GSYS_ERR_NOT_FOUND) CHECK(result); // a designer's brain may have no action "heal"
    if (has_walls) add_walls(game, unit);
    join_team(game, unit, team);
    return unit;
}

void unit_remove(skirmish_game *game, unit_data *unit, uint32_t status) {
    unit->status = status;
    leave_team(game, unit);
    if (unit->walls) senses_remove_walls(game, unit);
    CHECK(gsys_fsm_remove(game->fsm, unit->machine));
    CHECK(gsys_utility_remove(game->utility, unit->agent));
    CHECK(gsys_sleep_remove(game->sleep, unit->sleeper));
    CHECK(gsys_index_remove(game->index, unit->object));
}

void unit_move(skirmish_game *game, unit_data *unit, gsys_grid_cell cell) {
    unit->cell = cell;
    double position[3] = {(double)cell.x, (double)cell.y, 0};
    CHECK(gsys_sleep_move(game->sleep, unit->sleeper, position));
    CHECK(gsys_encounter_move(game->encounter, unit->object, cell.x + 0.5, cell.y + 0.5));
    gsys_grid_point eye = unit_eye(game, unit);
    if (unit->marker) CHECK(gsys_grid_move_marker(game->grid, unit->marker, &eye));
    if (unit->team == PLAYER) terrain_mark(game, cell, MARK_TRACK);
}

void unit_set_team(skirmish_game *game, unit_data *unit, uint32_t team) {
    if (unit->team == PLAYER && team != PLAYER) player_cancel_control(game, unit);
    leave_team(game, unit);
    join_team(game, unit, team);
    if (gsys_sleep_is_awake(game->sleep, unit->sleeper)) senses_add_marker(game, unit);
}

static void leave_rubble(skirmish_game *game, gsys_grid_cell centre) {
    for (int32_t y = centre.y - 1; y <= centre.y + 1; y++) {
        for (int32_t x = centre.x - 1; x <= centre.x + 1; x++) {
            terrain_mark(game, (gsys_grid_cell){.x = x, .y = y}, MARK_RUBBLE);
        }
    }
}

static void kill_unit(skirmish_game *game, unit_data *unit, const unit_data *killer) {
    const char *verb = unit->type == BUILDING ? "collapses" : "falls";
    if (killer) {
        story_print(game, "%s %s, hit by %s.", unit_name(unit).text, verb, unit_name(killer).text);
    } else {
        story_print(game, "%s %s.", unit_name(unit).text, verb);
    }
    if (unit->walls) leave_rubble(game, unit->cell);
    if (unit->type == BUILDING) smoke_add(game, unit->cell, SMOKE_COLLAPSE);
    CHECK(gsys_encounter_remove(game->encounter, unit->object, GSYS_ENCOUNTER_DEATH));
    unit_remove(game, unit, UNIT_DEAD);
}

// `cause` is the unit that did the damage or the healing, or NULL.
void unit_change_health(skirmish_game *game, unit_data *unit, int32_t change, const unit_data *cause) {
    int32_t max_hit_points = unit_types[unit->type].hit_points;
    unit->hit_points += change;
    if (unit->hit_points > max_hit_points) unit->hit_points = max_hit_points;
    if (unit->hit_points < 0) unit->hit_points = 0;
    unit->health = (float)unit->hit_points / (float)max_hit_points;
    if (unit->hit_points == 0) kill_unit(game, unit, cause);
}
