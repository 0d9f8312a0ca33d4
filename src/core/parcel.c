// The frame of a parcel, and the checks that every module's export and import make. parcel.h gives the
// layout.
#include "parcel.h"

#include "envelope.h"

// Up to this many handles are searched one by one, so that moving a squad allocates nothing.
enum {
    FEW = 32
};

static gsys_result check_idle(const gsys_instance *instance, gsys_error *error) {
    if (!instance) return gsys_fail(error, GSYS_ERR_ARGUMENT, "the instance is NULL");
    if (!instance->busy) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_BUSY, "the %s is running a callback", instance->module->name);
}

// ---- Export ----

uint64_t gsys_packing_handle(const gsys_packing *packing, uint32_t place) {
    uint64_t handle;
    memcpy(&handle, (const char *)packing->handles + (size_t)place * packing->stride, sizeof handle);
    return handle;
}

uint32_t gsys_packing_place(const gsys_packing *packing, uint64_t handle) {
    if (packing->count > FEW) return gsys_map_get(&packing->places, handle);
    for (uint32_t place = 0; place < packing->count; place++) {
        if (gsys_packing_handle(packing, place) == handle) return place;
    }
    return GSYS_NONE;
}

static gsys_result write_parcel(const gsys_parcel_form *form, const gsys_instance *instance, gsys_env *env,
                                gsys_packing *packing, gsys_writer *writer, gsys_error *error) {
    gsys_envelope_begin(writer, 1);
    uint64_t begun = gsys_section_begin(writer, form->kind, NULL, form->version);
    gsys_write_u32(writer, packing->count);
    for (uint32_t place = 0; place < packing->count; place++) {
        uint64_t handle = gsys_packing_handle(packing, place), id;
        if (!form->identify(instance, handle, &id)) {
            return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, place, "handle %u is stale", place);
        }
        uint32_t first = gsys_packing_place(packing, handle);
        if (first < place) {
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, place, "handle %u repeats handle %u", place,
                                  first);
        }
        if (packing->count > FEW) {
            GSYS_TRY(gsys_fail_plain(error, gsys_map_room(env, &packing->places, 1)));
            gsys_map_put(&packing->places, handle, place);
        }
        gsys_write_u64(writer, id);
    }
    form->pack(instance, packing, writer);
    gsys_section_end(writer, begun);
    return GSYS_OK;
}

gsys_result gsys_parcel_export(const gsys_parcel_form *form, const gsys_instance *instance,
                               const uint64_t *handles, uint32_t stride, uint32_t count, void *out,
                               uint64_t capacity, uint64_t *size, gsys_error *error) {
    GSYS_TRY(check_idle(instance, error));
    if (!size || (count && !handles)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_env env = instance->env; // a copy, because a `const` call must not count bytes in the instance
    gsys_packing packing = {.handles = handles, .stride = stride ? stride : sizeof *handles, .count = count};
    gsys_writer writer = gsys_writer_to(out, capacity);
    gsys_result result = write_parcel(form, instance, &env, &packing, &writer, error);
    gsys_array_free(&env, &packing.places.entries);
    return result != GSYS_OK ? result : gsys_fail_plain(error, gsys_envelope_end(&writer, size));
}

// ---- Import ----

uint64_t gsys_unpacking_id(const gsys_unpacking *unpacking, uint32_t place) {
    uint64_t id;
    memcpy(&id, unpacking->ids + (size_t)place * sizeof id, sizeof id);
    return id;
}

gsys_result gsys_unpacking_cut(gsys_unpacking *unpacking, uint32_t place, const char *kind, uint64_t id,
                               const char *name) {
    if (!unpacking->desc.left_behind) return unpacking->reader.result;
    GSYS_TRY(gsys_read_try(&unpacking->reader, gsys_array_room(unpacking->env, &unpacking->cut, 1)));
    gsys_array_push(&unpacking->cut,
                    (gsys_reference){sizeof(gsys_reference), place, id, kind, name ? name : ""});
    return GSYS_OK;
}

gsys_result gsys_unpacking_missing(gsys_unpacking *unpacking, uint32_t place, const char *kind,
                                   const char *name) {
    if (unpacking->desc.flags & GSYS_LOAD_LENIENT) return gsys_unpacking_cut(unpacking, place, kind, 0, name);
    return gsys_read_missing(&unpacking->reader, kind, name);
}

gsys_result gsys_unpacking_ready(gsys_unpacking *unpacking) {
    return gsys_section_close(&unpacking->reader);
}

static gsys_result open_parcel(const gsys_parcel_form *form, const void *bytes, uint64_t size,
                               gsys_unpacking *unpacking, gsys_error *error) {
    gsys_envelope envelope;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, "the parcel", unpacking->desc.source, error));
    GSYS_TRY(gsys_envelope_find(&envelope, form->kind, NULL, form->version, &unpacking->reader));
    unpacking->count = gsys_read_count(&unpacking->reader, sizeof(uint64_t));
    unpacking->ids = gsys_read_view(&unpacking->reader, (uint64_t)unpacking->count * sizeof(uint64_t));
    if (unpacking->desc.ids) unpacking->ids = (const uint8_t *)unpacking->desc.ids;
    return unpacking->reader.result;
}

gsys_result gsys_parcel_import(const gsys_parcel_form *form, gsys_instance *instance, const void *bytes,
                               uint64_t size, const gsys_import_desc *desc, uint64_t *out, uint32_t capacity,
                               uint32_t *total, gsys_error *error) {
    GSYS_TRY(check_idle(instance, error));
    gsys_unpacking unpacking = {.handles = out, .env = &instance->env};
    GSYS_TRY(gsys_fail_plain(error, gsys_desc_read(&unpacking.desc, sizeof unpacking.desc, desc)));
    if (unpacking.desc.flags & ~(uint32_t)GSYS_LOAD_LENIENT) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "unknown flags");
    }
    if (!total) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(open_parcel(form, bytes, size, &unpacking, error));
    *total = unpacking.count;
    if (!out) return GSYS_OK;
    if (unpacking.count > capacity) {
        return gsys_fail(error, GSYS_ERR_CAPACITY, "the parcel holds %u entities, and there is room for %u",
                         unpacking.count, capacity);
    }

    // Host code runs in migration hooks and in the report. It must not destroy or load the instance.
    instance->busy++;
    gsys_result result = gsys_read_try(&unpacking.reader, form->unpack(instance, &unpacking));
    for (uint32_t i = 0; result == GSYS_OK && i < unpacking.cut.count; i++) {
        unpacking.desc.left_behind(unpacking.desc.user, &unpacking.cut.data[i]);
    }
    instance->busy--;
    gsys_array_free(&instance->env, &unpacking.cut);
    return result;
}
