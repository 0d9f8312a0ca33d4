// The targets for text: JSON, missions and brains. A seed's options are a letter or a space, so it stays
// text.
#include "fuzz.h"

#include "core/text.h"

#include <math.h>

static char written[1 << 14];

static void check_diagnostic(void *user, uint32_t level, const gsys_error *diagnostic) {
    (void)user;
    char line[GSYS_ERROR_TEXT_SIZE];
    require(level >= GSYS_LOG_INFO && level <= GSYS_LOG_ERROR && diagnostic->message[0]);
    gsys_error_format(diagnostic, line, sizeof line);
    require(gsys_utf8_is_valid(line, strlen(line)) && !strchr(line, '\n'));
}

static gsys_json_file file_of(byte_buffer piece, const char *source) {
    return (gsys_json_file){piece.size, piece.bytes, source};
}

// ---- JSON. With a second piece, the document is also read as triggers. ----

enum {
    STRICT = 1,
    DEEP = 2,
    SMALL = 4 // low limits
};

static uint64_t check_and_hash_value(const gsys_json_value *value) {
    uint32_t length = 0, key_length = 0;
    int64_t whole = 0;
    const char *text = gsys_json_string(value, &length), *key = gsys_json_key(value, &key_length);
    require(gsys_json_line(value) > 0 && gsys_json_column(value) > 0 && gsys_json_key_line(value) > 0);
    require(!text || (gsys_utf8_is_valid(text, length) && text[length] == 0));
    require(!key || (gsys_utf8_is_valid(key, key_length) && key[key_length] == 0));
    double number = gsys_json_number(value, 0);
    require(isfinite(number));
    if (gsys_json_integer(value, &whole) == GSYS_OK) require((double)whole == number);

    uint64_t hash = gsys_hash_bytes(&number, sizeof number, gsys_json_type(value));
    hash = gsys_hash_bytes(key, key_length, gsys_hash_bytes(text, length, hash));
    for (uint32_t i = 0; i < gsys_json_count(value); i++) {
        const gsys_json_value *item = gsys_json_at(value, i);
        key = gsys_json_key(item, &key_length);
        if (key && i < 8 && strlen(key) == key_length) require(gsys_json_get(value, key) == item);
        uint64_t inner = check_and_hash_value(item);
        hash = gsys_hash_bytes(&inner, sizeof inner, hash);
    }
    return hash;
}

static gsys_result read_as_triggers(world *w, const gsys_json_value *root) {
    gsys_error error;
    gsys_trigger_read_desc desc = {sizeof desc, .report = check_diagnostic};
    trigger_scene.open(w);
    trigger_scene.fill(w);
    uint64_t hash = world_hash(w);
    gsys_result result = validated(w, gsys_trigger_read_triggers(w->trigger, &desc, root, &error));
    if (result == GSYS_OK) {
        exercise(w, TRIGGER);
        check_round_trip(w);
    } else {
        check_refusal(result, &error);
        require(world_hash(w) == hash);
    }
    return result;
}

static bool run_json(const input *in) {
    world w;
    gsys_error error;
    gsys_json *json = NULL, *relaxed;
    byte_buffer text = in->pieces[0];
    world_start(&w, MEMORY_CAP);
    gsys_json_desc desc = {sizeof desc, in->options & STRICT, .host = &w.host, .source = "a.json"};
    if (in->options & DEEP) desc.max_depth = GSYS_JSON_MAX_DEPTH;
    if (in->options & SMALL) desc.max_bytes = 200, desc.max_values = 20;
    gsys_result result = gsys_json_create(&desc, text.bytes, text.size, &json, &error);
    if (result != GSYS_OK) {
        check_refusal(result, &error);
        require(result != GSYS_ERR_SYNTAX || (error.line > 0 && error.column > 0));
    } else if (desc.flags) {
        // What is strictly JSON means the same to the relaxed reader.
        desc.flags = 0;
        assert_ok(gsys_json_create(&desc, text.bytes, text.size, &relaxed, NULL));
        require(check_and_hash_value(gsys_json_root(json)) == check_and_hash_value(gsys_json_root(relaxed)));
        assert_ok(gsys_json_destroy(relaxed));
    } else {
        check_and_hash_value(gsys_json_root(json));
        if (in->count > 1) result = read_as_triggers(&w, gsys_json_root(json));
    }
    assert_ok(gsys_json_destroy(json));
    world_finish(&w);
    return result == GSYS_OK;
}

