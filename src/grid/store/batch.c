// Builds the batches that are written to the store, and updates the catalogue once the outcome is known.
//
// A batch is the chunks' records, a log, the head, and deletions taken from the end of the garbage list. The
// log is usually a delta log. When the chain of logs has grown long in relation to the catalogue, it is
// compacted: the batch gets a full log, and the old chain becomes garbage.
#include "catalogue.h"

// The chain is compacted at this many logs, plus one for every ITEMS_PER_LOG revisions, versions and
// references.
#define BASE_CHAIN_LOGS 32
#define ITEMS_PER_LOG 16

// It is also compacted when it exceeds this many bytes, plus twice the size of a full log.
#define BASE_CHAIN_BYTES 16384

static void write_link(gsys_writer *writer, grid_link link) {
    gsys_write_u64(writer, link.key);
    gsys_write_u64(writer, link.checksum);
    gsys_write_u32(writer, link.size);
}

uint64_t gsys_grid_write_head(const grid_head *head, uint8_t *out) {
    gsys_writer writer = gsys_writer_to(out, GRID_MAX_FIXED_SIZE);
    gsys_envelope_begin(&writer, 1);
    uint64_t section_start = gsys_section_begin(&writer, GRID_HEAD_KIND, "", GRID_CATALOGUE_FORMAT_VERSION);
    gsys_write_u64(&writer, head->next_key);
    gsys_write_u64(&writer, head->flush.revision);
    gsys_write_u32(&writer, head->flush.edge);
    write_link(&writer, head->last_log);
    gsys_section_end(&writer, section_start);
    gsys_envelope_end(&writer, &section_start);
    return writer.size;
}

// ---- Sizes ----

// The sizes of a full log and of a delta log are upper bounds, which leave out the versions of the batch's
// own revision.
static uint64_t full_log_size(const grid_catalogue *catalogue) {
    const grid_revision_tree *tree = &catalogue->tree;
    // A revision has its own entry, a count of versions, and perhaps an entry for its retention.
    uint64_t revision_bytes = ((uint64_t)tree->revision_count + 1) * (2 * GRID_ENTRY_SIZE + sizeof(uint32_t));
    uint64_t ref_bytes = (uint64_t)catalogue->refs.count * GRID_ENTRY_SIZE;
    uint64_t version_bytes = (uint64_t)tree->version_count * GRID_CHUNK_VERSION_SIZE;
    uint64_t garbage_bytes = ((uint64_t)tree->garbage.count + catalogue->logs.count) * sizeof(uint64_t);
    return GRID_MAX_FIXED_SIZE + revision_bytes + ref_bytes + version_bytes + garbage_bytes;
}

static uint64_t delta_log_size(const grid_catalogue *catalogue) {
    uint64_t entry_bytes = ((uint64_t)catalogue->unlogged.count + 1) * GRID_ENTRY_SIZE + sizeof(uint32_t);
    uint64_t new_garbage_count = catalogue->tree.garbage.count - catalogue->logged_garbage;
    return GRID_MAX_FIXED_SIZE + entry_bytes + new_garbage_count * sizeof(uint64_t);
}

static bool should_compact(const grid_catalogue *catalogue) {
    const grid_revision_tree *tree = &catalogue->tree;
    uint64_t item_count = (uint64_t)tree->revision_count + tree->version_count + catalogue->refs.count;
    uint64_t full_size = full_log_size(catalogue);
    if (full_size > GRID_MAX_RECORD / 2) return false;
    return catalogue->logs.count >= BASE_CHAIN_LOGS + item_count / ITEMS_PER_LOG ||
           catalogue->log_bytes + delta_log_size(catalogue) > BASE_CHAIN_BYTES + 2 * full_size;
}

static gsys_result reserve_batch(gsys_env *env, grid_batch *batch, uint64_t log_size, uint64_t records) {
    if (log_size > GRID_MAX_RECORD) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &batch->records, records + 3)); // plus a log, the head and the signature
    return gsys_array_reserve(env, &batch->bytes, batch->chunk_bytes + log_size + GRID_MAX_FIXED_SIZE);
}

