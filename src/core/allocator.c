// The default allocator: mimalloc where it can be loaded, else libc.
//
// Debian's mimalloc exports malloc and operator new, so linking it would take over the host's allocator.
// It is opened privately with dlopen instead, once. It is never closed, because its thread-exit hooks must
// outlive this library. If the host already has a mimalloc, that copy is used: a second copy would call into
// the host's, and crash if their versions differed.
#include "compiler.h"

#include <gsys/core.h>

#include <stdlib.h>

#ifndef GSYS_MIMALLOC
#define GSYS_MIMALLOC 1
#endif

#if GSYS_MIMALLOC && (defined(__linux__) || defined(__APPLE__) || defined(__FreeBSD__))
#define CAN_LOAD_MIMALLOC 1
#include <dlfcn.h>
#include <pthread.h>
#else
#define CAN_LOAD_MIMALLOC 0
#endif

#ifdef _WIN32
#include <malloc.h>
#endif

static void *libc_allocate(void *user, uint64_t bytes, uint32_t alignment) {
    (void)user;
    if (bytes > PTRDIFF_MAX) return NULL;
#ifdef _WIN32
    return _aligned_malloc((size_t)bytes, alignment);
#else
    if (alignment <= _Alignof(max_align_t)) return malloc((size_t)bytes);
    return aligned_alloc(alignment, ((size_t)bytes + alignment - 1) / alignment * alignment);
#endif
}

static void libc_release(void *user, void *block, uint64_t bytes, uint32_t alignment) {
    (void)user, (void)bytes, (void)alignment;
#ifdef _WIN32
    _aligned_free(block);
#else
    free(block);
#endif
}

static const gsys_allocator libc_allocator = {sizeof libc_allocator, 0, libc_allocate, libc_release, NULL};

#if CAN_LOAD_MIMALLOC

static struct {
    void *(*malloc_aligned)(size_t size, size_t alignment);
    void (*free)(void *block);
} mimalloc;

static void *mimalloc_allocate(void *user, uint64_t bytes, uint32_t alignment) {
    (void)user;
    return bytes > PTRDIFF_MAX ? NULL : mimalloc.malloc_aligned((size_t)bytes, alignment);
}

static void mimalloc_release(void *user, void *block, uint64_t bytes, uint32_t alignment) {
    (void)user, (void)bytes, (void)alignment;
    mimalloc.free(block);
}

// Memory checkers see only libc's blocks, and a fully static program cannot share a libc with what it loads.
static bool must_use_libc(void *program) {
    static const char *const checkers[] = {"__asan_init", "__hwasan_init", "__lsan_init", "__msan_init",
                                           "__tsan_init"};
    const char *setting = getenv("MIMALLOC"), *preloaded = getenv("LD_PRELOAD");
    if (setting && strcmp(setting, "0") == 0) return true;
    if (preloaded && strstr(preloaded, "vgpreload")) return true;
    bool is_static = !dlsym(program, "malloc");
    if (is_static) return true;
    for (uint32_t i = 0; i < GSYS_COUNT_OF(checkers); i++) {
        if (dlsym(program, checkers[i])) return true;
    }
    return false;
}

// A handle through which mimalloc's functions can be looked up, or NULL.
static void *find_mimalloc(void *program) {
    static const char *const files[] = {"libmimalloc.so.2", "libmimalloc.so.3", "libmimalloc.dylib"};
    if (dlsym(program, "mi_free")) return program;
    void *library = NULL;
    for (uint32_t i = 0; i < GSYS_COUNT_OF(files) && !library; i++)
        library = dlopen(files[i], RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    return library;
}

static void load_mimalloc(void) {
    void *program = dlopen(NULL, RTLD_LAZY);
    void *library = program && !must_use_libc(program) ? find_mimalloc(program) : NULL;
    void *allocate = library ? dlsym(library, "mi_malloc_aligned") : NULL;
    void *release = library ? dlsym(library, "mi_free") : NULL;
    if (allocate && release) {
        // ISO C has no cast from an object pointer to a function pointer.
        memcpy(&mimalloc.malloc_aligned, &allocate, sizeof allocate);
        memcpy(&mimalloc.free, &release, sizeof release);
    }
    if (program) dlclose(program);
    dlerror(); // clears the error of a failed look-up, which the host might otherwise read
}

const gsys_allocator *gsys_allocator_default(void) {
    static const gsys_allocator allocator = {sizeof allocator, 0, mimalloc_allocate, mimalloc_release, NULL};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_mimalloc);
    return mimalloc.free ? &allocator : &libc_allocator;
}

#else

const gsys_allocator *gsys_allocator_default(void) {
    return &libc_allocator;
}

#endif

const char *gsys_allocator_default_name(void) {
    return gsys_allocator_default() == &libc_allocator ? "libc" : "mimalloc";
}
