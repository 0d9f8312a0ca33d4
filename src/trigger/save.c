// Serialization of the trigger state. This writes version 2 and reads versions 1 and 2; docs/formats.md gives
// the byte layout.
//
// Rules, kinds, fields, choices and clocks are saved by name, so a save still loads after they have been
// edited. State that matches no definition is dropped and reported.
#include "state.h"

// The fewest bytes that an item takes in any version. They bound the counts that a load accepts.
enum {
    MIN_RULE_STATE_BYTES = 48,
    MIN_DELAY_BYTES = 62,
    MIN_MESSAGE_BYTES = 25
};

static void visit_state(gsys_visitor *visitor, void *data) {
    trigger_state *state = data;
    gsys_visit_value(visitor, &state->scalars);
    gsys_visit_array(visitor, &state->rule_states);
    gsys_visit_array(visitor, &state->result_stack);
    gsys_visit_array(visitor, &state->listeners);
    gsys_visit_array(visitor, &state->message_queue);
    gsys_slots_visit(visitor, &state->delay_slots);
    gsys_visit_array(visitor, &state->delays);
    gsys_map_visit(visitor, &state->delays_by_name);
    for (uint32_t i = 0; i < GSYS_TRIGGER_MAX_CLOCKS; i++) gsys_wheel_visit(visitor, &state->wheels[i]);
    gsys_visit_array(visitor, &state->events);
    gsys_visit_array(visitor, &state->pending_events);
}

// ---- Writing ----

static void write_message(const gsys_trigger *trigger, const trigger_message *message, gsys_writer *writer) {
    const uint64_t *keys = trigger->kinds.data[message->kind]->field_keys;
    const gsys_trigger_kind *kind = &trigger->kinds.data[message->kind]->def;
    gsys_write_string(writer, kind->name);
    gsys_write_u64(writer, message->sender);
    gsys_write_u64(writer, message->target);
    gsys_write_u32(writer, kind->parameter_count);
    gsys_write_bytes(writer, message->fields, kind->parameter_count * sizeof(uint64_t));
    for (uint32_t i = 0; i < kind->parameter_count; i++) {
        gsys_word word;
        bool has_choice = kind->parameters[i].type == GSYS_TYPE_CHOICE && message->fields[i] < GSYS_NONE &&
                          gsys_words_at(kind->parameters[i].choices, (uint32_t)message->fields[i], &word);
        gsys_write_u64(writer, keys[i]);
        gsys_write_string(writer, has_choice ? word.text : "");
    }
}

static void write_firing(const gsys_trigger *trigger, const trigger_firing *firing, gsys_writer *writer) {
    gsys_write_u64(writer, firing->random_seed);
    gsys_write_u32(writer, firing->clock);
    gsys_write_u64(writer, firing->due);
    write_message(trigger, &firing->message, writer);
}

static void write_rule_state(const trigger_rule *rule, const trigger_rule_state *rule_state,
                             gsys_writer *writer) {
    gsys_write_string(writer, rule->name);
    gsys_write_u64(writer, rule->hash);
    gsys_write_u64(writer, rule_state->test_count);
    gsys_write_u64(writer, rule_state->firings);
    gsys_write_u64(writer, rule_state->heard_at);
    gsys_write_u64(writer, rule_state->fired_at);
    gsys_write_u8(writer, (uint8_t)rule_state->outcome);
    gsys_write_u8(writer, (uint8_t)rule_state->enable_override);
    uint32_t word_count = (rule->condition_count + TRIGGER_VERDICTS_PER_WORD - 1) / TRIGGER_VERDICTS_PER_WORD;
    gsys_write_u8(writer, (uint8_t)word_count);
    gsys_write_bytes(writer, rule_state->verdicts.words, word_count * sizeof(uint64_t));
    gsys_write_u64(writer, rule->clauses[0].hash);
    gsys_write_u8(writer, (uint8_t)rule_state->catch_up_stage);
}

static void write_paused_work(const gsys_trigger *trigger, gsys_writer *writer) {
    const trigger_state *state = &trigger->state;
    gsys_write_array(writer, &state->result_stack);
    if (state->result_stack.count) {
        const trigger_rule *rule = trigger_find_rule(trigger, state->scalars.firing.key);
        gsys_write_string(writer, rule->name);
        gsys_write_u64(writer, rule->hash);
        write_firing(trigger, &state->scalars.firing, writer);
    }
    gsys_write_array(writer, &state->listeners);
    if (state->listeners.count) write_message(trigger, &state->scalars.message, writer);
    gsys_write_u32(writer, state->message_queue.count - state->scalars.queue_head);
    for (uint32_t i = state->scalars.queue_head; i < state->message_queue.count; i++)
        write_message(trigger, &state->message_queue.data[i], writer);
}

