// Checkpoints, snapshots and parcels. Checkpoints are compared with a memcpy of as many bytes as the
// instances' state takes.
#include "parts.hpp"

#include <cstring>

uint64_t allocations;

namespace {

void *allocate(void *, uint64_t bytes, uint32_t alignment) {
    allocations++;
    return gsys_allocator_default()->allocate(nullptr, bytes, alignment);
}

void release(void *, void *block, uint64_t bytes, uint32_t alignment) {
    gsys_allocator_default()->release(nullptr, block, bytes, alignment);
}

const gsys_allocator counted = {sizeof counted, 0, allocate, release, nullptr};

double median(std::vector<double> times) {
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

} // namespace

const gsys_host counted_host = {sizeof counted_host, 0, &counted, nullptr, nullptr, nullptr, nullptr};

// Each run takes a checkpoint, plays some ticks, restores it and plays them again, as rollback netcode does
// after a late input. The first tick is timed both times, and the difference is charged to the restore.
rollback_times time_rollback(const std::vector<gsys_part> &parts, const std::function<void(uint64_t)> &tick,
                             uint64_t &now, size_t runs) {
    const uint64_t depth = 4, warm_up = 3;
    const auto count = static_cast<uint32_t>(parts.size());
    gsys_checkpoint *checkpoint;
    gsys_checkpoint_desc desc = {sizeof desc, 0, &counted_host};
    bench::ok(gsys_checkpoint_create(&desc, &checkpoint));
    bench::ok(gsys_checkpoint_take(checkpoint, parts.data(), count));

    // Live bytes leave out the instances' spare capacity, and the eighth that a checkpoint adds for growth.
    rollback_times result{};
    result.bytes = gsys_checkpoint_memory(checkpoint) / 9 * 8;
    std::vector<char> from(result.bytes, 1), to(result.bytes);
    std::vector<double> takes, restores, ticks, copies;
    for (size_t run = 0; run < warm_up + runs; run++, now += depth) {
        if (run == warm_up) {
            for (auto *times : {&takes, &restores, &ticks, &copies}) times->clear();
            result.warm_allocations = 0;
        }
        auto time_and_count_allocations = [&](const std::function<gsys_result()> &call) {
            uint64_t before = allocations;
            double time = cpu_seconds([&] { bench::ok(call()); });
            result.warm_allocations += allocations - before;
            return time;
        };
        // The memcpy runs in both directions, so that its bytes are as warm as the instances' and the
        // checkpoint's.
        auto copy = [&](std::vector<char> &out, const std::vector<char> &in) {
            copies.push_back(
                cpu_seconds([&] { bench::keep(std::memcpy(out.data(), in.data(), in.size())); }));
        };
        copy(to, from);
        copy(from, to);
        takes.push_back(time_and_count_allocations(
            [&] { return gsys_checkpoint_take(checkpoint, parts.data(), count); }));
        ticks.push_back(cpu_seconds([&] { tick(now); }));
        for (uint64_t i = 1; i < depth; i++) tick(now + i);
        uint64_t expected = run == 0 ? gsys_snapshot_hash(parts.data(), count) : 0;

        double restore = time_and_count_allocations([&] { return gsys_checkpoint_restore(checkpoint); });
        restores.push_back(restore + std::max(0.0, cpu_seconds([&] { tick(now); }) - ticks.back()));
        for (uint64_t i = 1; i < depth; i++) tick(now + i);
        if (run == 0) bench::check(gsys_snapshot_hash(parts.data(), count) == expected, "the replay differs");
    }
    gsys_checkpoint_destroy(checkpoint);
    result.take = median(takes);
    result.restore = median(restores);
    result.tick = median(ticks);
    result.copy = median(copies);
    return result;
}

int main() {
    if (bench::wanted("snapshot/10k")) bench_entities(10000, "10k");
    if (bench::wanted("snapshot/1M")) bench_entities(1000000, "1M");
    if (bench::wanted("snapshot/parcel")) bench_parcel();
    for (int32_t side : {1024, 4096}) {
        if (bench::wanted("snapshot/grid-" + std::to_string(side))) bench_grid(side);
    }
}
