// The fuzz targets for binary data: snapshots, parcels, a grid's store and its imports, direction tables and
// recordings.
#include "fuzz.h"

// The bits of the options.
enum {
    SCENE_MASK = 15,
    LENIENT = 16,
    FILLED = 32,   // the instances start with state, which a refusal must not change
    PORTABLE = 64, // no SIMD; and the state is also saved straight after the load
    WHOLE = 128    // the first piece is the whole snapshot, with its header and its sections' lengths
};

// A scene just after it is filled.
typedef struct initial_state {
    byte_buffer snapshot;
    kept_handles handles;
    record_log log;
} initial_state;

static const initial_state *initial_state_of(uint32_t scene_number) {
    static initial_state states[SCENES];
    initial_state *state = &states[scene_number];
    if (state->snapshot.bytes) return state;
    test_world world;
    world_start(&world, MEMORY_CAP);
    scenes[scene_number]->open(&world);
    scenes[scene_number]->fill(&world);
    state->snapshot = save_parts(world.parts, world.part_count);
    state->handles = world.handles;
    memcpy(&state->log, &world.log, offsetof(record_log, bytes) + world.log.size);
    world_finish(&world);
    return state;
}

static void open_world(test_world *world, uint32_t scene_number, uint32_t options) {
    const initial_state *from = initial_state_of(scene_number);
    world_start(world, MEMORY_CAP);
    world->host.flags = options & PORTABLE ? GSYS_HOST_PORTABLE : 0;
    world->handles = from->handles;
    memcpy(&world->log, &from->log, offsetof(record_log, bytes) + from->log.size);
    scenes[scene_number]->open(world);
    if (!(options & FILLED)) return;
    assert_ok(validated(world, gsys_snapshot_load(world->parts, world->part_count, from->snapshot.bytes,
                                                  from->snapshot.size, NULL, NULL)));
}

static byte_buffer wrap_piece(byte_buffer piece, const char *kind) {
    section only_section = section_of(piece, kind, "");
    return wrap_sections(&only_section, 1);
}

// ---- Snapshots ----
//
// There is a piece for each of the scene's parts. Where one is missing, the scene's own section is used.

static void read_dropped(void *user, const char *part, const char *kind, const char *name) {
    world_collect(user, strlen(part) + strlen(kind) + strlen(name));
}

static byte_buffer snapshot_of(const fuzz_input *input, uint32_t scene_number) {
    if (input->options & WHOLE) {
        byte_buffer whole = {malloc(input->pieces[0].size + 1), input->pieces[0].size};
        require(whole.bytes);
        memcpy(whole.bytes, input->pieces[0].bytes, whole.size);
        repair_envelope(whole);
        return whole;
    }
    section sections[MAX_PIECES];
    uint32_t count = list_sections(initial_state_of(scene_number)->snapshot, sections, MAX_PIECES);
    for (uint32_t i = 0; i < count && i < input->count; i++)
        sections[i] = section_of(input->pieces[i], sections[i].kind, sections[i].name);
    return wrap_sections(sections, count);
}

