package main

import "github.com/spf13/cobra"

var commands = []func(*configFile) *cobra.Command{
	demoCommand,
	newInitCommand, newConfigCommand, newSetupCommand,
	backupCommand, restoreCommand,
	serveCommand, checkCommand, landCommand,
	statusCommand, eventsCommand, pauseCommand, resumeCommand, cancelCommand, doctorCommand, waitCommand,
	hookCommand, verifyCommand, logCommand, keyCommand, overrideCommand, approveCommand,
}
