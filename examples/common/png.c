// Writing PNG files with stb_image_write.
#include "common.h"

#include <stdio.h>

#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#ifndef __clang_analyzer__ // keeps stb's code out of the linter's report
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
#include <stb/stb_image_write.h>

typedef struct png_output {
    const char *path;
    bool is_written;
} png_output;

static void write_encoded(void *context, void *bytes, int size) {
    png_output *output = context;
    output->is_written = file_write(output->path, bytes, (size_t)size);
}

bool png_write(const char *path, const uint8_t *rgb, int width, int height) {
    png_output output = {.path = path};
    if (!stbi_write_png_to_func(write_encoded, &output, width, height, 3, rgb, 3 * width)) {
        fprintf(stderr, "%s: out of memory for the image\n", path);
    }
    return output.is_written;
}
