/* Decodes accesses to memory, and conversions of addresses. */
#include "kernel/ptx/mnemonic.h"

/* One operand, or as many in braces as the access has elements. */
static void take_data(ptx_parser *parser, const ptx_instruction *access, bool are_dests,
                      ptx_operand *data)
{
    bool braced = ws_ptx_accept(&parser->lexer, "{");

    if (!braced && access->elements > 1)
        ws_ptx_fail_expected(&parser->lexer, "'{'");
    for (uint32_t i = 0; i < access->elements; i++) {
        if (i > 0)
            ws_ptx_expect(&parser->lexer, ",");
        data[i] = (are_dests ? ws_ptx_take_dest : ws_ptx_take_source)(parser, access->form.type);
    }
    if (braced)
        ws_ptx_expect(&parser->lexer, "}");
}

static void emit_access(ptx_parser *parser, const ptx_mnemonic *mnemonic)
{
    const ptx_instruction *access = &mnemonic->instruction;

    if (access->form.opcode != PTX_LOAD &&
        (access->space == PTX_CONST || access->space == PTX_PARAM))
        ws_ptx_fail(&parser->lexer, mnemonic->text, "'%.*s' writes to read-only memory",
                    mnemonic->text.length, mnemonic->text.text);
    /* A cache policy may follow. */
    if (ws_ptx_accept(&parser->lexer, ","))
        ws_ptx_take_source(parser, PTX_U64);
    ws_ptx_emit(parser, access);
}

void ws_ptx_decode_load(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *load = &mnemonic->instruction;

    take_data(parser, load, true, load->dests);
    ws_ptx_expect(&parser->lexer, ",");
    ws_ptx_take_address(parser, load);
    emit_access(parser, mnemonic);
}

void ws_ptx_decode_store(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *store = &mnemonic->instruction;

    if (store->form.flags & PTX_ASYNC)
        ws_ptx_fail_unsupported(parser, mnemonic);
    ws_ptx_take_address(parser, store);
    ws_ptx_expect(&parser->lexer, ",");
    take_data(parser, store, false, &store->sources[1]);
    emit_access(parser, mnemonic);
}

void ws_ptx_decode_atomic(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *atomic = &mnemonic->instruction;
    uint32_t combine = atomic->combine;
    bool for_reals = combine == PTX_ADD || combine == PTX_MIN || combine == PTX_MAX;

    if (combine == PTX_MOV || combine == PTX_POPC || atomic->form.flags & PTX_ASYNC ||
        (ptx_is_real(atomic->form.type) && !for_reals))
        ws_ptx_fail_unsupported(parser, mnemonic);
    if (*mnemonic->signature) {
        take_data(parser, atomic, true, atomic->dests);
        ws_ptx_expect(&parser->lexer, ",");
    }
    ws_ptx_take_address(parser, atomic);
    ws_ptx_expect(&parser->lexer, ",");
    take_data(parser, atomic, false, &atomic->sources[1]);
    if (combine == PTX_CAS)
        atomic->sources[2] = ws_ptx_next_source(parser, atomic->form.type);
    emit_access(parser, mnemonic);
}

/* cp.async is a load and a store that happen at once; only their timing is asynchronous. */
void ws_ptx_decode_copy(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *load = &mnemonic->instruction;
    ptx_instruction store = ws_ptx_begin(parser, PTX_STORE, PTX_U32);

    if (mnemonic->words & (PTX_WORD_WAIT | PTX_WORD_COMMIT)) {
        /* Waiting for all but the latest groups is taken to find the older ones done. */
        bool drains = mnemonic->words & PTX_WORD_WAIT &&
                      (ws_ptx_is(parser->lexer.token, ";") || ws_ptx_is(parser->lexer.token, "0"));
        load->form.opcode = drains ? PTX_FENCE : PTX_NOP;
        ws_ptx_decode_bare(parser, mnemonic);
        return;
    }
    if (!(load->form.flags & PTX_ASYNC) || load->space != PTX_GLOBAL || mnemonic->type_count > 0)
        ws_ptx_fail_unsupported(parser, mnemonic);
    store.space = PTX_SHARED;
    store.form.flags = PTX_ASYNC;
    ws_ptx_take_address(parser, &store);
    ws_ptx_expect(&parser->lexer, ",");
    ws_ptx_take_address(parser, load);
    ws_ptx_expect(&parser->lexer, ",");
    uint64_t bytes = ws_ptx_take_count(&parser->lexer, PTX_MAX_ELEMENTS * sizeof(uint32_t));
    if (bytes != 4 && bytes != 8 && bytes != 16)
        ws_ptx_fail(&parser->lexer, mnemonic->text, "cp.async copies 4, 8 or 16 bytes");
    load->elements = store.elements = (uint8_t)(bytes / sizeof(uint32_t));
    /* Then may come the bytes to read, the rest being zero, and a 64-bit cache policy. */
    while (ws_ptx_accept(&parser->lexer, ",")) {
        ptx_operand size = ws_ptx_take_source(parser, PTX_U32);

        if (!size.wide && (size.kind != PTX_IMMEDIATE || size.value < bytes))
            load->sources[1] = size;
    }
    load->overwrites = true;
    for (uint32_t i = 0; i < load->elements; i++)
        load->dests[i] = store.sources[i + 1] = ws_ptx_new_register(parser, PTX_U32);
    ws_ptx_emit(parser, load);
    ws_ptx_emit(parser, &store);
}

void ws_ptx_decode_cvta(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *sum = &mnemonic->instruction;
    uint64_t base = ptx_space_base(sum->space);

    ws_ptx_take_operands(parser, mnemonic);
    if (base == 0)
        sum->form.opcode = PTX_MOV;
    else
        sum->sources[1] = ptx_immediate(mnemonic->words & PTX_WORD_TO ? -base : base, true);
    ws_ptx_emit(parser, sum);
}

/* The module's variables count as global, since .const ones share their region. */
void ws_ptx_decode_isspacep(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *test = &mnemonic->instruction;
    bool global = test->space == PTX_GLOBAL;
    uint64_t first = ptx_space_base(global ? PTX_SHARED : test->space);
    uint64_t regions = global ? PTX_PARAM_REGION - PTX_SHARED_REGION : 1;

    test->form.type = test->form.source_type = PTX_U64;
    test->form.mode = global ? PTX_GREATER | PTX_EQUAL : PTX_LESS;
    test->dests[0] = ws_ptx_take_dest(parser, PTX_PRED);
    test->sources[0] =
        ws_ptx_compute(parser, PTX_SUB, PTX_U64, PTX_NO_OPERAND,
                       ws_ptx_next_source(parser, PTX_U64), ptx_immediate(first, true));
    test->sources[1] = ptx_immediate(regions << WS_REGION_SHIFT, true);
    ws_ptx_emit(parser, test);
}
