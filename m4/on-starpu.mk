# --with-starpu: on-starpu/ is a second build tree, made of links to the sources and configured with the same
# options but the other engine. Links let it work when the first tree is the source tree itself.

if ALSO_ON_STARPU
on-starpu-sources: Makefile config.h
	@for file in $(patsubst $(srcdir)/%,%,$(DISTFILES)); do \
		test -e on-starpu/$$file || test ! -e $(srcdir)/$$file || \
			{ $(MKDIR_P) on-starpu/$$(dirname $$file) && ln -sf '$(abs_srcdir)'/$$file on-starpu/$$file; } || exit; \
	done

on-starpu/config.status: config.status | on-starpu-sources
	options=$$(./config.status --config) && cd on-starpu && \
		eval ./configure "$$options" --quiet --srcdir=. --cache-file=/dev/null --with-engine=starpu

on-starpu-all: on-starpu/config.status
	$(MAKE) -C on-starpu

all-local: on-starpu-all

check-local: on-starpu-all
	$(MAKE) -C on-starpu check
endif

clean-on-starpu:
	rm -rf on-starpu

.PHONY: on-starpu-sources on-starpu-all clean-on-starpu
