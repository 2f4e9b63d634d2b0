#include "cli/cli.h"

const cli_flag cli_export_flags[] = {{0}};
