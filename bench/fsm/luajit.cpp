// LuaJIT coroutines on a timer wheel, all in Lua so that a tick crosses from C only once. The collector is
// off.
#include "workload.hpp"

#include "bench.hpp"

#include <lua.hpp>

namespace {

// Every number stays below 2^53, and so exact.
const char *const source = R"(
local units, shortest, spread, seed_of = ...
local resume, yield, band, rshift = coroutine.resume, coroutine.yield, bit.band, bit.rshift
local buckets, counts, tally = {}, {}, 0
for i = 0, 255 do buckets[i], counts[i] = {}, 0 end

local function unit(id, seed)
    while true do
        tally = tally + seed
        seed = (seed * 69069 + 1) % 4294967296
        yield(shortest + rshift(rshift(seed, 24) * spread, 8))
        tally = tally + id
        seed = (seed * 69069 + 1) % 4294967296
        yield(shortest + rshift(rshift(seed, 24) * spread, 8))
    end
end

local function wait(routine, due)
    local i = band(due, 255)
    local count = counts[i] + 1
    buckets[i][count], counts[i] = routine, count
end

for id = 0, units - 1 do
    local routine = coroutine.create(unit)
    local _, ticks = resume(routine, id, seed_of(id))
    wait(routine, ticks)
end
collectgarbage("stop")

return function(now)
    local i = band(now, 255)
    local due = buckets[i]
    for k = 1, counts[i] do
        local routine = due[k]
        local _, ticks = resume(routine)
        wait(routine, now + ticks)
    end
    counts[i] = 0
    local added = tally
    tally = 0
    return added
end
)";

struct luajit final : contender {
    lua_State *lua = luaL_newstate();

    explicit luajit(workload given) {
        work = given;
        bench::check(lua != nullptr, "LuaJIT did not start");
        luaL_openlibs(lua);
        bench::check(luaL_loadstring(lua, source) == 0, "the Lua script does not compile");
        lua_pushnumber(lua, work.units);
        lua_pushnumber(lua, work.shortest);
        lua_pushnumber(lua, work.spread);
        lua_pushcfunction(lua, [](lua_State *caller) {
            lua_pushnumber(caller, seed_of(static_cast<uint64_t>(lua_tonumber(caller, 1))));
            return 1;
        });
        lua_call(lua, 4, 1);
    }

    ~luajit() override { lua_close(lua); }

    void tick() override {
        lua_pushvalue(lua, -1);
        lua_pushnumber(lua, static_cast<double>(++now));
        lua_call(lua, 1, 1);
        tally += static_cast<uint64_t>(lua_tonumber(lua, -1));
        lua_pop(lua, 1);
    }
};

} // namespace

std::unique_ptr<contender> make_luajit(workload work) {
    return std::make_unique<luajit>(work);
}
