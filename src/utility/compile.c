// Compiles a checked descriptor into a brain. This copies the descriptor with its defaults filled in,
// compiles each action, lays out a worker's scratch, and hashes the definition. brain.h describes the result.
#include "brain.h"

#include "core/containers/introsort.h"

#define MAX_SCRATCH_BYTES (64u << 20) // for one worker
#define CACHE_LINE_BYTES 64

// Added to a term's upper bound, because rounding can lift a curve slightly above its true maximum.
#define ROUNDING_MARGIN 5e-6f

// A bump allocator over one block. Without a block it returns NULL, and only measures.
typedef struct bump_allocator {
    char *block;
    uint64_t used;
} bump_allocator;

// Keeps every allocation aligned to 8 bytes.
static void *bump_alloc(bump_allocator *memory, uint64_t count, size_t item_size) {
    uint64_t offset = memory->used;
    memory->used += (count * item_size + 7) & ~(uint64_t)7;
    return memory->block ? memory->block + offset : NULL;
}

static const void *bump_copy(bump_allocator *memory, const void *bytes, size_t size) {
    void *copy = bump_alloc(memory, 1, size);
    if (copy) memcpy(copy, bytes, size);
    return copy;
}

static const char *bump_copy_string(bump_allocator *memory, const char *text) {
    return text ? bump_copy(memory, text, strlen(text) + 1) : NULL;
}

typedef struct brain_compiler {
    const utility_vocabulary *vocabulary;
    bump_allocator memory;
    // The vocabulary's ids of the inputs and lists that the brain uses, by their index in the brain.
    gsys_u32s input_ids;
    uint32_t target_list_ids[GSYS_UTILITY_MAX_ACTIONS];
    uint32_t target_list_count;
    uint32_t timer_count;
} brain_compiler;

// Returns the index of `id`, which is appended if it is new.
static uint32_t find_or_append(uint32_t *ids, uint32_t *count, uint32_t id) {
    for (uint32_t i = 0; i < *count; i++) {
        if (ids[i] == id) return i;
    }
    ids[*count] = id;
    return (*count)++;
}

// Within a kind, fields sort by address, so that adjacent fields can be gathered together.
static bool input_comes_first(const void *context, uint32_t a, uint32_t b) {
    const utility_input *inputs = context, *first = &inputs[a], *second = &inputs[b];
    if (first->kind != second->kind) return first->kind < second->kind;
    if (first->table != second->table) return first->table < second->table;
    return first->offset != second->offset ? first->offset < second->offset : a < b;
}

static gsys_result collect_input_ids(gsys_env *env, brain_compiler *compiler,
                                     const gsys_utility_brain_desc *desc) {
    gsys_u32s *ids = &compiler->input_ids;
    for (uint32_t i = 0; i < desc->action_count; i++) {
        const gsys_utility_action *action = &desc->actions[i];
        GSYS_TRY(gsys_array_reserve_extra(env, ids, action->consideration_count));
        for (uint32_t j = 0; j < action->consideration_count; j++) {
            uint32_t id =
                gsys_names_find(&compiler->vocabulary->input_names, action->considerations[j].input);
            GSYS_ASSERT(id != GSYS_NONE);
            find_or_append(ids->data, &ids->count, id);
        }
    }
    gsys_introsort_ids(ids->data, ids->count, input_comes_first, compiler->vocabulary->inputs.data);
    return GSYS_OK;
}

// ---- Copying the descriptor ----
//
// These also run without a block, to measure. Adding 0 turns -0 into 0, so that the two hash alike.

static gsys_utility_consideration copy_consideration(bump_allocator *memory,
                                                     const gsys_utility_consideration *given) {
    gsys_utility_consideration copy = *given;
    copy.input = bump_copy_string(memory, given->input);
    copy.name = given->name ? bump_copy_string(memory, given->name) : copy.input;
    bool has_default_range = given->low == given->high; // the check allows that only if both are 0
    copy.low += 0.0f;
    copy.high = has_default_range ? 1.0f : given->high + 0.0f;
    copy.curve = gsys_utility_curve_with_defaults(&given->curve);
    if (copy.curve.points) {
        size_t size = copy.curve.point_count * sizeof *copy.curve.points;
        copy.curve.points = bump_copy(memory, copy.curve.points, size);
    }
    return copy;
}

