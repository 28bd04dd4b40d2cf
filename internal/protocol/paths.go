package protocol

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"landbot/internal/lazy"
	"landbot/internal/protocol/scope"
)

// MaxPatterns limits a brief's scope, its grants, or one GRANT line.
const MaxPatterns = 500

// Paths is a list of patterns from a brief.
type Paths struct {
	Allow   []string `json:"allow,omitempty"`
	NewOnly []string `json:"new_only,omitempty"` // "(new files)"
	Not     []string `json:"not,omitempty"`
}

// Empty reports whether there are no patterns.
func (p Paths) Empty() bool { return p.count() == 0 }

func (p Paths) count() int { return len(p.Allow) + len(p.NewOnly) + len(p.Not) }

// pathList reads paths as coordinators write them by hand.
type pathList struct {
	Paths
	none, asBefore bool
	allNew         bool // the section's heading says "(new files)"
}

func (l *pathList) said() bool { return l.none || l.asBefore || !l.Empty() }

var errSentence = errors.New("reads as a sentence; list paths only, with remarks in brackets")

var (
	listMarker = lazy.Regexp(`^(?:[-+•]|[0-9]+[.)])\s+`)
	issueNote  = lazy.Regexp(`(?i)(?:^|[\s,;])(?:(?:see|for|closes|fixes)\s+)?(?:issues?:?\s*(?:[\w./-]*#[0-9]+|[0-9]+|https?://\S+)|#[0-9]+)\b`)
	asBefore   = lazy.Regexp(`(?i)^(?:scope\s+)?(?:(?:same\s+)?as\s+before|unchanged)(?:$|[\s.,;])`)
	nothing    = lazy.Regexp("(?i)^[*_`(]*(?:none|nothing|no grants|n/a|[-—–])[*_`)]*(?:$|[.,;]$|[.,;]?\\s+[(—–-]|\\.\\s)")
	newFiles   = lazy.Regexp(`(?i)^[*_]*(?:only\s+)?(?:new(?:[\s-]+files?\b|[\s-]+only\b|$)|add(?:itions)?[\s-]+only\b)`)
	// As in runs/*.json(new files), where the word ends at the space.
	gluedRemark = lazy.Regexp(`(?i)\(new$`)
	exclusion   = lazy.Regexp(`(?i)^(?:but\s+)?(?:not|except|excluding)\s`)
	// One token: a quoted path, a separator, or a word. Brackets inside a word are part of a path,
	// as in app/(shop)/[id]/page.tsx.
	token = lazy.Regexp("^(?:[*_]*`[^`]+`[*_]*|\"[^\"]+\"|[,;]|[^\\s,;]+)")

	// sentenceWords are never taken for file names: in "leave vault/ alone", vault/ is no grant.
	sentenceWords = strings.Fields(`an the to of for in on at by is are be it its this that these those you your we
		do does don't never no only may must can should will please with without from under if when as all any anything
		everything else also just leave touch keep avoid stay see none nothing whatever tbd`)
)

func readPaths(text string) (pathList, error) {
	var list pathList
	err := list.read(text)
	return list, err
}

// entry is the state of one comma-separated part of a row.
type entry struct {
	paths        int  // so far
	excludeAll   bool // it opened with "not"
	excludeNext  bool
	lastExcluded bool
	lastAllowed  bool // the last token was the last of Allow
}

// read adds the paths of one row.
func (l *pathList) read(row string) error {
	text := strings.TrimSpace(issueNote().ReplaceAllString(listMarker().ReplaceAllString(row, ""), ","))
	if nothing().MatchString(strings.TrimRight(text, ", ")) {
		l.none = true
		return nil
	}
	if phrase := asBefore().FindString(text); phrase != "" {
		l.asBefore, text = true, text[len(phrase):]
	}
	var e entry
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		remark, rest, err := cutRemark(text)
		if err != nil {
			return err
		}
		if len(rest) < len(text) {
			text = rest
			err = l.readRemark(remark, &e)
		} else {
			word := token().FindString(text)
			if word == "" {
				break
			}
			text, err = l.readWord(word, text[len(word):], &e)
		}
		if errors.Is(err, errSentence) {
			return fmt.Errorf("%s %w", excerpt(row), errSentence)
		} else if err != nil {
			return err
		}
	}
	if e.excludeNext {
		return fmt.Errorf("%s does not say what it excludes", excerpt(row))
	}
	return nil
}

// cutRemark cuts a remark in brackets from the start of text. With none there, rest is text.
func cutRemark(text string) (remark, rest string, err error) {
	opened := strings.TrimLeft(text, "*_")
	if opened == "" || opened[0] != '(' && opened[0] != '[' {
		return "", text, nil
	}
	depth := 0
	for i, r := range opened {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		if depth == 0 {
			after := strings.TrimLeft(opened[i+1:], "*_.")
			if after != "" && !strings.ContainsAny(after[:1], " \t,;") {
				return "", text, nil // (shop)/page.tsx
			}
			return opened[1:i], after, nil
		}
	}
	return "", text, fmt.Errorf("the bracket in %s is never closed", excerpt(text))
}

