#include "report/json_schema.h"

#include "base/choices.h"
#include "kernel/sources.h"
#include "workload/job_reader.h"
#include "workload/step_syntax.h"

#include <string.h>

typedef struct {
    const ws_registry *registry;
    bool memory_ran_out;
} writer;

/* Jansson refuses a NULL object or value, so one failure needs no check until the end. */
static json_t *set(writer *w, json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return value;
    w->memory_ran_out = true;
    return NULL;
}

static json_t *child(writer *w, json_t *object, const char *key, size_t length)
{
    if (!json_object_getn(object, key, length))
        w->memory_ran_out |= json_object_setn_new(object, key, length, json_object()) != 0;
    return json_object_getn(object, key, length);
}

/* The schema of the value at a dotted path, below mappings that take no other keys. */
static json_t *schema_at(writer *w, json_t *schema, const char *path)
{
    while (*path) {
        size_t length = strcspn(path, ".");
        set(w, schema, "additionalProperties", json_false());
        schema = child(w, child(w, schema, "properties", strlen("properties")), path, length);
        path += length + (path[length] == '.');
    }
    return schema;
}

static json_t *names_of(writer *w, const ws_param *param)
{
    json_t *names = json_array();

    WS_EACH_CHOICE (choice, param->choices ? param->choices : "")
        w->memory_ran_out |=
            json_array_append_new(names, json_stringn(choice.name, choice.length)) != 0;
    for (uint32_t i = 0; param->policy_kind && i < w->registry->policies.count; i++) {
        const ws_policy *policy = w->registry->policies.items[i];
        if (strcmp(policy->kind, param->policy_kind) == 0)
            w->memory_ran_out |= json_array_append_new(names, json_string(policy->name)) != 0;
    }
    return names;
}

static void describe(writer *w, json_t *schema, const ws_param *param)
{
    set(w, schema, "description",
        json_sprintf("%s%s%s", param->doc ? param->doc : "", param->fallback ? " Default: " : "",
                     param->fallback ? param->fallback : ""));
    if (param->kind == WS_CHOICE)
        set(w, schema, "enum", names_of(w, param));
    else if (param->kind == WS_POLICY) /* a plug-in may bring other names */
        set(w, schema, "examples", names_of(w, param));
    else if (param->storage == WS_AS_LIST)
        set(w, schema, "type", json_string("array"));
    else if (param->kind != WS_NODE) /* units, `80%` and `yes` all make strings */
        set(w, schema, "type",
            json_pack("[s, s]", param->kind == WS_BOOL ? "boolean" : "number", "string"));
}

static json_t *add_table(writer *w, json_t *schema, const ws_schema *table)
{
    for (size_t i = 0; i < table->count; i++)
        describe(w, schema_at(w, schema, table->params[i].name), &table->params[i]);
    return schema;
}

static void add_section(writer *w, json_t *schema, const ws_schema *table)
{
    add_table(w, schema_at(w, schema, table->section), table);
}

static void begin(writer *w, json_t *schema, const char *title)
{
    set(w, schema, "$schema", json_string("http://json-schema.org/draft-07/schema#"));
    set(w, schema, "title", json_string(title));
    set(w, schema, "type", json_string("object"));
    set(w, schema_at(w, schema, "include"), "description",
        json_string("Files to lay this one over, the later over the earlier."));
}

ws_status ws_json_schema_of_machine(const ws_registry *registry, json_t *schema, ws_error *err)
{
    writer w = {.registry = registry};

    begin(&w, schema, "weftsim machine");
    for (uint32_t i = 0; i < registry->schemas.count; i++)
        add_section(&w, schema, registry->schemas.items[i]);
    for (uint32_t i = 0; i < registry->policies.count; i++) {
        if (registry->policies.items[i]->schema)
            add_section(&w, schema, registry->policies.items[i]->schema);
    }
    return w.memory_ran_out ? ws_fail_memory(err) : WS_OK;
}

static json_t *items_of(writer *w, json_t *list)
{
    set(w, list, "type", json_string("array"));
    return set(w, list, "items", json_object());
}

ws_status ws_json_schema_of_workload(const ws_registry *registry, json_t *schema, ws_error *err)
{
    writer w = {.registry = registry};

    begin(&w, schema, "weftsim workload");
    add_section(&w, schema, &ws_traffic_schema);
    add_section(&w, schema, &ws_batch_schema);

    json_t *job = add_table(&w, items_of(&w, schema_at(&w, schema, "jobs")), &ws_job_schema);
    add_table(&w, set(&w, schema_at(&w, job, "buffers"), "additionalProperties", json_object()),
              &ws_job_buffer_schema);

    json_t *step = items_of(&w, schema_at(&w, job, "steps"));
    for (size_t i = 0; ws_step_schema(i); i++)
        add_section(&w, step, ws_step_schema(i));
    add_table(&w, schema_at(&w, step, "kernel.synthetic"), &ws_synthetic_schema);
    json_object_del(step, "additionalProperties"); /* a step's keys may stand beside its kind */
    return w.memory_ran_out ? ws_fail_memory(err) : WS_OK;
}
