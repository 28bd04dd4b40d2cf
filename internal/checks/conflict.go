package checks

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxNamed is how many landings, or places in a file, one finding names.
const MaxNamed = 5

// Clash is what is known of a conflict in one path. Any part may be missing.
type Clash struct {
	With   []Landing // whose change it conflicts with, newest first
	Others int       // how many more there are
	Lines  []Lines   // in the worker's copy
	Whole  bool      // the branch's attributes forbid merging it line by line
}

// Lines is a range of lines, counted from 1.
type Lines struct{ First, Last int }

func conflict(base, path string, clash Clash) Finding {
	message := fmt.Sprintf("%s conflicts with %s%s.", shown(path), base, where(clash.Lines))
	if len(clash.With) > 0 {
		message += fmt.Sprintf(" The other change is from %s.", landingNames(clash.With, clash.Others))
	}
	if clash.Whole {
		message += fmt.Sprintf(" The attributes on %s forbid merging this file line by line.", base)
	}
	return Finding{
		Check: Merge, Path: path, Message: message,
		Fix: fmt.Sprintf("Run `git fetch origin && git merge origin/%s` and resolve it. %s", base, recordAnew),
	}
}

func where(places []Lines) string {
	if len(places) == 0 {
		return ""
	}
	noun, ranges := "lines", []string{}
	for _, place := range places[:min(len(places), MaxNamed)] {
		text := strconv.Itoa(place.First)
		if place.Last > place.First {
			text += "-" + strconv.Itoa(place.Last)
		} else if len(places) == 1 {
			noun = "line"
		}
		ranges = append(ranges, text)
	}
	return fmt.Sprintf(" at your %s %s", noun, series(ranges, len(places)-len(ranges)))
}

func landingNames(landings []Landing, others int) string {
	var names []string
	for _, landing := range landings {
		names = append(names, landing.name())
	}
	return series(names, others)
}

// series writes "a, b and c", or "a, b, c and 2 more".
func series(items []string, more int) string {
	if more > 0 {
		items = append(items, fmt.Sprintf("%d more", more))
	}
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
