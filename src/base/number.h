/* Minima and maxima that compile to one instruction; fmin and fmax are calls, for the sake of NaN. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

static inline double lesser(double a, double b)
{
	return a < b ? a : b;
}

static inline double greater(double a, double b)
{
	return a > b ? a : b;
}

#endif
