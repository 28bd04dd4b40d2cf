package main

import (
	"github.com/spf13/cobra"

	"landbot/internal/cli/configfile"
)

// configFile is the --config flag that every command takes.
type configFile = configfile.File

var commands = []func(*configFile) *cobra.Command{
	demoCommand,
	newInitCommand, newConfigCommand, newSetupCommand,
	backupCommand, restoreCommand,
	serveCommand, checkCommand, landCommand, submitCommand, mcpCommand, skillCommand,
	statusCommand, whyCommand, eventsCommand, flakesCommand, pauseCommand, resumeCommand, cancelCommand, doctorCommand, waitCommand,
	hookCommand, verifyCommand, logCommand, keyCommand, overrideCommand, approveCommand,
}
