#include "sched/lineup.h"

#include "data/copy.h"
#include "data/forecast.h"
#include "sched/model.h"
#include "sched/sched.h"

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
	store_relaxed(&lineup->first_key, items[0].key);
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
	store_relaxed(&lineup->late_key, lineup->items[count].key);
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

/* One search through the front of a line. */
struct search {
	unsigned node;
	double backlog, link_backlog;
	double margin; /* a busy link is spent on less useful data only when the kernels have this much in
			  hand */
	double pace;   /* microseconds to copy a byte in */
	size_t room;   /* bytes that the node has free */
	size_t count;
	struct glance glances[MOST_SEARCHED];
	double stalls[MOST_SEARCHED];
};

/* Notes how long the device would stand idle for the next item. On a full node a copy also displaces
 * something, which costs as much again later. */
static double look_at(struct search *search, const struct job *job)
{
	struct glance glance = data_glance(job->accesses, job->count, search->node);
	double copying = glance.missing ? COPY_LATENCY + search->pace * (double)glance.missing : 0;
	double start = glance.missing ? greater(glance.ready, search->link_backlog) + copying + search->margin
				      : glance.ready;
	search->glances[search->count] = glance;
	return search->stalls[search->count++] =
		       greater(0, start - search->backlog) + (glance.missing > search->room ? copying : 0);
}

static handle_t *take_missing(const struct job *job, uint32_t *which)
{
	return job->accesses[take_bit(which)].handle;
}

/* On a full node, every job divides one vote among the data that it lacks, by size. The best job to copy for
 * is the one whose missing data has most votes for each byte. On a matrix product this grows a square of
 * tiles, not a row. */
static size_t most_useful(const struct placed *items, const struct search *search, size_t chosen)
{
	const struct glance *glances = search->glances;
	for (size_t i = 0; i < search->count; i++)
		for (uint32_t which = glances[i].which; which;)
			take_missing(items[i].job, &which)->demand = 0;
	for (size_t i = 0; i < search->count; i++)
		for (uint32_t which = glances[i].which; which && glances[i].missing;) {
			handle_t *handle = take_missing(items[i].job, &which);
			handle->demand += (float)handle->size / (float)glances[i].missing;
		}
	uint64_t level = items[chosen].key >> 32;
	size_t most_missing = glances[chosen].missing;
	float highest = 0;
	for (size_t i = 0; i < search->count; i++) {
		if (!glances[i].missing || glances[i].missing > most_missing || items[i].key >> 32 != level)
			continue;
		float votes = 0;
		for (uint32_t which = glances[i].which; which;)
			votes += take_missing(items[i].job, &which)->demand / (float)glances[i].missing;
		if (votes > highest * 1.001F ||
		    (votes > highest * 0.999F && items[i].key < items[chosen].key)) {
			highest = votes;
			chosen = i;
		}
	}
	return chosen;
}

/* With room to spare, the best job of one priority to copy for is the one whose other data has served least.
 * That grows a cube of a matrix product and the corner of a factorisation, which have the most work for their
 * data. */
static size_t least_worn(const struct placed *items, const struct search *search, size_t chosen)
{
	for (size_t i = 0; i < search->count; i++) {
		const struct glance *rival = &search->glances[i];
		const struct glance *best = &search->glances[chosen];
		if (!rival->missing || rival->missing > best->missing || rival->wear > best->wear ||
		    items[i].key >> 32 != items[chosen].key >> 32)
			continue;
		if (rival->wear < best->wear || rival->missing < best->missing ||
		    items[i].key < items[chosen].key)
			chosen = i;
	}
	return chosen;
}

static bool is_promoted(const struct placed *item)
{
	return item->key <= UINT32_MAX;
}

/* Moves the jobs that need no copy to the front, soonest first, so that one search serves for several
 * choices. Raising an item moves only earlier ones. */
static void promote_resident(struct lineup *lineup, const struct search *search)
{
	double most_stall = greater(0, search->link_backlog - search->backlog);
	unsigned promoted = 0;
	for (size_t i = 0; i < search->count && promoted < MOST_PROMOTED; i++) {
		if (search->glances[i].missing || search->stalls[i] > most_stall)
			continue;
		struct placed item = lineup->items[i];
		item.key = (uint64_t)lesser(search->stalls[i] + promoted++, UINT32_MAX);
		settle(lineup, load_relaxed(&lineup->count), i, item);
	}
}

/* Returns the item that stalls least. */
static size_t search_front(const struct lineup *lineup, struct search *search)
{
	const struct placed *items = lineup->items;
	double worth = lesser(MOST_SEARCHED,
			      FEWEST_SEARCHED + look_at(search, items[0].job) / MICROSECONDS_PER_ITEM);
	size_t count =
		search->stalls[0] > 0 ? (size_t)lesser(worth, (double)load_relaxed(&lineup->count)) : 1;
	bool waits_for_link = search->glances[0].missing;
	size_t chosen = 0;
	for (size_t i = 1; i < count && (waits_for_link || search->stalls[chosen] > 0); i++) {
		double stall = look_at(search, items[i].job);
		if (stall < search->stalls[chosen] ||
		    (stall == search->stalls[chosen] && items[i].key < items[chosen].key))
			chosen = i;
	}
	return chosen;
}

static size_t choose(struct lineup *lineup, struct search *search)
{
	size_t chosen = search_front(lineup, search);
	if (search->glances[chosen].missing > search->room)
		return most_useful(lineup->items, search, chosen);
	if (search->glances[chosen].missing)
		return least_worn(lineup->items, search, chosen);
	if (search->glances[0].missing)
		promote_resident(lineup, search);
	return is_promoted(&lineup->items[0]) ? 0 : chosen;
}

/* Whether launching the job and its copies takes longer than they run, so that no order helps. */
static bool is_launch_bound(const struct placed *item, const struct node *node)
{
	enum { LIGHT_DATA = 2 << 20 };
	bool roomy = load_relaxed(&node->used) < node->limit / 2;
	return item->share < SHORT_JOB && item->job->entry->size < (roomy ? LIGHT_DATA : SMALL_DATA);
}

size_t lineup_choose(struct lineup *lineup, unsigned node, double backlog)
{
	enum { SAMPLE_SIZE = 1 << 30, MOST_MARGIN = 4000 };
	const struct placed *first = &lineup->items[0];
	if (load_relaxed(&lineup->count) == 1 || is_promoted(first) || is_launch_bound(first, &nodes[node]))
		return 0;
	struct search search;
	search.node = node;
	search.backlog = backlog;
	search.link_backlog = lane_backlog(&nodes[node].device->lanes[LANE_IN]);
	search.margin = lesser(MOST_MARGIN, 2 * search.link_backlog);
	search.pace = copy_time(STARPU_MAIN_RAM, node, SAMPLE_SIZE, true) / SAMPLE_SIZE;
	search.room = nodes[node].limit - load_relaxed(&nodes[node].used);
	search.count = 0;
	data_lock();
	size_t chosen = choose(lineup, &search);
	data_unlock();
	return chosen;
}
