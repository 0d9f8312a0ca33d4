// Range sleep beside Boost's R-tree and Box2D's dynamic tree. Every contender plays the same world, and their
// events are compared at every tick. A tick's time covers the moves, the update and the reading of events.
//
// A peer that takes milliseconds a tick plays only its first 40, unless BENCH_FULL is set. That spares it the
// wear of its tree, and keeps the whole benchmark short. gsys always plays at least 600.
#include "contenders.hpp"

#include <ctime>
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
    uint32_t teleport_every = 0; // ticks, for each observer
    std::vector<point> havens;   // where observers start and land
    std::function<bool(const point &at, const point &haven)> may_walk;
};

// One of 4,096 directions, by an entity's or an observer's number.
const point &heading(uint32_t dimensions, uint32_t number) {
    static const auto table = [] {
        std::mt19937_64 random(1);
        std::normal_distribution<double> normal;
        std::vector<point> all;
        for (uint32_t i = 0; i < 2 * 4096; i++) {
            point own{normal(random), normal(random), i < 4096 ? 0 : normal(random)};
            double length = std::sqrt(distance_squared(own, {}));
            all.push_back({own[0] / length, own[1] / length, own[2] / length});
        }
        return all;
    }();
    return table[(dimensions - 2) * 4096 + number % 4096];
}

point advanced(const point &from, const point &direction, double by) {
    return {from[0] + direction[0] * by, from[1] + direction[1] * by, from[2] + direction[2] * by};
}

double ball_volume(uint32_t dimensions, double radius) {
    return std::numbers::pi * std::pow(radius, dimensions) * (dimensions == 2 ? 1 : 4.0 / 3);
}

point in_cube(std::mt19937_64 &random, uint32_t dimensions, double low, double high) {
    std::uniform_real_distribution<double> along(low, high);
    return {along(random), along(random), dimensions == 3 ? along(random) : 0};
}

// At this density 64 observers keep 10,000 awake.
scenario even_world(uint32_t dimensions, uint32_t entities, uint32_t teleport_every) {
    std::mt19937_64 random(2);
    double volume = ball_volume(dimensions, usual_range) * observer_count * entities / 10000;
    double side = std::pow(volume, 1.0 / dimensions);
    auto clear_of_the_edge = [=](const point &at, const point &) {
        return std::all_of(at.begin(), at.begin() + dimensions,
                           [=](double along) { return along >= usual_range && along <= side - usual_range; });
    };
    scenario own{{}, teleport_every, {}, clear_of_the_edge};
    own.start.dimensions = dimensions;
    own.start.ranges.assign(entities, usual_range);
    for (uint32_t i = 0; i < entities; i++)
        own.start.positions.push_back(in_cube(random, dimensions, 0, side));
    for (uint32_t i = 0; i < million / 4; i++) {
        own.havens.push_back(in_cube(random, dimensions, usual_range, side - usual_range));
    }
    own.start.observers.resize(observer_count);
    return own;
}

// 10,000 watchers that see 32 entities each, while 10,000 entities move.
scenario watched_world(uint32_t dimensions, uint32_t teleport_every) {
    scenario own = even_world(dimensions, million, teleport_every);
    own.start.vision =
        static_cast<float>(usual_range * std::pow(32.0 * observer_count / 10000, 1.0 / dimensions));
    own.start.movers = 10000;
    own.start.observers.resize(10000);
    return own;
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
    scenario own{
        {}, teleport_every, {}, [](const point &at, const point &haven) { return within(at, haven, 400); }};
    own.start.dimensions = dimensions;
    own.start.mixed_ranges = true;
    for (uint32_t i = 0; i < million; i++) {
        own.start.positions.push_back(in_town());
        own.start.ranges.push_back(static_cast<float>(std::pow(rarity(random), -1 / 0.6)));
    }
    for (uint32_t i = 0; i < million / 4; i++) own.havens.push_back(in_town());
    own.start.observers.resize(observer_count);
    return own;
}

// ---- Playing ----

