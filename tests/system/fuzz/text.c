// The targets for text: JSON, missions and brains.
#include "fuzz.h"

#include "core/text.h"

#include <math.h>

// Added to a seed's options, to make that byte a printable character.
#define PRINTABLE_BIT 0x40

static char graphviz_text[1 << 14];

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
    int64_t integer = 0;
    const char *text = gsys_json_string(value, &length), *key = gsys_json_key(value, &key_length);
    require(gsys_json_line(value) > 0 && gsys_json_column(value) > 0 && gsys_json_key_line(value) > 0);
    require(!text || (gsys_utf8_is_valid(text, length) && text[length] == 0));
    require(!key || (gsys_utf8_is_valid(key, key_length) && key[key_length] == 0));
    double number = gsys_json_number(value, 0);
    require(isfinite(number));
    if (gsys_json_integer(value, &integer) == GSYS_OK) require((double)integer == number);

    uint64_t hash = gsys_hash_bytes(&number, sizeof number, gsys_json_type(value));
    hash = gsys_hash_bytes(text, length, hash);
    hash = gsys_hash_bytes(key, key_length, hash);
    for (uint32_t i = 0; i < gsys_json_count(value); i++) {
        const gsys_json_value *item = gsys_json_at(value, i);
        key = gsys_json_key(item, &key_length);
        if (key && i < 8 && strlen(key) == key_length) require(gsys_json_get(value, key) == item);
        uint64_t item_hash = check_and_hash_value(item);
        hash = gsys_hash_bytes(&item_hash, sizeof item_hash, hash);
    }
    return hash;
}

static gsys_result read_as_triggers(test_world *world, const gsys_json_value *root) {
    gsys_error error;
    gsys_trigger_read_desc desc = {sizeof desc, .report = check_diagnostic};
    trigger_scene.open(world);
    trigger_scene.fill(world);
    uint64_t hash = world_hash(world);
    gsys_result result = validated(world, gsys_trigger_read_triggers(world->trigger, &desc, root, &error));
    if (result == GSYS_OK) {
        exercise(world, TRIGGER);
        check_round_trip(world);
    } else {
        check_refusal(result, &error);
        require(world_hash(world) == hash);
    }
    return result;
}

static bool run_json(const fuzz_input *input) {
    test_world world;
    gsys_error error;
    gsys_json *json = NULL, *relaxed;
    byte_buffer text = input->pieces[0];
    world_start(&world, MEMORY_CAP);
    gsys_json_desc desc = {sizeof desc, input->options & STRICT, .host = &world.host, .source = "a.json"};
    if (input->options & DEEP) desc.max_depth = GSYS_JSON_MAX_DEPTH;
    if (input->options & SMALL) {
        desc.max_bytes = 200;
        desc.max_values = 20;
    }
    gsys_result result = gsys_json_create(&desc, text.bytes, text.size, &json, &error);
    if (result != GSYS_OK) {
        check_refusal(result, &error);
        require(result != GSYS_ERR_SYNTAX || (error.line > 0 && error.column > 0));
    } else if (desc.flags) {
        // The relaxed reader must give the same values for strict JSON.
        desc.flags = 0;
        assert_ok(gsys_json_create(&desc, text.bytes, text.size, &relaxed, NULL));
        require(check_and_hash_value(gsys_json_root(json)) == check_and_hash_value(gsys_json_root(relaxed)));
        assert_ok(gsys_json_destroy(relaxed));
    } else {
        check_and_hash_value(gsys_json_root(json));
        if (input->count > 1) result = read_as_triggers(&world, gsys_json_root(json));
    }
    assert_ok(gsys_json_destroy(json));
    world_finish(&world);
    return result == GSYS_OK;
}

static void emit_text_seed(uint32_t options, const char *first, const char *second, seed_fn *emit) {
    fuzz_seed seed = {0};
    seed_add_text(&seed, first);
    if (second) seed_add_text(&seed, second);
    seed_emit(&seed, PRINTABLE_BIT | options, emit);
}

