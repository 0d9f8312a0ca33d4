// The command line, the window and the loop. The game ticks at a fixed rate, and a frame is drawn only when
// something has changed.
#include "play.h"

#define SDL_MAIN_HANDLED
#include <SDL2/SDL.h>
#include <errno.h>
#include <inttypes.h>

static const char usage[] =
    "usage: play [--map FILE.map] [--mission FILE.json] [--mod FILE.json]... [--brain FILE.json]\n"
    "            [--seed N] [--ticks N] [--save FILE] [--image FILE.png] [--fps N] [--help]\n"
    "\n"
    "Plays skirmish in a window, which shows the keys. Saving the mission, a mod or the brain reloads it.\n"
    "\n"
    "  --map FILE.map       a Moving AI map (default: one generated from the seed)\n"
    "  --mission FILE.json  the mission (default: the game's missions/ambush.json)\n"
    "  --mod FILE.json      lay a mod over the mission; several are laid on in order\n"
    "  --brain FILE.json    how units choose (default: the game's brains/unit.json)\n"
    "  --seed N             of the dice, the spawn places and the generated map (default: 1)\n"
    "  --ticks N            let the mission play itself until tick N, and open paused there\n"
    "  --save FILE          for F5 and F9 (default: quick.save, in the user's data folder)\n"
    "  --image FILE.png     for F12 (default: screenshot.png, in the same folder)\n"
    "  --fps N              the most frames in a second, from 1 to 240 (default: 60)\n";

enum {
    WINDOW_WIDTH = 1280,
    WINDOW_HEIGHT = 760,
    POLL_MILLISECONDS = 120,
    PAN_PIXELS_PER_SECOND = 900,
    AFTERMATH_TICKS = 60 // for which the picture moves on when the game is over
};

typedef struct options {
    const char *map, *mission, *brain, *save, *image;
    mod_list mods;
    uint64_t seed, ticks, fps;
    bool help;
} options;

static bool read_number(const char *flag, const char *text, uint64_t low, uint64_t high, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (text[0] >= '0' && text[0] <= '9' && !*end && !errno && *number >= low && *number <= high) return true;
    fprintf(stderr, "play: %s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"\n", flag, low,
            high, text);
    return false;
}

static bool read_options(char **arguments, options *o) {
    const char *mod;
    const struct {
        const char *flag;
        const char **text;
        uint64_t *number, low, high;
    } known[] = {
        {"--map", .text = &o->map},       {"--mission", .text = &o->mission},
        {"--brain", .text = &o->brain},   {"--save", .text = &o->save},
        {"--image", .text = &o->image},   {"--seed", NULL, &o->seed, 0, UINT64_MAX},
        {"--fps", NULL, &o->fps, 1, 240}, {"--ticks", NULL, &o->ticks, 1, 100000},
        {"--mod", .text = &mod},
    };
    for (const char *argument; (argument = *arguments++);) {
        o->help = strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
        if (o->help) return true;
        size_t length = strcspn(argument, "=");
        uint32_t i = 0;
        while (i < COUNT_OF(known) &&
               (strncmp(argument, known[i].flag, length) != 0 || known[i].flag[length]))
            i++;
        if (i == COUNT_OF(known)) {
            fprintf(stderr, "play: unknown option \"%s\"; --help lists them\n", argument);
            return false;
        }
        if (!argument[length] && (!*arguments || strncmp(*arguments, "--", 2) == 0)) {
            fprintf(stderr, "play: %s needs a value\n", argument);
            return false;
        }
        const char *value = argument[length] ? argument + length + 1 : *arguments++;
        if (known[i].text) {
            *known[i].text = value;
            if (known[i].text == &mod && !mod_list_add(&o->mods, mod)) return false;
        } else if (!read_number(known[i].flag, value, known[i].low, known[i].high, known[i].number)) {
            return false;
        }
    }
    return true;
}

// ---- A frame ----

static void draw(app *a) {
    land_draw(a);
    stains_draw(a);
    fog_draw(a);
    regions_draw(a);
    orders_draw(a);
    figures_draw(a);
    smoke_draw(a);
    effects_draw(a);
    ships_draw(a);
    overlays_draw(a);
    health_bars_draw(a);
    hud_draw(a);
}

static bool window_failed(void) {
    fprintf(stderr, "play: cannot draw in a window: %s\n", SDL_GetError());
    return false;
}

static bool show(app *a, SDL_Window *window) {
    SDL_Surface *screen = SDL_GetWindowSurface(window);
    if (!screen) return window_failed();
    canvas *c = &a->canvas;
    int width = SDL_min(screen->w, MAX_WINDOW_EDGE), height = SDL_min(screen->h, MAX_WINDOW_EDGE);
    if (!c->pixels || c->width != width || c->height != height) {
        free(c->pixels);
        *c = (canvas){must_allocate((size_t)width * (size_t)height, sizeof(colour)), width, height, NULL};
    }
    c->transcript = a->wants_report ? stdout : NULL;
    if (a->wants_report) puts("report");
    draw(a);
    if (a->wants_report) report_print(a);
    if (a->wants_image) image_write(a);
    a->wants_report = a->wants_image = false;
    return (SDL_ConvertPixels(width, height, SDL_PIXELFORMAT_RGB888, c->pixels, width * (int)sizeof(colour),
                              screen->format->format, screen->pixels, screen->pitch) == 0 &&
            SDL_UpdateWindowSurface(window) == 0) ||
           window_failed();
}

