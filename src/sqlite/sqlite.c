// A grid's store on SQLite: one table from keys to zstd frames. It uses libgsys through its public symbols
// alone.
//
// SQLite reads some damage as rows that are absent. The grid knows which records must exist, all but the
// head; so the head's row is made with the table, holding a placeholder, and its absence is damage too. The
// rollback journal is used, and not the write-ahead log, so that a commit leaves everything in the one file.
#include "grid/store/users.h"
#include "lock.h"

#include <gsys/sqlite.h>

#include <sqlite3.h>
#include <zstd.h>

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#define FORMAT 1
#define APPLICATION_ID 1735620979 // "gsys"
#define PAGE_SIZE 16384
#define EMPTY_PAGES 3 // the schema, the map of pages that lets the file shrink, and the table
#define BUSY_WAIT_MS 2000
#define BUSY_PAUSE_MS 10
#define NO_HEAD_YET "this store has never been written to"

struct gsys_sqlite {
    gsys_grid_store calls;
    uint32_t grid_count;
    gsys_allocator allocator;
    char *path;
    char *lock_path; // NULL unless the lock is held
    intptr_t lock;
    sqlite3 *db;
    int waited_ms; // for other programs, since a write began or a read succeeded
    sqlite3_stmt *select, *insert, *delete;
    int64_t data_version; // when the head was last read; another connection's commit changes it
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    int level;
    void *frame;
    size_t frame_capacity;
};

// ---- Errors ----

static gsys_result fail(gsys_error *error, gsys_result result, const char *path, const char *message) {
    if (!error) return result;
    *error = (gsys_error){.result = result, .item = GSYS_NONE};
    // The end of a long path says more than its start.
    size_t length = path ? strlen(path) : 0,
           skipped = length < sizeof error->source ? 0 : length + 1 - sizeof error->source;
    while (skipped && (path[skipped] & 0xC0) == 0x80) skipped++;
    if (path) memcpy(error->source, path + skipped, length - skipped);
    // SQLite's messages may quote a damaged file.
    for (size_t i = 0; message[i] && i + 1 < sizeof error->message; i++) {
        error->message[i] = (char)(message[i] >= ' ' && message[i] <= '~' ? message[i] : '?');
    }
    return result;
}

// Passes on the connection's last failure. The statements are fixed, so one that does not fit the schema is
// damage.
static gsys_result check(const gsys_sqlite *sqlite, int code, gsys_error *error) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return GSYS_OK;
    if (code == SQLITE_BUSY)
        return fail(error, GSYS_ERR_IO, sqlite->path, "another program is keeping the file locked");
    bool is_damage =
        code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR || code == SQLITE_CONSTRAINT;
    gsys_result result = is_damage ? GSYS_ERR_CORRUPT : code == SQLITE_NOMEM ? GSYS_ERR_MEMORY : GSYS_ERR_IO;
    return fail(error, result, sqlite->path,
                sqlite3_errcode(sqlite->db) == code ? sqlite3_errmsg(sqlite->db) : sqlite3_errstr(code));
}

static gsys_result run(const gsys_sqlite *sqlite, const char *sql, gsys_error *error) {
    return check(sqlite, sqlite3_exec(sqlite->db, sql, NULL, NULL, NULL), error);
}

static gsys_result ask(const gsys_sqlite *sqlite, const char *sql, int64_t *answer, gsys_error *error) {
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(sqlite->db, sql, -1, &statement, NULL);
    if (code == SQLITE_OK) code = sqlite3_step(statement);
    *answer = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : -1;
    gsys_result result = check(sqlite, code, error);
    sqlite3_finalize(statement);
    return result;
}

// SQLite's busy handler. A whole write shares one deadline, and so does a run of reads.
static int wait_for_others(void *user, int attempts) {
    gsys_sqlite *sqlite = user;
    (void)attempts;
    if (sqlite->waited_ms >= BUSY_WAIT_MS) return 0;
    int slept = sqlite3_sleep(BUSY_PAUSE_MS);
    sqlite->waited_ms += slept > BUSY_PAUSE_MS ? slept : BUSY_PAUSE_MS;
    return 1;
}

// ---- Reading ----

