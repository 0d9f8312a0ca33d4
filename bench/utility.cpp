// Utility AI against the usual way to write it: an object for each curve, libm, and an early-out.
//
// Both read their inputs from the same array of units, and keep each unit's current action for inertia. The
// inputs drift between rounds. The peer tries the current action and then the rest from the highest weight
// down, and prunes an action as soon as it cannot win. So the rows vary how much there is to prune.
#include "bench.hpp"

#include <gsys/utility.h>

#include <array>
#include <memory>
#include <numeric>
#include <unordered_map>

namespace {

constexpr uint32_t agent_count = 10000, action_count = 16, term_count = 4, input_count = 16;

struct unit {
    gsys_utility_agent agent;
    float position[3], velocity[3];
    float inputs[input_count];
    uint32_t others[8];
};

// ---- The peer ----

struct curve {
    virtual ~curve() = default;
    virtual float evaluate(float x) const = 0;
};

template <class Formula>
std::unique_ptr<curve> make_curve(Formula formula) {
    struct formula_curve final : curve {
        Formula formula;
        explicit formula_curve(Formula given) : formula(given) {}
        float evaluate(float x) const override { return formula(x); }
    };
    return std::make_unique<formula_curve>(formula);
}

std::unique_ptr<curve> peer_curve(const gsys_utility_curve &desc) {
    float steepness = desc.steepness, midpoint = desc.midpoint;
    // The logistic function at 0, and its increase from there to 1.
    float at_zero = 1 / (1 + std::exp(steepness * midpoint));
    float rise = 1 / (1 + std::exp(steepness * (midpoint - 1))) - at_zero;
    switch (desc.kind) {
    case GSYS_UTILITY_POWER:
        if (desc.exponent == 2) return make_curve([](float x) { return x * x; });
        return make_curve([exponent = desc.exponent](float x) { return std::pow(x, exponent); });
    case GSYS_UTILITY_LOGISTIC:
        return make_curve([=, scale = 1 / rise](float x) {
            return (1 / (1 + std::exp(steepness * (midpoint - x))) - at_zero) * scale;
        });
    case GSYS_UTILITY_LOGIT:
        return make_curve([=, scale = 1 / steepness](float x) {
            float probability = at_zero + x * rise;
            return midpoint + std::log(probability / (1 - probability)) * scale;
        });
    case GSYS_UTILITY_BELL:
        return make_curve([midpoint, rate = -4 / (desc.width * desc.width)](float x) {
            return std::exp2((x - midpoint) * (x - midpoint) * rate);
        });
    case GSYS_UTILITY_STEP: return make_curve([midpoint](float x) { return x >= midpoint ? 1.0f : 0.0f; });
    case GSYS_UTILITY_PIECEWISE:
        return make_curve([points = desc.points, last = desc.point_count - 1](float x) {
            uint32_t i = 1;
            while (i < last && x >= points[i].x) i++;
            return points[i - 1].y +
                   (points[i].y - points[i - 1].y) * (x - points[i - 1].x) / (points[i].x - points[i - 1].x);
        });
    default: return make_curve([](float x) { return x; });
    }
}

class peer_brain {
public:
    explicit peer_brain(const gsys_utility_brain_desc &desc)
        : inertia(desc.inertia), min_value(desc.actions[0].considerations[0].curve.from) {
        for (uint32_t i = 0; i < desc.action_count; i++) {
            action &added = actions.emplace_back(action{desc.actions[i].weight, {}});
            for (uint32_t j = 0; j < desc.actions[i].consideration_count; j++) {
                const gsys_utility_consideration &consideration = desc.actions[i].considerations[j];
                term &added_term = added.terms.emplace_back();
                added_term.input = static_cast<uint32_t>(std::stoul(consideration.input));
                added_term.low = consideration.low;
                added_term.scale = 1 / (consideration.high - consideration.low);
                added_term.shape = peer_curve(consideration.curve);
            }
        }
    }

