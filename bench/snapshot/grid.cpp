// A large grid of rough ground, of which each tick changes a few cells in a few chunks.
#include "parts.hpp"

void bench_grid(int32_t side) {
    gsys_grid *grid;
    const gsys_grid_rect bounds = {0, 0, side - 1, side - 1};
    gsys_grid_desc desc{};
    desc.size = sizeof desc;
    desc.host = &counted_host;
    desc.bounds = &bounds;
    uint32_t soil;
    bench::ok(gsys_grid_create(&desc, &grid));
    bench::ok(gsys_grid_define_layer(grid, "soil", GSYS_GRID_U8, 0, &soil));
    {
        gsys_random random;
        gsys_random_seed(&random, 1, 0);
        std::vector<uint16_t> noise(static_cast<size_t>(side) * static_cast<size_t>(side));
        for (uint16_t &cell : noise) cell = gsys_random_u32(&random) & 0x0707;
        for (uint32_t layer : {uint32_t{GSYS_GRID_TERRAIN}, soil})
            bench::ok(gsys_grid_copy_in(grid, layer, &bounds, noise.data(), 0));
    }
    uint64_t now = 0;
    bench::ok(gsys_grid_update(grid, now++, nullptr));

    for (uint32_t edits : {1u, 16u}) {
        auto tick = [&](uint64_t tick_number) {
            gsys_random random;
            gsys_random_seed(&random, tick_number, 1);
            for (uint32_t i = 0; i < edits; i++) {
                int32_t x = gsys_random_between(&random, 0, side - 1);
                int32_t y = gsys_random_between(&random, 0, side - 1);
                bench::ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, x, y, -1));
            }
            bench::ok(gsys_grid_update(grid, tick_number, nullptr));
        };
        rollback_times times = time_rollback({{"grid", gsys_grid_instance(grid)}}, tick, now, 21);
        std::string name =
            "snapshot/grid-" + std::to_string(side) + "-" + std::to_string(4 * edits) + "-edits-";
        std::string copy = "memcpy of " + std::to_string(times.bytes >> 20) + " MiB";
        bench::versus(name + "take", times.take, times.copy, copy);
        bench::versus(name + "restore", times.restore, times.copy, copy);
        bench::row(name + "warm-allocations", static_cast<double>(times.warm_allocations),
                   "in 21 takes and restores", bench::at_most(0));
    }
    gsys_grid_destroy(grid);
}