static void write_state(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_trigger *trigger = (const gsys_trigger *)instance;
    const trigger_state *state = &trigger->state;
    gsys_write_u64(writer, state->scalars.seed);
    gsys_write_u32(writer, trigger->clock_count);
    for (uint32_t i = 0; i < trigger->clock_count; i++) {
        gsys_write_string(writer, trigger->clock_names[i]);
        gsys_write_u64(writer, state->scalars.times[i]);
    }
    gsys_write_u32(writer, trigger->slots.live_count);
    TRIGGER_FOR_EACH_RULE(rule, trigger) write_rule_state(rule, &state->rule_states.data[rule->slot], writer);
    gsys_write_u32(writer, state->delay_slots.live_count);
    for (uint32_t slot = state->scalars.first_delay; slot != GSYS_NONE;
         slot = state->delays.data[slot].next) {
        const trigger_delay *delay = &state->delays.data[slot];
        const trigger_rule *rule = trigger_find_rule(trigger, delay->firing.key);
        trigger_delay_identity identity = gsys_trigger_identify_delay(rule, delay->clause);
        gsys_write_string(writer, rule->name);
        gsys_write_u64(writer, identity.name);
        gsys_write_u32(writer, identity.ordinal);
        gsys_write_u64(writer, identity.results_hash);
        gsys_write_u8(writer, identity.shares_name);
        write_firing(trigger, &delay->firing, writer);
    }
    write_paused_work(trigger, writer);
    gsys_write_events(writer, &state->pending_events, gsys_trigger_event, tick);
    gsys_write_events(writer, &state->events, gsys_trigger_event, tick);
}

// ---- Reading ----

// How a rule compares with the saved rule of the same name.
enum {
    RULE_IS_NEW, // there is no such saved rule, or that rule had another message filter and never fired
    RULE_IS_EDITED,
    RULE_IS_UNCHANGED
};

typedef struct trigger_loader {
    gsys_trigger *trigger;
    trigger_state *state;
    gsys_reader *reader;
    uint32_t clock_count;                     // in the save
    uint32_t clocks[GSYS_TRIGGER_MAX_CLOCKS]; // this instance's number for each saved clock, or GSYS_NONE
    gsys_bytes rule_changes;                  // a RULE_IS_* by slot
    gsys_map fired_messages;                  // for gsys_trigger_mark_new
    bool has_unknown_fired_message;           // `fired_messages` is incomplete
} trigger_loader;

static void read_clocks(trigger_loader *loader) {
    uint32_t count = gsys_read_u32(loader->reader);
    if (!gsys_read_check(loader->reader, count <= GSYS_TRIGGER_MAX_CLOCKS, "clock count")) return;
    for (; loader->clock_count < count; loader->clock_count++) {
        const char *name = gsys_read_string(loader->reader);
        uint64_t time = gsys_read_u64(loader->reader);
        uint32_t *clock = &loader->clocks[loader->clock_count];
        *clock = GSYS_NONE;
        if (gsys_trigger_find_clock(loader->trigger, name, clock) == GSYS_OK) {
            loader->state->scalars.times[*clock] = time;
        } else {
            gsys_read_missing(loader->reader, "clock", name);
        }
        if (*clock != loader->clock_count && !loader->trigger->first_renumbered_clock)
            loader->trigger->first_renumbered_clock = loader->clock_count;
    }
}

// Reads the names of a message's fields, and arranges the saved values in the kind's current order. Returns
// whether the message is usable. It is usable if fields were only added (they read as 0) or only removed. If
// both happened, a field may have been renamed, and its value would be lost.
static bool match_fields_by_name(gsys_reader *reader, const trigger_kind *kind, const uint64_t *saved_fields,
                                 uint32_t count, trigger_message *message) {
    uint32_t current_count = kind ? kind->def.parameter_count : 0, matched_count = 0;
    bool has_every_choice = true;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t key = gsys_read_u64(reader);
        const char *word = gsys_read_string(reader);
        uint32_t field = 0;
        while (field < current_count && kind->field_keys[field] != key) field++;
        if (field == current_count) continue;
        matched_count++;
        message->fields[field] =
            *word ? gsys_words_find(kind->def.parameters[field].choices, word) : saved_fields[i];
        has_every_choice &= !*word || message->fields[field] != GSYS_NONE;
    }
    return has_every_choice && (matched_count == count || matched_count == current_count);
}

