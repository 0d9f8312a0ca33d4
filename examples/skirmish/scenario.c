// Finding the game's files, and packing them for a save. Packed, a scenario is a header and then pieces, each
// a 64-bit size and its bytes: the tiles, then the name and text of every file and of every mod.
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    PACKED_VERSION = 1,
    MAX_FILE_SIZE = 16 << 20,
    MAX_PATH_SIZE = 4096
};

typedef struct packed_header {
    uint64_t seed;
    int32_t width, height;
    uint32_t file_count, mod_count;
} packed_header;

// ---- Finding files ----

static bool exists(const char *path) {
    FILE *file = fopen(path, "rb");
    if (file) fclose(file);
    return file != NULL;
}

// The length of a path's folder, with its last slash.
static int folder_length(const char *path) {
    int length = 0;
    for (int i = 0; path[i]; i++) {
        if (path[i] == '/' || path[i] == '\\') length = i + 1;
    }
    return length;
}

// The game's own files lie beside this source file. That may have been compiled by a relative path, so they
// are also looked for from the program's folder and the few above it.
static void find_own_file(const scenario *s, const char *name, char path[MAX_PATH_SIZE]) {
    const char *source = __FILE__, *ups = "../../../";
    for (int up = 0; up <= 3; up++) {
        snprintf(path, MAX_PATH_SIZE, "%.*s%s", folder_length(source), source, name);
        if (exists(path)) return;
        snprintf(path, MAX_PATH_SIZE, "%.*s%.*s%.*s%s", folder_length(s->program), s->program, 3 * up, ups,
                 folder_length(source), source, name);
        if (exists(path)) return;
    }
#ifdef SKIRMISH_FOLDER
    snprintf(path, MAX_PATH_SIZE, "%s/%s", SKIRMISH_FOLDER, name);
#else
    snprintf(path, MAX_PATH_SIZE, "%.*s%s", folder_length(source), source, name);
#endif
}

// ---- Keeping them ----

static char *copy_of(const void *bytes, size_t size) {
    char *copy = calloc(size + 1, 1);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

// Takes `text` over.
static bool keep_file(gsys_json_file *file, const char *name, size_t name_length, char *text, size_t size) {
    char *source = text ? copy_of(name, name_length) : NULL;
    if (!source) {
        free(text);
        return false;
    }
    *file = (gsys_json_file){size, text, source};
    return true;
}

static bool read_file(gsys_json_file *file, const char *name, const char *path) {
    size_t size = 0;
    char *text = file_read(path, MAX_FILE_SIZE, &size);
    return keep_file(file, name, strlen(name), text, size);
}

static bool read_file_as(scenario *s, const char *name, const char *path) {
    if (s->file_count == MAX_FILES) {
        fprintf(stderr, "a mission can use at most %d files\n", MAX_FILES - 1);
        return false;
    }
    if (!read_file(&s->files[s->file_count], name, path)) return false;
    s->file_count++;
    return true;
}

static void forget_from(gsys_json_file *files, uint32_t *count, uint32_t first) {
    while (*count > first) {
        gsys_json_file *file = &files[--*count];
        free((void *)file->text);
        free((void *)file->source);
    }
}

// The files, and then the mods.
static const gsys_json_file *file_at(const scenario *s, uint32_t i) {
    return i < s->file_count ? &s->files[i] : &s->mods[i - s->file_count];
}

bool scenario_read_mission(scenario *s, const char *path) {
    char own[MAX_PATH_SIZE];
    forget_from(s->files, &s->file_count, MISSION_FILE);
    find_own_file(s, "brains/unit.json", own);
    if (s->file_count == BRAIN_FILE && !read_file_as(s, own, own)) return false;
    find_own_file(s, "missions/ambush.json", own);
    return read_file_as(s, path ? path : own, path ? path : own);
}

bool scenario_read_brain(scenario *s, const char *path) {
    forget_from(s->files, &s->file_count, BRAIN_FILE);
    return read_file_as(s, path, path);
}

bool mod_list_add(mod_list *mods, const char *path) {
    if (mods->count == MAX_MODS) {
        fprintf(stderr, "%s: a game can have at most %d mods\n", path, MAX_MODS);
        return false;
    }
    mods->paths[mods->count++] = path;
    return true;
}

bool scenario_read_mods(scenario *s, const mod_list *mods) {
    forget_from(s->mods, &s->mod_count, 0);
    for (; s->mod_count < mods->count; s->mod_count++) {
        const char *path = mods->paths[s->mod_count];
        if (!read_file(&s->mods[s->mod_count], path, path)) return false;
    }
    return true;
}

// A mission that lies elsewhere can still use the game's own prefabs.
static const char *find_prefab(const scenario *s, const char *path, char own[MAX_PATH_SIZE]) {
    char name[MAX_PATH_SIZE];
    snprintf(name, sizeof name, "missions/prefabs/%s", path + folder_length(path));
    find_own_file(s, name, own);
    return exists(path) ? path : exists(own) ? own : NULL;
}

const gsys_json_file *scenario_open(scenario *s, const char *path) {
    for (uint32_t i = MISSION_FILE + 1; i < s->file_count; i++) {
        if (strcmp(s->files[i].source, path) == 0) return &s->files[i];
    }
    char own[MAX_PATH_SIZE];
    const char *found = find_prefab(s, path, own);
    return found && read_file_as(s, path, found) ? &s->files[s->file_count - 1] : NULL;
}

uint64_t scenario_hash(const scenario *s) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < s->file_count + s->mod_count; i++)
        hash = gsys_hash_bytes(file_at(s, i)->text, file_at(s, i)->size, hash);
    return hash;
}

