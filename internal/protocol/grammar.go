package protocol

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"landbot/internal/git/object"
)

// statement is a run of words that opens like a protocol line.
type statement struct {
	verb     Verb
	id       string
	args     []string
	capitals bool // its keywords are in capitals, which prose never is
	garbled  bool // the verb is nearly right, or in the wrong place
}

var (
	verbs = map[string]Verb{
		"READY": Ready, "BLOCKED": Blocked, "CANCEL": Cancel, "GRANT": Grant, "APPROVE": Approve, "AFTER": After, "REVERT": Revert,
		"ANSWER": Answer, "BRANCH": Brief, "SCOPE": Brief,
	}
	garbledVerbs = map[string]Verb{"APPROVED": Approve, "CANCELED": Cancel, "CANCELLED": Cancel, "GRANTS": Grant, "GRANTED": Grant, "PAUSED": Paused, "ANSWERED": Answer}

	placeholder = regexp.MustCompile(`^(?:<[^<>]*(?:>|$)|\{+\w+\}+|…)`)
	base64Text  = regexp.MustCompile(`^[A-Za-z0-9+/_-]+=*$`)
	reasonHead  = regexp.MustCompile("(?i)^.*?\\s[*_`]*BLOCKED[*_`:.,;!]*")
	grantHead   = regexp.MustCompile("(?i)^.*?\\s[*_`]*GRANT[*_`:]*")
	revertHead  = regexp.MustCompile("^.*?\\s[*_`]*REVERT[*_`:.,;!]*(?:\\s|$)")
	answerHead  = regexp.MustCompile("(?i)^.*?\\s[*_`]*ANSWER[*_`:.,;!]*")
	noReason    = regexp.MustCompile(`(?i)^(?:<[^<>]*>\.?$|<reason>)`)
)

func statementAt(words []string) (statement, bool) {
	if len(words) < 2 {
		return statement{}, false
	}
	opener := strings.TrimLeft(words[0], `"'“‘«([|`)
	if strings.EqualFold(opener, string(Paused)) {
		return statement{verb: Paused, id: words[1], args: words[2:], capitals: opener == string(Paused)}, true
	}
	if len(words) < 3 || !strings.EqualFold(opener, "EPIC") {
		return statement{}, false
	}
	word := strings.TrimRight(words[2], `"'”’»)].`)
	s := statement{verb: verbs[strings.ToUpper(word)], id: words[1], args: words[3:]}
	s.capitals = opener == "EPIC" && (s.verb == Brief || word == strings.ToUpper(word))
	if s.verb == "" && s.capitals {
		s.verb, s.garbled = garbledVerbs[word], true
	}
	return s, s.verb != ""
}

// sha is the first argument, if it is hexadecimal.
func (s statement) sha() string {
	if len(s.args) == 0 || s.verb != Ready && s.verb != Approve && s.verb != Paused {
		return ""
	}
	if word := strings.TrimRight(s.args[0], `"'”’»)]….`); isHex(word) && len(word) <= 128 {
		return word
	}
	return ""
}

func (s statement) isTemplate() bool {
	return strings.ContainsAny(s.id, "<{…") || s.verb != Cancel && len(s.args) > 0 && placeholder.MatchString(s.args[0])
}

// isMeant tells an attempt at a line from prose such as "epic wc-3 ready for review".
func (s statement) isMeant() bool { return s.capitals || len(s.sha()) >= 7 }

// readLine reads a row. A brief comes back with only its epic: the rest needs the rows around it.
func readLine(text string) (Line, bool) {
	words := plainWords(text)
	if s, ok := statementAt(words); ok && (strings.EqualFold(words[0], "EPIC") || strings.EqualFold(words[0], string(Paused))) {
		if line, ok := s.standingAlone(text); ok {
			return line, true
		}
	}
	for i := range words {
		if s, ok := statementAt(words[i:]); ok && s.isRealLine() {
			epic, _ := ParseEpicID(s.id)
			return s.miss(Line{Verb: s.verb, Epic: epic}, "The line is inside a sentence, where it does not count."), true
		}
	}
	return Line{}, false
}

// isRealLine reports whether words inside a sentence would have counted on a line of their own.
func (s statement) isRealLine() bool {
	if _, ok := ParseEpicID(s.id); !ok || s.garbled || s.isTemplate() {
		return false
	}
	switch s.verb {
	case Ready, Approve, Paused:
		return len(s.sha()) >= 7
	case Brief:
		return s.capitals && len(s.args) > 2 && strings.EqualFold(s.args[1], "scope") && !strings.Contains(s.args[0], "<")
	default:
		return s.capitals && (s.verb == Cancel || len(s.args) > 0)
	}
}

