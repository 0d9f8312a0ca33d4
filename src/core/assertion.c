// What a failed assertion does. This is the only code that prints or aborts, and a normal build leaves it
// out.
#include "compiler.h"

#if GSYS_ASSERTS

#include <stdio.h>
#include <stdlib.h>

void gsys_assertion_failed(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: gsys assertion failed: %s\n", file, line, condition);
    abort();
}

#endif
