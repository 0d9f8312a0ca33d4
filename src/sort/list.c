// Lists: draw orders that are kept from frame to frame, and sorted again only when the view or the items
// change.
//
// A refresh does everything that can fail, including computing depths, before it modifies the list.
#include "state.h"

#define DEFAULT_HYSTERESIS 0.05f
#define PI 3.14159265f

// ---- Adding, configuring and reading lists ----

bool gsys_sort_list_desc_is_valid(const gsys_sort_list_desc *desc) {
    return sort_is_non_negative(desc->turn_threshold) && sort_is_non_negative(desc->move_threshold) &&
           gsys_float_is_finite(desc->hysteresis) && !desc->reserved;
}

static gsys_result read_desc(const gsys_sort_list_desc *host_desc, gsys_sort_list_desc *desc) {
    GSYS_TRY(gsys_desc_read(desc, sizeof *desc, host_desc));
    bool hysteresis_is_zero = (gsys_float_bits(desc->hysteresis) & ~SORT_SIGN_BIT) == 0;
    if (hysteresis_is_zero) desc->hysteresis = DEFAULT_HYSTERESIS;
    return gsys_sort_list_desc_is_valid(desc) ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_sort_add_list(gsys_sort *sort, const gsys_sort_list_desc *desc, gsys_sort_list *list) {
    if (!sort || !list) return GSYS_ERR_ARGUMENT;
    sort_state *state = &sort->state;
    gsys_sort_list_desc checked;
    GSYS_TRY(read_desc(desc, &checked));
    GSYS_TRY(gsys_array_reserve_nested(&sort->base.env, &state->lists, gsys_slots_needed(&state->slots, 1)));
    GSYS_TRY(gsys_slots_reserve_extra(&sort->base.env, &state->slots, 1));
    uint32_t slot = gsys_slots_add(&state->slots);
    state->lists.count = state->slots.generations.count;
    sort_list *added = &state->lists.data[slot];
    added->scalars.desc = checked;
    added->scalars.needs_sort = true;
    added->reported_version = added->scalars.version = 0;
    *list = gsys_slots_handle(&state->slots, slot);
    return GSYS_OK;
}

gsys_result gsys_sort_remove_list(gsys_sort *sort, gsys_sort_list list) {
    if (!sort) return GSYS_ERR_ARGUMENT;
    sort_list *found = sort_find_list(sort, list);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    gsys_visit_free(&sort->base.env, gsys_sort_visit_list, found);
    gsys_slots_remove(&sort->state.slots, (uint32_t)list);
    return GSYS_OK;
}

gsys_result gsys_sort_configure_list(gsys_sort *sort, gsys_sort_list list, const gsys_sort_list_desc *desc) {
    if (!sort) return GSYS_ERR_ARGUMENT;
    sort_list *found = sort_find_list(sort, list);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    gsys_sort_list_desc checked;
    GSYS_TRY(read_desc(desc, &checked));
    found->scalars.desc = checked;
    return GSYS_OK;
}

gsys_result gsys_sort_mark_changed(gsys_sort *sort, gsys_sort_list list) {
    if (!sort) return GSYS_ERR_ARGUMENT;
    sort_list *found = sort_find_list(sort, list);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    found->scalars.needs_sort = true;
    return GSYS_OK;
}

const uint32_t *gsys_sort_order(const gsys_sort *sort, gsys_sort_list list, uint32_t *count) {
    const sort_list *found = sort ? sort_find_list(sort, list) : NULL;
    if (count) *count = found ? found->order.count : 0;
    return found ? found->order.data : NULL;
}

gsys_result gsys_sort_list_info(const gsys_sort *sort, gsys_sort_list list, gsys_sort_list_status *status) {
    if (!sort || !status) return GSYS_ERR_ARGUMENT;
    const sort_list *found = sort_find_list(sort, list);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    uint64_t work = found->incremental.scalars.work;
    gsys_sort_list_status info = {
        .size = sizeof info, .under_way = work != 0, .work = work, .sorts = found->scalars.sort_count};
    memcpy(info.direction, found->scalars.camera.direction, sizeof info.direction);
    memcpy(info.eye, found->scalars.camera.eye, sizeof info.eye);
    return gsys_desc_write(status, &info, sizeof info);
}

// ---- Refreshing ----

static double distance_squared(const float *a, const float *b) {
    double x = (double)a[0] - b[0], y = (double)a[1] - b[1], z = (double)a[2] - b[2];
    return x * x + y * y + z * z;
}

// A turn is measured by the chord between the two unit directions. Unlike a cosine, that is accurate for
// small angles.
static GSYS_NOINLINE bool is_past_threshold(const sort_list *list, const sort_camera *camera) {
    double max_move = list->scalars.desc.move_threshold;
    if (distance_squared(camera->eye, list->scalars.camera.eye) > max_move * max_move) return true;
    double chord_squared = distance_squared(camera->direction, list->scalars.camera.direction);
    if (chord_squared == 0 || list->scalars.desc.turn_threshold >= PI) return false;
    double max_chord = 2.0 * gsys_math_sin(list->scalars.desc.turn_threshold / 2);
    return chord_squared > max_chord * max_chord;
}

static bool needs_sorting(const sort_list *list, const sort_camera *camera, uint32_t count) {
    if (list->scalars.needs_sort || list->scalars.table_hash || list->order.count != count) return true;
    if (list->scalars.camera.flags != camera->flags) return true;
    gsys_fp_mode mode = gsys_fp_enter();
    bool is_past = is_past_threshold(list, camera);
    gsys_fp_leave(mode);
    return is_past;
}

// Makes an order a permutation of `count` items: new items go last, and removed ones drop out.
static void resize_order(gsys_u32s *order, uint32_t count) {
    GSYS_ASSERT(count <= order->capacity);
    while (order->count < count) {
        order->data[order->count] = order->count;
        order->count++;
    }
    if (order->count == count) return;
    for (uint32_t i = 0, kept = 0; kept < count; i++) {
        order->data[kept] = order->data[i];
        kept += order->data[i] < count;
    }
    order->count = count;
}

bool gsys_sort_list_has_order(const sort_list *list, const uint32_t *order, uint32_t count) {
    return list->order.count == count &&
           (count == 0 || memcmp(list->order.data, order, count * sizeof *order) == 0);
}

bool gsys_sort_set_list_order(sort_list *list, const uint32_t *order, uint32_t count) {
    GSYS_ASSERT(count <= list->order.capacity);
    gsys_sort_incremental_reset(&list->incremental);
    list->scalars.sort_count++;
    if (gsys_sort_list_has_order(list, order, count)) return false;
    gsys_copy(list->order.data, order, count * sizeof *order);
    list->order.count = count;
    return true;
}

static void record_sort_start(sort_list *list, const sort_camera *camera) {
    list->scalars.camera = *camera;
    list->scalars.needs_sort = false;
    list->scalars.table_hash = 0;
}

static gsys_result sort_at_once(gsys_sort *sort, sort_list *list, const gsys_sort_geometry *geometry,
                                const sort_camera *camera, bool *changed, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve(&sort->base.env, &sort->order, geometry->count)));
    GSYS_TRY(gsys_sort_checked_geometry(sort, geometry, camera, sort->order.data, error));
    record_sort_start(list, camera);
    *changed = gsys_sort_set_list_order(list, sort->order.data, geometry->count);
    return GSYS_OK;
}

