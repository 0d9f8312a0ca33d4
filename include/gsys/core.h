// What every gsys module shares: error codes, hooks for the engine's allocator, job system and log, a thread
// pool, hashes, seeded random numbers and deterministic maths. "The host" is the game or engine that uses it.
//
// These rules hold in every gsys header:
//
//   Instances    gsys_x_create(&desc, &x) makes one, or sets x to NULL if it fails, and gsys_x_destroy(x)
//                frees it. Destroying NULL does nothing. gsys_x_memory(x) returns the bytes that the instance
//                has allocated.
//   Descriptors  A descriptor is a struct of settings. Set its `size` to its sizeof. A field that is zero
//                takes its default, and a NULL descriptor means all defaults. A descriptor is copied, so it
//                need not outlive the call.
//   Outputs      If an output struct has a `size` field, set it before the call. No more bytes than that are
//                written.
//   Errors       A failed call changes nothing, unless its comment says how far it got. Any call may fail
//                with GSYS_ERR_ARGUMENT if a required pointer is NULL, and any call that adds something may
//                fail with GSYS_ERR_MEMORY. A final `gsys_error *` is optional. A function that returns a
//                value instead of a gsys_result returns 0 or NULL for bad input.
//   Handles      A handle is a 64-bit value, and 0 means none. Using the handle of something that was removed
//                gives GSYS_ERR_STALE_HANDLE.
//   Lists        `(..., out, capacity, &total)` writes up to `capacity` items, and sets `total` to the number
//                that exist.
//   Text, bytes  `(..., out, capacity, &size)` sets `size`. Pass a NULL `out` to measure. It fails with
//                GSYS_ERR_CAPACITY when `out` is too small. Text needs one extra byte, for its terminator.
//   Events       gsys_x_events returns the events of the last update. They are valid until the next update,
//                load or restore. Ignore kinds of event that you do not know.
//   Strides      A stride is the distance in bytes from one of the host's items to the next. 0 means packed.
//   Threads      One thread at a time may change an instance. While no thread is changing it, any number of
//                threads may call the functions that take it as `const`.
#ifndef GSYS_CORE_H
#define GSYS_CORE_H

#include <stddef.h>
#include <stdint.h>

// On Windows, define GSYS_SHARED to use gsys as a DLL.
#if defined(_WIN32) && defined(GSYS_SHARED) && defined(GSYS_BUILD)
#define GSYS_API __declspec(dllexport)
#elif defined(_WIN32) && defined(GSYS_SHARED)
#define GSYS_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define GSYS_API __attribute__((visibility("default")))
#else
#define GSYS_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// ---- Version ----

#define GSYS_VERSION_MAJOR 0
#define GSYS_VERSION_MINOR 2
#define GSYS_VERSION_PATCH 0
#define GSYS_VERSION (GSYS_VERSION_MAJOR * 10000 + GSYS_VERSION_MINOR * 100 + GSYS_VERSION_PATCH)

/// The linked library's GSYS_VERSION, which may be newer than this header's.
GSYS_API uint32_t gsys_version(void);

/// The linked library's version as "major.minor.patch".
GSYS_API const char *gsys_version_text(void);

// ---- Results and errors ----

/// GSYS_OK, or a negative error. The numbers never change.
typedef int32_t gsys_result;

enum {
    GSYS_OK = 0,
    GSYS_ERR_ARGUMENT = -1,     ///< A NULL, a number out of range or a malformed descriptor.
    GSYS_ERR_MEMORY = -2,       ///< An allocation failed.
    GSYS_ERR_STALE_HANDLE = -3, ///< The handle is 0, was removed or was never issued.
    GSYS_ERR_NOT_FOUND = -4,    ///< Nothing has that name, number or key.
    GSYS_ERR_EXISTS = -5,       ///< The name, or its hash, is already in use.
    GSYS_ERR_BUSY = -6,         ///< Not allowed from inside one of this instance's callbacks.
    GSYS_ERR_LIMIT = -7,        ///< Past a documented limit of size, nesting or rate.
    GSYS_ERR_CAPACITY = -8,     ///< The caller's buffer is too small.
    GSYS_ERR_TIME = -9,         ///< The clock would go back.
    GSYS_ERR_STATE = -10,       ///< The call is not allowed in the current state.
    GSYS_ERR_SYNTAX = -11,      ///< Text is not well formed.
    GSYS_ERR_INVALID = -12,     ///< Input is well formed, but its contents are not valid.
    GSYS_ERR_CORRUPT = -13,     ///< Saved data is truncated, damaged or not of this format.
    GSYS_ERR_VERSION = -14,     ///< Saved data has a version that cannot be read.
    GSYS_ERR_IO = -15,          ///< Storage could not be read or written.
    GSYS_ERR_NOT_LOADED = -16,  ///< The data is not in memory now.
    GSYS_ERR_UNSUPPORTED = -17  ///< This platform or build cannot do it.
};

