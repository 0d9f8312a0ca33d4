// The rules of the game. All that is generated depends on the seed and its own place or number alone, so it
// can be made in any order, on any thread, and made again.
#include "rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CREATURES_PER_CHUNK = 32,
    LEAST_CHUNKS = 4, // along a side
    PLOT = 8,         // the side of a square with one rock
    HERD_SPREAD = 5,
    EARSHOT = 16,
    STROLL = 12,
    FLIGHT = 10,
    WALKING_PACE = 10, // ticks for a step
    RUNNING_PACE = 4,
    TICKS_PER_TURN = 300, // of a player, on average
    TICKS_PER_PORTAL = 900,
    PORTAL_TIME = 30
};

#define PLAYER_SPEED 0.2

typedef enum subject {
    OF_PLOT,
    OF_HERD,
    OF_BIRTH,
    OF_WAKING,
    OF_PLAYER
} subject;

static gsys_random dice_for(const land *world, subject kind, uint64_t number) {
    gsys_random dice;
    gsys_random_seed(&dice, gsys_hash_bytes(&number, sizeof number, world->seed), kind);
    return dice;
}

static int32_t clamp(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : value;
}

static gsys_grid_cell cell_near(const land *world, gsys_random *dice, gsys_grid_cell centre, int32_t spread) {
    int32_t x = centre.x + gsys_random_between(dice, -spread, spread);
    int32_t y = centre.y + gsys_random_between(dice, -spread, spread);
    return (gsys_grid_cell){clamp(x, 0, world->side - 1), clamp(y, 0, world->side - 1)};
}

// ---- The land ----

land land_for(uint32_t creatures, uint64_t seed) {
    int32_t chunks = (int32_t)ceil(sqrt((double)creatures / CREATURES_PER_CHUNK));
    return (land){seed, creatures, (chunks < LEAST_CHUNKS ? LEAST_CHUNKS : chunks) * CHUNK_EDGE};
}

// In the plot's own cells. It leaves the first row and column free, so all the grass is connected.
static gsys_grid_rect rock_of(const land *world, int32_t plot_x, int32_t plot_y) {
    uint64_t key[] = {OF_PLOT, (uint64_t)plot_x << 32 | (uint32_t)plot_y};
    uint64_t bits = gsys_hash_bytes(key, sizeof key, world->seed);
    int32_t x = 1 + (int32_t)(bits & 3), width = (int32_t)(bits >> 8 & 7);
    int32_t y = 1 + (int32_t)(bits >> 16 & 3), height = (int32_t)(bits >> 24 & 7);
    return (gsys_grid_rect){x, y, clamp(x + width, x, PLOT - 1), clamp(y + height, y, PLOT - 1)};
}

void land_generate(const land *world, int32_t chunk_x, int32_t chunk_y, uint8_t *cells, size_t row_stride) {
    const int32_t plots = CHUNK_EDGE / PLOT;
    for (int32_t i = 0; i < plots * plots; i++) {
        int32_t x = i % plots, y = i / plots;
        gsys_grid_rect rock = rock_of(world, chunk_x * plots + x, chunk_y * plots + y);
        uint8_t row[PLOT];
        for (int32_t k = 0; k < PLOT; k++) row[k] = k >= rock.x0 && k <= rock.x1 ? ROCK : GRASS;
        for (int32_t k = rock.y0; k <= rock.y1; k++)
            memcpy(cells + (size_t)(y * PLOT + k) * row_stride + x * PLOT, row, sizeof row);
    }
}

// The cell itself, or the grass beside the rock that covers it.
static gsys_grid_cell off_the_rocks(const land *world, gsys_grid_cell cell) {
    gsys_grid_rect rock = rock_of(world, cell.x / PLOT, cell.y / PLOT);
    int32_t x = cell.x % PLOT, y = cell.y % PLOT;
    if (x >= rock.x0 && x <= rock.x1 && y >= rock.y0 && y <= rock.y1) cell.x += rock.x0 - 1 - x;
    return cell;
}

// Herds are dealt evenly to the chunks, in the order of their ids.
birth land_birth(const land *world, uint32_t id) {
    uint64_t chunks = (uint64_t)world->side / CHUNK_EDGE;
    uint64_t chunk = (id - id % HERD) * chunks * chunks / world->creatures;
    gsys_random herd = dice_for(world, OF_HERD, id / HERD), own = dice_for(world, OF_BIRTH, id);
    gsys_grid_cell middle = {(int32_t)(chunk % chunks) * CHUNK_EDGE + CHUNK_EDGE / 2,
                             (int32_t)(chunk / chunks) * CHUNK_EDGE + CHUNK_EDGE / 2};
    gsys_grid_cell cell =
        cell_near(world, &own, cell_near(world, &herd, middle, CHUNK_EDGE / 2), HERD_SPREAD);
    return (birth){off_the_rocks(world, cell), gsys_random_float(&own), gsys_random_below(&herd, 4) == 0};
}

// ---- Players ----

static gsys_grid_cell anywhere(const land *world, gsys_random *dice) {
    return cell_near(world, dice, (gsys_grid_cell){world->side / 2, world->side / 2}, world->side / 2);
}

