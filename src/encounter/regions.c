// The shapes of regions. Only sums, products and comparisons decide who is inside, so every machine agrees.
#include "mission.h"

#include "core/fp.h"

// The even-odd rule: count the edges that a ray to the right crosses.
static bool polygon_contains(const gsys_value *points, double x, double y) {
    bool inside = false;
    const double *from = points->items[points->count - 1].place;
    for (uint32_t i = 0; i < points->count; i++) {
        const double *to = points->items[i].place;
        if ((from[1] > y) != (to[1] > y)) {
            double side = (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]);
            inside ^= to[1] > from[1] ? side > 0 : side < 0;
        }
        from = to;
    }
    return inside;
}

bool gsys_encounter_contains(const mission *plan, const mission_object *region, double x, double y) {
    const mission_box *box = &plan->regions.data[region->region].box;
    if (x < box->low[0] || x > box->high[0] || y < box->low[1] || y > box->high[1]) return false;
    const gsys_value *values = region->values;
    if (values[REGION_POINTS].count) return polygon_contains(&values[REGION_POINTS], x, y);
    if (!gsys_value_is_given(&values[REGION_RADIUS])) return true;
    double dx = x - values[REGION_AT].place[0], dy = y - values[REGION_AT].place[1];
    return dx * dx + dy * dy <= values[REGION_RADIUS].number * values[REGION_RADIUS].number;
}

GSYS_NOINLINE void gsys_encounter_measure(const mission *plan, const mission_object *region,
                                          gsys_encounter_region_status *status) {
    const gsys_value *values = region->values, *points = &values[REGION_POINTS];
    if (points->count) {
        const mission_box *box = &plan->regions.data[region->region].box;
        status->shape = GSYS_ENCOUNTER_POLYGON;
        status->x = (box->low[0] + box->high[0]) / 2;
        status->y = (box->low[1] + box->high[1]) / 2;
        status->width = box->high[0] - box->low[0];
        status->height = box->high[1] - box->low[1];
        status->corners = (gsys_span){points->items->place, points->count, sizeof *points->items};
        return;
    }
    // From the values, not from their rounded box, so that the host gets the designer's own numbers.
    bool is_round = gsys_value_is_given(&values[REGION_RADIUS]);
    status->shape = is_round ? GSYS_ENCOUNTER_CIRCLE : GSYS_ENCOUNTER_BOX;
    status->x = values[REGION_AT].place[0];
    status->y = values[REGION_AT].place[1];
    status->width = is_round ? 2 * values[REGION_RADIUS].number : values[REGION_WIDTH].number;
    status->height = is_round ? status->width : values[REGION_HEIGHT].number;
}

static void stretch(mission_box *box, const double *low, const double *high) {
    for (uint32_t axis = 0; axis < 2; axis++) {
        box->low[axis] = GSYS_MIN(box->low[axis], low[axis]);
        box->high[axis] = GSYS_MAX(box->high[axis], high[axis]);
    }
}

static const mission_box empty_box = {{DBL_MAX, DBL_MAX}, {-DBL_MAX, -DBL_MAX}};

static mission_box box_of(const gsys_value *values) {
    const gsys_value *points = &values[REGION_POINTS];
    mission_box box = empty_box;
    for (uint32_t i = 0; i < points->count; i++)
        stretch(&box, points->items[i].place, points->items[i].place);
    for (uint32_t axis = 0; axis < 2 && !points->count; axis++) {
        double reach = values[REGION_RADIUS].number + values[REGION_WIDTH + axis].number / 2;
        box.low[axis] = values[REGION_AT].place[axis] - reach;
        box.high[axis] = values[REGION_AT].place[axis] + reach;
    }
    return box;
}

// It never decreases as the coordinate grows, however the product rounds, so a box's strips cover all of it.
static uint32_t strip_number(const mission_strips *strips, uint32_t axis, double coordinate) {
    double strip = (coordinate - strips->origin[axis]) * strips->scale[axis];
    return strip > 0 ? (uint32_t)GSYS_MIN(strip, MISSION_STRIPS - 1) : 0;
}

const uint64_t *gsys_encounter_strip(const mission_strips *strips, uint32_t axis, double coordinate) {
    return strips->bits +
           (size_t)(axis * MISSION_STRIPS + strip_number(strips, axis, coordinate)) * strips->words;
}

GSYS_NOINLINE static void fill_strips(mission *plan) {
    mission_strips *strips = &plan->strips;
    mission_box all = empty_box;
    for (uint32_t i = 0; i < plan->regions.count; i++) {
        mission_region *region = &plan->regions.data[i];
        region->box = box_of(plan->objects.data[region->object].values);
        stretch(&all, region->box.low, region->box.high);
    }
    for (uint32_t axis = 0; axis < 2; axis++) {
        strips->origin[axis] = all.low[axis];
        strips->scale[axis] = MISSION_STRIPS / GSYS_MAX(all.high[axis] - all.low[axis], 1e-9);
        for (uint32_t i = 0; i < plan->regions.count; i++) {
            const mission_box *box = &plan->regions.data[i].box;
            uint32_t last = strip_number(strips, axis, box->high[axis]);
            for (uint32_t strip = strip_number(strips, axis, box->low[axis]); strip <= last; strip++) {
                strips->bits[(axis * MISSION_STRIPS + strip) * strips->words + i / 64] |= (uint64_t)1
                                                                                          << i % 64;
            }
        }
    }
}

gsys_result gsys_encounter_map_regions(gsys_env *env, mission *plan) {
    if (plan->regions.count == 0) return GSYS_OK;
    plan->strips.words = (plan->regions.count + 63) / 64;
    plan->strips.bits =
        gsys_arena_alloc(env, &plan->arena, sizeof(uint64_t) * 2 * MISSION_STRIPS * plan->strips.words);
    if (!plan->strips.bits) return GSYS_ERR_MEMORY;
    gsys_fp_mode mode = gsys_fp_enter();
    fill_strips(plan);
    gsys_fp_leave(mode);
    return GSYS_OK;
}
