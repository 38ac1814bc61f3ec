#include "sched/lineup.h"

#include "data/forecast.h"

/* A search may cost a small part of the wait that it could save: it looks at one item for so many
 * microseconds of that wait, within these bounds. */
enum { MICROSECONDS_PER_ITEM = 2, FEWEST_SEARCHED = 8, MOST_SEARCHED = 256, MOST_PROMOTED = 16 };

static void settle(struct lineup *lineup, size_t count, size_t index, struct placed item)
{
	struct placed *items = lineup->items;
	for (; index && item.key < items[(index - 1) / 2].key; index = (index - 1) / 2)
		items[index] = items[(index - 1) / 2];
	for (size_t child = 0; (child = 2 * index + 1) < count; index = child) {
		child += child + 1 < count && items[child + 1].key < items[child].key;
		if (item.key <= items[child].key)
			break;
		items[index] = items[child];
	}
	items[index] = item;
}

void lineup_add(struct lineup *lineup, struct placed item)
{
	size_t count = load_relaxed(&lineup->count);
	if (count == lineup->capacity) {
		lineup->capacity = 2 * count + 64;
		lineup->items = or_die(reallocarray(lineup->items, lineup->capacity, sizeof item));
	}
	settle(lineup, count + 1, count, item);
	store_relaxed(&lineup->work, load_relaxed(&lineup->work) + item.share);
	atomic_store(&lineup->count, count + 1);
}

struct job *lineup_remove(struct lineup *lineup, size_t index)
{
	struct placed item = lineup->items[index];
	size_t count = load_relaxed(&lineup->count) - 1;
	if (index < count)
		settle(lineup, count, index, lineup->items[count]);
	store_relaxed(&lineup->work, count ? greater(0, load_relaxed(&lineup->work) - item.share) : 0);
	store_relaxed(&lineup->count, count);
	return item.job;
}

struct outlook {
	unsigned node;
	double backlog, link_backlog;
};

/* How long the device would stand idle for a job. On a full node a copy also displaces something, which costs
 * as much again later. */
static double stall_of(const struct job *job, const struct outlook *outlook, size_t *missing)
{
	const struct node *node = &nodes[outlook->node];
	struct forecast forecast = data_forecast(job->accesses, job->count, outlook->node);
	double start = forecast.missing ? greater(forecast.ready, outlook->link_backlog) + forecast.copying
					: forecast.ready;
	bool displaces = load_relaxed(&node->used) + forecast.missing > node->limit;
	*missing = forecast.missing;
	return greater(0, start - outlook->backlog) + (displaces ? forecast.copying : 0);
}

/* Every job divides one vote among the data that it lacks, by size. The best job to copy for is the one whose
 * missing data has most votes for each byte. On a matrix product this grows a square of tiles, not a row. */
static size_t most_useful(const struct placed *items, const size_t *missing, size_t count, size_t chosen,
			  unsigned node)
{
	for (int counting = 0; counting < 2; counting++)
		for (size_t i = 0; i < count; i++)
			for (unsigned k = 0; missing[i] && k < items[i].job->count; k++) {
				const struct access *access = &items[i].job->accesses[k];
				if (access_is_missing(access, node))
					access->handle->demand =
						counting ? access->handle->demand +
								   (float)access->handle->size /
									   (float)missing[i]
							 : 0;
			}
	uint64_t level = items[chosen].key >> 32;
	size_t most_missing = missing[chosen];
	float highest = 0;
	for (size_t i = 0; i < count; i++) {
		if (!missing[i] || missing[i] > most_missing || items[i].key >> 32 != level)
			continue;
		float votes = 0;
		for (unsigned k = 0; k < items[i].job->count; k++)
			if (access_is_missing(&items[i].job->accesses[k], node))
				votes += items[i].job->accesses[k].handle->demand;
		votes /= (float)missing[i];
		if (votes > highest * 1.001F ||
		    (votes > highest * 0.999F && items[i].key < items[chosen].key)) {
			highest = votes;
			chosen = i;
		}
	}
	return chosen;
}

/* Moves the jobs that need no copy to the front, so that one search serves for several choices. Raising an
 * item moves only earlier ones. */
static void promote_resident(struct lineup *lineup, const size_t *missing, const double *stalls, size_t count,
			     double most_stall)
{
	unsigned promoted = 0;
	for (size_t i = 0; i < count && promoted < MOST_PROMOTED; i++) {
		if (missing[i] || stalls[i] > most_stall)
			continue;
		struct placed item = lineup->items[i];
		item.key = (uint64_t)lesser(stalls[i], UINT32_MAX);
		settle(lineup, load_relaxed(&lineup->count), i, item);
		promoted++;
	}
}

size_t lineup_choose(struct lineup *lineup, unsigned node, double backlog)
{
	const struct placed *items = lineup->items;
	size_t count = load_relaxed(&lineup->count);
	if (count == 1 || items[0].key <= UINT32_MAX)
		return 0;
	struct outlook outlook = {node, backlog, lane_backlog(&nodes[node].device->lanes[LANE_IN])};
	size_t missing[MOST_SEARCHED];
	double stalls[MOST_SEARCHED];
	size_t chosen = 0;
	data_lock();
	stalls[0] = stall_of(items[0].job, &outlook, &missing[0]);
	double worth = lesser(MOST_SEARCHED, FEWEST_SEARCHED + stalls[0] / MICROSECONDS_PER_ITEM);
	size_t searched = 1;
	for (; searched < count && (double)searched < worth && stalls[chosen] > 0; searched++) {
		double stall = stalls[searched] = stall_of(items[searched].job, &outlook, &missing[searched]);
		if (stall < stalls[chosen] ||
		    (stall == stalls[chosen] && items[searched].key < items[chosen].key))
			chosen = searched;
	}
	if (missing[chosen] && searched > 1) {
		chosen = most_useful(items, missing, searched, chosen, node);
	} else if (missing[0] && stalls[chosen] > 0) {
		promote_resident(lineup, missing, stalls, searched, outlook.link_backlog - backlog);
		chosen = items[0].key <= UINT32_MAX ? 0 : chosen;
	}
	data_unlock();
	return chosen;
}
