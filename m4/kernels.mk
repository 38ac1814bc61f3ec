# Rules for device kernels: CUDA sources, and OpenCL sources embedded as C strings.

SUFFIXES = .cu
nvcc_verbose = $(if $(filter 0,$(or $(V),$(AM_DEFAULT_VERBOSITY))),@echo "  NVCC    " $@;)
# Without exceptions and guarded statics the objects need no C++ runtime, so the C compiler links them.
NVCC_COMPILE = $(NVCC) -std=c++17 $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) \
	--compiler-options=-fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics,-Wall \
	$(if $(WERROR_CFLAGS),--Werror=all-warnings) $(NVCC_ARCH_FLAGS) $(NVCCFLAGS) -MMD -MP -MT $@ -MF $*.cu.d

.cu.o:
	$(nvcc_verbose)$(MKDIR_P) $(@D) && $(NVCC_COMPILE) -c -o $@ $<

# -prefer-non-pic keeps libtool from adding a bare -fPIC, which nvcc refuses.
.cu.lo:
	$(nvcc_verbose)$(MKDIR_P) $(@D) && \
		$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(NVCC_COMPILE) -prefer-non-pic -c -o $@ $<

cuda_depfiles = $(wildcard */*/*.cu.d */*/*/*.cu.d)
-include $(cuda_depfiles)

# X.cl.h holds the text of X.cl as one string literal.
opencl_headers = $(patsubst $(srcdir)/%,%.h,$(call sources,*.cl))
%.cl.h: %.cl
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' $< >$@

# Make brings its makefile up to date before any goal, so the strings exist even when one program is built alone.
this_makefile = Makefile
$(this_makefile): | $(opencl_headers)
