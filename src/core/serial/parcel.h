// Parcels: what the modules' export and import calls share. snapshot.h gives the public contract.
//
// A parcel is an envelope with one section, of kind "<module>.parcel" and no name. It holds a u32 count, each
// entity's u64 host id, and then what the module writes. That is logical state: names in place of numbers,
// time left in place of instants, and places in the parcel in place of handles. A reference that leaves the
// parcel is written as the host's id of its target, so that the import can report it.
#ifndef GSYS_CORE_PARCEL_H
#define GSYS_CORE_PARCEL_H

#include "core/containers/map.h"
#include "instance.h"

typedef struct gsys_export_context gsys_export_context;
typedef struct gsys_import_context gsys_import_context;

typedef struct gsys_parcel_format {
    const char *kind; // "sleep.parcel"
    uint32_t version; // `unpack` reads this one and all before it
    // Whether a handle is live, and if so the host's id for it.
    bool (*identify)(const gsys_instance *instance, uint64_t handle, uint64_t *id);
    // Writes the entities. It cannot allocate.
    void (*write)(const gsys_instance *instance, const gsys_export_context *context, gsys_writer *writer);
    // Reads the entities, trusting nothing; reserves; passes gsys_import_finish_reading; and only then adds
    // them and fills `handles`. A failure is recorded in the reader, and changes nothing visible.
    gsys_result (*read)(gsys_instance *instance, gsys_import_context *context);
} gsys_parcel_format;

// ---- Export ----

struct gsys_export_context {
    const uint64_t *handles; // live and distinct, at a stride
    uint32_t stride;
    uint32_t count;
    gsys_map places; // from a handle to its place; empty where there are few
};

uint64_t gsys_export_handle(const gsys_export_context *context, uint32_t place);

// A handle's place in the parcel, or GSYS_NONE if it stays behind.
uint32_t gsys_export_index_of(const gsys_export_context *context, uint64_t handle);

// The whole of gsys_x_export. Refuses stale and repeated handles, and a busy instance.
gsys_result gsys_parcel_export(const gsys_parcel_format *form, const gsys_instance *instance,
                               const uint64_t *handles, uint32_t stride, uint32_t count, void *out,
                               uint64_t capacity, uint64_t *size, gsys_error *error);

// ---- Import ----

struct gsys_import_context {
    gsys_reader reader; // at what `pack` wrote; copy it to read twice
    uint32_t count;
    uint64_t *handles; // the host's output
    gsys_import_desc desc;
    gsys_env *env;
    const uint8_t *ids;
    GSYS_ARRAY(gsys_reference) cut;
};

// The host's id for the entity at a place.
uint64_t gsys_import_id(const gsys_import_context *context, uint32_t place);

// Lists a reference that did not come along. It may allocate, so call it before gsys_import_finish_reading.
// `kind` is a literal, and `name` lies in the parcel or is NULL.
gsys_result gsys_import_cut_reference(gsys_import_context *context, uint32_t place, const char *kind,
                                      uint64_t id, const char *name);

// For a name that this instance has not defined. A lenient import lists it and returns GSYS_OK, and the
// module drops what needed it; any other fails with GSYS_ERR_NOT_FOUND.
gsys_result gsys_import_missing(gsys_import_context *context, uint32_t place, const char *kind,
                                const char *name);

// GSYS_OK if all was read, and all is well. After it nothing may fail.
gsys_result gsys_import_finish_reading(gsys_import_context *context);

// The whole of gsys_x_import. The instance is busy while it runs.
gsys_result gsys_parcel_import(const gsys_parcel_format *form, gsys_instance *instance, const void *bytes,
                               uint64_t size, const gsys_import_desc *desc, uint64_t *out, uint32_t capacity,
                               uint32_t *total, gsys_error *error);

#endif
