// Calls the host's store, reads the catalogue from it, and applies changes to the catalogue in memory.
// batch.c writes the catalogue. See catalogue.h.
#include "catalogue.h"

// Deserializes a link, which must lead to a key below `key_limit`: a record only links to earlier ones.
static grid_link parse_link(gsys_reader *reader, uint64_t key_limit) {
    grid_link link;
    link.key = gsys_read_u64(reader);
    link.checksum = gsys_read_u64(reader);
    link.size = gsys_read_u32(reader);
    bool is_size_valid = link.size >= sizeof link.checksum && link.size <= GRID_MAX_RECORD;
    gsys_read_check(reader, link.key < key_limit && (link.key == 0 || is_size_valid), "link");
    return link;
}

static gsys_result open_record(const uint8_t *bytes, uint64_t size, const char *kind, gsys_reader *reader,
                               gsys_error *error) {
    gsys_envelope envelope;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, "the store's catalogue", NULL, error));
    gsys_result result = gsys_envelope_find(&envelope, kind, "", GRID_CATALOGUE_FORMAT_VERSION, reader);
    return result == GSYS_ERR_NOT_FOUND ? gsys_fail(error, GSYS_ERR_CORRUPT, "the store is not a grid's")
                                        : result;
}

// ---- Calling the store ----

static void clear_error(gsys_error *error) {
    error->source[0] = error->message[0] = 0;
}

// Completes the error of a failed call to the store, using any message and source that the store wrote.
static gsys_result complete_error(gsys_result result, const char *failure, gsys_error *error) {
    if (result == GSYS_OK) return result;
    gsys_error reported = *error;
    reported.source[sizeof reported.source - 1] = reported.message[sizeof reported.message - 1] = 0;
    if (result > 0) result = GSYS_ERR_IO;
    return gsys_fail_at(error, result, reported.source, 0, 0, "%s: %s", failure,
                        reported.message[0] ? reported.message : gsys_result_text(result));
}

static gsys_result read_key(const gsys_grid_store *store, uint64_t key, uint8_t *out, uint64_t size,
                            gsys_error *error) {
    clear_error(error);
    return complete_error(store->read(store->user, key, out, size, error), "the store could not be read",
                          error);
}

gsys_result gsys_grid_read_link(const gsys_grid_store *store, grid_link link, uint8_t *out,
                                gsys_error *error) {
    gsys_result result = read_key(store, link.key, out, link.size, error);
    bool is_lost = result == GSYS_ERR_NOT_FOUND;
    bool is_wrong = result == GSYS_OK && grid_checksum_of(out, link.size) != link.checksum;
    if (!is_lost && !is_wrong) return result;
    return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: record %llu is %s",
                     (unsigned long long)link.key, is_lost ? "missing" : "not the one that was written");
}

// A store without a head is new, unless it has the signature.
static gsys_result check_store_is_new(const gsys_grid_store *store, gsys_error *error) {
    uint8_t signature[GRID_SIGNATURE_SIZE];
    gsys_result result = read_key(store, GRID_SIGNATURE_KEY, signature, sizeof signature, error);
    if (result == GSYS_OK)
        return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: its head is missing");
    return result == GSYS_ERR_NOT_FOUND ? GSYS_OK : result;
}

gsys_result gsys_grid_read_head(const gsys_grid_store *store, grid_head *head, gsys_error *error) {
    uint8_t bytes[GRID_MAX_FIXED_SIZE];
    gsys_reader reader;
    *head = (grid_head){.next_key = GRID_FIRST_KEY};
    uint64_t size = gsys_grid_write_head(head, bytes); // only to find the size of a head
    gsys_result result = read_key(store, GSYS_GRID_HEAD_KEY, bytes, size, error);
    if (result != GSYS_OK) return result == GSYS_ERR_NOT_FOUND ? check_store_is_new(store, error) : result;
    GSYS_TRY(open_record(bytes, size, GRID_HEAD_KIND, &reader, error));
    head->next_key = gsys_read_u64(&reader);
    head->flush.revision = gsys_read_u64(&reader);
    head->flush.edge = gsys_read_u32(&reader);
    head->last_log = parse_link(&reader, head->next_key);
    gsys_read_check(&reader, head->next_key >= GRID_FIRST_KEY && head->next_key < INT64_MAX / 2, "key");
    return gsys_section_close(&reader);
}

