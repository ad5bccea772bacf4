/* The size of a grid or of a CTA, as users write it: a number, or a list of up to three. */
#ifndef WS_KERNEL_SHAPE_H
#define WS_KERNEL_SHAPE_H

#include "config/node.h"

enum { WS_AXES = 3 };

typedef struct {
    uint64_t sides[WS_AXES]; /* x, y, z; 1 where none is given */
    uint64_t volume;
} ws_shape;

/* Refuses a volume above `most`. */
ws_status ws_shape_read(const ws_node *node, uint64_t most, ws_shape *shape, ws_error *err);

#endif
