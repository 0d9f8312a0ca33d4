// Reading a store's catalogue, and changing it in memory. See catalogue.h.
#include "catalogue.h"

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
    gsys_result result = gsys_envelope_find(&envelope, kind, "", GRID_CATALOGUE_VERSION, reader);
    return result == GSYS_ERR_NOT_FOUND ? gsys_fail(error, GSYS_ERR_CORRUPT, "the store is not a grid's")
                                        : result;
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

// A store without a head is new, unless it has the signature.
static gsys_result check_store_is_new(const gsys_grid_store *store, gsys_error *error) {
    uint8_t signature[GRID_SIGNATURE_SIZE];
    gsys_result result = read_key(store, GRID_SIGNATURE_KEY, signature, sizeof signature, error);
    if (result == GSYS_OK)
        return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: its head is missing");
    return result == GSYS_ERR_NOT_FOUND ? GSYS_OK : result;
}

GSYS_COLD gsys_result gsys_grid_read_head(const gsys_grid_store *store, grid_head *head, gsys_error *error) {
    uint8_t bytes[GRID_WRAPPING_ROOM];
    gsys_reader reader;
    *head = (grid_head){.next_key = GRID_FIRST_KEY};
    uint64_t size = gsys_grid_write_head(head, bytes);
    gsys_result result = read_key(store, GSYS_GRID_HEAD_KEY, bytes, size, error);
    if (result != GSYS_OK) return result == GSYS_ERR_NOT_FOUND ? check_store_is_new(store, error) : result;
    GSYS_TRY(open_record(bytes, size, GRID_HEAD_KIND, &reader, error));
    head->next_key = gsys_read_u64(&reader);
    head->flush.revision = gsys_read_u64(&reader);
    head->flush.edge = gsys_read_u32(&reader);
    head->last_log = read_link(&reader, head->next_key);
    gsys_read_check(&reader, head->next_key >= GRID_FIRST_KEY && head->next_key < INT64_MAX / 2, "key");
    return gsys_section_close(&reader);
}

// A host's store may take the deletion of a record that it lacks for a failure.
static void skip_needless_deletions(const gsys_grid_store *store, grid_batch *batch, gsys_error *error) {
    uint32_t left = 0;
    for (uint32_t i = 0; i < batch->records.count; i++) {
        gsys_grid_record record = batch->records.data[i];
        if (record.size || read_key(store, record.key, &(uint8_t){0}, 1, error) != GSYS_ERR_NOT_FOUND)
            batch->records.data[left++] = record;
    }
    batch->records.count = left;
}

gsys_result gsys_grid_write_batch(const gsys_grid_store *store, grid_batch *batch, gsys_error *error) {
    if (batch->garbage_in_doubt) skip_needless_deletions(store, batch, error);
    clear_error(error);
    gsys_result result =
        store->write(store->user, batch->records.data, batch->records.count, batch->bytes.data, error);
    return adopt_error(result, "the store could not be written", error);
}

// ---- Changes ----

static gsys_result reserve_marks(gsys_env *env, grid_catalogue *catalogue, uint32_t count) {
    GSYS_TRY(gsys_array_reserve_extra(env, &catalogue->marks, count));
    return gsys_map_reserve_extra(env, &catalogue->mark_places, count);
}

gsys_result gsys_grid_catalogue_room(gsys_env *env, grid_catalogue *catalogue, uint32_t count) {
    GSYS_TRY(gsys_array_reserve_extra(env, &catalogue->unlogged, count));
    return reserve_marks(env, catalogue, count);
}

static void remove_mark(grid_catalogue *catalogue, uint64_t save) {
    grid_mark *marks = catalogue->marks.data;
    uint32_t place = gsys_map_remove(&catalogue->mark_places, save);
    grid_revision *revision = grid_catalogue_revision(catalogue, marks[place].revision);
    if (revision) revision->marks--;
    marks[place] = marks[--catalogue->marks.count];
    if (place < catalogue->marks.count) gsys_map_put(&catalogue->mark_places, marks[place].save, place);
}

void gsys_grid_catalogue_drop_marks(grid_catalogue *catalogue) {
    for (uint32_t i = catalogue->marks.count; i-- > 0;) {
        grid_mark mark = catalogue->marks.data[i];
        if (!grid_catalogue_has(catalogue, mark.revision)) remove_mark(catalogue, mark.save);
    }
}

