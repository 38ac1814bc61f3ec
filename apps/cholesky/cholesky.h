/* The method of orrery-cholesky. */
#ifndef APP_CHOLESKY_H
#define APP_CHOLESKY_H

#include "apps/dense/problem.h"

extern const struct dense_method cholesky_method;

#endif