// readRemark acts on the two remarks that mean something: "new files" and "not <pattern>".
func (l *pathList) readRemark(remark string, e *entry) error {
	excluding := false
	for part := range strings.FieldsFuncSeq(remark, func(r rune) bool { return r == ',' || r == ';' }) {
		part = strings.TrimSpace(part)
		if newFiles().MatchString(part) && (e.paths == 0 || e.lastExcluded) && !l.allNew {
			return fmt.Errorf("%s must directly follow the path that it limits", excerpt(part))
		}
		if newFiles().MatchString(part) && e.lastAllowed {
			last := len(l.Allow) - 1
			l.NewOnly, l.Allow, e.lastAllowed = append(l.NewOnly, l.Allow[last]), l.Allow[:last], false
			if last == 0 {
				l.Allow = nil
			}
		}
		excluding = exclusion().MatchString(part) || excluding && !strings.Contains(part, " ")
		for word := range strings.FieldsSeq(part) {
			if pattern, quoted := patternOf(word); excluding && (quoted || looksLikePath(pattern)) {
				if err := l.add(&l.Not, pattern); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// readWord takes one token, and returns what is left to read.
func (l *pathList) readWord(word, rest string, e *entry) (string, error) {
	switch keyword := strings.ToLower(strings.Trim(word, "*_:")); {
	case word == "," || word == ";":
		*e = entry{excludeNext: e.excludeNext}
	case word == "." || slices.Contains([]string{"-", "--", "—", "–", "#", "//"}, word):
		return l.afterRemarkSign(rest, e)
	case keyword == "not" || keyword == "except" || keyword == "excluding":
		e.excludeNext, e.excludeAll = true, e.excludeAll || e.paths == 0
	case keyword == "and" || keyword == "or" || keyword == "nor" || keyword == "&":
		e.excludeNext = e.excludeNext || e.lastExcluded
	case keyword == "but" || keyword == "plus" || keyword == "+":
		*e = entry{}
	case keyword == "new" && strings.HasPrefix(rest, " file"):
		return "", errSentence
	case slices.Contains(sentenceWords, strings.TrimRight(keyword, ".!")):
		return "", errSentence
	default:
		if at := gluedRemark().FindStringIndex(word); at != nil && at[0] > 0 {
			word, rest = word[:at[0]], word[at[0]:]+rest
		}
		if err := l.addPath(word, e); err != nil {
			return "", err
		}
		if strings.HasSuffix(word, ":") || strings.HasSuffix(word, ".") {
			return l.afterRemarkSign(rest, e)
		}
	}
	return rest, nil
}

// afterRemarkSign reads what follows a dash, a colon or a full stop: a remark, to the row's end.
func (l *pathList) afterRemarkSign(rest string, e *entry) (string, error) {
	return "", l.readRemark(strings.NewReplacer("(", ",", ")", ",").Replace(rest), e)
}

func (l *pathList) addPath(word string, e *entry) error {
	pattern, quoted := patternOf(word)
	switch {
	case !quoted && strings.HasSuffix(strings.TrimRight(word, emphasis), ":") && !looksLikePath(pattern):
		return errSentence // a label, such as "Why:"
	case !quoted && (strings.ContainsAny(pattern, "<>`\"") || strings.Contains(pattern, "://")):
		return fmt.Errorf("%s is not a path", excerpt(word))
	}
	// In "docs/ not docs/a docs/b src/", allowing docs/b would say nothing: it is excluded too.
	excluded := e.excludeNext || e.excludeAll ||
		e.lastExcluded && slices.ContainsFunc(l.Allow, func(allowed string) bool { return scope.Covers(allowed, pattern) })
	*e = entry{paths: e.paths + 1, excludeAll: e.excludeAll, lastExcluded: excluded, lastAllowed: !excluded && !l.allNew}
	switch {
	case excluded:
		return l.add(&l.Not, pattern)
	case l.allNew:
		return l.add(&l.NewOnly, pattern)
	}
	return l.add(&l.Allow, pattern)
}

func (l *pathList) add(to *[]string, pattern string) error {
	if l.count() >= MaxPatterns {
		return fmt.Errorf("it lists more than %d paths", MaxPatterns)
	}
	if err := scope.Validate(pattern); err != nil {
		return err
	}
	*to = append(*to, pattern)
	return nil
}

// patternOf undresses a word. Stars are dressing only in **name**, which no pattern looks like.
func patternOf(word string) (pattern string, quoted bool) {
	if !strings.HasSuffix(word, "..") {
		word = strings.TrimRight(word, ".:")
	}
	if inner := strings.Trim(word, "*_"); len(inner) > 2 && strings.ContainsAny(inner[:1], "`\"'") && inner[len(inner)-1] == inner[0] {
		return strings.TrimSpace(inner[1 : len(inner)-1]), true
	}
	if len(word) > 4 && strings.HasPrefix(word, "**") && word[2] != '/' && strings.HasSuffix(word, "**") {
		word = word[2 : len(word)-2]
	}
	if parts := link().FindStringSubmatch(word); parts != nil && parts[0] == word {
		return strings.Trim(parts[1], "`"), false
	}
	return unescape(word), false
}

func looksLikePath(pattern string) bool { return strings.ContainsAny(pattern, "/*.") }