static gsys_utility_action copy_action(bump_allocator *memory, const gsys_utility_brain_desc *brain,
                                       const gsys_utility_action *given) {
    gsys_utility_action copy = *given;
    copy.name = bump_copy_string(memory, given->name);
    copy.behaviour = given->behaviour ? bump_copy_string(memory, given->behaviour) : copy.name;
    copy.targets = bump_copy_string(memory, given->targets);
    if (copy.inertia == 0.0f) copy.inertia = brain->inertia;
    if (copy.weight == 0.0f) copy.weight = given->flags & GSYS_UTILITY_ZERO_WEIGHT ? 0.0f : 1.0f;
    if (copy.least_score == 0.0f) {
        copy.least_score = given->flags & GSYS_UTILITY_ZERO_LEAST_SCORE ? 0.0f : brain->least_score;
    }
    // Only the flags that have an effect are kept, so that equivalent descriptors hash alike.
    copy.flags = given->cooldown ? given->flags & GSYS_UTILITY_LASTING : 0;
    if (copy.weight == 0.0f) copy.flags |= GSYS_UTILITY_ZERO_WEIGHT;
    if (copy.least_score == 0.0f) copy.flags |= GSYS_UTILITY_ZERO_LEAST_SCORE;

    gsys_utility_consideration *considerations =
        bump_alloc(memory, given->consideration_count, sizeof *considerations);
    for (uint32_t i = 0; i < given->consideration_count; i++) {
        gsys_utility_consideration consideration = copy_consideration(memory, &given->considerations[i]);
        if (considerations) considerations[i] = consideration;
    }
    copy.considerations = considerations;
    return copy;
}

static gsys_utility_brain_desc copy_desc(bump_allocator *memory, const gsys_utility_brain_desc *given) {
    gsys_utility_brain_desc copy = *given;
    copy.size = sizeof copy;
    copy.name = bump_copy_string(memory, given->name);
    if (copy.inertia == 0.0f) copy.inertia = 1.0f;
    if (copy.choose == 0) copy.choose = 1;
    copy.least_score += 0.0f;
    copy.within += 0.0f;

    gsys_utility_action *actions = bump_alloc(memory, given->action_count, sizeof *actions);
    for (uint32_t i = 0; i < given->action_count; i++) {
        gsys_utility_action action = copy_action(memory, &copy, &given->actions[i]);
        if (actions) actions[i] = action;
    }
    copy.actions = actions;
    return copy;
}

// ---- Compiling actions ----

// An upper bound on a term's compensated value. A curve is highest at an end, at a bell's peak, or at one of
// its points. The bound is 0 only for a step that is 0 everywhere.
static float max_value_of(const utility_term *term, const gsys_utility_curve *curve) {
    const float xs[] = {0.0f, 1.0f, curve->midpoint};
    float highest = 0.0f;
    for (uint32_t i = 0; i < GSYS_COUNT_OF(xs); i++) {
        float value = gsys_utility_curve_evaluate(&term->curve, xs[i]);
        highest = GSYS_MAX(highest, value);
    }
    for (uint32_t i = 0; i < curve->point_count; i++) {
        highest = GSYS_MAX(highest, utility_output(&term->curve, curve->points[i].y));
    }
    if (highest == 0.0f && term->curve.formula == FORMULA_STEP) return 0.0f;
    return utility_saturate(utility_compensate(term, highest) + ROUNDING_MARGIN); // no value rounds above 1
}

// The float that is `rank` floats above 0, or below it for a negative rank.
static float float_at_rank(int64_t rank) {
    return rank < 0 ? -gsys_float_from_bits((uint32_t)-rank) : gsys_float_from_bits((uint32_t)rank);
}

