// Snapshots: serializing a set of instances, loading it, and hashing it.
//
// A load is a two-phase commit. First every part deserializes a staged state, which may fail and changes
// nothing. Then every part replaces its state with the staged one, which cannot fail.
#include "core/containers/names.h"
#include "core/text.h"
#include "envelope.h"
#include "instance.h"

typedef struct staged_state {
    gsys_instance *instance;
    void *state;
} staged_state;

typedef struct gsys_load {
    gsys_load_desc desc;
    gsys_env *env;                   // the first part's, from which the load allocates
    GSYS_ARRAY(staged_state) staged; // for each instance that has begun to prepare
    GSYS_ARRAY(char) dropped;        // three strings for each dropped item: its part, kind and name
    const char *part;                // the name of the part that is being prepared
    uint64_t checksum;
} gsys_load;

static uint64_t checksum_of(const void *snapshot, uint64_t size) {
    uint64_t checksum;
    memcpy(&checksum, (const char *)snapshot + size - sizeof checksum, sizeof checksum);
    return checksum;
}

uint64_t gsys_load_checksum(const gsys_reader *reader) {
    return reader->load ? reader->load->checksum : 0;
}

gsys_result gsys_snapshot_save(const gsys_part *parts, uint32_t count, void *out, uint64_t capacity,
                               uint64_t *size) {
    GSYS_TRY(gsys_parts_check(parts, count, NULL));
    if (!size) return GSYS_ERR_ARGUMENT;
    for (uint32_t i = 0; i < count; i++) {
        if (parts[i].name) GSYS_TRY(gsys_name_check(parts[i].name));
    }
    gsys_writer writer = gsys_writer_to(out, capacity);
    gsys_envelope_begin(&writer, count);
    for (uint32_t i = 0; i < count; i++) {
        const gsys_module *module = parts[i].instance->module;
        uint64_t contents_offset = gsys_section_begin(&writer, module->name, parts[i].name, module->version);
        module->write(parts[i].instance, &writer);
        const gsys_instance *inner = parts[i].instance->inner;
        if (inner) {
            gsys_write_u32(&writer, inner->module->version);
            inner->module->write(inner, &writer);
        }
        gsys_section_end(&writer, contents_offset);
    }
    GSYS_TRY(gsys_envelope_end(&writer, size));
    for (uint32_t i = 0; out && i < count; i++) {
        const gsys_instance *instance = parts[i].instance;
        if (instance->module->saved) GSYS_TRY(instance->module->saved(instance, checksum_of(out, *size)));
    }
    return GSYS_OK;
}

uint64_t gsys_snapshot_hash(const gsys_part *parts, uint32_t count) {
    if (!parts || count > GSYS_MAX_PARTS) return 0;
    uint64_t combined = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t part_hash = gsys_instance_hash(parts[i].instance);
        combined = i == 0 ? part_hash : gsys_hash_bytes(&part_hash, sizeof part_hash, combined);
    }
    return combined;
}

// ---- Reporting what a load drops ----

gsys_result gsys_read_dropped(gsys_reader *reader, const char *kind, const char *name) {
    gsys_load *load = reader->load;
    if (!load || (!load->desc.dropped && !load->env->log)) return reader->result;
    const char *strings[] = {load->part, kind, name};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(strings); i++) {
        size_t size = strlen(strings[i]) + 1;
        GSYS_TRY(gsys_read_try(reader, gsys_array_reserve_extra(load->env, &load->dropped, size)));
        memcpy(load->dropped.data + load->dropped.count, strings[i], size);
        load->dropped.count += (uint32_t)size;
    }
    return GSYS_OK;
}

bool gsys_read_is_lenient(const gsys_reader *reader) {
    return reader->load && (reader->load->desc.flags & GSYS_LOAD_LENIENT);
}

gsys_result gsys_read_missing(gsys_reader *reader, const char *kind, const char *name) {
    if (gsys_read_is_lenient(reader)) return gsys_read_dropped(reader, kind, name);
    return gsys_read_fail(reader, GSYS_ERR_NOT_FOUND, "%s needs the %s \"%s\", which is not registered",
                          reader->subject, kind, name);
}

static void report_dropped(const gsys_load *load) {
    for (uint32_t offset = 0; offset < load->dropped.count;) {
        const char *part = load->dropped.data + offset;
        const char *kind = part + strlen(part) + 1;
        const char *name = kind + strlen(kind) + 1;
        offset += (uint32_t)(name - part) + (uint32_t)strlen(name) + 1;
        if (load->desc.dropped) {
            load->desc.dropped(load->desc.user, part, kind, name);
        } else {
            gsys_log(load->env, GSYS_LOG_WARNING, "loading \"%s\" dropped the %s \"%s\"", part, kind, name);
        }
    }
}

