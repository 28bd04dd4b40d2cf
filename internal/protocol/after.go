package protocol

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"landbot/internal/lazy"
)

// MaxAfter is how many epics one AFTER line may name, and how many pull requests one body's Depends-On lines.
const MaxAfter = 20

// listed splits words at commas too, and leaves out what only joins them.
func listed(words []string) []string {
	items := strings.FieldsFunc(strings.Join(words, " "), func(r rune) bool { return strings.ContainsRune(" ,;&", r) })
	return slices.DeleteFunc(items, func(item string) bool { return strings.EqualFold(item, "and") })
}

func readAfter(line Line, args []string) Line {
	items := listed(args)
	if len(items) == 0 {
		return line.missed("The line names no epic.")
	}
	if len(items) == 1 && strings.EqualFold(items[0], "none") {
		return line
	}
	for _, item := range items {
		id, valid := ParseEpicID(item)
		switch {
		case !valid:
			return line.missed(fmt.Sprintf("%s is no epic's id, such as wc-3.", excerpt(item)))
		case slices.ContainsFunc(line.After, id.Is):
		case len(line.After) == MaxAfter:
			return line.missed(fmt.Sprintf("The line names more than %d epics.", MaxAfter))
		default:
			line.After = append(line.After, id)
		}
	}
	return line
}

var (
	// The groups are what joins the two words, the colon, and the value.
	dependsOn = lazy.Regexp("(?i)^[*_`]*depends([- ])on[*_`]*(?: *(:)|\\s|$)(.*)")
	// The groups are the repository, if it is named, and the number.
	pullMention = lazy.Regexp(`^([\w.-]+/[\w.-]+)?[#!]([0-9]{1,9})$`)
	aside       = lazy.Regexp(`\([^()]*\)`)
	noPull      = lazy.Regexp(`(?i)^(?:none|nothing|n/?a|[-—–#]|<[^<>]*>)$`)
)

// DependsOn lists the pull requests that the Depends-On lines in a pull request's body name, or
// says why one of them cannot be read.
func DependsOn(body, pullURL string) (numbers []int, _ *Fault) {
	lower := strings.ToLower(body)
	switch {
	case !strings.Contains(lower, "depends"):
		return nil, nil
	case len(body) <= MaxText && !nestsTooDeep(tidy(body)):
	case strings.Contains(lower, "depends-on"):
		return nil, dependsFault("The pull request's body is too long, or nested too deeply, for its Depends-On line to be read.")
	default:
		return nil, nil
	}
	listing := false // the row before was a Depends-On with no value, or an item under one
	for _, row := range visibleRows(tidy(body)) {
		parts := dependsOn().FindStringSubmatch(row.text)
		if row.kind == listingRow || parts == nil && !listing || parts != nil && parts[1] == " " && parts[2] == "" {
			continue
		}
		value := row.text
		if parts != nil {
			value = parts[3]
		}
		named, fault := readPulls(value, pullURL)
		// Without the hyphen, and under a bare label, anything but pull requests is prose.
		if fault != nil && parts != nil && parts[1] == "-" {
			return nil, fault
		}
		listing = fault == nil && (parts == nil || len(plainWords(value)) == 0)
		numbers = append(numbers, named...)
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	if len(numbers) > MaxAfter {
		return nil, dependsFault(fmt.Sprintf("Depends-On names more than %d pull requests.", MaxAfter))
	}
	return numbers, nil
}

func readPulls(value, pullURL string) (numbers []int, _ *Fault) {
	words := plainWords(aside().ReplaceAllString(link().ReplaceAllString(value, " $2 "), " "))
	if noPull().MatchString(strings.Join(words, " ")) {
		return nil, nil
	}
	home, _, _ := PullNumber(pullURL)
	for _, item := range listed(words) {
		_, number, isURL := PullNumber(item)
		here := Line{URL: item}.NamesPull(fmt.Sprintf("%s/pull/%d", home, number))
		mention := pullMention().FindStringSubmatch(item)
		if mention != nil {
			number, _ = strconv.Atoi(mention[2]) // at most nine digits
			here = mention[1] == "" || strings.HasSuffix(strings.ToLower(home), "/"+strings.ToLower(mention[1]))
		}
		switch {
		case !isURL && mention == nil, number == 0:
			return nil, dependsFault(fmt.Sprintf("Depends-On names %s, which is neither a pull request's number, such as #12, nor its URL.", excerpt(item)))
		case !here:
			return nil, dependsFault(fmt.Sprintf("Depends-On names %s, which is in another repository.", excerpt(item)))
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

func dependsFault(cause string) *Fault {
	return &Fault{Cause: cause, Fix: "Edit the pull request's body, so that Depends-On lists only this repository's pull requests, and write a new READY line."}
}