// A host's store may treat deleting a record that does not exist as a failure.
static void drop_deletions_of_absent_records(const gsys_grid_store *store, grid_batch *batch,
                                             gsys_error *error) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < batch->records.count; i++) {
        gsys_grid_record record = batch->records.data[i];
        bool is_deletion = record.size == 0;
        if (is_deletion && read_key(store, record.key, &(uint8_t){0}, 1, error) == GSYS_ERR_NOT_FOUND)
            continue;
        batch->records.data[kept++] = record;
    }
    batch->records.count = kept;
}

gsys_result gsys_grid_write_batch(const gsys_grid_store *store, grid_batch *batch, gsys_error *error) {
    if (batch->garbage_may_be_deleted) drop_deletions_of_absent_records(store, batch, error);
    clear_error(error);
    gsys_result result =
        store->write(store->user, batch->records.data, batch->records.count, batch->bytes.data, error);
    return complete_error(result, "the store could not be written", error);
}

// ---- Changes ----

static gsys_result reserve_refs(gsys_env *env, grid_catalogue *catalogue, uint32_t count) {
    GSYS_TRY(gsys_array_reserve_extra(env, &catalogue->refs, count));
    return gsys_map_reserve_extra(env, &catalogue->ref_by_save, count);
}

gsys_result gsys_grid_catalogue_reserve_extra(gsys_env *env, grid_catalogue *catalogue, uint32_t count) {
    GSYS_TRY(gsys_array_reserve_extra(env, &catalogue->unlogged, count));
    return reserve_refs(env, catalogue, count);
}

static void remove_ref(grid_catalogue *catalogue, uint64_t save) {
    GSYS_ASSERT(grid_catalogue_ref(catalogue, save));
    grid_save_ref *refs = catalogue->refs.data;
    uint32_t index = gsys_map_remove(&catalogue->ref_by_save, save);
    grid_revision *revision = grid_catalogue_revision(catalogue, refs[index].revision);
    if (revision) revision->ref_count--;
    refs[index] = refs[--catalogue->refs.count];
    if (index < catalogue->refs.count) gsys_map_put(&catalogue->ref_by_save, refs[index].save, index);
}

void gsys_grid_catalogue_drop_orphan_refs(grid_catalogue *catalogue) {
    for (uint32_t i = catalogue->refs.count; i-- > 0;) {
        grid_save_ref ref = catalogue->refs.data[i];
        if (!grid_catalogue_has(catalogue, ref.revision)) remove_ref(catalogue, ref.save);
    }
}

// A count of 0 removes the reference. Returns false if the save refers to another revision, or if this
// revision has too many references.
static bool set_ref_count(grid_catalogue *catalogue, grid_revision *revision, uint64_t save, uint32_t count) {
    uint32_t index = gsys_map_get(&catalogue->ref_by_save, save);
    if (index != GSYS_NONE) {
        if (catalogue->refs.data[index].revision != revision->id) return false;
        remove_ref(catalogue, save);
    }
    if (revision->ref_count == GRID_MAX_REFS_PER_REVISION) return false;
    if (count == 0) return true;
    gsys_map_put(&catalogue->ref_by_save, save, catalogue->refs.count);
    gsys_array_push(&catalogue->refs, (grid_save_ref){save, revision->id, count});
    revision->ref_count++;
    return true;
}

static bool remove_unreachable_version(grid_revision_tree *tree, uint64_t chunk_key, uint64_t key) {
    uint32_t slot = gsys_map_get(&tree->newest_version_by_chunk, chunk_key);
    while (slot != GSYS_NONE && tree->versions.data[slot].link.key != key)
        slot = tree->versions.data[slot].older;
    if (slot == GSYS_NONE || !gsys_grid_tree_is_unreachable(tree, slot)) return false;
    gsys_grid_tree_remove_version(tree, slot);
    return true;
}

// Returns false if the entry is not consistent with the catalogue.
static bool apply_entry(grid_catalogue *catalogue, grid_log_entry entry) {
    grid_revision_tree *tree = &catalogue->tree;
    if (entry.kind == GRID_ENTRY_REMOVE_VERSION)
        return remove_unreachable_version(tree, entry.subject, entry.key);
    uint32_t slot = grid_tree_slot(tree, entry.subject);
    if (slot == GSYS_NONE) return false;
    grid_revision *revision = &tree->revisions.data[slot];
    grid_tree_add_candidate(tree, slot);
    if (entry.kind == GRID_ENTRY_SAVE_REF) return set_ref_count(catalogue, revision, entry.key, entry.value);
    if (entry.kind == GRID_ENTRY_RETAIN && entry.value <= GRID_RETAIN_ALWAYS) {
        revision->retention = entry.value;
        return true;
    }
    if (entry.kind != GRID_ENTRY_RELEASE || revision->ref_count) return false;
    gsys_grid_tree_release(tree, slot);
    return true;
}

