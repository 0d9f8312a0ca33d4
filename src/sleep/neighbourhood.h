// The test of the neighbour lists' invariant, which is at the top of state.h.
#ifndef GSYS_SLEEP_NEIGHBOURHOOD_H
#define GSYS_SLEEP_NEIGHBOURHOOD_H

#include "internal.h"

// An observer's side of the invariant, worked out once for a whole list.
typedef struct sleep_neighbourhood {
    double anchor[3];
    double scale, radius; // an entity's reach plus the margin is `scale` * its range + `radius`
    uint32_t layers;
} sleep_neighbourhood;

static inline sleep_neighbourhood sleep_neighbourhood_of(const sleep_observer *observer) {
    const double *anchor = observer->sphere.centre;
    return (sleep_neighbourhood){
        .anchor = {anchor[0], anchor[1], anchor[2]},
        .scale = observer->radius > 0 ? 0 : observer->scale,
        .radius = (double)observer->radius * observer->scale + observer->margin,
        .layers = observer->layers,
    };
}

// Whether the invariant requires an entity with these values to be in the observer's list.
static inline bool sleep_is_neighbour(const sleep_neighbourhood *area, const double *anchor,
                                      uint32_t dimensions, double slack, sleep_traits traits) {
    double x = anchor[0] - area->anchor[0], y = anchor[1] - area->anchor[1], distance_squared = x * x + y * y;
    if (dimensions == 3) distance_squared += (anchor[2] - area->anchor[2]) * (anchor[2] - area->anchor[2]);
    double limit = (area->scale * traits.range + area->radius + slack) * SLEEP_ROUNDING;
    return (distance_squared <= limit * limit) & ((traits.layers & area->layers) != 0);
}

#endif
