// Assertions, files and float modes for the tests.
#include "support.h"

#include "core/fp.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

void fail_test(const char *file, int line, const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    set_hostile_float_mode(false);
    print_error("%s\n", message);
    _fail(file, line);
    abort();
}

void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (value == expected || fabs(value - expected) <= tolerance) return;
    fail_test(file, line, "%.17g is not within %g of %.17g", value, tolerance, expected);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!text || !strstr(text, part))
        fail_test(file, line, "no \"%s\" in \"%s\"", part, text ? text : "NULL");
}

char *read_test_file(const char *path, uint64_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    require(fseek(file, 0, SEEK_END) == 0);
    long length = ftell(file);
    require(length >= 0 && fseek(file, 0, SEEK_SET) == 0);
    char *bytes = calloc((size_t)length + 1, 1);
    require(bytes && fread(bytes, 1, (size_t)length, file) == (size_t)length);
    fclose(file);
    if (size) *size = (uint64_t)length;
    return bytes;
}

const char *data_path_or_skip(const char *name) {
    static char path[1024];
    const char *folder = getenv("GSYS_DATA");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : "../shared/data", name);
    if (access(path, R_OK) != 0) {
        print_message("skipped: no public data at %s\n", path);
        skip();
    }
    return path;
}

#if defined(__aarch64__)
#define FLUSH_TO_ZERO 0x1000000u
#else
#define FLUSH_TO_ZERO 0x8040u // and denormals-are-zero
#endif

void set_hostile_float_mode(bool is_hostile) {
    fesetround(is_hostile ? FE_TOWARDZERO : FE_TONEAREST);
    gsys_fp_mode other_bits = gsys_fp_get() & ~(gsys_fp_mode)FLUSH_TO_ZERO;
    gsys_fp_set(is_hostile ? other_bits | FLUSH_TO_ZERO : other_bits);
}

bool float_mode_is_hostile(void) {
    return (gsys_fp_get() & FLUSH_TO_ZERO) != 0;
}
