// Choosing the best of several targets, against virtual curves.
#include "bench.hpp"
#include "parts.hpp"
#include "virtual_peer.hpp"

namespace {

constexpr uint32_t agent_count = 10000, target_field_count = 2;
constexpr uint32_t max_candidates = 64;

uint32_t candidate_row(uint32_t row, uint32_t candidate) {
    return (row + 1 + 7 * candidate) % agent_count;
}

// Takes about as long as a line of sight: a chain of dependent multiplications.
float costly_input(const unit &target) {
    float value = target.inputs[target_field_count];
    for (int i = 0; i < 200; i++) value *= 0.9999f;
    return value;
}

struct target_case {
    const char *name;
    uint32_t candidate_count;
    bool has_callback;
    bench::bound limit{};
};

// Each unit has one action, and picks the best of its candidates by two of their fields, and optionally by a
// costly callback.
class battle {
public:
    explicit battle(const target_case &given)
        : settings(given), term_count(target_field_count + given.has_callback) {
        bench::ok(gsys_utility_create(nullptr, &utility));
        define_vocabulary();
        uint32_t brain = define_brain();
        gsys_random rng;
        gsys_random_seed(&rng, 1, 0);
        for (unit &subject : units) {
            bench::ok(gsys_utility_add(utility, brain, 0, &subject.agent));
            for (float &input : subject.inputs) input = gsys_random_float(&rng);
        }
    }
    battle(const battle &) = delete;
    ~battle() { gsys_utility_destroy(utility); }

    void run() {
        std::vector<gsys_utility_choice> choices(agent_count);
        std::vector<float> best_scores(agent_count);
        gsys_span table{units.data(), agent_count, sizeof(unit)};
        gsys_utility_batch batch{sizeof batch, 1, table, &table};
        auto run_gsys = [&] {
            bench::ok(
                gsys_utility_decide_many(utility, &batch, nullptr, 0, agent_count, choices.data(), nullptr));
        };
        auto run_peer = [&] {
            for (uint32_t row = 0; row < agent_count; row++) best_scores[row] = best_peer_score(row);
        };
        auto times = bench::medians(
            {[&] { return bench::seconds(run_gsys); }, [&] { return bench::seconds(run_peer); }}, 11);
        for (uint32_t row = 0; row < agent_count; row++) {
            bench::check(std::abs(choices[row].score - best_scores[row]) < 1e-4f, "the scores differ");
        }
        bench::versus(settings.name, times[0], times[1], "virtual curves", settings.limit);
    }

private:
    static constexpr const char *input_names[] = {"first", "second", "costly"};
    target_case settings;
    uint32_t term_count;
    gsys_utility *utility = nullptr;
    std::vector<unit> units{agent_count};
    std::vector<std::unique_ptr<curve>> curves;

    void define_vocabulary() {
        for (uint32_t i = 0; i < term_count; i++) {
            gsys_utility_input_desc input{};
            input.size = sizeof input;
            input.flags = GSYS_UTILITY_OF_TARGET;
            input.offset = static_cast<uint32_t>(offsetof(unit, inputs) + i * sizeof(float));
            input.name = input_names[i];
            input.user = units.data();
            if (i == target_field_count) {
                input.ask = [](void *all, const gsys_utility_query *query) {
                    return costly_input(static_cast<unit *>(all)[query->target_row]);
                };
            }
            bench::ok(gsys_utility_define_input(utility, &input, nullptr));
        }
        auto list = [](void *user, const gsys_utility_query *query, gsys_utility_candidate *out, uint32_t) {
            uint32_t count = *static_cast<uint32_t *>(user);
            for (uint32_t i = 0; i < count; i++) out[i] = {i, candidate_row(query->row, i), 0};
            return count;
        };
        gsys_utility_targets_desc enemies{sizeof enemies, max_candidates, "enemies", list,
                                          &settings.candidate_count};
        bench::ok(gsys_utility_define_targets(utility, &enemies, nullptr));
    }

    uint32_t define_brain() {
        gsys_utility_consideration considerations[target_field_count + 1]{};
        for (uint32_t i = 0; i < term_count; i++) {
            considerations[i].input = input_names[i];
            considerations[i].curve.kind = GSYS_UTILITY_LOGISTIC;
            considerations[i].curve.steepness = 6;
            considerations[i].curve.midpoint = 0.4f;
            curves.push_back(virtual_curve(considerations[i].curve));
        }
        gsys_utility_action attack{};
        attack.name = "attack";
        attack.targets = "enemies";
        attack.considerations = considerations;
        attack.consideration_count = term_count;
        gsys_utility_brain_desc desc{sizeof desc, 1, 1, 0, 1, 0, "soldier", &attack};
        uint32_t brain;
        bench::ok(gsys_utility_define_brain(utility, &desc, &brain, nullptr));
        return brain;
    }

    // The peer tries the candidates in order, with its early-out.
    float best_peer_score(uint32_t row) const {
        float compensation = 1 - 1 / static_cast<float>(term_count), best = 0;
        for (uint32_t candidate = 0; candidate < settings.candidate_count; candidate++) {
            const unit &target = units[candidate_row(row, candidate)];
            float total = 1;
            for (uint32_t i = 0; i < term_count && total > best; i++) {
                float value =
                    curves[i]->evaluate(i < target_field_count ? target.inputs[i] : costly_input(target));
                total *= value + value * (1 - value) * compensation;
            }
            best = std::max(best, total);
        }
        return best;
    }
};

} // namespace

void bench_targets() {
    const target_case cases[] = {
        {.name = "utility/targets-10k", .candidate_count = 8, .has_callback = false},
        {.name = "utility/targets-10k-of-64", .candidate_count = max_candidates, .has_callback = false},
        {.name = "utility/targets-10k-costly-callback", .candidate_count = 8, .has_callback = true},
    };
    for (const target_case &row : cases) {
        if (bench::wanted(row.name)) battle(row).run();
    }
}