// Returns whether the message is usable. Sets `*name` to the name of its kind, or to NULL if that kind has
// been reported as missing.
static bool read_message(trigger_loader *loader, trigger_message *message, const char **name) {
    gsys_reader *reader = loader->reader;
    *name = gsys_read_string(reader);
    *message = (trigger_message){.sender = gsys_read_u64(reader)};
    message->target = gsys_read_u64(reader);
    uint64_t saved_fields[GSYS_TRIGGER_MAX_FIELDS];
    uint32_t count = gsys_read_u32(reader);
    if (!gsys_read_check(reader, count <= GSYS_TRIGGER_MAX_FIELDS, "field count")) return false;
    gsys_read_bytes(reader, saved_fields, count * sizeof *saved_fields);
    const trigger_kind *kind = gsys_trigger_find_kind(loader->trigger, GSYS_TYPE_MESSAGE, *name);
    bool is_usable = kind && count == kind->def.parameter_count;
    if (reader->version == 1) {
        gsys_copy(message->fields, saved_fields, count * sizeof *saved_fields);
    } else {
        is_usable = match_fields_by_name(reader, kind, saved_fields, count, message);
    }
    if (!kind) {
        gsys_read_missing(reader, "message", *name);
        *name = NULL;
        return false;
    }
    gsys_trigger_normalize_message(kind, message);
    return is_usable;
}

// Returns whether the firing's message is usable.
static bool read_firing(trigger_loader *loader, const char *rule_name, trigger_firing *firing) {
    firing->key = gsys_hash_name(rule_name);
    firing->random_seed = gsys_read_u64(loader->reader);
    uint32_t clock = gsys_read_u32(loader->reader);
    gsys_read_check(loader->reader, clock == GSYS_NONE || clock < loader->clock_count, "clock");
    firing->clock = clock < loader->clock_count ? loader->clocks[clock] : GSYS_NONE;
    firing->due = gsys_read_u64(loader->reader);
    const char *kind;
    return read_message(loader, &firing->message, &kind);
}

// Records that a saved rule had fired on a message filter that has been removed. Version 1 does not save the
// filter's hash, and passes 0.
static void record_fired_message(trigger_loader *loader, uint64_t filter_hash) {
    if (!loader->trigger->missed) return;
    loader->has_unknown_fired_message |= filter_hash == 0;
    gsys_result reserved = gsys_map_reserve_extra(&loader->trigger->base.env, &loader->fired_messages, 1);
    if (gsys_read_try(loader->reader, reserved) == GSYS_OK)
        gsys_map_put(&loader->fired_messages, filter_hash, 0);
}

// Gives an existing rule its saved state, less the parts that an edit of the rule has invalidated.
static void restore_rule_state(trigger_loader *loader, const trigger_rule *rule,
                               trigger_rule_state rule_state, uint64_t rule_hash, uint64_t filter_hash) {
    bool is_edited = rule->hash != rule_hash;
    // Version 1 has no filter hash. There, an edited rule that never received a message counts as having a
    // new filter.
    bool has_new_filter = filter_hash ? filter_hash != rule->clauses[0].hash
                                      : is_edited && rule_state.outcome == GSYS_TRIGGER_UNHEARD;
    if (is_edited) rule_state.verdicts = (trigger_verdicts){0};
    if (has_new_filter) rule_state.catch_up_stage = TRIGGER_UP_TO_DATE;
    if (has_new_filter && rule_state.firings) record_fired_message(loader, filter_hash);
    uint8_t change = is_edited ? RULE_IS_EDITED : RULE_IS_UNCHANGED;
    if (has_new_filter && !rule_state.firings) change = RULE_IS_NEW;
    loader->rule_changes.data[rule->slot] = change;
    loader->state->rule_states.data[rule->slot] = rule_state;
    loader->state->scalars.has_new_rules |= rule_state.catch_up_stage != TRIGGER_UP_TO_DATE;
}

