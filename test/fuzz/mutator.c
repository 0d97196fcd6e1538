/* Most changes to bytes break the JSON, and so never reach the readers. Three mutations in four
 * change one value instead, and leave the syntax whole. */
#include "base/array.h"

#include <cjson/cJSON.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

/* Walks down at random, and stops early now and then. NULL if `parent` is empty. */
static cJSON *pick(cJSON **parent, unsigned *seed)
{
    for (;;) {
        int count = cJSON_GetArraySize(*parent);
        cJSON *item = count ? cJSON_GetArrayItem(*parent, rand_r(seed) % count) : NULL;
        /* The regions are under the last keys. */
        if (item && !item->child && rand_r(seed) % 2)
            item = (*parent)->child->prev;
        if (!item || !item->child || rand_r(seed) % 8 == 0)
            return item;
        *parent = item;
    }
}

static cJSON *replacement(cJSON *document, const cJSON *item, unsigned *seed)
{
    static const double numbers[] = {0,      1,      2,      3,      1000, 1e9,
                                     0x1p32, 0x1p53, 0x1p63, 0x1p64, -1,   0.5};
    if (cJSON_IsNumber(item) && rand_r(seed) % 8)
        return cJSON_CreateNumber(numbers[(size_t)rand_r(seed) % PROFR_LENGTH(numbers)]);
    if (cJSON_IsString(item) && rand_r(seed) % 2) {
        char text[256];
        snprintf(text, sizeof text, "%s", item->valuestring);
        text[LLVMFuzzerMutate((uint8_t *)text, strlen(text), sizeof text - 1)] = '\0';
        return cJSON_CreateString(text);
    }
    return rand_r(seed) % 4 ? cJSON_Duplicate(pick(&document, seed), true) : cJSON_CreateNull();
}

static void change(cJSON *document, unsigned *seed)
{
    cJSON *parent = document, *item = pick(&parent, seed);
    if (!item)
        return;
    int choice = rand_r(seed) % 8;
    if (choice == 0)
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, item));
    else if (choice == 1)
        cJSON_AddItemToArray(parent, cJSON_Duplicate(item, true));
    else if (cJSON_IsArray(parent))
        cJSON_ReplaceItemViaPointer(parent, item, replacement(document, item, seed));
    else
        cJSON_ReplaceItemInObjectCaseSensitive(parent, item->string,
                                               replacement(document, item, seed));
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    char *const text = (char *)bytes;
    const char *end = NULL;
    char *start = size ? memrchr(text, '\n', (size_t)rand_r(&seed) % size) : NULL;
    start = start ? start + 1 : text;
    cJSON *document =
        rand_r(&seed) % 4
            ? cJSON_ParseWithLengthOpts(start, size - (size_t)(start - text), &end, false)
            : NULL;
    if (!document)
        return LLVMFuzzerMutate(bytes, size, capacity);
    change(document, &seed);
    char *changed = cJSON_PrintUnformatted(document);
    size_t before = (size_t)(start - text), after = size - (size_t)(end - text);
    size_t length = strlen(changed);
    if (before + length + after <= capacity) {
        memmove(start + length, end, after);
        for (size_t i = 0; i < length; i++)
            start[i] = changed[i];
        size = before + length + after;
    }
    free(changed);
    cJSON_Delete(document);
    return size;
}
