/* Running another program. */
#ifndef SN_BASE_PROCESS_H
#define SN_BASE_PROCESS_H

#include "base/file.h"

typedef enum sn_ending { SN_EXITED, SN_NOT_STARTED, SN_CRASHED, SN_TIMED_OUT } sn_ending;

typedef struct sn_process {
    const char *const *words; /* the program's path first, NULL last. No shell is involved. */
    sn_bytes input;
    double seconds; /* after which it is ended */
    size_t output_limit;
    sn_bytes output; /* what it wrote to stdout, in the arena. A zero byte follows. */
    sn_ending ending;
} sn_process;

/* Fails only when cancelled, out of memory or over the output's limit. The program has ended by the return. */
sinew_status sn_run_process(sn_arena *arena, sn_process *process);

/* The folder of the running program, with no slash at the end. NULL if it is not known or the arena fails. */
char *sn_program_folder(sn_arena *arena);

#endif
