// The stored form, which docs/sleep.md lays out. It holds logical state alone; a load builds the caches
// again.
#include "state.h"

// Flags. The two lowest bits are an entity's policy, or an observer's own flags.
enum {
    REMOVED = 4,
    LED = 8,
    RIDES = 16,
    HELD = 32,
    ALIGHTED = 64,
    EARLY = 128
};

enum {
    LEAST_ENTITY_SIZE = 41,
    LEAST_OBSERVER_SIZE = 45,
    EVENT_SIZE = 42
};

// ---- Writing ----

static void write_settings(const sleep_state *state, gsys_writer *writer) {
    const sleep_settings *settings = &state->settings;
    gsys_write_u32(writer, settings->dimensions);
    gsys_write_f32(writer, settings->range);
    gsys_write_f32(writer, settings->leave_scale);
    gsys_write_u32(writer, settings->least_awake);
    gsys_write_u32(writer, settings->wake_cap);
    gsys_write_u32(writer, settings->band_count);
    for (uint32_t band = 0; band < settings->band_count; band++) {
        gsys_write_f32(writer, settings->bands[band].distance);
        gsys_write_u32(writer, settings->bands[band].interval);
        gsys_write_u32(writer, state->at.phases[band]);
    }
    gsys_write_u64(writer, state->at.now);
    gsys_write_u8(writer, state->at.updated);
}

static void write_position(const sleep_state *state, gsys_writer *writer, const double at[3]) {
    for (uint32_t axis = 0; axis < state->settings.dimensions; axis++) gsys_write_f64(writer, at[axis]);
}

static void write_entity(const sleep_state *state, gsys_writer *writer, uint32_t slot) {
    const sleep_entity *entity = &state->entities.data[slot];
    uint64_t held_until = sleep_held_until(state, entity);
    uint32_t hold = entity->hot == GSYS_NONE ? 0 : state->statuses.data[entity->hot].hold;
    bool led = entity->link != SLEEP_NO_LINK && !sleep_leads(state, entity), held = held_until || hold;
    gsys_write_u8(writer, (uint8_t)(entity->policy | (entity->removed ? REMOVED : 0) | (led ? LED : 0) |
                                    (entity->rides ? RIDES : 0) | (held ? HELD : 0) |
                                    (sleep_set_has(&state->alighted, slot) ? ALIGHTED : 0) |
                                    (sleep_set_has(&state->early, slot) ? EARLY : 0)));
    write_position(state, writer, sleep_position(state, entity));
    gsys_write_f32(writer, entity->ball.range);
    gsys_write_u32(writer, entity->layers);
    gsys_write_u64(writer, entity->id);
    gsys_write_u64(writer, entity->since);
    if (led) gsys_write_u32(writer, sleep_leader_of(state, entity));
    if (held) gsys_write_u64(writer, held_until);
    if (held) gsys_write_u32(writer, hold);
}

static void write_awake(const sleep_state *state, gsys_writer *writer) {
    gsys_write_u32(writer, state->awake.count);
    for (uint32_t place = 0; place < state->awake.count; place++) {
        gsys_write_u32(writer, (uint32_t)state->awake.data[place].entity);
        gsys_write_u8(writer, (uint8_t)state->awake.data[place].band);
        if (state->at.banded) {
            gsys_write_u64(writer, state->duties.data[place].next);
            gsys_write_u64(writer, state->duties.data[place].last);
            gsys_write_u32(writer, state->duties.data[place].phase);
        } else {
            gsys_write_u32(writer, state->awake.data[place].elapsed);
        }
    }
    if (state->at.banded) gsys_write_u32(writer, state->due.count);
    for (uint32_t i = 0; i < state->due.count; i++) {
        gsys_write_u32(writer, (uint32_t)state->due.data[i].entity);
        gsys_write_u32(writer, state->due.data[i].elapsed);
    }
}

static void write_observer(const sleep_state *state, gsys_writer *writer, const sleep_observer *observer) {
    const sleep_eye *eye = &observer->eye;
    gsys_write_u8(writer, (uint8_t)(eye->flags | (eye->removed ? REMOVED : 0)));
    write_position(state, writer, sleep_eye_position(state, eye));
    gsys_write_f32(writer, eye->scale);
    gsys_write_f32(writer, eye->radius);
    gsys_write_u32(writer, eye->layers);
    gsys_write_u64(writer, eye->id);
    gsys_write_u32(writer, eye->follow ? (uint32_t)eye->follow : GSYS_NONE);
    gsys_write_u32(writer, eye->seen);
    for (uint32_t i = 0; i < observer->pairs.count; i++) {
        sleep_pair pair = observer->pairs.data[i];
        if (!sleep_pair_sight(pair)) continue;
        gsys_write_u32(writer, sleep_pair_slot(pair));
        gsys_write_u8(writer, (uint8_t)sleep_sight_band(sleep_pair_sight(pair)));
    }
}

