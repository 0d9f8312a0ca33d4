// The fuzz targets. Each takes any bytes, and fails as a test does if gsys violates its contract.
//
// An input is a byte of options, then pieces with DIVIDER between them: files, sections or records. A target
// puts the lengths and checksums round its pieces itself, so that mutations reach the code behind them. A
// piece of serialized data is its section's u32 version and contents.
#ifndef FUZZ_H
#define FUZZ_H

#include "system/world/sections.h"

#define DIVIDER "\n----\n"
#define MAX_PIECES 12
#define MEMORY_CAP (2 << 20) // so that a huge count fails quickly, and does not cause swapping

typedef struct fuzz_input {
    uint8_t options;
    uint32_t count;
    byte_buffer pieces[MAX_PIECES]; // each in a block of its own size, so that a read past its end is caught
} fuzz_input;

typedef void seed_fn(const uint8_t *bytes, size_t size);

typedef struct fuzz_target {
    const char *name;
    bool (*run)(const fuzz_input *input); // returns whether gsys accepted the input
    void (*make_seeds)(seed_fn *emit);
    const char *dictionary_path; // NULL unless the target reads text
} fuzz_target;

extern const fuzz_target json_target, mission_target, brain_target, snapshot_target, parcel_target,
    store_target, import_target, table_target, recording_target;

// Ends with NULL.
extern const fuzz_target *const fuzz_targets[];

bool run_target(const fuzz_target *target, const uint8_t *bytes, size_t size);

// ---- For making seeds ----

typedef struct fuzz_seed {
    size_t size;
    uint32_t count;
    uint8_t bytes[1 << 14]; // the options first
} fuzz_seed;

void seed_add(fuzz_seed *seed, const void *piece, size_t size);
void seed_add_text(fuzz_seed *seed, const char *text);
void seed_add_file(fuzz_seed *seed, const char *path);

// Adds a piece for each section, and frees the bytes.
void seed_add_sections(fuzz_seed *seed, byte_buffer envelope);

// Passes the seed to `emit`, with these options. The same seed can be passed again.
void seed_emit(fuzz_seed *seed, uint32_t options, seed_fn *emit);

// ---- For running ----

// Validates every instance of the world, and returns `result`. Wrap each call that may change an instance.
static inline gsys_result validated(const test_world *world, gsys_result result) {
    world_validate(world);
    return result;
}

section section_of(byte_buffer piece, const char *kind, const char *name);

// Checks that a refusal says what went wrong, in one line of UTF-8.
void check_refusal(gsys_result result, const gsys_error *error);

void check_permutation(const uint32_t *order, uint32_t count);

// Updates and queries a scene's instances. Any call may fail, but none may crash or break an invariant.
void exercise(test_world *world, uint32_t scene_number);

// Checks that what the world saves loads again, to the same hash.
void check_round_trip(test_world *world);

#endif
