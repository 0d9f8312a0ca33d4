// Range sleep beside Boost's R-tree and Box2D's dynamic tree; games.cpp has the hand-written peers. Every
// contender plays the same world, and their events are compared at every tick. A tick's time covers the
// moves, the update and the reading of events.
//
// A peer that takes milliseconds a tick plays only its first 40 ticks, unless BENCH_FULL is set. That keeps
// the benchmark short, and favours the peer, whose tree has no time to degrade. gsys always plays at least
// 600.
#include "contenders.hpp"

#include <numbers>
#include <random>
#include <utility>

namespace {

constexpr uint32_t million = 1000000, observer_count = 64;
constexpr uint32_t run_ticks = 600, runs = 5;
constexpr uint32_t short_ticks = run_ticks / runs; // five such runs make 600 ticks in all
const uint32_t slow_ticks = std::getenv("BENCH_FULL") ? short_ticks : 8;
const uint32_t lazy_ticks = std::max(slow_ticks, 40u); // in which a mover uses up its slack
constexpr uint32_t teleport_ticks = 60; // so that one of the 64 observers teleports in each tick
constexpr float usual_range = 100;
constexpr double entity_speed = 0.2, observer_speed = 0.5; // 6 and 15 m/s at 30 ticks a second
constexpr double peer_slack = 8;

// ---- Worlds ----

struct scenario {
    world start;
    uint32_t teleport_every = 0;     // ticks, for each observer
    std::vector<point> destinations; // where observers start, and where they teleport to
    std::function<bool(const point &position, const point &home)> may_walk;
};

// One of 4,096 directions, by an entity's or an observer's number.
const point &heading(uint32_t dimensions, uint32_t number) {
    static const auto table = [] {
        std::mt19937_64 random(1);
        std::normal_distribution<double> normal;
        std::vector<point> all;
        for (uint32_t i = 0; i < 2 * 4096; i++) {
            point direction{normal(random), normal(random), i < 4096 ? 0 : normal(random)};
            double length = std::sqrt(distance_squared(direction, {}));
            all.push_back({direction[0] / length, direction[1] / length, direction[2] / length});
        }
        return all;
    }();
    return table[(dimensions - 2) * 4096 + number % 4096];
}

point advanced(const point &from, const point &direction, double distance) {
    return {from[0] + direction[0] * distance, from[1] + direction[1] * distance,
            from[2] + direction[2] * distance};
}

double sphere_volume(uint32_t dimensions, double radius) {
    return std::numbers::pi * std::pow(radius, dimensions) * (dimensions == 2 ? 1 : 4.0 / 3);
}

point in_cube(std::mt19937_64 &random, uint32_t dimensions, double low, double high) {
    std::uniform_real_distribution<double> coordinate(low, high);
    return {coordinate(random), coordinate(random), dimensions == 3 ? coordinate(random) : 0};
}

// At the default density, 64 observers keep 10,000 entities awake.
scenario uniform_world(uint32_t dimensions, uint32_t entities, uint32_t teleport_every,
                       double entities_in_reach = 10000.0 / observer_count) {
    std::mt19937_64 random(2);
    double volume = sphere_volume(dimensions, usual_range) * entities / entities_in_reach;
    double side = std::pow(volume, 1.0 / dimensions);
    auto clear_of_the_edge = [=](const point &position, const point &) {
        return std::all_of(position.begin(), position.begin() + dimensions, [=](double coordinate) {
            return coordinate >= usual_range && coordinate <= side - usual_range;
        });
    };
    scenario result{{}, teleport_every, {}, clear_of_the_edge};
    result.start.dimensions = dimensions;
    result.start.ranges.assign(entities, usual_range);
    for (uint32_t i = 0; i < entities; i++)
        result.start.positions.push_back(in_cube(random, dimensions, 0, side));
    for (uint32_t i = 0; i < million / 4; i++) {
        result.destinations.push_back(in_cube(random, dimensions, usual_range, side - usual_range));
    }
    result.start.observers.resize(observer_count);
    return result;
}

// 10,000 watchers that see 32 entities each, while 10,000 entities move.
scenario watched_world(uint32_t dimensions, uint32_t teleport_every) {
    scenario result = uniform_world(dimensions, million, teleport_every);
    result.start.vision =
        static_cast<float>(usual_range * std::pow(32.0 * observer_count / 10000, 1.0 / dimensions));
    result.start.movers = 10000;
    result.start.observers.resize(10000);
    return result;
}

// 200 towns, with the observers in them. Ranges run from 1 to 10,000, and the long ones are the rarer.
scenario town_world(uint32_t dimensions, uint32_t teleport_every) {
    std::mt19937_64 random(3);
    std::normal_distribution<double> spread(0, 300);
    std::uniform_real_distribution<double> rarity(std::pow(1e4, -0.6), 1);
    std::vector<point> towns(200);
    for (point &town : towns) town = in_cube(random, dimensions, 0, dimensions == 2 ? 200000 : 80000);
    auto in_town = [&] {
        point offset{spread(random), spread(random), dimensions == 3 ? spread(random) : 0};
        return advanced(towns[random() % towns.size()], offset, 1);
    };
    scenario result{{}, teleport_every, {}, [](const point &position, const point &home) {
                        return within(position, home, 400);
                    }};
    result.start.dimensions = dimensions;
    result.start.mixed_ranges = true;
    for (uint32_t i = 0; i < million; i++) {
        result.start.positions.push_back(in_town());
        result.start.ranges.push_back(static_cast<float>(std::pow(rarity(random), -1 / 0.6)));
    }
    for (uint32_t i = 0; i < million / 4; i++) result.destinations.push_back(in_town());
    result.start.observers.resize(observer_count);
    return result;
}

// A world of a usual game's size, with about 150 entities in reach of each observer.
scenario small_world(uint32_t entities, uint32_t observers) {
    scenario result = uniform_world(2, entities, 0, 150);
    result.start.observers.resize(observers);
    return result;
}

// Every entity moves in every tick, and the observers have their own events.
scenario moving_world(uint32_t entities, uint32_t observers) {
    scenario result = small_world(entities, observers);
    result.start.vision = usual_range;
    result.start.movers = entities;
    return result;
}

// ---- Playing ----

// The host's side of one contender's game.
class game {
    const scenario &rules;
    std::unique_ptr<contender> runner;
    std::vector<point> positions, observers, homes, moved;
    std::vector<uint32_t> awake, heading_indices;
    size_t teleport_count = 0;
    double run_time = 0;

