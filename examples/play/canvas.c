// Draws antialiased shapes. For a rounded box, a pixel's coverage comes from its signed distance to the edge.
// For a polygon, it is summed over several scan lines in each row of pixels.
#include "canvas.h"

#include <gsys/core.h>

// Converts a coordinate to a pixel index from 0 to `limit`.
static int clip(float coordinate, int limit) {
    return (int)clamp(coordinate, 0, (float)limit);
}

// fmaxf would be a library call in the inner loop, because of its rules for NaN.
static float larger(float a, float b) {
    return a > b ? a : b;
}

// The weight for mix_256 of a pixel that is fully covered.
static float full_weight(colour paint) {
    return (float)alpha_of(paint) * 256 / 255;
}

// ---- Rounded boxes ----

// The signed distance to a shape's edge, negative inside, from a point at (dx, dy) from its centre.
// `axis` is the direction of its angle.
static float distance_to_edge(const shape *form, vec2 axis, float dx, float dy) {
    float along = fabsf(dx * axis.x + dy * axis.y) - (form->half_size.x - form->corner_radius);
    float across = fabsf(dy * axis.x - dx * axis.y) - (form->half_size.y - form->corner_radius);
    bool is_at_corner = along > 0 && across > 0;
    float to_edge =
        (is_at_corner ? length_of(vec(along, across)) : larger(along, across)) - form->corner_radius;
    return form->stroke > 0 ? fabsf(to_edge) - form->stroke / 2 : to_edge;
}

void draw_shape(bitmap *canvas, shape form, colour paint) {
    float weight = full_weight(paint);
    if (weight <= 0) return;
    vec2 axis = direction_of(form.angle);
    float softness = 1 + form.blur;
    float margin = (softness + form.stroke) / 2; // how far paint reaches outside the edge

    // Half the size of the bounding box.
    vec2 core = offset_by(form.half_size, -form.corner_radius, -form.corner_radius);
    vec2 extent = vec(fabsf(axis.x) * core.x + fabsf(axis.y) * core.y + form.corner_radius + margin,
                      fabsf(axis.y) * core.x + fabsf(axis.x) * core.y + form.corner_radius + margin);

    // In a box that is not rotated, a row's pixels within this distance of
    // the centre all have the same coverage.
    float flat_extent = form.angle == 0 ? form.half_size.x - larger(form.corner_radius, margin) : 0;

    int top = clip(form.centre.y - extent.y, canvas->height);
    int bottom = clip(form.centre.y + extent.y + 1, canvas->height);
    for (int y = top; y < bottom; y++) {
        float dy = (float)y + 0.5f - form.centre.y;
        float left = -extent.x, right = extent.x;
        if (fabsf(axis.y) >
            0.01f) { // a slanted line crosses only a small part of each row of its bounding box
            float middle = dy * axis.x / axis.y;
            float half_width = (form.half_size.y + margin) / fabsf(axis.y);
            left = fmaxf(left, middle - half_width);
            right = fminf(right, middle + half_width);
        }
        colour *row = canvas->pixels + y * canvas->width;
        int row_end = clip(form.centre.x + right + 1, canvas->width);
        for (int x = clip(form.centre.x + left, canvas->width); x < row_end;) {
            float dx = (float)x + 0.5f - form.centre.x;
            float coverage = clamp(0.5f - distance_to_edge(&form, axis, dx, dy) / softness, 0, 1);
            uint32_t pixel_weight = (uint32_t)(int)(weight * coverage);
            int run_end = fabsf(dx) < flat_extent - 1 ? clip(form.centre.x + flat_extent, row_end) : x + 1;
            for (; pixel_weight && x < run_end; x++) row[x] = mix_256(row[x], paint, pixel_weight);
            x = run_end;
        }
    }
}

static shape box_shape(box area, float corner_radius) {
    vec2 half_size = vec(area.width / 2, area.height / 2);
    return (shape){
        .centre = offset_by(half_size, area.x, area.y),
        .half_size = half_size,
        .corner_radius = fminf(corner_radius, fminf(half_size.x, half_size.y)),
    };
}

static shape disc_shape(vec2 centre, float radius) {
    return (shape){.centre = centre, .half_size = vec(radius, radius), .corner_radius = radius};
}

void draw_box(bitmap *canvas, box area, float corner_radius, colour paint) {
    if (area.width > 0 && area.height > 0) draw_shape(canvas, box_shape(area, corner_radius), paint);
}

void draw_outline(bitmap *canvas, box area, float corner_radius, colour paint) {
    box through_pixel_centres = make_box(area.x + 0.5f, area.y + 0.5f, area.width - 1, area.height - 1);
    shape outline = box_shape(through_pixel_centres, corner_radius);
    outline.stroke = 1;
    draw_shape(canvas, outline, paint);
}

void draw_disc(bitmap *canvas, vec2 centre, float radius, colour paint) {
    draw_shape(canvas, disc_shape(centre, radius), paint);
}

void draw_glow(bitmap *canvas, vec2 centre, float radius, colour paint) {
    shape glow = disc_shape(centre, radius / 2);
    glow.blur = radius;
    draw_shape(canvas, glow, paint);
}

void draw_ring(bitmap *canvas, vec2 centre, float radius, float width, colour paint) {
    shape ring = disc_shape(centre, radius);
    ring.stroke = width;
    draw_shape(canvas, ring, paint);
}

