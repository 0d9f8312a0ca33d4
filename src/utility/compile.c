// Turns a checked descriptor into a brain: copies it with its defaults filled in, plans each action, lays out
// a worker's scratch, and hashes what it says.
#include "brain.h"

#include "core/containers/introsort.h"

#define MAX_SCRATCH (64u << 20) // for one worker

// Hands out the parts of a block in turn. With no block it only adds up their sizes.
typedef struct carver {
    char *block;
    uint64_t used;
} carver;

static void *carve(carver *from, uint64_t count, size_t item_size) {
    uint64_t at = from->used;
    from->used += (count * item_size + 7) & ~(uint64_t)7;
    return from->block ? from->block + at : NULL;
}

static const void *carve_copy(carver *from, const void *bytes, size_t size) {
    void *copy = carve(from, 1, size);
    if (copy) memcpy(copy, bytes, size);
    return copy;
}

static const char *carve_text(carver *from, const char *text) {
    return text ? carve_copy(from, text, strlen(text) + 1) : NULL;
}

typedef struct brain_build {
    const utility_vocabulary *vocabulary;
    carver memory;
    gsys_u32s inputs; // the ids of those that the brain reads, in the order of its sources
    uint32_t lists[GSYS_UTILITY_MAX_ACTIONS];
    uint32_t list_count;
    uint32_t timer_count;
} brain_build;

// The place of `id`, which is added if it is new.
static uint32_t place_among(uint32_t *ids, uint32_t *count, uint32_t id) {
    for (uint32_t i = 0; i < *count; i++) {
        if (ids[i] == id) return i;
    }
    ids[*count] = id;
    return (*count)++;
}

// Fields sort by address, so that neighbours can be gathered together.
static bool read_before(const void *context, uint32_t a, uint32_t b) {
    const utility_input *inputs = context, *first = &inputs[a], *second = &inputs[b];
    if (first->cost != second->cost) return first->cost < second->cost;
    if (first->table != second->table) return first->table < second->table;
    return first->offset != second->offset ? first->offset < second->offset : a < b;
}

static gsys_result list_inputs(gsys_env *env, brain_build *build, const gsys_utility_brain_desc *desc) {
    for (uint32_t i = 0; i < desc->action_count; i++) {
        const gsys_utility_action *action = &desc->actions[i];
        GSYS_TRY(gsys_array_reserve_extra(env, &build->inputs, action->consideration_count));
        for (uint32_t j = 0; j < action->consideration_count; j++) {
            uint32_t id = gsys_names_find(&build->vocabulary->input_names, action->considerations[j].input);
            place_among(build->inputs.data, &build->inputs.count, id);
        }
    }
    gsys_introsort_ids(build->inputs.data, build->inputs.count, read_before, build->vocabulary->inputs.data);
    return GSYS_OK;
}

// ---- The descriptor's copy ----
//
// Adding 0 turns -0 into 0, which the hash would tell apart.

static gsys_utility_consideration copy_consideration(carver *memory,
                                                     const gsys_utility_consideration *given) {
    gsys_utility_consideration copy = *given;
    copy.input = carve_text(memory, given->input);
    copy.name = given->name ? carve_text(memory, given->name) : copy.input;
    copy.low += 0.0f;
    copy.high += given->low == given->high ? 1.0f : 0.0f;
    copy.curve = gsys_utility_curve_filled(&given->curve);
    if (copy.curve.points) {
        copy.curve.points =
            carve_copy(memory, copy.curve.points, copy.curve.point_count * sizeof *copy.curve.points);
    }
    return copy;
}

static gsys_utility_action copy_action(carver *memory, const gsys_utility_brain_desc *brain,
                                       const gsys_utility_action *given) {
    gsys_utility_action copy = *given;
    copy.name = carve_text(memory, given->name);
    copy.behaviour = given->behaviour ? carve_text(memory, given->behaviour) : copy.name;
    copy.targets = carve_text(memory, given->targets);
    if (copy.inertia == 0.0f) copy.inertia = brain->inertia;
    if (copy.weight == 0.0f) copy.weight = given->flags & GSYS_UTILITY_ZERO_WEIGHT ? 0.0f : 1.0f;
    if (copy.least_score == 0.0f) {
        copy.least_score = given->flags & GSYS_UTILITY_ZERO_LEAST_SCORE ? 0.0f : brain->least_score;
    }
    copy.flags = given->cooldown ? given->flags & GSYS_UTILITY_LASTING : 0;
    if (copy.weight == 0.0f) copy.flags |= GSYS_UTILITY_ZERO_WEIGHT;
    if (copy.least_score == 0.0f) copy.flags |= GSYS_UTILITY_ZERO_LEAST_SCORE;

    gsys_utility_consideration *considerations =
        carve(memory, given->consideration_count, sizeof *considerations);
    for (uint32_t i = 0; i < given->consideration_count; i++) {
        gsys_utility_consideration consideration = copy_consideration(memory, &given->considerations[i]);
        if (considerations) considerations[i] = consideration;
    }
    copy.considerations = considerations;
    return copy;
}

