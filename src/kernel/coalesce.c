#include "kernel/coalesce.h"

#include <string.h>

enum { WORD_BYTES = 4, BUCKET_BITS = 8, BUCKETS = 1 << BUCKET_BITS };

/* Lines being gathered, with a bit for each byte touched. */
typedef struct {
    uint32_t count;
    uint64_t numbers[WS_OP_MAX_LINES];
    uint32_t bytes[WS_OP_MAX_LINES][WS_LINE_SECTORS];
    uint8_t buckets[BUCKETS]; /* a hash table of the lines: 0, or an index plus one */
} gathering;

WS_INLINE void start_gathering(gathering *g)
{
    g->count = 0;
    memset(g->buckets, 0, sizeof g->buckets);
}

WS_INLINE uint32_t find_line(gathering *g, uint64_t number)
{
    uint32_t bucket = (uint32_t)number * UINT32_C(0x9e3779b1) >> (32 - BUCKET_BITS);

    for (; g->buckets[bucket]; bucket = (bucket + 1) % BUCKETS)
        if (g->numbers[g->buckets[bucket] - 1] == number)
            return g->buckets[bucket] - 1U;
    if (g->count == WS_OP_MAX_LINES)
        return g->count - 1;
    g->buckets[bucket] = (uint8_t)(g->count + 1);
    g->numbers[g->count] = number;
    memset(g->bytes[g->count], 0, sizeof g->bytes[0]);
    return g->count++;
}

WS_INLINE void touch(gathering *g, uint64_t address, uint32_t width)
{
    uint64_t bytes = (ws_bit(width) - 1) << (address % WS_SECTOR_BYTES);
    uint64_t sector = address / WS_SECTOR_BYTES;

    g->bytes[find_line(g, sector / WS_LINE_SECTORS)][sector % WS_LINE_SECTORS] |= (uint32_t)bytes;
    if (WS_UNLIKELY(bytes >> WS_SECTOR_BYTES)) {
        sector++;
        g->bytes[find_line(g, sector / WS_LINE_SECTORS)][sector % WS_LINE_SECTORS] |=
            (uint32_t)(bytes >> WS_SECTOR_BYTES);
    }
}

/* `bytes` are all those touched in the line. */
WS_INLINE ws_word line_word(uint64_t number, uint32_t sectors, uint32_t full, uint32_t bytes)
{
    uint32_t partial = sectors == full ? 0 : ws_popcount(sectors & ~full);
    uint32_t each =
        partial ? (bytes - ws_popcount(full) * WS_SECTOR_BYTES + partial - 1) / partial : 0;

    return (ws_word){.line = {.sectors = sectors & 0xf,
                              .full = full & 0xf,
                              .repeats = each & 0x1f,
                              .number = number & ((UINT64_C(1) << 51) - 1)}};
}

WS_INLINE uint32_t write_lines(const gathering *g, ws_word *lines)
{
    for (uint32_t at = 0; at < g->count; at++) {
        uint32_t sectors = 0, full = 0, bytes = 0;
        for (uint32_t sector = 0; sector < WS_LINE_SECTORS; sector++) {
            sectors |= (uint32_t)(g->bytes[at][sector] != 0) << sector;
            full |= (uint32_t)(g->bytes[at][sector] == UINT32_MAX) << sector;
            bytes += ws_popcount(g->bytes[at][sector]);
        }
        lines[at] = line_word(g->numbers[at], sectors, full, bytes);
    }
    return g->count;
}

/* The sectors from `first` up to `last` of a line, as a mask. */
static uint32_t sector_span(uint64_t first, uint64_t last)
{
    return (uint32_t)((ws_bit((uint32_t)last) - 1) & ~(ws_bit((uint32_t)first) - 1));
}

WS_MULTIVERSION uint32_t ws_coalesce_run(uint64_t address, uint64_t bytes, ws_word *lines)
{
    uint64_t number = address / WS_LINE_BYTES;
    uint64_t from = address % WS_LINE_BYTES;
    uint32_t count = 0;

    for (uint64_t left = from + bytes;; left -= WS_LINE_BYTES, from = 0) {
        uint64_t to = WS_MIN(left, WS_LINE_BYTES);
        lines[count++] = line_word(
            number++, sector_span(from / WS_SECTOR_BYTES, ws_ceil_div(to, WS_SECTOR_BYTES)),
            sector_span(ws_ceil_div(from, WS_SECTOR_BYTES), to / WS_SECTOR_BYTES),
            (uint32_t)(to - from));
        if (left <= WS_LINE_BYTES)
            return count;
    }
}

WS_INLINE bool has_stride(const uint64_t *addresses, uint32_t lanes, uint64_t stride)
{
    uint64_t differences = 0;

    if (addresses[lanes - 1] - addresses[0] != stride * (lanes - 1))
        return false;
    for (uint32_t lane = 1; lane < lanes; lane++)
        differences |= (addresses[lane] - addresses[lane - 1]) ^ stride;
    return !differences;
}

