// The object index: find the few objects that matter among millions, by tag or by name.
//
// An object is a handle that carries the host's id. A tag is a named set of objects; an object has any number
// of tags, and loses them all when it is removed. Queries combine tags with all, any and none.
//
// Objects always come in slot order: by the low 32 bits of their handles. A new object takes the lowest free
// slot, so this is the order of adding until something is removed. When and how often an object was tagged
// makes no difference to it.
//
// Objects, the members of tags, watches and searches are saved state. Tags and families are definitions: they
// outlast loads and restores, and so do their handles.
#ifndef GSYS_INDEX_H
#define GSYS_INDEX_H

#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- The instance ----

typedef struct gsys_index gsys_index;

typedef struct gsys_index_desc {
    uint32_t size;
    uint32_t reserved;
    const gsys_host *host;
} gsys_index_desc;

GSYS_API gsys_result gsys_index_create(const gsys_index_desc *desc, gsys_index **index);

/// Fails with GSYS_ERR_BUSY inside a search's callback, as update, save and load do.
GSYS_API gsys_result gsys_index_destroy(gsys_index *index);

/// Makes room for `count` objects in all. Tags grow as they are used.
GSYS_API gsys_result gsys_index_reserve(gsys_index *index, uint32_t count);

/// The bytes that the index holds from its allocator.
GSYS_API uint64_t gsys_index_memory(const gsys_index *index);

// ---- Objects ----

typedef uint64_t gsys_object;

#define GSYS_INDEX_MAX_OBJECTS 0x40000000u

/// Adds an object with no tags and no name. `id` is any value, and need not be unique. O(1).
GSYS_API gsys_result gsys_index_add(gsys_index *index, uint64_t id, gsys_object *object);

/// Adds an object for each id, and writes their handles to `objects`, packed.
GSYS_API gsys_result gsys_index_add_many(gsys_index *index, const uint64_t *ids, uint32_t stride,
                                         uint32_t count, gsys_object *objects);

/// Removes an object, with its tags and its name. It costs by the object's own tags, and cannot run out of
/// memory. An encounter on this index learns of it.
GSYS_API gsys_result gsys_index_remove(gsys_index *index, gsys_object object);

/// Removes all the objects, or none if one is stale. An object may be listed twice.
GSYS_API gsys_result gsys_index_remove_many(gsys_index *index, const gsys_object *objects, uint32_t stride,
                                            uint32_t count, gsys_error *error);

/// 1 if the handle is of an object that exists, else 0.
GSYS_API uint32_t gsys_index_exists(const gsys_index *index, gsys_object object);

/// The host's id for an object; 0 for a stale handle.
GSYS_API uint64_t gsys_index_id(const gsys_index *index, gsys_object object);

/// Writes each object's id to `ids`, packed; 0 for a stale handle.
GSYS_API gsys_result gsys_index_id_many(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                        uint32_t count, uint64_t *ids);

/// Names or renames an object; NULL takes its name away. Fails with GSYS_ERR_EXISTS if another object has
/// the name. Objects and tags do not compete for names.
GSYS_API gsys_result gsys_index_set_name(gsys_index *index, gsys_object object, const char *name);

/// An object's name, or NULL. It is valid until the object is renamed or removed, or the index restored.
GSYS_API const char *gsys_index_name(const gsys_index *index, gsys_object object);

/// The object with this name. O(1). Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_index_find_object(const gsys_index *index, const char *name, gsys_object *object);

// ---- Tags ----

/// The gsys_hash_name of the tag's name, and so the same in every index, save and version of a game. It is
/// stale while no tag has that name.
typedef uint64_t gsys_tag;

/// The most tags and families together. Watches have the same limit.
#define GSYS_INDEX_MAX_TAGS 0x1000000u

/// Gives the tag with this name, and makes it if there is none. A tag costs memory by its members.
///
/// Dotted names nest. A name that ends in ".*" makes a family: "enemy.*" is held by every object that has
/// "enemy", "enemy.air", "enemy.air.drone" and so on. The index keeps it up to date, and it serves wherever
/// a tag does, but cannot be given or taken by hand. Making a family costs by the tags that it covers.
GSYS_API gsys_result gsys_index_define_tag(gsys_index *index, const char *name, gsys_tag *tag);