gsys_result gsys_grid_reserve_ref_batch(gsys_env *env, grid_catalogue *catalogue, grid_batch *batch,
                                        uint32_t change_count) {
    GSYS_TRY(gsys_array_reserve_extra(env, &catalogue->logs, change_count));
    GSYS_TRY(gsys_grid_tree_reserve_extra(env, &catalogue->tree, 0, 0,
                                          (uint64_t)change_count + catalogue->logs.count));
    // If a full log is being written, the chain's keys will become garbage, which this batch's log must list.
    uint64_t extra_size = (uint64_t)change_count * (GRID_ENTRY_SIZE + sizeof(uint64_t)) +
                          (uint64_t)catalogue->logs.count * sizeof(uint64_t);
    uint64_t full_size = catalogue->needs_full_log ? full_log_size(catalogue) : 0;
    return reserve_batch(env, batch, GSYS_MAX(full_size, delta_log_size(catalogue)) + extra_size, 0);
}

// ---- Logs ----

static void write_entry(gsys_writer *writer, grid_log_entry entry) {
    gsys_write_u8(writer, entry.kind);
    gsys_write_u64(writer, entry.subject);
    gsys_write_u64(writer, entry.key);
    gsys_write_u32(writer, entry.value);
}

static void write_version(gsys_writer *writer, uint64_t chunk_key, grid_link link, uint32_t data_size) {
    gsys_write_u64(writer, chunk_key);
    write_link(writer, link);
    gsys_write_u32(writer, data_size);
}

// Returns the number of entries. Revisions are written oldest first, so each parent precedes its children.
static uint32_t write_full_entries(grid_catalogue *catalogue, gsys_writer *writer) {
    grid_revision *revisions = catalogue->tree.revisions.data;
    const grid_chunk_version *versions = catalogue->tree.versions.data;
    uint32_t revision_count = 0, retention_count = 0;
    for (uint32_t slot = catalogue->tree.oldest; slot != GSYS_NONE; slot = revisions[slot].later) {
        grid_revision *revision = &revisions[slot];
        const grid_version_list *list = &catalogue->tree.lists.data[revision->list];
        uint32_t parent = revision->parent == GSYS_NONE ? GSYS_NONE : revisions[revision->parent].log_index;
        revision->log_index = revision_count++;
        write_entry(writer, (grid_log_entry){GRID_ENTRY_REVISION, revision->id, 0, parent});
        gsys_write_u32(writer, list->count);
        for (uint32_t version_slot = list->first; version_slot != GSYS_NONE;) {
            const grid_chunk_version *version = &versions[version_slot];
            write_version(writer, version->chunk_key, version->link, version->data_size);
            version_slot = version->next;
        }
        if (revision->retention == GRID_RETAIN_NONE) continue;
        write_entry(writer, (grid_log_entry){GRID_ENTRY_RETAIN, revision->id, 0, revision->retention});
        retention_count++;
    }
    for (uint32_t i = 0; i < catalogue->refs.count; i++) {
        grid_save_ref ref = catalogue->refs.data[i];
        write_entry(writer, (grid_log_entry){GRID_ENTRY_SAVE_REF, ref.revision, ref.save, ref.count});
    }
    return revision_count + retention_count + catalogue->refs.count;
}

static uint32_t write_delta_entries(const grid_catalogue *catalogue, gsys_writer *writer) {
    for (uint32_t i = 0; i < catalogue->unlogged.count; i++) write_entry(writer, catalogue->unlogged.data[i]);
    return catalogue->unlogged.count;
}

static void add_record(grid_batch *batch, uint64_t key, uint64_t offset, uint64_t size) {
    gsys_array_push(&batch->records, (gsys_grid_record){key, offset, size});
}

static grid_link link_to(const grid_batch *batch, uint64_t key, uint32_t offset, uint32_t size) {
    return (grid_link){key, grid_checksum_of(batch->bytes.data + offset, size), size};
}

// Adds the `size` bytes at `offset` as a record under the next key.
static grid_link add_linked_record(grid_batch *batch, uint32_t offset, uint32_t size) {
    add_record(batch, batch->head.next_key, offset, size);
    return link_to(batch, batch->head.next_key++, offset, size);
}

