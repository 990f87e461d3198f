# Builds for other systems: the portable file, the Debian package, and a check with musl.
.PHONY: portable deb musl test-systems have-portable have-deb have-musl

have-portable have-deb have-musl: have-build
	$(Q)sh .make/deps.sh check $(@:have-%=%)

# Both foreign builds take these libraries from the system's static archives.
STATIC_LIBRARIES := ncursesw tinfo dw elf jansson zstd lzma bz2 z iberty
foreign_flags = --old-file=have-build BUILD=$(1) \
    LIBRARY_CFLAGS='-isystem $(1)/system/include -DNCURSES_WIDECHAR' \
    LIBRARY_LIBS='-L$(1)/system/lib $(STATIC_LIBRARIES:%=-l%)' \
    WARNINGS='-Wall -Wno-stringop-truncation \
              -Werror=implicit-function-declaration -Werror=incompatible-pointer-types'

PORTABLE_BUILD ?= $(BUILD)/portable
PORTABLE := $(PORTABLE_BUILD)/ptop
PORTABLE_WORK := $(PORTABLE_BUILD)/work
PORTABLE_CFLAGS ?= -O2
TOOLCHAIN := $(PORTABLE_BUILD)/toolchain
portable_tool = $(abspath $(TOOLCHAIN))/bin/$(shell uname -m)-conda-linux-gnu-$(1)
PORTABLE_FLAGS = $(call foreign_flags,$(PORTABLE_WORK)) CC='$(CCACHE) $(call portable_tool,gcc)' \
    CFLAGS='$(PORTABLE_CFLAGS) -ffunction-sections -fdata-sections' CPPFLAGS= LDLIBS= \
    LDFLAGS='-Wl,--gc-sections,-z,relro,--build-id,--strip-debug' CARRIES_FILES=1

portable: | have-portable ## Build build/portable/ptop, one file that needs only glibc 2.28
	$(Q)sh .make/foreign.sh toolchain $(TOOLCHAIN)
	$(Q)sh .make/foreign.sh libraries $(PORTABLE_WORK)/system $(STATIC_LIBRARIES)
	$(Q)$(MAKE) $(JOBS) $(PORTABLE_FLAGS) $(PORTABLE_WORK)/ptop
	$(call say,STRIP,$(PORTABLE))
	$(Q)strip -o $(PORTABLE).part $(PORTABLE_WORK)/ptop
	$(Q)sh .make/foreign.sh check $(PORTABLE).part $(PORTABLE_WORK)/libptop-*.so
	$(Q)mv $(PORTABLE).part $(PORTABLE)

ifdef CARRIES_FILES
$(BUILD)/ptop: $(BUILD)/carried.o
$(BUILD)/carried.o: $(PRELOAD) .make/carry.sh $(STATIC_LIBRARIES:%=$(BUILD)/system/lib/lib%.a)
	$(call say,GEN,$@)
	$(Q)sh .make/carry.sh $(BUILD)/carried $(filter %.so %.a,$^) >$(@:.o=.s)
	$(Q)$(CC) -c $(@:.o=.s) -o $@
endif

# What takes the portable file in waits for it, if this run of make builds it.
ASKED_PORTABLE := $(if $(call goals,portable test-systems),portable)

# ptop record --host copies it from here.
INSTALLED_PORTABLE = $(DESTDIR)$(LIBDIR)/ptop/portable/ptop-$(shell uname -m)
.PHONY: install-portable uninstall-portable
install: install-portable
install-portable: all $(ASKED_PORTABLE)
	$(Q)[ ! -e $(PORTABLE) ] || install -D -m 755 $(PORTABLE) "$(INSTALLED_PORTABLE)"
	$(Q)[ ! -e $(PORTABLE) ] || [ "$$($(PORTABLE) --version)" = "$$($(BUILD)/ptop --version)" ] || \
	    echo "$(PORTABLE) is from another commit: run 'make portable', and install again." >&2

uninstall: uninstall-portable
uninstall-portable:
	$(Q)$(RM) "$(INSTALLED_PORTABLE)"
	$(Q)rmdir "$(DESTDIR)$(LIBDIR)/ptop/portable" "$(DESTDIR)$(LIBDIR)/ptop" 2>/dev/null || true

DEB_WORK := $(BUILD)/deb
deb: all $(ASKED_PORTABLE) | have-deb ## Build build/ptop_VERSION_ARCH.deb, with the portable file if that is built
	$(Q)$(RM) -r $(DEB_WORK)
	$(Q)umask 022 && $(MAKE) -s install DESTDIR=$(DEB_WORK)/debian/ptop PREFIX=/usr \
	    BINDIR=/usr/bin LIBDIR=/usr/lib INCLUDEDIR=/usr/include DATADIR=/usr/share \
	    MANDIR=/usr/share/man ZSH_COMPLETION=$(DEB_WORK)/debian/ptop/usr/share/zsh/vendor-completions/_ptop
	$(call say,DEB,$(BUILD)/ptop_$(VERSION)_$(shell dpkg --print-architecture).deb)
	$(Q)sh .make/deb/pack.sh $(DEB_WORK) $(VERSION) $(BUILD)

# On a musl system, plain make is enough. This shows on a glibc system that it would be. The system's
# archives were compiled for glibc, so one object stands in for what they expect of it.
MUSL_BUILD := $(BUILD)/musl
musl: | have-musl
	$(Q)sh .make/foreign.sh libraries $(MUSL_BUILD)/system $(STATIC_LIBRARIES)
	$(Q)sh .make/foreign.sh kernel-headers $(MUSL_BUILD)/system
	$(Q)musl-gcc -w -c tests/systems/glibc_names.c -o $(MUSL_BUILD)/glibc_names.o
	$(Q)$(MAKE) $(JOBS) $(call foreign_flags,$(MUSL_BUILD)) CC='$(CCACHE) musl-gcc' HAS_SAMPLER= \
	    CFLAGS=-O0 LDFLAGS= LDLIBS=$(MUSL_BUILD)/glibc_names.o $(MUSL_BUILD)/ptop

# Programs for the root with glibc 2.28. They show that libptop builds there too.
OLD_PROGRAMS := $(addprefix $(PORTABLE_WORK)/,libptop.so tests/record/instrumented/rare_stutter \
    $(addprefix tests/record/workloads/,plain steady locks leaks unseen starter))
SYSTEM_SUITES ?= $(wildcard tests/systems/*_check.py)
test-systems: portable musl deb | have-test ## As root: try the portable file on glibc 2.28, the package, and a build with musl
	$(Q)$(MAKE) $(JOBS) -s $(PORTABLE_FLAGS) $(OLD_PROGRAMS)
	$(Q)PTOP_PORTABLE_BUILD=$(PORTABLE_BUILD) PTOP_BUILD=$(BUILD) sh .make/suites.sh run $(SYSTEM_SUITES)
	$(suites) total $(SYSTEM_SUITES)
