// Serialization for save games, in-memory copies for rollback netcode, and state hashes for detecting a
// desync. Each works on any set of instances together.
//
//   Snapshot    The serialized state of the set, as bytes to save or send. It loads on every platform and in
//               every later release.
//   Checkpoint  A fast copy of the set in memory. It restores only the instances that it was taken from.
//   Parcel      Chosen entities of one instance, serialized so that they can move to another instance.
//
// A restored instance continues exactly as the original would have. Handles stay valid, and new handles are
// issued in the same order. A handle that was issued after the save must not be used after the restore.
//
// Code is never saved, so register states, handlers and kinds under the same names before a load. A load runs
// no handler.
#ifndef GSYS_SNAPSHOT_H
#define GSYS_SNAPSHOT_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Any instance that has state. Each module has a gsys_x_instance(x) that gives this view of it.
typedef struct gsys_instance gsys_instance;

/// A part is one named instance in a set. No two parts of a set share a name or an instance. This struct
/// never grows.
typedef struct gsys_part {
    const char *name; ///< Its section's name in a snapshot. NULL loads the module's only section.
    gsys_instance *instance;
} gsys_part;

#define GSYS_MAX_PARTS 1024

// ---- Snapshots ----

/// Serializes the parts as one snapshot, with a section for each. It allocates nothing. Call it with a NULL
/// `out` to get the size. Fails with GSYS_ERR_BUSY inside a handler of one of the parts. Saving a grid that
/// has a chunk store also writes to that store, and can fail if the store does: see gsys_grid_save.
GSYS_API gsys_result gsys_snapshot_save(const gsys_part *parts, uint32_t count, void *out, uint64_t capacity,
                                        uint64_t *size);

enum {
    /// If saved state needs code that is not registered, such as a removed mod's, drop that state instead of
    /// failing.
    GSYS_LOAD_LENIENT = 1
};

typedef struct gsys_load_desc {
    uint32_t size;
    uint32_t flags;     ///< GSYS_LOAD_*.
    const char *source; ///< The file's name, for errors.
    /// Called for each thing that the load dropped, once the load has succeeded. `kind` is a word such as
    /// "state". Default: each is logged as a warning, through the first part's host.
    void (*dropped)(void *user, const char *part, const char *kind, const char *name);
    void *user;
} gsys_load_desc;

/// Loads every part from the section with its name. If any part fails, none is changed. Other sections are
/// ignored, so a host can load its blob first and use the contents to create the other instances. Fails with
/// GSYS_ERR_CORRUPT for damaged data, GSYS_ERR_VERSION for data from a newer release, GSYS_ERR_NOT_FOUND for
/// a missing section or unregistered code, and GSYS_ERR_BUSY inside a handler.
GSYS_API gsys_result gsys_snapshot_load(const gsys_part *parts, uint32_t count, const void *bytes,
                                        uint64_t size, const gsys_load_desc *desc, gsys_error *error);

/// A hash of the parts' logical state (without caches or spare capacity), in the order given. Within one
/// release, the same calls give the same hash on every platform. If two peers' hashes differ, hash each part
/// alone to find the one that has desynced.
GSYS_API uint64_t gsys_snapshot_hash(const gsys_part *parts, uint32_t count);

// ---- Parcels ----
//
// A parcel holds chosen entities of one instance in serialized form: for a player who logs out, a hand-over
// between servers, or a chunk that unloads. index, fsm, utility and sleep each have this pair of calls:
//
//     gsys_x_export(x, entities, stride, count, out, capacity, &size, &error)
//     gsys_x_import(x, bytes, size, &desc, out, capacity, &total, &error)
//
// An export changes nothing, so remove the entities yourself once the bytes are safe. An export of more than
// 32 entities allocates temporary memory, on the calling thread.
//
// An import adds all the entities or none, to any instance, and writes their new handles in the order of the
// export. With a NULL `out` it only sets `total`. If `out` is too small it fails with GSYS_ERR_CAPACITY. Its
// other errors are those of gsys_snapshot_load. Definitions are matched by name, and each timer continues
// with the time that it had left. References between entities of one parcel are kept. All other references
// are dropped ("left behind") and reported.

