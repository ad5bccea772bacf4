/* For MAP_ANONYMOUS and madvise. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "base/arena.h"

#include "base/bits.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, FIRST_BLOCK = 16 << 10, LARGEST_SHARED = 128 << 10, HUGE_PAGE = 2 << 20 };

/* Under AddressSanitizer each allocation gets its own block, so that overruns are caught. */
#ifndef __has_feature            /* which is how Clang tells */
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier) */
#endif
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { SANITIZED = 1 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
enum { SANITIZED = 0 };
#endif

struct ws_arena_block {
    struct ws_arena_block *next;
    size_t mapped; /* its bytes, or 0 if it is from calloc */
};

struct ws_arena_cleanup {
    struct ws_arena_cleanup *next;
    void (*release)(void *);
    void *object;
};

static size_t padding_to(const char *address, size_t alignment)
{
    return (size_t)(-(uintptr_t)address & (alignment - 1));
}

static char *add_block(ws_arena *arena, size_t bytes)
{
    struct ws_arena_block *block = calloc(1, sizeof *block + CACHE_LINE + bytes);

    if (!block)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    char *start = (char *)(block + 1);
    size_t padding = padding_to(start, CACHE_LINE);
    ASAN_POISON_MEMORY_REGION(start + padding + bytes, CACHE_LINE - padding);
    return start + padding;
}

/* For those that lie wholly within the range. */
static void prefer_huge_pages(char *start, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    size_t before = padding_to(start, HUGE_PAGE);

    if (bytes >= before + HUGE_PAGE)
        madvise(start + before, (bytes - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
    (void)start, (void)bytes;
#endif
}

static char *map_zeroes(size_t bytes)
{
    char *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return mapping == MAP_FAILED ? NULL : mapping;
}

static char *adopt_mapping(ws_arena *arena, char *mapping, size_t bytes)
{
    *(struct ws_arena_block *)mapping = (struct ws_arena_block){arena->blocks, bytes};
    arena->blocks = (struct ws_arena_block *)mapping;
    return mapping + CACHE_LINE;
}

/* Not from calloc, which clears every page of a block that it has had before. */
static char *add_large_block(ws_arena *arena, size_t bytes)
{
    char *mapping = map_zeroes(CACHE_LINE + bytes);

    return mapping ? adopt_mapping(arena, mapping, CACHE_LINE + bytes) : NULL;
}

/* Small allocations are dense, so a large arena packs them into huge pages. That saves most of a
 * simulation's page faults and TLB misses. */
static char *add_huge_page(ws_arena *arena)
{
    char *mapping = map_zeroes(2 * HUGE_PAGE);

    if (!mapping)
        return NULL;

    size_t before = padding_to(mapping, HUGE_PAGE);
    char *page = mapping + before;
    if (before)
        munmap(mapping, before);
    munmap(page + HUGE_PAGE, HUGE_PAGE - before);
    /* A huge page costs its whole size however little is touched, which adds up over many GPUs. */
    if (arena->shared_bytes < 32 * HUGE_PAGE)
        prefer_huge_pages(page, HUGE_PAGE);
    return adopt_mapping(arena, page, HUGE_PAGE);
}

/* Each block for small allocations is as large as all before it, up to a huge page. */
static bool extend(ws_arena *arena, size_t bytes)
{
    size_t size = WS_MAX(WS_MAX(arena->shared_bytes, FIRST_BLOCK), bytes);
    bool huge = size >= HUGE_PAGE / 2;
    char *block = huge ? add_huge_page(arena) : add_block(arena, size);

    if (!block)
        return false;
    arena->next = block;
    arena->left = huge ? HUGE_PAGE - CACHE_LINE : size;
    arena->shared_bytes += arena->left;
    return true;
}

static void *take(ws_arena *arena, size_t bytes, size_t alignment)
{
    if (SANITIZED)
        return add_block(arena, bytes);
    if (bytes > LARGEST_SHARED)
        return add_large_block(arena, bytes);

    size_t padding = padding_to(arena->next, alignment);
    if (!arena->next || padding + bytes > arena->left) {
        if (!extend(arena, bytes))
            return NULL;
        padding = 0;
    }
    char *start = arena->next + padding;
    arena->next = start + bytes;
    arena->left -= padding + bytes;
    return start;
}

void *ws_arena_alloc(ws_arena *arena, size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return NULL;
    return take(arena, bytes, bytes >= CACHE_LINE ? CACHE_LINE : sizeof(long double));
}

void *ws_arena_alloc_dense(ws_arena *arena, size_t count, size_t size)
{
    char *items = ws_arena_alloc(arena, count, size);

    if (items)
        prefer_huge_pages(items, count * size);
    return items;
}

char *ws_arena_strndup(ws_arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);

    return copy ? memcpy(copy, text, length) : NULL;
}

char *ws_arena_strdup(ws_arena *arena, const char *text)
{
    return ws_arena_strndup(arena, text, strlen(text));
}

char *ws_arena_printf(ws_arena *arena, const char *format, ...)
{
    char start[256];
    va_list args;

    va_start(args, format);
    int length = vsnprintf(start, sizeof start, format, args);
    va_end(args);
    if (length >= 0 && (size_t)length < sizeof start)
        return ws_arena_strndup(arena, start, (size_t)length);

    char *text = length < 0 ? NULL : take(arena, (size_t)length + 1, 1);
    if (!text)
        return NULL;
    va_start(args, format);
    vsnprintf(text, (size_t)length + 1, format, args);
    va_end(args);
    return text;
}

bool ws_arena_defer(ws_arena *arena, void (*release)(void *), void *object)
{
    struct ws_arena_cleanup *cleanup = WS_NEW(arena, struct ws_arena_cleanup, 1);

    if (!cleanup) {
        release(object);
        return false;
    }
    *cleanup = (struct ws_arena_cleanup){arena->cleanups, release, object};
    arena->cleanups = cleanup;
    return true;
}

void ws_arena_free(ws_arena *arena)
{
    /* The arena may live in one of its own blocks, so work from a copy. */
    ws_arena old = *arena;

    *arena = (ws_arena){0};
    for (struct ws_arena_cleanup *cleanup = old.cleanups; cleanup; cleanup = cleanup->next)
        cleanup->release(cleanup->object);
    while (old.blocks) {
        struct ws_arena_block *next = old.blocks->next;
        if (old.blocks->mapped)
            munmap(old.blocks, old.blocks->mapped);
        else
            free(old.blocks);
        old.blocks = next;
    }
}
