// Making the batches that a store is given, and taking them into the catalogue once they are written.
//
// A batch is the chunks' records, a log, the head, and deletions from the end of the garbage. Its log usually
// holds what has changed. When the chain of logs has grown long beside the catalogue, it holds the whole
// catalogue instead, and the old chain becomes garbage.
#include "catalogue.h"

// The chain may have this many logs, and one more for every ITEMS_PER_LOG revisions, versions and marks.
#define SHORT_CHAIN 32
#define ITEMS_PER_LOG 16

// It may also have this many bytes, and twice those of a whole log.
#define SMALL_CHAIN_BYTES 16384

static void write_link(gsys_writer *writer, grid_link link) {
    gsys_write_u64(writer, link.key);
    gsys_write_u64(writer, link.checksum);
    gsys_write_u32(writer, link.size);
}

uint64_t gsys_grid_write_head(const grid_head *head, uint8_t *out) {
    gsys_writer writer = gsys_writer_to(out, GRID_WRAPPING_ROOM);
    gsys_envelope_begin(&writer, 1);
    uint64_t begun = gsys_section_begin(&writer, GRID_HEAD_KIND, "", GRID_CATALOGUE_VERSION);
    gsys_write_u64(&writer, head->next_key);
    gsys_write_u64(&writer, head->flush.revision);
    gsys_write_u32(&writer, head->flush.edge);
    write_link(&writer, head->last_log);
    gsys_section_end(&writer, begun);
    gsys_envelope_end(&writer, &begun);
    return writer.size;
}

// ---- Sizes ----

// These two are upper bounds, and leave out the versions of the batch's own revision.
static uint64_t whole_log_size(const grid_catalogue *catalogue) {
    const grid_tree *tree = &catalogue->tree;
    return GRID_WRAPPING_ROOM + ((uint64_t)tree->revision_count + 1) * (2 * GRID_ENTRY_SIZE + 4) +
           (uint64_t)catalogue->marks.count * GRID_ENTRY_SIZE +
           (uint64_t)tree->version_count * GRID_VERSION_SIZE +
           ((uint64_t)tree->garbage.count + catalogue->logs.count) * sizeof(uint64_t);
}

static uint64_t change_log_size(const grid_catalogue *catalogue) {
    return GRID_WRAPPING_ROOM + ((uint64_t)catalogue->unlogged.count + 1) * GRID_ENTRY_SIZE + 4 +
           (uint64_t)(catalogue->tree.garbage.count - catalogue->logged_garbage) * sizeof(uint64_t);
}

static bool chain_is_long(const grid_catalogue *catalogue) {
    const grid_tree *tree = &catalogue->tree;
    uint64_t items = (uint64_t)tree->revision_count + tree->version_count + catalogue->marks.count,
             whole = whole_log_size(catalogue);
    if (whole > GRID_MAX_RECORD / 2) return false;
    return catalogue->logs.count >= SHORT_CHAIN + items / ITEMS_PER_LOG ||
           catalogue->log_bytes + change_log_size(catalogue) > SMALL_CHAIN_BYTES + 2 * whole;
}

static gsys_result reserve_batch(gsys_env *env, grid_batch *batch, uint64_t log_size, uint64_t records) {
    if (log_size > GRID_MAX_RECORD) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &batch->records, records + 3)); // with a log, the head and the signature
    return gsys_array_reserve(env, &batch->bytes, batch->chunk_bytes + log_size + GRID_WRAPPING_ROOM);
}

gsys_result gsys_grid_batch_room(gsys_env *env, grid_catalogue *catalogue, grid_batch *batch,
                                 uint32_t changes) {
    GSYS_TRY(gsys_array_reserve_extra(env, &catalogue->logs, changes));
    GSYS_TRY(gsys_grid_tree_room(env, &catalogue->tree, 0, 0, (uint64_t)changes + catalogue->logs.count));
    // A whole log that is under way will make garbage of the chain.
    uint64_t more = (uint64_t)changes * (GRID_ENTRY_SIZE + sizeof(uint64_t)) +
                    (uint64_t)catalogue->logs.count * sizeof(uint64_t);
    uint64_t whole = catalogue->needs_whole_log ? whole_log_size(catalogue) : 0;
    return reserve_batch(env, batch, GSYS_MAX(whole, change_log_size(catalogue)) + more, 0);
}

// ---- Logs ----

static void write_entry(gsys_writer *writer, grid_entry entry) {
    gsys_write_u8(writer, entry.kind);
    gsys_write_u64(writer, entry.subject);
    gsys_write_u64(writer, entry.key);
    gsys_write_u32(writer, entry.value);
}

static void write_version(gsys_writer *writer, uint64_t chunk, grid_link link, uint32_t data_size) {
    gsys_write_u64(writer, chunk);
    write_link(writer, link);
    gsys_write_u32(writer, data_size);
}

