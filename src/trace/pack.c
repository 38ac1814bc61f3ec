/* Packs events to a third of their size, because writing a byte to a file costs more than dropping it.
 *
 * An event is four 64-bit words. Each is XORed with the same word of the chunk's last event of that kind, and
 * only its significant bytes are kept. Three bytes come first: the kind, and the four lengths. */
#include "trace/format.h"

#include <endian.h>
#include <string.h>

enum { WORDS = 4, PREFIX = 3, HISTORIES = 16 };

size_t trace_pack(const struct trace_event *events, uint32_t count, unsigned char *out)
{
	uint64_t history[HISTORIES][WORDS] = {0};
	unsigned char *next = out;
	for (uint32_t i = 0; i < count; i++) {
		unsigned kind = events[i].kind % HISTORIES;
		uint64_t words[WORDS];
		memcpy(words, &events[i], sizeof words);
		unsigned char *prefix = next;
		unsigned lengths = 0;
		next += PREFIX;
#pragma GCC unroll 4
		for (unsigned w = 0; w < WORDS; w++) {
			uint64_t change = words[w] ^ history[kind][w];
			history[kind][w] = words[w];
			unsigned length = (unsigned)(71 - __builtin_clzll(change | 1)) / 8 - (change == 0);
			change = htole64(change);
			memcpy(next, &change, sizeof change);
			next += length;
			lengths |= length << (4 * w);
		}
		prefix[0] = (unsigned char)kind;
		prefix[1] = (unsigned char)lengths;
		prefix[2] = (unsigned char)(lengths >> 8);
	}
	return (size_t)(next - out);
}

uint32_t trace_unpack(const unsigned char *in, size_t size, struct trace_event *events, uint32_t count)
{
	uint64_t history[HISTORIES][WORDS] = {0};
	size_t at = 0;
	for (uint32_t i = 0; i < count; i++) {
		if (size - at < PREFIX)
			return i;
		uint64_t *words = history[in[at] % HISTORIES];
		unsigned lengths = in[at + 1] | (unsigned)in[at + 2] << 8;
		at += PREFIX;
		for (unsigned w = 0; w < WORDS; w++, lengths >>= 4) {
			size_t length = lengths & 15;
			if (length > sizeof *words || length > size - at)
				return i;
			for (size_t byte = 0; byte < length; byte++)
				words[w] ^= (uint64_t)in[at++] << (8 * byte);
		}
		memcpy(&events[i], words, sizeof events[i]);
	}
	return count;
}
