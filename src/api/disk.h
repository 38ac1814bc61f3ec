/* The disk that the environment asks for. */
#ifndef API_DISK_H
#define API_DISK_H

/* Registers the disk of STARPU_DISK_SWAP, if any, once the runtime is open. Returns 0 or a negative errno
 * value. */
int disk_start_swap(void);

#endif
