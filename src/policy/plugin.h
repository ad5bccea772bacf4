/* Loads policies from shared objects (weftsim/plugin.h). */
#ifndef WS_POLICY_PLUGIN_H
#define WS_POLICY_PLUGIN_H

#include "policy/registry.h"

/* Adds the plug-in's policies to a registry that has the built-in ones. The plug-in stays loaded as
 * long as the registry's arena, and loading it again does nothing. */
ws_status ws_plugin_load(ws_registry *registry, const char *path, ws_error *err);

#endif
