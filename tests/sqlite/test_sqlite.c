// The store on disk: killed writers, a full disk, and files that are damaged or are something else.
#include "support/support.h"

#include <gsys/sqlite.h>

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SIDE = 96
};

static char folder[] = "/tmp/gsys-sqlite-XXXXXX", path[64], journal[80];
static const gsys_grid_rect all = {0, 0, SIDE - 1, SIDE - 1};

typedef struct world {
    gsys_sqlite *sqlite;
    gsys_grid *grid;
    gsys_error error;
} world;

static gsys_result open_world(world *opened, gsys_sqlite_desc file) {
    *opened = (world){0};
    file.size = sizeof file;
    file.path = path;
    gsys_result result = gsys_sqlite_create(&file, &opened->sqlite, &opened->error);
    gsys_grid_desc desc = {.size = sizeof desc, .chunk_edge = 16, .store = gsys_sqlite_calls(opened->sqlite)};
    if (result == GSYS_OK) result = gsys_grid_create(&desc, &opened->grid);
    return result == GSYS_OK ? gsys_grid_fetch(opened->grid, &all, &opened->error) : result;
}

static void close_world(world *opened) {
    assert_ok(gsys_grid_discard(opened->grid));
    assert_ok(gsys_sqlite_destroy(opened->sqlite));
}

// Each save is different random noise, with its number in the first cell.
static void generate_save(int16_t number, int16_t *cells) {
    gsys_random random;
    gsys_random_seed(&random, (uint64_t)number, 0);
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        cells[i] = (int16_t)(i ? gsys_random_between(&random, 0, 999) : number);
}

static gsys_result save(world *opened, int16_t number) {
    int16_t cells[SIDE * SIDE];
    generate_save(number, cells);
    gsys_result result = gsys_grid_copy_in(opened->grid, GSYS_GRID_TERRAIN, &all, cells, 0);
    return result == GSYS_OK ? gsys_grid_flush(opened->grid, &opened->error) : result;
}

// Saves a snapshot, so that the store cannot reclaim the revision.
static gsys_result keep_revision(const world *opened) {
    static uint8_t snapshot[4 * SIDE * SIDE + 65536];
    return gsys_grid_save(opened->grid, snapshot, sizeof snapshot, &(uint64_t){0});
}

// The number of the one whole save that the file holds, or an error.
static int32_t saved_number(void) {
    world opened;
    int16_t cells[SIDE * SIDE] = {0}, expected[SIDE * SIDE];
    gsys_result result = open_world(&opened, (gsys_sqlite_desc){.flags = GSYS_SQLITE_MUST_EXIST});
    if (result == GSYS_OK) {
        assert_ok(gsys_grid_copy_out(opened.grid, GSYS_GRID_TERRAIN, &all, cells, 0));
        generate_save(cells[0], expected);
        require(memcmp(cells, expected, sizeof cells) == 0);
    }
    close_world(&opened);
    return result == GSYS_OK ? cells[0] : result;
}

