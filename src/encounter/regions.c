// The geometry of regions: point-in-shape tests for circles, boxes and polygons, and the strips that serve as
// their broad phase. The tests use only sums, products and comparisons, so every machine gets the same
// answer.
#include "mission.h"

#include "core/fp.h"

// Point in polygon by the even-odd rule: count the edges that a ray in the +x direction crosses.
static bool polygon_contains(const gsys_value *points, double x, double y) {
    GSYS_ASSERT(points->count >= 3);
    bool is_inside = false;
    const double *from = points->items[points->count - 1].place;
    for (uint32_t i = 0; i < points->count; i++) {
        const double *to = points->items[i].place;
        bool straddles_ray = (from[1] > y) != (to[1] > y);
        if (straddles_ray) {
            // A cross product, which is positive if the point is to the left of the edge.
            double side = (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]);
            is_inside ^= to[1] > from[1] ? side > 0 : side < 0;
        }
        from = to;
    }
    return is_inside;
}

bool gsys_encounter_region_contains(const encounter_mission *mission, const mission_object *region, double x,
                                    double y) {
    GSYS_ASSERT(object_is(region, KIND_REGION));
    const mission_box *box = &mission->regions.data[region->region_index].box;
    if (x < box->low[0] || x > box->high[0] || y < box->low[1] || y > box->high[1]) return false;
    const gsys_value *values = region->values;
    if (values[REGION_POINTS].count) return polygon_contains(&values[REGION_POINTS], x, y);
    if (!gsys_value_is_given(&values[REGION_RADIUS])) return true; // a box is its own bounding box
    double dx = x - values[REGION_AT].place[0], dy = y - values[REGION_AT].place[1];
    return dx * dx + dy * dy <= values[REGION_RADIUS].number * values[REGION_RADIUS].number;
}

GSYS_NOINLINE void gsys_encounter_describe_region(const encounter_mission *mission,
                                                  const mission_object *region,
                                                  gsys_encounter_region_status *status) {
    const gsys_value *values = region->values, *points = &values[REGION_POINTS];
    if (points->count) {
        const mission_box *box = &mission->regions.data[region->region_index].box;
        status->shape = GSYS_ENCOUNTER_POLYGON;
        status->x = (box->low[0] + box->high[0]) / 2;
        status->y = (box->low[1] + box->high[1]) / 2;
        status->width = box->high[0] - box->low[0];
        status->height = box->high[1] - box->low[1];
        status->corners = (gsys_span){points->items->place, points->count, sizeof *points->items};
        return;
    }
    // These come from the values and not from the rounded bounding box, so they are exactly as written.
    bool is_round = gsys_value_is_given(&values[REGION_RADIUS]);
    status->shape = is_round ? GSYS_ENCOUNTER_CIRCLE : GSYS_ENCOUNTER_BOX;
    status->x = values[REGION_AT].place[0];
    status->y = values[REGION_AT].place[1];
    status->width = is_round ? 2 * values[REGION_RADIUS].number : values[REGION_WIDTH].number;
    status->height = is_round ? status->width : values[REGION_HEIGHT].number;
}

static void expand_box(mission_box *box, const double *low, const double *high) {
    for (uint32_t axis = 0; axis < 2; axis++) {
        box->low[axis] = GSYS_MIN(box->low[axis], low[axis]);
        box->high[axis] = GSYS_MAX(box->high[axis], high[axis]);
    }
}

static const mission_box empty_box = {{DBL_MAX, DBL_MAX}, {-DBL_MAX, -DBL_MAX}};

static mission_box bounding_box(const gsys_value *values) {
    const gsys_value *points = &values[REGION_POINTS];
    mission_box box = empty_box;
    for (uint32_t i = 0; i < points->count; i++)
        expand_box(&box, points->items[i].place, points->items[i].place);
    for (uint32_t axis = 0; axis < 2 && !points->count; axis++) {
        // A circle has no width or height, and a box has no radius: those values are 0.
        double half_extent = values[REGION_RADIUS].number + values[REGION_WIDTH + axis].number / 2;
        box.low[axis] = values[REGION_AT].place[axis] - half_extent;
        box.high[axis] = values[REGION_AT].place[axis] + half_extent;
    }
    return box;
}

// Monotonic in the coordinate however the product rounds, so the strips from a box's low edge to its high
// edge cover all of the box.
static uint32_t strip_index(const mission_strips *strips, uint32_t axis, double coordinate) {
    double strip = (coordinate - strips->origin[axis]) * strips->scale[axis];
    return strip > 0 ? (uint32_t)GSYS_MIN(strip, MISSION_STRIPS - 1) : 0;
}

const uint64_t *gsys_encounter_strip_bits(const mission_strips *strips, uint32_t axis, double coordinate) {
    return strips->bits +
           (size_t)(axis * MISSION_STRIPS + strip_index(strips, axis, coordinate)) * strips->words;
}

GSYS_NOINLINE static void fill_strips(encounter_mission *mission) {
    mission_strips *strips = &mission->strips;
    mission_box bounds = empty_box;
    for (uint32_t i = 0; i < mission->regions.count; i++) {
        mission_region *region = &mission->regions.data[i];
        region->box = bounding_box(mission->objects.data[region->object].values);
        expand_box(&bounds, region->box.low, region->box.high);
    }
    for (uint32_t axis = 0; axis < 2; axis++) {
        strips->origin[axis] = bounds.low[axis];
        strips->scale[axis] = MISSION_STRIPS / GSYS_MAX(bounds.high[axis] - bounds.low[axis], 1e-9);
        for (uint32_t i = 0; i < mission->regions.count; i++) {
            const mission_box *box = &mission->regions.data[i].box;
            uint32_t first = strip_index(strips, axis, box->low[axis]),
                     last = strip_index(strips, axis, box->high[axis]);
            GSYS_ASSERT(first <= last && last < MISSION_STRIPS);
            for (uint32_t strip = first; strip <= last; strip++) {
                uint64_t *bitset = &strips->bits[(size_t)(axis * MISSION_STRIPS + strip) * strips->words];
                bitset[i / 64] |= (uint64_t)1 << i % 64;
            }
        }
    }
}

gsys_result gsys_encounter_build_strips(gsys_env *env, encounter_mission *mission) {
    if (mission->regions.count == 0) return GSYS_OK;
    mission->strips.words = (mission->regions.count + 63) / 64;
    mission->strips.bits =
        gsys_arena_alloc(env, &mission->arena, sizeof(uint64_t) * 2 * MISSION_STRIPS * mission->strips.words);
    if (!mission->strips.bits) return GSYS_ERR_MEMORY;
    gsys_fp_mode mode = gsys_fp_enter();
    fill_strips(mission);
    gsys_fp_leave(mode);
    return GSYS_OK;
}
