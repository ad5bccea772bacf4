#include "workload/chakra_node.h"

#include <string.h>

enum { NODE_ID = 1, NODE_NAME = 2, NODE_TYPE = 3, NODE_DURATION = 7, NODE_ATTRIBUTE = 10 };
enum { ATTRIBUTE_NAME = 1, INT32 = 7, SINT32 = 15, SINT64 = 17, SFIXED32 = 23, BOOLEAN = 27 };

static const char *const attribute_names[WS_CHAKRA_ATTRIBUTES] = {
    "comm_size", "comm_src", "comm_dst", "comm_tag", "is_cpu_op", "comm_type"};

static bool spells(ws_wire text, const char *name)
{
    size_t length = strlen(name);

    return (size_t)(text.end - text.at) == length && memcmp(text.at, name, length) == 0;
}

static uint64_t integer_of(const ws_wire_field *field)
{
    if (field->number == SINT32 || field->number == SINT64)
        return (field->value >> 1) ^ -(field->value & 1); /* zigzag */
    if (field->number == SFIXED32)
        return (uint64_t)(int64_t)(int32_t)field->value;
    return field->value;
}

/* Converters disagree on the integer width of an attribute, so any will do. */
static bool decode_attribute(ws_wire message, ws_chakra_node *node)
{
    ws_wire name = {message.at, message.at};
    uint64_t value = 0;

    while (message.at < message.end) {
        ws_wire_field field;
        if (!ws_wire_next(&message, &field))
            return false;
        if (field.number == ATTRIBUTE_NAME)
            name = field.bytes;
        else if (!field.delimited && field.number >= INT32 && field.number <= BOOLEAN)
            value = integer_of(&field);
    }
    for (size_t i = 0; i < WS_CHAKRA_ATTRIBUTES; i++) {
        if (spells(name, attribute_names[i])) {
            node->has[i] = true;
            node->value[i] = value;
        }
    }
    return true;
}

bool ws_chakra_decode(ws_wire message, ws_chakra_node *node)
{
    *node = (ws_chakra_node){.name = {message.at, message.at}};
    while (message.at < message.end) {
        ws_wire_field field;
        if (!ws_wire_next(&message, &field))
            return false;
        if (field.number == NODE_ID)
            node->id = field.value;
        else if (field.number == NODE_NAME)
            node->name = field.bytes;
        else if (field.number == NODE_TYPE)
            node->type = field.value;
        else if (field.number == NODE_DURATION)
            node->microseconds = field.value;
        else if (field.number == NODE_ATTRIBUTE && !decode_attribute(field.bytes, node))
            return false;
    }
    return true;
}

bool ws_chakra_each_dependency(ws_wire message,
                               bool (*found)(void *context, uint64_t field, uint64_t id),
                               void *context)
{
    while (message.at < message.end) {
        ws_wire_field field;
        if (!ws_wire_next(&message, &field))
            return false;
        if (field.number != WS_CHAKRA_CONTROL_DEPS && field.number != WS_CHAKRA_DATA_DEPS)
            continue;
        /* A parser must take a repeated field packed or not. */
        if (!field.delimited && !found(context, field.number, field.value))
            return false;
        while (field.bytes.at < field.bytes.end) {
            uint64_t id;
            if (!ws_wire_varint(&field.bytes, &id) || !found(context, field.number, id))
                return false;
        }
    }
    return true;
}
