# Everything but main() is a library, so that the tests can call it.
noinst_LTLIBRARIES += apps/nbody/libsimulation.la
apps_nbody_libsimulation_la_SOURCES = apps/nbody/bodies.c apps/nbody/columns.c apps/nbody/fields.c \
	apps/nbody/integrator.c apps/nbody/models.c apps/nbody/output.c apps/nbody/plot.c apps/nbody/recorder.c \
	apps/nbody/partial.c apps/nbody/settings.c apps/nbody/system.c apps/nbody/table.c apps/nbody/text.c
if HAVE_HDF5
apps_nbody_libsimulation_la_SOURCES += apps/nbody/snapshot_read.c apps/nbody/snapshot_write.c
else
apps_nbody_libsimulation_la_SOURCES += apps/nbody/snapshot_absent.c
endif
NBODY_LIBS = apps/nbody/libsimulation.la codelets/nbody/libnbody.la apps/common/libapp.la \
	$(ENGINE_MPI_LIBS) $(ENGINE_LIBS) $(HDF5_LIBS)

bin_PROGRAMS += orrery-nbody
orrery_nbody_SOURCES = apps/nbody/benchmark.c apps/nbody/main.c apps/nbody/simulate.c
orrery_nbody_LDADD = $(NBODY_LIBS)
dist_man_MANS += apps/nbody/orrery-nbody.1
