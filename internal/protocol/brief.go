package protocol

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/lazy"
)

// BriefScope is what a brief says. A GRANT line fills only Grants.
type BriefScope struct {
	Branch    string `json:"branch,omitempty"`
	KeepScope bool   `json:"keep_scope,omitempty"` // "scope as before"; Scope then adds to the last scope
	Scope     Paths  `json:"scope,omitzero"`
	Grants    Paths  `json:"grants,omitzero"`
}

var (
	briefHead = lazy.Regexp("(?i)^[*_`]*EPIC[*_`]*\\s+\\S+")
	// The first alternatives pass over brackets and backticks, where these words are no keywords.
	headerKeyword = lazy.Regexp("(?i)\\([^()]*\\)|`[^`]*`|(?:^|[\\s,;])[*_]*(branch|scope|grants?)[*_]*(?::[*_]*|\\s|$)")
	pointsBelow   = lazy.Regexp(`(?i)^(?:and|&|(?:as |see |listed )?below\b.*|)$`)
	continues     = lazy.Regexp(`(?i)^[*_]*(?:scope|grants)[*_:]*\s`)
	branchName    = lazy.Regexp(`^[^\s~^:?*\[\\]+$`)
	sectionTitle  = lazy.Regexp(`(?i)^[*_]*(?:[0-9]+\. )?(scope|grants?)(?: and grants)?[*_:]*\s*(\(.*\))?[*_:]*$`)
	forbidding    = lazy.Regexp(`(?i)\b(?:not|never|except|excluded?|outside|out of|don't)\b`)
)

func readGrant(line Line, text string) Line {
	list, err := readPaths(text)
	if err == nil && len(list.Allow)+len(list.NewOnly) == 0 {
		err = errors.New("it names no path")
	}
	if err != nil {
		return line.missed(fmt.Sprintf("The grant cannot be read: %v.", err))
	}
	line.Brief = &BriefScope{Grants: list.Paths}
	return line
}

// withBriefs completes each brief from its rows, and drops those that turn out to be prose.
// rowOf holds each line's row. Sections belong to the nearest brief above them.
func withBriefs(lines []Line, rowOf []int, rows []row) []Line {
	isHeader := func(line Line) bool { return line.Verb == Brief && line.Fault == nil }
	headers := make([]string, len(lines))
	for i, at := range rowOf {
		if isHeader(lines[i]) {
			headers[i] = headerAt(rows[at:])
		}
	}
	for _, at := range rowOf {
		rows[at] = row{kind: headingRow} // a protocol line ends a section
	}
	var complete []Line
	start := 0
	for i, line := range lines {
		if !isHeader(line) {
			complete = append(complete, line)
			continue
		}
		end := len(rows)
		if next := slices.IndexFunc(lines[i+1:], isHeader); next >= 0 {
			end = rowOf[i+1+next]
		}
		if brief, meant := readBrief(line, headers[i], rows[start:end]); meant {
			complete = append(complete, brief)
		}
		start = end
	}
	return complete
}

// headerAt returns a brief's header after the id, with the rows that it wraps onto.
func headerAt(rows []row) string {
	const mostRows = 20
	end := 1
	for end < min(len(rows), mostRows) && rows[end].kind != headingRow && !briefHead().MatchString(rows[end].text) &&
		(strings.HasSuffix(rows[end-1].text, ",") || continues().MatchString(rows[end].text)) {
		end++
	}
	parts := make([]string, end)
	for i := range parts {
		parts[i] = rows[i].text
	}
	return tail(strings.Join(parts, " "), briefHead())
}

// headerParts splits a header at the first of each keyword.
func headerParts(header string) map[string]string {
	parts := map[string]string{}
	name, start := "", 0
	for _, found := range headerKeyword().FindAllStringSubmatchIndex(header, -1) {
		if found[2] < 0 {
			continue
		}
		keyword := strings.TrimSuffix(strings.ToLower(header[found[2]:found[3]]), "s")
		if _, seen := parts[keyword]; !seen && keyword != name {
			parts[name] = strings.Trim(header[start:found[0]], " \t,;")
			name, start = keyword, found[1]
		}
	}
	parts[name] = strings.Trim(header[start:], " \t,;")
	return parts
}

