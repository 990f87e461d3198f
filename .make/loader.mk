# Both ptop and the sampler check a program's loader. The sampler needs an object with its own flags.
LOADER_SOURCE := record/target/loader/loader.c

$(BUILD)/obj/preload_loader.o: $(LOADER_SOURCE) $(LOADER_SOURCE:.c=.h) Makefile .make/preload.mk | have-build
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(PTOP_CPPFLAGS) $(WARNINGS) $(CPPFLAGS) $(PRELOAD_CFLAGS) -c $< -o $@

$(BUILD)/libptop-preload.so: $(BUILD)/obj/preload_loader.o