// Returns false at the end of the chunks' records.
static bool header_at(const grid_batch *batch, uint32_t offset, grid_record_header *header) {
    return offset < batch->chunk_bytes &&
           gsys_grid_read_record_header(batch->bytes.data + offset, batch->chunk_bytes - offset, header);
}

static void write_new_revision(grid_batch *batch, uint32_t chunk_count, gsys_writer *writer) {
    grid_record_header header;
    write_entry(writer, (grid_log_entry){GRID_ENTRY_REVISION, batch->revision, batch->parent, GSYS_NONE});
    gsys_write_u32(writer, chunk_count);
    for (uint32_t offset = 0; header_at(batch, offset, &header); offset += header.size)
        write_version(writer, header.chunk_key, add_linked_record(batch, offset, header.size),
                      header.data_size);
}

// Writes how many keys of the earlier logs' garbage remain, and then the new keys. A full log makes garbage
// of the earlier logs themselves.
static void write_garbage(const grid_catalogue *catalogue, bool is_full_log, gsys_writer *writer) {
    const gsys_u64s *garbage = &catalogue->tree.garbage;
    uint32_t kept = is_full_log ? 0 : catalogue->logged_garbage;
    uint32_t old_log_count = is_full_log ? catalogue->logs.count : 0;
    gsys_write_u32(writer, kept);
    gsys_write_u32(writer, garbage->count - kept + old_log_count);
    for (uint32_t i = kept; i < garbage->count; i++) gsys_write_u64(writer, garbage->data[i]);
    for (uint32_t i = 0; i < old_log_count; i++) gsys_write_u64(writer, catalogue->logs.data[i]);
}

static void add_log(grid_catalogue *catalogue, grid_batch *batch, uint32_t chunk_count) {
    gsys_writer writer =
        gsys_writer_to(batch->bytes.data + batch->chunk_bytes, batch->bytes.capacity - batch->chunk_bytes);
    gsys_envelope_begin(&writer, 1);
    uint64_t section_start = gsys_section_begin(&writer, GRID_LOG_KIND, "", GRID_CATALOGUE_FORMAT_VERSION);
    write_link(&writer, batch->has_full_log ? (grid_link){0} : catalogue->head.last_log);
    gsys_write_u64(&writer, batch->head.previous_flush.revision);
    gsys_write_u32(&writer, batch->head.previous_flush.edge);
    gsys_write_u64(&writer, catalogue->newest_save);

    gsys_writer count_writer = writer; // to fill in the number of entries afterwards
    gsys_write_u32(&writer, 0);
    uint32_t entry_count = batch->has_full_log ? write_full_entries(catalogue, &writer)
                                               : write_delta_entries(catalogue, &writer);
    if (batch->revision) write_new_revision(batch, chunk_count, &writer);
    gsys_write_u32(&count_writer, entry_count + (batch->revision != 0));

    write_garbage(catalogue, batch->has_full_log, &writer);
    gsys_section_end(&writer, section_start);
    gsys_envelope_end(&writer, &section_start);
    batch->head.last_log = add_linked_record(batch, batch->chunk_bytes, (uint32_t)writer.size);
    batch->bytes.count = batch->chunk_bytes + (uint32_t)writer.size;
}

// ---- Batches ----

