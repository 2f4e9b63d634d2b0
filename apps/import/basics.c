/* Failing, memory and searching, for all of the helper. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "import.h"

_Noreturn void fail(const char *cause) {
    fputs(cause, stdout);
    fflush(stdout);
    _exit(1);
}

void *resize(void *items, size_t count, size_t size) {
    items = reallocarray(items, count + 1, size);
    if (!items)
        fail("it needs more memory than a file of its size is allowed");
    return items;
}

void *allocate(size_t count, size_t size) { return memset(resize(NULL, count, size), 0, count * size); }

char *find_after(const char *from, const char *end, const char *part, size_t length) {
    char *found = memmem(from, (size_t)(end - from), part, length);
    return found ? found + length : NULL;
}

bool is_binary_fbx(const char *bytes) {
    static const char magic[] = "Kaydara FBX Binary"; /* as much of it as assimp asks for */
    return strncmp(bytes, magic, sizeof magic - 1) == 0;
}
