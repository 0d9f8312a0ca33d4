// The vocabulary: defining and finding kinds of message, condition and result, and encoding a message's
// fields. Kinds are allocated from an arena, never move and are never removed.
#include "state.h"

// The types that the parameters of a message, of a condition and of a result may have.
enum {
    FIELD_TYPES = GSYS_TYPE_BIT(GSYS_TYPE_BOOLEAN) | GSYS_TYPE_BIT(GSYS_TYPE_INTEGER) |
                  GSYS_TYPE_BIT(GSYS_TYPE_NUMBER) | GSYS_TYPE_BIT(GSYS_TYPE_CHOICE) |
                  GSYS_TYPE_BIT(GSYS_TYPE_NAME) | GSYS_TYPE_BIT(GSYS_TYPE_ID),
    CONDITION_TYPES = FIELD_TYPES | GSYS_TYPE_BIT(GSYS_TYPE_TEXT) | GSYS_TYPE_BIT(GSYS_TYPE_PLACE) |
                      GSYS_TYPE_BIT(GSYS_TYPE_CONDITION),
    RESULT_TYPES = CONDITION_TYPES | GSYS_TYPE_BIT(GSYS_TYPE_MESSAGE) | GSYS_TYPE_BIT(GSYS_TYPE_RESULT)
};

const char *gsys_trigger_type_name(uint32_t type) {
    if (type == GSYS_TYPE_MESSAGE) return "message";
    return type == GSYS_TYPE_CONDITION ? "condition" : "result";
}

static uint64_t kind_key(uint32_t type, const char *name) {
    return gsys_hash_ignoring_case(name) + type;
}

const trigger_kind *gsys_trigger_find_kind(const gsys_trigger *trigger, uint32_t type, const char *name) {
    uint32_t index = gsys_map_get(&trigger->kinds_by_name, kind_key(type, name));
    if (index == GSYS_NONE) return NULL;
    const trigger_kind *kind = trigger->kinds.data[index];
    return kind->type == type && gsys_equal_ignoring_case(kind->def.name, name) ? kind : NULL;
}

// ---- Defining ----

// Checks the fields of a kind of message, and fills in its `target_field` and `field_keys`.
static gsys_result prepare_fields(trigger_kind *kind, gsys_error *error) {
    if (kind->def.parameter_count > GSYS_TRIGGER_MAX_FIELDS)
        return gsys_fail(error, GSYS_ERR_LIMIT, "a message has at most %d fields", GSYS_TRIGGER_MAX_FIELDS);
    const uint32_t sender_and_target = GSYS_PARAMETER_SENDER | GSYS_PARAMETER_TARGET;
    uint32_t used_roles = 0;
    for (uint32_t i = 0; i < kind->def.parameter_count; i++) {
        const gsys_parameter *field = &kind->def.parameters[i];
        uint32_t role = field->flags & sender_and_target;
        bool is_list = field->flags & GSYS_PARAMETER_LIST;
        bool may_be_a_name = field->type == GSYS_TYPE_ID && field->domain; // such as a tag, for many units
        if (is_list || may_be_a_name || role == sender_and_target || (role & used_roles)) {
            return gsys_fail_item(
                error, GSYS_ERR_ARGUMENT, i,
                "field \"%s\" of \"%s\": a field is one value, and a message has one sender and "
                "one target",
                field->name, kind->def.name);
        }
        used_roles |= role;
        if (role == GSYS_PARAMETER_TARGET) kind->target_field = i;
        kind->field_keys[i] = gsys_hash_ignoring_case(field->name) + field->type;
    }
    return GSYS_OK;
}

static gsys_result check_kind(const gsys_trigger *trigger, trigger_kind *kind, gsys_error *error) {
    const gsys_trigger_kind *def = &kind->def;
    bool is_condition = kind->type == GSYS_TYPE_CONDITION, is_result = kind->type == GSYS_TYPE_RESULT;
    uint32_t allowed_types = FIELD_TYPES;
    if (is_condition) allowed_types = CONDITION_TYPES;
    if (is_result) allowed_types = RESULT_TYPES;
    GSYS_TRY(gsys_signature_check(trigger_signature(kind), allowed_types, error));
    const char *type_name = gsys_trigger_type_name(kind->type);
    if (is_condition != (def->condition != NULL) || is_result != (def->result != NULL))
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "\"%s\" has the wrong callbacks for a %s", def->name,
                         type_name);
    if (gsys_map_get(&trigger->kinds_by_name, kind_key(kind->type, def->name)) != GSYS_NONE)
        return gsys_fail(error, GSYS_ERR_EXISTS, "there is already a %s \"%s\"", type_name, def->name);
    return kind->type == GSYS_TYPE_MESSAGE ? prepare_fields(kind, error) : GSYS_OK;
}

