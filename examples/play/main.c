// The command line, the window and the main loop.
// The game ticks at a fixed rate, and a frame is drawn only when something has changed.
#include "play.h"

#include "../common/options.h"

#define SDL_MAIN_HANDLED
#include <SDL2/SDL.h>

static const char usage[] =
    "usage: play [--map FILE.map] [--mission FILE.json] [--mod FILE.json]... [--brain FILE.json]\n"
    "            [--seed N] [--ticks N] [--save FILE] [--image FILE.png] [--font FILE.ttf] [--fps N]\n"
    "            [--help]\n"
    "\n"
    "Plays skirmish in a window, which shows the keys. Saving the mission, a mod or the brain reloads it.\n"
    "\n"
    "  --map FILE.map       a Moving AI map (default: one generated from the seed)\n"
    "  --mission FILE.json  the mission (default: the game's missions/ambush.json)\n"
    "  --mod FILE.json      apply a mod to the mission; several are applied in order\n"
    "  --brain FILE.json    the units' utility AI (default: the game's brains/unit.json)\n"
    "  --seed N             seeds the combat, the spawns and the generated map (default: 1)\n"
    "  --ticks N            let the mission play itself until tick N, and open paused there\n"
    "  --save FILE          for F5 and F9 (default: quick.save, in the user's data folder)\n"
    "  --image FILE.png     for F12 (default: screenshot.png, in the same folder)\n"
    "  --font FILE.ttf      a TrueType font (default: " DEFAULT_FONT ")\n"
    "  --fps N              the most frames in a second, from 1 to 240 (default: 60)\n";

enum {
    WINDOW_WIDTH = 1280,
    WINDOW_HEIGHT = 760,
    POLL_MILLISECONDS = 120, // between checks for edited files
    PAN_PIXELS_PER_SECOND = 900,
    AFTERMATH_TICKS = 60 // animation continues this long after the game is over
};

typedef struct command_line {
    const char *map, *mission, *brain, *save, *image, *font; // paths; all but the font may be NULL
    mod_list mods;
    uint64_t seed, ticks;
    uint32_t fps;
} command_line;

static command_line parse_options(int argc, char **argv) {
    static const struct option known[] = {
        {.name = "map", .has_arg = required_argument, .val = 'a'},
        {.name = "mission", .has_arg = required_argument, .val = 'm'},
        {.name = "mod", .has_arg = required_argument, .val = 'o'},
        {.name = "brain", .has_arg = required_argument, .val = 'b'},
        {.name = "seed", .has_arg = required_argument, .val = 'e'},
        {.name = "ticks", .has_arg = required_argument, .val = 't'},
        {.name = "save", .has_arg = required_argument, .val = 's'},
        {.name = "image", .has_arg = required_argument, .val = 'i'},
        {.name = "font", .has_arg = required_argument, .val = 'f'},
        {.name = "fps", .has_arg = required_argument, .val = 'p'},
        {.name = "help", .val = 'h'},
        {.name = NULL},
    };
    command_line options = {.font = DEFAULT_FONT, .seed = 1, .fps = 60};
    for (int option; (option = option_next(argc, argv, known)) != -1;) {
        switch (option) {
        case 'a': options.map = optarg; break;
        case 'm': options.mission = optarg; break;
        case 'o':
            if (!mod_list_add(&options.mods, optarg)) exit(2);
            break;
        case 'b': options.brain = optarg; break;
        case 'e': options.seed = option_number(0, UINT64_MAX); break;
        case 't': options.ticks = option_number(1, 100000); break;
        case 's': options.save = optarg; break;
        case 'i': options.image = optarg; break;
        case 'f': options.font = optarg; break;
        case 'p': options.fps = (uint32_t)option_number(1, 240); break;
        default: exit(fputs(usage, stdout) == EOF);
        }
    }
    return options;
}

// ---- A frame ----

// From back to front.
static void draw_frame(play_app *app) {
    land_draw(app);
    decals_draw(app);
    fog_draw(app);
    regions_draw(app);
    orders_draw(app);
    figures_draw(app);
    smoke_draw(app);
    effects_draw(app);
    ships_draw(app);
    overlays_draw(app);
    health_bars_draw(app);
    hud_draw(app);
}

