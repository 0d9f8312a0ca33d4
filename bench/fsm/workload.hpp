// The work that every contender does. A unit aims, waits, fires, waits and starts again; each time that it
// wakes it draws its next wait from its own generator and adds to a shared tally, which is the answer to
// compare.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

struct workload {
    uint32_t units;
    uint32_t shortest; // the shortest wait, in ticks
    uint32_t spread;   // how many lengths of wait there are, at most 256
};

// A way to run the units. It is made with each of them in its first wait, at tick 0.
struct contender {
    virtual ~contender() = default;
    virtual void tick() = 0;

    workload work{};
    uint64_t now = 0;
    uint64_t tally = 0;

    uint32_t draw(uint32_t &seed) const {
        seed = seed * 69069u + 1u;
        return work.shortest + ((seed >> 24) * work.spread >> 8);
    }
    uint32_t aim(uint32_t &seed) {
        tally += seed;
        return draw(seed);
    }
    uint32_t fire(uint32_t &seed, uint64_t id) {
        tally += id;
        return draw(seed);
    }
};

inline uint32_t seed_of(uint64_t id) {
    return static_cast<uint32_t>((id + 1) * 0x9E3779B97F4A7C15u >> 32);
}

// The peers' timer wheel: an array for each tick. No wait here reaches 256 ticks, so it needs no second
// level, and it cannot cancel.
template <class Item>
struct plain_wheel {
    std::array<std::vector<Item>, 256> buckets;

    void set(uint64_t due, Item item) { buckets[due & 255].push_back(std::move(item)); }

    // Calls `wake` on each item that is due, and `prefetch` on it some time before.
    template <class Wake, class Prefetch>
    void fire(uint64_t now, Wake wake, Prefetch prefetch) {
        constexpr size_t prefetch_distance = 24;
        std::vector<Item> &due = buckets[now & 255];
        Item *items = due.data();
        for (size_t i = 0, count = due.size(); i < count; i++) {
            if (i + prefetch_distance < count) prefetch(items[i + prefetch_distance]);
            wake(items[i]);
        }
        due.clear();
        // Hand the warm array to the first tick that has none, as an allocator would.
        for (uint64_t tick = now + 1; tick < now + 256; tick++) {
            if (buckets[tick & 255].capacity() == 0) {
                due.swap(buckets[tick & 255]);
                break;
            }
        }
    }
};

std::unique_ptr<contender> make_boost_context(workload work);
std::unique_ptr<contender> make_luajit(workload work);
std::unique_ptr<contender> make_cpp20(workload work, bool is_tuned);
std::unique_ptr<contender> make_flat_switch(workload work);
std::unique_ptr<contender> make_deadline_scan(workload work);
std::unique_ptr<contender> make_virtual_update(workload work);
