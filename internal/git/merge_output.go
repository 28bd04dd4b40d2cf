package git

import (
	"slices"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// parseMerge reads the fields that `merge-tree -z --messages` prints for one merge: the tree, the
// versions of each path that conflicts, an empty field, and the messages. It returns those that follow.
func parseMerge(fields []string, clean bool) (_ Merged, rest []string) {
	end := slices.Index(fields, "")
	if end <= 0 {
		return Merged{}, nil
	}
	merged := Merged{Tree: object.ID(strings.Clone(fields[0])), Sides: map[string]Sides{}}
	kinds, rest := kindsOf(fields[end+1:])
	for _, field := range fields[1:end] {
		meta, path, _ := strings.Cut(field, "\t")
		mode, meta, _ := strings.Cut(meta, " ")
		id, stage, _ := strings.Cut(meta, " ")
		sides, entry := merged.Sides[path], Entry{Mode: object.Mode(mode), ID: object.ID(id)}
		switch stage {
		case "1":
			sides.Base = entry
		case "2":
			sides.Ours = entry
		default:
			sides.Theirs = entry
		}
		sides.OnlyLines = slices.Equal(kinds[path], []string{blended, "CONFLICT (contents)"}) && sides.regular()
		merged.Sides[path], merged.Conflicts = sides, append(merged.Conflicts, path)
	}
	for path, said := range kinds {
		if slices.Contains(said, blended) {
			merged.Blended = append(merged.Blended, path)
		}
	}
	slices.Sort(merged.Blended)
	merged.Conflicts = slices.Compact(merged.Conflicts)
	if !clean && len(merged.Conflicts) == 0 {
		merged.Conflicts = []string{"."} // some directory renames conflict without naming a file
	}
	return merged, rest
}

// blended is the kind of message for a file whose lines git has merged.
const blended = "Auto-merging"

// kindsOf lists, by path, the kinds of message about it. A message is a count, so many paths, its
// kind and a sentence. Advice on submodules may follow the last.
func kindsOf(fields []string) (kinds map[string][]string, rest []string) {
	kinds = map[string][]string{}
	for len(fields) > 0 {
		count, err := strconv.Atoi(fields[0])
		if err != nil || count < 0 || len(fields) < count+3 {
			break
		}
		for _, path := range fields[1 : count+1] {
			kinds[path] = append(kinds[path], fields[count+1])
		}
		fields = fields[count+3:]
	}
	return kinds, fields
}

func (s Sides) regular() bool {
	if s.Base.ID == "" {
		return s.Ours.Mode.IsRegular() && s.Ours.Mode == s.Theirs.Mode
	}
	return s.Base.Mode.IsRegular() && s.Ours.Mode.IsRegular() && s.Theirs.Mode.IsRegular()
}

// Mode is that of the side which changed it.
func (s Sides) Mode() object.Mode {
	if s.Ours.Mode == s.Base.Mode {
		return s.Theirs.Mode
	}
	return s.Ours.Mode
}
