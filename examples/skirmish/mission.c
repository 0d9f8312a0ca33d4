// The encounter, and what it asks of the game: where a place is, and how to spawn and despawn a unit.
#include "game.h"

enum {
    GARRISON_RANGE = 40
};
enum {
    SPAWN_TYPE,
    SPAWN_TEAM
};

static const gsys_parameter spawn_parameters[] = {
    [SPAWN_TYPE] =
        {GSYS_TYPE_CHOICE, GSYS_PARAMETER_REQUIRED, .name = "unit", .choices = TYPE_NAMES,
         .doc = "What to make. A mortar sets up inside a nearby building of its team, if there is one."},
    [SPAWN_TEAM] = {GSYS_TYPE_CHOICE, .preset = ENEMY, .name = "team", .choices = TEAM_NAMES,
                    .doc = "Whose it is."},
};

static int32_t clamped(double value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : (int32_t)value;
}

static gsys_grid_cell cell_of(const game *g, const double place[3]) {
    const gsys_grid_rect *box = &g->mainland_bounds;
    return (gsys_grid_cell){clamped(place[0], box->x0, box->x1), clamped(place[1], box->y0, box->y1)};
}

// A mission's places run from 0 to 1 across the mainland, and snap to it, so that it plays on any map.
static uint32_t place_on_map(void *user, const gsys_parameter *parameter, double place[3]) {
    game *g = user;
    const gsys_grid_rect *box = &g->mainland_bounds;
    if (place[0] < 0 || place[0] > 1 || place[1] < 0 || place[1] > 1) return 0;
    place[0] = box->x0 + place[0] * (box->x1 + 1 - box->x0);
    place[1] = box->y0 + place[1] * (box->y1 + 1 - box->y0);
    if (word_is(parameter->domain, "outline")) return 1;
    gsys_grid_cell cell = terrain_nearest_land(g, cell_of(g, place));
    return gsys_grid_cell_centre(g->grid, cell.x, cell.y, place) == GSYS_OK;
}

static bool find_garrison(const game *g, uint32_t team, gsys_grid_cell *cell) {
    for (const unit *u = g->state.units; u < g->state.units + g->state.unit_count; u++) {
        if (!u->walls || u->team != team || !within(u->cell, *cell, GARRISON_RANGE)) continue;
        *cell = u->cell;
        return true;
    }
    return false;
}

static uint32_t accept_spawn(void *user, gsys_encounter_spawn *spawn) {
    game *g = user;
    if (g->state.unit_count == MAX_UNITS) return 0;
    int64_t type = spawn->values[SPAWN_TYPE].integer;
    gsys_grid_cell cell = cell_of(g, spawn->place);
    bool settled = (type == BUILDING && terrain_find_site(g, cell, &cell)) ||
                   (type == MORTAR && find_garrison(g, (uint32_t)spawn->values[SPAWN_TEAM].integer, &cell));
    if (!settled) cell = terrain_nearest_free(g, cell);
    return gsys_grid_cell_centre(g->grid, cell.x, cell.y, spawn->place) == GSYS_OK;
}

static gsys_result spawn_unit(void *user, const gsys_encounter_spawn *spawn, gsys_object *object) {
    game *g = user;
    uint32_t type = (uint32_t)spawn->values[SPAWN_TYPE].integer,
             team = (uint32_t)spawn->values[SPAWN_TEAM].integer;
    *object = unit_add(g, type, team, cell_of(g, spawn->place))->object;
    return GSYS_OK;
}

static gsys_result despawn_unit(void *user, gsys_object object) {
    game *g = user;
    unit *u = &g->state.units[gsys_index_id(g->index, object)];
    tell(g, "%s leaves the field.", name_of(u).text);
    unit_remove(g, u, GONE);
    return GSYS_OK;
}

static gsys_result open_prefab(void *user, const char *path, const void **text, uint64_t *size) {
    const gsys_json_file *file = scenario_open(((game *)user)->scenario, path);
    if (!file) return GSYS_ERR_NOT_FOUND;
    *text = file->text;
    *size = file->size;
    return GSYS_OK;
}

bool mission_create(game *g) {
    gsys_encounter_desc desc = {
        .size = sizeof desc,
        .host = &g->host,
        .seed = g->scenario->seed,
        .bus = g->bus,
        .index = g->index,
        .spawn_parameters = spawn_parameters,
        .spawn_parameter_count = COUNT_OF(spawn_parameters),
        .accept = accept_spawn,
        .spawn = spawn_unit,
        .despawn = despawn_unit,
        .user = g,
    };
    MUST(gsys_encounter_create(&desc, &g->encounter));
    MUST(gsys_trigger_define_clock(gsys_encounter_trigger(g->encounter), "rounds", &g->rounds));
    commands_define(g);
    dropship_define(g);
    return mission_read(g, 0);
}

// Reads the scenario's mission and mods. If one is being played, it goes on under the new text.
bool mission_read(game *g, uint32_t flags) {
    gsys_encounter_read_desc read = {
        .size = sizeof read, .open = open_prefab, .place = place_on_map, .report = report_finding, .user = g};
    read.flags = flags;
    read.overlays = g->scenario->mods;
    read.overlay_count = g->scenario->mod_count;
    gsys_result result =
        gsys_encounter_read_mission(g->encounter, &read, &g->scenario->files[MISSION_FILE], NULL);
    if (result == GSYS_ERR_MEMORY) MUST(result);
    return result == GSYS_OK;
}
