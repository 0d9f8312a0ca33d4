// The index's state, and what its files share.
//
// Each tag, and each watch, owns a set of object slots (set.h). Each object knows the sets that hold it, so
// that removing it costs by those alone: up to 256 large sets have a column, and are found through a bit in
// the object's mask; all others are found through its tree of links.
//
// A mask says only where to look. Four columns, one in each layer, share a bit; and the bit stays when the
// object leaves a set, because clearing it would cost every untagging a cache miss.
//
// Which sets have columns, and the form that a set takes, never show in a result. Nor does a tag's slot,
// which is the id of its name: its handle is the name's hash, and lists of tags go by rank.
#ifndef GSYS_INDEX_STATE_H
#define GSYS_INDEX_STATE_H

#include "core/containers/names.h"
#include "core/serial/instance.h"

#include <gsys/index.h>

enum {
    INDEX_LAYERS = 4,
    INDEX_COLUMNS = INDEX_LAYERS * 64,
    INDEX_FINALISTS = 8 // that a search keeps at first
};

// A set is known by its owner: a tag's slot, or a watch's slot with this bit.
#define INDEX_WATCH_BIT 0x80000000u

// In place of a watch's slot.
#define INDEX_ENDED GSYS_INDEX_MAX_TAGS

// A bitmap if it has words, else a sorted list.
typedef struct index_set {
    gsys_u64s words;   // a bit for each slot; 64 of them for each word of the summary
    gsys_u64s summary; // a bit for each non-zero word
    gsys_u32s sorted;
    uint64_t column; // its bit in the objects' masks, or 0; only a bitmap has one
    uint64_t edited; // the state's `edits` at its last change
    uint32_t count;
    uint32_t owner;
    uint32_t layer;       // of its column
    uint32_t plain_words; // how many words tagging may change with no further test; 0 is always safe
} index_set;

// An object's links form a digital search tree: the bits of an owner, from the lowest, lead to its link. That
// needs no balancing, and is never more than 33 deep. Links count from 1, so that zeroed memory is no tree.
typedef struct index_link {
    uint32_t owner;
    uint32_t below[2]; // the first also joins the free links
} index_link;

// A tag that was carried over a load or a restore has no rank until it is next defined, given or kept in a
// query. Until then it is neither saved nor hashed, so the state is that of the snapshot or checkpoint.
typedef struct index_tag {
    gsys_tag handle;     // 0 while the slot is free
    gsys_tag old_handle; // the slot and generation that a version 1 snapshot knew it by, or 0
    uint64_t serial;     // the instance's `tags_made` when it was made; 0 if a load made it
    uint32_t family;     // the slot, plus 1, of the nearest family that covers this tag or family; 0 for none
    uint32_t watch_count;
    uint32_t is_family;
    uint32_t search_count;
    uint32_t rank;        // or GSYS_NONE
    uint32_t next_dotted; // see dotted.c
    uint32_t below[2];
    index_set members;
} index_tag;

// A query that the index keeps.
typedef struct index_terms {
    gsys_u64s tags; // all, then any, then none
    uint32_t all_count;
    uint32_t any_count;
} index_terms;

typedef struct index_departure {
    gsys_object object;
    uint64_t id;
} index_departure;

typedef struct index_watch {
    gsys_index_watch handle;     // 0 while the slot is free
    gsys_index_watch old_handle; // as a tag's
    uint32_t is_setup;           // it was added before the first update
    index_terms terms;
    index_set seen;                       // what matched at the last update, and still exists
    GSYS_ARRAY(index_departure) departed; // what was removed since; it has room for all of `seen`
    uint32_t in_step; // 0 if it is new or loaded, and may differ from its query outside the dirty words
} index_watch;

typedef struct index_finalist {
    gsys_object object;
    uint64_t id;
    uint64_t score; // a double's bits
} index_finalist;

typedef struct index_trail {
    uint32_t flags;
    uint32_t done;
    uint32_t next_slot;
    uint32_t end_slot;   // fixed at the start, so that a growing world cannot outrun the search
    uint32_t overflowed; // an accepted object has found no place among the finalists
    uint32_t most_finalists;
    uint64_t scored;
} index_trail;

typedef struct index_search {
    index_terms terms;
    index_trail trail;
    GSYS_ARRAY(index_finalist) finalists; // best first; once done, the answer alone
} index_search;

