// Flow fields over whole maps, and movement ranges, against Dial's bucket queue on a flat array.
#include "parts.hpp"
#include "paths_worlds.hpp"

#include <bit>

namespace paths {
namespace {

// The peer, as one would tune it by hand: each cell's legal steps are worked out beforehand, a bucket is one
// step wide so that it needs no order, and a cell that stays in its bucket is not queued again.
template <uint32_t BucketCount>
class dial_search {
public:
    explicit dial_search(const terrain &ground)
        : costs(ground.costs.size(), GSYS_NONE), weights(ground.costs), legal_steps(costs.size()),
          entry_directions(costs.size()) {
        static constexpr int dx[8] = {1, -1, 0, 0, 1, 1, -1, -1}, dy[8] = {0, 0, 1, -1, 1, -1, 1, -1};
        for (int direction = 0; direction < 8; direction++) {
            offsets[direction] = ground.index(dx[direction], dy[direction]);
            for (int y = 0; y < ground.height; y++) {
                for (int x = 0; x < ground.width; x++) {
                    bool can_step = ground.step(x, y, dx[direction], dy[direction]) != 0;
                    legal_steps[ground.index(x, y)] |= static_cast<uint8_t>(can_step << direction);
                }
            }
        }
    }

    void find_flow(uint32_t goal) {
        std::fill(costs.begin(), costs.end(), GSYS_NONE);
        spread<true>(goal, GSYS_PATHS_MAX_COST);
    }

    // Only the cells of the last reach have to be cleared.
    void find_reach(uint32_t start, uint32_t max_cost) {
        for (uint32_t cell : reached) costs[cell] = GSYS_NONE;
        reached.clear();
        spread<false>(start, max_cost);
    }

    std::vector<uint32_t> costs, reached;

private:
    template <bool IsFlow>
    void spread(uint32_t source, uint32_t max_cost) {
        uint32_t *best = costs.data();
        best[source] = 0;
        buckets[0].push_back(source);
        for (uint32_t number = 0, empty_run = 0; empty_run < BucketCount; number++) {
            std::vector<uint32_t> &bucket = buckets[number % BucketCount];
            empty_run = bucket.empty() ? empty_run + 1 : 0;
            for (uint32_t cell : bucket) {
                uint32_t cost = best[cell];
                if (cost / GSYS_PATHS_STEP != number) continue;
                if (!IsFlow) reached.push_back(cell);
                for (unsigned mask = legal_steps[cell]; mask; mask &= mask - 1) {
                    int direction = std::countr_zero(mask);
                    uint32_t next = cell + offsets[direction], old_cost = best[next];
                    uint32_t length = direction < 4 ? GSYS_PATHS_STEP : GSYS_PATHS_DIAGONAL_STEP;
                    uint32_t new_cost = cost + weights[IsFlow ? cell : next] * length;
                    if (new_cost >= old_cost || (!IsFlow && new_cost > max_cost)) continue;
                    best[next] = new_cost;
                    entry_directions[next] = static_cast<uint8_t>(direction);
                    if (new_cost / GSYS_PATHS_STEP != old_cost / GSYS_PATHS_STEP)
                        buckets[new_cost / GSYS_PATHS_STEP % BucketCount].push_back(next);
                }
            }
            bucket.clear();
        }
    }