static void write_event(gsys_writer *writer, const gsys_sleep_event *event) {
    gsys_write_u8(writer, (uint8_t)event->kind);
    gsys_write_u8(writer, (uint8_t)event->flags);
    gsys_write_u64(writer, event->entity);
    gsys_write_u64(writer, event->id);
    gsys_write_u64(writer, event->observer);
    gsys_write_u64(writer, event->observer_id);
    gsys_write_u64(writer, event->ticks);
}

void gsys_sleep_write(const gsys_instance *instance, gsys_writer *writer) {
    const sleep_state *state = &((const gsys_sleep *)instance)->state;
    write_settings(state, writer);
    gsys_slots_write(&state->slots, writer);
    for (uint32_t slot = 0; slot < state->entities.count; slot++) {
        if (gsys_slots_live(&state->slots, slot)) write_entity(state, writer, slot);
    }
    write_awake(state, writer);
    gsys_slots_write(&state->observer_slots, writer);
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        if (gsys_slots_live(&state->observer_slots, slot))
            write_observer(state, writer, &state->observers.data[slot]);
    }
    gsys_write_u32(writer, state->events.count);
    for (uint32_t i = 0; i < state->events.count; i++) write_event(writer, &state->events.data[i]);
}

// ---- Reading ----

typedef struct loader {
    gsys_env *env;
    sleep_state *state;
    gsys_reader *reader;
    gsys_u32s joins; // a member's slot, then its leader's
} loader;

static gsys_result check(const loader *load, bool sound, const char *what) {
    return gsys_read_check(load->reader, sound, what) ? GSYS_OK : load->reader->result;
}

static gsys_result read_settings(const loader *load) {
    gsys_reader *reader = load->reader;
    sleep_settings settings = {0};
    settings.dimensions = gsys_read_u32(reader);
    settings.range = gsys_read_f32(reader);
    settings.leave_scale = gsys_read_f32(reader);
    settings.least_awake = gsys_read_u32(reader);
    settings.wake_cap = gsys_read_u32(reader);
    settings.band_count = gsys_read_u32(reader);
    for (uint32_t band = 0; band < GSYS_MIN(settings.band_count, GSYS_SLEEP_MAX_BANDS); band++) {
        settings.bands[band].distance = gsys_read_f32(reader);
        settings.bands[band].interval = gsys_read_u32(reader);
        load->state->at.phases[band] = gsys_read_u32(reader);
        GSYS_TRY(check(load, load->state->at.phases[band] < settings.bands[band].interval, "band"));
    }
    load->state->at.now = gsys_read_u64(reader);
    load->state->at.updated = reader->version < 2 || gsys_read_u8(reader) != 0;
    load->state->at.shuffled = true;
    return check(load, gsys_sleep_start(load->state, &settings), "settings");
}

static gsys_result read_position(const loader *load, double at[3]) {
    double stored[3] = {0};
    gsys_read_bytes(load->reader, stored, load->state->settings.dimensions * sizeof *stored);
    return check(load, sleep_read_position(3, stored, at), "position");
}

// Heats an entity that the stored state names, and has the next update judge it.
static gsys_result heat(const loader *load, uint32_t slot) {
    GSYS_TRY(check(load, gsys_slots_live(&load->state->slots, slot), "entity"));
    sleep_set_add(&load->state->touched, slot);
    return gsys_sleep_heat(load->env, load->state, slot);
}

static gsys_result read_hold(const loader *load, uint32_t slot) {
    uint64_t until = gsys_read_u64(load->reader);
    return gsys_sleep_resume_hold(load->env, load->state, slot, until, gsys_read_u32(load->reader));
}

static gsys_result read_entity(loader *load, uint32_t slot) {
    sleep_state *state = load->state;
    sleep_entity *entity = &state->entities.data[slot];
    uint8_t flags = gsys_read_u8(load->reader);
    *entity = (sleep_entity){.hot = GSYS_NONE, .link = SLEEP_NO_LINK, .policy = flags & 3u};
    entity->generation = state->slots.generations.data[slot];
    entity->removed = (flags & REMOVED) != 0;
    entity->rides = (flags & RIDES) != 0;
    GSYS_TRY(read_position(load, entity->ball.at));
    entity->ball.range = gsys_read_f32(load->reader);
    entity->layers = gsys_read_u32(load->reader);
    entity->id = gsys_read_u64(load->reader);
    entity->since = gsys_read_u64(load->reader);
    bool sound = !(flags & EARLY && state->at.updated) && entity->policy <= GSYS_SLEEP_MANUAL &&
                 (flags & LED || !entity->rides) && sleep_range_is_sound(entity->ball.range);
    GSYS_TRY(check(load, sound, "entity"));

    if (flags & LED) {
        GSYS_TRY(gsys_array_reserve_extra(load->env, &load->joins, 2));
        gsys_array_push(&load->joins, slot);
        gsys_array_push(&load->joins, gsys_read_u32(load->reader));
    }
    if (flags & ALIGHTED) sleep_set_add(&state->alighted, slot);
    if (flags & EARLY) sleep_set_add(&state->early, slot);
    if (flags & HELD) GSYS_TRY(read_hold(load, slot));
    if (entity->removed || entity->policy == GSYS_SLEEP_ALWAYS) sleep_set_add(&state->touched, slot);
    state->at.removed += entity->removed;
    if (entity->removed) return GSYS_OK;
    return gsys_sleep_file(load->env, &state->forest, sleep_balls_of(&state->entities), slot, 0);
}

