#include "base/random.h"
#include "base/vec.h"
#include "support/support.h"

static void a_ring_keeps_its_order_as_it_grows(void **state)
{
    fixture *f = *state;
    WS_RING(uint32_t) ring = {0};
    ws_random random = {1};
    uint32_t pushed = 0, popped = 0;

    while (pushed < 10000) {
        if (ring.count && ws_random_below(&random, 5) < 2) {
            assert_int_equal(WS_RING_FRONT(&ring), popped++);
            WS_RING_POP(&ring);
        } else {
            assert_true(WS_RING_PUSH(&f->arena, &ring, pushed++));
        }
    }
    assert_int_equal(ring.count, pushed - popped);
}

static void an_arena_gives_zeroed_disjoint_memory(void **state)
{
    enum { COUNT = 400 };
    fixture *f = *state;
    uint8_t *blocks[COUNT];

    for (size_t i = 0; i < COUNT; i++) {
        blocks[i] = WS_NEW(&f->arena, uint8_t, i * i + 1);
        assert_int_equal(blocks[i][0] | blocks[i][i * i], 0);
        blocks[i][0] = blocks[i][i * i] = (uint8_t)(i | 1);
    }
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(blocks[i][0] & blocks[i][i * i], (uint8_t)(i | 1));
    assert_null(ws_arena_alloc(&f->arena, SIZE_MAX / 2, 4));
}

static void shift_in_one(void *number)
{
    *(int *)number = *(int *)number * 10 + 1;
}

static void shift_in_two(void *number)
{
    *(int *)number = *(int *)number * 10 + 2;
}

static void an_arena_releases_the_latest_first(void **state)
{
    ws_arena arena = {0};
    int order = 0;

    (void)state;
    assert_true(ws_arena_defer(&arena, shift_in_one, &order));
    assert_true(ws_arena_defer(&arena, shift_in_two, &order));
    ws_arena_free(&arena);
    assert_int_equal(order, 21);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_ring_keeps_its_order_as_it_grows),
        TEST(an_arena_gives_zeroed_disjoint_memory),
        TEST(an_arena_releases_the_latest_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