static bool set_mark(grid_catalogue *catalogue, grid_revision *revision, uint64_t save, uint32_t count) {
    uint32_t place = gsys_map_get(&catalogue->mark_places, save);
    if (place != GSYS_NONE) {
        if (catalogue->marks.data[place].revision != revision->id) return false;
        remove_mark(catalogue, save);
    }
    if (revision->marks == GRID_MAX_MARKS) return false;
    if (count == 0) return true;
    gsys_map_put(&catalogue->mark_places, save, catalogue->marks.count);
    gsys_array_push(&catalogue->marks, (grid_mark){save, revision->id, count});
    revision->marks++;
    return true;
}

static bool remove_unseen(grid_tree *tree, uint64_t chunk, uint64_t key) {
    uint32_t slot = gsys_map_get(&tree->newest, chunk);
    while (slot != GSYS_NONE && tree->versions.data[slot].link.key != key)
        slot = tree->versions.data[slot].older;
    if (slot == GSYS_NONE || !gsys_grid_tree_is_unseen(tree, slot)) return false;
    gsys_grid_tree_remove_version(tree, slot);
    return true;
}

// Returns whether the entry makes sense.
static bool apply_entry(grid_catalogue *catalogue, grid_entry entry) {
    grid_tree *tree = &catalogue->tree;
    if (entry.kind == GRID_ENTRY_UNSEEN) return remove_unseen(tree, entry.subject, entry.key);
    uint32_t slot = grid_tree_slot(tree, entry.subject);
    if (slot == GSYS_NONE) return false;
    grid_revision *revision = &tree->revisions.data[slot];
    grid_tree_add_candidate(tree, slot);
    if (entry.kind == GRID_ENTRY_MARK) return set_mark(catalogue, revision, entry.key, entry.value);
    if (entry.kind == GRID_ENTRY_RETAIN && entry.value <= GRID_RETAIN_ALWAYS) {
        revision->retention = entry.value;
        return true;
    }
    if (entry.kind != GRID_ENTRY_RELEASE || revision->marks) return false;
    gsys_grid_tree_release(tree, slot);
    return true;
}

void gsys_grid_catalogue_change(grid_catalogue *catalogue, grid_entry entry) {
    if (apply_entry(catalogue, entry)) gsys_array_push(&catalogue->unlogged, entry);
}

// ---- Reading logs ----

// Reads a revision's versions, and adds it. `parent` is a slot.
static gsys_result read_revision(gsys_env *env, grid_catalogue *catalogue, uint64_t id, uint32_t parent,
                                 uint64_t log_key, gsys_reader *reader) {
    grid_tree *tree = &catalogue->tree;
    uint32_t count = gsys_read_count(reader, GRID_VERSION_SIZE);
    bool is_new = id == 0 || !grid_catalogue_has(catalogue, id);
    bool descends =
        parent == GSYS_NONE || (parent < tree->revisions.count && tree->revisions.data[parent].is_used);
    if (!gsys_read_check(reader, is_new && descends, "revision")) return reader->result;
    GSYS_TRY(gsys_read_try(reader, gsys_grid_tree_room(env, tree, 1, count, 0)));
    gsys_grid_tree_add_revision(tree, id, parent);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t chunk = gsys_read_u64(reader);
        grid_link link = read_link(reader, log_key);
        uint32_t data_size = gsys_read_u32(reader);
        bool is_sound =
            link.key >= GRID_FIRST_KEY && link.size <= GRID_MAX_CHUNK_RECORD && data_size < link.size;
        if (!gsys_read_check(reader, is_sound, "link")) break;
        gsys_grid_tree_add_version(tree, chunk, link, data_size);
    }
    return reader->result;
}

// Version 1 only adds revisions, and does not say which of them saves name.
static gsys_result read_first_form(gsys_env *env, grid_catalogue *catalogue, uint64_t log_key,
                                   gsys_reader *reader) {
    grid_tree *tree = &catalogue->tree;
    uint32_t count = gsys_read_count(reader, 16);
    gsys_read_count(reader, GRID_VERSION_SIZE);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = gsys_read_u64(reader);
        GSYS_TRY(read_revision(env, catalogue, id, gsys_read_u32(reader), log_key, reader));
        if (id) tree->revisions.data[tree->latest].retention = GRID_RETAIN_ALWAYS;
    }
    catalogue->needs_whole_log = true;
    return reader->result;
}