// Returns the number of entries. A parent is older than its children, so it is written before them.
static uint32_t write_whole_catalogue(grid_catalogue *catalogue, gsys_writer *writer) {
    grid_revision *revisions = catalogue->tree.revisions.data;
    const grid_version *versions = catalogue->tree.versions.data;
    uint32_t places = 0, retained = 0;
    for (uint32_t slot = catalogue->tree.oldest; slot != GSYS_NONE; slot = revisions[slot].later) {
        grid_revision *revision = &revisions[slot];
        const grid_group *group = &catalogue->tree.groups.data[revision->group];
        uint32_t parent = revision->parent == GSYS_NONE ? GSYS_NONE : revisions[revision->parent].place;
        revision->place = places++;
        write_entry(writer, (grid_entry){GRID_ENTRY_REVISION, revision->id, 0, parent});
        gsys_write_u32(writer, group->count);
        for (uint32_t at = group->first; at != GSYS_NONE; at = versions[at].next)
            write_version(writer, versions[at].chunk, versions[at].link, versions[at].data_size);
        if (revision->retention == GRID_RETAIN_NONE) continue;
        write_entry(writer, (grid_entry){GRID_ENTRY_RETAIN, revision->id, 0, revision->retention});
        retained++;
    }
    for (uint32_t i = 0; i < catalogue->marks.count; i++) {
        grid_mark mark = catalogue->marks.data[i];
        write_entry(writer, (grid_entry){GRID_ENTRY_MARK, mark.revision, mark.save, mark.count});
    }
    return places + retained + catalogue->marks.count;
}

static uint32_t write_changes(const grid_catalogue *catalogue, gsys_writer *writer) {
    for (uint32_t i = 0; i < catalogue->unlogged.count; i++) write_entry(writer, catalogue->unlogged.data[i]);
    return catalogue->unlogged.count;
}

static void add_record(grid_batch *batch, uint64_t key, uint64_t offset, uint64_t size) {
    gsys_array_push(&batch->records, (gsys_grid_record){key, offset, size});
}

static grid_link link_to(const grid_batch *batch, uint64_t key, uint32_t offset, uint32_t size) {
    return (grid_link){key, grid_checksum_of(batch->bytes.data + offset, size), size};
}

// Gives the next key to the `size` bytes at `offset`.
static grid_link link_record(grid_batch *batch, uint32_t offset, uint32_t size) {
    add_record(batch, batch->head.next_key, offset, size);
    return link_to(batch, batch->head.next_key++, offset, size);
}

static bool label_at(const grid_batch *batch, uint32_t at, grid_record_label *label) {
    return at < batch->chunk_bytes &&
           gsys_grid_record_label(batch->bytes.data + at, batch->chunk_bytes - at, label);
}

static void write_new_revision(grid_batch *batch, uint32_t chunks, gsys_writer *writer) {
    grid_record_label label;
    write_entry(writer, (grid_entry){GRID_ENTRY_REVISION, batch->revision, batch->parent, GSYS_NONE});
    gsys_write_u32(writer, chunks);
    for (uint32_t at = 0; label_at(batch, at, &label); at += label.size)
        write_version(writer, label.chunk, link_record(batch, at, label.size), label.data_size);
}

static void write_garbage(const grid_catalogue *catalogue, bool is_whole, gsys_writer *writer) {
    const gsys_u64s *garbage = &catalogue->tree.garbage;
    uint32_t kept = is_whole ? 0 : catalogue->logged_garbage, logs = is_whole ? catalogue->logs.count : 0;
    gsys_write_u32(writer, kept);
    gsys_write_u32(writer, garbage->count - kept + logs);
    for (uint32_t i = kept; i < garbage->count; i++) gsys_write_u64(writer, garbage->data[i]);
    for (uint32_t i = 0; i < logs; i++) gsys_write_u64(writer, catalogue->logs.data[i]);
}

static void add_log(grid_catalogue *catalogue, grid_batch *batch, uint32_t chunks) {
    gsys_writer writer =
        gsys_writer_to(batch->bytes.data + batch->chunk_bytes, batch->bytes.capacity - batch->chunk_bytes);
    gsys_envelope_begin(&writer, 1);
    uint64_t begun = gsys_section_begin(&writer, GRID_LOG_KIND, "", GRID_CATALOGUE_VERSION);
    write_link(&writer, batch->has_whole_log ? (grid_link){0} : catalogue->head.last_log);
    gsys_write_u64(&writer, batch->head.previous_flush.revision);
    gsys_write_u32(&writer, batch->head.previous_flush.edge);
    gsys_write_u64(&writer, catalogue->newest_save);

    gsys_writer count_writer = writer;
    gsys_write_u32(&writer, 0);
    uint32_t entries =
        batch->has_whole_log ? write_whole_catalogue(catalogue, &writer) : write_changes(catalogue, &writer);
    if (batch->revision) write_new_revision(batch, chunks, &writer);
    gsys_write_u32(&count_writer, entries + (batch->revision != 0));

    write_garbage(catalogue, batch->has_whole_log, &writer);
    gsys_section_end(&writer, begun);
    gsys_envelope_end(&writer, &begun);
    batch->head.last_log = link_record(batch, batch->chunk_bytes, (uint32_t)writer.size);
    batch->bytes.count = batch->chunk_bytes + (uint32_t)writer.size;
}