    // The current action is likely to win again, so scoring it first prunes the most.
    template <uint32_t Combine, bool HasMinimum>
    void decide(const unit &subject, const float *weights, gsys_utility_choice &choice) const {
        uint32_t current = choice.action, winner = GSYS_NONE;
        float best = 0;
        if (current != GSYS_NONE) {
            best = score<Combine, HasMinimum>(subject, current,
                                              weights ? weights[current] * inertia : inertia, 0);
            if (best > 0) winner = current;
        }
        for (uint32_t i = 0; i < actions.size(); i++) {
            if (i == current) continue;
            float action_score = score<Combine, HasMinimum>(subject, i, weights ? weights[i] : 1, best);
            if (action_score > best) {
                best = action_score;
                winner = i;
            }
        }
        choice.action = winner;
        choice.score = best;
    }

private:
    struct term {
        uint32_t input;
        float low, scale;
        std::unique_ptr<curve> shape;
    };
    struct action {
        float weight;
        std::vector<term> terms;
    };
    std::vector<action> actions;
    float inertia, min_value;

    template <uint32_t Combine, bool HasMinimum>
    float score(const unit &subject, uint32_t i, float bonus, float best) const {
        // `total` is the score if every term still to come gives 1.
        float weight = actions[i].weight * bonus;
        float total = Combine == GSYS_UTILITY_SUM ? weight * term_count : weight;
        for (const term &factor : actions[i].terms) {
            if (total <= best) return 0;
            float normalized = (subject.inputs[factor.input] - factor.low) * factor.scale;
            float value = factor.shape->evaluate(std::min(std::max(normalized, 0.0f), 1.0f));
            if (HasMinimum) value = min_value + value * (1 - min_value);
            if (Combine == GSYS_UTILITY_PRODUCT)
                total *= value + value * (1 - value) * (1 - 1.0f / term_count);
            if (Combine == GSYS_UTILITY_MIN) total = std::min(total, weight * value);
            if (Combine == GSYS_UTILITY_SUM) total -= weight * (1 - value);
        }
        return total;
    }
};

// ---- The workload ----

struct variant {
    const char *name;
    bench::bound limit{};
    uint32_t host_flags = 0;
    bool has_agent_weights = false;
    uint32_t callback_count = 0; // inputs that gsys gets by callback; the peer still reads them as fields
    bool is_scattered = false;   // the rows come in a random order
    uint64_t seed = 1;
    float inertia = 1.25f;
    float last_weight = 2.0f / 3; // the weights fall evenly to this share of the first
    float min_value = 0;          // of every curve: near 1, all actions score much the same
    float stretch = 1;            // of the first four actions' ranges
    uint32_t kind = GSYS_NONE;    // of every curve; by default the kinds alternate
    uint32_t combine = GSYS_UTILITY_PRODUCT;
    uint32_t brain_count = 1;          // with the same actions, and assigned to the agents at random
    uint32_t batch_size = agent_count; // agents in each call
};

class world {
public:
    explicit world(const variant &given) : settings(given) {
        gsys_random_seed(&rng, settings.seed, 0);
        gsys_host host{};
        host.size = sizeof host;
        host.flags = settings.host_flags;
        gsys_utility_desc desc{};
        desc.size = sizeof desc;
        desc.host = &host;
        bench::ok(gsys_utility_create(&desc, &utility));
        define_brains();
        for (uint32_t i = 0; i < agent_count; i++) {
            uint32_t brain = settings.brain_count > 1 ? gsys_random_below(&rng, settings.brain_count) : 0;
            bench::ok(gsys_utility_add(utility, brain_numbers[brain], i, &units[i].agent));
            for (float &input : units[i].inputs) input = random_between(0, 100);
            peer_choices[i].action = GSYS_NONE;
            for (uint32_t action = 0; action < action_count && settings.has_agent_weights; action++) {
                weights.push_back(random_between(0.7f, 1.3f));
                bench::ok(gsys_utility_set_weight(utility, units[i].agent, std::to_string(action).c_str(),
                                                  weights.back()));
            }
        }
        std::iota(rows.begin(), rows.end(), 0);
        for (uint32_t i = 1; i < agent_count && settings.is_scattered; i++) {
            std::swap(rows[i], rows[gsys_random_below(&rng, i + 1)]);
        }
    }
    world(const world &) = delete;
    ~world() { gsys_utility_destroy(utility); }

