package main

import "github.com/spf13/cobra"

var commands = []func(*configFile) *cobra.Command{
	newInitCommand, newConfigCommand, newSetupCommand,
	serveCommand, checkCommand, landCommand,
	hookCommand, verifyCommand, logCommand, keyCommand, overrideCommand, approveCommand,
}
