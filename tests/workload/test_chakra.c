/* Chakra traces, written here byte by byte. */
#include "cluster/machines.h"

#include <string.h>

enum { COMPUTE = 4, SEND, RECV, COLLECTIVE };
enum { CONTROL = 4, DATA = 5, DURATION = 7, INT32 = 7, INT64 = 9, UINT64 = 13, SINT64 = 17 };

typedef struct {
    uint8_t bytes[1024];
    size_t size;
} message;

static void put_varint(message *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        to->bytes[to->size++] = (uint8_t)(value | 0x80);
    to->bytes[to->size++] = (uint8_t)value;
}

/* Field 0 stands for none: a message at the top of the file. */
static void put_bytes(message *to, uint64_t field, const void *bytes, size_t size)
{
    if (field)
        put_varint(to, field << 3 | 2);
    put_varint(to, size);
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
}

static message with(message node, uint64_t field, uint64_t value)
{
    put_varint(&node, field << 3);
    put_varint(&node, value);
    return node;
}

static message attribute(message node, const char *name, uint64_t width, uint64_t value)
{
    message pair = {0};

    put_bytes(&pair, 1, name, strlen(name));
    pair = with(pair, width, width == SINT64 ? 2 * value : value);
    put_bytes(&node, 10, pair.bytes, pair.size);
    return node;
}

static message node(uint64_t id, uint64_t type)
{
    message fresh = {0};

    put_bytes(&fresh, 2, "op", 2);
    put_bytes(&fresh, 99, "unknown", 7);
    return with(id ? with(fresh, 1, id) : fresh, 3, type);
}

static message compute(uint64_t id, uint64_t microseconds)
{
    return with(node(id, COMPUTE), DURATION, microseconds);
}

static message exchange(uint64_t id, uint64_t type, uint64_t peer, uint64_t size)
{
    return attribute(attribute(node(id, type), "comm_size", UINT64, size),
                     type == SEND ? "comm_dst" : "comm_src", INT32, peer);
}

static message collective(uint64_t comm_type, uint64_t size)
{
    return attribute(attribute(node(0, COLLECTIVE), "comm_size", SINT64, size), "comm_type", INT64,
                     comm_type);
}

static const char *write_rank(fixture *f, uint32_t rank, const message *nodes, size_t count,
                              size_t cut)
{
    message file = {0};

    put_bytes(&file, 0,
              "\x0a\x03"
              "1.0",
              5);
    for (size_t i = 0; i < count; i++)
        put_bytes(&file, 0, nodes[i].bytes, nodes[i].size);
    return scratch_bytes(f, ws_arena_printf(&f->arena, "run.v1.%u.et", rank), file.bytes,
                         file.size - cut);
}

#define WRITE_RANK(f, rank, ...)                                                                   \
    write_rank(f, rank, (message[]){__VA_ARGS__},                                                  \
               sizeof((message[]){__VA_ARGS__}) / sizeof(message), 0)

static void dependencies_order_operators_on_the_host_and_the_gpu(void **state)
{
    fixture *f = *state;
    message packed = compute(7, 1);

    put_bytes(&packed, DATA, "\x00\x02", 2);
    json_t *results = simulate(
        f, IDEAL,
        WRITE_RANK(f, 0, packed, compute(0, 10), attribute(compute(2, 30), "is_cpu_op", 27, 1),
                   with(with(compute(3, 100), CONTROL, 7), CONTROL, 55), node(9, 1)));
    assert_near(number_at(results, "time_ns"), 131000, 0);
    assert_near(number_at(results, "jobs.0.operations.compute"), 4, 0);
    assert_near(number_at(results, "jobs.0.operations.other"), 1, 0);
}

static void a_ring_that_sends_before_it_receives_does_not_deadlock(void **state)
{
    fixture *f = *state;

    for (uint32_t rank = 0; rank < 3; rank++)
        WRITE_RANK(f, rank, exchange(1, SEND, (rank + 1) % 3, 100000),
                   with(exchange(2, RECV, (rank + 2) % 3, 100000), DATA, 1));
    assert_near(number_at(simulate(f, RING, f->folder), "jobs.0.bytes"), 300000, 0);
}

static void collectives_go_through_the_switches(void **state)
{
    static const double bytes_sent[] = {4096, 4096, 4096, 3072, 768, 1024, 3072, 4096, 4096, 0};
    fixture *f = *state;

    for (uint64_t type = 0; type < 10; type++) {
        for (uint32_t rank = 0; rank < 4; rank++)
            WRITE_RANK(f, rank, collective(type, 1024), node(1, COLLECTIVE));
        json_t *results = simulate(f, RING, f->folder);
        assert_near(number_at(results, "jobs.0.bytes"), bytes_sent[type], 0);
        assert_near(number_at(results, "jobs.0.operations.collective"), 8, 0);
        if (type == 0)
            assert_true(number_at(results, "fabric.values_checked") > 0);
    }
}

