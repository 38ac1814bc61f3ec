/* Prints sections of items with named facts, either for people or as one JSON object of arrays of objects. */
#ifndef ORRERY_LISTING_H
#define ORRERY_LISTING_H

#include <stdbool.h>
#include <stddef.h>

void listing_begin(bool json);
void listing_end(void);

/* In text, a tabular section has one line for each item. */
void listing_section(const char *key, bool tabular);
void listing_item(const char *name);

/* Keys are in snake case. In text, a key loses its underscores, and a size is rounded to a unit. */
void listing_text(const char *key, const char *text);
void listing_number(const char *key, double number);
void listing_bytes(const char *key, size_t bytes);
void listing_flag(const char *key, bool flag);

#endif
