/* What the parts of a run are called, in every view of it. */
#include "apps/orrery/views.h"

#include <stdarg.h>

const char *const use_names[RUN_USES] = {
	[RUN_WORK] = "working",          [RUN_DEPENDENCIES] = "dependencies", [RUN_COPIES] = "copies",
	[RUN_SUBMISSION] = "submission", [RUN_RUNTIME] = "scheduling",        [RUN_FINISHED] = "no task left",
};

__attribute__((format(printf, 3, 4))) static struct title titled(const struct run *run, uint32_t rank_index,
								 const char *format, ...)
{
	struct title title;
	size_t used = 0;
	if (run->ranks.count > 1)
		used = (size_t)snprintf(title.text, sizeof title.text,
					"rank %u: ", run_rank_of(run, rank_index));
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(title.text + used, sizeof title.text - used, format, arguments);
	va_end(arguments);
	return title;
}

struct title node_title(const struct run *run, uint32_t node)
{
	const struct run_node *it = (const struct run_node *)run->nodes.items + node;
	return titled(run, it->rank_index, "%s", run_text(run, it->name));
}

struct title worker_title(const struct run *run, uint32_t worker)
{
	const struct run_worker *it = (const struct run_worker *)run->workers.items + worker;
	return titled(run, it->rank_index, "%s", run_text(run, it->name));
}

struct title link_title(const struct run *run, uint32_t link)
{
	const struct run_link *it = (const struct run_link *)run->links.items + link;
	const struct run_node *nodes = run->nodes.items;
	if (it->between_ranks)
		return titled(run, nodes[it->to].rank_index, "from rank %u", it->from);
	return titled(run, nodes[it->to].rank_index, "%s to %s", run_text(run, nodes[it->from].name),
		      run_text(run, nodes[it->to].name));
}

struct title row_title(const struct run *run, const struct run_row *row)
{
	struct title owner = row->is_link ? link_title(run, row->owner) : worker_title(run, row->owner);
	if (!row->lane)
		return owner;
	struct title title;
	snprintf(title.text, sizeof title.text, "%.700s, lane %u", owner.text, row->lane + 1);
	return title;
}

uint32_t row_rank_index(const struct run *run, const struct run_row *row)
{
	if (!row->is_link)
		return ((const struct run_worker *)run->workers.items)[row->owner].rank_index;
	const struct run_link *link = (const struct run_link *)run->links.items + row->owner;
	return ((const struct run_node *)run->nodes.items)[link->to].rank_index;
}

const char *span_name(const struct run *run, const struct run_span *span)
{
	if (!((const struct run_row *)run->rows.items)[span->key].is_link)
		return run_task_name(run, (const struct run_task *)run->tasks.items + span->item);
	const struct run_copy *copy = (const struct run_copy *)run->copies.items + span->item;
	run_text_t name = run_handle_name(run, copy->handle);
	return name ? run_text(run, name) : "copy";
}
