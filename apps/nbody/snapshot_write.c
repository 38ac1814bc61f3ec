/* Encodes snapshots. One HDF5 file stays open in memory, and each snapshot only replaces its values: making
 * the groups and attributes anew would take longer than a GPU takes for the steps between two snapshots. It
 * also keeps HDF5 away from the disk, whose errors it does not recover from. */
#include "apps/common/memory.h"
#include "apps/common/options.h"
#include "apps/nbody/output.h"
#include "apps/nbody/snapshot.h"

#include <hdf5.h>
#include <stdlib.h>

enum { MOST_ATTRIBUTES = 48, MOST_COLUMNS = 6, METADATA_SIZE = 1 << 16 };

const char *const conserved_names[CONSERVED] = {"E_tot", "px", "py", "pz", "Lx", "Ly", "Lz"};

/* An attribute whose value changes, and where that value is. */
struct attribute {
	hid_t id;
	const double *value;
};

struct column {
	const char *name;
	const char *label; /* in XDMF */
	size_t offset;     /* in struct nbody_body */
	size_t width;
	size_t number_size;
	hid_t id;
};

struct snapshot_encoder {
	const struct bodies *bodies;
	bool has_ids;
	hid_t file;
	struct attribute attributes[MOST_ATTRIBUTES];
	size_t attribute_count;
	struct column columns[MOST_COLUMNS];
	size_t column_count;

	struct ledger ledger;
	double inverse_energy, number;
	void *buffer; /* a column, then the whole file */
	size_t buffer_size;
};

static hid_t checked(hid_t result)
{
	if (result < 0)
		app_fatal("HDF5 could not encode a snapshot");
	return result;
}

