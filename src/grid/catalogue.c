// The catalogue of a store. catalogue.h gives the layout.
//
// The catalogue in memory changes only by reading a log: at opening, and after each write the log just
// written.
#include "catalogue.h"

#define HEAD_KIND "grid.head"
#define LOG_KIND "grid.log"
#define CATALOGUE_VERSION 1

#define MARK_KEY 1
#define FIRST_KEY 2

enum {
    MARK_SIZE = 4,
    LINK_SIZE = 20,
    REVISION_SIZE = 16,
    VERSION_SIZE = 12 + LINK_SIZE,
    WRAPPING_ROOM = 128 // enough for a head, or for a log without its revisions
};

static void write_link(gsys_writer *writer, grid_link link) {
    gsys_write_u64(writer, link.key);
    gsys_write_u64(writer, link.checksum);
    gsys_write_u32(writer, link.size);
}

// A link to a record that was written before the one under key `before`.
static grid_link read_link(gsys_reader *reader, uint64_t before) {
    grid_link link;
    link.key = gsys_read_u64(reader);
    link.checksum = gsys_read_u64(reader);
    link.size = gsys_read_u32(reader);
    bool sized = link.size >= sizeof link.checksum && link.size <= GRID_MAX_RECORD;
    gsys_read_check(reader, link.key < before && (link.key == 0 || sized), "link");
    return link;
}

static gsys_result open_record(const uint8_t *bytes, uint64_t size, const char *kind, gsys_reader *reader,
                               gsys_error *error) {
    gsys_envelope envelope;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, "the store's catalogue", NULL, error));
    gsys_result result = gsys_envelope_find(&envelope, kind, "", CATALOGUE_VERSION, reader);
    return result == GSYS_ERR_NOT_FOUND ? gsys_fail(error, GSYS_ERR_CORRUPT, "the store is not a grid's")
                                        : result;
}

static uint64_t write_head(grid_head head, uint8_t *out) {
    gsys_writer writer = gsys_writer_to(out, WRAPPING_ROOM);
    gsys_envelope_begin(&writer, 1);
    uint64_t begun = gsys_section_begin(&writer, HEAD_KIND, "", CATALOGUE_VERSION);
    gsys_write_u64(&writer, head.next_key);
    gsys_write_u64(&writer, head.flushed);
    gsys_write_u32(&writer, head.edge);
    write_link(&writer, head.last_log);
    gsys_section_end(&writer, begun);
    gsys_envelope_end(&writer, &begun);
    return writer.size;
}

// ---- Calling the store ----

static void clear_error(gsys_error *error) {
    error->source[0] = error->message[0] = 0;
}

// Makes a whole error of what a store said, if anything.
static gsys_result adopt_error(gsys_result result, const char *failure, gsys_error *error) {
    if (result == GSYS_OK) return result;
    gsys_error said = *error;
    said.source[sizeof said.source - 1] = said.message[sizeof said.message - 1] = 0;
    if (result > 0) result = GSYS_ERR_IO;
    return gsys_fail_at(error, result, said.source, 0, 0, "%s: %s", failure,
                        said.message[0] ? said.message : gsys_result_text(result));
}

static gsys_result read_key(const gsys_grid_store *store, uint64_t key, uint8_t *out, uint64_t size,
                            gsys_error *error) {
    clear_error(error);
    return adopt_error(store->read(store->user, key, out, size, error), "the store could not be read", error);
}

gsys_result gsys_grid_read_link(const gsys_grid_store *store, grid_link link, uint8_t *out,
                                gsys_error *error) {
    gsys_result result = read_key(store, link.key, out, link.size, error);
    bool is_lost = result == GSYS_ERR_NOT_FOUND;
    if (!is_lost && (result != GSYS_OK || grid_checksum_of(out, link.size) == link.checksum)) return result;
    return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: record %llu is %s",
                     (unsigned long long)link.key, is_lost ? "missing" : "not the one that was written");
}

// A store without a head is new, unless it has the mark.
static gsys_result check_store_is_new(const gsys_grid_store *store, gsys_error *error) {
    uint8_t mark[MARK_SIZE];
    gsys_result result = read_key(store, MARK_KEY, mark, sizeof mark, error);
    if (result == GSYS_OK)
        return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: its head is missing");
    return result == GSYS_ERR_NOT_FOUND ? GSYS_OK : result;
}

