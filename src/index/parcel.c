// Exporting and importing chosen objects. For each, version 1 holds its name or "", a u32 count, and the
// names of that many tags, by their ranks in the exporter.
#include "set.h"

#include "core/serial/parcel.h"

// ---- Export ----

static bool identify(const gsys_instance *instance, uint64_t handle, uint64_t *id) {
    *id = gsys_index_id((const gsys_index *)instance, handle);
    return gsys_index_exists((const gsys_index *)instance, handle);
}

static void pack_tags(const gsys_index *index, gsys_object object, gsys_writer *writer) {
    const index_state *state = &index->state;
    gsys_tag tags[256];
    uint32_t count = 0;
    gsys_index_list_tags_of(index, object, NULL, 0, &count);
    gsys_write_u32(writer, count);
    if (count <= GSYS_COUNT_OF(tags)) {
        gsys_index_list_tags_of(index, object, tags, GSYS_COUNT_OF(tags), &count);
        for (uint32_t i = 0; i < count; i++) gsys_write_string(writer, gsys_index_tag_name(index, tags[i]));
        return;
    }
    // With no room to sort them, ask every tag in turn.
    for (uint32_t rank = 0; rank < state->ranks.generations.count; rank++) {
        const index_tag *tag = index_tag_at_rank(state, rank);
        if (tag && !tag->is_family && gsys_index_has(index, object, tag->handle))
            gsys_write_string(writer, index_name_of(state, tag));
    }
}

static void pack(const gsys_instance *instance, const gsys_export_context *context, gsys_writer *writer) {
    const gsys_index *index = (const gsys_index *)instance;
    for (uint32_t place = 0; place < context->count; place++) {
        gsys_write_string(writer, gsys_index_name(index, gsys_export_handle(context, place)));
        pack_tags(index, gsys_export_handle(context, place), writer);
    }
}

// ---- Import ----

typedef struct growth {
    uint32_t tag;  // a slot
    uint32_t more; // the most members that it will gain
} growth;

typedef struct arrival {
    gsys_env *env;
    index_state *state;
    gsys_import_context *context;
    gsys_u32s names; // each object's id in `object_names`, or GSYS_NONE. A failure takes them out again.
    gsys_u32s tags;  // the slots of each object's tags, and then GSYS_NONE
    GSYS_ARRAY(growth) growths;
    gsys_map growth_by_tag;
    uint32_t named;
} arrival;

static gsys_result read_name(arrival *own, uint32_t place) {
    gsys_reader *reader = &own->context->reader;
    const char *name = gsys_read_string(reader);
    uint32_t id = GSYS_NONE;
    gsys_result result = name[0] ? gsys_names_add(own->env, &own->state->object_names, name, &id) : GSYS_OK;
    gsys_array_push(&own->names, id);
    own->named += id != GSYS_NONE;
    if (!gsys_read_check(reader, result != GSYS_ERR_LIMIT, "name")) return reader->result;
    if (result != GSYS_ERR_EXISTS) return result;
    if (own->context->desc.flags & GSYS_LOAD_LENIENT)
        return gsys_import_cut_reference(own->context, place, "name", 0, name);
    gsys_read_fail(reader, result, "another object has the name \"%s\"", name);
    if (reader->error) reader->error->item = place;
    return result;
}

static gsys_result count_member(arrival *own, const index_tag *tag) {
    uint32_t slot = tag->members.owner, at = gsys_map_get(&own->growth_by_tag, slot);
    if (at == GSYS_NONE) {
        GSYS_TRY(gsys_map_reserve_extra(own->env, &own->growth_by_tag, 1));
        GSYS_TRY(gsys_array_reserve_extra(own->env, &own->growths, 1));
        at = own->growths.count;
        gsys_map_put(&own->growth_by_tag, slot, at);
        gsys_array_push(&own->growths, (growth){slot, 0});
    }
    own->growths.data[at].more += own->growths.data[at].more < own->context->count;
    return GSYS_OK;
}

