#include "base/sink.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BUFFER_SIZE = 64 << 10, STALLED_PIPE_MS = 10000, MOST_DIGITS = 48 };

static int write_all(int descriptor, const char *bytes, size_t length)
{
    while (length > 0) {
        ssize_t written = write(descriptor, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            /* Launchers leave the standard streams non-blocking. */
            if (poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, STALLED_PIPE_MS) == 0)
                return EAGAIN;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

/* Our output must not end the program by SIGPIPE or SIGXFSZ. */
static int write_without_signals(int descriptor, const char *bytes, size_t length)
{
    sigset_t raised, previous;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &previous);
    int error = write_all(descriptor, bytes, length);
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&raised, NULL, &(struct timespec){0, 0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}

static void flush(profr_sink *sink)
{
    if (sink->descriptor < 0 || sink->length == 0)
        return;
    if (!sink->error)
        sink->error = write_without_signals(sink->descriptor, sink->bytes, sink->length);
    sink->length = 0;
}

bool profr_sink_make_room(profr_sink *sink, size_t length)
{
    flush(sink);
    if (sink->error)
        return false;
    size_t capacity = sink->capacity ? sink->capacity : BUFFER_SIZE;
    while (capacity - sink->length <= length)
        capacity *= 2;
    if (capacity == sink->capacity)
        return true;
    char *bytes = sink->bytes ? mremap(sink->bytes, sink->capacity, capacity, MREMAP_MAYMOVE)
                              : mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) {
        sink->error = ENOMEM;
        return false;
    }
    sink->bytes = bytes;
    sink->capacity = capacity;
    return true;
}

void profr_sink_repeat(profr_sink *sink, char character, size_t count)
{
    while (count-- > 0)
        profr_sink_char(sink, character);
}

void profr_sink_padded(profr_sink *sink, profr_u128 value, int digits)
{
    if (sink->capacity - sink->length <= MOST_DIGITS && !profr_sink_make_room(sink, MOST_DIGITS))
        return;
    /* Twice the room, so that a copy of fixed size can start at any digit. */
    char buffer[2 * MOST_DIGITS];
    char *const end = buffer + MOST_DIGITS;
    char *first = end;
    memset(buffer, '0', sizeof buffer);
    for (; value > UINT64_MAX; value /= 10)
        *--first = (char)('0' + (int)(value % 10));
    /* Four digits a step, which shortens the chain of divisions that wait for each other. */
    uint64_t rest = (uint64_t)value;
    for (; rest >= 10000; rest /= 10000) {
        unsigned four = (unsigned)(rest % 10000);
        first -= 4;
        first[0] = (char)('0' + four / 1000);
        first[1] = (char)('0' + four / 100 % 10);
        first[2] = (char)('0' + four / 10 % 10);
        first[3] = (char)('0' + four % 10);
    }
    for (; rest; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (end - first < digits)
        first = end - digits;
    memcpy(sink->bytes + sink->length, first, MOST_DIGITS);
    sink->length += (size_t)(end - first);
}

void profr_sink_fixed(profr_sink *sink, double value, int decimals)
{
    uint64_t scale = 1;
    for (int i = 0; i < decimals; i++)
        scale *= 10;
    double magnitude = value < 0 ? -value : value;
    bool has_fraction = magnitude < 0x1p53;
    profr_u128 whole = has_fraction ? (uint64_t)magnitude : (profr_u128)magnitude;
    uint64_t fraction =
        has_fraction ? (uint64_t)((magnitude - (double)(uint64_t)whole) * (double)scale + 0.5) : 0;
    if (fraction >= scale) {
        whole++;
        fraction = 0;
    }
    if (value < 0 && (whole || fraction))
        profr_sink_char(sink, '-');
    profr_sink_integer(sink, whole);
    if (decimals > 0) {
        profr_sink_char(sink, '.');
        profr_sink_padded(sink, fraction, decimals);
    }
}

void profr_sink_format(profr_sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0 || ((size_t)length >= sink->capacity - sink->length &&
                        !profr_sink_make_room(sink, (size_t)length)))
        return;
    va_start(arguments, format);
    vsnprintf(sink->bytes + sink->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    sink->length += (size_t)length;
}

const char *profr_sink_string(profr_sink *sink)
{
    if (sink->error || !sink->bytes)
        return "";
    sink->bytes[sink->length] = '\0';
    return sink->bytes;
}

int profr_sink_close(profr_sink *sink)
{
    flush(sink);
    if (sink->bytes)
        munmap(sink->bytes, sink->capacity);
    *sink = (profr_sink){.descriptor = sink->descriptor, .error = sink->error};
    return sink->error;
}
