# How users' builds find the library: by its own pkg-config files, or through the drop-in tree. That is a private
# folder of links, laid out like an installed StarPU, which nothing finds until `orrery env` points at it.

# Empty without the MPI library.
mpi_library = $(filter liborrery-mpi.la,$(lib_LTLIBRARIES))

nodist_pkgconfig_DATA = pkgconfig/orrery.pc $(mpi_library:lib%.la=pkgconfig/%.pc)
ENGINE_CPPFLAGS += -DORRERY_DROP_IN_DIR='"$(DROP_IN_DIR)"'
$(filter %env.o,$(orrery_OBJECTS)): Makefile

drop_in = $(DESTDIR)$(DROP_IN_DIR)

# $(call drop_in_library,OURS,THEIRS). A program linked with their name asks for our soname when it runs.
define drop_in_library
ln -sfr '$(DESTDIR)$(libdir)/lib$(1).so.0' '$(drop_in)/lib/'
ln -sf lib$(1).so.0 '$(drop_in)/lib/lib$(2)-1.4.so'
ln -sf lib$(1).so.0 '$(drop_in)/lib/lib$(2)-1.3.so'
$(INSTALL_DATA) pkgconfig/$(2)-1.4.pc '$(drop_in)/lib/pkgconfig/'
ln -sf $(2)-1.4.pc '$(drop_in)/lib/pkgconfig/$(2)-1.3.pc'
ln -sf $(2)-1.4.pc '$(drop_in)/lib/pkgconfig/lib$(2).pc'
endef

install-data-hook:
	$(MKDIR_P) '$(drop_in)/lib/pkgconfig' '$(drop_in)/include/starpu'
	ln -sfnr '$(DESTDIR)$(pkgincludedir)' '$(drop_in)/include/starpu/1.4'
	ln -sfn 1.4 '$(drop_in)/include/starpu/1.3'
	$(call drop_in_library,orrery,starpu)
	$(if $(mpi_library),$(call drop_in_library,orrery-mpi,starpumpi))

uninstall-local:
	rm -rf '$(drop_in)'