WS_MULTIVERSION uint32_t ws_coalesce(const uint64_t *addresses, uint32_t lanes, uint32_t width,
                                     ws_word *lines)
{
    gathering g;

    if (lanes == 0)
        return 0;
    if (has_stride(addresses, lanes, width))
        return ws_coalesce_run(addresses[0], (uint64_t)lanes * width, lines);
    if (has_stride(addresses, lanes, 0))
        return ws_coalesce_run(addresses[0], width, lines);
    start_gathering(&g);
    for (uint32_t lane = 0; lane < lanes; lane++)
        touch(&g, addresses[lane], width);
    return write_lines(&g, lines);
}

uint32_t ws_coalesce_strided(uint64_t base, int64_t stride, uint32_t lanes, uint32_t width,
                             ws_word *lines)
{
    uint64_t addresses[WS_WARP_LANES];

    if (lanes == 0)
        return 0;
    if (stride >= 0 && stride <= width)
        return ws_coalesce_run(base, (uint64_t)stride * (lanes - 1) + width, lines);
    for (uint32_t lane = 0; lane < lanes; lane++)
        addresses[lane] = base + (uint64_t)stride * lane;
    return ws_coalesce(addresses, lanes, width, lines);
}

WS_INLINE bool ascends(const uint64_t *addresses, uint32_t lanes)
{
    bool ascending = true;

    for (uint32_t lane = 1; lane < lanes; lane++)
        ascending &= addresses[lane] > addresses[lane - 1];
    return ascending;
}

WS_MULTIVERSION uint32_t ws_coalesce_atomic(const uint64_t *addresses, uint32_t lanes,
                                            uint32_t width, ws_word *lines)
{
    uint32_t count = ws_coalesce(addresses, lanes, width, lines);

    for (uint32_t at = 0; at < count; at++)
        lines[at].line.repeats = 0;
    if (ascends(addresses, lanes))
        return count;
    if (has_stride(addresses, lanes, 0)) {
        lines[0].line.repeats = (lanes - 1) & 0x1f;
        return count;
    }
    for (uint32_t lane = 1; lane < lanes; lane++) {
        uint64_t number = line_word(addresses[lane] / WS_LINE_BYTES, 0, 0, 0).line.number;
        uint32_t earlier = 0;
        for (uint32_t other = 0; other < lane; other++)
            earlier += addresses[other] == addresses[lane];
        for (uint32_t at = 0; earlier && at < count; at++)
            if (lines[at].line.number == number && lines[at].line.repeats < earlier)
                lines[at].line.repeats = earlier & 0x1f;
    }
    return count;
}

/* The passes for lanes that the hardware serves together. Each asks for one unit of `unit_bytes`,
 * and there are WS_LINE_BYTES / unit_bytes groups of banks. */
WS_INLINE uint32_t count_passes(const uint32_t *units, uint32_t lanes, uint32_t groups, bool atomic)
{
    uint32_t first_asked[WS_SHARED_BANKS];
    uint32_t clashes = 0;

    /* Most accesses ask each bank for one word only, which two straight passes can tell. */
    for (uint32_t lane = 0; lane < lanes; lane++)
        first_asked[units[lane] & (groups - 1)] = units[lane];
    for (uint32_t lane = 0; lane < lanes; lane++)
        clashes |= first_asked[units[lane] & (groups - 1)] ^ units[lane];
    if (!clashes && !atomic)
        return 1;

    uint32_t asked[WS_SHARED_BANKS][WS_WARP_LANES];
    uint8_t depth[WS_SHARED_BANKS] = {0};
    uint32_t passes = 1;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        uint32_t group = units[lane] & (groups - 1);
        uint32_t at = atomic ? depth[group] : 0;
        while (at < depth[group] && asked[group][at] != units[lane])
            at++;
        if (at == depth[group]) {
            asked[group][depth[group]++] = units[lane];
            passes = WS_MAX(passes, at + 1);
        }
    }
    return passes;
}

WS_MULTIVERSION uint32_t ws_bank_passes(const uint64_t *addresses, uint32_t lanes, uint32_t width,
                                        bool atomic)
{
    uint32_t unit_bits = ws_highest(ws_ceil_pow2(WS_MAX(width, WORD_BYTES)));
    uint32_t units[WS_WARP_LANES];

    if (lanes == 0)
        return 1;
    for (uint32_t lane = 0; lane < lanes; lane++)
        units[lane] = (uint32_t)(addresses[lane] >> unit_bits);
    return count_passes(units, lanes, (uint32_t)WS_LINE_BYTES >> unit_bits, atomic);
}

uint32_t ws_coalesce_local(const uint64_t *offsets, uint32_t mask, uint32_t width, ws_word *lines)
{
    gathering g;

    start_gathering(&g);
    for (uint64_t left = mask; left; offsets++) {
        uint32_t lane = ws_take_lowest(&left);
        for (uint32_t done = 0; done < width; done += WORD_BYTES) {
            uint64_t offset = (*offsets + done) % (WS_LOCAL_WARP_LINES * WORD_BYTES);
            touch(&g,
                  (WS_LOCAL_FIRST_LINE + offset / WORD_BYTES) * WS_LINE_BYTES + lane * WORD_BYTES +
                      offset % WORD_BYTES,
                  WS_MIN(width, WORD_BYTES));
        }
    }
    return write_lines(&g, lines);
}
