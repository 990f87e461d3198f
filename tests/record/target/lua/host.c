/* Runs a script inside a C zone, on a clock that the script moves, and prints the report. */
#include <inttypes.h>
#include <lauxlib.h>
#include <lualib.h>
#include <ptop.h>
#include <stdio.h>

static int64_t now;

static int64_t read_clock(void *unused) {
    return now;
}

static int work(lua_State *lua) {
    PTOP_ZONE("C");
    now += luaL_checkinteger(lua, 1);
    return 0;
}

static int yield_from_c(lua_State *lua) {
    return lua_yield(lua, 0);
}

static int resume_from_c(lua_State *lua) {
    int results;
    lua_resume(lua_tothread(lua, 1), lua, 0, &results);
    return 0;
}

static void print_row(void *unused, const ptop_report_row *row) {
    printf("%*s%s %" PRId64 "\n", (int)row->depth, "", ptop_name_of(row->id), row->total_ns);
}

int main(int argc, char **argv) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_register(lua, "work", work);
    lua_register(lua, "yield_from_c", yield_from_c);
    lua_register(lua, "resume_from_c", resume_from_c);
    ptop_set_clock(read_clock, NULL);
    ptop_report_start();
    {
        PTOP_ZONE("host");
        if (luaL_dostring(lua, argv[argc - 1]))
            printf("error: %s\n", lua_tostring(lua, -1));
    }
    lua_close(lua);
    const ptop_fault *fault = ptop_report(print_row, NULL);
    if (fault || (fault = ptop_report_stop()))
        puts(fault->message);
    return 0;
}
