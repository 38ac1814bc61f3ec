/* What a runner shares with orrery-bench: the tasks' busy work, and the exchange of messages. */
#include "work.h"

#include <sys/socket.h>
#include <unistd.h>

#include "apps/common/options.h"

void work_burn(uint64_t rounds)
{
	uint64_t state = rounds;
	for (uint64_t i = 0; i < rounds; i++) {
		state = state * state + 1;
		__asm__ volatile("" : "+r"(state));
	}
}

void work_serve(struct outcome (*perform)(const struct work *work))
{
	struct work work;
	ssize_t received = 0;
	while ((received = recv(STDIN_FILENO, &work, sizeof work, 0)) == sizeof work) {
		struct outcome outcome = perform(&work);
		if (send(STDIN_FILENO, &outcome, sizeof outcome, 0) < 0)
			return;
	}
	if (received != 0)
		app_fatal("this program is part of orrery-bench: run that instead");
}
