#include "base/map.h"
#include "base/random.h"
#include "support/support.h"

static void agrees_with_an_array(void **state)
{
    enum { KEYS = 300 };
    fixture *f = *state;
    ws_map map = {0};
    ws_random random = {0};
    uint32_t values[KEYS];

    for (uint32_t key = 0; key < KEYS; key++)
        values[key] = WS_ABSENT;
    for (uint32_t step = 0; step < 100000; step++) {
        uint64_t key = ws_random_below(&random, KEYS);

        assert_int_equal(ws_map_get(&map, key << 40), values[key]);
        if (values[key] != WS_ABSENT && ws_random_below(&random, 2)) {
            ws_map_remove(&map, key << 40);
            values[key] = WS_ABSENT;
        } else {
            assert_true(ws_map_put(&f->arena, &map, key << 40, step));
            values[key] = step;
        }
    }
    assert_true(map.capacity <= 4 * KEYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(agrees_with_an_array)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
