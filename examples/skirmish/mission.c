// Creates the encounter, which runs the mission, and supplies its callbacks: mapping a mission's positions on
// to the grid, spawning and despawning units, and opening prefabs.
#include "game.h"

enum {
    GARRISON_RANGE = 40 // a mortar spawns inside a friendly building that is this near
};

// The keys that this game adds to a mission's spawners.
enum {
    SPAWN_TYPE,
    SPAWN_TEAM
};

static const gsys_parameter spawn_parameters[] = {
    [SPAWN_TYPE] =
        {.type = GSYS_TYPE_CHOICE,
         .flags = GSYS_PARAMETER_REQUIRED,
         .name = "unit",
         .doc = "What to make. A mortar sets up inside a nearby building of its team, if there is one.",
         .choices = TYPE_NAMES},
    [SPAWN_TEAM] = {.type = GSYS_TYPE_CHOICE,
                    .preset = ENEMY,
                    .name = "team",
                    .doc = "The team that it belongs to.",
                    .choices = TEAM_NAMES},
};

static int32_t clamp_to_int(double value, int32_t low, int32_t high) {
    if (value < low) return low;
    return value > high ? high : (int32_t)value;
}

static gsys_grid_cell cell_at(const skirmish_game *game, const double position[3]) {
    const gsys_grid_rect *bounds = &game->mainland_bounds;
    return (gsys_grid_cell){.x = clamp_to_int(position[0], bounds->x0, bounds->x1),
                            .y = clamp_to_int(position[1], bounds->y0, bounds->y1)};
}

// A mission gives positions from 0 to 1 across the mainland, so that it plays on any map. This converts one
// to cells and snaps it to the mainland, unless it is a corner of a polygon. Returns 0 if it is out of range.
static uint32_t map_position(void *user, const gsys_parameter *parameter, double position[3]) {
    skirmish_game *game = user;
    const gsys_grid_rect *bounds = &game->mainland_bounds;
    if (position[0] < 0 || position[0] > 1 || position[1] < 0 || position[1] > 1) return 0;
    position[0] = bounds->x0 + position[0] * (bounds->x1 + 1 - bounds->x0);
    position[1] = bounds->y0 + position[1] * (bounds->y1 + 1 - bounds->y0);
    if (word_is(parameter->domain, "outline")) return 1;
    gsys_grid_cell cell = terrain_nearest_land(game, cell_at(game, position));
    return gsys_grid_cell_centre(game->grid, cell.x, cell.y, position) == GSYS_OK;
}

// Moves `cell` into a nearby building of the team, if there is one.
static bool find_garrison(const skirmish_game *game, uint32_t team, gsys_grid_cell *cell) {
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *unit = &game->state.units[id];
        if (!unit->walls || unit->team != team || !is_within(unit->cell, *cell, GARRISON_RANGE)) continue;
        *cell = unit->cell;
        return true;
    }
    return false;
}

// The encounter proposes a position for a unit.
// This moves it to a suitable cell, or returns 0 to reject the spawn.
static uint32_t accept_spawn(void *user, gsys_encounter_spawn *spawn) {
    skirmish_game *game = user;
    if (game->state.unit_count == MAX_UNITS) return 0;
    uint32_t type = (uint32_t)spawn->values[SPAWN_TYPE].integer;
    uint32_t team = (uint32_t)spawn->values[SPAWN_TEAM].integer;
    gsys_grid_cell cell = cell_at(game, spawn->place);
    bool has_cell = false;
    if (type == BUILDING) has_cell = terrain_find_site(game, cell, &cell);
    if (type == MORTAR) has_cell = find_garrison(game, team, &cell);
    if (!has_cell) cell = terrain_nearest_free(game, cell);
    return gsys_grid_cell_centre(game->grid, cell.x, cell.y, spawn->place) == GSYS_OK;
}

static gsys_result spawn_unit(void *user, const gsys_encounter_spawn *spawn, gsys_object *object) {
    skirmish_game *game = user;
    uint32_t type = (uint32_t)spawn->values[SPAWN_TYPE].integer;
    uint32_t team = (uint32_t)spawn->values[SPAWN_TEAM].integer;
    *object = unit_add(game, type, team, cell_at(game, spawn->place))->object;
    return GSYS_OK;
}

static gsys_result despawn_unit(void *user, gsys_object object) {
    skirmish_game *game = user;
    unit_data *unit = &game->state.units[gsys_index_id(game->index, object)];
    story_print(game, "%s leaves the field.", unit_name(unit).text);
    unit_remove(game, unit, UNIT_DESPAWNED);
    return GSYS_OK;
}

static gsys_result open_prefab(void *user, const char *path, const void **text, uint64_t *size) {
    skirmish_game *game = user;
    const gsys_json_file *file = scenario_open_prefab(game->scenario, path);
    if (!file) return GSYS_ERR_NOT_FOUND;
    *text = file->text;
    *size = file->size;
    return GSYS_OK;
}

bool mission_create(skirmish_game *game) {
    gsys_encounter_desc desc = {
        .size = sizeof desc,
        .spawn_parameter_count = COUNT_OF(spawn_parameters),
        .seed = game->scenario->seed,
        .host = &game->host,
        .bus = game->bus,
        .index = game->index,
        .spawn_parameters = spawn_parameters,
        .accept = accept_spawn,
        .spawn = spawn_unit,
        .despawn = despawn_unit,
        .user = game,
    };
    CHECK(gsys_encounter_create(&desc, &game->encounter));
    CHECK(gsys_trigger_define_clock(gsys_encounter_trigger(game->encounter), "rounds", &game->rounds));
    commands_define(game);
    dropship_define(game);
    return mission_read(game, 0);
}

// Reads the scenario's mission and mods.
// A mission in progress keeps its state, and continues under the new files.
bool mission_read(skirmish_game *game, uint32_t flags) {
    const game_scenario *scenario = game->scenario;
    gsys_encounter_read_desc desc = {
        .size = sizeof desc,
        .flags = flags,
        .overlay_count = scenario->mod_count,
        .overlays = scenario->mods,
        .open = open_prefab,
        .place = map_position,
        .report = report_diagnostic,
        .user = game,
    };
    gsys_result result =
        gsys_encounter_read_mission(game->encounter, &desc, &scenario->files[MISSION_FILE], NULL);
    if (result == GSYS_ERR_MEMORY) CHECK(result);
    return result == GSYS_OK;
}
