// Serializes chunks, and the obstacles, as records for the store. A chunk's "contents" are its cells and the
// host's data, and a snapshot holds them in the same form. docs/formats.md gives the bytes.
#ifndef GSYS_GRID_RECORD_FORMAT_H
#define GSYS_GRID_RECORD_FORMAT_H

#include "catalogue.h"
#include "grid/internal.h"

// ---- Matching serialized layers to the grid's ----

// For each layer of a snapshot or a record: its type, and the number of this grid's layer with the same name.
typedef struct grid_layer_mapping {
    uint32_t count;
    uint32_t types[GSYS_GRID_MAX_LAYERS];
    uint32_t numbers[GSYS_GRID_MAX_LAYERS]; // GSYS_NONE for a layer that is dropped
} grid_layer_mapping;

// Starts a mapping with the built-in layers. Reads and returns the number of the host's layers, for each of
// which the caller then calls gsys_grid_map_layer.
uint32_t gsys_grid_begin_layer_mapping(grid_layer_mapping *mapping, gsys_reader *reader);
gsys_result gsys_grid_map_layer(const gsys_grid *grid, grid_layer_mapping *mapping, const char *name,
                                uint32_t type, gsys_reader *reader);

// Returns a mask of the grid's layers that the serialized form lacks.
uint32_t gsys_grid_missing_layers(const gsys_grid *grid, const grid_layer_mapping *mapping);

// ---- Contents ----

// Neither the bytes nor the hash depend on whether a layer with one value is uniform or dense in memory.
void gsys_grid_write_contents(const gsys_grid *grid, uint32_t chunk_index, gsys_writer *writer);
uint64_t gsys_grid_hash_contents(const gsys_grid *grid, uint32_t chunk_index);
gsys_result gsys_grid_read_contents(gsys_grid *grid, const grid_layer_mapping *mapping,
                                    grid_staged_chunk *staged, gsys_reader *reader);

// ---- Records ----

uint64_t gsys_grid_record_size(const gsys_grid *grid, uint32_t chunk_index);

// `bytes` must have the capacity for the record.
void gsys_grid_append_record(const gsys_grid *grid, uint32_t chunk_index, gsys_bytes *bytes);
gsys_result gsys_grid_read_record(gsys_grid *grid, const gsys_bytes *record, grid_staged_chunk *staged,
                                  gsys_error *error);

// One record holds all the obstacles. It is read into a grid that has none.
void gsys_grid_write_obstacle_record(const gsys_grid *grid, gsys_writer *writer);
gsys_result gsys_grid_read_obstacle_record(gsys_grid *grid, const gsys_bytes *record, gsys_error *error);

#endif
