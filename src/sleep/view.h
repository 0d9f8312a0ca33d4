// What one observer sees of one entity, by distance and layers alone.
#ifndef GSYS_SLEEP_VIEW_H
#define GSYS_SLEEP_VIEW_H

#include "state.h"

// One observer, in the form that the kernels want. A product of two floats is exact in a double, so range,
// scale and leave scale give the same bits in any order.
typedef struct sleep_view {
    double at[3];
    double reach[2];                       // for an unseen and a seen entity; times its range, if `by_range`
    double shift[2];                       // added to that
    double ends[GSYS_SLEEP_MAX_BANDS - 1]; // squared
    uint32_t end_count;
    uint32_t layers;
    bool by_range, has_z;
} sleep_view;

static inline sleep_view sleep_view_of(const sleep_settings *settings, const sleep_eye *eye) {
    double reach = eye->radius > 0 ? (double)eye->radius * eye->scale : eye->scale;
    sleep_view own = {
        .at = {eye->at[0], eye->at[1], eye->at[2]},
        .reach = {reach, reach * settings->leave_scale},
        .end_count = settings->band_count - 1,
        .layers = eye->layers,
        .by_range = eye->radius == 0,
        .has_z = settings->dimensions == 3,
    };
    for (uint32_t band = 0; band < own.end_count; band++) {
        double end = (double)settings->bands[band].distance * eye->scale;
        own.ends[band] = end * end;
    }
    return own;
}

// The sight that a pair has by its own distance and layers.
static GSYS_ALWAYS_INLINE uint32_t sleep_sight_of(const sleep_view *eye, const sleep_spot *spots,
                                                  sleep_pair pair) {
    const sleep_spot *spot = &spots[sleep_pair_hot(pair)];
    bool seen = sleep_pair_sight(pair) != 0;
    double distance = sleep_distance_squared(spot->at, eye->at);
    double reach = eye->reach[seen] * (eye->by_range ? spot->range : 1) + eye->shift[seen];
    uint32_t band = 0;
    for (uint32_t k = 0; k < eye->end_count; k++) band += distance > eye->ends[k];
    return sleep_sight_in(band) *
           ((uint32_t)(distance <= reach * fabs(reach)) & (uint32_t)((spot->layers & eye->layers) != 0));
}

#endif