static bool report_sdl_error(void) {
    fprintf(stderr, "play: cannot draw in a window: %s\n", SDL_GetError());
    return false;
}

static void resize_canvas(bitmap *canvas, int width, int height) {
    if (canvas->pixels && canvas->width == width && canvas->height == height) return;
    free(canvas->pixels);
    canvas->pixels = allocate_or_exit((size_t)width * (size_t)height, sizeof(colour));
    canvas->width = width;
    canvas->height = height;
}

static bool present_frame(play_app *app, SDL_Window *window) {
    SDL_Surface *screen = SDL_GetWindowSurface(window);
    if (!screen) return report_sdl_error();
    bitmap *canvas = &app->canvas;
    resize_canvas(canvas, SDL_min(screen->w, MAX_WINDOW_EDGE), SDL_min(screen->h, MAX_WINDOW_EDGE));

    canvas->transcript = app->report_requested ? stdout : NULL;
    if (app->report_requested) puts("report");
    draw_frame(app);
    if (app->report_requested) report_print(app);
    if (app->image_requested) screenshot_write(app);
    app->report_requested = false;
    app->image_requested = false;

    int pitch = canvas->width * (int)sizeof(colour);
    int result = SDL_ConvertPixels(canvas->width, canvas->height, SDL_PIXELFORMAT_RGB888, canvas->pixels,
                                   pitch, screen->format->format, screen->pixels, screen->pitch);
    if (result != 0 || SDL_UpdateWindowSurface(window) != 0) return report_sdl_error();
    return true;
}

// ---- The loop. The next three functions return whether the picture may have changed. ----

// Stops at a request for a report or a screenshot, so that the frame shows
// only the input that came before it.
static bool handle_events(play_app *app) {
    bool had_event = false;
    SDL_Event event;
    while (!app->report_requested && !app->image_requested && SDL_PollEvent(&event)) {
        input_handle(app, &event);
        had_event = true;
    }
    return had_event;
}

// A fixed timestep: `tick_fraction` accumulates time, and each whole tick of it is simulated. When the game
// is over it keeps growing for a while, which lets the last animations finish.
static bool advance_game(play_app *app, float seconds) {
    if (app->is_paused || app->tick_fraction >= AFTERMATH_TICKS) return false;
    float speed = session_is_over(app) ? 1 : (float)app->speed;
    app->tick_fraction += seconds * TICKS_PER_SECOND * speed;
    while (app->tick_fraction > 1 && !app->is_paused && !session_is_over(app)) {
        app->tick_fraction -= 1;
        session_tick(app);
    }
    if (app->camera_follows_squad && app->drag == DRAG_NONE) {
        camera_follow(app, fminf(2.5f * seconds * speed, 1));
    }
    return true;
}

static bool advance_interface(play_app *app, float seconds) {
    vec2 pan = input_pan_direction(app);
    bool is_panning = pan.x != 0 || pan.y != 0;
    if (is_panning) {
        app->camera_follows_squad = false;
        camera_move(app, add_scaled(app->camera, pan, seconds * PAN_PIXELS_PER_SECOND / (float)app->zoom));
    }
    bool had_notice = app->notice_seconds_left > 0;
    if (had_notice) app->notice_seconds_left -= seconds;
    bool notice_expired = had_notice && app->notice_seconds_left <= 0;
    return is_panning || notice_expired;
}

// Times here are in milliseconds.
static bool run_loop(play_app *app, SDL_Window *window, uint32_t frame_time) {
    uint32_t last_frame = SDL_GetTicks(), last_poll = last_frame;
    while (!app->quit_requested) {
        // A click refers to the picture that the player saw, so input is handled before the game advances.
        bool needs_redraw = handle_events(app);
        uint32_t now = SDL_GetTicks();
        if (now - last_poll >= POLL_MILLISECONDS) {
            needs_redraw |= reload_poll(app);
            last_poll = now;
        }
        float seconds = fminf((float)(now - last_frame) / 1000, 0.25f); // a long stall is not caught up
        last_frame = now;
        needs_redraw |= advance_interface(app, seconds);
        needs_redraw |= advance_game(app, seconds);
        if (needs_redraw && !present_frame(app, window)) return false;
        fflush(stdout);

        uint32_t spent = SDL_GetTicks() - now;
        if (spent < frame_time) SDL_Delay(frame_time - spent);
    }
    return true;
}

