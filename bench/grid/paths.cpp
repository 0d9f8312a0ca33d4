// Paths on the Moving AI maps, through the public API and with every cell of each path returned.
//
// The peers take milliseconds for a query, so they and gsys race on scenarios taken at even steps through
// each file, which is sorted by length. The rows on edits have no peer, and run every scenario.
#include "bench.hpp"
#include "common/common.h"
#include "paths_peers.hpp"

#include <fstream>

void bench_paths();

namespace paths {
namespace {

using trips = std::vector<trip>;

constexpr size_t race_trips = 100, costly_trips = 40, trial_trips = 8;

// ---- Worlds ----

struct level {
    std::string name;
    terrain ground;
    trips scenarios;
};

level read_level(const std::string &name) {
    std::string path = bench::data_path("maps/" + name + ".map");
    tile_map map;
    bench::check(tile_map_read(path.c_str(), &map), "reading a map");
    level read{name, {map.width, map.height, {}}, {}};
    for (int i = 0; i < map.width * map.height; i++) read.ground.costs.push_back(tile_is_open(map.tiles[i]));
    tile_map_free(&map);

    std::ifstream file(path + ".scen");
    std::string unused;
    std::getline(file, unused);
    for (trip next; file >> unused >> unused >> unused >> unused >> next.from.x >> next.from.y >> next.to.x >>
                    next.to.y >> unused;) {
        read.scenarios.push_back(next);
    }
    bench::check(!read.scenarios.empty(), "reading a scenario file");
    return read;
}

trips sample(const trips &all, size_t count) {
    trips some;
    for (size_t i = 0; i < count; i++) some.push_back(all[(2 * i + 1) * all.size() / (2 * count)]);
    return some;
}

// Gives the open cells one of four costs by smooth noise, in patches some `scale` cells across.
level with_costs(level plain, const std::string &name, int scale) {
    auto noise = [](int x, int y) {
        int point[2] = {x, y};
        return static_cast<double>(gsys_hash_bytes(point, sizeof point, 1) % 1000) / 1000;
    };
    for (int y = 0; y < plain.ground.height; y++) {
        for (int x = 0; x < plain.ground.width; x++) {
            int column = x / scale, row = y / scale;
            double across = 1.0 * (x % scale) / scale, down = 1.0 * (y % scale) / scale;
            double value =
                std::lerp(std::lerp(noise(column, row), noise(column + 1, row), across),
                          std::lerp(noise(column, row + 1), noise(column + 1, row + 1), across), down);
            static const uint8_t bands[] = {1, 1, 2, 3, 5};
            if (plain.ground.at(x, y))
                plain.ground.costs[plain.ground.index(x, y)] = bands[static_cast<int>(value * 5)];
        }
    }
    plain.name = name;
    return plain;
}

// A grid whose one layer holds each cell's cost, with its paths.
class world {
public:
    explicit world(const terrain &ground) : bounds{0, 0, ground.width - 1, ground.height - 1} {
        gsys_grid_desc grid_desc{};
        grid_desc.size = sizeof grid_desc;
        grid_desc.bounds = &bounds;
        bench::ok(gsys_grid_create(&grid_desc, &grid));
        bench::ok(gsys_grid_define_layer(grid, "cost", GSYS_GRID_U8, 0, &layer));
        bench::ok(gsys_grid_copy_in(grid, layer, &bounds, ground.costs.data(),
                                    static_cast<uint64_t>(ground.width)));

        gsys_paths_desc paths_desc{};
        paths_desc.size = sizeof paths_desc;
        paths_desc.grid = grid;
        bench::ok(gsys_paths_create(&paths_desc, &paths));
        static const uint8_t costs[] = {0, 1, 2, 3, 4, 5};
        gsys_paths_profile_desc profile{};
        profile.size = sizeof profile;
        profile.layer = "cost";
        profile.costs = costs;
        profile.cost_count = *std::max_element(ground.costs.begin(), ground.costs.end()) + 1u;
        query.size = sizeof query;
        bench::ok(gsys_paths_define_profile(paths, "walker", &profile, &query.profile));
    }

    world(const world &) = delete;
    world &operator=(const world &) = delete;

    ~world() {
        gsys_paths_destroy(paths);
        gsys_grid_destroy(grid);
    }

    uint32_t find(const trip &wanted) {
        query.from = wanted.from;
        query.to = wanted.to;
        bench::ok(gsys_paths_search(paths, &query, &answer));
        return answer.status == GSYS_PATHS_FOUND ? answer.cost : GSYS_NONE;
    }