// ---- Batches ----

GSYS_COLD gsys_result gsys_grid_catalogue_complete(gsys_env *env, grid_catalogue *catalogue,
                                                   grid_batch *batch, uint64_t deletions) {
    const gsys_u64s *garbage = &catalogue->tree.garbage;
    if (grid_catalogue_has(catalogue, batch->revision)) batch->revision = batch->bytes.count = 0;
    batch->chunk_bytes = batch->bytes.count;
    batch->records.count = 0;
    batch->first_key = batch->head.next_key;
    batch->newest_save = catalogue->newest_save;
    batch->entry_count = catalogue->unlogged.count;
    batch->garbage_count = garbage->count;
    batch->garbage_in_doubt = catalogue->garbage_in_doubt;
    batch->has_whole_log = catalogue->needs_whole_log || (deletions && chain_is_long(catalogue)) ||
                           change_log_size(catalogue) > grid_max_log_size(batch->first_key);

    uint32_t chunks = 0;
    grid_record_label label;
    for (uint32_t at = 0; label_at(batch, at, &label); at += label.size) chunks++;
    // Twice what the batch adds, so that deleting outruns writing.
    batch->deletion_count =
        deletions ? (uint32_t)GSYS_MIN(garbage->count, deletions + 2 * (uint64_t)chunks) : 0;
    uint64_t log_size = batch->has_whole_log ? whole_log_size(catalogue) : change_log_size(catalogue),
             new_garbage = (uint64_t)chunks + 1 + (batch->has_whole_log ? catalogue->logs.count : 0);
    GSYS_TRY(reserve_batch(env, batch, log_size + (uint64_t)chunks * GRID_VERSION_SIZE,
                           (uint64_t)chunks + batch->deletion_count));
    GSYS_TRY(gsys_array_reserve_extra(env, &catalogue->logs, 1));
    GSYS_TRY(gsys_grid_tree_room(env, &catalogue->tree, batch->revision != 0, chunks, new_garbage));

    add_log(catalogue, batch, chunks);
    uint32_t head = batch->bytes.count;
    batch->bytes.count += (uint32_t)gsys_grid_write_head(&batch->head, batch->bytes.data + head);
    add_record(batch, GSYS_GRID_HEAD_KEY, head, batch->bytes.count - head);
    if (catalogue->head.next_key == GRID_FIRST_KEY)
        add_record(batch, GRID_SIGNATURE_KEY, head, GRID_SIGNATURE_SIZE);
    for (uint32_t i = garbage->count - batch->deletion_count; i < garbage->count; i++)
        add_record(batch, garbage->data[i], 0, 0);
    return GSYS_OK;
}

static void add_new_revision(grid_tree *tree, const grid_batch *batch) {
    grid_record_label label;
    uint64_t key = batch->first_key;
    gsys_grid_tree_add_revision(tree, batch->revision, grid_tree_slot(tree, batch->parent));
    for (uint32_t at = 0; label_at(batch, at, &label); at += label.size)
        gsys_grid_tree_add_version(tree, label.chunk, link_to(batch, key++, at, label.size), label.data_size);
}

// Marks may have changed since the batch was completed, but nothing has been released.
GSYS_COLD void gsys_grid_catalogue_accept(grid_catalogue *catalogue, const grid_batch *batch) {
    gsys_u64s *garbage = &catalogue->tree.garbage;
    catalogue->logged_garbage = garbage->count = batch->garbage_count - batch->deletion_count;
    if (garbage->count == 0) catalogue->garbage_in_doubt = false;
    catalogue->unlogged.count -= batch->entry_count;
    for (uint32_t i = 0; i < catalogue->unlogged.count; i++)
        catalogue->unlogged.data[i] = catalogue->unlogged.data[batch->entry_count + i];
    if (batch->has_whole_log) {
        while (catalogue->logs.count) gsys_array_push(garbage, catalogue->logs.data[--catalogue->logs.count]);
        catalogue->log_bytes = 0;
        catalogue->needs_whole_log = catalogue->has_unlogged_retention = false;
    }
    if (batch->revision) add_new_revision(&catalogue->tree, batch);
    gsys_array_push(&catalogue->logs, batch->head.last_log.key);
    catalogue->log_bytes += batch->head.last_log.size;
    catalogue->head = batch->head;
}

GSYS_COLD void gsys_grid_catalogue_reject(grid_catalogue *catalogue, const grid_batch *batch,
                                          bool may_have_effect) {
    catalogue->garbage_in_doubt = true;
    for (uint64_t key = batch->first_key; may_have_effect && key < batch->head.next_key; key++)
        gsys_array_push(&catalogue->tree.garbage, key);
}
