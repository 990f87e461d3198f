VERSION := 0.2.0
BUILD ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
export CC PKG_CONFIG

# libcurl gives only its header: it is loaded when a URL is first used.
LIBRARIES := ncursesw libcurl libzstd zlib liblzma jansson libdw libelf
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
            -Wmissing-prototypes -Wvla
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

# Asked once, and only when a recipe needs the answer: `make deps` may have to run first.
late = $(eval $(1) := $$(shell $(PKG_CONFIG) $(2)))$($(1))
LIBRARY_CFLAGS = $(call late,LIBRARY_CFLAGS,--cflags $(LIBRARIES))
LIBRARY_LIBS = $(call late,LIBRARY_LIBS,--libs $(filter-out libcurl,$(LIBRARIES)))
CMOCKA_CFLAGS = $(call late,CMOCKA_CFLAGS,--cflags cmocka)
CMOCKA_LIBS = $(call late,CMOCKA_LIBS,--libs cmocka)

PTOP_CPPFLAGS = -std=c11 -I. -Irecord/include -D_GNU_SOURCE -DPTOP_VERSION='"$(VERSION)"' \
                -DPTOP_LIBDIR='"$(LIBDIR)"' $(LIBRARY_CFLAGS)
PTOP_LDLIBS = -Wl,--as-needed $(LIBRARY_LIBS) -liberty -lm -ldl -pthread

Q := $(if $(filter 1,$(V)),,@)
say = $(if $(Q),@printf '  %-6s %s\n' '$(1)' '$(2)')
PROCESSORS := $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(PROCESSORS))
# One goal is built on every processor, unless -j says otherwise. Several goals keep their order,
# as `make clean all` needs.
ifeq ($(MAKELEVEL)$(word 2,$(filter-out deps,$(MAKECMDGOALS))),0)
MAKEFLAGS += $(if $(filter -j%,$(shell echo "$$MAKEFLAGS")),,-j$(PROCESSORS))
endif
MAKEFLAGS += --no-print-directory

find = $(sort $(shell find $(1) -name '$(2)'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

LAYERS := $(wildcard core importers record tui)
SOURCES := $(call find,core importers record/collector record/launch record/target/loader record/top tui,*.c)
SUPPORT_SOURCES := $(call find,tests/support,*.c)
TEST_SOURCES := $(call find,tests,*_test.c)
BENCH_SOURCES := tests/bench/programs/large_capture.c tests/bench/programs/timeline.c
TOOL_SOURCES := man/generate.c $(BENCH_SOURCES) tests/demo/write_capture.c
ALL_SOURCES = $(SOURCES) $(PRELOAD_SOURCES) $(SUPPORT_SOURCES) $(TEST_SOURCES) $(TOOL_SOURCES) \
              $(RECORDED_SOURCES) $(LIBRARY_SOURCES) $(FUZZ_SOURCES)
C_FILES := $(call find,$(LAYERS) tests man,*.[ch]) $(call find,tests,*.cpp)
TESTS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
MANUALS := $(wildcard man/*.[1-8])
SCHEMAS := $(wildcard schema/*.json)

.PHONY: all deps demo bench clean help always
.PHONY: have-build have-test have-lint
.SECONDARY:
.DELETE_ON_ERROR:
.SUFFIXES:

all: $(BUILD)/ptop ## Build the program, the recorder and libptop; V=1 shows the commands

include .make/preload.mk
include .make/loader.mk
include .make/library.mk
include .make/recorded.mk
include .make/fuzz.mk
include .make/arm64.mk

goals = $(filter $(1),$(MAKECMDGOALS))
deps: ## Install what building needs, and what the other goals do, as in 'make deps test'
	$(Q)sh .make/deps.sh install build $(if $(call goals,test test-% sanitize tsan bench lint%),test) \
	    $(if $(call goals,lint% format),lint) $(call goals,fuzz portable deb musl) \
	    $(if $(call goals,test-systems),portable deb musl) $(if $(call goals,%-arm64),arm64)

have-build have-test have-lint have-fuzz: $(filter deps,$(MAKECMDGOALS))
	$(Q)sh .make/deps.sh check $(@:have-%=%)

$(call objects,$(TEST_SOURCES) $(SUPPORT_SOURCES)): private WARNINGS := -Wall
$(call objects,$(TEST_SOURCES) $(SUPPORT_SOURCES)): private PTOP_CPPFLAGS += $(CMOCKA_CFLAGS)
$(call objects,$(TEST_SOURCES) $(SUPPORT_SOURCES)): | have-test
$(BUILD)/obj/%.o: %.c Makefile | have-build
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(PTOP_CPPFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/internal.a: $(call objects,$(filter-out tui/main.c,$(SOURCES)))
$(BUILD)/support.a: $(call objects,$(SUPPORT_SOURCES))
$(BUILD)/%.a:
	$(call say,AR,$@)
	$(Q)$(RM) $@
	$(Q)$(AR) qcs $@ $^

define link
$(call say,LINK,$@)
@mkdir -p $(@D)
$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(1) $(LDLIBS) -o $@
endef

# The file changes only when the commit does.
$(BUILD)/version.c: always
	@mkdir -p $(@D)
	$(Q)sh .make/version.sh write $(VERSION) $@

$(BUILD)/version.o: $(BUILD)/version.c | have-build
	$(Q)$(CC) -c $< -o $@

$(BUILD)/ptop: $(BUILD)/obj/tui/main.o $(BUILD)/version.o $(BUILD)/internal.a
	$(call link,$(PTOP_LDLIBS))

$(patsubst %.c,$(BUILD)/%,$(TOOL_SOURCES)): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/internal.a
	$(call link,$(PTOP_LDLIBS))

$(TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/support.a $(BUILD)/internal.a
	$(call link,$(PTOP_LDLIBS) $(CMOCKA_LIBS))

$(BUILD)/demo.json: $(BUILD)/tests/demo/write_capture
	$(call say,GEN,$@)
	$(Q)$< >$@

# Without a sampler the demo is a made-up capture of a game that stutters.
DEMO = $(BUILD)/demo.$(if $(HAS_SAMPLER),ptop,json)
demo: all $(if $(HAS_SAMPLER),$(BUILD)/tests/demo/word_count,$(DEMO)) ## Record a small program and open the capture
ifneq ($(HAS_SAMPLER),)
	$(Q)$(RM) $(DEMO)
	$(Q)$(BUILD)/ptop record -o $(DEMO) -- $(BUILD)/tests/demo/word_count
endif
	$(Q)if [ -t 1 ]; then $(BUILD)/ptop $(DEMO); \
	    else $(BUILD)/ptop summary $(DEMO) && echo && $(BUILD)/ptop tree $(DEMO); fi

include .make/test.mk

bench: all $(RECORDED) $(BENCH_SOURCES:%.c=$(BUILD)/%) ## Measure against the targets; BENCH=name runs one of tests/bench/topics
	$(Q)PTOP_BUILD=$(BUILD) "$$(sh .make/deps.sh python json)" -B tests/bench/run.py $(BENCH)

include .make/lint.mk

include .make/manual.mk
include .make/install.mk
include .make/systems.mk

clean: ## Remove what the build made
	$(Q)$(RM) -r $(BUILD)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' Makefile .make/*.mk

-include $(patsubst %.o,%.d,$(call objects,$(ALL_SOURCES)))
