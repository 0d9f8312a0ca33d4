// Shapes. A pixel's cover comes from its distance to the shape's edge, or for a polygon from scan lines.
#include "canvas.h"

#include <gsys/core.h>

static int clipped(float at, int limit) {
    return (int)clamp(at, 0, (float)limit);
}

static float larger(float a, float b) {
    return a > b ? a : b;
}

void draw_shape(canvas *c, shape s, colour paint) {
    vec along = heading(s.angle), core = {s.half.x - s.corner, s.half.y - s.corner};
    float softness = 1 + s.blur, margin = (softness + s.stroke) / 2;
    float opacity = (float)(255 - (paint >> 24)) * 256 / 255;
    vec reach = {fabsf(along.x) * core.x + fabsf(along.y) * core.y + s.corner + margin,
                 fabsf(along.y) * core.x + fabsf(along.x) * core.y + s.corner + margin};
    // Between these offsets in a row of an upright box, the cover depends on the row alone.
    float level = s.angle == 0 ? s.half.x - larger(s.corner, margin) : 0;
    int bottom = opacity > 0 ? clipped(s.centre.y + reach.y + 1, c->height) : 0;
    for (int y = clipped(s.centre.y - reach.y, c->height); y < bottom; y++) {
        colour *row = c->pixels + y * c->width;
        float dy = (float)y + 0.5f - s.centre.y, left = -reach.x, right = reach.x;
        if (fabsf(along.y) > 0.01f) {
            float middle = dy * along.x / along.y, spread = (s.half.y + margin) / fabsf(along.y);
            left = larger(left, middle - spread);
            right = -larger(-right, -middle - spread);
        }
        for (int x = clipped(s.centre.x + left, c->width), end = clipped(s.centre.x + right + 1, c->width);
             x < end;) {
            float dx = (float)x + 0.5f - s.centre.x;
            float u = fabsf(dx * along.x + dy * along.y) - core.x;
            float v = fabsf(dy * along.x - dx * along.y) - core.y;
            float edge = (u > 0 && v > 0 ? sqrtf(u * u + v * v) : larger(u, v)) - s.corner;
            if (s.stroke > 0) edge = fabsf(edge) - s.stroke / 2;
            uint32_t share = (uint32_t)(int)(opacity * clamp(0.5f - edge / softness, 0, 1));
            int stop = fabsf(dx) < level - 1 ? clipped(s.centre.x + level, end) : x + 1;
            for (; share && x < stop; x++) row[x] = mix_256(row[x], paint, share);
            x = stop;
        }
    }
}

static shape shape_of(box b, float corner) {
    vec half = {b.width / 2, b.height / 2};
    return (shape){shifted(half, b.x, b.y), half, .corner = fminf(corner, fminf(half.x, half.y))};
}

void draw_box(canvas *c, box b, float corner, colour paint) {
    if (b.width > 0 && b.height > 0) draw_shape(c, shape_of(b, corner), paint);
}

void draw_frame(canvas *c, box b, float corner, colour paint) {
    shape outline = shape_of((box){b.x + 0.5f, b.y + 0.5f, b.width - 1, b.height - 1}, corner);
    outline.stroke = 1;
    draw_shape(c, outline, paint);
}

void draw_disc(canvas *c, vec centre, float radius, colour paint) {
    draw_shape(c, (shape){centre, {radius, radius}, .corner = radius}, paint);
}

void draw_glow(canvas *c, vec centre, float radius, colour paint) {
    draw_shape(c, (shape){centre, {radius / 2, radius / 2}, .corner = radius / 2, .blur = radius}, paint);
}

void draw_ring(canvas *c, vec centre, float radius, float width, colour paint) {
    draw_shape(c, (shape){centre, {radius, radius}, .corner = radius, .stroke = width}, paint);
}

void draw_line(canvas *c, vec from, vec to, float width, colour paint) {
    shape line = {
        between(from, to, 0.5f), {(distance(from, to) + width) / 2, width / 2}, .corner = width / 2};
    line.angle = atan2f(to.y - from.y, to.x - from.x);
    draw_shape(c, line, paint);
}

