/* The choice of devices by ORRERY_DEVICES: alternatives apart by commas, each of terms apart by colons. A
 * device is chosen if it meets every term of one alternative. */
#ifndef DRIVERS_CHOICE_H
#define DRIVERS_CHOICE_H

#include "drivers/driver.h"

/* Takes the choice for a run; null or blank means none. `source` names it in messages. Returns 0 or -EINVAL.
 */
int choice_set(const char *text, const char *source);
/* The choice, or null. */
const char *choice_text(void);
bool choice_admits(enum starpu_worker_archtype api, const struct orrery_device *device);

#endif