static gsys_result unpack(gsys_sqlite *sqlite, uint64_t key, void *out, uint64_t size, gsys_error *error) {
    const void *frame = sqlite3_column_blob(sqlite->select, 0);
    size_t frame_size = (size_t)sqlite3_column_bytes(sqlite->select, 0);
    if (!frame && sqlite3_errcode(sqlite->db) == SQLITE_NOMEM) return check(sqlite, SQLITE_NOMEM, error);
    if (frame && key == GSYS_GRID_HEAD_KEY && frame_size == strlen(NO_HEAD_YET) &&
        memcmp(frame, NO_HEAD_YET, frame_size) == 0) {
        return GSYS_ERR_NOT_FOUND;
    }
    if (frame && ZSTD_decompressDCtx(sqlite->decompressor, out, (size_t)size, frame, frame_size) == size)
        return GSYS_OK;
    return fail(error, GSYS_ERR_CORRUPT, sqlite->path, "a record is damaged");
}

static gsys_result read_record(void *user, uint64_t key, void *out, uint64_t size, gsys_error *error) {
    gsys_sqlite *sqlite = user;
    if (gsys_store_tell_users(&sqlite->grid_count, key, out, size)) return GSYS_OK;
    bool is_head = key == GSYS_GRID_HEAD_KEY;
    gsys_result result = is_head ? ask(sqlite, "PRAGMA data_version", &sqlite->data_version, error) : GSYS_OK;
    if (result != GSYS_OK) return result;
    sqlite3_bind_int64(sqlite->select, 1, (sqlite3_int64)key);
    int code = sqlite3_step(sqlite->select);
    if (code == SQLITE_ROW) {
        sqlite->waited_ms = 0;
        result = unpack(sqlite, key, out, size, error);
    } else if (code == SQLITE_DONE) {
        result =
            fail(error, is_head ? GSYS_ERR_CORRUPT : GSYS_ERR_NOT_FOUND, sqlite->path, "a record is missing");
    } else {
        result = check(sqlite, code, error);
    }
    sqlite3_reset(sqlite->select);
    return result;
}

// ---- Writing ----

static bool pack(gsys_sqlite *sqlite, const void *bytes, size_t size) {
    size_t bound = ZSTD_compressBound(size);
    if (bound > sqlite->frame_capacity) {
        sqlite3_free(sqlite->frame);
        sqlite->frame = sqlite3_malloc64(bound);
        sqlite->frame_capacity = sqlite->frame ? bound : 0;
    }
    if (!sqlite->frame) return false;
    size_t packed = ZSTD_compressCCtx(sqlite->compressor, sqlite->frame, bound, bytes, size, sqlite->level);
    return !ZSTD_isError(packed) &&
           sqlite3_bind_blob64(sqlite->insert, 2, sqlite->frame, packed, SQLITE_STATIC) == SQLITE_OK;
}

static gsys_result apply_record(gsys_sqlite *sqlite, const gsys_grid_record *record, const char *bytes,
                                gsys_error *error) {
    sqlite3_stmt *statement = record->size ? sqlite->insert : sqlite->delete;
    if (record->size && !pack(sqlite, bytes + record->offset, (size_t)record->size))
        return check(sqlite, SQLITE_NOMEM, error);
    sqlite3_bind_int64(statement, 1, (sqlite3_int64)record->key);
    gsys_result result = check(sqlite, sqlite3_step(statement), error);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return result;
}

static gsys_result end_transaction(gsys_sqlite *sqlite, gsys_result result, gsys_error *error) {
    if (result == GSYS_OK) result = run(sqlite, "COMMIT", error);
    // After some failures SQLite has rolled back by itself.
    if (!sqlite3_get_autocommit(sqlite->db)) run(sqlite, "ROLLBACK", NULL);
    return result;
}

static gsys_result write_records(void *user, const gsys_grid_record *records, uint32_t count,
                                 const void *bytes, gsys_error *error) {
    gsys_sqlite *sqlite = user;
    int64_t version = 0;
    sqlite->waited_ms = 0;
    // Readers are waited for here, before any work is done, and not each time that the cache spills.
    gsys_result result = run(sqlite, "BEGIN EXCLUSIVE", error);
    if (result == GSYS_OK) result = ask(sqlite, "PRAGMA data_version", &version, error);
    if (result == GSYS_OK && version != sqlite->data_version) {
        result = fail(error, GSYS_ERR_STATE, sqlite->path, "another program has written to the file");
    }
    // Deletions go first, so that a file which is at its limit can still be given room back.
    for (uint32_t i = 0; i < count && result == GSYS_OK; i++) {
        if (records[i].size == 0) result = apply_record(sqlite, &records[i], bytes, error);
    }
    for (uint32_t i = 0; i < count && result == GSYS_OK; i++) {
        if (records[i].size != 0) result = apply_record(sqlite, &records[i], bytes, error);
    }
    return end_transaction(sqlite, result, error);
}