// A checkpoint taken straight after a load must undo all that follows.
static void exercise_and_roll_back(test_world *world, uint32_t scene_number) {
    gsys_checkpoint *checkpoint;
    uint64_t hash = world_hash(world);
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    gsys_result result = validated(world, gsys_checkpoint_take(checkpoint, world->parts, world->part_count));
    exercise(world, scene_number);
    if (result == GSYS_OK && validated(world, gsys_checkpoint_restore(checkpoint)) == GSYS_OK)
        require(world_hash(world) == hash);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

static bool run_snapshot(const fuzz_input *input) {
    test_world world;
    gsys_error error;
    uint32_t scene_number = (input->options & SCENE_MASK) % SCENES;
    open_world(&world, scene_number, input->options);
    byte_buffer snapshot = snapshot_of(input, scene_number);
    gsys_load_desc desc = {sizeof desc, input->options & LENIENT ? GSYS_LOAD_LENIENT : 0, "save",
                           read_dropped, &world};
    uint64_t hash = world_hash(&world);
    gsys_result result = validated(&world, gsys_snapshot_load(world.parts, world.part_count, snapshot.bytes,
                                                              snapshot.size, &desc, &error));
    free(snapshot.bytes);
    if (result != GSYS_OK) {
        check_refusal(result, &error);
        require(world_hash(&world) == hash);
    } else {
        if (input->options & PORTABLE) check_round_trip(&world);
        if (input->options & FILLED) {
            exercise_and_roll_back(&world, scene_number);
        } else {
            exercise(&world, scene_number);
        }
        check_round_trip(&world);
    }
    world_finish(&world);
    return result == GSYS_OK;
}

static void make_snapshot_seeds(seed_fn *emit) {
    static void (*const interruptions[SCENES])(test_world *) = {
        [GRID] = interrupt_grid, [TRIGGER] = interrupt_trigger, [ENCOUNTER] = interrupt_encounter};
    for (uint32_t i = 0; i < SCENES; i++) {
        test_world world;
        fuzz_seed fresh = {0}, filled = {0}, later = {0}, whole = {0};
        open_world(&world, i, 0);
        seed_add_sections(&fresh, save_parts(world.parts, world.part_count));
        seed_emit(&fresh, i | FILLED, emit);
        world_finish(&world);

        open_world(&world, i, FILLED);
        seed_add_sections(&filled, save_parts(world.parts, world.part_count));
        seed_emit(&filled, i, emit);
        seed_emit(&filled, i | LENIENT | FILLED | PORTABLE, emit);
        if (interruptions[i]) {
            interruptions[i](&world);
        } else {
            exercise(&world, i);
        }
        seed_add_sections(&later, save_parts(world.parts, world.part_count));
        seed_emit(&later, i | LENIENT, emit);
        seed_emit(&later, i | PORTABLE, emit);
        world_finish(&world);

        seed_add(&whole, initial_state_of(i)->snapshot.bytes, initial_state_of(i)->snapshot.size);
        if (i == BLOB || i == TRIGGER) seed_emit(&whole, i | WHOLE, emit);
    }
}

const fuzz_target snapshot_target = {"snapshot", run_snapshot, make_snapshot_seeds, NULL};

// ---- Parcels ----

static void read_reference(void *user, const gsys_reference *reference) {
    require(reference->item < ENTITY_COUNT);
    world_collect(user, strlen(reference->kind) + strlen(reference->name));
}

// Imported entities must export again, and that parcel must import into another world.
static void export_and_import_again(test_world *world, uint32_t scene_number, const uint64_t *imported,
                                    uint32_t total) {
    uint64_t handles[ENTITY_COUNT];
    uint32_t count = 0;
    for (uint32_t i = 0; i < total; i++) {
        if (imported[i]) handles[count++] = imported[i];
    }
    test_world other;
    gsys_error error;
    byte_buffer parcel = export_parcel(world, scene_number, handles, count);
    open_world(&other, scene_number, 0);
    gsys_result result = import_parcel(&other, scene_number, parcel, NULL, handles, &total, &error);
    if (validated(&other, result) != GSYS_OK)
        fail_test(__FILE__, __LINE__, "its own parcel was refused: %s", error.message);
    require(total == count);
    world_finish(&other);
    free(parcel.bytes);
}

static bool run_parcel(const fuzz_input *input) {
    static const char *const kinds[] = {"index.parcel", "sleep.parcel", "utility.parcel", "fsm.parcel"};
    test_world world;
    gsys_error error;
    uint64_t imported[ENTITY_COUNT];
    uint32_t scene_number = INDEX + input->options % COUNT_OF(kinds), total;
    open_world(&world, scene_number, input->options);
    byte_buffer parcel = wrap_piece(input->pieces[0], kinds[scene_number - INDEX]);
    gsys_import_desc desc = {sizeof desc, input->options & LENIENT ? GSYS_LOAD_LENIENT : 0,
                             .left_behind = read_reference, .user = &world};
    uint64_t hash = world_hash(&world);
    gsys_result result =
        validated(&world, import_parcel(&world, scene_number, parcel, &desc, imported, &total, &error));
    free(parcel.bytes);
    if (result != GSYS_OK) {
        check_refusal(result, &error);
        require(world_hash(&world) == hash);
    } else {
        memcpy(entity_handles_of(&world, scene_number), imported, total * sizeof *imported);
        if (input->options & PORTABLE) check_round_trip(&world);
        export_and_import_again(&world, scene_number, imported, total);
        exercise(&world, scene_number);
        check_round_trip(&world);
    }
    world_finish(&world);
    return result == GSYS_OK;
}

static void make_parcel_seeds(seed_fn *emit) {
    for (uint32_t i = INDEX; i <= FSM; i++) {
        test_world world;
        fuzz_seed all_entities = {0}, some_entities = {0}, single_entity = {0};
        open_world(&world, i, FILLED);
        seed_add_sections(&all_entities,
                          export_parcel(&world, i, entity_handles_of(&world, i), ENTITY_COUNT - 1));
        seed_emit(&all_entities, i - INDEX, emit);
        seed_emit(&all_entities, (i - INDEX) | LENIENT | FILLED, emit);
        seed_add_sections(&some_entities, export_parcel(&world, i, entity_handles_of(&world, i) + 2, 4));
        seed_emit(&some_entities, (i - INDEX) | LENIENT | FILLED | PORTABLE, emit);
        seed_add_sections(&single_entity, export_parcel(&world, i, entity_handles_of(&world, i) + 1, 1));
        seed_emit(&single_entity, (i - INDEX) | LENIENT, emit);
        world_finish(&world);
    }
}

const fuzz_target parcel_target = {"parcel", run_parcel, make_parcel_seeds, NULL};

// ---- A grid's store: piece n is the record under key n ----
//
// Bit n of the options says that record n + 2 is a log, and not a chunk. A link holds its record's u64 key,
// u64 checksum and u32 size. If it has the marker FILL_BOTH instead of a checksum, the checksum and the size
// are filled in. With FILL_CHECKSUM, the size stays as it is.

#define FILL_BOTH "<-link->"
#define FILL_CHECKSUM "<-size->"
#define OBSTACLES "\0\0\0\x80\0\0\0\x80" // the chunk coordinates that begin the obstacles' record

enum {
    CHECKSUM_SIZE = 8,
    LINK_CHECKSUM_OFFSET = 8,
    LINK_SIZE_OFFSET = 16,
    LINK_SIZE = 20
};

static void fill_links(const record_log *log, byte_buffer piece) {
    for (uint8_t *cursor = piece.bytes; cursor + LINK_SIZE <= piece.bytes + piece.size; cursor++) {
        const uint8_t *marker = cursor + LINK_CHECKSUM_OFFSET;
        if (marker[0] != '<') continue;
        bool fills_size = memcmp(marker, FILL_BOTH, CHECKSUM_SIZE) == 0;
        if (!fills_size && memcmp(marker, FILL_CHECKSUM, CHECKSUM_SIZE) != 0) continue;
        uint64_t key, size;
        memcpy(&key, cursor, sizeof key);
        const uint8_t *record = log_find(log, key, &size);
        if (!record || size < CHECKSUM_SIZE) continue;
        if (fills_size) memcpy(cursor + LINK_SIZE_OFFSET, &size, sizeof(uint32_t));
        memcpy(cursor + LINK_CHECKSUM_OFFSET, record + size - CHECKSUM_SIZE, CHECKSUM_SIZE);
    }
}

static void store_pieces(record_log *log, const fuzz_input *input) {
    for (uint32_t i = 1; i <= input->count; i++) {
        uint32_t key = i % input->count; // the head last
        byte_buffer piece = input->pieces[key];
        if (key == 1 || piece.size == 0) {
            log_append(log, key, piece.bytes, piece.size);
            continue;
        }
        fill_links(log, piece);
        bool is_log = key > 1 && input->options >> (key - 2) & 1;
        const char *kind = is_log ? "grid.log" : "grid.chunk";
        section only_section = section_of(piece, key == 0 ? "grid.head" : kind, "");
        if (only_section.size >= 8 && memcmp(only_section.bytes, OBSTACLES, 8) == 0)
            only_section.name = "obstacles";
        byte_buffer record = wrap_sections(&only_section, 1);
        log_append(log, key, record.bytes, record.size);
        free(record.bytes);
    }
}

static bool use_store(test_world *world) {
    gsys_error error;
    uint64_t revisions[4];
    uint32_t count;
    gsys_result fetched =
        validated(world, gsys_grid_fetch(world->grid, &(gsys_grid_rect){-4, 0, 3, 3}, &error));
    if (fetched != GSYS_OK) check_refusal(fetched, &error);
    world_add_part(world, "grid", gsys_grid_instance(world->grid));
    validated(world, gsys_grid_add_focus(world->grid, 0, 0, 2, &world->handles.focus));
    validated(world, gsys_grid_set(world->grid, SOIL, 0, 0, 7));
    exercise(world, GRID);
    assert_ok(gsys_grid_list_revisions(world->grid, revisions, COUNT_OF(revisions), &count));
    validated(world, gsys_grid_release_revisions(world->grid, revisions, count > 1, NULL));
    check_round_trip(world);

    // The store that the grid has written must open again.
    gsys_grid_destroy(world->grid); // the store may be full
    if (validated(world, open_streaming_grid(world, 0)) != GSYS_OK)
        fail_test(__FILE__, __LINE__, "its own store was refused: %s", world->message);
    return fetched == GSYS_OK;
}

static bool run_store(const fuzz_input *input) {
    test_world world;
    world_start(&world, MEMORY_CAP);
    store_pieces(&world.log, input);
    gsys_result result =
        validated(&world, open_streaming_grid(&world, input->count % 2 ? GSYS_GRID_DROP_UNKNOWN_LAYERS : 0));
    require(result == GSYS_OK || world.message[0]);
    bool is_accepted = result == GSYS_OK && use_store(&world);
    world_finish(&world);
    return is_accepted;
}

static void emit_store_seed(const record_log *log, seed_fn *emit) {
    fuzz_seed seed = {0};
    uint64_t size, checksums[MAX_PIECES] = {0};
    uint32_t options = 0;
    for (uint32_t key = 0; key < MAX_PIECES; key++) {
        const uint8_t *record = log_find(log, key, &size);
        if (!record || key == 1) {
            seed_add(&seed, "GSYS", key == 1 ? 4 : 0);
            continue;
        }
        byte_buffer copy = {malloc(size), size};
        require(copy.bytes);
        memcpy(copy.bytes, record, size);
        memcpy(&checksums[key], record + size - CHECKSUM_SIZE, CHECKSUM_SIZE);
        section only_section;
        list_sections(copy, &only_section, 1);
        if (key > 1 && strcmp(only_section.kind, "grid.log") == 0) options |= 1u << (key - 2);
        seed_add_sections(&seed, copy);
    }
    for (uint32_t key = 2; key < MAX_PIECES; key++) {
        for (uint8_t *cursor = seed.bytes; checksums[key] && cursor < seed.bytes + seed.size; cursor++) {
            if (memcmp(cursor, &checksums[key], CHECKSUM_SIZE) == 0) memcpy(cursor, FILL_BOTH, CHECKSUM_SIZE);
        }
    }
    seed_emit(&seed, options, emit);
}

static void make_store_seeds(seed_fn *emit) {
    test_world world;
    open_world(&world, GRID, FILLED);
    emit_store_seed(&world.log, emit);
    assert_ok(gsys_grid_release_revisions(world.grid, NULL, 0, NULL));
    emit_store_seed(&world.log, emit);
    world_finish(&world);

    // With obstacles, a mark and a previous flush.
    world_start(&world, MEMORY_CAP);
    grid_scene.open(&world);
    for (int32_t top = 1; top <= 2; top++) {
        assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{0, 0, 1, 1}, top, 0, 7}, NULL));
        assert_ok(gsys_grid_destroy(world.grid));
        assert_ok(open_streaming_grid(&world, 0));
        free(save_parts(&(gsys_part){NULL, gsys_grid_instance(world.grid)}, 1).bytes);
    }
    emit_store_seed(&world.log, emit);
    world_finish(&world);
}

