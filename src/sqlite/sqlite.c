// A chunk store in an SQLite file: one table that maps keys to records compressed with zstd. This library
// uses libgsys only through its public symbols.
//
// SQLite reports some kinds of damage as missing rows. The grid's catalogue detects any missing record except
// the head, since a new store has none. So the head's row is created with the table, holding a placeholder,
// and a missing head is always damage.
//
// The rollback journal is used, and not the write-ahead log, so that after a commit the one file is complete.
#include "grid/store/user_count.h"
#include "lock.h"

#include <gsys/sqlite.h>

#include <sqlite3.h>
#include <zstd.h>

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#define FORMAT_VERSION 1
#define APPLICATION_ID 1735620979 // "gsys"
#define PAGE_SIZE 16384
#define EMPTY_PAGES 3          // the schema, the map of pages that lets the file shrink, and the table
#define USER_VERSION_OFFSET 60 // in SQLite's file header
#define APPLICATION_ID_OFFSET 68
#define MAX_STRUCT_SIZE 4096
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
    int waited_ms; // spent waiting for other programs, since a write last began or a read last succeeded
    sqlite3_stmt *select, *insert, *delete;
    int64_t data_version; // SQLite's, when the head was last read; any other connection's commit changes it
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
    // If the path is too long, keep its end, which is more informative, and cut between UTF-8 characters.
    size_t length = path ? strlen(path) : 0;
    size_t skipped = length < sizeof error->source ? 0 : length + 1 - sizeof error->source;
    while (skipped && (path[skipped] & 0xC0) == 0x80) skipped++;
    if (path) memcpy(error->source, path + skipped, length - skipped);
    // SQLite's messages may quote bytes from a damaged file, so anything but printable ASCII is replaced.
    for (size_t i = 0; message[i] && i + 1 < sizeof error->message; i++) {
        error->message[i] = (char)(message[i] >= ' ' && message[i] <= '~' ? message[i] : '?');
    }
    return result;
}

// Converts an SQLite result code. The statements are fixed, so if one does not fit the schema, the file is
// damaged.
static gsys_result check_code(const gsys_sqlite *sqlite, int code, gsys_error *error) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return GSYS_OK;
    if (code == SQLITE_BUSY)
        return fail(error, GSYS_ERR_IO, sqlite->path, "another program is keeping the file locked");
    bool is_damage =
        code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR || code == SQLITE_CONSTRAINT;
    gsys_result result = is_damage ? GSYS_ERR_CORRUPT : GSYS_ERR_IO;
    if (code == SQLITE_NOMEM) result = GSYS_ERR_MEMORY;
    return fail(error, result, sqlite->path,
                sqlite3_errcode(sqlite->db) == code ? sqlite3_errmsg(sqlite->db) : sqlite3_errstr(code));
}

static gsys_result execute(const gsys_sqlite *sqlite, const char *sql, gsys_error *error) {
    return check_code(sqlite, sqlite3_exec(sqlite->db, sql, NULL, NULL, NULL), error);
}

static gsys_result query_integer(const gsys_sqlite *sqlite, const char *sql, int64_t *answer,
                                 gsys_error *error) {
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(sqlite->db, sql, -1, &statement, NULL);
    if (code == SQLITE_OK) code = sqlite3_step(statement);
    *answer = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : -1;
    gsys_result result = check_code(sqlite, code, error);
    sqlite3_finalize(statement);
    return result;
}

// SQLite's busy handler. All the waits of one write share a time limit, and so do consecutive failing reads.
static int wait_while_busy(void *user, int attempts) {
    gsys_sqlite *sqlite = user;
    (void)attempts;
    if (sqlite->waited_ms >= BUSY_WAIT_MS) return 0;
    int slept = sqlite3_sleep(BUSY_PAUSE_MS);
    sqlite->waited_ms += slept > BUSY_PAUSE_MS ? slept : BUSY_PAUSE_MS;
    return 1;
}

// ---- Reading ----

