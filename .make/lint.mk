.PHONY: lint lint-format lint-tidy lint-layers lint-manual lint-scripts

# In a build folder of its own, where warnings are errors. A file is tidied again only when its
# object has changed.
lint: | have-build have-test have-lint ## Check format, warnings, clang-tidy, layers, manual and scripts
	$(Q)$(MAKE) $(JOBS) -k BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror' \
	    lint-format lint-manual lint-scripts lint-layers lint-tidy

lint-format:
	$(call say,FORMAT,$(words $(C_FILES)) files)
	$(Q)clang-format --dry-run -Werror $(C_FILES)

lint-tidy: $(patsubst %.c,$(BUILD)/obj/%.tidy,$(ALL_SOURCES) $(LUA_SOURCES))

$(BUILD)/obj/%.tidy: %.c $(BUILD)/obj/%.o .clang-tidy
	$(call say,TIDY,$<)
	$(Q)clang-tidy --quiet $< -- $(PTOP_CPPFLAGS) $(CMOCKA_CFLAGS) >$@ 2>&1 || { cat $@; false; }

lint-layers: $(call objects,$(filter $(LIBC_ONLY),$(SOURCES)))
	$(call say,LAYERS,$(LAYERS))
	$(Q)sh .make/layers.sh $^

lint-manual:
	$(call say,MANDOC,$(MANUALS))
	$(Q)mandoc -Tlint -Wwarning $(MANUALS)

lint-scripts:
	$(call say,SCRIPT,shell and Python)
	$(Q)shellcheck .ci/run $(call find,.make tests,*.sh)
	$(Q)"$$(sh .make/deps.sh python pyflakes)" -m pyflakes $(call find,tests,*.py)
