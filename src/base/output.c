#include "base/output.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 1000 };

static ws_status fail_to(const char *action, const char *path, ws_error *err)
{
    return ws_fail(err, WS_EIO, (ws_loc){.file = path}, "cannot %s: %s", action, strerror(errno));
}

/* Process ids repeat across the machines that share a folder, so a name may be taken. */
static FILE *open_temporary(ws_output *output)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (snprintf(output->temporary, PATH_MAX, "%s.%ld-%d.part", output->path, (long)getpid(),
                     attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            break;
        }

        FILE *stream = fopen(output->temporary, "wxe");
        if (stream || errno != EEXIST)
            return stream;
    }
    return NULL;
}

/* Replacing the file behind /dev/stdout would lose what it held, as after `>>log`. */
static bool names_open_stream(const char *path)
{
    return strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

static bool is_in_place(const char *path, const struct stat *info)
{
    return (!S_ISREG(info->st_mode) && !S_ISDIR(info->st_mode)) || names_open_stream(path);
}

bool ws_output_is_in_place(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && is_in_place(path, &info);
}

ws_status ws_output_open(ws_output *output, const char *path, ws_error *err)
{
    struct stat info;
    bool exists = stat(path, &info) == 0;

    output->temporary[0] = '\0';
    snprintf(output->path, PATH_MAX, "%s", path);
    if (exists && (is_in_place(path, &info) || S_ISDIR(info.st_mode))) {
        output->stream = fopen(path, "ae");
        return output->stream ? WS_OK : fail_to("write", path, err);
    }
    /* Renaming would get past a file's write protection, and replace a link and not its target. */
    if (exists && (access(path, W_OK) != 0 || !realpath(path, output->path)))
        return fail_to("write", path, err);
    output->signals_before = ws_endings_hold();
    output->stream = open_temporary(output);
    if (!output->stream) {
        ws_endings_release(&output->signals_before);
        return fail_to("write", path, err);
    }
    if (exists)
        fchmod(fileno(output->stream), info.st_mode & 0777);
    return WS_OK;
}

ws_status ws_output_close(ws_output *output, ws_status status, ws_error *err)
{
    bool failed = ferror(output->stream);

    failed |= fclose(output->stream) != 0;
    output->stream = NULL;
    if (status == WS_OK &&
        (failed || (output->temporary[0] && rename(output->temporary, output->path) != 0)))
        status = fail_to("write", output->path, err);
    if (status != WS_OK && output->temporary[0])
        unlink(output->temporary);
    if (output->temporary[0])
        ws_endings_release(&output->signals_before);
    return status;
}

ws_status ws_stream_check(FILE *stream, const char *what, ws_error *err)
{
    if (stream && (fflush(stream) || ferror(stream)))
        return ws_fail(err, WS_EIO, WS_NOWHERE, "cannot write %s: %s", what, strerror(errno));
    return WS_OK;
}

ws_status ws_make_folder(const char *path, ws_error *err)
{
    char above[PATH_MAX];
    struct stat info;

    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(above, sizeof above, "%.*s", (int)(slash - path), path);
        mkdir(above, 0777); /* the last one reports any failure */
    }
    if (mkdir(path, 0777) == 0 || (stat(path, &info) == 0 && S_ISDIR(info.st_mode)))
        return WS_OK;
    return fail_to("make the folder", path, err);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

ws_status ws_make_temporary_folder(ws_arena *arena, const char **path, ws_error *err)
{
    const char *under = getenv("TMPDIR");
    char *made = ws_arena_printf(arena, "%s/weftsim-XXXXXX", under && *under ? under : "/tmp");

    *path = made;
    if (made && !mkdtemp(made))
        return fail_to("make a temporary folder", made, err);
    return made && ws_arena_defer(arena, remove_folder, made) ? WS_OK : ws_fail_memory(err);
}