void draw_line(bitmap *canvas, vec2 from, vec2 to, float width, colour paint) {
    shape line = {
        .centre = lerp(from, to, 0.5f),
        .half_size = vec((distance(from, to) + width) / 2, width / 2),
        .corner_radius = width / 2,
        .angle = atan2f(to.y - from.y, to.x - from.x),
    };
    draw_shape(canvas, line, paint);
}

enum {
    DASH_PERIOD = 14, // a dash and a gap
    MAX_DASHES = 2000
};

void draw_dashed_line(bitmap *canvas, vec2 from, vec2 to, float width, colour paint) {
    float count = roundf(clamp(distance(from, to) / DASH_PERIOD, 1, MAX_DASHES));
    for (int i = 0; i < (int)count; i++) {
        float start = ((float)i + 0.25f) / count;
        draw_line(canvas, lerp(from, to, start), lerp(from, to, start + 0.5f / count), width, paint);
    }
}

void draw_dashed_ring(bitmap *canvas, vec2 centre, float radius, float width, colour paint) {
    float count = roundf(clamp(FULL_TURN * radius / DASH_PERIOD, 8, MAX_DASHES));
    for (int i = 0; i < (int)count; i++) {
        vec2 from = add_scaled(centre, direction_of(FULL_TURN * (float)i / count), radius);
        vec2 to = add_scaled(centre, direction_of(FULL_TURN * ((float)i + 0.5f) / count), radius);
        draw_line(canvas, from, to, width, paint);
    }
}

// ---- Polygons ----

enum {
    SCAN_LINES = 4, // in each row of pixels
    MAX_POLYGON_WIDTH = 1024
};

// Where an edge crosses a scan line of row `y`, the coverage of all the pixels to the right rises or falls
// by 1. This records each such change in `deltas`, split between the two pixels at the crossing.
static void add_crossings(float *deltas, int left, int width, int y, vec2 from, vec2 to) {
    float sign = from.y < to.y ? 1 : -1;
    for (int line = 0; line < SCAN_LINES; line++) {
        float line_y = (float)y + ((float)line + 0.5f) / SCAN_LINES;
        if ((from.y < line_y) == (to.y < line_y)) continue;
        vec2 crossing = lerp(from, to, (line_y - from.y) / (to.y - from.y));
        float x = clamp(crossing.x - (float)left, 0, (float)width);
        deltas[(int)x] += sign * (floorf(x) + 1 - x);
        deltas[(int)x + 1] += sign * (x - floorf(x));
    }
}

float draw_polygon(bitmap *canvas, const vec2 *corners, uint32_t count, colour paint) {
    vec2 low = vec(INFINITY, INFINITY), high = vec(-INFINITY, -INFINITY);
    for (uint32_t i = 0; i < count; i++) {
        low = vec(fminf(low.x, corners[i].x), fminf(low.y, corners[i].y));
        high = vec(fmaxf(high.x, corners[i].x), fmaxf(high.y, corners[i].y));
    }
    int left = clip(low.x, canvas->width);
    int width = clip(high.x + 1, canvas->width) - left;
    if (width <= 0) return 0;
    if (width > MAX_POLYGON_WIDTH) width = MAX_POLYGON_WIDTH;

    float line_weight = full_weight(paint) / SCAN_LINES, area = 0;
    for (int y = clip(low.y, canvas->height); y < clip(high.y + 1, canvas->height); y++) {
        float deltas[MAX_POLYGON_WIDTH + 2] = {0};
        for (uint32_t i = 0; i < count; i++) {
            add_crossings(deltas, left, width, y, corners[i], corners[(i + 1) % count]);
        }

        colour *row = canvas->pixels + y * canvas->width + left;
        float lines_inside = 0;
        for (int x = 0; x < width; x++) {
            lines_inside += deltas[x];
            area += fabsf(lines_inside) / SCAN_LINES;
            float weight = line_weight * clamp(fabsf(lines_inside), 0, SCAN_LINES);
            row[x] = mix_256(row[x], paint, (uint32_t)(int)weight);
        }
    }
    return area;
}

// ---- Noise ----

enum {
    LATTICE_EDGE = 128 // a power of two; the noise repeats after this
};

static float smoothstep(float t) {
    return t * t * (3 - 2 * t);
}

float noise(float x, float y) {
    static float lattice[LATTICE_EDGE][LATTICE_EDGE];
    static bool is_filled;
    if (!is_filled) {
        gsys_random random;
        gsys_random_seed(&random, 1, 1);
        for (int row = 0; row < LATTICE_EDGE; row++) {
            for (int column = 0; column < LATTICE_EDGE; column++) {
                lattice[row][column] = gsys_random_float(&random);
            }
        }
        is_filled = true;
    }
    const int wrap = LATTICE_EDGE - 1;
    int column = (int)x - (x < 0), row = (int)y - (y < 0); // rounded down
    float across = smoothstep(x - (float)column), down = smoothstep(y - (float)row);
    const float *above = lattice[row & wrap], *below = lattice[(row + 1) & wrap];
    int left = column & wrap, right = (column + 1) & wrap;
    float top = above[left] * (1 - across) + above[right] * across;
    float bottom = below[left] * (1 - across) + below[right] * across;
    return top * (1 - down) + bottom * down;
}