static gsys_result decompress_row(gsys_sqlite *sqlite, uint64_t key, void *out, uint64_t size,
                                  gsys_error *error) {
    const void *frame = sqlite3_column_blob(sqlite->select, 0);
    size_t frame_size = (size_t)sqlite3_column_bytes(sqlite->select, 0);
    if (!frame && sqlite3_errcode(sqlite->db) == SQLITE_NOMEM) return check_code(sqlite, SQLITE_NOMEM, error);
    bool is_placeholder =
        frame && frame_size == strlen(NO_HEAD_YET) && memcmp(frame, NO_HEAD_YET, frame_size) == 0;
    if (key == GSYS_GRID_HEAD_KEY && is_placeholder) return GSYS_ERR_NOT_FOUND;
    if (frame && ZSTD_decompressDCtx(sqlite->decompressor, out, (size_t)size, frame, frame_size) == size)
        return GSYS_OK;
    return fail(error, GSYS_ERR_CORRUPT, sqlite->path, "a record is damaged");
}

static gsys_result read_record(void *user, uint64_t key, void *out, uint64_t size, gsys_error *error) {
    gsys_sqlite *sqlite = user;
    if (gsys_store_answer_count_request(&sqlite->grid_count, key, out, size)) return GSYS_OK;
    bool is_head = key == GSYS_GRID_HEAD_KEY;
    gsys_result result =
        is_head ? query_integer(sqlite, "PRAGMA data_version", &sqlite->data_version, error) : GSYS_OK;
    if (result != GSYS_OK) return result;
    sqlite3_bind_int64(sqlite->select, 1, (sqlite3_int64)key);
    int code = sqlite3_step(sqlite->select);
    if (code == SQLITE_ROW) {
        sqlite->waited_ms = 0;
        result = decompress_row(sqlite, key, out, size, error);
    } else if (code == SQLITE_DONE) {
        result =
            fail(error, is_head ? GSYS_ERR_CORRUPT : GSYS_ERR_NOT_FOUND, sqlite->path, "a record is missing");
    } else {
        result = check_code(sqlite, code, error);
    }
    sqlite3_reset(sqlite->select);
    return result;
}

// ---- Writing ----

static bool compress_and_bind(gsys_sqlite *sqlite, const void *bytes, size_t size) {
    size_t bound = ZSTD_compressBound(size);
    if (bound > sqlite->frame_capacity) {
        sqlite3_free(sqlite->frame);
        sqlite->frame = sqlite3_malloc64(bound);
        sqlite->frame_capacity = sqlite->frame ? bound : 0;
    }
    if (!sqlite->frame) return false;
    size_t frame_size =
        ZSTD_compressCCtx(sqlite->compressor, sqlite->frame, bound, bytes, size, sqlite->level);
    return !ZSTD_isError(frame_size) &&
           sqlite3_bind_blob64(sqlite->insert, 2, sqlite->frame, frame_size, SQLITE_STATIC) == SQLITE_OK;
}

static gsys_result apply_record(gsys_sqlite *sqlite, const gsys_grid_record *record, const char *bytes,
                                gsys_error *error) {
    sqlite3_stmt *statement = record->size ? sqlite->insert : sqlite->delete;
    if (record->size && !compress_and_bind(sqlite, bytes + record->offset, (size_t)record->size))
        return check_code(sqlite, SQLITE_NOMEM, error);
    sqlite3_bind_int64(statement, 1, (sqlite3_int64)record->key);
    gsys_result result = check_code(sqlite, sqlite3_step(statement), error);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return result;
}

static gsys_result end_transaction(gsys_sqlite *sqlite, gsys_result result, gsys_error *error) {
    if (result == GSYS_OK) result = execute(sqlite, "COMMIT", error);
    // After some failures SQLite has rolled back by itself.
    if (!sqlite3_get_autocommit(sqlite->db)) execute(sqlite, "ROLLBACK", NULL);
    return result;
}

