/* The Protocol Buffers wire format, as far as reading goes (protobuf.dev, "Encoding"). */
#ifndef WS_WORKLOAD_PROTOBUF_H
#define WS_WORKLOAD_PROTOBUF_H

#include <stdbool.h>
#include <stdint.h>

enum { WS_VARINT_BYTES_MAX = 10 };

typedef struct {
    const uint8_t *at, *end;
} ws_wire;

typedef struct {
    uint64_t number;
    bool delimited; /* then `bytes` holds the value; otherwise `value` does */
    uint64_t value;
    ws_wire bytes;
} ws_wire_field;

/* These move past what they read, and return false if it is malformed or cut short. */
bool ws_wire_varint(ws_wire *wire, uint64_t *value);
bool ws_wire_next(ws_wire *wire, ws_wire_field *field);

#endif