    void run() {
        gsys_utility_brain_desc desc{};
        desc.size = sizeof desc;
        bench::ok(gsys_utility_describe_brain(utility, brain_numbers[0], &desc));
        peer_brain peer(desc);
        auto times =
            bench::medians({[&] { return time_gsys(); }, [&] { return time_peer_and_compare(peer); }}, 51);
        bench::versus(settings.name, times[0], times[1], "virtual curves", settings.limit);
    }

private:
    variant settings;
    gsys_random rng{};
    gsys_utility *utility = nullptr;
    std::vector<uint32_t> brain_numbers;
    std::vector<unit> units{agent_count};
    std::vector<float> weights;
    std::vector<uint32_t> rows = std::vector<uint32_t>(agent_count);
    std::vector<gsys_utility_choice> gsys_choices{agent_count}, peer_choices{agent_count};

    float random_between(float low, float high) { return low + (high - low) * gsys_random_float(&rng); }

    // The seven kinds alternate, and half of the powers are squares.
    gsys_utility_consideration random_consideration(uint32_t number, const std::string &input) {
        static const gsys_utility_point points[] = {{0, 0.1f}, {0.3f, 0.8f}, {0.7f, 1}, {1, 0.4f}};
        gsys_utility_consideration consideration{};
        consideration.input = input.c_str();
        consideration.low = random_between(0, 10);
        consideration.high = random_between(80, 100);
        if (gsys_random_below(&rng, 2)) std::swap(consideration.low, consideration.high);
        if (number < 4 * term_count) {
            consideration.low *= settings.stretch;
            consideration.high *= settings.stretch;
        }
        if (settings.combine == GSYS_UTILITY_SUM) consideration.flags = GSYS_UTILITY_NO_VETO;
        consideration.curve.kind = settings.kind == GSYS_NONE ? number % 7 : settings.kind;
        consideration.curve.from = settings.min_value;
        consideration.curve.to = 1;
        consideration.curve.exponent = number % 2 ? 2 : random_between(0.4f, 3);
        consideration.curve.steepness = random_between(5, 12);
        consideration.curve.midpoint = random_between(0.3f, 0.6f);
        consideration.curve.width = random_between(0.4f, 0.8f);
        consideration.curve.points = points;
        consideration.curve.point_count = 4;
        return consideration;
    }

    void define_brains() {
        std::array<std::string, std::max(input_count, action_count)> names;
        for (uint32_t i = 0; i < names.size(); i++) names[i] = std::to_string(i);
        for (uint32_t i = 0; i < input_count; i++) {
            gsys_utility_input_desc input{};
            input.size = sizeof input;
            input.name = names[i].c_str();
            input.offset = static_cast<uint32_t>(offsetof(unit, inputs) + i * sizeof(float));
            if (i < settings.callback_count) {
                input.user = &units[0].inputs[i];
                input.ask = [](void *first, const gsys_utility_query *query) {
                    return *reinterpret_cast<float *>(static_cast<char *>(first) + query->row * sizeof(unit));
                };
            }
            bench::ok(gsys_utility_define_input(utility, &input, nullptr));
        }
        gsys_utility_consideration considerations[action_count][term_count];
        gsys_utility_action actions[action_count]{};
        for (uint32_t i = 0; i < action_count; i++) {
            for (uint32_t j = 0; j < term_count; j++) {
                const std::string &input = names[(i + 4 * j + gsys_random_below(&rng, 4)) % input_count];
                considerations[i][j] = random_consideration(i * term_count + j, input);
            }
            actions[i].name = names[i].c_str();
            actions[i].weight =
                1.5f - 1.5f * (1 - settings.last_weight) * static_cast<float>(i) / action_count;
            actions[i].combine = settings.combine;
            actions[i].considerations = considerations[i];
            actions[i].consideration_count = term_count;
        }
        gsys_utility_brain_desc desc{sizeof desc, action_count, settings.inertia, 0, 1, 0, nullptr, actions};
        for (uint32_t i = 0; i < settings.brain_count; i++) {
            desc.name = names[i].c_str();
            bench::ok(gsys_utility_define_brain(utility, &desc, &brain_numbers.emplace_back(), nullptr));
        }
    }

