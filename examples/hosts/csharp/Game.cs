// gsys from C#, in the form of a Unity MonoBehaviour: OnEnable, FixedUpdate and OnDisable. Wolves wake as the player
// comes near, and post a message to the bus. Main plays the part of the engine.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Gsys;

unsafe class Forest {
    struct Howl {
        public ulong ticksAsleep;
    }

    // The callback is static because IL2CPP requires that, and is kept in a field so that it is not garbage collected.
    static readonly gsys_bus_handler_fn onHowl = OnHowl;

    readonly List<string> wolves = new List<string>();
    GCHandle self;
    gsys_sleep* sleep;
    gsys_bus* bus;
    ulong player, now;
    uint howl;

    static void Check(int result) {
        if (result < 0) throw new Exception(Marshal.PtrToStringAnsi((IntPtr)gsys_result_text(result)));
    }

    static int OnHowl(void* user, gsys_bus_message* message, ulong value) {
        var forest = (Forest)GCHandle.FromIntPtr((IntPtr)user).Target;
        ulong ticks = ((Howl*)message->payload)->ticksAsleep;
        Console.WriteLine($"{forest.wolves[(int)message->sender]} howls after {ticks} ticks asleep");
        return GSYS_OK;
    }

    public void OnEnable() {
        self = GCHandle.Alloc(this);
        var desc = new gsys_sleep_desc { size = (uint)sizeof(gsys_sleep_desc), dimensions = 2, range = 20 };
        var observer = new gsys_sleep_observer_desc { size = (uint)sizeof(gsys_sleep_observer_desc) };
        fixed (gsys_sleep** result = &sleep) Check(gsys_sleep_create(&desc, result));
        fixed (ulong* result = &player) Check(gsys_sleep_add_observer(sleep, &observer, result));
        fixed (gsys_bus** result = &bus) Check(gsys_bus_create(null, result));
        fixed (uint* result = &howl) Check(gsys_bus_define_topic(bus, "howl", result));
        Check(gsys_bus_listen(bus, howl, onHowl, (void*)GCHandle.ToIntPtr(self), null));
    }

    public void AddWolf(string name, double x) {
        var wolf = new gsys_sleep_entity_desc { size = (uint)sizeof(gsys_sleep_entity_desc) };
        wolf.id = (ulong)wolves.Count;
        wolf.position[0] = x;
        Check(gsys_sleep_add(sleep, &wolf, null));
        wolves.Add(name);
    }

    public void FixedUpdate(double playerX) {
        double* position = stackalloc double[2];
        position[0] = playerX;
        position[1] = 0;
        Check(gsys_sleep_move_observer(sleep, player, position));
        Check(gsys_sleep_update(sleep, ++now));
        gsys_span events;
        Check(gsys_sleep_events(sleep, &events));
        for (uint i = 0; i < events.count; i++) {
            var sleepEvent = (gsys_sleep_event*)((byte*)events.data + i * events.stride);
            if (sleepEvent->kind != GSYS_SLEEP_EVENT_WOKE) continue;
            var payload = new Howl { ticksAsleep = sleepEvent->ticks };
            Check(gsys_bus_post(bus, howl, sleepEvent->id, 0, &payload, (uint)sizeof(Howl)));
        }
        Check(gsys_bus_update(bus, now, null));
    }

    public void OnDisable() {
        gsys_bus_destroy(bus);
        gsys_sleep_destroy(sleep);
        self.Free();
    }

    static void Main() {
        var forest = new Forest();
        forest.OnEnable();
        forest.AddWolf("the grey wolf", 50);
        forest.AddWolf("the white wolf", 90);
        forest.AddWolf("the black wolf", 500);
        for (int x = 1; x <= 100; x++) {
            forest.FixedUpdate(x);
            if (x % 25 == 0) GC.Collect();
        }
        forest.OnDisable();
    }
}
