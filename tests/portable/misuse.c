/* Correct as it stands. misuse.sh replaces one piece at a time, and each result must fail to compile. */
#include <orrery.h>

typedef ORRERY_VECTOR(float) floats;
typedef ORRERY_VECTOR(double) doubles;
typedef ORRERY_MATRIX(float) float_matrix;
struct scaling {
	float factor;
};
struct shift {
	float amount;
};
typedef ORRERY_SIGNATURE(struct scaling, (STARPU_R, floats, x), (STARPU_RW, floats, y)) axpy_codelet;

static void body(void *buffers[], void *arg)
{
	ORRERY_OPEN(axpy_codelet, call, buffers, arg);
	call.y.data[0] = call.args->factor * call.x.data[0];
}

int use(floats x, floats y, doubles wide, float_matrix matrix, float *narrow_data, double *wide_data)
{
	static axpy_codelet axpy = ORRERY_CODELET(axpy_codelet, .cpu_funcs = {body});
	orrery_register_vector(&wide, wide_data, 1);
	orrery_register_matrix(&matrix, narrow_data, 1, 1, 1);
	return orrery_submit(&axpy, &(struct scaling){2}, (STARPU_R, x), (STARPU_RW, y));
}
