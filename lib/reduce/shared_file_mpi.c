/* One file from all ranks, by MPI-IO. */
#include "reduce/transport_mpi.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool succeeded(int code, profr_error *error)
{
    if (code == MPI_SUCCESS)
        return true;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    PMPI_Error_string(code, text, &length);
    return profr_fail(error, "%s", text);
}

/* Files report to this handler as they open, and the program may have made it fatal. */
static int open_for_writing(profr_transport *transport, const char *path, MPI_File *file)
{
    MPI_Errhandler programs;
    PMPI_File_get_errhandler(MPI_FILE_NULL, &programs);
    PMPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    int code = PMPI_File_open(transport->comm, path, MPI_MODE_WRONLY | MPI_MODE_CREATE,
                              MPI_INFO_NULL, file);
    PMPI_File_set_errhandler(MPI_FILE_NULL, programs);
    PMPI_Errhandler_free(&programs);
    return code;
}

/* Each rank must see the file that rank 0 made, or they have no directory in common. */
static bool create_for_all(profr_transport *transport, const char *path, profr_error *error)
{
    FILE *created = transport->rank == 0 ? fopen(path, "we") : NULL;
    bool made = transport->rank != 0 || (created && fclose(created) == 0) ||
                profr_fail(error, "%s", strerror(errno));
    return profr_transport_all(transport, made) &&
           (profr_transport_all(transport, access(path, W_OK) == 0) ||
            profr_fail(error, "not every rank can write to it"));
}

static bool write_parts(profr_transport *transport, const char *path, const profr_sink *part,
                        profr_error *error)
{
    uint64_t length = part->length, end = 0;
    bool ready =
        succeeded(PMPI_Scan(&length, &end, 1, MPI_UINT64_T, MPI_SUM, transport->comm), error);
    if (!profr_transport_all(transport, ready && !part->error && length <= INT_MAX))
        return false;
    MPI_File file;
    if (!profr_transport_all(transport, succeeded(open_for_writing(transport, path, &file), error)))
        return false;
    MPI_Status status;
    int written = 0;
    bool whole = succeeded(PMPI_File_write_at_all(file, (MPI_Offset)(end - length), part->bytes,
                                                  (int)length, MPI_BYTE, &status),
                           error) &&
                 PMPI_Get_count(&status, MPI_BYTE, &written) == MPI_SUCCESS &&
                 (uint64_t)written == length;
    whole &= succeeded(PMPI_File_close(&file), error);
    return profr_transport_all(transport, whole);
}

/* MPI takes what comes before a colon for the name of a file system, so such a path goes by way of
 * its directory's descriptor. Returns that, or -1 if the path is as it was. */
static int hide_colons(char *path, size_t size)
{
    char *slash = strrchr(path, '/'), name[NAME_MAX + 1];
    if (!slash || !strchr(path, ':'))
        return -1;
    snprintf(name, sizeof name, "%s", slash + 1);
    *slash = '\0';
    int directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    *slash = '/';
    if (directory >= 0)
        snprintf(path, size, "/proc/self/fd/%d/%s", directory, name);
    return directory;
}

bool profr_transport_write_file(profr_transport *transport, const char *path,
                                const profr_sink *part, profr_error *error)
{
    char temporary[PATH_MAX + sizeof ".tmp"];
    snprintf(temporary, sizeof temporary, "%s.tmp", path);
    int directory = hide_colons(temporary, sizeof temporary);
    profr_fail(error, "a rank could not write its part");
    bool written = create_for_all(transport, temporary, error) &&
                   write_parts(transport, temporary, part, error);
    if (transport->rank == 0) {
        written =
            written && (rename(temporary, path) == 0 || profr_fail(error, "%s", strerror(errno)));
        unlink(temporary);
    }
    if (directory >= 0)
        close(directory);
    return profr_transport_all(transport, written);
}