GSYS_COLD gsys_result gsys_grid_read_head(const gsys_grid_store *store, grid_head *head, gsys_error *error) {
    uint8_t bytes[WRAPPING_ROOM];
    gsys_reader reader;
    *head = (grid_head){.next_key = FIRST_KEY};
    uint64_t size = write_head(*head, bytes);
    gsys_result result = read_key(store, GSYS_GRID_HEAD_KEY, bytes, size, error);
    if (result != GSYS_OK) return result == GSYS_ERR_NOT_FOUND ? check_store_is_new(store, error) : result;
    GSYS_TRY(open_record(bytes, size, HEAD_KIND, &reader, error));
    head->next_key = gsys_read_u64(&reader);
    head->flushed = gsys_read_u64(&reader);
    head->edge = gsys_read_u32(&reader);
    head->last_log = read_link(&reader, head->next_key);
    gsys_read_check(&reader, head->next_key >= FIRST_KEY && head->next_key < INT64_MAX / 2, "key");
    return gsys_section_close(&reader);
}

gsys_result gsys_grid_write_batch(const gsys_grid_store *store, const grid_batch *batch, gsys_error *error) {
    clear_error(error);
    gsys_result result =
        store->write(store->user, batch->records.data, batch->records.count, batch->bytes.data, error);
    return adopt_error(result, "the store could not be written", error);
}

// ---- Reading logs ----

static gsys_result make_room(gsys_env *env, grid_catalogue *catalogue, uint32_t revisions,
                             uint32_t versions) {
    GSYS_TRY(gsys_array_room(env, &catalogue->revisions, revisions));
    GSYS_TRY(gsys_array_room(env, &catalogue->versions, versions));
    GSYS_TRY(gsys_array_room(env, &catalogue->logs, 1));
    GSYS_TRY(gsys_map_room(env, &catalogue->by_id, revisions));
    return gsys_map_room(env, &catalogue->newest, versions);
}

static void read_revision(grid_catalogue *catalogue, uint64_t log_key, uint32_t *versions_left,
                          gsys_reader *reader) {
    uint32_t place = catalogue->revisions.count;
    grid_revision revision = {.id = gsys_read_u64(reader)};
    revision.parent = gsys_read_u32(reader);
    uint32_t count = gsys_read_u32(reader);
    bool is_new = revision.id == 0 || !grid_catalogue_has(catalogue, revision.id);
    bool descends = revision.parent < place || revision.parent == GSYS_NONE;
    if (!gsys_read_check(reader, is_new && descends && count <= *versions_left, "revision")) return;
    *versions_left -= count;
    gsys_array_push(&catalogue->revisions, revision);
    if (revision.id) gsys_map_put(&catalogue->by_id, revision.id, place);
    for (uint32_t i = 0; i < count; i++) {
        grid_version version = {.chunk = gsys_read_u64(reader), .revision = place};
        version.link = read_link(reader, log_key);
        version.data_size = gsys_read_u32(reader);
        version.older = gsys_map_get(&catalogue->newest, version.chunk);
        gsys_read_check(reader,
                        version.link.key >= FIRST_KEY && version.link.size <= GRID_MAX_CHUNK_RECORD &&
                            version.data_size < version.link.size,
                        "link");
        gsys_map_put(&catalogue->newest, version.chunk, catalogue->versions.count);
        gsys_array_push(&catalogue->versions, version);
    }
}

static gsys_result read_log(gsys_env *env, grid_catalogue *catalogue, grid_link log, const uint8_t *bytes,
                            gsys_error *error) {
    gsys_reader reader;
    GSYS_TRY(open_record(bytes, log.size, LOG_KIND, &reader, error));
    read_link(&reader, log.key);
    uint32_t revisions = gsys_read_count(&reader, REVISION_SIZE),
             versions = gsys_read_count(&reader, VERSION_SIZE);
    GSYS_TRY(gsys_read_try(&reader, make_room(env, catalogue, revisions, versions)));
    for (uint32_t i = 0; i < revisions; i++) read_revision(catalogue, log.key, &versions, &reader);
    gsys_array_push(&catalogue->logs, log.key);
    return gsys_section_close(&reader);
}