static void write_file(const void *bytes, uint64_t size) {
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

// The saved number of a store that is open, read from a copy of its file.
static int32_t saved_number_of_a_copy(void) {
    uint64_t size;
    size_t length = strlen(path);
    char *bytes = read_test_file(path, &size);
    require(bytes && access(journal, F_OK) != 0);
    snprintf(path + length, sizeof path - length, ".copy");
    write_file(bytes, size);
    int32_t number = saved_number();
    remove(path);
    path[length] = 0;
    free(bytes);
    return number;
}

static void start_with_first_save(world *opened, gsys_sqlite_desc file) {
    remove(path);
    assert_ok(open_world(opened, file));
    assert_ok(save(opened, 1));
}

TEST(a_file_that_is_not_a_store_is_refused_and_left_as_it_was) {
    const char *texts[] = {"x", "one line of text\n", "SQLite format 3"};
    for (uint32_t i = 0; i < COUNT_OF(texts); i++) {
        world opened;
        uint64_t size;
        write_file(texts[i], strlen(texts[i]));
        assert_result(open_world(&opened, (gsys_sqlite_desc){0}), GSYS_ERR_CORRUPT);
        assert_string_equal(opened.error.source, path);
        char *after = read_test_file(path, &size);
        require(after && size == strlen(texts[i]) && strcmp(after, texts[i]) == 0);
        free(after);
    }
    write_file("", 0);
    assert_result(saved_number(), GSYS_ERR_CORRUPT);
    remove(path);
    assert_result(saved_number(), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_sqlite_create(NULL, &(gsys_sqlite *){0}, NULL), GSYS_ERR_ARGUMENT);
}

TEST(a_copy_of_an_open_store_is_complete_and_released_space_is_reused) {
    world opened;
    uint64_t size, later_size;
    start_with_first_save(&opened, (gsys_sqlite_desc){0});
    require(access(journal, F_OK) != 0);
    char *copy = read_test_file(path, &size);
    for (int16_t number = 2; number < 12; number++) {
        assert_ok(save(&opened, number));
        assert_ok(gsys_grid_release_revisions(opened.grid, NULL, 0, NULL));
    }
    close_world(&opened);
    free(read_test_file(path, &later_size));
    require(saved_number() == 11 && later_size <= 2 * size);
    write_file(copy, size);
    require(saved_number() == 1);
    copy[63]++;
    write_file(copy, size);
    assert_result(saved_number(), GSYS_ERR_VERSION);
    free(copy);
}

TEST(a_store_stays_open_until_its_grid_has_flushed) {
    world opened;
    int16_t cells[SIDE * SIDE];
    start_with_first_save(&opened, (gsys_sqlite_desc){0});
    generate_save(2, cells);
    assert_ok(gsys_grid_copy_in(opened.grid, GSYS_GRID_TERRAIN, &all, cells, 0));
    assert_result(gsys_sqlite_destroy(opened.sqlite), GSYS_ERR_STATE);
    assert_ok(gsys_grid_destroy(opened.grid));
    assert_ok(gsys_sqlite_destroy(opened.sqlite));
    require(saved_number() == 2);
}

// Saves for ever, and writes the number of each finished save to the pipe.
static void keep_saving(int16_t number, int pipe_end) {
    world opened;
    if (open_world(&opened, (gsys_sqlite_desc){0}) != GSYS_OK) _exit(1);
    while (write(pipe_end, &number, sizeof number) == sizeof number && save(&opened, ++number) == GSYS_OK) {
        if (number % 3 == 0 && gsys_grid_release_revisions(opened.grid, NULL, 0, NULL) != GSYS_OK) break;
    }
    _exit(1);
}

TEST(a_writer_killed_at_any_moment_leaves_its_last_save_or_the_next) {
    world opened;
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    start_with_first_save(&opened, (gsys_sqlite_desc){0});
    close_world(&opened);
    int16_t number = 1;
    for (uint32_t round = 0; round < 30; round++) {
        int ends[2], status;
        require(pipe(ends) == 0);
        pid_t child = fork();
        require(child >= 0);
        if (child == 0) keep_saving(number, ends[1]);
        close(ends[1]);
        require(read(ends[0], &number, sizeof number) == sizeof number);
        nanosleep(&(struct timespec){0, gsys_random_below(&random, 12000000)}, NULL);
        require(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status));
        while (read(ends[0], &number, sizeof number) == sizeof number) continue;
        close(ends[0]);
        int32_t found = saved_number();
        require(found == number || found == number + 1);
        number = (int16_t)found;
    }
}

TEST(a_full_disk_fails_the_save_and_keeps_the_one_before) {
    world opened;
    struct rlimit before;
    start_with_first_save(&opened, (gsys_sqlite_desc){.max_bytes = 100000});
    int16_t number = 2;
    while (number < 9 && keep_revision(&opened) == GSYS_OK && save(&opened, number) == GSYS_OK) number++;
    assert_contains(opened.error.message, "full");
    close_world(&opened);
    require(saved_number() == number - 1);

    require(getrlimit(RLIMIT_FSIZE, &before) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    for (rlim_t limit = 0; limit < 70000; limit += 9000) {
        start_with_first_save(&opened, (gsys_sqlite_desc){0});
        require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, before.rlim_max}) == 0);
        gsys_result result = save(&opened, 2);
        require(setrlimit(RLIMIT_FSIZE, &before) == 0);
        assert_result(result, GSYS_ERR_IO);
        require(saved_number_of_a_copy() == 1);
        assert_ok(gsys_grid_flush(opened.grid, NULL));
        close_world(&opened);
        require(saved_number() == 2);
    }
}

