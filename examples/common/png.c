// PNG files, through stb_image_write.
#include "common.h"

#include <stdio.h>

#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#ifndef __clang_analyzer__ // stb is not ours to lint
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
#include <stb/stb_image_write.h>

typedef struct destination {
    const char *path;
    bool written;
} destination;

static void write_encoded(void *context, void *bytes, int size) {
    destination *to = context;
    to->written = file_write(to->path, bytes, (size_t)size);
}

bool png_write(const char *path, const uint8_t *rgb, int width, int height) {
    destination to = {path, false};
    if (!stbi_write_png_to_func(write_encoded, &to, width, height, 3, rgb, 3 * width)) {
        fprintf(stderr, "%s: out of memory for the image\n", path);
    }
    return to.written;
}