// The chain runs backwards, so the logs are gathered first: the last at the start of `bytes`.
typedef struct log_chain {
    GSYS_ARRAY(grid_link) links;
    gsys_bytes bytes;
} log_chain;

static gsys_result read_chain(gsys_env *env, grid_catalogue *catalogue, const gsys_grid_store *store,
                              log_chain *chain, gsys_error *error) {
    for (grid_link link = catalogue->head.last_log; link.key;) {
        gsys_reader reader;
        // Each revision and version in a log has used up a key before the log's own.
        if (link.size > WRAPPING_ROOM + GSYS_MIN(link.key, GRID_MAX_RECORD) * VERSION_SIZE)
            return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: a log cannot be so large");
        GSYS_TRY(gsys_fail_plain(error, gsys_array_room(env, &chain->links, 1)));
        GSYS_TRY(gsys_fail_plain(error, gsys_array_room(env, &chain->bytes, link.size)));
        uint8_t *bytes = chain->bytes.data + chain->bytes.count;
        GSYS_TRY(gsys_grid_read_link(store, link, bytes, error));
        GSYS_TRY(open_record(bytes, link.size, LOG_KIND, &reader, error));
        gsys_array_push(&chain->links, link);
        chain->bytes.count += link.size;
        link = read_link(&reader, link.key);
        GSYS_TRY(reader.result);
    }
    while (chain->links.count) {
        grid_link link = chain->links.data[--chain->links.count];
        chain->bytes.count -= link.size;
        GSYS_TRY(read_log(env, catalogue, link, chain->bytes.data + chain->bytes.count, error));
    }
    if (grid_catalogue_has(catalogue, catalogue->head.flushed)) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: its last flush is missing");
}

GSYS_COLD gsys_result gsys_grid_catalogue_open(gsys_env *env, grid_catalogue *catalogue,
                                               const gsys_grid_store *store, gsys_error *error) {
    log_chain chain = {0};
    *catalogue = (grid_catalogue){.viewed = GSYS_NONE};
    GSYS_TRY(gsys_grid_read_head(store, &catalogue->head, error));
    gsys_result result = read_chain(env, catalogue, store, &chain, error);
    gsys_array_free(env, &chain.links);
    gsys_array_free(env, &chain.bytes);
    return result;
}

GSYS_COLD void gsys_grid_catalogue_free(gsys_env *env, grid_catalogue *catalogue) {
    gsys_array_free(env, &catalogue->revisions);
    gsys_array_free(env, &catalogue->versions);
    gsys_array_free(env, &catalogue->logs);
    gsys_walk_free(env, gsys_map_walk, &catalogue->by_id);
    gsys_walk_free(env, gsys_map_walk, &catalogue->newest);
}

GSYS_COLD void gsys_grid_catalogue_accept(gsys_env *env, grid_catalogue *catalogue, const grid_batch *batch) {
    if (batch->has_log)
        read_log(env, catalogue, batch->head.last_log, batch->bytes.data + batch->log_offset, NULL);
    catalogue->head = batch->head;
}

// ---- Finding versions ----

// Costs the distance through the tree from the revision viewed before.
static void view_revision(grid_catalogue *catalogue, uint32_t place) {
    grid_revision *revisions = catalogue->revisions.data;
    uint32_t shared = place;
    for (; shared != GSYS_NONE && !revisions[shared].in_view; shared = revisions[shared].parent)
        revisions[shared].in_view = true;
    for (uint32_t old = catalogue->viewed; old != shared; old = revisions[old].parent)
        revisions[old].in_view = false;
    catalogue->viewed = place;
}

static uint32_t find_in_view(const grid_catalogue *catalogue, uint64_t chunk) {
    const grid_version *versions = catalogue->versions.data;
    uint32_t found = gsys_map_get(&catalogue->newest, chunk);
    while (found != GSYS_NONE && !catalogue->revisions.data[versions[found].revision].in_view)
        found = versions[found].older;
    return found;
}

const grid_version *gsys_grid_catalogue_find(grid_catalogue *catalogue, uint64_t revision, uint64_t chunk) {
    view_revision(catalogue, gsys_map_get(&catalogue->by_id, revision));
    uint32_t found = find_in_view(catalogue, chunk);
    return found == GSYS_NONE ? NULL : &catalogue->versions.data[found];
}