static void keep_text(uint32_t options, const char *first, const char *second, seed_fn *keep) {
    seed s = {0};
    seed_add_text(&s, first);
    if (second) seed_add_text(&s, second);
    seed_keep(&s, '@' | options, keep);
}

static void make_json_seeds(seed_fn *keep) {
    keep_text(STRICT,
              "{\"a\": [1, -0.5e-3, 9007199254740993, 1e308, true, null], \"\\ud83d\\ude00\": \"\\n\"}", NULL,
              keep);
    keep_text(DEEP, "\xEF\xBB\xBF// one\r\n[[{\"\xC3\xA9\": 2.2250738585072011e-308,}], /* two */ ]", NULL,
              keep);
    keep_text(0, scene_triggers, "", keep);
    seed little = {0}, big = {0};
    seed_add(&little, "\xFF\xFE[\0\"\0\x3D\xD8\x00\xDE\"\0]\0", 14);
    seed_keep(&little, '@' | SMALL, keep);
    seed_add(&big, "\xFE\xFF\0[\0001\0]", 8);
    seed_keep(&big, '@', keep);
}

const fuzz_target json_target = {"json", run_json, make_json_seeds, "tests/system/fuzz/mission.dict"};

// ---- Missions: the file, two overlays, the arguments, and two prefab files. Empty ones are left out. ----

enum {
    RELOAD = 1, // over a mission that is under way
    EXPORT = 2,
    CHECK_ONLY = 4
};

enum {
    ARGUMENTS = 3,
    PREFABS = 4
};

// Any path leads to one of the two prefabs: the second if it starts with "b".
static gsys_result open_prefab(void *user, const char *path, const void **text, uint64_t *size) {
    const input *in = user;
    uint32_t piece = PREFABS + (path[0] == 'b');
    if (piece >= in->count) return GSYS_ERR_NOT_FOUND;
    *text = in->pieces[piece].bytes;
    *size = in->pieces[piece].size;
    return GSYS_OK;
}

static uint32_t list_overlays(const input *in, gsys_json_file overlays[2]) {
    uint32_t count = 0;
    for (uint32_t i = 1; i < in->count && i <= 2; i++) {
        if (in->pieces[i].size)
            overlays[count++] = file_of(in->pieces[i], i == 1 ? "mod.json" : "other.json");
    }
    return count;
}

static bool run_mission(const input *in) {
    world w;
    gsys_error error;
    gsys_json_file file = file_of(in->pieces[0], "mission.json"), overlays[2];
    world_start(&w, MEMORY_CAP);
    if (in->options & RELOAD) {
        encounter_scene.open(&w);
        encounter_scene.fill(&w);
    } else {
        open_encounter_without_mission(&w);
    }
    byte_buffer given = in->pieces[ARGUMENTS];
    char *arguments = given.size ? strndup((const char *)given.bytes, given.size) : NULL;
    gsys_encounter_read_desc desc = {sizeof desc,
                                     in->options & CHECK_ONLY ? GSYS_ENCOUNTER_CHECK_ONLY : 0,
                                     list_overlays(in, overlays),
                                     .overlays = overlays,
                                     .arguments = arguments,
                                     .open = open_prefab,
                                     .report = check_diagnostic,
                                     .user = (void *)in};
    uint64_t hash = world_hash(&w), size;
    gsys_result result = validated(&w, gsys_encounter_read_mission(w.encounter, &desc, &file, &error));
    free(arguments);
    if (result != GSYS_OK) check_refusal(result, &error);
    if (result != GSYS_OK || desc.flags) {
        require(world_hash(&w) == hash);
    } else {
        if (in->options & EXPORT) gsys_encounter_export_graphviz(w.encounter, written, sizeof written, &size);
        exercise(&w, ENCOUNTER);
        check_round_trip(&w);
    }
    world_finish(&w);
    return result == GSYS_OK;
}

