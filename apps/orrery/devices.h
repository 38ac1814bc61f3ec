/* Lists every device that the vendors' APIs show, whether the running runtime uses it or not. */
#ifndef ORRERY_DEVICES_H
#define ORRERY_DEVICES_H

/* Each adds items to the listing, and returns NULL or why there is nothing to list. */
const char *list_cuda_devices(void);
const char *list_opencl_devices(void);

#endif