static gsys_utility_brain_desc copy_desc(carver *memory, const gsys_utility_brain_desc *given) {
    gsys_utility_brain_desc copy = *given;
    copy.size = sizeof copy;
    copy.name = carve_text(memory, given->name);
    if (copy.inertia == 0.0f) copy.inertia = 1.0f;
    if (copy.choose == 0) copy.choose = 1;
    copy.least_score += 0.0f;
    copy.within += 0.0f;

    gsys_utility_action *actions = carve(memory, given->action_count, sizeof *actions);
    for (uint32_t i = 0; i < given->action_count; i++) {
        gsys_utility_action action = copy_action(memory, &copy, &given->actions[i]);
        if (actions) actions[i] = action;
    }
    copy.actions = actions;
    return copy;
}

// ---- Plans ----

float gsys_utility_ceiling(const utility_term *term, const gsys_utility_curve *curve, float from, float to) {
    // A curve is highest at an end, at a bell's peak or at one of its points.
    const utility_shape *shape = &term->shape;
    const float places[] = {from, to, GSYS_MAX(from, GSYS_MIN(to, curve->midpoint))};
    float highest = 0.0f;
    for (uint32_t i = 0; i < GSYS_COUNT_OF(places); i++) {
        float value = utility_output(shape, gsys_utility_shape_at(shape, places[i]));
        highest = GSYS_MAX(highest, value);
    }
    for (uint32_t i = 0; i < curve->point_count; i++) {
        if (!utility_in_range(curve->points[i].x, from, to)) continue;
        highest = GSYS_MAX(highest, utility_output(shape, curve->points[i].y));
    }
    // Between two zeros, only a curve that rounding cannot ripple is sure to stay at 0.
    if (highest == 0.0f && (from == to || shape->form == FORM_STEP)) return 0.0f;
    return utility_clamp(utility_compensate(term, highest) + 5e-6f); // rounding, which can never pass 1
}

static utility_term plan_term(brain_build *build, const gsys_utility_action *action, uint32_t place,
                              uint32_t source) {
    const gsys_utility_consideration *consideration = &action->considerations[place];
    const gsys_utility_curve *curve = &consideration->curve;
    utility_pieces *pieces = curve->points ? carve(&build->memory, 1, sizeof *pieces) : NULL;
    float lift =
        action->combine == GSYS_UTILITY_PRODUCT ? 2.0f - 1.0f / (float)action->consideration_count : 1.0f;
    utility_term term = {
        .shape = gsys_utility_curve_prepare(curve, pieces),
        .low = consideration->low,
        .range = consideration->high - consideration->low,
        .lift = lift,
        .bend = lift - 1.0f, // exact, so that 1 stays 1
        .combine = action->combine,
        .source = source,
        .consideration = place,
        .veto = !(consideration->flags & GSYS_UTILITY_NO_VETO),
    };
    term.ceiling = gsys_utility_ceiling(&term, curve, 0.0f, 1.0f);
    return term;
}

static void plan_terms(brain_build *build, const gsys_utility_action *action, utility_plan *plan) {
    utility_term *terms = carve(&build->memory, action->consideration_count, sizeof *terms);
    plan->terms = terms;
    for (utility_cost cost = COST_AGENT_FIELD; cost <= COST_AGENT_CALLBACK; cost++) {
        for (uint32_t i = 0; i < action->consideration_count; i++) {
            uint32_t id = gsys_names_find(&build->vocabulary->input_names, action->considerations[i].input);
            // Callbacks of both kinds keep the designer's order.
            if (GSYS_MIN(build->vocabulary->inputs.data[id].cost, COST_AGENT_CALLBACK) != cost) continue;
            uint32_t source = place_among(build->inputs.data, &build->inputs.count, id);
            terms[plan->term_count++] = plan_term(build, action, i, source);
        }
        if (cost == COST_AGENT_FIELD) plan->agent_fields = plan->term_count;
        if (cost == COST_TARGET_FIELD) plan->fields = plan->term_count;
    }
}

