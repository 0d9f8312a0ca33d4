// Parcels: the envelope, the list of host ids, and the checks that every module's export and import make.
// parcel.h gives the layout.
#include "parcel.h"

#include "envelope.h"

// An export of up to this many entities searches their handles linearly and builds no map. So exporting a
// squad allocates nothing, as snapshot.h promises, and is about a third faster.
enum {
    MAX_LINEAR_SEARCH = 32
};

static gsys_result check_not_busy(const gsys_instance *instance, gsys_error *error) {
    if (!instance) return gsys_fail(error, GSYS_ERR_ARGUMENT, "the instance is NULL");
    if (!instance->busy) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_BUSY, "the %s is running a callback", instance->module->name);
}

// ---- Export ----

uint64_t gsys_export_handle(const gsys_export_context *context, uint32_t index) {
    GSYS_ASSERT(index < context->count);
    uint64_t handle;
    memcpy(&handle, (const char *)context->handles + (size_t)index * context->stride, sizeof handle);
    return handle;
}

uint32_t gsys_export_index_of(const gsys_export_context *context, uint64_t handle) {
    if (context->count > MAX_LINEAR_SEARCH) return gsys_map_get(&context->index_by_handle, handle);
    for (uint32_t index = 0; index < context->count; index++) {
        if (gsys_export_handle(context, index) == handle) return index;
    }
    return GSYS_NONE;
}

static gsys_result write_parcel(const gsys_parcel_format *format, const gsys_instance *instance,
                                gsys_env *env, gsys_export_context *context, gsys_writer *writer,
                                gsys_error *error) {
    gsys_envelope_begin(writer, 1);
    uint64_t contents_offset = gsys_section_begin(writer, format->kind, NULL, format->version);
    gsys_write_u32(writer, context->count);
    for (uint32_t index = 0; index < context->count; index++) {
        uint64_t handle = gsys_export_handle(context, index), id;
        if (!format->identify(instance, handle, &id)) {
            return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, index, "handle %u is stale", index);
        }
        uint32_t first_index = gsys_export_index_of(context, handle);
        if (first_index < index) {
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, index, "handle %u repeats handle %u", index,
                                  first_index);
        }
        if (context->count > MAX_LINEAR_SEARCH) {
            GSYS_TRY(gsys_fail_plain(error, gsys_map_reserve_extra(env, &context->index_by_handle, 1)));
            gsys_map_put(&context->index_by_handle, handle, index);
        }
        gsys_write_u64(writer, id);
    }
    format->write(instance, context, writer);
    gsys_section_end(writer, contents_offset);
    return GSYS_OK;
}

gsys_result gsys_parcel_export(const gsys_parcel_format *format, const gsys_instance *instance,
                               const uint64_t *handles, uint32_t stride, uint32_t count, void *out,
                               uint64_t capacity, uint64_t *size, gsys_error *error) {
    GSYS_TRY(check_not_busy(instance, error));
    if (!size || (count && !handles)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_env env = instance->env; // a copy, because a `const` call must not count bytes in the instance
    gsys_export_context context = {
        .handles = handles, .stride = stride ? stride : sizeof *handles, .count = count};
    gsys_writer writer = gsys_writer_to(out, capacity);
    gsys_result result = write_parcel(format, instance, &env, &context, &writer, error);
    gsys_array_free(&env, &context.index_by_handle.entries);
    return result != GSYS_OK ? result : gsys_fail_plain(error, gsys_envelope_end(&writer, size));
}

// ---- Import ----

uint64_t gsys_import_id(const gsys_import_context *context, uint32_t index) {
    GSYS_ASSERT(index < context->count);
    uint64_t id;
    memcpy(&id, context->ids + (size_t)index * sizeof id, sizeof id);
    return id;
}

gsys_result gsys_import_cut_reference(gsys_import_context *context, uint32_t index, const char *kind,
                                      uint64_t id, const char *name) {
    GSYS_ASSERT(index < context->count);
    if (!context->desc.left_behind) return context->reader.result;
    GSYS_TRY(
        gsys_read_try(&context->reader, gsys_array_reserve_extra(context->env, &context->cut_references, 1)));
    gsys_reference reference = {
        .size = sizeof reference, .item = index, .id = id, .kind = kind, .name = name ? name : ""};
    gsys_array_push(&context->cut_references, reference);
    return GSYS_OK;
}

gsys_result gsys_import_missing(gsys_import_context *context, uint32_t index, const char *kind,
                                const char *name) {
    if (context->desc.flags & GSYS_LOAD_LENIENT)
        return gsys_import_cut_reference(context, index, kind, 0, name);
    return gsys_read_missing(&context->reader, kind, name);
}

gsys_result gsys_import_finish_reading(gsys_import_context *context) {
    return gsys_section_close(&context->reader);
}

static gsys_result open_parcel(const gsys_parcel_format *format, const void *bytes, uint64_t size,
                               gsys_import_context *context, gsys_error *error) {
    gsys_envelope envelope;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, "the parcel", context->desc.source, error));
    GSYS_TRY(gsys_envelope_find(&envelope, format->kind, NULL, format->version, &context->reader));
    context->count = gsys_read_count(&context->reader, sizeof(uint64_t));
    context->ids = gsys_read_view(&context->reader, (uint64_t)context->count * sizeof(uint64_t));
    if (context->desc.ids) context->ids = (const uint8_t *)context->desc.ids;
    return context->reader.result;
}

gsys_result gsys_parcel_import(const gsys_parcel_format *format, gsys_instance *instance, const void *bytes,
                               uint64_t size, const gsys_import_desc *desc, uint64_t *out, uint32_t capacity,
                               uint32_t *total, gsys_error *error) {
    GSYS_TRY(check_not_busy(instance, error));
    gsys_import_context context = {.handles = out, .env = &instance->env};
    GSYS_TRY(gsys_fail_plain(error, gsys_desc_read(&context.desc, sizeof context.desc, desc)));
    if (context.desc.flags & ~(uint32_t)GSYS_LOAD_LENIENT) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "unknown flags");
    }
    if (!total) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(open_parcel(format, bytes, size, &context, error));
    *total = context.count;
    if (!out) return GSYS_OK;
    if (context.count > capacity) {
        return gsys_fail(error, GSYS_ERR_CAPACITY, "the parcel holds %u entities, but the capacity is %u",
                         context.count, capacity);
    }

    // Host code runs in migration hooks and in `left_behind`. It must not destroy or load the instance.
    instance->busy++;
    gsys_result result = gsys_read_try(&context.reader, format->read(instance, &context));
    for (uint32_t i = 0; result == GSYS_OK && i < context.cut_references.count; i++) {
        context.desc.left_behind(context.desc.user, &context.cut_references.data[i]);
    }
    instance->busy--;
    gsys_array_free(&instance->env, &context.cut_references);
    return result;
}
