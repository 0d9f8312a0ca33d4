// The stored form, version 2. Rules, kinds, fields, choices and clocks go by name, so that a save outlives
// changes to them. What version 1 lacks is in brackets.
//
//     u64 seed; the clocks: name, u64 time
//     the rules: name, u64 hash, their records, [u64 hash of the message, u8 stage of catching up]
//     the delays, in the order set: rule's name, u64 own name, u32 ordinal, [u64 hash of the results, u8
//         whether it shares its name], a firing
//     the agenda: clause numbers; if any, the rule's name, its u64 hash and a firing
//     the audience: keys; if any, a message
//     the inbox: messages
//     the pending events, [and those of the last update]
//
// A firing is u64 draw, u32 clock, u64 due and a message. A message is its kind's name, sender, target and
// fields, [then for each field a u64 key, and a choice's word or ""].
#include "state.h"

static void visit_state(gsys_visitor *visitor, void *data) {
    trigger_state *state = data;
    gsys_visit_value(visitor, &state->at);
    gsys_visit_array(visitor, &state->records);
    gsys_visit_array(visitor, &state->agenda);
    gsys_visit_array(visitor, &state->audience);
    gsys_visit_array(visitor, &state->inbox);
    gsys_slots_visit(visitor, &state->delay_slots);
    gsys_visit_array(visitor, &state->delays);
    gsys_map_visit(visitor, &state->delays_by_name);
    for (uint32_t i = 0; i < GSYS_TRIGGER_MAX_CLOCKS; i++) gsys_wheel_visit(visitor, &state->wheels[i]);
    gsys_visit_array(visitor, &state->events);
    gsys_visit_array(visitor, &state->pending);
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
        bool has_word = kind->parameters[i].type == GSYS_TYPE_CHOICE && message->fields[i] < GSYS_NONE &&
                        gsys_words_at(kind->parameters[i].choices, (uint32_t)message->fields[i], &word);
        gsys_write_u64(writer, keys[i]);
        gsys_write_string(writer, has_word ? word.text : "");
    }
}

static void write_firing(const gsys_trigger *trigger, const trigger_firing *firing, gsys_writer *writer) {
    gsys_write_u64(writer, firing->draw);
    gsys_write_u32(writer, firing->clock);
    gsys_write_u64(writer, firing->due);
    write_message(trigger, &firing->message, writer);
}

static void write_record(const trigger_rule *rule, const trigger_record *record, gsys_writer *writer) {
    gsys_write_string(writer, rule->name);
    const uint64_t numbers[] = {rule->hash, record->tests, record->firings, record->heard_at,
                                record->fired_at};
    gsys_write_bytes(writer, numbers, sizeof numbers);
    gsys_write_u8(writer, (uint8_t)record->outcome);
    gsys_write_u8(writer, (uint8_t)record->switched);
    uint32_t words = (rule->condition_count + 31) / 32;
    gsys_write_u8(writer, (uint8_t)words);
    gsys_write_bytes(writer, record->verdicts.words, words * sizeof(uint64_t));
    gsys_write_u64(writer, rule->clauses[0].hash);
    gsys_write_u8(writer, (uint8_t)record->catch_up);
}

static void write_work(const gsys_trigger *trigger, gsys_writer *writer) {
    const trigger_state *state = &trigger->state;
    gsys_write_array(writer, &state->agenda);
    if (state->agenda.count) {
        const trigger_rule *rule = trigger_find(trigger, state->at.firing.key);
        gsys_write_string(writer, rule->name);
        gsys_write_u64(writer, rule->hash);
        write_firing(trigger, &state->at.firing, writer);
    }
    gsys_write_array(writer, &state->audience);
    if (state->audience.count) write_message(trigger, &state->at.message, writer);
    gsys_write_u32(writer, state->inbox.count - state->at.inbox_head);
    for (uint32_t i = state->at.inbox_head; i < state->inbox.count; i++)
        write_message(trigger, &state->inbox.data[i], writer);
}

