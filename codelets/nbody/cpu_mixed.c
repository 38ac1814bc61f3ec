/* The integrators on the CPU, in mixed precision. */
typedef float real;
typedef double precise;

#include "codelets/nbody/cpu_motion.h"

const struct nbody_cpu_motion nbody_mixed_motion = {sizeof(struct body), move, tick, capture, pack, unpack};
