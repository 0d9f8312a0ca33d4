// Giving every agent a weight for every action, by the action's name, as a game does when units spawn.
#include "bench.hpp"
#include "parts.hpp"

#include <gsys/utility.h>

#include <array>
#include <unordered_map>

void bench_weights() {
    const char *name = "utility/set-weights-10k";
    if (!bench::wanted(name)) return;
    constexpr uint32_t agent_count = 10000, action_count = 16;
    const char *const names[action_count] = {"attack",     "flee",   "heal",  "patrol", "idle", "reload",
                                             "take_cover", "throw",  "eat",   "sleep",  "work", "chat",
                                             "wander",     "follow", "guard", "loot"};
    gsys_utility_action actions[action_count]{};
    std::unordered_map<std::string_view, uint32_t> index_by_name;
    for (uint32_t i = 0; i < action_count; i++) {
        actions[i].name = names[i];
        index_by_name[names[i]] = i;
    }
    gsys_utility *utility;
    bench::ok(gsys_utility_create(nullptr, &utility));
    gsys_utility_brain_desc desc{sizeof desc, action_count, 1, 0, 1, 0, "villager", actions};
    uint32_t brain;
    bench::ok(gsys_utility_define_brain(utility, &desc, &brain, nullptr));
    std::vector<gsys_utility_agent> agents(agent_count);
    for (gsys_utility_agent &agent : agents) bench::ok(gsys_utility_add(utility, brain, 0, &agent));

    std::vector<std::array<float, action_count>> peer_weights(agent_count);
    auto run_gsys = [&] {
        for (gsys_utility_agent agent : agents) {
            for (const char *action : names) bench::ok(gsys_utility_set_weight(utility, agent, action, 2));
        }
    };
    auto run_peer = [&] {
        for (auto &weights : peer_weights) {
            for (const char *action : names) weights[index_by_name.at(action)] = 2;
        }
        bench::keep(peer_weights.data());
    };
    auto times = bench::medians(
        {[&] { return bench::seconds(run_gsys); }, [&] { return bench::seconds(run_peer); }}, 11);
    bench::versus(name, times[0], times[1], "std::unordered_map");
    gsys_utility_destroy(utility);
}
