.PHONY: format lint lint-and-test lint-format lint-tidy lint-layers lint-scripts

SHELL_FILES := .ci/run tui/cli/shell/ptop.bash $(call find,.make tests,*.sh)
PYTHON_FILES := $(call find,tests,*.py)
SHFMT := shfmt -i 4
BLACK := black --quiet --line-length 100
# Programs that tests and benchmarks compile for themselves.
BUILT_BY_TESTS := tests/bench/programs/empty_handler.c tests/bench/programs/lock_pairs.c \
                  tests/record/target/gl/data/fake_egl.c \
                  tests/bench/programs/zones.c tests/record/collector/data/subject.c \
                  tests/importers/unwind/data/stepper.c tests/record/target/preload/manners.c
LOOSE_SOURCES = $(BUILT_BY_TESTS) $(if $(LUA_PACKAGE),tests/record/target/lua/host.c)
$(BUILD)/obj/tests/record/target/lua/host.o $(call objects,$(BUILT_BY_TESTS)): private WARNINGS := -w

format: | have-lint ## Format every C, shell and Python file
	$(Q)clang-format -i $(C_FILES)
	$(Q)$(SHFMT) -w $(SHELL_FILES)
	$(Q)$(BLACK) $(PYTHON_FILES)

# In a build folder of its own, where warnings are errors. A file is tidied again only when its
# object has changed.
STRICT := BUILD=$(BUILD)/lint CFLAGS='-O2 -g -Werror'
LINT_CHECKS := lint-format lint-manual lint-scripts lint-layers lint-tidy
lint: | have-build have-test have-lint ## Check format, warnings, clang-tidy, layers, manual and scripts
	$(Q)$(MAKE) $(JOBS) -k $(STRICT) $(LINT_CHECKS)

# The lint and the tests share one build, and the lint keeps the processors busy while tests wait.
# The build comes first, or make would not start a suite until the lint was nearly done.
lint-and-test: | have-build have-test have-lint
	$(Q)$(MAKE) $(JOBS) $(STRICT) test-programs
	$(Q)$(MAKE) $(JOBS) -k $(STRICT) test $(LINT_CHECKS)

lint-format:
	$(call say,FORMAT,$(words $(C_FILES) $(SHELL_FILES) $(PYTHON_FILES)) files)
	$(Q)clang-format --dry-run -Werror $(C_FILES)
	$(Q)$(SHFMT) -d $(SHELL_FILES)
	$(Q)$(BLACK) --check --diff $(PYTHON_FILES)

lint-tidy: $(patsubst %.c,$(BUILD)/obj/%.tidy,$(ALL_SOURCES) $(LUA_SOURCES) $(LOOSE_SOURCES))

# The steps that the analyzer may take in one function. Its own default, 225000, finds a little more
# and takes several times as long.
ANALYZER_STEPS ?= 40000

# clang-tidy also reports the warnings of clang, as a second compiler.
$(patsubst %.c,$(BUILD)/obj/%.tidy,$(SOURCES) $(PRELOAD_SOURCES) $(LIBRARY_SOURCES) $(TOOL_SOURCES) \
    record/target/lua/module.c): private TIDY_WARNINGS = $(WARNINGS)
$(BUILD)/obj/%.tidy: %.c $(BUILD)/obj/%.o .clang-tidy
	$(call say,TIDY,$<)
	$(Q)clang-tidy --quiet $< -- $(PTOP_CPPFLAGS) $(CMOCKA_CFLAGS) $(TIDY_WARNINGS) \
	    -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS) \
	    >$@ 2>&1 || { cat $@; false; }

lint-layers: $(call objects,$(filter $(LIBC_ONLY),$(SOURCES)))
	$(call say,LAYERS,$(LAYERS))
	$(Q)sh .make/layers.sh $^

lint-scripts:
	$(call say,SCRIPT,shell and Python)
	$(Q)shellcheck $(SHELL_FILES)
	$(Q)"$$(sh .make/deps.sh python pyflakes)" -m pyflakes $(PYTHON_FILES)
