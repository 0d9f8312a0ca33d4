// The fuzz targets for binary data: snapshots, parcels, a grid's store and its imports, direction tables and
// recordings.
#include "fuzz.h"

// Options. The low four bits pick the scene.
enum {
    LENIENT = 16,
    FILLED = 32,   // the instances have state of their own, which a refusal must leave alone
    PORTABLE = 64, // no SIMD; and the state is also saved as it came in
    WHOLE = 128    // the first piece is the whole snapshot, with its header and its sections' lengths
};

// A scene just after it is filled.
typedef struct initial_state {
    byte_buffer snapshot;
    kept_handles handles;
    record_log log;
} initial_state;

static const initial_state *initial_state_of(uint32_t scene_number) {
    static initial_state starts[SCENES];
    initial_state *state = &starts[scene_number];
    if (state->snapshot.bytes) return state;
    world w;
    world_start(&w, MEMORY_CAP);
    scenes[scene_number]->open(&w);
    scenes[scene_number]->fill(&w);
    state->snapshot = save_parts(w.parts, w.part_count);
    state->handles = w.handles;
    memcpy(&state->log, &w.log, offsetof(record_log, bytes) + w.log.size);
    world_finish(&w);
    return state;
}

static void open_world(world *w, uint32_t scene_number, uint32_t options) {
    const initial_state *from = initial_state_of(scene_number);
    world_start(w, MEMORY_CAP);
    w->host.flags = options & PORTABLE ? GSYS_HOST_PORTABLE : 0;
    w->handles = from->handles;
    memcpy(&w->log, &from->log, offsetof(record_log, bytes) + from->log.size);
    scenes[scene_number]->open(w);
    if (!(options & FILLED)) return;
    assert_ok(validated(w, gsys_snapshot_load(w->parts, w->part_count, from->snapshot.bytes,
                                              from->snapshot.size, NULL, NULL)));
}

static byte_buffer wrap_piece(byte_buffer piece, const char *kind) {
    section one = section_of(piece, kind, "");
    return wrap_sections(&one, 1);
}

// ---- Snapshots: a piece for each of the scene's parts. A missing piece is the scene's unchanged section.
// ----

static void read_dropped(void *user, const char *part, const char *kind, const char *name) {
    world_note(user, strlen(part) + strlen(kind) + strlen(name));
}

static byte_buffer snapshot_of(const input *in, uint32_t scene_number) {
    if (in->options & WHOLE) {
        byte_buffer whole = {malloc(in->pieces[0].size + 1), in->pieces[0].size};
        require(whole.bytes);
        memcpy(whole.bytes, in->pieces[0].bytes, whole.size);
        repair_envelope(whole);
        return whole;
    }
    section sections[MAX_PIECES];
    uint32_t count = list_sections(initial_state_of(scene_number)->snapshot, sections, MAX_PIECES);
    for (uint32_t i = 0; i < count && i < in->count; i++)
        sections[i] = section_of(in->pieces[i], sections[i].kind, sections[i].name);
    return wrap_sections(sections, count);
}

