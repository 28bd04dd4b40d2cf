// Package mcp offers a worker's verbs as tools of the Model Context Protocol. Each tool only calls
// the code behind the command of its name.
package mcp

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"landbot/internal/cli/await"
)

const instructions = `landbot lands finished work on the main branch. Commit all of the work on a branch of its own, then call submit
with the project's test command. If it is refused, fix every finding, commit, and call submit again. Never push to main.`

// Server holds what the tools take from the command line, and never from a caller.
type Server struct {
	Version string
	Config  string // a landbot config; empty: the checkout's landbot.yaml, if there is one
	Wait    await.Options
}

// Run serves one client over standard input and output, until that hangs up or ctx ends.
func (s Server) Run(ctx context.Context) error {
	if err := s.Wait.Check(); err != nil {
		return err
	}
	// A call may name another folder, from which submit would look for these.
	for _, file := range []*string{&s.Config, &s.Wait.TokenFile} {
		if *file == "" {
			continue
		}
		absolute, err := filepath.Abs(*file)
		if err != nil {
			return err
		}
		*file = absolute
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "landbot", Version: s.Version}, &sdk.ServerOptions{Instructions: instructions})
	additive := &sdk.ToolAnnotations{DestructiveHint: new(false)}
	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true}
	err := errors.Join(
		add(server, &sdk.Tool{
			Name: "submit", // it has no annotations, since the caller's command may do anything
			Description: "Land the committed work: run the test command, commit the evidence, push, open or find the pull request, " +
				"say READY, and wait for the verdict. It is safe to call again after any failure.",
		}, s.submit),
		add(server, &sdk.Tool{
			Name: "wait", Annotations: readOnly,
			Description: "Wait for the verdict on a pull request's newest READY. Call it when submit has returned the verdict waiting.",
		}, s.wait),
		add(server, &sdk.Tool{
			Name: "check", Annotations: readOnly,
			Description: "Judge the checkout's HEAD, pushed or not, by every check but the gate. Until submit has run, the evidence is reported missing.",
		}, s.check),
		add(server, &sdk.Tool{
			Name: "blocked", Annotations: additive,
			Description: "Say on the branch's open pull request that the epic cannot go on, and why. This withdraws its READY.",
		}, s.blocked),
	)
	if err != nil {
		return err
	}
	err = server.Run(ctx, &sdk.StdioTransport{})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a signal is the usual way to stop it
	}
	return err
}

// add describes a list as only an array. Some clients cannot fill in "null or array", which the SDK would infer.
func add[In, Out any](server *sdk.Server, about *sdk.Tool, run tool[In, Out]) error {
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]string](): {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
	}})
	if err != nil {
		return err
	}
	about.InputSchema = schema
	sdk.AddTool(server, about, withProgress(run))
	return nil
}
