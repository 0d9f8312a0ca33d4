// Serialization and deserialization; docs/formats.md has the layout. A snapshot holds only the logical state,
// and a load builds the caches again.
#include "internal.h"

// The flags byte of an entity or an observer. Its two lowest bits are the entity's policy, or the observer's
// public flags.
enum {
    FLAG_REMOVED = 4, // the only one of these that an observer has
    FLAG_LED = 8,
    FLAG_RIDER = 16,
    FLAG_HELD = 32,
    FLAG_DISMOUNTED = 64,
    FLAG_EARLY_IMPORT = 128
};

// Serialized sizes in bytes, which bound the counts that a snapshot can claim.
enum {
    MIN_ENTITY_SIZE = 41,
    MIN_OBSERVER_SIZE = 45,
    MIN_AWAKE_ENTRY_SIZE = 9,
    DUE_ENTRY_SIZE = 8,
    SEEN_ENTRY_SIZE = 5,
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
        gsys_write_u32(writer, state->scalars.next_phases[band]);
    }
    gsys_write_u64(writer, state->scalars.now);
    gsys_write_u8(writer, state->scalars.has_updated);
}

static void write_position(const sleep_state *state, gsys_writer *writer, const double position[3]) {
    for (uint32_t axis = 0; axis < state->settings.dimensions; axis++) gsys_write_f64(writer, position[axis]);
}

static void write_entity(const sleep_state *state, gsys_writer *writer, uint32_t slot) {
    const sleep_entity *entity = &state->entities.data[slot];
    uint64_t held_until = sleep_held_until(state, entity);
    uint32_t pending_hold = sleep_pending_hold(state, entity);
    uint32_t flags = entity->policy;
    if (entity->is_removed) flags |= FLAG_REMOVED;
    if (sleep_is_led(state, entity)) flags |= FLAG_LED;
    if (entity->is_rider) flags |= FLAG_RIDER;
    if (held_until || pending_hold) flags |= FLAG_HELD;
    if (sleep_set_has(&state->dismounted, slot)) flags |= FLAG_DISMOUNTED;
    if (sleep_set_has(&state->early_imports, slot)) flags |= FLAG_EARLY_IMPORT;

    gsys_write_u8(writer, (uint8_t)flags);
    write_position(state, writer, sleep_entity_position(state, entity).at);
    gsys_write_f32(writer, entity->sphere.range);
    gsys_write_u32(writer, entity->layers);
    gsys_write_u64(writer, entity->id);
    gsys_write_u64(writer, entity->since);
    if (flags & FLAG_LED) gsys_write_u32(writer, sleep_leader_slot(state, entity));
    if (flags & FLAG_HELD) {
        gsys_write_u64(writer, held_until);
        gsys_write_u32(writer, pending_hold);
    }
}

static void write_awake_list(const sleep_state *state, gsys_writer *writer) {
    gsys_write_u32(writer, state->awake.count);
    for (uint32_t i = 0; i < state->awake.count; i++) {
        gsys_write_u32(writer, (uint32_t)state->awake.data[i].entity);
        gsys_write_u8(writer, (uint8_t)state->awake.data[i].band);
        if (state->scalars.has_schedules) {
            gsys_write_u64(writer, state->schedules.data[i].next_due);
            gsys_write_u64(writer, state->schedules.data[i].last_due);
            gsys_write_u32(writer, state->schedules.data[i].phase);
        } else {
            gsys_write_u32(writer, state->awake.data[i].elapsed);
        }
    }
}

static void write_due_list(const sleep_state *state, gsys_writer *writer) {
    gsys_write_u32(writer, state->due.count);
    for (uint32_t i = 0; i < state->due.count; i++) {
        gsys_write_u32(writer, (uint32_t)state->due.data[i].entity);
        gsys_write_u32(writer, state->due.data[i].elapsed);
    }
}