// Rounding keeps x monotonic in the input, so a binary search over all floats finds the exact threshold.
static utility_step find_step(const utility_term *term) {
    float value_below = utility_term_value(term, -INFINITY), value_above = utility_term_value(term, INFINITY);
    int64_t high = gsys_float_bits(INFINITY), low = -high;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (utility_term_value(term, float_at_rank(middle)) == value_above) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return (utility_step){.threshold = float_at_rank(low),
                          .value_below = utility_compensate(term, value_below),
                          .value_above = utility_compensate(term, value_above)};
}

static utility_term compile_term(brain_compiler *compiler, const gsys_utility_action *action,
                                 uint32_t consideration_index, uint32_t input) {
    const gsys_utility_consideration *consideration = &action->considerations[consideration_index];
    const gsys_utility_curve *curve = &consideration->curve;
    utility_segments *segments = curve->points ? bump_alloc(&compiler->memory, 1, sizeof *segments) : NULL;
    bool is_product = action->combine == GSYS_UTILITY_PRODUCT;
    float linear_factor = is_product ? 2.0f - 1.0f / (float)action->consideration_count : 1.0f;
    utility_term term = {
        .curve = gsys_utility_curve_prepare(curve, segments),
        .input_start = consideration->low,
        .input_span = consideration->high - consideration->low,
        .linear_factor = linear_factor,
        .square_factor = linear_factor - 1.0f, // exact, so that a value of 1 stays 1
        .combine = action->combine,
        .input = input,
        .consideration = consideration_index,
        .can_veto = !(consideration->flags & GSYS_UTILITY_NO_VETO),
        .has_output_range = curve->from != 0.0f || curve->to != 1.0f,
    };
    if (term.curve.formula == FORMULA_STEP) term.step = find_step(&term);
    term.max_value = max_value_of(&term, curve);
    return term;
}

// Appends a term for each consideration whose input is of a kind from `first_kind` to `last_kind`.
static void append_terms(brain_compiler *compiler, const gsys_utility_action *desc, utility_action *action,
                         utility_input_kind first_kind, utility_input_kind last_kind) {
    for (uint32_t i = 0; i < desc->consideration_count; i++) {
        uint32_t id = gsys_names_find(&compiler->vocabulary->input_names, desc->considerations[i].input);
        utility_input_kind kind = compiler->vocabulary->inputs.data[id].kind;
        if (kind < first_kind || kind > last_kind) continue;
        uint32_t input = find_or_append(compiler->input_ids.data, &compiler->input_ids.count, id);
        action->terms[action->term_count++] = compile_term(compiler, desc, i, input);
    }
}

static utility_action compile_action(brain_compiler *compiler, const gsys_utility_action *desc) {
    const utility_vocabulary *vocabulary = compiler->vocabulary;
    bool is_sum_or_max = desc->combine == GSYS_UTILITY_SUM || desc->combine == GSYS_UTILITY_MAX;
    uint32_t behaviour_id = gsys_names_find(&vocabulary->behaviour_names, desc->behaviour);
    utility_action action = {
        .terms = bump_alloc(&compiler->memory, desc->consideration_count, sizeof(utility_term)),
        .target_list = GSYS_NONE,
        .timer = desc->cooldown ? compiler->timer_count++ : GSYS_NONE,
        .behaviour = behaviour_id == GSYS_NONE ? GSYS_NONE : vocabulary->behaviours.data[behaviour_id],
        .initial_total = is_sum_or_max && desc->consideration_count ? 0.0f : 1.0f,
        .min_score = GSYS_MAX(desc->least_score, FLT_MIN),
        .name_hash = gsys_hash_name(desc->name),
    };
    if (desc->targets) {
        uint32_t list_id = gsys_names_find(&vocabulary->target_list_names, desc->targets);
        GSYS_ASSERT(list_id != GSYS_NONE);
        action.target_list = find_or_append(compiler->target_list_ids, &compiler->target_list_count, list_id);
    }
    append_terms(compiler, desc, &action, INPUT_AGENT_FIELD, INPUT_AGENT_FIELD);
    action.first_target_term = action.term_count;
    append_terms(compiler, desc, &action, INPUT_TARGET_FIELD, INPUT_TARGET_FIELD);
    action.first_callback_term = action.term_count;
    append_terms(compiler, desc, &action, INPUT_AGENT_CALLBACK, INPUT_TARGET_CALLBACK);
    GSYS_ASSERT(action.term_count == desc->consideration_count);
    return action;
}

