// Pathfinding on the Moving AI maps, through the public API and with every cell of each path returned.
//
// The peers take milliseconds for a query, so they are compared with gsys on scenarios taken at even steps
// through each file, which is sorted by length. The rows on edits have no peer, and run every scenario.
#include "common/common.h"
#include "paths_worlds.hpp"

void bench_paths();

namespace paths {
namespace {

constexpr size_t compared_count = 100, costly_count = 40, trial_count = 8;

// ---- Worlds ----

// Rooms of 15 by 15 cells with a doorway in the middle of each wall, and 200 trips between random cells.
level rooms() {
    constexpr int side = 512;
    level map{"rooms", {side, side, {}}, {}};
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            bool is_wall = x % 16 == 0 || y % 16 == 0, is_doorway = x && y && (x % 16 == 8 || y % 16 == 8);
            map.ground.costs.push_back(!is_wall || is_doorway);
        }
    }
    gsys_random random;
    gsys_random_seed(&random, 1, 1);
    auto odd = [&] { return static_cast<int32_t>(gsys_random_below(&random, side) | 1); };
    for (int i = 0; i < 200; i++) map.scenarios.push_back({{odd(), odd()}, {odd(), odd()}});
    return map;
}

// ---- Comparisons with the peers ----

// The mean time of a query. Each cost must be the one that gsys gives, to within `tolerance` of it.
std::function<double()> runner(world &tested, const finder &find, const path_requests &requests,
                               double tolerance = 0) {
    std::vector<uint32_t> expected;
    for (const path_request &request : requests) expected.push_back(tested.find(request));
    return [&find, requests, expected, tolerance] {
        std::vector<uint32_t> costs(requests.size());
        double time = bench::seconds(
            [&] { std::transform(requests.begin(), requests.end(), costs.begin(), std::cref(find)); });
        for (size_t i = 0; i < costs.size(); i++) {
            bool is_within_tolerance = costs[i] >= expected[i] && costs[i] <= expected[i] * (1 + tolerance);
            bench::check(costs[i] != GSYS_NONE && is_within_tolerance, "the paths' costs agree");
        }
        return time / static_cast<double>(requests.size());
    };
}

struct ratios {
    double warm, cold;
    double heap, boost, tcod; // in the trial
};

// A short trial of all the peers picks the faster of the two exact ones for the full comparison.
ratios compare_with_peers(const level &map, const std::string &row, bool has_costs) {
    world tested(map.ground), fresh(map.ground);
    tested.prepare();
    finder gsys = tested.as_finder(), cold = fresh.as_finder();
    finder heap = heap_finder(map.ground), boost = boost_finder(map.ground), tcod = tcod_finder(map.ground);
    path_requests trial_requests = sample(map.scenarios, trial_count),
                  requests = sample(map.scenarios, has_costs ? costly_count : compared_count);
    std::vector contenders = {runner(tested, gsys, trial_requests), runner(tested, heap, trial_requests),
                              runner(tested, boost, trial_requests)};
    // libtcod sums floats, so its paths may be a little more expensive; with terrain costs they are not the
    // cheapest.
    if (!has_costs) contenders.push_back(runner(tested, tcod, trial_requests, 0.001));
    auto trial = bench::medians(contenders);
    bool is_heap_faster = trial[1] <= trial[2];
    std::function<double()> run = runner(tested, cold, requests);
    auto from_cold = [&] {
        fresh.drop_caches();
        return run();
    };
    auto times = bench::medians(
        {runner(tested, gsys, requests), runner(tested, is_heap_faster ? heap : boost, requests), from_cold});
    bench::versus(row, times[0], times[1], is_heap_faster ? "heap A*" : "Boost",
                  has_costs ? bench::at_least(4) : bench::bound{});
    return {times[1] / times[0], times[1] / times[2], trial[1] / trial[0], trial[2] / trial[0],
            trial.back() / trial[0]};
}

void report_preparation(const level &map) {
    world tested(map.ground);
    double time = bench::medians({[&] {
        tested.drop_caches();
        return bench::seconds([&] { tested.prepare(); });
    }})[0];
    for (const path_request &request : sample(map.scenarios, compared_count)) tested.find(request);
    bench::row("grid/paths-bytes-per-cell-" + map.name,
               tested.bytes() / static_cast<double>(map.ground.costs.size()),
               "caches and working memory; preparing the whole map takes " + bench::time_text(time));
}