// ---- Starting and stopping ----

static void choose_output_paths(play_app *app, const command_line *options) {
    static char default_save[4096], default_image[4096];
    char *folder = options->save && options->image ? NULL : SDL_GetPrefPath("gsys", "skirmish");
    snprintf(default_save, sizeof default_save, "%squick.save", folder ? folder : "");
    snprintf(default_image, sizeof default_image, "%sscreenshot.png", folder ? folder : "");
    SDL_free(folder);
    app->save_path = options->save ? options->save : default_save;
    app->image_path = options->image ? options->image : default_image;
}

static bool play_in_window(play_app *app, const command_line *options) {
    SDL_SetMainReady();
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0) return report_sdl_error();
    // Without a display, SDL falls back on a driver that shows nothing.
    const char *driver = SDL_GetCurrentVideoDriver();
    if (!SDL_getenv("SDL_VIDEODRIVER") && (word_is(driver, "offscreen") || word_is(driver, "dummy"))) {
        fprintf(stderr, "play: there is no display to open a window on; `make demo` plays without one\n");
        return false;
    }
    SDL_Window *window = SDL_CreateWindow("gsys skirmish", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                          WINDOW_WIDTH, WINDOW_HEIGHT, SDL_WINDOW_RESIZABLE);
    if (!window) return report_sdl_error();
    SDL_SetWindowMinimumSize(window, 1024, 640);
    SDL_StopTextInput();

    choose_output_paths(app, options);
    bool ok = present_frame(app, window);
    if (ok) {
        printf("The window is open. Saving %s reloads it.\n", app->scenario->files[MISSION_FILE].source);
        ok = run_loop(app, window, (1000 + options->fps - 1) / options->fps);
    }
    SDL_DestroyWindow(window);
    return ok;
}

static bool start_game(play_app *app, const command_line *options) {
    game_scenario *scenario = app->scenario;
    if (options->map && !tile_map_read(options->map, &scenario->map)) return false;
    if (options->brain && !scenario_read_brain(scenario, options->brain)) return false;
    if (!scenario_read_mission(scenario, options->mission) || !scenario_read_mods(scenario, &options->mods)) {
        return false;
    }
    if (!session_start(app)) return false;
    reload_reset(app);

    // session_start has run the first tick. A tick that fails pauses the game.
    for (uint64_t tick = 1; tick < options->ticks && !app->is_paused; tick++) session_tick(app);
    camera_follow(app, 1);
    app->is_paused = options->ticks > 0;
    return true;
}

int main(int argc, char **argv) {
    command_line options = parse_options(argc, argv);
    if (!font_load(options.font)) return 1;

    play_app *app = allocate_or_exit(1, sizeof *app);
    *app = (play_app){
        .speed = 1,
        .canvas = {.width = WINDOW_WIDTH, .height = WINDOW_HEIGHT},
        .zoom = 24,
        .mouse = vec(-100, -100), // outside the window, until it moves
        .has_only_warnings = true,
    };
    app->scenario = allocate_or_exit(1, sizeof *app->scenario);
    *app->scenario = (game_scenario){.seed = options.seed, .map_path = options.map, .program = argv[0]};
    set_error_listener(add_diagnostic, app);
    bool ok = start_game(app, &options) && play_in_window(app, &options);

    SDL_Quit();
    land_clear_cache(app);
    gsys_grid_destroy(app->puddle_grid);
    session_destroy(app->session);
    scenario_free(&app->rejected);
    scenario_free(app->scenario);
    free(app->scenario);
    free(app->canvas.pixels);
    free(app);
    font_unload();
    return ok ? 0 : 1;
}
