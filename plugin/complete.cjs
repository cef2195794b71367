#!/usr/bin/env node
// What oc and kubectl run to complete the plugin's arguments, when npm installed it.
process.argv.splice(2, 0, "__complete");
require("../dist/kubectl-upgrade_preflight.cjs");
