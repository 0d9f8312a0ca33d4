// The crowd example's own game code: against the plain version of the game, and at ten times the size.
//
// Everything runs on one thread, and a tick's time is that thread's CPU time, page faults included.
#include "bench.hpp"
#include "plain.hpp"

#include "crowd/game.h"

#include <ctime>
#include <memory>

namespace {

constexpr uint32_t million = 1000000;
constexpr uint64_t seed = 1;

using owned_game = std::unique_ptr<game, decltype(&game_destroy)>;

owned_game game_of(uint32_t creatures) {
    return {game_create(land_for(creatures, seed), nullptr, nullptr), game_destroy};
}

double thread_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

// Plays on for some ticks, adds their times to `times`, and returns the mean.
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

// The two games part ways, since equally short paths differ and budgets delay some work. But they must play
// the same amount.
void compare_amounts(const tally &ours, const tally &theirs, size_t ticks) {
    const std::pair<const char *, uint64_t tally::*> amounts[] = {
        {"awake", &tally::awake}, {"wakes", &tally::wakes}, {"decisions", &tally::decisions},
        {"paths", &tally::paths}, {"steps", &tally::steps}, {"messages", &tally::messages}};
    bool agree = ours.teleports == theirs.teleports;
    for (auto [name, field] : amounts) {
        double own = static_cast<double>(ours.*field), other = static_cast<double>(theirs.*field);
        char text[96];
        std::snprintf(text, sizeof text, "in a tick: gsys %.1f, plain %.1f", own / static_cast<double>(ticks),
                      other / static_cast<double>(ticks));
        bench::row(std::string("crowd/same-game-") + name, own / other, text);
        agree = agree && own > 0.95 * other && own < 1.1 * other;
    }
    bench::check(agree, "gsys must play from 95% to 110% as much as the plain game");
}

void against_plain() {
    constexpr size_t ticks = 200;
    owned_game ours = game_of(million);
    plain::game theirs(ours->world);
    std::vector<double> own, other;
    auto means = bench::medians({[&] { return play(ticks, own, [&] { game_tick(ours.get()); }); },
                                 [&] { return play(ticks, other, [&] { theirs.tick(); }); }});
    bench::versus("crowd/1M-against-plain", means[0], means[1], "polling and A*", bench::at_least(20));
    compare_amounts(ours->played, theirs.played, own.size());
}

// Leaves out the ticks of the first run, which warms up.
void report_spread(const std::string &name, std::vector<double> times, size_t warm_up) {
    times.erase(times.begin(), times.begin() + static_cast<ptrdiff_t>(warm_up));
    std::sort(times.begin(), times.end());
    double median = times[times.size() / 2], high = times[times.size() * 99 / 100];
    bench::row(name, high / median,
               "median " + bench::time_text(median) + ", 99th percentile " + bench::time_text(high) +
                   ", worst " + bench::time_text(times.back()) + " of " + std::to_string(times.size()) +
                   " ticks",
               bench::at_most(3));
}

// All that the library holds is charged to the sleepers: the loaded ground, the caches and the awake too.
void report_bytes(const std::string &name, const game &g) {
    footprint bytes = game_footprint(&g);
    double sleepers = g.world.creatures - gsys_sleep_awake_count(g.sleep);
    auto each = [&](uint64_t total) { return static_cast<double>(total) / sleepers; };
    char text[96];
    std::snprintf(text, sizeof text, "sleep %.1f, index %.1f, all others %.1f", each(bytes.sleep),
                  each(bytes.index), each(bytes.library - bytes.sleep - bytes.index));
    bench::row(name, each(bytes.library), text, bench::at_most(256));
}

void at_scale() {
    constexpr size_t ticks = 1000;
    owned_game small = game_of(million), large = game_of(10 * million);
    std::vector<double> small_times, large_times;
    auto means = bench::medians({[&] { return play(ticks, small_times, [&] { game_tick(small.get()); }); },
                                 [&] { return play(ticks, large_times, [&] { game_tick(large.get()); }); }});
    bench::row("crowd/scale-10M-over-1M", means[1] / means[0],
               "mean tick " + bench::time_text(means[1]) + " and " + bench::time_text(means[0]) + ", with " +
                   std::to_string(large->played.awake / large_times.size()) + " and " +
                   std::to_string(small->played.awake / small_times.size()) + " awake",
               bench::at_most(1.5));
    report_spread("crowd/scale-1M-p99-over-median", small_times, ticks);
    report_spread("crowd/scale-10M-p99-over-median", large_times, ticks);
    report_bytes("crowd/scale-1M-bytes-per-sleeper", *small);
    report_bytes("crowd/scale-10M-bytes-per-sleeper", *large);
}

} // namespace

int main() {
    if (bench::wanted("crowd/1M-against-plain")) against_plain();
    if (bench::wanted("crowd/scale")) at_scale();
}