    void move_observers() {
        size_t tick = answers.size();
        for (uint32_t i = 0; i < observers.size(); i++) {
            if (tick == 0 || (rules.teleport_every && (tick + i) % rules.teleport_every == 0)) {
                observers[i] = homes[i] = rules.destinations[teleport_count++ % rules.destinations.size()];
            }
            auto step = [&] {
                return advanced(observers[i], heading(rules.start.dimensions, heading_indices[i] + 61 * i),
                                observer_speed);
            };
            while (!rules.may_walk(step(), homes[i])) heading_indices[i]++;
            observers[i] = step();
        }
    }

public:
    std::vector<event_digest> answers;
    std::vector<double> means;

    game(const scenario &played, std::unique_ptr<contender> implementation, uint32_t warm_ticks = 40)
        : rules(played), runner(std::move(implementation)), positions(played.start.positions),
          observers(played.start.observers), homes(observers), heading_indices(observers.size()) {
        play(warm_ticks);
        run_time = 0;
    }

    void play(uint32_t ticks) {
        for (uint32_t tick = 0; tick < ticks; tick++) {
            awake.clear();
            moved.clear();
            runner->list_awake(awake);
            for (uint32_t entity : awake) {
                positions[entity] =
                    advanced(positions[entity], heading(rules.start.dimensions, entity), entity_speed);
                moved.push_back(positions[entity]);
            }
            move_observers();
            double start = thread_seconds();
            event_digest digest = runner->tick(moved, observers);
            run_time += thread_seconds() - start;
            answers.push_back(digest);
        }
    }

    void end_run(uint32_t ticks) { means.push_back(std::exchange(run_time, 0) / ticks); }

    double median() const {
        std::vector<double> sorted = means;
        std::sort(sorted.begin(), sorted.end());
        return sorted[sorted.size() / 2];
    }

