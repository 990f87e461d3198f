# The programs that the tests and the demo record. Their stacks must be known, so they take none of
# the user's flags, and no sanitizer.
INSTRUMENTED_SOURCES := tests/demo/word_count.c $(wildcard tests/record/instrumented/*.c)
RECORDED_SOURCES := $(if $(HAS_SAMPLER),$(wildcard tests/record/workloads/*.c) $(INSTRUMENTED_SOURCES))
RECORDED := $(patsubst %.c,$(BUILD)/%,$(RECORDED_SOURCES))

$(call objects,$(RECORDED_SOURCES)): $(BUILD)/obj/%.o: %.c .make/recorded.mk | have-build
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) -std=c11 -I. -Irecord/include -D_GNU_SOURCE -Wall -Wextra $(filter -Werror,$(CFLAGS)) \
	    -O2 -g -fomit-frame-pointer -MMD -MP -c $< -o $@

$(RECORDED): $(BUILD)/%: $(BUILD)/obj/%.o
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $^ $(if $(filter %.a,$^),$(filter -fsanitize%,$(CFLAGS)) -lm) -pthread -ldl -lrt -o $@

$(patsubst %.c,$(BUILD)/%,$(INSTRUMENTED_SOURCES)): $(BUILD)/libptop.a