/// A reference that an import dropped, because its target is not in the parcel or is not defined.
typedef struct gsys_reference {
    uint32_t size;
    uint32_t item;    ///< The index in the parcel of the entity that held it.
    uint64_t id;      ///< The host's id of the target entity, or 0 if the target was a definition.
    const char *kind; ///< A word such as "leader". Each module's import function lists its words.
    const char *name; ///< The name of the target definition, or "".
} gsys_reference;

typedef struct gsys_import_desc {
    uint32_t size;
    uint32_t flags;      ///< GSYS_LOAD_*.
    const char *source;  ///< The file's name, for errors.
    const uint64_t *ids; ///< New host ids, one for each entity. Default: those that were exported.
    /// Called for each dropped reference, once the import has succeeded and `out` is filled.
    void (*left_behind)(void *user, const gsys_reference *reference);
    void *user;
} gsys_import_desc;

// ---- Blobs: the host's state ----

/// An instance that holds bytes for the host, so that they are saved, restored and hashed with the rest.
/// Use fixed-width fields, no pointers and zeroed padding.
typedef struct gsys_blob gsys_blob;

typedef struct gsys_blob_desc {
    uint32_t size;
    uint32_t reserved;
    const gsys_host *host;
} gsys_blob_desc;

GSYS_API gsys_result gsys_blob_create(const gsys_blob_desc *desc, gsys_blob **blob);
GSYS_API gsys_result gsys_blob_destroy(gsys_blob *blob);

/// Replaces the contents with a copy of `bytes`. `version` is any number that the host chooses, and is saved
/// with the bytes. Fails with GSYS_ERR_LIMIT at about 4 GiB.
GSYS_API gsys_result gsys_blob_set(gsys_blob *blob, const void *bytes, uint64_t size, uint32_t version);

/// The contents, aligned to 16 bytes and valid until the next set, load or restore. Both outputs are
/// optional.
GSYS_API const void *gsys_blob_get(const gsys_blob *blob, uint64_t *size, uint32_t *version);

GSYS_API gsys_instance *gsys_blob_instance(gsys_blob *blob);

// ---- Checkpoints ----

typedef struct gsys_checkpoint gsys_checkpoint;

typedef struct gsys_checkpoint_desc {
    uint32_t size;
    uint32_t reserved;
    const gsys_host *host;
} gsys_checkpoint_desc;

GSYS_API gsys_result gsys_checkpoint_create(const gsys_checkpoint_desc *desc, gsys_checkpoint **checkpoint);

/// A checkpoint and its instances may be destroyed in either order. For thread safety, destroying a
/// checkpoint or taking it again counts as changing the instances that it holds.
GSYS_API gsys_result gsys_checkpoint_destroy(gsys_checkpoint *checkpoint);

/// Copies the parts' state into the checkpoint, replacing its contents. It allocates only if it must grow.
/// Fails with GSYS_ERR_BUSY inside a handler.
GSYS_API gsys_result gsys_checkpoint_take(gsys_checkpoint *checkpoint, const gsys_part *parts,
                                          uint32_t count);

/// Rolls all the instances back to their state when the checkpoint was taken. If it fails, none is changed.
/// A checkpoint can be restored many times. Fails with GSYS_ERR_STATE if it was never taken, or if one of the
/// instances has since been destroyed, loaded a snapshot or changed the definitions that its state refers to.
GSYS_API gsys_result gsys_checkpoint_restore(const gsys_checkpoint *checkpoint);

/// The bytes that the checkpoint has allocated.
GSYS_API uint64_t gsys_checkpoint_memory(const gsys_checkpoint *checkpoint);

#ifdef __cplusplus
}
#endif

#endif
