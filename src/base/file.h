/* Whole files in and out. Every error names the path. */
#ifndef SN_BASE_FILE_H
#define SN_BASE_FILE_H

#include "base/arena.h"

typedef struct sn_bytes {
    const uint8_t *data;
    size_t size;
} sn_bytes;

/* Reads a regular file of at most `limit` bytes into the arena. A zero byte follows the data. */
sinew_status sn_read_file(sn_arena *arena, const char *path, size_t limit, sn_bytes *bytes);

/* Writes the runs one after another. The file appears whole or not at all, also on a full disk or a cancel. */
sinew_status sn_write_file(sinew_context *context, const char *path, const sn_bytes *runs, size_t run_count);

/* Differs once the file has been written or replaced. 0 if it is not there. */
uint64_t sn_file_stamp(const char *path);

bool sn_file_exists(const char *path);
bool sn_is_folder(const char *path);

/* Whether both paths lead to one file that exists, by whatever links. */
bool sn_same_file(const char *a, const char *b);

#endif