static gsys_result join_groups(const loader *load) {
    sleep_state *state = load->state;
    for (uint32_t i = 0; i < load->joins.count; i += 2) {
        uint32_t slot = load->joins.data[i], leader = load->joins.data[i + 1];
        GSYS_TRY(check(load, leader != slot && gsys_slots_live(&state->slots, leader), "leader"));
        const sleep_entity *member = &state->entities.data[slot], *head = &state->entities.data[leader];
        bool sound =
            member->link == SLEEP_NO_LINK && (head->link == SLEEP_NO_LINK || sleep_leads(state, head));
        GSYS_TRY(check(load, sound && !member->removed && !head->removed, "group"));
        GSYS_TRY(gsys_array_reserve_extra(load->env, &state->links, 2));
        gsys_sleep_join(state, slot, leader, member->rides);
    }
    return GSYS_OK;
}

static gsys_result read_entities(loader *load) {
    sleep_state *state = load->state;
    GSYS_TRY(gsys_slots_read(load->env, &state->slots, load->reader));
    GSYS_TRY(check(load, state->slots.live_count <= load->reader->left / LEAST_ENTITY_SIZE, "entity count"));
    GSYS_TRY(gsys_sleep_reserve_entities(load->env, state, state->slots.generations.count));
    GSYS_TRY(gsys_array_resize(load->env, &state->entities, state->slots.generations.count));
    for (uint32_t slot = 0; slot < state->entities.count; slot++) {
        state->entities.data[slot].removed = true;
        if (gsys_slots_live(&state->slots, slot)) GSYS_TRY(read_entity(load, slot));
    }
    return join_groups(load);
}

static gsys_result read_awake_entity(const loader *load) {
    sleep_state *state = load->state;
    uint32_t slot = gsys_read_u32(load->reader), band = gsys_read_u8(load->reader);
    GSYS_TRY(heat(load, slot));
    sleep_entity *entity = &state->entities.data[slot];
    GSYS_TRY(check(load, !entity->awake && band < state->settings.band_count, "awake entity"));
    entity->awake = true;
    state->statuses.data[entity->hot].place = state->awake.count;
    gsys_sleep_turn turn = {sleep_handle_of(state, slot), entity->id, 0, band};
    if (!state->at.banded) turn.elapsed = gsys_read_u32(load->reader);
    gsys_array_push(&state->awake, turn);
    gsys_array_push(&state->awake_hots, entity->hot);
    if (!state->at.banded) return GSYS_OK;

    sleep_duty *duty = &state->duties.data[state->duties.count++];
    duty->next = gsys_read_u64(load->reader);
    duty->last = gsys_read_u64(load->reader);
    duty->phase = gsys_read_u32(load->reader);
    return check(load, duty->last <= state->at.now && duty->phase < state->settings.bands[band].interval,
                 "turn");
}

static gsys_result read_awake(const loader *load) {
    sleep_state *state = load->state;
    uint32_t count = gsys_read_count(load->reader, 9);
    GSYS_TRY(gsys_sleep_reserve_awake(load->env, state, count));
    for (uint32_t i = 0; i < count; i++) GSYS_TRY(read_awake_entity(load));

    count = state->at.banded ? gsys_read_count(load->reader, 8) : 0;
    for (uint32_t i = 0, least_place = 0; i < count; i++) {
        uint32_t slot = gsys_read_u32(load->reader);
        GSYS_TRY(check(load, gsys_slots_live(&state->slots, slot) && state->entities.data[slot].awake,
                       "due list"));
        uint32_t hot = state->entities.data[slot].hot, place = state->statuses.data[hot].place;
        GSYS_TRY(check(load, place >= least_place, "due list"));
        least_place = place + 1;
        gsys_array_push(&state->due, state->awake.data[place]);
        gsys_array_push(&state->due_hots, hot);
        state->due.data[i].elapsed = gsys_read_u32(load->reader);
    }
    return GSYS_OK;
}