// ---- Opening ----

static uint32_t big_endian(const unsigned char *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

// SQLite would take a file of one byte for an empty one, and write over it. This reads through SQLite's own
// handle: on POSIX, closing a second one would drop the process's locks on the file.
static gsys_result check_header(const gsys_sqlite *sqlite, gsys_error *error) {
    static const char magic[] = "SQLite format 3";
    sqlite3_file *file = NULL;
    unsigned char header[100];
    sqlite3_file_control(sqlite->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    int code = file && file->pMethods ? file->pMethods->xRead(file, header, 1, 0) : SQLITE_IOERR;
    if (code == SQLITE_IOERR_SHORT_READ) return GSYS_OK;
    if (code == SQLITE_OK) code = file->pMethods->xRead(file, header, sizeof header, 0);
    if (code != SQLITE_OK && code != SQLITE_IOERR_SHORT_READ)
        return fail(error, GSYS_ERR_IO, sqlite->path, "the file cannot be read");
    if (code != SQLITE_OK || memcmp(header, magic, sizeof magic) != 0 ||
        big_endian(header + 68) != APPLICATION_ID) {
        return fail(error, GSYS_ERR_CORRUPT, sqlite->path, "the file is not a gsys store");
    }
    if (big_endian(header + 60) > FORMAT)
        return fail(error, GSYS_ERR_VERSION, sqlite->path, "the store is from a newer gsys");
    return GSYS_OK;
}

static bool is_absence(int system_error) {
#ifdef _WIN32
    return system_error == 2 || system_error == 3; // ERROR_FILE_NOT_FOUND, ERROR_PATH_NOT_FOUND
#else
    return system_error == ENOENT;
#endif
}

// SQLite limits a file's full path, and keeps room in that for the journal's suffix.
static size_t longest_path(const sqlite3_vfs *system) {
    return (size_t)system->mxPathname - strlen("-journal");
}

static bool is_too_long(sqlite3_vfs *system, const char *name) {
    char full[4096] = "";
    if (strlen(name) > longest_path(system)) return true;
    system->xFullPathname(system, name, sizeof full - 1, full);
    return strlen(full) > longest_path(system);
}

// A host may start a new game on hearing that there is no save, so one that is there must not say so.
static gsys_result explain_failure_to_open(const gsys_sqlite *sqlite, const char *name, bool must_exist,
                                           gsys_error *error) {
    char message[128];
    int cause = sqlite3_system_errno(sqlite->db);
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    if (is_too_long(system, name)) {
        sqlite3_snprintf(sizeof message, message,
                         "the file's full path is too long: SQLite takes %d bytes at most",
                         (int)longest_path(system));
    } else if (!is_absence(cause)) {
        sqlite3_snprintf(sizeof message, message, "the file cannot be opened (system error %d)", cause);
    } else if (must_exist) {
        return fail(error, GSYS_ERR_NOT_FOUND, sqlite->path, "there is no such file");
    } else {
        return fail(error, GSYS_ERR_IO, sqlite->path,
                    "the file cannot be made: its folder is absent or cannot be written to");
    }
    return fail(error, GSYS_ERR_IO, sqlite->path, message);
}

static gsys_result connect_to_file(gsys_sqlite *sqlite, bool must_exist, gsys_error *error) {
    // Some names mean other things to SQLite: ":memory:", and URIs.
    bool is_special = sqlite->path[0] == ':' || strncmp(sqlite->path, "file:", 5) == 0;
    char *name = sqlite3_mprintf("%s%s", is_special ? "./" : "", sqlite->path);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_PRIVATECACHE | (must_exist ? 0 : SQLITE_OPEN_CREATE);
    errno = 0; // SQLite reports it even for a failure that did not set it
    int code = name ? sqlite3_open_v2(name, &sqlite->db, flags, NULL) : SQLITE_NOMEM;
    gsys_result result = code == SQLITE_CANTOPEN ? explain_failure_to_open(sqlite, name, must_exist, error)
                                                 : check(sqlite, code, error);
    sqlite3_free(name);
    if (result != GSYS_OK) return result;
    // A save may come from anyone, so its schema is given nothing to run.
    sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_busy_handler(sqlite->db, wait_for_others, sqlite);
    return GSYS_OK;
}

// The lock's name comes from SQLite's for the file, in which symbolic links are resolved.
static gsys_result lock_store(gsys_sqlite *sqlite, gsys_error *error) {
    char *path = sqlite3_mprintf("%s-lock", sqlite3_db_filename(sqlite->db, "main"));
    if (!path) return check(sqlite, SQLITE_NOMEM, error);
    gsys_lock_outcome outcome = gsys_lock_file(path, &sqlite->lock);
    if (outcome == GSYS_LOCK_TAKEN) {
        sqlite->lock_path = path;
        return GSYS_OK;
    }
    sqlite3_free(path);
    // Where no journal can be made, no write can succeed, and readers need no lock.
    if (outcome == GSYS_LOCK_READ_ONLY) return GSYS_OK;
    if (outcome == GSYS_LOCK_FAILED)
        return fail(error, GSYS_ERR_IO, sqlite->path,
                    "the \"-lock\" file beside it cannot be made or locked");
    return fail(error, GSYS_ERR_STATE, sqlite->path,
                "the store is already open, in this program or in another copy of it");
}

// A crash may have torn the header, which SQLite repairs from the journal at its first read. Without a
// journal nothing is read before the header is checked, since SQLite may write to a database that it reads.
static gsys_result recover(const gsys_sqlite *sqlite, gsys_error *error) {
    int has_journal = 0;
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    const char *journal = sqlite3_filename_journal(sqlite3_db_filename(sqlite->db, "main"));
    int code = system->xAccess(system, journal, SQLITE_ACCESS_EXISTS, &has_journal);
    if (code == SQLITE_OK && has_journal)
        code = sqlite3_exec(sqlite->db, "PRAGMA schema_version", NULL, NULL, NULL);
    return code == SQLITE_NOTADB ? GSYS_OK : check(sqlite, code, error); // check_header says it better
}

static const char settings[] =
    "PRAGMA page_size = %d;"
    "PRAGMA max_page_count = %d;"
    "PRAGMA cell_size_check = ON;"
    "PRAGMA secure_delete = FAST;" // leaves no old head for a damaged page to point at
    "PRAGMA journal_mode = DELETE;"
    "PRAGMA synchronous = EXTRA;" // syncs the journal's removal, which is the commit
    "PRAGMA fullfsync = ON";

// The transaction is deferred, because auto_vacuum can be chosen only before the first page is made.
static const char creation[] = "BEGIN;"
                               "PRAGMA auto_vacuum = FULL;"
                               "PRAGMA application_id = %d;"
                               "PRAGMA user_version = %d;"
                               "CREATE TABLE records (key INTEGER PRIMARY KEY, frame BLOB);"
                               "INSERT INTO records VALUES (0, '" NO_HEAD_YET "')";

static gsys_result set_up_file(gsys_sqlite *sqlite, const gsys_sqlite_desc *desc, gsys_error *error) {
    char sql[256];
    int64_t pages = 0;
    uint64_t most = desc->max_bytes ? desc->max_bytes / PAGE_SIZE : INT32_MAX;
    int most_pages = most < EMPTY_PAGES ? EMPTY_PAGES : most > INT32_MAX ? INT32_MAX : (int)most;
    gsys_result result =
        run(sqlite, sqlite3_snprintf(sizeof sql, sql, settings, PAGE_SIZE, most_pages), error);
    if (result == GSYS_OK) result = ask(sqlite, "PRAGMA page_count", &pages, error);
    if (result != GSYS_OK || pages != 0) return result;
    if (desc->flags & GSYS_SQLITE_MUST_EXIST)
        return fail(error, GSYS_ERR_CORRUPT, sqlite->path, "the file is empty");
    result = run(sqlite, sqlite3_snprintf(sizeof sql, sql, creation, APPLICATION_ID, FORMAT), error);
    return end_transaction(sqlite, result, error);
}

static gsys_result prepare(gsys_sqlite *sqlite, const char *sql, sqlite3_stmt **statement,
                           gsys_error *error) {
    return check(sqlite, sqlite3_prepare_v2(sqlite->db, sql, -1, statement, NULL), error);
}

static gsys_result set_up(gsys_sqlite *sqlite, const gsys_sqlite_desc *desc, gsys_error *error) {
    sqlite->calls =
        (gsys_grid_store){sizeof sqlite->calls, GSYS_STORE_COUNTS_USERS, read_record, write_records, sqlite};
    sqlite->level = desc->level ? desc->level : 1;
    sqlite->path = sqlite3_mprintf("%s", desc->path);
    sqlite->compressor = ZSTD_createCCtx();
    sqlite->decompressor = ZSTD_createDCtx();
    if (!sqlite->path || !sqlite->compressor || !sqlite->decompressor)
        return check(sqlite, SQLITE_NOMEM, error);
    gsys_result result = connect_to_file(sqlite, desc->flags & GSYS_SQLITE_MUST_EXIST, error);
    if (result == GSYS_OK) result = lock_store(sqlite, error);
    if (result == GSYS_OK) result = recover(sqlite, error);
    if (result == GSYS_OK) result = check_header(sqlite, error);
    if (result == GSYS_OK) result = set_up_file(sqlite, desc, error);
    if (result == GSYS_OK)
        result = prepare(sqlite, "SELECT frame FROM records WHERE key = ?", &sqlite->select, error);
    if (result == GSYS_OK)
        result = prepare(sqlite, "REPLACE INTO records VALUES (?, ?)", &sqlite->insert, error);
    if (result == GSYS_OK)
        result = prepare(sqlite, "DELETE FROM records WHERE key = ?", &sqlite->delete, error);
    return result == GSYS_OK ? ask(sqlite, "PRAGMA data_version", &sqlite->data_version, error) : result;
}

// Copies a host's struct, which starts with its size, as libgsys does: a shorter one ends in zeros, and a
// longer one must.
static bool read_sized(void *ours, size_t size, const void *theirs) {
    uint32_t stated = 0;
    memset(ours, 0, size);
    if (!theirs) return true;
    memcpy(&stated, theirs, sizeof stated);
    memcpy(ours, theirs, stated < size ? stated : size);
    if (stated < sizeof stated || stated > 4096) return false;
    for (size_t i = size; i < stated; i++) {
        if (((const char *)theirs)[i]) return false;
    }
    return true;
}

static bool read_desc(const gsys_sqlite_desc *theirs, gsys_sqlite_desc *desc, gsys_allocator *allocator) {
    gsys_host host;
    if (!read_sized(desc, sizeof *desc, theirs) || !read_sized(&host, sizeof host, desc->host)) return false;
    if (!read_sized(allocator, sizeof *allocator, host.allocator ? host.allocator : gsys_allocator_default()))
        return false;
    return allocator->allocate && allocator->release && desc->path && desc->path[0] &&
           desc->flags <= GSYS_SQLITE_MUST_EXIST && desc->level >= -100 && desc->level <= 22 &&
           !desc->reserved;
}

gsys_result gsys_sqlite_create(const gsys_sqlite_desc *desc, gsys_sqlite **sqlite, gsys_error *error) {
    gsys_sqlite_desc ours;
    gsys_allocator allocator;
    if (sqlite) *sqlite = NULL;
    if (!sqlite || !read_desc(desc, &ours, &allocator)) {
        return fail(error, GSYS_ERR_ARGUMENT, NULL, "the descriptor is malformed, or has no path");
    }
    gsys_sqlite *opened = allocator.allocate(allocator.user, sizeof *opened, 16);
    if (!opened) return fail(error, GSYS_ERR_MEMORY, ours.path, gsys_result_text(GSYS_ERR_MEMORY));
    *opened = (gsys_sqlite){.allocator = allocator};
    gsys_result result = set_up(opened, &ours, error);
    if (result == GSYS_OK) {
        *sqlite = opened;
    } else {
        gsys_sqlite_destroy(opened);
    }
    return result;
}

gsys_result gsys_sqlite_destroy(gsys_sqlite *sqlite) {
    if (!sqlite) return GSYS_OK;
    if (sqlite->grid_count) return GSYS_ERR_STATE;
    sqlite3_finalize(sqlite->select);
    sqlite3_finalize(sqlite->insert);
    sqlite3_finalize(sqlite->delete);
    sqlite3_close(sqlite->db);
    if (sqlite->lock_path) gsys_unlock_file(sqlite->lock_path, sqlite->lock);
    sqlite3_free(sqlite->lock_path);
    sqlite3_free(sqlite->frame);
    sqlite3_free(sqlite->path);
    ZSTD_freeCCtx(sqlite->compressor);
    ZSTD_freeDCtx(sqlite->decompressor);
    sqlite->allocator.release(sqlite->allocator.user, sqlite, sizeof *sqlite, 16);
    return GSYS_OK;
}

const gsys_grid_store *gsys_sqlite_calls(const gsys_sqlite *sqlite) {
    return sqlite ? &sqlite->calls : NULL;
}
