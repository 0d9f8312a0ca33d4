// Error messages, and the copying of size-prefixed structs.
#include "error.h"

#include "text.h"

// A larger `size` is far more likely an unset field than a struct from a later release.
enum {
    MAX_STRUCT_SIZE = 4096
};

const char *gsys_result_text(gsys_result result) {
    switch (result) {
    case GSYS_OK: return "ok";
    case GSYS_ERR_ARGUMENT: return "bad argument";
    case GSYS_ERR_MEMORY: return "out of memory";
    case GSYS_ERR_STALE_HANDLE: return "stale handle";
    case GSYS_ERR_NOT_FOUND: return "not found";
    case GSYS_ERR_EXISTS: return "already exists";
    case GSYS_ERR_BUSY: return "not allowed inside a callback";
    case GSYS_ERR_LIMIT: return "past a limit";
    case GSYS_ERR_CAPACITY: return "buffer too small";
    case GSYS_ERR_TIME: return "time cannot go back";
    case GSYS_ERR_STATE: return "not possible in this state";
    case GSYS_ERR_SYNTAX: return "syntax error";
    case GSYS_ERR_INVALID: return "invalid input";
    case GSYS_ERR_CORRUPT: return "damaged data";
    case GSYS_ERR_VERSION: return "unreadable version";
    case GSYS_ERR_IO: return "storage failed";
    case GSYS_ERR_NOT_LOADED: return "not loaded";
    case GSYS_ERR_UNSUPPORTED: return "not supported by this build";
    default: return "unknown result";
    }
}

const char *gsys_error_format(const gsys_error *error, char *out, uint64_t capacity) {
    if (!out || capacity == 0) return "";
    gsys_text text = gsys_text_to(out, capacity);
    if (error) {
        gsys_text_add(&text, error->source);
        if (error->line) {
            gsys_text_format(&text, "%s%u:%u", error->source[0] ? ":" : "", error->line, error->column);
        }
        if (text.size) gsys_text_add(&text, ": ");
        gsys_text_add(&text, error->message);
    }
    gsys_text_finish(&text, NULL);
    return out;
}

gsys_result gsys_vfail_at(gsys_error *error, gsys_result result, const char *source, uint32_t line,
                          uint32_t column, const char *format, va_list arguments) {
    if (!error) return result;
    // Built in a local, because the arguments may quote the error that this one replaces.
    gsys_error filled = {.result = result, .line = line, .column = column, .item = GSYS_NONE};
    gsys_text name = gsys_text_to(filled.source, sizeof filled.source);
    gsys_text_add(&name, source);
    gsys_text_finish(&name, NULL);
    gsys_text_line(filled.message, sizeof filled.message, format, arguments);
    *error = filled;
    return result;
}

gsys_result gsys_fail(gsys_error *error, gsys_result result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gsys_vfail_at(error, result, NULL, 0, 0, format, arguments);
    va_end(arguments);
    return result;
}

gsys_result gsys_fail_item(gsys_error *error, gsys_result result, uint32_t item, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gsys_vfail_at(error, result, NULL, 0, 0, format, arguments);
    va_end(arguments);
    if (error) error->item = item;
    return result;
}

gsys_result gsys_fail_at(gsys_error *error, gsys_result result, const char *source, uint32_t line,
                         uint32_t column, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gsys_vfail_at(error, result, source, line, column, format, arguments);
    va_end(arguments);
    return result;
}

// The size that a host's struct states, or 0 if no struct could have it.
static uint32_t host_struct_size(const void *host_struct) {
    uint32_t size;
    memcpy(&size, host_struct, sizeof size);
    return size % sizeof size == 0 && size <= MAX_STRUCT_SIZE ? size : 0;
}

gsys_result gsys_desc_read(void *library_struct, uint32_t size, const void *host_struct) {
    memset(library_struct, 0, size);
    if (host_struct) {
        uint32_t host_size = host_struct_size(host_struct);
        if (host_size == 0) return GSYS_ERR_ARGUMENT;
        for (uint32_t i = size; i < host_size; i++) {
            if (((const uint8_t *)host_struct)[i]) return GSYS_ERR_ARGUMENT;
        }
        memcpy(library_struct, host_struct, GSYS_MIN(host_size, size));
    }
    memcpy(library_struct, &size, sizeof size);
    return GSYS_OK;
}

gsys_result gsys_desc_write(void *host_struct, const void *library_struct, uint32_t size) {
    uint32_t host_size = host_struct ? host_struct_size(host_struct) : 0;
    if (host_size == 0) return GSYS_ERR_ARGUMENT;
    memset(host_struct, 0, host_size);
    memcpy(host_struct, library_struct, GSYS_MIN(host_size, size));
    memcpy(host_struct, &host_size, sizeof host_size);
    return GSYS_OK;
}
