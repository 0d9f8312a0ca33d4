// The members of a tag, or the matches of a watch, as a dense array in slot order.
//
// An array is a cache, which is brought up to date when the host next requests it. Edits therefore leave it
// alone, and its order follows from the logical state.
//
// A large array is divided into segments, which cover equal ranges of slots. The sets that it depends on
// record their changes in the journal. If only a few segments have changed, they are scanned again, and the
// others are moved into place. Otherwise one scan rebuilds the whole array.
#include "scan.h"

enum {
    MIN_SEGMENTS = 8,
    MAX_SEGMENTS = 256,
    // A unit of work is writing one member, or intersecting this many words.
    WORDS_PER_UNIT_OF_WORK = 2,
    // Starting a segment's scan costs about half as much.
    MIN_WORK_PER_SEGMENT = 64,
    // Patching is faster than rebuilding if at most 1 in this many segments has changed,
    SEGMENTS_PER_CHANGED_SEGMENT = 4,
    // and if it has to examine at most this many changes for each segment.
    MAX_CHANGES_PER_SEGMENT = 4,
    // The size of the hashed set of slots that have changed.
    SEEN_SLOT_BITS = 2048
};

// An array that is being brought up to date, and what it lists.
typedef struct array_refresh {
    gsys_index *index;
    const index_filter *filter;
    index_output output;
    index_member_array *array;
} array_refresh;

// ---- Segments ----

static uint32_t count_segments(const index_state *state, uint32_t segment_shift) {
    return ((state->ids.count - 1) >> segment_shift) + 1;
}

// The `segment_shift` that suits the array, or 0 if rebuilding it is too quick for segments to help.
static uint32_t choose_segment_shift(const array_refresh *refresh) {
    const index_state *state = &refresh->index->state;
    uint32_t scanned_words = index_word_count(state);
    if (index_requires_a_tag(refresh->filter))
        scanned_words = (uint32_t)GSYS_MIN(index_candidate_count(refresh->filter), scanned_words);
    uint32_t work = GSYS_MAX(refresh->array->values.count, scanned_words / WORDS_PER_UNIT_OF_WORK);
    uint32_t max_segments = GSYS_MIN(work / MIN_WORK_PER_SEGMENT, MAX_SEGMENTS);
    if (max_segments < MIN_SEGMENTS) return 0;
    // `work` is at most the number of slots, so a segment is made of whole words.
    return gsys_highest_bit((state->ids.count - 1) / max_segments) + 1;
}

// Writes up to `capacity` of a segment's members, and returns how many it has.
static uint32_t list_segment(const array_refresh *refresh, uint32_t segment, uint64_t *out,
                             uint32_t capacity) {
    uint32_t segment_words = ((uint32_t)1 << refresh->array->segment_shift) / 64;
    GSYS_ASSERT(segment_words > 0);
    index_word_range range = {segment * segment_words, (segment + 1) * segment_words};
    range.end = GSYS_MIN(range.end, index_word_count(&refresh->index->state));
    index_listing listing = {refresh->filter, range, refresh->output, out, capacity, UINT32_MAX};
    return gsys_index_run_listing(refresh->index, &listing);
}

// ---- Patching ----

// Marks the segments whose members may have changed, and returns how many they are. Returns GSYS_NONE if the
// journal has lost some of the changes, or if rebuilding is faster.
//
// If a slot has had only one change, the other terms are as they were, and can show that the slot matched
// neither before nor after. Hashed bits identify the array's sets, and the slots with several changes. A
// collision only causes a needless scan.
static uint32_t find_changed_segments(const array_refresh *refresh, uint32_t segment_count,
                                      bool *is_changed) {
    const index_member_array *array = refresh->array;
    const index_filter *filter = refresh->filter;
    const index_journal *journal = refresh->index->journal;
    if (journal->count - array->journal_count > INDEX_JOURNAL_LENGTH) return GSYS_NONE;

    uint32_t max_changed = segment_count / SEGMENTS_PER_CHANGED_SEGMENT;
    // The first patch after a rebuild scans every segment, which pays only if later patches are likely.
    if (array->segment_starts.count == 0) max_changed = (max_changed + 1) / 2;

    uint64_t set_bits = index_requires_a_tag(filter) ? 0 : index_bit(INDEX_ALL_OBJECTS);
    for (uint32_t i = 0; i < filter->count; i++) set_bits |= index_bit(filter->sets[i]->id);
    uint64_t seen_slots[SEEN_SLOT_BITS / 64] = {0};
    uint32_t examined_count = 0, changed_count = 0;
    for (uint64_t i = array->journal_count; i < journal->count; i++) {
        index_change change = journal->changes[i % INDEX_JOURNAL_LENGTH];
        uint32_t segment = change.slot >> array->segment_shift;
        GSYS_ASSERT(segment < segment_count);
        if (!(set_bits & index_bit(change.set_id)) || is_changed[segment]) continue;
        if (++examined_count > segment_count * MAX_CHANGES_PER_SEGMENT) return GSYS_NONE;
        uint64_t *seen_word = &seen_slots[change.slot % SEEN_SLOT_BITS / 64];
        bool is_first_change = !(*seen_word & index_bit(change.slot));
        *seen_word |= index_bit(change.slot);
        if (is_first_change && !gsys_index_filter_allows(filter, change.slot, change.set_id)) continue;
        is_changed[segment] = true;
        if (++changed_count > max_changed) return GSYS_NONE;
    }
    return changed_count;
}

