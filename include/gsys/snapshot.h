// Snapshots and checkpoints: save, restore and hash any set of instances together.
//
// A snapshot is bytes to store or send. It opens on every platform and in every later release.
// A checkpoint is a plain copy in memory, for rollback. It restores only the instances that it was taken
// from.
//
// A restored instance goes on exactly as the first would have. Handles survive, and so does the order in
// which new ones are issued; those issued after the save are void. Code is never saved: register states,
// handlers and kinds under the same names before a load. A load runs no handler.
#ifndef GSYS_SNAPSHOT_H
#define GSYS_SNAPSHOT_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Any instance that has state. Each module has a gsys_x_instance(x) that gives this view of it.
typedef struct gsys_instance gsys_instance;

/// One instance in a set. No two parts of a set share a name or an instance. This struct never grows.
typedef struct gsys_part {
    const char *name; ///< What the instance is stored as. NULL loads the only section of its module.
    gsys_instance *instance;
} gsys_part;

#define GSYS_MAX_PARTS 1024

// ---- Snapshots ----

/// Writes the parts as one snapshot. It allocates nothing. Call it with a NULL `out` to learn the size.
/// Fails with GSYS_ERR_BUSY inside a handler of one of the parts. A grid with a store marks its revision
/// there, and can fail as the store does: see gsys_grid_save.
GSYS_API gsys_result gsys_snapshot_save(const gsys_part *parts, uint32_t count, void *out, uint64_t capacity,
                                        uint64_t *size);

enum {
    /// Drop what needs code that is no longer registered (a removed mod), where a load would fail.
    GSYS_LOAD_LENIENT = 1
};

typedef struct gsys_load_desc {
    uint32_t size;
    uint32_t flags;     ///< GSYS_LOAD_*.
    const char *source; ///< The file's name, for errors.
    /// Told of each thing that a load dropped, once the load has succeeded. `kind` is a word such as "state".
    /// Default: each is a warning in the log of the first part's host.
    void (*dropped)(void *user, const char *part, const char *kind, const char *name);
    void *user;
} gsys_load_desc;

/// Restores every part from the section of its name, or changes none. Other sections are ignored, so a host
/// can load its own blob first and build the rest from it. Fails with GSYS_ERR_CORRUPT for damaged bytes,
/// GSYS_ERR_VERSION for a newer release's, GSYS_ERR_NOT_FOUND for a missing section or unregistered code,
/// and GSYS_ERR_BUSY inside a handler.
GSYS_API gsys_result gsys_snapshot_load(const gsys_part *parts, uint32_t count, const void *bytes,
                                        uint64_t size, const gsys_load_desc *desc, gsys_error *error);

/// One hash of the parts' logical state, in the order given. Equal histories give equal hashes on every
/// platform, within one release. When two differ, hash each part alone to see where.
GSYS_API uint64_t gsys_snapshot_hash(const gsys_part *parts, uint32_t count);

// ---- Parcels ----
//
// A parcel is chosen entities of one instance, as bytes: for a logout, a hand-over between servers or a chunk
// that unloads. index, fsm, utility and sleep each have this pair of calls:
//
//     gsys_x_export(x, entities, stride, count, out, capacity, &size, &error)
//     gsys_x_import(x, bytes, size, &desc, out, capacity, &total, &error)
//
// An export changes nothing: remove the entities yourself once the bytes are safe. An import adds them all or
// none, to any instance, and writes their new handles in the order of the export. With a NULL `out` it only
// tells their number; with too small a one it fails with GSYS_ERR_CAPACITY. Other errors are those of
// gsys_snapshot_load. Definitions are matched by name, and waits go on with the time that they had left.
// References between entities of one parcel are kept. All others are cut, and reported.
// An export of more than 32 entities borrows memory from the allocator, on the calling thread.

/// A reference that did not come along.
typedef struct gsys_reference {
    uint32_t size;
    uint32_t item;    ///< The entity that held it, by its place in the parcel.
    uint64_t id;      ///< The host's id of the entity that it led to, or 0 if it led to a definition.
    const char *kind; ///< A word such as "leader". Each module's import lists its own.
    const char *name; ///< The definition that it led to, or "".
} gsys_reference;

typedef struct gsys_import_desc {
    uint32_t size;
    uint32_t flags;      ///< GSYS_LOAD_*.
    const char *source;  ///< The file's name, for errors.
    const uint64_t *ids; ///< New host ids, one for each entity. Default: those that were exported.
    /// Told of each reference that was cut, once the import has succeeded and `out` is filled.
    void (*left_behind)(void *user, const gsys_reference *reference);
    void *user;
} gsys_import_desc;

// ---- The host's own bytes ----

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

/// Replaces the contents with a copy of `bytes`. `version` is the host's own, and is stored beside them.
/// Fails with GSYS_ERR_LIMIT from 4 GiB.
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

/// A checkpoint and its instances may be destroyed in either order. For threads, destroying it or taking it
/// again counts as changing the instances that it holds.
GSYS_API gsys_result gsys_checkpoint_destroy(gsys_checkpoint *checkpoint);

/// Copies the parts' state over what the checkpoint held. It allocates only to grow.
/// Fails with GSYS_ERR_BUSY inside a handler.
GSYS_API gsys_result gsys_checkpoint_take(gsys_checkpoint *checkpoint, const gsys_part *parts,
                                          uint32_t count);

/// Puts all the instances back as they were when it was taken, or changes none.
/// A checkpoint can be restored many times. Fails with GSYS_ERR_STATE if it was never taken, or if one of the
/// instances has since been destroyed, loaded a snapshot or changed the definitions that its state refers to.
GSYS_API gsys_result gsys_checkpoint_restore(const gsys_checkpoint *checkpoint);

/// The bytes that the checkpoint holds from its allocator.
GSYS_API uint64_t gsys_checkpoint_memory(const gsys_checkpoint *checkpoint);

#ifdef __cplusplus
}
#endif

#endif
