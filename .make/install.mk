.PHONY: install uninstall dist

installed_manual = "$(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))"
INSTALLED_DATA = $(DESTDIR)$(DATADIR)/ptop
BASH_COMPLETION = "$(DESTDIR)$(DATADIR)/bash-completion/completions/ptop"
ZSH_COMPLETION = "$(DESTDIR)$(DATADIR)/zsh/site-functions/_ptop"
FISH_COMPLETION = "$(DESTDIR)$(DATADIR)/fish/vendor_completions.d/ptop.fish"

install: all ## Install the program, libraries, manual, schemas and completions; honours PREFIX and DESTDIR
	$(call say,COPY,$(DESTDIR)$(BINDIR)/ptop)
	$(Q)install -D -m 755 $(BUILD)/ptop "$(DESTDIR)$(BINDIR)/ptop"
	$(Q)$(foreach page,$(MANUALS),install -D -m 644 $(page) $(call installed_manual,$(page)) &&) true
	$(Q)$(if $(PRELOAD),install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(PRELOAD))
	$(Q)install -D -m 644 -t "$(INSTALLED_DATA)/schema" $(SCHEMAS)
	$(Q)install -D -m 644 tui/cli/shell/ptop.bash $(BASH_COMPLETION)
	$(Q)install -D -m 644 tui/cli/shell/ptop.zsh $(ZSH_COMPLETION)
	$(Q)install -D -m 644 tui/cli/shell/ptop.fish $(FISH_COMPLETION)

uninstall: ## Remove what install put in place
	$(Q)$(RM) "$(DESTDIR)$(BINDIR)/ptop" $(foreach page,$(MANUALS),$(call installed_manual,$(page)))
	$(Q)$(RM) $(foreach object,$(notdir $(PRELOAD)),"$(DESTDIR)$(LIBDIR)/$(object)")
	$(Q)$(RM) $(foreach schema,$(SCHEMAS),"$(INSTALLED_DATA)/$(schema)")
	$(Q)$(RM) $(BASH_COMPLETION) $(ZSH_COMPLETION) $(FISH_COMPLETION)
	$(Q)rmdir "$(INSTALLED_DATA)/schema" "$(INSTALLED_DATA)" 2>/dev/null || true

# From the files, not from git, so that an unpacked tarball can make one too.
DIST_NAME := ptop-$(VERSION)
DIST_PARTS := Makefile README.md $(LAYERS) schema tests man .make .ci .clang-format .clang-tidy .gitignore
dist: ## Pack the source as build/ptop-VERSION.tar.gz
	$(call say,TAR,$(BUILD)/$(DIST_NAME).tar.gz)
	@mkdir -p $(BUILD)
	$(Q)sh .make/version.sh commit >$(BUILD)/.commit
	$(Q)tar --create --gzip --file $(BUILD)/$(DIST_NAME).tar.gz --sort=name --owner=0 --group=0 \
	    --numeric-owner --exclude=__pycache__ --transform='s,^,$(DIST_NAME)/,S' $(DIST_PARTS) \
	    --directory $(BUILD) .commit