static utility_plan plan_action(brain_build *build, const gsys_utility_action *action) {
    const utility_vocabulary *vocabulary = build->vocabulary;
    bool adds = action->combine == GSYS_UTILITY_SUM || action->combine == GSYS_UTILITY_MAX;
    uint32_t list = gsys_names_find(&vocabulary->list_names, action->targets);
    uint32_t behaviour = gsys_names_find(&vocabulary->behaviour_names, action->behaviour);
    utility_plan plan = {
        .list = list == GSYS_NONE ? GSYS_NONE : place_among(build->lists, &build->list_count, list),
        .timer = action->cooldown ? build->timer_count++ : GSYS_NONE,
        .behaviour = behaviour == GSYS_NONE ? GSYS_NONE : vocabulary->behaviours.data[behaviour],
        .start = adds && action->consideration_count ? 0.0f : 1.0f,
        .least = GSYS_MAX(action->least_score, FLT_MIN),
        .name_hash = gsys_hash_name(action->name),
    };
    plan_terms(build, action, &plan);
    return plan;
}

static bool ranks_before(const void *context, uint32_t a, uint32_t b) {
    const gsys_utility_action *actions = context;
    return actions[a].tier != actions[b].tier ? actions[a].tier > actions[b].tier : a < b;
}

static void plan_actions(brain_build *build, utility_brain *brain) {
    uint32_t count = brain->desc.action_count;
    utility_plan *plans = carve(&build->memory, count, sizeof *plans);
    uint32_t *by_tier = carve(&build->memory, count, sizeof *by_tier);
    for (uint32_t i = 0; i < count; i++) {
        plans[i] = plan_action(build, &brain->desc.actions[i]);
        by_tier[i] = i;
    }
    gsys_introsort_ids(by_tier, count, ranks_before, brain->desc.actions);
    for (uint32_t rank = count, end = count; rank-- > 0;) {
        if (brain->desc.actions[by_tier[rank]].tier != brain->desc.actions[by_tier[end - 1]].tier)
            end = rank + 1;
        plans[by_tier[rank]].tier_end = end;
    }
    brain->plans = plans;
    brain->by_tier = by_tier;
    brain->timer_count = build->timer_count;
}

static bool are_neighbours(const utility_input *a, const utility_input *b) {
    return a->type == GSYS_UTILITY_FLOAT && b->type == GSYS_UTILITY_FLOAT && a->table == b->table &&
           b->offset - a->offset == sizeof(float);
}

static void copy_sources(brain_build *build, utility_brain *brain) {
    utility_input *sources = carve(&build->memory, build->inputs.count, sizeof *sources);
    for (uint32_t i = 0; i < build->inputs.count; i++) {
        sources[i] = build->vocabulary->inputs.data[build->inputs.data[i]];
        for (uint32_t cost = sources[i].cost; cost < COST_COUNT; cost++) brain->first_source[cost + 1]++;
    }
    for (uint32_t i = utility_source_count(brain, COST_AGENT_FIELD); i-- > 1;) {
        if (are_neighbours(&sources[i - 1], &sources[i])) sources[i - 1].run += sources[i].run;
    }
    brain->sources = sources;
    brain->calls_host = build->list_count || utility_source_count(brain, COST_AGENT_CALLBACK);
}

// Copies the brain's lists, and places them and all else in a worker's scratch. Returns its size.
static uint64_t lay_out_scratch(brain_build *build, utility_brain *brain) {
    const size_t column = UTILITY_TILE * sizeof(float);
    carver scratch = {0};
    carve(&scratch, utility_source_count(brain, COST_AGENT_FIELD), column);
    brain->layout.totals = (uint32_t)scratch.used;
    carve(&scratch, brain->desc.action_count, column);
    brain->layout.agent_weights = brain->layout.hopes = (uint32_t)scratch.used;
    carve(&scratch, brain->desc.action_count, column);
    brain->layout.bins = (uint32_t)scratch.used;
    carve(&scratch, brain->ruler_count + 2, UTILITY_TILE);
    brain->layout.answers = (uint32_t)scratch.used;
    carve(&scratch, utility_source_count(brain, COST_AGENT_CALLBACK), sizeof(float));

    utility_list *lists = carve(&build->memory, build->list_count, sizeof *lists);
    for (uint32_t i = 0; i < build->list_count; i++) {
        lists[i] = build->vocabulary->lists.data[build->lists[i]];
        lists[i].scratch_at = (uint32_t)scratch.used;
        carve(&scratch, lists[i].capacity,
              sizeof(gsys_utility_candidate) +
                  utility_source_count(brain, COST_TARGET_CALLBACK) * sizeof(float));
    }
    brain->lists = lists;
    brain->list_count = build->list_count;
    return (scratch.used / 64 + 1) * 64; // whole cache lines, so that workers share none
}

// ---- The hash ----

