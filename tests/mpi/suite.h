/* Tests that every rank runs in step, in one process each. */
#ifndef TESTS_MPI_SUITE_H
#define TESTS_MPI_SUITE_H

#include "tests/support/process.h"
#include <check.h>
#include <starpu_mpi.h>

#define WORLD MPI_COMM_WORLD

/* This rank, how many there are, and its neighbours in a ring. */
extern int me, ranks, next, previous;

/* The list ends with null. */
void add_case(Suite *suite, const char *name, const TTest *const *tests);
void add_explicit_tests(Suite *suite);
void add_random_tests(Suite *suite);
void add_task_tests(Suite *suite);
void add_type_tests(Suite *suite);
void add_window_tests(Suite *suite);

/* A value is a number spread over the words of a matrix: word i holds it times 2i + 1. So any lost or
 * misplaced word shows, and adding two matrices adds their numbers. */
struct value {
	starpu_data_handle_t handle;
	uint64_t *words; /* null if it has no home here */
	uint32_t rows, columns, stride;
};

/* Rows for a value that travels inside a batch, and for one that travels alone. */
enum { SMALL = 3, LARGE = 3000 };

/* It has two columns, with a gap between them if `gap` is not 0. */
struct value value_create(uint32_t rows, uint32_t gap, uint64_t number);
struct value value_without_home(uint32_t rows);
/* It has its home at its owner. */
struct value value_spread(uint32_t rows, uint64_t number, int64_t tag, int owner);
uint64_t value_acquire(struct value value);
void value_destroy(struct value value);

/* Any number of values, in any modes, and a salt. It gives each value that it writes `stir` of the old one
 * and of the sum of the salt and those it only reads. To a commuting or reducing one it adds that sum. */
extern struct starpu_codelet stir_codelet;
uint64_t stir(enum starpu_data_access_mode mode, uint64_t old, uint64_t sum);
void value_set_reduction(struct value value);

#endif
