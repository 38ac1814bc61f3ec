/* CRC-32C hashes, for the footprints of data and tasks. Each call extends `crc`; start from 0. */
#ifndef ORRERY_STARPU_HASH_H
#define ORRERY_STARPU_HASH_H

#include <stddef.h>
#include <stdint.h>

#include <starpu_config.h>

ORRERY_BEGIN_DECLS

/* Hashes `size` bytes. */
uint32_t starpu_hash_crc32c_be_n(const void *input, size_t size, uint32_t crc);
/* Hashes an integer. */
uint32_t starpu_hash_crc32c_be(uint32_t input, uint32_t crc);
/* Hashes an address, not what it points to. */
uint32_t starpu_hash_crc32c_be_ptr(void *input, uint32_t crc);
/* Hashes a string, without its terminator. */
uint32_t starpu_hash_crc32c_string(const char *string, uint32_t crc);

ORRERY_END_DECLS

#endif
