// A chunk as bytes: its contents, which a snapshot holds too, and the record round them in a store.
//
//     contents  for each layer but the height and steepness: u8 0 and one value, or u8 1 and all of them;
//               u32 size of the host's data, and the data
//     record    an envelope with a "grid.chunk" section: u64 chunk, u32 size of the host's data, u32 edge,
//               u32 layers of the host's, and for each its name and u8 type; then the contents
//
// A record leaves out the layers that the generator has yet to fill, so they are filled when it is read.
#include "grid/parts.h"

#define RECORD_KIND "grid.chunk"
#define RECORD_VERSION 1

// ---- Contents ----

static void write_contents_without(const gsys_grid *grid, uint32_t slot, uint32_t omitted,
                                   gsys_writer *writer) {
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        if (grid_is_derived(layer) || (omitted >> layer & 1)) continue;
        const grid_plane *plane = grid_plane_of(grid, layer, slot);
        uint32_t shift = grid->state.layers[layer].shift, first = grid_bits(plane, shift, 0);
        bool varies = !gsys_grid_is_uniform(plane, shift);
        gsys_write_u8(writer, varies);
        if (varies) {
            gsys_write_bytes(writer, plane->cells.data, plane->cells.count);
        } else {
            gsys_write_bytes(writer, &first, 1u << shift);
        }
    }
    gsys_write_array(writer, &grid->state.chunks.data[slot].data);
}

void gsys_grid_write_contents(const gsys_grid *grid, uint32_t slot, gsys_writer *writer) {
    write_contents_without(grid, slot, 0, writer);
}

uint64_t gsys_grid_hash_contents(const gsys_grid *grid, uint32_t slot) {
    uint64_t hashes[GSYS_GRID_MAX_LAYERS + 1] = {0};
    uint32_t count = grid->state.layer_count;
    for (uint32_t layer = 0; layer < count; layer++) {
        if (grid_is_derived(layer)) continue;
        const grid_plane *plane = grid_plane_of(grid, layer, slot);
        uint32_t shift = grid->state.layers[layer].shift;
        bool varies = !gsys_grid_is_uniform(plane, shift);
        hashes[layer] =
            varies ? gsys_hash_bytes(plane->cells.data, plane->cells.count, 0) : grid_bits(plane, shift, 0);
    }
    const gsys_bytes *data = &grid->state.chunks.data[slot].data;
    if (data->count) hashes[count] = gsys_hash_bytes(data->data, data->count, 0);
    return gsys_hash_bytes(hashes, (count + 1) * sizeof *hashes, 0);
}

static gsys_result read_plane(gsys_grid *grid, uint32_t shift, grid_plane *plane, gsys_reader *reader) {
    uint32_t varies = gsys_read_u8(reader),
             size = varies ? grid_plane_bytes(&grid->state.shape, shift) : 1u << shift;
    const void *values = gsys_read_view(reader, size);
    if (!gsys_read_check(reader, values && varies <= 1, "cells") || !plane) return reader->result;
    plane->uniform = 0;
    if (varies) {
        GSYS_TRY(gsys_read_try(reader, gsys_grid_spare_room(grid, shift, 1)));
        gsys_grid_expand(grid, plane, shift);
    }
    memcpy(varies ? (void *)plane->cells.data : &plane->uniform, values, size);
    return GSYS_OK;
}

gsys_result gsys_grid_read_contents(gsys_grid *grid, const grid_stored_layers *layers, grid_draft *draft,
                                    gsys_reader *reader) {
    for (uint32_t i = 0; i < layers->count; i++) {
        if (grid_is_derived(i)) continue;
        grid_plane *plane = layers->numbers[i] == GSYS_NONE ? NULL : &draft->planes[layers->numbers[i]];
        GSYS_TRY(read_plane(grid, grid_shift_of(layers->types[i]), plane, reader));
    }
    if (grid->generate) draft->unfilled_layers = gsys_grid_layers_lacking(grid, layers);
    GSYS_TRY(gsys_read_array(reader, &grid->base.env, &draft->data));
    gsys_read_check(reader, draft->data.count <= GSYS_GRID_MAX_DATA, "size of a chunk's data");
    return reader->result;
}

// ---- Records ----

static void write_record(const gsys_grid *grid, uint32_t slot, gsys_writer *writer) {
    const grid_chunk *chunk = &grid->state.chunks.data[slot];
    gsys_envelope_begin(writer, 1);
    uint64_t begun = gsys_section_begin(writer, RECORD_KIND, "", RECORD_VERSION);
    gsys_write_u64(writer, grid_key(chunk->x, chunk->y));
    gsys_write_u32(writer, chunk->data.count);
    gsys_write_u32(writer, grid->state.shape.edge);
    gsys_write_u32(writer,
                   grid->state.layer_count - GRID_BUILT_IN_LAYERS - gsys_count_bits(chunk->unfilled_layers));
    for (uint32_t layer = GRID_BUILT_IN_LAYERS; layer < grid->state.layer_count; layer++) {
        if (chunk->unfilled_layers >> layer & 1) continue;
        gsys_write_string(writer, gsys_names_text(&grid->state.layer_names, layer));
        gsys_write_u8(writer, (uint8_t)grid->state.layers[layer].type);
    }
    write_contents_without(grid, slot, chunk->unfilled_layers, writer);
    gsys_section_end(writer, begun);
    gsys_envelope_end(writer, &(uint64_t){0});
}