    std::vector<uint8_t> weights, legal_steps, entry_directions;
    uint32_t offsets[8] = {};
    std::vector<uint32_t> buckets[BucketCount];
};

// Enough buckets for a diagonal step at a cost of up to 5, and at one of up to 255.
constexpr uint32_t few_buckets = 16, many_buckets = 512;

// `overlaid` is the ground as the peer sees it. gsys gets the cells that differ from the map as an overlay.
template <uint32_t BucketCount = few_buckets>
void time_flow(const std::string &row, const level &map, const terrain &overlaid, bench::bound limit) {
    if (!bench::wanted(row)) return;
    world tested(map.ground);
    dial_search<BucketCount> peer(overlaid);
    std::vector<gsys_paths_overlay> overlay;
    for (int y = 0; y < overlaid.height; y++) {
        for (int x = 0; x < overlaid.width; x++) {
            if (overlaid.cost_at(x, y) != map.ground.cost_at(x, y))
                overlay.push_back({{x, y}, overlaid.cost_at(x, y)});
        }
    }
    gsys_grid_cell goal = sample(map.scenarios, 40)[30].to;
    tested.query.kind = GSYS_PATHS_FLOW;
    tested.query.overlay = overlay.data();
    tested.query.overlay_count = static_cast<uint32_t>(overlay.size());
    auto times = bench::medians({warmed([&] {
                                     tested.find({goal, goal});
                                 }),
                                 warmed([&] { peer.find_flow(overlaid.index(goal.x, goal.y)); })},
                                11);
    for (int y = 0; y < overlaid.height; y++) {
        for (int x = 0; x < overlaid.width; x++) {
            bench::check(gsys_paths_follow(&tested.answer, x, y, nullptr) == peer.costs[overlaid.index(x, y)],
                         "the flow fields agree");
        }
    }
    bench::versus(row, times[0], times[1], "Dial's buckets", limit);
}

void time_reach(const std::string &row, const level &map, uint32_t steps, bench::bound limit) {
    if (!bench::wanted(row)) return;
    world tested(map.ground);
    dial_search<few_buckets> peer(map.ground);
    path_requests requests = sample(map.scenarios, 500);
    tested.query.kind = GSYS_PATHS_REACH;
    tested.query.max_cost = steps * GSYS_PATHS_STEP;
    auto by_gsys = [&] {
        for (const path_request &request : requests) tested.find(request);
    };
    auto reach_by_peer = [&](gsys_grid_cell start) {
        peer.find_reach(map.ground.index(start.x, start.y), tested.query.max_cost);
    };
    auto by_peer = [&] {
        for (const path_request &request : requests) reach_by_peer(request.from);
    };
    auto times = bench::medians({warmed(by_gsys), warmed(by_peer)}, 11);
    for (const path_request &request : requests) {
        tested.find(request);
        reach_by_peer(request.from);
        bench::check(tested.answer.count == peer.reached.size(), "the reaches have as many cells");
        for (uint32_t i = 0; i < tested.answer.count; i++) {
            auto [x, y] = tested.answer.cells[i];
            bench::check(gsys_paths_follow(&tested.answer, x, y, nullptr) ==
                             peer.costs[map.ground.index(x, y)],
                         "the reaches agree");
        }
    }
    auto count = static_cast<double>(requests.size());
    bench::versus(row, times[0] / count, times[1] / count, "Dial's buckets", limit);
}

} // namespace
} // namespace paths

void bench_flows() {
    using namespace paths;
    const bench::bound floor = bench::at_least(0.9);
    level city = read_level("Berlin_0_256");
    city.name = "one-cost";
    const level maps[] = {city, with_costs(read_level("AR0011SR"), "patches", 32),
                          with_costs(read_level("den520d"), "small-patches", 8),
                          with_costs(city, "speckled", 1)};
    for (const level &map : maps) time_flow("grid/flow-" + map.name, map, map.ground, floor);

    level every_cost = repainted(city, [](int x, int y) { return 1 + 255 * noise(x / 4, y / 4); });
    time_flow<many_buckets>("grid/flow-255-costs", every_cost, every_cost.ground, floor);
    // A unit stands on one cell in a hundred, and makes that cell dearer.
    level crowded = repainted(city, [](int x, int y) { return noise(x, y) < 0.01 ? 5 : 1; });
    time_flow("grid/flow-overlay", city, crowded.ground, floor);

    for (const level &map : maps) time_reach("grid/reach-" + map.name, map, 12, floor);
    time_reach("grid/reach-4-steps", city, 4, {});
    time_reach("grid/reach-40-steps", city, 40, floor);
}
