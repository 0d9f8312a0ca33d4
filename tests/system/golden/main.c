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

static const char usage[] = "usage: golden [--portable | --simd-128 | --simd-256]\n"
                            "              [--workers N] [--flush-to-zero] [--roll-back]\n"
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
    gsys_random rng[SCENES];
} progress;

static uint32_t current_scene;

static void fail(const char *subject, const char *reason) {
    fprintf(stderr, "golden: %s: %s\n", subject, reason);
    exit(1);
}

void must(gsys_result result, const char *call) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "golden: at tick %" PRIu64 "\n", progress.now);
    fail(call, error.result == result ? error.message : gsys_result_text(result));
}

void hash_output(const void *bytes, size_t size) {
    if (size) progress.hashes[current_scene] = gsys_hash_bytes(bytes, size, progress.hashes[current_scene]);
}

void hash_number(uint64_t number) {
    hash_output(&number, sizeof number);
}

void hash_span(gsys_span span) {
    hash_output(span.data, (size_t)span.count * span.stride);
}

gsys_random *rng(void) {
    return &progress.rng[current_scene];
}

// ---- Parts: a blob for the store, one for the progress and one for each scene; then the instances ----

enum {
    STORE_BLOB,
    PROGRESS_BLOB,
    FIRST_SCENE_BLOB
};
#define BLOBS (FIRST_SCENE_BLOB + SCENES)

static gsys_blob *blobs[BLOBS];
static gsys_part parts[BLOBS + 2 * SCENES];
static uint32_t part_scenes[COUNT_OF(parts)], part_count;

void add_part(const char *name, gsys_instance *instance) {
    if (part_count == COUNT_OF(parts)) fail(name, "too many instances");
    part_scenes[part_count] = current_scene;
    parts[part_count++] = (gsys_part){name, instance};
}

// The host's memory that a blob saves.
typedef struct blob_source {
    const char *name;
    void *bytes;
    size_t size;
} blob_source;

static blob_source source_of(uint32_t blob) {
    if (blob == STORE_BLOB)
        return (blob_source){"store", &store_log, offsetof(record_log, bytes) + (size_t)store_log.size};
    if (blob == PROGRESS_BLOB) return (blob_source){"all", &progress, sizeof progress};
    const scene *owner = scenes[blob - FIRST_SCENE_BLOB];
    return (blob_source){owner->name, owner->saved, owner->saved_size};
}

static void fill_blobs(uint32_t first) {
    for (uint32_t i = first; i < BLOBS; i++) {
        blob_source source = source_of(i);
        MUST(gsys_blob_set(blobs[i], source.bytes, source.size, 1));
    }
}

static void read_blobs(uint32_t first) {
    for (uint32_t i = first; i < BLOBS; i++) {
        blob_source source = source_of(i);
        uint64_t size;
        const void *saved = gsys_blob_get(blobs[i], &size, NULL);
        bool fits = i == STORE_BLOB ? size <= sizeof store_log : size == source.size;
        if (!fits) fail(parts[i].name, "saved by another scenario");
        if (size) memcpy(source.bytes, saved, (size_t)size);
    }
}

static void create_blobs(void) {
    static char names[BLOBS][32];
    for (uint32_t i = 0; i < BLOBS; i++) {
        snprintf(names[i], sizeof names[i], "host.%s", source_of(i).name);
        MUST(gsys_blob_create(NULL, &blobs[i]));
        add_part(names[i], gsys_blob_instance(blobs[i]));
    }
}

static void open_scenes(void) {
    for (current_scene = 0; current_scene < SCENES; current_scene++) {
        if (scenes[current_scene]->open) scenes[current_scene]->open();
    }
}

static void start(void) {
    for (uint32_t i = 0; i < SCENES; i++)
        gsys_random_seed(&progress.rng[i], 1, gsys_hash_name(scenes[i]->name));
    open_scenes();
}

static void save(const char *path) {
    uint64_t size;
    fill_blobs(STORE_BLOB);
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
    read_blobs(STORE_BLOB);
    open_scenes();
    MUST(gsys_snapshot_load(parts, part_count, bytes, (uint64_t)size, NULL, &error));
    free(bytes);
}

// ---- The host's threads ----

static uint32_t parallel_loops[SCENES];

static void count_loop(void *pool, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context) {
    const gsys_jobs *jobs = gsys_pool_jobs(pool);
    parallel_loops[current_scene]++;
    jobs->parallel_for(jobs->user, count, grain, job, context);
}

// Where there are no threads, the workers run one after another, starting with the last items.
static void run_workers_in_sequence(void *unused, uint32_t count, uint32_t grain, gsys_job_fn *job,
                                    void *context) {
    (void)unused;
    parallel_loops[current_scene]++;
    for (uint32_t end = count, range_number = 0; end > 0; range_number++) {
        uint32_t begin = end > grain ? end - grain : 0;
        job(context, begin, end, range_number % host.jobs->worker_count);
        end = begin;
    }
}

static gsys_pool *start_workers(uint32_t count) {
    static gsys_jobs jobs;
    gsys_pool *pool;
    MUST(gsys_pool_create(&(gsys_pool_desc){.size = sizeof(gsys_pool_desc), .worker_count = count}, &pool));
    bool has_threads = gsys_pool_jobs(pool)->worker_count == count;
    jobs = (gsys_jobs){sizeof jobs, count, has_threads ? count_loop : run_workers_in_sequence, pool};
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
    for (current_scene = 0; current_scene < SCENES; current_scene++)
        scenes[current_scene]->tick((uint32_t)progress.now);
    if (++progress.now % HASH_EVERY) return;
    for (uint32_t i = BLOBS; i < part_count; i++) {
        current_scene = part_scenes[i];
        hash_number(gsys_snapshot_hash(&parts[i], 1));
    }
}

