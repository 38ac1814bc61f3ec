/* Tasks of the test kernel. They take any data in any modes, run on every kind of worker, and have a
 * sequential twin that works on the data's expected values. */
#ifndef TESTS_MIX_H
#define TESTS_MIX_H

#include "datum.h"

enum {
	MIX_MAX_USES = 40,
	MIX_SLOW = 100000, /* Rounds that outlast a submission, a wake-up and a small copy. */
	ANY_WORKER = -1
};

struct use {
	struct datum *datum;
	enum starpu_data_access_mode mode;
};

struct mix {
	uint32_t where;  /* 0 is anywhere. */
	bool async;      /* Whether device codelets return before their kernel ends. */
	bool concurrent; /* With `async`, on Orrery: whether CUDA tasks may overlap on one worker. */
	unsigned seed, rounds;
	int priority;
	void (*hook)(void *argument); /* Called inside the codelet, before the kernel. */
	void *hook_argument;
	struct use uses[MIX_MAX_USES + 1]; /* Up to the first with no datum. */
};

/* The reduction methods under which REDUX accesses have their expected effect: zeros, and addition. */
extern struct starpu_codelet mix_clearing, mix_absorbing;

/* Runs the task on the expected values. */
void mix_expect(const struct mix *mix);

/* Submits it with starpu_task_insert, and leaves the expected values alone. */
void mix_insert(const struct mix *mix);

/* Makes it with starpu_task_create, for the caller to adjust and submit; leaves the expected values alone. */
struct starpu_task *mix_create(const struct mix *mix);

/* Gives it a fresh seed and expects it; then inserts it, or creates it for the caller to submit. */
void mix_submit(struct mix *mix);
struct starpu_task *mix_task(struct mix *mix);

/* Expects and submits a slow, asynchronous task that reads `in`, which may be null, and uses `out` in `mode`.
 */
void mix_on(int worker, struct datum *in, struct datum *out, enum starpu_data_access_mode mode);

/* starpu_task_submit, which must succeed. */
void submit(struct starpu_task *task);
void submit_on(int worker, struct starpu_task *task);

/* The number of these tasks that `worker`, or ANY_WORKER, has begun since the last reset. */
int mix_runs(int worker);
void mix_reset_runs(void);

/* Called after starpu_init and before starpu_shutdown. */
void mix_load(void);
void mix_unload(void);

#endif
