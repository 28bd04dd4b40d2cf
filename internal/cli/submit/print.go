package submit

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"landbot/internal/cli/await"
	"landbot/internal/report"
)

// judged is embedded under this name, since its own would hide its field Verdict.
type judged = report.Verdict

// Summary is a result as --json prints it: what `landbot wait` prints, and where things are.
type Summary struct {
	judged
	Stage  Stage    `json:"stage"`
	Branch string   `json:"branch"`
	URL    string   `json:"url,omitempty"`
	Lines  []string `json:"lines,omitempty"`
	Hints  []string `json:"hints,omitempty"`
}

// Summary puts the result in the command line's terms.
func (r Result) Summary() Summary {
	return Summary{judged: report.VerdictOf(r.Answer), Stage: r.Stage, Branch: r.Branch, URL: r.URL, Lines: r.Lines, Hints: r.Hints}
}

// Text is the result for a terminal, without the hints. Its last line is the one for machines, if there is one.
func (r Result) Text() string {
	switch {
	case r.Stage == Failed:
		return r.Answer.Findings[0].Message + "\n" + r.Answer.Findings[0].Fix + "\n"
	case r.Stage == Pushed:
		return strings.Join(r.Lines, "\n") + "\n"
	case r.Stage == Said:
		return fmt.Sprintf("%s has not landed yet. Follow it with `landbot wait %s`.\n%s\n", r.Answer.Epic, r.URL, strings.Join(r.Lines, "\n"))
	case await.Unanswered(r.Answer):
		return await.Standing(r.Answer) + "\n"
	}
	return report.Plain(r.Answer)
}

// Print writes the result to out. A failed command and the hints go to notes.
func (r Result) Print(out, notes io.Writer, asJSON bool) error {
	for _, hint := range r.Hints {
		fmt.Fprintln(notes, hint)
	}
	if r.Stage == Failed {
		fmt.Fprint(notes, r.Text())
	}
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(r.Summary())
	}
	if r.Stage == Failed {
		return nil
	}
	_, err := io.WriteString(out, r.Text())
	return err
}