// Plays a few ticks with different random numbers, and rolls them back. Two checkpoints alternate, as in a
// ring buffer. The store is never rolled back.
static void mispredict_and_roll_back(gsys_checkpoint *const ring[2]) {
    gsys_checkpoint *checkpoint = ring[progress.now % 2];
    fill_blobs(PROGRESS_BLOB);
    MUST(gsys_checkpoint_take(checkpoint, parts + 1, part_count - 1));
    for (uint32_t i = 0; i < SCENES; i++) gsys_random_u32(&progress.rng[i]);
    for (uint64_t left = 1 + progress.now % 12; left > 0; left--) tick();
    MUST(gsys_checkpoint_restore(checkpoint));
    read_blobs(PROGRESS_BLOB);
}

typedef struct options {
    uint32_t workers, save_tick;
    const char *save_path, *load_path, *disturbed;
    bool flushes_to_zero, rolls_back;
} options;

// Changes one scene's random stream, so that the scene diverges.
static void disturb(const char *name) {
    for (uint32_t i = 0; i < SCENES; i++) {
        if (strcmp(scenes[i]->name, name) == 0) progress.rng[i].state ^= (uint64_t)1 << 40;
    }
}

static void play(const options *settings) {
    gsys_checkpoint *ring[2];
    for (uint32_t i = 0; i < 2; i++) MUST(gsys_checkpoint_create(NULL, &ring[i]));
    while (progress.now < TICKS) {
        if (settings->save_path && progress.now == settings->save_tick) save(settings->save_path);
        if (settings->rolls_back && progress.now % ROLL_BACK_EVERY == 0) mispredict_and_roll_back(ring);
        if (settings->disturbed && progress.now == TICKS - HASH_EVERY) disturb(settings->disturbed);
        tick();
    }
    for (uint32_t i = 0; i < 2; i++) MUST(gsys_checkpoint_destroy(ring[i]));
}

static uint32_t read_number(const char *text, uint32_t minimum, uint32_t maximum) {
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (end == text || *end || number < minimum || number > maximum) fail(text, "not a number within range");
    return (uint32_t)number;
}

// This does not use getopt_long, which MSVC and console toolchains lack.
static options read_options(char **arguments) {
    options settings = {.workers = 1};
    for (const char *argument; (argument = *arguments++) != NULL;) {
        if (strcmp(argument, "--portable") == 0) {
            host.flags |= GSYS_HOST_PORTABLE;
        } else if (strcmp(argument, "--simd-128") == 0) {
            host.flags |= GSYS_HOST_SIMD_128;
        } else if (strcmp(argument, "--simd-256") == 0) {
            host.flags |= GSYS_HOST_SIMD_256;
        } else if (strcmp(argument, "--flush-to-zero") == 0) {
            settings.flushes_to_zero = true;
        } else if (strcmp(argument, "--roll-back") == 0) {
            settings.rolls_back = true;
        } else if (strcmp(argument, "--workers") == 0 && arguments[0]) {
            settings.workers = read_number(*arguments++, 1, GSYS_MAX_WORKERS);
        } else if (strcmp(argument, "--save") == 0 && arguments[0] && arguments[1]) {
            settings.save_tick = read_number(*arguments++, 0, TICKS - 1);
            settings.save_path = *arguments++;
        } else if (strcmp(argument, "--load") == 0 && arguments[0]) {
            settings.load_path = *arguments++;
        } else if (strcmp(argument, "--disturb") == 0 && arguments[0]) {
            settings.disturbed = *arguments++;
        } else {
            fputs(usage, stderr);
            exit(2);
        }
    }
    return settings;
}

int main(int argc, char **argv) {
    options settings = read_options(argv + (argc > 0));
    if (settings.flushes_to_zero) flush_to_zero();
    if (settings.flushes_to_zero && !is_flushing()) fail("--flush-to-zero", "this platform has no such mode");
    gsys_pool *pool = start_workers(settings.workers);
    create_blobs();
    if (settings.load_path) {
        load(settings.load_path);
    } else {
        start();
    }
    play(&settings);
    if (is_flushing() != settings.flushes_to_zero) fail("the floating-point mode", "it was not restored");

    for (uint32_t i = 0; i < SCENES; i++) {
        bool must_use_workers = settings.workers > 1 && !settings.load_path && scenes[i]->is_parallel;
        if (must_use_workers && !parallel_loops[i]) fail(scenes[i]->name, "it never reached the workers");
        printf("%-9s %016" PRIx64 "\n", scenes[i]->name, progress.hashes[i]);
    }
    printf("%-9s %016" PRIx64 "\n", "golden", gsys_hash_bytes(progress.hashes, sizeof progress.hashes, 0));
    for (current_scene = 0; current_scene < SCENES; current_scene++) {
        if (scenes[current_scene]->close) scenes[current_scene]->close();
    }
    for (uint32_t i = 0; i < BLOBS; i++) MUST(gsys_blob_destroy(blobs[i]));
    MUST(gsys_pool_destroy(pool));
    return 0;
}
