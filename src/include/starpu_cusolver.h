/* cuSOLVER on the CUDA workers. Without such workers init and shutdown do nothing. */
#ifndef ORRERY_STARPU_CUSOLVER_H
#define ORRERY_STARPU_CUSOLVER_H

#include <starpu_config.h>

#ifdef STARPU_HAVE_LIBCUSOLVER
#include <cusolverDn.h>
#endif

ORRERY_BEGIN_DECLS

/* Loads cuSOLVER and creates every stream's handle now, rather than on first use. */
void starpu_cusolver_init(void);
/* Destroys the handles; starpu_shutdown does so too. */
void starpu_cusolver_shutdown(void);

#ifdef STARPU_HAVE_LIBCUSOLVER
/* In a codelet: a handle bound to starpu_cuda_get_local_stream(). The program's own threads share one
 * on the first device's default stream. */
cusolverDnHandle_t starpu_cusolverDn_get_local_handle(void);

/* As starpu_cuda_report_error. */
__attribute__((noreturn)) void starpu_cusolver_report_error(const char *function, const char *file, int line,
							    cusolverStatus_t status);
#define STARPU_CUSOLVER_REPORT_ERROR(status)                                                                 \
	starpu_cusolver_report_error(__func__, __FILE__, __LINE__, status)
#endif

ORRERY_END_DECLS

#endif
