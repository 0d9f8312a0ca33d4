// A host with a mimalloc of its own, linked or preloaded. It prints which copy gsys allocates from.
#include <gsys/index.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    gsys_index *index;
    if (gsys_index_create(NULL, &index) != GSYS_OK) return 1;
    for (uint64_t id = 0; id < 100000; id++) {
        if (gsys_index_add(index, id, &(gsys_object){0}) != GSYS_OK) return 1;
    }

    bool (*is_the_hosts)(const void *block);
    void *symbol = dlsym(dlopen(NULL, RTLD_LAZY), "mi_is_in_heap_region");
    if (!symbol) return 1;
    memcpy(&is_the_hosts, &symbol, sizeof symbol);
    printf("%s, the host's: %s; the system's is loaded: %s\n", gsys_allocator_default_name(),
           is_the_hosts(index) ? "yes" : "no",
           dlopen("libmimalloc.so.2", RTLD_NOW | RTLD_NOLOAD) ? "yes" : "no");
    return gsys_index_destroy(index);
}