void gsys_grid_catalogue_change(grid_catalogue *catalogue, grid_log_entry entry) {
    GSYS_ASSERT(entry.kind != GRID_ENTRY_REVISION);
    if (apply_entry(catalogue, entry)) gsys_array_push(&catalogue->unlogged, entry);
}

// ---- Reading logs ----

// Adds a revision, and reads its versions. `parent` is a slot, or GSYS_NONE.
static gsys_result read_revision(gsys_env *env, grid_catalogue *catalogue, uint64_t id, uint32_t parent,
                                 uint64_t log_key, gsys_reader *reader) {
    grid_revision_tree *tree = &catalogue->tree;
    uint32_t count = gsys_read_count(reader, GRID_CHUNK_VERSION_SIZE);
    bool is_new = id == 0 || !grid_catalogue_has(catalogue, id);
    bool has_valid_parent =
        parent == GSYS_NONE || (parent < tree->revisions.count && tree->revisions.data[parent].is_used);
    if (!gsys_read_check(reader, is_new && has_valid_parent, "revision")) return reader->result;
    GSYS_TRY(gsys_read_try(reader, gsys_grid_tree_reserve_extra(env, tree, 1, count, 0)));
    gsys_grid_tree_add_revision(tree, id, parent);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t chunk_key = gsys_read_u64(reader);
        grid_link link = parse_link(reader, log_key);
        uint32_t data_size = gsys_read_u32(reader);
        bool is_valid =
            link.key >= GRID_FIRST_KEY && link.size <= GRID_MAX_CHUNK_RECORD && data_size < link.size;
        if (!gsys_read_check(reader, is_valid, "link")) break;
        gsys_grid_tree_add_version(tree, chunk_key, link, data_size);
    }
    return reader->result;
}

// A log of format version 1 only adds revisions. It does not record which saves refer to them, so all are
// kept permanently.
static gsys_result read_log_format_1(gsys_env *env, grid_catalogue *catalogue, uint64_t log_key,
                                     gsys_reader *reader) {
    grid_revision_tree *tree = &catalogue->tree;
    const uint32_t min_revision_size = 16;
    uint32_t count = gsys_read_count(reader, min_revision_size);
    gsys_read_count(reader, GRID_CHUNK_VERSION_SIZE); // the total number of versions, which is not needed
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = gsys_read_u64(reader);
        GSYS_TRY(read_revision(env, catalogue, id, gsys_read_u32(reader), log_key, reader));
        if (id) tree->revisions.data[tree->latest].retention = GRID_RETAIN_ALWAYS;
    }
    catalogue->needs_full_log = true;
    return reader->result;
}

static gsys_result read_entry(gsys_env *env, grid_catalogue *catalogue, uint64_t log_key,
                              gsys_reader *reader) {
    grid_log_entry entry = {.kind = gsys_read_u8(reader)};
    entry.subject = gsys_read_u64(reader);
    entry.key = gsys_read_u64(reader);
    entry.value = gsys_read_u32(reader);
    if (entry.kind == GRID_ENTRY_REVISION) {
        uint32_t parent = entry.key ? grid_tree_slot(&catalogue->tree, entry.key) : entry.value;
        gsys_read_check(reader, grid_catalogue_has(catalogue, entry.key), "revision");
        return read_revision(env, catalogue, entry.subject, parent, log_key, reader);
    }
    GSYS_TRY(gsys_read_try(reader, reserve_refs(env, catalogue, 1)));
    gsys_read_check(reader, apply_entry(catalogue, entry), "entry");
    return reader->result;
}

static gsys_result read_log_format_2(gsys_env *env, grid_catalogue *catalogue, uint64_t log_key,
                                     gsys_reader *reader) {
    gsys_u64s *garbage = &catalogue->tree.garbage;
    catalogue->head.previous_flush.revision = gsys_read_u64(reader);
    catalogue->head.previous_flush.edge = gsys_read_u32(reader);
    catalogue->newest_save = gsys_read_u64(reader);
    for (uint32_t remaining = gsys_read_count(reader, GRID_ENTRY_SIZE); remaining > 0; remaining--)
        GSYS_TRY(read_entry(env, catalogue, log_key, reader));

    // Applying the entries has added garbage, but some of that may have been deleted since. So it is
    // discarded, and the log's own list of garbage is used.
    uint32_t kept = gsys_read_u32(reader), added = gsys_read_count(reader, sizeof(uint64_t));
    if (!gsys_read_check(reader, kept <= catalogue->logged_garbage, "garbage")) return reader->result;
    garbage->count = kept;
    GSYS_TRY(gsys_read_try(reader, gsys_grid_tree_reserve_extra(env, &catalogue->tree, 0, 0, added)));
    for (uint32_t i = 0; i < added; i++) {
        uint64_t key = gsys_read_u64(reader);
        gsys_read_check(reader, key >= GRID_FIRST_KEY && key < log_key, "garbage");
        gsys_array_push(garbage, key);
    }
    catalogue->logged_garbage = garbage->count;
    return reader->result;
}