/// The tag or family with this name. O(1). Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_index_find_tag(const gsys_index *index, const char *name, gsys_tag *tag);

/// Takes a tag from all its members, and forgets it. Fails with GSYS_ERR_STATE while a watch or a search
/// names it.
GSYS_API gsys_result gsys_index_remove_tag(gsys_index *index, gsys_tag tag);

/// A tag's name, or NULL. It is valid until the tag is removed or the index restored.
GSYS_API const char *gsys_index_tag_name(const gsys_index *index, gsys_tag tag);

/// Lists every tag and family, in the order of defining; a new one takes the first place that a removed one
/// left. Those that a snapshot or a checkpoint lacked come last, until they are next defined or used.
GSYS_API gsys_result gsys_index_list_tags(const gsys_index *index, gsys_tag *out, uint32_t capacity,
                                          uint32_t *total);

/// Gives an object a tag; if it has it already, nothing changes. Fails with GSYS_ERR_ARGUMENT for a family.
GSYS_API gsys_result gsys_index_tag(gsys_index *index, gsys_object object, gsys_tag tag);

/// Takes a tag from an object; if it lacks it, nothing changes. It never allocates.
/// Fails with GSYS_ERR_ARGUMENT for a family.
GSYS_API gsys_result gsys_index_untag(gsys_index *index, gsys_object object, gsys_tag tag);

/// The same for all the objects, or for none if one is stale.
GSYS_API gsys_result gsys_index_tag_many(gsys_index *index, const gsys_object *objects, uint32_t stride,
                                         uint32_t count, gsys_tag tag, gsys_error *error);
GSYS_API gsys_result gsys_index_untag_many(gsys_index *index, const gsys_object *objects, uint32_t stride,
                                           uint32_t count, gsys_tag tag, gsys_error *error);

/// 1 if the object has the tag; 0 if not, or if either handle is stale.
GSYS_API uint32_t gsys_index_has(const gsys_index *index, gsys_object object, gsys_tag tag);

/// Writes a byte to `out` for each object: 1 if it has the tag, 0 if it lacks it or is stale.
GSYS_API gsys_result gsys_index_has_many(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                         uint32_t count, gsys_tag tag, uint8_t *out);

/// Lists the tags that an object was given, in the order of gsys_index_list_tags. Families are left out.
/// It costs by those tags.
GSYS_API gsys_result gsys_index_list_tags_of(const gsys_index *index, gsys_object object, gsys_tag *out,
                                             uint32_t capacity, uint32_t *total);

/// How many objects have a tag. O(1).
GSYS_API uint32_t gsys_index_member_count(const gsys_index *index, gsys_tag tag);

/// A number that changes whenever the tag gains or loses a member, and at a load or a restore; 0 for a stale
/// tag. It is for caches: it is not saved, and peers' numbers differ. O(1).
GSYS_API uint64_t gsys_index_tag_version(const gsys_index *index, gsys_tag tag);

/// A tag's members as a plain array: the fastest way to go through them every tick. The index keeps the
/// array, at 8 bytes a member, and builds it again only if the tag has changed; so this call is not `const`,
/// though any thread may read what it gives. Edits leave the array alone. It is valid until this call is next
/// made for the same tag, the tag is removed or the index is restored.
GSYS_API gsys_result gsys_index_members(gsys_index *index, gsys_tag tag, const gsys_object **objects,
                                        uint32_t *count);

/// The same for the members' ids, in an array of their own.
GSYS_API gsys_result gsys_index_member_ids(gsys_index *index, gsys_tag tag, const uint64_t **ids,
                                           uint32_t *count);

// ---- Queries ----

/// The most tags that one query can name.
#define GSYS_INDEX_MAX_TERMS 256

