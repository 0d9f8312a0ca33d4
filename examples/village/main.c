// Utility AI for a life simulation. Six villagers choose what to do from their needs. The program prints how
// each spent the days, explains one choice, and draws the brain's curves.
#include "curves.h"

#include "common/common.h"
#include "common/options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: village [--brain FILE.json] [--mod FILE.json]... [--days N] [--seed N]\n"
    "               [--who NAME] [--hour N] [--svg FILE.svg] [--help]\n"
    "Explains the choice that --who (Ada) makes at --hour (18) on the last of --days (3).\n";

enum {
    VILLAGERS = 6,
    TICKS_PER_HOUR = 6,
    TICKS_PER_DAY = 24 * TICKS_PER_HOUR,
    TICKS_PER_SYMBOL = 2, // in a diary
    WOLF_GONE = 200,      // the position of a wolf that has left the village
    MAX_MODS = 8,
    MAX_FILE_SIZE = 16 << 20
};

// The behaviours: the game's numbers for what a brain can choose.
enum {
    EAT,
    SLEEP,
    FARM,
    CHAT,
    HIDE,
    POTTER,
    BEHAVIOURS
};

static const char *const names[VILLAGERS] = {"Ada", "Bram", "Cleo", "Dov", "Elsa", "Finn"};
static const char *const behaviours[BEHAVIOURS] = {"eat", "sleep", "farm", "chat", "hide", "potter"};
static const char symbols[BEHAVIOURS] = {'E', 'z', 'f', 'c', '!', '.'};

typedef struct villager {
    gsys_utility_agent agent;
    float hunger, tiredness, loneliness; // each from 0 to 100
    float home;                          // a position along the only street, from 0 to 100
    bool is_asleep;
    char diary[TICKS_PER_DAY / TICKS_PER_SYMBOL + 1]; // today's behaviours, as symbols
} villager;

typedef struct village_state {
    gsys_utility *utility;
    uint32_t brain;
    gsys_random random;
    villager people[VILLAGERS];
    float hour;
    float food; // meals in the common store
    float wolf; // its position along the street
} village_state;

typedef struct command_line {
    const char *brain, *svg;
    const char *mods[MAX_MODS];
    uint32_t mod_count;
    uint32_t who, hour, days; // the choice to explain is this villager's, at this hour of the last day
    uint64_t seed;
} command_line;

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "village: %s\n", gsys_result_text(result));
    exit(1);
}

// ---- The inputs and targets that a brain can use ----

// For an input that is the same for every villager. `user` points to it.
static float get_shared_value(void *user, const gsys_utility_query *query) {
    (void)query;
    return *(const float *)user;
}

static float get_wolf_distance(void *user, const gsys_utility_query *query) {
    const village_state *village = user;
    return fabsf(village->wolf - village->people[query->row].home);
}

static float get_target_distance(void *user, const gsys_utility_query *query) {
    const village_state *village = user;
    return fabsf(village->people[query->target_row].home - village->people[query->row].home);
}

// Lists the villagers who are awake and live at most two doors away.
static uint32_t list_neighbours(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                                uint32_t capacity) {
    const village_state *village = user;
    uint32_t count = 0;
    for (uint32_t row = 0; row < VILLAGERS && count < capacity; row++) {
        int doors_away = abs((int)row - (int)query->row);
        if (doors_away == 0 || doors_away > 2 || village->people[row].is_asleep) continue;
        out[count++] = (gsys_utility_candidate){.id = row, .row = row};
    }
    return count;
}

