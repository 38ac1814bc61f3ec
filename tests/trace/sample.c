/* sample FILE TASKS [RANK]: writes a made-up trace that has every kind of event, and names that would break
 * any format that did not quote them. */
#include "tests/trace/synthetic.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

enum { CPUS = 3, WORKERS = 4, ROUND_US = 100, TILE = 1 << 20 };

static const char *const names[] = {"gemm", "</script><img src=x onerror=\"document.body.remove()\">",
				    "=1+1,\"q\" \\N &lt; \\", "two\nlines \033[2J \xff \xc3\xa9"};

static void add_device_events(uint64_t round, double start)
{
	synthetic_copy(WORKERS, start, 30, TILE, round % 2 ? TRACE_PAGEABLE : 0);
	recorder_put((struct trace_event){.kind = TRACE_MEMORY,
					  .place = 1,
					  .id = (1 + round % 7) * TILE,
					  .time = synthetic_time(start)});
	recorder_put((struct trace_event){
		.kind = TRACE_EVICT, .place = 1, .id = TILE, .time = synthetic_time(start)});
}

int main(int argc, char **argv)
{
	int fd = argc < 3 ? -1 : open(argv[1], O_RDWR | O_CREAT | O_TRUNC, 0666);
	if (fd < 0) {
		fputs("usage: sample FILE TASKS [RANK]\n", stderr);
		return EXIT_FAILURE;
	}
	uint32_t rank = argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 10) : 0;
	synthetic_open(fd, rank, CPUS, WORKERS - CPUS);
	uint64_t tasks = strtoull(argv[2], NULL, 10);
	for (uint64_t i = 0; i < tasks; i++) {
		uint32_t worker = i % WORKERS;
		uint64_t round = i / WORKERS;
		double start = (double)round * ROUND_US;
		if (worker == CPUS && round < 1000)
			add_device_events(round, start);
		synthetic_task(
			(struct synthetic_task){names[(worker + round) % 4], worker, 0,
						start + (worker == CPUS ? 30 : 0), (double)(40 + i * 7 % 23),
						50, .access = {synthetic_access(1 + worker, TRACE_WRITE)}});
	}
	recorder_put((struct trace_event){.kind = TRACE_LABEL, .id = 1, .name = recorder_text("first")});
	recorder_put(
		(struct trace_event){.kind = TRACE_HANDLE, .id = WORKERS, .name = recorder_text(names[2])});
	recorder_put((struct trace_event){.kind = TRACE_VERTEX, .id = 10, .other = 1});
	recorder_put((struct trace_event){.kind = TRACE_VERTEX, .id = 11, .other = 6});
	recorder_put((struct trace_event){.kind = TRACE_EDGE, .id = 11, .other = 10});
	recorder_put((struct trace_event){
		.kind = TRACE_MARK, .name = recorder_text(names[1]), .time = synthetic_time(9)});
	recorder_put((struct trace_event){.kind = TRACE_MESSAGE,
					  .place = !rank,
					  .length = 5000,
					  .id = 4096,
					  .time = synthetic_time(20)});
	recorder_close();
	return EXIT_SUCCESS;
}
