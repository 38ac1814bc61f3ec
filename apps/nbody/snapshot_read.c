/* Reads a snapshot of any precision, trusting none of its shapes or values. */
#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/nbody/snapshot.h"

#include <hdf5.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct source {
	const char *path;
	hid_t file;
};

/* Sets `value` if the attribute is there, and says whether it is. */
static bool read_attribute(struct source source, const char *group, const char *name, double *value)
{
	hid_t attribute = H5Aopen_by_name(source.file, group, name, H5P_DEFAULT, H5P_DEFAULT);
	if (attribute < 0)
		return false;
	hid_t space = H5Aget_space(attribute);
	if (H5Sget_simple_extent_npoints(space) != 1 || H5Aread(attribute, H5T_NATIVE_DOUBLE, value) < 0 ||
	    isnan(*value))
		app_fatal("%s: the attribute '%s' of %s is not one number", source.path, name, group);
	H5Sclose(space);
	H5Aclose(attribute);
	return true;
}

static double read_setting(struct source source, const char *name, double least, double most)
{
	double value = 0;
	if (!read_attribute(source, "/orrery", name, &value) || value < least || value > most)
		app_fatal("%s: the attribute '%s' of /orrery is missing or out of range", source.path, name);
	return value;
}

/* Opens a dataset of `width` numbers to a body, and counts its bodies. */
static hid_t open_column(struct source source, const char *name, size_t width, size_t *count)
{
	hid_t dataset = H5Dopen2(source.file, name, H5P_DEFAULT);
	if (dataset < 0)
		app_fatal("%s has no dataset %s, so it is not an N-body snapshot", source.path, name);
	hid_t space = H5Dget_space(dataset);
	hsize_t shape[H5S_MAX_RANK] = {0, 1};
	int rank = H5Sget_simple_extent_dims(space, shape, NULL);
	H5Sclose(space);
	if (rank < 1 || rank > 2 || shape[1] != width)
		app_fatal("%s: %s must have a row of %zu for each body", source.path, name, width);
	if (shape[0] < 1 || shape[0] > MOST_BODIES)
		app_fatal("%s: %s must have 1 to %d rows", source.path, name, MOST_BODIES);
	*count = shape[0];
	return dataset;
}

static void *read_column(struct source source, const char *name, hid_t type, size_t width, size_t count)
{
	size_t found = 0;
	hid_t dataset = open_column(source, name, width, &found);
	if (found != count)
		app_fatal("%s: %s has %zu bodies, but /particle/pos has %zu", source.path, name, found,
			  count);
	void *values = app_calloc(count * width, H5Tget_size(type));
	if (H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0)
		app_fatal("%s: %s is damaged, or does not hold numbers", source.path, name);
	H5Dclose(dataset);
	return values;
}

static void read_field(struct source source, const char *name, size_t offset, size_t width,
		       struct bodies *bodies)
{
	double *values = read_column(source, name, H5T_NATIVE_DOUBLE, width, bodies->count);
	for (size_t i = 0; i < bodies->count; i++)
		memcpy((char *)&bodies->body[i] + offset, &values[i * width], width * sizeof *values);
	free(values);
}

static struct bodies read_bodies(struct source source)
{
	size_t count = 0;
	H5Dclose(open_column(source, "/particle/pos", 3, &count));
	struct bodies bodies = bodies_allocate(count);
	read_field(source, "/particle/pos", offsetof(struct nbody_body, position), 3, &bodies);
	read_field(source, "/particle/vel", offsetof(struct nbody_body, velocity), 3, &bodies);
	read_field(source, "/particle/mass", offsetof(struct nbody_body, mass), 1, &bodies);
	if (H5Lexists(source.file, "/particle/ID", H5P_DEFAULT) > 0)
		bodies.id = read_column(source, "/particle/ID", H5T_NATIVE_UINT32, 1, count);
	for (size_t i = 0; i < count; i++)
		if (body_fault(&bodies.body[i]))
			app_fatal("%s: body %zu: %s", source.path, i + 1, body_fault(&bodies.body[i]));
	/* The first has the precision of the state, which may be too coarse to restart from. */
	read_attribute(source, "/", "time", &bodies.time);
	read_attribute(source, "/orrery", "time", &bodies.time);
	if (bodies.time < 0 || bodies.time > LARGEST_VALUE)
		app_fatal("%s: its time, %g, is negative or too large", source.path, bodies.time);
	return bodies;
}

static void read_ledger(struct source source, struct ledger *ledger)
{
	double inverse_energy = 0;
	if (!read_attribute(source, "/conservative/initial", "inv_E_tot", &inverse_energy) ||
	    inverse_energy == 0)
		return;
	ledger->opened = true;
	ledger->initial[ENERGY] = 1 / inverse_energy;
	for (int q = 0; q < CONSERVED; q++) {
		read_attribute(source, "/conservative/initial", conserved_names[q], &ledger->initial[q]);
		read_attribute(source, "/conservative/worst error", conserved_names[q], &ledger->worst[q]);
	}
}

/* Another program's snapshot shows only its integrator and its precision. */
static void infer_settings(struct source source, struct physics *physics)
{
	double state = 0;
	double force = 0;
	physics->integrator = H5Lexists(source.file, "/particle/jerk", H5P_DEFAULT) > 0 ? HERMITE : LEAPFROG;
	read_attribute(source, "/particle/datatype", "flt_pos", &state);
	read_attribute(source, "/particle/datatype", "flt_acc", &force);
	if (state > sizeof(float))
		physics->precision = force > sizeof(float) ? NBODY_DOUBLE : NBODY_MIXED;
}

static void read_settings(struct source source, struct snapshot_header *header)
{
	const double tiny = 1 / LARGEST_VALUE;
	double version = 0;
	if (!read_attribute(source, "/orrery", "version", &version)) {
		infer_settings(source, &header->physics);
		return;
	}
	if (version != SNAPSHOT_VERSION)
		app_fatal("%s is a snapshot of version %g, and this program reads version %d", source.path,
			  version, SNAPSHOT_VERSION);
	header->physics = (struct physics){
		.integrator = (int)read_setting(source, "integrator", LEAPFROG, HERMITE),
		.precision = (int)read_setting(source, "precision", NBODY_SINGLE, NBODY_DOUBLE),
		.softening = read_setting(source, "softening", 0, LARGEST_VALUE),
		.time_step = read_setting(source, "time_step", tiny, LARGEST_VALUE),
		.eta = read_setting(source, "eta", tiny, 1),
		.interval = read_setting(source, "interval", tiny, LARGEST_VALUE),
		.finish = read_setting(source, "finish", 0, LARGEST_VALUE),
	};
	header->number = (long)read_setting(source, "number", 0, INT32_MAX);
}

struct bodies snapshot_read(const char *path, struct snapshot_header *header)
{
	H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
	struct source source = {path, H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT)};
	if (source.file < 0)
		app_fatal("%s cannot be opened as HDF5: it is cut short or damaged", path);
	read_settings(source, header);
	read_ledger(source, &header->ledger);
	struct bodies bodies = read_bodies(source);
	H5Fclose(source.file);
	return bodies;
}
