#include "worker/survey.h"

#include "data/node.h"
#include "drivers/choice.h"
#include "worker/cgroup.h"
#include "worker/share.h"
#include "worker/topology.h"
#include <errno.h>
#include <string.h>

/* The rest of a device's memory is left to its libraries and to other processes. */
#define DEFAULT_MEMORY_SHARE 0.9

long survey_setting(const struct starpu_conf *conf, enum setting_id id, int field)
{
	return field >= 0 && (conf->precedence_over_environment_variables || !setting_text(id))
		       ? field
		       : setting_integer(id);
}

static bool is_already_open(const struct device *device)
{
	static const unsigned char unknown[UUID_SIZE];
	for (unsigned node = 1; node < node_count && memcmp(device->uuid, unknown, UUID_SIZE) != 0; node++)
		if (nodes[node].device->driver != device->driver &&
		    !memcmp(nodes[node].device->uuid, device->uuid, UUID_SIZE))
			return true;
	return false;
}

/* Returns 1 if the device is used, 0 if it is left out, or a negative errno value. */
static int use_device(const struct driver *driver, unsigned devid, bool named, unsigned users)
{
	struct device *device = device_describe(driver, (int)devid);
	if (!device)
		return 0;
	unsigned count = driver->concurrent ? (unsigned)setting_integer(SETTING_NWORKER_PER_CUDA) : 1;
	if (!choice_admits(driver->kind, &device->properties) || (!named && is_already_open(device)) ||
	    !device_open(device, count)) {
		device_close(device);
		return 0;
	}
	device->pipelined = setting_integer(driver->pipeline_setting) > 0;
	size_t limit = limit_from_mib(setting_for_device(driver->limit_setting, (int)devid), SIZE_MAX);
	limit = limit == SIZE_MAX ? (size_t)(DEFAULT_MEMORY_SHARE * (double)device->memory) / users : limit;
	int node = node_add(device, limit < device->memory ? limit : device->memory);
	if (node < 0)
		return node;
	for (unsigned i = 0; i < device->lane_count; i++) {
		unsigned nth = i < FIRST_KERNEL_LANE ? 0 : (i - FIRST_KERNEL_LANE) / device->lanes_per_worker;
		device->lanes[i].worker = (int)(machine.worker_count + nth);
	}
	int status = machine_add_workers(driver->kind, (unsigned)node, (int)devid, count);
	return status ? status : 1;
}

/* One driver's part in a run. */
struct census {
	const struct driver *driver;
	long wanted;           /* devices, or -1 for all */
	const unsigned *named; /* in starpu_conf, or null */
	unsigned present;
	bool on_thread;
	pthread_t thread;
};

static void *count_devices(void *arg)
{
	struct census *census = arg;
	census->present = census->wanted ? census->driver->count() : 0;
	return NULL;
}

/* A vendor's driver takes tens of milliseconds to load, so all but the first load on threads of their own. */
static void start_census(struct census *census, const struct driver *driver, const struct starpu_conf *conf,
			 bool aside)
{
	bool cuda = driver->kind == STARPU_CUDA_WORKER;
	*census = (struct census){
		.driver = driver,
		.wanted = survey_setting(conf, driver->count_setting, cuda ? conf->ncuda : conf->nopencl)};
	if (cuda ? conf->use_explicit_workers_cuda_gpuid : conf->use_explicit_workers_opencl_gpuid)
		census->named = cuda ? conf->workers_cuda_gpuid : conf->workers_opencl_gpuid;
	census->on_thread =
		aside && census->wanted && !pthread_create(&census->thread, NULL, count_devices, census);
}

static void end_census(struct census *census)
{
	if (census->on_thread)
		pthread_join(census->thread, NULL);
	else
		count_devices(census);
}