static void write_consideration(const gsys_utility_consideration *consideration, gsys_writer *writer) {
    const gsys_utility_curve *curve = &consideration->curve;
    const float numbers[] = {consideration->low, consideration->high, curve->exponent, curve->steepness,
                             curve->midpoint,    curve->width,        curve->from,     curve->to};
    const uint32_t wholes[] = {consideration->flags, curve->kind, curve->point_count};
    gsys_write_string(writer, consideration->name);
    gsys_write_string(writer, consideration->input);
    gsys_write_bytes(writer, numbers, sizeof numbers);
    gsys_write_bytes(writer, wholes, sizeof wholes);
    gsys_write_bytes(writer, curve->points, curve->point_count * sizeof *curve->points);
}

static void write_desc(const void *subject, gsys_writer *writer) {
    const gsys_utility_brain_desc *desc = subject;
    gsys_write_string(writer, desc->name);
    gsys_write_u32(writer, desc->choose);
    gsys_write_f32(writer, desc->within);
    for (uint32_t i = 0; i < desc->action_count; i++) {
        const gsys_utility_action *action = &desc->actions[i];
        const float numbers[] = {action->weight, action->inertia, action->least_score};
        const uint32_t wholes[] = {action->consideration_count, action->combine, action->flags,
                                   (uint32_t)action->tier, action->cooldown};
        gsys_write_string(writer, action->name);
        gsys_write_string(writer, action->behaviour);
        gsys_write_string(writer, action->targets);
        gsys_write_bytes(writer, numbers, sizeof numbers);
        gsys_write_bytes(writer, wholes, sizeof wholes);
        for (uint32_t j = 0; j < action->consideration_count; j++) {
            write_consideration(&action->considerations[j], writer);
        }
    }
}

// ---- The whole ----

static uint32_t count_terms(const gsys_utility_brain_desc *desc) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < desc->action_count; i++) count += desc->actions[i].consideration_count;
    return count;
}

static uint64_t brain_size(const gsys_utility_brain_desc *desc, uint32_t input_count) {
    carver memory = {0};
    carve(&memory, 1, sizeof(utility_brain));
    copy_desc(&memory, desc);
    carve(&memory, desc->action_count, sizeof(utility_plan));
    carve(&memory, desc->action_count, sizeof(uint32_t));
    carve(&memory, desc->action_count, sizeof(utility_list));
    carve(&memory, input_count, sizeof(utility_input));
    carve(&memory, count_terms(desc), sizeof(utility_ruler));
    for (uint32_t i = 0; i < desc->action_count; i++) {
        const gsys_utility_action *action = &desc->actions[i];
        carve(&memory, action->consideration_count, sizeof(utility_term));
        for (uint32_t j = 0; j < action->consideration_count; j++) {
            carve(&memory, action->considerations[j].curve.kind == GSYS_UTILITY_PIECEWISE,
                  sizeof(utility_pieces));
        }
    }
    return memory.used;
}

static gsys_result build_brain(gsys_env *env, brain_build *build, const gsys_utility_brain_desc *desc,
                               utility_brain **built) {
    GSYS_TRY(list_inputs(env, build, desc));
    uint64_t bytes = brain_size(desc, build->inputs.count);
    build->memory.block = gsys_alloc_zeroed(env, bytes);
    if (!build->memory.block) return GSYS_ERR_MEMORY;

    utility_brain *brain = carve(&build->memory, 1, sizeof *brain);
    brain->bytes = bytes;
    brain->desc = copy_desc(&build->memory, desc);
    brain->hash = gsys_hash_written(write_desc, &brain->desc);
    plan_actions(build, brain);
    copy_sources(build, brain);
    brain->rulers = carve(&build->memory, count_terms(desc), sizeof *brain->rulers);
    if (utility_is_plain(brain)) gsys_utility_plan_sieve(brain);
    uint64_t scratch_size = lay_out_scratch(build, brain);
    if (scratch_size > MAX_SCRATCH) {
        gsys_free(env, brain, bytes);
        return GSYS_ERR_LIMIT;
    }
    brain->layout.size = (uint32_t)scratch_size;
    *built = brain;
    return GSYS_OK;
}

gsys_result gsys_utility_compile(gsys_env *env, const utility_vocabulary *vocabulary,
                                 const gsys_utility_brain_desc *desc, utility_brain **brain) {
    brain_build build = {.vocabulary = vocabulary};
    gsys_result result = build_brain(env, &build, desc, brain);
    gsys_array_free(env, &build.inputs);
    return result;
}

uint32_t gsys_utility_action_named(const utility_brain *brain, const char *name) {
    uint64_t hash = gsys_hash_name(name);
    for (uint32_t i = 0; i < brain->desc.action_count; i++) {
        if (brain->plans[i].name_hash == hash && strcmp(brain->desc.actions[i].name, name) == 0) return i;
    }
    return GSYS_NONE;
}
