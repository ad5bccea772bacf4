#include "support/effects.h"

#include "base/json.h"
#include "cluster/machine.h"

#include <string.h>

static ws_status run(fixture *f, const effect *row, const char *setting, json_t **results)
{
    size_t count = 0;

    while (row->scenario[count])
        count++;

    const char **words = WS_NEW(&f->arena, const char *, count + 3);
    assert_non_null(words);
    memcpy(words, row->scenario, count * sizeof *words);
    if (row->given)
        words[count++] = row->given;
    words[count] = setting;
    return try_simulate(f, words, results);
}

static bool moved(direction moves, const json_t *before, const json_t *after)
{
    if (moves == DIFFERS)
        return after && !json_equal(before, after);
    if (!json_is_number(before) || !json_is_number(after))
        return false;
    return moves == RISES ? json_number_value(after) > json_number_value(before)
                          : json_number_value(after) < json_number_value(before);
}

static bool holds(fixture *f, const effect *row, json_t *first)
{
    static const char *const verbs[] = {"rise", "fall", "differ"};
    json_t *second;
    bool refused = run(f, row, row->setting, &second) != WS_OK;

    if (refused || row->moves == REFUSES) {
        if (refused && row->moves == REFUSES && strstr(f->err.message, row->result))
            return true;
        print_error("%s: %s\n", row->setting, refused ? f->err.message : "was not refused");
        return false;
    }

    const json_t *before = ws_json_find(first, row->result);
    const json_t *after = ws_json_find(second, row->result);
    if (moved(row->moves, before, after))
        return true;
    print_error("%s: %s should %s, but went from %.9g to %.9g%s\n", row->setting, row->result,
                verbs[row->moves], json_number_value(before), json_number_value(after),
                after ? "" : " (absent)");
    return false;
}

static bool same_start(const effect *one, const effect *other)
{
    return one->scenario == other->scenario &&
           strcmp(one->given ? one->given : "", other->given ? other->given : "") == 0;
}

void assert_effects(fixture *f, const effect *rows, size_t count)
{
    json_t *first = NULL;
    size_t wrong = 0;

    for (const effect *row = rows; row < rows + count; row++) {
        if ((row == rows || !same_start(row, row - 1)) && run(f, row, NULL, &first) != WS_OK)
            fail_msg("the scenario for %s: %s", row->setting, f->err.message);
        wrong += !holds(f, row, first);
    }
    assert_int_equal(wrong, 0);
}

static bool covers(const effect *row, const char *name)
{
    const char *path = row->covers ? row->covers : row->setting;
    size_t length = strcspn(path, "="), tail = strlen(name);

    return length >= tail && strncmp(path + length - tail, name, tail) == 0 &&
           (length == tail || path[length - tail - 1] == '.');
}

static size_t count_missing(fixture *f, const effect *rows, size_t count, const ws_schema *schema)
{
    size_t missing = 0;

    for (size_t i = 0; i < schema->count; i++) {
        const char *name =
            ws_arena_printf(&f->arena, "%s.%s", schema->section, schema->params[i].name);
        size_t row = 0;

        while (row < count && !covers(&rows[row], name))
            row++;
        if (row == count)
            print_error("%s has no row\n", name);
        missing += row == count;
    }
    return missing;
}

void assert_schema_has_rows(fixture *f, const effect *rows, size_t count, const ws_schema *schema)
{
    assert_int_equal(count_missing(f, rows, count, schema), 0);
}

static bool lies_in(const ws_schema *schema, const char *section)
{
    size_t length = strlen(section);

    return schema && strncmp(schema->section, section, length) == 0 &&
           (schema->section[length] == '.' || !schema->section[length]);
}

void assert_section_has_rows(fixture *f, const effect *rows, size_t count, const char *section)
{
    ws_registry registry = {.arena = &f->arena};
    size_t tables = 0, missing = 0;

    assert_ok(f, ws_machine_register(&registry, &f->err));
    for (uint32_t i = 0; i < registry.policies.count; i++)
        assert_true(WS_VEC_PUSH(&f->arena, &registry.schemas, registry.policies.items[i]->schema));
    for (uint32_t i = 0; i < registry.schemas.count; i++) {
        if (!lies_in(registry.schemas.items[i], section))
            continue;
        tables++;
        missing += count_missing(f, rows, count, registry.schemas.items[i]);
    }
    assert_true(tables > 0);
    assert_int_equal(missing, 0);
}
