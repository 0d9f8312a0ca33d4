// The worlds of the benchmark, and the interface of a contender: gsys, or a peer.
//
// Every world has a leave scale of 1, so that each tick has one right answer that a peer can compute cheaply.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <memory>
#include <vector>

using point = std::array<double, 3>; // z is 0 in 2D

struct world {
    uint32_t dimensions = 2;
    std::vector<point> positions; // in random order
    std::vector<float> ranges;
    bool mixed_ranges = false;
    std::vector<point> observers;
    // If `vision` is not 0, it is every observer's radius, and observers have their own events and wake
    // nothing. The first `movers` entities are always awake.
    float vision = 0;
    uint32_t movers = 0;
};

// A checksum of one tick's events, which does not depend on their order.
struct event_digest {
    uint64_t sum = 0;
    uint64_t count = 0;

    void add(bool gained, uint64_t entity, uint64_t observer = 0) {
        uint64_t mixed = (entity << 24 | observer << 1 | uint64_t{gained}) * 0x9E3779B97F4A7C15u;
        sum += (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15u;
        count++;
    }

    bool operator==(const event_digest &) const = default;
};

struct contender {
    virtual ~contender() = default;

    // Lists the awake entities, in an order of the contender's choice. Not timed.
    virtual void list_awake(std::vector<uint32_t> &entities) = 0;

    // Takes their new positions, in that order, and those of the observers.
    virtual event_digest tick(const std::vector<point> &moved, const std::vector<point> &observers) = 0;
};

inline double distance_squared(const point &a, const point &b) {
    double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

inline bool within(const point &a, const point &b, double range) {
    return distance_squared(a, b) <= range * range;
}

// The thread's own time, which leaves out what other programs take from it.
inline double thread_seconds() {
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

// A tree of all entities. It reinserts a moving entity only when that is more than `slack` from where it was
// inserted.
struct spatial_tree {
    virtual ~spatial_tree() = default;
    virtual void move(uint32_t entity, const point &from, const point &to) = 0;

    // Adds to `found` at least the entities within `range`.
    virtual void search(const point &position, double range, std::vector<uint32_t> &found) = 0;
};

std::unique_ptr<contender> make_rtree_of_sleepers(const world &start);
std::unique_ptr<spatial_tree> make_rtree(const world &start, double slack);
std::unique_ptr<spatial_tree> make_box2d_tree(const world &start, double slack);

void compare_with_hand_written_peers();
