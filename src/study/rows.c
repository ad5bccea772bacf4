#include "study/rows.h"

#include "base/bits.h"
#include "base/json.h"
#include "report/measure.h"

#include <string.h>

enum { PATH_BYTES = 512 };

static json_t *cell_of(const json_t *value)
{
    if (json_is_integer(value))
        return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return json_string(ws_number_text(json_real_value(value)).text);
    if (json_is_boolean(value))
        return json_string(json_is_true(value) ? "true" : "false");
    return json_string(json_is_string(value) ? json_string_value(value) : "");
}

/* Of the arrays only kernels get columns; others, such as links, grow with the machine. */
static bool flatten(json_t *cells, const char *prefix, const char *key, json_t *value)
{
    char path[PATH_BYTES], number[16];
    const char *name;
    json_t *child;
    bool ok = true;

    ws_dotted_join(prefix, key, path, sizeof path);
    if (!json_is_object(value) && !json_is_array(value))
        return json_object_set_new_nocheck(cells, path, cell_of(value)) == 0;
    json_object_foreach (value, name, child)
        ok = ok && flatten(cells, path, name, child);
    if (strcmp(key, "kernels") != 0)
        return ok;
    for (unsigned i = 0; ok && i < WS_MIN(json_array_size(value), WS_KERNEL_COLUMNS_MAX); i++) {
        snprintf(number, sizeof number, "%u", i);
        ok = flatten(cells, path, number, json_array_get(value, i));
    }
    return ok;
}

static bool is_result(const char *key)
{
    static const char *const others[] = {"format_version", "version",  "seed",
                                         "config",         "workload", "host"};

    for (size_t i = 0; i < WS_LENGTH(others); i++)
        if (strcmp(key, others[i]) == 0)
            return false;
    return true;
}

static json_t *job_cells(json_t *job)
{
    json_t *cells = json_pack("{s:O}", "job", json_object_get(job, "name"));

    if (cells && flatten(cells, "", "jobs", job)) {
        json_object_del(cells, "jobs.name");
        return cells;
    }
    json_decref(cells);
    return NULL;
}

json_t *ws_rows_of_results(json_t *results)
{
    json_t *record = json_pack("{s:s, s:O, s:O, s:{}, s:[]}", "status", "ok", "inputs",
                               json_object_get(results, "inputs"), "warnings",
                               json_object_get(results, "warnings"), "run", "jobs");
    bool ok = record != NULL;
    const char *key;
    json_t *value;
    size_t index;

    json_object_foreach (results, key, value)
        ok = ok && (!is_result(key) || flatten(json_object_get(record, "run"), "", key, value));
    json_array_foreach (json_object_get(results, "jobs"), index, value)
        ok = ok && json_array_append_new(json_object_get(record, "jobs"), job_cells(value)) == 0;
    if (ok)
        return record;
    json_decref(record);
    return NULL;
}

json_t *ws_rows_of_failure(const ws_error *failure)
{
    char text[WS_ERROR_FILE_MAX + WS_ERROR_MESSAGE_MAX + 32];

    if (failure->line)
        snprintf(text, sizeof text, "%s:%u: %s", failure->file, failure->line, failure->message);
    else
        snprintf(text, sizeof text, "%s%s%s", failure->file, *failure->file ? ": " : "",
                 failure->message);
    return json_pack("{s:s, s:o}", "status",
                     failure->status == WS_EDEADLOCK ? "deadlock" : "failed", "error",
                     ws_json_text(text));
}

const char *ws_rows_error(const json_t *record)
{
    if (!json_object_get(record, "status"))
        return "no result was stored: the process that had this point ended first";
    return json_string_value(json_object_get(record, "error"));
}
