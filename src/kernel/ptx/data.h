/* The data that a launch file describes: numbers, and arrays with their initial contents. */
#ifndef WS_KERNEL_PTX_DATA_H
#define WS_KERNEL_PTX_DATA_H

#include "config/inputs.h"
#include "config/node.h"
#include "kernel/ptx/instruction.h"

/* The names of the types that data may have, for a table of parameters. */
#define PTX_DATA_TYPES "u8|u16|u32|u64|i8|i16|i32|i64|f16|bf16|f32|f64"

typedef enum { PTX_KEEP, PTX_ZEROS, PTX_IOTA, PTX_UNIFORM, PTX_FILE } ptx_fill;

/* An integer is kept in two's complement, so that all 64 bits count. */
typedef union {
    double real;
    uint64_t integer;
} ptx_number;

typedef struct {
    const char *name;
    ws_loc loc;
    ptx_type type;
    uint64_t count; /* 0 to take the size of the job's buffer */
    ptx_fill fill;
    ptx_number first, second; /* start and step, or min and max */
    uint64_t seed;
    const char *contents; /* of a file */
    uint64_t origin;      /* a digest of all that decides the initial contents */
} ptx_array;

/* The type that is at `choice` in PTX_DATA_TYPES. */
ptx_type ws_ptx_data_type(uint32_t choice);

/* Reads a value of the type, and gives its bits. */
ws_status ws_ptx_read_scalar(const ws_node *node, ptx_type type, uint64_t *bits, ws_error *err);

/* Reads `init`, which may be NULL, into an array whose other fields are set. A file sets `count` if
 * that is 0. */
ws_status ws_ptx_read_fill(ws_arena *arena, ws_inputs *inputs, const ws_node *init,
                           ptx_array *array, ws_error *err);

/* Writes the first `count` elements. Zeros are left to the memory, which must be zeroed. */
void ws_ptx_fill(const ptx_array *array, uint64_t count, char *to);

/* Adds `sum`, `abs_sum` and `crc32` under the array's name. A sum that is not finite is null. */
ws_status ws_ptx_summarise(const ptx_array *array, uint64_t count, const char *contents,
                           json_t *outputs, ws_error *err);

#endif
