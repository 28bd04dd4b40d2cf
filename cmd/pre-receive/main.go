// Command pre-receive is landbot's git hook: it lets only recorded landings onto protected branches.
package main

import (
	"context"
	"os"

	"landbot/internal/record/hook"
)

func main() { os.Exit(hook.Main(context.Background(), os.Args[1:], os.Stdin, os.Stderr)) }
