// What the core's services cost: a profiler zone in each mode, and reading JSON.
#include "bench.hpp"

#include <gsys/json.h>
#include <gsys/profiler.h>

namespace {

void zone_row(const std::string &name, gsys_profiler *profiler) {
    const int zones = 1000000;
    auto open_and_close = [&] {
        for (int i = 0; i < zones; i++) {
            gsys_profiler_begin(profiler, "game.update");
            gsys_profiler_end(profiler);
        }
    };
    double time = bench::medians({[&] { return bench::seconds(open_and_close); }})[0] / zones;
    bench::row(name, time * 1e9, "nanoseconds to open and close a zone");
}

void json_row() {
    const uint32_t units = 50000;
    std::string text = "[\n";
    for (uint32_t i = 0; i < units; i++) {
        text += "  {\"name\": \"unit " + std::to_string(i) + "\", \"at\": [0.25, 17], \"awake\": true},\n";
    }
    text += "]\n";
    auto read = [&] {
        gsys_json *json;
        bench::ok(gsys_json_create(nullptr, text.data(), text.size(), &json, nullptr));
        bench::check(gsys_json_count(gsys_json_root(json)) == units, "every unit is read");
        gsys_json_destroy(json);
    };
    double time = bench::medians({[&] { return bench::seconds(read); }})[0];
    bench::row("core/json", static_cast<double>(text.size()) / time / 1e6, "megabytes a second");
}

} // namespace

int main() {
    gsys_profiler *profiler;
    bench::ok(gsys_profiler_create(nullptr, &profiler));
    zone_row("core/zone_without_profiler", nullptr);
    zone_row("core/zone_recorded", profiler);
    bench::ok(gsys_profiler_enable(profiler, 0));
    zone_row("core/zone_switched_off", profiler);
    gsys_profiler_destroy(profiler);
    json_row();
}
