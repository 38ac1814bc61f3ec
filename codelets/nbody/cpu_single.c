/* The integrators on the CPU, in single precision. */
typedef float real;
typedef float precise;

#include "codelets/nbody/cpu_motion.h"

const struct nbody_cpu_motion nbody_single_motion = {sizeof(struct body), move, tick, capture, pack, unpack};
