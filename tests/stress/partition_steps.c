/* Steps that cut a datum into parts, and take further steps with the parts in its place. */
#include "steps.h"

enum { MAX_PARTS = 4, MAX_PLANS = 2 };

struct cut {
	struct datum *parent;
	bool along_x;
	struct starpu_data_filter filter;
	starpu_data_handle_t handles[MAX_PARTS];
};

/* Returns false if the datum cannot be cut. */
static bool choose_cut(struct submitter *submitter, struct datum *parent, struct cut *cut)
{
	*cut = (struct cut){.parent = parent, .along_x = parent->shape == SHAPE_VECTOR || draw(submitter, 2)};
	if (parent->shape == SHAPE_VECTOR)
		cut->filter.filter_func = starpu_vector_filter_block;
	if (parent->shape == SHAPE_MATRIX)
		cut->filter.filter_func =
			cut->along_x ? starpu_matrix_filter_block : starpu_matrix_filter_vertical_block;
	cut->filter.nchildren = 2 + draw(submitter, MAX_PARTS - 1);
	return cut->filter.filter_func && parent->has_value &&
	       cut->filter.nchildren <= (cut->along_x ? parent->nx : parent->ny);
}

/* Takes steps over the parts and a few of the other data. None ends the life or the value of a datum. */
static void use_parts(struct submitter *submitter, const struct cut *cut, feature_set barred)
{
	struct datum parts[MAX_PARTS];
	struct submitter inner = *submitter;
	inner.features &= ~(barred | (feature_set)1 << REPLACE | (feature_set)1 << INVALIDATE);
	inner.data_count = cut->filter.nchildren;
	for (unsigned i = 0; i < cut->filter.nchildren; i++) {
		parts[i] = datum_part(cut->parent, cut->handles[i], cut->along_x, cut->filter.nchildren, i);
		inner.data[i] = &parts[i];
	}
	for (unsigned i = 0; i < submitter->data_count && i < MAX_PARTS; i++)
		if (submitter->data[i] != cut->parent)
			inner.data[inner.data_count++] = submitter->data[i];
	take_steps(&inner, 1 + draw(&inner, 12));
	submitter->random = inner.random;
}

void step_partition(struct submitter *submitter)
{
	struct cut cut;
	if (!choose_cut(submitter, random_datum(submitter), &cut))
		return;
	starpu_data_partition(cut.parent->handle, &cut.filter);
	for (unsigned i = 0; i < cut.filter.nchildren; i++)
		cut.handles[i] = starpu_data_get_child(cut.parent->handle, i);
	use_parts(submitter, &cut, (feature_set)1 << PLAN);
	starpu_data_unpartition(cut.parent->handle, STARPU_MAIN_RAM);
}

/* The runtime switches among the whole and the plans by itself. */
void step_plan(struct submitter *submitter)
{
	struct datum *parent = random_datum(submitter);
	/* StarPU's plans lose the values of data that has no home. */
	if (!ON_ORRERY && !parent->words)
		return;
	struct cut cuts[MAX_PLANS];
	unsigned count = 0;
	while (count < MAX_PLANS && choose_cut(submitter, parent, &cuts[count])) {
		starpu_data_partition_plan(parent->handle, &cuts[count].filter, cuts[count].handles);
		count++;
	}
	for (unsigned phase = 0; phase < 2 * count; phase++) {
		use_parts(submitter, &cuts[draw(submitter, count)], (feature_set)1 << PARTITION);
		struct mix whole = blank_mix(submitter);
		whole.uses[0] = (struct use){parent, random_mode(submitter, parent)};
		if (draw(submitter, 2)) {
			expect(submitter, &whole);
			mix_insert(&whole);
		}
	}
	for (unsigned i = 0; i < count; i++)
		starpu_data_partition_clean(parent->handle, cuts[i].filter.nchildren, cuts[i].handles);
}