    double time_gsys() {
        for (unit &subject : units) {
            for (float &input : subject.inputs) {
                float drifted = input - random_between(-10, 10);
                input = std::abs(100 - std::abs(100 - drifted)); // reflected back into 0..100
            }
        }
        gsys_span table{units.data(), agent_count, sizeof(unit)};
        gsys_utility_batch batch{sizeof batch, 1, table, &table};
        return bench::seconds([&] {
            if (settings.batch_size == 1) {
                for (uint32_t row : rows)
                    bench::ok(gsys_utility_decide(utility, &batch, row, &gsys_choices[row], nullptr));
            } else if (settings.batch_size < agent_count) {
                for (uint32_t first = 0; first < agent_count; first += settings.batch_size) {
                    bench::ok(gsys_utility_decide_many(utility, &batch, &rows[first], 0, settings.batch_size,
                                                       &gsys_choices[first], nullptr));
                }
            } else {
                bench::ok(gsys_utility_decide_many(utility, &batch,
                                                   settings.is_scattered ? rows.data() : nullptr, 0,
                                                   agent_count, gsys_choices.data(), nullptr));
            }
        });
    }

    // The peer is compiled for each way to combine, so that it pays for none that it does not use.
    template <uint32_t Combine, bool HasMinimum>
    double time_peer(const peer_brain &peer) {
        return bench::seconds([&] {
            for (uint32_t i = 0; i < agent_count; i++) {
                peer.decide<Combine, HasMinimum>(
                    units[rows[i]], settings.has_agent_weights ? &weights[rows[i] * action_count] : nullptr,
                    peer_choices[i]);
            }
        });
    }