static void read_rule_state(trigger_loader *loader) {
    gsys_reader *reader = loader->reader;
    const char *name = gsys_read_string(reader);
    uint64_t rule_hash = gsys_read_u64(reader), filter_hash = 0;
    trigger_rule_state rule_state = {0};
    rule_state.test_count = gsys_read_u64(reader);
    rule_state.firings = gsys_read_u64(reader);
    rule_state.heard_at = gsys_read_u64(reader);
    rule_state.fired_at = gsys_read_u64(reader);
    rule_state.outcome = gsys_read_u8(reader);
    rule_state.enable_override = gsys_read_u8(reader);
    uint32_t word_count = gsys_read_u8(reader);
    bool is_valid = rule_state.outcome <= GSYS_TRIGGER_REFUSED &&
                    rule_state.enable_override <= TRIGGER_FORCED_OFF &&
                    word_count <= GSYS_COUNT_OF(rule_state.verdicts.words);
    if (!gsys_read_check(reader, is_valid, "trigger")) return;
    gsys_read_bytes(reader, rule_state.verdicts.words, word_count * sizeof(uint64_t));
    if (reader->version != 1) {
        filter_hash = gsys_read_u64(reader);
        rule_state.catch_up_stage = gsys_read_u8(reader);
    }
    if (!gsys_read_check(reader, rule_state.catch_up_stage <= TRIGGER_MISSED, "trigger")) return;

    const trigger_rule *rule = trigger_find_rule(loader->trigger, gsys_hash_name(name));
    if (rule) {
        restore_rule_state(loader, rule, rule_state, rule_hash, filter_hash);
        return;
    }
    if (rule_state.firings) record_fired_message(loader, filter_hash);
    if (loader->trigger->has_definitions) {
        gsys_read_dropped(reader, "trigger", name);
    } else {
        // The host has probably loaded before reading its triggers, so this is an error.
        gsys_read_missing(reader, "trigger", name);
    }
}

static void read_rule_states(trigger_loader *loader) {
    gsys_trigger *trigger = loader->trigger;
    gsys_reader *reader = loader->reader;
    gsys_read_try(reader,
                  gsys_array_resize(&trigger->base.env, &loader->state->rule_states, trigger->rules.count));
    gsys_read_try(reader, gsys_array_resize(&trigger->base.env, &loader->rule_changes, trigger->rules.count));
    for (uint32_t remaining = gsys_read_count(reader, MIN_RULE_STATE_BYTES);
         remaining && reader->result == GSYS_OK; remaining--)
        read_rule_state(loader);
    if (reader->result != GSYS_OK) return;
    const gsys_map *fired_messages = loader->has_unknown_fired_message ? NULL : &loader->fired_messages;
    TRIGGER_FOR_EACH_RULE(rule, trigger) {
        if (loader->rule_changes.data[rule->slot] == RULE_IS_NEW)
            gsys_trigger_mark_new(trigger, loader->state, rule, fired_messages);
    }
}

// Version 1 does not save the hash of a delay's results. If the rule is unchanged, the delay's ordinal
// identifies its clause, which gives the hash. Otherwise this returns 0.
static uint64_t results_hash_by_ordinal(const trigger_loader *loader, const trigger_rule *rule,
                                        uint32_t ordinal) {
    if (!rule || loader->rule_changes.data[rule->slot] != RULE_IS_UNCHANGED) return 0;
    for (uint32_t i = 0; i < rule->clause_count; i++) {
        const trigger_clause *clause = &rule->clauses[i];
        if (trigger_kind_is_delay(clause->kind) && clause->ordinal == ordinal)
            return gsys_trigger_identify_delay(rule, i).results_hash;
    }
    return 0;
}

static void read_delay(trigger_loader *loader) {
    gsys_reader *reader = loader->reader;
    const char *rule_name = gsys_read_string(reader);
    const trigger_rule *rule = trigger_find_rule(loader->trigger, gsys_hash_name(rule_name));
    trigger_delay_identity identity = {.name = gsys_read_u64(reader)};
    identity.ordinal = gsys_read_u32(reader);
    if (reader->version == 1) {
        identity.results_hash = results_hash_by_ordinal(loader, rule, identity.ordinal);
    } else {
        identity.results_hash = gsys_read_u64(reader);
        identity.shares_name = gsys_read_u8(reader) != 0;
    }
    trigger_delay delay = {.name = identity.name, .clause = GSYS_NONE};
    if (read_firing(loader, rule_name, &delay.firing) && delay.firing.clock != GSYS_NONE)
        delay.clause = gsys_trigger_match_delay(rule, delay.firing.message.kind, identity);
    if (delay.clause == GSYS_NONE) {
        gsys_read_dropped(reader, "delay", rule_name);
    } else {
        gsys_read_try(reader, gsys_trigger_add_delay(&loader->trigger->base.env, loader->state, &delay));
    }
}

