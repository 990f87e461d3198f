VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

LIBRARIES := ncursesw libcurl libzstd zlib jansson
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
            -Wmissing-prototypes -Wvla
PTOP_CPPFLAGS = -I. -D_GNU_SOURCE -DPTOP_VERSION='"$(VERSION)"' \
                $(shell $(PKG_CONFIG) --cflags $(LIBRARIES))
PTOP_LDLIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm -pthread

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

SOURCES := $(call sources,core importers tui)
TEST_SOURCES := $(filter %_test.c,$(call sources,tests))
SUPPORT_SOURCES := $(call sources,tests/support)
TESTS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))

.PHONY: all test format clean
.SECONDARY:

all: $(BUILD)/ptop ## Build ptop

$(BUILD)/obj/tests/%.o: WARNINGS := -Wall
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(PTOP_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/internal.a: $(call objects,$(filter-out tui/main.c,$(SOURCES)))
$(BUILD)/support.a: $(call objects,$(SUPPORT_SOURCES))
$(BUILD)/%.a:
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/ptop: $(BUILD)/obj/tui/main.o $(BUILD)/internal.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(PTOP_LDLIBS) -o $@

$(BUILD)/tests/%_test: $(BUILD)/obj/tests/%_test.o $(BUILD)/support.a $(BUILD)/internal.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(PTOP_LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka) -o $@

test: all $(TESTS) ## Run the tests
	@set -e; for test in $(TESTS); do PTOP_BUILD=$(BUILD) $$test; done

format: ## Format every C file
	clang-format -i $(shell find core importers tui tests -name '*.[ch]')

clean: ## Remove what the build made
	$(RM) -r $(BUILD)

-include $(patsubst %.o,%.d,$(call objects,$(SOURCES) $(TEST_SOURCES) $(SUPPORT_SOURCES)))
