#include "source/papi/users.h"

#include <link.h>
#include <string.h>

static void examine(const ElfW(Dyn) * dynamic, ElfW(Addr) base, profr_papi_users *users)
{
    /* The end of the name that C and Fortran share. */
    static const char high_level_call[] = "_hl_region_begin";
    ElfW(Addr) address = 0;
    size_t size = 0;
    for (const ElfW(Dyn) *entry = dynamic; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            address = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    /* The loader leaves a read-only dynamic section unrelocated. */
    const char *names = (const char *)(address < base ? address + base : address);
    for (const ElfW(Dyn) *entry = dynamic; names && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED && strstr(names + entry->d_un.d_val, "libpapi.")) {
            users->count++;
            users->high_level |=
                memmem(names, size, high_level_call, strlen(high_level_call)) != NULL;
        }
    }
}

static int visit(struct dl_phdr_info *object, size_t size, void *users)
{
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            examine((const ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr),
                    object->dlpi_addr, users);
    return 0;
}

profr_papi_users profr_papi_find_users(void)
{
    profr_papi_users users = {0};
    dl_iterate_phdr(visit, &users);
    return users;
}
