// Splitting inputs, building seeds, and the checks that targets share.
#include "fuzz.h"

#include "core/text.h"

#define DIVIDER_SIZE (sizeof DIVIDER - 1)

const fuzz_target *const fuzz_targets[] = {
    &json_target,  &mission_target, &brain_target, &snapshot_target,  &parcel_target,
    &store_target, &import_target,  &table_target, &recording_target, NULL};

static const uint8_t *find_divider(const uint8_t *cursor, const uint8_t *end) {
    for (; (size_t)(end - cursor) >= DIVIDER_SIZE; cursor++) {
        if (cursor[0] == '\n' && cursor[1] == '-' && memcmp(cursor, DIVIDER, DIVIDER_SIZE) == 0)
            return cursor;
    }
    return end;
}

bool run_target(const fuzz_target *target, const uint8_t *bytes, size_t size) {
    if (size == 0) return false;
    fuzz_input input = {.options = bytes[0]};
    const uint8_t *end = bytes + size;
    for (const uint8_t *cursor = bytes + 1; input.count < MAX_PIECES; cursor += DIVIDER_SIZE) {
        byte_buffer *piece = &input.pieces[input.count++];
        piece->size = (uint64_t)(find_divider(cursor, end) - cursor);
        require(piece->bytes = malloc(piece->size ? piece->size : 1));
        memcpy(piece->bytes, cursor, piece->size);
        cursor += piece->size;
        if (cursor == end) break;
    }
    bool is_accepted = target->run(&input);
    for (uint32_t i = 0; i < input.count; i++) free(input.pieces[i].bytes);
    return is_accepted;
}

// ---- Seeds ----

static void append(fuzz_seed *seed, const void *bytes, size_t size) {
    require(size < sizeof seed->bytes - seed->size);
    memcpy(seed->bytes + 1 + seed->size, bytes, size);
    seed->size += size;
}

void seed_add(fuzz_seed *seed, const void *piece, size_t size) {
    if (seed->count++) append(seed, DIVIDER, DIVIDER_SIZE);
    append(seed, piece, size);
}

void seed_add_text(fuzz_seed *seed, const char *text) {
    seed_add(seed, text, strlen(text));
}

void seed_add_file(fuzz_seed *seed, const char *path) {
    uint64_t size;
    char *text = read_test_file(path, &size);
    require(text);
    seed_add(seed, text, size);
    free(text);
}

void seed_add_sections(fuzz_seed *seed, byte_buffer envelope) {
    section sections[MAX_PIECES];
    for (uint32_t i = 0, count = list_sections(envelope, sections, MAX_PIECES); i < count; i++) {
        seed_add(seed, &sections[i].version, sizeof sections[i].version);
        append(seed, sections[i].bytes, sections[i].size);
    }
    free(envelope.bytes);
}

void seed_emit(fuzz_seed *seed, uint32_t options, seed_fn *emit) {
    seed->bytes[0] = (uint8_t)options;
    emit(seed->bytes, 1 + seed->size);
}

// ---- Checks ----

section section_of(byte_buffer piece, const char *kind, const char *name) {
    section parsed = {kind, name, .version = 1};
    if (piece.size < sizeof parsed.version) return parsed;
    memcpy(&parsed.version, piece.bytes, sizeof parsed.version);
    parsed.bytes = piece.bytes + sizeof parsed.version;
    parsed.size = piece.size - sizeof parsed.version;
    return parsed;
}

void check_refusal(gsys_result result, const gsys_error *error) {
    require(result < 0);
    assert_result(error->result, result);
    size_t length = strnlen(error->message, sizeof error->message);
    require(length > 0 && length < sizeof error->message && !strchr(error->message, '\n'));
    require(gsys_utf8_is_valid(error->message, length));
}

void check_permutation(const uint32_t *order, uint32_t count) {
    uint8_t *seen = calloc((size_t)count + 1, 1);
    require(seen);
    for (uint32_t i = 0; i < count; i++) require(order[i] < count && !seen[order[i]]++);
    free(seen);
}

void check_round_trip(test_world *world) {
    gsys_error error;
    uint64_t hash = world_hash(world);
    byte_buffer saved = save_parts(world->parts, world->part_count);
    gsys_result result = validated(
        world, gsys_snapshot_load(world->parts, world->part_count, saved.bytes, saved.size, NULL, &error));
    free(saved.bytes);
    if (result != GSYS_OK && result != GSYS_ERR_MEMORY)
        fail_test(__FILE__, __LINE__, "its own save was refused: %s", error.message);
    require(world_hash(world) == hash);
}
