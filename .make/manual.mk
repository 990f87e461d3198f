# The pages with parts that come from the program's own tables.
GENERATED_MANUALS := $(shell grep -l 'BEGIN GENERATED' $(MANUALS))

.PHONY: man lint-manual

$(GENERATED_MANUALS:%=$(BUILD)/%): $(BUILD)/%: % $(BUILD)/man/generate
	$(call say,GEN,$@)
	$(Q)$(BUILD)/man/generate <$< >$@

test-programs: $(GENERATED_MANUALS:%=$(BUILD)/%)

man: $(GENERATED_MANUALS:%=$(BUILD)/%) ## Refresh the parts of the manual that come from tables
	$(Q)for page in $(GENERATED_MANUALS); do cmp -s $(BUILD)/$$page $$page || cp $(BUILD)/$$page $$page; done

lint-manual:
	$(call say,MAN,$(words $(MANUALS)) pages)
	$(Q)sh .make/lint-manual.sh $(MANUALS)
