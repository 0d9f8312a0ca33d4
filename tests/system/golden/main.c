// Plays the golden scenario, and prints a hash for each module and one for all. See docs/determinism.md.
#include "scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__SSE2__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

#define TICKS 2000
#define HASH_EVERY 100
#define ROLL_BACK_EVERY 37

static const char usage[] = "usage: golden [--portable] [--workers N] [--flush-to-zero] [--roll-back]\n"
                            "              [--save TICK FILE] [--load FILE] [--disturb MODULE]\n";

static const scene *const scenes[] = {&maths_scene, &index_scene,   &utility_scene,  &fsm_scene,
                                      &grid_scene,  &paths_scene,   &sort_scene,     &sleep_scene,
                                      &bus_scene,   &trigger_scene, &encounter_scene};
#define SCENES COUNT_OF(scenes)

gsys_host host = {.size = sizeof host};
gsys_error error;

static struct {
    uint64_t now;
    uint64_t hashes[SCENES];
    gsys_random dice[SCENES];
} progress;

static uint32_t running; // the scene

static void fail(const char *what, const char *why) {
    fprintf(stderr, "golden: %s: %s\n", what, why);
    exit(1);
}

void must(gsys_result result, const char *call) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "golden: at tick %" PRIu64 "\n", progress.now);
    fail(call, error.result == result ? error.message : gsys_result_text(result));
}

void note(const void *bytes, size_t size) {
    if (size) progress.hashes[running] = gsys_hash_bytes(bytes, size, progress.hashes[running]);
}

void note_number(uint64_t number) {
    note(&number, sizeof number);
}

void note_span(gsys_span span) {
    note(span.data, (size_t)span.count * span.stride);
}

gsys_random *dice(void) {
    return &progress.dice[running];
}

// ---- Parts: a blob for the store, one for the progress and one for each scene; then the instances ----

#define BLOBS (2 + SCENES)

static gsys_blob *blobs[BLOBS];
static gsys_part parts[BLOBS + 2 * SCENES];
static uint32_t part_scenes[COUNT_OF(parts)], part_count;

void enrol(const char *name, gsys_instance *instance) {
    if (part_count == COUNT_OF(parts)) fail(name, "too many instances");
    part_scenes[part_count] = running;
    parts[part_count++] = (gsys_part){name, instance};
}

static void *bytes_of_blob(uint32_t blob, size_t *size) {
    *size = blob == 0   ? offsetof(record_log, bytes) + (size_t)store_log.size
            : blob == 1 ? sizeof progress
                        : scenes[blob - 2]->saved_size;
    return blob == 0 ? &store_log : blob == 1 ? (void *)&progress : scenes[blob - 2]->saved;
}

static void fill_blobs(uint32_t first) {
    for (uint32_t i = first; i < BLOBS; i++) {
        size_t size;
        const void *bytes = bytes_of_blob(i, &size);
        MUST(gsys_blob_set(blobs[i], bytes, size, 1));
    }
}

static void read_blobs(uint32_t first) {
    for (uint32_t i = first; i < BLOBS; i++) {
        size_t room;
        uint64_t size;
        void *to = bytes_of_blob(i, &room);
        const void *from = gsys_blob_get(blobs[i], &size, NULL);
        if (i == 0 ? size > sizeof store_log : size != room) fail(parts[i].name, "saved by another scenario");
        if (size) memcpy(to, from, (size_t)size);
    }
}

static void create_blobs(void) {
    static char names[BLOBS][32];
    for (uint32_t i = 0; i < BLOBS; i++) {
        snprintf(names[i], sizeof names[i], "host.%s",
                 i == 0   ? "store"
                 : i == 1 ? "all"
                          : scenes[i - 2]->name);
        MUST(gsys_blob_create(NULL, &blobs[i]));
        enrol(names[i], gsys_blob_instance(blobs[i]));
    }
}

static void open_scenes(void) {
    for (running = 0; running < SCENES; running++) {
        if (scenes[running]->open) scenes[running]->open();
    }
}

static void start(void) {
    for (uint32_t i = 0; i < SCENES; i++)
        gsys_random_seed(&progress.dice[i], 1, gsys_hash_name(scenes[i]->name));
    open_scenes();
}

static void save(const char *path) {
    uint64_t size;
    fill_blobs(0);
    MUST(gsys_snapshot_save(parts, part_count, NULL, 0, &size));
    void *bytes = malloc((size_t)size);
    MUST(bytes ? gsys_snapshot_save(parts, part_count, bytes, size, &size) : GSYS_ERR_MEMORY);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, (size_t)size, file) != size || fclose(file) != 0)
        fail(path, "cannot write");
    free(bytes);
}

// The blobs come first, because a grid reads its store when it is created.
static void load(const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *bytes = size > 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size) : NULL;
    if (!bytes || fread(bytes, (size_t)size, 1, file) != 1 || fclose(file) != 0) fail(path, "cannot read");
    MUST(gsys_snapshot_load(parts, BLOBS, bytes, (uint64_t)size, NULL, &error));
    read_blobs(0);
    open_scenes();
    MUST(gsys_snapshot_load(parts, part_count, bytes, (uint64_t)size, NULL, &error));
    free(bytes);
}

// ---- The host's threads ----

static uint32_t parallel_loops[SCENES];

static void count_loop(void *pool, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context) {
    const gsys_jobs *jobs = gsys_pool_jobs(pool);
    parallel_loops[running]++;
    jobs->parallel_for(jobs->user, count, grain, job, context);
}

// Where there are no threads, the workers take turns, and do the last items first.
static void take_turns(void *unused, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context) {
    (void)unused;
    parallel_loops[running]++;
    for (uint32_t end = count, turn = 0; end > 0; turn++) {
        uint32_t begin = end > grain ? end - grain : 0;
        job(context, begin, end, turn % host.jobs->worker_count);
        end = begin;
    }
}