const fuzz_target store_target = {"store", run_store, make_store_seeds, NULL};

// ---- An import: the pieces of a revision, for a new store ----

static bool run_import(const fuzz_input *input) {
    test_world world;
    gsys_error error;
    uint32_t is_complete = false;
    world_start(&world, MEMORY_CAP);
    grid_scene.open(&world);
    uint64_t hash = world_hash(&world);
    for (uint32_t i = 0; i < input->count; i++) {
        byte_buffer piece = wrap_piece(input->pieces[i], "grid.piece");
        gsys_result result = validated(
            &world, gsys_grid_import_revision(world.grid, piece.bytes, piece.size, &is_complete, &error));
        if (result != GSYS_OK) check_refusal(result, &error);
        free(piece.bytes);
    }
    require(world_hash(&world) == hash);
    byte_buffer snapshot = initial_state_of(GRID)->snapshot;
    world.handles = initial_state_of(GRID)->handles;
    if (validated(&world, gsys_grid_load(world.grid, snapshot.bytes, snapshot.size, NULL)) == GSYS_OK)
        exercise(&world, GRID);
    gsys_grid_discard(world.grid); // the store may be full
    if (validated(&world, open_streaming_grid(&world, GSYS_GRID_NEW_WORLD)) != GSYS_OK)
        fail_test(__FILE__, __LINE__, "its own store was refused: %s", world.message);
    world_finish(&world);
    return is_complete;
}