static void write_state(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_trigger *trigger = (const gsys_trigger *)instance;
    const trigger_state *state = &trigger->state;
    gsys_write_u64(writer, state->at.seed);
    gsys_write_u32(writer, trigger->clock_count);
    for (uint32_t i = 0; i < trigger->clock_count; i++) {
        gsys_write_string(writer, trigger->clocks[i]);
        gsys_write_u64(writer, state->at.times[i]);
    }
    gsys_write_u32(writer, trigger->slots.live_count);
    TRIGGER_FOR_EACH(rule, trigger) write_record(rule, &state->records.data[rule->slot], writer);
    gsys_write_u32(writer, state->delay_slots.live_count);
    for (uint32_t slot = state->at.first_delay; slot != GSYS_NONE; slot = state->delays.data[slot].after) {
        const trigger_delay *delay = &state->delays.data[slot];
        const trigger_rule *rule = trigger_find(trigger, delay->firing.key);
        trigger_delay_identity identity = gsys_trigger_identify_delay(rule, delay->clause);
        gsys_write_string(writer, rule->name);
        gsys_write_u64(writer, identity.name);
        gsys_write_u32(writer, identity.ordinal);
        gsys_write_u64(writer, identity.results);
        gsys_write_u8(writer, identity.shares_name);
        write_firing(trigger, &delay->firing, writer);
    }
    write_work(trigger, writer);
    gsys_write_events(writer, &state->pending, gsys_trigger_event, tick);
    gsys_write_events(writer, &state->events, gsys_trigger_event, tick);
}

// ---- Reading ----

// How a rule compares with the stored one of its name.
enum {
    RULE_IS_NEW, // there is none, or one that waited in vain for another message
    RULE_IS_EDITED,
    RULE_IS_UNCHANGED
};

typedef struct loader {
    gsys_trigger *trigger;
    trigger_state *state;
    gsys_reader *reader;
    uint32_t clock_count;
    uint32_t clocks[GSYS_TRIGGER_MAX_CLOCKS]; // this instance's number for each stored clock, or GSYS_NONE
    gsys_bytes rules;                         // a RULE_IS_* by slot
    gsys_map fired;                           // for gsys_trigger_mark_new
    bool has_unknown_fired;                   // `fired` is not complete
} loader;

static void read_clocks(loader *load) {
    uint32_t count = gsys_read_u32(load->reader);
    if (!gsys_read_check(load->reader, count <= GSYS_TRIGGER_MAX_CLOCKS, "clock count")) return;
    for (; load->clock_count < count; load->clock_count++) {
        const char *name = gsys_read_string(load->reader);
        uint64_t time = gsys_read_u64(load->reader);
        uint32_t *clock = &load->clocks[load->clock_count];
        *clock = GSYS_NONE;
        if (gsys_trigger_find_clock(load->trigger, name, clock) == GSYS_OK) {
            load->state->at.times[*clock] = time;
        } else {
            gsys_read_missing(load->reader, "clock", name);
        }
        if (*clock != load->clock_count && !load->trigger->first_renumbered)
            load->trigger->first_renumbered = load->clock_count;
    }
}

// This and the next two return whether what they read can still be used.
//
// Puts the stored fields in the kind's present order. A field may have been added, and reads as 0, or
// removed. With both, one may have been renamed, and its value would be lost.
static bool read_field_names(gsys_reader *reader, const trigger_kind *kind, const uint64_t *stored,
                             uint32_t count, trigger_message *message) {
    uint32_t present = kind ? kind->def.parameter_count : 0, found = 0;
    bool has_every_word = true;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t key = gsys_read_u64(reader);
        const char *word = gsys_read_string(reader);
        uint32_t field = 0;
        while (field < present && kind->field_keys[field] != key) field++;
        if (field == present) continue;
        found++;
        message->fields[field] =
            *word ? gsys_words_find(kind->def.parameters[field].choices, word) : stored[i];
        has_every_word &= !*word || message->fields[field] != GSYS_NONE;
    }
    return has_every_word && (found == count || found == present);
}

// `*name` is its kind's, or NULL if that has been reported as missing.
static bool read_message(loader *load, trigger_message *message, const char **name) {
    gsys_reader *reader = load->reader;
    *name = gsys_read_string(reader);
    *message = (trigger_message){.sender = gsys_read_u64(reader)};
    message->target = gsys_read_u64(reader);
    uint64_t stored[GSYS_TRIGGER_MAX_FIELDS];
    uint32_t count = gsys_read_u32(reader);
    if (!gsys_read_check(reader, count <= GSYS_TRIGGER_MAX_FIELDS, "field count")) return false;
    gsys_read_bytes(reader, stored, count * sizeof *stored);
    const trigger_kind *kind = gsys_trigger_find_kind(load->trigger, GSYS_TYPE_MESSAGE, *name);
    bool fits = kind && count == kind->def.parameter_count;
    if (reader->version == 1) {
        gsys_copy(message->fields, stored, count * sizeof *stored);
    } else {
        fits = read_field_names(reader, kind, stored, count, message);
    }
    if (!kind) {
        gsys_read_missing(reader, "message", *name);
        *name = NULL;
        return false;
    }
    gsys_trigger_tidy_message(kind, message);
    return fits;
}

