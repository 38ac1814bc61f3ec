/* The integrators on the CPU, in double precision. */
typedef double real;
typedef double precise;

#include "codelets/nbody/cpu_motion.h"

const struct nbody_cpu_motion nbody_double_motion = {sizeof(struct body), move, tick, capture, pack, unpack};