enum {
    DASH = 14,
    MAX_DASHES = 2000
};

void draw_dashes(canvas *c, vec from, vec to, float width, colour paint) {
    float count = roundf(clamp(distance(from, to) / DASH, 1, MAX_DASHES));
    for (int i = 0; i < (int)count; i++) {
        float start = ((float)i + 0.25f) / count;
        draw_line(c, between(from, to, start), between(from, to, start + 0.5f / count), width, paint);
    }
}

void draw_dashed_ring(canvas *c, vec centre, float radius, float width, colour paint) {
    float count = roundf(clamp(TURN * radius / DASH, 8, MAX_DASHES));
    for (int i = 0; i < (int)count; i++) {
        draw_line(c, plus(centre, heading(TURN * (float)i / count), radius),
                  plus(centre, heading(TURN * ((float)i + 0.5f) / count), radius), width, paint);
    }
}

enum {
    SCANS = 4, // in a row of pixels
    MAX_POLYGON_WIDTH = 1024
};

// Each edge that a scan line crosses adds to the cover of all that lies to its right, or takes from it.
float draw_polygon(canvas *c, const vec *corners, uint32_t count, colour paint) {
    vec low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        low = (vec){fminf(low.x, corners[i].x), fminf(low.y, corners[i].y)};
        high = (vec){fmaxf(high.x, corners[i].x), fmaxf(high.y, corners[i].y)};
    }
    int left = clipped(low.x, c->width), width = clipped(high.x + 1, c->width) - left;
    if (width > MAX_POLYGON_WIDTH) width = MAX_POLYGON_WIDTH;
    float opacity = (float)(255 - (paint >> 24)) * 256 / 255 / SCANS, area = 0;
    for (int y = clipped(low.y, c->height); width > 0 && y < clipped(high.y + 1, c->height); y++) {
        float steps[MAX_POLYGON_WIDTH + 2] = {0}, cover = 0;
        for (uint32_t i = 0; i < count; i++) {
            vec a = corners[i], b = corners[i + 1 < count ? i + 1 : 0];
            for (int scan = 0; scan < SCANS; scan++) {
                float line = (float)y + ((float)scan + 0.5f) / SCANS, sign = a.y < b.y ? 1 : -1;
                if ((a.y < line) == (b.y < line)) continue;
                float x = clamp(between(a, b, (line - a.y) / (b.y - a.y)).x - (float)left, 0, (float)width);
                steps[(int)x] += sign * (floorf(x) + 1 - x);
                steps[(int)x + 1] += sign * (x - floorf(x));
            }
        }
        colour *row = c->pixels + y * c->width + left;
        for (int x = 0; x < width; x++) {
            cover += steps[x];
            area += fabsf(cover) / SCANS;
            row[x] = mix_256(row[x], paint, (uint32_t)(int)(opacity * clamp(fabsf(cover), 0, SCANS)));
        }
    }
    return area;
}

float noise(float x, float y) {
    enum {
        EDGE = 128
    };
    static float lattice[EDGE][EDGE];
    static gsys_random dice;
    if (!dice.state) {
        gsys_random_seed(&dice, 1, 1);
        for (int i = 0; i < EDGE * EDGE; i++) lattice[i / EDGE][i % EDGE] = gsys_random_float(&dice);
    }
    int column = (int)x - (x < 0), row = (int)y - (y < 0);
    float u = x - (float)column, v = y - (float)row;
    u = u * u * (3 - 2 * u);
    v = v * v * (3 - 2 * v);
    const float *above = lattice[row & (EDGE - 1)], *below = lattice[(row + 1) & (EDGE - 1)];
    int left = column & (EDGE - 1), right = (column + 1) & (EDGE - 1);
    return (above[left] * (1 - u) + above[right] * u) * (1 - v) +
           (below[left] * (1 - u) + below[right] * u) * v;
}