static void add_keys(sort_list *list, const gsys_sort_geometry *geometry, const float *depths,
                     uint32_t count) {
    bool is_descending = !(list->scalars.camera.flags & GSYS_SORT_FRONT_TO_BACK);
    size_t first_item = list->incremental.keys.count;
    for (uint32_t i = 0; i < count; i++) {
        int32_t layer = sort_layer_at(geometry->layers, geometry->layer_stride, first_item + i);
        gsys_sort_incremental_add_key(&list->incremental,
                                      gsys_sort_incremental_key(layer, depths[i], is_descending));
    }
}

// Swaps the finished order into the list. Returns whether it differs from the old one.
static bool finish_incremental_sort(sort_list *list, uint32_t count) {
    sort_incremental *radix = &list->incremental;
    resize_order(&radix->source, count);
    bool differs = !gsys_sort_list_has_order(list, radix->source.data, count);
    gsys_u32s finished = radix->source;
    radix->source = list->order;
    list->order = finished;
    list->scalars.sort_count++;
    gsys_sort_incremental_reset(radix);
    return differs;
}

// A sort continues when the count of items changes, and its result is resized at the end. Restarting instead
// would starve a list of particles, whose count changes every frame.
static gsys_result sort_incrementally(gsys_sort *sort, sort_list *list, const gsys_sort_geometry *geometry,
                                      const sort_camera *camera, bool *changed, gsys_error *error) {
    sort_incremental *radix = &list->incremental;
    bool is_new_sort = radix->scalars.work == 0;
    uint32_t count = geometry->count, budget = list->scalars.desc.budget;
    // A sort under way takes on no new items. It drops removed ones, unless it already has their keys.
    uint32_t key_count = radix->keys.count;
    uint32_t items_to_sort = is_new_sort ? count : GSYS_MAX(key_count, GSYS_MIN(radix->scalars.count, count));
    uint32_t new_key_count = GSYS_MIN(items_to_sort - key_count, budget);
    const sort_camera *camera_of_sort = is_new_sort ? camera : &list->scalars.camera;
    GSYS_TRY(gsys_fail_plain(
        error, gsys_sort_incremental_reserve(&sort->base.env, radix, GSYS_MAX(items_to_sort, count))));
    GSYS_TRY(gsys_sort_compute_depths(sort, geometry, camera_of_sort, key_count, new_key_count, error));

    *changed = list->order.count != count;
    resize_order(&list->order, count);
    list->scalars.needs_sort |= *changed;
    if (is_new_sort) {
        record_sort_start(list, camera);
        gsys_sort_incremental_begin(radix, count);
    }
    radix->scalars.count = items_to_sort;
    add_keys(list, geometry, sort->depths.data, new_key_count);
    if (gsys_sort_incremental_run(radix, budget - new_key_count))
        *changed |= finish_incremental_sort(list, count);
    return GSYS_OK;
}

