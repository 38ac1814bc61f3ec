/* Ranges of tags, given out first fit so that the same calls give the same ranges on every rank. */
#include "mpi/session.h"

struct range {
	struct range *next;
	int64_t first, end;
};

static struct spinlock lock;
static struct range *ranges; /* in rising order */

int64_t starpu_mpi_tags_allocate(int64_t count)
{
	struct range *range = or_fail(malloc(sizeof *range));
	int64_t length = count ? count : 1;
	int64_t first = 0;
	spin_lock(&lock);
	struct range **link = &ranges;
	for (; *link && (*link)->first - first < length; link = &(*link)->next)
		first = (*link)->end;
	if (length < 0 || length > INT64_MAX - first)
		session_fail("%s: there is no room for %lld tags", __func__, (long long)count);
	*range = (struct range){*link, first, first + length};
	*link = range;
	spin_unlock(&lock);
	return first;
}

void starpu_mpi_tags_free(int64_t first)
{
	spin_lock(&lock);
	struct range **link = &ranges;
	while (*link && (*link)->first != first)
		link = &(*link)->next;
	struct range *range = *link;
	if (!range)
		session_fail("%s: no range starts at %lld", __func__, (long long)first);
	*link = range->next;
	spin_unlock(&lock);
	free(range);
}