static void move_segment(uint64_t *values, uint32_t segment, const uint32_t *old_starts,
                         const uint32_t *new_starts) {
    size_t count = new_starts[segment + 1] - new_starts[segment];
    memmove(values + new_starts[segment], values + old_starts[segment], count * sizeof *values);
}

// In this order, no segment overwrites another that has yet to move.
static void move_unchanged_segments(index_member_array *array, uint32_t segment_count, const bool *is_changed,
                                    const uint32_t *new_starts) {
    const uint32_t *old_starts = array->segment_starts.data;
    for (uint32_t segment = 0; segment < segment_count; segment++) {
        if (!is_changed[segment] && new_starts[segment] < old_starts[segment])
            move_segment(array->values.data, segment, old_starts, new_starts);
    }
    for (uint32_t segment = segment_count; segment-- > 0;) {
        if (!is_changed[segment] && new_starts[segment] > old_starts[segment])
            move_segment(array->values.data, segment, old_starts, new_starts);
    }
}

static gsys_result patch_array(const array_refresh *refresh, uint32_t segment_count, bool *is_changed) {
    index_member_array *array = refresh->array;
    gsys_u32s *old_starts = &array->segment_starts;
    // A rebuild does not find the starts, and the world may have grown by a segment.
    uint32_t known_count = old_starts->count ? old_starts->count - 1 : 0;
    for (uint32_t segment = known_count; segment < segment_count; segment++) is_changed[segment] = true;

    uint32_t starts[MAX_SEGMENTS + 1], total = 0;
    for (uint32_t segment = 0; segment < segment_count; segment++) {
        starts[segment] = total;
        total += is_changed[segment] ? list_segment(refresh, segment, NULL, 0)
                                     : old_starts->data[segment + 1] - old_starts->data[segment];
    }
    starts[segment_count] = total;
    GSYS_TRY(gsys_array_reserve(&refresh->index->base.env, &array->values, total));
    GSYS_TRY(gsys_array_reserve(&refresh->index->base.env, old_starts, segment_count + 1));

    move_unchanged_segments(array, segment_count, is_changed, starts);
    for (uint32_t segment = 0; segment < segment_count; segment++) {
        uint32_t count = starts[segment + 1] - starts[segment];
        if (is_changed[segment] && count)
            list_segment(refresh, segment, array->values.data + starts[segment], count);
    }
    array->values.count = total;
    old_starts->count = segment_count + 1;
    memcpy(old_starts->data, starts, old_starts->count * sizeof *starts);
    return GSYS_OK;
}

// ---- Rebuilding ----

static gsys_result start_journaling(gsys_index *index, const index_filter *filter) {
    if (!index->journal) index->journal = gsys_alloc_zeroed(&index->base.env, sizeof *index->journal);
    if (!index->journal) return GSYS_ERR_MEMORY;
    index->state.journal = index->journal;
    for (uint32_t i = 0; i < filter->count; i++)
        index_set_of(&index->state, filter->sets[i]->id)->observers |= INDEX_OBSERVER_JOURNAL;
    return GSYS_OK;
}

static gsys_result rebuild_array(const array_refresh *refresh) {
    gsys_index *index = refresh->index;
    index_member_array *array = refresh->array;
    array->segment_starts.count = 0;
    GSYS_TRY(gsys_index_collect(&index->base.env, index, refresh->filter, refresh->output, &array->values));
    array->segment_shift = choose_segment_shift(refresh);
    if (!array->segment_shift) return GSYS_OK;
    uint32_t segment_count = count_segments(&index->state, array->segment_shift);
    GSYS_TRY(gsys_array_reserve(&index->base.env, &array->segment_starts, segment_count + 1));
    return start_journaling(index, refresh->filter);
}

// ---- Requesting an array ----

static gsys_result patch_or_rebuild(const array_refresh *refresh) {
    const index_state *state = &refresh->index->state;
    const index_member_array *array = refresh->array;
    bool has_suitable_segments =
        array->version && array->segment_shift && array->segment_shift == choose_segment_shift(refresh);
    if (!has_suitable_segments) return rebuild_array(refresh);
    uint32_t segment_count = count_segments(state, array->segment_shift);
    bool is_changed[MAX_SEGMENTS] = {0};
    uint32_t changed_count = find_changed_segments(refresh, segment_count, is_changed);
    if (changed_count == GSYS_NONE) return rebuild_array(refresh);
    return changed_count == 0 ? GSYS_OK : patch_array(refresh, segment_count, is_changed);
}