static void write_observer(const sleep_state *state, gsys_writer *writer, const sleep_observer *observer) {
    gsys_write_u8(writer, (uint8_t)(observer->flags | (observer->is_removed ? FLAG_REMOVED : 0)));
    write_position(state, writer, sleep_observer_position(state, observer).at);
    gsys_write_f32(writer, observer->scale);
    gsys_write_f32(writer, observer->radius);
    gsys_write_u32(writer, observer->layers);
    gsys_write_u64(writer, observer->id);
    gsys_write_u32(writer, observer->follow ? (uint32_t)observer->follow : GSYS_NONE);
    gsys_write_u32(writer, observer->seen_count);
    for (uint32_t i = 0; i < observer->pairs.count; i++) {
        uint32_t visibility = sleep_pair_visibility(observer->pairs.data[i]);
        if (!visibility) continue;
        gsys_write_u32(writer, sleep_pair_slot(observer->pairs.data[i]));
        gsys_write_u8(writer, (uint8_t)sleep_visibility_band(visibility));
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
    write_awake_list(state, writer);
    if (state->scalars.has_schedules) write_due_list(state, writer);
    gsys_slots_write(&state->observer_slots, writer);
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        if (gsys_slots_live(&state->observer_slots, slot))
            write_observer(state, writer, &state->observers.data[slot]);
    }
    gsys_write_u32(writer, state->events.count);
    for (uint32_t i = 0; i < state->events.count; i++) write_event(writer, &state->events.data[i]);
}

// ---- Reading ----

typedef struct load_context {
    gsys_env *env;
    sleep_state *state;
    gsys_reader *reader;
    gsys_u32s memberships; // two slots for each entity that is led: its own, then its leader's
} load_context;

// Fails the load unless `is_valid`. `subject` names the invalid data in the error message.
static gsys_result require_valid(const load_context *load, bool is_valid, const char *subject) {
    return gsys_read_check(load->reader, is_valid, subject) ? GSYS_OK : load->reader->result;
}

static gsys_result read_settings(const load_context *load) {
    gsys_reader *reader = load->reader;
    sleep_state *state = load->state;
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
        state->scalars.next_phases[band] = gsys_read_u32(reader);
        GSYS_TRY(
            require_valid(load, state->scalars.next_phases[band] < settings.bands[band].interval, "band"));
    }
    state->scalars.now = gsys_read_u64(reader);
    state->scalars.has_updated = reader->version < 2 || gsys_read_u8(reader) != 0;
    // These are not saved, and true is always safe.
    state->scalars.is_awake_list_reordered = state->scalars.has_new_layers = true;
    return require_valid(load, gsys_sleep_init_state(state, &settings), "settings");
}

static gsys_result read_position(const load_context *load, double position[3]) {
    double coordinates[3] = {0};
    gsys_read_bytes(load->reader, coordinates, load->state->settings.dimensions * sizeof *coordinates);
    return require_valid(load, sleep_read_position(3, coordinates, position), "position");
}

// Promotes an entity that the snapshot lists as awake or seen, and makes the next update resolve it.
static gsys_result promote_listed_entity(const load_context *load, uint32_t slot) {
    GSYS_TRY(require_valid(load, gsys_slots_live(&load->state->slots, slot), "entity"));
    sleep_set_add(&load->state->unresolved, slot);
    return gsys_sleep_promote(load->env, load->state, slot);
}

static gsys_result read_hold(const load_context *load, uint32_t slot) {
    uint64_t held_until = gsys_read_u64(load->reader);
    uint32_t pending_hold = gsys_read_u32(load->reader);
    return gsys_sleep_resume_hold(load->env, load->state, slot, held_until, pending_hold);
}

static bool are_valid_entity_flags(const sleep_state *state, uint8_t flags) {
    if ((flags & SLEEP_POLICY_MASK) > GSYS_SLEEP_MANUAL) return false;
    if (flags & FLAG_RIDER && !(flags & FLAG_LED)) return false;
    return !(flags & FLAG_EARLY_IMPORT && state->scalars.has_updated);
}

