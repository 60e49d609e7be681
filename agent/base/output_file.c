#include "agent/base/output_file.h"

#include "agent/base/alloc.h"
#include "agent/base/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static char *folder_of(const char *path)
{
    const char *name = basename(path);
    return name == path ? must_strdup("./") : must_strndup(path, name - path);
}

static char *hidden_path_beside(const char *path)
{
    AUTO_FREE char *folder = folder_of(path);
    return must_format("%s.cjvm-%08" PRIx32 "%08" PRIx32, folder, arc4random(), arc4random());
}

static bool fail_exists(const char *path, struct error *err)
{
    return error_set(err, "%s already exists; name another file, or add --force to replace it", path);
}

bool output_file_open(struct output_file *file, const char *path, bool replace, struct error *err)
{
    *file = (struct output_file){ .path = path, .replace = replace };
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return error_from_errno(err, "cannot create %s", path);
    if (!*basename(path) || (exists && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)))
        return error_set(err, "cannot write to '%s': it does not name a regular file", path);
    if (exists && !replace)
        return fail_exists(path, err);

    AUTO_FREE char *folder = folder_of(path);
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0 && errno == EOPNOTSUPP) {
        file->hidden_path = hidden_path_beside(path);
        fd = open(file->hidden_path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    }
    if (fd >= 0 && (file->stream = fdopen(fd, "w+")))
        return true;
    error_from_errno(err, "cannot create %s", path);
    file_close_indirect(&fd);
    output_file_discard(file);
    return false;
}

static bool link_to(const struct output_file *file, const char *path)
{
    return linkat(AT_FDCWD, file_descriptor_path(fileno(file->stream)).text, AT_FDCWD, path,
                  AT_SYMLINK_FOLLOW) == 0;
}

/* Linking never replaces a file; renaming does so atomically, but needs a name to start from. */
static bool publish(struct output_file *file)
{
    if (!file->replace)
        return link_to(file, file->path);
    if (!file->hidden_path && !link_to(file, file->hidden_path = hidden_path_beside(file->path)))
        return false;
    return rename(file->hidden_path, file->path) == 0;
}

bool output_file_commit(struct output_file *file, struct error *err)
{
    bool done = fflush(file->stream) == 0 && !ferror(file->stream) && publish(file);
    if (!done && errno == EEXIST)
        fail_exists(file->path, err);
    else if (!done)
        error_from_errno(err, "cannot write %s", file->path);
    output_file_discard(file);
    return done;
}

void output_file_discard(struct output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->hidden_path)
        unlink(file->hidden_path);
    free(file->hidden_path);
    *file = (struct output_file){ 0 };
}