static void define_names(village_state *village) {
    // An input is either a field of the villager, given by its offset, or a callback.
    gsys_utility_input_desc inputs[] = {
        {.offset = offsetof(villager, hunger), .name = "hunger"},
        {.offset = offsetof(villager, tiredness), .name = "tiredness"},
        {.offset = offsetof(villager, loneliness), .name = "loneliness"},
        {.name = "hour", .ask = get_shared_value, .user = &village->hour},
        {.name = "food", .ask = get_shared_value, .user = &village->food},
        {.name = "wolf_distance", .ask = get_wolf_distance, .user = village},
        {.flags = GSYS_UTILITY_OF_TARGET,
         .offset = offsetof(villager, loneliness),
         .name = "their_loneliness"},
        {.flags = GSYS_UTILITY_OF_TARGET,
         .name = "their_distance",
         .ask = get_target_distance,
         .user = village},
    };
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        inputs[i].size = sizeof *inputs;
        check(gsys_utility_define_input(village->utility, &inputs[i], NULL));
    }
    gsys_utility_targets_desc neighbours = {
        .size = sizeof neighbours, .name = "neighbours", .list = list_neighbours, .user = village};
    check(gsys_utility_define_targets(village->utility, &neighbours, NULL));
    for (uint32_t i = 0; i < BEHAVIOURS; i++) {
        check(gsys_utility_define_behaviour(village->utility, i, behaviours[i], NULL));
    }
}

static void print_diagnostic(void *user, uint32_t level, const gsys_error *diagnostic) {
    (void)user;
    char text[GSYS_ERROR_TEXT_SIZE];
    fprintf(stderr, "%s%s\n", gsys_error_format(diagnostic, text, sizeof text),
            level == GSYS_LOG_WARNING ? " (warning)" : "");
}

static bool read_json_file(const char *path, gsys_json_file *file) {
    size_t size;
    char *text = file_read(path, MAX_FILE_SIZE, &size);
    *file = (gsys_json_file){.size = size, .text = text, .source = path};
    return text != NULL;
}

static bool read_brain(village_state *village, const command_line *options) {
    gsys_json_file brain, mods[MAX_MODS] = {0};
    bool ok = read_json_file(options->brain, &brain);
    for (uint32_t i = 0; i < options->mod_count && ok; i++) ok = read_json_file(options->mods[i], &mods[i]);

    gsys_utility_read_desc desc = {
        .size = sizeof desc,
        .overlay_count = options->mod_count,
        .overlays = mods,
        .name = "villager",
        .report = print_diagnostic,
    };
    ok = ok && gsys_utility_read_brain(village->utility, &desc, &brain, &village->brain, NULL) == GSYS_OK;
    free((void *)brain.text);
    for (uint32_t i = 0; i < options->mod_count; i++) free((void *)mods[i].text);
    return ok;
}

// ---- The simulation ----

static float random_between(village_state *village, float low, float high) {
    return low + (high - low) * gsys_random_float(&village->random);
}

// All share one brain, but each gets a random weight for each action, as a personality.
static void add_villagers(village_state *village, const gsys_utility_brain_desc *brain) {
    for (uint32_t i = 0; i < VILLAGERS; i++) {
        villager *person = &village->people[i];
        person->home = 20.0f * (float)i;
        person->hunger = random_between(village, 0, 40);
        person->tiredness = random_between(village, 50, 80);
        person->loneliness = random_between(village, 0, 40);
        check(gsys_utility_add(village->utility, village->brain, i, &person->agent));
        for (uint32_t action = 0; action < brain->action_count; action++) {
            float weight = random_between(village, 0.7f, 1.3f);
            check(gsys_utility_set_weight(village->utility, person->agent, brain->actions[action].name,
                                          weight));
        }
    }
}

static void change_need(float *need, float change) {
    *need = fminf(100, fmaxf(0, *need + change));
}

static void act(village_state *village, villager *person, const gsys_utility_choice *choice) {
    person->is_asleep = choice->behaviour == SLEEP;
    change_need(&person->hunger, person->is_asleep ? 0.5f : 1.5f);
    change_need(&person->tiredness, person->is_asleep ? -1.8f : 0.7f);
    change_need(&person->loneliness, person->is_asleep ? 0 : 1.2f);
    switch (choice->behaviour) {
    case EAT:
        if (village->food < 1) break;
        village->food--;
        change_need(&person->hunger, -60);
        break;
    case FARM:
        village->food += 0.07f;
        change_need(&person->tiredness, 0.3f);
        break;
    case CHAT:
        change_need(&person->loneliness, -7);
        if (choice->target_row != GSYS_NONE) change_need(&village->people[choice->target_row].loneliness, -3);
        break;
    default: break;
    }
}