func (s statement) standingAlone(text string) (Line, bool) {
	epic, validID := ParseEpicID(s.id)
	line := Line{Verb: s.verb, Epic: epic}
	switch {
	case s.verb == Blocked && validID && !s.garbled:
		line.Reason = strings.TrimLeft(tail(text, reasonHead), "—– ")
		return line, !noReason.MatchString(line.Reason)
	case s.isTemplate():
		return line, false
	case !validID:
		meant := len(s.sha()) >= 7 || s.capitals && s.verb != Paused
		return s.miss(line, "The epic's id is not of the form wc-3, wc-3.1 or CR-8."), meant
	case s.garbled:
		return s.miss(line, "The line is not in the protocol's exact form."), true
	}
	switch s.verb {
	case Brief:
		return line, true
	case Grant:
		line = readGrant(line, tail(text, grantHead))
		return line, line.Fault == nil || s.capitals
	case After:
		line = readAfter(line, s.args)
		return line, line.Fault == nil || s.capitals
	case Revert:
		return readRevert(line, text), true
	case Answer:
		line.Reason = strings.TrimLeft(tail(text, answerHead), "—– ")
		return line, s.capitals
	case Cancel:
		return s.ending(line, s.args), len(s.args) == 0 || s.capitals
	default:
		return s.withSHA(line), s.isMeant()
	}
}

// readRevert asks for capitals, since a sentence about a revert must not cause one.
func readRevert(line Line, text string) Line {
	if !revertHead.MatchString(text) {
		return line.missed("REVERT counts only in capitals, so that a sentence cannot be taken for it.")
	}
	line.Reason = strings.TrimLeft(tail(text, revertHead), "—– ")
	if line.Reason == "" {
		return line.missed("The line gives no reason.")
	}
	return line
}

func (s statement) withSHA(line Line) Line {
	sha, full := object.ParseID(s.sha())
	switch {
	case s.sha() == "":
		return s.miss(line, "The line gives no sha.")
	case !full:
		return s.miss(line, fmt.Sprintf("The sha has %d digits; a full sha, as git rev-parse HEAD prints it, has 40 (or 64).", len(s.sha())))
	}
	line.SHA = sha
	rest := s.args[1:]
	switch {
	case s.verb == Ready && len(rest) == 0:
		return s.miss(line, "The line gives neither the pull request's URL nor the word pending.")
	case s.verb == Ready:
		url, ok := normalPullURL(rest[0])
		if !ok && !strings.EqualFold(rest[0], "pending") {
			return s.miss(line, "What follows the sha is neither a pull request's URL nor the word pending.")
		}
		line.URL, rest = url, rest[1:]
	case s.verb == Approve && len(rest) > 0 && strings.EqualFold(rest[0], "SIG"):
		if len(rest) < 2 || !base64Text.MatchString(rest[1]) {
			return s.miss(line, "SIG is not followed by a signature in base64, as landbot approve prints it.")
		}
		line.Signature, rest = rest[1], rest[2:]
	}
	return s.ending(line, rest)
}

func (s statement) ending(line Line, rest []string) Line {
	if len(rest) > 0 {
		return s.miss(line, "More words follow the line, and inside a sentence it does not count.")
	}
	return line
}

func (s statement) miss(line Line, cause string) Line {
	line = line.missed(cause)
	line.SHA, _ = object.ParseID(s.sha())
	line.Fault.Given = s.sha()
	return line
}

func (l Line) missed(cause string) Line {
	return Line{Verb: l.Verb, Epic: l.Epic, Fault: &Fault{Cause: cause, Fix: "Write it again, on a line of its own: " + l.form()}}
}

// form is the line's shape. It is always a template, so that a reply which shows it says nothing.
func (l Line) form() string {
	id := cmp.Or(string(l.Epic), "<id>")
	switch l.Verb {
	case Blocked:
		return "EPIC " + id + " BLOCKED <reason>"
	case Paused:
		return "PAUSED " + id + " <full sha>"
	case Cancel:
		return "EPIC <id> CANCEL"
	case Grant:
		return "EPIC " + id + " GRANT <paths>"
	case Approve:
		return "EPIC " + id + " APPROVE <full sha>"
	case After:
		return "EPIC " + id + " AFTER <ids, or none>"
	case Revert:
		return "EPIC " + id + " REVERT <reason>"
	case Answer:
		return "EPIC " + id + " ANSWER <your answer>"
	case Brief:
		return "EPIC " + id + ": branch <branch>, scope <paths>, grants <paths or none>"
	default:
		return "EPIC " + id + " READY <full sha> <pull request url>"
	}
}