static gsys_result read_entry(gsys_env *env, grid_catalogue *catalogue, uint64_t log_key,
                              gsys_reader *reader) {
    grid_entry entry = {.kind = gsys_read_u8(reader)};
    entry.subject = gsys_read_u64(reader);
    entry.key = gsys_read_u64(reader);
    entry.value = gsys_read_u32(reader);
    if (entry.kind == GRID_ENTRY_REVISION) {
        uint32_t parent = entry.key ? grid_tree_slot(&catalogue->tree, entry.key) : entry.value;
        gsys_read_check(reader, grid_catalogue_has(catalogue, entry.key), "revision");
        return read_revision(env, catalogue, entry.subject, parent, log_key, reader);
    }
    GSYS_TRY(gsys_read_try(reader, reserve_marks(env, catalogue, 1)));
    gsys_read_check(reader, apply_entry(catalogue, entry), "entry");
    return reader->result;
}

static gsys_result read_second_form(gsys_env *env, grid_catalogue *catalogue, uint64_t log_key,
                                    gsys_reader *reader) {
    gsys_u64s *garbage = &catalogue->tree.garbage;
    catalogue->head.previous_flush.revision = gsys_read_u64(reader);
    catalogue->head.previous_flush.edge = gsys_read_u32(reader);
    catalogue->newest_save = gsys_read_u64(reader);
    for (uint32_t left = gsys_read_count(reader, GRID_ENTRY_SIZE); left > 0; left--)
        GSYS_TRY(read_entry(env, catalogue, log_key, reader));

    // The log's own list replaces what its entries have added, as some of that may have been deleted since.
    uint32_t kept = gsys_read_u32(reader), added = gsys_read_count(reader, sizeof(uint64_t));
    if (!gsys_read_check(reader, kept <= catalogue->logged_garbage, "garbage")) return reader->result;
    garbage->count = kept;
    GSYS_TRY(gsys_read_try(reader, gsys_grid_tree_room(env, &catalogue->tree, 0, 0, added)));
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
    read_link(&reader, log.key);
    GSYS_TRY(gsys_read_try(&reader, gsys_array_reserve_extra(env, &catalogue->logs, 1)));
    gsys_array_push(&catalogue->logs, log.key);
    catalogue->log_bytes += log.size;
    GSYS_TRY((reader.version == 1 ? read_first_form : read_second_form)(env, catalogue, log.key, &reader));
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
        if (link.size > grid_max_log_size(link.key))
            return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: a log cannot be so large");
        GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(env, &chain->links, 1)));
        GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(env, &chain->bytes, link.size)));
        uint8_t *bytes = chain->bytes.data + chain->bytes.count;
        GSYS_TRY(gsys_grid_read_link(store, link, bytes, error));
        GSYS_TRY(open_record(bytes, link.size, GRID_LOG_KIND, &reader, error));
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
    if (grid_catalogue_has(catalogue, catalogue->head.flush.revision) &&
        grid_catalogue_has(catalogue, catalogue->head.previous_flush.revision))
        return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_CORRUPT, "the store is damaged: its last flush is missing");
}

static void finish_opening(grid_catalogue *catalogue) {
    grid_tree *tree = &catalogue->tree;
    uint32_t count = tree->revision_count;
    for (uint32_t slot = 0; slot < tree->revisions.count; slot++) {
        grid_revision *revision = &tree->revisions.data[slot];
        // The grid that left it open has crashed, and the marks that it had not written are lost.
        if (revision->retention == GRID_RETAIN_OPEN) revision->retention = GRID_RETAIN_ALWAYS;
        // Version 1 did not merge released revisions.
        if (revision->is_used && revision->id == 0) gsys_grid_tree_release(tree, slot);
    }
    catalogue->needs_whole_log |= tree->revision_count != count;
    catalogue->garbage_in_doubt = tree->garbage.count != 0;
}

GSYS_COLD gsys_result gsys_grid_catalogue_open(gsys_env *env, grid_catalogue *catalogue,
                                               const gsys_grid_store *store, gsys_error *error) {
    log_chain chain = {0};
    gsys_grid_tree_start(&catalogue->tree);
    GSYS_TRY(gsys_grid_read_head(store, &catalogue->head, error));
    gsys_result result = read_chain(env, catalogue, store, &chain, error);
    gsys_array_free(env, &chain.links);
    gsys_array_free(env, &chain.bytes);
    if (result == GSYS_OK) finish_opening(catalogue);
    return result;
}

GSYS_COLD void gsys_grid_catalogue_free(gsys_env *env, grid_catalogue *catalogue) {
    gsys_grid_tree_free(env, &catalogue->tree);
    gsys_array_free(env, &catalogue->marks);
    gsys_visit_free(env, gsys_map_visit, &catalogue->mark_places);
    gsys_array_free(env, &catalogue->logs);
    gsys_array_free(env, &catalogue->unlogged);
}
