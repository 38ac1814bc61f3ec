# liborrery-mpi. It has its own copy of the containers, and reaches the rest of the core through api/bridge.h.
if HAVE_MPI
lib_LTLIBRARIES += liborrery-mpi.la
liborrery_mpi_la_LIBADD = liborrery.la $(MPI_LIBS) $(CUDA_LIBS)
liborrery_mpi_la_LDFLAGS = -version-info 0:0:0 -no-undefined
liborrery_mpi_la_SOURCES = \
	src/base/heap.c \
	src/base/pool.c \
	src/base/sync.c \
	src/mpi/cache.c \
	src/mpi/census.c \
	src/mpi/channel.c \
	src/mpi/courier.c \
	src/mpi/exchange.c \
	src/mpi/explicit.c \
	src/mpi/group.c \
	src/mpi/insert.c \
	src/mpi/move.c \
	src/mpi/outline.c \
	src/mpi/payload.c \
	src/mpi/place.c \
	src/mpi/receiving.c \
	src/mpi/reduce.c \
	src/mpi/sending.c \
	src/mpi/session.c \
	src/mpi/spread.c \
	src/mpi/tags.c \
	src/mpi/transfer.c \
	src/mpi/wire.c
endif
