// The version of the library that is linked.
#include "compiler.h"

#include <gsys/core.h>

#define QUOTED(token) #token
#define DOTTED(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)

uint32_t gsys_version(void) {
    return GSYS_VERSION;
}

const char *gsys_version_text(void) {
    return DOTTED(GSYS_VERSION_MAJOR, GSYS_VERSION_MINOR, GSYS_VERSION_PATCH);
}
