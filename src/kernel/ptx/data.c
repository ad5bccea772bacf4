#include "kernel/ptx/data.h"

#include "base/random.h"
#include "base/units.h"
#include "config/params.h"
#include "kernel/buffers.h"
#include "kernel/ptx/evaluate.h"
#include "kernel/ptx/file.h"

#include <inttypes.h>
#include <strings.h>
#include <zlib.h>

typedef struct {
    const ws_node *constant, *start, *step, *min, *max;
    uint64_t seed;
    const char *file;
} fill_keys;

#define FILL_KEY(name, field, of_kind, text)                                                       \
    {                                                                                              \
        name, WS_FIELD(fill_keys, field), .kind = (of_kind), .optional = true, .doc = (text)       \
    }

static const ws_param fill_params[] = {
    FILL_KEY("constant", constant, WS_NODE, "The value of every element."),
    FILL_KEY("iota.start", start, WS_NODE, "The first element; 0 if absent."),
    FILL_KEY("iota.step", step, WS_NODE, "From each element to the next; 1 if absent."),
    FILL_KEY("uniform.min", min, WS_NODE, "The least random value."),
    FILL_KEY("uniform.max", max, WS_NODE, "The greatest; reals stay below it."),
    FILL_KEY("uniform.seed", seed, WS_COUNT, "Element i comes from splitmix64(seed + i)."),
    FILL_KEY("file", file, WS_TEXT, "Raw little-endian elements; plain, gzip or xz."),
};

static const ws_schema fill_schema = WS_SCHEMA("init", fill_keys, fill_params);

ptx_type ws_ptx_data_type(uint32_t choice)
{
    static const ptx_type reals[] = {PTX_F16, PTX_BF16, PTX_F32, PTX_F64};

    return choice <= PTX_S64 ? choice : reals[choice - PTX_S64 - 1];
}

/* Reads a whole number that the type holds or, if `is_step`, that it holds with either sign. */
static ws_status read_integer(const ws_node *node, ptx_type type, bool is_step, uint64_t *out,
                              ws_error *err)
{
    bool negative = node->text && node->text[0] == '-';
    uint64_t most = negative && !is_step ? -ptx_least(type) : ptx_greatest(type);
    double real;

    WS_TRY(node->text ? WS_OK : ws_node_real(node, node->key, &real, err));
    if (ws_quantity_parse(WS_COUNT, node->text + negative, 0, out) || *out > most)
        return ws_fail(err, WS_EINPUT, node->loc,
                       "%s: '%s' is not a whole number from %" PRId64 " to %" PRIu64, node->key,
                       node->text, (int64_t)ptx_least(type), ptx_greatest(type));
    *out = negative ? -*out : *out;
    return WS_OK;
}

/* Unlike a parameter of the machine, data may be YAML's `.inf` or `.nan`. */
static ws_status read_real(const ws_node *node, double *out, ws_error *err)
{
    const char *text = node->text ? node->text : "";
    const char *size = text + (*text == '-' || *text == '+');

    if (strcasecmp(size, ".inf") == 0)
        *out = *text == '-' ? -INFINITY : INFINITY;
    else if (strcasecmp(text, ".nan") == 0)
        *out = NAN;
    else
        return ws_node_real(node, node->key, out, err);
    return WS_OK;
}

static ws_status read_number(const ws_node *node, ptx_type type, bool is_step, ptx_number *out,
                             ws_error *err)
{
    if (!node)
        return WS_OK;
    return ptx_is_real(type) ? read_real(node, &out->real, err)
                             : read_integer(node, type, is_step, &out->integer, err);
}

WS_INLINE uint64_t real_bits(uint32_t type, double value)
{
    ptx_form form = {.opcode = PTX_CVT, .type = (uint8_t)type, .source_type = PTX_F64};

    return ptx_evaluate(form, ptx_from_f64(value), 0, 0);
}

ws_status ws_ptx_read_scalar(const ws_node *node, ptx_type type, uint64_t *bits, ws_error *err)
{
    ptx_number number = {0};

    WS_TRY(read_number(node, type, false, &number, err));
    *bits = ptx_is_real(type) ? real_bits(type, number.real) : number.integer;
    return WS_OK;
}

static ws_status read_file(ws_arena *arena, ws_inputs *inputs, const ws_node *name,
                           ptx_array *array, ws_error *err)
{
    uint64_t size = ptx_bytes(array->type);
    uint64_t most = array->count ? array->count * size : WS_BUFFER_MAX_BYTES;
    const char *path;
    ptx_file file;

    WS_TRY(ws_inputs_find(inputs, name->text, name->loc, &path, err));
    WS_TRY(ws_ptx_read_file(arena, inputs, path, name->loc, most, &file, err));
    uint64_t bytes = file.bytes;
    if (bytes > most || (array->count && bytes < most))
        return ws_fail(err, WS_EINPUT, name->loc, "%s holds %s the %" PRIu64 " bytes that '%s' %s",
                       path, bytes > most ? "more than" : "less than", most, array->name,
                       array->count ? "needs" : "may have");
    if (bytes == 0 || bytes % size != 0)
        return ws_fail(err, WS_EINPUT, name->loc,
                       "%s holds %" PRIu64 " bytes, which is not one or more elements of %" PRIu64,
                       path, bytes, size);
    array->count = bytes / size;
    array->fill = PTX_FILE;
    array->contents = file.contents;
    array->seed = file.checksum;
    return WS_OK;
}