    double time_peer_and_compare(const peer_brain &peer) {
        auto timer = settings.min_value > 0 ? &world::time_peer<GSYS_UTILITY_PRODUCT, true>
                                            : &world::time_peer<GSYS_UTILITY_PRODUCT, false>;
        if (settings.combine == GSYS_UTILITY_SUM) timer = &world::time_peer<GSYS_UTILITY_SUM, false>;
        if (settings.combine == GSYS_UTILITY_MIN) timer = &world::time_peer<GSYS_UTILITY_MIN, false>;
        double time = (this->*timer)(peer);
        // Rounding may tip a near tie, or an input on the very edge of a step.
        uint32_t differences = 0;
        for (uint32_t i = 0; i < agent_count; i++) {
            differences += gsys_choices[i].action != peer_choices[i].action ||
                           std::abs(gsys_choices[i].score - peer_choices[i].score) > 1e-4f;
            peer_choices[i].action = gsys_choices[i].action;
        }
        bench::check(differences <= 2, "the choices differ");
        return time;
    }
};

// ---- Choosing a target ----

constexpr uint32_t candidate_count = 8, target_field_count = 2;

uint32_t candidate_row(uint32_t row, uint32_t candidate) {
    return (row + 1 + 7 * candidate) % agent_count;
}

// Takes about as long as a line of sight: a chain of dependent multiplications.
float costly_input(const unit &target) {
    float value = target.inputs[target_field_count];
    for (int i = 0; i < 200; i++) value *= 0.9999f;
    return value;
}

// Each unit has one action, and picks the best of its candidates by two of their fields, and optionally by a
// costly callback. The peer tries the candidates in order, with its early-out.
void choose_targets(const char *name, bool has_callback) {
    std::vector<unit> units(agent_count);
    gsys_utility *utility;
    bench::ok(gsys_utility_create(nullptr, &utility));
    const char *const input_names[] = {"first", "second", "costly"};
    const uint32_t used_count = target_field_count + has_callback;
    gsys_utility_consideration considerations[target_field_count + 1]{};
    std::vector<std::unique_ptr<curve>> curves;
    for (uint32_t i = 0; i < used_count; i++) {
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
        considerations[i].input = input_names[i];
        considerations[i].curve.kind = GSYS_UTILITY_LOGISTIC;
        considerations[i].curve.steepness = 6;
        considerations[i].curve.midpoint = 0.4f;
        curves.push_back(peer_curve(considerations[i].curve));
    }
    auto list = [](void *, const gsys_utility_query *query, gsys_utility_candidate *out, uint32_t) {
        for (uint32_t i = 0; i < candidate_count; i++) out[i] = {i, candidate_row(query->row, i), 0};
        return candidate_count;
    };
    gsys_utility_targets_desc enemies{sizeof enemies, candidate_count, "enemies", list, nullptr};
    bench::ok(gsys_utility_define_targets(utility, &enemies, nullptr));
    gsys_utility_action attack{};
    attack.name = "attack";
    attack.targets = "enemies";
    attack.considerations = considerations;
    attack.consideration_count = used_count;
    gsys_utility_brain_desc desc{sizeof desc, 1, 1, 0, 1, 0, "soldier", &attack};
    uint32_t brain;
    bench::ok(gsys_utility_define_brain(utility, &desc, &brain, nullptr));
    gsys_random rng;
    gsys_random_seed(&rng, 1, 0);
    for (unit &subject : units) {
        bench::ok(gsys_utility_add(utility, brain, 0, &subject.agent));
        for (float &input : subject.inputs) input = gsys_random_float(&rng);
    }

    std::vector<gsys_utility_choice> choices(agent_count);
    std::vector<float> best_scores(agent_count);
    gsys_span table{units.data(), agent_count, sizeof(unit)};
    gsys_utility_batch batch{sizeof batch, 1, table, &table};
    auto run_gsys = [&] {
        bench::ok(
            gsys_utility_decide_many(utility, &batch, nullptr, 0, agent_count, choices.data(), nullptr));
    };
    auto run_peer = [&] {
        float compensation = 1 - 1 / static_cast<float>(used_count);
        for (uint32_t row = 0; row < agent_count; row++) {
            float best = 0;
            for (uint32_t candidate = 0; candidate < candidate_count; candidate++) {
                const unit &target = units[candidate_row(row, candidate)];
                float total = 1;
                for (uint32_t i = 0; i < used_count && total > best; i++) {
                    float value =
                        curves[i]->evaluate(i < target_field_count ? target.inputs[i] : costly_input(target));
                    total *= value + value * (1 - value) * compensation;
                }
                best = std::max(best, total);
            }
            best_scores[row] = best;
        }
    };
    auto times = bench::medians(
        {[&] { return bench::seconds(run_gsys); }, [&] { return bench::seconds(run_peer); }}, 11);
    for (uint32_t row = 0; row < agent_count; row++) {
        bench::check(std::abs(choices[row].score - best_scores[row]) < 1e-4f, "the scores differ");
    }
    bench::versus(name, times[0], times[1], "virtual curves");
    gsys_utility_destroy(utility);
}

// ---- Setting weights ----

// Gives every agent a weight for every action, by the action's name, as a game does when units spawn.
void set_weights(const char *name) {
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

} // namespace

int main() {
    const variant variants[] = {
        {.name = "utility/decide-10k", .limit = bench::at_least(7)},
        {.name = "utility/decide-10k-second-brain", .limit = bench::at_least(7), .seed = 2},
        {.name = "utility/decide-10k-no-favourite",
         .limit = bench::at_least(7),
         .inertia = 1,
         .last_weight = 1},
        {.name = "utility/decide-10k-little-to-prune",
         .limit = bench::at_least(7),
         .inertia = 1,
         .last_weight = 1,
         .min_value = 0.95f},
        {.name = "utility/decide-10k-uneven-ranges", .limit = bench::at_least(7), .stretch = 100},
        {.name = "utility/decide-10k-min", .combine = GSYS_UTILITY_MIN},
        {.name = "utility/decide-10k-sum", .combine = GSYS_UTILITY_SUM},
        {.name = "utility/decide-10k-strong-inertia", .inertia = 2},
        {.name = "utility/decide-10k-steps-only", .kind = GSYS_UTILITY_STEP},
        {.name = "utility/decide-10k-scattered", .is_scattered = true},
        {.name = "utility/decide-10k-own-weights", .has_agent_weights = true},
        {.name = "utility/decide-10k-two-callbacks", .callback_count = 2},
        {.name = "utility/decide-10k-portable", .host_flags = GSYS_HOST_PORTABLE},
        {.name = "utility/decide-one-by-one", .batch_size = 1},
        {.name = "utility/decide-in-batches-of-100", .batch_size = 100},
        {.name = "utility/decide-10k-four-brains", .brain_count = 4},
    };
    for (const variant &row : variants) {
        if (bench::wanted(row.name)) world(row).run();
    }
    for (bool has_callback : {false, true}) {
        const char *name = has_callback ? "utility/targets-10k-costly-callback" : "utility/targets-10k";
        if (bench::wanted(name)) choose_targets(name, has_callback);
    }
    if (bench::wanted("utility/set-weights-10k")) set_weights("utility/set-weights-10k");
}
