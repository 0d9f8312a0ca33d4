// Following a direction table: choosing the direction for a view, and expanding its order into a list.
//
// A list remembers its table's hash and the direction that it took, which is all that hysteresis needs.
#include "table.h"

#include <math.h>

// What normalising (1, 1, 1) and (1, 1, 0) gives, so that a table's depths are those of an exact sort.
#define CORNER 0.57735026f
#define EDGE 0.70710677f

static const float axes[TABLE_MOST_AXES][3] = {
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
    sort_camera camera = {0};
    for (int i = 0; i < 3; i++) {
        float along = axes[direction / 2][i];
        camera.direction[i] = direction % 2 && along != 0 ? -along : along;
    }
    return camera;
}

static float dot(const float *a, const float *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static uint32_t nearest_direction(const gsys_sort_table *table, const float *looking) {
    uint32_t nearest = 0;
    float greatest = 0;
    for (uint32_t axis = 0; axis < table->axes; axis++) {
        float cosine = dot(axes[axis], looking);
        if (fabsf(cosine) <= greatest) continue;
        greatest = fabsf(cosine);
        nearest = 2 * axis + (cosine < 0);
    }
    return nearest;
}

static float angle_to(uint32_t direction, const float *looking) {
    float cosine = dot(gsys_sort_table_camera(direction).direction, looking);
    return gsys_math_atan2(gsys_sqrtf(GSYS_MAX(1 - cosine * cosine, 0)), cosine);
}

// The direction to change to, or GSYS_NONE to stay.
static GSYS_NOINLINE uint32_t choose_direction(const sort_list *list, const gsys_sort_table *table,
                                               const float *looking) {
    uint32_t nearest = nearest_direction(table, looking);
    if (list->at.table != table->hash || list->at.stale || list->order.count != table->count) return nearest;
    uint32_t present = nearest_direction(table, list->at.camera.direction);
    if (present == nearest) return GSYS_NONE;
    return angle_to(present, looking) - angle_to(nearest, looking) > list->at.desc.hysteresis ? nearest
                                                                                              : GSYS_NONE;
}

// A counting sort by level, into `sort->order`. Looking along the axis, the highest level is the deepest.
static void expand(gsys_sort *sort, const gsys_sort_table *table, uint32_t direction) {
    uint32_t *levels = sort->digits.data, *offsets = sort->run_order.data, *order = sort->order.data;
    uint32_t count = table->count, level_count = table->levels[direction / 2];
    gsys_sort_table_decode(table, direction / 2, levels, offsets);
    for (uint32_t level = 0, below = 0; level < level_count; level++) {
        uint32_t here = offsets[level];
        offsets[level] = direction % 2 ? below : count - below - here;
        below += here;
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

    bool is_new = false;
    if (chosen != GSYS_NONE) {
        gsys_env *env = &sort->base.env;
        gsys_u32s *needed[] = {&found->order, &sort->order, &sort->digits, &sort->run_order};
        for (uint32_t i = 0; i < GSYS_COUNT_OF(needed); i++)
            GSYS_TRY(gsys_array_reserve(env, needed[i], table->count));
        gsys_zone_begin(env, "sort.expand");
        expand(sort, table, chosen);
        is_new = gsys_sort_publish(found, sort->order.data, table->count);
        gsys_zone_end(env);
        found->at.camera = gsys_sort_table_camera(chosen);
        found->at.table = table->hash;
        found->at.stale = false;
    }
    sort_tell_changed(sort, found, is_new, changed);
    return GSYS_OK;
}
