/* The method of orrery-gemm. */
#ifndef APP_GEMM_H
#define APP_GEMM_H

#include "apps/dense/problem.h"

extern const struct dense_method gemm_method;

#endif
