// Serializes chunks, and the obstacles, as records for the store. See record_format.h.
//
// A chunk's record names its layers, so that a later version of the game can match them to its own. It leaves
// out the derived layers, and also any layer that the generator has yet to fill, which is generated when it
// is read.
#include "record_format.h"

#define RECORD_KIND "grid.chunk"
#define RECORD_VERSION 1

// ---- Contents ----

static void write_contents_without(const gsys_grid *grid, uint32_t chunk_index, uint32_t omitted_layers,
                                   gsys_writer *writer) {
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        if (grid_is_derived_layer(layer) || (omitted_layers >> layer & 1)) continue;
        const grid_chunk_layer *chunk_layer = grid_effective_layer(grid, layer, chunk_index);
        uint32_t shift = grid->state.layers[layer].shift;
        uint32_t first_bits = grid_cell_bits(chunk_layer, shift, 0);
        bool has_many_values = !gsys_grid_has_one_value(chunk_layer, shift);
        gsys_write_u8(writer, has_many_values);
        if (has_many_values) {
            gsys_write_bytes(writer, chunk_layer->cells.data, chunk_layer->cells.count);
        } else {
            gsys_write_bytes(writer, &first_bits, 1u << shift);
        }
    }
    gsys_write_array(writer, &grid->state.chunks.data[chunk_index].data);
}

void gsys_grid_write_contents(const gsys_grid *grid, uint32_t chunk_index, gsys_writer *writer) {
    write_contents_without(grid, chunk_index, 0, writer);
}

uint64_t gsys_grid_hash_contents(const gsys_grid *grid, uint32_t chunk_index) {
    uint64_t hashes[GSYS_GRID_MAX_LAYERS + 1] = {0};
    uint32_t count = grid->state.layer_count;
    for (uint32_t layer = 0; layer < count; layer++) {
        if (grid_is_derived_layer(layer)) continue;
        const grid_chunk_layer *chunk_layer = grid_effective_layer(grid, layer, chunk_index);
        uint32_t shift = grid->state.layers[layer].shift;
        bool has_many_values = !gsys_grid_has_one_value(chunk_layer, shift);
        hashes[layer] = has_many_values
                            ? gsys_hash_bytes(chunk_layer->cells.data, chunk_layer->cells.count, 0)
                            : grid_cell_bits(chunk_layer, shift, 0);
    }
    const gsys_bytes *data = &grid->state.chunks.data[chunk_index].data;
    if (data->count) hashes[count] = gsys_hash_bytes(data->data, data->count, 0);
    return gsys_hash_bytes(hashes, (count + 1) * sizeof *hashes, 0);
}

// With a NULL `chunk_layer`, the values are skipped.
static gsys_result read_chunk_layer(gsys_grid *grid, uint32_t shift, grid_chunk_layer *chunk_layer,
                                    gsys_reader *reader) {
    uint32_t has_many_values = gsys_read_u8(reader);
    uint32_t size = has_many_values ? grid_buffer_size(&grid->state.shape, shift) : 1u << shift;
    const void *values = gsys_read_view(reader, size);
    if (!gsys_read_check(reader, values && has_many_values <= 1, "cells") || !chunk_layer)
        return reader->result;
    chunk_layer->uniform_bits = 0;
    if (has_many_values) {
        GSYS_TRY(gsys_read_try(reader, gsys_grid_reserve_buffers(grid, shift, 1)));
        gsys_grid_make_dense(grid, chunk_layer, shift);
    }
    memcpy(has_many_values ? (void *)chunk_layer->cells.data : &chunk_layer->uniform_bits, values, size);
    return GSYS_OK;
}

gsys_result gsys_grid_read_contents(gsys_grid *grid, const grid_layer_mapping *mapping,
                                    grid_staged_chunk *staged, gsys_reader *reader) {
    for (uint32_t i = 0; i < mapping->count; i++) {
        if (grid_is_derived_layer(i)) continue;
        grid_chunk_layer *chunk_layer =
            mapping->numbers[i] == GSYS_NONE ? NULL : &staged->layers[mapping->numbers[i]];
        GSYS_TRY(read_chunk_layer(grid, grid_shift_of_type(mapping->types[i]), chunk_layer, reader));
    }
    if (grid->generate) staged->unfilled_layers = gsys_grid_missing_layers(grid, mapping);
    GSYS_TRY(gsys_read_array(reader, &grid->base.env, &staged->data));
    gsys_read_check(reader, staged->data.count <= GSYS_GRID_MAX_DATA, "size of a chunk's data");
    return reader->result;
}

