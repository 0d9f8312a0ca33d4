// Passes frames of many shapes through the macros, over a dirty stack, and compares every byte that a child
// state gets with a frame that was zeroed and assigned by field. It compiles as C99 and as C++11.
#include <gsys/gsys.h>

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-field-initializers" // fields are left out on purpose

typedef struct shot {
    uint8_t weapon;
    uint64_t target;
    uint16_t rounds;
} shot;

typedef struct volley {
    bool aimed;
    shot shots[3];
    float spread;
    double range;
} volley;

typedef struct either {
    uint8_t kind;
    union {
        uint8_t small;
        uint64_t large;
    } as;
} either;

typedef struct flags {
    unsigned low : 3;
    unsigned high : 7;
    uint64_t id;
} flags;

typedef struct named {
    char name[5];
    const uint32_t number;
} named;

typedef struct linked {
    uint8_t kind;
    const void *to;
} linked;

typedef uint16_t triple[3];

enum {
    PARENT = 1,
    CHILD
};

static union {
    unsigned char bytes[128];
    shot single;
    volley many;
    either choice;
    flags bits;
    linked link;
    uint32_t words[2];
    triple three;
} wanted;

static volatile uint8_t seven = 7; // no constant to the compiler
static int failures, children, evaluations;

static __attribute__((noinline)) void dirty_stack(void) {
    volatile unsigned char junk[8192] __attribute__((unused));
    for (size_t i = 0; i < sizeof junk; i++) junk[i] = 0xA5;
}

static __attribute__((noinline)) void dirty_shot(shot *value) {
    memset(value, 0xA5, sizeof *value);
    value->weapon = 1, value->target = 2, value->rounds = 3;
}

static void want_shot(shot *value, uint8_t weapon, uint64_t target, uint16_t rounds) {
    value->weapon = weapon, value->target = target, value->rounds = rounds;
}

#define CASE(name) static __attribute__((noinline)) void name(const gsys_fsm_run *run)

CASE(variables) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, shot, seven, run->id, seven);
    want_shot(&wanted.single, 7, 3, 7);
}

CASE(constants) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, shot, 1, 2, 3);
    want_shot(&wanted.single, 1, 2, 3);
}

CASE(fields_left_out) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, volley, true, {{seven}});
    wanted.many.aimed = true;
    wanted.many.shots[0].weapon = 7;
}

CASE(nested_constants) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, volley, seven != 0, {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, 0.5f, -2.0);
    wanted.many.aimed = true, wanted.many.spread = 0.5f, wanted.many.range = -2;
    want_shot(&wanted.many.shots[0], 1, 2, 3);
    want_shot(&wanted.many.shots[1], 4, 5, 6);
    want_shot(&wanted.many.shots[2], 7, 8, 9);
}

#ifndef WITHOUT_BUILTINS
CASE(a_struct_among_the_values) {
    shot first;
    dirty_shot(&first);
    GSYS_FSM_SPAWN_WITH(run, CHILD, volley, true, {first, first}, -1.5f, 1e300);
    wanted.many.aimed = true, wanted.many.spread = -1.5f, wanted.many.range = 1e300;
    want_shot(&wanted.many.shots[0], 1, 2, 3);
    want_shot(&wanted.many.shots[1], 1, 2, 3);
}
#endif

CASE(the_small_member_of_a_union) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, either, 1, {seven});
    wanted.choice.kind = 1, wanted.choice.as.small = 7;
}

CASE(a_constant_union) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, either, 1, {2});
    wanted.choice.kind = 1, wanted.choice.as.small = 2;
}

CASE(bit_fields) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, flags, 5, 100, run->id);
    wanted.bits.low = 5, wanted.bits.high = 100, wanted.bits.id = 3;
}

CASE(a_pointer) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, linked, seven, &wanted);
    wanted.link.kind = 7, wanted.link.to = &wanted;
}

CASE(a_string_and_a_const_field) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, named, "ab", seven);
    memcpy(wanted.bytes, "ab", 2);
    const uint32_t number = 7;
    memcpy(wanted.bytes + offsetof(named, number), &number, sizeof number);
}

CASE(a_scalar_that_is_evaluated_once) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, unsigned int, (unsigned)++evaluations);
    wanted.words[0] = 1;
    failures += evaluations != 1;
}

