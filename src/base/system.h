/* What the library asks of the machine, apart from threads and files. */
#ifndef SN_BASE_SYSTEM_H
#define SN_BASE_SYSTEM_H

#include "sinew/base.h"

sinew_allocator sn_system_allocator(void);

/* The cores that this process may use; at least 1. */
int sn_system_cores(void);

bool sn_system_has_simd(sinew_simd simd);

/* A steady clock, for time limits. Results never depend on it. */
double sn_system_seconds(void);

#endif