static void make_import_seeds(seed_fn *emit) {
    test_world world;
    open_world(&world, GRID, FILLED);
    for (uint64_t capacity = 384; capacity <= 1536; capacity *= 4) {
        fuzz_seed seed = {0};
        uint64_t cursor = 0;
        do {
            byte_buffer piece = {malloc(capacity), 0};
            require(piece.bytes);
            assert_ok(gsys_grid_export_revision(world.grid, gsys_grid_revision(world.grid), &cursor,
                                                piece.bytes, capacity, &piece.size, NULL));
            seed_add_sections(&seed, piece);
        } while (cursor);
        seed_emit(&seed, 0, emit);
    }
    world_finish(&world);
}

const fuzz_target import_target = {"import", run_import, make_import_seeds, NULL};

// ---- Direction tables ----

static void use_table(test_world *world, const gsys_sort_table *table, byte_buffer from) {
    static const float directions[][3] = {{1, 1, 1}, {-1, 1, -1}, {0, -1, 0}, {1, 0, -1}};
    gsys_sort_list list;
    assert_ok(validated(world, gsys_sort_add_list(world->sort, NULL, &list)));
    for (uint32_t i = 0; i < COUNT_OF(directions); i++) {
        uint32_t count;
        assert_ok(validated(world, gsys_sort_follow_table(world->sort, list, table, directions[i], NULL)));
        const uint32_t *order = gsys_sort_order(world->sort, list, &count);
        require(count == gsys_sort_table_count(table));
        check_permutation(order, count);
    }
    byte_buffer again = {malloc(from.size), from.size};
    assert_ok(gsys_sort_table_save(table, again.bytes, again.size, &again.size));
    require(again.size == from.size && memcmp(again.bytes, from.bytes, from.size) == 0);
    free(again.bytes);
    check_round_trip(world);
}