static gsys_result read_entity(load_context *load, uint32_t slot) {
    sleep_state *state = load->state;
    sleep_entity *entity = &state->entities.data[slot];
    uint8_t flags = gsys_read_u8(load->reader);
    *entity = (sleep_entity){
        .hot = GSYS_NONE,
        .generation = state->slots.generations.data[slot],
        .member = SLEEP_NO_MEMBER,
        .policy = flags & SLEEP_POLICY_MASK,
        .is_rider = (flags & FLAG_RIDER) != 0,
        .is_removed = (flags & FLAG_REMOVED) != 0,
    };
    GSYS_TRY(read_position(load, entity->sphere.centre));
    entity->sphere.range = gsys_read_f32(load->reader);
    entity->layers = gsys_read_u32(load->reader);
    entity->id = gsys_read_u64(load->reader);
    entity->since = gsys_read_u64(load->reader);
    bool is_valid = are_valid_entity_flags(state, flags) && sleep_is_valid_range(entity->sphere.range);
    GSYS_TRY(require_valid(load, is_valid, "entity"));

    if (flags & FLAG_LED) {
        GSYS_TRY(gsys_array_reserve_extra(load->env, &load->memberships, 2));
        gsys_array_push(&load->memberships, slot);
        gsys_array_push(&load->memberships, gsys_read_u32(load->reader));
    }
    if (flags & FLAG_DISMOUNTED) sleep_set_add(&state->dismounted, slot);
    if (flags & FLAG_EARLY_IMPORT) sleep_set_add(&state->early_imports, slot);
    if (flags & FLAG_HELD) GSYS_TRY(read_hold(load, slot));
    if (entity->is_removed || entity->policy == GSYS_SLEEP_ALWAYS) sleep_set_add(&state->unresolved, slot);
    state->scalars.removed_count += entity->is_removed;
    if (entity->is_removed) return GSYS_OK;
    return gsys_sleep_octrees_insert(load->env, &state->entity_octrees, sleep_spheres_of(&state->entities),
                                     slot, 0);
}

static bool can_join(const sleep_state *state, const sleep_entity *entity, const sleep_entity *leader) {
    if (entity->is_removed || leader->is_removed) return false;
    if (sleep_is_in_group(entity) || sleep_is_led(state, leader)) return false;
    return !entity->is_rider || sleep_is_same_position(entity->sphere.centre, leader->sphere.centre);
}

// A leader may have a later slot than its members, so groups are formed once all entities have been read.
static gsys_result form_groups(const load_context *load) {
    sleep_state *state = load->state;
    for (uint32_t i = 0; i < load->memberships.count; i += 2) {
        uint32_t slot = load->memberships.data[i], leader_slot = load->memberships.data[i + 1];
        GSYS_TRY(require_valid(load, leader_slot != slot && gsys_slots_live(&state->slots, leader_slot),
                               "leader"));
        const sleep_entity *entity = &state->entities.data[slot];
        GSYS_TRY(require_valid(load, can_join(state, entity, &state->entities.data[leader_slot]), "group"));
        GSYS_TRY(gsys_array_reserve_extra(load->env, &state->members, 2));
        gsys_sleep_join_group(state, slot, leader_slot, entity->is_rider);
    }
    return GSYS_OK;
}

static gsys_result read_entities(load_context *load) {
    sleep_state *state = load->state;
    GSYS_TRY(gsys_slots_read(load->env, &state->slots, load->reader));
    bool fits = state->slots.live_count <= load->reader->left / MIN_ENTITY_SIZE;
    GSYS_TRY(require_valid(load, fits, "entity count"));
    GSYS_TRY(gsys_sleep_reserve_entities(load->env, state, state->slots.generations.count));
    GSYS_TRY(gsys_array_resize(load->env, &state->entities, state->slots.generations.count));
    for (uint32_t slot = 0; slot < state->entities.count; slot++) {
        if (gsys_slots_live(&state->slots, slot)) {
            GSYS_TRY(read_entity(load, slot));
        } else {
            state->entities.data[slot] =
                (sleep_entity){.hot = GSYS_NONE, .member = SLEEP_NO_MEMBER, .is_removed = true};
        }
    }
    return form_groups(load);
}

