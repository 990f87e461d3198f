#include "tests/support/document.h"

#include <stdlib.h>

/* Each version holds the same: main (native, in app) calls run (in a.js); 2 samples end in run. */
static const char version_0[] =
    "{'meta':{'version':3},'threads':[{'name':'T','stringArray':['main','run (a.js:4)','app'],"
    "'resourceTable':{'length':1,'name':[2],'type':[1],'lib':[]},"
    "'funcTable':{'length':2,'name':[0,1],'isJS':[false,true],'resource':[0,-1]},"
    "'frameTable':{'length':2,'func':[0,1],'category':[16,64]},"
    "'stackTable':{'length':2,'frame':[0,1],'prefix':[null,0]},"
    "'samples':{'length':3,'stack':[0,1,1,1],'time':[5,6,7,8]}}]}";

static const char version_56[] =
    "{'meta':{'preprocessedProfileVersion':56},'shared':{'stringArray':['main','run','app','a.js']}"
    ","
    "'libs':[{'name':'app'}],'threads':[{'name':'T',"
    "'resourceTable':{'length':1,'name':[2],'type':[1],'lib':[0]},"
    "'funcTable':{'length':2,'name':[0,1],'isJS':[false,true],'resource':[0,-1],'fileName':[null,3]"
    "},"
    "'frameTable':{'length':2,'func':[0,1],'category':[null,3],'address':[64,-1]},"
    "'stackTable':{'length':2,'frame':[0,1],'prefix':[null,0]},"
    "'samples':{'length':2,'stack':[0,1],'time':[5,6],'weight':[1,2],'weightType':'samples'}}]}";

static const char version_75[] =
    "{'meta':{'preprocessedProfileVersion':75,'categories':[{'name':'JavaScript','color':'yellow'},"
    "{'name':'Other','color':'grey'}]},"
    "'libs':[{'name':'app'}],'shared':{'stringArray':['main','run','app','a.js'],"
    "'sources':{'length':1,'filename':[3],'id':[null]},'resourceTable':{'length':1,'name':[2],'"
    "type':[1]},"
    "'funcTable':{'length':2,'name':[0,1],'flags':[4,9],'resource':[0,0],'source':[0,0]},"
    "'frameTable':{'length':2,'func':[0,1],'flags':[2,4],'category':[0,0],'address':[64,0],'lib':["
    "0,0]},"
    "'stackTable':{'length':2,'frame':[0,1],'prefixOffset':[0,1]}},"
    "'threads':[{'name':'T','samples':{'length':3,'stack':[0,1,1],'timeDeltas':[5,1,1],'weight':"
    "null}}]}";

static void assert_the_same_profile(const struct ptop_profile *profile) {
    MUST(profile);
    const char *only_run = "run total=2 self=2\n";
    assert_string_equal(tree_as_text(profile, ""), "main total=3 self=1\n  run total=2 self=2\n");
    assert_string_equal(tree_as_text(profile, "implementation js"), only_run);
    assert_string_equal(tree_as_text(profile, "transform focus-category=JavaScript"), only_run);
    assert_string_equal(
        tree_as_text(profile, "transform collapse-resource=app\nsearch a.js\nrange 1,9"),
        "app total=2 self=0\n  run total=2 self=2\n");
}

static void every_version_gives_the_same_profile(void **state) {
    const char *const versions[] = {version_0, version_56, version_75};
    for (size_t i = 0; i < PTOP_COUNT(versions); i++) {
        assert_the_same_profile(profile_from_json(versions[i]));
        assert_the_same_profile(profile_from_bytes(rearranged(versions[i])));
        assert_every_cut_is_refused(quoted(versions[i]), strlen(versions[i]));
    }
}

static void a_newer_version_opens_with_a_warning(void **state) {
    const struct ptop_profile *profile = profile_from_json(edited(version_75, ":75", ":76"));
    assert_the_same_profile(profile);
    assert_non_null(
        strstr(ptop_string(profile, profile->warnings.at[0]), "version 76 is newer than 75"));
    assert_int_equal(profile_from_json(version_75)->warnings.len, 0);
}

static void weights_keep_their_unit_and_sign(void **state) {
    const char *text =
        edited(version_56, "[1,2],'weightType':'samples'", "[0.25,-1.5],'weightType':'tracing-ms'");
    assert_string_equal(tree_as_text(profile_from_json(text), "measure time"),
                        "main total=-1250000 self=250000\n  run total=-1500000 self=-1500000\n");
    text = edited(
        version_56, "'samples':",
        "'nativeAllocations':{'length':2,'time':[1,2],'stack':[1,0],'weight':[8,-8]},'samples':");
    assert_string_equal(tree_as_text(profile_from_json(text), "measure freed-bytes"),
                        "main total=8 self=8\n");
}

