#include "base/team.h"

#include "base/sync.h"
#include <pthread.h>
#include <stdlib.h>

struct team {
	struct spinlock turn; /* held by the caller whose loop it is */
	struct spinlock lock; /* guards the loop's description and `next` */
	void (*body)(void *, size_t);
	void *arg;
	size_t count, next;
	atomic_size_t unfinished;
	atomic_uint round;
	atomic_bool stopping;
	unsigned size, started;
	pthread_t threads[];
};

static void share_in(struct team *team)
{
	for (;;) {
		spin_lock(&team->lock);
		bool taken = team->next < team->count;
		size_t i = taken ? team->next++ : 0;
		spin_unlock(&team->lock);
		if (!taken)
			return;
		/* The description cannot change while an iteration is unfinished. */
		team->body(team->arg, i);
		atomic_fetch_sub(&team->unfinished, 1);
	}
}

static void *help(void *arg)
{
	struct team *team = arg;
	for (unsigned round = atomic_load(&team->round); !atomic_load(&team->stopping);
	     round = atomic_load(&team->round)) {
		share_in(team);
		for (int64_t end = clock_now() + SPIN_TIME;
		     load_relaxed(&team->round) == round && clock_now() < end;)
			spin_pause();
		word_wait(&team->round, round, FOREVER);
	}
	return NULL;
}

struct team *team_create(unsigned size)
{
	struct team *team = calloc(1, sizeof *team + size * sizeof(pthread_t));
	if (team)
		team->size = size;
	return team;
}

static void rouse(struct team *team)
{
	atomic_fetch_add(&team->round, 1);
	word_wake(&team->round);
}

void team_destroy(struct team *team)
{
	atomic_store(&team->stopping, true);
	rouse(team);
	for (unsigned i = 0; i < team->started; i++)
		pthread_join(team->threads[i], NULL);
	free(team);
}

void team_run(struct team *team, void (*body)(void *arg, size_t i), void *arg, size_t count)
{
	spin_lock(&team->turn);
	spin_lock(&team->lock);
	team->body = body;
	team->arg = arg;
	team->count = count;
	team->next = 0;
	atomic_store(&team->unfinished, count);
	spin_unlock(&team->lock);
	if (count > 1) {
		while (team->started + 1 < team->size &&
		       !pthread_create(&team->threads[team->started], NULL, help, team))
			team->started++;
		rouse(team);
	}
	share_in(team);
	while (atomic_load(&team->unfinished))
		spin_pause();
	spin_unlock(&team->turn);
}