static bool run_table(const fuzz_input *input) {
    test_world world;
    gsys_error error;
    gsys_sort_table *table;
    open_world(&world, SORT, input->options & PORTABLE);
    byte_buffer bytes = wrap_piece(input->pieces[0], "sort-table");
    gsys_result result =
        validated(&world, gsys_sort_table_load(world.sort, bytes.bytes, bytes.size, &table, &error));
    if (result == GSYS_OK) {
        use_table(&world, table, bytes);
    } else {
        check_refusal(result, &error);
    }
    assert_ok(gsys_sort_table_destroy(table));
    free(bytes.bytes);
    world_finish(&world);
    return result == GSYS_OK;
}

static void make_table_seeds(seed_fn *emit) {
    test_world world;
    fuzz_seed small_table = {0}, large_table = {0};
    open_world(&world, SORT, 0);
    seed_add_sections(&small_table, make_table(&world, 8));
    seed_emit(&small_table, 0, emit);
    seed_add_sections(&large_table, make_table(&world, 26));
    seed_emit(&large_table, PORTABLE, emit);
    world_finish(&world);
}

const fuzz_target table_target = {"table", run_table, make_table_seeds, NULL};

// ---- Recordings ----

static bool run_recording(const fuzz_input *input) {
    test_world world;
    gsys_error error;
    open_world(&world, BUS, input->options & FILLED);
    byte_buffer recording = wrap_piece(input->pieces[0], "bus-recording");
    uint64_t hash = world_hash(&world);
    gsys_result result =
        validated(&world, gsys_bus_start_replay(world.bus, recording.bytes, recording.size, &error));
    free(recording.bytes);
    require(world_hash(&world) == hash);
    if (result == GSYS_OK) result = validated(&world, gsys_bus_replay(world.bus, SAVED_AT, NULL, &error));
    if (result == GSYS_OK) result = validated(&world, gsys_bus_replay(world.bus, UINT64_MAX, NULL, &error));
    if (result != GSYS_OK) check_refusal(result, &error);
    if (world_hash(&world) != hash) {
        check_round_trip(&world);
        exercise(&world, BUS);
    }
    world_finish(&world);
    return result == GSYS_OK;
}

static void make_recording_seeds(seed_fn *emit) {
    test_world world;
    fuzz_seed seed = {0};
    open_world(&world, BUS, 0);
    seed_add_sections(&seed, make_recording(&world));
    seed_emit(&seed, 0, emit);
    seed.bytes[1 + sizeof(uint32_t)] ^= 1; // from another release, whose hashes are not compared
    seed_emit(&seed, 0, emit);
    world_finish(&world);
}

const fuzz_target recording_target = {"recording", run_recording, make_recording_seeds, NULL};