uint64_t scenario_hash_on_disk(const scenario *s) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < s->file_count + s->mod_count; i++) {
        char own[MAX_PATH_SIZE];
        const char *path = file_at(s, i)->source;
        if (i > MISSION_FILE && i < s->file_count) path = find_prefab(s, path, own);
        struct stat status;
        bool readable = path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                        status.st_size <= MAX_FILE_SIZE && exists(path);
        size_t size = 0;
        char *text = readable ? file_read(path, MAX_FILE_SIZE, &size) : NULL;
        hash = text ? gsys_hash_bytes(text, size, hash) : ~hash;
        free(text);
    }
    return hash;
}

void scenario_free(scenario *s) {
    forget_from(s->mods, &s->mod_count, 0);
    forget_from(s->files, &s->file_count, 0);
    tile_map_free(&s->map);
}

// ---- Packing ----

// Returns where the piece ends. With no `out` it only measures.
static size_t put_piece(char *out, size_t at, const void *bytes, uint64_t size) {
    if (out) memcpy(out + at, &size, sizeof size);
    if (out && size) memcpy(out + at + sizeof size, bytes, (size_t)size);
    return at + sizeof size + (size_t)size;
}

static size_t put_scenario(const scenario *s, char *out) {
    packed_header header = {s->seed, s->map.width, s->map.height, s->file_count, s->mod_count};
    size_t at = put_piece(out, 0, &header, sizeof header);
    at = put_piece(out, at, s->map.tiles, (uint64_t)s->map.width * (uint64_t)s->map.height);
    for (uint32_t i = 0; i < s->file_count + s->mod_count; i++) {
        const gsys_json_file *file = file_at(s, i);
        at = put_piece(out, at, file->source, strlen(file->source));
        at = put_piece(out, at, file->text, file->size);
    }
    return at;
}

bool scenario_pack(const scenario *s, gsys_blob *blob) {
    char *bytes = malloc(put_scenario(s, NULL));
    bool packed = bytes && gsys_blob_set(blob, bytes, put_scenario(s, bytes), PACKED_VERSION) == GSYS_OK;
    free(bytes);
    return packed;
}

typedef struct piece {
    const char *bytes;
    uint64_t size;
} piece;

static bool take_piece(piece *rest, piece *taken) {
    if (rest->size < sizeof taken->size) return false;
    memcpy(&taken->size, rest->bytes, sizeof taken->size);
    taken->bytes = rest->bytes + sizeof taken->size;
    if (taken->size > rest->size - sizeof taken->size) return false;
    *rest = (piece){taken->bytes + taken->size, rest->size - sizeof taken->size - taken->size};
    return true;
}

static bool take_files(piece *rest, gsys_json_file *files, uint32_t *count, uint32_t wanted) {
    for (piece name, text; *count < wanted; ++*count) {
        if (!take_piece(rest, &name) || !take_piece(rest, &text)) return false;
        size_t size = (size_t)text.size;
        if (!keep_file(&files[*count], name.bytes, (size_t)name.size, copy_of(text.bytes, size), size))
            return false;
    }
    return true;
}

static bool take_scenario(scenario *s, piece rest) {
    packed_header header;
    piece first, tiles;
    if (!take_piece(&rest, &first) || first.size != sizeof header || !take_piece(&rest, &tiles)) return false;
    memcpy(&header, first.bytes, sizeof header);
    if ((uint32_t)header.width > TILE_MAP_MAX_EDGE || (uint32_t)header.height > TILE_MAP_MAX_EDGE)
        return false;
    if (tiles.size != (uint64_t)header.width * (uint64_t)header.height) return false;
    s->seed = header.seed;
    if (tiles.size)
        s->map = (tile_map){header.width, header.height, copy_of(tiles.bytes, (size_t)tiles.size)};
    if (tiles.size && !s->map.tiles) return false;
    if (header.file_count <= MISSION_FILE || header.file_count > MAX_FILES || header.mod_count > MAX_MODS)
        return false;
    return take_files(&rest, s->files, &s->file_count, header.file_count) &&
           take_files(&rest, s->mods, &s->mod_count, header.mod_count);
}

bool scenario_unpack(scenario *s, const void *bytes, size_t size, const char *path) {
    gsys_blob *blob;
    if (gsys_blob_create(NULL, &blob) != GSYS_OK) return false;
    gsys_part part = {"scenario", gsys_blob_instance(blob)};
    gsys_error error = {.message = "this is not a game that this version of skirmish saved"};
    bool sound = gsys_snapshot_load(&part, 1, bytes, size, NULL, &error) == GSYS_OK;
    uint32_t version;
    piece packed;
    packed.bytes = gsys_blob_get(blob, &packed.size, &version);
    sound = sound && version == PACKED_VERSION && take_scenario(s, packed);
    if (!sound) fprintf(stderr, "%s: %s\n", path, error.message);
    gsys_blob_destroy(blob);
    return sound;
}
