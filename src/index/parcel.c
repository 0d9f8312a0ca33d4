// Exporting chosen objects as a parcel, and importing one. For each object, version 1 holds its name and the
// names of its tags, in the exporter's order of rank. docs/formats.md has the layout.
#include "set.h"

#include "core/serial/parcel.h"

// ---- Export ----

static bool identify_object(const gsys_instance *instance, uint64_t handle, uint64_t *id) {
    *id = gsys_index_id((const gsys_index *)instance, handle);
    return gsys_index_exists((const gsys_index *)instance, handle);
}

static void write_tags(const gsys_index *index, gsys_object object, gsys_writer *writer) {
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
    // There are too many to sort on the stack, so test every tag in the order of rank.
    for (uint32_t rank = 0; rank < state->ranks.generations.count; rank++) {
        const index_tag *tag = index_tag_at_rank(state, rank);
        if (tag && !tag->is_family && gsys_index_has(index, object, tag->handle))
            gsys_write_string(writer, index_name_of(state, tag));
    }
}

static void write_parcel(const gsys_instance *instance, const gsys_export_context *context,
                         gsys_writer *writer) {
    const gsys_index *index = (const gsys_index *)instance;
    for (uint32_t item = 0; item < context->count; item++) {
        gsys_write_string(writer, gsys_index_name(index, gsys_export_handle(context, item)));
        write_tags(index, gsys_export_handle(context, item), writer);
    }
}

// ---- Import ----

typedef struct tag_growth {
    uint32_t tag_slot;
    uint32_t max_added; // an upper bound on the members that the tag gains
} tag_growth;

// What an import has read and checked, before it adds any object.
typedef struct import_plan {
    gsys_env *env;
    index_state *state;
    gsys_import_context *context;
    gsys_u32s name_ids;  // by object: its name in `object_names`, or GSYS_NONE; a failure removes them
    gsys_u32s tag_slots; // for each object in turn: the slots of its tags, and then GSYS_NONE
    GSYS_ARRAY(tag_growth) growths;
    gsys_map growth_by_tag; // indices into `growths`
    uint32_t named_count;
} import_plan;

static gsys_result read_name(import_plan *plan, uint32_t item) {
    gsys_reader *reader = &plan->context->reader;
    const char *name = gsys_read_string(reader);
    uint32_t name_id = GSYS_NONE;
    gsys_result result =
        name[0] ? gsys_names_add(plan->env, &plan->state->object_names, name, &name_id) : GSYS_OK;
    gsys_array_push(&plan->name_ids, name_id);
    plan->named_count += name_id != GSYS_NONE;
    if (!gsys_read_check(reader, result != GSYS_ERR_LIMIT, "name")) return reader->result;
    if (result != GSYS_ERR_EXISTS) return result;
    if (plan->context->desc.flags & GSYS_LOAD_LENIENT)
        return gsys_import_cut_reference(plan->context, item, "name", 0, name);
    gsys_read_fail(reader, result, "another object has the name \"%s\"", name);
    if (reader->error) reader->error->item = item;
    return result;
}

static gsys_result count_new_member(import_plan *plan, const index_tag *tag) {
    uint32_t slot = index_tag_slot(tag), growth_index = gsys_map_get(&plan->growth_by_tag, slot);
    if (growth_index == GSYS_NONE) {
        GSYS_TRY(gsys_map_reserve_extra(plan->env, &plan->growth_by_tag, 1));
        GSYS_TRY(gsys_array_reserve_extra(plan->env, &plan->growths, 1));
        growth_index = plan->growths.count;
        gsys_map_put(&plan->growth_by_tag, slot, growth_index);
        gsys_array_push(&plan->growths, (tag_growth){slot, 0});
    }
    // A family is counted once for each tag under it, but gains each object only once.
    tag_growth *growth = &plan->growths.data[growth_index];
    if (growth->max_added < plan->context->count) growth->max_added++;
    return GSYS_OK;
}

static gsys_result read_tags(import_plan *plan, uint32_t item) {
    const index_state *state = plan->state;
    gsys_reader *reader = &plan->context->reader;
    const uint32_t min_name_size = sizeof(uint32_t) + 2; // a length, one character and a terminator
    uint32_t count = gsys_read_count(reader, min_name_size);
    GSYS_TRY(gsys_array_reserve_extra(plan->env, &plan->tag_slots, (uint64_t)count + 1));
    for (; count; count--) {
        const char *name = gsys_read_string(reader);
        const index_tag *tag = index_tag_named(state, name);
        bool is_valid = tag ? !tag->is_family : gsys_name_check(name) == GSYS_OK;
        if (!gsys_read_check(reader, is_valid, "tag")) break;
        if (!tag) GSYS_TRY(gsys_import_missing(plan->context, item, "tag", name));
        if (tag) gsys_array_push(&plan->tag_slots, index_tag_slot(tag));
        for (; tag; tag = index_family_of(state, tag)) GSYS_TRY(count_new_member(plan, tag));
    }
    gsys_array_push(&plan->tag_slots, GSYS_NONE);
    return reader->result;
}