// ---- Loading ----

static gsys_result prepare_instance(gsys_load *load, gsys_instance *instance, gsys_reader *reader) {
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve_extra(load->env, &load->staged, 1)));
    void *staged = gsys_alloc_zeroed(&instance->env, instance->module->state_size);
    if (!staged) return gsys_read_try(reader, GSYS_ERR_MEMORY);
    gsys_array_push(&load->staged, (staged_state){instance, staged});
    return gsys_read_try(reader, instance->module->prepare(instance, staged, reader));
}

static gsys_result prepare_part(gsys_load *load, const gsys_envelope *envelope, const gsys_part *part) {
    gsys_instance *instance = part->instance, *inner = instance->inner;
    const gsys_module *module = instance->module;
    gsys_reader reader;
    GSYS_TRY(gsys_envelope_find(envelope, module->name, part->name, module->version, &reader));

    char subject[GSYS_MAX_NAME + 64];
    gsys_text text = gsys_text_to(subject, sizeof subject);
    gsys_text_format(&text, "the %s section", module->name);
    if (part->name) gsys_text_format(&text, " \"%s\"", part->name);
    gsys_text_finish(&text, NULL);
    reader.subject = subject;
    reader.load = load;
    load->part = part->name ? part->name : module->name;

    GSYS_TRY(prepare_instance(load, instance, &reader));
    if (inner) {
        reader.version = gsys_read_u32(&reader);
        if (reader.version > inner->module->version) {
            return gsys_read_fail(&reader, GSYS_ERR_VERSION, "%s is from a newer gsys", subject);
        }
        GSYS_TRY(prepare_instance(load, inner, &reader));
    }
    return gsys_section_close(&reader);
}

static void commit_staged(gsys_instance *instance, void *staged) {
    const gsys_module *module = instance->module;
    gsys_visit_free(&instance->env, module->visit, gsys_instance_state(instance));
    memcpy(gsys_instance_state(instance), staged, module->state_size);
    gsys_free(&instance->env, staged, module->state_size);
    instance->epoch++;
}

static void abort_staged(gsys_instance *instance, void *staged) {
    const gsys_module *module = instance->module;
    if (module->abort) module->abort(instance, staged);
    gsys_visit_free(&instance->env, module->visit, staged);
    gsys_free(&instance->env, staged, module->state_size);
}

static gsys_result load_parts(gsys_load *load, const gsys_envelope *envelope, const gsys_part *parts,
                              uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        gsys_result result = prepare_part(load, envelope, &parts[i]);
        if (result == GSYS_OK) continue;
        if (envelope->sections.error) envelope->sections.error->item = i;
        for (uint32_t j = load->staged.count; j-- > 0;)
            abort_staged(load->staged.data[j].instance, load->staged.data[j].state);
        return result;
    }
    const staged_state *staged = load->staged.data;
    for (uint32_t i = 0; i < load->staged.count; i++) commit_staged(staged[i].instance, staged[i].state);
    // The hooks run last, so that an instance that depends on another sees the other's new state.
    for (uint32_t i = 0; i < load->staged.count; i++) {
        if (staged[i].instance->module->commit) staged[i].instance->module->commit(staged[i].instance);
    }
    return GSYS_OK;
}

static void set_busy(const gsys_part *parts, uint32_t count, bool busy) {
    for (uint32_t i = 0; i < count; i++) {
        parts[i].instance->busy = busy;
        if (parts[i].instance->inner) parts[i].instance->inner->busy = busy;
    }
}

gsys_result gsys_snapshot_load(const gsys_part *parts, uint32_t count, const void *bytes, uint64_t size,
                               const gsys_load_desc *desc, gsys_error *error) {
    gsys_load load = {0};
    GSYS_TRY(gsys_fail_plain(error, gsys_desc_read(&load.desc, sizeof load.desc, desc)));
    if (load.desc.flags & ~(uint32_t)GSYS_LOAD_LENIENT)
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "unknown flags");
    GSYS_TRY(gsys_parts_check(parts, count, error));
    gsys_envelope envelope;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, "the snapshot", load.desc.source, error));
    load.checksum = checksum_of(bytes, size);

    // Host code runs in migration hooks and in `dropped`. It must not destroy or load what is being loaded.
    load.env = &parts[0].instance->env;
    gsys_zone_begin(load.env, "snapshot.load");
    set_busy(parts, count, true);
    gsys_result result = load_parts(&load, &envelope, parts, count);
    if (result == GSYS_OK) report_dropped(&load);
    set_busy(parts, count, false);
    gsys_array_free(load.env, &load.staged);
    gsys_array_free(load.env, &load.dropped);
    gsys_zone_end(load.env);
    return result;
}
