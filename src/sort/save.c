// Serialization of the lists, and their visitors for checkpoints. After the handle pool, each live list is:
//
//     u32 budget, f32 turn threshold, move threshold and hysteresis
//     u32 view flags, f32 eye[3] and direction[3], u8 needs sort, u64 sorts, u64 table hash
//     the order
//     the sort under way: u32 items to sort, u64 work done, and the keys computed so far
#include "state.h"

void gsys_sort_visit_list(gsys_visitor *visitor, void *data) {
    sort_list *list = data;
    gsys_visit_value(visitor, &list->scalars);
    gsys_visit_array(visitor, &list->order);
    gsys_visit_value(visitor, &list->incremental.scalars);
    gsys_visit_array(visitor, &list->incremental.keys);
    gsys_visit_array(visitor, &list->incremental.source);
    gsys_visit_array(visitor, &list->incremental.destination);
    gsys_visit_array(visitor, &list->incremental.histograms);
}

static void visit_state(gsys_visitor *visitor, void *data) {
    sort_state *state = data;
    gsys_slots_visit(visitor, &state->slots);
    gsys_visit_nested(visitor, &state->lists, gsys_sort_visit_list);
}

// ---- Writing ----

static void write_list(const sort_list *list, gsys_writer *writer) {
    gsys_write_u32(writer, list->scalars.desc.budget);
    gsys_write_f32(writer, list->scalars.desc.turn_threshold);
    gsys_write_f32(writer, list->scalars.desc.move_threshold);
    gsys_write_f32(writer, list->scalars.desc.hysteresis);
    gsys_write_u32(writer, list->scalars.camera.flags);
    gsys_write_bytes(writer, list->scalars.camera.eye, sizeof list->scalars.camera.eye);
    gsys_write_bytes(writer, list->scalars.camera.direction, sizeof list->scalars.camera.direction);
    gsys_write_u8(writer, list->scalars.needs_sort != 0);
    gsys_write_u64(writer, list->scalars.sort_count);
    gsys_write_u64(writer, list->scalars.table_hash);
    gsys_write_array(writer, &list->order);
    gsys_write_u32(writer, list->incremental.scalars.count);
    gsys_write_u64(writer, list->incremental.scalars.work);
    gsys_write_array(writer, &list->incremental.keys);
}

static void write_state(const gsys_instance *instance, gsys_writer *writer) {
    const sort_state *state = &((const gsys_sort *)instance)->state;
    gsys_slots_write(&state->slots, writer);
    for (uint32_t slot = 0; slot < state->lists.count; slot++) {
        if (gsys_slots_live(&state->slots, slot)) write_list(&state->lists.data[slot], writer);
    }
}

// ---- Reading ----

// To avoid allocating, it uses the top bit of `order[i]` to record that item i has been seen. On success it
// clears those bits again.
static bool is_permutation(uint32_t *order, uint32_t count) {
    if (count > GSYS_SORT_MAX_COUNT) return false;
    for (uint32_t i = 0; i < count; i++) {
        if (order[i] >= count) return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *entry = &order[order[i] & ~SORT_SIGN_BIT];
        if (*entry & SORT_SIGN_BIT) return false;
        *entry |= SORT_SIGN_BIT;
    }
    for (uint32_t i = 0; i < count; i++) order[i] &= ~SORT_SIGN_BIT;
    return true;
}

static bool read_camera(sort_camera *camera, gsys_reader *reader) {
    camera->flags = gsys_read_u32(reader);
    gsys_read_bytes(reader, camera->eye, sizeof camera->eye);
    gsys_read_bytes(reader, camera->direction, sizeof camera->direction);
    bool is_valid = camera->flags <= (GSYS_SORT_BY_DISTANCE | GSYS_SORT_FRONT_TO_BACK);
    for (int axis = 0; axis < 3; axis++) {
        is_valid &= gsys_float_is_finite(camera->eye[axis]) && gsys_float_is_finite(camera->direction[axis]);
    }
    return is_valid;
}

