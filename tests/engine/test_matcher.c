#include "base/random.h"
#include "engine/matcher.h"
#include "support/support.h"

enum { STEPS = 3000, NONE = STEPS, PEERS = 3 };

/* Handles are step numbers. For each receive, the message that it took. */
static void note_match(void *context, uint64_t receive, uint64_t message)
{
    ((uint64_t *)context)[receive] = message;
}

typedef struct {
    ws_envelope envelope;
    bool is_receive, waiting;
} step;

static bool fits(ws_envelope receive, ws_envelope message)
{
    return receive.job == message.job &&
           (receive.peer == WS_ANY_PEER || receive.peer == message.peer) &&
           (receive.tag == WS_ANY_TAG || receive.tag == message.tag);
}

/* One list of everything, searched from the start. */
static void match_naively(step *steps, uint64_t last, uint64_t *taken)
{
    for (uint64_t other = 0; other < last && steps[last].waiting; other++) {
        uint64_t receive = steps[last].is_receive ? last : other;
        uint64_t message = last + other - receive;

        if (steps[other].waiting && steps[other].is_receive != steps[last].is_receive &&
            fits(steps[receive].envelope, steps[message].envelope)) {
            steps[other].waiting = steps[last].waiting = false;
            taken[receive] = message;
        }
    }
}

static void agrees_with_one_list(void **state)
{
    fixture *f = *state;
    uint64_t *taken = WS_NEW(&f->arena, uint64_t, STEPS);
    uint64_t *expected = WS_NEW(&f->arena, uint64_t, STEPS);
    step *steps = WS_NEW(&f->arena, step, STEPS);
    ws_matcher matcher = {.arena = &f->arena, .matched = note_match, .context = taken};
    ws_random random = {0};

    for (uint64_t i = 0; i < STEPS; i++) {
        step *now = &steps[i];
        uint32_t number;

        taken[i] = expected[i] = NONE;
        now->waiting = true;
        now->is_receive = ws_random_below(&random, 2);
        now->envelope.job = (uint32_t)ws_random_below(&random, 2);
        /* One below 0 is a wildcard. */
        now->envelope.peer =
            (uint32_t)ws_random_below(&random, PEERS + now->is_receive) - now->is_receive;
        now->envelope.tag = ws_random_below(&random, 3 + now->is_receive) - now->is_receive;
        if (now->is_receive) {
            assert_true(ws_matcher_post(&matcher, now->envelope, i));
        } else {
            assert_true(ws_matcher_number(&matcher, now->envelope, &number));
            assert_true(ws_matcher_arrive(&matcher, now->envelope, number, i));
        }
        match_naively(steps, i, expected);
    }
    assert_memory_equal(taken, expected, STEPS * sizeof *taken);
}

static void a_message_that_overtakes_waits_its_turn(void **state)
{
    fixture *f = *state;
    uint64_t taken[3] = {NONE, NONE, NONE};
    ws_matcher matcher = {.arena = &f->arena, .matched = note_match, .context = taken};
    ws_envelope from = {0, 4, 0};

    for (uint64_t receive = 0; receive < 3; receive++)
        assert_true(ws_matcher_post(&matcher, from, receive));
    assert_true(ws_matcher_arrive(&matcher, from, 2, 12));
    assert_true(ws_matcher_arrive(&matcher, from, 1, 11));
    assert_int_equal(taken[0], NONE);
    assert_true(ws_matcher_arrive(&matcher, from, 0, 10));
    assert_memory_equal(taken, ((uint64_t[]){10, 11, 12}), sizeof taken);
}

static void tags_that_share_a_queue_are_told_apart(void **state)
{
    fixture *f = *state;
    uint64_t taken[2] = {NONE, NONE};
    ws_matcher matcher = {.arena = &f->arena, .matched = note_match, .context = taken};
    ws_envelope low = {0, 4, 7}, high = {0, 4, 7 + ws_bit(63)};

    assert_true(ws_matcher_arrive(&matcher, low, 0, 10));
    assert_true(ws_matcher_post(&matcher, high, 0));
    assert_int_equal(taken[0], NONE);
    assert_true(ws_matcher_arrive(&matcher, high, 1, 11));
    assert_true(ws_matcher_post(&matcher, low, 1));
    assert_memory_equal(taken, ((uint64_t[]){11, 10}), sizeof taken);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(agrees_with_one_list),
        TEST(a_message_that_overtakes_waits_its_turn),
        TEST(tags_that_share_a_queue_are_told_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
