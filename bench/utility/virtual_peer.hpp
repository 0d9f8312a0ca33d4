// The usual way to write utility AI: an object for each curve, libm, and an early-out.
#pragma once

#include "unit.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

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

inline std::unique_ptr<curve> virtual_curve(const gsys_utility_curve &desc) {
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

// For a brain whose actions have `term_count` considerations each, and whose inputs are named by their index.
class virtual_brain {
public:
    static constexpr uint32_t term_count = 4;

    explicit virtual_brain(const gsys_utility_brain_desc &desc)
        : inertia(desc.inertia), min_value(desc.actions[0].considerations[0].curve.from) {
        for (uint32_t i = 0; i < desc.action_count; i++) {
            action &added = actions.emplace_back(action{desc.actions[i].weight, {}});
            for (uint32_t j = 0; j < desc.actions[i].consideration_count; j++) {
                const gsys_utility_consideration &consideration = desc.actions[i].considerations[j];
                term &added_term = added.terms.emplace_back();
                added_term.input = static_cast<uint32_t>(std::stoul(consideration.input));
                added_term.low = consideration.low;
                added_term.scale = 1 / (consideration.high - consideration.low);
                added_term.shape = virtual_curve(consideration.curve);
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
