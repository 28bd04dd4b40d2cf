package git

import (
	"errors"

	"landbot/internal/git/object"
)

// Bulk is how much differs between two trees.
type Bulk struct {
	Paths    int // folders too
	Letters  int // of all those paths, written out
	Depth    int // in folders
	Compared int // bytes of tree objects
}

// Plus is the bulk of two diffs together.
func (b Bulk) Plus(other Bulk) Bulk {
	return Bulk{b.Paths + other.Paths, b.Letters + other.Letters, max(b.Depth, other.Depth), b.Compared + other.Compared}
}

// Exceeds reports whether any measure is past a limit's.
func (b Bulk) Exceeds(limit Bulk) bool {
	return b.Paths > limit.Paths || b.Letters > limit.Letters || b.Depth > limit.Depth || b.Compared > limit.Compared
}

// Scale measures diffs without listing them. A few small trees that hold each other many times over
// can stand for any number of paths, so it compares each pair of trees only once.
type Scale struct {
	Reader *Reader
	Limit  Bulk // past which a measure need not be exact
	known  map[[2]object.ID]Bulk
}

// Measure is the bulk of the diff between two commits or trees. The empty id stands for an empty tree.
func (s *Scale) Measure(from, to object.ID) (Bulk, error) {
	before, after, err := s.Reader.tops(from, to)
	if err != nil {
		return Bulk{}, err
	}
	if s.known == nil || len(s.known) > 100_000 {
		s.known = map[[2]object.ID]Bulk{}
	}
	return s.folder(before, after, 0)
}

func (s *Scale) folder(before, after object.ID, depth int) (Bulk, error) {
	bulk, known := s.known[[2]object.ID{before, after}]
	if known || depth > s.Limit.Depth {
		return bulk, nil
	}
	differences, compared, err := s.Reader.compare(before, after)
	if errors.Is(err, ErrHugeFolder) {
		return Bulk{Compared: s.Limit.Compared + 1}, nil
	}
	bulk.Compared = compared
	for _, d := range differences {
		var inside Bulk
		if d.IsFolder() && err == nil {
			inside, err = s.folder(d.Before.Folder(), d.After.Folder(), depth+1)
			inside.Depth++
		}
		inside.Paths++
		inside.Letters += inside.Paths * (len(d.Name()) + len("/"))
		bulk = bulk.Plus(inside)
		if err != nil || bulk.Exceeds(s.Limit) || depth+bulk.Depth > s.Limit.Depth {
			return bulk, err
		}
	}
	s.known[[2]object.ID{before, after}] = bulk
	return bulk, err
}
