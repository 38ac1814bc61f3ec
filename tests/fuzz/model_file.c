/* libFuzzer's entry point for model files: any bytes give sound rows, or none. */
#include "sched/model_file.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_row(const struct model_row *row, void *count)
{
	if (row->implementation >= STARPU_MAXIMPLEMENTATIONS || !row->samples || row->microseconds < 0 ||
	    !isfinite((float)row->microseconds))
		abort();
	++*(size_t *)count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = fmemopen((void *)data, size, "r");
	if (!file)
		return 0;
	size_t rows = 0;
	if (model_file_read(file, check_row, &rows) != MODEL_FILE_GOOD && rows)
		abort();
	fclose(file);
	return 0;
}