static void make_json_seeds(seed_fn *emit) {
    emit_text_seed(STRICT,
                   "{\"a\": [1, -0.5e-3, 9007199254740993, 1e308, true, null], \"\\ud83d\\ude00\": \"\\n\"}",
                   NULL, emit);
    emit_text_seed(DEEP, "\xEF\xBB\xBF// one\r\n[[{\"\xC3\xA9\": 2.2250738585072011e-308,}], /* two */ ]",
                   NULL, emit);
    emit_text_seed(0, scene_triggers, "", emit);
    fuzz_seed utf16_little_endian = {0}, utf16_big_endian = {0};
    seed_add(&utf16_little_endian, "\xFF\xFE[\0\"\0\x3D\xD8\x00\xDE\"\0]\0", 14);
    seed_emit(&utf16_little_endian, PRINTABLE_BIT | SMALL, emit);
    seed_add(&utf16_big_endian, "\xFE\xFF\0[\0001\0]", 8);
    seed_emit(&utf16_big_endian, PRINTABLE_BIT, emit);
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
    const fuzz_input *input = user;
    uint32_t piece = PREFABS + (path[0] == 'b');
    if (piece >= input->count) return GSYS_ERR_NOT_FOUND;
    *text = input->pieces[piece].bytes;
    *size = input->pieces[piece].size;
    return GSYS_OK;
}

static uint32_t list_overlays(const fuzz_input *input, gsys_json_file overlays[2]) {
    uint32_t count = 0;
    for (uint32_t i = 1; i < input->count && i <= 2; i++) {
        if (input->pieces[i].size)
            overlays[count++] = file_of(input->pieces[i], i == 1 ? "mod.json" : "other.json");
    }
    return count;
}

static bool run_mission(const fuzz_input *input) {
    test_world world;
    gsys_error error;
    gsys_json_file file = file_of(input->pieces[0], "mission.json"), overlays[2];
    world_start(&world, MEMORY_CAP);
    if (input->options & RELOAD) {
        encounter_scene.open(&world);
        encounter_scene.fill(&world);
    } else {
        open_encounter_without_mission(&world);
    }
    byte_buffer argument_text = input->pieces[ARGUMENTS];
    char *arguments =
        argument_text.size ? strndup((const char *)argument_text.bytes, argument_text.size) : NULL;
    gsys_encounter_read_desc desc = {sizeof desc,
                                     input->options & CHECK_ONLY ? GSYS_ENCOUNTER_CHECK_ONLY : 0,
                                     list_overlays(input, overlays),
                                     .overlays = overlays,
                                     .arguments = arguments,
                                     .open = open_prefab,
                                     .report = check_diagnostic,
                                     .user = (void *)input};
    uint64_t hash = world_hash(&world), size;
    gsys_result result =
        validated(&world, gsys_encounter_read_mission(world.encounter, &desc, &file, &error));
    free(arguments);
    if (result != GSYS_OK) check_refusal(result, &error);
    if (result != GSYS_OK || desc.flags) {
        require(world_hash(&world) == hash);
    } else {
        if (input->options & EXPORT)
            gsys_encounter_export_graphviz(world.encounter, graphviz_text, sizeof graphviz_text, &size);
        exercise(&world, ENCOUNTER);
        check_round_trip(&world);
    }
    world_finish(&world);
    return result == GSYS_OK;
}