// ---- Records ----

static void write_record(const gsys_grid *grid, uint32_t chunk_index, gsys_writer *writer) {
    const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
    gsys_envelope_begin(writer, 1);
    uint64_t section_start = gsys_section_begin(writer, RECORD_KIND, "", RECORD_VERSION);
    gsys_write_u64(writer, grid_pack_key(chunk->x, chunk->y));
    gsys_write_u32(writer, chunk->data.count);
    gsys_write_u32(writer, grid->state.shape.edge);
    uint32_t host_layer_count = grid->state.layer_count - GRID_BUILT_IN_LAYERS;
    gsys_write_u32(writer, host_layer_count - gsys_count_bits(chunk->unfilled_layers));
    for (uint32_t layer = GRID_BUILT_IN_LAYERS; layer < grid->state.layer_count; layer++) {
        if (chunk->unfilled_layers >> layer & 1) continue;
        gsys_write_string(writer, gsys_names_text(&grid->state.layer_names, layer));
        gsys_write_u8(writer, (uint8_t)grid->state.layers[layer].type);
    }
    write_contents_without(grid, chunk_index, chunk->unfilled_layers, writer);
    gsys_section_end(writer, section_start);
    gsys_envelope_end(writer, &(uint64_t){0});
}

uint64_t gsys_grid_record_size(const gsys_grid *grid, uint32_t chunk_index) {
    gsys_writer measure = gsys_writer_to(NULL, 0);
    write_record(grid, chunk_index, &measure);
    return measure.size;
}

void gsys_grid_append_record(const gsys_grid *grid, uint32_t chunk_index, gsys_bytes *bytes) {
    gsys_writer writer = gsys_writer_to(bytes->data + bytes->count, bytes->capacity - bytes->count);
    write_record(grid, chunk_index, &writer);
    GSYS_ASSERT(writer.size <= bytes->capacity - bytes->count);
    bytes->count += (uint32_t)writer.size;
}

bool gsys_grid_read_record_header(const uint8_t *bytes, uint64_t size, grid_record_header *header) {
    gsys_reader reader = {.cursor = bytes, .left = size, .subject = ""};
    gsys_read_view(&reader, 16); // the fields of the envelope that precede its size
    uint64_t stated_size = gsys_read_u64(&reader);
    bool is_chunk = strcmp(gsys_read_string(&reader), RECORD_KIND) == 0;
    gsys_read_string(&reader);   // the section's name
    gsys_read_view(&reader, 12); // the section's version and size
    header->chunk_key = gsys_read_u64(&reader);
    header->data_size = gsys_read_u32(&reader);
    header->size = (uint32_t)stated_size;
    uint64_t header_size = size - reader.left;
    bool is_size_valid =
        stated_size > header_size + header->data_size && stated_size <= GSYS_MIN(size, GRID_MAX_CHUNK_RECORD);
    return reader.result == GSYS_OK && is_chunk && is_size_valid;
}

// ---- Matching serialized layers to the grid's ----

uint32_t gsys_grid_missing_layers(const gsys_grid *grid, const grid_layer_mapping *mapping) {
    uint32_t missing = GRID_ALL_LAYERS >> (GSYS_GRID_MAX_LAYERS - grid->state.layer_count);
    for (uint32_t i = 0; i < mapping->count; i++) {
        if (mapping->numbers[i] != GSYS_NONE) missing &= ~(1u << mapping->numbers[i]);
    }
    return missing;
}

GSYS_COLD uint32_t gsys_grid_begin_layer_mapping(grid_layer_mapping *mapping, gsys_reader *reader) {
    *mapping = (grid_layer_mapping){.count = GRID_BUILT_IN_LAYERS,
                                    .types = {GSYS_GRID_I16, GSYS_GRID_I16, GSYS_GRID_U16},
                                    .numbers = {GSYS_GRID_TERRAIN, GSYS_GRID_HEIGHT, GSYS_GRID_STEEPNESS}};
    uint32_t count = gsys_read_u32(reader);
    bool is_valid = count <= GSYS_GRID_MAX_LAYERS - GRID_BUILT_IN_LAYERS;
    return gsys_read_check(reader, is_valid, "layer count") ? count : 0;
}

