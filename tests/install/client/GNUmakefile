# A user's makefile.
MODULE = orrery
CFLAGS += $(shell pkg-config --cflags $(MODULE))
LDLIBS += $(shell pkg-config --libs $(MODULE))

scale:

scale-nvcc: scale.c
	$(NVCC) -x cu $(CFLAGS) -o $@ $< $(LDLIBS)