uint64_t gsys_grid_record_size(const gsys_grid *grid, uint32_t slot) {
    gsys_writer measure = gsys_writer_to(NULL, 0);
    write_record(grid, slot, &measure);
    return measure.size;
}

void gsys_grid_append_record(const gsys_grid *grid, uint32_t slot, gsys_bytes *bytes) {
    gsys_writer writer = gsys_writer_to(bytes->data + bytes->count, bytes->capacity - bytes->count);
    write_record(grid, slot, &writer);
    bytes->count += (uint32_t)writer.size;
}

bool gsys_grid_record_label(const uint8_t *bytes, uint64_t size, grid_record_label *label) {
    gsys_reader reader = {.cursor = bytes, .left = size, .subject = ""};
    gsys_read_view(&reader, 16); // to the envelope's size
    uint64_t stated = gsys_read_u64(&reader);
    bool is_chunk = strcmp(gsys_read_string(&reader), RECORD_KIND) == 0;
    gsys_read_string(&reader);
    gsys_read_view(&reader, 12); // the section's version and size
    label->chunk = gsys_read_u64(&reader);
    label->data_size = gsys_read_u32(&reader);
    label->size = (uint32_t)stated;
    return reader.result == GSYS_OK && is_chunk && stated <= GSYS_MIN(size, GRID_MAX_CHUNK_RECORD) &&
           stated > size - reader.left + label->data_size;
}

// ---- Matching stored layers ----

uint32_t gsys_grid_layers_lacking(const gsys_grid *grid, const grid_stored_layers *layers) {
    uint32_t lacking = GRID_ALL_LAYERS >> (GSYS_GRID_MAX_LAYERS - grid->state.layer_count);
    for (uint32_t i = 0; i < layers->count; i++) {
        if (layers->numbers[i] != GSYS_NONE) lacking &= ~(1u << layers->numbers[i]);
    }
    return lacking;
}

GSYS_COLD uint32_t gsys_grid_begin_layers(grid_stored_layers *layers, gsys_reader *reader) {
    *layers = (grid_stored_layers){.count = GRID_BUILT_IN_LAYERS,
                                   .types = {GSYS_GRID_I16, GSYS_GRID_I16, GSYS_GRID_U16},
                                   .numbers = {GSYS_GRID_TERRAIN, GSYS_GRID_HEIGHT, GSYS_GRID_STEEPNESS}};
    uint32_t count = gsys_read_u32(reader);
    return gsys_read_check(reader, count <= GSYS_GRID_MAX_LAYERS - GRID_BUILT_IN_LAYERS, "layer count")
               ? count
               : 0;
}

GSYS_COLD gsys_result gsys_grid_match_layer(const gsys_grid *grid, grid_stored_layers *layers,
                                            const char *name, uint32_t type, gsys_reader *reader) {
    uint32_t number = gsys_names_find(&grid->state.layer_names, name);
    bool is_sound = type <= GSYS_GRID_F32;
    for (uint32_t i = 0; number != GSYS_NONE && i < layers->count; i++)
        is_sound &= layers->numbers[i] != number;
    if (!gsys_read_check(reader, is_sound, "layer")) return reader->result;
    layers->types[layers->count] = type;
    layers->numbers[layers->count++] = number;
    if (number == GSYS_NONE ? grid->flags & GSYS_GRID_DROP_UNKNOWN_LAYERS
                            : grid->state.layers[number].type == type)
        return GSYS_OK;
    return gsys_read_fail(reader, GSYS_ERR_INVALID, "%s has the layer \"%s\", which this grid %s",
                          reader->subject, name,
                          number == GSYS_NONE ? "does not define" : "defines with another type");
}

// ---- Reading a record ----

GSYS_COLD gsys_result gsys_grid_read_record(gsys_grid *grid, const gsys_bytes *record, grid_draft *draft,
                                            gsys_error *error) {
    gsys_envelope envelope;
    gsys_reader reader;
    grid_stored_layers layers;
    GSYS_TRY(gsys_envelope_open(&envelope, record->data, record->count, "its record", NULL, error));
    GSYS_TRY(gsys_envelope_find(&envelope, RECORD_KIND, "", RECORD_VERSION, &reader));
    gsys_read_check(&reader, gsys_read_u64(&reader) == grid_key(draft->x, draft->y), "place");
    gsys_read_u32(&reader); // the size of the data, which is for the catalogue
    gsys_read_check(&reader, gsys_read_u32(&reader) == grid->state.shape.edge, "chunk edge");
    for (uint32_t left = gsys_grid_begin_layers(&layers, &reader); left > 0; left--) {
        const char *name = gsys_read_string(&reader);
        GSYS_TRY(gsys_grid_match_layer(grid, &layers, name, gsys_read_u8(&reader), &reader));
    }
    GSYS_TRY(gsys_grid_read_contents(grid, &layers, draft, &reader));
    draft->origin = GSYS_GRID_EVENT_LOADED;
    return gsys_section_close(&reader);
}
