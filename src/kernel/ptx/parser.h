/* What the parts of the PTX parser share: symbols, declarations, operands and instructions. Errors
 * are kept by the lexer. */
#ifndef WS_KERNEL_PTX_PARSER_H
#define WS_KERNEL_PTX_PARSER_H

#include "base/map.h"
#include "kernel/ptx/lexer.h"
#include "kernel/ptx/module.h"

enum { PTX_MAX_SCOPES = 64 };

typedef enum {
    PTX_REGISTER_SYMBOL,
    PTX_REGISTER_RANGE, /* %r<12> */
    PTX_VARIABLE_SYMBOL,
    PTX_FUNCTION_SYMBOL,
    PTX_LABEL_SYMBOL,
} ptx_symbol_kind;

typedef struct {
    ptx_symbol_kind kind;
    ptx_space space;
    bool placed;    /* shared variables get their place when they are first used */
    bool external;  /* defined elsewhere or, in shared memory, sized by the launch */
    uint64_t value; /* an index, or a variable's offset in its space */
    uint64_t size;  /* bytes, or registers in a range */
    uint32_t alignment;
    ptx_token text; /* what follows a label */
} ptx_symbol;

typedef struct {
    const char *start; /* its place in the text, which tells it from every other scope */
    uint32_t frame_bytes;
} ptx_scope;

typedef struct {
    ptx_lexer lexer;
    ws_arena *arena;
    ptx_module *module;
    ws_map names; /* from a hash of scope and name to an index in `symbols` */
    WS_VEC(ptx_symbol) symbols;
    ptx_scope scopes[PTX_MAX_SCOPES]; /* the module's is first */
    uint32_t depth;
    ptx_indices wanted;            /* functions that are used, in the order to decode them */
    WS_VEC(ptx_token) definitions; /* where each function's starts; PTX_END if it has none */
    uint32_t declared_registers;   /* in all functions */
    uint32_t dynamic_alignment;
    ptx_symbol reserved_shared;
    /* Of the function being decoded. */
    ptx_function *function;
    bool in_entry;
    ptx_operand carry;
    ptx_instruction statement; /* the place and guard that each of its instructions gets */
} ptx_parser;

/* symbols.c */

void ws_ptx_enter_scope(ptx_parser *parser, ptx_token start);
void ws_ptx_leave_scope(ptx_parser *parser);
void ws_ptx_define(ptx_parser *parser, ptx_token name, ptx_symbol symbol);

/* Null if there is none. Lasts until the next definition. */
ptx_symbol *ws_ptx_find(ptx_parser *parser, ptx_token name);

/* The register of that name, or an absent operand. */
ptx_operand ws_ptx_find_register(ptx_parser *parser, ptx_token name);

ptx_operand ws_ptx_new_register(ptx_parser *parser, ptx_type type);

/* Where the shared memory that CUDA reserves in each CTA starts. Cooperative groups use it. */
ptx_operand ws_ptx_reserved_shared(ptx_parser *parser, ptx_token name);

/* Has the function decoded, once. */
void ws_ptx_want(ptx_parser *parser, uint32_t index);

/* The address of a variable in its own space, or of a function. Marks either as used. */
ptx_operand ws_ptx_address_of(ptx_parser *parser, ptx_token name, ptx_symbol *symbol);

/* declarations.c */

/* PTX_TYPES if the token names no type. */
ptx_type ws_ptx_type_named(ptx_token token);

/* PTX_GENERIC if the token names no state space. */
ptx_space ws_ptx_space_named(ptx_token token);

uint64_t ws_ptx_literal_as(ptx_literal literal, ptx_type type);

/* These start after the state space. A parameter goes in the kernel's parameters or the frame. */
void ws_ptx_declare_registers(ptx_parser *parser);
void ws_ptx_declare_variables(ptx_parser *parser, ptx_space space, bool external);
ptx_span ws_ptx_declare_parameter(ptx_parser *parser, ptx_space space);

/* operands.c */

/* An instruction of the current statement, and how it is added to the function. */
ptx_instruction ws_ptx_begin(const ptx_parser *parser, ptx_opcode opcode, ptx_type type);
void ws_ptx_emit(ptx_parser *parser, const ptx_instruction *instruction);

/* These emit an instruction, into a new register if its destination is absent, and return that. */
ptx_operand ws_ptx_emit_value(ptx_parser *parser, ptx_instruction *instruction);
ptx_operand ws_ptx_compute(ptx_parser *parser, ptx_opcode opcode, ptx_type type, ptx_operand dest,
                           ptx_operand a, ptx_operand b);

ptx_operand ws_ptx_take_dest(ptx_parser *parser, ptx_type type);
ptx_operand ws_ptx_take_source(ptx_parser *parser, ptx_type type);

/* A comma, then a source. */
ptx_operand ws_ptx_next_source(ptx_parser *parser, ptx_type type);

/* `[base + offset]`: sets the first source and the offset, and may narrow the space. */
void ws_ptx_take_address(ptx_parser *parser, ptx_instruction *instruction);

/* decode.c */

/* One instruction statement, from its guard to its semicolon. */
void ws_ptx_decode(ptx_parser *parser);

#endif