GSYS_COLD gsys_result gsys_grid_map_layer(const gsys_grid *grid, grid_layer_mapping *mapping,
                                          const char *name, uint32_t type, gsys_reader *reader) {
    uint32_t number = gsys_names_find(&grid->state.layer_names, name);
    bool is_valid = type <= GSYS_GRID_F32;
    for (uint32_t i = 0; number != GSYS_NONE && i < mapping->count; i++)
        is_valid &= mapping->numbers[i] != number; // no layer may appear twice
    if (!gsys_read_check(reader, is_valid, "layer")) return reader->result;
    mapping->types[mapping->count] = type;
    mapping->numbers[mapping->count++] = number;
    if (number == GSYS_NONE && (grid->flags & GSYS_GRID_DROP_UNKNOWN_LAYERS)) return GSYS_OK;
    if (number != GSYS_NONE && grid->state.layers[number].type == type) return GSYS_OK;
    return gsys_read_fail(reader, GSYS_ERR_INVALID, "%s has the layer \"%s\", which this grid %s",
                          reader->subject, name,
                          number == GSYS_NONE ? "does not define" : "defines with another type");
}

// ---- Reading a record ----

GSYS_COLD gsys_result gsys_grid_read_record(gsys_grid *grid, const gsys_bytes *record,
                                            grid_staged_chunk *staged, gsys_error *error) {
    gsys_envelope envelope;
    gsys_reader reader;
    grid_layer_mapping mapping;
    GSYS_TRY(gsys_envelope_open(&envelope, record->data, record->count, "its record", NULL, error));
    GSYS_TRY(gsys_envelope_find(&envelope, RECORD_KIND, "", RECORD_VERSION, &reader));
    gsys_read_check(&reader, gsys_read_u64(&reader) == grid_pack_key(staged->x, staged->y), "position");
    gsys_read_u32(&reader); // the size of the host's data, which only the catalogue uses
    gsys_read_check(&reader, gsys_read_u32(&reader) == grid->state.shape.edge, "chunk edge");
    for (uint32_t remaining = gsys_grid_begin_layer_mapping(&mapping, &reader); remaining > 0; remaining--) {
        const char *name = gsys_read_string(&reader);
        GSYS_TRY(gsys_grid_map_layer(grid, &mapping, name, gsys_read_u8(&reader), &reader));
    }
    GSYS_TRY(gsys_grid_read_contents(grid, &mapping, staged, &reader));
    staged->event_kind = GSYS_GRID_EVENT_LOADED;
    return gsys_section_close(&reader);
}

// ---- The obstacles' record ----
//
// It begins as a chunk's record does, with the key GRID_OBSTACLES_KEY, so the catalogue treats it as a chunk.

#define OBSTACLES_NAME "obstacles"

void gsys_grid_write_obstacle_record(const gsys_grid *grid, gsys_writer *writer) {
    gsys_envelope_begin(writer, 1);
    uint64_t section_start = gsys_section_begin(writer, RECORD_KIND, OBSTACLES_NAME, RECORD_VERSION);
    gsys_write_u64(writer, GRID_OBSTACLES_KEY);
    gsys_write_u32(writer, 0); // the size of the host's data
    gsys_grid_write_boxes(&grid->state.obstacles, writer);
    gsys_section_end(writer, section_start);
    gsys_envelope_end(writer, &section_start);
}

GSYS_COLD gsys_result gsys_grid_read_obstacle_record(gsys_grid *grid, const gsys_bytes *record,
                                                     gsys_error *error) {
    gsys_envelope envelope;
    gsys_reader reader;
    GSYS_TRY(gsys_envelope_open(&envelope, record->data, record->count, "the store's list of obstacles", NULL,
                                error));
    GSYS_TRY(gsys_envelope_find(&envelope, RECORD_KIND, OBSTACLES_NAME, RECORD_VERSION, &reader));
    gsys_read_view(&reader, 12); // the key and the size of the host's data, which only the catalogue uses
    GSYS_TRY(gsys_grid_read_boxes(grid, true, &reader));
    return gsys_section_close(&reader);
}