gsys_result gsys_grid_complete_batch(gsys_env *env, grid_catalogue *catalogue, grid_batch *batch,
                                     uint64_t min_deletions) {
    const gsys_u64s *garbage = &catalogue->tree.garbage;
    if (grid_catalogue_has(catalogue, batch->revision)) batch->revision = batch->bytes.count = 0;
    batch->chunk_bytes = batch->bytes.count;
    batch->records.count = 0;
    batch->first_key = batch->head.next_key;
    batch->newest_save = catalogue->newest_save;
    batch->entry_count = catalogue->unlogged.count;
    batch->garbage_count = garbage->count;
    batch->garbage_may_be_deleted = catalogue->garbage_may_be_deleted;
    bool is_delta_too_large = delta_log_size(catalogue) > grid_max_log_size(batch->first_key);
    batch->has_full_log =
        catalogue->needs_full_log || is_delta_too_large || (min_deletions && should_compact(catalogue));

    uint32_t chunk_count = 0;
    grid_record_header header;
    for (uint32_t offset = 0; header_at(batch, offset, &header); offset += header.size) chunk_count++;
    // Two more deletions for each record that the batch adds, so that garbage is deleted faster than it is
    // made.
    uint64_t max_deletions = min_deletions ? min_deletions + 2 * (uint64_t)chunk_count : 0;
    batch->deletion_count = (uint32_t)GSYS_MIN(garbage->count, max_deletions);
    uint64_t log_size = batch->has_full_log ? full_log_size(catalogue) : delta_log_size(catalogue);
    uint64_t new_garbage = (uint64_t)chunk_count + 1 + (batch->has_full_log ? catalogue->logs.count : 0);
    GSYS_TRY(reserve_batch(env, batch, log_size + (uint64_t)chunk_count * GRID_CHUNK_VERSION_SIZE,
                           (uint64_t)chunk_count + batch->deletion_count));
    GSYS_TRY(gsys_array_reserve_extra(env, &catalogue->logs, 1));
    GSYS_TRY(
        gsys_grid_tree_reserve_extra(env, &catalogue->tree, batch->revision != 0, chunk_count, new_garbage));

    add_log(catalogue, batch, chunk_count);
    uint32_t head_offset = batch->bytes.count;
    batch->bytes.count += (uint32_t)gsys_grid_write_head(&batch->head, batch->bytes.data + head_offset);
    GSYS_ASSERT(batch->bytes.count <= batch->bytes.capacity);
    add_record(batch, GSYS_GRID_HEAD_KEY, head_offset, batch->bytes.count - head_offset);
    // The head starts with "GSYS", as every envelope does, so its first bytes serve as the signature.
    bool is_first_write = catalogue->head.next_key == GRID_FIRST_KEY;
    if (is_first_write) add_record(batch, GRID_SIGNATURE_KEY, head_offset, GRID_SIGNATURE_SIZE);
    for (uint32_t i = garbage->count - batch->deletion_count; i < garbage->count; i++)
        add_record(batch, garbage->data[i], 0, 0);
    return GSYS_OK;
}

static void add_new_revision(grid_revision_tree *tree, const grid_batch *batch) {
    grid_record_header header;
    uint64_t key = batch->first_key;
    gsys_grid_tree_add_revision(tree, batch->revision, grid_tree_slot(tree, batch->parent));
    for (uint32_t offset = 0; header_at(batch, offset, &header); offset += header.size)
        gsys_grid_tree_add_version(tree, header.chunk_key, link_to(batch, key++, offset, header.size),
                                   header.data_size);
}

// A save may have added references since the batch was completed, but no revision has been released.
void gsys_grid_accept_batch(grid_catalogue *catalogue, const grid_batch *batch) {
    GSYS_ASSERT(batch->entry_count <= catalogue->unlogged.count);
    GSYS_ASSERT(batch->garbage_count <= catalogue->tree.garbage.count);
    gsys_u64s *garbage = &catalogue->tree.garbage;
    catalogue->logged_garbage = garbage->count = batch->garbage_count - batch->deletion_count;
    if (garbage->count == 0) catalogue->garbage_may_be_deleted = false;
    catalogue->unlogged.count -= batch->entry_count;
    for (uint32_t i = 0; i < catalogue->unlogged.count; i++)
        catalogue->unlogged.data[i] = catalogue->unlogged.data[batch->entry_count + i];
    if (batch->has_full_log) {
        while (catalogue->logs.count) gsys_array_push(garbage, catalogue->logs.data[--catalogue->logs.count]);
        catalogue->log_bytes = 0;
        catalogue->needs_full_log = catalogue->has_unlogged_retention = false;
    }
    if (batch->revision) add_new_revision(&catalogue->tree, batch);
    gsys_array_push(&catalogue->logs, batch->head.last_log.key);
    catalogue->log_bytes += batch->head.last_log.size;
    catalogue->head = batch->head;
}

void gsys_grid_reject_batch(grid_catalogue *catalogue, const grid_batch *batch, bool may_have_effect) {
    catalogue->garbage_may_be_deleted = true;
    if (!may_have_effect) return;
    for (uint64_t key = batch->first_key; key < batch->head.next_key; key++)
        gsys_array_push(&catalogue->tree.garbage, key);
}