static gsys_result read_seen(const loader *load, sleep_observer *observer) {
    sleep_state *state = load->state;
    uint32_t count = gsys_read_count(load->reader, 5);
    GSYS_TRY(gsys_array_reserve(load->env, &observer->pairs, count));
    for (uint32_t i = 0, least_slot = 0; i < count; i++) {
        uint32_t slot = gsys_read_u32(load->reader), band = gsys_read_u8(load->reader);
        GSYS_TRY(check(load, slot >= least_slot && band < state->settings.band_count, "sight"));
        GSYS_TRY(heat(load, slot));
        least_slot = slot + 1;
        uint32_t hot = state->entities.data[slot].hot;
        gsys_array_push(&observer->pairs, sleep_pair_of(slot, hot, sleep_sight_in(band)));
        state->statuses.data[hot].pairs++;
        state->statuses.data[hot].holders ^= (uint32_t)(observer - state->observers.data);
        sleep_covers(state, hot)[band] += !(observer->eye.flags & GSYS_SLEEP_WATCH_ONLY);
    }
    state->at.pairs += observer->eye.seen = observer->eye.sorted = count;
    return GSYS_OK;
}

static gsys_result read_observer(const loader *load, sleep_observer *observer) {
    const gsys_slots *entities = &load->state->slots;
    sleep_eye *eye = &observer->eye;
    uint8_t flags = gsys_read_u8(load->reader);
    eye->flags = flags & SLEEP_OBSERVER_FLAGS;
    eye->removed = flags & REMOVED;
    GSYS_TRY(read_position(load, eye->position));
    sleep_set_point(eye->at, eye->position);
    eye->scale = gsys_read_f32(load->reader);
    eye->radius = gsys_read_f32(load->reader);
    eye->layers = gsys_read_u32(load->reader);
    eye->id = gsys_read_u64(load->reader);
    uint32_t followed = gsys_read_u32(load->reader);
    bool sound = flags < 2 * REMOVED && sleep_reach_is_sound(eye->scale, eye->radius) &&
                 !(eye->removed && eye->layers) &&
                 (followed == GSYS_NONE || gsys_slots_live(entities, followed));
    GSYS_TRY(check(load, sound, "observer"));
    if (followed != GSYS_NONE) eye->follow = gsys_slots_handle(entities, followed);
    return read_seen(load, observer);
}

static gsys_result read_observers(const loader *load) {
    sleep_state *state = load->state;
    const gsys_slots *slots = &state->observer_slots;
    GSYS_TRY(gsys_slots_read(load->env, &state->observer_slots, load->reader));
    bool sound = slots->live_count <= load->reader->left / LEAST_OBSERVER_SIZE &&
                 slots->generations.count <= GSYS_SLEEP_MAX_OBSERVERS;
    GSYS_TRY(check(load, sound, "observer count"));
    GSYS_TRY(gsys_array_reserve_nested(load->env, &state->observers, slots->generations.count));
    state->observers.count = slots->generations.count;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        if (gsys_slots_live(slots, slot)) GSYS_TRY(read_observer(load, &state->observers.data[slot]));
    }
    return GSYS_OK;
}

static gsys_result read_events(const loader *load) {
    gsys_reader *reader = load->reader;
    GSYS_TRY(gsys_array_resize(load->env, &load->state->events, gsys_read_count(reader, EVENT_SIZE)));
    for (uint32_t i = 0; i < load->state->events.count; i++) {
        gsys_sleep_event *event = &load->state->events.data[i];
        event->kind = gsys_read_u8(reader);
        event->flags = gsys_read_u8(reader);
        event->entity = gsys_read_u64(reader);
        event->id = gsys_read_u64(reader);
        event->observer = gsys_read_u64(reader);
        event->observer_id = gsys_read_u64(reader);
        event->ticks = gsys_read_u64(reader);
        bool known = event->kind >= GSYS_SLEEP_EVENT_WOKE && event->kind <= GSYS_SLEEP_EVENT_LEFT;
        GSYS_TRY(check(load,
                       known && event->flags <= (GSYS_SLEEP_ENTITY_REMOVED | GSYS_SLEEP_OBSERVER_REMOVED),
                       "event"));
    }
    return reader->result;
}

gsys_result gsys_sleep_prepare(gsys_instance *instance, void *staged, gsys_reader *reader) {
    loader load = {.env = &instance->env, .state = staged, .reader = reader};
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = read_settings(&load);
    if (result == GSYS_OK) result = read_entities(&load);
    if (result == GSYS_OK) result = read_awake(&load);
    if (result == GSYS_OK) result = read_observers(&load);
    if (result == GSYS_OK) result = read_events(&load);
    gsys_fp_leave(mode);
    gsys_array_free(load.env, &load.joins);
    return gsys_read_try(reader, result);
}
