/* The rarer integer instructions, one lane at a time. */
#include "kernel/ptx/evaluate.h"

static uint64_t low_bits(uint32_t count)
{
    return count >= 64 ? UINT64_MAX : ws_bit(count) - 1;
}

/* PTX leaves division by zero to the machine; NVIDIA's GPUs give all ones. */
static uint64_t divide(ptx_form form, uint64_t a, uint64_t b)
{
    bool quotient = form.opcode == PTX_DIV;

    if (b == 0)
        return UINT64_MAX;
    if (!ptx_is_signed(form.type))
        return quotient ? a / b : a % b;
    if (b == UINT64_MAX)
        return quotient ? -a : 0;
    return (uint64_t)(quotient ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b);
}

static uint64_t product_24(ptx_form form, uint64_t a, uint64_t b)
{
    uint64_t sign = ptx_is_signed(form.type) ? ws_bit(23) : 0;
    uint64_t product = (((a & 0xffffff) ^ sign) - sign) * (((b & 0xffffff) ^ sign) - sign);

    return ptx_extend(form.type, form.opcode == PTX_MAD24_HI ? product >> 16 : product);
}

static uint64_t dot_product(ptx_form form, uint64_t a, uint64_t b)
{
    uint32_t terms = form.opcode == PTX_DP4A ? 4 : 2;
    uint32_t a_type = form.type - terms / 2, b_type = form.source_type - 2U;
    uint64_t sum = 0;

    b >>= form.opcode == PTX_DP2A_HI ? 16 : 0;
    for (uint32_t i = 0; i < terms; i++)
        sum += ptx_extend(a_type, a >> i * ptx_bits(a_type)) * ptx_extend(b_type, b >> i * 8);
    return sum;
}

static uint64_t differences(ptx_form form, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t result = form.mode ? c : 0;

    for (uint32_t at = 0; at < 32; at += ptx_bits(form.source_type)) {
        uint64_t x = ptx_extend(form.source_type, a >> at),
                 y = ptx_extend(form.source_type, b >> at);

        result += (x < y ? y - x : x - y) << (form.mode ? 0 : at);
    }
    return result;
}