func readBrief(line Line, header string, rows []row) (brief Line, meant bool) {
	parts := headerParts(header)
	branch, _, _ := strings.Cut(parts["branch"], " ")
	branch = strings.TrimRight(strings.Trim(branch, "*`\"',;"), "*`.")
	if strings.Contains(branch, "<") || placeholder.MatchString(parts["scope"]) {
		return line, false
	}
	scope, scopeErr := readPart("scope", parts["scope"], rows)
	grants, grantsErr := readPart("grant", parts["grant"], rows)
	_, hasScope := parts["scope"]
	hasPaths := scope.asBefore || !scope.Empty()
	var causes []string
	branch = unescape(branch)
	if !branchName().MatchString(branch) {
		causes = append(causes, "The brief names no branch that git would accept.")
	}
	if scopeErr != nil {
		causes = append(causes, fmt.Sprintf("The brief's scope cannot be read: %v.", scopeErr))
	} else if !hasPaths && !scope.none {
		causes = append(causes, "The brief gives no scope, in its first line or under a Scope heading.")
	}
	if grantsErr != nil {
		causes = append(causes, fmt.Sprintf("The brief's grants cannot be read: %v.", grantsErr))
	} else if grants.asBefore {
		causes = append(causes, "The brief's grants cannot be as before: a new brief ends earlier grants, so list them again.")
	}
	if len(causes) > 0 {
		// "Epic wc-3: branch is pushed" and "Epic wc-3: scope looks fine" are prose.
		meant = branch != "" && (hasScope || hasPaths || parts["branch"] == branch && strings.ContainsAny(branch, "/-")) ||
			hasPaths && slices.ContainsFunc(scope.Allow, looksLikePath)
		return line.missed(strings.Join(causes, " ")), meant
	}
	line.Brief = &BriefScope{Branch: branch, KeepScope: scope.asBefore, Scope: scope.Paths, Grants: grants.Paths}
	return line, true
}

// readPart reads the scope or the grants: from its sections if they list any, else from the header.
func readPart(name, inHeader string, rows []row) (pathList, error) {
	var list pathList
	remark := ""
	for i, r := range rows {
		title := titleOf(r)
		if title == nil || !strings.HasPrefix(strings.ToLower(title[1]), name) {
			continue
		}
		list.allNew = newFiles().MatchString(strings.Trim(title[2], "()"))
		passed, err := list.readSection(rows[i+1:])
		if err != nil {
			return pathList{}, err
		}
		remark += passed
	}
	switch {
	case list.said():
		return list, nil
	case remark != "":
		return pathList{}, fmt.Errorf("its section lists no paths, only the sentence %s", excerpt(remark))
	case pointsBelow().MatchString(inHeader):
		return list, nil
	}
	return readPaths(inHeader)
}

// titleOf matches the heading of a Scope or Grants section, or a row that stands in for one.
func titleOf(r row) []string {
	if r.kind == headingRow || r.kind == proseRow && (strings.HasPrefix(r.text, "**") || strings.HasSuffix(r.text, ":")) {
		return sectionTitle().FindStringSubmatch(r.text)
	}
	return nil
}

// readSection reads paths up to the next heading, or the first sentence after them: a list below
// that sentence is about something else. It returns the sentence that it passed over before them.
func (l *pathList) readSection(rows []row) (remark string, err error) {
	listed := false
	for _, r := range rows {
		switch {
		case r.kind == headingRow || titleOf(r) != nil:
			return remark, nil
		case r.kind != proseRow || !isSentence(r.text, listed):
			if err := l.read(r.text); err != nil {
				return "", err
			}
			listed = true
		case listed:
			return remark, nil
		case strings.HasSuffix(strings.TrimRight(r.text, emphasis), ":") && forbidding().MatchString(r.text):
			return "", fmt.Errorf("the paths under %s may be meant as exclusions; write not before each", excerpt(r.text))
		default:
			remark = r.text
		}
	}
	return remark, nil
}

// isSentence tells a paragraph of prose from one of paths. Once paths are listed, a bare word such
// as Thanks no longer passes for a file's name.
func isSentence(text string, listed bool) bool {
	if strings.HasSuffix(strings.TrimRight(text, emphasis), ":") {
		return true
	}
	list, err := readPaths(text)
	if errors.Is(err, errSentence) {
		return true
	}
	paths := slices.Concat(list.Allow, list.NewOnly, list.Not)
	if err != nil || len(paths) == 0 || strings.HasPrefix(text, "`") {
		return false
	}
	return !slices.ContainsFunc(paths, looksLikePath) && (listed || strings.ContainsAny(text, ".!?:"))
}