static gsys_result read_awake_entry(const load_context *load) {
    sleep_state *state = load->state;
    uint32_t slot = gsys_read_u32(load->reader);
    uint32_t band = gsys_read_u8(load->reader);
    GSYS_TRY(promote_listed_entity(load, slot));
    sleep_entity *entity = &state->entities.data[slot];
    GSYS_TRY(require_valid(load, !entity->is_awake && band < state->settings.band_count, "awake entity"));
    entity->is_awake = true;
    sleep_status_of(state, entity)->awake_index = state->awake.count;
    gsys_sleep_turn turn = {.entity = sleep_entity_handle(state, slot), .id = entity->id, .band = band};
    if (!state->scalars.has_schedules) turn.elapsed = gsys_read_u32(load->reader);
    gsys_array_push(&state->awake, turn);
    gsys_array_push(&state->awake_hot_indices, entity->hot);
    if (!state->scalars.has_schedules) return GSYS_OK;

    sleep_schedule schedule = {0};
    schedule.next_due = gsys_read_u64(load->reader);
    schedule.last_due = gsys_read_u64(load->reader);
    schedule.phase = gsys_read_u32(load->reader);
    gsys_array_push(&state->schedules, schedule);
    bool is_valid =
        schedule.last_due <= state->scalars.now && schedule.phase < state->settings.bands[band].interval;
    return require_valid(load, is_valid, "schedule");
}

static gsys_result read_awake_list(const load_context *load) {
    uint32_t count = gsys_read_count(load->reader, MIN_AWAKE_ENTRY_SIZE);
    GSYS_TRY(gsys_sleep_reserve_extra_awake(load->env, load->state, count));
    for (uint32_t i = 0; i < count; i++) GSYS_TRY(read_awake_entry(load));
    return GSYS_OK;
}

// The due list is a subsequence of the awake list, so it fits in the capacity that was reserved with that.
static gsys_result read_due_list(const load_context *load) {
    sleep_state *state = load->state;
    uint32_t count = gsys_read_count(load->reader, DUE_ENTRY_SIZE), min_awake_index = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = gsys_read_u32(load->reader);
        bool is_awake = gsys_slots_live(&state->slots, slot) && state->entities.data[slot].is_awake;
        GSYS_TRY(require_valid(load, is_awake, "due list"));
        const sleep_entity *entity = &state->entities.data[slot];
        uint32_t awake_index = sleep_status_of(state, entity)->awake_index;
        GSYS_TRY(require_valid(load, awake_index >= min_awake_index, "due list"));
        min_awake_index = awake_index + 1;
        gsys_array_push(&state->due, state->awake.data[awake_index]);
        state->due.data[i].elapsed = gsys_read_u32(load->reader);
    }
    return GSYS_OK;
}

// The list gets only the seen pairs. The observer is in no octree, so the next update adds the others.
static gsys_result read_seen_entities(const load_context *load, sleep_observer *observer) {
    sleep_state *state = load->state;
    uint32_t count = gsys_read_count(load->reader, SEEN_ENTRY_SIZE), min_slot = 0;
    GSYS_TRY(gsys_array_reserve(load->env, &observer->pairs, count));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = gsys_read_u32(load->reader);
        uint32_t band = gsys_read_u8(load->reader);
        GSYS_TRY(require_valid(load, slot >= min_slot && band < state->settings.band_count, "seen entity"));
        GSYS_TRY(promote_listed_entity(load, slot));
        min_slot = slot + 1;
        uint32_t hot = state->entities.data[slot].hot;
        gsys_array_push(&observer->pairs, sleep_pair_of(slot, hot, sleep_seen_in_band(band)));
        state->hot_statuses.data[hot].pair_count++;
        state->hot_statuses.data[hot].listed_by |= sleep_observer_bit(state, observer);
        if (!(observer->flags & GSYS_SLEEP_WATCH_ONLY)) sleep_observer_counts(state, hot)[band]++;
    }
    observer->seen_count = observer->sorted_count = count;
    state->scalars.pair_count += count;
    return GSYS_OK;
}