static gsys_result reserve_sets(const import_plan *plan) {
    index_state *state = plan->state;
    uint64_t membership_count = 0;
    for (uint32_t i = 0; i < plan->growths.count; i++) {
        tag_growth growth = plan->growths.data[i];
        index_set *set = &state->tags.data[growth.tag_slot].members;
        GSYS_TRY(gsys_index_set_reserve_extra(plan->env, state, set, growth.max_added, state->ids.count - 1));
        membership_count += index_memberships_needed(set, growth.max_added);
    }
    return gsys_index_reserve_memberships(plan->env, state, membership_count);
}

static gsys_result prepare_import(import_plan *plan) {
    index_state *state = plan->state;
    uint32_t count = plan->context->count, slot_count = state->ids.count;
    GSYS_TRY(gsys_array_reserve(plan->env, &plan->name_ids, count));
    for (uint32_t item = 0; item < count; item++) {
        GSYS_TRY(read_name(plan, item));
        GSYS_TRY(read_tags(plan, item));
    }
    uint64_t total = gsys_slots_needed(&state->objects, count);
    GSYS_TRY(gsys_index_reserve_objects(plan->env, state, total));
    GSYS_TRY(gsys_map_reserve_extra(plan->env, &state->name_by_object, plan->named_count));
    if (plan->named_count)
        GSYS_TRY(gsys_array_resize(plan->env, &state->object_by_name, state->object_names.entries.count));

    // A set's size and representation depend on these two counts, so they include the new objects while the
    // sets are reserved.
    state->ids.count = (uint32_t)total;
    state->objects.live_count += count;
    gsys_result result = reserve_sets(plan);
    state->ids.count = slot_count;
    state->objects.live_count -= count;
    return result;
}

static void commit_import(gsys_index *index, const import_plan *plan) {
    index_state *state = plan->state;
    const uint32_t *tag_slot = plan->tag_slots.data;
    for (uint32_t item = 0; item < plan->name_ids.count; item++, tag_slot++) {
        gsys_result result =
            gsys_index_add(index, gsys_import_id(plan->context, item), &plan->context->handles[item]);
        GSYS_ASSERT(result == GSYS_OK); // its slot was reserved
        uint32_t slot = (uint32_t)plan->context->handles[item], name_id = plan->name_ids.data[item];
        for (; *tag_slot != GSYS_NONE; tag_slot++)
            gsys_index_tag_slot(state, &state->tags.data[*tag_slot], slot);
        if (name_id == GSYS_NONE) continue;
        gsys_map_put(&state->name_by_object, slot, name_id);
        state->object_by_name.data[name_id] = slot;
    }
}

static gsys_result read_parcel(gsys_instance *instance, gsys_import_context *context) {
    gsys_index *index = (gsys_index *)instance;
    import_plan plan = {.env = &instance->env, .state = &index->state, .context = context};
    gsys_result result = prepare_import(&plan);
    if (result == GSYS_OK) result = gsys_import_finish_reading(context);
    if (result == GSYS_OK) commit_import(index, &plan);
    // The names were added while reading, to find duplicates. A failure takes them out again.
    for (uint32_t item = 0; result != GSYS_OK && item < plan.name_ids.count; item++) {
        gsys_names_remove(&index->state.object_names, plan.name_ids.data[item]);
    }
    gsys_array_free(plan.env, &plan.name_ids);
    gsys_array_free(plan.env, &plan.tag_slots);
    gsys_array_free(plan.env, &plan.growths);
    gsys_array_free(plan.env, &plan.growth_by_tag.entries);
    return result;
}

static const gsys_parcel_format parcel_format = {
    .kind = "index.parcel",
    .version = 1,
    .identify = identify_object,
    .write = write_parcel,
    .read = read_parcel,
};

gsys_result gsys_index_export(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                              uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                              gsys_error *error) {
    return gsys_parcel_export(&parcel_format, (const gsys_instance *)index, objects, stride, count, out,
                              capacity, size, error);
}

gsys_result gsys_index_import(gsys_index *index, const void *bytes, uint64_t size,
                              const gsys_import_desc *desc, gsys_object *out, uint32_t capacity,
                              uint32_t *total, gsys_error *error) {
    return gsys_parcel_import(&parcel_format, gsys_index_instance(index), bytes, size, desc, out, capacity,
                              total, error);
}
