/* The axes of a sweep: lists, ranges, and groups that move together. */
#ifndef WS_STUDY_AXES_H
#define WS_STUDY_AXES_H

#include "base/vec.h"
#include "config/node.h"

enum { WS_POINTS_MAX = 1000000 };

typedef struct {
    const char *path;
    ws_loc loc;
    WS_VEC(const ws_node *) values;
    /* Its value is number `point / stride % values.count`. Zipped axes share a group. */
    uint32_t stride, group;
} ws_axis;

typedef struct {
    WS_VEC(ws_axis) list;
    uint32_t groups;
    uint32_t points; /* the first axis changes slowest */
} ws_axes;

/* `mapping` may be NULL, which gives one point. */
ws_status ws_axes_read(ws_arena *arena, const ws_node *mapping, ws_axes *axes, ws_error *err);

static inline const ws_node *ws_axis_value(const ws_axis *axis, uint32_t point)
{
    return axis->values.items[point / axis->stride % axis->values.count];
}

#endif
