// Saving 2,000 chunks durably, against writing and syncing a file for each.
#include "parts.hpp"

#include <gsys/sqlite.h>

#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace {

namespace fs = std::filesystem;

constexpr int32_t columns = 50, rows = 40;

// Each chunk's terrain, then its ground, chunk after chunk.
struct chunk_bytes {
    int32_t edge;
    size_t cells = static_cast<size_t>(edge) * static_cast<size_t>(edge);
    std::vector<uint8_t> bytes = std::vector<uint8_t>(cells * 3 * columns * rows);

    gsys_grid_rect rect(int32_t chunk) const {
        return {chunk % columns * edge, chunk / columns * edge, (chunk % columns + 1) * edge - 1,
                (chunk / columns + 1) * edge - 1};
    }
    uint8_t *bytes_of(int32_t chunk) { return &bytes[static_cast<size_t>(chunk) * cells * 3]; }
};

chunk_bytes make_chunks(int32_t edge) {
    chunk_bytes chunks{edge};
    for (int32_t chunk = 0; chunk < columns * rows; chunk++) {
        for (int32_t i = 0; i < edge * edge; i++) {
            int32_t x = chunks.rect(chunk).x0 + i % edge, y = chunks.rect(chunk).y0 + i / edge;
            int16_t height = hill_height(x, y);
            std::memcpy(chunks.bytes_of(chunk) + 2 * i, &height, sizeof height);
            chunks.bytes_of(chunk)[2 * edge * edge + i] = ground_kind(x, y);
        }
    }
    return chunks;
}

// A grid on a file, with all the chunks loaded.
struct stored_world {
    gsys_sqlite *sqlite = nullptr;
    gsys_grid *grid = nullptr;
    uint32_t ground = 0;

    stored_world(const fs::path &path, int32_t edge) {
        gsys_sqlite_desc file{};
        file.size = sizeof file;
        file.path = path.c_str();
        bench::ok(gsys_sqlite_create(&file, &sqlite, nullptr));
        gsys_grid_desc desc{};
        desc.size = sizeof desc;
        desc.chunk_edge = static_cast<uint32_t>(edge);
        desc.store = gsys_sqlite_calls(sqlite);
        bench::ok(gsys_grid_create(&desc, &grid));
        bench::ok(gsys_grid_define_layer(grid, "ground", GSYS_GRID_U8, 0, &ground));
        gsys_grid_rect all = {0, 0, columns * edge - 1, rows * edge - 1};
        bench::ok(gsys_grid_fetch(grid, &all, nullptr));
    }
    stored_world(const stored_world &) = delete;
    ~stored_world() {
        gsys_grid_destroy(grid);
        gsys_sqlite_destroy(sqlite);
    }
};

double save_by_gsys(const fs::path &path, chunk_bytes &chunks) {
    fs::remove(path);
    stored_world world(path, chunks.edge);
    for (int32_t chunk = 0; chunk < columns * rows; chunk++) {
        gsys_grid_rect rect = chunks.rect(chunk);
        bench::ok(gsys_grid_copy_in(world.grid, GSYS_GRID_TERRAIN, &rect, chunks.bytes_of(chunk), 0));
        bench::ok(
            gsys_grid_copy_in(world.grid, world.ground, &rect, chunks.bytes_of(chunk) + 2 * chunks.cells, 0));
    }
    return bench::seconds([&] { bench::ok(gsys_grid_flush(world.grid, nullptr)); });
}

// The peer does the least that is durable: no compression, checksum or renaming, and one sync of the folder.
double save_as_files(const fs::path &folder, chunk_bytes &chunks) {
    fs::remove_all(folder);
    fs::create_directory(folder);
    int directory = open(folder.c_str(), O_RDONLY);
    bench::check(directory >= 0 && fsync(directory) == 0, "the folder cannot be synced");
    double time = bench::seconds([&] {
        for (int32_t chunk = 0; chunk < columns * rows; chunk++) {
            int file = openat(directory, std::to_string(chunk).c_str(), O_WRONLY | O_CREAT, 0600);
            bool is_written = write(file, chunks.bytes_of(chunk), chunks.cells * 3) ==
                              static_cast<ssize_t>(chunks.cells * 3);
            bench::check(is_written && fdatasync(file) == 0 && close(file) == 0, "a file cannot be written");
        }
        bench::check(fsync(directory) == 0, "the folder cannot be synced");
    });
    close(directory);
    return time;
}

void check_saved(const fs::path &path, chunk_bytes &chunks) {
    stored_world world(path, chunks.edge);
    std::vector<uint8_t> read(chunks.cells * 3);
    for (int32_t chunk = 0; chunk < columns * rows; chunk++) {
        gsys_grid_rect rect = chunks.rect(chunk);
        bench::ok(gsys_grid_copy_out(world.grid, GSYS_GRID_TERRAIN, &rect, read.data(), 0));
        bench::ok(gsys_grid_copy_out(world.grid, world.ground, &rect, &read[2 * chunks.cells], 0));
        bench::check(std::equal(read.begin(), read.end(), chunks.bytes_of(chunk)), "a saved chunk differs");
    }
}

void time_saves(int32_t edge) {
    std::string name = "grid/save-2000-edge-" + std::to_string(edge);
    if (!bench::wanted(name)) return;
    // Not the temporary folder, which is often in memory.
    std::string folder = "grid-bench-XXXXXX";
    bench::check(mkdtemp(folder.data()) != nullptr, "no folder can be made here");
    fs::path file = fs::path(folder) / "world.db";
    chunk_bytes chunks = make_chunks(edge);
    auto times = bench::medians({[&] { return save_by_gsys(file, chunks); },
                                 [&] { return save_as_files(fs::path(folder) / "chunks", chunks); }});
    check_saved(file, chunks);
    bench::versus(name, times[0], times[1], "a synced file for each", bench::at_least(8));
    bench::row(name + "-file-bytes-per-cell",
               static_cast<double>(fs::file_size(file)) / static_cast<double>(chunks.cells * columns * rows),
               "of 3 in memory");
    fs::remove_all(folder);
}

} // namespace

void bench_storage() {
    time_saves(32);
    time_saves(64);
}