static ws_status read_uniform(const ws_node *init, const fill_keys *keys, ptx_array *array,
                              ws_error *err)
{
    if (!keys->min || !keys->max)
        return ws_fail(err, WS_EINPUT, init->loc, "init.uniform needs min and max");
    array->fill = PTX_UNIFORM;
    array->seed = keys->seed;
    WS_TRY(read_number(keys->min, array->type, false, &array->first, err));
    WS_TRY(read_number(keys->max, array->type, false, &array->second, err));
    if (ptx_is_real(array->type) && !isfinite(array->second.real - array->first.real))
        return ws_fail(err, WS_EINPUT, init->loc, "init.uniform: max - min must be finite");
    if (ptx_is_real(array->type)
            ? array->second.real < array->first.real
            : ptx_less(array->type, array->second.integer, array->first.integer))
        return ws_fail(err, WS_EINPUT, keys->max->loc, "init.uniform: max is less than min");
    return WS_OK;
}

static ws_status read_kind(ws_arena *arena, ws_inputs *inputs, const ws_node *init,
                           ptx_array *array, ws_error *err)
{
    fill_keys keys = {0};

    if (init->text && strcmp(init->text, "zeros") == 0) {
        array->fill = PTX_ZEROS;
        return WS_OK;
    }
    if (init->type != WS_MAPPING || init->count != 1)
        return ws_fail(err, WS_EINPUT, init->loc,
                       "init: expected zeros, or one of constant, iota, uniform and file");
    WS_TRY(ws_params_read(&fill_schema, init, &keys, err));
    if (keys.file)
        return read_file(arena, inputs, init->first, array, err);
    if (strcmp(init->first->key, "uniform") == 0)
        return read_uniform(init, &keys, array, err);
    array->fill = PTX_IOTA;
    if (keys.constant)
        return read_number(keys.constant, array->type, false, &array->first, err);
    array->second = ptx_is_real(array->type) ? (ptx_number){.real = 1} : (ptx_number){.integer = 1};
    WS_TRY(read_number(keys.start, array->type, false, &array->first, err));
    return read_number(keys.step, array->type, true, &array->second, err);
}

ws_status ws_ptx_read_fill(ws_arena *arena, ws_inputs *inputs, const ws_node *init,
                           ptx_array *array, ws_error *err)
{
    if (array->count > WS_BUFFER_MAX_BYTES / ptx_bytes(array->type))
        return ws_fail(err, WS_EINPUT, array->loc, "'%s' is larger than the limit of 4 GiB",
                       array->name);
    if (init)
        WS_TRY(read_kind(arena, inputs, init, array, err));

    const uint64_t parts[] = {array->type, array->fill, array->first.integer, array->second.integer,
                              array->seed};
    for (size_t i = 0; i < WS_LENGTH(parts); i++)
        array->origin = ws_splitmix64(array->origin + parts[i]);
    return WS_OK;
}

WS_INLINE uint64_t element(ptx_array array, uint32_t type, uint64_t i)
{
    uint64_t z = ws_splitmix64(array.seed + i);
    uint64_t span = array.second.integer - array.first.integer + 1;

    if (!ptx_is_real(type) && array.fill == PTX_IOTA)
        return array.first.integer + i * array.second.integer;
    if (!ptx_is_real(type))
        return array.first.integer + (span & (span - 1) ? z % span : z & (span - 1));
    if (array.fill == PTX_IOTA)
        return real_bits(type, array.first.real + (double)(int64_t)i * array.second.real);
    return real_bits(type, array.first.real + (array.second.real - array.first.real) *
                                                  ((double)(int64_t)(z >> 11) * 0x1p-53));
}

WS_INLINE void fill_as(ptx_array array, uint32_t type, uint64_t count, char *to)
{
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = element(array, type, i);

        memcpy(to + i * ptx_bytes(type), &bits, ptx_bytes(type));
    }
}

void ws_ptx_fill(const ptx_array *array, uint64_t count, char *to)
{
    if (array->fill == PTX_KEEP || array->fill == PTX_ZEROS)
        return;
    if (array->fill == PTX_FILE)
        memcpy(to, array->contents, count * ptx_bytes(array->type));
    else if (array->type == PTX_F32)
        fill_as(*array, PTX_F32, count, to);
    else if (array->type == PTX_F64)
        fill_as(*array, PTX_F64, count, to);
    else if (array->type == PTX_U32 || array->type == PTX_S32)
        fill_as(*array, PTX_U32, count, to);
    else
        fill_as(*array, array->type, count, to);
}

typedef struct {
    double sum, abs_sum;
} sums;

WS_INLINE sums sum_as(uint32_t type, uint64_t count, const char *contents)
{
    ptx_form form = {.opcode = PTX_CVT, .type = PTX_F64, .source_type = (uint8_t)type};
    sums total = {0, 0};

    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = 0;

        memcpy(&bits, contents + i * ptx_bytes(type), ptx_bytes(type));
        double value = ptx_to_f64(ptx_evaluate(form, bits, 0, 0));
        total.sum += value;
        total.abs_sum += fabs(value);
    }
    return total;
}

static json_t *real_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

ws_status ws_ptx_summarise(const ptx_array *array, uint64_t count, const char *contents,
                           json_t *outputs, ws_error *err)
{
    sums total = array->type == PTX_F32   ? sum_as(PTX_F32, count, contents)
                 : array->type == PTX_S32 ? sum_as(PTX_S32, count, contents)
                                          : sum_as(array->type, count, contents);
    uLong crc = crc32_z(0, (const Bytef *)contents, count * ptx_bytes(array->type));
    json_t *summary = json_pack("{s:o, s:o, s:o}", "sum", real_or_null(total.sum), "abs_sum",
                                real_or_null(total.abs_sum), "crc32", json_sprintf("0x%08lx", crc));

    return json_object_set_new(outputs, array->name, summary) == 0 ? WS_OK : ws_fail_memory(err);
}
