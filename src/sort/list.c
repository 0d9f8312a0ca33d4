// Lists: orders that last, and are sorted again only when the view or the data asks for it.
//
// A refresh does all that can fail, measuring included, before it changes the list.
#include "state.h"

#define DEFAULT_HYSTERESIS 0.05f
#define PI 3.14159265f

// ---- Members ----

bool gsys_sort_list_desc_is_sound(const gsys_sort_list_desc *desc) {
    return sort_is_distance(desc->turn_threshold) && sort_is_distance(desc->move_threshold) &&
           gsys_float_is_finite(desc->hysteresis) && !desc->reserved;
}

static gsys_result read_desc(const gsys_sort_list_desc *theirs, gsys_sort_list_desc *desc) {
    GSYS_TRY(gsys_desc_read(desc, sizeof *desc, theirs));
    if (gsys_float_bits(desc->hysteresis) << 1 == 0) desc->hysteresis = DEFAULT_HYSTERESIS;
    return gsys_sort_list_desc_is_sound(desc) ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_sort_add_list(gsys_sort *sort, const gsys_sort_list_desc *desc, gsys_sort_list *list) {
    if (!sort || !list) return GSYS_ERR_ARGUMENT;
    sort_state *state = &sort->state;
    gsys_sort_list_desc ours;
    GSYS_TRY(read_desc(desc, &ours));
    GSYS_TRY(gsys_array_reserve_nested(&sort->base.env, &state->lists, gsys_slots_needed(&state->slots, 1)));
    GSYS_TRY(gsys_slots_reserve_extra(&sort->base.env, &state->slots, 1));
    uint32_t slot = gsys_slots_add(&state->slots);
    state->lists.count = state->slots.generations.count;
    state->lists.data[slot].at.desc = ours;
    state->lists.data[slot].at.stale = true;
    state->lists.data[slot].shown = state->lists.data[slot].at.stamp = 0;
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
    gsys_sort_list_desc ours;
    GSYS_TRY(read_desc(desc, &ours));
    found->at.desc = ours;
    return GSYS_OK;
}

gsys_result gsys_sort_mark_changed(gsys_sort *sort, gsys_sort_list list) {
    if (!sort) return GSYS_ERR_ARGUMENT;
    sort_list *found = sort_find_list(sort, list);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    found->at.stale = true;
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
    uint64_t work = found->spread.at.work;
    gsys_sort_list_status ours = {
        .size = sizeof ours, .under_way = work != 0, .work = work, .sorts = found->at.sorts};
    memcpy(ours.direction, found->at.camera.direction, sizeof ours.direction);
    memcpy(ours.eye, found->at.camera.eye, sizeof ours.eye);
    return gsys_desc_write(status, &ours, sizeof ours);
}

// ---- Refreshing ----

static double distance_squared(const float *a, const float *b) {
    double x = (double)a[0] - b[0], y = (double)a[1] - b[1], z = (double)a[2] - b[2];
    return x * x + y * y + z * z;
}

// Turns are measured by the chord between two unit vectors, which unlike a cosine is accurate when small.
static GSYS_NOINLINE bool is_past_threshold(const sort_list *list, const sort_camera *camera) {
    double move = list->at.desc.move_threshold;
    if (distance_squared(camera->eye, list->at.camera.eye) > move * move) return true;
    double turned = distance_squared(camera->direction, list->at.camera.direction);
    if (turned == 0 || list->at.desc.turn_threshold >= PI) return false;
    double chord = 2.0 * gsys_math_sin(list->at.desc.turn_threshold / 2);
    return turned > chord * chord;
}

static bool needs_sorting(const sort_list *list, const sort_camera *camera, uint32_t count) {
    if (list->at.stale || list->at.table || list->order.count != count) return true;
    if (list->at.camera.flags != camera->flags) return true;
    gsys_fp_mode mode = gsys_fp_enter();
    bool past = is_past_threshold(list, camera);
    gsys_fp_leave(mode);
    return past;
}

// Makes an order a permutation of `count` items, in reserved room.
static void fit(gsys_u32s *order, uint32_t count) {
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

bool gsys_sort_is_the_order(const sort_list *list, const uint32_t *order, uint32_t count) {
    return list->order.count == count &&
           (count == 0 || memcmp(list->order.data, order, count * sizeof *order) == 0);
}

bool gsys_sort_publish(sort_list *list, const uint32_t *order, uint32_t count) {
    gsys_sort_spread_end(&list->spread);
    list->at.sorts++;
    if (gsys_sort_is_the_order(list, order, count)) return false;
    gsys_copy(list->order.data, order, count * sizeof *order);
    list->order.count = count;
    return true;
}

static void note_beginning(sort_list *list, const sort_camera *camera) {
    list->at.camera = *camera;
    list->at.stale = false;
    list->at.table = 0;
}

static gsys_result sort_at_once(gsys_sort *sort, sort_list *list, const gsys_sort_geometry *geometry,
                                const sort_camera *camera, bool *changed, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve(&sort->base.env, &sort->order, geometry->count)));
    GSYS_TRY(gsys_sort_geometry_order(sort, geometry, camera, sort->order.data, error));
    note_beginning(list, camera);
    *changed = gsys_sort_publish(list, sort->order.data, geometry->count);
    return GSYS_OK;
}

