// Times the crowd example: against a version of the game without gsys, on two workers, and with ten times the
// creatures.
//
// Workers are compared by the wall clock. Everything else runs on one thread, and a tick's time is that
// thread's CPU time, page faults included.
#include "bench.hpp"
#include "plain.hpp"

#include "crowd/game.h"

#include <ctime>
#include <memory>

namespace {

constexpr uint32_t million = 1000000;
constexpr uint64_t seed = 1;

using owned_game = std::unique_ptr<crowd_game, decltype(&game_destroy)>;

owned_game create_game(uint32_t creatures, const gsys_host *host = nullptr) {
    return {game_create(world_for_creatures(creatures, seed), host, nullptr), game_destroy};
}

double thread_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

// Runs more ticks, appends the time of each to `times`, and returns their mean.
template <class Tick>
double play(size_t ticks, std::vector<double> &times, Tick &&tick) {
    double start = thread_seconds(), last = start;
    for (size_t i = 0; i < ticks; i++) {
        tick();
        double now = thread_seconds();
        times.push_back(now - last);
        last = now;
    }
    return (last - start) / static_cast<double>(ticks);
}

// The two games diverge, since they pick different paths of equal length and budgets delay some work. For a
// fair comparison they must still do about the same amount of work.
void compare_amounts(const std::string &name, const activity_counts &with_gsys,
                     const activity_counts &without_gsys, size_t ticks) {
    const std::pair<const char *, uint64_t activity_counts::*> amounts[] = {
        {"awake", &activity_counts::awake},         {"wakes", &activity_counts::wakes},
        {"decisions", &activity_counts::decisions}, {"paths", &activity_counts::paths},
        {"steps", &activity_counts::steps},         {"messages", &activity_counts::messages}};
    bool amounts_agree = with_gsys.teleports == without_gsys.teleports;
    for (auto [amount, field] : amounts) {
        double gsys_count = static_cast<double>(with_gsys.*field),
               plain_count = static_cast<double>(without_gsys.*field);
        char text[96];
        std::snprintf(text, sizeof text, "in a tick: gsys %.1f, plain %.1f",
                      gsys_count / static_cast<double>(ticks), plain_count / static_cast<double>(ticks));
        bench::row(name + "/same-" + amount, gsys_count / plain_count, text);
        amounts_agree = amounts_agree && gsys_count > 0.95 * plain_count && gsys_count < 1.1 * plain_count;
    }
    bench::check(amounts_agree, "gsys must play from 95% to 110% as much as the plain game");
}

void against_plain(const std::string &name, uint32_t creatures) {
    if (!bench::wanted(name)) return;
    constexpr size_t ticks = 300;
    owned_game with_gsys = create_game(creatures);
    plain::game without_gsys(with_gsys->world);
    std::vector<double> gsys_times, plain_times;
    auto means = bench::medians({[&] { return play(ticks, gsys_times, [&] { game_tick(with_gsys.get()); }); },
                                 [&] { return play(ticks, plain_times, [&] { without_gsys.tick(); }); }},
                                7);
    bench::versus(name, means[0], means[1], "a uniform grid, polling and A*", bench::at_least(2));
    compare_amounts(name, with_gsys->totals, without_gsys.totals, gsys_times.size());
}

// The mean wall-clock time of a tick, over a run of them.
std::function<double()> wall_time_of(crowd_game *game) {
    return [game] {
        constexpr size_t ticks = 300;
        auto run = [&] {
            for (size_t i = 0; i < ticks; i++) game_tick(game);
        };
        return bench::seconds(run) / ticks;
    };
}

// A host with a pool of two workers.
struct two_workers {
    gsys_pool *pool = nullptr;
    gsys_host host{};

    two_workers() {
        gsys_pool_desc desc = {.size = sizeof desc, .worker_count = 2, .host = nullptr};
        bench::ok(gsys_pool_create(&desc, &pool));
        host.size = sizeof host;
        host.jobs = gsys_pool_jobs(pool);
    }

    ~two_workers() { gsys_pool_destroy(pool); }
};

void on_two_workers(const std::string &name, uint32_t creatures) {
    if (!bench::wanted(name)) return;
    two_workers workers;
    owned_game on_two = create_game(creatures, &workers.host), on_one = create_game(creatures);
    auto means = bench::medians({wall_time_of(on_two.get()), wall_time_of(on_one.get())}, 9);
    bench::check(game_hash(on_two.get()) == game_hash(on_one.get()), "the workers changed the game");
    bench::versus(name, means[0], means[1], "one worker", bench::at_least(1.3));
}

// Requests between random creatures of a small world, with the default budget and radius.
struct request_queue {
    const crowd_world world;
    gsys_paths *paths = nullptr;
    gsys_paths_query query{};
    uint64_t now = 0;

