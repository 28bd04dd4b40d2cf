package main

import (
	"io"

	"github.com/spf13/cobra"

	"landbot/internal/cli/mcp"
	"landbot/internal/cli/skill"
)

func mcpCommand(file *configFile) *cobra.Command {
	server := mcp.Server{Version: buildVersion()}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer submit, wait, check and blocked to an agent, as MCP tools",
		Long:  "Serve the Model Context Protocol over standard input and output. It takes the token that submit does.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server.Config = file.Named()
			return server.Run(cmd.Context())
		},
	}
	registerForgeFlags(cmd, &server.Wait)
	return cmd
}

func skillCommand(*configFile) *cobra.Command {
	return &cobra.Command{
		Use:     "skill",
		Short:   "Print a SKILL.md that teaches an agent to land its work",
		Example: "  mkdir -p .agents/skills/landbot && landbot skill > .agents/skills/landbot/SKILL.md",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), skill.Text)
			return err
		},
	}
}
