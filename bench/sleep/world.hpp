// The worlds that every contender plays, and what a contender must do.
//
// All use a leave range equal to the range, so that each has one right answer that a peer can give cheaply.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

using point = std::array<double, 3>; // z is 0 in 2D

struct world {
    uint32_t dimensions = 2;
    std::vector<point> positions; // in random order
    std::vector<float> ranges;
    bool mixed_ranges = false;
    std::vector<point> observers;
    // If not 0, observers only watch, this far, and have their own events; the first `movers` are always
    // awake.
    float vision = 0;
    uint32_t movers = 0;
};

// One tick's answer, in a form that does not depend on order.
struct answer {
    uint64_t sum = 0;
    uint64_t count = 0;

    void add(bool gained, uint64_t entity, uint64_t observer = 0) {
        uint64_t mixed = (entity << 24 | observer << 1 | uint64_t{gained}) * 0x9E3779B97F4A7C15u;
        sum += (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15u;
        count++;
    }

    bool operator==(const answer &) const = default;
};

struct contender {
    virtual ~contender() = default;

    // Lists the awake entities, in an order of the contender's choice. Not timed.
    virtual void list_awake(std::vector<uint32_t> &entities) = 0;

    // Takes their new positions, in that order, and those of the observers.
    virtual answer tick(const std::vector<point> &moved, const std::vector<point> &observers) = 0;
};

inline double distance_squared(const point &a, const point &b) {
    double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

inline bool within(const point &a, const point &b, double range) {
    return distance_squared(a, b) <= range * range;
}

// A tree that holds movers at most `slack` from where they are, and files one again when it strays further.
struct tree_of_everything {
    virtual ~tree_of_everything() = default;
    virtual void move(uint32_t entity, const point &from, const point &to) = 0;

    // Adds to `found` at least the entities within `range`.
    virtual void search(const point &at, double range, std::vector<uint32_t> &found) = 0;
};

std::unique_ptr<contender> make_rtree_of_sleepers(const world &start);
std::unique_ptr<tree_of_everything> make_rtree(const world &start, double slack);
std::unique_ptr<tree_of_everything> make_box2d_tree(const world &start, double slack);
