/* tui/remote/agent.h: the ptop that --host starts on the host. It runs the user's command as a
 * child, and relays its streams. If the connection is lost, it ends all that it has started. */
#ifndef PTOP_TUI_REMOTE_AGENT_H
#define PTOP_TUI_REMOTE_AGENT_H

/* Returns only in the child, with the words of the command, which is to run in `folder`. */
char *const *agent_serve(const char *folder);

#endif
