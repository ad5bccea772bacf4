#include "study/axes.h"

#include "base/bits.h"
#include "base/names.h"
#include "base/units.h"
#include "config/params.h"
#include "report/measure.h"

#include <math.h>
#include <string.h>

typedef struct {
    const ws_node *from, *to, *step, *factor;
} range;

static const ws_param range_params[] = {
    {"from", WS_FIELD(range, from), .kind = WS_NODE},
    {"to", WS_FIELD(range, to), .kind = WS_NODE},
    {"step", WS_FIELD(range, step), .kind = WS_NODE, .optional = true},
    {"factor", WS_FIELD(range, factor), .kind = WS_NODE, .optional = true},
};

static const ws_schema range_schema = WS_SCHEMA("range", range, range_params);

/* A range's numbers, in the base unit of `kind`. */
typedef struct {
    ws_param_kind kind;
    double from, to, step, factor;
} progression;

/* Ranges are only counted at first, so that too large a sweep is refused before it takes memory. */
typedef struct {
    uint32_t axis;
    const ws_node *node;
    progression terms;
} counted_range;

typedef struct {
    ws_arena *arena;
    ws_axes *axes;
    ws_names paths;
    WS_VEC(counted_range) ranges;
    ws_error *err;
} reader;

/* The kind of the first of the bounds that has a unit; WS_REAL if none has. */
static ws_param_kind kind_of(const range *bounds)
{
    const ws_node *const nodes[] = {bounds->from, bounds->to, bounds->step};
    ws_measure measure;

    for (size_t i = 0; i < WS_LENGTH(nodes); i++)
        if (nodes[i] && nodes[i]->text && ws_measure_parse(nodes[i]->text, &measure) &&
            measure.kind != WS_REAL)
            return measure.kind;
    return WS_REAL;
}

static ws_status read_bound(const ws_node *node, ws_param_kind kind, double *out, ws_error *err)
{
    uint64_t whole;

    if (kind == WS_REAL)
        return ws_node_real(node, node->key, out, err);
    WS_TRY(ws_node_quantity(node, node->key, kind, &whole, err));
    *out = (double)whole;
    return WS_OK;
}

static ws_status read_progression(const ws_node *node, progression *out, ws_error *err)
{
    range bounds = {0};

    WS_TRY(ws_params_read(&range_schema, node, &bounds, err));
    *out = (progression){.kind = kind_of(&bounds), .step = 1};
    WS_TRY(read_bound(bounds.from, out->kind, &out->from, err));
    WS_TRY(read_bound(bounds.to, out->kind, &out->to, err));
    if (bounds.step && bounds.factor)
        return ws_fail(err, WS_EINPUT, node->loc, "a range takes a step or a factor, not both");
    if (bounds.factor) {
        WS_TRY(ws_node_real(bounds.factor, "factor", &out->factor, err));
        if (out->factor <= 0 || out->factor == 1 || out->from <= 0 || out->to <= 0)
            return ws_fail(err, WS_EINPUT, bounds.factor->loc,
                           "a geometric range needs bounds above 0, and a factor above 0 that is "
                           "not 1");
    } else if (bounds.step) {
        WS_TRY(read_bound(bounds.step, out->kind, &out->step, err));
    } else if (out->kind != WS_REAL || out->from != floor(out->from) || out->to != floor(out->to)) {
        return ws_fail(err, WS_EINPUT, node->loc,
                       "a range needs a step or a factor, unless it is of plain whole numbers");
    }
    return WS_OK;
}

/* Twelve digits drop what rounding adds to 0.05 + 2 * 0.05, and keep whole numbers whole. */
static const char *term_text(ws_arena *arena, const progression *p, uint32_t index)
{
    double value = p->factor > 0 ? p->from * pow(p->factor, index) : p->from + index * p->step;
    char text[WS_QUANTITY_TEXT_MAX];

    if (p->factor == 0 && fabs(value) < fabs(p->step) * 1e-9)
        value = 0;
    if (p->kind == WS_REAL)
        return ws_arena_printf(arena, value == floor(value) ? "%.0f" : "%.12g", value);
    ws_quantity_format(p->kind, (uint64_t)round(value), text);
    return ws_arena_strdup(arena, text);
}

static ws_status count_range(reader *r, const ws_node *node, ws_axis *axis)
{
    progression p;

    WS_TRY(read_progression(node, &p, r->err));

    double steps = p.factor > 0 ? log(p.to / p.from) / log(p.factor) : (p.to - p.from) / p.step;
    if (!isfinite(steps) || steps < 0)
        return ws_fail(r->err, WS_EINPUT, node->loc, "%s: the range never reaches its end",
                       axis->path);
    if (p.kind != WS_REAL && fmax(p.from, p.to) > 0x1p63)
        return ws_fail(r->err, WS_EINPUT, node->loc, "%s: the range is too large", axis->path);
    if (steps >= WS_POINTS_MAX)
        return ws_fail(r->err, WS_EINPUT, node->loc, "%s: the range has more than %d values",
                       axis->path, WS_POINTS_MAX);
    axis->values.count = (uint32_t)(steps + 1e-9) + 1;
    return WS_VEC_PUSH(r->arena, &r->ranges, (counted_range){r->axes->list.count, node, p})
               ? WS_OK
               : ws_fail_memory(r->err);
}

