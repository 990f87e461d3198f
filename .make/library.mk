# libptop, which instrumented programs link. Its soname changes only if <ptop.h> breaks a promise.
SONAME := libptop.so.1
LIBRARY_SOURCES := $(call find,record/target/library,*.c) record/artifact_file.c
LIBC_ONLY := core/% importers/encoding/json/% importers/formats/json_document.c importers/io/stream.c \
             $(addprefix importers/formats/profile_capture/,reader.c records.c shape.c writer.c)
LIBRARY_PARTS := $(filter $(LIBC_ONLY),$(SOURCES)) $(TARGET_SOURCES)
pic_objects = $(patsubst %.c,$(BUILD)/pic/%.o,$(1))
OBJCOPY ?= objcopy

$(BUILD)/pic/%.o: %.c Makefile .make/library.mk | have-build
	$(call say,CC,$< for libptop)
	@mkdir -p $(@D)
	$(Q)$(CC) $(PTOP_CPPFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden \
	    -fno-semantic-interposition -fno-lto -MMD -MP -c $< -o $@

# As an archive, so that only the parts in use are taken.
$(BUILD)/pic/parts.a: $(call pic_objects,$(LIBRARY_PARTS))

# One object in which only the header's names are global, so that a static link clashes with
# nothing. The wraps feed ptop_allocation_count.
$(BUILD)/pic/libptop.o: $(call pic_objects,$(LIBRARY_SOURCES)) $(BUILD)/pic/parts.a
	$(call say,LINK,$@)
	$(Q)$(CC) -r -nostdlib -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc $^ -o $@
	$(Q)$(OBJCOPY) --localize-hidden $@

$(BUILD)/libptop.a: $(BUILD)/pic/libptop.o

# It stays loaded, because threads run its destructor when they end.
$(BUILD)/$(SONAME): $(BUILD)/pic/libptop.o
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,nodelete,-Bsymbolic-functions,--as-needed \
	    $^ -lm -ldl -pthread -o $@

$(BUILD)/libptop.so: $(BUILD)/$(SONAME)
	$(Q)ln -sf $(SONAME) $@

all: $(BUILD)/libptop.a $(BUILD)/libptop.so

-include $(patsubst %.o,%.d,$(call pic_objects,$(LIBRARY_SOURCES) $(LIBRARY_PARTS)))

# The Lua module, where Lua 5.4 is. That is asked late, since `make deps` may install it first.
# Its folder lies as far below the library as in an installation, so one run path serves both.
LUA_MODULE := $(BUILD)/lua/5.4/ptop.so
LUA_PACKAGE = $(shell sh .make/deps.sh lua)
LUA_CFLAGS = $(if $(LUA_PACKAGE),$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LUA_PACKAGE))))
LUA_SOURCES = $(if $(LUA_PACKAGE),record/target/lua/module.c)

.PHONY: lua-module install-library uninstall-library
all: lua-module
lua-module: $(BUILD)/libptop.so
	$(Q)$(if $(LUA_PACKAGE),$(MAKE) -s $(LUA_MODULE))

$(BUILD)/pic/record/target/lua/module.o $(BUILD)/obj/record/target/lua/module.o $(BUILD)/obj/record/target/lua/module.tidy \
    $(BUILD)/obj/tests/record/target/lua/host.o $(BUILD)/obj/tests/record/target/lua/host.tidy: \
    private PTOP_CPPFLAGS += $(LUA_CFLAGS)

$(LUA_MODULE): $(BUILD)/pic/record/target/lua/module.o $(BUILD)/libptop.so
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared $< -L$(BUILD) -lptop -Wl,-rpath,'$$ORIGIN/../..' -o $@

INCLUDEDIR ?= $(PREFIX)/include
INSTALLED_LIB = $(DESTDIR)$(LIBDIR)

install: install-library
install-library: all
	$(Q)install -D -m 644 record/include/ptop.h "$(DESTDIR)$(INCLUDEDIR)/ptop.h"
	$(Q)install -d "$(INSTALLED_LIB)/pkgconfig"
	$(Q)install -m 644 $(BUILD)/$(SONAME) $(BUILD)/libptop.a "$(INSTALLED_LIB)"
	$(Q)ln -sf $(SONAME) "$(INSTALLED_LIB)/libptop.so"
	$(Q)sed 's|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
	    record/include/ptop.pc.in >"$(INSTALLED_LIB)/pkgconfig/ptop.pc"
	$(Q)$(if $(LUA_PACKAGE),install -D -m 644 $(LUA_MODULE) "$(INSTALLED_LIB)/lua/5.4/ptop.so")
	$(Q)[ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || ldconfig 2>/dev/null || true

uninstall: uninstall-library
uninstall-library:
	$(Q)$(RM) "$(DESTDIR)$(INCLUDEDIR)/ptop.h" $(foreach file,$(SONAME) libptop.so libptop.a \
	    pkgconfig/ptop.pc lua/5.4/ptop.so,"$(INSTALLED_LIB)/$(file)")

# Suites that use the library as a program does, through its header and its archive.
LIBRARY_TESTS := $(filter $(BUILD)/tests/record/target/library/%,$(TESTS))
$(LIBRARY_TESTS): $(BUILD)/libptop.a