static uint64_t logic_table(uint32_t table, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t result = 0;

    for (uint32_t row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static uint64_t permute(uint32_t mode, uint64_t bytes, uint64_t c)
{
    static const uint16_t selectors[][4] = {
        [PTX_PRMT_F4E] = {0x3210, 0x4321, 0x5432, 0x6543},
        [PTX_PRMT_B4E] = {0x5670, 0x6701, 0x7012, 0x0123},
        [PTX_PRMT_RC8] = {0x0000, 0x1111, 0x2222, 0x3333},
        [PTX_PRMT_ECL] = {0x3210, 0x3211, 0x3222, 0x3333},
        [PTX_PRMT_ECR] = {0x0000, 0x1110, 0x2210, 0x3210},
        [PTX_PRMT_RC16] = {0x1010, 0x3232, 0x1010, 0x3232},
    };
    uint64_t selector = mode == PTX_PRMT_ANY || mode > PTX_PRMT_RC16 ? c : selectors[mode][c & 3];
    uint64_t result = 0;

    for (uint32_t i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = bytes >> (selector & 7) * 8 & 0xff;

        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << i * 8;
    }
    return result;
}

static uint64_t find_top_bit(ptx_form form, uint64_t a)
{
    uint64_t bits = ptx_less(form.type, a, 0) ? ~a : a;

    if (bits == 0)
        return UINT32_MAX;
    return form.flags & PTX_SHIFTAMT ? ptx_bits(form.type) - 1 - ws_highest(bits)
                                     : ws_highest(bits);
}

static uint64_t reverse(uint64_t a, uint32_t bits)
{
    uint64_t result = 0;

    for (uint64_t left = a & low_bits(bits); left;)
        result |= ws_bit(bits - 1 - ws_take_lowest(&left));
    return result;
}

static uint64_t extract(uint32_t type, uint64_t a, uint32_t position, uint32_t length)
{
    uint64_t field = ptx_shift_right(type, a, position);

    length = WS_MIN(length, ptx_bits(type));
    if (length > 0 && ptx_is_signed(type) && field >> (length - 1) & 1)
        return field | ~low_bits(length);
    return field & low_bits(length);
}

static uint64_t insert(uint64_t field, uint64_t into, uint32_t position, uint32_t length)
{
    if (position >= 64)
        return into;

    uint64_t mask = low_bits(length) << position;
    return (field << position & mask) | (into & ~mask);
}

/* The place of the `nth` set bit, counting up or down from `base`. */
static uint64_t find_nth_set(uint64_t mask, uint32_t base, int32_t nth)
{
    int64_t left = nth < 0 ? -(int64_t)nth : nth;

    if (nth == 0)
        return base < 32 && mask >> base & 1 ? base : UINT32_MAX;
    for (uint32_t at = base; at<32; at += nth> 0 ? 1 : UINT32_MAX)
        if (mask >> at & 1 && --left == 0)
            return at;
    return UINT32_MAX;
}

static uint32_t shift_amount(ptx_form form, uint64_t amount)
{
    return form.flags & PTX_CLAMP ? WS_MIN((uint32_t)amount, 32) : (uint32_t)amount % 32;
}

static uint64_t bit_operation(ptx_form form, uint64_t a, uint64_t b, uint64_t c)
{
    uint32_t bits = ptx_bits(form.type);
    uint64_t word = a & low_bits(bits);

    switch (form.opcode) {
    case PTX_CNOT:
        return word == 0;
    case PTX_LOP3:
        return logic_table(form.mode, a, b, c);
    case PTX_PRMT:
        return permute(form.mode, b << 32 | word, c);
    case PTX_POPC:
        return ws_popcount(word);
    case PTX_CLZ:
        return word ? bits - 1 - ws_highest(word) : bits;
    case PTX_BFIND:
        return find_top_bit(form, a);
    case PTX_BREV:
        return reverse(a, bits);
    case PTX_BFE:
        return extract(form.type, a, b & 0xff, c & 0xff);
    case PTX_BFI:
        return insert(a, b, c & 0xff, c >> 16 & 0xff);
    case PTX_BMSK:
        return insert(UINT64_MAX, 0, shift_amount(form, a), shift_amount(form, b));
    case PTX_SZEXT:
        return extract(form.type, a, 0, shift_amount(form, b));
    default:
        return find_nth_set(a, (uint32_t)b, (int32_t)c);
    }
}

/* The exact result, as far as 64 bits hold it, of an instruction that may saturate. */
static uint64_t unsaturated(ptx_form form, uint64_t a, uint64_t b, uint64_t c)
{
    c = ptx_extend(form.type, c);
    switch (form.opcode) {
    case PTX_SUB:
        return a - b;
    case PTX_MAD24:
    case PTX_MAD24_HI:
        return product_24(form, a, b) + c;
    case PTX_MAD_HI:
        return ptx_extend(form.type, ptx_high_product(form.type, a, b)) + c;
    default:
        return a + b;
    }
}

uint64_t ws_ptx_evaluate_rare(ptx_form form, uint64_t a, uint64_t b, uint64_t c)
{
    uint32_t type = form.type;
    uint64_t mask = low_bits(ptx_bits(type));

    if (form.flags & PTX_PAIRED) {
        form.flags &= (uint16_t)~PTX_PAIRED;
        return ws_ptx_evaluate(form, a >> 16, b >> 16, 0) << 16 |
               (ws_ptx_evaluate(form, a, b, 0) & UINT16_MAX);
    }
    a = ptx_extend(type, a);
    b = ptx_extend(type, b);
    if (form.flags & PTX_SAT)
        return ptx_saturate(type, unsaturated(form, a, b, c), true);
    switch (form.opcode) {
    case PTX_MIN:
    case PTX_MAX: /* with .relu */
        a = ptx_less(type, a, b) == (form.opcode == PTX_MIN) ? a : b;
        return ptx_less(type, a, 0) ? 0 : a;
    case PTX_DIV:
    case PTX_REM:
        return divide(form, a, b);
    case PTX_MAD24:
    case PTX_MAD24_HI:
        return unsaturated(form, a, b, c);
    case PTX_SAD:
        return (ptx_less(type, a, b) ? b - a : a - b) + c;
    case PTX_VABSDIFF:
        return differences(form, a, b, c);
    case PTX_DP4A:
    case PTX_DP2A:
    case PTX_DP2A_HI:
        return dot_product(form, a, b) + c;
    case PTX_ADD_WITH:
        return a + b + (c & 1);
    case PTX_SUB_WITH:
        return a + ~b + (c & 1);
    case PTX_CARRY:
        return (ws_u128)(a & mask) + (b & mask) + (c & 1) > mask;
    case PTX_SUB_CARRY:
        return (ws_u128)(a & mask) + (~b & mask) + (c & 1) > mask;
    case PTX_INC:
        return a >= b ? 0 : a + 1;
    case PTX_DEC:
        return a == 0 || a > b ? b : a - 1;
    case PTX_EXCH:
        return b;
    case PTX_CAS:
        return a == b ? c : a;
    default:
        return bit_operation(form, a, b, c);
    }
}

uint64_t ws_ptx_evaluate(ptx_form form, uint64_t a, uint64_t b, uint64_t c)
{
    return ptx_evaluate(form, a, b, c);
}