typedef struct index_state {
    uint64_t last_serial; // no tag's is higher
    uint64_t edits;       // grows with every change to a set, and every removal
    uint64_t now;

    gsys_slots objects;
    gsys_u64s ids;         // by slot
    gsys_u32s live_counts; // for each 4096 slots, so that a scan can skip those that have emptied
    gsys_u64s masks;       // by slot, as far as any column's bitmap reaches
    gsys_u32s roots;       // by slot, as far as any was needed: the top of its tree
    GSYS_ARRAY(index_link) links;
    uint32_t free_link;
    uint32_t links_in_use;
    uint32_t object_room; // how many slots `objects`, `ids`, `live_counts` and `dirty` can all take
    uint32_t reserved;    // the most objects that the host has asked room for

    uint32_t layer_count; // how many have ever been used
    uint64_t columns_in_use[INDEX_LAYERS];
    uint32_t column_owners[INDEX_LAYERS][64];

    gsys_names object_names;
    gsys_u32s object_by_name;
    gsys_map name_by_object;

    gsys_names tag_names;
    GSYS_ARRAY(index_tag) tags; // by name; it always has room for one
    gsys_u32s tag_hints;        // by some bits of a handle: the tag to try, as its offset in `tags` in bytes
    uint32_t hint_mask;
    gsys_map tag_by_old_handle;
    gsys_slots ranks;      // it has room for every tag
    gsys_u32s tag_by_rank; // as has this
    uint32_t first_dotted; // see dotted.c
    uint32_t dotted_root;

    gsys_slots watch_slots;
    GSYS_ARRAY(index_watch) watches;
    gsys_map watch_by_handle; // by old handles too; INDEX_ENDED for one of `setup_watches` that was removed
    gsys_u64s setup_watches;  // every handle that was issued before the first update
    uint64_t later_watches;   // how many were issued after it
    uint32_t has_updated;
    gsys_u64s dirty;       // a bit for each word of slots where a watched tag has changed
    uint64_t updated;      // `edits` at the last update
    uint32_t open_watches; // those that an object with no tags matches
    uint32_t has_news;     // some watch may have something to report
    GSYS_ARRAY(gsys_index_event) events;

    gsys_slots search_slots;
    GSYS_ARRAY(index_search) searches;
} index_state;

// What is written out for each member of a set.
typedef enum index_output {
    INDEX_HANDLES,
    INDEX_IDS
} index_output;

typedef struct index_roster {
    gsys_u64s values;
    uint64_t built; // the set's `edited` when it was built, plus 1; 0 if it never was
} index_roster;

struct gsys_index {
    gsys_instance base;
    index_state state;
    GSYS_ARRAY(index_roster) rosters;         // the cache behind gsys_index_members: two for each tag
    GSYS_ARRAY(gsys_index_event) next_events; // scratch for an update
    gsys_u32s dirty_words;                    // scratch for an update
    uint64_t restores;
    uint64_t tags_made;
    index_state *merged; // what the restore under way will put in place of the checkpoint's state, or NULL
};

// The tag of a handle, for all but the few whose hint another has taken. Otherwise it is any slot.
static inline index_tag *index_hinted_tag(const index_state *state, uint64_t bits) {
    uint32_t offset = state->tag_hints.data[(uint32_t)bits & state->hint_mask];
    return (index_tag *)(void *)((char *)state->tags.data + offset);
}

// Those few have a second hint, by the handle's high half.
static inline index_tag *index_second_hinted_tag(const index_state *state, gsys_tag handle) {
    return index_hinted_tag(state, handle >> 32);
}

index_tag *gsys_index_look_up_tag(const index_state *state, gsys_tag handle);

// The tag of a live handle, or NULL.
static inline index_tag *index_tag_of(const index_state *state, gsys_tag handle) {
    index_tag *tag = index_hinted_tag(state, handle);
    return GSYS_LIKELY(tag->handle == handle && handle != 0) ? tag : gsys_index_look_up_tag(state, handle);
}

// The tag of this name, or NULL.
static inline index_tag *index_tag_named(const index_state *state, const char *name) {
    uint32_t slot = gsys_names_find(&state->tag_names, name);
    return slot == GSYS_NONE ? NULL : &state->tags.data[slot];
}

static inline const char *index_name_of(const index_state *state, const index_tag *tag) {
    return gsys_names_text(&state->tag_names, tag->members.owner);
}

// The tag of this rank, or NULL.
static inline index_tag *index_tag_at_rank(const index_state *state, uint32_t rank) {
    return gsys_slots_live(&state->ranks, rank) ? &state->tags.data[state->tag_by_rank.data[rank]] : NULL;
}

// Gives a tag the lowest free rank, if it has none.
static inline void index_rank_tag(index_state *state, index_tag *tag) {
    if (GSYS_LIKELY(tag->rank != GSYS_NONE)) return;
    tag->rank = gsys_slots_add(&state->ranks);
    state->tag_by_rank.data[tag->rank] = tag->members.owner;
}

static inline index_tag *index_family_of(const index_state *state, const index_tag *tag) {
    return tag->family ? &state->tags.data[tag->family - 1] : NULL;
}

static inline index_set *index_set_of(const index_state *state, uint32_t owner) {
    if (owner & INDEX_WATCH_BIT) return &state->watches.data[owner & ~INDEX_WATCH_BIT].seen;
    return &state->tags.data[owner].members;
}

static inline void index_mark_dirty(index_state *state, uint32_t slot) {
    state->dirty.data[slot >> 12] |= (uint64_t)1 << (slot >> 6 & 63);
    state->has_news = 1;
}

