/* Choosing the rank that runs a task. Every rank must come to the same choice, with no message. */
#include "mpi/outline.h"

enum { MOST_POLICIES = 24 };

static int least_traffic(int me, int ranks, struct starpu_data_descr *uses, int count);

static _Atomic starpu_mpi_select_node_policy_func_t policies[MOST_POLICIES] = {least_traffic};
static atomic_int current_policy;

static int owner_of(const handle_t *handle)
{
	return handle && handle->spread ? spread_of(handle)->owner : NO_OWNER;
}

/* The owner that would spare the most bytes a journey, and the lowest of equals. */
static int least_traffic(int me, int ranks, struct starpu_data_descr *uses, int count)
{
	(void)me;
	(void)ranks;
	int best = RUNS_UNDECIDED;
	size_t most = 0;
	for (int i = 0; i < count; i++) {
		int owner = uses[i].mode & STARPU_SCRATCH ? NO_OWNER : owner_of(uses[i].handle);
		size_t spared = 0;
		for (int j = i; owner >= 0 && j < count; j++)
			if (owner_of(uses[j].handle) == owner)
				spared += uses[j].handle->size * (size_t)(mode_has(uses[j].mode, STARPU_R) +
									  mode_has(uses[j].mode, STARPU_W));
		if (owner >= 0 &&
		    (best == RUNS_UNDECIDED || spared > most || (spared == most && owner < best))) {
			best = owner;
			most = spared;
		}
	}
	return best == RUNS_UNDECIDED ? 0 : best;
}

static int check_policy(int policy, const char *call)
{
	return policy >= 0 && policy < MOST_POLICIES && policies[policy]
		       ? 0
		       : core.refuse("%s: there is no selection policy %d", call, policy);
}

/* A rank that lacks a handle cannot weigh it as the others do, but then cannot be the runner either. */
static int ask_policy(struct outline *outline)
{
	bool owned = false;
	bool per_rank = false;
	for (unsigned i = 0; i < outline->count; i++) {
		if (!outline->uses[i].handle && !(outline->uses[i].mode & STARPU_SCRATCH)) {
			outline->runner = RUNS_ELSEWHERE;
			return 0;
		}
		owned |= owner_of(outline->uses[i].handle) >= 0;
		per_rank |= owner_of(outline->uses[i].handle) == STARPU_MPI_PER_NODE;
	}
	if (per_rank && !owned) {
		outline->runner = RUNS_EVERYWHERE;
		return 0;
	}
	int policy = outline->policy == STARPU_MPI_NODE_SELECTION_CURRENT_POLICY ? current_policy
										 : outline->policy;
	int status = check_policy(policy, outline->call);
	if (status)
		return status;
	outline->runner = policies[policy](outline->group->me, outline->group->size, outline->uses,
					   (int)outline->count);
	return check_rank(outline->group, outline->runner, outline->call);
}

static __attribute__((cold)) int refuse_handle(const struct outline *outline, handle_t *handle)
{
	char name[NAME_SIZE];
	if (!handle_is_registered(handle))
		return core.check_handle(handle, outline->call);
	if (owner_of(handle) != NO_OWNER)
		return check_rank(outline->group, owner_of(handle), outline->call);
	return core.refuse("%s: %s has no owner; give it one with starpu_mpi_data_register", outline->call,
			   core.handle_describe(handle, name));
}

int outline_place(struct outline *outline)
{
	int me = outline->group->me;
	int writer = RUNS_UNDECIDED;
	bool several = false;
	bool involved = false;
	for (const struct starpu_data_descr *use = outline->uses; use < outline->uses + outline->count;
	     use++) {
		handle_t *handle = use->handle;
		if (unlikely(use->mode & STARPU_SCRATCH))
			continue;
		int owner = handle ? owner_of(handle) : RUNS_ELSEWHERE;
		if (unlikely(owner == NO_OWNER || owner >= outline->group->size))
			return refuse_handle(outline, handle);
		bool writes = mode_has(use->mode, STARPU_W);
		involved |= handle && (owner == me || spread_of(handle)->reducing ||
				       mode_reduces(use->mode) || (writes && spread_of(handle)->shared));
		if (!writes || (owner == RUNS_ELSEWHERE && writer != RUNS_UNDECIDED))
			continue;
		several |= writer != owner && writer != RUNS_UNDECIDED && writer != RUNS_ELSEWHERE;
		writer = owner;
	}
	int status = 0;
	if (outline->runner == RUNS_UNDECIDED) {
		outline->runner = writer;
		status = several || writer == RUNS_UNDECIDED ? ask_policy(outline) : 0;
	}
	outline->concerns_me = involved || outline->runner == me || outline->runner == RUNS_EVERYWHERE;
	return status;
}

int starpu_mpi_node_selection_register_policy(starpu_mpi_select_node_policy_func_t policy)
{
	for (int i = 0; policy && i < MOST_POLICIES; i++)
		if (atomic_compare_exchange_strong(&policies[i],
						   &(starpu_mpi_select_node_policy_func_t){NULL}, policy))
			return i;
	return core.refuse("%s: the policy is null, or there are %d already", __func__, MOST_POLICIES);
}

int starpu_mpi_node_selection_unregister_policy(int policy)
{
	if (policy == STARPU_MPI_NODE_SELECTION_MOST_R_DATA)
		return core.refuse("%s: the default policy stays", __func__);
	int status = check_policy(policy, __func__);
	if (!status)
		policies[policy] = NULL;
	return status;
}

int starpu_mpi_node_selection_get_current_policy(void)
{
	return current_policy;
}

int starpu_mpi_node_selection_set_current_policy(int policy)
{
	int status = check_policy(policy, __func__);
	if (!status)
		current_policy = policy;
	return status;
}
