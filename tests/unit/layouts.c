/* Properties of the strided layout and the stock filters, on random shapes. No runtime is started: an element
 * is known by its address, which is all that a filter or a copy plan computes. */
#include <check.h>
#include <starpu.h>

#include "apps/common/random.h"
#include "base/list.h"
#include "data/layout.h"
#include "tests/support/runner.h"

enum { TRIALS = 400, BASE = 0x10000 };

union dense {
	struct starpu_variable_interface variable;
	struct starpu_vector_interface vector;
	struct starpu_matrix_interface matrix;
	struct starpu_block_interface block;
	struct starpu_tensor_interface tensor;
	struct starpu_ndim_interface ndim;
};

static const enum starpu_data_interface_id type_of_rank[] = {
	STARPU_VARIABLE_INTERFACE_ID, STARPU_VECTOR_INTERFACE_ID, STARPU_MATRIX_INTERFACE_ID,
	STARPU_BLOCK_INTERFACE_ID,    STARPU_TENSOR_INTERFACE_ID, STARPU_NDIM_INTERFACE_ID};

static struct app_random generator = {.seed = 1};

static uint32_t below(uint32_t bound)
{
	return (uint32_t)((app_random_bits(&generator) >> 32) * bound >> 32);
}

/* Gives a shape new strides, about half of which leave a gap. */
static void pad(struct layout *layout)
{
	for (unsigned d = 0; d < layout->rank; d++)
		layout->stride[d] =
			d ? layout->stride[d - 1] * layout->length[d - 1] + below(2) * below(4) : 1;
}

static struct layout random_layout(unsigned rank)
{
	struct layout layout = {.origin = {BASE + 64, BASE, 64}, .elemsize = 1 + below(12), .rank = rank};
	for (unsigned d = 0; d < rank; d++)
		layout.length[d] = 1 + below(6);
	pad(&layout);
	return layout;
}

static size_t element_count(const struct layout *layout)
{
	return layout->elemsize ? layout_size(layout) / layout->elemsize : 0;
}

static uint32_t coordinate(const struct layout *layout, size_t element, unsigned dimension)
{
	for (unsigned d = 0; d < dimension; d++)
		element /= layout->length[d];
	return layout->length[dimension] ? (uint32_t)(element % layout->length[dimension]) : 0;
}

static size_t offset_of(const struct layout *layout, size_t element)
{
	size_t index = 0;
	for (unsigned d = 0; d < layout->rank; d++)
		index += (size_t)coordinate(layout, element, d) * layout->stride[d];
	return layout->origin.offset + index * layout->elemsize;
}

static void release(union dense *replica)
{
	if (replica->ndim.id == STARPU_NDIM_INTERFACE_ID) {
		free(replica->ndim.nn);
		free(replica->ndim.ldn);
	}
}

static struct layout apply(struct starpu_data_filter *filter, const struct layout *whole,
			   enum starpu_data_interface_id type, unsigned id)
{
	union dense parent = {.ndim = {0}};
	union dense child = {.ndim = {0}};
	layout_write(whole, type, &parent);
	filter->filter_func(&parent, &child, filter, id, filter->nchildren);
	struct layout part;
	layout_read(&part, &child);
	release(&parent);
	release(&child);
	return part;
}

/* Checks that `part` is, in order, the elements of `whole` from `first` up to `end` along a dimension. */
static void assert_is_range(const struct layout *part, const struct layout *whole, unsigned dimension,
			    size_t first, size_t end)
{
	size_t matched = 0;
	bool same = part->origin.ptr == BASE + part->origin.offset && part->elemsize == whole->elemsize;
	for (size_t element = 0; same && element < element_count(whole); element++) {
		uint32_t at = coordinate(whole, element, dimension);
		if (at >= first && at < end)
			same = matched < element_count(part) &&
			       offset_of(part, matched++) == offset_of(whole, element);
	}
	ck_assert(same);
	ck_assert_uint_eq(matched, element_count(part));
}

