# The library that runs inside the recorded program. It needs glibc, and x86-64 or ARM64; elsewhere
# all but the sampler is built.
TARGET_SYSTEM := $(shell $(CC) -dumpmachine 2>/dev/null || echo "$$(uname -m)-")
HAS_SAMPLER := $(filter x86_64-% aarch64-%,$(filter-out %-musl %x32 %_ilp32,$(TARGET_SYSTEM)))
# Each folder makes libptop-NAME.so: the sampler, and the add-ons of record/target/preload/host.h.
PRELOAD_FOLDERS := $(if $(HAS_SAMPLER),$(wildcard $(addprefix record/target/,preload allocations locks gl runtimes)))
PRELOAD := $(patsubst record/target/%,$(BUILD)/libptop-%.so,$(PRELOAD_FOLDERS))
# What the sampler shares with libptop.
TARGET_SOURCES := $(wildcard record/target/*.c)
PRELOAD_SOURCES := $(if $(HAS_SAMPLER),$(call find,$(PRELOAD_FOLDERS),*.c) $(TARGET_SOURCES))

# A sanitizer's runtime cannot go into any program. -O2 makes the tail calls that it relies on.
PRELOAD_CFLAGS = $(filter-out -fsanitize% -fno-sanitize%,$(CFLAGS)) -O2 -fPIC -fvisibility=hidden

define compile_for_preload
$(call say,CC,$<)
@mkdir -p $(@D)
$(Q)$(CC) $(PTOP_CPPFLAGS) $(WARNINGS) $(CPPFLAGS) $(PRELOAD_CFLAGS) -MMD -MP -c $< -o $@
endef

$(call objects,$(PRELOAD_SOURCES)): $(BUILD)/obj/%.o: %.c Makefile .make/preload.mk | have-build
	$(compile_for_preload)

# The collector has its own objects of these.
PRELOAD_CORE := $(patsubst %.c,$(BUILD)/preload/%.o,$(wildcard core/python/*.c))
$(PRELOAD_CORE): $(BUILD)/preload/%.o: %.c Makefile .make/preload.mk | have-build
	$(compile_for_preload)
-include $(PRELOAD_CORE:.o=.d)

preload_parts = $(call objects,$(filter record/target/$(1)/%,$(PRELOAD_SOURCES)))
$(foreach name,$(notdir $(PRELOAD_FOLDERS)),$(eval $(BUILD)/libptop-$(name).so: $(call preload_parts,$(name))))
$(BUILD)/libptop-preload.so: $(call objects,$(TARGET_SOURCES)) $(PRELOAD_CORE) $(call preload_parts,runtimes)
$(BUILD)/libptop-runtimes.so: $(call objects,$(TARGET_SOURCES))
$(BUILD)/libptop-allocations.so: $(call objects,record/target/ring.c)
$(BUILD)/libptop-gl.so: record/target/gl/exports.map
# Link-time optimisation would part the symbol versions from their functions.
$(BUILD)/obj/record/target/gl/wrappers.o: private PRELOAD_CFLAGS += -fno-lto -foptimize-sibling-calls

# Every recorded process maps each segment, so have fewer of them where the linker can.
FEW_SEGMENTS := -Wl,-z,noseparate-code
PRELOAD_LDFLAGS = $(shell $(CC) $(LDFLAGS) $(FEW_SEGMENTS) -Wl,--version >/dev/null 2>&1 && echo '$(FEW_SEGMENTS)')

# Bound at load, since lazy binding in a signal handler takes a lock and much stack.
$(PRELOAD):
	$(call say,LINK,$@)
	$(Q)$(CC) $(PRELOAD_CFLAGS) $(PRELOAD_LDFLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,nodelete,-z,defs,--as-needed \
	    $(patsubst %.map,-Xlinker --version-script=%.map,$^) -pthread -ldl -o $@

all: $(PRELOAD)
