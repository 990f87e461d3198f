# The pages with parts that come from the program's own tables.
GENERATED_MANUALS := $(shell grep -l 'BEGIN GENERATED' $(MANUALS))

.PHONY: man refresh-manual lint-manual

$(BUILD)/man/%: man/% $(BUILD)/man/generate
	$(call say,GEN,$@)
	$(Q)$(BUILD)/man/generate <$< >$@

test-programs: $(GENERATED_MANUALS:%=$(BUILD)/%)

man: refresh-manual
refresh-manual: $(GENERATED_MANUALS:%=$(BUILD)/%)
	$(Q)for page in $(GENERATED_MANUALS); do cmp -s $(BUILD)/$$page $$page || cp $(BUILD)/$$page $$page; done

lint-manual:
	$(call say,MAN,$(words $(MANUALS)) pages)
	$(Q)sh .make/lint-manual.sh $(MANUALS)
