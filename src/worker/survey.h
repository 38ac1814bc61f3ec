/* Deciding, from the settings and the hardware, which devices and workers a run has. */
#ifndef WORKER_SURVEY_H
#define WORKER_SURVEY_H

#include "base/settings.h"
#include <starpu.h>

/* A setting or its field of starpu_conf, whichever prevails; -1 in the field means that it is not set. */
long survey_setting(const struct starpu_conf *conf, enum setting_id id, int field);

/* Opens the devices, and fills in the nodes and the machine. Returns 0 or a negative errno value. */
int survey(const struct starpu_conf *conf);

#endif
