// Asserts the invariants of the lists, and of their incremental sorts.
#include "state.h"

#if GSYS_ASSERTS

#include <stdlib.h>

static void validate_permutation(const gsys_u32s *order) {
    bool *is_listed = calloc((size_t)order->count + 1, sizeof *is_listed);
    if (!is_listed) return;
    for (uint32_t i = 0; i < order->count; i++) {
        GSYS_ASSERT(order->data[i] < order->count && !is_listed[order->data[i]]);
        is_listed[order->data[i]] = true;
    }
    free(is_listed);
}

// The invariant of a radix sort: `source` is in stable order by the digits below the current pass.
static void validate_completed_passes(const sort_incremental *radix) {
    uint64_t sorted_bits = ((uint64_t)1 << (radix->scalars.pass * SORT_DIGIT_BITS)) - 1;
    validate_permutation(&radix->source);
    for (uint32_t i = 1; i < radix->source.count; i++) {
        uint32_t previous = radix->source.data[i - 1], item = radix->source.data[i];
        uint64_t previous_key = radix->keys.data[previous] & sorted_bits,
                 key = radix->keys.data[item] & sorted_bits;
        GSYS_ASSERT(previous_key < key || (previous_key == key && previous < item));
    }
}

// The work and the varying bits follow from the keys and the pass, as a load requires.
static void validate_work(const sort_incremental *radix) {
    uint64_t varying_bits = 0;
    for (uint32_t i = 0; i < radix->keys.count; i++)
        varying_bits |= radix->keys.data[i] ^ radix->keys.data[0];
    GSYS_ASSERT(varying_bits == radix->scalars.varying_bits);
    uint64_t work = (uint64_t)radix->keys.count + radix->scalars.scattered_count;
    for (uint32_t pass = 0; pass < radix->scalars.pass; pass++) {
        bool digit_varies = (varying_bits >> (pass * SORT_DIGIT_BITS) & (SORT_RADIX - 1)) != 0;
        if (pass == 0 || digit_varies) work += radix->scalars.count;
    }
    GSYS_ASSERT(work == radix->scalars.work);
}

static void validate_incremental(const sort_incremental *radix) {
    if (radix->scalars.work == 0) {
        GSYS_ASSERT(radix->scalars.count == 0 && radix->keys.count == 0 && radix->source.count == 0);
        return;
    }
    GSYS_ASSERT(radix->scalars.pass < SORT_PASS_COUNT &&
                radix->scalars.scattered_count < radix->scalars.count);
    GSYS_ASSERT(radix->keys.count <= radix->scalars.count && radix->source.count == radix->keys.count);
    GSYS_ASSERT(radix->histograms.count == 2 * SORT_RADIX);
    validate_completed_passes(radix);
    validate_work(radix);

    // The next pass's counts cover the items handled so far: the keys added, or those that this pass has
    // moved.
    uint32_t counted = 0;
    for (uint32_t digit = 0; digit < SORT_RADIX; digit++)
        counted += radix->histograms.data[SORT_RADIX + digit];
    GSYS_ASSERT(counted ==
                (radix->scalars.scattered_count ? radix->scalars.scattered_count : radix->keys.count));
}

static void validate_list(const gsys_sort *sort, const sort_list *list) {
    GSYS_ASSERT(gsys_sort_list_desc_is_valid(&list->scalars.desc));
    GSYS_ASSERT(list->scalars.version <= sort->last_version && list->reported_version <= sort->last_version);
    validate_permutation(&list->order);
    validate_incremental(&list->incremental);
}

void gsys_sort_validate(const gsys_instance *instance) {
    const gsys_sort *sort = (const gsys_sort *)instance;
    const sort_state *state = &sort->state;
    gsys_slots_validate(&state->slots);
    GSYS_ASSERT(state->lists.count == state->slots.generations.count);
    for (uint32_t slot = 0; slot < state->lists.count; slot++) {
        if (gsys_slots_live(&state->slots, slot)) validate_list(sort, &state->lists.data[slot]);
    }
}

#endif
