// The peers that a game programmer writes by hand for a 2D world with one range: a uniform grid, a spatial
// hash and a brute-force loop in SIMD.
#pragma once

#include "world.hpp"

#include <bit>
#include <cmath>
#include <utility>

#if defined(__x86_64__)
#include <immintrin.h>
#define PEER_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt"), flatten))
#else
#define PEER_TARGET
#endif

struct point_2d {
    double x, y;
};

constexpr float game_range = 100;

// A contender in a game whose host chooses which entities move.
struct game_contender {
    virtual ~game_contender() = default;

    // Neither of these is timed.
    virtual std::vector<uint32_t> list_awake() const = 0;
    virtual void prepare(const std::vector<uint32_t> & /*movers*/,
                         const std::vector<point_2d> & /*positions*/) {}

    virtual event_digest tick(const std::vector<uint32_t> &movers, const std::vector<point_2d> &positions,
                              const std::vector<point_2d> &observers) = 0;
};

// Each cell is as wide as the range, and lists its entities. Every observer tests nine cells, and stamps the
// entities in range with the tick. A hashed grid folds the cells into a table, so its world has no edge.
template <bool IsHashed>
class cell_grid final : public game_contender {
    struct body {
        point_2d position;
        uint32_t cell, index_in_cell, stamp;
    };

    static constexpr int border = 2; // of cells around the world
    std::vector<body> bodies;
    std::vector<std::vector<uint32_t>> cells;
    std::vector<uint32_t> awake, next_awake, in_range;
    int width, hash_shift;
    uint32_t now = 1;

    // A cell is a little wider than the range, so that rounding loses nothing.
    static int column_of(double coordinate) {
        return static_cast<int>(std::floor(coordinate * (0.99999 / game_range)));
    }

    uint32_t cell_at(int column, int row) const {
        if constexpr (!IsHashed) return static_cast<uint32_t>((row + border) * width + column + border);
        return (static_cast<uint32_t>(column) * 0x9E3779B1u + static_cast<uint32_t>(row) * 0x85EBCA77u) >>
               hash_shift;
    }

    void insert(uint32_t entity, uint32_t cell) {
        bodies[entity].cell = cell;
        bodies[entity].index_in_cell = static_cast<uint32_t>(cells[cell].size());
        cells[cell].push_back(entity);
    }

    void move(uint32_t entity, point_2d position) {
        body &moved = bodies[entity];
        moved.position = position;
        uint32_t cell = cell_at(column_of(position.x), column_of(position.y));
        if (cell == moved.cell) return;
        std::vector<uint32_t> &old_cell = cells[moved.cell];
        bodies[old_cell.back()].index_in_cell = moved.index_in_cell;
        old_cell[moved.index_in_cell] = old_cell.back();
        old_cell.pop_back();
        insert(entity, cell);
    }

    // Fills the start of `in_range` with no branch on the distance, and returns how many there are.
    size_t search(point_2d centre) {
        uint32_t *found = in_range.data();
        size_t count = 0;
        int column = column_of(centre.x), row = column_of(centre.y);
        for (int y = row - 1; y <= row + 1; y++) {
            for (int x = column - 1; x <= column + 1; x++) {
                for (uint32_t entity : cells[cell_at(x, y)]) {
                    double dx = bodies[entity].position.x - centre.x,
                           dy = bodies[entity].position.y - centre.y;
                    found[count] = entity;
                    count += dx * dx + dy * dy <= game_range * game_range;
                }
            }
        }
        return count;
    }

public:
    cell_grid(const std::vector<point_2d> &positions, double side)
        : bodies(positions.size()), in_range(9 * positions.size()), width(column_of(side) + 2 * border + 2) {
        size_t bucket_count = std::bit_ceil(std::max<size_t>(positions.size() / 16, 16));
        hash_shift = 32 - std::countr_zero(bucket_count);
        cells.resize(IsHashed ? bucket_count : static_cast<size_t>(width) * static_cast<size_t>(width));
        for (uint32_t entity = 0; entity < bodies.size(); entity++) {
            bodies[entity].position = positions[entity];
            insert(entity, cell_at(column_of(positions[entity].x), column_of(positions[entity].y)));
        }
    }

    std::vector<uint32_t> list_awake() const override { return awake; }

