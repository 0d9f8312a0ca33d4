// Copies a revision from one store to another, for example to a player who joins a game. The copy is sent in
// pieces, each holding whole records of chunks. docs/formats.md gives the bytes.
//
// The host's cursor is a slot in the tree's array of versions. A version keeps its slot while any revision
// uses it, so the cursor stays valid as the game goes on.
//
// An import stores each piece as a revision on top of the one before. Only the last of these gets the real
// id, and the others are reclaimed like any revision that nothing needs.
#include "store.h"

#define PIECE_KIND "grid.piece"
#define PIECE_VERSION 1

// ---- Exporting ----

// Returns the first slot, from `slot` on, of a version that the revision owns or inherits; or else the number
// of slots.
static uint32_t next_version_of(grid_revision_tree *tree, uint64_t revision, uint32_t slot) {
    for (; slot < tree->versions.count; slot++) {
        const grid_chunk_version *version = &tree->versions.data[slot];
        if (version->link.key && gsys_grid_tree_find(tree, revision, version->chunk_key) == version) break;
    }
    return slot;
}

static uint64_t sum_of_checksums(grid_revision_tree *tree, uint64_t revision) {
    uint64_t checksum_sum = 0;
    for (uint32_t slot = 0; (slot = next_version_of(tree, revision, slot)) < tree->versions.count; slot++)
        checksum_sum += tree->versions.data[slot].link.checksum;
    return checksum_sum;
}

// Writes a piece with the revision's versions in the slots from `first` up to `end`. If the writer is only
// measuring, the store is not read.
static gsys_result write_piece(gsys_grid *grid, uint64_t revision, uint32_t first, uint32_t end,
                               gsys_writer *writer, gsys_error *error) {
    grid_revision_tree *tree = &grid->io->catalogue.tree;
    bool is_last = end == tree->versions.count;
    gsys_envelope_begin(writer, 1);
    uint64_t section_start = gsys_section_begin(writer, PIECE_KIND, "", PIECE_VERSION);
    gsys_write_u64(writer, revision);
    gsys_write_u64(writer, first);
    gsys_write_u64(writer, is_last ? 0 : end);
    for (uint32_t slot = first; slot < end && (slot = next_version_of(tree, revision, slot)) < end; slot++) {
        grid_link link = tree->versions.data[slot].link;
        if (writer->out)
            GSYS_TRY(gsys_grid_read_link(&grid->io->store, link, writer->out + writer->size, error));
        writer->size += link.size;
    }
    gsys_write_u64(writer, is_last && writer->out ? sum_of_checksums(tree, revision) : 0);
    gsys_section_end(writer, section_start);
    return gsys_envelope_end(writer, &section_start);
}

// Returns the slot at which a piece of at most `capacity` bytes ends, and gives its size. If any records
// remain, the piece has at least one, even if that does not fit.
static uint32_t measure_piece(gsys_grid *grid, uint64_t revision, uint32_t first, uint64_t capacity,
                              uint64_t *size) {
    grid_revision_tree *tree = &grid->io->catalogue.tree;
    gsys_writer empty = gsys_writer_to(NULL, 0);
    write_piece(grid, revision, first, first, &empty, NULL);
    *size = empty.size;
    uint32_t end = first;
    for (; (end = next_version_of(tree, revision, end)) < tree->versions.count; end++) {
        uint64_t size_with_record = *size + tree->versions.data[end].link.size;
        if (size_with_record > GSYS_MIN(capacity, GRID_MAX_RECORD) && *size > empty.size) break;
        *size = size_with_record;
    }
    return end;
}

gsys_result gsys_grid_export_revision(gsys_grid *grid, uint64_t revision, uint64_t *cursor, void *out,
                                      uint64_t capacity, uint64_t *size, gsys_error *error) {
    if (!cursor || !size) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(gsys_grid_check_store(grid, error));
    gsys_grid_collect_task(grid, true);
    const grid_catalogue *catalogue = &grid->io->catalogue;
    if (!grid_catalogue_has(catalogue, revision)) {
        return gsys_fail(error, GSYS_ERR_NOT_FOUND, "the store has no revision %016llx",
                         (unsigned long long)revision);
    }
    if (*cursor > catalogue->tree.versions.count)
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the cursor is not one that this grid gave");
    uint32_t first = (uint32_t)*cursor;
    uint32_t end = measure_piece(grid, revision, first, out ? capacity : 0, size);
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
    uint64_t revision;
    uint64_t first, end; // the cursors before and after the piece; `end` is 0 in the last piece
    const uint8_t *records;
    uint32_t size;
    uint64_t checksum_sum;          // over this piece's records
    uint64_t revision_checksum_sum; // over all of the revision's records; only in the last piece
} imported_piece;