    size_t awake_count() const { return awake.size(); }
};

struct timed_game {
    game *played;
    uint32_t ticks; // in each run
};

// The games take turns ten times within each run, so that all meet the same load on the machine.
void play_interleaved(const std::vector<timed_game> &games) {
    constexpr uint32_t turns = 10;
    for (uint32_t run = 0; run < runs; run++) {
        for (uint32_t turn = 0; turn < turns; turn++) {
            for (auto [played, ticks] : games)
                played->play(ticks * (turn + 1) / turns - ticks * turn / turns);
        }
        for (auto [played, ticks] : games) played->end_run(ticks);
    }
}

// ---- Rows ----

struct peer {
    std::string row, name;
    bench::bound limit;
    std::function<std::unique_ptr<contender>(const world &)> make;
    uint32_t ticks = run_ticks; // in each of its runs
};

void compare(const std::string &suffix, const std::function<scenario()> &make, std::vector<peer> peers,
             uint32_t gsys_ticks = run_ticks, bool uses_host_order = false) {
    std::erase_if(peers, [&](const peer &other) { return !bench::wanted("sleep/" + other.row + suffix); });
    if (peers.empty()) return;
    scenario rules = make();
    game gsys_game(rules, std::make_unique<gsys_contender>(rules.start, uses_host_order));
    std::vector<game> peer_games;
    peer_games.reserve(peers.size());
    for (const peer &other : peers)
        peer_games.emplace_back(rules, other.make(rules.start), std::min(other.ticks / 2, 40u));
    std::vector<timed_game> games{{&gsys_game, gsys_ticks}};
    for (size_t i = 0; i < peers.size(); i++) games.push_back({&peer_games[i], peers[i].ticks});
    play_interleaved(games);
    for (size_t i = 0; i < peers.size(); i++) {
        const std::vector<event_digest> &answers = peer_games[i].answers;
        bench::check(std::equal(answers.begin(), answers.end(), gsys_game.answers.begin()),
                     "the events differ");
        bench::row("sleep/" + peers[i].row + suffix, peer_games[i].median() / gsys_game.median(),
                   "gsys " + bench::time_text(gsys_game.median()) + ", " + peers[i].name + " " +
                       bench::time_text(peer_games[i].median()) + ", " +
                       std::to_string(gsys_game.awake_count()) + " awake",
                   peers[i].limit);
    }
}

template <class Player, auto MakeTree>
auto on_tree(double slack) {
    return [slack](const world &start) { return std::make_unique<Player>(start, MakeTree(start, slack)); };
}

// A lazy tree reinserts a moving entity only when that has used up its slack, as gsys does.
std::vector<peer> uniform_peers(uint32_t dimensions) {
    std::vector<peer> all = {
        {"sleepers", "R-tree of sleepers", bench::at_least(2), make_rtree_of_sleepers},
        {"all-rtree", "R-tree", bench::at_least(25), on_tree<stamped_tree, make_rtree>(0), slow_ticks},
        {"lazy-rtree", "lazy R-tree", {}, on_tree<stamped_tree, make_rtree>(peer_slack), lazy_ticks},
    };
    if (dimensions == 3) return all;
    all.push_back(
        {"all-box2d", "Box2D", bench::at_least(25), on_tree<stamped_tree, make_box2d_tree>(0), slow_ticks});
    all.push_back(
        {"lazy-box2d", "lazy Box2D", {}, on_tree<stamped_tree, make_box2d_tree>(2 * peer_slack), lazy_ticks});
    return all;
}

// The two worlds are built once, and go on from walking to teleporting.
void compare_sizes(const std::string &space, uint32_t dimensions) {
    std::string name = "sleep/ten-million" + space;
    if (!bench::wanted(name + "-walking") && !bench::wanted(name + "-teleporting")) return;
    scenario few = uniform_world(dimensions, million, 0), many = uniform_world(dimensions, 10 * million, 0);
    game small(few, std::make_unique<gsys_contender>(few.start)),
        large(many, std::make_unique<gsys_contender>(many.start));
    for (uint32_t teleport_every : {0u, teleport_ticks}) {
        few.teleport_every = many.teleport_every = teleport_every;
        small.means.clear();
        large.means.clear();
        play_interleaved({{&small, run_ticks}, {&large, run_ticks}});
        bench::row(name + (teleport_every ? "-teleporting" : "-walking"), large.median() / small.median(),
                   "10M " + bench::time_text(large.median()) + ", 1M " + bench::time_text(small.median()),
                   bench::at_most(1.5));
    }
}

void measure_bytes(const std::string &suffix, const std::function<scenario()> &make) {
    if (!bench::wanted("sleep/bytes" + suffix)) return;
    scenario rules = make();
    auto runner = std::make_unique<gsys_contender>(rules.start);
    const gsys_sleep *sleep = runner->instance();
    game gsys_game(rules, std::move(runner));
    gsys_game.play(run_ticks);
    double sleepers = gsys_sleep_count(sleep) - gsys_sleep_awake_count(sleep);
    bench::row("sleep/bytes" + suffix, static_cast<double>(gsys_sleep_memory(sleep)) / sleepers,
               "all memory over the sleepers, added one by one with no reserve", bench::at_most(96));
}

// The sizes that games usually have, where games.cpp has no row for the same work.
void compare_game_sizes() {
    const peer sleepers{"game", "R-tree of sleepers", {}, make_rtree_of_sleepers};
    compare("-20k-due-order", [] { return small_world(20000, 8); }, {sleepers});
    compare("-200k-due-order", [] { return small_world(200000, 64); }, {sleepers});
    compare(
        "-20k-all-move", [] { return moving_world(20000, 8); },
        {{"game", "R-tree query each", {}, on_tree<query_each, make_rtree>(peer_slack), lazy_ticks}},
        short_ticks, true);
}

// Radius queries at random points, each of which finds about 13 entities.
void compare_radius_queries() {
    const std::string name = "sleep/game-200k-radius-query";
    if (!bench::wanted(name)) return;
    constexpr double radius = 30;
    constexpr uint32_t query_count = 10000;
    scenario rules = small_world(200000, 1);
    gsys_contender library(rules.start);
    std::unique_ptr<spatial_tree> tree = make_rtree(rules.start, 0);
    uint64_t gsys_total = 0, peer_total = 0;
    auto by_gsys = [&] {
        for (uint32_t i = 0; i < query_count; i++) {
            const point &centre = rules.destinations[i];
            gsys_sleep_query query{sizeof query, 0,       0,      0, {centre[0], centre[1], 0},
                                   radius,       nullptr, nullptr};
            gsys_sleep_hit hits[64];
            uint32_t total;
            bench::ok(gsys_sleep_list_within(library.instance(), &query, hits, 64, &total));
            gsys_total += total;
        }
    };
    std::vector<uint32_t> found;
    auto by_rtree = [&] {
        for (uint32_t i = 0; i < query_count; i++) {
            found.clear();
            tree->search(rules.destinations[i], radius, found);
            peer_total += found.size();
        }
    };
    auto times =
        bench::medians({[&] { return bench::seconds(by_gsys); }, [&] { return bench::seconds(by_rtree); }});
    bench::check(gsys_total == peer_total, "the queries differ");
    bench::versus(name, times[0] / query_count, times[1] / query_count, "R-tree, unsorted");
}

} // namespace

