// Saves a streamed world to disk: a chunk store (see grid_store.h) in one SQLite file, with each record
// compressed by zstd. It is a separate library, libgsys-sqlite, so that libgsys depends on neither.
//
// Each write is one transaction, and is synced to the disk. Between writes the file is complete, and can be
// copied. After a crash there may be a "-journal" file beside it, which is needed the next time that the
// store is opened. While the store is open, there is also an empty "-lock" file beside it.
#ifndef GSYS_SQLITE_H
#define GSYS_SQLITE_H

#include "grid_store.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_sqlite gsys_sqlite;

enum {
    GSYS_SQLITE_MUST_EXIST = 1 ///< Fail if the file is absent or empty, instead of creating a new store.
};

typedef struct gsys_sqlite_desc {
    uint32_t size;
    uint32_t flags; ///< GSYS_SQLITE_*.
    int32_t level;  ///< zstd's compression level, from -100 to 22. Default: 1.
    uint32_t reserved;
    /// A write that would make the file larger than this fails, as on a full disk. Default: no limit.
    uint64_t max_bytes;
    const gsys_host *host; ///< Its allocator is used only for the handle; SQLite and zstd use their own.
    const char *path;      ///< In UTF-8. It has no default.
} gsys_sqlite_desc;

/// Opens a store, or creates one. It rolls back a write that a crash interrupted. Apart from that, it never
/// changes a file that it refuses. It fails with:
///   - GSYS_ERR_STATE if the store is already open, in this program or in another;
///   - GSYS_ERR_CORRUPT if the file is damaged, or is not a gsys store;
///   - GSYS_ERR_VERSION if a newer release wrote it;
///   - GSYS_ERR_NOT_FOUND if the file is absent and GSYS_SQLITE_MUST_EXIST is set;
///   - GSYS_ERR_IO for any other problem with the file.
GSYS_API gsys_result gsys_sqlite_create(const gsys_sqlite_desc *desc, gsys_sqlite **sqlite,
                                        gsys_error *error);

/// Fails with GSYS_ERR_STATE while a grid uses it.
GSYS_API gsys_result gsys_sqlite_destroy(gsys_sqlite *sqlite);

/// Returns the value for `store` in gsys_grid_desc. The store may be called from a runner's thread. While
/// another program keeps the file locked, as an SQLite reader does, a batch waits for up to two seconds in
/// total and then fails with GSYS_ERR_IO.
GSYS_API const gsys_grid_store *gsys_sqlite_calls(const gsys_sqlite *sqlite);

#ifdef __cplusplus
}
#endif

#endif
