/* HDF5 snapshots, and the XDMF that describes each to ParaView. doc/nbody.md gives the layout. */
#ifndef NBODY_SNAPSHOT_H
#define NBODY_SNAPSHOT_H

#include "apps/nbody/bodies.h"
#include "apps/nbody/settings.h"

#include <stdio.h>

enum { SNAPSHOT_VERSION = 1 };

/* What a snapshot holds beside the bodies. */
struct snapshot_header {
	struct physics physics;
	struct ledger ledger;
	long number; /* of this snapshot or, after an interruption, of the last regular one */
};

/* Names that the reader and the writer share. */
extern const char *const conserved_names[CONSERVED];

/* Ends the program, naming the cause, if the file is not a sound snapshot. What the file lacks of the header
 * is left as it was. */
struct bodies snapshot_read(const char *path, struct snapshot_header *header);

/* Turns the same bodies into a file's bytes, again and again. NULL in a build without HDF5. */
struct snapshot_encoder;
struct snapshot_encoder *snapshot_encoder_create(const struct bodies *bodies, const struct physics *physics);
void snapshot_encoder_destroy(struct snapshot_encoder *encoder);

/* The bytes last until the next call. */
const void *snapshot_encode(struct snapshot_encoder *encoder, const struct snapshot_header *header,
			    size_t *size);

/* Writes the XDMF for what the encoder makes, when stored as `h5_name` in the same folder. */
void snapshot_describe(const struct snapshot_encoder *encoder, const char *h5_name, FILE *out);

#endif