// The thread's own time, which leaves out what other programs take from it.
double thread_seconds() {
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

// The host's side of one contender's game.
class game {
    const scenario &rules;
    std::unique_ptr<contender> player;
    std::vector<point> positions, observers, homes, moved;
    std::vector<uint32_t> awake, bearings;
    size_t landings = 0;
    double run_time = 0;

    void move_observers() {
        size_t tick = answers.size();
        for (uint32_t i = 0; i < observers.size(); i++) {
            if (tick == 0 || (rules.teleport_every && (tick + i) % rules.teleport_every == 0)) {
                observers[i] = homes[i] = rules.havens[landings++ % rules.havens.size()];
            }
            auto step = [&] {
                return advanced(observers[i], heading(rules.start.dimensions, bearings[i] + 61 * i),
                                observer_speed);
            };
            while (!rules.may_walk(step(), homes[i])) bearings[i]++;
            observers[i] = step();
        }
    }

public:
    std::vector<answer> answers;
    std::vector<double> means;

    game(const scenario &own, std::unique_ptr<contender> who, uint32_t warm_ticks = 40)
        : rules(own), player(std::move(who)), positions(own.start.positions), observers(own.start.observers),
          homes(observers), bearings(observers.size()) {
        play(warm_ticks);
        run_time = 0;
    }

    void play(uint32_t ticks) {
        for (uint32_t tick = 0; tick < ticks; tick++) {
            awake.clear();
            moved.clear();
            player->list_awake(awake);
            for (uint32_t entity : awake) {
                positions[entity] =
                    advanced(positions[entity], heading(rules.start.dimensions, entity), entity_speed);
                moved.push_back(positions[entity]);
            }
            move_observers();
            double start = thread_seconds();
            answer own = player->tick(moved, observers);
            run_time += thread_seconds() - start;
            answers.push_back(own);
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

struct entrant {
    game *own;
    uint32_t ticks; // in each run
};

// The games take turns ten times within each run, so that all meet the same load on the machine.
void race(const std::vector<entrant> &entrants) {
    constexpr uint32_t turns = 10;
    for (uint32_t run = 0; run < runs; run++) {
        for (uint32_t turn = 0; turn < turns; turn++) {
            for (auto [own, ticks] : entrants) own->play(ticks * (turn + 1) / turns - ticks * turn / turns);
        }
        for (auto [own, ticks] : entrants) own->end_run(ticks);
    }
}

// ---- Rows ----

struct rival {
    std::string row, name;
    bench::bound limit;
    std::function<std::unique_ptr<contender>(const world &)> make;
    uint32_t ticks = run_ticks; // in each of its runs
};

void compare(const std::string &suffix, const std::function<scenario()> &make, std::vector<rival> rivals,
             uint32_t our_ticks = run_ticks, bool own_order = false) {
    std::erase_if(rivals, [&](const rival &other) { return !bench::wanted("sleep/" + other.row + suffix); });
    if (rivals.empty()) return;
    scenario rules = make();
    game own(rules, std::make_unique<ours>(rules.start, own_order));
    std::vector<game> theirs;
    theirs.reserve(rivals.size());
    for (const rival &other : rivals)
        theirs.emplace_back(rules, other.make(rules.start), std::min(other.ticks / 2, 40u));
    std::vector<entrant> entrants{{&own, our_ticks}};
    for (size_t i = 0; i < rivals.size(); i++) entrants.push_back({&theirs[i], rivals[i].ticks});
    race(entrants);
    for (size_t i = 0; i < rivals.size(); i++) {
        const std::vector<answer> &answers = theirs[i].answers;
        bench::check(std::equal(answers.begin(), answers.end(), own.answers.begin()), "the events differ");
        bench::row("sleep/" + rivals[i].row + suffix, theirs[i].median() / own.median(),
                   "gsys " + bench::time_text(own.median()) + ", " + rivals[i].name + " " +
                       bench::time_text(theirs[i].median()) + ", " + std::to_string(own.awake_count()) +
                       " awake",
                   rivals[i].limit);
    }
}

template <class Player, auto MakeTree>
auto on_tree(double slack) {
    return [slack](const world &start) { return std::make_unique<Player>(start, MakeTree(start, slack)); };
}

// A lazy tree files a mover again only when it has strayed, as gsys does.
std::vector<rival> even_rivals(uint32_t dimensions) {
    std::vector<rival> all = {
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
    scenario few = even_world(dimensions, million, 0), many = even_world(dimensions, 10 * million, 0);
    game small(few, std::make_unique<ours>(few.start)), large(many, std::make_unique<ours>(many.start));
    for (uint32_t every : {0u, teleport_ticks}) {
        few.teleport_every = many.teleport_every = every;
        small.means.clear();
        large.means.clear();
        race({{&small, run_ticks}, {&large, run_ticks}});
        bench::row(name + (every ? "-teleporting" : "-walking"), large.median() / small.median(),
                   "10M " + bench::time_text(large.median()) + ", 1M " + bench::time_text(small.median()),
                   bench::at_most(1.5));
    }
}

void measure_bytes(const std::string &suffix, const std::function<scenario()> &make) {
    if (!bench::wanted("sleep/bytes" + suffix)) return;
    scenario rules = make();
    auto player = std::make_unique<ours>(rules.start);
    const gsys_sleep *sleep = player->instance();
    game own(rules, std::move(player));
    own.play(run_ticks);
    double sleepers = gsys_sleep_count(sleep) - gsys_sleep_awake_count(sleep);
    bench::row("sleep/bytes" + suffix, static_cast<double>(gsys_sleep_memory(sleep)) / sleepers,
               "all memory over the sleepers, added one by one with no reserve", bench::at_most(96));
}

} // namespace

int main() {
    for (uint32_t dimensions : {2u, 3u}) {
        std::string space = dimensions == 2 ? "-2d" : "-3d";
        for (uint32_t every : {0u, teleport_ticks}) {
            std::string suffix = space + (every ? "-teleporting" : "-walking");
            compare(
                suffix, [=] { return even_world(dimensions, million, every); }, even_rivals(dimensions));
            compare(suffix, [=] { return town_world(dimensions, every); },
                    {{"towns", "R-tree of sleepers", bench::at_least(1.5), make_rtree_of_sleepers}});
            compare(
                suffix, [=] { return watched_world(dimensions, every); },
                {{"watchers", "R-tree query each", bench::at_least(3),
                  on_tree<query_each, make_rtree>(peer_slack / 2), slow_ticks}},
                short_ticks);
        }
        compare(
            space, [=] { return even_world(dimensions, million, 1); },
            {{"teleport-every-tick", "R-tree of sleepers", {}, make_rtree_of_sleepers, 20}}, 20);
        compare(
            space, [=] { return even_world(dimensions, million, 0); },
            {{"own-order", "R-tree of sleepers", {}, make_rtree_of_sleepers, short_ticks}}, short_ticks,
            true);
        compare_sizes(space, dimensions);
        measure_bytes(space, [=] { return even_world(dimensions, million, 0); });
        measure_bytes(space + "-towns", [=] { return town_world(dimensions, 0); });
    }
}