/// An index or number that refers to nothing.
#define GSYS_NONE 0xFFFFFFFFu

/// What went wrong, and where. A call fills every field when it fails and writes nothing when it succeeds, so
/// the struct needs no initialisation. This struct never grows.
typedef struct gsys_error {
    gsys_result result;
    uint32_t line;     ///< From 1; 0 if the error is not in a text file.
    uint32_t column;   ///< From 1, in characters.
    uint32_t item;     ///< The index of the array element that caused it, or GSYS_NONE.
    char source[256];  ///< The file or section that has the error, or "".
    char message[496]; ///< One line of UTF-8.
} gsys_error;

/// A few words for a result, such as "out of memory". Never NULL.
GSYS_API const char *gsys_result_text(gsys_result result);

/// A buffer of this size holds any formatted error.
#define GSYS_ERROR_TEXT_SIZE 800

/// Writes "source:line:column: message", without the parts that the error lacks, and truncated to fit.
/// Returns `out`, for use as a printf argument.
GSYS_API const char *gsys_error_format(const gsys_error *error, char *out, uint64_t capacity);

// ---- Spans ----

/// A view of an array, such as an instance's events. Step by `stride`, because the library's items may grow
/// in later releases. This struct never grows.
typedef struct gsys_span {
    const void *data;
    uint32_t count;
    uint32_t stride;
} gsys_span;

/// Item `i` of a span, as a `const type *`.
#define GSYS_SPAN_AT(type, span, i)                                                                          \
    ((const type *)(const void *)((const char *)(span).data + (size_t)(i) * (span).stride))

// ---- Host services ----

/// A custom allocator. gsys calls it only on the thread that called gsys, never from a job.
typedef struct gsys_allocator {
    uint32_t size;
    uint32_t reserved;
    /// Returns NULL on failure. `bytes` is never 0; `alignment` is a power of two, at most 64.
    void *(*allocate)(void *user, uint64_t bytes, uint32_t alignment);
    /// Gets the size and alignment that the block was allocated with. `block` is never NULL.
    void (*release)(void *user, void *block, uint64_t bytes, uint32_t alignment);
    void *user;
} gsys_allocator;

/// The allocator that instances use when the host gives none. It is the host's mimalloc if the host has one,
/// or else the system's mimalloc, or else libc. The system's mimalloc is loaded privately, so the host's
/// `malloc` and `new` are unaffected. Thread-safe.
GSYS_API const gsys_allocator *gsys_allocator_default(void);

/// "mimalloc" or "libc". It is libc under sanitizers and valgrind, and where MIMALLOC=0 was set for the
/// build or in the environment.
GSYS_API const char *gsys_allocator_default_name(void);

#define GSYS_MAX_WORKERS 256

/// Processes items `begin` to `end - 1` of a parallel loop.
typedef void gsys_job_fn(void *context, uint32_t begin, uint32_t end, uint32_t worker);

/// The host's job system. No result depends on the worker count or on how a loop is split.
typedef struct gsys_jobs {
    uint32_t size;
    uint32_t worker_count; ///< At most GSYS_MAX_WORKERS, counting the calling thread if it takes part.
    /// Calls `job` on ranges that together cover 0 to `count - 1` exactly once, and returns when all are
    /// done. `grain` is the smallest number of items that is worth sending to another thread. `worker` must
    /// be below `worker_count`, and must differ between ranges that run at the same time. gsys never calls
    /// this from inside a job.
    void (*parallel_for)(void *user, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context);
    void *user;
} gsys_jobs;

enum {
    GSYS_LOG_INFO = 1,
    GSYS_LOG_WARNING = 2,
    GSYS_LOG_ERROR = 3
};

/// Receives one line, with no newline, on the thread that called gsys.
typedef void gsys_log_fn(void *user, uint32_t level, const char *message);

/// See profiler.h.
typedef struct gsys_profiler gsys_profiler;

/// Limits on the width of SIMD vectors. Results are the same under each, bit for bit. The lowest limit
/// applies.
enum {
    GSYS_HOST_PORTABLE = 1, ///< Use no SIMD.
    GSYS_HOST_SIMD_128 = 2, ///< Use at most 128 bits: SSE4, NEON or wasm SIMD.
    GSYS_HOST_SIMD_256 = 4  ///< Use at most AVX2. Some older processors lower their clock for AVX-512.
};