// About once a day a wolf runs up the street.
static void move_wolf(village_state *village) {
    if (village->wolf < WOLF_GONE) {
        village->wolf += 12;
    } else if (gsys_random_below(&village->random, TICKS_PER_DAY) == 0) {
        village->wolf = -60;
    }
}

// Of the ticks that share a symbol the last one shows, except that a meal,
// which takes one tick, is never hidden.
static void write_diary(villager *person, uint32_t tick_of_day, const gsys_utility_choice *choice) {
    char *symbol = &person->diary[tick_of_day / TICKS_PER_SYMBOL];
    if (tick_of_day % TICKS_PER_SYMBOL == 0) *symbol = ' ';
    if (*symbol != symbols[EAT] && choice->action != GSYS_NONE) *symbol = symbols[choice->behaviour];
}

static void print_day(const village_state *village, uint32_t day) {
    printf("\nDay %-3u", day + 1);
    for (int hour = 0; hour < 24; hour += 3) printf("%-9d", hour);
    printf("food %.0f\n", (double)village->food);
    for (uint32_t i = 0; i < VILLAGERS; i++) printf("%u %-5s%s\n", i, names[i], village->people[i].diary);
}

// Draws the charts at once, since the next call overwrites the explanation. Returns the explanation as text,
// which the caller frees, or NULL if the charts cannot be written.
static char *explain(gsys_utility *utility, const gsys_utility_batch *batch,
                     const gsys_utility_choice *choice, const gsys_utility_brain_desc *brain,
                     const command_line *options) {
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    check(gsys_utility_explain(utility, batch, options->who, choice, &explanation, NULL));
    char caption[128];
    snprintf(caption, sizeof caption, "A villager's curves. The dots are %s's inputs at %u:00 on day %u.",
             names[options->who], options->hour, options->days);
    if (!draw_curves(options->svg, brain, &explanation, caption)) return NULL;

    uint64_t size;
    check(gsys_utility_explain_text(utility, batch, options->who, choice, NULL, 0, &size, NULL));
    char *text = malloc((size_t)size + 1);
    if (!text) check(GSYS_ERR_MEMORY);
    check(gsys_utility_explain_text(utility, batch, options->who, choice, text, size + 1, NULL, NULL));
    return text;
}

static bool simulate(village_state *village, const command_line *options) {
    gsys_utility_brain_desc brain = {.size = sizeof brain};
    check(gsys_utility_describe_brain(village->utility, village->brain, &brain));
    add_villagers(village, &brain);
    gsys_span agents = {.data = &village->people[0].agent, .count = VILLAGERS, .stride = sizeof(villager)};
    gsys_span table = {.data = village->people, .count = VILLAGERS, .stride = sizeof(villager)};
    gsys_utility_batch batch = {.size = sizeof batch, .table_count = 1, .agents = agents, .tables = &table};
    for (uint32_t i = 0; i < BEHAVIOURS; i++) printf("%c %s  ", symbols[i], behaviours[i]);
    printf("(brain %016llx)\n",
           (unsigned long long)gsys_utility_brain_hash(village->utility, village->brain));

    uint32_t explained_tick = (options->days - 1) * TICKS_PER_DAY + options->hour * TICKS_PER_HOUR;
    char *explanation = NULL;
    for (uint32_t tick = 0; tick < options->days * TICKS_PER_DAY; tick++) {
        uint32_t tick_of_day = tick % TICKS_PER_DAY;
        village->hour = (float)tick_of_day / TICKS_PER_HOUR;
        move_wolf(village);
        gsys_utility_choice choices[VILLAGERS];
        check(gsys_utility_update(village->utility, tick));
        check(gsys_utility_decide_many(village->utility, &batch, NULL, 0, VILLAGERS, choices, NULL));
        if (tick == explained_tick) {
            explanation = explain(village->utility, &batch, &choices[options->who], &brain, options);
            if (!explanation) return false;
        }
        for (uint32_t i = 0; i < VILLAGERS; i++) {
            act(village, &village->people[i], &choices[i]);
            write_diary(&village->people[i], tick_of_day, &choices[i]);
        }
        if (tick_of_day == TICKS_PER_DAY - 1) print_day(village, tick / TICKS_PER_DAY);
    }
    printf("\n%s at %u:00 on day %u\n%s\nThe curves are in %s\n", names[options->who], options->hour,
           options->days, explanation ? explanation : "", options->svg);
    free(explanation);
    return true;
}

