// Utility AI tuned by hand: the brain's size is a constant, each consideration is a few floats in a flat
// array, and a switch that the compiler inlines picks its curve. It uses libm, and an early-out.
#pragma once

#include "unit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

// For a brain of products, whose inputs are named by their index and whose piecewise curves have four points.
template <uint32_t ActionCount, uint32_t TermCount>
class switch_brain {
public:
    explicit switch_brain(const gsys_utility_brain_desc &desc) : inertia(desc.inertia) {
        for (uint32_t i = 0; i < ActionCount; i++) {
            weights[i] = desc.actions[i].weight;
            for (uint32_t j = 0; j < TermCount; j++)
                terms[i][j] = make_term(desc.actions[i].considerations[j]);
        }
    }

    // The current action is likely to win again, so scoring it first prunes the most.
    void decide(const unit &subject, gsys_utility_choice &choice) const {
        uint32_t current = choice.action;
        leader best;
        if (current != GSYS_NONE) challenge(best, subject, current, weights[current] * inertia);
        for (uint32_t action = 0; action < ActionCount; action++) {
            if (action != current) challenge(best, subject, action, weights[action]);
        }
        choice.action = best.action;
        choice.score = best.score;
    }

private:
    static constexpr uint32_t square = GSYS_UTILITY_PIECEWISE + 1; // a kind of its own, to avoid pow

    struct term {
        uint32_t kind, input;
        float low, scale;
        float rate, midpoint;
        float at_zero, stretch; // of the logistic function: its value at 0, and its rise or the reciprocal
    };
    struct leader {
        uint32_t action = GSYS_NONE;
        float score = 0;
    };
    term terms[ActionCount][TermCount];
    float weights[ActionCount];
    float inertia;
    const gsys_utility_point *points = nullptr; // of every piecewise curve

    term make_term(const gsys_utility_consideration &consideration) {
        const gsys_utility_curve &curve = consideration.curve;
        float at_zero = 1 / (1 + std::exp(curve.steepness * curve.midpoint));
        float rise = 1 / (1 + std::exp(curve.steepness * (curve.midpoint - 1))) - at_zero;
        term made{.kind = curve.kind == GSYS_UTILITY_POWER && curve.exponent == 2 ? square : curve.kind,
                  .input = static_cast<uint32_t>(std::stoul(consideration.input)),
                  .low = consideration.low,
                  .scale = 1 / (consideration.high - consideration.low),
                  .rate = curve.exponent,
                  .midpoint = curve.midpoint,
                  .at_zero = at_zero,
                  .stretch = curve.kind == GSYS_UTILITY_LOGISTIC ? 1 / rise : rise};
        if (curve.kind == GSYS_UTILITY_LOGISTIC) made.rate = curve.steepness;
        if (curve.kind == GSYS_UTILITY_LOGIT) made.rate = 1 / curve.steepness;
        if (curve.kind == GSYS_UTILITY_BELL) made.rate = -4 / (curve.width * curve.width);
        if (curve.kind == GSYS_UTILITY_PIECEWISE) points = curve.points;
        return made;
    }

    [[gnu::always_inline]] float evaluate(const term &factor, float x) const {
        float offset = x - factor.midpoint;
        switch (factor.kind) {
        case GSYS_UTILITY_LINEAR: return x;
        case square: return x * x;
        case GSYS_UTILITY_POWER: return std::pow(x, factor.rate);
        case GSYS_UTILITY_LOGISTIC:
            return (1 / (1 + std::exp(-factor.rate * offset)) - factor.at_zero) * factor.stretch;
        case GSYS_UTILITY_LOGIT: {
            float probability = factor.at_zero + x * factor.stretch;
            return factor.midpoint + std::log(probability / (1 - probability)) * factor.rate;
        }
        case GSYS_UTILITY_BELL: return std::exp2(offset * offset * factor.rate);
        case GSYS_UTILITY_STEP: return static_cast<float>(x >= factor.midpoint);
        default: {
            const gsys_utility_point *start = points + (x >= points[1].x) + (x >= points[2].x),
                                     *end = start + 1;
            return start->y + (end->y - start->y) * (x - start->x) / (end->x - start->x);
        }
        }
    }

    // Clamps to 0..1 by the float's bits, because GCC would compile two comparisons of floats as branches.
    static float saturate(float x) {
        return std::bit_cast<float>(std::clamp(std::bit_cast<int32_t>(x), 0, std::bit_cast<int32_t>(1.0f)));
    }

    // `total` is the score if every term still to come gives 1.
    [[gnu::always_inline]] void challenge(leader &best, const unit &subject, uint32_t action,
                                          float total) const {
        for (const term &factor : terms[action]) {
            if (total <= best.score) return;
            float value =
                evaluate(factor, saturate((subject.inputs[factor.input] - factor.low) * factor.scale));
            total *= value + value * (1 - value) * (1 - 1.0f / TermCount);
        }
        if (total > best.score) best = {action, total};
    }
};