static gsys_result read_piece(const void *bytes, uint64_t size, imported_piece *piece, gsys_error *error) {
    gsys_envelope envelope, record;
    gsys_reader reader;
    grid_record_header header;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, "the piece", NULL, error));
    GSYS_TRY(gsys_envelope_find(&envelope, PIECE_KIND, "", PIECE_VERSION, &reader));
    *piece = (imported_piece){.revision = gsys_read_u64(&reader)};
    piece->first = gsys_read_u64(&reader);
    piece->end = gsys_read_u64(&reader);
    piece->records = reader.cursor;
    gsys_read_check(&reader, reader.left <= GRID_MAX_RECORD, "size");
    while (reader.left > sizeof piece->revision_checksum_sum) {
        bool has_record = gsys_grid_read_record_header(reader.cursor, reader.left, &header);
        if (!gsys_read_check(&reader, has_record, "record")) break;
        const uint8_t *start = gsys_read_view(&reader, header.size);
        GSYS_TRY(gsys_envelope_open(&record, start, header.size, "a record of the piece", NULL, error));
        piece->checksum_sum += grid_checksum_of(start, header.size);
        piece->size += header.size;
    }
    piece->revision_checksum_sum = gsys_read_u64(&reader);
    bool is_empty_and_last = piece->size == 0 && piece->end == 0; // revision 0 has only such a piece
    gsys_read_check(&reader, piece->revision != 0 || is_empty_and_last, "revision");
    return gsys_section_close(&reader);
}

// Writes a piece's records, and sets `import->partial_revision` to the revision that holds all the pieces so
// far.
static gsys_result store_piece(gsys_grid *grid, const imported_piece *piece, grid_import *import,
                               gsys_error *error) {
    grid_batch *batch = &grid->io->batch;
    gsys_grid_begin_batch(grid);
    if (grid_catalogue_has(&grid->io->catalogue, piece->revision)) return GSYS_OK;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_resize(&grid->base.env, &batch->bytes, piece->size)));
    gsys_copy(batch->bytes.data, piece->records, piece->size);
    batch->parent = import->partial_revision;
    gsys_grid_revision_after(batch->parent, &batch->bytes, &import->partial_revision);
    if (piece->end == 0) import->partial_revision = piece->revision;
    batch->revision = import->partial_revision;
    return gsys_grid_write_now(grid, GRID_DELETIONS_PER_WRITE, error);
}

gsys_result gsys_grid_import_revision(gsys_grid *grid, const void *bytes, uint64_t size,
                                      uint32_t *is_complete, gsys_error *error) {
    imported_piece piece;
    GSYS_TRY(gsys_grid_check_store(grid, error));
    GSYS_TRY(read_piece(bytes, size, &piece, error));
    grid_store_io *io = grid->io;
    bool is_first = piece.first == 0, is_last = piece.end == 0;
    grid_import import = is_first ? (grid_import){.revision = piece.revision} : io->import;
    if (import.revision != piece.revision || import.cursor != piece.first)
        return gsys_fail(error, GSYS_ERR_STATE, "the piece does not follow the last one that was imported");
    import.cursor = piece.end;
    import.checksum_sum += piece.checksum_sum;
    if (is_last && import.checksum_sum != piece.revision_checksum_sum)
        return gsys_fail(error, GSYS_ERR_CORRUPT, "the pieces do not make up their revision");
    GSYS_TRY(store_piece(grid, &piece, &import, error));
    if (is_last && piece.revision) GSYS_TRY(gsys_grid_add_import_ref(grid, piece.revision, error));
    io->import = is_last ? (grid_import){0} : import;
    if (is_complete) *is_complete = is_last;
    return GSYS_OK;
}
