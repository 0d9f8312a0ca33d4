// Hot reloading of code. This editor does not link gsys. It loads and unloads a game plugin a hundred times.
#include "plugin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static int fail(const char *reason) {
    fprintf(stderr, "editor: %s\n", reason);
    return 1;
}

int main(int argc, char **argv) {
    static saved_game saved;
    if (argc != 2) return fail("usage: editor PLUGIN");
    for (int i = 0; i < 100; i++) {
        void *plugin = dlopen(argv[1], RTLD_NOW);
        void *symbol = plugin ? dlsym(plugin, "plugin_play") : NULL;
        if (!symbol) return fail(dlerror());
        plugin_play_fn *play;
        memcpy(&play, &symbol, sizeof play); // ISO C has no cast for this
        if (play(&saved) != 0) return fail("the game failed");
        dlclose(plugin);
        if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) || dlopen("libgsys.so.0", RTLD_NOW | RTLD_NOLOAD)) {
            return fail("the old code is still loaded");
        }
    }
    printf("100 reloads, %d heartbeats\n", (int)saved.beats);
    return 0;
}