int main() {
    compare_with_hand_written_peers();
    compare_game_sizes();
    compare_radius_queries();
    for (uint32_t dimensions : {2u, 3u}) {
        std::string space = dimensions == 2 ? "-2d" : "-3d";
        for (uint32_t teleport_every : {0u, teleport_ticks}) {
            std::string suffix = space + (teleport_every ? "-teleporting" : "-walking");
            compare(
                suffix, [=] { return uniform_world(dimensions, million, teleport_every); },
                uniform_peers(dimensions));
            compare(suffix, [=] { return town_world(dimensions, teleport_every); },
                    {{"towns", "R-tree of sleepers", bench::at_least(1.5), make_rtree_of_sleepers}});
            compare(
                suffix, [=] { return watched_world(dimensions, teleport_every); },
                {{"watchers", "R-tree query each", bench::at_least(3),
                  on_tree<query_each, make_rtree>(peer_slack / 2), slow_ticks}},
                short_ticks);
        }
        compare(
            space, [=] { return uniform_world(dimensions, million, 1); },
            {{"teleport-every-tick", "R-tree of sleepers", {}, make_rtree_of_sleepers, 20}}, 20);
        compare(
            space, [=] { return uniform_world(dimensions, million, 0); },
            {{"own-order", "R-tree of sleepers", {}, make_rtree_of_sleepers, short_ticks}}, short_ticks,
            true);
        compare_sizes(space, dimensions);
        measure_bytes(space, [=] { return uniform_world(dimensions, million, 0); });
        measure_bytes(space + "-towns", [=] { return town_world(dimensions, 0); });
    }
}
