// Copying a revision from one store to another, a piece at a time.
//
//     piece  an envelope with a "grid.piece" section: u64 revision, u64 the cursor before it, u64 the cursor
//            after it, and chunks' records end to end. Then u64 the sum of the checksums of all the
//            revision's records, which is 0 in any piece but the last.
//
// A cursor is a slot among the catalogue's versions, which a version keeps while any revision sees it. An
// import makes a revision of each piece, on top of the one before. Only the last has the real id, and the
// others are reclaimed like any that nothing needs.
#include "io.h"

#define PIECE_KIND "grid.piece"
#define PIECE_VERSION 1

// ---- Exporting ----

// The first version from `slot` on that a revision sees, or the number of slots.
static uint32_t next_seen(grid_tree *tree, uint64_t revision, uint32_t slot) {
    for (; slot < tree->versions.count; slot++) {
        const grid_version *version = &tree->versions.data[slot];
        if (version->link.key && gsys_grid_tree_find(tree, revision, version->chunk) == version) break;
    }
    return slot;
}

static uint64_t sum_of_checksums(grid_tree *tree, uint64_t revision) {
    uint64_t sum = 0;
    for (uint32_t slot = 0; (slot = next_seen(tree, revision, slot)) < tree->versions.count; slot++)
        sum += tree->versions.data[slot].link.checksum;
    return sum;
}

// Writes the versions from slot `first` up to `end`. With a writer that measures, it reads nothing.
static gsys_result write_piece(gsys_grid *grid, uint64_t revision, uint32_t first, uint32_t end,
                               gsys_writer *writer, gsys_error *error) {
    grid_tree *tree = &grid->transfer->catalogue.tree;
    bool is_last = end == tree->versions.count;
    gsys_envelope_begin(writer, 1);
    uint64_t begun = gsys_section_begin(writer, PIECE_KIND, "", PIECE_VERSION);
    gsys_write_u64(writer, revision);
    gsys_write_u64(writer, first);
    gsys_write_u64(writer, is_last ? 0 : end);
    for (uint32_t slot = first; slot < end && (slot = next_seen(tree, revision, slot)) < end; slot++) {
        grid_link link = tree->versions.data[slot].link;
        if (writer->out)
            GSYS_TRY(gsys_grid_read_link(&grid->transfer->store, link, writer->out + writer->size, error));
        writer->size += link.size;
    }
    gsys_write_u64(writer, is_last && writer->out ? sum_of_checksums(tree, revision) : 0);
    gsys_section_end(writer, begun);
    return gsys_envelope_end(writer, &begun);
}

// Finds where a piece of `capacity` bytes ends, and its size. It has one record at least, if any is left.
static uint32_t measure_piece(gsys_grid *grid, uint64_t revision, uint32_t first, uint64_t capacity,
                              uint64_t *size) {
    grid_tree *tree = &grid->transfer->catalogue.tree;
    gsys_writer empty = gsys_writer_to(NULL, 0);
    write_piece(grid, revision, first, first, &empty, NULL);
    *size = empty.size;
    uint32_t end = first;
    for (; (end = next_seen(tree, revision, end)) < tree->versions.count; end++) {
        uint64_t larger = *size + tree->versions.data[end].link.size;
        if (larger > GSYS_MIN(capacity, GRID_MAX_RECORD) && *size > empty.size) break;
        *size = larger;
    }
    return end;
}

GSYS_COLD gsys_result gsys_grid_export_revision(gsys_grid *grid, uint64_t revision, uint64_t *cursor,
                                                void *out, uint64_t capacity, uint64_t *size,
                                                gsys_error *error) {
    if (!cursor || !size) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(gsys_grid_check_store(grid, error));
    gsys_grid_collect(grid, true);
    const grid_catalogue *catalogue = &grid->transfer->catalogue;
    if (!grid_catalogue_has(catalogue, revision)) {
        return gsys_fail(error, GSYS_ERR_NOT_FOUND, "the store has no revision %016llx",
                         (unsigned long long)revision);
    }
    if (*cursor > catalogue->tree.versions.count)
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the cursor is not one that this grid gave");
    uint32_t first = (uint32_t)*cursor, end = measure_piece(grid, revision, first, out ? capacity : 0, size);
    if (!out) return GSYS_OK;
    if (*size > capacity) {
        return gsys_fail(error, GSYS_ERR_CAPACITY, "the next piece needs %llu bytes",
                         (unsigned long long)*size);
    }
    gsys_writer writer = gsys_writer_to(out, capacity);
    gsys_error cause;
    grid->base.busy++;
    gsys_result result = write_piece(grid, revision, first, end, &writer, &cause);
    grid->base.busy--;
    if (result == GSYS_OK) *cursor = end == catalogue->tree.versions.count ? 0 : end;
    if (result != GSYS_OK && error) *error = cause;
    return result;
}