    finder as_finder() {
        return [this](const trip &wanted) { return find(wanted); };
    }

    void set(gsys_grid_cell cell, int cost) { bench::ok(gsys_grid_set(grid, layer, cell.x, cell.y, cost)); }
    void forget() { bench::ok(gsys_paths_drop_caches(paths)); }
    void prepare() { bench::ok(gsys_paths_prepare(paths, query.profile, &bounds)); }
    double bytes() const { return static_cast<double>(gsys_paths_memory(paths)); }

    gsys_paths_answer answer{};

private:
    gsys_grid_rect bounds;
    gsys_grid *grid = nullptr;
    gsys_paths *paths = nullptr;
    uint32_t layer = 0;
    gsys_paths_query query{};
};

// ---- Races ----

// The mean time of a query. Each cost must be the one that gsys gives, to within `tolerance` of it.
std::function<double()> runner(world &ours, const finder &find, const trips &course, double tolerance = 0) {
    std::vector<uint32_t> expected;
    for (const trip &wanted : course) expected.push_back(ours.find(wanted));
    return [&find, course, expected, tolerance] {
        std::vector<uint32_t> costs(course.size());
        double time = bench::seconds(
            [&] { std::transform(course.begin(), course.end(), costs.begin(), std::cref(find)); });
        for (size_t i = 0; i < costs.size(); i++) {
            bench::check(costs[i] != GSYS_NONE && costs[i] >= expected[i] &&
                             costs[i] <= expected[i] * (1 + tolerance),
                         "the paths' costs agree");
        }
        return time / static_cast<double>(course.size());
    };
}

struct ratios {
    double warm, cold;
    double heap, boost, tcod; // in the trial
};

// A short trial of all the peers picks the faster of the two exact ones for the race.
ratios race(const level &map, const std::string &row, bool has_costs) {
    world ours(map.ground), fresh(map.ground);
    ours.prepare();
    finder gsys = ours.as_finder(), cold = fresh.as_finder();
    finder heap = heap_finder(map.ground), boost = boost_finder(map.ground), tcod = tcod_finder(map.ground);
    trips few = sample(map.scenarios, trial_trips),
          course = sample(map.scenarios, has_costs ? costly_trips : race_trips);
    std::vector contenders = {runner(ours, gsys, few), runner(ours, heap, few), runner(ours, boost, few)};
    // libtcod sums floats, so its paths may be a little dearer; with terrain costs they are not the cheapest.
    if (!has_costs) contenders.push_back(runner(ours, tcod, few, 0.001));
    auto trial = bench::medians(contenders);
    bool heap_wins = trial[1] <= trial[2];
    std::function<double()> run = runner(ours, cold, course);
    auto from_cold = [&] {
        fresh.forget();
        return run();
    };
    auto times = bench::medians(
        {runner(ours, gsys, course), runner(ours, heap_wins ? heap : boost, course), from_cold});
    bench::versus(row, times[0], times[1], heap_wins ? "heap A*" : "Boost",
                  has_costs ? bench::at_least(1) : bench::bound{});
    return {times[1] / times[0], times[1] / times[2], trial[1] / trial[0], trial[2] / trial[0],
            trial.back() / trial[0]};
}

void report_preparation(const level &map) {
    world ours(map.ground);
    double time = bench::medians({[&] {
        ours.forget();
        return bench::seconds([&] { ours.prepare(); });
    }})[0];
    for (const trip &wanted : sample(map.scenarios, race_trips)) ours.find(wanted);
    bench::row("grid/paths-bytes-per-cell-" + map.name,
               ours.bytes() / static_cast<double>(map.ground.costs.size()),
               "caches and working memory; preparing the whole map takes " + bench::time_text(time));
}

void bench_uniform(const std::vector<level> &maps) {
    std::vector<double> warm, cold, heap, boost, tcod;
    for (const level &map : maps) {
        if (!bench::wanted("grid/paths-map-" + map.name) && !bench::wanted("grid/paths-mean") &&
            !bench::wanted("grid/paths-worst"))
            continue;
        ratios got = race(map, "grid/paths-map-" + map.name, false);
        warm.push_back(got.warm), cold.push_back(got.cold);
        heap.push_back(got.heap), boost.push_back(got.boost), tcod.push_back(got.tcod);
    }
    if (warm.size() < maps.size()) return;
    auto worst = std::min_element(warm.begin(), warm.end());
    bench::row("grid/paths-mean", bench::geometric_mean(warm), "geometric mean over the maps",
               bench::at_least(30));
    bench::row("grid/paths-worst", *worst, maps[static_cast<size_t>(worst - warm.begin())].name,
               bench::at_least(1.5));
    bench::row("grid/paths-mean-from-cold", bench::geometric_mean(cold),
               "the same, from empty caches and with no preparation");
    bench::row("grid/paths-trial-heap", bench::geometric_mean(heap), "against heap A*, on 8 scenarios a map");
    bench::row("grid/paths-trial-boost", bench::geometric_mean(boost),
               "against Boost's astar_search, on the same");
    bench::row("grid/paths-trial-libtcod", bench::geometric_mean(tcod), "against libtcod, on the same");
}

// ---- Edits ----

// A query, and the open cells to block before it is asked again.
struct closure {
    trip wanted;
    uint32_t cost;
    std::vector<gsys_grid_cell> cells;
};

// Each blocks the middle of the path, which sends it round; or, for `sealing`, walls in its goal.
std::vector<closure> closures_of(world &ours, const level &map, bool sealing) {
    std::vector<closure> all;
    for (const trip &wanted : sealing ? sample(map.scenarios, map.scenarios.size() / 10) : map.scenarios) {
        closure next{wanted, ours.find(wanted), {}};
        bench::check(ours.answer.count > 0, "every scenario has a path");
        auto [x, y] = wanted.to;
        for (gsys_grid_cell cell : {gsys_grid_cell{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
            if (sealing && map.ground.at(cell.x, cell.y)) next.cells.push_back(cell);
        }
        if (!sealing) next.cells.push_back(ours.answer.cells[ours.answer.count / 2]);
        all.push_back(next);
    }
    return all;
}

struct edit_times {
    double alone = 0, edited = 0, queries = 0;

    void report(const std::string &name, bench::bound limit = {}) const {
        bench::row(name, edited / alone,
                   "edit and query " + bench::time_text(edited / queries) + ", query alone " +
                       bench::time_text(alone / queries),
                   limit);
    }
};

// The cells are blocked and opened again, with the query after each edit.
// To be as warm, the query alone is also run twice.
edit_times time_edits(const level &map, bool sealing) {
    world ours(map.ground);
    ours.prepare();
    std::vector<closure> closures = closures_of(ours, map, sealing);
    auto pass = [&](bool edits) {
        return bench::seconds([&] {
            for (const closure &next : closures) {
                for (size_t i = 0; edits && i < next.cells.size(); i++) ours.set(next.cells[i], 0);
                uint32_t least = edits && sealing && next.cost ? GSYS_NONE : next.cost;
                bench::check(ours.find(next.wanted) >= least, "a wall is in the way");
                for (size_t i = 0; edits && i < next.cells.size(); i++) ours.set(next.cells[i], 1);
                bench::check(ours.find(next.wanted) == next.cost, "a reopened path costs the same");
            }
        });
    };
    auto times = bench::medians({[&] { return pass(false); }, [&] { return pass(true); }});
    return {times[0], times[1], 2 * static_cast<double>(closures.size())};
}

void bench_edits(const std::vector<level> &maps, const std::string &name, bool sealing) {
    if (!bench::wanted(name)) return;
    edit_times total;
    for (const level &map : maps) {
        edit_times own = time_edits(map, sealing);
        if (!sealing) own.report(name + "-" + map.name);
        total = {total.alone + own.alone, total.edited + own.edited, total.queries + own.queries};
    }
    total.report(name, bench::at_most(3));
}

} // namespace
} // namespace paths

void bench_paths() {
    using namespace paths;
    if (!std::ifstream(bench::data_path("maps/den520d.map"))) {
        std::printf("grid/paths: skipped, as there are no maps at %s\n", bench::data_path("maps").c_str());
        return;
    }
    std::vector<level> maps;
    for (const char *name :
         {"16room_000", "AR0011SR", "Berlin_0_256", "brc202d", "den520d", "maze512-8-0", "random512-10-0"}) {
        maps.push_back(read_level(name));
    }
    bench_uniform(maps);
    std::vector<level> costly = {with_costs(maps[1], "costs-patches", 32),
                                 with_costs(maps[2], "costs-speckled", 1)};
    for (const level &map : costly) {
        if (bench::wanted("grid/paths-" + map.name)) race(map, "grid/paths-" + map.name, true);
    }
    bench_edits(maps, "grid/paths-edit", false);
    bench_edits(maps, "grid/paths-edit-sealing-the-goal", true);
    maps.push_back(costly[0]);
    for (const level &map : maps) {
        if (bench::wanted("grid/paths-bytes-per-cell-" + map.name)) report_preparation(map);
    }
}