static gsys_result read_tags(arrival *own, uint32_t place) {
    const index_state *state = own->state;
    gsys_reader *reader = &own->context->reader;
    uint32_t count = gsys_read_count(reader, sizeof(uint32_t) + 2);
    GSYS_TRY(gsys_array_reserve_extra(own->env, &own->tags, (uint64_t)count + 1));
    for (; count; count--) {
        const char *name = gsys_read_string(reader);
        const index_tag *tag = index_tag_named(state, name);
        if (!gsys_read_check(reader, tag ? !tag->is_family : gsys_name_check(name) == GSYS_OK, "tag")) break;
        if (!tag) GSYS_TRY(gsys_import_missing(own->context, place, "tag", name));
        if (tag) gsys_array_push(&own->tags, tag->members.owner);
        for (; tag; tag = index_family_of(state, tag)) GSYS_TRY(count_member(own, tag));
    }
    gsys_array_push(&own->tags, GSYS_NONE);
    return reader->result;
}

static gsys_result make_room_in_sets(const arrival *own) {
    index_state *state = own->state;
    uint64_t links = 0;
    for (uint32_t i = 0; i < own->growths.count; i++) {
        growth next = own->growths.data[i];
        index_set *set = &state->tags.data[next.tag].members;
        GSYS_TRY(gsys_index_set_room(own->env, state, set, next.more, state->ids.count - 1));
        links += index_links_needed(set, next.more);
    }
    return gsys_index_link_room(own->env, state, links);
}

static gsys_result prepare(arrival *own) {
    index_state *state = own->state;
    uint32_t count = own->context->count, slots = state->ids.count;
    GSYS_TRY(gsys_array_reserve(own->env, &own->names, count));
    for (uint32_t place = 0; place < count; place++) {
        GSYS_TRY(read_name(own, place));
        GSYS_TRY(read_tags(own, place));
    }
    uint64_t total = gsys_slots_needed(&state->objects, count);
    GSYS_TRY(gsys_index_object_room(own->env, state, total));
    GSYS_TRY(gsys_map_reserve_extra(own->env, &state->name_by_object, own->named));
    if (own->named)
        GSYS_TRY(gsys_array_resize(own->env, &state->object_by_name, state->object_names.entries.count));

    // Sets size themselves by these two counts, so for a moment they include the new objects.
    state->ids.count = (uint32_t)total;
    state->objects.live_count += count;
    gsys_result result = make_room_in_sets(own);
    state->ids.count = slots;
    state->objects.live_count -= count;
    return result;
}

static void commit(gsys_index *index, const arrival *own) {
    index_state *state = own->state;
    const uint32_t *tag = own->tags.data;
    for (uint32_t place = 0; place < own->names.count; place++, tag++) {
        gsys_index_add(index, gsys_import_id(own->context, place), &own->context->handles[place]);
        uint32_t slot = (uint32_t)own->context->handles[place], name = own->names.data[place];
        for (; *tag != GSYS_NONE; tag++) gsys_index_give(state, &state->tags.data[*tag], slot);
        if (name == GSYS_NONE) continue;
        gsys_map_put(&state->name_by_object, slot, name);
        state->object_by_name.data[name] = slot;
    }
}

static gsys_result unpack(gsys_instance *instance, gsys_import_context *context) {
    gsys_index *index = (gsys_index *)instance;
    arrival own = {.env = &instance->env, .state = &index->state, .context = context};
    gsys_result result = prepare(&own);
    if (result == GSYS_OK) result = gsys_import_finish_reading(context);
    if (result == GSYS_OK) commit(index, &own);
    for (uint32_t place = 0; result != GSYS_OK && place < own.names.count; place++) {
        gsys_names_remove(&index->state.object_names, own.names.data[place]);
    }
    gsys_array_free(own.env, &own.names);
    gsys_array_free(own.env, &own.tags);
    gsys_array_free(own.env, &own.growths);
    gsys_array_free(own.env, &own.growth_by_tag.entries);
    return result;
}

static const gsys_parcel_format form = {"index.parcel", 1, identify, pack, unpack};

gsys_result gsys_index_export(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                              uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                              gsys_error *error) {
    return gsys_parcel_export(&form, (const gsys_instance *)index, objects, stride, count, out, capacity,
                              size, error);
}

gsys_result gsys_index_import(gsys_index *index, const void *bytes, uint64_t size,
                              const gsys_import_desc *desc, gsys_object *out, uint32_t capacity,
                              uint32_t *total, gsys_error *error) {
    return gsys_parcel_import(&form, gsys_index_instance(index), bytes, size, desc, out, capacity, total,
                              error);
}