// ---- Importing ----

typedef struct imported_piece {
    uint64_t revision, first, end;
    const uint8_t *records;
    uint32_t size;
    uint64_t sum;       // of its own records' checksums
    uint64_t whole_sum; // in the last piece
} imported_piece;

static gsys_result read_piece(const void *bytes, uint64_t size, imported_piece *piece, gsys_error *error) {
    gsys_envelope envelope, record;
    gsys_reader reader;
    grid_record_label label;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, "the piece", NULL, error));
    GSYS_TRY(gsys_envelope_find(&envelope, PIECE_KIND, "", PIECE_VERSION, &reader));
    *piece = (imported_piece){.revision = gsys_read_u64(&reader)};
    piece->first = gsys_read_u64(&reader);
    piece->end = gsys_read_u64(&reader);
    piece->records = reader.cursor;
    gsys_read_check(&reader, reader.left <= GRID_MAX_RECORD, "size");
    while (reader.left > sizeof piece->whole_sum) {
        if (!gsys_read_check(&reader, gsys_grid_record_label(reader.cursor, reader.left, &label), "record"))
            break;
        const uint8_t *start = gsys_read_view(&reader, label.size);
        GSYS_TRY(gsys_envelope_open(&record, start, label.size, "a record of the piece", NULL, error));
        piece->sum += grid_checksum_of(start, label.size);
        piece->size += label.size;
    }
    piece->whole_sum = gsys_read_u64(&reader);
    gsys_read_check(&reader, piece->revision || (piece->size == 0 && piece->end == 0), "revision");
    return gsys_section_close(&reader);
}

// Writes a piece's records, and returns the revision that holds all so far in `import->partial`.
static gsys_result store_piece(gsys_grid *grid, const imported_piece *piece, grid_import *import,
                               gsys_error *error) {
    grid_batch *batch = &grid->transfer->batch;
    gsys_grid_begin_batch(grid);
    if (grid_catalogue_has(&grid->transfer->catalogue, piece->revision)) return GSYS_OK;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_resize(&grid->base.env, &batch->bytes, piece->size)));
    gsys_copy(batch->bytes.data, piece->records, piece->size);
    batch->parent = import->partial;
    gsys_grid_revision_after(batch->parent, &batch->bytes, &import->partial);
    if (piece->end == 0) import->partial = piece->revision;
    batch->revision = import->partial;
    return gsys_grid_write_now(grid, GRID_DELETIONS_PER_WRITE, error);
}

GSYS_COLD gsys_result gsys_grid_import_revision(gsys_grid *grid, const void *bytes, uint64_t size,
                                                uint32_t *is_complete, gsys_error *error) {
    imported_piece piece;
    GSYS_TRY(gsys_grid_check_store(grid, error));
    GSYS_TRY(read_piece(bytes, size, &piece, error));
    grid_transfer *transfer = grid->transfer;
    grid_import import = piece.first ? transfer->import : (grid_import){.revision = piece.revision};
    if (import.revision != piece.revision || import.cursor != piece.first)
        return gsys_fail(error, GSYS_ERR_STATE, "the piece does not follow the last one that was imported");
    import.cursor = piece.end;
    import.sum += piece.sum;
    if (piece.end == 0 && import.sum != piece.whole_sum)
        return gsys_fail(error, GSYS_ERR_CORRUPT, "the pieces do not make up their revision");
    GSYS_TRY(store_piece(grid, &piece, &import, error));
    if (piece.end == 0 && piece.revision) GSYS_TRY(gsys_grid_mark_import(grid, piece.revision, error));
    transfer->import = piece.end ? import : (grid_import){0};
    if (is_complete) *is_complete = piece.end == 0;
    return GSYS_OK;
}
