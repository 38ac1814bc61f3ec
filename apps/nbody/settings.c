/* The command line of orrery-nbody. */
#include "apps/nbody/settings.h"

#include "apps/common/options.h"
#include "apps/nbody/bodies.h"

#include <string.h>

enum { MOST_BLOCKS = 1024, LONGEST_NAME = 200 };

const char *const integrator_names[] = {"leapfrog", "hermite", NULL};
const char *const precision_names[] = {"single", "mixed", "double", NULL};
static const char *const model_names[] = {"uniform", "plummer", NULL};
static const char *const kernel_names[] = {"plain", "rsqrt", "shared", "best", NULL};
static const char *const isa_names[] = {"portable", "avx2", "avx512", NULL};

struct settings settings_default(void)
{
	return (struct settings){
		.physics = {.softening = 1.5625e-2,
			    .time_step = 7.8125e-3,
			    .eta = 0.1,
			    .interval = 0.125,
			    .finish = 10},
		.num = 1031,
		.seed = 1,
		.mass = 1,
		.radius = 1,
		.virial = -1,
		.kernel = NBODY_BEST,
		.threads = 128,
		.isa = (int)nbody_best_isa(),
		.num_min = 1024,
		.num_max = 4194304,
		.num_bin = 13,
		.elapse_min = 1,
	};
}

static void parse(struct settings *s, int argc, char **argv)
{
	const double tiny = 1e-20;
	const double huge = 1e20;
	struct physics *p = &s->physics;
	const struct app_option options[] = {
		{"integrator", "NAME", "a shared step, or fourth order with block steps",
		 .choice = &p->integrator, .choices = integrator_names},
		{"precision", "NAME", "mixed has FP32 forces and an FP64 state", .choice = &p->precision,
		 .choices = precision_names},
		{"softening", "LENGTH", "Plummer softening; may be 0", .real = &p->softening, .max = huge},
		{"time_step", "TIME", "leapfrog's step", .real = &p->time_step, .min = tiny, .max = huge},
		{"eta", "X", "Hermite's accuracy; smaller is finer", .real = &p->eta, .min = 1e-4, .max = 1},
		{"finish", "TIME", "when the run ends", .real = &p->finish, .max = huge},
		{"interval", "TIME", "between snapshots", .real = &p->interval, .min = tiny, .max = huge},
		{"model", "NAME", "the sphere to start from", .choice = &s->model, .choices = model_names},
		{"num", "N", "its number of bodies", .integer = &s->num, .min = 1, .max = MOST_BODIES},
		{"mass", "MASS", "its total mass", .real = &s->mass, .min = tiny, .max = huge},
		{"radius", "LENGTH", "its radius, or Plummer's scale length", .real = &s->radius, .min = tiny,
		 .max = huge},
		{"virial", "X", "its K/|W| (0.2 if uniform, 0.5 for Plummer)", .real = &s->virial,
		 .max = 1e6},
		{"seed", "N", "of its random numbers", .integer = &s->seed, .max = 9e18},
		{"initial", "FILE", "start from a snapshot, or a table of m x y z vx vy vz",
		 .text = &s->initial},
		{"restart", "FILE", "go on from a snapshot, with its run's name and settings",
		 .text = &s->restart},
		{"file", "NAME", "of the output (collapse, or the next free name)", .text = &s->file},
		{"overwrite", NULL, "replace an earlier run's snapshots", .flag = &s->overwrite},
		{"no-snapshots", NULL, "write only the log and the plot", .flag = &s->no_snapshots},
		{"kernel", "NAME", "the GPU force kernel", .choice = &s->kernel, .choices = kernel_names},
		{"threads", "N", "its block size, a multiple of 32", .integer = &s->threads,
		 .min = NBODY_CHUNK, .max = NBODY_MOST_THREADS},
		{"simd", "NAME", "the CPU force kernel", .choice = &s->isa, .choices = isa_names},
		{"blocks", "N", "split the bodies in N, and let every worker take part",
		 .integer = &s->blocks, .min = 1, .max = MOST_BLOCKS},
		{"benchmark", NULL, "time the forces over a range of N, and run nothing",
		 .flag = &s->benchmark},
		{"num_min", "N", "the benchmark's least N", .real = &s->num_min, .min = 1,
		 .max = MOST_BODIES},
		{"num_max", "N", "its greatest", .real = &s->num_max, .min = 1, .max = MOST_BODIES},
		{"num_bin", "N", "how many it times", .integer = &s->num_bin, .min = 1, .max = 1000},
		{"elapse_min", "SECONDS", "how long it times each", .real = &s->elapse_min, .max = 3600},
		{0},
	};
	const struct app_command command = {
		.name = "orrery-nbody",
		.summary =
			"Integrates a self-gravitating system (G = 1) by direct summation, on CPUs and GPUs.",
		.options = options,
		.epilogue =
			"Writes dat/NAME_snpNNN.h5 and .xdmf, log/NAME_run.csv and log/NAME_run.svg.\n"
			"Ctrl-C leaves a snapshot to --restart from. Any option of the benchmark selects it.",
	};
	app_parse(&command, argc, argv);
}

/* Whether the line has an option of the benchmark, even one that repeats its default. */
static bool asks_for_sweep(int argc, char **argv)
{
	struct settings probe = settings_default();
	probe.num_min = probe.num_max = probe.elapse_min = -1;
	probe.num_bin = -1;
	parse(&probe, argc, argv);
	return probe.num_min >= 0 || probe.num_max >= 0 || probe.elapse_min >= 0 || probe.num_bin >= 0;
}

static bool is_plain_name(const char *name)
{
	/* XDMF ends a file's name at the first colon, and trims blanks from it. */
	for (const char *c = name; *c; c++)
		if ((unsigned char)*c < ' ' || *c == '/' || *c == ':')
			return false;
	return name[0] && name[0] != ' ' && strlen(name) <= LONGEST_NAME;
}

void settings_parse(struct settings *settings, int argc, char **argv)
{
	settings->program = argv[0];
	parse(settings, argc, argv);
	settings->benchmark |= asks_for_sweep(argc, argv);
	if (settings->initial && settings->restart)
		app_usage_error("give --initial or --restart, not both");
	if (settings->benchmark && (settings->initial || settings->restart))
		app_usage_error("the benchmark makes its own bodies, so it takes no --initial or --restart");
	if (settings->num_min > settings->num_max)
		app_usage_error("--num_min (%.0f) is above --num_max (%.0f)", settings->num_min,
				settings->num_max);
	if (settings->threads % NBODY_CHUNK)
		app_usage_error("--threads must be a multiple of %d, not %ld", NBODY_CHUNK,
				settings->threads);
	if (settings->kernel == NBODY_BEST && settings->threads > NBODY_MOST_BEST_THREADS)
		app_usage_error("--threads is at most %d with --kernel best", NBODY_MOST_BEST_THREADS);
	if (settings->isa > (int)nbody_best_isa())
		app_usage_error("this processor cannot run --simd %s", isa_names[settings->isa]);
	if (settings->file && !is_plain_name(settings->file))
		app_usage_error("--file takes a name of 1 to %d characters, without '/' or ':'; "
				"the files go to dat/ and log/",
				LONGEST_NAME);
}

struct nbody_method settings_method(const struct settings *settings)
{
	return (struct nbody_method){
		.precision = (enum nbody_precision)settings->physics.precision,
		.law = settings->physics.integrator == HERMITE ? NBODY_JERK : NBODY_ACCELERATION,
		.kernel = (enum nbody_kernel)settings->kernel,
		.threads = (unsigned)settings->threads,
		.isa = (enum nbody_isa)settings->isa,
	};
}
