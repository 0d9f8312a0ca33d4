// Saving, loading and checkpoints. After the slots, each live list is stored as:
//
//     u32 budget, f32 turn threshold, move threshold and hysteresis
//     u32 view flags, f32 eye[3] and direction[3], u8 stale, u64 sorts, u64 table hash
//     the order
//     the sort under way: u32 items to sort, u64 work done, and the keys measured so far
#include "state.h"

void gsys_sort_visit_list(gsys_visitor *visitor, void *data) {
    sort_list *list = data;
    gsys_visit_value(visitor, &list->at);
    gsys_visit_array(visitor, &list->order);
    gsys_visit_value(visitor, &list->spread.at);
    gsys_visit_array(visitor, &list->spread.keys);
    gsys_visit_array(visitor, &list->spread.from);
    gsys_visit_array(visitor, &list->spread.to);
    gsys_visit_array(visitor, &list->spread.counts);
}

static void visit_state(gsys_visitor *visitor, void *data) {
    sort_state *state = data;
    gsys_slots_visit(visitor, &state->slots);
    gsys_visit_nested(visitor, &state->lists, gsys_sort_visit_list);
}

// ---- Writing ----

static void write_list(const sort_list *list, gsys_writer *writer) {
    gsys_write_u32(writer, list->at.desc.budget);
    gsys_write_f32(writer, list->at.desc.turn_threshold);
    gsys_write_f32(writer, list->at.desc.move_threshold);
    gsys_write_f32(writer, list->at.desc.hysteresis);
    gsys_write_u32(writer, list->at.camera.flags);
    gsys_write_bytes(writer, list->at.camera.eye, sizeof list->at.camera.eye);
    gsys_write_bytes(writer, list->at.camera.direction, sizeof list->at.camera.direction);
    gsys_write_u8(writer, list->at.stale != 0);
    gsys_write_u64(writer, list->at.sorts);
    gsys_write_u64(writer, list->at.table);
    gsys_write_array(writer, &list->order);
    gsys_write_u32(writer, list->spread.at.count);
    gsys_write_u64(writer, list->spread.at.work);
    gsys_write_array(writer, &list->spread.keys);
}

static void write_state(const gsys_instance *instance, gsys_writer *writer) {
    const sort_state *state = &((const gsys_sort *)instance)->state;
    gsys_slots_write(&state->slots, writer);
    for (uint32_t slot = 0; slot < state->lists.count; slot++) {
        if (gsys_slots_live(&state->slots, slot)) write_list(&state->lists.data[slot], writer);
    }
}

// ---- Reading ----

// Marks each index that it meets in the top bit of the entry with that number, and clears the marks after.
static bool is_permutation(uint32_t *order, uint32_t count) {
    if (count > GSYS_SORT_MAX_COUNT) return false;
    for (uint32_t i = 0; i < count; i++) {
        if (order[i] >= count) return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *entry = &order[order[i] & ~SORT_SIGN];
        if (*entry & SORT_SIGN) return false;
        *entry |= SORT_SIGN;
    }
    for (uint32_t i = 0; i < count; i++) order[i] &= ~SORT_SIGN;
    return true;
}

static bool read_camera(sort_camera *camera, gsys_reader *reader) {
    camera->flags = gsys_read_u32(reader);
    gsys_read_bytes(reader, camera->eye, sizeof camera->eye);
    gsys_read_bytes(reader, camera->direction, sizeof camera->direction);
    bool sound = camera->flags <= (GSYS_SORT_BY_DISTANCE | GSYS_SORT_FRONT_TO_BACK);
    for (int axis = 0; axis < 3; axis++) {
        sound &= gsys_float_is_finite(camera->eye[axis]) && gsys_float_is_finite(camera->direction[axis]);
    }
    return sound;
}

// Does the stored work again.
static gsys_result read_spread(gsys_env *env, sort_spread *spread, gsys_reader *reader) {
    uint32_t count = gsys_read_u32(reader);
    uint64_t work = gsys_read_u64(reader);
    uint32_t measured = gsys_read_count(reader, sizeof(uint64_t));
    bool sound =
        count <= GSYS_SORT_MAX_COUNT && measured == GSYS_MIN(work, count) && (work == 0) == (count == 0);
    if (!gsys_read_check(reader, sound, "sort under way") || work == 0) return reader->result;

    GSYS_TRY(gsys_read_try(reader, gsys_sort_spread_room(env, spread, measured)));
    gsys_sort_spread_begin(spread, count);
    for (uint32_t i = 0; i < measured; i++) gsys_sort_spread_add(spread, gsys_read_u64(reader));
    gsys_read_check(reader, !gsys_sort_spread_deal(spread, work - measured), "work done");
    return reader->result;
}

static gsys_result read_list(gsys_env *env, sort_list *list, gsys_reader *reader) {
    list->at.desc.budget = gsys_read_u32(reader);
    list->at.desc.turn_threshold = gsys_read_f32(reader);
    list->at.desc.move_threshold = gsys_read_f32(reader);
    list->at.desc.hysteresis = gsys_read_f32(reader);
    gsys_read_check(reader, gsys_sort_list_desc_is_sound(&list->at.desc), "list settings");
    gsys_read_check(reader, read_camera(&list->at.camera, reader), "view");
    list->at.stale = gsys_read_u8(reader) != 0;
    list->at.sorts = gsys_read_u64(reader);
    list->at.table = gsys_read_u64(reader);
    GSYS_TRY(gsys_read_array(reader, env, &list->order));
    gsys_read_check(reader, is_permutation(list->order.data, list->order.count), "order");
    return read_spread(env, &list->spread, reader);
}

// A loaded order is new to the host, unless the list had the same one.
static void stamp_order(gsys_sort *sort, sort_list *loaded, gsys_sort_list handle) {
    const sort_list *present = sort_find_list(sort, handle);
    bool same = present && gsys_sort_is_the_order(present, loaded->order.data, loaded->order.count);
    loaded->at.stamp = same ? present->at.stamp : ++sort->stamps;
    loaded->shown = present ? present->shown : 0;
}

static gsys_result prepare_state(gsys_instance *instance, void *staged, gsys_reader *reader) {
    sort_state *state = staged;
    GSYS_TRY(gsys_slots_read(&instance->env, &state->slots, reader));
    uint32_t slots = state->slots.generations.count;
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve_nested(&instance->env, &state->lists, slots)));
    state->lists.count = slots;
    for (uint32_t slot = 0; slot < slots; slot++) {
        if (!gsys_slots_live(&state->slots, slot)) continue;
        GSYS_TRY(read_list(&instance->env, &state->lists.data[slot], reader));
        stamp_order((gsys_sort *)instance, &state->lists.data[slot], gsys_slots_handle(&state->slots, slot));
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
    .prepare = prepare_state,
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