static bool read_firing(loader *load, const char *rule_name, trigger_firing *firing) {
    firing->key = gsys_hash_name(rule_name);
    firing->draw = gsys_read_u64(load->reader);
    uint32_t clock = gsys_read_u32(load->reader);
    gsys_read_check(load->reader, clock == GSYS_NONE || clock < load->clock_count, "clock");
    firing->clock = clock < load->clock_count ? load->clocks[clock] : GSYS_NONE;
    firing->due = gsys_read_u64(load->reader);
    const char *kind;
    return read_message(load, &firing->message, &kind);
}

// `message` is 0 in version 1.
static void note_fired(loader *load, uint64_t message) {
    if (!load->trigger->missed) return;
    load->has_unknown_fired |= message == 0;
    if (gsys_read_try(load->reader, gsys_map_reserve_extra(&load->trigger->base.env, &load->fired, 1)) ==
        GSYS_OK)
        gsys_map_put(&load->fired, message, 0);
}

static void read_record(loader *load) {
    gsys_reader *reader = load->reader;
    const char *name = gsys_read_string(reader);
    uint64_t numbers[5];
    gsys_read_bytes(reader, numbers, sizeof numbers);
    trigger_record record = {numbers[1], numbers[2], numbers[3], numbers[4], .outcome = gsys_read_u8(reader)};
    record.switched = gsys_read_u8(reader);
    uint32_t words = gsys_read_u8(reader);
    bool sound = record.outcome <= GSYS_TRIGGER_REFUSED && record.switched <= TRIGGER_SWITCHED_OFF &&
                 words <= GSYS_COUNT_OF(record.verdicts.words);
    if (!gsys_read_check(reader, sound, "trigger")) return;
    gsys_read_bytes(reader, record.verdicts.words, words * sizeof(uint64_t));
    uint64_t message = reader->version == 1 ? 0 : gsys_read_u64(reader);
    record.catch_up = reader->version == 1 ? TRIGGER_UP_TO_DATE : gsys_read_u8(reader);
    if (!gsys_read_check(reader, record.catch_up <= TRIGGER_MISSED, "trigger")) return;

    const trigger_rule *rule = trigger_find(load->trigger, gsys_hash_name(name));
    if (!rule) {
        if (record.firings) note_fired(load, message);
        (load->trigger->has_definitions ? gsys_read_dropped : gsys_read_missing)(reader, "trigger", name);
        return;
    }
    bool is_edited = rule->hash != numbers[0];
    // Version 1 does not say what the message was, but one that was never heard may as well be new.
    bool has_new_message =
        message ? message != rule->clauses[0].hash : is_edited && record.outcome == GSYS_TRIGGER_UNHEARD;
    if (is_edited) record.verdicts = (trigger_verdicts){0};
    if (has_new_message) record.catch_up = TRIGGER_UP_TO_DATE;
    if (has_new_message && record.firings) note_fired(load, message);
    load->rules.data[rule->slot] = has_new_message && !record.firings ? RULE_IS_NEW
                                   : is_edited                        ? RULE_IS_EDITED
                                                                      : RULE_IS_UNCHANGED;
    load->state->records.data[rule->slot] = record;
    load->state->at.has_new_rules |= record.catch_up != TRIGGER_UP_TO_DATE;
}

static void read_records(loader *load) {
    gsys_trigger *trigger = load->trigger;
    gsys_reader *reader = load->reader;
    gsys_read_try(reader, gsys_array_resize(&trigger->base.env, &load->state->records, trigger->rules.count));
    gsys_read_try(reader, gsys_array_resize(&trigger->base.env, &load->rules, trigger->rules.count));
    for (uint32_t left = gsys_read_count(reader, 48); left && reader->result == GSYS_OK; left--)
        read_record(load);
    if (reader->result != GSYS_OK) return;
    TRIGGER_FOR_EACH(rule, trigger) {
        if (load->rules.data[rule->slot] == RULE_IS_NEW)
            gsys_trigger_mark_new(trigger, load->state, rule, load->has_unknown_fired ? NULL : &load->fired);
    }
}

// Version 1 does not say what a delay's results were. The ordinal does, if the rule is unchanged.
static uint64_t results_by_ordinal(const loader *load, const trigger_rule *rule, uint32_t ordinal) {
    if (!rule || load->rules.data[rule->slot] != RULE_IS_UNCHANGED) return 0;
    for (uint32_t i = 0; i < rule->clause_count; i++) {
        const trigger_clause *clause = &rule->clauses[i];
        if (clause->kind->def.result == gsys_trigger_start_delay && clause->ordinal == ordinal)
            return gsys_trigger_identify_delay(rule, i).results;
    }
    return 0;
}

