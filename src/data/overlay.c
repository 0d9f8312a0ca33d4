// Merging overlays. Only the objects that an overlay changes are copied. Everything else is shared with the
// parsed documents.
//
// A value's origin is the file that last set it, so a value whose origin is not the base was set by an
// earlier overlay. A removed member stays as a tombstone until all the overlays are merged, so that a later
// overlay that changes it is reported as a conflict.
#include "overlay.h"

#include "core/containers/map.h"
#include "core/fp.h"
#include "core/text.h"

enum {
    REMOVED = GSYS_JSON_MISSING, // the `type` of a tombstone
    // The `size` of a null in a use of a prefab that has already removed a member of that use. It is then no
    // error if the prefab itself has no such member.
    NULL_WAS_APPLIED = 1
};

struct gsys_removal {
    const struct gsys_removal *previous;
    gsys_json_value tombstone;
};

typedef struct merge_context {
    gsys_diagnostics *diagnostics;
    const char *const *collections;
    const gsys_json_origin *base;
    bool overrides;   // the current overlay wins its conflicts
    bool keeps_nulls; // true inside a use of a prefab, whose nulls take effect when the prefab is expanded
} merge_context;

// Whether a member is an entry or a collection, which is merged key by key. Any other value is replaced
// whole.
static bool is_merged_by_key(const merge_context *merge, const gsys_json_value *member, bool in_collection) {
    if (member->type != GSYS_JSON_OBJECT) return false;
    if (in_collection) return true;
    for (const char *const *key = merge->collections; *key; key++) {
        if (gsys_equal_ignoring_case(*key, member->key)) return true;
    }
    return false;
}

static bool values_equal(const gsys_json_value *a, const gsys_json_value *b) {
    if (a->type != b->type || a->size != b->size) return false;
    if (a->type == GSYS_JSON_NUMBER) return gsys_double_bits(a->number) == gsys_double_bits(b->number);
    if (a->type == GSYS_JSON_STRING) return memcmp(a->string, b->string, a->size) == 0;
    for (uint32_t i = 0; i < gsys_json_count(a); i++) {
        if (a->type == GSYS_JSON_OBJECT && !gsys_equal_ignoring_case(a->items[i].key, b->items[i].key))
            return false;
        if (!values_equal(&a->items[i], &b->items[i])) return false;
    }
    return true;
}

// The first part of a value that an overlay has set, or NULL.
static const gsys_json_value *first_overlaid_value(const merge_context *merge, const gsys_json_value *value) {
    if (value->origin != merge->base) return value;
    for (uint32_t i = 0; i < gsys_json_count(value); i++) {
        const gsys_json_value *part = first_overlaid_value(merge, &value->items[i]);
        if (part) return part;
    }
    return NULL;
}

// `earlier` is the part of `member` that an earlier overlay set.
static void report_conflict(const merge_context *merge, const gsys_json_value *member,
                            const gsys_json_value *earlier, const gsys_json_value *change) {
    bool was_removed = member->type == REMOVED || (merge->keeps_nulls && member->type == GSYS_JSON_NULL);
    const char *verb = change->type == GSYS_JSON_NULL ? "removes" : "sets";
    const char *earlier_verb = earlier == member ? "sets too" : "changes";
    if (was_removed) earlier_verb = "removes";
    gsys_report_key_error(merge->diagnostics, change, "conflict: %s %s \"%s\", which %s:%u:%u %s",
                          change->origin->source, verb, change->key, earlier->origin->source,
                          earlier->key_position.line, earlier->key_position.column, earlier_verb);
}

static void replace_member(const merge_context *merge, gsys_json_value *member,
                           const gsys_json_value *change) {
    if (member->type <= GSYS_JSON_NULL && change->type == GSYS_JSON_NULL) return;
    gsys_json_value changed = *change;
    bool removes = change->type == GSYS_JSON_NULL;
    if (removes && !merge->keeps_nulls) changed.type = REMOVED;
    if (removes && merge->keeps_nulls) changed.size = NULL_WAS_APPLIED;
    const gsys_json_value *earlier = merge->overrides ? NULL : first_overlaid_value(merge, member);
    if (earlier && earlier->origin != change->origin && !values_equal(member, &changed)) {
        report_conflict(merge, member, earlier, change);
    } else {
        *member = changed;
    }
}

static void report_nothing_to_remove(const merge_context *merge, const gsys_json_value *object,
                                     const gsys_json_value *change) {
    gsys_suggestion suggestion = {.typed = change->key};
    for (uint32_t i = 0; i < object->size; i++)
        gsys_diagnostics_consider(merge->diagnostics, &suggestion, object->items[i].key);
    gsys_report_key_error(merge->diagnostics, change, "there is no \"%s\" to remove%s", change->key,
                          gsys_did_you_mean(merge->diagnostics, suggestion.best));
}

static uint64_t hash_key(const gsys_json_value *member, bool in_collection) {
    return in_collection ? gsys_hash_name(member->key) : gsys_hash_ignoring_case(member->key);
}

// At an overlay's top level, "doc" and "$schema" describe the overlay itself and do not change the base.
static bool is_metadata_key(const char *key) {
    return gsys_equal_ignoring_case(key, "doc") || key[0] == '$';
}

