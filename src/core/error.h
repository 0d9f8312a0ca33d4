// Returning errors, and copying the size-prefixed structs that keep the ABI stable across releases.
#ifndef GSYS_CORE_ERROR_H
#define GSYS_CORE_ERROR_H

#include "compiler.h"

#include <gsys/core.h>

#include <stdarg.h>

// Returns from the enclosing function if `call` fails.
#define GSYS_TRY(call)                                                                                       \
    do {                                                                                                     \
        gsys_result gsys_try_result = (call);                                                                \
        if (GSYS_UNLIKELY(gsys_try_result != GSYS_OK)) return gsys_try_result;                               \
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

// Returns `result`. If it is a failure, `error` gets gsys_result_text as its message.
static inline gsys_result gsys_fail_plain(gsys_error *error, gsys_result result) {
    if (result != GSYS_OK) gsys_fail(error, result, "%s", gsys_result_text(result));
    return result;
}

// Copies a host's descriptor into the library's version of the struct, which has `size` bytes. Fields that
// the host's older version lacks become zero, as do all fields if `host_struct` is NULL. Refuses a stated
// size of 0, and a newer version whose extra fields are not zero.
gsys_result gsys_desc_read(void *library_struct, uint32_t size, const void *host_struct);

// Copies the library's struct of `size` bytes into a host's output struct, up to the size that the host
// states.
gsys_result gsys_desc_write(void *host_struct, const void *library_struct, uint32_t size);

#endif
