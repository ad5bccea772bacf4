#include "workload/protobuf.h"

enum { VARINT = 0, FIXED64 = 1, DELIMITED = 2, FIXED32 = 5 };

bool ws_wire_varint(ws_wire *wire, uint64_t *value)
{
    *value = 0;
    for (uint32_t i = 0; i < WS_VARINT_BYTES_MAX && wire->at < wire->end; i++) {
        uint8_t byte = *wire->at++;
        *value |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool take_fixed(ws_wire *wire, int bytes, uint64_t *value)
{
    if (wire->end - wire->at < bytes)
        return false;
    for (int i = 0; i < bytes; i++)
        *value |= (uint64_t)*wire->at++ << (8 * i);
    return true;
}

bool ws_wire_next(ws_wire *wire, ws_wire_field *field)
{
    uint64_t key;
    uint64_t length;

    if (!ws_wire_varint(wire, &key) || key >> 3 == 0)
        return false;
    *field = (ws_wire_field){.number = key >> 3, .bytes = {wire->at, wire->at}};
    switch (key & 7) {
    case VARINT:
        return ws_wire_varint(wire, &field->value);
    case FIXED64:
        return take_fixed(wire, 8, &field->value);
    case FIXED32:
        return take_fixed(wire, 4, &field->value);
    case DELIMITED:
        if (!ws_wire_varint(wire, &length) || length > (uint64_t)(wire->end - wire->at))
            return false;
        field->delimited = true;
        field->bytes = (ws_wire){wire->at, wire->at + length};
        wire->at += length;
        return true;
    default:
        return false;
    }
}