static gsys_result read_observer(const load_context *load, sleep_observer *observer) {
    const gsys_slots *entity_slots = &load->state->slots;
    uint8_t flags = gsys_read_u8(load->reader);
    observer->flags = flags & SLEEP_OBSERVER_FLAGS;
    observer->is_removed = flags & FLAG_REMOVED;
    GSYS_TRY(read_position(load, observer->given_position));
    sleep_copy_position(observer->update_position, observer->given_position);
    observer->scale = gsys_read_f32(load->reader);
    observer->radius = gsys_read_f32(load->reader);
    observer->layers = gsys_read_u32(load->reader);
    observer->id = gsys_read_u64(load->reader);
    uint32_t followed_slot = gsys_read_u32(load->reader);

    bool are_flags_known = flags <= (SLEEP_OBSERVER_FLAGS | FLAG_REMOVED);
    bool are_layers_valid = !observer->is_removed || observer->layers == 0;
    bool is_follow_valid = followed_slot == GSYS_NONE || gsys_slots_live(entity_slots, followed_slot);
    GSYS_TRY(require_valid(load, are_flags_known && are_layers_valid && is_follow_valid, "observer"));
    GSYS_TRY(require_valid(load, sleep_is_valid_reach(observer->scale, observer->radius), "observer"));
    if (followed_slot != GSYS_NONE) observer->follow = gsys_slots_handle(entity_slots, followed_slot);
    return read_seen_entities(load, observer);
}

static gsys_result read_observers(const load_context *load) {
    sleep_state *state = load->state;
    gsys_slots *slots = &state->observer_slots;
    GSYS_TRY(gsys_slots_read(load->env, slots, load->reader));
    bool fits = slots->live_count <= load->reader->left / MIN_OBSERVER_SIZE &&
                slots->generations.count <= GSYS_SLEEP_MAX_OBSERVERS;
    GSYS_TRY(require_valid(load, fits, "observer count"));
    GSYS_TRY(gsys_array_reserve_nested(load->env, &state->observers, slots->generations.count));
    state->observers.count = slots->generations.count;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        if (gsys_slots_live(slots, slot)) GSYS_TRY(read_observer(load, &state->observers.data[slot]));
    }
    return GSYS_OK;
}

static gsys_result read_events(const load_context *load) {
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
        bool is_kind_known = event->kind >= GSYS_SLEEP_EVENT_WOKE && event->kind <= GSYS_SLEEP_EVENT_LEFT;
        bool are_flags_known = event->flags <= (GSYS_SLEEP_ENTITY_REMOVED | GSYS_SLEEP_OBSERVER_REMOVED);
        GSYS_TRY(require_valid(load, is_kind_known && are_flags_known, "event"));
    }
    return reader->result;
}

static gsys_result read_state(load_context *load) {
    GSYS_TRY(read_settings(load));
    GSYS_TRY(read_entities(load));
    GSYS_TRY(read_awake_list(load));
    if (load->state->scalars.has_schedules) GSYS_TRY(read_due_list(load));
    GSYS_TRY(read_observers(load));
    return read_events(load);
}

gsys_result gsys_sleep_prepare(gsys_instance *instance, void *staged, gsys_reader *reader) {
    load_context load = {.env = &instance->env, .state = staged, .reader = reader};
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = read_state(&load);
    gsys_fp_leave(mode);
    gsys_array_free(load.env, &load.memberships);
    return gsys_read_try(reader, result);
}
