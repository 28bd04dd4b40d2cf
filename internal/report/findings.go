package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/protocol/quote"
)

// findingBytes keeps a reply, which holds its findings twice, within GitHub's 65,536 characters.
const findingBytes = 16 << 10

// Findings lays findings out as plain text, refusals first, and advice on evidence last.
func Findings(findings []checks.Finding) string {
	width := 0
	for _, finding := range findings {
		width = max(width, len(finding.Check))
	}
	var out strings.Builder
	var advice []string
	ordered := refusalsFirst(findings)
	for i, finding := range ordered {
		lines := []string{finding.Message}
		if finding.URL != "" {
			lines = append(lines, finding.URL)
		}
		for _, line := range OutputTail(finding.Output) {
			lines = append(lines, "| "+line) // so that none can pass for one of landbot's own
		}
		fix, more := finding.SplitFix()
		advice = append(advice, more...)
		// A run of findings with one fix states it once, at its end.
		if i+1 == len(ordered) || ordered[i+1].Check != finding.Check || ordered[i+1].Fix != fix {
			lines = append(lines, fix)
		}
		label := string(finding.Check)
		for _, line := range lines {
			fmt.Fprintf(&out, "%-*s  %s\n", width, label, quote.OneLine(line))
			label = ""
		}
	}
	if len(advice) > 0 {
		out.WriteString("\n")
	}
	for _, line := range advice {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		fmt.Fprintln(&out, indent+quote.OneLine(line))
	}
	return out.String()
}

func refusalsFirst(findings []checks.Finding) []checks.Finding {
	only := func(waiting bool) []checks.Finding {
		return slices.DeleteFunc(slices.Clone(findings), func(f checks.Finding) bool { return f.Waiting != waiting })
	}
	return append(only(false), only(true)...)
}

// OutputTail is the last lines of a command's output, as plain text of bounded width.
func OutputTail(output string) []string {
	output = strings.TrimSpace(quote.Output(output))
	if output == "" {
		return nil
	}
	lines := strings.Split(output, "\n")
	lines = lines[max(0, len(lines)-checks.OutputLines):]
	for i, line := range lines {
		lines[i] = checks.LineEnd(line)
	}
	return lines
}

// fitting keeps as many findings as a comment has room for, and always the first of each check.
func fitting(findings []checks.Finding) (kept []checks.Finding, dropped int) {
	room := findingBytes
	for i, finding := range findings {
		finding.Output = strings.Join(OutputTail(finding.Output), "\n")
		finding.Path, finding.URL = quote.Clip(finding.Path, 500), quote.Clip(finding.URL, 500)
		encoded, _ := json.Marshal(finding) // plain data cannot fail to encode
		first := i == 0 || findings[i-1].Check != finding.Check
		room -= len(encoded)
		if room < 0 && !first {
			dropped++
			continue
		}
		kept = append(kept, finding)
	}
	return kept, dropped
}