static gsys_result write_records(void *user, const gsys_grid_record *records, uint32_t count,
                                 const void *bytes, gsys_error *error) {
    gsys_sqlite *sqlite = user;
    int64_t version = 0;
    sqlite->waited_ms = 0;
    // An exclusive transaction waits for readers once, here, and not each time that SQLite's page cache
    // spills.
    gsys_result result = execute(sqlite, "BEGIN EXCLUSIVE", error);
    if (result == GSYS_OK) result = query_integer(sqlite, "PRAGMA data_version", &version, error);
    if (result == GSYS_OK && version != sqlite->data_version) {
        result = fail(error, GSYS_ERR_STATE, sqlite->path, "another program has written to the file");
    }
    // Deletions go first, so that a batch can free space in a file that is at its size limit.
    for (uint32_t i = 0; i < count && result == GSYS_OK; i++) {
        if (records[i].size == 0) result = apply_record(sqlite, &records[i], bytes, error);
    }
    for (uint32_t i = 0; i < count && result == GSYS_OK; i++) {
        if (records[i].size != 0) result = apply_record(sqlite, &records[i], bytes, error);
    }
    return end_transaction(sqlite, result, error);
}

// ---- Opening ----

static uint32_t read_big_endian(const unsigned char *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

// SQLite would treat a file of one byte as empty, and overwrite it. The header is read through SQLite's own
// file handle, because on POSIX closing a second handle would release all of this process's locks on the
// file.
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
        read_big_endian(header + APPLICATION_ID_OFFSET) != APPLICATION_ID) {
        return fail(error, GSYS_ERR_CORRUPT, sqlite->path, "the file is not a gsys store");
    }
    if (read_big_endian(header + USER_VERSION_OFFSET) > FORMAT_VERSION)
        return fail(error, GSYS_ERR_VERSION, sqlite->path, "the store is from a newer gsys");
    return GSYS_OK;
}

static bool is_not_found_error(int system_error) {
#ifdef _WIN32
    return system_error == 2 || system_error == 3; // ERROR_FILE_NOT_FOUND, ERROR_PATH_NOT_FOUND
#else
    return system_error == ENOENT;
#endif
}

// SQLite limits the length of a file's full path, and the journal's suffix must fit within that limit too.
static size_t longest_path(const sqlite3_vfs *vfs) {
    return (size_t)vfs->mxPathname - strlen("-journal");
}

static bool is_too_long(sqlite3_vfs *vfs, const char *name) {
    char full[4096] = "";
    if (strlen(name) > longest_path(vfs)) return true;
    vfs->xFullPathname(vfs, name, sizeof full - 1, full);
    return strlen(full) > longest_path(vfs);
}

