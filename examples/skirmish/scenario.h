// A scenario is what a game starts from: a seed, a map and the designer's files. A saved game holds a copy of
// all of it, so that it loads without any other file. A function that fails has printed the reason.
#ifndef SKIRMISH_SCENARIO_H
#define SKIRMISH_SCENARIO_H

#include "../common/common.h"

#include <gsys/json.h>
#include <gsys/snapshot.h>

// Indices into `files`. Prefabs follow the mission, in the order in which it opens them.
enum {
    BRAIN_FILE,
    MISSION_FILE,
    FIRST_PREFAB_FILE
};

enum {
    MAX_FILES = 64,
    MAX_MODS = 32
};

// The mods that a command line names.
typedef struct mod_list {
    uint32_t count;
    const char *paths[MAX_MODS];
} mod_list;

bool mod_list_add(mod_list *mods, const char *path);

// A scenario owns its map, and the names and texts of its files and mods.
typedef struct game_scenario {
    uint64_t seed;
    tile_map map;         // if it has no tiles, the map is generated from the seed
    const char *map_path; // for error messages
    const char *program;  // argv[0], for finding the files that ship with the game
    uint32_t file_count, mod_count;
    gsys_json_file files[MAX_FILES];
    gsys_json_file mods[MAX_MODS]; // applied to the mission in this order
} game_scenario;

// Replaces the brain, and drops the mission and its prefabs.
bool scenario_read_brain(game_scenario *scenario, const char *path);

// Replaces the mission. A NULL path means the default mission.
// If there is no brain yet, reads the default brain.
bool scenario_read_mission(game_scenario *scenario, const char *path);

// Replaces all the mods.
bool scenario_read_mods(game_scenario *scenario, const mod_list *mods);

// Returns a prefab's file, which is read on first use, or NULL if it cannot be found or read.
const gsys_json_file *scenario_open_prefab(game_scenario *scenario, const char *path);

// Hashes of the files as they were read, and as they are on disk.
// The two differ once a designer has edited a file.
uint64_t scenario_hash(const game_scenario *scenario);
uint64_t scenario_hash_on_disk(const game_scenario *scenario);

// Fails only if memory runs out, and then prints nothing.
bool scenario_serialize(const game_scenario *scenario, gsys_blob *blob);

// Fills an empty scenario from the bytes of a saved game.
bool scenario_deserialize(game_scenario *scenario, const void *bytes, size_t size, const char *path);

void scenario_free(game_scenario *scenario);

#endif
