#include "algorithms/registry.h"

#define ADDRESS(entry) &ho_##entry,
static const ho_algorithm *const ALGORITHMS[] = {HO_ALGORITHMS(ADDRESS)};

const ho_algorithm_info *ho_algorithm_at(size_t index)
{
    return index < HO_COUNT(ALGORITHMS) ? &ALGORITHMS[index]->info : NULL;
}

static int lower_case(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

static bool same_name(const char *a, const char *b)
{
    while (*a && lower_case(*a) == lower_case(*b)) a++, b++;
    return *a == *b;
}

const ho_algorithm *ho_find_algorithm(const char *name)
{
    for (size_t i = 0; i < HO_COUNT(ALGORITHMS); i++)
        if (same_name(name, ALGORITHMS[i]->info.name)) return ALGORITHMS[i];
    return NULL;
}

static bool apply(const ho_algorithm_info *info, ho_setting setting, double *options)
{
    for (size_t i = 0; i < info->n_options; i++) {
        const ho_option *option = &info->options[i];
        if (strcmp(option->name, setting.name) != 0) continue;
        options[i] = setting.value;
        return setting.value >= option->low && setting.value <= option->high &&
               (!option->integer || setting.value == floor(setting.value));
    }
    return false;
}

bool ho_fill_options(const ho_algorithm *algorithm, const ho_setting *settings, size_t n_settings,
                     double *options)
{
    const ho_algorithm_info *info = &algorithm->info;
    for (size_t i = 0; i < info->n_options; i++) options[i] = info->options[i].fallback;
    for (size_t i = 0; i < n_settings; i++)
        if (!apply(info, settings[i], options)) return false;
    return true;
}