// ---- Writing batches ----

static void add_record(grid_batch *batch, uint64_t key, uint64_t offset, uint64_t size) {
    gsys_array_push(&batch->records, (gsys_grid_record){key, offset, size});
}

// Makes room for a log, a head, the mark and `records` more.
static gsys_result reserve_batch(gsys_env *env, grid_batch *batch, uint64_t revisions, uint64_t versions,
                                 uint64_t records) {
    uint64_t log_size = WRAPPING_ROOM + revisions * REVISION_SIZE + versions * VERSION_SIZE;
    if (log_size > GRID_MAX_RECORD) return GSYS_ERR_LIMIT;
    batch->records.count = 0;
    batch->has_log = false;
    GSYS_TRY(gsys_array_reserve(env, &batch->records, records + 3));
    return gsys_array_room(env, &batch->bytes, log_size + WRAPPING_ROOM);
}

static uint64_t begin_log(grid_batch *batch, gsys_writer *writer, grid_link before, uint32_t revisions,
                          uint32_t versions) {
    *writer =
        gsys_writer_to(batch->bytes.data + batch->bytes.count, batch->bytes.capacity - batch->bytes.count);
    gsys_envelope_begin(writer, 1);
    uint64_t begun = gsys_section_begin(writer, LOG_KIND, "", CATALOGUE_VERSION);
    write_link(writer, before);
    gsys_write_u32(writer, revisions);
    gsys_write_u32(writer, versions);
    return begun;
}

static void write_revision(gsys_writer *writer, uint64_t id, uint32_t parent, uint32_t versions) {
    gsys_write_u64(writer, id);
    gsys_write_u32(writer, parent);
    gsys_write_u32(writer, versions);
}

static void write_version(gsys_writer *writer, uint64_t chunk, grid_link link, uint32_t data_size) {
    gsys_write_u64(writer, chunk);
    write_link(writer, link);
    gsys_write_u32(writer, data_size);
}

// Gives the next key to the `size` bytes at `offset`.
static grid_link link_record(grid_batch *batch, uint32_t offset, uint32_t size) {
    add_record(batch, batch->head.next_key, offset, size);
    return (grid_link){batch->head.next_key++, grid_checksum_of(batch->bytes.data + offset, size), size};
}

static void end_log(grid_batch *batch, gsys_writer *writer, uint64_t begun) {
    gsys_section_end(writer, begun);
    gsys_envelope_end(writer, &begun);
    batch->has_log = true;
    batch->log_offset = batch->bytes.count;
    batch->head.last_log = link_record(batch, batch->bytes.count, (uint32_t)writer->size);
    batch->bytes.count += (uint32_t)writer->size;
}

static void add_head(grid_batch *batch) {
    uint64_t size = write_head(batch->head, batch->bytes.data + batch->bytes.count);
    add_record(batch, GSYS_GRID_HEAD_KEY, batch->bytes.count, size);
    batch->bytes.count += (uint32_t)size;
}

GSYS_COLD gsys_result gsys_grid_catalogue_extend(gsys_env *env, grid_catalogue *catalogue, grid_batch *batch,
                                                 uint64_t parent, uint64_t id) {
    if (grid_catalogue_has(catalogue, id)) batch->bytes.count = 0;
    uint32_t size = batch->bytes.count, count = 0;
    grid_record_label label;
    for (uint32_t at = 0; at < size && gsys_grid_record_label(batch->bytes.data + at, size - at, &label);
         at += label.size)
        count++;
    GSYS_TRY(reserve_batch(env, batch, 1, count, count));
    GSYS_TRY(make_room(env, catalogue, 1, count));
    if (count) {
        gsys_writer writer;
        uint64_t begun = begin_log(batch, &writer, catalogue->head.last_log, 1, count);
        write_revision(&writer, id, gsys_map_get(&catalogue->by_id, parent), count);
        for (uint32_t at = 0; at < size; at += label.size) {
            gsys_grid_record_label(batch->bytes.data + at, size - at, &label);
            write_version(&writer, label.chunk, link_record(batch, at, label.size), label.data_size);
        }
        end_log(batch, &writer, begun);
    }
    uint32_t head = batch->bytes.count;
    add_head(batch);
    if (catalogue->head.next_key == FIRST_KEY) add_record(batch, MARK_KEY, head, MARK_SIZE);
    return GSYS_OK;
}

