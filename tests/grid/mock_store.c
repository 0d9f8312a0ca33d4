#include "mock_store.h"

static gsys_result read_mock(void *user, uint64_t key, void *out, uint64_t size, gsys_error *error) {
    const mock_store *store = user;
    (void)error;
    if (store->is_unreadable) return GSYS_ERR_IO;
    if (key >= MOCK_MAX_KEYS || !store->records[key]) return GSYS_ERR_NOT_FOUND;
    if (store->sizes[key] != size) return GSYS_ERR_CORRUPT;
    memcpy(out, store->records[key], size);
    return GSYS_OK;
}

void mock_store_delete(mock_store *store, uint64_t key) {
    require(key < MOCK_MAX_KEYS);
    store->record_count -= store->records[key] != NULL;
    free(store->records[key]);
    store->records[key] = NULL;
}

static void put_record(mock_store *store, uint64_t key, const void *bytes, uint64_t size) {
    mock_store_delete(store, key);
    if (size == 0) return;
    store->records[key] = malloc(size);
    require(store->records[key]);
    memcpy(store->records[key], bytes, size);
    store->sizes[key] = size;
    store->record_count++;
}

static gsys_result write_mock(void *user, const gsys_grid_record *records, uint32_t count, const void *bytes,
                              gsys_error *error) {
    mock_store *store = user;
    uint32_t cut = store->is_full ? 0 : store->cut_after;
    store->cut_after = GSYS_NONE;
    store->writes++;
    store->is_unreadable |= store->is_unreadable_after_failure && cut != GSYS_NONE;
    for (uint32_t i = 0, deletions = 0; i < count && i < cut; i++) {
        require(records[i].key < MOCK_MAX_KEYS && (records[i].size || store->records[records[i].key]));
        put_record(store, records[i].key, (const char *)bytes + records[i].offset, records[i].size);
        deletions += records[i].size == 0;
        if (deletions > store->max_deletions) store->max_deletions = deletions;
        if (store->after_record) store->after_record(store);
    }
    memcpy(error->message, "the disk is full", sizeof "the disk is full");
    return cut == GSYS_NONE ? GSYS_OK : GSYS_ERR_IO;
}

mock_store *mock_store_create(const mock_store *original) {
    mock_store *store = calloc(1, sizeof *store);
    require(store);
    store->calls = (gsys_grid_store){sizeof store->calls, 0, read_mock, write_mock, store};
    store->cut_after = GSYS_NONE;
    for (uint32_t key = 0; original && key < MOCK_MAX_KEYS; key++) {
        if (original->records[key]) put_record(store, key, original->records[key], original->sizes[key]);
    }
    return store;
}

void mock_store_destroy(mock_store *store) {
    for (uint32_t key = 0; store && key < MOCK_MAX_KEYS; key++) free(store->records[key]);
    free(store);
}

static void submit_mock(void *user, gsys_grid_task_fn *task, void *context) {
    mock_runner *runner = user;
    require(!runner->task);
    runner->task = task;
    runner->context = context;
}

void mock_runner_run(mock_runner *runner) {
    if (runner->task) runner->task(runner->context);
    runner->task = NULL;
}

static uint32_t complete_mock(void *user, uint32_t wait) {
    mock_runner *runner = user;
    if (wait) mock_runner_run(runner);
    return !runner->task;
}

void mock_runner_start(mock_runner *runner) {
    *runner = (mock_runner){.calls = {sizeof runner->calls, 0, submit_mock, complete_mock, runner}};
}

const gsys_grid_reader *reader_of(const gsys_grid *grid, uint32_t layer) {
    const gsys_grid_reader *reader = NULL;
    for (uint32_t type = 0; type <= GSYS_GRID_F32 && !reader; type++)
        gsys_grid_get_reader(grid, layer, type, &reader);
    require(reader);
    return reader;
}

double value_by_reader(const gsys_grid_reader *reader, int32_t x, int32_t y) {
    return (double)gsys_grid_read_u8(reader, x, y) + gsys_grid_read_i8(reader, x, y) +
           gsys_grid_read_u16(reader, x, y) + gsys_grid_read_i16(reader, x, y) +
           gsys_grid_read_u32(reader, x, y) + gsys_grid_read_i32(reader, x, y) +
           (double)gsys_grid_read_f32(reader, x, y);
}

int64_t cell_value(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y) {
    int64_t value;
    assert_ok(gsys_grid_get(grid, layer, x, y, &value));
    require(value_by_reader(reader_of(grid, layer), x, y) == (double)value);
    return value;
}

gsys_grid_status grid_status_of(const gsys_grid *grid) {
    gsys_grid_status status = {.size = sizeof status};
    assert_ok(gsys_grid_info(grid, &status));
    return status;
}

uint32_t count_events(const gsys_grid *grid, uint32_t kind) {
    gsys_span events;
    uint32_t count = 0;
    assert_ok(gsys_grid_events(grid, &events));
    for (uint32_t i = 0; i < events.count; i++)
        count += GSYS_SPAN_AT(gsys_grid_event, events, i)->kind == kind;
    return count;
}