static void control_cycles_are_excused_only_beside_absent_nodes(void **state)
{
    fixture *f = *state;
    message one = with(compute(1, 5), CONTROL, 2);
    message two = with(compute(2, 5), DATA, 1);

    assert_refused(f, WS_EINPUT, "dependency cycle", IDEAL, WRITE_RANK(f, 0, one, two));
    json_t *results = simulate(f, IDEAL, WRITE_RANK(f, 0, one, with(two, CONTROL, 77)));
    assert_near(number_at(results, "time_ns"), 10000, 0);
    assert_contains(json_string_value(json_at(results, "warnings.0")), "only its data");
    assert_refused(f, WS_EINPUT, "dependency cycle", IDEAL,
                   WRITE_RANK(f, 0, with(one, DATA, 2), with(two, CONTROL, 77)));
}

static void attributes_of_fixed_width_are_read(void **state)
{
    /* The fields fixed32_val, fixed64_val and sfixed32_val, each holding 258. */
    static const char *const widths[] = {"\x9d\x01\x02\x01\0\0", "\xa9\x01\x02\x01\0\0\0\0\0\0",
                                         "\xbd\x01\x02\x01\0\0"};
    fixture *f = *state;

    for (size_t i = 0; i < 3; i++) {
        message send = attribute(node(1, SEND), "comm_dst", INT32, 0), pair = {0};
        size_t size = i == 1 ? 10 : 6;

        put_bytes(&pair, 1, "comm_size", strlen("comm_size"));
        memcpy(pair.bytes + pair.size, widths[i], size);
        put_bytes(&send, 10, pair.bytes, pair.size + size);
        assert_near(number_at(simulate(f, IDEAL, WRITE_RANK(f, 0, send, exchange(2, RECV, 0, 258))),
                              "jobs.0.bytes"),
                    258, 0);
    }
}

static void malformed_traces_are_refused(void **state)
{
    fixture *f = *state;
    message one = compute(1, 5);

    assert_refused(f, WS_EINPUT, "holds no Chakra files", IDEAL, f->folder);
    assert_refused(f, WS_EINPUT, "message 2 is cut short", IDEAL, write_rank(f, 0, &one, 1, 2));
    assert_refused(f, WS_EINPUT, "message 2 is malformed", IDEAL, WRITE_RANK(f, 0, {{0x0f}, 1}));
    assert_refused(f, WS_EINPUT, "message 1 is absent", IDEAL, scratch_file(f, "empty.et", ""));
    assert_refused(f, WS_EINPUT, "two nodes have the id 1", IDEAL, WRITE_RANK(f, 0, one, one));
    assert_refused(f, WS_EINPUT, "which is absent", IDEAL, WRITE_RANK(f, 0, with(one, DATA, 8)));
    assert_refused(f, WS_EINPUT, "comm_dst", IDEAL, WRITE_RANK(f, 0, node(1, SEND)));
    assert_refused(f, WS_EINPUT, "names rank 3", IDEAL, WRITE_RANK(f, 0, exchange(1, SEND, 3, 8)));
    assert_refused(f, WS_EINPUT, "negative", IDEAL,
                   WRITE_RANK(f, 0, exchange(1, SEND, 0, UINT64_MAX)));
    WRITE_RANK(f, 0, collective(12, 8));
    WRITE_RANK(f, 2, one);
    assert_refused(f, WS_EINPUT, "no file for rank 1", IDEAL, f->folder);
    WRITE_RANK(f, 1, one);
    assert_refused(f, WS_EINPUT, "unknown comm_type 12", IDEAL, f->folder);
    assert_refused(f, WS_EINPUT, "3 ranks need", IDEAL, "fabric.shape=[2]", f->folder);
    WRITE_RANK(f, 0, collective(0, 8));
    assert_refused(f, WS_EDEADLOCK, "waits for its collective 'op#0'", RING, f->folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(dependencies_order_operators_on_the_host_and_the_gpu),
        TEST(a_ring_that_sends_before_it_receives_does_not_deadlock),
        TEST(collectives_go_through_the_switches),
        TEST(control_cycles_are_excused_only_beside_absent_nodes),
        TEST(attributes_of_fixed_width_are_read),
        TEST(malformed_traces_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
