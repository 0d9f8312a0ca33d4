// Chooses the map from keys to bins, so that the keys spread as evenly as a linear map allows.
//
// The range of the host's keys is estimated from a sorted sample, less its extremes and plus a margin. So a
// few far outliers do not widen the bins, and go to the first and last bin instead.
//
// Floats can be mapped by value or by code. Most depths are spread evenly in value. Codes are close to
// logarithms, so they suit depths that span many orders of magnitude. The sample decides between the two.
//
// Clustered keys leave most bins empty and crowd the rest, so they get more and narrower bins.
#include "mapping.h"

enum {
    MIN_SAMPLE_SIZE = 16,
    MAX_SAMPLE_SIZE = 64,
    KEYS_PER_SAMPLE = 64,
    MARGIN_DIVISOR = 4, // the margin on each side is this fraction of the sample's range
    QUANTILE_COUNT = 7,
    BY_VALUE_BIAS = 16, // mapping by code costs more, so it must be this many times as even
    CLUSTER_FACTOR = 4  // clustered keys get this many times the usual bins
};

// ---- The sample ----

// A sorted sample of the keys, without its lowest and highest. Each key is measured in both ways.
typedef struct key_sample {
    uint32_t size;
    double codes[MAX_SAMPLE_SIZE];
    double values[MAX_SAMPLE_SIZE]; // meaningless for integer keys
} key_sample;

static void take_sample(const sort_kernels *kernels, const sort_input *keys, uint32_t count,
                        key_sample *sample) {
    // Steps of the golden ratio cover the array evenly, and match no period that it may have.
    const uint32_t golden_fraction = 0x9E3779B9u;
    uint32_t size = GSYS_MIN(GSYS_MAX(count / KEYS_PER_SAMPLE, MIN_SAMPLE_SIZE), MAX_SAMPLE_SIZE);
    uint32_t bits[MAX_SAMPLE_SIZE], order[MAX_SAMPLE_SIZE];
    for (uint32_t i = 0, fraction = 0; i < size; i++, fraction += golden_fraction)
        bits[i] = sort_bits_at(*keys, (size_t)((uint64_t)fraction * count >> 32));
    const sort_input unsorted = {bits, keys->kind, keys->xor_mask};
    int32_t codes[MAX_SAMPLE_SIZE];
    kernels->make_codes(&unsorted, 0, size, codes);
    kernels->sort_small(&unsorted, size, order);
    sample->size = size - 2;
    for (uint32_t i = 0; i < sample->size; i++) {
        int32_t code = codes[order[i + 1]];
        sample->codes[i] = code;
        sample->values[i] = sort_float_of_code(code);
    }
}

// The product of the gaps between quantiles, each as a fraction of the range. It is greatest for equal gaps,
// and NaN if a point is not finite.
static double evenness_of(const double *points, uint32_t size) {
    const double least_fraction = 1e-4; // so that equal points do not make the product 0
    uint32_t last = size - 1;
    double inverse_range = 1 / (points[last] - points[0]), product = 1;
    for (uint32_t i = 0; i < QUANTILE_COUNT; i++) {
        double gap = points[last * (i + 1) / QUANTILE_COUNT] - points[last * i / QUANTILE_COUNT];
        product *= gap * inverse_range + least_fraction;
    }
    return product;
}

// False if a value is not finite.
static bool is_even_by_value(const key_sample *sample) {
    return evenness_of(sample->values, sample->size) * BY_VALUE_BIAS >
           evenness_of(sample->codes, sample->size);
}

// Whether two thirds of the gaps between points are far below the mean. A gap of 0 does not count, since no
// bins can separate equal keys.
static bool is_clustered(const double *points, uint32_t size) {
    double small_gap = (points[size - 1] - points[0]) / (size * 2 * CLUSTER_FACTOR);
    uint32_t small_count = 0;
    for (uint32_t i = 1; i < size; i++) {
        double gap = points[i] - points[i - 1];
        small_count += (gap > 0) & (gap < small_gap);
    }
    return 3 * small_count >= 2 * size;
}

// ---- Mappings ----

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

// A bin spans a power of two of codes, so this uses from half of `max_bins` to all, if there are enough
// codes.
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
    GSYS_ASSERT(max_bins >= 32 && max_bins <= sort_max_bins_for(count));
    sort_bounds bounds = kernels->find_bounds(input, count);
    *mapping = map_by_code(bounds, count, max_bins);
    mapping->is_exact = !sort_word_drops_bits(SORT_BITS_BELOW_BIN - mapping->shift, mapping->position_mask);
    return bounds.low != bounds.high;
}

bool gsys_sort_estimate_mapping(const sort_kernels *kernels, const sort_input *keys, uint32_t count,
                                uint32_t usual_bins, sort_mapping *mapping) {
    key_sample sample;
    take_sample(kernels, keys, count, &sample);
    sort_bounds sampled = {(int32_t)sample.codes[0], (int32_t)sample.codes[sample.size - 1]};
    if (sampled.low == sampled.high)
        return gsys_sort_exact_mapping(kernels, keys, count, usual_bins, mapping);

    bool is_by_value = keys->kind == SORT_FLOATS && is_even_by_value(&sample);
    uint32_t bin_count = usual_bins, max_bins = sort_max_bins_for(count);
    if (usual_bins < max_bins && is_clustered(is_by_value ? sample.values : sample.codes, sample.size))
        bin_count = GSYS_MIN(usual_bins * CLUSTER_FACTOR, max_bins);
    if (is_by_value && map_by_value(sampled, count, bin_count, mapping)) return true;

    int64_t margin = sort_span_of(sampled) / MARGIN_DIVISOR + 1;
    sort_bounds bounds = {(int32_t)GSYS_MAX(sampled.low - margin, INT32_MIN),
                          (int32_t)GSYS_MIN(sampled.high + margin, INT32_MAX)};
    *mapping = map_by_code(bounds, count, bin_count);
    return true;
}