static void turn(player *self) {
    float angle = 6.2831853f * gsys_random_float(&self->dice);
    self->velocity[0] = PLAYER_SPEED * gsys_math_cos(angle);
    self->velocity[1] = PLAYER_SPEED * gsys_math_sin(angle);
}

static void go_through_portal(player *self) {
    self->position[0] = self->portal.x;
    self->position[1] = self->portal.y;
}

player player_start(const land *world, uint32_t number) {
    player self = {.dice = dice_for(world, OF_PLAYER, number)};
    self.portal = anywhere(world, &self.dice);
    go_through_portal(&self);
    turn(&self);
    return self;
}

player_news player_step(player *self, const land *world) {
    if (self->portal_ticks && --self->portal_ticks == 0) {
        go_through_portal(self);
        return TELEPORTED;
    }
    if (gsys_random_below(&self->dice, TICKS_PER_TURN) == 0) turn(self);
    for (int axis = 0; axis < 2; axis++) {
        double next = self->position[axis] + self->velocity[axis];
        if (next < 0 || next > world->side - 1) self->velocity[axis] = -self->velocity[axis];
        self->position[axis] += self->velocity[axis];
    }
    if (self->portal_ticks || gsys_random_below(&self->dice, TICKS_PER_PORTAL)) return TRAVELLED;
    self->portal = anywhere(world, &self->dice);
    self->portal_ticks = PORTAL_TIME;
    return OPENED_PORTAL;
}

gsys_grid_cell player_cell(const player *self) {
    return (gsys_grid_cell){(int32_t)self->position[0], (int32_t)self->position[1]};
}

// ---- Creatures ----

static void change(float *need, float by) {
    float sum = *need + by;
    *need = sum < 0 ? 0 : sum > 1 ? 1 : sum;
}

body body_wake(const land *world, uint32_t id, uint32_t now, birth traits, bool is_wary) {
    return (body){.cell = traits.cell,
                  .hunger = traits.hunger,
                  .sight = (uint8_t)((traits.is_boar ? 5 : 8) + (is_wary ? 3 : 0)),
                  .dice = dice_for(world, OF_WAKING, (uint64_t)now << 32 | id)};
}

void body_age(body *self, uint32_t ticks) {
    change(&self->hunger, (float)ticks * (1.0f / 900));
    change(&self->fear, (float)ticks * (-1.0f / 90));
    change(&self->lure, (float)ticks * (-1.0f / 600));
    self->sees_player = false;
}

void body_look(body *self, const player players[PLAYERS]) {
    for (uint32_t i = 0; i < PLAYERS; i++) {
        double x = players[i].position[0] - self->cell.x;
        if (fabs(x) > self->sight) continue;
        double y = players[i].position[1] - self->cell.y;
        if (x * x + y * y > self->sight * self->sight) continue;
        self->sees_player = true;
        self->threat = player_cell(&players[i]);
        self->fear = 1;
        return;
    }
}

static bool is_in_earshot(const body *self, gsys_grid_cell source) {
    return abs(source.x - self->cell.x) <= EARSHOT && abs(source.y - self->cell.y) <= EARSHOT;
}

void body_hear_alarm(body *self, gsys_grid_cell threat) {
    if (!is_in_earshot(self, threat)) return;
    self->threat = threat;
    change(&self->fear, 0.6f);
}

void body_hear_call(body *self, gsys_grid_cell food) {
    if (!is_in_earshot(self, food)) return;
    self->food = food;
    self->lure = 1;
}

void body_eat(body *self) {
    self->hunger = self->lure = 0;
}

gsys_grid_cell body_pick_goal(body *self, const land *world, action purpose) {
    gsys_grid_cell centre = purpose == JOIN ? self->food : self->cell;
    if (purpose == FLEE) {
        centre.x += FLIGHT * clamp(self->cell.x - self->threat.x, -1, 1);
        centre.y += FLIGHT * clamp(self->cell.y - self->threat.y, -1, 1);
    }
    int32_t spread = purpose == GRAZE || purpose == ROAM ? STROLL : HERD_SPREAD;
    return off_the_rocks(world, cell_near(world, &self->dice, centre, spread));
}

uint32_t body_set_out(body *self, const gsys_grid_cell *path, uint32_t count, action purpose, uint32_t now) {
    uint32_t steps = count > LONGEST_ROUTE ? LONGEST_ROUTE : count - 1;
    for (uint32_t i = 0; i < steps; i++) {
        int32_t x = path[i + 1].x - path[i].x, y = path[i + 1].y - path[i].y;
        self->route[steps - 1 - i] = (uint8_t)((y + 1) * 4 + x + 1);
    }
    self->steps_left = (uint8_t)steps;
    self->pace = purpose == FLEE ? RUNNING_PACE : WALKING_PACE;
    self->next_step = now + self->pace;
    return steps * self->pace;
}

uint32_t body_walk(body *self, uint32_t now) {
    uint32_t steps = 0;
    for (; self->steps_left && self->next_step <= now; steps++) {
        uint8_t direction = self->route[--self->steps_left];
        self->cell.x += direction % 4 - 1;
        self->cell.y += direction / 4 - 1;
        self->next_step += self->pace;
        change(&self->fatigue, 0.03f);
    }
    return steps;
}
