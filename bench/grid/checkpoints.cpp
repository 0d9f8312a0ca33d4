// Rollback of grids of two sizes in which the same few cells change, against a memcpy of the grid's memory.
#include "parts.hpp"

#include <gsys/grid_path.h>

#include <cstring>

namespace {

constexpr int rounds = 50, edits = 8;

// Hills with a layer of ground, and paths whose caches cover them.
struct hills {
    gsys_grid *grid = nullptr;
    gsys_paths *paths = nullptr;
    uint32_t ground = 0, profile = 0;

    explicit hills(int32_t side) {
        gsys_grid_rect bounds = {0, 0, side - 1, side - 1};
        gsys_grid_desc desc{};
        desc.size = sizeof desc;
        desc.bounds = &bounds;
        bench::ok(gsys_grid_create(&desc, &grid));
        bench::ok(gsys_grid_define_layer(grid, "ground", GSYS_GRID_U8, 0, &ground));
        std::vector<int16_t> terrain(512 * 512);
        std::vector<uint8_t> kinds(terrain.size());
        for (int32_t i = 0; i < 512 * 512; i++) {
            terrain[static_cast<size_t>(i)] = hill_height(i % 512, i / 512);
            kinds[static_cast<size_t>(i)] = ground_kind(i % 512, i / 512);
        }
        for (int32_t y = 0; y < side; y += 512) {
            for (int32_t x = 0; x < side; x += 512) {
                gsys_grid_rect rect = {x, y, x + 511, y + 511};
                bench::ok(gsys_grid_copy_in(grid, GSYS_GRID_TERRAIN, &rect, terrain.data(), 0));
                bench::ok(gsys_grid_copy_in(grid, ground, &rect, kinds.data(), 0));
            }
        }
        bench::ok(gsys_grid_update(grid, 0, nullptr));

        gsys_paths_desc paths_desc{};
        paths_desc.size = sizeof paths_desc;
        paths_desc.grid = grid;
        bench::ok(gsys_paths_create(&paths_desc, &paths));
        bench::ok(gsys_paths_define_profile(paths, "walker", nullptr, &profile));
        bench::ok(gsys_paths_prepare(paths, profile, &bounds));
    }
    hills(const hills &) = delete;
    ~hills() {
        gsys_paths_destroy(paths);
        gsys_grid_destroy(grid);
    }

    // Changes a cell in each of a few chunks.
    void edit() {
        for (int32_t i = 0; i < edits; i++) {
            int64_t old;
            bench::ok(gsys_grid_get(grid, ground, 64 * i + 30, 64 * i + 30, &old));
            bench::ok(gsys_grid_set(grid, ground, 64 * i + 30, 64 * i + 30, old ^ 1));
        }
        bench::ok(gsys_grid_update(grid, 0, nullptr));
    }

    // Any query brings the paths' caches up to date.
    void query_paths() {
        gsys_grid_cell cell = {0, 0};
        uint32_t valid_count;
        bench::ok(gsys_paths_check(paths, profile, &cell, 0, 1, &valid_count));
    }
};

void time_checkpoints(int32_t side) {
    std::string name = "grid/checkpoint-" + std::to_string(side);
    if (!bench::wanted(name)) return;
    hills world(side);
    gsys_checkpoint *checkpoint;
    bench::ok(gsys_checkpoint_create(nullptr, &checkpoint));
    gsys_part part = {nullptr, gsys_grid_instance(world.grid)};
    uint64_t hash = 0;
    auto take = [&] { bench::ok(gsys_checkpoint_take(checkpoint, &part, 1)); };
    auto restore = [&] { bench::ok(gsys_checkpoint_restore(checkpoint)); };
    auto restore_and_query = [&] {
        restore();
        world.query_paths();
    };
    auto after_edits = [&](const std::function<void()> &work) -> std::function<double()> {
        return [&world, &hash, &take, work] {
            double time = 0;
            take();
            hash = gsys_grid_hash(world.grid);
            for (int round = 0; round < rounds; round++) {
                world.edit();
                world.query_paths();
                time += bench::seconds(work);
            }
            return time / rounds;
        };
    };
    std::vector<char> from(gsys_grid_memory(world.grid), 1), to(from.size());
    auto by_memcpy = [&] {
        return bench::seconds([&] {
            std::memcpy(to.data(), from.data(), from.size());
            bench::keep(to.data());
        });
    };
    auto times =
        bench::medians({after_edits(take), after_edits(restore), after_edits(restore_and_query), by_memcpy});
    bench::check(gsys_grid_hash(world.grid) == hash, "the restored grid differs");
    bench::versus(name + "-take", times[0], times[3], "memcpy of the grid");
    bench::versus(name + "-restore", times[1], times[3], "memcpy of the grid");
    bench::versus(name + "-restore-with-paths", times[2], times[3], "memcpy of the grid");
    gsys_checkpoint_destroy(checkpoint);
}

} // namespace

void bench_checkpoints() {
    time_checkpoints(512);
    time_checkpoints(4096);
}
