#include "importers/symbols/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A mapped file that is overwritten in place changes under its reader, so small ones are copied. */
enum { LARGEST_COPY = 4 << 20 };

static bool is_usable(const struct stat *status) {
    return S_ISREG(status->st_mode) && status->st_size > 0;
}

int ptop_open_regular(const char *path, int flags, struct stat *status) {
    /* Look first: merely opening a device or a FIFO has effects. */
    if (stat(path, status) != 0 || !is_usable(status))
        return -1;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
    if (descriptor < 0 || (fstat(descriptor, status) == 0 && is_usable(status)))
        return descriptor;
    close(descriptor);
    return -1;
}

bool ptop_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static bool identify(struct ptop_elf *file, const struct ptop_build_id *wanted) {
    if (file->elf && elf_kind(file->elf) == ELF_K_ELF) {
        const void *bytes;
        const ssize_t len = dwelf_elf_gnu_build_id(file->elf, &bytes);
        if (len > 0)
            file->id = ptop_build_id_of_bytes(bytes, (size_t)len);
        if (!wanted || ptop_build_id_matches(wanted, &file->id))
            return true;
    }
    ptop_elf_close(file);
    return false;
}

bool ptop_elf_copy(struct ptop_text image, struct ptop_elf *out) {
    *out = (struct ptop_elf){0};
    if (image.len < sizeof(Elf32_Ehdr) || !(out->image = malloc(image.len)))
        return false;
    memcpy(out->image, image.at, image.len);
    elf_version(EV_CURRENT);
    out->elf = elf_memory(out->image, image.len);
    return identify(out, NULL);
}

bool ptop_elf_open_located(const struct ptop_located *file, const struct ptop_build_id *id,
                           struct ptop_elf *out) {
    *out = (struct ptop_elf){0};
    struct stat status;
    const int descriptor = ptop_open_regular(file->access, 0, &status);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    out->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    struct ptop_text bytes = {0};
    if (identify(out, id)) {
        bytes.at = elf_rawfile(out->elf, &bytes.len);
        elf_cntl(out->elf, ELF_C_FDDONE);
    }
    close(descriptor);
    struct ptop_elf copy;
    if (bytes.at && bytes.len <= LARGEST_COPY && ptop_elf_copy(bytes, &copy)) {
        ptop_elf_close(out);
        *out = copy;
    }
    if (out->elf) {
        out->status = status;
        out->path = file->name[0] ? strdup(file->name) : NULL;
    }
    return out->elf != NULL;
}

bool ptop_elf_open(const char *path, const struct ptop_build_id *id, struct ptop_elf *out) {
    struct ptop_located file;
    *out = (struct ptop_elf){0};
    return ptop_root_locate(NULL, path, &file) && ptop_elf_open_located(&file, id, out);
}

void ptop_elf_close(struct ptop_elf *file) {
    elf_end(file->elf);
    free(file->image);
    free(file->path);
    *file = (struct ptop_elf){0};
}

const char *ptop_elf_section_name(Elf *elf, const GElf_Shdr *header) {
    size_t names;
    const char *name =
        elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

Elf_Scn *ptop_elf_section(Elf *elf, const char *name, GElf_Shdr *header) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            strcmp(ptop_elf_section_name(elf, header), name) == 0)
            return section;
    return NULL;
}

bool ptop_elf_has_section(Elf *elf, const char *name) {
    GElf_Shdr header;
    return ptop_elf_section(elf, name, &header) != NULL;
}

bool ptop_elf_has_dwarf(Elf *elf) {
    return ptop_elf_has_section(elf, ".debug_info") || ptop_elf_has_section(elf, ".zdebug_info");
}

struct ptop_text ptop_elf_section_bytes(Elf_Scn *section) {
    GElf_Shdr header;
    const bool is_readable =
        gelf_getshdr(section, &header) &&
        (!(header.sh_flags & SHF_COMPRESSED) || elf_compress(section, 0, 0) >= 0);
    const Elf_Data *data = is_readable ? elf_getdata(section, NULL) : NULL;
    return data && data->d_buf ? (struct ptop_text){data->d_buf, data->d_size} : ptop_text_of("");
}

struct ptop_text ptop_elf_bytes_of(Elf *elf, const char *section_name) {
    GElf_Shdr header;
    return ptop_elf_section_bytes(ptop_elf_section(elf, section_name, &header));
}

/* Older linkers do not mark a position-independent program. Some libraries name a loader too, so
 * that they can be run, but those have a name of their own. */
bool ptop_elf_is_program(Elf *elf) {
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header) && header.e_type == ET_EXEC)
        return true;
    GElf_Shdr section;
    Elf_Data *entries = elf_getdata(ptop_elf_section(elf, ".dynamic", &section), NULL);
    bool has_library_name = false;
    GElf_Dyn entry;
    for (int i = 0; i < INT_MAX && gelf_getdyn(entries, i, &entry); i++) {
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            return true;
        has_library_name |= entry.d_tag == DT_SONAME;
    }
    return !has_library_name && ptop_elf_has_section(elf, ".interp");
}
