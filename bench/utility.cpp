// Utility AI against the usual way to write it: an object for each curve, libm, and an early-out.
//
// Both read their inputs from the same array of units and keep each unit's action, for inertia. The inputs
// drift between rounds. The peer tries the unit's own action and then the rest from the heaviest down, and
// drops one as soon as it can no longer win. Both sides prune, so the rows vary how much there is to prune.
#include "bench.hpp"

#include <gsys/utility.h>

#include <array>
#include <memory>
#include <numeric>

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
    virtual float at(float x) const = 0;
};

template <class Formula>
std::unique_ptr<curve> make_curve(Formula formula) {
    struct made final : curve {
        Formula formula;
        explicit made(Formula given) : formula(given) {}
        float at(float x) const override { return formula(x); }
    };
    return std::make_unique<made>(formula);
}

std::unique_ptr<curve> peer_curve(const gsys_utility_curve &c) {
    float k = c.steepness, m = c.midpoint;
    float first = 1 / (1 + std::exp(k * m)), rise = 1 / (1 + std::exp(k * (m - 1))) - first;
    switch (c.kind) {
    case GSYS_UTILITY_POWER:
        if (c.exponent == 2) return make_curve([](float x) { return x * x; });
        return make_curve([e = c.exponent](float x) { return std::pow(x, e); });
    case GSYS_UTILITY_LOGISTIC:
        return make_curve(
            [=, scale = 1 / rise](float x) { return (1 / (1 + std::exp(k * (m - x))) - first) * scale; });
    case GSYS_UTILITY_LOGIT:
        return make_curve([=, scale = 1 / k](float x) {
            float p = first + x * rise;
            return m + std::log(p / (1 - p)) * scale;
        });
    case GSYS_UTILITY_BELL:
        return make_curve(
            [m, rate = -4 / (c.width * c.width)](float x) { return std::exp2((x - m) * (x - m) * rate); });
    case GSYS_UTILITY_STEP: return make_curve([m](float x) { return x >= m ? 1.0f : 0.0f; });
    case GSYS_UTILITY_PIECEWISE:
        return make_curve([p = c.points, last = c.point_count - 1](float x) {
            uint32_t i = 1;
            while (i < last && x >= p[i].x) i++;
            return p[i - 1].y + (p[i].y - p[i - 1].y) * (x - p[i - 1].x) / (p[i].x - p[i - 1].x);
        });
    default: return make_curve([](float x) { return x; });
    }
}

class peer_brain {
public:
    explicit peer_brain(const gsys_utility_brain_desc &desc)
        : inertia(desc.inertia), lowest(desc.actions[0].considerations[0].curve.from) {
        for (uint32_t i = 0; i < desc.action_count; i++) {
            action &added = actions.emplace_back(action{desc.actions[i].weight, {}});
            for (uint32_t j = 0; j < desc.actions[i].consideration_count; j++) {
                const gsys_utility_consideration &c = desc.actions[i].considerations[j];
                term &made = added.terms.emplace_back();
                made.input = static_cast<uint32_t>(std::stoul(c.input));
                made.low = c.low;
                made.scale = 1 / (c.high - c.low);
                made.shape = peer_curve(c.curve);
            }
        }
    }

