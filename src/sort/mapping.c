// Chooses the map from keys to bins, so that the keys spread as evenly as a linear map allows.
//
// The range of the host's keys is estimated from a sorted sample, less its extremes and plus a margin. So a
// few far outliers do not widen the bins, and go to the first and last bin instead.
//
// Floats can be mapped by value or by code. Most depths are spread evenly in value. Codes are close to
// logarithms, so they suit depths that span many orders of magnitude. The sample decides between the two.
#include "mapping.h"

enum {
    MIN_SAMPLE_SIZE = 16,
    MAX_SAMPLE_SIZE = 64,
    KEYS_PER_SAMPLE = 64,
    QUANTILE_COUNT = 8,
    MARGIN_DIVISOR = 4, // the margin on each side is this fraction of the sample's range
    BY_VALUE_BIAS = 16  // mapping by code costs more, so it must be this many times as even
};

// Writes the codes at evenly spaced ranks of a sample, from its second lowest to its second highest.
static void sample_quantiles(const sort_kernels *kernels, const sort_input *keys, uint32_t count,
                             int32_t quantiles[QUANTILE_COUNT]) {
    // Steps of the golden ratio cover the array evenly, and fall in with no period that it may have.
    const uint32_t golden_fraction = 0x9E3779B9u;
    uint32_t size = GSYS_MIN(GSYS_MAX(count / KEYS_PER_SAMPLE, MIN_SAMPLE_SIZE), MAX_SAMPLE_SIZE);
    uint32_t bits[MAX_SAMPLE_SIZE], order[MAX_SAMPLE_SIZE];
    for (uint32_t i = 0, fraction = 0; i < size; i++, fraction += golden_fraction)
        bits[i] = sort_bits_at(*keys, (size_t)((uint64_t)fraction * count >> 32));
    const sort_input sample = {bits, keys->kind, keys->xor_mask};
    kernels->sort_small(&sample, size, order);
    uint32_t first_rank = 1, last_rank = size - 2;
    for (uint32_t i = 0; i < QUANTILE_COUNT; i++)
        quantiles[i] =
            sort_code_at(sample, order[first_rank + (last_rank - first_rank) * i / (QUANTILE_COUNT - 1)]);
}

// The product of the gaps between points, each as a fraction of their range. It is greatest for equal gaps.
static double evenness_of(const double points[QUANTILE_COUNT]) {
    const double least_fraction = 1e-4; // so that equal points do not make the product 0
    double inverse_range = 1 / (points[QUANTILE_COUNT - 1] - points[0]), product = 1;
    for (size_t i = 1; i < QUANTILE_COUNT; i++)
        product *= (points[i] - points[i - 1]) * inverse_range + least_fraction;
    return product;
}

// False if a quantile is infinite or NaN.
static bool is_even_by_value(const int32_t quantiles[QUANTILE_COUNT]) {
    double values[QUANTILE_COUNT], codes[QUANTILE_COUNT];
    for (size_t i = 0; i < QUANTILE_COUNT; i++) {
        values[i] = sort_float_of_code(quantiles[i]);
        codes[i] = quantiles[i];
    }
    return evenness_of(values) * BY_VALUE_BIAS > evenness_of(codes);
}

// Returns false if the range is too wide or too narrow to scale.
static bool map_by_value(sort_bounds sampled, uint32_t count, uint32_t bin_count, sort_mapping *mapping) {
    float low = sort_float_of_code(sampled.low), high = sort_float_of_code(sampled.high);
    float margin = (high - low) / MARGIN_DIVISOR;
    low -= margin;
    high += margin;
    // A bin has as many levels as a word has room for.
    uint32_t position_mask = sort_position_mask_for(count);
    uint32_t shift = SORT_BITS_BELOW_BIN - gsys_highest_bit(position_mask + 1);
    *mapping = (sort_mapping){
        .bounds = {sort_code_of_float(gsys_float_bits(low)), sort_code_of_float(gsys_float_bits(high))},
        .scale = (float)(bin_count << shift) / (high - low),
        .shift = shift,
        .bin_count = bin_count,
        .position_mask = position_mask};
    return mapping->scale > 0 && gsys_float_is_finite(mapping->scale);
}

// It uses more than half of `max_bins`, unless there are fewer codes than that.
static sort_mapping map_by_code(sort_bounds bounds, uint32_t count, uint32_t max_bins) {
    uint32_t span = sort_span_of(bounds), codes_per_bin = span / max_bins;
    uint32_t shift = codes_per_bin ? gsys_highest_bit(codes_per_bin) + 1 : 0;
    return (sort_mapping){.bounds = bounds,
                          .shift = shift,
                          .bin_count = (span >> shift) + 1,
                          .position_mask = sort_position_mask_for(count)};
}

bool gsys_sort_exact_mapping(const sort_kernels *kernels, const sort_input *input, uint32_t count,
                             uint32_t max_bins, sort_mapping *mapping) {
    GSYS_ASSERT(max_bins >= 32 && max_bins <= count / 2);
    sort_bounds bounds = kernels->find_bounds(input, count);
    *mapping = map_by_code(bounds, count, max_bins);
    mapping->is_exact = !sort_word_drops_bits(SORT_BITS_BELOW_BIN - mapping->shift, mapping->position_mask);
    return bounds.low != bounds.high;
}

bool gsys_sort_estimate_mapping(const sort_kernels *kernels, const sort_input *keys, uint32_t count,
                                uint32_t max_bins, sort_mapping *mapping) {
    GSYS_ASSERT(max_bins >= 32 && max_bins <= count / 2);
    int32_t quantiles[QUANTILE_COUNT];
    sample_quantiles(kernels, keys, count, quantiles);
    sort_bounds sampled = {quantiles[0], quantiles[QUANTILE_COUNT - 1]};
    if (sampled.low == sampled.high) return gsys_sort_exact_mapping(kernels, keys, count, max_bins, mapping);
    if (keys->kind == SORT_FLOATS && is_even_by_value(quantiles) &&
        map_by_value(sampled, count, max_bins, mapping))
        return true;
    int64_t margin = sort_span_of(sampled) / MARGIN_DIVISOR + 1;
    sort_bounds bounds = {(int32_t)GSYS_MAX(sampled.low - margin, INT32_MIN),
                          (int32_t)GSYS_MIN(sampled.high + margin, INT32_MAX)};
    *mapping = map_by_code(bounds, count, max_bins);
    return true;
}