static void each_fault_has_its_place(void **state) {
    static const char *const faults[][3] = {
        {"'prefixOffset':[0,1]", "'prefixOffset':[1,1]", "/shared/stackTable/prefixOffset/0"},
        {"'prefixOffset':[0,1]", "'prefixOffset':[0,-1]", "/shared/stackTable/prefixOffset/1"},
        {"'frame':[0,1]", "'frame':[0]", "/shared/stackTable/frame"},
        {"'frame':[0,1]", "'frame':{}", "/shared/stackTable/frame"},
        {"'func':[0,1]", "'func':[0,2]", "/shared/frameTable/func/1"},
        {"'lib':[0,0]", "'lib':[1,0]", "/shared/frameTable/lib/0"},
        {"'name':[0,1]", "'name':[0,null]", "/shared/funcTable/name/1"},
        {"'resource':[0,0]", "'resource':[1,0]", "/shared/funcTable/resource/0"},
        {"'source':[0,0]", "'source':[0,1]", "/shared/funcTable/source/1"},
        {"'filename':[3]", "'filename':[4]", "/shared/sources/filename/0"},
        {"'stack':[0,1,1]", "'stack':[0,1,2]", "/threads/0/samples/stack/2"},
        {"'length':3", "'length':4000000000", "/threads/0/samples"},
        {"'weight':null", "'weight':[1,1,1e999]", "/threads/0/samples/weight/2"},
        {"'threads':[", "'threads':[[],", "/threads/0"},
    };
    for (size_t i = 0; i < PTOP_COUNT(faults); i++)
        assert_refused(edited(version_75, faults[i][0], faults[i][1]), PTOP_E_INVALID,
                       faults[i][2]);
}

struct piece {
    uint32_t type;
    struct ptop_text bytes;
};

static void put_word(struct ptop_buffer *out, uint32_t word) {
    const char bytes[] = {(char)word, (char)(word >> 8), (char)(word >> 16), (char)(word >> 24)};
    MUST(ptop_buffer_append(out, (struct ptop_text){bytes, 4}, &test_error));
}

/* Slab 0 is the root. */
static struct ptop_text container_of(const struct piece *slabs, uint32_t count) {
    struct ptop_buffer out = {0};
    MUST(ptop_buffer_append(&out, (struct ptop_text){"\xdc\xdfJSLB\x01", 8}, &test_error));
    put_word(&out, 1);
    put_word(&out, count);
    put_word(&out, 0);
    for (uint32_t i = 0, offset = 20 + 12 * count; i < count; offset += slabs[i++].bytes.len) {
        put_word(&out, slabs[i].type);
        put_word(&out, offset);
        put_word(&out, slabs[i].bytes.len);
    }
    for (uint32_t i = 0; i < count; i++)
        MUST(ptop_buffer_append(&out, slabs[i].bytes, &test_error));
    return (struct ptop_text){own(out.at, free), out.len};
}

static struct piece json_slab(const char *text) {
    return (struct piece){10, ptop_text_of(quoted(text))};
}

static void a_container_gives_the_same_profile(void **state) {
    const char *root =
        edited(version_75, "{'length':2,'frame':[0,1],'prefixOffset':[0,1]}", "{ '$s' : 1 }");
    root = edited(edited(root, "[5,1,1]", "{'$s':3}"), "'T'", "'{\\'$s\\':1}'");
    const struct piece slabs[] = {
        json_slab(root),
        json_slab("{'length':2,'frame':{'$s':2},'prefixOffset':{'$s':4}}"),
        {2, {"\0\0\1\0", 4}},
        {6, {"\0\0\xa0\x40\0\0\x80\x3f\0\0\x80\x3f", 12}},
        json_slab("[0,1]")};
    const struct ptop_text file = container_of(slabs, PTOP_COUNT(slabs));
    const struct ptop_profile *profile = try_profile_from_bytes(file.at, file.len);
    assert_the_same_profile(profile);
    assert_string_equal(ptop_string(profile, profile->threads.at[0].name), "{\"$s\":1}");
    assert_every_cut_is_refused(file.at, file.len);
}

static void slabs_that_never_end_are_refused(void **state) {
    struct piece slabs[41] = {json_slab("{'x':{'$s':0}}")};
    struct ptop_text file = container_of(slabs, 1);
    assert_null(try_profile_from_bytes(file.at, file.len));
    assert_non_null(strstr(test_error.message, "without end"));

    for (int i = 0; i < 40; i++)
        slabs[i] = json_slab(format_text("[{'$s':%d},{'$s':%d}]", i + 1, i + 1));
    slabs[40] = json_slab("1");
    file = container_of(slabs, 41);
    assert_null(try_profile_from_bytes(file.at, file.len));
    assert_non_null(strstr(test_error.message, "without end"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_version_gives_the_same_profile), TEST(a_newer_version_opens_with_a_warning),
        TEST(weights_keep_their_unit_and_sign),     TEST(each_fault_has_its_place),
        TEST(a_container_gives_the_same_profile),   TEST(slabs_that_never_end_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
