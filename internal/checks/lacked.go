package checks

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"landbot/internal/git/object"
)

// Lacked is the landings that the gate tested an epic with, and its worker did not.
type Lacked struct {
	Newest []LackedLanding // newest first
	Count  int             // of them all
}

// LackedLanding is one of those, with what it changed.
type LackedLanding struct {
	Landing
	Changes []object.Change
}

// nearness is how close a changed file comes to an epic and its failure.
type nearness int

const (
	evidenceOnly nearness = iota // no test reads it
	elsewhere
	sameKind   // its extension is that of a file of the epic's
	sameFolder // and so is its folder; or the failure names a file like it there
	sameFile   // the epic changes it too, or the failure names it
)

// scene is the files that an epic changes, and the words of its failure.
type scene struct {
	layout       Layout
	files, kinds map[string]bool
	folders      map[[2]string]bool // with an extension
	said         map[string]bool
}

func sceneOf(f Facts, output string) scene {
	s := scene{f.Policy.Layout, map[string]bool{}, map[string]bool{}, map[[2]string]bool{}, map[string]bool{}}
	for _, change := range f.Work.Changes {
		if file := change.Path; !s.isEvidence(file) {
			s.files[file], s.kinds[path.Ext(file)], s.folders[folderOf(file)] = true, true, true
		}
	}
	endsPath := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+@", r)
	}
	for word := range strings.FieldsFuncSeq(output, endsPath) {
		// A runner may put the checkout's own path in front.
		for rest, more := strings.TrimRight(word, "."), true; more; _, rest, more = strings.Cut(rest, "/") {
			s.said[rest] = true
			if strings.Contains(rest, "/") {
				s.folders[folderOf(rest)] = true
			}
		}
	}
	return s
}

func folderOf(file string) [2]string { return [2]string{path.Dir(file), path.Ext(file)} }

func (s scene) isEvidence(file string) bool {
	_, isHandoff := s.layout.HandoffOf(file)
	return isHandoff || s.layout.IsRun(file)
}

func (s scene) nearness(file string) nearness {
	switch {
	case s.isEvidence(file):
		return evidenceOnly
	case s.files[file], s.said[file], path.Ext(file) != "" && s.said[path.Base(file)]:
		return sameFile
	case s.folders[folderOf(file)]:
		return sameFolder
	case s.kinds[path.Ext(file)]:
		return sameKind
	}
	return elsewhere
}

// nearest picks the landings that come closest, closest first. It is a guess: a test can read any file.
func (l Lacked) nearest(s scene) []Landing {
	var at [sameFile + 1][]Landing
	for _, landing := range l.Newest {
		near := evidenceOnly
		for _, change := range landing.Changes {
			near = max(near, s.nearness(change.Path))
		}
		at[near] = append(at[near], landing.Landing)
	}
	for _, landings := range [][]Landing{slices.Concat(at[sameFile], at[sameFolder]), at[sameKind], at[elsewhere]} {
		if len(landings) > 0 {
			return landings[:min(len(landings), MaxNamed)]
		}
	}
	return nil
}

// mayClash is a sentence, with a space before it, on the landings that a failure may be due to.
func mayClash(f Facts, landings []Landing, count int) string {
	lacks := "your branch lacks"
	if _, ran := BelievedRun(f); ran {
		lacks = "your recorded check ran without"
	}
	switch len(landings) {
	case 0:
		return ""
	case count:
		return fmt.Sprintf(" It may clash with %s, which %s.", landingNames(landings, 0), lacks)
	}
	return fmt.Sprintf(" It may clash with %s: of the %d landings that %s, the nearest to your files and the failure.", landingNames(landings, 0), count, lacks)
}