static void read_result_stack(trigger_loader *loader) {
    gsys_reader *reader = loader->reader;
    trigger_state *state = loader->state;
    gsys_read_array(reader, &loader->trigger->base.env, &state->result_stack);
    if (state->result_stack.count == 0) return;
    const char *name = gsys_read_string(reader);
    uint64_t hash = gsys_read_u64(reader);
    bool is_usable = read_firing(loader, name, &state->scalars.firing);
    const trigger_rule *rule = trigger_find_rule(loader->trigger, state->scalars.firing.key);
    if (!is_usable || !rule || rule->hash != hash) {
        state->result_stack.count = 0;
        gsys_read_dropped(reader, "firing", name);
        return;
    }
    gsys_read_check(reader, trigger_message_kind(rule)->index == state->scalars.firing.message.kind,
                    "firing");
    for (uint32_t i = 0; i < state->result_stack.count; i++) {
        uint32_t clause = state->result_stack.data[i];
        bool is_result = clause < rule->clause_count && rule->clauses[clause].kind->type == GSYS_TYPE_RESULT;
        gsys_read_check(reader, is_result, "result");
    }
}

static bool read_waiting_message(trigger_loader *loader, trigger_message *message) {
    const char *kind;
    bool is_usable = read_message(loader, message, &kind);
    if (!is_usable && kind) gsys_read_dropped(loader->reader, "message", kind);
    return is_usable;
}

static void read_messages(trigger_loader *loader) {
    gsys_env *env = &loader->trigger->base.env;
    trigger_state *state = loader->state;
    gsys_read_array(loader->reader, env, &state->listeners);
    if (state->listeners.count && !read_waiting_message(loader, &state->scalars.message))
        state->listeners.count = 0;
    uint32_t count = gsys_read_count(loader->reader, MIN_MESSAGE_BYTES);
    if (gsys_read_try(loader->reader, gsys_array_reserve(env, &state->message_queue, count)) != GSYS_OK)
        return;
    for (uint32_t i = 0; i < count; i++) {
        trigger_message message;
        if (read_waiting_message(loader, &message)) gsys_array_push(&state->message_queue, message);
    }
}

static gsys_result prepare_state(gsys_instance *instance, void *staged, gsys_reader *reader) {
    trigger_loader loader = {.trigger = (gsys_trigger *)instance, .state = staged, .reader = reader};
    trigger_state *state = staged;
    state->scalars.first_delay = state->scalars.last_delay = GSYS_NONE;
    state->scalars.seed = gsys_read_u64(reader);
    read_clocks(&loader);
    read_rule_states(&loader);
    for (uint32_t remaining = gsys_read_count(reader, MIN_DELAY_BYTES);
         remaining && reader->result == GSYS_OK; remaining--)
        read_delay(&loader);
    gsys_array_free(&instance->env, &loader.rule_changes);
    gsys_visit_free(&instance->env, gsys_map_visit, &loader.fired_messages);
    read_result_stack(&loader);
    read_messages(&loader);
    gsys_read_events(reader, &instance->env, &state->pending_events, gsys_trigger_event, tick);
    if (reader->version > 1)
        gsys_read_events(reader, &instance->env, &state->events, gsys_trigger_event, tick);
    return reader->result;
}

static void commit_state(gsys_instance *instance) {
    gsys_trigger *trigger = (gsys_trigger *)instance;
    const char *name = gsys_trigger_clock_name(trigger, trigger->first_renumbered_clock);
    if (trigger->first_renumbered_clock && name) {
        gsys_log(
            &instance->env, GSYS_LOG_WARNING,
            "from clock %u, \"%s\", the clocks have other numbers than in the save; its delays go by name",
            trigger->first_renumbered_clock, name);
    }
    trigger->first_renumbered_clock = 0;
}

static void abort_load(gsys_instance *instance, void *staged) {
    (void)staged;
    ((gsys_trigger *)instance)->first_renumbered_clock = 0;
}

const gsys_module gsys_trigger_module = {.name = "trigger",
                                         .version = 2,
                                         .size = sizeof(gsys_trigger),
                                         .state_offset = offsetof(gsys_trigger, state),
                                         .state_size = sizeof(trigger_state),
                                         .visit = visit_state,
                                         .write = write_state,
                                         .prepare = prepare_state,
                                         .commit = commit_state,
                                         .abort = abort_load,
                                         .validate = GSYS_VALIDATOR(gsys_trigger_validate)};
