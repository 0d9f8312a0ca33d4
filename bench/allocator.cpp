// What mimalloc gains as the default allocator: the same work on it and on libc's.
//
// The "level" rows build and destroy objects that each have two of 64 tags and a position. The "load" rows
// load a snapshot of such a level over the level itself. The "walk" row streams generated chunks round a
// moving focus. A steady tick has no row, because it allocates nothing.
#include "bench.hpp"

#include <gsys/gsys.h>

#include <cstring>

namespace {

void *libc_allocate(void * /*user*/, uint64_t bytes, uint32_t alignment) {
    return std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

void libc_release(void * /*user*/, void *block, uint64_t /*bytes*/, uint32_t /*alignment*/) {
    std::free(block);
}

struct level {
    gsys_index *index = nullptr;
    gsys_sleep *sleep = nullptr;

    level(const gsys_host *host, uint32_t count) {
        gsys_index_desc index_desc{};
        index_desc.size = sizeof index_desc;
        index_desc.host = host;
        bench::ok(gsys_index_create(&index_desc, &index));
        gsys_sleep_desc sleep_desc{};
        sleep_desc.size = sizeof sleep_desc;
        sleep_desc.host = host;
        bench::ok(gsys_sleep_create(&sleep_desc, &sleep));
        populate(count);
    }
    level(const level &) = delete;
    level &operator=(const level &) = delete;
    ~level() {
        gsys_index_destroy(index);
        gsys_sleep_destroy(sleep);
    }

    void populate(uint32_t count) const {
        gsys_tag tags[64];
        for (int i = 0; i < 64; i++)
            bench::ok(gsys_index_define_tag(index, ("tag" + std::to_string(i)).c_str(), &tags[i]));
        gsys_random random;
        gsys_random_seed(&random, 1, 0);
        for (uint32_t id = 0; id < count; id++) {
            gsys_object object;
            bench::ok(gsys_index_add(index, id, &object));
            for (int i = 0; i < 2; i++)
                bench::ok(gsys_index_tag(index, object, tags[gsys_random_below(&random, 64)]));
            gsys_sleep_entity_desc entity{};
            entity.size = sizeof entity;
            entity.id = id;
            entity.position[0] = gsys_random_below(&random, 20000);
            entity.position[1] = gsys_random_below(&random, 20000);
            bench::ok(gsys_sleep_add(sleep, &entity, nullptr));
        }
        bench::ok(gsys_sleep_update(sleep, 0));
    }
};

double build_level(const gsys_host *host, uint32_t count) {
    return bench::seconds([&] { const level built(host, count); });
}

double load_level(const gsys_host *host, uint32_t count) {
    const level built(host, count);
    const gsys_part parts[] = {{"index", gsys_index_instance(built.index)},
                               {"sleep", gsys_sleep_instance(built.sleep)}};
    uint64_t size;
    bench::ok(gsys_snapshot_save(parts, 2, nullptr, 0, &size));
    std::vector<uint8_t> bytes(size);
    bench::ok(gsys_snapshot_save(parts, 2, bytes.data(), size, &size));
    return bench::seconds(
        [&] { bench::ok(gsys_snapshot_load(parts, 2, bytes.data(), size, nullptr, nullptr)); });
}

gsys_result generate_slope(void * /*user*/, int32_t /*x*/, int32_t /*y*/, uint32_t edge, void *const *cells) {
    auto *terrain = static_cast<int16_t *>(cells[GSYS_GRID_TERRAIN]);
    for (uint32_t i = 0; i < edge * edge; i++) terrain[i] = static_cast<int16_t>(i % edge);
    return GSYS_OK;
}

double stream_chunks(const gsys_host *host, uint32_t ticks) {
    gsys_grid_desc desc{};
    desc.size = sizeof desc;
    desc.host = host;
    desc.generate = generate_slope;
    return bench::seconds([&] {
        gsys_grid *grid;
        gsys_grid_focus focus;
        bench::ok(gsys_grid_create(&desc, &grid));
        bench::ok(gsys_grid_add_focus(grid, 0, 0, 256, &focus));
        for (uint32_t tick = 0; tick < ticks; tick++) {
            bench::ok(gsys_grid_move_focus(grid, focus, static_cast<int32_t>(tick * 8), 0));
            bench::ok(gsys_grid_update(grid, tick, nullptr));
        }
        gsys_grid_destroy(grid);
    });
}

void compare(const std::string &name, double (*work)(const gsys_host *, uint32_t), uint32_t amount) {
    if (!bench::wanted(name)) return;
    const gsys_allocator libc = {sizeof libc, 0, libc_allocate, libc_release, nullptr};
    gsys_host on_libc{};
    on_libc.size = sizeof on_libc;
    on_libc.allocator = &libc;
    auto times =
        bench::medians({[&] { return work(nullptr, amount); }, [&] { return work(&on_libc, amount); }}, 9);
    bench::versus(name, times[0], times[1], "on libc");
}

} // namespace

int main() {
    if (std::strcmp(gsys_allocator_default_name(), "mimalloc") != 0) {
        std::puts("allocator: skipped, since mimalloc is not in use");
        return 0;
    }
    compare("allocator/level_20k", build_level, 20000);
    compare("allocator/level_1M", build_level, 1000000);
    compare("allocator/load_20k", load_level, 20000);
    compare("allocator/load_1M", load_level, 1000000);
    compare("allocator/walk", stream_chunks, 1000);
}
