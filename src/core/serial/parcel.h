// Parcels: chosen entities of one instance in serialized form. This is the code that the modules' export and
// import calls share. snapshot.h gives the public contract.
//
// A parcel is an envelope with one section, of kind "<module>.parcel" and no name. It holds a u32 count, each
// entity's u64 host id, and then what the module writes. The module's data must make sense in any instance:
// it has names instead of numbers, remaining time instead of due ticks, and indices in the parcel instead of
// handles. A reference to an entity outside the parcel is written as that entity's host id, so that the
// import can report it.
#ifndef GSYS_CORE_PARCEL_H
#define GSYS_CORE_PARCEL_H

#include "core/containers/map.h"
#include "instance.h"

typedef struct gsys_export_context gsys_export_context;
typedef struct gsys_import_context gsys_import_context;

typedef struct gsys_parcel_format {
    const char *kind; // "sleep.parcel"
    uint32_t version; // `read` accepts this version and all earlier ones
    // Returns whether a handle is live, and if so sets `id` to the host's id for the entity.
    bool (*identify)(const gsys_instance *instance, uint64_t handle, uint64_t *id);
    // Serializes the entities. It must not allocate.
    void (*write)(const gsys_instance *instance, const gsys_export_context *context, gsys_writer *writer);
    // Deserializes and checks the entities, reserves memory for them, and calls gsys_import_finish_reading.
    // Only if that succeeds does it add the entities and fill `handles`. A failure is recorded in the reader,
    // and changes nothing that the host can see.
    gsys_result (*read)(gsys_instance *instance, gsys_import_context *context);
} gsys_parcel_format;

// ---- Export ----

struct gsys_export_context {
    const uint64_t *handles; // live and distinct, `stride` bytes apart
    uint32_t stride;
    uint32_t count;
    gsys_map index_by_handle; // empty for a small parcel, whose handles are searched linearly
};

uint64_t gsys_export_handle(const gsys_export_context *context, uint32_t index);

// A handle's index in the parcel, or GSYS_NONE if that entity is not being exported.
uint32_t gsys_export_index_of(const gsys_export_context *context, uint64_t handle);

// Implements gsys_x_export. Refuses stale and repeated handles, and a busy instance.
gsys_result gsys_parcel_export(const gsys_parcel_format *format, const gsys_instance *instance,
                               const uint64_t *handles, uint32_t stride, uint32_t count, void *out,
                               uint64_t capacity, uint64_t *size, gsys_error *error);

// ---- Import ----

struct gsys_import_context {
    gsys_reader reader; // positioned at what `write` wrote; copy it to read the data twice
    uint32_t count;
    uint64_t *handles; // the host's output
    gsys_import_desc desc;
    gsys_env *env;
    const uint8_t *ids; // a u64 host id for each entity, unaligned
    GSYS_ARRAY(gsys_reference) cut_references;
};

// The host's id for the entity at an index in the parcel.
uint64_t gsys_import_id(const gsys_import_context *context, uint32_t index);

// Records, for the host's `left_behind` callback, that an entity has lost a reference to something outside
// the parcel. It may allocate, so call it before gsys_import_finish_reading. `kind` is a string literal, and
// `name` points into the parcel or is NULL.
gsys_result gsys_import_cut_reference(gsys_import_context *context, uint32_t index, const char *kind,
                                      uint64_t id, const char *name);

// Call this when the parcel names a definition that the instance lacks. A lenient import records a cut
// reference and returns GSYS_OK, and the module then drops whatever needed the definition. Any other import
// fails with GSYS_ERR_NOT_FOUND.
gsys_result gsys_import_missing(gsys_import_context *context, uint32_t index, const char *kind,
                                const char *name);

// Returns GSYS_OK if the whole parcel was read without an error. The import must not fail after that.
gsys_result gsys_import_finish_reading(gsys_import_context *context);

// Implements gsys_x_import. The instance is busy while it runs.
gsys_result gsys_parcel_import(const gsys_parcel_format *format, gsys_instance *instance, const void *bytes,
                               uint64_t size, const gsys_import_desc *desc, uint64_t *out, uint32_t capacity,
                               uint32_t *total, gsys_error *error);

#endif