// ---- Releasing revisions ----

// What becomes of a revision. One that is not kept remains, with no id, while it has versions that others
// see.
typedef struct revision_fate {
    uint32_t versions; // that a kept revision sees
    uint32_t place;    // its new one, or that of its nearest ancestor that remains
    bool remains;
} revision_fate;

static void mark_seen_versions(grid_catalogue *catalogue, const uint8_t *kept, uint8_t *seen,
                               revision_fate *fates) {
    for (uint32_t place = 0; place < catalogue->revisions.count; place++) {
        if (!kept[place]) continue;
        view_revision(catalogue, place);
        for (uint32_t i = 0; i < catalogue->versions.count; i++) {
            const grid_version *version = &catalogue->versions.data[i];
            // Each chunk once, at its newest version.
            uint32_t found = gsys_map_get(&catalogue->newest, version->chunk) == i
                                 ? find_in_view(catalogue, version->chunk)
                                 : GSYS_NONE;
            if (found == GSYS_NONE || seen[found]) continue;
            seen[found] = true;
            fates[catalogue->versions.data[found].revision].versions++;
        }
    }
}

static gsys_result write_pruned(gsys_env *env, const grid_catalogue *catalogue, const uint8_t *kept,
                                const uint8_t *seen, revision_fate *fates, grid_batch *batch) {
    uint32_t revisions = 0, versions = 0;
    for (uint32_t place = 0; place < catalogue->revisions.count; place++) {
        uint32_t parent = catalogue->revisions.data[place].parent;
        fates[place].remains = kept[place] || fates[place].versions;
        fates[place].place = fates[place].remains  ? revisions++
                             : parent == GSYS_NONE ? parent
                                                   : fates[parent].place;
        versions += fates[place].versions;
    }
    batch->bytes.count = 0;
    GSYS_TRY(reserve_batch(env, batch, revisions, versions,
                           (uint64_t)catalogue->versions.count - versions + catalogue->logs.count));

    gsys_writer writer;
    uint64_t begun = begin_log(batch, &writer, (grid_link){0}, revisions, versions);
    for (uint32_t place = 0, i = 0; place < catalogue->revisions.count; place++) {
        const grid_revision *revision = &catalogue->revisions.data[place];
        uint32_t parent = revision->parent == GSYS_NONE ? GSYS_NONE : fates[revision->parent].place;
        if (fates[place].remains)
            write_revision(&writer, kept[place] ? revision->id : 0, parent, fates[place].versions);
        for (; i < catalogue->versions.count && catalogue->versions.data[i].revision == place; i++) {
            const grid_version *version = &catalogue->versions.data[i];
            if (seen[i]) write_version(&writer, version->chunk, version->link, version->data_size);
        }
    }
    end_log(batch, &writer, begun);
    add_head(batch);
    for (uint32_t i = 0; i < catalogue->versions.count; i++) {
        if (!seen[i]) add_record(batch, catalogue->versions.data[i].link.key, 0, 0);
    }
    for (uint32_t i = 0; i < catalogue->logs.count; i++) add_record(batch, catalogue->logs.data[i], 0, 0);
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_catalogue_prune(gsys_env *env, grid_catalogue *catalogue, const uint8_t *kept,
                                                grid_batch *batch, grid_catalogue *pruned) {
    uint64_t size = (uint64_t)catalogue->revisions.count * sizeof(revision_fate) + catalogue->versions.count;
    revision_fate *fates = gsys_alloc_zeroed(env, size);
    if (!fates) return GSYS_ERR_MEMORY;
    uint8_t *seen = (uint8_t *)(fates + catalogue->revisions.count);
    mark_seen_versions(catalogue, kept, seen, fates);
    gsys_result result = write_pruned(env, catalogue, kept, seen, fates, batch);
    gsys_free(env, fates, size);
    GSYS_TRY(result);
    *pruned = (grid_catalogue){.head = batch->head, .viewed = GSYS_NONE};
    return read_log(env, pruned, batch->head.last_log, batch->bytes.data + batch->log_offset, NULL);
}
