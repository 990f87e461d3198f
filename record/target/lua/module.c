/* require "ptop" for Lua 5.4.
 *
 * A zone is a to-be-closed value, so an error ends it. A coroutine's zones must not stay open while
 * it sleeps, or those of whoever runs meanwhile would nest inside them: they end as it stops and
 * begin again as it goes on. For that the module stands in front of resume, wrap and yield. */
#include <lauxlib.h>
#include <stdbool.h>

#include "record/include/ptop.h"

#define ZONE_TYPE "ptop.zone"

struct zone {
    ptop_id id;
    bool is_running;
    lua_Integer depth; /* in its coroutine's list, from 1; 0 once closed */
};

/* The registry's key for a table from each coroutine, weakly, to its list of open zones. */
static const char lists_key;

/* Pushes the list, or nil, of the coroutine at this index. */
static bool push_list(lua_State *lua, int coroutine) {
    coroutine = lua_absindex(lua, coroutine);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &lists_key);
    lua_pushvalue(lua, coroutine);
    const bool exists = lua_rawget(lua, -2) == LUA_TTABLE;
    lua_remove(lua, -2);
    return exists;
}

/* From the list on top, which keeps it alive. */
static struct zone *zone_at(lua_State *lua, lua_Integer depth) {
    lua_rawgeti(lua, -1, depth);
    struct zone *zone = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return zone;
}

static void set_running(struct zone *zone, bool is_running) {
    if (zone->is_running != is_running)
        (is_running ? ptop_zone_begin : ptop_zone_end)(zone->id);
    zone->is_running = is_running;
}

static void set_all_running(lua_State *lua, int coroutine, bool is_running) {
    const lua_Integer count = push_list(lua, coroutine) ? (lua_Integer)lua_rawlen(lua, -1) : 0;
    for (lua_Integer i = 1; i <= count; i++)
        set_running(zone_at(lua, is_running ? i : count + 1 - i), is_running);
    lua_pop(lua, 1);
}

static void set_own_running(lua_State *lua, bool is_running) {
    lua_pushthread(lua);
    set_all_running(lua, -1, is_running);
    lua_pop(lua, 1);
}

static void push_own_list(lua_State *lua) {
    lua_pushthread(lua);
    if (!push_list(lua, -1)) {
        lua_pop(lua, 1);
        lua_newtable(lua);
        lua_rawgetp(lua, LUA_REGISTRYINDEX, &lists_key);
        lua_pushvalue(lua, -3);
        lua_pushvalue(lua, -3);
        lua_rawset(lua, -3);
        lua_pop(lua, 1);
    }
    lua_remove(lua, -2);
}

/* Gives nil, which is a valid to-be-closed value, when nobody listens. */
static int open_zone(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    if (!__atomic_load_n(&ptop_listeners_, __ATOMIC_RELAXED)) {
        lua_pushnil(lua);
        return 1;
    }
    /* All that can raise an error comes before the zone begins. */
    struct zone *zone = lua_newuserdatauv(lua, sizeof *zone, 1);
    *zone = (struct zone){.id = ptop_id_of(name)};
    luaL_setmetatable(lua, ZONE_TYPE);
    push_own_list(lua);
    const lua_Integer depth = (lua_Integer)lua_rawlen(lua, -1) + 1;
    lua_pushvalue(lua, -2);
    lua_rawseti(lua, -2, depth);
    lua_setiuservalue(lua, -2, 1);
    zone->depth = depth;
    set_running(zone, true);
    return 1;
}

/* Also closes any inside it that were opened without <close>. */
static int close_zone(lua_State *lua) {
    const struct zone *closing = luaL_checkudata(lua, 1, ZONE_TYPE);
    lua_getiuservalue(lua, 1, 1);
    for (lua_Integer depth = (lua_Integer)lua_rawlen(lua, -1); closing->depth; depth--) {
        struct zone *zone = zone_at(lua, depth);
        set_running(zone, false);
        zone->depth = 0;
        lua_pushnil(lua);
        lua_rawseti(lua, -2, depth);
    }
    return 0;
}

