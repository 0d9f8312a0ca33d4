// Finds and reads the game's files, and serializes them for a save.
//
// A serialized scenario is a series of records, each a 64-bit size and then that many bytes: a
// `saved_header`, the map's tiles, and then the name and the text of every file and of every mod.
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    SAVED_VERSION = 1,
    MAX_FILE_SIZE = 16 << 20,
    MAX_PATH_SIZE = 4096
};

typedef struct saved_header {
    uint64_t seed;
    int32_t width, height;
    uint32_t file_count, mod_count;
} saved_header;

// ---- Finding files ----

static bool can_open(const char *path) {
    FILE *file = fopen(path, "rb");
    if (file) fclose(file);
    return file != NULL;
}

// The length of a path's folder, including its last slash.
static int folder_length(const char *path) {
    int length = 0;
    for (int i = 0; path[i]; i++) {
        if (path[i] == '/' || path[i] == '\\') length = i + 1;
    }
    return length;
}

// The files that ship with the game are beside this source file. The compiler may have been given
// a relative path to it, so that path is tried from the current folder, from the program's
// folder, and from the three folders above.
static void find_shipped_file(const game_scenario *scenario, const char *name, char path[MAX_PATH_SIZE]) {
    static const char *const parents[] = {"", "../", "../../", "../../../"};
    const char *source = __FILE__, *program = scenario->program;
    snprintf(path, MAX_PATH_SIZE, "%.*s%s", folder_length(source), source, name);
    if (can_open(path)) return;
    for (size_t i = 0; i < sizeof parents / sizeof *parents; i++) {
        snprintf(path, MAX_PATH_SIZE, "%.*s%s%.*s%s", folder_length(program), program, parents[i],
                 folder_length(source), source, name);
        if (can_open(path)) return;
    }
#ifdef SKIRMISH_FOLDER
    snprintf(path, MAX_PATH_SIZE, "%s/%s", SKIRMISH_FOLDER, name);
#else
    snprintf(path, MAX_PATH_SIZE, "%.*s%s", folder_length(source), source, name);
#endif
}

// A mission in another folder can still use the prefabs that ship with the game.
// Returns `path`, `buffer` or NULL.
static const char *find_prefab(const game_scenario *scenario, const char *path, char buffer[MAX_PATH_SIZE]) {
    if (can_open(path)) return path;
    char name[MAX_PATH_SIZE];
    snprintf(name, sizeof name, "missions/prefabs/%s", path + folder_length(path));
    find_shipped_file(scenario, name, buffer);
    return can_open(buffer) ? buffer : NULL;
}

// ---- Reading files ----