static bool action_comes_first(const void *context, uint32_t a, uint32_t b) {
    const gsys_utility_action *actions = context;
    return actions[a].tier != actions[b].tier ? actions[a].tier > actions[b].tier : a < b;
}

static void compile_actions(brain_compiler *compiler, utility_brain *brain) {
    const gsys_utility_action *descs = brain->desc.actions;
    uint32_t count = brain->desc.action_count;
    utility_action *actions = bump_alloc(&compiler->memory, count, sizeof *actions);
    uint32_t *by_tier = bump_alloc(&compiler->memory, count, sizeof *by_tier);
    for (uint32_t i = 0; i < count; i++) {
        actions[i] = compile_action(compiler, &descs[i]);
        by_tier[i] = i;
    }
    gsys_introsort_ids(by_tier, count, action_comes_first, descs);
    for (uint32_t i = count, tier_end = count; i-- > 0;) {
        if (descs[by_tier[i]].tier != descs[by_tier[tier_end - 1]].tier) tier_end = i + 1;
        actions[by_tier[i]].position = i;
        actions[by_tier[i]].tier_end = tier_end;
    }
    brain->actions = actions;
    brain->by_tier = by_tier;
    brain->timer_count = compiler->timer_count;
}

// ---- Inputs, target lists and scratch ----

static bool are_adjacent_floats(const utility_input *first, const utility_input *second) {
    bool are_floats = first->type == GSYS_UTILITY_FLOAT && second->type == GSYS_UTILITY_FLOAT;
    return are_floats && first->table == second->table && second->offset - first->offset == sizeof(float);
}

static bool are_in_one_group(const utility_input *a, const utility_input *b) {
    return a->kind == b->kind && a->table == b->table && a->type == b->type;
}

static void copy_inputs(brain_compiler *compiler, utility_brain *brain) {
    utility_input *inputs = bump_alloc(&compiler->memory, compiler->input_ids.count, sizeof *inputs);
    for (uint32_t i = 0; i < compiler->input_ids.count; i++) {
        inputs[i] = compiler->vocabulary->inputs.data[compiler->input_ids.data[i]];
        // This input comes before those of every later kind.
        for (uint32_t kind = inputs[i].kind + 1; kind <= INPUT_KIND_COUNT; kind++) brain->first_input[kind]++;
    }
    for (uint32_t i = utility_input_count(brain, INPUT_AGENT_FIELD); i-- > 1;) {
        if (are_adjacent_floats(&inputs[i - 1], &inputs[i]))
            inputs[i - 1].gather_width += inputs[i].gather_width;
    }
    brain->inputs = inputs;
    // A callback about a target needs a target list, which is itself a callback.
    brain->has_callbacks = compiler->target_list_count || utility_input_count(brain, INPUT_AGENT_CALLBACK);
    brain->needs_search = brain->has_callbacks || brain->desc.choose > 1;
}