/// Which objects are meant. An empty list sets no condition, so a NULL query means every object.
/// A call that takes one fails with GSYS_ERR_STALE_HANDLE for a stale tag, and GSYS_ERR_LIMIT for too many.
typedef struct gsys_index_query {
    uint32_t size;
    uint32_t all_count;
    uint32_t any_count;
    uint32_t none_count;
    const gsys_tag *all;  ///< An object must have every one of these,
    const gsys_tag *any;  ///< at least one of these,
    const gsys_tag *none; ///< and none of these.
} gsys_index_query;

/// 1 if the object matches; 0 if not, or if a handle is stale.
GSYS_API uint32_t gsys_index_matches(const gsys_index *index, gsys_object object,
                                     const gsys_index_query *query);

/// How many objects match. O(1) for a NULL query, and for a single tag.
GSYS_API gsys_result gsys_index_count(const gsys_index *index, const gsys_index_query *query,
                                      uint32_t *count);

/// The first match, or 0 if there is none.
GSYS_API gsys_result gsys_index_first(const gsys_index *index, const gsys_index_query *query,
                                      gsys_object *object);

/// One match, each as likely as another, or 0 if there is none. The choice is the match at place
/// gsys_random_below(random, count); nothing is drawn if there is no match.
GSYS_API gsys_result gsys_index_pick(const gsys_index *index, const gsys_index_query *query,
                                     gsys_random *random, gsys_object *object);

/// Lists the matches, or their ids.
GSYS_API gsys_result gsys_index_list(const gsys_index *index, const gsys_index_query *query, gsys_object *out,
                                     uint32_t capacity, uint32_t *total);
GSYS_API gsys_result gsys_index_list_ids(const gsys_index *index, const gsys_index_query *query,
                                         uint64_t *out, uint32_t capacity, uint32_t *total);

// ---- Iterating while the index changes ----

/// Scratch for one loop at a time: keep it, and use it again. It is not saved. Each thread, and each of two
/// nested loops, needs its own.
typedef struct gsys_index_iterator gsys_index_iterator;

typedef struct gsys_index_iterator_desc {
    uint32_t size;
    uint32_t reserved;
    const gsys_host *host;
} gsys_index_iterator_desc;

GSYS_API gsys_result gsys_index_iterator_create(const gsys_index_iterator_desc *desc,
                                                gsys_index_iterator **iterator);
GSYS_API gsys_result gsys_index_iterator_destroy(gsys_index_iterator *iterator);

/// Starts a loop over the objects that match now. The iterator allocates only to grow. After a failure
/// the loop is empty.
GSYS_API gsys_result gsys_index_iterate(const gsys_index *index, const gsys_index_query *query,
                                        gsys_index_iterator *iterator);

/// The loop's next object, or 0 at its end. The host may change the index in any way between calls, and may
/// stop early. An object is visited once, if it matched at the start and matches when its turn comes.
/// A load or a restore ends the loop.
GSYS_API gsys_object gsys_index_next(const gsys_index *index, gsys_index_iterator *iterator);

// ---- Watches ----

typedef uint64_t gsys_index_watch;

/// Watches a query, which is copied. The objects that match already enter at the next update.
///
/// A watch that is added before the first update is a definition: a load keeps it and its handle, and it goes
/// on from where the saved game's watch of that query stood. A later one is state: a load or a restore to a
/// time before it was added makes it stale. A handle never comes to mean a watch of another query.
GSYS_API gsys_result gsys_index_add_watch(gsys_index *index, const gsys_index_query *query,
                                          gsys_index_watch *watch);

/// Ends a watch. It reports nothing more.
GSYS_API gsys_result gsys_index_remove_watch(gsys_index *index, gsys_index_watch watch);

enum {
    GSYS_INDEX_EVENT_ENTERED = 1, ///< It matches, and did not at the update before.
    GSYS_INDEX_EVENT_LEFT = 2     ///< It matched at the update before, and no longer does or was removed.
};

typedef struct gsys_index_event {
    uint32_t kind;    ///< GSYS_INDEX_EVENT_ENTERED or GSYS_INDEX_EVENT_LEFT.
    uint32_t removed; ///< 1 if the object left because it was removed.
    gsys_index_watch watch;
    gsys_object object;
    uint64_t id;
} gsys_index_event;

