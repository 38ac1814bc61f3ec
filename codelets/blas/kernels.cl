/* Dense kernels on column-major matrices of any size. The host defines:
 *   BITS   32 or 64, the precision
 *   GROUP  the side of gemm_local's square work-group
 *   DEPTH  how much of the inner dimension gemm_local holds in local memory at a time
 * A matrix arrives as a buffer, an offset in elements and a leading dimension. */
#if BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double4 real4;
#else
typedef float real;
typedef float4 real4;
#endif

/* c = alpha a b + beta c, for c of m by n and a of m by k. With beta 0, c is not read. With `transposed`, b is
 * stored as its transpose. With `lower`, c is left alone above its diagonal. */
#define GEMM_PARAMETERS \
	int m, int n, int k, float alpha, float beta, int transposed, int lower, \
	global const real *a, ulong a_offset, int lda, global const real *b, ulong b_offset, int ldb, \
	global real *c, ulong c_offset, int ldc

size_t at(int row, int column, int ld)
{
	return (size_t)column * ld + row;
}

/* One work-item an element, which it sums in global memory. */
kernel void gemm_naive(GEMM_PARAMETERS)
{
	int i = get_global_id(0), j = get_global_id(1);
	if (i >= m || j >= n || (lower && i < j))
		return;
	global real *sum = c + c_offset + at(i, j, ldc);
	*sum = beta == 0 ? 0 : beta * *sum;
	for (int p = 0; p < k; p++)
		*sum += alpha * a[a_offset + at(i, p, lda)] * b[b_offset + (transposed ? at(j, p, ldb) : at(p, j, ldb))];
}

void accumulate(global real *c, real product, float beta)
{
	*c = beta == 0 ? product : product + beta * *c;
}

/* One work-item an element, which it sums in a register. */
kernel void gemm_private(GEMM_PARAMETERS)
{
	int i = get_global_id(0), j = get_global_id(1);
	if (i >= m || j >= n || (lower && i < j))
		return;
	real sum = 0;
	for (int p = 0; p < k; p++)
		sum += a[a_offset + at(i, p, lda)] * b[b_offset + (transposed ? at(j, p, ldb) : at(p, j, ldb))];
	accumulate(c + c_offset + at(i, j, ldc), alpha * sum, beta);
}

#define SIDE (8 * GROUP)                /* of the block of c that a work-group computes */
#define QUADS (SIDE / 4)                /* vectors along that side */
#define PITCH (QUADS + 1)               /* the spare vector spreads transposing stores over the banks */
#define ITEMS (GROUP * GROUP)
#define LOADS (QUADS * DEPTH / ITEMS)   /* vectors of a panel that each work-item fetches */

/* Four elements down a column, with zeros beyond the matrix. */
real4 fetch_edge(global const real *x, int ld, int row, int column, int rows, int columns)
{
	real4 quad = 0;
	if (column < columns) {
		x += at(row, column, ld);
		quad.x = row < rows ? x[0] : 0;
		quad.y = row + 1 < rows ? x[1] : 0;
		quad.z = row + 2 < rows ? x[2] : 0;
		quad.w = row + 3 < rows ? x[3] : 0;
	}
	return quad;
}

/* Fetches this work-item's part of a panel that is `height` vectors tall. `whole` promises that the panel is
 * aligned and lies inside the rows by columns that remain of the matrix. */
void fetch(real4 *part, global const real *x, int ld, int height, int rows, int columns, bool whole, int item)
{
#pragma unroll
	for (int l = 0; l < LOADS; l++) {
		int row = (item + l * ITEMS) % height * 4, column = (item + l * ITEMS) / height;
		part[l] = whole ? *(global const real4 *)(x + at(row, column, ld))
				: fetch_edge(x, ld, row, column, rows, columns);
	}
}

void stage(local real4 *panel, const real4 *part, int item)
{
#pragma unroll
	for (int l = 0; l < LOADS; l++)
		panel[(item + l * ITEMS) / QUADS * PITCH + (item + l * ITEMS) % QUADS] = part[l];
}

void stage_transposing(local real4 *panel, const real4 *part, int item)
{
#pragma unroll
	for (int l = 0; l < LOADS; l++) {
		int depth = (item + l * ITEMS) % (DEPTH / 4) * 4, column = (item + l * ITEMS) / (DEPTH / 4);
		local real *to = (local real *)(panel + depth * PITCH) + column;
		to[0] = part[l].x;
		to[4 * PITCH] = part[l].y;
		to[8 * PITCH] = part[l].z;
		to[12 * PITCH] = part[l].w;
	}
}

/* sum[4 * (2 * right + down) + j] is column j of one of the work-item's four 4 by 4 blocks. They lie half a
 * side apart, so that neighbouring work-items read neighbouring vectors. */
void multiply_panels(real4 *sum, local const real4 *a, local const real4 *b)
{
#pragma unroll
	for (int p = 0; p < DEPTH; p++) {
#pragma unroll
		for (int block = 0; block < 4; block++) {
			real4 column = a[p * PITCH + block % 2 * GROUP], row = b[p * PITCH + block / 2 * GROUP];
			sum[4 * block] += column * row.x;
			sum[4 * block + 1] += column * row.y;
			sum[4 * block + 2] += column * row.z;
			sum[4 * block + 3] += column * row.w;
		}
	}
}