void bench_uniform(const std::vector<level> &maps) {
    std::vector<double> warm, cold, heap, boost, tcod;
    for (const level &map : maps) {
        if (!bench::wanted("grid/paths-map-" + map.name) && !bench::wanted("grid/paths-mean") &&
            !bench::wanted("grid/paths-worst"))
            continue;
        ratios result = compare_with_peers(map, "grid/paths-map-" + map.name, false);
        warm.push_back(result.warm);
        cold.push_back(result.cold);
        heap.push_back(result.heap);
        boost.push_back(result.boost);
        tcod.push_back(result.tcod);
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

// ---- Terrain costs ----

// Without AVX2, as on a phone or the web, and with no SIMD at all.
void bench_narrow_vectors(const level &map) {
    for (auto [suffix, flags] : {std::pair<const char *, uint32_t>{"-128-bit", GSYS_HOST_SIMD_128},
                                 {"-portable", GSYS_HOST_PORTABLE}}) {
        std::string row = "grid/paths-" + map.name + suffix;
        if (!bench::wanted(row)) continue;
        world tested(map.ground, 0, flags);
        finder gsys = tested.as_finder(), heap = heap_finder(map.ground);
        path_requests requests = sample(map.scenarios, costly_count);
        auto times = bench::medians({runner(tested, gsys, requests), runner(tested, heap, requests)});
        bench::versus(row, times[0], times[1], "heap A*",
                      flags == GSYS_HOST_PORTABLE ? bench::bound{} : bench::at_least(4));
    }
}

// Trips of 16 steps, which lie end to end along some of the scenarios' paths.
path_requests short_trips(world &tested, const level &map, size_t scenario_count) {
    path_requests trips;
    const gsys_paths_answer &path = tested.answer;
    for (const path_request &scenario : sample(map.scenarios, scenario_count)) {
        tested.find(scenario);
        for (uint32_t i = 16; i < path.count; i += 16) trips.push_back({path.cells[i - 16], path.cells[i]});
    }
    return trips;
}

// The time of a path once the maps are repainted, over its time at one cost: a geometric mean over the maps.
template <class Cost>
void bench_few_costs(const std::vector<level> &maps, const std::string &row, bench::bound limit, Cost cost_of,
                     bool has_short_trips = false) {
    if (!bench::wanted(row)) return;
    std::vector<double> slowdowns;
    std::string detail = "over the same map at one cost:";
    for (const level &map : maps) {
        level painted = repainted(map, cost_of);
        world plain(map.ground), tested(painted.ground, 3);
        finder at_one_cost = plain.as_finder(), gsys = tested.as_finder(), heap = heap_finder(painted.ground);
        runner(tested, heap, sample(map.scenarios, trial_count))(); // only to compare the costs
        path_requests requests =
            has_short_trips ? short_trips(plain, map, trial_count) : sample(map.scenarios, compared_count);
        auto times = bench::medians({runner(tested, gsys, requests), runner(plain, at_one_cost, requests)});
        slowdowns.push_back(times[0] / times[1]);
        detail +=
            " " + map.name + " " + bench::time_text(times[0]) + " / " + bench::time_text(times[1]) + ";";
    }
    detail.pop_back();
    bench::row(row, bench::geometric_mean(slowdowns), detail, limit);
}

// About 1% of the cells have another cost, or none does although the table has one.
void bench_sparse_costs(const std::vector<level> &maps) {
    std::vector<level> building = {rooms()};
    bench::bound limit = bench::at_most(3);
    bench_few_costs(building, "grid/paths-few-costs-unused-dear", limit, [](int, int) { return 1; });
    bench_few_costs(building, "grid/paths-few-costs-unused-cheap", limit, [](int, int) { return 2; });
    bench_few_costs(building, "grid/paths-few-costs-doors", limit,
                    [](int x, int y) { return x % 16 && y % 16 ? 1 : 3; });
    bench_few_costs(maps, "grid/paths-few-costs-mud", limit,
                    [](int x, int y) { return noise(x / 6, y / 6) < 0.01 ? 3 : 1; });
    auto scattered = [](int x, int y) { return noise(x, y) < 0.01 ? 3 : 1; };
    bench_few_costs(maps, "grid/paths-few-costs-scattered", limit, scattered);
    bench_few_costs(maps, "grid/paths-few-costs-short-trips", limit, scattered, true);
    auto is_on_line = [](int x, int y) { return x % 200 == 100 || y % 200 == 100; };
    bench_few_costs(maps, "grid/paths-few-costs-streams", limit,
                    [&](int x, int y) { return is_on_line(x, y) ? 3 : 1; });
    bench_few_costs(maps, "grid/paths-few-costs-cheap-roads", limit,
                    [&](int x, int y) { return is_on_line(x, y) ? 1 : 2; });
    bench_few_costs(maps, "grid/paths-few-costs-cheap-scattered", limit,
                    [](int x, int y) { return noise(x, y) < 0.01 ? 1 : 2; });
}

// ---- Edits ----

// A query, and the walkable cells to block before it runs again.
struct blockage {
    path_request request;
    uint32_t cost;
    std::vector<gsys_grid_cell> cells;
};

// Each blocks the middle of its path, which forces a detour. With `encloses_goal`, each surrounds its goal
// with walls instead.
std::vector<blockage> blockages_of(world &tested, const level &map, bool encloses_goal) {
    std::vector<blockage> all;
    for (const path_request &request :
         encloses_goal ? sample(map.scenarios, map.scenarios.size() / 10) : map.scenarios) {
        blockage next{request, tested.find(request), {}};
        bench::check(tested.answer.count > 0, "every scenario has a path");
        auto [x, y] = request.to;
        for (gsys_grid_cell cell : {gsys_grid_cell{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
            if (encloses_goal && map.ground.cost_at(cell.x, cell.y)) next.cells.push_back(cell);
        }
        if (!encloses_goal) next.cells.push_back(tested.answer.cells[tested.answer.count / 2]);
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

// The cells are blocked and cleared again, with the query after each edit.
// The query without edits also runs twice, so that its caches are as warm.
edit_times time_edits(const level &map, bool encloses_goal) {
    world tested(map.ground);
    tested.prepare();
    std::vector<blockage> blockages = blockages_of(tested, map, encloses_goal);
    auto pass = [&](bool makes_edits) {
        return bench::seconds([&] {
            for (const blockage &next : blockages) {
                for (size_t i = 0; makes_edits && i < next.cells.size(); i++) tested.set(next.cells[i], 0);
                uint32_t min_cost = makes_edits && encloses_goal && next.cost ? GSYS_NONE : next.cost;
                bench::check(tested.find(next.request) >= min_cost, "a wall is in the way");
                for (size_t i = 0; makes_edits && i < next.cells.size(); i++) tested.set(next.cells[i], 1);
                bench::check(tested.find(next.request) == next.cost, "a reopened path costs the same");
            }
        });
    };
    auto times = bench::medians({[&] { return pass(false); }, [&] { return pass(true); }});
    return {times[0], times[1], 2 * static_cast<double>(blockages.size())};
}

void bench_edits(const std::vector<level> &maps, const std::string &name, bool encloses_goal) {
    if (!bench::wanted(name)) return;
    edit_times total;
    for (const level &map : maps) {
        edit_times map_times = time_edits(map, encloses_goal);
        if (!encloses_goal) map_times.report(name + "-" + map.name);
        total = {total.alone + map_times.alone, total.edited + map_times.edited,
                 total.queries + map_times.queries};
    }
    total.report(name, bench::at_most(3));
}

// ---- Other queries ----
//
// Each row compares a kind of query with the simpler queries that a game could use instead.

// Paths of 16 steps all over the map, from empty caches.
void bench_short_paths(const level &map) {
    if (!bench::wanted("grid/paths-short-trips")) return;
    world local(map.ground), cached(map.ground);
    local.query.radius = 32;
    path_requests requests = short_trips(cached, map, compared_count);
    cached.query.radius = 33;
    auto from_cold = [&](world &tested) {
        return [&, run = &tested] {
            run->drop_caches();
            return bench::seconds([&] {
                       for (const path_request &request : requests)
                           bench::check(run->find(request) != GSYS_NONE, "a short trip has a path");
                   }) /
                   static_cast<double>(requests.size());
        };
    };
    auto times = bench::medians({from_cold(local), from_cold(cached)});
    bench::versus("grid/paths-short-trips", times[0], times[1], "a radius of 33, which caches jumps");
}

void bench_nearest_of_goals(const level &map) {
    if (!bench::wanted("grid/paths-nearest-of-8-goals")) return;
    world listed(map.ground), separate(map.ground);
    path_requests requests = sample(map.scenarios, compared_count);
    std::vector<gsys_grid_cell> goals;
    for (const path_request &scenario : sample(map.scenarios, 8)) goals.push_back(scenario.to);
    listed.query.goals = goals.data();
    listed.query.goal_count = static_cast<uint32_t>(goals.size());
    finder by_list = listed.as_finder(), one_by_one = [&](const path_request &request) {
        uint32_t cheapest = GSYS_NONE;
        for (gsys_grid_cell goal : goals) cheapest = std::min(cheapest, separate.find({request.from, goal}));
        return cheapest;
    };
    auto times = bench::medians({runner(listed, by_list, requests), runner(listed, one_by_one, requests)});
    bench::versus("grid/paths-nearest-of-8-goals", times[0], times[1], "a search for each goal");
}

// For one scenario in 20, a wall is built at the goal and then removed.
void bench_connected(const level &map) {
    if (!bench::wanted("grid/paths-connected-while-building")) return;
    world tested(map.ground);
    tested.prepare();
    auto pass = [&](auto is_connected) {
        return [&, is_connected] {
            return bench::seconds([&] {
                       for (size_t i = 0; i < map.scenarios.size(); i++) {
                           if (i % 20 == 0) tested.set(map.scenarios[i].to, 0);
                           bench::keep(is_connected(map.scenarios[i]));
                           if (i % 20 == 0) tested.set(map.scenarios[i].to, 1);
                       }
                   }) /
                   static_cast<double>(map.scenarios.size());
        };
    };
    auto times = bench::medians(
        {pass([&](const path_request &request) {
             uint32_t status;
             bench::ok(gsys_paths_connected(tested.paths, tested.query.profile, &request.from, &request.to,
                                            &status));
             return status == GSYS_PATHS_FOUND;
         }),
         pass([&](const path_request &request) { return tested.find(request) != GSYS_NONE; })});
    bench::versus("grid/paths-connected-while-building", times[0], times[1], "a search for the path");
}

// An edit is undone by a checkpoint restore, or by a second edit. A short path is found after each step.
void bench_rollback(const level &map) {
    if (!bench::wanted("grid/paths-after-a-rollback")) return;
    world tested(map.ground);
    tested.prepare();
    gsys_checkpoint *checkpoint;
    gsys_part part{"grid", gsys_grid_instance(tested.grid)};
    bench::ok(gsys_checkpoint_create(nullptr, &checkpoint));
    bench::ok(gsys_checkpoint_take(checkpoint, &part, 1));
    path_requests requests(map.scenarios.begin(), map.scenarios.begin() + compared_count);
    auto pass = [&](bool restores) {
        return bench::seconds([&] {
                   for (const path_request &request : requests) {
                       tested.set(request.to, 0);
                       tested.find(request);
                       if (restores) bench::ok(gsys_checkpoint_restore(checkpoint));
                       if (!restores) tested.set(request.to, 1);
                       bench::check(tested.find(request) != GSYS_NONE, "the edit is undone");
                   }
               }) /
               static_cast<double>(requests.size());
    };
    auto times = bench::medians({[&] { return pass(true); }, [&] { return pass(false); }});
    bench::versus("grid/paths-after-a-rollback", times[0], times[1], "undoing the edit with another");
    bench::ok(gsys_checkpoint_destroy(checkpoint));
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
                                 with_costs(maps[4], "costs-small-patches", 8),
                                 with_costs(maps[2], "costs-speckled", 1)};
    for (const level &map : costly) {
        if (bench::wanted("grid/paths-" + map.name)) compare_with_peers(map, "grid/paths-" + map.name, true);
    }
    bench_narrow_vectors(costly[1]);
    bench_sparse_costs(maps);
    bench_edits(maps, "grid/paths-edit", false);
    bench_edits(maps, "grid/paths-edit-sealing-the-goal", true);
    bench_short_paths(maps[6]);
    bench_nearest_of_goals(maps[0]);
    bench_connected(maps[0]);
    bench_rollback(maps[0]);
    maps.push_back(costly[0]);
    for (const level &map : maps) {
        if (bench::wanted("grid/paths-bytes-per-cell-" + map.name)) report_preparation(map);
    }
}