/// Replaces the events with what each watch has gained and lost since the last update. A change that was
/// undone in between is not reported. Only watches need this call, and it costs by what changed.
/// Fails with GSYS_ERR_TIME if `now` is before the last update's.
GSYS_API gsys_result gsys_index_update(gsys_index *index, uint64_t now);

/// The last update's gsys_index_event items, valid until the next update or load. Watches come in the order
/// of adding; a new one takes the first place that a removed one left. For each, first the objects that were
/// removed, in the order of removal; then the others that left; then those that entered.
GSYS_API gsys_result gsys_index_events(const gsys_index *index, gsys_span *events);

// ---- Searches spread over ticks ----

typedef uint64_t gsys_index_search;

enum {
    GSYS_INDEX_SEARCH_FIRST = 1 ///< Stop at the first object that is accepted, whatever its score.
};

typedef struct gsys_index_search_desc {
    uint32_t size;
    uint32_t flags;                ///< GSYS_INDEX_SEARCH_*. Default: find the highest score.
    const gsys_index_query *query; ///< Default: every object.
} gsys_index_search_desc;

/// Returns 1 to accept an object, and may set its score, which starts at 0. A NaN score refuses it. Of equal
/// scores the first wins. It may change objects and tags; adding, stepping or removing a search from it fails
/// with GSYS_ERR_BUSY.
typedef uint32_t gsys_index_score_fn(void *user, gsys_object object, uint64_t id, double *score);

typedef struct gsys_index_search_status {
    uint32_t size;
    uint32_t done;      ///< 1 once the search has ended. The rest then never changes.
    uint64_t scored;    ///< Calls of the callback, over all steps.
    gsys_object object; ///< The answer, or the best so far; 0 for none.
    uint64_t id;
    double score;
} gsys_index_search_status;

/// Starts a search. It lasts, done or not, until it is removed.
GSYS_API gsys_result gsys_index_add_search(gsys_index *index, const gsys_index_search_desc *desc,
                                           gsys_index_search *search);
GSYS_API gsys_result gsys_index_remove_search(gsys_index *index, gsys_index_search search);

/// Scores up to `budget` more matches, in slot order. `status` is optional.
///
/// The index may change, and be saved and loaded, between steps. Every object that matches throughout is
/// considered, one that comes to match meanwhile may be, and the answer matches at the moment that the search
/// ends. If the best is lost the runner-up takes its place; if the best 8 are all lost, it starts again
/// and keeps 8 times as many, so it always ends. After GSYS_ERR_MEMORY what was scored stands: step again.
GSYS_API gsys_result gsys_index_step_search(gsys_index *index, gsys_index_search search, uint32_t budget,
                                            gsys_index_score_fn *score, void *user,
                                            gsys_index_search_status *status);

/// How far a search has come.
GSYS_API gsys_result gsys_index_search_info(const gsys_index *index, gsys_index_search search,
                                            gsys_index_search_status *status);

// ---- Saving ----

/// The index alone as a snapshot. See snapshot.h.
GSYS_API gsys_result gsys_index_save(const gsys_index *index, void *out, uint64_t capacity, uint64_t *size);
GSYS_API gsys_result gsys_index_load(gsys_index *index, const void *bytes, uint64_t size, gsys_error *error);
GSYS_API uint64_t gsys_index_hash(const gsys_index *index);
GSYS_API gsys_instance *gsys_index_instance(gsys_index *index);

/// Writes objects, with their ids, names and tags, as a parcel. See snapshot.h.
GSYS_API gsys_result gsys_index_export(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                       uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                                       gsys_error *error);

/// Adds a parcel's objects. Fails with GSYS_ERR_NOT_FOUND for a tag that is not defined here, and with
/// GSYS_ERR_EXISTS for a name that another object has. A lenient import drops each, and lists it as a "tag"
/// or a "name"; `left_behind` may then define the tag and give it, or choose another name.
GSYS_API gsys_result gsys_index_import(gsys_index *index, const void *bytes, uint64_t size,
                                       const gsys_import_desc *desc, gsys_object *out, uint32_t capacity,
                                       uint32_t *total, gsys_error *error);

#ifdef __cplusplus
}
#endif

#endif