    PEER_TARGET event_digest tick(const std::vector<uint32_t> &movers, const std::vector<point_2d> &positions,
                                  const std::vector<point_2d> &observers) override {
        for (size_t i = 0, count = movers.size(); i < count; i++) move(movers[i], positions[i]);
        event_digest events;
        const uint32_t stamp = ++now;
        next_awake.clear();
        for (point_2d observer : observers) {
            for (size_t i = 0, count = search(observer); i < count; i++) {
                uint32_t entity = in_range[i], old_stamp = std::exchange(bodies[entity].stamp, stamp);
                if (old_stamp == stamp) continue;
                if (old_stamp != stamp - 1) events.add(true, entity);
                next_awake.push_back(entity);
            }
        }
        for (uint32_t entity : awake) {
            if (bodies[entity].stamp != stamp) events.add(false, entity);
        }
        awake.swap(next_awake);
        return events;
    }
};

// Tests every entity against every observer, in floats, 32 entities at a time. A bit for each entity says
// whether it is awake.
class brute_force final : public game_contender {
    static constexpr uint32_t word_bits = 32;
    static constexpr float nowhere = 1e9f;
    std::vector<uint32_t> awake_words;
    std::vector<float> xs, ys, observer_xs, observer_ys;
    std::vector<uint32_t> awake;
    size_t awake_count = 0;

    PEER_TARGET uint32_t test_word(size_t first) const {
        uint32_t word = 0;
#if defined(__x86_64__)
        constexpr uint32_t lanes = 8, vectors = word_bits / lanes;
        __m256 nearest[vectors];
#pragma GCC unroll 4
        for (__m256 &distance : nearest) distance = _mm256_set1_ps(INFINITY);
        for (size_t observer = 0; observer < observer_xs.size(); observer++) {
#pragma GCC unroll 4
            for (size_t i = 0; i < vectors; i++) {
                __m256 dx = _mm256_loadu_ps(&xs[first + i * lanes]) - observer_xs[observer];
                __m256 dy = _mm256_loadu_ps(&ys[first + i * lanes]) - observer_ys[observer];
                nearest[i] = _mm256_min_ps(nearest[i], dx * dx + dy * dy);
            }
        }
#pragma GCC unroll 4
        for (uint32_t i = 0; i < vectors; i++) {
            __m256 is_in_range =
                _mm256_cmp_ps(nearest[i], _mm256_set1_ps(game_range * game_range), _CMP_LE_OQ);
            word |= static_cast<uint32_t>(_mm256_movemask_ps(is_in_range)) << i * lanes;
        }
#else
        for (size_t observer = 0; observer < observer_xs.size(); observer++) {
            for (uint32_t i = 0; i < word_bits; i++) {
                float dx = xs[first + i] - observer_xs[observer], dy = ys[first + i] - observer_ys[observer];
                word |= uint32_t{dx * dx + dy * dy <= game_range * game_range} << i;
            }
        }
#endif
        return word;
    }

public:
    explicit brute_force(const std::vector<point_2d> &positions)
        : awake_words((positions.size() + word_bits - 1) / word_bits),
          xs(awake_words.size() * word_bits, nowhere), ys(xs), awake(xs.size()) {
        for (size_t entity = 0; entity < positions.size(); entity++) {
            xs[entity] = static_cast<float>(positions[entity].x);
            ys[entity] = static_cast<float>(positions[entity].y);
        }
    }

    std::vector<uint32_t> list_awake() const override {
        return {awake.data(), awake.data() + awake_count};
    }

    PEER_TARGET event_digest tick(const std::vector<uint32_t> &movers, const std::vector<point_2d> &positions,
                                  const std::vector<point_2d> &observers) override {
        for (size_t i = 0, count = movers.size(); i < count; i++) {
            xs[movers[i]] = static_cast<float>(positions[i].x);
            ys[movers[i]] = static_cast<float>(positions[i].y);
        }
        observer_xs.clear();
        observer_ys.clear();
        for (point_2d observer : observers) {
            observer_xs.push_back(static_cast<float>(observer.x));
            observer_ys.push_back(static_cast<float>(observer.y));
        }
        event_digest events;
        size_t count = 0;
        for (uint32_t first = 0; first < xs.size(); first += word_bits) {
            uint32_t word = test_word(first), old_word = std::exchange(awake_words[first / word_bits], word);
            for (uint32_t bits = word ^ old_word; bits; bits &= bits - 1) {
                auto bit = static_cast<uint32_t>(std::countr_zero(bits));
                events.add(word >> bit & 1, first + bit);
            }
            for (; word; word &= word - 1)
                awake[count++] = first + static_cast<uint32_t>(std::countr_zero(word));
        }
        awake_count = count;
        return events;
    }
};
