// Deciding, in batches and for one agent in each call.
//
// gsys and the peer read their inputs from the same array of units, and keep each unit's current action for
// inertia. A peer tries the current action and then the rest from the highest weight down, and prunes an
// action as soon as it cannot win. So the rows vary how much there is to prune.
#include "parts.hpp"
#include "switch_peer.hpp"
#include "virtual_peer.hpp"
#include "world.hpp"

namespace {

constexpr size_t run_count = 51;

// The peer is compiled for each way to combine, so that it pays for none that it does not use.
template <uint32_t Combine, bool HasMinimum>
void compare_with_virtual_curves(const variant &row) {
    world game(row);
    virtual_brain peer(game.brain());
    auto decide = [&](const unit &subject, const float *weights, gsys_utility_choice &choice) {
        peer.decide<Combine, HasMinimum>(subject, weights, choice);
    };
    auto times =
        bench::medians({[&] { return game.time_gsys(); }, [&] { return game.time_peer(decide); }}, run_count);
    bench::versus(row.name, times[0], times[1], "virtual curves", row.limit);
}

void run_against_virtual_curves(const variant &row) {
    if (!bench::wanted(row.name)) return;
    auto compare = row.min_value > 0 ? compare_with_virtual_curves<GSYS_UTILITY_PRODUCT, true>
                                     : compare_with_virtual_curves<GSYS_UTILITY_PRODUCT, false>;
    if (row.combine == GSYS_UTILITY_SUM) compare = compare_with_virtual_curves<GSYS_UTILITY_SUM, false>;
    if (row.combine == GSYS_UTILITY_MIN) compare = compare_with_virtual_curves<GSYS_UTILITY_MIN, false>;
    compare(row);
}

// The times are for one agent, of a thousand.
template <uint32_t ActionCount, uint32_t TermCount>
void run_against_switch(variant row) {
    if (!bench::wanted(row.name)) return;
    row.agent_count = 1000;
    row.action_count = ActionCount;
    row.term_count = TermCount;
    world game(row);
    switch_brain<ActionCount, TermCount> peer(game.brain());
    auto decide = [&](const unit &subject, const float *, gsys_utility_choice &choice) {
        peer.decide(subject, choice);
    };
    auto times = bench::medians({[&] { return game.time_gsys(); }, [&] { return game.time_peer(decide); }},
                                4 * run_count);
    bench::versus(row.name, times[0] / row.agent_count, times[1] / row.agent_count, "an inlined switch",
                  row.limit);
}

// The value is the time with 128-bit vectors over the time with the widest, so lower is better.
void compare_widths(const char *name) {
    if (!bench::wanted(name)) return;
    world narrow({.name = name, .host_flags = GSYS_HOST_SIMD_128}), wide({.name = name});
    auto times =
        bench::medians({[&] { return narrow.time_gsys(); }, [&] { return wide.time_gsys(); }}, run_count);
    bench::row(name, times[0] / times[1],
               "128 bits " + bench::time_text(times[0]) + ", the widest " + bench::time_text(times[1]));
}

void bench_batches() {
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
        {.name = "utility/decide-10k-steps-only", .first_kind = GSYS_UTILITY_STEP, .kind_count = 1},
        {.name = "utility/decide-10k-scattered", .is_scattered = true},
        {.name = "utility/decide-10k-own-weights", .has_agent_weights = true},
        {.name = "utility/decide-10k-two-callbacks", .callback_count = 2},
        {.name = "utility/decide-10k-portable", .host_flags = GSYS_HOST_PORTABLE},
        // The floor is twice the ratio of release 0.1.0 without AVX2.
        {.name = "utility/decide-10k-128-bits",
         .limit = bench::at_least(6.1),
         .host_flags = GSYS_HOST_SIMD_128},
        {.name = "utility/decide-in-batches-of-100", .batch_size = 100},
        {.name = "utility/decide-10k-four-brains", .brain_count = 4},
    };
    for (const variant &row : variants) run_against_virtual_curves(row);
    compare_widths("utility/decide-10k-128-bits-over-widest");
}

// A small brain has only lines, squares and logistic curves.
variant with_cheap_curves(variant row) {
    row.kind_count = GSYS_UTILITY_LOGISTIC + 1;
    row.has_only_squares = true;
    return row;
}

void bench_few_agents() {
    const variant large[] = {
        {.name = "utility/one-agent-16x4", .limit = bench::at_least(1.5), .batch_size = 1},
        {.name = "utility/one-agent-16x4-128-bits", .host_flags = GSYS_HOST_SIMD_128, .batch_size = 1},
        {.name = "utility/one-agent-16x4-portable", .host_flags = GSYS_HOST_PORTABLE, .batch_size = 1},
        {.name = "utility/one-agent-16x4-two-callbacks", .callback_count = 2, .batch_size = 1},
        {.name = "utility/one-agent-16x4-all-callbacks", .callback_count = input_count, .batch_size = 1},
        {.name = "utility/four-agents-16x4", .batch_size = 4},
        {.name = "utility/twenty-agents-16x4", .batch_size = 20},
    };
    const variant small[] = {
        {.name = "utility/one-agent-6x2", .limit = bench::at_least(1), .batch_size = 1},
        {.name = "utility/one-agent-6x2-128-bits", .host_flags = GSYS_HOST_SIMD_128, .batch_size = 1},
        {.name = "utility/four-agents-6x2", .batch_size = 4},
        {.name = "utility/twenty-agents-6x2", .batch_size = 20},
    };
    const variant other_features[] = {
        {.name = "utility/decide-one-by-one", .batch_size = 1},
        {.name = "utility/decide-one-by-one-sum", .combine = GSYS_UTILITY_SUM, .batch_size = 1},
        {.name = "utility/decide-one-by-one-own-weights", .has_agent_weights = true, .batch_size = 1},
    };
    for (const variant &row : large) run_against_switch<16, 4>(row);
    for (const variant &row : small) run_against_switch<6, 2>(with_cheap_curves(row));
    for (const variant &row : other_features) run_against_virtual_curves(row);
}

} // namespace

void bench_decisions() {
    bench_batches();
    bench_few_agents();
}