    // Trying the unit's own action first raises the bar early, because that action is likely to win again.
    template <uint32_t Combine, bool Raised>
    void decide(const unit &u, const float *weights, gsys_utility_choice &choice) const {
        uint32_t own = choice.action, winner = GSYS_NONE;
        float best = 0;
        if (own != GSYS_NONE &&
            (best = score<Combine, Raised>(u, own, weights ? weights[own] * inertia : inertia, 0)) > 0)
            winner = own;
        for (uint32_t i = 0; i < actions.size(); i++) {
            if (i == own) continue;
            float found = score<Combine, Raised>(u, i, weights ? weights[i] : 1, best);
            if (found > best) best = found, winner = i;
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
    float inertia, lowest;

    template <uint32_t Combine, bool Raised>
    float score(const unit &u, uint32_t i, float bonus, float best) const {
        // `total` is the score if every term still to come gives 1.
        float weight = actions[i].weight * bonus,
              total = Combine == GSYS_UTILITY_SUM ? weight * term_count : weight;
        for (const term &t : actions[i].terms) {
            if (total <= best) return 0;
            float value = t.shape->at(std::min(std::max((u.inputs[t.input] - t.low) * t.scale, 0.0f), 1.0f));
            if (Raised) value = lowest + value * (1 - lowest);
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
    bool one_by_one = false;
    bool personal = false;  // each agent has weights of its own
    uint32_t callbacks = 0; // inputs that gsys gets by callback; the peer still reads them in place
    bool scattered = false; // the rows come in a random order
    uint64_t seed = 1;
    float inertia = 1.25f;
    float last_weight = 2.0f / 3; // the weights fall evenly to this share of the first
    float lowest = 0;             // of every curve: near 1, all actions score much the same
    float stretch = 1;            // of the first four actions' ranges
    uint32_t kind = GSYS_NONE;    // of every curve, where they do not take turns
    uint32_t combine = GSYS_UTILITY_PRODUCT;
};

class world {
public:
    explicit world(const variant &chosen) : how(chosen) {
        gsys_random_seed(&dice, how.seed, 0);
        gsys_host host{};
        host.size = sizeof host;
        host.flags = how.host_flags;
        gsys_utility_desc desc{};
        desc.size = sizeof desc;
        desc.host = &host;
        bench::ok(gsys_utility_create(&desc, &utility));
        define_brain();
        for (uint32_t i = 0; i < agent_count; i++) {
            bench::ok(gsys_utility_add(utility, brain_number, i, &units[i].agent));
            for (float &input : units[i].inputs) input = between(0, 100);
            theirs[i].action = GSYS_NONE;
            for (uint32_t action = 0; action < action_count && how.personal; action++) {
                weights.push_back(between(0.7f, 1.3f));
                bench::ok(gsys_utility_set_weight(utility, units[i].agent, std::to_string(action).c_str(),
                                                  weights.back()));
            }
        }
        std::iota(rows.begin(), rows.end(), 0);
        for (uint32_t i = 1; i < agent_count && how.scattered; i++) {
            std::swap(rows[i], rows[gsys_random_below(&dice, i + 1)]);
        }
    }
    world(const world &) = delete;
    ~world() { gsys_utility_destroy(utility); }

    void run() {
        gsys_utility_brain_desc desc{};
        desc.size = sizeof desc;
        bench::ok(gsys_utility_describe_brain(utility, brain_number, &desc));
        peer_brain peer(desc);
        auto times = bench::medians({[&] { return time_ours(); }, [&] { return time_theirs(peer); }}, 51);
        bench::versus(how.name, times[0], times[1], "virtual curves", how.limit);
    }

private:
    variant how;
    gsys_random dice{};
    gsys_utility *utility = nullptr;
    uint32_t brain_number = 0;
    std::vector<unit> units{agent_count};
    std::vector<float> weights;
    std::vector<uint32_t> rows = std::vector<uint32_t>(agent_count);
    std::vector<gsys_utility_choice> ours{agent_count}, theirs{agent_count};

    float between(float low, float high) { return low + (high - low) * gsys_random_float(&dice); }

    // The seven kinds take turns, and half of the powers are squares.
    gsys_utility_consideration invent_consideration(uint32_t number, const std::string &input) {
        static const gsys_utility_point points[] = {{0, 0.1f}, {0.3f, 0.8f}, {0.7f, 1}, {1, 0.4f}};
        gsys_utility_consideration made{};
        made.input = input.c_str();
        made.low = between(0, 10);
        made.high = between(80, 100);
        if (gsys_random_below(&dice, 2)) std::swap(made.low, made.high);
        if (number < 4 * term_count) made.low *= how.stretch, made.high *= how.stretch;
        if (how.combine == GSYS_UTILITY_SUM) made.flags = GSYS_UTILITY_NO_VETO;
        made.curve.kind = how.kind == GSYS_NONE ? number % 7 : how.kind;
        made.curve.from = how.lowest;
        made.curve.to = 1;
        made.curve.exponent = number % 2 ? 2 : between(0.4f, 3);
        made.curve.steepness = between(5, 12);
        made.curve.midpoint = between(0.3f, 0.6f);
        made.curve.width = between(0.4f, 0.8f);
        made.curve.points = points;
        made.curve.point_count = 4;
        return made;
    }

    void define_brain() {
        std::array<std::string, std::max(input_count, action_count)> names;
        for (uint32_t i = 0; i < names.size(); i++) names[i] = std::to_string(i);
        for (uint32_t i = 0; i < input_count; i++) {
            gsys_utility_input_desc input{};
            input.size = sizeof input;
            input.name = names[i].c_str();
            input.offset = static_cast<uint32_t>(offsetof(unit, inputs) + i * sizeof(float));
            if (i < how.callbacks) {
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
                const std::string &input = names[(i + 4 * j + gsys_random_below(&dice, 4)) % input_count];
                considerations[i][j] = invent_consideration(i * term_count + j, input);
            }
            actions[i].name = names[i].c_str();
            actions[i].weight = 1.5f - 1.5f * (1 - how.last_weight) * static_cast<float>(i) / action_count;
            actions[i].combine = how.combine;
            actions[i].considerations = considerations[i];
            actions[i].consideration_count = term_count;
        }
        gsys_utility_brain_desc desc{sizeof desc, action_count, how.inertia, 0, 1, 0, "bench", actions};
        bench::ok(gsys_utility_define_brain(utility, &desc, &brain_number, nullptr));
    }

    double time_ours() {
        for (unit &u : units) {
            for (float &input : u.inputs) input = std::abs(100 - std::abs(100 - input + between(-10, 10)));
        }
        gsys_span table{units.data(), agent_count, sizeof(unit)};
        gsys_utility_batch batch{sizeof batch, 1, table, &table};
        return bench::seconds([&] {
            if (how.one_by_one) {
                for (uint32_t row : rows)
                    bench::ok(gsys_utility_decide(utility, &batch, row, &ours[row], nullptr));
            } else {
                bench::ok(gsys_utility_decide_many(utility, &batch, how.scattered ? rows.data() : nullptr, 0,
                                                   agent_count, ours.data(), nullptr));
            }
        });
    }

    // The peer is compiled for each way to combine, so that it pays for none that it does not use.
    template <uint32_t Combine, bool Raised>
    double time_peer(const peer_brain &peer) {
        return bench::seconds([&] {
            for (uint32_t i = 0; i < agent_count; i++) {
                peer.decide<Combine, Raised>(
                    units[rows[i]], how.personal ? &weights[rows[i] * action_count] : nullptr, theirs[i]);
            }
        });
    }

    double time_theirs(const peer_brain &peer) {
        auto timer = how.lowest > 0 ? &world::time_peer<GSYS_UTILITY_PRODUCT, true>
                                    : &world::time_peer<GSYS_UTILITY_PRODUCT, false>;
        if (how.combine == GSYS_UTILITY_SUM) timer = &world::time_peer<GSYS_UTILITY_SUM, false>;
        if (how.combine == GSYS_UTILITY_MIN) timer = &world::time_peer<GSYS_UTILITY_MIN, false>;
        double time = (this->*timer)(peer);
        // Rounding may tip a near tie, or an input on the very edge of a step.
        uint32_t differences = 0;
        for (uint32_t i = 0; i < agent_count; i++) {
            differences +=
                ours[i].action != theirs[i].action || std::abs(ours[i].score - theirs[i].score) > 1e-4f;
            theirs[i].action = ours[i].action;
        }
        bench::check(differences <= 2, "the choices differ");
        return time;
    }
};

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
         .lowest = 0.95f},
        {.name = "utility/decide-10k-uneven-ranges", .limit = bench::at_least(7), .stretch = 100},
        {.name = "utility/decide-10k-min", .combine = GSYS_UTILITY_MIN},
        {.name = "utility/decide-10k-sum", .combine = GSYS_UTILITY_SUM},
        {.name = "utility/decide-10k-strong-inertia", .inertia = 2},
        {.name = "utility/decide-10k-steps-only", .kind = GSYS_UTILITY_STEP},
        {.name = "utility/decide-10k-scattered", .scattered = true},
        {.name = "utility/decide-10k-own-weights", .personal = true},
        {.name = "utility/decide-10k-two-callbacks", .callbacks = 2},
        {.name = "utility/decide-10k-portable", .host_flags = GSYS_HOST_PORTABLE},
        {.name = "utility/decide-one-by-one", .one_by_one = true},
    };
    for (const variant &each : variants) {
        if (bench::wanted(each.name)) world(each).run();
    }
}
