/* CRC-32C, most significant bit first, four bits at a time. */
#include <string.h>

#include <starpu_hash.h>

/* The Castagnoli polynomial, 0x1edc6f41, times each polynomial of degree below four. */
static const uint32_t multiples[16] = {0x00000000, 0x1edc6f41, 0x3db8de82, 0x2364b1c3, 0x7b71bd04, 0x65add245,
				       0x46c96386, 0x58150cc7, 0xf6e37a08, 0xe83f1549, 0xcb5ba48a, 0xd587cbcb,
				       0x8d92c70c, 0x934ea84d, 0xb02a198e, 0xaef676cf};

uint32_t starpu_hash_crc32c_be_n(const void *input, size_t size, uint32_t crc)
{
	const uint8_t *bytes = input;
	for (size_t i = 0; i < size; i++) {
		crc ^= (uint32_t)bytes[i] << 24;
		crc = crc << 4 ^ multiples[crc >> 28];
		crc = crc << 4 ^ multiples[crc >> 28];
	}
	return crc;
}

uint32_t starpu_hash_crc32c_be(uint32_t input, uint32_t crc)
{
	return starpu_hash_crc32c_be_n(&input, sizeof input, crc);
}

uint32_t starpu_hash_crc32c_be_ptr(void *input, uint32_t crc)
{
	uintptr_t address = (uintptr_t)input;
	return starpu_hash_crc32c_be_n(&address, sizeof address, crc);
}

uint32_t starpu_hash_crc32c_string(const char *string, uint32_t crc)
{
	return starpu_hash_crc32c_be_n(string, strlen(string), crc);
}
