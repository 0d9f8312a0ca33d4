---@param settings table
function love.conf(settings)
    settings.window.title = "gsys in LÖVE"
    settings.modules.audio = false
    settings.modules.joystick = false
    if os.getenv("HEADLESS") then
        settings.modules.window = false
        settings.modules.graphics = false
    end
end