static int argument(lua_State *lua) {
    ptop_zone_argument(luaL_checkinteger(lua, 1));
    return 0;
}

static int text(lua_State *lua) {
    ptop_zone_text(luaL_checkstring(lua, 1));
    return 0;
}

static int frame_mark(lua_State *lua) {
    (void)lua;
    ptop_frame_mark();
    return 0;
}

static int plot(lua_State *lua) {
    ptop_plot(luaL_checkstring(lua, 1), luaL_checknumber(lua, 2));
    return 0;
}

static int message(lua_State *lua) {
    ptop_message(luaL_checkstring(lua, 1));
    return 0;
}

static bool is_asleep(lua_State *lua, int coroutine) {
    lua_State *thread = lua_tothread(lua, coroutine);
    return thread && lua_status(thread) == LUA_YIELD;
}

/* Calls upvalue 1 on all the arguments, with the zones of the coroutine at this index running.
 * One that died of an error has not closed its zones, so they are ended whatever came of it. */
static int run_coroutine(lua_State *lua, int coroutine) {
    lua_pushvalue(lua, coroutine);
    lua_insert(lua, 1);
    lua_Debug frame;
    lua_State *thread = lua_tothread(lua, 1);
    const bool is_busy =
        !thread || (lua_status(thread) == LUA_OK && lua_getstack(thread, 0, &frame));
    if (is_asleep(lua, 1))
        set_all_running(lua, 1, true);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 2);
    lua_call(lua, lua_gettop(lua) - 2, LUA_MULTRET);
    luaL_checkstack(lua, 4, NULL);
    if (!is_busy)
        set_all_running(lua, 1, false);
    return lua_gettop(lua) - 1;
}

static int resume(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTHREAD);
    return run_coroutine(lua, 1);
}

static int call_wrapped(lua_State *lua) {
    return run_coroutine(lua, lua_upvalueindex(2));
}

static int wrap(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 1);
    /* The function that wrap gives has its coroutine as its first upvalue. */
    if (lua_getupvalue(lua, -1, 1))
        lua_pushcclosure(lua, call_wrapped, 2);
    return 1;
}

static int after_yield(lua_State *lua, int status, lua_KContext context) {
    (void)status;
    (void)context;
    luaL_checkstack(lua, 4, NULL);
    set_own_running(lua, true);
    return lua_gettop(lua);
}

/* For a coroutine that the host resumes from C. */
static int yield(lua_State *lua) {
    if (lua_isyieldable(lua))
        set_own_running(lua, false);
    return lua_yieldk(lua, lua_gettop(lua), 0, after_yield);
}

static void stand_in_front_of_coroutines(lua_State *lua) {
    static const luaL_Reg fronts[] = {{"resume", resume}, {"wrap", wrap}, {"yield", yield}};
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    const bool has_library = lua_getfield(lua, -1, "coroutine") == LUA_TTABLE;
    for (size_t i = 0; has_library && i < sizeof fronts / sizeof *fronts; i++) {
        lua_getfield(lua, -1, fronts[i].name);
        lua_pushcclosure(lua, fronts[i].func, 1);
        lua_setfield(lua, -2, fronts[i].name);
    }
    lua_pop(lua, 2);
}

__attribute__((visibility("default"))) int luaopen_ptop(lua_State *lua);

int luaopen_ptop(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"zone", open_zone}, {"argument", argument}, {"text", text}, {"frame_mark", frame_mark},
        {"plot", plot},      {"message", message},   {NULL, NULL}};
    if (luaL_newmetatable(lua, ZONE_TYPE)) {
        lua_pushcfunction(lua, close_zone);
        lua_setfield(lua, -2, "__close");
        lua_newtable(lua);
        lua_newtable(lua);
        lua_pushliteral(lua, "k");
        lua_setfield(lua, -2, "__mode");
        lua_setmetatable(lua, -2);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, &lists_key);
        stand_in_front_of_coroutines(lua);
    }
    luaL_newlib(lua, functions);
    return 1;
}
