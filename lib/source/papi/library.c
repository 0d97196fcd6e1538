#include "source/papi/library.h"

#include <link.h>
#include <papi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static profr_papi_life latest_life;
static bool program_came_first, registered_by_us;

/* PAPI gives no notice of a shutdown, and hands out the same handles again afterwards. But it
 * clears its static hardware description then, so a spare word there tells one life from the
 * next. */
static volatile int *_Atomic life_mark;

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

bool profr_papi_is_alive(profr_papi_life life)
{
    return life && *life_mark == life;
}

static int start_life(void)
{
    const int version = (int)PAPI_VER_CURRENT;
    bool running = PAPI_is_initialized() != PAPI_NOT_INITED;
    program_came_first |= running;
    int status = running ? version : PAPI_library_init(version);
    if (status != version)
        return status < 0 ? status : PAPI_EINVAL;
    /* Without this PAPI takes no locks. It keeps the program's function if there is one. */
    status = PAPI_thread_init(thread_id);
    if (status != PAPI_OK)
        return status;
    PAPI_hw_info_t *hardware = (PAPI_hw_info_t *)PAPI_get_hardware_info();
    if (!hardware)
        return PAPI_ESYS;
    life_mark = &hardware->reserved[sizeof hardware->reserved / sizeof(int) - 1];
    *life_mark = ++latest_life;
    return PAPI_OK;
}

profr_papi_life profr_papi_begin(profr_error *why)
{
    pthread_mutex_lock(&lock);
    int status = profr_papi_is_alive(latest_life) ? PAPI_OK : start_life();
    profr_papi_life life = status == PAPI_OK ? latest_life : 0;
    pthread_mutex_unlock(&lock);
    if (!life)
        profr_fail(why,
                   "PAPI did not start (error %d); check that the PAPI which is loaded is version "
                   "%d.%d, as in this build",
                   status, PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION));
    return life;
}

static bool needs_papi(const ElfW(Dyn) * dynamic, ElfW(Addr) base)
{
    ElfW(Addr) strings = 0;
    for (const ElfW(Dyn) *entry = dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
    if (strings < base) /* the loader leaves a read-only dynamic section unrelocated */
        strings += base;
    for (const ElfW(Dyn) *entry = dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strstr((char *)(strings + entry->d_un.d_val), "libpapi."))
            return true;
    return false;
}

static int count_user(struct dl_phdr_info *object, size_t size, void *users)
{
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        ElfW(Addr) address = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            *(int *)users += needs_papi((const ElfW(Dyn) *)address, object->dlpi_addr);
    }
    return 0;
}

bool profr_papi_is_shared(void)
{
    int users = 0;
    dl_iterate_phdr(count_user, &users);
    return program_came_first || users > 1;
}

/* How many of PAPI's threads have the caller's id, which ones that have ended may share; negative
 * if that cannot be told. */
static int count_namesakes(void)
{
    enum { ROOM_FOR_NEWCOMERS = 256 };
    int count = 0, namesakes = -1;
    PAPI_list_threads(NULL, &count);
    count += ROOM_FOR_NEWCOMERS;
    PAPI_thread_id_t *ids = calloc((size_t)count, sizeof *ids), own = PAPI_thread_id();
    if (ids && PAPI_list_threads(ids, &count) == PAPI_OK)
        for (namesakes = 0; count > 0; count--)
            namesakes += ids[count - 1] == own;
    free(ids);
    return namesakes;
}

int profr_papi_enter(profr_papi_life life)
{
    pthread_mutex_lock(&lock);
    int status = PAPI_ENOINIT;
    if (profr_papi_is_alive(life)) {
        int before = count_namesakes();
        status = PAPI_register_thread();
        registered_by_us = before >= 0 && count_namesakes() > before;
    }
    if (status != PAPI_OK)
        pthread_mutex_unlock(&lock);
    return status;
}

void profr_papi_leave(void)
{
    /* A thread that stayed registered would leak, and would point to freed memory if another one
     * shut PAPI down. */
    if (registered_by_us)
        PAPI_unregister_thread();
    pthread_mutex_unlock(&lock);
}