// The slot that a pool with room will issue next, so that all that can fail is done before it is taken.
static inline uint32_t index_next_slot(const gsys_slots *slots) {
    if (slots->free_count == 0) return slots->generations.count;
    uint32_t block = slots->search_from;
    while (slots->free_words.data[block] == 0) block++;
    uint32_t word = block * 64 + gsys_lowest_bit(slots->free_words.data[block]);
    return word * 64 + gsys_lowest_bit(slots->free_slots.data[word]);
}

// Item `i` of the host's 64-bit values, which need not be aligned.
static inline uint64_t index_item(const uint64_t *items, uint32_t stride, uint32_t i) {
    uint64_t item;
    memcpy(&item, (const char *)items + (size_t)i * (stride ? stride : sizeof item), sizeof item);
    return item;
}

static inline bool index_items_are_sound(const uint64_t *items, uint32_t stride, uint32_t count) {
    return (items || count == 0) && (stride == 0 || stride >= sizeof *items);
}

// ---- objects.c ----

// Makes room for `total` object slots.
gsys_result gsys_index_object_room(gsys_env *env, index_state *state, uint64_t total);
gsys_result gsys_index_name_object(gsys_env *env, index_state *state, uint32_t slot, const char *name);

// Fails unless every one of the host's handles is live.
gsys_result gsys_index_check_objects(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                     uint32_t count, gsys_error *error);

// ---- tags.c ----

// Makes room for `total` tags and ranks. A state needs this once before any tag is looked up.
gsys_result gsys_index_room_for_tags(gsys_env *env, index_state *state, uint32_t total);

// Makes a tag or family that has no rank yet.
gsys_result gsys_index_add_tag(gsys_env *env, index_state *state, const char *name, uint64_t serial,
                               index_tag **added);
void gsys_index_free_rank(index_state *state, uint32_t rank);
void gsys_index_visit_tag(gsys_visitor *visitor, void *data);

// ---- dotted.c ----

// Each does nothing for a tag whose name has no dot.
void gsys_index_add_dotted(index_state *state, index_tag *tag);
void gsys_index_drop_dotted(index_state *state, const index_tag *tag);

// The link in the list that leads to the first dotted tag whose name does not come before this one.
uint32_t *gsys_index_dotted_from(index_state *state, const char *name);

// ---- tagging.c ----

// Makes sure that `more` objects, in slots up to `highest`, can be given a tag and its families.
gsys_result gsys_index_tag_room(gsys_env *env, index_state *state, index_tag *tag, uint32_t more,
                                uint32_t highest);
void gsys_index_give(index_state *state, index_tag *tag, uint32_t slot);
void gsys_index_take(index_state *state, index_tag *tag, uint32_t slot);

// ---- query.c ----

// Copies a host's query, which may be NULL, and checks its lists and tags.
gsys_result gsys_index_read_query(const index_state *state, const gsys_index_query *theirs,
                                  gsys_index_query *ours);

// Whether an object matches. A stale tag has no members.
bool gsys_index_passes(const index_state *state, gsys_object object, const gsys_index_query *query);

// Keeps a query that has been read. A failure changes nothing.
gsys_result gsys_index_keep_terms(gsys_env *env, const index_state *state, index_terms *terms,
                                  const gsys_index_query *query);

// Puts each tag's own handle in place of an old one. The tags are live.
void gsys_index_renew_terms(const index_state *state, index_terms *terms);
gsys_index_query gsys_index_terms_query(const index_terms *terms);
void gsys_index_visit_terms(gsys_visitor *visitor, void *data);

// ---- watch.c and search.c ----

// Each tells the tags of a new or loaded watch or search that it names them.
void gsys_index_start_watch(index_state *state, uint32_t slot);
void gsys_index_start_search(index_state *state, uint32_t slot);
void gsys_index_visit_watch(gsys_visitor *visitor, void *data);
void gsys_index_visit_search(gsys_visitor *visitor, void *data);

// The handle that the next watch of this query gets, if it is added before the first update.
gsys_index_watch gsys_index_setup_handle(const index_state *state, const gsys_index_query *query);

// Adds a watch of a query that has been read, under a handle that is not in use.
gsys_result gsys_index_make_watch(gsys_env *env, index_state *state, const gsys_index_query *query,
                                  gsys_index_watch handle, bool is_setup);

// ---- index.c ----

void gsys_index_visit_state(gsys_visitor *visitor, void *data);

// ---- carry.c ----

// Adds the index's own definitions to a state that has been read.
gsys_result gsys_index_carry_over_load(gsys_index *index, index_state *staged, gsys_reader *reader);

// Makes `merged`, if the index has tags that the checkpoint lacks.
gsys_result gsys_index_prepare_restore(gsys_instance *instance, const gsys_visitor *copy);
void gsys_index_free_merged(gsys_index *index);

// ---- store.c ----

void gsys_index_write(const gsys_instance *instance, gsys_writer *writer);
gsys_result gsys_index_prepare(gsys_instance *instance, void *staged, gsys_reader *reader);

#endif
