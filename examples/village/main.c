// Villagers live by their needs. This prints how each spent the days, explains one choice and draws the
// brain.
#include "curves.h"

#include "common/common.h"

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
    MAX_MODS = 8
};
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
static const char marks[BEHAVIOURS] = {'E', 'z', 'f', 'c', '!', '.'};

typedef struct villager {
    gsys_utility_agent agent;
    float hunger, tiredness, loneliness;
    float home; // along the one street, from 0 to 100
    bool asleep;
    char diary[TICKS_PER_DAY / 2 + 1];
} villager;

typedef struct village {
    gsys_utility *utility;
    uint32_t brain;
    gsys_random dice;
    villager people[VILLAGERS];
    float hour;
    float food;
    float wolf; // on the street too, once it has come close
} village;

typedef struct options {
    const char *brain, *svg;
    const char *mods[MAX_MODS];
    uint32_t mod_count;
    uint32_t who;
    unsigned long long days, seed, hour;
} options;

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "village: %s\n", gsys_result_text(result));
    exit(1);
}

// ---- What a brain can ask about ----

static float ask_shared(void *user, const gsys_utility_query *query) {
    (void)query;
    return *(const float *)user;
}

static float ask_wolf_distance(void *user, const gsys_utility_query *query) {
    const village *v = user;
    return fabsf(v->wolf - v->people[query->row].home);
}

static float ask_their_distance(void *user, const gsys_utility_query *query) {
    const village *v = user;
    return fabsf(v->people[query->target_row].home - v->people[query->row].home);
}

// Those next door, or next door but one, who are awake.
static uint32_t list_neighbours(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                                uint32_t capacity) {
    const village *v = user;
    uint32_t count = 0;
    for (uint32_t row = 0; row < VILLAGERS && count < capacity; row++) {
        if (row == query->row || abs((int)row - (int)query->row) > 2 || v->people[row].asleep) continue;
        out[count++] = (gsys_utility_candidate){.id = row, .row = row};
    }
    return count;
}

static void define_vocabulary(village *v) {
    gsys_utility_input_desc inputs[] = {
        {.name = "hunger", .offset = offsetof(villager, hunger)},
        {.name = "tiredness", .offset = offsetof(villager, tiredness)},
        {.name = "loneliness", .offset = offsetof(villager, loneliness)},
        {.name = "hour", .ask = ask_shared, .user = &v->hour},
        {.name = "food", .ask = ask_shared, .user = &v->food},
        {.name = "wolf_distance", .ask = ask_wolf_distance, .user = v},
        {.name = "their_loneliness",
         .offset = offsetof(villager, loneliness),
         .flags = GSYS_UTILITY_OF_TARGET},
        {.name = "their_distance", .ask = ask_their_distance, .user = v, .flags = GSYS_UTILITY_OF_TARGET},
    };
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        inputs[i].size = sizeof *inputs;
        check(gsys_utility_define_input(v->utility, &inputs[i], NULL));
    }
    gsys_utility_targets_desc neighbours = {
        .size = sizeof neighbours, .name = "neighbours", .list = list_neighbours, .user = v};
    check(gsys_utility_define_targets(v->utility, &neighbours, NULL));
    for (uint32_t i = 0; i < BEHAVIOURS; i++)
        check(gsys_utility_define_behaviour(v->utility, i, behaviours[i], NULL));
}

static void print_finding(void *user, uint32_t level, const gsys_error *finding) {
    (void)user;
    char text[GSYS_ERROR_TEXT_SIZE];
    fprintf(stderr, "%s%s\n", gsys_error_format(finding, text, sizeof text),
            level == GSYS_LOG_WARNING ? " (warning)" : "");
}

static bool read_brain(village *v, const options *given) {
    gsys_json_file files[1 + MAX_MODS] = {0};
    bool sound = true;
    for (uint32_t i = 0; i <= given->mod_count && sound; i++) {
        size_t size = 0;
        files[i].source = i ? given->mods[i - 1] : given->brain;
        files[i].text = file_read(files[i].source, 16 << 20, &size);
        files[i].size = size;
        sound = files[i].text != NULL;
    }
    gsys_utility_read_desc desc = {.size = sizeof desc,
                                   .name = "villager",
                                   .overlays = files + 1,
                                   .overlay_count = given->mod_count,
                                   .report = print_finding};
    sound = sound && gsys_utility_read_brain(v->utility, &desc, files, &v->brain, NULL) == GSYS_OK;
    for (uint32_t i = 0; i <= given->mod_count; i++) free((void *)files[i].text);
    return sound;
}

