// The files in tests/system/formats/kept, each as the release that introduced its version wrote it.
#ifndef FORMATS_KEPT_H
#define FORMATS_KEPT_H

#include "system/world/sections.h"

#define MEMORY_CAP (256 << 20)
#define MAX_SECTIONS 24

// Each parcel holds this many of its scene's entities, starting from the second.
#define PARCEL_ENTITIES 5

extern const char *const parcel_names[SCENES];

// The caller frees it.
byte_buffer read_kept(const char *name);

// Starts a world, whose store holds the kept records, and opens a scene.
void open_scene(test_world *world, uint32_t scene_number);

// The same, and loads the scene and the handles from the kept snapshot.
void load_scene(test_world *world, uint32_t scene_number);

// Copies a kept file to a new one, for SQLite to open. `path` is a template for mkstemp.
void write_scratch(char *path, byte_buffer contents);

// Copies kept records to a log with the one at byte `offset` replaced, and repairs the links that lead to it.
void replace_record(byte_buffer records, uint64_t offset, byte_buffer record, record_log *log);

// Writes each file that `folder` lacks, from this release. Returns how many.
uint32_t make_missing_files(const char *folder);

#endif
