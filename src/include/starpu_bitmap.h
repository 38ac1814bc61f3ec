/* Sets of worker numbers, from 0 to STARPU_NMAXWORKERS - 1. They take no locks. */
#ifndef ORRERY_STARPU_BITMAP_H
#define ORRERY_STARPU_BITMAP_H

#include <stdint.h>

#include <starpu_config.h>

ORRERY_BEGIN_DECLS

/* A zeroed struct is the empty set. */
struct starpu_bitmap {
	uint64_t words[(STARPU_NMAXWORKERS + 63) / 64];
};

/* Allocates an empty set; frees one. */
struct starpu_bitmap *starpu_bitmap_create(void);
void starpu_bitmap_destroy(struct starpu_bitmap *set);

/* Both empty the set. */
void starpu_bitmap_init(struct starpu_bitmap *set);
void starpu_bitmap_unset_all(struct starpu_bitmap *set);

/* Add, remove and look for one member. */
void starpu_bitmap_set(struct starpu_bitmap *set, int member);
void starpu_bitmap_unset(struct starpu_bitmap *set, int member);
int starpu_bitmap_get(const struct starpu_bitmap *set, int member);

/* Whether `member` is in both sets. */
int starpu_bitmap_and_get(const struct starpu_bitmap *a, const struct starpu_bitmap *b, int member);
/* Makes `set` the intersection of `a` and `b`. */
void starpu_bitmap_unset_and(struct starpu_bitmap *set, const struct starpu_bitmap *a,
			     const struct starpu_bitmap *b);
/* Adds the members of `other` to `set`. */
void starpu_bitmap_or(struct starpu_bitmap *set, const struct starpu_bitmap *other);
/* The number of members. */
int starpu_bitmap_cardinal(const struct starpu_bitmap *set);

/* The least member, the greatest, and the least above `member`; -1 where there is none. */
int starpu_bitmap_first(const struct starpu_bitmap *set);
int starpu_bitmap_last(const struct starpu_bitmap *set);
int starpu_bitmap_next(const struct starpu_bitmap *set, int member);
/* Whether there is a member above `member`. */
int starpu_bitmap_has_next(const struct starpu_bitmap *set, int member);

ORRERY_END_DECLS

#endif