// A checkpoint taken straight after a load must undo all that follows.
static void exercise_and_roll_back(world *w, uint32_t scene_number) {
    gsys_checkpoint *checkpoint;
    uint64_t hash = world_hash(w);
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    gsys_result result = validated(w, gsys_checkpoint_take(checkpoint, w->parts, w->part_count));
    exercise(w, scene_number);
    if (result == GSYS_OK && validated(w, gsys_checkpoint_restore(checkpoint)) == GSYS_OK)
        require(world_hash(w) == hash);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

static bool run_snapshot(const input *in) {
    world w;
    gsys_error error;
    uint32_t scene_number = (in->options & 15u) % SCENES;
    open_world(&w, scene_number, in->options);
    byte_buffer snapshot = snapshot_of(in, scene_number);
    gsys_load_desc desc = {sizeof desc, in->options & LENIENT ? GSYS_LOAD_LENIENT : 0, "save", read_dropped,
                           &w};
    uint64_t hash = world_hash(&w);
    gsys_result result = validated(
        &w, gsys_snapshot_load(w.parts, w.part_count, snapshot.bytes, snapshot.size, &desc, &error));
    free(snapshot.bytes);
    if (result != GSYS_OK) {
        check_refusal(result, &error);
        require(world_hash(&w) == hash);
    } else {
        if (in->options & PORTABLE) check_round_trip(&w);
        if (in->options & FILLED) {
            exercise_and_roll_back(&w, scene_number);
        } else {
            exercise(&w, scene_number);
        }
        check_round_trip(&w);
    }
    world_finish(&w);
    return result == GSYS_OK;
}

static void make_snapshot_seeds(seed_fn *keep) {
    static void (*const interruptions[SCENES])(world *) = {
        [GRID] = interrupt_grid, [TRIGGER] = interrupt_trigger, [ENCOUNTER] = interrupt_encounter};
    for (uint32_t i = 0; i < SCENES; i++) {
        world w;
        seed fresh = {0}, filled = {0}, later = {0}, whole = {0};
        open_world(&w, i, 0);
        seed_add_sections(&fresh, save_parts(w.parts, w.part_count));
        seed_keep(&fresh, i | FILLED, keep);
        world_finish(&w);

        open_world(&w, i, FILLED);
        seed_add_sections(&filled, save_parts(w.parts, w.part_count));
        seed_keep(&filled, i, keep);
        seed_keep(&filled, i | LENIENT | FILLED | PORTABLE, keep);
        if (interruptions[i]) {
            interruptions[i](&w);
        } else {
            exercise(&w, i);
        }
        seed_add_sections(&later, save_parts(w.parts, w.part_count));
        seed_keep(&later, i | LENIENT, keep);
        seed_keep(&later, i | PORTABLE, keep);
        world_finish(&w);

        seed_add(&whole, initial_state_of(i)->snapshot.bytes, initial_state_of(i)->snapshot.size);
        if (i == BLOB || i == TRIGGER) seed_keep(&whole, i | WHOLE, keep);
    }
}

const fuzz_target snapshot_target = {"snapshot", run_snapshot, make_snapshot_seeds, NULL};

// ---- Parcels ----

static void read_reference(void *user, const gsys_reference *reference) {
    require(reference->item < CROWD);
    world_note(user, strlen(reference->kind) + strlen(reference->name));
}

// Imported entities must export again, and that parcel must import into another world.
static void export_and_import_again(world *w, uint32_t scene_number, const uint64_t *imported,
                                    uint32_t total) {
    uint64_t handles[CROWD];
    uint32_t count = 0;
    for (uint32_t i = 0; i < total; i++) {
        if (imported[i]) handles[count++] = imported[i];
    }
    world other;
    gsys_error error;
    byte_buffer parcel = export_parcel(w, scene_number, handles, count);
    open_world(&other, scene_number, 0);
    if (validated(&other, import_parcel(&other, scene_number, parcel, NULL, handles, &total, &error)) !=
        GSYS_OK)
        fail_test(__FILE__, __LINE__, "its own parcel was refused: %s", error.message);
    require(total == count);
    world_finish(&other);
    free(parcel.bytes);
}

static bool run_parcel(const input *in) {
    static const char *const kinds[] = {"index.parcel", "sleep.parcel", "utility.parcel", "fsm.parcel"};
    world w;
    gsys_error error;
    uint64_t imported[CROWD];
    uint32_t scene_number = INDEX + in->options % COUNT_OF(kinds), total;
    open_world(&w, scene_number, in->options);
    byte_buffer parcel = wrap_piece(in->pieces[0], kinds[scene_number - INDEX]);
    gsys_import_desc desc = {sizeof desc, in->options & LENIENT ? GSYS_LOAD_LENIENT : 0,
                             .left_behind = read_reference, .user = &w};
    uint64_t hash = world_hash(&w);
    gsys_result result =
        validated(&w, import_parcel(&w, scene_number, parcel, &desc, imported, &total, &error));
    free(parcel.bytes);
    if (result != GSYS_OK) {
        check_refusal(result, &error);
        require(world_hash(&w) == hash);
    } else {
        memcpy(crowd_of(&w, scene_number), imported, total * sizeof *imported);
        if (in->options & PORTABLE) check_round_trip(&w);
        export_and_import_again(&w, scene_number, imported, total);
        exercise(&w, scene_number);
        check_round_trip(&w);
    }
    world_finish(&w);
    return result == GSYS_OK;
}

static void make_parcel_seeds(seed_fn *keep) {
    for (uint32_t i = INDEX; i <= FSM; i++) {
        world w;
        seed all = {0}, some = {0}, one = {0};
        open_world(&w, i, FILLED);
        seed_add_sections(&all, export_parcel(&w, i, crowd_of(&w, i), CROWD - 1));
        seed_keep(&all, i - INDEX, keep);
        seed_keep(&all, (i - INDEX) | LENIENT | FILLED, keep);
        seed_add_sections(&some, export_parcel(&w, i, crowd_of(&w, i) + 2, 4));
        seed_keep(&some, (i - INDEX) | LENIENT | FILLED | PORTABLE, keep);
        seed_add_sections(&one, export_parcel(&w, i, crowd_of(&w, i) + 1, 1));
        seed_keep(&one, (i - INDEX) | LENIENT, keep);
        world_finish(&w);
    }
}

const fuzz_target parcel_target = {"parcel", run_parcel, make_parcel_seeds, NULL};

// ---- A grid's store: piece n is the record under key n ----
//
// Bit n of the options says that record n + 2 is a log, and not a chunk. A link holds its record's checksum
// and size. Where it has LINK in place of the checksum, both are filled in; with SIZE, the size stays as it
// is.

#define LINK "<-link->"
#define SIZE "<-size->"
#define OBSTACLES "\0\0\0\x80\0\0\0\x80" // the chunk coordinates that begin the obstacles' record

static void fill_links(const record_log *log, byte_buffer piece) {
    for (uint8_t *cursor = piece.bytes; cursor + 20 <= piece.bytes + piece.size; cursor++) {
        if (cursor[8] != '<' || (memcmp(cursor + 8, LINK, 8) != 0 && memcmp(cursor + 8, SIZE, 8) != 0))
            continue;
        uint64_t key, size;
        memcpy(&key, cursor, sizeof key);
        const uint8_t *record = log_find(log, key, &size);
        if (!record || size < 8) continue;
        if (cursor[10] == 'l') memcpy(cursor + 16, &size, sizeof(uint32_t));
        memcpy(cursor + 8, record + size - 8, 8);
    }
}

static void store_pieces(record_log *log, const input *in) {
    for (uint32_t i = 1; i <= in->count; i++) {
        uint32_t key = i % in->count; // the head last
        byte_buffer piece = in->pieces[key];
        if (key == 1 || piece.size == 0) {
            log_append(log, key, piece.bytes, piece.size);
            continue;
        }
        fill_links(log, piece);
        bool is_log = key > 1 && in->options >> (key - 2) & 1;
        section one = section_of(piece, key == 0 ? "grid.head" : is_log ? "grid.log" : "grid.chunk", "");
        if (one.size >= 8 && memcmp(one.bytes, OBSTACLES, 8) == 0) one.name = "obstacles";
        byte_buffer record = wrap_sections(&one, 1);
        log_append(log, key, record.bytes, record.size);
        free(record.bytes);
    }
}

static bool use_store(world *w) {
    gsys_error error;
    uint64_t revisions[4];
    uint32_t count;
    gsys_result fetched = validated(w, gsys_grid_fetch(w->grid, &(gsys_grid_rect){-4, 0, 3, 3}, &error));
    if (fetched != GSYS_OK) check_refusal(fetched, &error);
    world_add_part(w, "grid", gsys_grid_instance(w->grid));
    validated(w, gsys_grid_add_focus(w->grid, 0, 0, 2, &w->handles.focus));
    validated(w, gsys_grid_set(w->grid, SOIL, 0, 0, 7));
    exercise(w, GRID);
    assert_ok(gsys_grid_list_revisions(w->grid, revisions, COUNT_OF(revisions), &count));
    validated(w, gsys_grid_release_revisions(w->grid, revisions, count > 1, NULL));
    check_round_trip(w);

    // What it has written must open again.
    gsys_grid_destroy(w->grid); // the store may be full
    if (validated(w, open_streaming_grid(w, 0)) != GSYS_OK)
        fail_test(__FILE__, __LINE__, "its own store was refused: %s", w->message);
    return fetched == GSYS_OK;
}

static bool run_store(const input *in) {
    world w;
    world_start(&w, MEMORY_CAP);
    store_pieces(&w.log, in);
    gsys_result result =
        validated(&w, open_streaming_grid(&w, in->count % 2 ? GSYS_GRID_DROP_UNKNOWN_LAYERS : 0));
    require(result == GSYS_OK || w.message[0]);
    bool accepted = result == GSYS_OK && use_store(&w);
    world_finish(&w);
    return accepted;
}

static void keep_store(const record_log *log, seed_fn *keep) {
    seed s = {0};
    uint64_t size, checksums[MAX_PIECES] = {0};
    uint32_t options = 0;
    for (uint32_t key = 0; key < MAX_PIECES; key++) {
        const uint8_t *record = log_find(log, key, &size);
        if (!record || key == 1) {
            seed_add(&s, "GSYS", key == 1 ? 4 : 0);
            continue;
        }
        byte_buffer copy = {malloc(size), size};
        require(copy.bytes);
        memcpy(copy.bytes, record, size);
        memcpy(&checksums[key], record + size - 8, 8);
        section one;
        list_sections(copy, &one, 1);
        if (key > 1 && strcmp(one.kind, "grid.log") == 0) options |= 1u << (key - 2);
        seed_add_sections(&s, copy);
    }
    for (uint32_t key = 2; key < MAX_PIECES; key++) {
        for (uint8_t *cursor = s.bytes; checksums[key] && cursor < s.bytes + s.size; cursor++) {
            if (memcmp(cursor, &checksums[key], 8) == 0) memcpy(cursor, LINK, 8);
        }
    }
    seed_keep(&s, options, keep);
}

static void make_store_seeds(seed_fn *keep) {
    world w;
    open_world(&w, GRID, FILLED);
    keep_store(&w.log, keep);
    assert_ok(gsys_grid_release_revisions(w.grid, NULL, 0, NULL));
    keep_store(&w.log, keep);
    world_finish(&w);

    // With obstacles, a mark and a previous flush.
    world_start(&w, MEMORY_CAP);
    grid_scene.open(&w);
    for (int32_t top = 1; top <= 2; top++) {
        assert_ok(gsys_grid_add_obstacle(w.grid, &(gsys_grid_box){{0, 0, 1, 1}, top, 0, 7}, NULL));
        assert_ok(gsys_grid_destroy(w.grid));
        assert_ok(open_streaming_grid(&w, 0));
        free(save_parts(&(gsys_part){NULL, gsys_grid_instance(w.grid)}, 1).bytes);
    }
    keep_store(&w.log, keep);
    world_finish(&w);
}

const fuzz_target store_target = {"store", run_store, make_store_seeds, NULL};

// ---- An import: the pieces of a revision, for a new store ----

static bool run_import(const input *in) {
    world w;
    gsys_error error;
    uint32_t is_complete = false;
    world_start(&w, MEMORY_CAP);
    grid_scene.open(&w);
    uint64_t hash = world_hash(&w);
    for (uint32_t i = 0; i < in->count; i++) {
        byte_buffer piece = wrap_piece(in->pieces[i], "grid.piece");
        gsys_result result =
            validated(&w, gsys_grid_import_revision(w.grid, piece.bytes, piece.size, &is_complete, &error));
        if (result != GSYS_OK) check_refusal(result, &error);
        free(piece.bytes);
    }
    require(world_hash(&w) == hash);
    byte_buffer snapshot = initial_state_of(GRID)->snapshot;
    w.handles = initial_state_of(GRID)->handles;
    if (validated(&w, gsys_grid_load(w.grid, snapshot.bytes, snapshot.size, NULL)) == GSYS_OK)
        exercise(&w, GRID);
    gsys_grid_discard(w.grid); // the store may be full
    if (validated(&w, open_streaming_grid(&w, GSYS_GRID_NEW_WORLD)) != GSYS_OK)
        fail_test(__FILE__, __LINE__, "its own store was refused: %s", w.message);
    world_finish(&w);
    return is_complete;
}

static void make_import_seeds(seed_fn *keep) {
    world w;
    open_world(&w, GRID, FILLED);
    for (uint64_t capacity = 384; capacity <= 1536; capacity *= 4) {
        seed s = {0};
        uint64_t cursor = 0;
        do {
            byte_buffer piece = {malloc(capacity), 0};
            require(piece.bytes);
            assert_ok(gsys_grid_export_revision(w.grid, gsys_grid_revision(w.grid), &cursor, piece.bytes,
                                                capacity, &piece.size, NULL));
            seed_add_sections(&s, piece);
        } while (cursor);
        seed_keep(&s, 0, keep);
    }
    world_finish(&w);
}

const fuzz_target import_target = {"import", run_import, make_import_seeds, NULL};

// ---- Direction tables ----

static void use_table(world *w, const gsys_sort_table *table, byte_buffer from) {
    static const float directions[][3] = {{1, 1, 1}, {-1, 1, -1}, {0, -1, 0}, {1, 0, -1}};
    gsys_sort_list list;
    assert_ok(validated(w, gsys_sort_add_list(w->sort, NULL, &list)));
    for (uint32_t i = 0; i < COUNT_OF(directions); i++) {
        uint32_t count;
        assert_ok(validated(w, gsys_sort_follow_table(w->sort, list, table, directions[i], NULL)));
        const uint32_t *order = gsys_sort_order(w->sort, list, &count);
        require(count == gsys_sort_table_count(table));
        check_permutation(order, count);
    }
    byte_buffer again = {malloc(from.size), from.size};
    assert_ok(gsys_sort_table_save(table, again.bytes, again.size, &again.size));
    require(again.size == from.size && memcmp(again.bytes, from.bytes, from.size) == 0);
    free(again.bytes);
    check_round_trip(w);
}

static bool run_table(const input *in) {
    world w;
    gsys_error error;
    gsys_sort_table *table;
    open_world(&w, SORT, in->options & PORTABLE);
    byte_buffer bytes = wrap_piece(in->pieces[0], "sort-table");
    gsys_result result = validated(&w, gsys_sort_table_load(w.sort, bytes.bytes, bytes.size, &table, &error));
    if (result == GSYS_OK) {
        use_table(&w, table, bytes);
    } else {
        check_refusal(result, &error);
    }
    assert_ok(gsys_sort_table_destroy(table));
    free(bytes.bytes);
    world_finish(&w);
    return result == GSYS_OK;
}

static void make_table_seeds(seed_fn *keep) {
    world w;
    seed few = {0}, many = {0};
    open_world(&w, SORT, 0);
    seed_add_sections(&few, make_table(&w, 8));
    seed_keep(&few, 0, keep);
    seed_add_sections(&many, make_table(&w, 26));
    seed_keep(&many, PORTABLE, keep);
    world_finish(&w);
}

const fuzz_target table_target = {"table", run_table, make_table_seeds, NULL};

// ---- Recordings ----

static bool run_recording(const input *in) {
    world w;
    gsys_error error;
    open_world(&w, BUS, in->options & FILLED);
    byte_buffer recording = wrap_piece(in->pieces[0], "bus-recording");
    uint64_t hash = world_hash(&w);
    gsys_result result = validated(&w, gsys_bus_start_replay(w.bus, recording.bytes, recording.size, &error));
    free(recording.bytes);
    require(world_hash(&w) == hash);
    if (result == GSYS_OK) result = validated(&w, gsys_bus_replay(w.bus, SAVED_AT, NULL, &error));
    if (result == GSYS_OK) result = validated(&w, gsys_bus_replay(w.bus, UINT64_MAX, NULL, &error));
    if (result != GSYS_OK) check_refusal(result, &error);
    if (world_hash(&w) != hash) {
        check_round_trip(&w);
        exercise(&w, BUS);
    }
    world_finish(&w);
    return result == GSYS_OK;
}

static void make_recording_seeds(seed_fn *keep) {
    world w;
    seed s = {0};
    open_world(&w, BUS, 0);
    seed_add_sections(&s, make_recording(&w));
    seed_keep(&s, 0, keep);
    s.bytes[1 + sizeof(uint32_t)] ^= 1; // from another release, whose hashes are not compared
    seed_keep(&s, 0, keep);
    world_finish(&w);
}

const fuzz_target recording_target = {"recording", run_recording, make_recording_seeds, NULL};