static void merge_object(const merge_context *merge, gsys_json_value *object, const gsys_json_value *overlay,
                         bool is_collection) {
    gsys_json_value *members =
        gsys_diagnostics_alloc(merge->diagnostics, (uint64_t)object->size + overlay->size, sizeof *members);
    if (!members) return;
    gsys_map by_key = {0};
    gsys_result reserved = gsys_map_reserve_extra(merge->diagnostics->env, &by_key, object->size);
    if (!gsys_diagnostics_try(merge->diagnostics, reserved)) return;
    gsys_copy(members, object->items, object->size * sizeof *members);
    object->items = members;
    for (uint32_t i = 0; i < object->size; i++)
        gsys_map_put(&by_key, hash_key(&members[i], is_collection), i);

    merge_context nested = *merge;
    bool is_root = !overlay->key;
    nested.keeps_nulls |= !is_collection && gsys_json_member(object, "prefab");
    for (uint32_t i = 0; i < overlay->size && merge->diagnostics->stopped == GSYS_OK; i++) {
        const gsys_json_value *change = &overlay->items[i];
        if (is_root && gsys_equal_ignoring_case(change->key, "override")) continue;
        uint32_t index = gsys_map_get(&by_key, hash_key(change, is_collection));
        if (index == GSYS_NONE && change->type == GSYS_JSON_NULL && !merge->keeps_nulls) {
            if (change->size != NULL_WAS_APPLIED) report_nothing_to_remove(merge, object, change);
        } else if (index == GSYS_NONE) {
            members[object->size++] = *change;
        } else if (is_merged_by_key(merge, &members[index], is_collection) &&
                   change->type == GSYS_JSON_OBJECT) {
            merge_object(&nested, &members[index], change, !is_collection);
        } else if (!is_root || !is_metadata_key(change->key)) {
            replace_member(merge, &members[index], change);
        }
    }
    gsys_visit_free(merge->diagnostics->env, gsys_map_visit, &by_key);
}

static void record_removal(gsys_diagnostics *diagnostics, const gsys_json_value *member) {
    struct gsys_removal *removal = gsys_diagnostics_alloc(diagnostics, 1, sizeof *removal);
    if (!removal) return;
    *removal = (struct gsys_removal){diagnostics->removals, *member};
    diagnostics->removals = removal;
}

const char *gsys_overlay_removal_hint(gsys_diagnostics *diagnostics, const char *name) {
    const char *dot = strrchr(name, '.');
    const char *last_segment = dot ? dot + 1 : name;
    for (const struct gsys_removal *removal = diagnostics->removals; removal; removal = removal->previous) {
        const gsys_json_value *tombstone = &removal->tombstone;
        if (diagnostics->compared >= GSYS_DIAGNOSTICS_HINT_BUDGET) break;
        diagnostics->compared += GSYS_MIN(tombstone->key_length, GSYS_MAX_NAME) + 1;
        if (strcmp(tombstone->key, last_segment) != 0) continue;
        return gsys_diagnostics_format(diagnostics, "; %s:%u:%u removes it", tombstone->origin->key_source,
                                       tombstone->key_position.line, tombstone->key_position.column);
    }
    return NULL;
}

// Removes the tombstones, recursively. Returns the number of members that it processed.
static uint64_t drop_removed(const merge_context *merge, gsys_json_value *object, bool is_collection) {
    // Only an object that was copied by merge_object holds tombstones, so this never writes to a document.
    gsys_json_value *members = (gsys_json_value *)object->items;
    uint64_t visited = object->size;
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < object->size; i++) {
        if (members[i].type == REMOVED && is_collection) record_removal(merge->diagnostics, &members[i]);
        if (members[i].type == REMOVED) continue;
        if (is_merged_by_key(merge, &members[i], is_collection))
            visited += drop_removed(merge, &members[i], !is_collection);
        if (kept_count != i) members[kept_count] = members[i];
        kept_count++;
    }
    if (kept_count != object->size) object->size = kept_count;
    return visited;
}

static const gsys_json_value *parse_object(gsys_diagnostics *diagnostics, const gsys_json_file *file) {
    const gsys_json_value *root = gsys_diagnostics_parse(diagnostics, file);
    return root && gsys_expect_type(diagnostics, root, GSYS_JSON_OBJECT) ? root : NULL;
}

const gsys_json_value *gsys_overlay_read(gsys_diagnostics *diagnostics, const gsys_json_file *base,
                                         const gsys_json_file *overlays, uint32_t overlay_count,
                                         const char *const *collections) {
    const gsys_json_value *root = parse_object(diagnostics, base);
    if (!root || overlay_count == 0) return root;
    gsys_json_value *merged = gsys_diagnostics_alloc(diagnostics, 1, sizeof *merged);
    if (!merged) return NULL;
    *merged = *root;
    merge_context merge = {.diagnostics = diagnostics, .collections = collections, .base = root->origin};
    for (uint32_t i = 0; i < overlay_count && diagnostics->stopped == GSYS_OK; i++) {
        const gsys_json_value *overlay = parse_object(diagnostics, &overlays[i]);
        if (!overlay) continue;
        const gsys_json_value *overrides = gsys_json_member(overlay, "override");
        merge.overrides =
            overrides && gsys_expect_type(diagnostics, overrides, GSYS_JSON_BOOLEAN) && overrides->size;
        merge_object(&merge, merged, overlay, false);
    }
    drop_removed(&merge, merged, false);
    return diagnostics->stopped == GSYS_OK ? merged : NULL;
}

gsys_json_value gsys_overlay_apply(gsys_diagnostics *diagnostics, const gsys_json_value *base,
                                   const gsys_json_value *overlay, const char *const *collections,
                                   uint64_t *visited) {
    merge_context merge = {
        .diagnostics = diagnostics, .collections = collections, .base = base->origin, .overrides = true};
    gsys_json_value merged = *base;
    merge_object(&merge, &merged, overlay, false);
    *visited += drop_removed(&merge, &merged, false);
    return merged;
}