START_TEST(public_fields_spell_the_layout)
{
	struct layout layout = {.origin = {3, 2, 1},
				.elemsize = 8,
				.capacity = 99,
				.length = {4, 5, 6, 7},
				.stride = {1, 10, 100, 1000}};
	union dense d;
	layout.rank = 1;
	layout_write(&layout, STARPU_VECTOR_INTERFACE_ID, &d);
	ck_assert(d.vector.ptr == 3 && d.vector.dev_handle == 2 && d.vector.offset == 1);
	ck_assert(d.vector.nx == 4 && d.vector.elemsize == 8 && d.vector.allocsize == 99);
	layout.rank = 2;
	layout_write(&layout, STARPU_MATRIX_INTERFACE_ID, &d);
	ck_assert(d.matrix.nx == 4 && d.matrix.ny == 5 && d.matrix.ld == 10 && d.matrix.allocsize == 99);
	layout.rank = 3;
	layout_write(&layout, STARPU_BLOCK_INTERFACE_ID, &d);
	ck_assert(d.block.nz == 6 && d.block.ldy == 10 && d.block.ldz == 100 && d.block.elemsize == 8);
	layout.rank = 4;
	layout_write(&layout, STARPU_TENSOR_INTERFACE_ID, &d);
	ck_assert(d.tensor.nt == 7 && d.tensor.ldy == 10 && d.tensor.ldt == 1000 && d.tensor.elemsize == 8);
}
END_TEST

START_TEST(runs_pair_each_element_with_its_counterpart)
{
	for (int trial = 0; trial < TRIALS; trial++) {
		struct layout from = random_layout(below(6));
		struct layout to = from;
		pad(&to);
		struct runs runs;
		layout_runs(&runs, &from, &to);
		bool same = true;
		for (size_t element = 0; element < element_count(&from); element++) {
			size_t rest = element * from.elemsize / runs.run;
			size_t source = from.origin.offset + element * from.elemsize % runs.run;
			size_t destination = source;
			for (const struct run_loop *loop = runs.loop; loop < runs.loop + runs.rank; loop++) {
				source += rest % loop->count * loop->from_step;
				destination += rest % loop->count * loop->to_step;
				rest /= loop->count;
			}
			same &= rest == 0 && source == offset_of(&from, element) &&
				destination == offset_of(&to, element);
		}
		ck_assert(same);
		ck_assert_uint_eq(from.origin.offset + layout_span(&from),
				  offset_of(&from, element_count(&from) - 1) + from.elemsize);
	}
}
END_TEST

START_TEST(only_gaps_make_loops)
{
	for (int trial = 0; trial < TRIALS; trial++) {
		struct layout layout = random_layout(2 + below(4));
		struct runs runs;
		layout_compact(&layout);
		layout_runs(&runs, &layout, &layout);
		ck_assert(runs.rank == 0 && runs.run == layout_size(&layout));
		for (unsigned d = 1; d < layout.rank; d++)
			layout.stride[d] *= 2;
		layout_runs(&runs, &layout, &layout);
		ck_assert_uint_le(runs.rank, 1);
	}
}
END_TEST

static const struct stock {
	orrery_filter_function *plain, *shadow, *pick;
	unsigned rank, dimension;
} stock[] = {
	{starpu_vector_filter_block, starpu_vector_filter_block_shadow, starpu_vector_filter_pick_variable, 1,
	 0},
	{starpu_matrix_filter_block, starpu_matrix_filter_block_shadow, NULL, 2, 0},
	{starpu_matrix_filter_vertical_block, starpu_matrix_filter_vertical_block_shadow,
	 starpu_matrix_filter_pick_vector_y, 2, 1},
	{starpu_block_filter_block, starpu_block_filter_block_shadow, NULL, 3, 0},
	{starpu_block_filter_vertical_block, starpu_block_filter_vertical_block_shadow,
	 starpu_block_filter_pick_matrix_y, 3, 1},
	{starpu_block_filter_depth_block, starpu_block_filter_depth_block_shadow,
	 starpu_block_filter_pick_matrix_z, 3, 2},
	{starpu_tensor_filter_block, starpu_tensor_filter_block_shadow, NULL, 4, 0},
	{starpu_tensor_filter_vertical_block, starpu_tensor_filter_vertical_block_shadow,
	 starpu_tensor_filter_pick_block_y, 4, 1},
	{starpu_tensor_filter_depth_block, starpu_tensor_filter_depth_block_shadow,
	 starpu_tensor_filter_pick_block_z, 4, 2},
	{starpu_tensor_filter_time_block, starpu_tensor_filter_time_block_shadow,
	 starpu_tensor_filter_pick_block_t, 4, 3},
	{starpu_ndim_filter_block, starpu_ndim_filter_block_shadow, starpu_ndim_filter_pick_ndim, 5, 0},
	{starpu_ndim_filter_block, starpu_ndim_filter_block_shadow, starpu_ndim_filter_5d_pick_tensor, 5, 3},
};

