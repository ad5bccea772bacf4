#include "workload/chakra.h"

#include "workload/chakra_rank.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    unsigned long rank;
} rank_file;

typedef WS_VEC(rank_file) rank_files;

/* Whether the name is PREFIX.RANK.et, perhaps compressed. */
static bool names_rank(const char *name, unsigned long *rank)
{
    if (name[0] == '.') /* hidden, such as the copies that macOS adds to archives */
        return false;
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        const char *rest = dot + 1 + strspn(dot + 1, "0123456789");
        if (rest > dot + 1 &&
            (!strcmp(rest, ".et") || !strcmp(rest, ".et.gz") || !strcmp(rest, ".et.xz"))) {
            *rank = strtoul(dot + 1, NULL, 10);
            return true;
        }
    }
    return false;
}

static int compare_files(const void *left, const void *right)
{
    const rank_file *a = left;
    const rank_file *b = right;

    return a->rank == b->rank ? strcmp(a->path, b->path) : a->rank < b->rank ? -1 : 1;
}

static ws_status list_folder(ws_arena *arena, DIR *folder, const char *path, ws_loc from,
                             rank_files *files, ws_error *err)
{
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";

    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        rank_file file;
        if (!names_rank(entry->d_name, &file.rank))
            continue;
        file.path = ws_arena_printf(arena, "%s%s%s", path, slash, entry->d_name);
        if (!file.path || !WS_VEC_PUSH(arena, files, file))
            return ws_fail_memory(err);
    }
    if (!files->count)
        return ws_fail(err, WS_EINPUT, from,
                       "the folder '%s' holds no Chakra files (PREFIX.RANK.et)", path);
    qsort(files->items, files->count, sizeof *files->items, compare_files);
    for (uint32_t rank = 0; rank < files->count; rank++) {
        if (files->items[rank].rank < rank)
            return ws_fail(err, WS_EINPUT, from, "'%s' and '%s' are for the same rank",
                           files->items[rank - 1].path, files->items[rank].path);
        if (files->items[rank].rank > rank)
            return ws_fail(err, WS_EINPUT, from, "the folder '%s' has no file for rank %u", path,
                           rank);
    }
    return WS_OK;
}

static ws_status list_files(ws_arena *arena, const char *path, ws_loc from, rank_files *files,
                            ws_error *err)
{
    DIR *folder = opendir(path);

    if (!folder && errno == ENOTDIR)
        return WS_VEC_PUSH(arena, files, (rank_file){path, 0}) ? WS_OK : ws_fail_memory(err);
    if (!folder)
        return ws_fail(err, WS_EIO, from, "cannot open '%s': %s", path, strerror(errno));
    ws_status status = list_folder(arena, folder, path, from, files, err);
    closedir(folder);
    return status;
}

ws_status ws_chakra_read(const ws_loader *loader, const char *path, ws_loc from, ws_job *job,
                         ws_error *err)
{
    ws_loc blamed = from.file ? from : (ws_loc){.file = path};
    rank_files files = {0};
    ws_step_graph *graphs;

    WS_TRY(list_files(loader->arena, path, blamed, &files, err));
    WS_TRY(ws_job_make_ranks(loader, job, files.count, blamed, &graphs, err));
    for (uint32_t rank = 0; rank < files.count; rank++)
        WS_TRY(ws_chakra_read_rank(loader, files.items[rank].path, from, job, rank, &graphs[rank],
                                   err));
    return WS_OK;
}
