// The workload of the rows that decide: units whose inputs drift between rounds, and a random brain.
#pragma once

#include "bench.hpp"
#include "unit.hpp"

#include <array>
#include <numeric>

struct variant {
    const char *name;
    bench::bound limit{};
    uint32_t host_flags = 0;
    uint32_t agent_count = 10000;
    uint32_t action_count = 16, term_count = 4; // terms in each action
    bool has_agent_weights = false;
    uint32_t callback_count = 0; // inputs that gsys gets by callback; the peer still reads them as fields
    bool is_scattered = false;   // the rows come in a random order
    uint64_t seed = 1;
    float inertia = 1.25f;
    float last_weight = 2.0f / 3;            // the weights fall evenly to this share of the first
    float min_value = 0;                     // of every curve: near 1, all actions score much the same
    float stretch = 1;                       // of the first four actions' ranges
    uint32_t first_kind = 0, kind_count = 7; // of curve, which alternate
    bool has_only_squares = false;           // otherwise half of the powers are squares
    uint32_t combine = GSYS_UTILITY_PRODUCT;
    uint32_t brain_count = 1; // with the same actions, and assigned to the agents at random
    uint32_t batch_size = 0;  // agents in each call; by default all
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
        for (uint32_t i = 0; i < names.size(); i++) names[i] = std::to_string(i);
        define_inputs();
        define_brains();
        for (uint32_t i = 0; i < agent_count; i++) {
            uint32_t brain = settings.brain_count > 1 ? gsys_random_below(&rng, settings.brain_count) : 0;
            bench::ok(gsys_utility_add(utility, brain_numbers[brain], i, &units[i].agent));
            for (float &input : units[i].inputs) input = random_between(0, 100);
            peer_choices[i].action = GSYS_NONE;
            for (uint32_t action = 0; action < action_count && settings.has_agent_weights; action++) {
                weights.push_back(random_between(0.7f, 1.3f));
                bench::ok(
                    gsys_utility_set_weight(utility, units[i].agent, names[action].c_str(), weights.back()));
            }
        }
        std::iota(rows.begin(), rows.end(), 0);
        for (uint32_t i = 1; i < agent_count && settings.is_scattered; i++) {
            std::swap(rows[i], rows[gsys_random_below(&rng, i + 1)]);
        }
    }
    world(const world &) = delete;
    ~world() { gsys_utility_destroy(utility); }

    gsys_utility_brain_desc brain() const {
        gsys_utility_brain_desc desc{};
        desc.size = sizeof desc;
        bench::ok(gsys_utility_describe_brain(utility, brain_numbers[0], &desc));
        return desc;
    }

    // Lets the inputs drift, and returns the time that gsys takes to decide for every agent.
    double time_gsys() {
        drift();
        gsys_span table{units.data(), agent_count, sizeof(unit)};
        gsys_utility_batch batch{sizeof batch, 1, table, &table};
        return bench::seconds([&] { decide_for_all(batch); });
    }

    // Returns the time that a peer takes on the same inputs, and checks its choices. `decide` takes a unit,
    // its weights or null, and its previous choice, which it replaces.
    template <class Decide>
    double time_peer(Decide decide) {
        double time = bench::seconds([&] {
            for (uint32_t i = 0; i < agent_count; i++) {
                const float *own_weights =
                    settings.has_agent_weights ? &weights[rows[i] * action_count] : nullptr;
                decide(units[rows[i]], own_weights, peer_choices[i]);
            }
        });
        compare_choices();
        return time;
    }

private:
    variant settings;
    const uint32_t agent_count = settings.agent_count, action_count = settings.action_count,
                   term_count = settings.term_count;
    std::array<std::string, input_count> names; // of the inputs, and also of the actions and brains
    gsys_random rng{};
    gsys_utility *utility = nullptr;
    std::vector<uint32_t> brain_numbers;
    std::vector<unit> units{agent_count};
    std::vector<float> weights;
    std::vector<uint32_t> rows = std::vector<uint32_t>(agent_count);
    std::vector<gsys_utility_choice> gsys_choices{agent_count}, peer_choices{agent_count};

    float random_between(float low, float high) { return low + (high - low) * gsys_random_float(&rng); }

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
        consideration.curve.kind = settings.first_kind + number % settings.kind_count;
        consideration.curve.from = settings.min_value;
        consideration.curve.to = 1;
        consideration.curve.exponent = number % 2 || settings.has_only_squares ? 2 : random_between(0.4f, 3);
        consideration.curve.steepness = random_between(5, 12);
        consideration.curve.midpoint = random_between(0.3f, 0.6f);
        consideration.curve.width = random_between(0.4f, 0.8f);
        consideration.curve.points = points;
        consideration.curve.point_count = 4;
        return consideration;
    }

    void define_inputs() {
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
    }

    void define_brains() {
        std::vector<gsys_utility_consideration> considerations(action_count * term_count);
        std::vector<gsys_utility_action> actions(action_count);
        for (uint32_t i = 0; i < action_count; i++) {
            for (uint32_t j = 0; j < term_count; j++) {
                const std::string &input = names[(i + 4 * j + gsys_random_below(&rng, 4)) % input_count];
                considerations[i * term_count + j] = random_consideration(i * term_count + j, input);
            }
            actions[i].name = names[i].c_str();
            actions[i].weight = 1.5f - 1.5f * (1 - settings.last_weight) * static_cast<float>(i) /
                                           static_cast<float>(action_count);
            actions[i].combine = settings.combine;
            actions[i].considerations = &considerations[i * term_count];
            actions[i].consideration_count = term_count;
        }
        gsys_utility_brain_desc desc{sizeof desc, action_count, settings.inertia, 0, 1,
                                     0,           nullptr,      actions.data()};
        for (uint32_t i = 0; i < settings.brain_count; i++) {
            desc.name = names[i].c_str();
            bench::ok(gsys_utility_define_brain(utility, &desc, &brain_numbers.emplace_back(), nullptr));
        }
    }

    void drift() {
        for (unit &subject : units) {
            for (float &input : subject.inputs) {
                float drifted = input - random_between(-10, 10);
                input = std::abs(100 - std::abs(100 - drifted)); // reflected back into 0..100
            }
        }
    }

    void decide_for_all(const gsys_utility_batch &batch) {
        uint32_t size = settings.batch_size ? settings.batch_size : agent_count;
        if (size == 1) {
            for (uint32_t row : rows)
                bench::ok(gsys_utility_decide(utility, &batch, row, &gsys_choices[row], nullptr));
            return;
        }
        bool lists_rows = size < agent_count || settings.is_scattered;
        for (uint32_t first = 0; first < agent_count; first += size) {
            bench::ok(gsys_utility_decide_many(utility, &batch, lists_rows ? &rows[first] : nullptr, 0, size,
                                               &gsys_choices[first], nullptr));
        }
    }

    void compare_choices() {
        // Rounding may tip a near tie, or an input on the very edge of a step.
        uint32_t differences = 0;
        for (uint32_t i = 0; i < agent_count; i++) {
            differences += gsys_choices[i].action != peer_choices[i].action ||
                           std::abs(gsys_choices[i].score - peer_choices[i].score) > 1e-4f;
            peer_choices[i].action = gsys_choices[i].action;
        }
        bench::check(differences <= 2, "the choices differ");
    }
};
