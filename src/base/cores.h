/* How much of the host this process may use. */
#ifndef WS_BASE_CORES_H
#define WS_BASE_CORES_H

#include <stdint.h>

/* The cores that the affinity mask and a container's quota leave; at least 1. */
uint32_t ws_core_count(void);

#endif