static void make_mission_seeds(seed_fn *keep) {
    keep_text(RELOAD, scene_mission, "{\"objects\": {\"fuse\": {\"time\": 3}, \"hold\": null}}", keep);
    keep_text(0, "{\"objects\": {\"a\": {\"kind\": \"survive\", \"time\": 5}}}", NULL, keep);
    static const char *const paths[] = {"tests/system/fuzz/seeds/prefabs.txt",
                                        "tests/system/fuzz/seeds/groups.txt",
                                        "tests/system/fuzz/seeds/results.txt"};
    for (uint32_t i = 0; i < COUNT_OF(paths); i++) {
        seed s = {0};
        seed_add_file(&s, paths[i]);
        seed_keep(&s, '@' | EXPORT, keep);
    }
    seed s = {0};
    seed_add_text(&s, "{\"objects\": {\"squad\": {\"kind\": \"spawner\", \"at\": [0, 0]},"
                      " \"out\": {\"prefab\": \"dropship.json\", \"at\": [1, 1], \"units\": \"squad\"}}}");
    while (s.count < PREFABS) seed_add_text(&s, "");
    seed_add_file(&s, "examples/skirmish/missions/prefabs/dropship.json");
    seed_keep(&s, '@', keep);
}

const fuzz_target mission_target = {"mission", run_mission, make_mission_seeds,
                                    "tests/system/fuzz/mission.dict"};

// ---- Brains: the file and two overlays ----

enum {
    BEHAVIOURS = 2,
    NO_SIMD = 4
};

// Reads the brain into a world, and plays. Returns the world's hash, or 0 for a refusal.
static uint64_t play_brain(const input *in, uint32_t host_flags) {
    world w;
    gsys_error error;
    gsys_json_file file = file_of(in->pieces[0], "brain.json"), overlays[2];
    world_start(&w, MEMORY_CAP);
    w.host.flags = host_flags;
    if (in->options & RELOAD) {
        utility_scene.open(&w);
        utility_scene.fill(&w);
    } else {
        open_utility_without_brains(&w);
    }
    if (in->options & BEHAVIOURS)
        assert_ok(validated(&w, gsys_utility_define_behaviour(w.utility, 1, "eat", NULL)));
    gsys_utility_read_desc desc = {sizeof desc, 0,        list_overlays(in, overlays),
                                   0,           overlays, .report = check_diagnostic};
    uint64_t before = world_hash(&w), after = 0;
    uint32_t brain;
    gsys_result result = validated(&w, gsys_utility_read_brain(w.utility, &desc, &file, &brain, &error));
    if (result == GSYS_OK) {
        for (uint32_t i = in->options & RELOAD ? CROWD - 1 : 0; i < CROWD; i++) {
            assert_ok(validated(&w, gsys_utility_add(w.utility, brain, FIRST_ID + i, &w.handles.agents[i])));
            w.needs[i].hunger = i == 5 ? NAN : 11 * (float)i;
            w.needs[i].fear = (float)i / 8;
        }
        exercise(&w, UTILITY);
        check_round_trip(&w);
        after = world_hash(&w) | 1;
    } else {
        check_refusal(result, &error);
        require(world_hash(&w) == before);
    }
    world_finish(&w);
    return after;
}

static bool run_brain(const input *in) {
    uint64_t hash = play_brain(in, 0);
    if (hash && in->options & NO_SIMD) require(play_brain(in, GSYS_HOST_PORTABLE) == hash);
    return hash != 0;
}

static void make_brain_seeds(seed_fn *keep) {
    keep_text(RELOAD, villager_brain, "{\"actions\": {\"eat\": {\"cooldown\": 3}, \"help\": null}}", keep);
    keep_text(BEHAVIOURS, "{\"name\": \"a\", \"actions\": {\"dine\": {\"behaviour\": \"eat\"}}}", NULL, keep);
    seed s = {0};
    seed_add_file(&s, "tests/system/fuzz/seeds/curves.txt");
    seed_keep(&s, '@' | NO_SIMD, keep);
}

const fuzz_target brain_target = {"brain", run_brain, make_brain_seeds, "tests/system/fuzz/brain.dict"};
