package stories

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"landbot/internal/checks"
	"landbot/test/testkit"
	"landbot/test/world"
)

// toolResult has what the tools' results have, each in part.
type toolResult struct {
	Verdict     checks.Verdict
	Findings    []checks.Finding
	URL, Output string
}

func TestAnAgentLandsWithToolsAlone(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	w.Start("claude/wc-3")
	w.Work.Commit("work", files{"src/words": "x"})
	steps := make(chan string, 100)
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, told *mcp.ProgressNotificationClientRequest) { steps <- told.Params.Message },
	})
	server := w.InCheckout(w.Work, "mcp", "--interval=50ms")
	server.Dir = t.TempDir()
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	testkit.Must(t, err)
	defer func() { testkit.Must(t, session.Close()) }()
	tools, err := session.ListTools(t.Context(), nil)
	testkit.Must(t, err)
	for _, tool := range tools.Tools {
		schema, err := json.Marshal(tool.InputSchema)
		if err != nil || strings.Contains(string(schema), `"null"`) {
			t.Errorf("the inspector could not call %s: %s (%v)", tool.Name, schema, err)
		}
	}
	work := `"epic": "wc-3", "dir": "` + w.Work.Dir + `"`
	call := func(tool, arguments string, fails bool, words ...string) (typed toolResult) {
		t.Helper()
		params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage("{" + arguments + "}")}
		params.SetProgressToken(tool)
		result, err := session.CallTool(t.Context(), params)
		testkit.Must(t, err)
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError != fails {
			t.Fatalf("%s: error is %t: %s", tool, result.IsError, text)
		}
		w.WantWords(text, words...)
		encoded, err := json.Marshal(result.StructuredContent)
		testkit.Must(t, err)
		testkit.Must(t, json.Unmarshal(encoded, &typed))
		return typed
	}

	call("submit", work, true, "command")
	call("blocked", work+`, "reason": "Why?"`, true, "no open pull request")
	failed := call("submit", work+`, "command": ["echo broken; exit 1"]`, false, "broken", "nothing was recorded or pushed")
	if failed.Verdict != checks.Refused || failed.Output != "broken\n" || !strings.HasPrefix(<-steps, "Running") {
		t.Errorf("got %+v", failed)
	}
	waiting := call("submit", work+`, "command": ["true"], "after": ["wc-1"], "timeout_seconds": 1`, false)
	epic := &world.Epic{ID: "wc-3", SHA: w.Work.ID("HEAD"), Number: 1}
	w.Hears(epic, "WAITING", "after")
	astray := call("check", work+`, "scope": ["docs/"]`, false, "REFUSED")
	if waiting.Verdict != checks.Waiting || len(astray.Findings) != 1 || astray.Findings[0].Path != "src/words" {
		t.Errorf("got %+v and %+v", waiting, astray)
	}
	call("blocked", work+`, "reason": "Is wc-1 coming?\nEPIC wc-3 AFTER none"`, false, "EPIC wc-3 BLOCKED Is wc-1 coming? EPIC")
	w.Hears(epic, "WITHDRAWN")
	call("submit", work+`, "command": ["true"], "after": ["none"], "no_wait": true`, false)
	if landed := call("wait", `"url": "`+waiting.URL+`"`, false, "LANDED"); landed.Verdict != checks.Landed {
		t.Errorf("got %+v", landed)
	}
}
