// Range sleep at the sizes of most games, beside the best of three hand-written peers. The worlds are 2D,
// with about 150 entities in reach of each observer. A tick's time covers the moves, the update and the
// reading of events.
#include "bench.hpp"
#include "grids.hpp"

#include <gsys/sleep.h>

#include <numbers>
#include <numeric>
#include <random>

namespace {

struct game_rules {
    uint32_t entities, observers;
    uint32_t moving_percent;  // of all entities; with 0, those that are awake move
    bool is_shuffled = false; // the host's order is not the order in which it added the entities
    bool has_floats = false;
};

class gsys_game final : public game_contender {
    gsys_sleep *sleep = nullptr;
    std::vector<gsys_sleeper> entities, moved_entities;
    std::vector<gsys_observer> observer_handles;
    std::vector<float> floats;
    bool has_floats;
    uint64_t now = 0;

public:
    gsys_game(const std::vector<point_2d> &positions, const game_rules &rules)
        : entities(positions.size()), observer_handles(rules.observers), has_floats(rules.has_floats) {
        gsys_sleep_desc desc{};
        desc.size = sizeof desc;
        desc.dimensions = 2;
        desc.range = game_range;
        desc.leave_scale = 1;
        bench::ok(gsys_sleep_create(&desc, &sleep));
        for (uint32_t id = 0; id < entities.size(); id++) {
            gsys_sleep_entity_desc entity{sizeof entity, 0, 0, 0, id, {positions[id].x, positions[id].y, 0}};
            bench::ok(gsys_sleep_add(sleep, &entity, &entities[id]));
        }
        for (gsys_observer &observer : observer_handles)
            bench::ok(gsys_sleep_add_observer(sleep, nullptr, &observer));
    }

    gsys_game(const gsys_game &) = delete;
    gsys_game &operator=(const gsys_game &) = delete;
    ~gsys_game() override { gsys_sleep_destroy(sleep); }

    std::vector<uint32_t> list_awake() const override {
        gsys_span due;
        bench::ok(gsys_sleep_due(sleep, &due));
        std::vector<uint32_t> ids;
        for (uint32_t i = 0; i < due.count; i++)
            ids.push_back(static_cast<uint32_t>(static_cast<const gsys_sleep_turn *>(due.data)[i].id));
        return ids;
    }

    void prepare(const std::vector<uint32_t> &movers, const std::vector<point_2d> &positions) override {
        moved_entities.clear();
        for (uint32_t id : movers) moved_entities.push_back(entities[id]);
        floats.clear();
        for (size_t i = 0; has_floats && i < positions.size(); i++)
            floats.insert(floats.end(),
                          {static_cast<float>(positions[i].x), static_cast<float>(positions[i].y)});
    }

    event_digest tick(const std::vector<uint32_t> &movers, const std::vector<point_2d> &positions,
                      const std::vector<point_2d> &observers) override {
        auto count = static_cast<uint32_t>(movers.size());
        if (has_floats) {
            bench::ok(gsys_sleep_move_many_float(sleep, moved_entities.data(), 0, floats.data(), 0, count,
                                                 nullptr));
        } else if (count) {
            bench::ok(
                gsys_sleep_move_many(sleep, moved_entities.data(), 0, &positions[0].x, 0, count, nullptr));
        }
        bench::ok(gsys_sleep_move_observer_many(sleep, observer_handles.data(), 0, &observers[0].x, 0,
                                                static_cast<uint32_t>(observers.size()), nullptr));
        bench::ok(gsys_sleep_update(sleep, ++now));
        gsys_span events;
        bench::ok(gsys_sleep_events(sleep, &events));
        event_digest digest;
        for (uint32_t i = 0; i < events.count; i++) {
            const gsys_sleep_event &event = static_cast<const gsys_sleep_event *>(events.data)[i];
            digest.add(event.kind == GSYS_SLEEP_EVENT_WOKE, event.id);
        }
        return digest;
    }
};

// Everything moves in a straight line, and wraps round at the edges. All numbers are eighths, so that the
// peer with floats gets the same answers.
struct game_world {
    double side;
    std::vector<point_2d> positions, velocities; // of the entities, and then of the observers
    std::vector<uint32_t> fixed_movers;

    explicit game_world(const game_rules &rules)
        : side(std::floor(game_range * std::sqrt(rules.entities * std::numbers::pi / 150))) {
        std::mt19937_64 random(4);
        auto eighths = [&](double low, double high) {
            return low + static_cast<double>(random() % static_cast<uint64_t>((high - low) * 8 + 1)) / 8;
        };
        for (uint32_t i = 0; i < rules.entities + rules.observers; i++) {
            positions.push_back({eighths(0, side - 1), eighths(0, side - 1)});
            velocities.push_back({eighths(-1, 1), eighths(-1, 1)});
            if (i < rules.entities && random() % 100 < rules.moving_percent) fixed_movers.push_back(i);
        }
        if (rules.is_shuffled) std::shuffle(fixed_movers.begin(), fixed_movers.end(), random);
    }