static gsys_pool *start_workers(uint32_t count) {
    static gsys_jobs jobs;
    gsys_pool *pool;
    MUST(gsys_pool_create(&(gsys_pool_desc){.size = sizeof(gsys_pool_desc), .worker_count = count}, &pool));
    bool has_threads = gsys_pool_jobs(pool)->worker_count == count;
    jobs = (gsys_jobs){sizeof jobs, count, has_threads ? count_loop : take_turns, pool};
    host.jobs = &jobs;
    return pool;
}

static void flush_to_zero(void) {
#if defined(__SSE2__) || defined(_M_X64)
    _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__) && defined(__GNUC__)
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)1 << 24));
#elif defined(__arm__) && defined(__GNUC__)
    __asm__ volatile("vmsr fpscr, %0" : : "r"((uint32_t)1 << 24));
#endif
}

static bool is_flushing(void) {
    volatile float least_normal = 0x1p-126f, half = least_normal / 2;
    return half == 0;
}

// ---- Playing ----

static void tick(void) {
    for (running = 0; running < SCENES; running++) scenes[running]->tick((uint32_t)progress.now);
    if (++progress.now % HASH_EVERY) return;
    for (uint32_t i = BLOBS; i < part_count; i++) {
        running = part_scenes[i];
        note_number(gsys_snapshot_hash(&parts[i], 1));
    }
}

// Plays a few ticks of another future, and takes them back. Two checkpoints take turns, as in a ring.
static void stray(gsys_checkpoint *const ring[2]) {
    gsys_checkpoint *checkpoint = ring[progress.now % 2];
    fill_blobs(1);
    MUST(gsys_checkpoint_take(checkpoint, parts + 1, part_count - 1));
    for (uint32_t i = 0; i < SCENES; i++) gsys_random_u32(&progress.dice[i]);
    for (uint64_t left = 1 + progress.now % 12; left > 0; left--) tick();
    MUST(gsys_checkpoint_restore(checkpoint));
    read_blobs(1);
}

typedef struct options {
    uint32_t workers, save_tick;
    const char *save_path, *load_path, *disturbed;
    bool flushes, rolls_back;
} options;

static void play(const options *asked) {
    gsys_checkpoint *ring[2];
    for (uint32_t i = 0; i < 2; i++) MUST(gsys_checkpoint_create(NULL, &ring[i]));
    while (progress.now < TICKS) {
        if (asked->save_path && progress.now == asked->save_tick) save(asked->save_path);
        if (asked->rolls_back && progress.now % ROLL_BACK_EVERY == 0) stray(ring);
        for (uint32_t i = 0; asked->disturbed && progress.now == TICKS - HASH_EVERY && i < SCENES; i++) {
            if (strcmp(scenes[i]->name, asked->disturbed) == 0) progress.dice[i].state ^= (uint64_t)1 << 40;
        }
        tick();
    }
    for (uint32_t i = 0; i < 2; i++) MUST(gsys_checkpoint_destroy(ring[i]));
}

static uint32_t read_number(const char *text, uint32_t least, uint32_t most) {
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (end == text || *end || number < least || number > most) fail(text, "not a number within range");
    return (uint32_t)number;
}

static options read_options(char **words) {
    options asked = {.workers = 1};
    for (const char *word; (word = *words++) != NULL;) {
        if (strcmp(word, "--portable") == 0) {
            host.flags |= GSYS_HOST_PORTABLE;
        } else if (strcmp(word, "--flush-to-zero") == 0) {
            asked.flushes = true;
        } else if (strcmp(word, "--roll-back") == 0) {
            asked.rolls_back = true;
        } else if (strcmp(word, "--workers") == 0 && words[0]) {
            asked.workers = read_number(*words++, 1, GSYS_MAX_WORKERS);
        } else if (strcmp(word, "--save") == 0 && words[0] && words[1]) {
            asked.save_tick = read_number(*words++, 0, TICKS - 1);
            asked.save_path = *words++;
        } else if (strcmp(word, "--load") == 0 && words[0]) {
            asked.load_path = *words++;
        } else if (strcmp(word, "--disturb") == 0 && words[0]) {
            asked.disturbed = *words++;
        } else {
            fputs(usage, stderr);
            exit(2);
        }
    }
    return asked;
}

int main(int argc, char **argv) {
    options asked = read_options(argv + (argc > 0));
    if (asked.flushes) flush_to_zero();
    if (asked.flushes && !is_flushing()) fail("--flush-to-zero", "this platform has no such mode");
    gsys_pool *pool = start_workers(asked.workers);
    create_blobs();
    if (asked.load_path) {
        load(asked.load_path);
    } else {
        start();
    }
    play(&asked);
    if (is_flushing() != asked.flushes) fail("the floating-point mode", "it was not put back");

    for (uint32_t i = 0; i < SCENES; i++) {
        if (asked.workers > 1 && !asked.load_path && scenes[i]->is_parallel && !parallel_loops[i])
            fail(scenes[i]->name, "it never reached the workers");
        printf("%-9s %016" PRIx64 "\n", scenes[i]->name, progress.hashes[i]);
    }
    printf("%-9s %016" PRIx64 "\n", "golden", gsys_hash_bytes(progress.hashes, sizeof progress.hashes, 0));
    for (running = 0; running < SCENES; running++) {
        if (scenes[running]->close) scenes[running]->close();
    }
    for (uint32_t i = 0; i < BLOBS; i++) MUST(gsys_blob_destroy(blobs[i]));
    MUST(gsys_pool_destroy(pool));
    return 0;
}
