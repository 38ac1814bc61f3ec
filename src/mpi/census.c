#include "mpi/census.h"

#include "mpi/exchange.h"
#include <time.h>

enum { SETTLING_TIME = 5 * MILLISECOND, MOST_LINES = 4 };

/* Each counts ranks, except for the batches. */
enum question {
	CHANGED,
	BATCHES_ON_THEIR_WAY,
	THROTTLED,
	CAN_DETACH,
	UNFINISHED,
	OUT_OF_PATIENCE,
	QUESTIONS
};

static struct {
	MPI_Comm comm;
	MPI_Request request;
	int64_t answers[QUESTIONS];
	uint64_t seen, answered; /* the activity at the last look, and at the last answer */
	uint64_t noted;
	int64_t still_since, last_sum;
	int64_t deadlocked_since; /* or 0 */
	int64_t program_time;     /* at that moment */
} census;

void census_open(void)
{
	census = (typeof(census)){.request = MPI_REQUEST_NULL, .answered = UINT64_MAX};
	MPI_Comm_dup(session.comm, &census.comm);
}

void census_close(void)
{
	MPI_Comm_free(&census.comm);
}

void census_note_activity(void)
{
	census.noted++;
}

static uint64_t activity(bool closed)
{
	struct wire_counts counts = wire_counts();
	return core.activity() + (uint64_t)(counts.sent + counts.received) +
	       atomic_load(&core.peers->finished) + census.noted + closed;
}

/* The processor time of all threads but this one. */
static int64_t program_time(void)
{
	struct timespec all;
	struct timespec own;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all);
	return (int64_t)(all.tv_sec - own.tv_sec) * SECOND + all.tv_nsec - own.tv_nsec;
}

/* While one thread of the program waits, another may be computing what the ranks need. */
static bool program_is_computing(int64_t now)
{
	enum { SHORTEST_SAMPLE = 100 * MILLISECOND };
	int64_t elapsed = now - census.deadlocked_since;
	return census.deadlocked_since && elapsed > SHORTEST_SAMPLE &&
	       program_time() - census.program_time > elapsed / 4;
}

static void answer(bool closed, int64_t now)
{
	struct wire_counts counts = wire_counts();
	int64_t patience = core.setting_integer(SETTING_MPI_DEADLOCK_TIME) * MILLISECOND;
	int64_t *answers = census.answers;
	answers[CHANGED] = census.seen != census.answered || program_is_computing(now);
	answers[BATCHES_ON_THEIR_WAY] = counts.sent - counts.received;
	answers[THROTTLED] = atomic_load(&core.peers->throttled) > 0;
	answers[CAN_DETACH] = sends_can_detach();
	answers[UNFINISHED] = !closed || sends_are_offered() || wire_is_sending();
	answers[OUT_OF_PATIENCE] =
		patience && census.deadlocked_since && now - census.deadlocked_since > patience;
	census.answered = census.seen;
	MPI_Iallreduce(MPI_IN_PLACE, answers, QUESTIONS, MPI_INT64_T, MPI_SUM, census.comm, &census.request);
}

/* The barriers let every rank have its say before the first one ends the job. */
static void give_up(void)
{
	if (session.me == 0)
		core.report("all ranks are waiting for each other. Do they agree on owners, tags and the "
			    "order of tasks?");
	MPI_Barrier(census.comm);
	receives_report(MOST_LINES);
	sends_report(MOST_LINES);
	MPI_Barrier(census.comm);
	session_require(-EDEADLK);
}

/* Returns whether it is time to stop. */
static bool conclude(int64_t now)
{
	const int64_t *sums = census.answers;
	bool at_rest = !sums[CHANGED] && !sums[BATCHES_ON_THEIR_WAY];
	if (at_rest && !sums[UNFINISHED])
		return true;
	if (at_rest && sums[THROTTLED])
		atomic_fetch_add(&core.peers->deadlocks, 1);
	else if (at_rest && sums[CAN_DETACH])
		sends_detach();
	else if (at_rest && sums[OUT_OF_PATIENCE])
		give_up();
	if (!at_rest || sums[THROTTLED] || sums[CAN_DETACH]) {
		census.deadlocked_since = 0;
	} else if (!census.deadlocked_since) {
		census.deadlocked_since = now;
		census.program_time = program_time();
	}
	return false;
}

static bool is_stuck(bool closed, int64_t now)
{
	uint64_t seen = activity(closed);
	bool waits = closed || ((atomic_load(core.blocked_threads) || atomic_load(&core.peers->throttled)) &&
				core.stalled());
	if (seen != census.seen || !waits || exchange_is_moving())
		census.still_since = now;
	census.seen = seen;
	if (closed && !census.deadlocked_since && !exchange_is_moving())
		return true;
	return now - census.still_since > SETTLING_TIME && now - census.last_sum > SETTLING_TIME;
}

bool census_tend(bool closed, int64_t now)
{
	if (census.request == MPI_REQUEST_NULL) {
		if (!is_stuck(closed, now))
			return false;
		answer(closed, now);
	}
	int done = 0;
	MPI_Test(&census.request, &done, MPI_STATUS_IGNORE);
	if (!done)
		return false;
	census.last_sum = now;
	return conclude(now);
}
