#include "config/params.h"

#include "base/bits.h"
#include "base/choices.h"
#include "base/json.h"
#include "base/suggest.h"
#include "base/units.h"
#include "config/keys.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { NAME_BYTES = 256, MAX_TABLE_PARAMS = 64 };

/* One value being read. */
typedef struct {
    const ws_param *param;
    const char *name; /* its full path, for messages */
    const ws_catalog *catalog;
    uint64_t clock_hz;
    ws_error *err;
} reading;

static ws_status expect_scalar(const reading *r, const ws_node *node)
{
    if (node->text)
        return WS_OK;
    return ws_fail(r->err, WS_EINPUT, node->loc, "%s: expected one value, found %s", r->name,
                   node->type == WS_NULL       ? "none"
                   : node->type == WS_SEQUENCE ? "a list"
                                               : "a mapping");
}

static ws_status refuse_text(const reading *r, const ws_node *node, const char *cause)
{
    return ws_fail(r->err, WS_EINPUT, node->loc, "%s: '%s' %s", r->name, node->text, cause);
}

static ws_status refuse_range(const reading *r, const ws_node *node, const char *least)
{
    const char *widest = r->param->storage == WS_AS_U32 ? "4294967295" : "inf";

    return ws_fail(r->err, WS_EINPUT, node->loc, "%s: %s is outside [%s, %s]", r->name, node->text,
                   r->param->min ? r->param->min : least, r->param->max ? r->param->max : widest);
}

static ws_status read_quantity(const reading *r, const ws_node *node, uint64_t *out)
{
    const ws_param *param = r->param;
    uint64_t min = 0, max = param->storage == WS_AS_U32 ? UINT32_MAX : UINT64_MAX;

    WS_TRY(expect_scalar(r, node));
    const char *cause = ws_quantity_parse(param->kind, node->text, r->clock_hz, out);
    if (cause)
        return refuse_text(r, node, cause);
    if ((param->min && ws_quantity_parse(param->kind, param->min, r->clock_hz, &min)) ||
        (param->max && ws_quantity_parse(param->kind, param->max, r->clock_hz, &max)))
        return ws_fail(r->err, WS_EINTERNAL, node->loc, "%s: its table has a bad bound", r->name);
    return *out < min || *out > max ? refuse_range(r, node, "0") : WS_OK;
}

static ws_status read_list(const reading *r, const ws_node *node, ws_list *out)
{
    if (node->type != WS_SEQUENCE)
        return ws_fail(r->err, WS_EINPUT, node->loc, "%s: expected a list, such as [4, 4]",
                       r->name);
    if (node->count > WS_LIST_MAX)
        return ws_fail(r->err, WS_EINPUT, node->loc, "%s: takes at most %d values", r->name,
                       WS_LIST_MAX);
    out->count = 0;
    WS_EACH_CHILD (item, node)
        WS_TRY(read_quantity(r, item, &out->items[out->count++]));
    return WS_OK;
}

static ws_status read_real(const reading *r, const ws_node *node, double *out)
{
    double bound;

    WS_TRY(expect_scalar(r, node));
    const char *cause = ws_real_parse(node->text, out);
    if (cause)
        return refuse_text(r, node, cause);
    if ((r->param->min && !ws_real_parse(r->param->min, &bound) && *out < bound) ||
        (r->param->max && !ws_real_parse(r->param->max, &bound) && *out > bound))
        return refuse_range(r, node, "-inf");
    return WS_OK;
}

static ws_status read_bool(const reading *r, const ws_node *node, bool *out)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};

    for (size_t i = 0; i < WS_LENGTH(words); i++)
        if (strcasecmp(node->text, words[i]) == 0) {
            *out = i % 2;
            return WS_OK;
        }
    return refuse_text(r, node, "is neither true nor false");
}

static ws_status read_choice(const reading *r, const ws_node *node, uint32_t *out)
{
    if (ws_choice_find(r->param->choices, node->text, out))
        return WS_OK;

    ws_suggestion nearest = {.typed = node->text};
    WS_EACH_CHOICE (choice, r->param->choices)
        ws_suggestion_offer(&nearest, choice.name, choice.length);
    ws_error_set(r->err, WS_EINPUT, node->loc, "%s: '%s' is not one of %s", r->name, node->text,
                 r->param->choices);
    ws_suggestion_append(&nearest, r->err);
    return WS_EINPUT;
}

