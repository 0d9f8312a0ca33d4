// The stored form, version 1. Rules, kinds and clocks go by name, so that a save outlives changes to them.
//
//     u64 seed; the clocks: name, u64 time
//     the rules: name, u64 hash, their records
//     the delays, in the order set: rule's name, u64 own name, u32 ordinal, a firing
//     the agenda: clause numbers; if any, the rule's name, its u64 hash and a firing
//     the audience: keys; if any, a message
//     the inbox: messages
//     the pending events
//
// A firing is u64 draw, u32 clock, u64 due and a message. A message is its kind's name, sender, target and
// fields.
#include "state.h"

static void walk_state(gsys_walk *walk, void *data) {
    trigger_state *state = data;
    gsys_walk_value(walk, &state->at);
    gsys_walk_array(walk, &state->records);
    gsys_walk_array(walk, &state->agenda);
    gsys_walk_array(walk, &state->audience);
    gsys_walk_array(walk, &state->inbox);
    gsys_slots_walk(walk, &state->delay_slots);
    gsys_walk_array(walk, &state->delays);
    gsys_map_walk(walk, &state->delays_by_name);
    for (uint32_t i = 0; i < GSYS_TRIGGER_MAX_CLOCKS; i++) gsys_wheel_walk(walk, &state->wheels[i]);
    gsys_walk_array(walk, &state->events);
    gsys_walk_array(walk, &state->pending);
}

// ---- Writing ----

static void write_message(const gsys_trigger *trigger, const trigger_message *message, gsys_writer *writer) {
    const gsys_trigger_kind *kind = &trigger->kinds.data[message->kind]->def;
    gsys_write_string(writer, kind->name);
    gsys_write_u64(writer, message->sender);
    gsys_write_u64(writer, message->target);
    gsys_write_u32(writer, kind->parameter_count);
    gsys_write_bytes(writer, message->fields, kind->parameter_count * sizeof(uint64_t));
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
        gsys_write_string(writer, rule->name);
        gsys_write_u64(writer, delay->name);
        gsys_write_u32(writer, rule->clauses[delay->clause].ordinal);
        write_firing(trigger, &delay->firing, writer);
    }
    write_work(trigger, writer);
    gsys_write_events(writer, &state->pending, gsys_trigger_event, tick);
}

// ---- Reading ----

typedef struct loader {
    gsys_trigger *trigger;
    trigger_state *state;
    gsys_reader *reader;
    uint32_t clock_count;
    uint32_t clocks[GSYS_TRIGGER_MAX_CLOCKS]; // this instance's number for each stored clock, or GSYS_NONE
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
    }
}

// This and the next return whether what they read can still be used.
static bool read_message(loader *load, trigger_message *message) {
    gsys_reader *reader = load->reader;
    const char *name = gsys_read_string(reader);
    *message = (trigger_message){.sender = gsys_read_u64(reader)};
    message->target = gsys_read_u64(reader);
    uint32_t count = gsys_read_u32(reader);
    if (!gsys_read_check(reader, count <= GSYS_TRIGGER_MAX_FIELDS, "field count")) return false;
    gsys_read_bytes(reader, message->fields, count * sizeof(uint64_t));
    const trigger_kind *kind = gsys_trigger_find_kind(load->trigger, GSYS_TYPE_MESSAGE, name);
    if (kind) {
        gsys_trigger_tidy_message(kind, message);
    } else {
        gsys_read_missing(reader, "message", name);
    }
    return kind != NULL;
}

static bool read_firing(loader *load, const char *rule_name, trigger_firing *firing) {
    firing->key = gsys_hash_name(rule_name);
    firing->draw = gsys_read_u64(load->reader);
    uint32_t clock = gsys_read_u32(load->reader);
    gsys_read_check(load->reader, clock == GSYS_NONE || clock < load->clock_count, "clock");
    firing->clock = clock < load->clock_count ? load->clocks[clock] : GSYS_NONE;
    firing->due = gsys_read_u64(load->reader);
    return read_message(load, &firing->message);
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
    const trigger_rule *rule = trigger_find(load->trigger, gsys_hash_name(name));
    if (!rule) {
        gsys_read_dropped(reader, "trigger", name);
        return;
    }
    if (rule->hash != numbers[0]) record.verdicts = (trigger_verdicts){0};
    load->state->records.data[rule->slot] = record;
}

static void read_delay(loader *load) {
    const char *rule_name = gsys_read_string(load->reader);
    trigger_delay delay = {.name = gsys_read_u64(load->reader), .clause = GSYS_NONE};
    uint32_t ordinal = gsys_read_u32(load->reader);
    if (read_firing(load, rule_name, &delay.firing) && delay.firing.clock != GSYS_NONE) {
        const trigger_rule *rule = trigger_find(load->trigger, delay.firing.key);
        delay.clause = gsys_trigger_match_delay(rule, delay.firing.message.kind, delay.name, ordinal);
    }
    if (delay.clause == GSYS_NONE) {
        gsys_read_dropped(load->reader, "delay", rule_name);
    } else {
        gsys_read_try(load->reader, gsys_trigger_add_delay(&load->trigger->base.env, load->state, &delay));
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

static void read_messages(loader *load) {
    gsys_env *env = &load->trigger->base.env;
    trigger_state *state = load->state;
    gsys_read_array(load->reader, env, &state->audience);
    if (state->audience.count && !read_message(load, &state->at.message)) state->audience.count = 0;
    uint32_t count = gsys_read_count(load->reader, 25);
    if (gsys_read_try(load->reader, gsys_array_reserve(env, &state->inbox, count)) != GSYS_OK) return;
    for (uint32_t i = 0; i < count; i++)
        state->inbox.count += read_message(load, &state->inbox.data[state->inbox.count]);
}

static gsys_result prepare_state(gsys_instance *instance, void *staged, gsys_reader *reader) {
    loader load = {.trigger = (gsys_trigger *)instance, .state = staged, .reader = reader};
    trigger_state *state = staged;
    state->at.first_delay = state->at.last_delay = GSYS_NONE;
    state->at.seed = gsys_read_u64(reader);
    read_clocks(&load);
    GSYS_TRY(
        gsys_read_try(reader, gsys_array_resize(&instance->env, &state->records, load.trigger->rules.count)));
    for (uint32_t left = gsys_read_count(reader, 48); left && reader->result == GSYS_OK; left--)
        read_record(&load);
    for (uint32_t left = gsys_read_count(reader, 62); left && reader->result == GSYS_OK; left--)
        read_delay(&load);
    read_agenda(&load);
    read_messages(&load);
    return gsys_read_events(reader, &instance->env, &state->pending, gsys_trigger_event, tick);
}

const gsys_module gsys_trigger_module = {.name = "trigger",
                                         .version = 1,
                                         .size = sizeof(gsys_trigger),
                                         .state_offset = offsetof(gsys_trigger, state),
                                         .state_size = sizeof(trigger_state),
                                         .walk = walk_state,
                                         .write = write_state,
                                         .prepare = prepare_state};
