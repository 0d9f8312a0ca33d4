// The visibility test: whether one observer sees one entity, and in which band, by distance and layers alone.
#ifndef GSYS_SLEEP_VISIBILITY_H
#define GSYS_SLEEP_VISIBILITY_H

#include "internal.h"

// An observer's side of the test, worked out once for a whole list. The product of two floats is exact in a
// double, so range, scale and leave scale give the same bits in whichever order they are multiplied.
typedef struct sleep_view {
    // The rows, from the one that a pair's index 0 stands for. That index is the hot index, or in a busy
    // world the slot, and is in the half of the pair from this bit.
    const double *coordinates;
    const sleep_traits *traits;
    uint32_t index_shift, dimensions;
    double position[3];
    double reach[2]; // for an unseen and for a seen entity; multiplied by its range if `uses_entity_range`
    double band_ends_squared[GSYS_SLEEP_MAX_BANDS - 1];
    // If this is not 0, it is what multiplies `reach` for every entity in the list, and no seen entity has
    // stopped sharing a layer. The vector scan then reads only positions.
    double shared_range;
    uint32_t band_end_count;
    uint32_t layers;
    bool uses_entity_range;
    bool may_have_hidden_pairs; // whose entities share no layer with the observer
} sleep_view;

// The view is filled in place, because the wide loads of a copy would stall on these narrow stores.
static inline void sleep_fill_view(sleep_view *view, const sleep_state *state,
                                   const sleep_observer *observer) {
    const sleep_settings *settings = &state->settings;
    view->coordinates = sleep_row_coordinates(state, state->scalars.is_busy);
    view->traits = &state->traits.data[state->scalars.is_busy];
    view->index_shift = state->scalars.is_busy ? 32 : 0;
    view->dimensions = settings->dimensions;
    sleep_copy_position(view->position, observer->update_position);
    view->uses_entity_range = observer->radius == 0;
    view->reach[0] = view->uses_entity_range ? observer->scale : (double)observer->radius * observer->scale;
    view->reach[1] = view->reach[0] * settings->leave_scale;
    view->band_end_count = settings->band_count - 1;
    for (uint32_t band = 0; band < view->band_end_count; band++) {
        double end = (double)settings->bands[band].distance * observer->scale;
        view->band_ends_squared[band] = end * end;
    }
    view->shared_range = view->uses_entity_range ? observer->shared_range : 1;
    if (state->scalars.has_new_layers || observer->has_new_layers) view->shared_range = 0;
    view->layers = observer->layers;
    view->may_have_hidden_pairs = observer->has_changed_traits;
}

static inline size_t sleep_view_index(const sleep_view *view, sleep_pair pair) {
    return (uint32_t)(pair >> view->index_shift) >> SLEEP_VISIBILITY_BITS;
}

// The visibility that a pair should have. It takes no branch on the result, which would be hard to predict.
static GSYS_ALWAYS_INLINE uint32_t sleep_test_visibility(const sleep_view *view, sleep_pair pair) {
    size_t index = sleep_view_index(view, pair);
    const sleep_traits *entity = &view->traits[index];
    const double *position = &view->coordinates[index * view->dimensions];
    uint32_t was_seen = sleep_is_seen(sleep_pair_visibility(pair));
    double x = position[0] - view->position[0], y = position[1] - view->position[1];
    double distance_squared = x * x + y * y;
    if (view->dimensions == 3)
        distance_squared += (position[2] - view->position[2]) * (position[2] - view->position[2]);
    double reach = view->reach[was_seen] * (view->uses_entity_range ? entity->range : 1);
    uint32_t band = 0;
    for (uint32_t i = 0; i < view->band_end_count; i++) band += distance_squared > view->band_ends_squared[i];
    uint32_t is_in_reach = distance_squared <= reach * reach;
    uint32_t shares_layer = (entity->layers & view->layers) != 0;
    return sleep_seen_in_band(band) * (is_in_reach & shares_layer);
}

#endif
