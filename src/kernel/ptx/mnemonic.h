/* An instruction's name with its modifiers, and the functions that decode what follows them. */
#ifndef WS_KERNEL_PTX_MNEMONIC_H
#define WS_KERNEL_PTX_MNEMONIC_H

#include "kernel/ptx/parser.h"

/* Modifiers that choose between forms of an instruction, and are not kept in it. */
enum {
    PTX_WORD_LO = 1 << 0,
    PTX_WORD_HI = 1 << 1,
    PTX_WORD_WIDE = 1 << 2,
    PTX_WORD_CC = 1 << 3,
    PTX_WORD_TO = 1 << 4,
    PTX_WORD_RIGHT = 1 << 5,
    PTX_WORD_WARP = 1 << 6,
    PTX_WORD_REDUCE = 1 << 7,
    PTX_WORD_WAIT = 1 << 8,
    PTX_WORD_COMMIT = 1 << 9,
};

typedef struct {
    ptx_token text; /* the name and all its modifiers */
    uint32_t words;
    uint32_t type_count, types; /* how many it names, and a mask of them */
    /* What the name and modifiers say. `combine` is PTX_MOV if they name no operation. */
    ptx_instruction instruction;
    /* A letter for the destination's type, then one for each source's: `t` the instruction's, `s`
     * its second, `w` twice as wide, `u` .u32, `p` .pred. */
    const char *signature;
} ptx_mnemonic;

typedef void ptx_decoder(ptx_parser *parser, ptx_mnemonic *mnemonic);

/* Reads the modifiers that follow a name. False if one is unknown. */
bool ws_ptx_take_modifiers(ptx_lexer *lexer, ptx_mnemonic *mnemonic);

void ws_ptx_fail_unsupported(ptx_parser *parser, const ptx_mnemonic *mnemonic);

/* Reads the operands that the signature lists. */
void ws_ptx_take_operands(ptx_parser *parser, ptx_mnemonic *mnemonic);

/* decode_arithmetic.c */
ptx_decoder ws_ptx_decode_plain, ws_ptx_decode_sum, ws_ptx_decode_product, ws_ptx_decode_bits,
    ws_ptx_decode_compare, ws_ptx_decode_select, ws_ptx_decode_move, ws_ptx_decode_convert;

/* decode_memory.c */
ptx_decoder ws_ptx_decode_load, ws_ptx_decode_store, ws_ptx_decode_atomic, ws_ptx_decode_copy,
    ws_ptx_decode_cvta, ws_ptx_decode_isspacep;

/* decode_control.c */
ptx_decoder ws_ptx_decode_bare, ws_ptx_decode_branch, ws_ptx_decode_switch, ws_ptx_decode_call,
    ws_ptx_decode_barrier, ws_ptx_decode_collective;

#endif