static int use_driver(const struct census *census)
{
	const struct driver *driver = census->driver;
	long wanted = census->wanted;
	unsigned present = census->present;
	bool in_conf = census->named;
	unsigned ids[STARPU_MAXCUDADEVS];
	size_t count = in_conf ? 0 : setting_list(driver->ids_setting, present, ids, COUNT_OF(ids));
	bool named = count || in_conf;
	struct portion mine =
		named ? (struct portion){0, present, 1} : share_portion(share_of_machine(), present);
	/* A batch system may have shown each rank a device of its own. */
	unsigned users = getenv("CUDA_VISIBLE_DEVICES") ? 1 : mine.users;
	size_t unlisted = in_conf && wanted > 0 ? (size_t)wanted : mine.count;
	for (size_t end = count ? 0 : unlisted; count < end && count < COUNT_OF(ids); count++)
		ids[count] = in_conf ? census->named[count] : mine.first + (unsigned)count;
	long used = 0;
	for (size_t i = 0; present && i < count && used != wanted; i++) {
		if (ids[i] >= present)
			return refuse("%s names device %u; it accepts 0 to %u here",
				      in_conf ? "starpu_conf" : settings[driver->ids_setting].name, ids[i],
				      present - 1);
		int status = use_device(driver, ids[i], named, users);
		if (status < 0)
			return status;
		used += status;
	}
	if (used < wanted)
		warn("%ld %s devices were asked for, and %ld can be used", wanted, kind_name(driver->kind),
		     used);
	return 0;
}

/* Fewer CPUs than workers are used in turn. */
static int bind_workers(const struct starpu_conf *conf, const unsigned *cpus, size_t count)
{
	for (unsigned worker = 0; count && worker < machine.worker_count; worker++) {
		unsigned cpu = cpus[worker % count];
		if (cpu >= topology_cpu_count())
			return refuse("%s names CPU %u; it accepts 0 to %u here",
				      conf->use_explicit_workers_bindid
					      ? "starpu_conf"
					      : settings[SETTING_WORKERS_CPUID].name,
				      cpu, topology_cpu_count() - 1);
		machine.workers[worker].cpu = (int)cpu;
	}
	return 0;
}

static int use_cpus(const struct starpu_conf *conf)
{
	unsigned listed[STARPU_NMAXWORKERS];
	size_t listed_count =
		setting_list(SETTING_WORKERS_CPUID, topology_cpu_count(), listed, COUNT_OF(listed));
	long count =
		survey_setting(conf, setting_text(SETTING_NCPU) ? SETTING_NCPU : SETTING_NCPUS, conf->ncpus);
	if (count < 0) {
		count = (long)(listed_count ? listed_count : machine.core_count) - machine.worker_count -
			survey_setting(conf, SETTING_RESERVE_NCPU, conf->reserve_ncpus);
		long most = STARPU_NMAXWORKERS - (long)machine.worker_count;
		count = count < 1 ? 1 : count > most ? most : count;
	}
	int status = machine_add_workers(STARPU_CPU_WORKER, STARPU_MAIN_RAM, 0, (unsigned)count);
	if (status || setting_integer(SETTING_WORKERS_NOBIND))
		return status;
	if (conf->use_explicit_workers_bindid)
		return bind_workers(conf, conf->workers_bindid, STARPU_NMAXWORKERS);
	if (!listed_count && (machine.worker_count > 1 || !setting_text(SETTING_NCPU)))
		topology_warn_if_narrow();
	return bind_workers(conf, listed, listed_count);
}

static int read_choice(const struct starpu_conf *conf)
{
	const char *set = setting_text(SETTING_DEVICES);
	return conf->orrery_devices && (!set || conf->precedence_over_environment_variables)
		       ? choice_set(conf->orrery_devices, "starpu_conf's orrery_devices")
		       : choice_set(set, settings[SETTING_DEVICES].name);
}

int survey(const struct starpu_conf *conf)
{
	int status = topology_load();
	status = status ? status : read_choice(conf);
	nodes_open(cgroup_memory_cap());
	struct census censuses[STARPU_NARCH];
	size_t count = 0;
	for (; drivers[count]; count++)
		start_census(&censuses[count], drivers[count], conf, count && censuses[0].wanted);
	for (size_t i = 0; i < count; i++) {
		end_census(&censuses[i]);
		status = status ? status : use_driver(&censuses[i]);
	}
	if (!status && choice_text() && node_count == 1) {
		report("no device that can be used meets the choice \"%.200s\"; `orrery machine` lists them",
		       choice_text());
		return -ENODEV;
	}
	status = status ? status : use_cpus(conf);
	return status || machine.worker_count ? status : -ENODEV;
}
