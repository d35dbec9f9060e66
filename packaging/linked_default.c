/* Linked into programs by -lafcpu and its siblings. */
#include <anyfire.h>

/* The earliest priority open to programs, so that their global arrays see the choice too. */
__attribute__((constructor(101))) static void setDefault(void) {
    anyfire_set_linked_default(BACKEND);
}
