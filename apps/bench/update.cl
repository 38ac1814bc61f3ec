/* graph_update for OpenCL. Of a, b and c, the first arity - 1 are inputs. */
kernel void update(uint arity, global ulong *out, global ulong *a, global ulong *b, global ulong *c)
{
	ulong sum = (arity > 1 ? *a : 0) + (arity > 2 ? *b : 0) + (arity > 3 ? *c : 0);
	*out = *out * 6364136223846793005UL + sum + 1;
}