static ws_status refuse_policy(const reading *r, const ws_node *node)
{
    ws_suggestion nearest = {.typed = node->text};
    const char *separator = "";

    ws_error_set(r->err, WS_EINPUT, node->loc, "%s: '%s' is not one of ", r->name, node->text);
    for (size_t i = 0; r->catalog && i < r->catalog->policy_count; i++) {
        const ws_policy *policy = r->catalog->policies[i];
        if (strcmp(policy->kind, r->param->policy_kind) != 0)
            continue;
        ws_suggestion_offer(&nearest, policy->name, strlen(policy->name));
        ws_error_append(r->err, "%s%s", separator, policy->name);
        separator = "|";
    }
    ws_suggestion_append(&nearest, r->err);
    return WS_EINPUT;
}

static ws_status read_policy(const reading *r, const ws_node *node, const ws_policy **out)
{
    for (size_t i = 0; r->catalog && i < r->catalog->policy_count; i++) {
        *out = r->catalog->policies[i];
        if (!strcmp((*out)->name, node->text) && !strcmp((*out)->kind, r->param->policy_kind))
            return WS_OK;
    }
    return refuse_policy(r, node);
}

static ws_status read_value(const reading *r, const ws_node *node, void *field)
{
    ws_storage storage = r->param->storage;
    uint64_t wide;

    if (storage != WS_AS_NODE && storage != WS_AS_LIST)
        WS_TRY(expect_scalar(r, node));
    switch (storage) {
    case WS_AS_U32:
        if (r->param->kind == WS_CHOICE)
            return read_choice(r, node, field);
        WS_TRY(read_quantity(r, node, &wide));
        *(uint32_t *)field = (uint32_t)wide;
        break;
    case WS_AS_U64:
        return read_quantity(r, node, field);
    case WS_AS_DOUBLE:
        return read_real(r, node, field);
    case WS_AS_BOOL:
        return read_bool(r, node, field);
    case WS_AS_LIST:
        return read_list(r, node, field);
    case WS_AS_POLICY:
        return read_policy(r, node, field);
    case WS_AS_TEXT:
        *(const char **)field = node->text;
        break;
    case WS_AS_NODE:
        *(const ws_node **)field = node;
        break;
    }
    return WS_OK;
}

static json_t *quantity_to_json(ws_param_kind kind, uint64_t value)
{
    char text[WS_QUANTITY_TEXT_MAX];

    if (kind == WS_COUNT && value <= INT64_MAX)
        return json_integer((json_int_t)value);
    ws_quantity_format(kind, value, text);
    return json_string(text);
}

/* In the form that a machine file takes, so that a result's `config` can be run again. */
static json_t *value_to_json(const ws_param *param, const ws_node *node, const void *field)
{
    const ws_list *list = field;
    json_t *array;

    switch (param->storage) {
    case WS_AS_U32:
        if (param->kind == WS_CHOICE)
            return ws_node_to_json(node);
        return quantity_to_json(param->kind, *(const uint32_t *)field);
    case WS_AS_U64:
        return quantity_to_json(param->kind, *(const uint64_t *)field);
    case WS_AS_DOUBLE:
        return json_real(*(const double *)field);
    case WS_AS_BOOL:
        return json_boolean(*(const bool *)field);
    case WS_AS_LIST:
        array = json_array();
        for (uint32_t i = 0; i < list->count; i++)
            if (json_array_append_new(array, quantity_to_json(param->kind, list->items[i]))) {
                json_decref(array);
                return NULL;
            }
        return array;
    default:
        return ws_node_to_json(node);
    }
}

/* A default as the nodes that a user would have written. */
typedef struct {
    ws_node root, items[WS_LIST_MAX];
    char text[NAME_BYTES];
} default_value;

static const ws_node *make_default(const ws_param *param, ws_loc loc, default_value *value)
{
    char *rest;

    if (param->storage != WS_AS_LIST) {
        value->root = (ws_node){.type = WS_SCALAR, .loc = loc, .text = param->fallback};
        return &value->root;
    }
    value->root = (ws_node){.type = WS_SEQUENCE, .loc = loc};
    snprintf(value->text, sizeof value->text, "%s", param->fallback);
    for (char *item = strtok_r(value->text, "[],", &rest); item && value->root.count < WS_LIST_MAX;
         item = strtok_r(NULL, "[],", &rest)) {
        ws_node *node = &value->items[value->root.count];
        *node = (ws_node){.type = WS_SCALAR, .loc = loc, .text = item + strspn(item, " ")};
        ws_node_append(&value->root, node);
    }
    return &value->root;
}

static void full_name(const ws_schema *schema, const ws_param *param, char name[NAME_BYTES])
{
    ws_dotted_join(schema->section, param->name, name, NAME_BYTES);
}

