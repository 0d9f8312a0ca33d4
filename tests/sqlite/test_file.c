// The store's file when other programs use it and after a power cut, tested through `read` and `write`
// directly.
#include "support/support.h"

#include <gsys/sqlite.h>

#include <sqlite3.h>

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RECORDS = 300, // more bytes than SQLite's cache holds
    RECORD_SIZE = 16000
};

static char folder[] = "/tmp/gsys-file-XXXXXX", path[64], journal[80], lock[80];
static uint8_t noise[RECORDS + 1][RECORD_SIZE];
static gsys_error error;

static gsys_result open_at(const char *name, uint32_t flags, gsys_sqlite **sqlite) {
    gsys_sqlite_desc desc = {.size = sizeof desc, .flags = flags, .path = name};
    return gsys_sqlite_create(&desc, sqlite, &error);
}

// Writes keys 1 to `count`, from that row of the noise on. A size of 0 deletes them.
static gsys_result write_noise(gsys_sqlite *sqlite, uint32_t count, uint32_t first_row, uint64_t size) {
    const gsys_grid_store *store = gsys_sqlite_calls(sqlite);
    gsys_grid_record records[RECORDS];
    for (uint32_t i = 0; i < count; i++)
        records[i] = (gsys_grid_record){i + 1, (uint64_t)i * RECORD_SIZE, size};
    return store->write(store->user, records, count, noise[first_row], &error);
}

static gsys_result read_noise(gsys_sqlite *sqlite, uint64_t key, uint32_t row) {
    const gsys_grid_store *store = gsys_sqlite_calls(sqlite);
    static uint8_t bytes[RECORD_SIZE];
    gsys_result result = store->read(store->user, key, bytes, sizeof bytes, &error);
    require(result != GSYS_OK || memcmp(bytes, noise[row], sizeof bytes) == 0);
    return result;
}

static gsys_sqlite *new_store(void) {
    gsys_sqlite *sqlite;
    remove(path);
    assert_ok(open_at(path, 0, &sqlite));
    assert_ok(write_noise(sqlite, 3, 0, RECORD_SIZE));
    return sqlite;
}