// Rebuilds the incremental sort by repeating the work that was saved.
static gsys_result read_incremental(gsys_env *env, sort_incremental *radix, gsys_reader *reader) {
    uint32_t count = gsys_read_u32(reader);
    uint64_t work = gsys_read_u64(reader);
    uint32_t key_count = gsys_read_count(reader, sizeof(uint64_t));
    bool is_valid =
        count <= GSYS_SORT_MAX_COUNT && key_count == GSYS_MIN(work, count) && (work == 0) == (count == 0);
    if (!gsys_read_check(reader, is_valid, "sort under way") || work == 0) return reader->result;

    GSYS_TRY(gsys_read_try(reader, gsys_sort_incremental_reserve(env, radix, key_count)));
    gsys_sort_incremental_begin(radix, count);
    for (uint32_t i = 0; i < key_count; i++) gsys_sort_incremental_add_key(radix, gsys_read_u64(reader));
    gsys_read_check(reader, !gsys_sort_incremental_run(radix, work - key_count), "work done");
    return reader->result;
}

static gsys_result read_list(gsys_env *env, sort_list *list, gsys_reader *reader) {
    list->scalars.desc.budget = gsys_read_u32(reader);
    list->scalars.desc.turn_threshold = gsys_read_f32(reader);
    list->scalars.desc.move_threshold = gsys_read_f32(reader);
    list->scalars.desc.hysteresis = gsys_read_f32(reader);
    gsys_read_check(reader, gsys_sort_list_desc_is_valid(&list->scalars.desc), "list settings");
    gsys_read_check(reader, read_camera(&list->scalars.camera, reader), "view");
    list->scalars.needs_sort = gsys_read_u8(reader) != 0;
    list->scalars.sort_count = gsys_read_u64(reader);
    list->scalars.table_hash = gsys_read_u64(reader);
    GSYS_TRY(gsys_read_array(reader, env, &list->order));
    gsys_read_check(reader, is_permutation(list->order.data, list->order.count), "order");
    return read_incremental(env, &list->incremental, reader);
}

// The host must upload a loaded order, unless the list already had that same order.
static void assign_version(gsys_sort *sort, sort_list *loaded, gsys_sort_list handle) {
    const sort_list *current = sort_find_list(sort, handle);
    bool has_same_order =
        current && gsys_sort_list_has_order(current, loaded->order.data, loaded->order.count);
    loaded->scalars.version = has_same_order ? current->scalars.version : ++sort->last_version;
    loaded->reported_version = current ? current->reported_version : 0;
}

static gsys_result read_state(gsys_instance *instance, void *staged, gsys_reader *reader) {
    sort_state *state = staged;
    GSYS_TRY(gsys_slots_read(&instance->env, &state->slots, reader));
    uint32_t slot_count = state->slots.generations.count;
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve_nested(&instance->env, &state->lists, slot_count)));
    state->lists.count = slot_count;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        if (!gsys_slots_live(&state->slots, slot)) continue;
        GSYS_TRY(read_list(&instance->env, &state->lists.data[slot], reader));
        assign_version((gsys_sort *)instance, &state->lists.data[slot],
                       gsys_slots_handle(&state->slots, slot));
    }
    return GSYS_OK;
}

const gsys_module gsys_sort_module = {
    .name = "sort",
    .version = 1,
    .size = sizeof(gsys_sort),
    .state_offset = offsetof(gsys_sort, state),
    .state_size = sizeof(sort_state),
    .visit = visit_state,
    .write = write_state,
    .prepare = read_state,
    .validate = GSYS_VALIDATOR(gsys_sort_validate),
};

gsys_result gsys_sort_save(const gsys_sort *sort, void *out, uint64_t capacity, uint64_t *size) {
    return gsys_instance_save(sort ? &sort->base : NULL, out, capacity, size);
}

gsys_result gsys_sort_load(gsys_sort *sort, const void *bytes, uint64_t size, gsys_error *error) {
    return gsys_instance_load(gsys_sort_instance(sort), bytes, size, error);
}

uint64_t gsys_sort_hash(const gsys_sort *sort) {
    return gsys_instance_hash(sort ? &sort->base : NULL);
}

gsys_instance *gsys_sort_instance(gsys_sort *sort) {
    return sort ? &sort->base : NULL;
}