TEST(releasing_revisions_frees_space_in_a_file_at_its_limit) {
    for (uint64_t limit = 112000; limit < 216000; limit += 16384) {
        world opened;
        start_with_first_save(&opened, (gsys_sqlite_desc){.max_bytes = limit});
        for (int16_t number = 2; keep_revision(&opened) == GSYS_OK && save(&opened, number) == GSYS_OK;
             number++)
            require(number < 20);
        close_world(&opened);
        // Small flushes use up the space that the large ones have left.
        assert_ok(open_world(&opened, (gsys_sqlite_desc){.max_bytes = limit}));
        for (int32_t i = 0;
             gsys_grid_flush(opened.grid, NULL) == GSYS_OK && keep_revision(&opened) == GSYS_OK; i++)
            assert_ok(gsys_grid_set(opened.grid, GSYS_GRID_TERRAIN, 0, 0, -i));
        assert_ok(gsys_grid_release_revisions(opened.grid, NULL, 0, NULL));
        assert_ok(save(&opened, 50));
        close_world(&opened);
        require(saved_number() == 50);
    }
}

TEST(a_save_that_cannot_be_opened_is_not_reported_as_absent) {
    gsys_sqlite_desc desc = {.size = sizeof desc, .flags = GSYS_SQLITE_MUST_EXIST, .path = folder};
    assert_result(gsys_sqlite_create(&desc, &(gsys_sqlite *){0}, NULL), GSYS_ERR_IO);
}

TEST(a_damaged_file_gives_an_error_or_the_whole_save_and_never_new_chunks) {
    world opened;
    uint64_t size;
    uint32_t errors = 0;
    start_with_first_save(&opened, (gsys_sqlite_desc){0});
    close_world(&opened);
    char *intact = read_test_file(path, &size);
    require(intact);
    for (uint64_t offset = 0; offset < size; offset++) {
        // A page's structure is at its two ends.
        if (offset % 16384 >= 112 && offset % 16384 < 16384 - 24 && offset % 499) continue;
        FILE *file = fopen(path, "r+b");
        require(file && fwrite(intact, 1, size, file) == size && fseek(file, (long)offset, SEEK_SET) == 0);
        require(fputc(intact[offset] ^ 1 << offset % 7, file) != EOF && fclose(file) == 0);
        errors += saved_number() < 0;
    }
    require(errors > 50);
    for (uint64_t length = 0; length < size; length += 4096) {
        write_file(intact, length);
        require(saved_number() < 0);
    }
    free(intact);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_is_not_a_store_is_refused_and_left_as_it_was),
        cmocka_unit_test(a_copy_of_an_open_store_is_complete_and_released_space_is_reused),
        cmocka_unit_test(a_store_stays_open_until_its_grid_has_flushed),
        cmocka_unit_test(a_writer_killed_at_any_moment_leaves_its_last_save_or_the_next),
        cmocka_unit_test(a_full_disk_fails_the_save_and_keeps_the_one_before),
        cmocka_unit_test(a_damaged_file_gives_an_error_or_the_whole_save_and_never_new_chunks),
        cmocka_unit_test(releasing_revisions_frees_space_in_a_file_at_its_limit),
        cmocka_unit_test(a_save_that_cannot_be_opened_is_not_reported_as_absent),
    };
    if (!mkdtemp(folder)) return 1;
    snprintf(path, sizeof path, "%s/world.db", folder);
    snprintf(journal, sizeof journal, "%s-journal", path);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    remove(path);
    remove(journal);
    remove(folder);
    return failed;
}
