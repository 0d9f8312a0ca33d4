// The benchmark harness: interleaved runs, medians, and one row per case.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include <gsys/core.h>

namespace bench {

// Stops the compiler from optimising away a value that nothing else reads.
template <class T>
inline void keep(const T &value) {
    asm volatile("" : : "r,m"(value) : "memory");
}

template <class Work>
inline double seconds(Work &&work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Runs the contenders in turn, once to warm up and then `runs` times, and returns each one's median time.
// A contender may do untimed set-up, and returns the seconds that it measured.
inline std::vector<double> medians(const std::vector<std::function<double()>> &contenders, size_t runs = 5) {
    std::vector<std::vector<double>> times(contenders.size());
    for (const auto &contender : contenders) contender();
    for (size_t run = 0; run < runs; run++) {
        for (size_t i = 0; i < contenders.size(); i++) times[i].push_back(contenders[i]());
    }
    std::vector<double> result;
    for (auto &samples : times) {
        std::sort(samples.begin(), samples.end());
        result.push_back(samples[samples.size() / 2]);
    }
    return result;
}

inline double geometric_mean(const std::vector<double> &values) {
    double sum = 0;
    for (double value : values) sum += std::log(value);
    return std::exp(sum / static_cast<double>(values.size()));
}

inline std::string time_text(double time) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; unit < 3 && time < 1; unit++) time *= 1000;
    char text[32];
    std::snprintf(text, sizeof text, "%.3g %s", time, units[unit]);
    return text;
}

// A row's target: the least or the greatest value that meets it.
struct bound {
    const char *label = nullptr;
    double value = 0;
};

inline bound at_least(double value) {
    return {.label = "min", .value = value};
}

inline bound at_most(double value) {
    return {.label = "max", .value = value};
}

// Prints "<module>/<case>  value=<v> [min=<n> | max=<n>]  <detail>".
inline void row(const std::string &name, double value, const std::string &detail, bound limit = {}) {
    std::printf("%-44s  value=%.*f", name.c_str(), value < 10 ? 2 : 1, value);
    if (limit.label) std::printf(" %s=%g", limit.label, limit.value);
    std::printf("  %s\n", detail.c_str());
    std::fflush(stdout);
}

// Prints a row whose value is the peer's time divided by gsys's, so above 1 means that gsys is faster.
inline void versus(const std::string &name, double gsys_time, double peer_time, const std::string &peer,
                   bound limit = {}) {
    row(name, peer_time / gsys_time,
        "gsys " + time_text(gsys_time) + ", " + peer + " " + time_text(peer_time), limit);
}

// Stops the benchmark when a call has failed or two answers differ.
inline void check(bool condition, const char *message) {
    if (condition) return;
    std::fprintf(stderr, "benchmark failed: %s\n", message);
    std::exit(1);
}

inline void ok(gsys_result result) {
    if (result != GSYS_OK) check(false, gsys_result_text(result));
}

// Whether to run a case.
// If the environment variable BENCH_ONLY is set, only cases whose names contain it are run.
inline bool wanted(const std::string &name) {
    const char *only = std::getenv("BENCH_ONLY");
    return !only || name.find(only) != std::string::npos;
}

// The path of a file in the public data: GSYS_DATA, by default ../shared/data.
inline std::string data_path(const std::string &name) {
    const char *folder = std::getenv("GSYS_DATA");
    return std::string(folder ? folder : "../shared/data") + "/" + name;
}

} // namespace bench
