/* Shared memory's part in stopping the runtime. */
#ifndef API_SHARED_H
#define API_SHARED_H

/* From now on only the host sees what has been allocated: a later run has devices of its own. */
void shared_forget_devices(void);

#endif