/// The services that the host provides to an instance. This struct and the allocator and jobs structs are
/// copied when the instance is created. The user pointers and the profiler must outlive the instance.
typedef struct gsys_host {
    uint32_t size;
    uint32_t flags;                  ///< GSYS_HOST_*.
    const gsys_allocator *allocator; ///< Default: gsys_allocator_default().
    const gsys_jobs *jobs;           ///< Default: all work runs on the calling thread.
    gsys_profiler *profiler;         ///< Default: none.
    gsys_log_fn *log;                ///< Default: nothing is logged.
    void *log_user;
} gsys_host;

/// The widest instructions that instances of this host use: "avx512", "avx2", "sse4", "neon", "simd128"
/// (wasm) or "portable". `host` may be NULL.
GSYS_API const char *gsys_host_simd(const gsys_host *host);

// ---- A thread pool, for hosts that have none ----

typedef struct gsys_pool gsys_pool;

typedef struct gsys_pool_desc {
    uint32_t size;
    uint32_t worker_count; ///< Counting the calling thread. Default: one for each processor.
    const gsys_host *host;
} gsys_pool_desc;

/// Starts `worker_count - 1` threads. After a loop they spin for a fraction of a millisecond, in case another
/// follows, and then sleep. Fails with GSYS_ERR_LIMIT past GSYS_MAX_WORKERS. On a platform without threads
/// the pool has one worker.
GSYS_API gsys_result gsys_pool_create(const gsys_pool_desc *desc, gsys_pool **pool);

/// Joins the threads. Destroy the instances that use the pool first.
GSYS_API gsys_result gsys_pool_destroy(gsys_pool *pool);

/// The pool as a job system, for gsys_host and for the host's loops. If several threads start loops, the
/// loops run one after another.
GSYS_API const gsys_jobs *gsys_pool_jobs(const gsys_pool *pool);

// ---- Names and hashes ----

/// A name is case-sensitive UTF-8, from 1 to this many bytes long. Instances copy it.
#define GSYS_MAX_NAME 255

/// The 64-bit XXH3 of a name, the same on every platform. 0 for NULL.
GSYS_API uint64_t gsys_hash_name(const char *name);

/// The 64-bit XXH3 of any bytes. Pass one result as the next `seed` to combine several hashes.
GSYS_API uint64_t gsys_hash_bytes(const void *bytes, uint64_t size, uint64_t seed);

// ---- Random streams ----

/// A PCG32 generator. It is plain data: copy it to save it. This struct never grows.
typedef struct gsys_random {
    uint64_t state;
    uint64_t stream;
} gsys_random;

/// Starts a sequence. Use one `seed` for a game, and a `stream` for each system that draws from it.
GSYS_API void gsys_random_seed(gsys_random *random, uint64_t seed, uint64_t stream);

GSYS_API uint32_t gsys_random_u32(gsys_random *random);
GSYS_API uint64_t gsys_random_u64(gsys_random *random);

/// From 0 to `bound - 1`, without bias. 0 if `bound` is 0.
GSYS_API uint32_t gsys_random_below(gsys_random *random, uint32_t bound);

/// From `low` to `high`, both included. `low` if `high` is below it.
GSYS_API int32_t gsys_random_between(gsys_random *random, int32_t low, int32_t high);

/// From 0 up to but not including 1.
GSYS_API float gsys_random_float(gsys_random *random);

// ---- Deterministic maths ----
//
// libm's results differ between platforms. These functions give the same bits everywhere, whatever the
// thread's rounding or flush-to-zero mode. Each is accurate to one unit in the last place (ULP) over the
// whole float range, and treats zeros and infinities as C does. Every NaN that they return is 0x7FC00000.
// Angles are in radians.

GSYS_API float gsys_math_sin(float x);
GSYS_API float gsys_math_cos(float x);
GSYS_API float gsys_math_atan2(float y, float x);
GSYS_API float gsys_math_exp(float x);
GSYS_API float gsys_math_log(float x);
GSYS_API float gsys_math_pow(float base, float exponent);

/// The correctly rounded square root, which some C libraries miss by one unit in the last place. It works for
/// floats too: rounding the result to a float gives their correctly rounded root. Below 0 it gives the NaN
/// 0x7FF8000000000000.
GSYS_API double gsys_math_sqrt(double x);

#ifdef __cplusplus
}
#endif

#endif