CASE(an_array) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, triple, 1, seven);
    wanted.three[0] = 1, wanted.three[1] = 7;
}

CASE(arguments_that_are_set_first) {
    shot aim;
    dirty_shot(&aim);
    GSYS_FSM_SET(&aim, shot, seven, aim.target, 9);
    gsys_fsm_spawn(run, CHILD, &aim, sizeof aim);
    want_shot(&wanted.single, 7, 2, 9);
}

#if !defined(__cplusplus) || __cplusplus >= 202002L
CASE(designators) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, struct shot, .weapon = seven, .rounds = 2);
    want_shot(&wanted.single, 7, 0, 2);
}

CASE(the_large_member_of_a_union) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, either, .kind = seven, .as = {.large = UINT64_MAX});
    wanted.choice.kind = 7, wanted.choice.as.large = UINT64_MAX;
}
#endif

#ifdef __cplusplus
struct constructed {
    uint8_t weapon;
    uint64_t target;

    constructed(uint8_t w, uint64_t t) : weapon(w), target(t) {}
};

struct copied : constructed {
    copied(uint8_t w, uint64_t t) : constructed(w, t) {}
    copied(const copied &other) : constructed(other.weapon, other.target) {}
};

CASE(a_constructor) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, constructed, seven, run->id);
    want_shot(&wanted.single, 7, 3, 0);
}

CASE(a_copy_constructor) {
    GSYS_FSM_SPAWN_WITH(run, CHILD, copied, seven, run->id);
    want_shot(&wanted.single, 7, 3, 0);
}
#endif

#define ROW(name)                                                                                            \
    { #name, name }

static const struct {
    const char *name;
    void (*spawn)(const gsys_fsm_run *run);
} cases[] = {
    ROW(variables),
    ROW(constants),
    ROW(fields_left_out),
    ROW(nested_constants),
#ifndef WITHOUT_BUILTINS
    ROW(a_struct_among_the_values),
#endif
    ROW(the_small_member_of_a_union),
    ROW(a_constant_union),
    ROW(bit_fields),
    ROW(a_pointer),
    ROW(a_string_and_a_const_field),
    ROW(a_scalar_that_is_evaluated_once),
    ROW(an_array),
    ROW(arguments_that_are_set_first),
#if !defined(__cplusplus) || __cplusplus >= 202002L
    ROW(designators),
    ROW(the_large_member_of_a_union),
#endif
#ifdef __cplusplus
    ROW(a_constructor),
    ROW(a_copy_constructor),
#endif
};

static const int case_count = (int)(sizeof cases / sizeof *cases);

static gsys_fsm_step parent(void *user, const gsys_fsm_run *run) {
    (void)user;
    memset(&wanted, 0, sizeof wanted);
    GSYS_FSM_BEGIN(run);
    while (children < case_count) {
        dirty_stack();
        cases[children].spawn(run);
        GSYS_FSM_WAIT_ALL(run, 1);
    }
    want_shot(&wanted.single, 7, 3, 1);
    GSYS_FSM_CALL_WITH(run, 2, CHILD, shot, seven, run->id, 1);
    GSYS_FSM_END(run);
}

static gsys_fsm_step child(void *user, const gsys_fsm_run *run) {
    (void)user;
    if (memcmp(run->frame, wanted.bytes, sizeof wanted.bytes) != 0) {
        printf("wrong bytes: %s\n", children < case_count ? cases[children].name : "a call");
        failures++;
    }
    children++;
    return gsys_fsm_finish(run, 0);
}

static gsys_result define(gsys_fsm *fsm, uint32_t state, const char *name, gsys_fsm_state_fn *script) {
    gsys_fsm_state_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.frame_size = sizeof wanted.bytes;
    desc.name = name;
    desc.run = script;
    return gsys_fsm_define_state(fsm, state, &desc);
}

int main(void) {
    gsys_fsm *fsm;
    gsys_machine machine;
    if (gsys_fsm_create(NULL, &fsm) || define(fsm, PARENT, "parent", parent) ||
        define(fsm, CHILD, "child", child) || gsys_fsm_add(fsm, 3, &machine) ||
        gsys_fsm_order(fsm, machine, GSYS_FSM_REPLACE, PARENT, NULL, 0) || gsys_fsm_update(fsm, 0, NULL)) {
        return 1;
    }
    return gsys_fsm_destroy(fsm) || failures || children != case_count + 1;
}