// Moves the clock and the camera on, and returns whether the picture has changed.
static bool advance(app *a, float seconds) {
    bool runs = !a->paused && a->fraction < AFTERMATH_TICKS;
    float pace = session_is_over(a) ? 1 : (float)a->speed;
    if (runs) a->fraction += seconds * TICKS_PER_SECOND * pace;
    while (a->fraction > 1 && !a->paused && !session_is_over(a)) {
        a->fraction -= 1;
        session_tick(a);
    }
    vec pan = input_pan(a);
    bool pans = pan.x != 0 || pan.y != 0, has_notice = a->notice_left > 0;
    if (pans) {
        a->follows = false;
        camera_move(a, plus(a->camera, pan, seconds * PAN_PIXELS_PER_SECOND / (float)a->zoom));
    }
    if (runs && a->follows && a->drag == NO_DRAG) camera_follow(a, fminf(2.5f * seconds * pace, 1));
    if (has_notice) a->notice_left -= seconds;
    return runs || pans || has_notice != (a->notice_left > 0);
}

static bool loop(app *a, SDL_Window *window, uint32_t frame_milliseconds) {
    uint32_t last = SDL_GetTicks(), polled = last;
    for (bool changed = false; !a->quits;) {
        // Input is judged against the picture that the player saw, so it comes before the clock moves.
        for (SDL_Event event; !a->wants_report && !a->wants_image && SDL_PollEvent(&event); changed = true) {
            input_handle(a, &event);
        }
        uint32_t now = SDL_GetTicks();
        if (now - polled >= POLL_MILLISECONDS) changed = reload_poll(a) || changed, polled = now;
        changed = advance(a, fminf((float)(now - last) / 1000, 0.25f)) || changed;
        last = now;
        if (changed && !show(a, window)) return false;
        fflush(stdout);

        uint32_t spent = SDL_GetTicks() - now;
        if (spent < frame_milliseconds) SDL_Delay(frame_milliseconds - spent);
        changed = false;
    }
    return true;
}

// ---- Starting and stopping ----

static bool play_in_window(app *a, const options *o) {
    SDL_SetMainReady();
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0) return window_failed();
    // Where there is no screen SDL falls back on one that nobody can see.
    const char *driver = SDL_GetCurrentVideoDriver();
    if (!SDL_getenv("SDL_VIDEODRIVER") && (word_is(driver, "offscreen") || word_is(driver, "dummy"))) {
        fprintf(stderr, "play: there is no display to open a window on; `make demo` plays without one\n");
        return false;
    }
    SDL_Window *window = SDL_CreateWindow("gsys skirmish", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                          WINDOW_WIDTH, WINDOW_HEIGHT, SDL_WINDOW_RESIZABLE);
    if (!window) return window_failed();
    SDL_SetWindowMinimumSize(window, 1024, 640);
    SDL_StopTextInput();

    static char save[4096], image[4096];
    char *folder = o->save && o->image ? NULL : SDL_GetPrefPath("gsys", "skirmish");
    snprintf(save, sizeof save, "%squick.save", folder ? folder : "");
    snprintf(image, sizeof image, "%sscreenshot.png", folder ? folder : "");
    SDL_free(folder);
    a->save_path = o->save ? o->save : save;
    a->image_path = o->image ? o->image : image;

    bool played = show(a, window);
    if (played)
        printf("The window is open. Saving %s reloads it.\n", a->scenario->files[MISSION_FILE].source);
    played = played && loop(a, window, (uint32_t)((1000 + o->fps - 1) / o->fps));
    SDL_DestroyWindow(window);
    return played;
}

static bool start(app *a, const options *o) {
    scenario *from = a->scenario;
    if ((o->map && !tile_map_read(o->map, &from->map)) ||
        (o->brain && !scenario_read_brain(from, o->brain)) || !scenario_read_mission(from, o->mission) ||
        !scenario_read_mods(from, &o->mods) || !session_start(a)) {
        return false;
    }
    reload_reset(a);
    for (uint64_t tick = 1; tick < o->ticks && !a->paused; tick++) session_tick(a);
    camera_follow(a, 1);
    a->paused = o->ticks > 0;
    return true;
}

int main(int argc, char **argv) {
    options o = {.seed = 1, .fps = 60};
    if (argc < 1 || !read_options(argv + 1, &o)) return 2;
    if (o.help) return fputs(usage, stdout) < 0;

    app *a = must_allocate(1, sizeof *a);
    *a = (app){.speed = 1, .zoom = 24, .mouse = {-100, -100}, .faults_are_warnings = true};
    a->canvas = (canvas){.width = WINDOW_WIDTH, .height = WINDOW_HEIGHT};
    a->scenario = must_allocate(1, sizeof *a->scenario);
    *a->scenario = (scenario){.seed = o.seed, .map_path = o.map, .program = argv[0]};
    complaints_listen(note_fault, a);
    bool played = start(a, &o) && play_in_window(a, &o);

    SDL_Quit();
    land_forget(a);
    gsys_grid_destroy(a->puddle);
    session_destroy(a->session);
    scenario_free(&a->refused);
    scenario_free(a->scenario);
    free(a->scenario);
    free(a->canvas.pixels);
    free(a);
    return played ? 0 : 1;
}