static void list_last_fields(brain_compiler *compiler, utility_brain *brain) {
    uint32_t field_count = brain->first_input[INPUT_AGENT_CALLBACK], agent_group_count = 0;
    brain->last_fields = bump_alloc(&compiler->memory, field_count, sizeof(const utility_input *));
    for (const utility_input *field = brain->inputs; field < brain->inputs + field_count; field++) {
        uint32_t group = 0;
        while (group < brain->last_field_count && !are_in_one_group(field, brain->last_fields[group]))
            group++;
        brain->last_fields[group] = field; // the fields are in order of offset
        brain->last_field_count = GSYS_MAX(brain->last_field_count, group + 1);
        if (field->kind == INPUT_AGENT_FIELD) agent_group_count = brain->last_field_count;
    }
    brain->reads_rows_in_place = agent_group_count == 1 && brain->inputs[0].type == GSYS_UTILITY_FLOAT;
}

// Copies the brain's target lists, and gives them and all else an offset in a worker's scratch.
static gsys_result lay_out_scratch(brain_compiler *compiler, utility_brain *brain) {
    const size_t column_size = UTILITY_MAX_LANES * sizeof(float);
    utility_scratch_layout *layout = &brain->scratch_layout;
    bump_allocator scratch = {0};
    bump_alloc(&scratch, utility_input_count(brain, INPUT_AGENT_FIELD), column_size);
    layout->totals = (uint32_t)scratch.used;
    bump_alloc(&scratch, brain->needs_search ? brain->desc.action_count : 1, column_size);
    layout->agent_weights = (uint32_t)scratch.used;
    bump_alloc(&scratch, brain->desc.action_count, column_size);
    layout->ys = (uint32_t)scratch.used;
    bump_alloc(&scratch, brain->blocks.y_count, sizeof(float));
    layout->callback_cache = (uint32_t)scratch.used;
    bump_alloc(&scratch, utility_input_count(brain, INPUT_AGENT_CALLBACK), sizeof(float));

    size_t cache_per_candidate = utility_input_count(brain, INPUT_TARGET_CALLBACK) * sizeof(float);
    utility_target_list *lists = bump_alloc(&compiler->memory, compiler->target_list_count, sizeof *lists);
    for (uint32_t i = 0; i < compiler->target_list_count; i++) {
        lists[i] = compiler->vocabulary->target_lists.data[compiler->target_list_ids[i]];
        lists[i].scratch_offset = (uint32_t)scratch.used;
        bump_alloc(&scratch, lists[i].capacity, sizeof(gsys_utility_candidate) + cache_per_candidate);
    }
    brain->target_lists = lists;
    brain->target_list_count = compiler->target_list_count;
    // Whole cache lines, to avoid false sharing between workers.
    uint64_t size = (scratch.used / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES;
    layout->size = (uint32_t)size;
    return size > MAX_SCRATCH_BYTES ? GSYS_ERR_LIMIT : GSYS_OK;
}

// ---- The hash of a definition ----

static void write_consideration(const gsys_utility_consideration *consideration, gsys_writer *writer) {
    const gsys_utility_curve *curve = &consideration->curve;
    const float floats[] = {consideration->low, consideration->high, curve->exponent, curve->steepness,
                            curve->midpoint,    curve->width,        curve->from,     curve->to};
    const uint32_t integers[] = {consideration->flags, curve->kind, curve->point_count};
    gsys_write_string(writer, consideration->name);
    gsys_write_string(writer, consideration->input);
    gsys_write_bytes(writer, floats, sizeof floats);
    gsys_write_bytes(writer, integers, sizeof integers);
    gsys_write_bytes(writer, curve->points, curve->point_count * sizeof *curve->points);
}

// The brain's own inertia and least score are left out, because each action holds the values that it uses.
static void write_desc(const void *context, gsys_writer *writer) {
    const gsys_utility_brain_desc *desc = context;
    gsys_write_string(writer, desc->name);
    gsys_write_u32(writer, desc->choose);
    gsys_write_f32(writer, desc->within);
    for (uint32_t i = 0; i < desc->action_count; i++) {
        const gsys_utility_action *action = &desc->actions[i];
        const float floats[] = {action->weight, action->inertia, action->least_score};
        const uint32_t integers[] = {action->consideration_count, action->combine, action->flags,
                                     (uint32_t)action->tier, action->cooldown};
        gsys_write_string(writer, action->name);
        gsys_write_string(writer, action->behaviour);
        gsys_write_string(writer, action->targets);
        gsys_write_bytes(writer, floats, sizeof floats);
        gsys_write_bytes(writer, integers, sizeof integers);
        for (uint32_t j = 0; j < action->consideration_count; j++) {
            write_consideration(&action->considerations[j], writer);
        }
    }
}

// ---- The whole brain ----

// Enough bytes for everything that build_brain allocates. Each action is assumed to have its own target list.
static uint64_t measure_brain(const gsys_utility_brain_desc *desc, uint32_t input_count) {
    bump_allocator memory = {0};
    bump_alloc(&memory, 1, sizeof(utility_brain));
    copy_desc(&memory, desc);
    bump_alloc(&memory, desc->action_count, sizeof(utility_action));
    bump_alloc(&memory, desc->action_count, sizeof(uint32_t));
    bump_alloc(&memory, desc->action_count, sizeof(utility_target_list));
    bump_alloc(&memory, input_count, sizeof(utility_input));
    bump_alloc(&memory, input_count, sizeof(const utility_input *));
    for (uint32_t i = 0; i < desc->action_count; i++) {
        const gsys_utility_action *action = &desc->actions[i];
        bump_alloc(&memory, action->consideration_count, sizeof(utility_term));
        for (uint32_t j = 0; j < action->consideration_count; j++) {
            bool is_piecewise = action->considerations[j].curve.kind == GSYS_UTILITY_PIECEWISE;
            if (is_piecewise) bump_alloc(&memory, 1, sizeof(utility_segments));
        }
    }
    return memory.used;
}

static gsys_result build_brain(gsys_env *env, brain_compiler *compiler, const gsys_utility_brain_desc *desc,
                               utility_brain **built) {
    GSYS_TRY(collect_input_ids(env, compiler, desc));
    uint64_t bytes = measure_brain(desc, compiler->input_ids.count);
    compiler->memory.block = gsys_alloc_zeroed(env, bytes);
    if (!compiler->memory.block) return GSYS_ERR_MEMORY;

    utility_brain *brain = bump_alloc(&compiler->memory, 1, sizeof *brain);
    brain->bytes = bytes;
    brain->desc = copy_desc(&compiler->memory, desc);
    brain->hash = gsys_hash_written(write_desc, &brain->desc);
    compile_actions(compiler, brain);
    copy_inputs(compiler, brain);
    list_last_fields(compiler, brain);
    gsys_result result = gsys_utility_build_blocks(env, brain);
    if (result == GSYS_OK) result = lay_out_scratch(compiler, brain);
    GSYS_ASSERT(compiler->memory.used <= bytes);
    if (result != GSYS_OK) {
        gsys_utility_brain_free(env, brain);
        return result;
    }
    *built = brain;
    return GSYS_OK;
}

gsys_result gsys_utility_compile(gsys_env *env, const utility_vocabulary *vocabulary,
                                 const gsys_utility_brain_desc *desc, utility_brain **brain) {
    brain_compiler compiler = {.vocabulary = vocabulary};
    gsys_result result = build_brain(env, &compiler, desc, brain);
    gsys_array_free(env, &compiler.input_ids);
    return result;
}

void gsys_utility_brain_free(gsys_env *env, utility_brain *brain) {
    gsys_free(env, brain->blocks.stages, brain->blocks.bytes);
    gsys_free(env, brain, brain->bytes);
}

// Comparing hashes first makes gsys_utility_set_weight nearly twice as fast on a brain of 16 actions.
uint32_t gsys_utility_find_action(const utility_brain *brain, const char *name) {
    uint64_t hash = gsys_hash_name(name);
    for (uint32_t i = 0; i < brain->desc.action_count; i++) {
        if (brain->actions[i].name_hash == hash && strcmp(brain->desc.actions[i].name, name) == 0) return i;
    }
    return GSYS_NONE;
}
