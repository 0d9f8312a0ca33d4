// A host that is built with its own flags. It fails if gsys's have leaked into them.
#include <gsys/gsys.h>

#include <stdio.h>

#if defined(GSYS_BUILD) || (defined(HOST_USES_FAST_MATH) && !defined(__FAST_MATH__))
#error "gsys has changed the host's flags"
#endif

int main(void) {
    const float depths[] = {-1, 2, -3, 4};
    uint32_t order[4];
    gsys_sort *sort;
    if (gsys_sort_create(NULL, &sort) != GSYS_OK) return 1;
    if (gsys_sort_floats(sort, depths, 4, GSYS_SORT_DESCENDING, order) != GSYS_OK) return 1;
    printf("%u %u %u %u\n", order[0], order[1], order[2], order[3]);
    gsys_sort_destroy(sort);
    return 0;
}
