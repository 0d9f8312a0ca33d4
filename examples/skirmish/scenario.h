// What a game starts from: a seed, a map and the designers' files. A saved game holds a copy of all of it,
// so that it loads with nothing beside it. A function that fails has said why.
#ifndef SKIRMISH_SCENARIO_H
#define SKIRMISH_SCENARIO_H

#include "../common/common.h"

#include <gsys/json.h>
#include <gsys/snapshot.h>

// The order of the files. Prefabs follow, as the mission asks for them.
enum {
    BRAIN_FILE,
    MISSION_FILE,
    MAX_FILES = 64
};
enum {
    MAX_MODS = 32
};

// The mods that a command line names.
typedef struct mod_list {
    uint32_t count;
    const char *paths[MAX_MODS];
} mod_list;

bool mod_list_add(mod_list *mods, const char *path);

typedef struct scenario {
    uint64_t seed;
    tile_map map;         // with no tiles, the map is generated from the seed
    const char *map_path; // for errors
    const char *program;  // the path that the game was started by, for finding its own files
    uint32_t file_count, mod_count;
    gsys_json_file files[MAX_FILES]; // their names and texts are owned
    gsys_json_file mods[MAX_MODS];   // likewise; laid over the mission in this order
} scenario;

// Reads a brain in place of the game's own, and forgets the mission.
bool scenario_read_brain(scenario *s, const char *path);

// Reads the brain if there is none yet, and a mission in place of any other. NULL is the default mission.
bool scenario_read_mission(scenario *s, const char *path);

// Reads mods in place of any others.
bool scenario_read_mods(scenario *s, const mod_list *mods);

// A prefab's file, read the first time that it is asked for; or NULL.
const gsys_json_file *scenario_open(scenario *s, const char *path);

// A hash of the files as they were read, and as they are now. The two differ once a designer has saved one.
uint64_t scenario_hash(const scenario *s);
uint64_t scenario_hash_on_disk(const scenario *s);

bool scenario_pack(const scenario *s, gsys_blob *blob);

// Fills an empty scenario from a saved game.
bool scenario_unpack(scenario *s, const void *bytes, size_t size, const char *path);

void scenario_free(scenario *s);

#endif