// A sort goes on through changes of count, and its result is fitted at the end. To start again each time
// would starve a list of particles, whose count changes every frame.
static gsys_result sort_a_little(gsys_sort *sort, sort_list *list, const gsys_sort_geometry *geometry,
                                 const sort_camera *camera, bool *changed, gsys_error *error) {
    sort_spread *spread = &list->spread;
    bool beginning = spread->at.work == 0;
    uint32_t count = geometry->count, first = spread->keys.count;
    uint32_t goal = beginning ? count : GSYS_MAX(first, GSYS_MIN(spread->at.count, count));
    uint32_t measured = GSYS_MIN(goal - first, list->at.desc.budget);
    GSYS_TRY(gsys_fail_plain(error, gsys_sort_spread_room(&sort->base.env, spread, GSYS_MAX(goal, count))));
    GSYS_TRY(
        gsys_sort_measure(sort, geometry, beginning ? camera : &list->at.camera, first, measured, error));

    *changed = list->order.count != count;
    fit(&list->order, count);
    list->at.stale |= *changed;
    if (beginning) {
        note_beginning(list, camera);
        gsys_sort_spread_begin(spread, count);
    }
    spread->at.count = goal;
    bool descending = !(list->at.camera.flags & GSYS_SORT_FRONT_TO_BACK);
    for (uint32_t i = 0; i < measured; i++) {
        int32_t layer = sort_layer_at(geometry->layers, geometry->layer_stride, (size_t)first + i);
        gsys_sort_spread_add(spread, gsys_sort_spread_key(layer, sort->depths.data[i], descending));
    }
    if (!gsys_sort_spread_deal(spread, list->at.desc.budget - measured)) return GSYS_OK;

    fit(&spread->from, count);
    *changed |= !gsys_sort_is_the_order(list, spread->from.data, count);
    gsys_u32s finished = spread->from;
    spread->from = list->order;
    list->order = finished;
    list->at.sorts++;
    gsys_sort_spread_end(spread);
    return GSYS_OK;
}

gsys_result gsys_sort_refresh(gsys_sort *sort, gsys_sort_list list, const gsys_sort_geometry *geometry,
                              const gsys_sort_view *view, uint32_t *changed, gsys_error *error) {
    if (!sort) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    sort_list *found = sort_find_list(sort, list);
    if (!found) return gsys_fail_plain(error, GSYS_ERR_STALE_HANDLE);
    gsys_sort_geometry ours = {0};
    sort_camera camera = {0};
    GSYS_TRY(gsys_sort_read_geometry(geometry, &ours, error));
    GSYS_TRY(gsys_sort_read_view(view, &camera, error));

    bool is_new = false;
    if (found->spread.at.work || needs_sorting(found, &camera, ours.count)) {
        GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve(&sort->base.env, &found->order, ours.count)));
        uint32_t budget = found->at.desc.budget;
        bool at_once = budget == 0 || budget / SORT_MOST_WORK >= ours.count;
        gsys_zone_begin(&sort->base.env, "sort.refresh");
        gsys_result result =
            (at_once ? sort_at_once : sort_a_little)(sort, found, &ours, &camera, &is_new, error);
        gsys_zone_end(&sort->base.env);
        GSYS_TRY(result);
    }
    sort_tell_changed(sort, found, is_new, changed);
    return GSYS_OK;
}