static int exit_status_of(pid_t child) {
    int status;
    require(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

static gsys_result open_in_another_process(void) {
    pid_t child = fork();
    if (child == 0) _exit(-open_at(path, 0, &(gsys_sqlite *){0}));
    return -exit_status_of(child);
}

TEST(a_store_that_is_open_is_refused_by_name_in_any_process) {
    gsys_sqlite *first = new_store(), *second;
    char alias[80];
    snprintf(alias, sizeof alias, "%s/alias.db", folder);
    require(symlink(path, alias) == 0);
    assert_result(open_at(alias, 0, &second), GSYS_ERR_STATE);
    require(remove(alias) == 0);
    assert_result(open_at(path, 0, &second), GSYS_ERR_STATE);
    assert_string_equal(error.source, path);
    assert_contains(error.message, "already open");
    // The host copies its folder of saves, which would drop a POSIX record lock.
    free(read_test_file(path, &(uint64_t){0}));
    free(read_test_file(lock, &(uint64_t){0}));
    assert_result(open_in_another_process(), GSYS_ERR_STATE);
    assert_ok(write_noise(first, 3, 1, RECORD_SIZE));
    assert_ok(gsys_sqlite_destroy(first));
    require(access(lock, F_OK) != 0);
}

TEST(a_program_that_ends_without_closing_leaves_the_store_free) {
    gsys_sqlite *sqlite = new_store();
    assert_ok(gsys_sqlite_destroy(sqlite));
    assert_ok(open_in_another_process());
    require(access(lock, F_OK) == 0);
    assert_ok(open_at(path, 0, &sqlite));
    assert_ok(read_noise(sqlite, 2, 1));
    assert_ok(gsys_sqlite_destroy(sqlite));
}

TEST(a_store_in_a_folder_that_cannot_be_written_to_can_be_read) {
    assert_ok(gsys_sqlite_destroy(new_store()));
    require(chmod(folder, 0555) == 0 && chmod(path, 0444) == 0);
    pid_t child = fork();
    if (child == 0) {
        gsys_sqlite *sqlite;
        if (geteuid() == 0 && setuid(65534) != 0) _exit(1); // root may write anywhere
        _exit(open_at(path, 0, &sqlite) != GSYS_OK || read_noise(sqlite, 1, 0) != GSYS_OK ||
              write_noise(sqlite, 1, 1, RECORD_SIZE) != GSYS_ERR_IO);
    }
    int status = exit_status_of(child);
    require(chmod(folder, 0700) == 0);
    assert_int_equal(status, 0);
}

// ---- Waiting for other programs ----

// SQLite sleeps by calling its default VFS. The replacement below adds up the requested time, and does not
// wait.
static int64_t slept_us;
static sqlite3 *reader_that_commits_later;

static int count_sleep(sqlite3_vfs *system, int microseconds) {
    (void)system;
    slept_us += microseconds;
    if (reader_that_commits_later && slept_us >= 1000000)
        sqlite3_exec(reader_that_commits_later, "COMMIT", 0, 0, 0);
    return microseconds;
}

static sqlite3 *connect_and_run(const char *sql) {
    sqlite3 *other;
    require(sqlite3_open(path, &other) == SQLITE_OK && sqlite3_exec(other, sql, 0, 0, 0) == SQLITE_OK);
    slept_us = 0;
    return other;
}

TEST(a_whole_write_waits_for_a_reader_once) {
    gsys_sqlite *sqlite = new_store();
    sqlite3 *reader = connect_and_run("BEGIN; SELECT count(*) FROM records");
    assert_result(write_noise(sqlite, RECORDS, 1, RECORD_SIZE), GSYS_ERR_IO);
    assert_contains(error.message, "another program");
    assert_int_equal(slept_us, 2000000);
    assert_ok(read_noise(sqlite, 1, 0));

    slept_us = 0;
    reader_that_commits_later = reader;
    gsys_result result = write_noise(sqlite, RECORDS, 1, RECORD_SIZE);
    reader_that_commits_later = NULL;
    assert_ok(result);
    assert_ok(read_noise(sqlite, RECORDS, RECORDS));
    sqlite3_close(reader);
    assert_ok(gsys_sqlite_destroy(sqlite));
}

TEST(a_run_of_reads_waits_for_a_writer_once) {
    gsys_sqlite *sqlite = new_store();
    for (int round = 0; round < 2; round++) {
        sqlite3 *writer = connect_and_run("BEGIN EXCLUSIVE");
        for (uint32_t i = 0; i < 100; i++) assert_result(read_noise(sqlite, 1, 0), GSYS_ERR_IO);
        assert_int_equal(slept_us, 2000000);
        sqlite3_close(writer);
        assert_ok(read_noise(sqlite, 1, 0));
    }
    assert_ok(gsys_sqlite_destroy(sqlite));
}

TEST(a_write_is_refused_once_another_program_has_changed_the_file) {
    gsys_sqlite *sqlite = new_store();
    sqlite3_close(connect_and_run("DELETE FROM records WHERE key = 3"));
    assert_result(write_noise(sqlite, 1, 1, RECORD_SIZE), GSYS_ERR_STATE);
    assert_ok(gsys_sqlite_destroy(sqlite));
}

// ---- Power cuts, paths and size ----

// Ends a process in the middle of a transaction that has changed the first page and spilled to the file.
static void interrupt_a_write(void) {
    pid_t child = fork();
    if (child == 0) {
        connect_and_run("PRAGMA cache_size = 1; BEGIN; PRAGMA user_version = 1;"
                        "UPDATE records SET frame = zeroblob(900000)");
        _exit(0);
    }
    require(exit_status_of(child) == 0 && access(journal, F_OK) == 0);
}

TEST(a_first_page_that_was_torn_is_repaired_from_the_journal) {
    static const uint8_t zeros[512];
    const uint8_t *sectors[] = {zeros, noise[0]};
    for (uint32_t i = 0; i < COUNT_OF(sectors); i++) {
        gsys_sqlite *sqlite = new_store();
        assert_ok(gsys_sqlite_destroy(sqlite));
        interrupt_a_write();
        FILE *file = fopen(path, "r+b");
        require(file && fwrite(sectors[i], 1, sizeof zeros, file) == sizeof zeros && fclose(file) == 0);
        assert_ok(open_at(path, GSYS_SQLITE_MUST_EXIST, &sqlite));
        for (uint32_t row = 0; row < 3; row++) assert_ok(read_noise(sqlite, row + 1, row));
        assert_ok(gsys_sqlite_destroy(sqlite));
        require(access(journal, F_OK) != 0);
    }
}

TEST(a_save_whose_full_path_is_too_long_says_so_and_is_not_reported_as_absent) {
    char deep[800], start[4096];
    gsys_sqlite *sqlite = new_store();
    assert_ok(gsys_sqlite_destroy(sqlite));
    size_t length = (size_t)snprintf(deep, sizeof deep, "%s", folder);
    for (int level = 0; level < 3; level++) {
        length += (size_t)snprintf(deep + length, sizeof deep - length, "/%0200d", level);
        require(mkdir(deep, 0700) == 0);
    }
    require(getcwd(start, sizeof start) && chdir(deep) == 0 && rename(path, "w.db") == 0);
    snprintf(deep + length, sizeof deep - length, "/w.db");
    const char *names[] = {deep, "w.db"};
    for (uint32_t i = 0; i < 4; i++) {
        errno = ENOENT;
        assert_result(open_at(names[i % 2], i / 2 * GSYS_SQLITE_MUST_EXIST, &sqlite), GSYS_ERR_IO);
        assert_contains(error.message, "path is too long");
    }
    require(chdir(start) == 0);
    for (int level = 0; level < 4; level++, *strrchr(deep, '/') = 0) require(remove(deep) == 0);
}

TEST(a_loop_of_links_is_not_reported_as_absent) {
    remove(path);
    require(symlink(path, path) == 0);
    errno = ENOENT;
    assert_result(open_at(path, GSYS_SQLITE_MUST_EXIST, &(gsys_sqlite *){0}), GSYS_ERR_IO);
    require(remove(path) == 0);
}

static off_t file_size(void) {
    struct stat status;
    require(stat(path, &status) == 0);
    return status.st_size;
}

TEST(deleting_records_shrinks_the_file) {
    gsys_sqlite *sqlite = new_store();
    assert_ok(write_noise(sqlite, RECORDS, 0, RECORD_SIZE));
    require(file_size() > (off_t)RECORDS * RECORD_SIZE);
    assert_ok(write_noise(sqlite, RECORDS - 1, 0, 0));
    require(file_size() < 100000);
    assert_ok(read_noise(sqlite, RECORDS, RECORDS - 1));
    assert_ok(gsys_sqlite_destroy(sqlite));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_that_is_open_is_refused_by_name_in_any_process),
        cmocka_unit_test(a_program_that_ends_without_closing_leaves_the_store_free),
        cmocka_unit_test(a_store_in_a_folder_that_cannot_be_written_to_can_be_read),
        cmocka_unit_test(a_whole_write_waits_for_a_reader_once),
        cmocka_unit_test(a_run_of_reads_waits_for_a_writer_once),
        cmocka_unit_test(a_write_is_refused_once_another_program_has_changed_the_file),
        cmocka_unit_test(a_first_page_that_was_torn_is_repaired_from_the_journal),
        cmocka_unit_test(a_save_whose_full_path_is_too_long_says_so_and_is_not_reported_as_absent),
        cmocka_unit_test(a_loop_of_links_is_not_reported_as_absent),
        cmocka_unit_test(deleting_records_shrinks_the_file),
    };
    static sqlite3_vfs counting;
    counting = *sqlite3_vfs_find(NULL);
    counting.zName = "counting";
    counting.xSleep = count_sleep;
    if (sqlite3_vfs_register(&counting, 1) != SQLITE_OK || !mkdtemp(folder)) return 1;
    snprintf(path, sizeof path, "%s/world.db", folder);
    snprintf(journal, sizeof journal, "%s-journal", path);
    snprintf(lock, sizeof lock, "%s-lock", path);
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i / RECORD_SIZE][i % RECORD_SIZE] = (uint8_t)gsys_random_u32(&random);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    remove(path);
    remove(folder);
    return failed;
}
