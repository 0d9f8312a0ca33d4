// A blob holds the host's bytes, so that they are saved with the library's state. It is also the smallest
// example of a stateful module. The serialized form is a u32 version, a u32 size and the bytes.
#include "instance.h"

typedef struct blob_state {
    gsys_bytes bytes;
    uint32_t version;
} blob_state;

struct gsys_blob {
    gsys_instance base;
    blob_state state;
};

static void visit_blob(gsys_visitor *visitor, void *data) {
    blob_state *state = data;
    gsys_visit_array(visitor, &state->bytes);
    gsys_visit_value(visitor, &state->version);
}

static void write_blob(const gsys_instance *instance, gsys_writer *writer) {
    const blob_state *state = &((const gsys_blob *)instance)->state;
    gsys_write_u32(writer, state->version);
    gsys_write_array(writer, &state->bytes);
}

static gsys_result prepare_blob(gsys_instance *instance, void *staged, gsys_reader *reader) {
    blob_state *state = staged;
    state->version = gsys_read_u32(reader);
    return gsys_read_array(reader, &instance->env, &state->bytes);
}

static const gsys_module blob_module = {
    .name = "blob",
    .version = 1,
    .size = sizeof(gsys_blob),
    .state_offset = offsetof(gsys_blob, state),
    .state_size = sizeof(blob_state),
    .visit = visit_blob,
    .write = write_blob,
    .prepare = prepare_blob,
};

gsys_result gsys_blob_create(const gsys_blob_desc *desc, gsys_blob **blob) {
    if (!blob) return GSYS_ERR_ARGUMENT;
    *blob = NULL;
    gsys_blob_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (settings.reserved) return GSYS_ERR_ARGUMENT;
    gsys_result result;
    *blob = gsys_instance_create(&blob_module, settings.host, &result);
    return result;
}

gsys_result gsys_blob_destroy(gsys_blob *blob) {
    if (!blob) return GSYS_OK;
    if (blob->base.busy) return GSYS_ERR_BUSY;
    gsys_instance_destroy(&blob->base);
    return GSYS_OK;
}

gsys_result gsys_blob_set(gsys_blob *blob, const void *bytes, uint64_t size, uint32_t version) {
    if (!blob || (!bytes && size)) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_array_reserve(&blob->base.env, &blob->state.bytes, size));
    if (size) memmove(blob->state.bytes.data, bytes, (size_t)size); // `bytes` may point into the blob
    blob->state.bytes.count = (uint32_t)size;
    blob->state.version = version;
    return GSYS_OK;
}

const void *gsys_blob_get(const gsys_blob *blob, uint64_t *size, uint32_t *version) {
    if (size) *size = blob ? blob->state.bytes.count : 0;
    if (version) *version = blob ? blob->state.version : 0;
    return blob ? blob->state.bytes.data : NULL;
}

gsys_instance *gsys_blob_instance(gsys_blob *blob) {
    return blob ? &blob->base : NULL;
}
