/* Sets of worker numbers. */
#include <stdlib.h>

#include <starpu_bitmap.h>

#include "base/error.h"

enum { WORD_BITS = 64, WORDS = sizeof(struct starpu_bitmap) / sizeof(uint64_t) };

static int word_of(int member)
{
	if (member < 0 || member >= STARPU_NMAXWORKERS)
		fatal("starpu_bitmap: %d is not from 0 to %d", member, STARPU_NMAXWORKERS - 1);
	return member / WORD_BITS;
}

static uint64_t bit_of(int member)
{
	return (uint64_t)1 << (unsigned)member % WORD_BITS;
}

struct starpu_bitmap *starpu_bitmap_create(void)
{
	return calloc(1, sizeof(struct starpu_bitmap));
}

void starpu_bitmap_destroy(struct starpu_bitmap *set)
{
	free(set);
}

void starpu_bitmap_init(struct starpu_bitmap *set)
{
	*set = (struct starpu_bitmap){0};
}

void starpu_bitmap_unset_all(struct starpu_bitmap *set)
{
	starpu_bitmap_init(set);
}

void starpu_bitmap_set(struct starpu_bitmap *set, int member)
{
	set->words[word_of(member)] |= bit_of(member);
}

void starpu_bitmap_unset(struct starpu_bitmap *set, int member)
{
	set->words[word_of(member)] &= ~bit_of(member);
}

int starpu_bitmap_get(const struct starpu_bitmap *set, int member)
{
	return (set->words[word_of(member)] & bit_of(member)) != 0;
}

int starpu_bitmap_and_get(const struct starpu_bitmap *a, const struct starpu_bitmap *b, int member)
{
	return starpu_bitmap_get(a, member) && starpu_bitmap_get(b, member);
}

void starpu_bitmap_unset_and(struct starpu_bitmap *set, const struct starpu_bitmap *a,
			     const struct starpu_bitmap *b)
{
	for (int i = 0; i < WORDS; i++)
		set->words[i] = a->words[i] & b->words[i];
}

void starpu_bitmap_or(struct starpu_bitmap *set, const struct starpu_bitmap *other)
{
	for (int i = 0; i < WORDS; i++)
		set->words[i] |= other->words[i];
}

int starpu_bitmap_cardinal(const struct starpu_bitmap *set)
{
	int count = 0;
	for (int i = 0; i < WORDS; i++)
		count += __builtin_popcountll(set->words[i]);
	return count;
}

int starpu_bitmap_next(const struct starpu_bitmap *set, int member)
{
	int from = member < 0 ? 0 : member + 1;
	uint64_t wanted = ~(bit_of(from) - 1);
	for (int i = from / WORD_BITS; i < WORDS; i++) {
		if (set->words[i] & wanted)
			return i * WORD_BITS + __builtin_ctzll(set->words[i] & wanted);
		wanted = UINT64_MAX;
	}
	return -1;
}

int starpu_bitmap_first(const struct starpu_bitmap *set)
{
	return starpu_bitmap_next(set, -1);
}

int starpu_bitmap_last(const struct starpu_bitmap *set)
{
	for (int i = WORDS - 1; i >= 0; i--)
		if (set->words[i])
			return (i + 1) * WORD_BITS - 1 - __builtin_clzll(set->words[i]);
	return -1;
}

int starpu_bitmap_has_next(const struct starpu_bitmap *set, int member)
{
	return starpu_bitmap_next(set, member) >= 0;
}