static void make_mission_seeds(seed_fn *emit) {
    emit_text_seed(RELOAD, scene_mission, "{\"objects\": {\"fuse\": {\"time\": 3}, \"hold\": null}}", emit);
    emit_text_seed(0, "{\"objects\": {\"a\": {\"kind\": \"survive\", \"time\": 5}}}", NULL, emit);
    static const char *const paths[] = {"tests/system/fuzz/seeds/prefabs.txt",
                                        "tests/system/fuzz/seeds/groups.txt",
                                        "tests/system/fuzz/seeds/results.txt"};
    for (uint32_t i = 0; i < COUNT_OF(paths); i++) {
        fuzz_seed seed = {0};
        seed_add_file(&seed, paths[i]);
        seed_emit(&seed, PRINTABLE_BIT | EXPORT, emit);
    }
    fuzz_seed seed = {0};
    seed_add_text(&seed, "{\"objects\": {\"squad\": {\"kind\": \"spawner\", \"at\": [0, 0]},"
                         " \"out\": {\"prefab\": \"dropship.json\", \"at\": [1, 1], \"units\": \"squad\"}}}");
    while (seed.count < PREFABS) seed_add_text(&seed, "");
    seed_add_file(&seed, "examples/skirmish/missions/prefabs/dropship.json");
    seed_emit(&seed, PRINTABLE_BIT, emit);
}

const fuzz_target mission_target = {"mission", run_mission, make_mission_seeds,
                                    "tests/system/fuzz/mission.dict"};

// ---- Brains: the file and two overlays ----

enum {
    BEHAVIOURS = 2,
    NO_SIMD = 4
};

// Reads the brain into a world, and plays. Returns the world's hash, or 0 for a refusal.
static uint64_t play_brain(const fuzz_input *input, uint32_t host_flags) {
    test_world world;
    gsys_error error;
    gsys_json_file file = file_of(input->pieces[0], "brain.json"), overlays[2];
    world_start(&world, MEMORY_CAP);
    world.host.flags = host_flags;
    if (input->options & RELOAD) {
        utility_scene.open(&world);
        utility_scene.fill(&world);
    } else {
        open_utility_without_brains(&world);
    }
    if (input->options & BEHAVIOURS)
        assert_ok(validated(&world, gsys_utility_define_behaviour(world.utility, 1, "eat", NULL)));
    gsys_utility_read_desc desc = {sizeof desc, 0,        list_overlays(input, overlays),
                                   0,           overlays, .report = check_diagnostic};
    uint64_t before = world_hash(&world), after = 0;
    uint32_t brain;
    gsys_result result =
        validated(&world, gsys_utility_read_brain(world.utility, &desc, &file, &brain, &error));
    if (result == GSYS_OK) {
        for (uint32_t i = input->options & RELOAD ? ENTITY_COUNT - 1 : 0; i < ENTITY_COUNT; i++) {
            assert_ok(validated(
                &world, gsys_utility_add(world.utility, brain, FIRST_ID + i, &world.handles.agents[i])));
            world.needs[i].hunger = i == 5 ? NAN : 11 * (float)i;
            world.needs[i].fear = (float)i / 8;
        }
        exercise(&world, UTILITY);
        check_round_trip(&world);
        after = world_hash(&world) | 1;
    } else {
        check_refusal(result, &error);
        require(world_hash(&world) == before);
    }
    world_finish(&world);
    return after;
}

static bool run_brain(const fuzz_input *input) {
    uint64_t hash = play_brain(input, 0);
    if (hash && input->options & NO_SIMD) require(play_brain(input, GSYS_HOST_PORTABLE) == hash);
    return hash != 0;
}

static void make_brain_seeds(seed_fn *emit) {
    emit_text_seed(RELOAD, villager_brain, "{\"actions\": {\"eat\": {\"cooldown\": 3}, \"help\": null}}",
                   emit);
    emit_text_seed(BEHAVIOURS, "{\"name\": \"a\", \"actions\": {\"dine\": {\"behaviour\": \"eat\"}}}", NULL,
                   emit);
    fuzz_seed seed = {0};
    seed_add_file(&seed, "tests/system/fuzz/seeds/curves.txt");
    seed_emit(&seed, PRINTABLE_BIT | NO_SIMD, emit);
}

const fuzz_target brain_target = {"brain", run_brain, make_brain_seeds, "tests/system/fuzz/brain.dict"};
