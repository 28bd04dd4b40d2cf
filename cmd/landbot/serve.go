package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"landbot/internal/server/service"
)

func serveCommand(file *configFile) *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the bot: hear READY lines on a forge, and land them",
		Long:  "Run the bot until SIGINT or SIGTERM. SIGHUP reloads the config; a bad one leaves the old in force.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := file.Load()
			if err != nil {
				return err
			}
			hangUps := make(chan os.Signal, 1)
			signal.Notify(hangUps, syscall.SIGHUP)
			defer signal.Stop(hangUps)
			running, err := service.Start(cmd.Context(), cfg, service.Options{Log: cmd.ErrOrStderr(), Reload: hangUps})
			if err == nil {
				running.Run(cmd.Context())
			}
			return err
		},
	}
}
