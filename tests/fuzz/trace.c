/* libFuzzer's entry point for traces: reads any bytes as one, and writes every view of what it finds. */
#include "apps/orrery/views.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const views[])(const struct run *,
				     FILE *) = {write_summary, write_report,  write_perfetto, write_paje,
						write_csv,     run_write_dot, run_write_lp,   run_write_mps};
	int fd = memfd_create("trace", 0);
	FILE *sink = fopen("/dev/null", "w");
	if (!sink || write(fd, data, size) != (ssize_t)size)
		abort();
	struct run_error error;
	struct run *run = run_read(&(struct run_source){.fds = &fd, .count = 1}, &error);
	for (size_t i = 0; run && i < sizeof views / sizeof *views; i++)
		views[i](run, sink);
	run_free(run);
	fclose(sink);
	close(fd);
	return 0;
}