START_TEST(cuts_are_even_and_cover_their_parent)
{
	const struct stock *kind = &stock[_i];
	for (int trial = 0; trial < TRIALS / 10; trial++) {
		struct layout whole = random_layout(kind->rank);
		uint32_t length = whole.length[kind->dimension];
		size_t shadow = below(length / 2 + 1);
		struct starpu_data_filter filter = {.filter_func = shadow ? kind->shadow : kind->plain,
						    .nchildren = 1 + below(7),
						    .filter_arg = kind->dimension,
						    .filter_arg_ptr = (void *)shadow};
		size_t inner = length - 2 * shadow;
		size_t first = 0;
		for (unsigned id = 0; id < filter.nchildren; id++) {
			size_t share = inner / filter.nchildren + (id < inner % filter.nchildren);
			struct layout part = apply(&filter, &whole, type_of_rank[kind->rank], id);
			assert_is_range(&part, &whole, kind->dimension, first, first + share + 2 * shadow);
			first += share;
		}
	}
}
END_TEST

START_TEST(picks_are_consecutive_slices)
{
	const struct stock *kind = &stock[_i];
	for (int trial = 0; kind->pick && trial < TRIALS / 10; trial++) {
		struct layout whole = random_layout(kind->rank);
		size_t first = below(whole.length[kind->dimension]);
		struct starpu_data_filter filter = {.filter_func = kind->pick,
						    .nchildren =
							    whole.length[kind->dimension] - (unsigned)first,
						    .filter_arg = kind->dimension,
						    .filter_arg_ptr = (void *)first};
		unsigned id = below(filter.nchildren);
		struct layout part = apply(&filter, &whole, type_of_rank[kind->rank], id);
		ck_assert_uint_eq(part.rank, kind->rank - 1);
		assert_is_range(&part, &whole, kind->dimension, first + id, first + id + 1);
	}
}
END_TEST

START_TEST(an_element_is_picked_by_its_coordinates)
{
	for (int trial = 0; trial < TRIALS; trial++) {
		struct layout whole = random_layout(2 + below(4));
		size_t element = below((uint32_t)element_count(&whole));
		uint32_t at[5] = {0};
		for (unsigned d = 1; d < whole.rank; d++)
			at[d] = coordinate(&whole, element, d);
		struct starpu_data_filter filter = {.filter_func = starpu_ndim_filter_pick_variable,
						    .nchildren = whole.length[0],
						    .filter_arg_ptr = at};
		struct layout part =
			apply(&filter, &whole, STARPU_NDIM_INTERFACE_ID, coordinate(&whole, element, 0));
		ck_assert(part.rank == 0 && part.origin.offset == offset_of(&whole, element));
	}
}
END_TEST

START_TEST(lists_give_their_lengths)
{
	struct layout whole = {
		.origin = {BASE, BASE, 0}, .elemsize = 4, .rank = 1, .length = {10}, .stride = {1}};
	struct starpu_data_filter filters[] = {
		{.filter_func = starpu_vector_filter_list,
		 .nchildren = 3,
		 .filter_arg_ptr = (uint32_t[]){1, 2, 7}},
		{.filter_func = starpu_vector_filter_list_long,
		 .nchildren = 3,
		 .filter_arg_ptr = (long[]){3, 0, 7}},
		{.filter_func = starpu_vector_filter_divide_in_2, .nchildren = 2, .filter_arg = 3},
	};
	for (size_t i = 0; i < COUNT_OF(filters); i++) {
		struct layout last =
			apply(&filters[i], &whole, STARPU_VECTOR_INTERFACE_ID, filters[i].nchildren - 1);
		assert_is_range(&last, &whole, 0, 3, 10);
	}
}
END_TEST

START_TEST(children_have_memory_only_where_their_parent_does)
{
	struct layout whole = random_layout(2);
	whole.length[1] = 4;
	struct starpu_data_filter filter = {.filter_func = starpu_matrix_filter_vertical_block,
					    .nchildren = 2};
	whole.origin = (struct origin){0};
	struct origin nowhere = apply(&filter, &whole, STARPU_MATRIX_INTERFACE_ID, 1).origin;
	ck_assert(!nowhere.ptr && !nowhere.base && !nowhere.offset);
	whole.origin.base = BASE;
	struct origin in_object = apply(&filter, &whole, STARPU_MATRIX_INTERFACE_ID, 1).origin;
	ck_assert(!in_object.ptr && in_object.base == BASE);
	ck_assert_uint_eq(in_object.offset, 2 * whole.elemsize * whole.stride[1]);
}
END_TEST

