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
    input in = {.options = bytes[0]};
    const uint8_t *end = bytes + size;
    for (const uint8_t *cursor = bytes + 1; in.count < MAX_PIECES; cursor += DIVIDER_SIZE) {
        byte_buffer *piece = &in.pieces[in.count++];
        piece->size = (uint64_t)(find_divider(cursor, end) - cursor);
        require(piece->bytes = malloc(piece->size ? piece->size : 1));
        memcpy(piece->bytes, cursor, piece->size);
        cursor += piece->size;
        if (cursor == end) break;
    }
    bool accepted = target->run(&in);
    for (uint32_t i = 0; i < in.count; i++) free(in.pieces[i].bytes);
    return accepted;
}

// ---- Seeds ----

static void append(seed *s, const void *bytes, size_t size) {
    require(size < sizeof s->bytes - s->size);
    memcpy(s->bytes + 1 + s->size, bytes, size);
    s->size += size;
}

void seed_add(seed *s, const void *piece, size_t size) {
    if (s->count++) append(s, DIVIDER, DIVIDER_SIZE);
    append(s, piece, size);
}

void seed_add_text(seed *s, const char *text) {
    seed_add(s, text, strlen(text));
}

void seed_add_file(seed *s, const char *path) {
    uint64_t size;
    char *text = read_test_file(path, &size);
    require(text);
    seed_add(s, text, size);
    free(text);
}

void seed_add_sections(seed *s, byte_buffer whole) {
    section sections[MAX_PIECES];
    for (uint32_t i = 0, count = list_sections(whole, sections, MAX_PIECES); i < count; i++) {
        seed_add(s, &sections[i].version, sizeof sections[i].version);
        append(s, sections[i].bytes, sections[i].size);
    }
    free(whole.bytes);
}

void seed_keep(seed *s, uint32_t options, seed_fn *keep) {
    s->bytes[0] = (uint8_t)options;
    keep(s->bytes, 1 + s->size);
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

void check_round_trip(world *w) {
    gsys_error error;
    uint64_t hash = world_hash(w);
    byte_buffer saved = save_parts(w->parts, w->part_count);
    gsys_result result =
        validated(w, gsys_snapshot_load(w->parts, w->part_count, saved.bytes, saved.size, NULL, &error));
    free(saved.bytes);
    if (result != GSYS_OK && result != GSYS_ERR_MEMORY)
        fail_test(__FILE__, __LINE__, "its own save was refused: %s", error.message);
    require(world_hash(w) == hash);
}
