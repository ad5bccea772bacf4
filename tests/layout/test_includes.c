/* A folder of src/ includes only from the rows above its own, and public headers only each other.
 */
#include "base/bits.h"
#include "base/choices.h"
#include "support/end_to_end.h"

/* Folders in one row never include each other. */
static const char *const rows[] = {
    "weftsim",  "base",    "config|stats", "engine", "policy", "kernel", "gpu|nic|fabric",
    "workload", "cluster", "report",       "study",  "api",    "cli"};

static size_t row_of(const char *folder)
{
    uint32_t place;

    for (size_t row = 0; row < WS_LENGTH(rows); row++)
        if (ws_choice_find(rows[row], folder, &place))
            return row;
    fail_msg("the folder '%s' has no row", folder);
    return 0;
}

static const char *first_part(fixture *f, const char *path)
{
    return ws_arena_strndup(&f->arena, path, strcspn(path, "/"));
}

static void includes_follow_the_order_of_the_folders(void **state)
{
    fixture *f = *state;
    program_run grep = run_command(
        f, "sh", "-c", "cd \"$0\" && grep -r '^ *# *include *\"' src include", WS_SOURCE_DIR);
    char *lines = ws_arena_strdup(&f->arena, grep.out), *rest;
    size_t wrong = 0;

    assert_int_equal(grep.status, 0);
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *from = first_part(f, strchr(line, '/') + 1);
        const char *to = first_part(f, strchr(line, '"') + 1);

        if (strcmp(from, to) != 0 && row_of(to) >= row_of(from)) {
            print_error("%s\n", line);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(includes_follow_the_order_of_the_folders)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