START_TEST(sparse_rows_keep_their_entries)
{
	enum { ROWS = 20, MOST = 4 };
	static double values[ROWS * MOST];
	static uint32_t columns[ROWS * MOST];
	uint32_t rows[ROWS + 1] = {(uint32_t)_i % 2};
	for (int row = 0; row < ROWS; row++)
		rows[row + 1] = rows[row] + below(MOST);
	struct starpu_csr_interface whole = {STARPU_CSR_INTERFACE_ID,
					     rows[ROWS] - rows[0],
					     ROWS,
					     (uintptr_t)values,
					     columns,
					     rows,
					     columns,
					     rows,
					     rows[0],
					     sizeof *values};
	unsigned nparts = 1 + (unsigned)_i;
	uint32_t seen = 0;
	for (unsigned id = 0; id < nparts; id++) {
		struct starpu_csr_interface part;
		starpu_csr_filter_vertical_block(&whole, &part, NULL, id, nparts);
		ck_assert_uint_eq(part.nnz, rows[seen + part.nrow] - rows[seen]);
		for (uint32_t row = 0; row < part.nrow; row++, seen++) {
			uint32_t entry = part.rowptr[row] - part.firstentry;
			ck_assert_ptr_eq((double *)part.nzval + entry, values + (rows[seen] - rows[0]));
			ck_assert_ptr_eq(part.colind + entry, columns + (rows[seen] - rows[0]));
		}
	}
	ck_assert_uint_eq(seen, ROWS);
}
END_TEST

static const struct layout impossible[] = {
	{.elemsize = 4, .rank = 2, .length = {5, 2}, .stride = {1, 4}},
	{.elemsize = 4, .rank = 3, .length = {2, 2, 2}, .stride = {1, 4, 5}},
	{.elemsize = SIZE_MAX / 2, .rank = 1, .length = {3}, .stride = {1}},
	{.elemsize = 8, .rank = 2, .length = {UINT32_MAX, UINT32_MAX}, .stride = {1, UINT32_MAX}},
	{.elemsize = 1, .rank = 3, .length = {1 << 16, 1 << 17, 2}, .stride = {1, 1 << 16, 0}},
};

START_TEST(overlap_and_overflow_are_refused)
{
	layout_check(&impossible[_i], true, "a test");
}
END_TEST

static struct starpu_data_filter misfits[] = {
	{.filter_func = starpu_matrix_filter_vertical_block, .nchildren = 2},
	{.filter_func = starpu_vector_filter_block_shadow, .nchildren = 2, .filter_arg_ptr = (void *)6},
	{.filter_func = starpu_vector_filter_list, .nchildren = 2, .filter_arg_ptr = (uint32_t[]){5, 6}},
	{.filter_func = starpu_vector_filter_list_long, .nchildren = 2, .filter_arg_ptr = (long[]){5, -1}},
	{.filter_func = starpu_vector_filter_pick_variable, .nchildren = 2, .filter_arg_ptr = (void *)9},
	{.filter_func = starpu_csr_filter_vertical_block, .nchildren = 2},
};

START_TEST(filters_that_do_not_fit_are_refused)
{
	struct layout whole = {.elemsize = 4, .rank = 1, .length = {10}, .stride = {1}};
	apply(&misfits[_i], &whole, STARPU_VECTOR_INTERFACE_ID, 1);
}
END_TEST

int main(void)
{
	TCase *tests = tcase_create("layouts");
	tcase_add_test(tests, public_fields_spell_the_layout);
	tcase_add_test(tests, runs_pair_each_element_with_its_counterpart);
	tcase_add_test(tests, only_gaps_make_loops);
	tcase_add_loop_test(tests, cuts_are_even_and_cover_their_parent, 0, COUNT_OF(stock));
	tcase_add_loop_test(tests, picks_are_consecutive_slices, 0, COUNT_OF(stock));
	tcase_add_test(tests, an_element_is_picked_by_its_coordinates);
	tcase_add_test(tests, lists_give_their_lengths);
	tcase_add_test(tests, children_have_memory_only_where_their_parent_does);
	tcase_add_loop_test(tests, sparse_rows_keep_their_entries, 0, 8);
	tcase_add_loop_exit_test(tests, overlap_and_overflow_are_refused, EXIT_FAILURE, 0,
				 COUNT_OF(impossible));
	tcase_add_loop_exit_test(tests, filters_that_do_not_fit_are_refused, EXIT_FAILURE, 0,
				 COUNT_OF(misfits));
	return run_case("layouts", tests);
}