// ---- Life ----

static float roll(village *v, float low, float high) {
    return low + (high - low) * gsys_random_float(&v->dice);
}

// Everyone has a taste of their own for each action.
static void settle(village *v, const gsys_utility_brain_desc *brain) {
    v->food = 12;
    for (uint32_t i = 0; i < VILLAGERS; i++) {
        villager *person = &v->people[i];
        person->home = 20.0f * (float)i;
        person->hunger = roll(v, 0, 40);
        person->tiredness = roll(v, 50, 80);
        person->loneliness = roll(v, 0, 40);
        check(gsys_utility_add(v->utility, v->brain, i, &person->agent));
        for (uint32_t action = 0; action < brain->action_count; action++) {
            check(gsys_utility_set_weight(v->utility, person->agent, brain->actions[action].name,
                                          roll(v, 0.7f, 1.3f)));
        }
    }
}

static void change(float *need, float by) {
    *need = fminf(100, fmaxf(0, *need + by));
}

static void act(village *v, villager *person, const gsys_utility_choice *choice) {
    bool asleep = person->asleep = choice->behaviour == SLEEP;
    change(&person->hunger, asleep ? 0.5f : 1.5f);
    change(&person->tiredness, asleep ? -1.8f : 0.7f);
    change(&person->loneliness, asleep ? 0 : 1.2f);
    switch (choice->behaviour) {
    case EAT:
        if (v->food < 1) break;
        v->food--;
        change(&person->hunger, -60);
        break;
    case FARM:
        v->food += 0.07f;
        change(&person->tiredness, 0.3f);
        break;
    case CHAT:
        change(&person->loneliness, -7);
        if (choice->target_row != GSYS_NONE) change(&v->people[choice->target_row].loneliness, -3);
        break;
    default: break;
    }
}

// Now and then a wolf trots up the street.
static void move_wolf(village *v) {
    if (v->wolf < 200) {
        v->wolf += 12;
    } else if (gsys_random_below(&v->dice, TICKS_PER_DAY) == 0) {
        v->wolf = -60;
    }
}

static void print_day(const village *v, unsigned long long day) {
    printf("\nDay %-3llu", day + 1);
    for (int hour = 0; hour < 24; hour += 3) printf("%-9d", hour);
    printf("food %.0f\n", (double)v->food);
    for (uint32_t i = 0; i < VILLAGERS; i++) printf("%u %-5s%s\n", i, names[i], v->people[i].diary);
}

// Keeps the text to print later, and draws the chart now, while the explanation lasts.
static char *explain(village *v, const gsys_utility_batch *batch, const gsys_utility_choice *choice,
                     const gsys_utility_brain_desc *brain, const options *given) {
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    check(gsys_utility_explain(v->utility, batch, given->who, choice, &explanation, NULL));
    char caption[128];
    snprintf(caption, sizeof caption, "A villager's curves. The dots are %s's inputs at %llu:00 on day %llu.",
             names[given->who], given->hour, given->days);
    if (!draw_curves(given->svg, brain, &explanation, caption)) return NULL;

    uint64_t size;
    check(gsys_utility_explain_text(v->utility, batch, given->who, choice, NULL, 0, &size, NULL));
    char *text = malloc((size_t)size + 1);
    check(text ? gsys_utility_explain_text(v->utility, batch, given->who, choice, text, size + 1, NULL, NULL)
               : GSYS_ERR_MEMORY);
    return text;
}

