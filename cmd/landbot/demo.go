package main

import (
	"errors"

	"github.com/spf13/cobra"

	"landbot/internal/cli/demo"
)

func demoCommand(*configFile) *cobra.Command {
	var options demo.Options
	var port uint16
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Play the whole story on a throwaway repository; needs only git",
		Long: "Build a toy repository in a temporary folder, install the hook, and land, refuse and verify epics with the real commands.\n" +
			"It reads neither your git settings nor any landbot.yaml, uses no network, and removes its folder.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if port != 0 && !options.Serve {
				return errors.New("--port needs --serve")
			}
			options.Out, options.Port = cmd.OutOrStdout(), int(port)
			return demo.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().BoolVar(&options.Serve, "serve", false, "then show the dashboard with a live fleet of toy workers, until interrupted")
	cmd.Flags().Uint16Var(&port, "port", 0, "serve the dashboard on this `PORT` of 127.0.0.1 (default: a free one)")
	return cmd
}