static gsys_result subscribe(gsys_trigger *trigger, trigger_kind *kind) {
    const char *topic_name = kind->def.topic ? kind->def.topic : kind->def.name;
    GSYS_TRY(gsys_bus_define_topic(trigger->bus, topic_name, &kind->topic));
    gsys_bus_subscription_desc desc = {.size = sizeof desc,
                                       .topic = kind->topic,
                                       .value = kind->index,
                                       .handler = gsys_trigger_enqueue_message,
                                       .user = trigger};
    GSYS_TRY(gsys_bus_subscribe(trigger->bus, &desc, &kind->subscriptions[0]));
    desc.handler = gsys_trigger_process_messages;
    gsys_result result = gsys_bus_subscribe(trigger->bus, &desc, &kind->subscriptions[1]);
    if (result != GSYS_OK) gsys_bus_unsubscribe(trigger->bus, kind->subscriptions[0]);
    return result;
}

static gsys_result add_kind(gsys_trigger *trigger, trigger_kind *kind) {
    gsys_env *env = &trigger->base.env;
    gsys_trigger_kind *def = &kind->def;
    GSYS_TRY(gsys_array_reserve_extra(env, &trigger->kinds, 1));
    GSYS_TRY(gsys_map_reserve_extra(env, &trigger->kinds_by_name, 1));
    GSYS_TRY(gsys_map_reserve_extra(env, &trigger->declared_domains, def->parameter_count));
    gsys_arena *arena = &trigger->vocabulary_arena;
    trigger_kind *copy = gsys_arena_alloc(env, arena, sizeof *copy);
    def->parameters = gsys_signature_copy(env, arena, trigger_signature(kind));
    if (!copy || !def->parameters || !gsys_copy_string_field(env, arena, &def->name) ||
        !gsys_copy_string_field(env, arena, &def->doc) || !gsys_copy_string_field(env, arena, &def->topic))
        return GSYS_ERR_MEMORY;
    if (kind->type == GSYS_TYPE_MESSAGE) GSYS_TRY(subscribe(trigger, kind));

    *copy = *kind;
    gsys_array_push(&trigger->kinds, copy);
    gsys_map_put(&trigger->kinds_by_name, kind_key(kind->type, def->name), kind->index);
    for (uint32_t i = 0; i < def->parameter_count; i++) {
        if (!(def->parameters[i].flags & GSYS_PARAMETER_DECLARES)) continue;
        gsys_map_put(&trigger->declared_domains, gsys_hash_name(def->parameters[i].domain), 0);
    }
    return GSYS_OK;
}

static gsys_result define_kind(gsys_trigger *trigger, uint32_t type, const gsys_trigger_kind *def,
                               gsys_bus_topic *topic, gsys_error *error) {
    if (!trigger || !def) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    trigger_kind kind = {.type = type, .index = trigger->kinds.count, .target_field = GSYS_NONE};
    GSYS_TRY(gsys_fail_plain(error, gsys_desc_read(&kind.def, sizeof kind.def, def)));
    GSYS_TRY(check_kind(trigger, &kind, error));
    GSYS_TRY(gsys_fail_plain(error, add_kind(trigger, &kind)));
    if (topic) *topic = kind.topic;
    return GSYS_OK;
}

gsys_result gsys_trigger_define_message(gsys_trigger *trigger, const gsys_trigger_kind *kind,
                                        gsys_bus_topic *topic, gsys_error *error) {
    return define_kind(trigger, GSYS_TYPE_MESSAGE, kind, topic, error);
}

gsys_result gsys_trigger_define_condition(gsys_trigger *trigger, const gsys_trigger_kind *kind,
                                          gsys_error *error) {
    return define_kind(trigger, GSYS_TYPE_CONDITION, kind, NULL, error);
}

gsys_result gsys_trigger_define_result(gsys_trigger *trigger, const gsys_trigger_kind *kind,
                                       gsys_error *error) {
    return define_kind(trigger, GSYS_TYPE_RESULT, kind, NULL, error);
}

// ---- Fields ----

// The bits of a NaN differ between machines, and -0 must equal 0. So NaNs, -0 and the infinities become 0.
static uint64_t normalize_field(uint32_t type, uint64_t field) {
    if (type == GSYS_TYPE_BOOLEAN) return field != 0;
    if (type != GSYS_TYPE_NUMBER) return field;
    bool is_zero = field << 1 == 0;
    return !is_zero && gsys_double_is_finite(gsys_double_from_bits(field)) ? field : 0;
}

uint64_t gsys_trigger_encode_field(uint32_t type, const gsys_value *value) {
    if (type == GSYS_TYPE_NAME || type == GSYS_TYPE_ID) return value->id;
    if (type == GSYS_TYPE_NUMBER) return normalize_field(type, gsys_double_bits(value->number));
    return (uint64_t)value->integer;
}

void gsys_trigger_normalize_message(const trigger_kind *kind, trigger_message *message) {
    GSYS_ASSERT(kind->type == GSYS_TYPE_MESSAGE);
    message->kind = kind->index;
    for (uint32_t i = 0; i < kind->def.parameter_count; i++) {
        message->fields[i] = normalize_field(kind->def.parameters[i].type, message->fields[i]);
    }
}