static bool live(village *v, const options *given) {
    gsys_utility_brain_desc brain = {.size = sizeof brain};
    check(gsys_utility_describe_brain(v->utility, v->brain, &brain));
    settle(v, &brain);
    gsys_span table = {v->people, VILLAGERS, sizeof(villager)};
    gsys_utility_batch batch = {.size = sizeof batch,
                                .agents = {&v->people->agent, VILLAGERS, sizeof(villager)},
                                .tables = &table,
                                .table_count = 1};
    for (uint32_t i = 0; i < BEHAVIOURS; i++) printf("%c %s  ", marks[i], behaviours[i]);
    printf("(brain %016llx)\n", (unsigned long long)gsys_utility_brain_hash(v->utility, v->brain));

    char *why = NULL;
    for (uint64_t tick = 0; tick < given->days * TICKS_PER_DAY; tick++) {
        uint32_t of_day = (uint32_t)(tick % TICKS_PER_DAY);
        v->hour = (float)of_day / TICKS_PER_HOUR;
        move_wolf(v);
        gsys_utility_choice choices[VILLAGERS];
        check(gsys_utility_update(v->utility, tick));
        check(gsys_utility_decide_many(v->utility, &batch, NULL, 0, VILLAGERS, choices, NULL));
        if (tick == (given->days - 1) * TICKS_PER_DAY + given->hour * TICKS_PER_HOUR && !why) {
            why = explain(v, &batch, &choices[given->who], &brain, given);
            if (!why) return false;
        }
        for (uint32_t i = 0; i < VILLAGERS; i++) {
            act(v, &v->people[i], &choices[i]);
            char *mark = &v->people[i].diary[of_day / 2]; // two ticks share a mark, and a meal takes only one
            if (of_day % 2 == 0) *mark = ' ';
            if (*mark != marks[EAT] && choices[i].action != GSYS_NONE) *mark = marks[choices[i].behaviour];
        }
        if (of_day == TICKS_PER_DAY - 1) print_day(v, tick / TICKS_PER_DAY);
    }
    printf("\n%s at %llu:00 on day %llu\n%s\nThe curves are in %s\n", names[given->who], given->hour,
           given->days, why ? why : "", given->svg);
    free(why);
    return true;
}

// ---- The command line ----

static bool read_number(const char *flag, const char *text, unsigned long long low, unsigned long long high,
                        unsigned long long *number) {
    char *end;
    *number = strtoull(text, &end, 10);
    if (text[0] >= '0' && text[0] <= '9' && !*end && *number >= low && *number <= high) return true;
    fprintf(stderr, "village: %s takes a number from %llu to %llu, not \"%s\"\n", flag, low, high, text);
    return false;
}

static bool read_option(options *given, const char *flag, const char *value) {
    if (!strcmp(flag, "--days")) return read_number(flag, value, 1, 10000, &given->days);
    if (!strcmp(flag, "--seed")) return read_number(flag, value, 0, UINT32_MAX, &given->seed);
    if (!strcmp(flag, "--hour")) return read_number(flag, value, 0, 23, &given->hour);
    if (!strcmp(flag, "--who")) {
        for (given->who = 0; given->who < VILLAGERS; given->who++) {
            if (!strcmp(value, names[given->who])) return true;
        }
        fprintf(stderr, "village: no one is called \"%s\"; try Ada, Bram, Cleo, Dov, Elsa or Finn\n", value);
        return false;
    }
    if (!strcmp(flag, "--brain")) {
        given->brain = value;
    } else if (!strcmp(flag, "--svg")) {
        given->svg = value;
    } else if (!strcmp(flag, "--mod") && given->mod_count < MAX_MODS) {
        given->mods[given->mod_count++] = value;
    } else {
        fprintf(stderr, "village: %s %s\n%s", strcmp(flag, "--mod") ? "unknown option" : "more than 8 of",
                flag, usage);
        return false;
    }
    return true;
}

// From where the program lies, in build/examples, or else from the project's root.
static const char *default_brain(const char *program, char *path, size_t capacity) {
    static const char from_root[] = "examples/village/villager.json";
    const char *slash = strrchr(program, '/');
    snprintf(path, capacity, "%.*s../../%s", slash ? (int)(slash + 1 - program) : 0, program, from_root);
    FILE *file = fopen(path, "r");
    if (!file) return from_root;
    fclose(file);
    return path;
}

int main(int argc, char **argv) {
    char svg[4096], brain[4096];
    snprintf(svg, sizeof svg, "%s.svg", argv[0]);
    options given = {
        .brain = default_brain(argv[0], brain, sizeof brain), .svg = svg, .days = 3, .seed = 1, .hour = 18};
    for (int i = 1; i < argc; i += 2) {
        if (!strcmp(argv[i], "--help")) return fputs(usage, stdout) < 0;
        if (!read_option(&given, argv[i], i + 1 < argc ? argv[i + 1] : "")) return 2;
    }

    village v = {.wolf = 200};
    gsys_random_seed(&v.dice, given.seed, 0);
    gsys_utility_desc desc = {.size = sizeof desc, .seed = given.seed};
    check(gsys_utility_create(&desc, &v.utility));
    define_vocabulary(&v);
    bool sound = read_brain(&v, &given) && live(&v, &given);
    check(gsys_utility_destroy(v.utility));
    return sound ? 0 : 1;
}
