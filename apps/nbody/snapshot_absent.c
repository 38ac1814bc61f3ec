/* Snapshots in a build without HDF5: there is no encoder, and reading is an error. */
#include "apps/common/options.h"
#include "apps/nbody/snapshot.h"

#include <stdlib.h>

struct bodies snapshot_read(const char *path, struct snapshot_header *header)
{
	(void)header;
	app_fatal("%s: this build has no HDF5, so it cannot read snapshots", path);
}

struct snapshot_encoder *snapshot_encoder_create(const struct bodies *bodies, const struct physics *physics)
{
	(void)bodies;
	(void)physics;
	app_warn("this build has no HDF5, so it writes no snapshots");
	return NULL;
}

void snapshot_encoder_destroy(struct snapshot_encoder *encoder)
{
	(void)encoder;
	abort();
}

const void *snapshot_encode(struct snapshot_encoder *encoder, const struct snapshot_header *header,
			    size_t *size)
{
	(void)encoder;
	(void)header;
	*size = 0;
	abort();
}

void snapshot_describe(const struct snapshot_encoder *encoder, const char *h5_name, FILE *out)
{
	(void)encoder;
	(void)h5_name;
	(void)out;
	abort();
}
