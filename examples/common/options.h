// Command lines of long options, parsed by getopt_long. After a bad option or value, these functions print an
// error that names it, and exit with status 2.
#ifndef EXAMPLES_OPTIONS_H
#define EXAMPLES_OPTIONS_H

#include <getopt.h>
#include <stdint.h>

// Returns the `val` of the next option, with its value in `optarg`, or -1 after the last. The only short
// option is -h, which returns 'h'. An argument that belongs to no option is an error.
int option_next(int argc, char **argv, const struct option *known);

// The value of the option that option_next last returned, as a whole number from `low` to `high`.
uint64_t option_number(uint64_t low, uint64_t high);

#endif
