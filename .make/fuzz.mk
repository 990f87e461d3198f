# libFuzzer needs clang, and a build folder of its own. tests/fuzz/run.py explains the variables.
export FUZZ_CC ?= clang
FUZZ_SECONDS ?= 60
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)

.PHONY: fuzz have-fuzz

fuzz: | have-build have-fuzz ## Fuzz each parser, or FUZZ_TARGETS=..., for FUZZ_SECONDS=60
	$(Q)$(MAKE) $(JOBS) $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) WARNINGS= \
	    CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link'
	$(Q)"$$(sh .make/deps.sh python json)" -B tests/fuzz/run.py $(BUILD)/fuzz $(FUZZ_TARGETS) \
	    $(if $(FUZZ_RUNS),--runs $(FUZZ_RUNS),--seconds $(FUZZ_SECONDS)) \
	    $(addprefix --corpus ,$(FUZZ_CORPUS))

$(BUILD)/fuzzer: $(call objects,$(FUZZ_SOURCES)) $(BUILD)/internal.a
	$(call link,-fsanitize=fuzzer $(PTOP_LDLIBS))