gsys_result gsys_sort_refresh(gsys_sort *sort, gsys_sort_list list, const gsys_sort_geometry *geometry,
                              const gsys_sort_view *view, uint32_t *changed, gsys_error *error) {
    if (!sort) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    sort_list *found = sort_find_list(sort, list);
    if (!found) return gsys_fail_plain(error, GSYS_ERR_STALE_HANDLE);
    gsys_sort_geometry checked = {0};
    sort_camera camera = {0};
    GSYS_TRY(gsys_sort_read_geometry(geometry, &checked, error));
    GSYS_TRY(gsys_sort_read_view(view, &camera, error));

    bool order_changed = false;
    if (found->incremental.scalars.work || needs_sorting(found, &camera, checked.count)) {
        GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve(&sort->base.env, &found->order, checked.count)));
        uint32_t budget = found->scalars.desc.budget;
        bool budget_covers_whole_sort = budget == 0 || budget / SORT_MAX_WORK_PER_ITEM >= checked.count;
        gsys_zone_begin(&sort->base.env, "sort.refresh");
        gsys_result result = budget_covers_whole_sort
                                 ? sort_at_once(sort, found, &checked, &camera, &order_changed, error)
                                 : sort_incrementally(sort, found, &checked, &camera, &order_changed, error);
        gsys_zone_end(&sort->base.env);
        GSYS_TRY(result);
    }
    sort_report_change(sort, found, order_changed, changed);
    return GSYS_OK;
}