/* Accumulates four elements down a column from `row`, those from `first` to before `end` only. */
void accumulate_quad(global real *c, real4 product, float beta, int row, int first, int end, bool aligned)
{
	if (aligned && row >= first && row + 4 <= end) {
		global real4 *quad = (global real4 *)(c + row);
		*quad = beta == 0 ? product : product + (real)beta * *quad;
		return;
	}
#pragma unroll 1
	for (int i = row; i < min(row + 4, end); i++) {
		if (i >= first)
			accumulate(c + i, product.x, beta);
		product = product.yzwx;
	}
}

/* A work-group computes a block of c from panels of a and b in local memory, each work-item 8 by 8 elements
 * in registers. The next panels are fetched while these are multiplied; with two of each in local memory, one
 * barrier a step is enough. */
kernel __attribute__((reqd_work_group_size(GROUP, GROUP, 1))) void gemm_local(GEMM_PARAMETERS)
{
	local real4 a_panels[2][DEPTH * PITCH], b_panels[2][DEPTH * PITCH];
	int top = get_group_id(0) * SIDE, left = get_group_id(1) * SIDE;
	if (lower && top < left)
		return;
	int x = get_local_id(0), y = get_local_id(1), item = y * GROUP + x;
	bool interior = (a_offset | b_offset | lda | ldb) % 4 == 0 && top + SIDE <= m && left + SIDE <= n;
	a += a_offset + top;
	b += b_offset + (transposed ? left : at(0, left, ldb));

	real4 sum[16], a_part[LOADS], b_part[LOADS];
#pragma unroll
	for (int s = 0; s < 16; s++)
		sum[s] = 0;
	for (int p = 0, turn = 0; p < k + DEPTH; p += DEPTH, turn ^= 1) {
		if (interior && p + DEPTH <= k) {
			fetch(a_part, a, lda, QUADS, 0, 0, true, item);
			if (transposed)
				fetch(b_part, b, ldb, QUADS, 0, 0, true, item);
			else
				fetch(b_part, b, ldb, DEPTH / 4, 0, 0, true, item);
		} else {
			fetch(a_part, a, lda, QUADS, m - top, k - p, false, item);
			if (transposed)
				fetch(b_part, b, ldb, QUADS, n - left, k - p, false, item);
			else
				fetch(b_part, b, ldb, DEPTH / 4, k - p, n - left, false, item);
		}
		a += at(0, DEPTH, lda);
		b += transposed ? at(0, DEPTH, ldb) : DEPTH;
		if (p > 0)
			multiply_panels(sum, a_panels[turn ^ 1] + x, b_panels[turn ^ 1] + y);
		stage(a_panels[turn], a_part, item);
		if (transposed)
			stage(b_panels[turn], b_part, item);
		else
			stage_transposing(b_panels[turn], b_part, item);
		barrier(CLK_LOCAL_MEM_FENCE);
	}

#pragma unroll
	for (int s = 0; s < 16; s++) {
		int i = top + 4 * (x + s / 4 % 2 * GROUP), j = left + 4 * (y + s / 8 * GROUP) + s % 4;
		if (j < n)
			accumulate_quad(c + c_offset + at(0, j, ldc), (real)alpha * sum[s], beta, i, lower ? j : 0, m,
					(c_offset | ldc) % 4 == 0);
	}
}

/* to = from, or the identity. */
kernel void assign(int m, int n, int identity, global const real *from, ulong from_offset, int from_ld,
		   global real *to, ulong to_offset, int to_ld)
{
	int i = get_global_id(0), j = get_global_id(1);
	if (i < m && j < n)
		to[to_offset + at(i, j, to_ld)] = identity ? i == j : from[from_offset + at(i, j, from_ld)];
}

/* b = b / transpose(l) for a narrow b of m by n, one work-item a row. */
kernel void trsm_narrow(int m, int n, global const real *l, ulong l_offset, int ldl, global real *b,
			ulong b_offset, int ldb)
{
	if (get_global_id(0) >= m)
		return;
	l += l_offset;
	b += b_offset + get_global_id(0);
	for (int j = 0; j < n; j++) {
		real rest = b[at(0, j, ldb)];
		for (int p = 0; p < j; p++)
			rest -= b[at(0, p, ldb)] * l[at(j, p, ldl)];
		b[at(0, j, ldb)] = rest / l[at(j, j, ldl)];
	}
}

/* Factors a small block that starts at row `first` of its tile, in one work-group. *status becomes the row of
 * the tile, counted from 1, of the first pivot that is not positive, or 0. */
kernel void potrf_small(int n, int first, global real *a, ulong a_offset, int lda, global int *status,
			ulong status_offset, int status_ld)
{
	int item = get_local_id(0), items = get_local_size(0);
	a += a_offset;
	status += status_offset;
	if (item == 0 && first == 0)
		*status = 0;
	for (int j = 0; j < n; j++) {
		for (int i = j + item; i < n; i += items) {
			real rest = a[at(i, j, lda)];
			for (int p = 0; p < j; p++)
				rest -= a[at(i, p, lda)] * a[at(j, p, lda)];
			a[at(i, j, lda)] = rest;
		}
		barrier(CLK_GLOBAL_MEM_FENCE);
		real pivot = a[at(j, j, lda)];
		barrier(CLK_GLOBAL_MEM_FENCE);
		if (item == 0 && !(pivot > 0) && *status == 0)
			*status = first + j + 1;
		for (int i = j + item; i < n; i += items)
			a[at(i, j, lda)] /= sqrt(pivot);
		barrier(CLK_GLOBAL_MEM_FENCE);
	}
}