// A host may start a new game on GSYS_ERR_NOT_FOUND, so a file that exists but cannot be opened must never
// give it.
static gsys_result explain_failure_to_open(const gsys_sqlite *sqlite, const char *name, bool must_exist,
                                           gsys_error *error) {
    char message[128];
    int cause = sqlite3_system_errno(sqlite->db);
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    if (is_too_long(vfs, name)) {
        sqlite3_snprintf(sizeof message, message,
                         "the file's full path is too long: SQLite takes %d bytes at most",
                         (int)longest_path(vfs));
    } else if (!is_not_found_error(cause)) {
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
    // SQLite gives ":memory:" and URIs special meanings. The prefix makes them ordinary file names.
    bool is_special = sqlite->path[0] == ':' || strncmp(sqlite->path, "file:", 5) == 0;
    char *name = sqlite3_mprintf("%s%s", is_special ? "./" : "", sqlite->path);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_PRIVATECACHE | (must_exist ? 0 : SQLITE_OPEN_CREATE);
    errno = 0; // SQLite reports it even for a failure that did not set it
    int code = name ? sqlite3_open_v2(name, &sqlite->db, flags, NULL) : SQLITE_NOMEM;
    gsys_result result = code == SQLITE_CANTOPEN ? explain_failure_to_open(sqlite, name, must_exist, error)
                                                 : check_code(sqlite, code, error);
    sqlite3_free(name);
    if (result != GSYS_OK) return result;
    // A save file may come from anyone, so its schema is not allowed to run triggers, views or functions.
    sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_busy_handler(sqlite->db, wait_while_busy, sqlite);
    return GSYS_OK;
}

// The lock file's name is based on SQLite's name for the store, in which symbolic links are resolved.
static gsys_result lock_store(gsys_sqlite *sqlite, gsys_error *error) {
    char *path = sqlite3_mprintf("%s-lock", sqlite3_db_filename(sqlite->db, "main"));
    if (!path) return check_code(sqlite, SQLITE_NOMEM, error);
    gsys_lock_outcome outcome = gsys_lock_file(path, &sqlite->lock);
    if (outcome == GSYS_LOCK_TAKEN) {
        sqlite->lock_path = path;
        return GSYS_OK;
    }
    sqlite3_free(path);
    // In a read-only folder no journal can be created, so no write can succeed, and no lock is needed.
    if (outcome == GSYS_LOCK_READ_ONLY) return GSYS_OK;
    if (outcome == GSYS_LOCK_FAILED)
        return fail(error, GSYS_ERR_IO, sqlite->path,
                    "the \"-lock\" file beside it cannot be made or locked");
    return fail(error, GSYS_ERR_STATE, sqlite->path,
                "the store is already open, in this program or in another copy of it");
}

// A crash may have left the header partly written, and SQLite repairs it from the journal at its first read.
// If there is no journal, nothing is read until check_header has run, because SQLite may write to a file that
// it reads.
static gsys_result recover_from_journal(const gsys_sqlite *sqlite, gsys_error *error) {
    int has_journal = 0;
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    const char *journal = sqlite3_filename_journal(sqlite3_db_filename(sqlite->db, "main"));
    int code = vfs->xAccess(vfs, journal, SQLITE_ACCESS_EXISTS, &has_journal);
    if (code == SQLITE_OK && has_journal)
        code = sqlite3_exec(sqlite->db, "PRAGMA schema_version", NULL, NULL, NULL);
    return code == SQLITE_NOTADB ? GSYS_OK
                                 : check_code(sqlite, code, error); // check_header gives a clearer error
}

static const char settings_sql[] =
    "PRAGMA page_size = %d;"
    "PRAGMA max_page_count = %d;"
    "PRAGMA cell_size_check = ON;"
    "PRAGMA secure_delete = FAST;" // erases old heads, so that a damaged page cannot lead to one
    "PRAGMA journal_mode = DELETE;"
    "PRAGMA synchronous = EXTRA;" // syncs the journal's removal, which is the commit
    "PRAGMA fullfsync = ON";

// The transaction is deferred, because auto_vacuum can be chosen only before the first page is made.
static const char creation_sql[] = "BEGIN;"
                                   "PRAGMA auto_vacuum = FULL;"
                                   "PRAGMA application_id = %d;"
                                   "PRAGMA user_version = %d;"
                                   "CREATE TABLE records (key INTEGER PRIMARY KEY, frame BLOB);"
                                   "INSERT INTO records VALUES (0, '" NO_HEAD_YET "')";

static gsys_result set_up_file(gsys_sqlite *sqlite, const gsys_sqlite_desc *desc, gsys_error *error) {
    char sql[256];
    int64_t pages = 0;
    uint64_t max_pages = desc->max_bytes ? desc->max_bytes / PAGE_SIZE : INT32_MAX;
    if (max_pages < EMPTY_PAGES) max_pages = EMPTY_PAGES;
    int page_limit = max_pages > INT32_MAX ? INT32_MAX : (int)max_pages;
    gsys_result result =
        execute(sqlite, sqlite3_snprintf(sizeof sql, sql, settings_sql, PAGE_SIZE, page_limit), error);
    if (result == GSYS_OK) result = query_integer(sqlite, "PRAGMA page_count", &pages, error);
    if (result != GSYS_OK || pages != 0) return result;
    if (desc->flags & GSYS_SQLITE_MUST_EXIST)
        return fail(error, GSYS_ERR_CORRUPT, sqlite->path, "the file is empty");
    result = execute(sqlite, sqlite3_snprintf(sizeof sql, sql, creation_sql, APPLICATION_ID, FORMAT_VERSION),
                     error);
    return end_transaction(sqlite, result, error);
}

static gsys_result prepare(gsys_sqlite *sqlite, const char *sql, sqlite3_stmt **statement,
                           gsys_error *error) {
    return check_code(sqlite, sqlite3_prepare_v2(sqlite->db, sql, -1, statement, NULL), error);
}

static gsys_result open_store(gsys_sqlite *sqlite, const gsys_sqlite_desc *desc, gsys_error *error) {
    sqlite->calls =
        (gsys_grid_store){sizeof sqlite->calls, GSYS_STORE_COUNTS_USERS, read_record, write_records, sqlite};
    sqlite->level = desc->level ? desc->level : 1;
    sqlite->path = sqlite3_mprintf("%s", desc->path);
    sqlite->compressor = ZSTD_createCCtx();
    sqlite->decompressor = ZSTD_createDCtx();
    if (!sqlite->path || !sqlite->compressor || !sqlite->decompressor)
        return check_code(sqlite, SQLITE_NOMEM, error);
    gsys_result result = connect_to_file(sqlite, desc->flags & GSYS_SQLITE_MUST_EXIST, error);
    if (result == GSYS_OK) result = lock_store(sqlite, error);
    if (result == GSYS_OK) result = recover_from_journal(sqlite, error);
    if (result == GSYS_OK) result = check_header(sqlite, error);
    if (result == GSYS_OK) result = set_up_file(sqlite, desc, error);
    if (result == GSYS_OK)
        result = prepare(sqlite, "SELECT frame FROM records WHERE key = ?", &sqlite->select, error);
    if (result == GSYS_OK)
        result = prepare(sqlite, "REPLACE INTO records VALUES (?, ?)", &sqlite->insert, error);
    if (result == GSYS_OK)
        result = prepare(sqlite, "DELETE FROM records WHERE key = ?", &sqlite->delete, error);
    return result == GSYS_OK ? query_integer(sqlite, "PRAGMA data_version", &sqlite->data_version, error)
                             : result;
}

// Copies a struct from the host that starts with its size, by the same rules as libgsys. A shorter struct is
// padded with zeros, and the extra bytes of a longer one must be zero.
static bool read_sized_struct(void *copy, size_t size, const void *from_host) {
    uint32_t stated_size = 0;
    memset(copy, 0, size);
    if (!from_host) return true;
    memcpy(&stated_size, from_host, sizeof stated_size);
    memcpy(copy, from_host, stated_size < size ? stated_size : size);
    if (stated_size < sizeof stated_size || stated_size > MAX_STRUCT_SIZE) return false;
    for (size_t i = size; i < stated_size; i++) {
        if (((const char *)from_host)[i]) return false;
    }
    return true;
}

static bool read_desc(const gsys_sqlite_desc *from_host, gsys_sqlite_desc *desc, gsys_allocator *allocator) {
    gsys_host host;
    if (!read_sized_struct(desc, sizeof *desc, from_host) ||
        !read_sized_struct(&host, sizeof host, desc->host))
        return false;
    if (!read_sized_struct(allocator, sizeof *allocator,
                           host.allocator ? host.allocator : gsys_allocator_default()))
        return false;
    if (!allocator->allocate || !allocator->release) return false;
    bool has_path = desc->path && desc->path[0];
    bool is_level_valid = desc->level >= -100 && desc->level <= 22;
    return has_path && is_level_valid && desc->flags <= GSYS_SQLITE_MUST_EXIST && !desc->reserved;
}

gsys_result gsys_sqlite_create(const gsys_sqlite_desc *desc, gsys_sqlite **sqlite, gsys_error *error) {
    gsys_sqlite_desc settings;
    gsys_allocator allocator;
    if (sqlite) *sqlite = NULL;
    if (!sqlite || !read_desc(desc, &settings, &allocator)) {
        return fail(error, GSYS_ERR_ARGUMENT, NULL, "the descriptor is malformed, or has no path");
    }
    gsys_sqlite *opened = allocator.allocate(allocator.user, sizeof *opened, 16);
    if (!opened) return fail(error, GSYS_ERR_MEMORY, settings.path, gsys_result_text(GSYS_ERR_MEMORY));
    *opened = (gsys_sqlite){.allocator = allocator};
    gsys_result result = open_store(opened, &settings, error);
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