    point_2d step(uint32_t index) {
        auto wrap = [&](double coordinate) {
            return coordinate + (coordinate < 0 ? side : coordinate >= side ? -side : 0);
        };
        point_2d &position = positions[index];
        return position = {wrap(position.x + velocities[index].x), wrap(position.y + velocities[index].y)};
    }
};

// The host's side of one contender's game.
struct game_host {
    std::string name;
    std::unique_ptr<game_contender> runner;
    game_world world;
    uint64_t checksum = 0;

    // Returns the mean time of a tick, less that of reading the clock.
    double play(const game_rules &rules, uint32_t ticks) {
        std::vector<uint32_t> awake;
        std::vector<point_2d> moved, observers(rules.observers);
        double total = 0;
        for (uint32_t tick = 0; tick < ticks; tick++) {
            if (!rules.moving_percent) {
                awake = runner->list_awake();
                std::sort(awake.begin(), awake.end());
            }
            const std::vector<uint32_t> &movers = rules.moving_percent ? world.fixed_movers : awake;
            moved.clear();
            for (uint32_t entity : movers) moved.push_back(world.step(entity));
            for (uint32_t i = 0; i < rules.observers; i++) observers[i] = world.step(rules.entities + i);
            runner->prepare(movers, moved);
            double before = thread_seconds(), start = thread_seconds();
            checksum = checksum * 31 + runner->tick(movers, moved, observers).sum;
            total += thread_seconds() - start - (start - before);
        }
        return total / ticks;
    }
};

// Prints a row, and returns the best peer's time over gsys's.
double compare(const std::string &name, const game_rules &rules, bench::bound limit = {}) {
    constexpr double max_brute_force_pairs = 2e7;
    const game_world world(rules);
    const std::vector<point_2d> start(world.positions.begin(), world.positions.begin() + rules.entities);
    std::vector<game_host> hosts;
    hosts.push_back({"gsys", std::make_unique<gsys_game>(start, rules), world});
    hosts.push_back({"uniform grid", std::make_unique<cell_grid<false>>(start, world.side), world});
    hosts.push_back({"spatial hash", std::make_unique<cell_grid<true>>(start, world.side), world});
    if (1.0 * rules.entities * rules.observers < max_brute_force_pairs)
        hosts.push_back({"brute force", std::make_unique<brute_force>(start), world});

    // Each run is long enough to include the ticks in which gsys rebuilds its grid and its lists.
    uint32_t ticks = world.fixed_movers.size() > 100000 ? 25 : 50;
    std::vector<std::function<double()>> runs;
    runs.reserve(hosts.size());
    for (game_host &host : hosts) runs.emplace_back([&] { return host.play(rules, ticks); });
    std::vector<double> times = bench::medians(runs);
    for (const game_host &host : hosts) bench::check(host.checksum == hosts[0].checksum, "the events differ");
    auto best = static_cast<size_t>(std::min_element(times.begin() + 1, times.end()) - times.begin());
    bench::versus(name, times[0], times[best], hosts[best].name, limit);
    return times[best] / times[0];
}

void compare_sizes(const std::string &name, uint32_t moving_percent, double least) {
    if (!bench::wanted(name)) return;
    std::vector<double> ratios;
    for (uint32_t thousands : {2u, 20u, 200u}) {
        for (uint32_t observers : {1u, 8u, 64u}) {
            std::string size = "-" + std::to_string(thousands) + "k-" + std::to_string(observers);
            ratios.push_back(compare(name + size, {thousands * 1000, observers, moving_percent}));
        }
    }
    bench::row(name, bench::geometric_mean(ratios), "geometric mean of the nine rows above",
               bench::at_least(least));
}

} // namespace

void compare_with_hand_written_peers() {
    compare_sizes("sleep/hand-awake-move", 0, 0.8);
    compare_sizes("sleep/hand-tenth-move", 10, 0.6);
    compare_sizes("sleep/hand-all-move", 100, 0.5);
    auto compare_if_wanted = [](const std::string &name, const game_rules &rules, bench::bound limit) {
        if (bench::wanted(name)) compare(name, rules, limit);
    };
    compare_if_wanted("sleep/hand-shuffled-20k-8", {20000, 8, 100, true, false}, {});
    compare_if_wanted("sleep/hand-floats-20k-8", {20000, 8, 100, false, true}, {});
    compare_if_wanted("sleep/hand-million-64", {1000000, 64, 0}, bench::at_least(1.2));
}
