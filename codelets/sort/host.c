/* The sort on CPU workers. A core has no use for a bitonic network, so parts are sorted by radix. */
#include "codelets/sort/backend.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 32 / DIGIT_BITS, RADIX = 1 << DIGIT_BITS };

static uint32_t digit_of(uint32_t key, unsigned digit)
{
	return key >> digit * DIGIT_BITS & (RADIX - 1);
}

void sort_on_host(struct sort_run keys, struct sort_run spare, bool into_spare)
{
	uint32_t starts[DIGITS][RADIX] = {0};
	for (size_t i = 0; i < keys.count; i++)
#pragma GCC unroll 4
		for (unsigned digit = 0; digit < DIGITS; digit++)
			starts[digit][digit_of(keys.data[i], digit)]++;
	uint32_t *sides[] = {keys.data, spare.data};
	for (unsigned digit = 0; digit < DIGITS; digit++) {
		uint32_t *next = starts[digit];
		for (uint32_t value = 0, sum = 0; value < RADIX; value++) {
			sum += next[value];
			next[value] = sum - next[value];
		}
		const uint32_t *from = sides[digit % 2];
		uint32_t *to = sides[!(digit % 2)];
		for (size_t i = 0; i < keys.count; i++)
			to[next[digit_of(from[i], digit)]++] = from[i];
	}
	if (into_spare)
		memcpy(spare.data, keys.data, keys.count * sizeof *keys.data);
}

/* How many of the merge's first `place` keys are from a. */
static size_t split(struct sort_run a, struct sort_run b, size_t place)
{
	size_t low = place > b.count ? place - b.count : 0;
	for (size_t high = place < a.count ? place : a.count; low < high;) {
		size_t middle = (low + high) / 2;
		if (a.data[middle] <= b.data[place - 1 - middle])
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* It works from both ends at once: each step waits for the one before, and two such chains overlap. */
void sort_merge_on_host(const struct sort_merge *merge)
{
	size_t last = merge->first + (size_t)merge->out.count;
	size_t before = split(merge->a, merge->b, merge->first);
	size_t through = split(merge->a, merge->b, last);
	const uint32_t *a = merge->a.data + before;
	const uint32_t *b = merge->b.data + (merge->first - before);
	const uint32_t *a_end = merge->a.data + through;
	const uint32_t *b_end = merge->b.data + (last - through);
	uint32_t *out = merge->out.data;
	uint32_t *out_end = out + merge->out.count;
	/* A tie goes to a at the front and to b at the back, so the two ends never take the same key. */
	while (a < a_end && b < b_end) {
		bool front_from_a = *a <= *b;
		bool back_from_a = a_end[-1] > b_end[-1];
		*out++ = front_from_a ? *a : *b;
		*--out_end = back_from_a ? a_end[-1] : b_end[-1];
		a += front_from_a;
		b += !front_from_a;
		a_end -= back_from_a;
		b_end -= !back_from_a;
	}
	memcpy(out, a < a_end ? a : b, (size_t)(out_end - out) * sizeof *out);
}