// The copy ends with an extra null byte.
static char *copy_bytes(const void *bytes, size_t size) {
    char *copy = calloc(size + 1, 1);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

// Takes ownership of `name` and `text`. Fails if either is NULL.
static bool set_file(gsys_json_file *file, char *name, char *text, size_t size) {
    if (!name || !text) {
        free(name);
        free(text);
        return false;
    }
    *file = (gsys_json_file){.size = size, .text = text, .source = name};
    return true;
}

static bool read_file(gsys_json_file *file, const char *name, const char *path) {
    size_t size;
    char *text = file_read(path, MAX_FILE_SIZE, &size);
    return set_file(file, copy_bytes(name, strlen(name)), text, size);
}

// Reads `path`, and appends it to the scenario's files under `name`.
static bool add_file(game_scenario *scenario, const char *name, const char *path) {
    if (scenario->file_count == MAX_FILES) {
        fprintf(stderr, "a mission can use at most %d files\n", MAX_FILES - 1);
        return false;
    }
    if (!read_file(&scenario->files[scenario->file_count], name, path)) return false;
    scenario->file_count++;
    return true;
}

static bool add_shipped_file(game_scenario *scenario, const char *name) {
    char path[MAX_PATH_SIZE];
    find_shipped_file(scenario, name, path);
    return add_file(scenario, path, path);
}

// Frees the files from index `first` on.
static void drop_files(gsys_json_file *files, uint32_t *count, uint32_t first) {
    for (; *count > first; *count -= 1) {
        free((void *)files[*count - 1].text);
        free((void *)files[*count - 1].source);
    }
}

bool scenario_read_brain(game_scenario *scenario, const char *path) {
    drop_files(scenario->files, &scenario->file_count, BRAIN_FILE);
    return add_file(scenario, path, path);
}

bool scenario_read_mission(game_scenario *scenario, const char *path) {
    drop_files(scenario->files, &scenario->file_count, MISSION_FILE);
    if (scenario->file_count == 0 && !add_shipped_file(scenario, "brains/unit.json")) return false;
    return path ? add_file(scenario, path, path) : add_shipped_file(scenario, "missions/ambush.json");
}

bool mod_list_add(mod_list *mods, const char *path) {
    if (mods->count == MAX_MODS) {
        fprintf(stderr, "%s: a game can have at most %d mods\n", path, MAX_MODS);
        return false;
    }
    mods->paths[mods->count++] = path;
    return true;
}

bool scenario_read_mods(game_scenario *scenario, const mod_list *mods) {
    drop_files(scenario->mods, &scenario->mod_count, 0);
    for (; scenario->mod_count < mods->count; scenario->mod_count++) {
        const char *path = mods->paths[scenario->mod_count];
        if (!read_file(&scenario->mods[scenario->mod_count], path, path)) return false;
    }
    return true;
}

const gsys_json_file *scenario_open_prefab(game_scenario *scenario, const char *path) {
    for (uint32_t i = FIRST_PREFAB_FILE; i < scenario->file_count; i++) {
        if (strcmp(scenario->files[i].source, path) == 0) return &scenario->files[i];
    }
    char buffer[MAX_PATH_SIZE];
    const char *found = find_prefab(scenario, path, buffer);
    if (!found || !add_file(scenario, path, found)) return NULL;
    return &scenario->files[scenario->file_count - 1];
}

void scenario_free(game_scenario *scenario) {
    drop_files(scenario->mods, &scenario->mod_count, 0);
    drop_files(scenario->files, &scenario->file_count, 0);
    tile_map_free(&scenario->map);
}

// ---- Noticing edits ----

// Indexes the files and then the mods as one list.
static const gsys_json_file *file_at(const game_scenario *scenario, uint32_t index) {
    return index < scenario->file_count ? &scenario->files[index]
                                        : &scenario->mods[index - scenario->file_count];
}

uint64_t scenario_hash(const game_scenario *scenario) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < scenario->file_count + scenario->mod_count; i++) {
        const gsys_json_file *file = file_at(scenario, i);
        hash = gsys_hash_bytes(file->text, file->size, hash);
    }
    return hash;
}

// The window polls the files several times a second. This check keeps file_read from printing an error at
// each poll, and from blocking on a pipe.
static bool is_readable_file(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return false;
    return S_ISREG(status.st_mode) && status.st_size <= MAX_FILE_SIZE && can_open(path);
}

uint64_t scenario_hash_on_disk(const game_scenario *scenario) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < scenario->file_count + scenario->mod_count; i++) {
        char buffer[MAX_PATH_SIZE];
        const char *path = file_at(scenario, i)->source;
        bool is_prefab = i >= FIRST_PREFAB_FILE && i < scenario->file_count;
        if (is_prefab) path = find_prefab(scenario, path, buffer);

        size_t size = 0;
        char *text = path && is_readable_file(path) ? file_read(path, MAX_FILE_SIZE, &size) : NULL;
        hash = text ? gsys_hash_bytes(text, size, hash) : ~hash; // a missing file changes the hash too
        free(text);
    }
    return hash;
}

// ---- Serialization ----

// Returns the offset after the record. If `out` is NULL, it only measures.
static size_t write_record(char *out, size_t offset, const void *bytes, uint64_t size) {
    if (out) memcpy(out + offset, &size, sizeof size);
    if (out && size) memcpy(out + offset + sizeof size, bytes, (size_t)size);
    return offset + sizeof size + (size_t)size;
}