/* `section` may be NULL, and `loc` then stands for it. */
static ws_status read_table(reading r, const ws_schema *schema, const ws_node *section, ws_loc loc,
                            json_t *resolved, void *out)
{
    char name[NAME_BYTES];
    default_value fallback;

    r.name = name;
    for (r.param = schema->params; r.param < schema->params + schema->count; r.param++) {
        const ws_node *node = ws_node_find(section, r.param->name);
        void *field = (char *)out + r.param->offset;

        full_name(schema, r.param, name);
        if (!node && r.param->fallback && r.param->storage != WS_AS_NODE)
            node = make_default(r.param, loc, &fallback);
        if (!node && r.param->optional)
            continue;
        if (!node)
            return ws_fail(r.err, WS_EINPUT, loc, "%s is missing", name);
        WS_TRY(read_value(&r, node, field));
        if (r.param->kind == WS_FREQUENCY && strcmp(r.param->name, "clock") == 0)
            r.clock_hz = *(uint64_t *)field;
        if (resolved)
            WS_TRY(ws_json_put(resolved, name, value_to_json(r.param, node, field), r.err));
    }
    return WS_OK;
}

ws_loc ws_config_loc(const ws_config *config, const char *path)
{
    const ws_node *node = config->root;

    for (;;) {
        size_t length = strcspn(path, ".");
        const ws_node *child = ws_node_child(node, path, length);
        if (!child)
            return node->key_loc;
        if (!path[length])
            return child->type == WS_MAPPING ? child->key_loc : child->loc;
        node = child;
        path += length + 1;
    }
}

ws_status ws_config_read(const ws_config *config, const ws_schema *schema, uint64_t clock_hz,
                         void *out, ws_error *err)
{
    return read_table((reading){.catalog = config->catalog, .clock_hz = clock_hz, .err = err},
                      schema,
                      *schema->section ? ws_node_find(config->root, schema->section) : config->root,
                      ws_config_loc(config, schema->section), config->resolved, out);
}

ws_status ws_config_read_policy(const ws_config *config, const ws_policy *policy, uint64_t clock_hz,
                                const void **params, ws_error *err)
{
    *params = NULL;
    if (!policy->schema)
        return WS_OK;

    void *values = ws_arena_alloc(config->arena, 1, policy->schema->size);
    *params = values;
    return values ? ws_config_read(config, policy->schema, clock_hz, values, err)
                  : ws_fail_memory(err);
}

static const ws_schema *catalog_schema(const ws_catalog *catalog, size_t index)
{
    return index < catalog->schema_count ? catalog->schemas[index]
                                         : catalog->policies[index - catalog->schema_count]->schema;
}

ws_status ws_config_check(const ws_config *config, ws_error *err)
{
    const ws_catalog *catalog = config->catalog;
    size_t tables = catalog->schema_count + catalog->policy_count, count = 0;

    for (size_t i = 0; i < tables; i++)
        count += catalog_schema(catalog, i) ? catalog_schema(catalog, i)->count : 0;

    const char **paths = WS_NEW(config->arena, const char *, count);
    if (!paths)
        return ws_fail_memory(err);
    for (size_t i = 0, filled = 0; i < tables; i++) {
        const ws_schema *schema = catalog_schema(catalog, i);
        for (size_t j = 0; schema && j < schema->count; j++) {
            char name[NAME_BYTES];
            full_name(schema, &schema->params[j], name);
            if (!(paths[filled++] = ws_arena_strdup(config->arena, name)))
                return ws_fail_memory(err);
        }
    }
    return ws_keys_check(config->root, "", paths, count, err);
}

ws_status ws_params_read(const ws_schema *schema, const ws_node *mapping, void *out, ws_error *err)
{
    const char *paths[MAX_TABLE_PARAMS];

    WS_ASSERT(schema->count <= MAX_TABLE_PARAMS);
    for (size_t i = 0; i < schema->count; i++)
        paths[i] = schema->params[i].name;
    WS_TRY(ws_keys_check(mapping, schema->section, paths, schema->count, err));
    return read_table((reading){.err = err}, schema, mapping, mapping->loc, NULL, out);
}

ws_status ws_node_quantity(const ws_node *node, const char *name, ws_param_kind kind, uint64_t *out,
                           ws_error *err)
{
    const ws_param param = {.storage = WS_AS_U64, .kind = kind};

    return read_quantity(&(reading){.param = &param, .name = name, .err = err}, node, out);
}

ws_status ws_node_real(const ws_node *node, const char *name, double *out, ws_error *err)
{
    const ws_param param = {.storage = WS_AS_DOUBLE, .kind = WS_REAL};

    return read_real(&(reading){.param = &param, .name = name, .err = err}, node, out);
}
