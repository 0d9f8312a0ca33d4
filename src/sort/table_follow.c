// Gives a list its order from a direction table: chooses the table's direction nearest to the view, and
// decodes the order for it.
//
// For hysteresis, a list records the table's hash and the direction chosen, the latter as its camera.
#include "table.h"

#include <math.h>

// The exact floats that normalizing (1, 1, 1) and (1, 1, 0) gives, so that a table's depths equal those of
// gsys_sort_items.
#define CORNER 0.57735026f
#define EDGE 0.70710677f

static const float axes[TABLE_MAX_AXES][3] = {
    {CORNER, CORNER, CORNER},
    {CORNER, CORNER, -CORNER},
    {CORNER, -CORNER, CORNER},
    {CORNER, -CORNER, -CORNER},
    {1, 0, 0},
    {0, 1, 0},
    {0, 0, 1},
    {EDGE, EDGE, 0},
    {EDGE, -EDGE, 0},
    {EDGE, 0, EDGE},
    {EDGE, 0, -EDGE},
    {0, EDGE, EDGE},
    {0, EDGE, -EDGE},
};

sort_camera gsys_sort_table_camera(uint32_t direction) {
    GSYS_ASSERT(direction < 2 * TABLE_MAX_AXES);
    sort_camera camera = {0};
    for (int i = 0; i < 3; i++) {
        float component = axes[direction / 2][i];
        bool is_negated = direction % 2 && component != 0; // -0 would be saved with other bits than 0
        camera.direction[i] = is_negated ? -component : component;
    }
    return camera;
}

static float dot(const float *a, const float *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static uint32_t nearest_direction(const gsys_sort_table *table, const float *view_direction) {
    uint32_t nearest = 0;
    float best_cosine = 0;
    for (uint32_t axis = 0; axis < table->axis_count; axis++) {
        float cosine = dot(axes[axis], view_direction);
        if (fabsf(cosine) <= best_cosine) continue;
        best_cosine = fabsf(cosine);
        nearest = 2 * axis + (cosine < 0);
    }
    return nearest;
}

static float angle_to(uint32_t direction, const float *view_direction) {
    float cosine = dot(gsys_sort_table_camera(direction).direction, view_direction);
    return gsys_math_atan2(gsys_sqrtf(GSYS_MAX(1 - cosine * cosine, 0)), cosine);
}

// The direction to change to, or GSYS_NONE if the list should keep its order.
static GSYS_NOINLINE uint32_t choose_direction(const sort_list *list, const gsys_sort_table *table,
                                               const float *view_direction) {
    uint32_t nearest = nearest_direction(table, view_direction);
    bool is_following_table = list->scalars.table_hash == table->hash && !list->scalars.needs_sort &&
                              list->order.count == table->count;
    if (!is_following_table) return nearest;
    uint32_t current = nearest_direction(table, list->scalars.camera.direction);
    if (current == nearest) return GSYS_NONE;
    float angle_gained = angle_to(current, view_direction) - angle_to(nearest, view_direction);
    return angle_gained > list->scalars.desc.hysteresis ? nearest : GSYS_NONE;
}

// Decodes a direction's order into `sort->order`, with a counting sort by level. Looking along an axis, the
// highest level is the deepest, and so comes first.
static void decode_order(gsys_sort *sort, const gsys_sort_table *table, uint32_t direction) {
    uint32_t *levels = sort->stage_keys.data, *offsets = sort->run_order.data, *order = sort->order.data;
    uint32_t count = table->count, level_count = table->level_counts[direction / 2];
    bool is_decoded = gsys_sort_table_decode(table, direction / 2, levels, offsets);
    GSYS_ASSERT(is_decoded); // a table is checked when it is loaded
    for (uint32_t level = 0, items_below = 0; level < level_count; level++) {
        uint32_t items_at_level = offsets[level];
        offsets[level] = direction % 2 ? items_below : count - items_below - items_at_level;
        items_below += items_at_level;
    }
    for (uint32_t item = 0; item < count; item++) order[offsets[levels[item]]++] = item;
}

gsys_result gsys_sort_follow_table(gsys_sort *sort, gsys_sort_list list, const gsys_sort_table *table,
                                   const float direction[3], uint32_t *changed) {
    if (!sort || !table || !direction) return GSYS_ERR_ARGUMENT;
    sort_list *found = sort_find_list(sort, list);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    gsys_sort_view view = {.size = sizeof view, .direction = {direction[0], direction[1], direction[2]}};
    sort_camera camera = {0};
    GSYS_TRY(gsys_sort_read_view(&view, &camera, NULL));
    gsys_fp_mode mode = gsys_fp_enter();
    uint32_t chosen = choose_direction(found, table, camera.direction);
    gsys_fp_leave(mode);

    bool order_changed = false;
    if (chosen != GSYS_NONE) {
        gsys_env *env = &sort->base.env;
        gsys_u32s *needed[] = {&found->order, &sort->order, &sort->stage_keys, &sort->run_order};
        for (uint32_t i = 0; i < GSYS_COUNT_OF(needed); i++)
            GSYS_TRY(gsys_array_reserve(env, needed[i], table->count));
        gsys_zone_begin(env, "sort.expand");
        decode_order(sort, table, chosen);
        order_changed = gsys_sort_set_list_order(found, sort->order.data, table->count);
        gsys_zone_end(env);
        found->scalars.camera = gsys_sort_table_camera(chosen);
        found->scalars.table_hash = table->hash;
        found->scalars.needs_sort = false;
    }
    sort_report_change(sort, found, order_changed, changed);
    return GSYS_OK;
}
