/* A program that embeds the library may have called setlocale, but our files and reports always
 * have a decimal point. Each public function that reads or writes them runs between these two
 * calls, which affect the calling thread only. */
#ifndef WS_BASE_C_LOCALE_H
#define WS_BASE_C_LOCALE_H

#include <locale.h>

/* Returns what to give to ws_c_locale_leave. */
static inline locale_t ws_c_locale_enter(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void ws_c_locale_leave(locale_t before)
{
    locale_t ours = uselocale(before);

    if (ours != before)
        freelocale(ours);
}

#endif
