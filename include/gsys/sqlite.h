// A grid's store in one file: SQLite, with each record compressed by zstd.
//
// It is a library of its own, libgsys-sqlite, so that libgsys links neither. Each write is one transaction,
// synced to the disk. Between writes the one file is complete, and can be copied as it is; after a crash a
// "-journal" file may lie beside it, which the next opening needs. While the store is open, an empty "-lock"
// file lies there too.
#ifndef GSYS_SQLITE_H
#define GSYS_SQLITE_H

#include "grid_store.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_sqlite gsys_sqlite;

enum {
    GSYS_SQLITE_MUST_EXIST = 1 ///< Do not make a new store of a file that is absent or empty.
};

typedef struct gsys_sqlite_desc {
    uint32_t size;
    uint32_t flags; ///< GSYS_SQLITE_*.
    int32_t level;  ///< zstd's, from -100 to 22. Default: 1.
    uint32_t reserved;
    /// A write that would make the file larger fails, as on a full disk. Default: no limit.
    uint64_t max_bytes;
    const gsys_host *host; ///< Its allocator is for the handle alone: SQLite and zstd use their own.
    const char *path;      ///< In UTF-8. It has no default.
} gsys_sqlite_desc;

/// Opens a store, or makes one. It undoes a write that a crash cut off, and otherwise leaves a file that it
/// refuses as it was. Fails with GSYS_ERR_STATE for a store that is open already, in this program or another;
/// GSYS_ERR_CORRUPT for a file that is damaged or is not such a store; GSYS_ERR_VERSION for a newer
/// release's; GSYS_ERR_NOT_FOUND for one that must exist and is absent; and otherwise GSYS_ERR_IO.
GSYS_API gsys_result gsys_sqlite_create(const gsys_sqlite_desc *desc, gsys_sqlite **sqlite,
                                        gsys_error *error);

/// Fails with GSYS_ERR_STATE while a grid uses it.
GSYS_API gsys_result gsys_sqlite_destroy(gsys_sqlite *sqlite);

/// The store, for gsys_grid_desc. It may be called from a runner's thread. While another program keeps the
/// file locked, as an SQLite reader does, a batch waits two seconds in all and then fails with GSYS_ERR_IO.
GSYS_API const gsys_grid_store *gsys_sqlite_calls(const gsys_sqlite *sqlite);

#ifdef __cplusplus
}
#endif

#endif