    request_queue(const crowd_game &game, const gsys_host *host) : world(game.world) {
        gsys_paths_desc desc{};
        desc.size = sizeof desc;
        desc.host = host;
        desc.grid = game.grid;
        gsys_paths_profile_desc on_foot{};
        on_foot.size = sizeof on_foot;
        on_foot.layer = "ground";
        query.size = sizeof query;
        bench::ok(gsys_paths_create(&desc, &paths));
        bench::ok(gsys_paths_define_profile(paths, "on foot", &on_foot, &query.profile));
    }

    ~request_queue() { gsys_paths_destroy(paths); }

    // Adds a request for each creature, and returns the seconds of the updates that answer them.
    double answer_all() {
        for (uint32_t id = 0; id < world.creatures; id++) {
            query.from = world_initial_traits(&world, id).cell;
            query.to = world_initial_traits(&world, id * 7919 % world.creatures).cell;
            gsys_paths_request request;
            bench::ok(gsys_paths_add_request(paths, &query, &request));
        }
        double time = 0;
        gsys_span events;
        for (uint32_t answered = 0; answered < world.creatures; answered += events.count) {
            time += bench::seconds([&] { bench::ok(gsys_paths_update(paths, ++now)); });
            bench::ok(gsys_paths_events(paths, &events));
            for (uint32_t i = 0; i < events.count; i++)
                bench::ok(
                    gsys_paths_remove_request(paths, GSYS_SPAN_AT(gsys_paths_event, events, i)->request));
        }
        return time;
    }
};

void requests_on_two_workers(const std::string &name) {
    if (!bench::wanted(name)) return;
    two_workers workers;
    owned_game game = create_game(2000);
    request_queue on_two(*game, &workers.host), on_one(*game, nullptr);
    auto times =
        bench::medians({[&] { return on_two.answer_all(); }, [&] { return on_one.answer_all(); }}, 9);
    bench::check(gsys_paths_hash(on_two.paths) == gsys_paths_hash(on_one.paths),
                 "the workers changed the requests");
    bench::versus(name, times[0], times[1], "one worker", bench::at_least(1.3));
}

// Leaves out the ticks of the first run, which warms up.
void report_percentiles(const std::string &name, std::vector<double> times, size_t warm_up) {
    times.erase(times.begin(), times.begin() + static_cast<ptrdiff_t>(warm_up));
    std::sort(times.begin(), times.end());
    double median = times[times.size() / 2], percentile_99 = times[times.size() * 99 / 100];
    bench::row(name, percentile_99 / median,
               "median " + bench::time_text(median) + ", 99th percentile " + bench::time_text(percentile_99) +
                   ", worst " + bench::time_text(times.back()) + " of " + std::to_string(times.size()) +
                   " ticks",
               bench::at_most(3));
}

// Divides all the library's memory by the creatures that are asleep, though it
// includes chunks, caches and those awake.
void report_bytes(const std::string &name, const crowd_game &game) {
    memory_use bytes = game_memory_use(&game);
    double sleepers = game.world.creatures - gsys_sleep_awake_count(game.sleep);
    auto per_sleeper = [&](uint64_t total) { return static_cast<double>(total) / sleepers; };
    char text[96];
    std::snprintf(text, sizeof text, "sleep %.1f, index %.1f, all others %.1f", per_sleeper(bytes.sleep),
                  per_sleeper(bytes.index), per_sleeper(bytes.library - bytes.sleep - bytes.index));
    bench::row(name, per_sleeper(bytes.library), text, bench::at_most(256));
}

void at_scale() {
    constexpr size_t ticks = 1000;
    owned_game small = create_game(million), large = create_game(10 * million);
    std::vector<double> small_times, large_times;
    auto means = bench::medians({[&] { return play(ticks, small_times, [&] { game_tick(small.get()); }); },
                                 [&] { return play(ticks, large_times, [&] { game_tick(large.get()); }); }});
    bench::row("crowd/scale-10M-over-1M", means[1] / means[0],
               "mean tick " + bench::time_text(means[1]) + " and " + bench::time_text(means[0]) + ", with " +
                   std::to_string(large->totals.awake / large_times.size()) + " and " +
                   std::to_string(small->totals.awake / small_times.size()) + " awake",
               bench::at_most(1.5));
    report_percentiles("crowd/scale-1M-p99-over-median", small_times, ticks);
    report_percentiles("crowd/scale-10M-p99-over-median", large_times, ticks);
    report_bytes("crowd/scale-1M-bytes-per-sleeper", *small);
    report_bytes("crowd/scale-10M-bytes-per-sleeper", *large);
}

} // namespace

int main() {
    against_plain("crowd/against-plain-20k", 20000);
    against_plain("crowd/against-plain-1M", million);
    on_two_workers("crowd/two-workers-20k", 20000);
    on_two_workers("crowd/two-workers-1M", million);
    requests_on_two_workers("crowd/two-workers-long-paths");
    if (bench::wanted("crowd/scale")) at_scale();
}