static void read_delay(loader *load) {
    gsys_reader *reader = load->reader;
    const char *rule_name = gsys_read_string(reader);
    const trigger_rule *rule = trigger_find(load->trigger, gsys_hash_name(rule_name));
    trigger_delay_identity identity = {.name = gsys_read_u64(reader)};
    identity.ordinal = gsys_read_u32(reader);
    if (reader->version == 1) {
        identity.results = results_by_ordinal(load, rule, identity.ordinal);
    } else {
        identity.results = gsys_read_u64(reader);
        identity.shares_name = gsys_read_u8(reader) != 0;
    }
    trigger_delay delay = {.name = identity.name, .clause = GSYS_NONE};
    if (read_firing(load, rule_name, &delay.firing) && delay.firing.clock != GSYS_NONE)
        delay.clause = gsys_trigger_match_delay(rule, delay.firing.message.kind, identity);
    if (delay.clause == GSYS_NONE) {
        gsys_read_dropped(reader, "delay", rule_name);
    } else {
        gsys_read_try(reader, gsys_trigger_add_delay(&load->trigger->base.env, load->state, &delay));
    }
}

static void read_agenda(loader *load) {
    gsys_reader *reader = load->reader;
    trigger_state *state = load->state;
    gsys_read_array(reader, &load->trigger->base.env, &state->agenda);
    if (state->agenda.count == 0) return;
    const char *name = gsys_read_string(reader);
    uint64_t hash = gsys_read_u64(reader);
    bool is_whole = read_firing(load, name, &state->at.firing);
    const trigger_rule *rule = trigger_find(load->trigger, state->at.firing.key);
    if (!is_whole || !rule || rule->hash != hash) {
        state->agenda.count = 0;
        gsys_read_dropped(reader, "firing", name);
        return;
    }
    gsys_read_check(reader, rule->clauses[0].kind->number == state->at.firing.message.kind, "firing");
    for (uint32_t i = 0; i < state->agenda.count; i++) {
        uint32_t clause = state->agenda.data[i];
        gsys_read_check(reader,
                        clause < rule->clause_count && rule->clauses[clause].kind->type == GSYS_TYPE_RESULT,
                        "result");
    }
}

static bool read_waiting_message(loader *load, trigger_message *message) {
    const char *kind;
    bool fits = read_message(load, message, &kind);
    if (!fits && kind) gsys_read_dropped(load->reader, "message", kind);
    return fits;
}

static void read_messages(loader *load) {
    gsys_env *env = &load->trigger->base.env;
    trigger_state *state = load->state;
    gsys_read_array(load->reader, env, &state->audience);
    if (state->audience.count && !read_waiting_message(load, &state->at.message)) state->audience.count = 0;
    uint32_t count = gsys_read_count(load->reader, 25);
    if (gsys_read_try(load->reader, gsys_array_reserve(env, &state->inbox, count)) != GSYS_OK) return;
    for (uint32_t i = 0; i < count; i++)
        state->inbox.count += read_waiting_message(load, &state->inbox.data[state->inbox.count]);
}

static gsys_result prepare_state(gsys_instance *instance, void *staged, gsys_reader *reader) {
    loader load = {.trigger = (gsys_trigger *)instance, .state = staged, .reader = reader};
    trigger_state *state = staged;
    state->at.first_delay = state->at.last_delay = GSYS_NONE;
    state->at.seed = gsys_read_u64(reader);
    read_clocks(&load);
    read_records(&load);
    for (uint32_t left = gsys_read_count(reader, 62); left && reader->result == GSYS_OK; left--)
        read_delay(&load);
    gsys_array_free(&instance->env, &load.rules);
    gsys_visit_free(&instance->env, gsys_map_visit, &load.fired);
    read_agenda(&load);
    read_messages(&load);
    gsys_read_events(reader, &instance->env, &state->pending, gsys_trigger_event, tick);
    if (reader->version > 1)
        gsys_read_events(reader, &instance->env, &state->events, gsys_trigger_event, tick);
    return reader->result;
}

static void commit_state(gsys_instance *instance) {
    gsys_trigger *trigger = (gsys_trigger *)instance;
    const char *name = gsys_trigger_clock_name(trigger, trigger->first_renumbered);
    if (trigger->first_renumbered && name) {
        gsys_log(
            &instance->env, GSYS_LOG_WARNING,
            "from clock %u, \"%s\", the clocks have other numbers than in the save; its delays go by name",
            trigger->first_renumbered, name);
    }
    trigger->first_renumbered = 0;
}

static void abort_load(gsys_instance *instance, void *staged) {
    (void)staged;
    ((gsys_trigger *)instance)->first_renumbered = 0;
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
                                         .abort = abort_load};