static ws_status expand_range(reader *r, const counted_range *counted)
{
    ws_axis *axis = &r->axes->list.items[counted->axis];
    uint32_t count = axis->values.count;
    ws_node *values = WS_NEW(r->arena, ws_node, count);

    axis->values.count = 0;
    if (!values || !WS_VEC_RESERVE(r->arena, &axis->values, count))
        return ws_fail_memory(r->err);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = (ws_node){.type = WS_SCALAR,
                              .loc = counted->node->loc,
                              .key_loc = counted->node->key_loc,
                              .text = term_text(r->arena, &counted->terms, i)};
        if (!values[i].text)
            return ws_fail_memory(r->err);
        axis->values.items[axis->values.count++] = &values[i];
    }
    return WS_OK;
}

static ws_status read_values(reader *r, const ws_node *node, ws_axis *axis)
{
    if (node->type == WS_MAPPING)
        return count_range(r, node, axis);
    if (node->type == WS_SCALAR && !WS_VEC_PUSH(r->arena, &axis->values, node))
        return ws_fail_memory(r->err);
    WS_EACH_CHILD (item, node)
        if (!WS_VEC_PUSH(r->arena, &axis->values, item))
            return ws_fail_memory(r->err);
    if (!axis->values.count)
        return ws_fail(r->err, WS_EINPUT, node->loc, "%s: the axis has no values", axis->path);
    return WS_OK;
}

static ws_status add_axis(reader *r, const char *path, const ws_node *node, uint32_t group)
{
    ws_axis axis = {.path = path, .loc = node->key_loc, .group = group};
    uint32_t count = r->axes->list.count, twin = ws_names_get(&r->paths, path);
    const ws_axis *before = count ? &r->axes->list.items[count - 1] : NULL;

    WS_TRY(read_values(r, node, &axis));
    if (twin != WS_NO_NAME)
        return ws_fail(r->err, WS_EINPUT, axis.loc, "%s is already an axis, on line %u", path,
                       r->axes->list.items[twin].loc.line);
    if (before && before->group == group && before->values.count != axis.values.count)
        return ws_fail(r->err, WS_EINPUT, node->loc,
                       "zipped axes must be equally long, but %s has %u values and %s has %u",
                       before->path, before->values.count, path, axis.values.count);
    if (!ws_names_add(&r->paths, r->arena, path, count) ||
        !WS_VEC_PUSH(r->arena, &r->axes->list, axis))
        return ws_fail_memory(r->err);
    return WS_OK;
}

/* A step has a `from` and a `to` too, but as axes those hold lists. */
static bool is_range(const ws_node *node)
{
    const ws_node *from = ws_node_find(node, "from"), *to = ws_node_find(node, "to");

    return (from && from->text) || (to && to->text);
}

static ws_status read_zips(reader *r, const ws_node *node);

/* Paths may also be written as nested mappings. Unless `zipped`, each axis is a new group. */
static ws_status read_mapping(reader *r, const ws_node *mapping, const char *prefix, bool zipped)
{
    if (mapping->type != WS_MAPPING)
        return ws_fail(r->err, WS_EINPUT, mapping->loc,
                       "expected axes, such as 'fabric.vcs: [2, 4]'");
    WS_EACH_CHILD (child, mapping) {
        const char *path =
            ws_arena_printf(r->arena, "%s%s%s", prefix, *prefix ? "." : "", child->key);

        if (!path)
            return ws_fail_memory(r->err);
        if (!zipped && strcmp(path, "zip") == 0)
            WS_TRY(read_zips(r, child));
        else if (child->type == WS_MAPPING && !is_range(child))
            WS_TRY(read_mapping(r, child, path, zipped));
        else
            WS_TRY(add_axis(r, path, child, zipped ? r->axes->groups - 1 : r->axes->groups++));
    }
    return WS_OK;
}

static ws_status read_zips(reader *r, const ws_node *node)
{
    if (node->type != WS_SEQUENCE) {
        r->axes->groups++;
        return read_mapping(r, node, "", true);
    }
    WS_EACH_CHILD (item, node)
        WS_TRY(read_zips(r, item));
    return WS_OK;
}

ws_status ws_axes_read(ws_arena *arena, const ws_node *mapping, ws_axes *axes, ws_error *err)
{
    reader r = {.arena = arena, .axes = axes, .err = err};
    uint64_t points = 1;

    *axes = (ws_axes){0};
    if (mapping && mapping->type != WS_NULL)
        WS_TRY(read_mapping(&r, mapping, "", false));
    for (uint32_t i = axes->list.count; i-- > 0;) {
        ws_axis *axis = &axes->list.items[i];

        axis->stride = (uint32_t)points;
        if (i == 0 || axis[-1].group != axis->group)
            points *= axis->values.count;
        if (points > WS_POINTS_MAX)
            return ws_fail(err, WS_EINPUT, axis->loc, "the axes make more than %d points",
                           WS_POINTS_MAX);
    }
    axes->points = (uint32_t)points;
    for (uint32_t i = 0; i < r.ranges.count; i++)
        WS_TRY(expand_range(&r, &r.ranges.items[i]));
    return WS_OK;
}
