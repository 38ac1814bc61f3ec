noinst_LTLIBRARIES += codelets/nbody/libnbody.la
codelets_nbody_libnbody_la_SOURCES = codelets/nbody/codelets.c codelets/nbody/cpu.c \
	codelets/nbody/cpu_single.c codelets/nbody/cpu_mixed.c codelets/nbody/cpu_double.c \
	codelets/nbody/cpu_portable_float.c codelets/nbody/cpu_portable_double.c \
	codelets/nbody/cpu_avx2_float.c codelets/nbody/cpu_avx2_double.c \
	codelets/nbody/cpu_avx512_float.c codelets/nbody/cpu_avx512_double.c
# Square roots vectorise only if they need not set errno.
codelets/nbody/%.lo: AM_CFLAGS += -fno-math-errno
if HAVE_CUDA
codelets_nbody_libnbody_la_SOURCES += codelets/nbody/cuda.cu
endif
if HAVE_OPENCL
codelets_nbody_libnbody_la_SOURCES += codelets/nbody/opencl.c
endif

# OpenCL compiles one string, so the headers that it shares with C and CUDA are joined to its own files.
nbody_program_parts = codelets/nbody/prelude.cl codelets/nbody/layout.h codelets/nbody/law.h \
	codelets/nbody/gpu_forces.h codelets/nbody/motion.h codelets/nbody/kernels.cl
codelets/nbody/program.cl: $(nbody_program_parts)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $^ >$@
$(this_makefile): | codelets/nbody/program.cl.h
CLEANFILES += codelets/nbody/program.cl codelets/nbody/program.cl.h
