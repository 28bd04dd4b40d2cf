package object

// Mode is a tree entry's mode, in octal as git prints it.
type Mode string

// The modes that landbot tells apart.
const (
	ModeAbsent     Mode = "000000"
	ModeFile       Mode = "100644"
	ModeExecutable Mode = "100755"
	ModeLink       Mode = "120000"
	ModeFolder     Mode = "040000"
	ModeSubmodule  Mode = "160000"
)

// IsRegular reports whether the entry is a file, as opposed to a link, folder or submodule.
func (m Mode) IsRegular() bool { return m == ModeFile || m == ModeExecutable }

// IsBlob reports whether the entry is a file or a link.
func (m Mode) IsBlob() bool { return m.IsRegular() || m == ModeLink }

// Change is one path that differs between two trees. A rename is a deletion and an addition.
type Change struct {
	Path    string
	OldMode Mode
	NewMode Mode
	NewID   ID
}

// Added reports whether the path is new.
func (c Change) Added() bool { return c.OldMode == ModeAbsent }

// Deleted reports whether the path is gone.
func (c Change) Deleted() bool { return c.NewMode == ModeAbsent }

// Edit is a change together with what stood at its path.
type Edit struct {
	Change
	OldID ID
}

// ChangesOf forgets what the edits replaced.
func ChangesOf(edits []Edit) []Change {
	changes := make([]Change, len(edits))
	for i, edit := range edits {
		changes[i] = edit.Change
	}
	return changes
}
