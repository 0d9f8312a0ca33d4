// Reading and checking the handles and numbers that come from the host or from a snapshot.
//
// The checks of numbers compare bit patterns, so they work in any floating-point mode and reject NaN.
#ifndef GSYS_SLEEP_ARGUMENTS_H
#define GSYS_SLEEP_ARGUMENTS_H

#include "state.h"

// ---- Arrays with a stride, whose items may be unaligned ----

static inline const void *sleep_strided_item(const void *items, size_t stride, uint32_t i) {
    return (const char *)items + stride * i;
}

static inline uint64_t sleep_strided_handle(const uint64_t *handles, size_t stride, uint32_t i) {
    uint64_t handle;
    memcpy(&handle, sleep_strided_item(handles, stride, i), sizeof handle);
    return handle;
}

static inline double sleep_read_coordinate(const void *position, size_t axis) {
    double coordinate;
    memcpy(&coordinate, (const char *)position + axis * sizeof coordinate, sizeof coordinate);
    return coordinate;
}

// ---- Numbers ----

// Both bounds must be positive.
static inline bool sleep_is_between(float value, float low, float high) {
    return gsys_float_bits(value) >= gsys_float_bits(low) && gsys_float_bits(value) <= gsys_float_bits(high);
}

// Whether a value is 0 or -0.
static inline bool sleep_is_zero(float value) {
    return gsys_float_bits(value) << 1 == 0;
}

static inline bool sleep_is_valid_range(float range) {
    return sleep_is_between(range, GSYS_SLEEP_MIN_RANGE, GSYS_SLEEP_MAX_RANGE);
}

static inline bool sleep_is_valid_reach(float scale, float radius) {
    return sleep_is_between(scale, 1e-6f, 1e6f) && (sleep_is_zero(radius) || sleep_is_valid_range(radius));
}

// The top bit of the result is set if the coordinate is past the limit or is NaN. Results can be ORed
// together, and tested once.
static inline uint64_t sleep_coordinate_overflow(double coordinate) {
    uint64_t magnitude = gsys_double_bits(coordinate) & INT64_MAX;
    return gsys_double_bits(GSYS_SLEEP_MAX_COORDINATE) - magnitude;
}

// Copies a position, with z = 0 in 2D, and returns whether it is valid.
static inline bool sleep_read_position(uint32_t dimensions, const void *source, double position[3]) {
    position[0] = sleep_read_coordinate(source, 0);
    position[1] = sleep_read_coordinate(source, 1);
    position[2] = dimensions == 3 ? sleep_read_coordinate(source, 2) : 0;
    uint64_t overflow = sleep_coordinate_overflow(position[0]) | sleep_coordinate_overflow(position[1]) |
                        sleep_coordinate_overflow(position[2]);
    return overflow >> 63 == 0;
}

// ---- Handles ----

static inline gsys_result sleep_find_entity(const gsys_sleep *sleep, gsys_sleeper handle, uint32_t *slot) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    *slot = (uint32_t)handle;
    if (*slot >= sleep->state.entities.count) return GSYS_ERR_STALE_HANDLE;
    const sleep_entity *entity = &sleep->state.entities.data[*slot];
    return entity->generation != handle >> 32 || entity->is_removed ? GSYS_ERR_STALE_HANDLE : GSYS_OK;
}

static inline gsys_result sleep_find_observer(const gsys_sleep *sleep, gsys_observer handle, uint32_t *slot) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    *slot = gsys_slots_find(&sleep->state.observer_slots, handle);
    bool is_stale = *slot == GSYS_NONE || sleep->state.observers.data[*slot].is_removed;
    return is_stale ? GSYS_ERR_STALE_HANDLE : GSYS_OK;
}

#endif
