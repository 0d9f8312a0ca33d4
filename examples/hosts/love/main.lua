-- Guards on patrol, each a gsys state machine whose state is written in Lua. A click sounds the alarm, S saves
-- and L loads. With HEADLESS=1 a script does all three, and prints what happens.
local ffi = require("ffi")
local gsys = require("gsys")

local PATROL, HIDE = 1, 2 -- states
local ALARM = 1 -- a signal
local STEPS = 40

-- What a Lua coroutine would keep in locals lives in the frame, so that gsys can save it.
ffi.cdef "typedef struct { int32_t x, direction; } patrol_frame;"

local fsm, saved
local guards = {}
local alarm_only = ffi.new("uint32_t[1]", ALARM)

---@param run ffi.cdata*
---@return ffi.cdata* step
local function patrol(_, run)
    local frame = ffi.cast("patrol_frame *", run.frame)
    if run.signal == ALARM then
        gsys.fsm_spawn(run, HIDE, nil, 0)
        return gsys.fsm_wait_all(run, 2)
    end
    if run.point == 1 then frame.x = frame.x + frame.direction end
    if frame.x <= 0 then frame.direction = 1 elseif frame.x >= STEPS then frame.direction = -1 end
    gsys.fsm_timeout(run, 1 + run.id) -- each guard has a pace of his own
    return gsys.fsm_wait_signals(run, 1, alarm_only, 1)
end

---@param run ffi.cdata*
---@return ffi.cdata* step
local function hide(_, run)
    if run.point == 0 then return gsys.fsm_wait(run, 1, 60) end
    return gsys.fsm_finish(run, 0)
end

---@param ticks integer
local function advance(ticks)
    for _ = 1, ticks do gsys.check(gsys.fsm_update(fsm, gsys.fsm_now(fsm) + 1, nil)) end
end
jit.off(advance) -- gsys calls back into Lua here, which compiled code may not allow

---@param guard ffi.cdata*
---@return integer x, string state
local function position_and_state(guard)
    local stack, depth = ffi.new("gsys_fsm_entry[2]"), ffi.new("uint32_t[1]")
    gsys.check(gsys.fsm_explain(fsm, guard, stack, 2, depth))
    return ffi.cast("const patrol_frame *", stack[0].frame).x, ffi.string(stack[depth[0] - 1].name)
end

function love.mousepressed()
    for _, guard in ipairs(guards) do gsys.check(gsys.fsm_signal(fsm, guard, ALARM, 0)) end
end

---@param key string
function love.keypressed(key)
    if key == "s" then
        local size = ffi.new("uint64_t[1]")
        gsys.check(gsys.fsm_save(fsm, nil, 0, size))
        local bytes = ffi.new("uint8_t[?]", size[0])
        gsys.check(gsys.fsm_save(fsm, bytes, size[0], size))
        saved = ffi.string(bytes, size[0])
    elseif key == "l" and saved then
        gsys.check(gsys.fsm_load(fsm, saved, #saved, nil))
    end
end

local function play_by_script()
    ---@param label string
    ---@param ticks integer
    local function after(label, ticks)
        advance(ticks)
        local x, state = position_and_state(guards[1])
        print(("%s, tick %d: %s at %d"):format(label, tonumber(gsys.fsm_now(fsm)), state, x))
    end
    after("start", 21)
    love.mousepressed()
    after("alarm", 30)
    love.keypressed("s")
    after("saved", 51)
    love.keypressed("l")
    after("loaded", 0)
    after("again", 51)
    love.event.quit()
end

function love.load()
    local out = ffi.new("gsys_fsm *[1]")
    gsys.check(gsys.fsm_create(nil, out))
    fsm = out[0]
    gsys.check(gsys.fsm_define_signal(fsm, ALARM, "alarm"))
    gsys.check(gsys.fsm_define_state(fsm, HIDE, gsys.sized("gsys_fsm_state_desc", { name = "hide", run = hide })))
    gsys.check(gsys.fsm_define_state(fsm, PATROL, gsys.sized("gsys_fsm_state_desc", {
        name = "patrol", run = patrol, frame_size = ffi.sizeof("patrol_frame"),
    })))
    for id = 1, 5 do
        local machine = ffi.new("gsys_machine[1]")
        gsys.check(gsys.fsm_add(fsm, id, machine))
        gsys.check(gsys.fsm_order(fsm, machine[0], gsys.FSM_REPLACE, PATROL, nil, 0))
        guards[id] = machine[0]
    end
    if not love.graphics then play_by_script() end
end

function love.update()
    advance(1)
end

function love.draw()
    love.graphics.print("Click: alarm    S: save    L: load", 20, 20)
    for id, guard in ipairs(guards) do
        local x, state = position_and_state(guard)
        love.graphics.circle(state == "hide" and "line" or "fill", 80 + 16 * x, 40 + 90 * id, 14)
    end
end

function love.quit()
    gsys.fsm_destroy(fsm)
end
