// The checks that the examples add to getopt_long, which itself reports unknown options and missing values.
#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *program, *option_name; // for error messages

static void exit_with_hint(void) {
    fprintf(stderr, "Try '%s --help'.\n", program);
    exit(2);
}

int option_next(int argc, char **argv, const struct option *known) {
    int index = -1;
    int option = getopt_long(argc, argv, "h", known, &index);
    program = argv[0];
    if (option == '?') exit_with_hint();
    if (option == -1 && optind < argc) {
        fprintf(stderr, "%s: unexpected argument '%s'\n", program, argv[optind]);
        exit_with_hint();
    }
    if (index < 0) return option;

    // Given `--image --profile`, getopt_long would take the second option as the name of the image.
    option_name = known[index].name;
    bool value_is_separate = known[index].has_arg && optarg == argv[optind - 1];
    if (value_is_separate && strncmp(optarg, "--", 2) == 0) {
        fprintf(stderr, "%s: option '--%s' requires an argument\n", program, option_name);
        exit_with_hint();
    }
    return option;
}

uint64_t option_number(uint64_t low, uint64_t high) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(optarg, &end, 10);
    bool is_number = isdigit((unsigned char)optarg[0]) && *end == '\0' && errno == 0;
    if (is_number && number >= low && number <= high) return number;
    fprintf(stderr, "%s: --%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"\n", program,
            option_name, low, high, optarg);
    exit(2);
}