static gsys_result read_log(gsys_env *env, grid_catalogue *catalogue, grid_link log, const uint8_t *bytes,
                            gsys_error *error) {
    gsys_reader reader;
    GSYS_TRY(open_record(bytes, log.size, GRID_LOG_KIND, &reader, error));
    parse_link(&reader, log.key); // to the previous log, which read_chain has followed
    GSYS_TRY(gsys_read_try(&reader, gsys_array_reserve_extra(env, &catalogue->logs, 1)));
    gsys_array_push(&catalogue->logs, log.key);
    catalogue->log_bytes += log.size;
    GSYS_TRY(reader.version == 1 ? read_log_format_1(env, catalogue, log.key, &reader)
                                 : read_log_format_2(env, catalogue, log.key, &reader));
    return gsys_section_close(&reader);
}

// Each log links to the one before it, but they must be applied oldest first. So the whole chain is read into
// this struct, from the newest log back, before any is applied.
typedef struct log_chain {
    GSYS_ARRAY(grid_link) links;
    gsys_bytes bytes;
} log_chain;

static gsys_result read_chain(gsys_env *env, grid_catalogue *catalogue, const gsys_grid_store *store,
                              log_chain *chain, gsys_error *error) {
    for (grid_link link = catalogue->head.last_log; link.key;) {
        gsys_reader reader;
        if (link.size > grid_max_log_size(link.key))
            return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: a log cannot be so large");
        GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(env, &chain->links, 1)));
        GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(env, &chain->bytes, link.size)));
        uint8_t *bytes = chain->bytes.data + chain->bytes.count;
        GSYS_TRY(gsys_grid_read_link(store, link, bytes, error));
        GSYS_TRY(open_record(bytes, link.size, GRID_LOG_KIND, &reader, error));
        gsys_array_push(&chain->links, link);
        chain->bytes.count += link.size;
        link = parse_link(&reader, link.key);
        GSYS_TRY(reader.result);
    }
    while (chain->links.count) {
        grid_link link = chain->links.data[--chain->links.count];
        chain->bytes.count -= link.size;
        GSYS_TRY(read_log(env, catalogue, link, chain->bytes.data + chain->bytes.count, error));
    }
    if (grid_catalogue_has(catalogue, catalogue->head.flush.revision) &&
        grid_catalogue_has(catalogue, catalogue->head.previous_flush.revision))
        return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: its last flush is missing");
}

static void finish_opening(grid_catalogue *catalogue) {
    grid_revision_tree *tree = &catalogue->tree;
    uint32_t count = tree->revision_count;
    for (uint32_t slot = 0; slot < tree->revisions.count; slot++) {
        grid_revision *revision = &tree->revisions.data[slot];
        // The grid that deferred this revision's references has crashed, and those references are lost.
        if (revision->retention == GRID_RETAIN_REFS_DEFERRED) revision->retention = GRID_RETAIN_ALWAYS;
        // Logs of format version 1 hold released revisions that were never merged.
        if (revision->is_used && revision->id == 0) gsys_grid_tree_release(tree, slot);
    }
    catalogue->needs_full_log |= tree->revision_count != count;
    catalogue->garbage_may_be_deleted = tree->garbage.count != 0;
}

gsys_result gsys_grid_catalogue_open(gsys_env *env, grid_catalogue *catalogue, const gsys_grid_store *store,
                                     gsys_error *error) {
    log_chain chain = {0};
    gsys_grid_tree_init(&catalogue->tree);
    GSYS_TRY(gsys_grid_read_head(store, &catalogue->head, error));
    gsys_result result = read_chain(env, catalogue, store, &chain, error);
    gsys_array_free(env, &chain.links);
    gsys_array_free(env, &chain.bytes);
    if (result == GSYS_OK) finish_opening(catalogue);
    return result;
}

void gsys_grid_catalogue_free(gsys_env *env, grid_catalogue *catalogue) {
    gsys_grid_tree_free(env, &catalogue->tree);
    gsys_array_free(env, &catalogue->refs);
    gsys_visit_free(env, gsys_map_visit, &catalogue->ref_by_save);
    gsys_array_free(env, &catalogue->logs);
    gsys_array_free(env, &catalogue->unlogged);
}