static gsys_result refresh_array(const array_refresh *refresh) {
    gsys_index *index = refresh->index;
    index_member_array *array = refresh->array;
    if (array->version <= index_filter_last_edit(refresh->filter, &index->state)) {
        gsys_zone_begin(&index->base.env, "index.members");
        gsys_result result = patch_or_rebuild(refresh);
        gsys_zone_end(&index->base.env);
        array->version = result == GSYS_OK ? index->state.edit_count + 1 : 0;
        GSYS_TRY(result);
    }
    if (array->segment_shift) array->journal_count = index->journal->count;
    return GSYS_OK;
}

// Gets an up-to-date array of the tag or the watch in `slot`.
static gsys_result get_array(gsys_index *index, index_member_arrays *arrays, uint32_t slot,
                             const index_filter *filter, index_output output, gsys_u64s *values) {
    uint32_t array_index = slot * INDEX_OUTPUT_KINDS + output;
    if (array_index >= arrays->count) GSYS_TRY(gsys_array_resize(&index->base.env, arrays, array_index + 1));
    array_refresh refresh = {index, filter, output, &arrays->data[array_index]};
    GSYS_TRY(refresh_array(&refresh));
    *values = refresh.array->values;
    return GSYS_OK;
}

static gsys_result get_tag_array(gsys_index *index, gsys_tag tag, index_output output,
                                 const uint64_t **values, uint32_t *count) {
    if (!index || !values || !count) return GSYS_ERR_ARGUMENT;
    const index_tag *found = index_tag_of(&index->state, tag);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    index_filter filter;
    index_filter_from_set(&filter, &found->members);
    gsys_u64s array;
    GSYS_TRY(get_array(index, &index->tag_arrays, index_tag_slot(found), &filter, output, &array));
    *values = array.data;
    *count = array.count;
    return GSYS_OK;
}

gsys_result gsys_index_members(gsys_index *index, gsys_tag tag, const gsys_object **objects,
                               uint32_t *count) {
    return get_tag_array(index, tag, INDEX_OUTPUT_HANDLES, objects, count);
}

gsys_result gsys_index_member_ids(gsys_index *index, gsys_tag tag, const uint64_t **ids, uint32_t *count) {
    return get_tag_array(index, tag, INDEX_OUTPUT_IDS, ids, count);
}

gsys_result gsys_index_watch_matches(gsys_index *index, gsys_index_watch watch, const gsys_object **objects,
                                     const uint64_t **ids, uint32_t *count) {
    if (!index || (!objects && !ids) || !count) return GSYS_ERR_ARGUMENT;
    uint32_t slot = gsys_map_get(&index->state.watch_by_handle, watch);
    if (slot >= INDEX_REMOVED_WATCH) return GSYS_ERR_STALE_HANDLE;
    index_filter filter;
    gsys_index_filter_from_terms(&filter, &index->state, &index->state.watches.data[slot].terms);
    gsys_u64s object_array = {0}, id_array = {0};
    if (objects)
        GSYS_TRY(get_array(index, &index->watch_arrays, slot, &filter, INDEX_OUTPUT_HANDLES, &object_array));
    if (ids) GSYS_TRY(get_array(index, &index->watch_arrays, slot, &filter, INDEX_OUTPUT_IDS, &id_array));
    if (objects) *objects = object_array.data;
    if (ids) *ids = id_array.data;
    *count = objects ? object_array.count : id_array.count;
    return GSYS_OK;
}

// ---- Discarding ----

void gsys_index_free_member_arrays(gsys_env *env, index_member_arrays *arrays, uint32_t slot) {
    uint32_t first = slot * INDEX_OUTPUT_KINDS;
    for (uint32_t i = first; i < first + INDEX_OUTPUT_KINDS && i < arrays->count; i++) {
        gsys_array_free(env, &arrays->data[i].values);
        gsys_array_free(env, &arrays->data[i].segment_starts);
        arrays->data[i].version = 0;
    }
}

void gsys_index_free_all_member_arrays(gsys_env *env, index_member_arrays *arrays) {
    for (uint32_t slot = 0; slot * INDEX_OUTPUT_KINDS < arrays->count; slot++)
        gsys_index_free_member_arrays(env, arrays, slot);
    gsys_array_free(env, arrays);
}

void gsys_index_invalidate_member_arrays(index_member_arrays *arrays) {
    for (uint32_t i = 0; i < arrays->count; i++) arrays->data[i].version = 0;
}