// Returns the size. If `out` is NULL, it only measures.
static size_t write_scenario(const game_scenario *scenario, char *out) {
    const tile_map *map = &scenario->map;
    saved_header header = {
        .seed = scenario->seed,
        .width = map->width,
        .height = map->height,
        .file_count = scenario->file_count,
        .mod_count = scenario->mod_count,
    };
    size_t offset = write_record(out, 0, &header, sizeof header);
    offset = write_record(out, offset, map->tiles, (uint64_t)map->width * (uint64_t)map->height);
    for (uint32_t i = 0; i < scenario->file_count + scenario->mod_count; i++) {
        const gsys_json_file *file = file_at(scenario, i);
        offset = write_record(out, offset, file->source, strlen(file->source));
        offset = write_record(out, offset, file->text, file->size);
    }
    return offset;
}

bool scenario_serialize(const game_scenario *scenario, gsys_blob *blob) {
    size_t size = write_scenario(scenario, NULL);
    char *bytes = malloc(size);
    if (!bytes) return false;
    write_scenario(scenario, bytes);
    gsys_result result = gsys_blob_set(blob, bytes, size, SAVED_VERSION);
    free(bytes);
    return result == GSYS_OK;
}

typedef struct byte_range {
    const char *bytes;
    uint64_t size;
} byte_range;

// Takes the next record off the front of `input`. Fails if the input is too short.
static bool read_record(byte_range *input, byte_range *record) {
    uint64_t size;
    if (input->size < sizeof size) return false;
    memcpy(&size, input->bytes, sizeof size);
    if (size > input->size - sizeof size) return false;
    *record = (byte_range){.bytes = input->bytes + sizeof size, .size = size};
    input->bytes += sizeof size + size;
    input->size -= sizeof size + size;
    return true;
}

static char *copy_record(byte_range record) {
    return copy_bytes(record.bytes, (size_t)record.size);
}

static bool read_saved_files(byte_range *input, gsys_json_file *files, uint32_t *count,
                             uint32_t saved_count) {
    for (; *count < saved_count; *count += 1) {
        byte_range name, text;
        if (!read_record(input, &name) || !read_record(input, &text)) return false;
        if (!set_file(&files[*count], copy_record(name), copy_record(text), (size_t)text.size)) return false;
    }
    return true;
}

static bool header_is_valid(const saved_header *header) {
    if (header->width < 0 || header->width > TILE_MAP_MAX_EDGE) return false;
    if (header->height < 0 || header->height > TILE_MAP_MAX_EDGE) return false;
    return header->file_count > MISSION_FILE && header->file_count <= MAX_FILES &&
           header->mod_count <= MAX_MODS;
}

static bool read_scenario(game_scenario *scenario, byte_range input) {
    saved_header header;
    byte_range header_record, tiles;
    if (!read_record(&input, &header_record) || header_record.size != sizeof header) return false;
    memcpy(&header, header_record.bytes, sizeof header);
    if (!header_is_valid(&header) || !read_record(&input, &tiles)) return false;
    if (tiles.size != (uint64_t)header.width * (uint64_t)header.height) return false;

    scenario->seed = header.seed;
    if (tiles.size > 0) {
        scenario->map =
            (tile_map){.width = header.width, .height = header.height, .tiles = copy_record(tiles)};
        if (!scenario->map.tiles) return false;
    }
    return read_saved_files(&input, scenario->files, &scenario->file_count, header.file_count) &&
           read_saved_files(&input, scenario->mods, &scenario->mod_count, header.mod_count);
}

// Only the part "scenario" is loaded from the save.
// The rest can be loaded once a game has been created from it.
bool scenario_deserialize(game_scenario *scenario, const void *bytes, size_t size, const char *path) {
    gsys_blob *blob;
    if (gsys_blob_create(NULL, &blob) != GSYS_OK) return false;
    gsys_part part = {.name = "scenario", .instance = gsys_blob_instance(blob)};
    gsys_error error = {.message = "this is not a game that this version of skirmish saved"};
    bool ok = gsys_snapshot_load(&part, 1, bytes, size, NULL, &error) == GSYS_OK;
    uint32_t version;
    byte_range saved;
    saved.bytes = gsys_blob_get(blob, &saved.size, &version);
    ok = ok && version == SAVED_VERSION && read_scenario(scenario, saved);
    if (!ok) fprintf(stderr, "%s: %s\n", path, error.message);
    gsys_blob_destroy(blob);
    return ok;
}
