// Returning errors, and reading the structs that carry their own size.
#ifndef GSYS_CORE_ERROR_H
#define GSYS_CORE_ERROR_H

#include "compiler.h"

#include <gsys/core.h>

#include <stdarg.h>

#define GSYS_TRY(call)                                                                                       \
    do {                                                                                                     \
        gsys_result tried = (call);                                                                          \
        if (GSYS_UNLIKELY(tried != GSYS_OK)) return tried;                                                   \
    } while (0)

// Each fills `error`, if there is one, and returns `result`. Formats take no floats, whose text depends on
// the locale: pass gsys_number_text(x).text. Control characters in the message become spaces.
gsys_result gsys_fail(gsys_error *error, gsys_result result, const char *format, ...) GSYS_PRINTF(3, 4);
gsys_result gsys_fail_item(gsys_error *error, gsys_result result, uint32_t item, const char *format, ...)
    GSYS_PRINTF(4, 5);
gsys_result gsys_fail_at(gsys_error *error, gsys_result result, const char *source, uint32_t line,
                         uint32_t column, const char *format, ...) GSYS_PRINTF(6, 7);
gsys_result gsys_vfail_at(gsys_error *error, gsys_result result, const char *source, uint32_t line,
                          uint32_t column, const char *format, va_list arguments) GSYS_PRINTF(6, 0);

// Passes `result` on; a failure fills `error` with the result's own text.
static inline gsys_result gsys_fail_plain(gsys_error *error, gsys_result result) {
    if (result != GSYS_OK) gsys_fail(error, result, "%s", gsys_result_text(result));
    return result;
}

// Copies a host's descriptor into this release's struct of `size` bytes. Fields that the host's lacks, or all
// if it is NULL, become zero. Refuses size 0 and a non-zero unknown tail.
gsys_result gsys_desc_read(void *ours, uint32_t size, const void *theirs);

// Copies this release's struct of `size` bytes into a host's output, up to the size that it states.
gsys_result gsys_desc_write(void *theirs, const void *ours, uint32_t size);

#endif
