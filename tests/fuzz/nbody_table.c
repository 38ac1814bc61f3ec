/* libFuzzer's entry point for orrery-nbody's table reader: any bytes give sound bodies, or a message.
 * doc/nbody.md has the command that builds it. */
#include "apps/nbody/table.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = fmemopen((void *)data, size, "r");
	if (!file)
		return 0;
	struct bodies bodies = {0};
	struct table_error error = {""};
	bool good = table_read(file, &bodies, &error);
	fclose(file);
	if (good ? bodies.count == 0 : error.message[0] == '\0')
		abort();
	for (size_t i = 0; good && i < bodies.count; i++)
		if (body_fault(&bodies.body[i]))
			abort();
	bodies_free(&bodies);
	return 0;
}
