#include "config/yaml.h"
#include "support/support.h"

#include <string.h>

static const char *text_at(const ws_node *root, const char *path)
{
    const ws_node *node = ws_node_find(root, path);

    return node && node->text ? node->text : "(none)";
}

static ws_status parse(fixture *f, const char *text)
{
    ws_node *root;

    return ws_yaml_parse(&f->arena, "test.yaml", text, &root, &f->err);
}

static ws_status load(fixture *f, const char *path, ws_node **root)
{
    return ws_yaml_load(&f->arena, f->inputs, path, WS_NOWHERE, root, &f->err);
}

static void own_keys_win_over_merged_ones_and_earlier_over_later(void **state)
{
    fixture *f = *state;
    ws_node *root = parse_yaml(f, "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\n"
                                  "c: {<<: [*a, *b], x: 3}\nd: *a\n");

    assert_string_equal(text_at(root, "c.x"), "3");
    assert_string_equal(text_at(root, "c.y"), "1");
    assert_string_equal(text_at(root, "c.z"), "2");
    assert_ok(f, ws_yaml_set(&f->arena, root, "d.x", "9", &f->err));
    assert_string_equal(text_at(root, "d.x"), "9");
    assert_string_equal(text_at(root, "a.x"), "1");
}

static void later_includes_win_and_then_the_file(void **state)
{
    fixture *f = *state;
    ws_node *root = NULL;

    scratch_file(f, "one.yaml", "s: {a: 1, b: 1, c: 1}\nt: {a: 1}\n");
    scratch_file(f, "two.yaml", "\xef\xbb\xbfs:\r\n  b: 2\r\n  c: 2\r\n");
    assert_ok(f,
              load(f, scratch_file(f, "top.yaml", "s: {c: 3}\nt:\ninclude: [one.yaml, two.yaml]"),
                   &root));
    assert_string_equal(text_at(root, "s.a"), "1");
    assert_string_equal(text_at(root, "s.b"), "2");
    assert_string_equal(text_at(root, "s.c"), "3");
    assert_string_equal(text_at(root, "t.a"), "1");
    assert_null(ws_node_find(root, "include"));
    assert_string_equal(ws_node_find(root, "s.b")->loc.file, scratch_path(f, "two.yaml"));
    assert_int_equal(ws_node_find(root, "s.b")->loc.line, 2);
}

static void a_bad_include_is_blamed_where_it_is_named(void **state)
{
    fixture *f = *state;
    ws_node *root;

    scratch_file(f, "b.yaml", "x: 1\ninclude: a.yaml\n");
    assert_fails(f, load(f, scratch_file(f, "a.yaml", "include: [b.yaml]"), &root), WS_EINPUT,
                 "include cycle");
    assert_int_equal(f->err.line, 2);
    assert_fails(f, load(f, scratch_file(f, "c.yaml", "include: [none.yaml]"), &root), WS_EIO,
                 "cannot find 'none.yaml'");
    assert_int_equal(f->err.column, 11);
    assert_fails(f, load(f, scratch_file(f, "d.yaml", "# nothing\n"), &root), WS_EINPUT, "empty");
}

static void a_path_reaches_items_by_name_or_index(void **state)
{
    fixture *f = *state;
    ws_node *root =
        parse_yaml(f, "jobs: [{name: a}, {name: b, steps: [{put: {name: halo, size: 1}}]}]");

    assert_ok(f, ws_yaml_set(&f->arena, root, "jobs.b.steps.halo.size", "2", &f->err));
    assert_string_equal(text_at(root, "jobs.1.steps.0.put.size"), "2");
    assert_ok(f, ws_yaml_set(&f->arena, root, "new.list", "[4, 5]", &f->err));
    assert_string_equal(text_at(root, "new.list.1"), "5");
    assert_fails(f, ws_yaml_set(&f->arena, root, "jobs.c.qos", "1", &f->err), WS_EINPUT,
                 "'jobs' has no item 'c'");
    assert_fails(f, ws_yaml_set(&f->arena, root, "new..x", "1", &f->err), WS_EINPUT, "not a path");
}

static void ambiguous_or_broken_text_is_refused(void **state)
{
    fixture *f = *state;

    assert_fails(f, parse(f, "a: 1\nb: 2\na: 3\n"), WS_EINPUT,
                 "duplicate key 'a', first on line 1");
    assert_int_equal(f->err.line, 3);
    assert_fails(f, parse(f, "a:\n\tb: 1\n"), WS_EINPUT, "tab");
    assert_fails(f, parse(f, "a: 1\n---\nb: 2\n"), WS_EINPUT, "second YAML document");
    assert_fails(f, parse(f, "a: &a [*a]"), WS_EINPUT, "no anchor");
    assert_fails(f, parse(f, "a: {<<: 1}"), WS_EINPUT, "takes a mapping");
    assert_fails(f, parse(f, "a: \xe9"), WS_EINPUT, "not UTF-8");
}

static void depth_and_alias_expansion_are_limited(void **state)
{
    fixture *f = *state;
    char deep[200] = {0};
    const char *bomb = "a0: &a0 [x, x]\n";

    assert_fails(f, parse(f, memset(deep, '[', sizeof deep - 1)), WS_EINPUT, "nested more than");
    for (int i = 1; i < 40; i++)
        bomb = ws_arena_printf(&f->arena, "%sa%d: &a%d [*a%d, *a%d]\n", bomb, i, i, i - 1, i - 1);
    assert_fails(f, parse(f, bomb), WS_EINPUT, "with aliases expanded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(own_keys_win_over_merged_ones_and_earlier_over_later),
        TEST(later_includes_win_and_then_the_file),
        TEST(a_bad_include_is_blamed_where_it_is_named),
        TEST(a_path_reaches_items_by_name_or_index),
        TEST(ambiguous_or_broken_text_is_refused),
        TEST(depth_and_alias_expansion_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
