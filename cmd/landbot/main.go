// Command landbot checks READY lines and lands them with a signed record.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"landbot/internal/record/hook"
)

// The exit codes of check and land. Other commands use the first three.
const (
	exitOK            = 0
	exitRefused       = 1 // or: a check of doctor, verify or config check failed
	exitError         = 2 // usage, or could not check
	exitAlreadyLanded = 3
	exitWaiting       = 4
)

// exitStatus ends the program with a code, after the command has said why.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() { os.Exit(run()) }

func run() int {
	if hook.CalledAs(os.Args[0]) {
		return hook.Main(context.Background(), os.Args[1:], os.Stdin, os.Stderr)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root := newRoot()
	root.SetArgs(withoutFalseFlags(os.Args[1:]))
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "landbot:", err)
		return exitError
	}
	return exitOK
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "landbot",
		Short:         "Check READY lines and land them with a signed record",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.InitDefaultVersionFlag()
	file := &configFile{}
	root.PersistentFlags().StringVar(&file.Flag, "config", "", "config `FILE` (default $LANDBOT_CONFIG, or landbot.yaml)")
	for _, command := range commands {
		root.AddCommand(command(file))
	}
	return root
}

// withoutFalseFlags keeps a line that was pasted with its list marker from being read as a flag.
func withoutFalseFlags(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "- ") || strings.HasPrefix(arg, "-\t") {
			args[i] = " " + arg
		}
	}
	return args
}