// ---- The command line ----

static uint32_t find_villager(const char *name) {
    for (uint32_t i = 0; i < VILLAGERS; i++) {
        if (strcmp(name, names[i]) == 0) return i;
    }
    fprintf(stderr, "village: no one is called \"%s\"; try Ada, Bram, Cleo, Dov, Elsa or Finn\n", name);
    exit(2);
}

static void add_mod(command_line *options, const char *path) {
    if (options->mod_count == MAX_MODS) {
        fprintf(stderr, "village: --mod can be given at most %d times\n", MAX_MODS);
        exit(2);
    }
    options->mods[options->mod_count++] = path;
}

static void parse_options(int argc, char **argv, command_line *options) {
    static const struct option known[] = {
        {.name = "brain", .has_arg = required_argument, .val = 'b'},
        {.name = "mod", .has_arg = required_argument, .val = 'm'},
        {.name = "days", .has_arg = required_argument, .val = 'd'},
        {.name = "seed", .has_arg = required_argument, .val = 's'},
        {.name = "who", .has_arg = required_argument, .val = 'w'},
        {.name = "hour", .has_arg = required_argument, .val = 'o'},
        {.name = "svg", .has_arg = required_argument, .val = 'v'},
        {.name = "help", .val = 'h'},
        {.name = NULL},
    };
    for (int option; (option = option_next(argc, argv, known)) != -1;) {
        switch (option) {
        case 'b': options->brain = optarg; break;
        case 'm': add_mod(options, optarg); break;
        case 'd': options->days = (uint32_t)option_number(1, 10000); break;
        case 's': options->seed = option_number(0, UINT32_MAX); break;
        case 'w': options->who = find_villager(optarg); break;
        case 'o': options->hour = (uint32_t)option_number(0, 23); break;
        case 'v': options->svg = optarg; break;
        default: exit(fputs(usage, stdout) == EOF);
        }
    }
}

// Looks for the brain relative to the program, which is in build/examples, and then to the current folder.
static const char *default_brain(const char *program, char *path, size_t capacity) {
    static const char from_root[] = "examples/village/villager.json";
    const char *slash = strrchr(program, '/');
    int folder_length = slash ? (int)(slash + 1 - program) : 0;
    snprintf(path, capacity, "%.*s../../%s", folder_length, program, from_root);
    FILE *file = fopen(path, "r");
    if (!file) return from_root;
    fclose(file);
    return path;
}

int main(int argc, char **argv) {
    char svg_path[4096], brain_path[4096];
    snprintf(svg_path, sizeof svg_path, "%s.svg", argv[0]);
    command_line options = {
        .brain = default_brain(argv[0], brain_path, sizeof brain_path),
        .svg = svg_path,
        .hour = 18,
        .days = 3,
        .seed = 1,
    };
    parse_options(argc, argv, &options);

    village_state village = {.food = 12, .wolf = WOLF_GONE};
    gsys_random_seed(&village.random, options.seed, 0);
    gsys_utility_desc desc = {.size = sizeof desc, .seed = options.seed};
    check(gsys_utility_create(&desc, &village.utility));
    define_names(&village);
    bool ok = read_brain(&village, &options) && simulate(&village, &options);
    check(gsys_utility_destroy(village.utility));
    return ok ? 0 : 1;
}