static hid_t real_type(size_t size)
{
	return size == sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

static hid_t add_group(hid_t parent, const char *name)
{
	return checked(H5Gcreate2(parent, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

static hid_t add_attribute(hid_t parent, const char *name, hid_t type, double value)
{
	hid_t space = checked(H5Screate_simple(1, (hsize_t[]){1}, NULL));
	hid_t id = checked(H5Acreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
	checked(H5Awrite(id, H5T_NATIVE_DOUBLE, &value));
	H5Sclose(space);
	return id;
}

static void add_changing(struct snapshot_encoder *encoder, hid_t parent, const char *name, hid_t type,
			 const double *value)
{
	encoder->attributes[encoder->attribute_count++] =
		(struct attribute){add_attribute(parent, name, type, 0), value};
}

static hid_t add_dataset(hid_t parent, const char *name, hid_t type, int rank, const hsize_t *shape)
{
	hid_t space = checked(H5Screate_simple(rank, shape, NULL));
	hid_t id = checked(H5Dcreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
	H5Sclose(space);
	return id;
}

static void add_ids(const struct bodies *bodies, hid_t group)
{
	uint32_t *ids = app_calloc(bodies->count, sizeof *ids);
	for (size_t i = 0; i < bodies->count; i++)
		ids[i] = bodies->id ? bodies->id[i] : (uint32_t)i;
	hid_t dataset = add_dataset(group, "ID", H5T_NATIVE_UINT32, 1, (hsize_t[]){bodies->count});
	checked(H5Dwrite(dataset, H5T_NATIVE_UINT32, H5S_ALL, H5S_ALL, H5P_DEFAULT, ids));
	free(ids);
}

static void add_particles(struct snapshot_encoder *encoder, const struct physics *physics)
{
	size_t state = nbody_state_size((enum nbody_precision)physics->precision);
	size_t force = nbody_force_size((enum nbody_precision)physics->precision);
	const struct column columns[MOST_COLUMNS] = {
		{"pos", NULL, offsetof(struct nbody_body, position), 3, state, 0},
		{"vel", "velocity", offsetof(struct nbody_body, velocity), 3, state, 0},
		{"acc", "acceleration", offsetof(struct nbody_body, acceleration), 3, force, 0},
		{"mass", "mass", offsetof(struct nbody_body, mass), 1, state, 0},
		{"pot", "potential", offsetof(struct nbody_body, potential), 1, force, 0},
		{"jerk", "jerk", offsetof(struct nbody_body, jerk), 3, force, 0},
	};
	bool hermite = physics->integrator == HERMITE;
	hid_t group = add_group(encoder->file, "particle");
	add_attribute(group, "num", H5T_NATIVE_UINT32, (double)encoder->bodies->count);
	encoder->column_count = hermite ? MOST_COLUMNS : MOST_COLUMNS - 1;
	for (size_t c = 0; c < encoder->column_count; c++) {
		encoder->columns[c] = columns[c];
		encoder->columns[c].id =
			add_dataset(group, columns[c].name, real_type(columns[c].number_size), 2,
				    (hsize_t[]){encoder->bodies->count, columns[c].width});
	}
	encoder->has_ids = hermite || encoder->bodies->id;
	if (encoder->has_ids)
		add_ids(encoder->bodies, group);

	hid_t sizes = add_group(group, "datatype");
	add_attribute(sizes, "fp_m", H5T_NATIVE_UINT64, (double)state);
	add_attribute(sizes, "flt_pos", H5T_NATIVE_UINT64, (double)state);
	add_attribute(sizes, "flt_vel", H5T_NATIVE_UINT64, (double)state);
	add_attribute(sizes, "flt_acc", H5T_NATIVE_UINT64, (double)force);
	if (hermite)
		add_attribute(sizes, "flt_jrk", H5T_NATIVE_UINT64, (double)force);
	add_changing(encoder, encoder->file, "time", real_type(state), &encoder->bodies->time);
}

static void add_ledger(struct snapshot_encoder *encoder)
{
	const struct ledger *ledger = &encoder->ledger;
	hid_t real = H5T_NATIVE_DOUBLE;
	hid_t group = add_group(encoder->file, "conservative");
	hid_t initial = add_group(group, "initial");
	hid_t current = add_group(group, "current");
	hid_t latest = add_group(group, "latest error");
	hid_t worst = add_group(group, "worst error");
	add_attribute(group, "fp_h", H5T_NATIVE_UINT64, sizeof(double));
	add_changing(encoder, initial, "inv_E_tot", real, &encoder->inverse_energy);
	add_changing(encoder, current, "E_kin", real, &ledger->kinetic);
	add_changing(encoder, current, "E_pot", real, &ledger->potential);
	for (int q = 0; q < CONSERVED; q++) {
		if (q != ENERGY)
			add_changing(encoder, initial, conserved_names[q], real, &ledger->initial[q]);
		add_changing(encoder, current, conserved_names[q], real, &ledger->current[q]);
		add_changing(encoder, latest, conserved_names[q], real, &ledger->error[q]);
		add_changing(encoder, worst, conserved_names[q], real, &ledger->worst[q]);
	}
}

static void add_settings(struct snapshot_encoder *encoder, const struct physics *physics)
{
	hid_t group = add_group(encoder->file, "orrery");
	add_attribute(group, "version", H5T_NATIVE_UINT32, SNAPSHOT_VERSION);
	add_attribute(group, "integrator", H5T_NATIVE_UINT32, physics->integrator);
	add_attribute(group, "precision", H5T_NATIVE_UINT32, physics->precision);
	add_attribute(group, "softening", H5T_NATIVE_DOUBLE, physics->softening);
	add_attribute(group, "time_step", H5T_NATIVE_DOUBLE, physics->time_step);
	add_attribute(group, "eta", H5T_NATIVE_DOUBLE, physics->eta);
	add_attribute(group, "interval", H5T_NATIVE_DOUBLE, physics->interval);
	add_attribute(group, "finish", H5T_NATIVE_DOUBLE, physics->finish);
	add_changing(encoder, group, "number", H5T_NATIVE_UINT32, &encoder->number);
	add_changing(encoder, group, "time", H5T_NATIVE_DOUBLE, &encoder->bodies->time);
}

struct snapshot_encoder *snapshot_encoder_create(const struct bodies *bodies, const struct physics *physics)
{
	struct snapshot_encoder *encoder = app_calloc(1, sizeof *encoder);
	encoder->bodies = bodies;
	encoder->buffer_size = METADATA_SIZE + bodies->count * (sizeof *bodies->body + sizeof *bodies->id);
	encoder->buffer = app_calloc(encoder->buffer_size, 1);

	hid_t access = checked(H5Pcreate(H5P_FILE_ACCESS));
	checked(H5Pset_fapl_core(access, METADATA_SIZE, false));
	/* Closing the file closes everything in it. */
	checked(H5Pset_fclose_degree(access, H5F_CLOSE_STRONG));
	/* HDF5 first tries to open the name on disk, so it is one that cannot exist. */
	encoder->file = checked(H5Fcreate("/dev/null/snapshot", H5F_ACC_TRUNC, H5P_DEFAULT, access));
	H5Pclose(access);
	add_particles(encoder, physics);
	add_ledger(encoder);
	add_settings(encoder, physics);
	return encoder;
}

void snapshot_encoder_destroy(struct snapshot_encoder *encoder)
{
	H5Fclose(encoder->file);
	free(encoder->buffer);
	free(encoder);
}

static void write_column(struct snapshot_encoder *encoder, const struct column *column)
{
	float *narrow = encoder->buffer;
	double *wide = encoder->buffer;
	for (size_t i = 0; i < encoder->bodies->count; i++) {
		const double *values =
			(const double *)((const char *)&encoder->bodies->body[i] + column->offset);
		for (size_t k = 0; k < column->width; k++) {
			if (column->number_size == sizeof(float))
				*narrow++ = (float)values[k];
			else
				*wide++ = values[k];
		}
	}
	checked(H5Dwrite(column->id, real_type(column->number_size), H5S_ALL, H5S_ALL, H5P_DEFAULT,
			 encoder->buffer));
}

const void *snapshot_encode(struct snapshot_encoder *encoder, const struct snapshot_header *header,
			    size_t *size)
{
	encoder->ledger = header->ledger;
	encoder->inverse_energy = 1 / header->ledger.initial[ENERGY];
	encoder->number = (double)header->number;
	for (size_t a = 0; a < encoder->attribute_count; a++)
		checked(H5Awrite(encoder->attributes[a].id, H5T_NATIVE_DOUBLE, encoder->attributes[a].value));
	for (size_t c = 0; c < encoder->column_count; c++)
		write_column(encoder, &encoder->columns[c]);
	checked(H5Fflush(encoder->file, H5F_SCOPE_LOCAL));
	*size = (size_t)checked(H5Fget_file_image(encoder->file, encoder->buffer, encoder->buffer_size));
	return encoder->buffer;
}

static void describe_column(FILE *out, const struct column *column, const char *type, size_t count,
			    const char *h5_name)
{
	if (column->label)
		fprintf(out, "      <Attribute Name=\"%s\" AttributeType=\"%s\" Center=\"Node\">\n",
			column->label, column->width == 1 ? "Scalar" : "Vector");
	else
		fputs("      <Geometry GeometryType=\"XYZ\">\n", out);
	fprintf(out,
		"        <DataItem Dimensions=\"%zu%s\" NumberType=\"%s\" Precision=\"%zu\" Format=\"HDF\">",
		count, column->width == 1 ? "" : " 3", type, column->number_size);
	put_xml_text(h5_name, out);
	fprintf(out, ":/particle/%s</DataItem>\n      </%s>\n", column->name,
		column->label ? "Attribute" : "Geometry");
}

void snapshot_describe(const struct snapshot_encoder *encoder, const char *h5_name, FILE *out)
{
	const struct column ids = {.name = "ID", .label = "ID", .width = 1, .number_size = sizeof(uint32_t)};
	size_t count = encoder->bodies->count;
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<Xdmf Version=\"3.0\">\n"
		"  <Domain>\n"
		"    <Grid Name=\"N-body\" GridType=\"Uniform\">\n"
		"      <Time Value=\"%.15g\"/>\n"
		"      <Topology TopologyType=\"Polyvertex\" NumberOfElements=\"%zu\" "
		"NodesPerElement=\"1\"/>\n",
		encoder->bodies->time, count);
	for (size_t c = 0; c < encoder->column_count; c++)
		describe_column(out, &encoder->columns[c], "Float", count, h5_name);
	if (encoder->has_ids)
		describe_column(out, &ids, "UInt", count, h5_name);
	fputs("    </Grid>\n  </Domain>\n</Xdmf>\n", out);
}
