package object

// Mode is a tree entry's mode, in octal as git prints it.
type Mode string

// The modes that landbot tells apart.
const (
	ModeAbsent     Mode = "000000"
	ModeFile       Mode = "100644"
	ModeExecutable Mode = "100755"
)

// IsRegular reports whether the entry is a file, as opposed to a link, folder or submodule.
func (m Mode) IsRegular() bool { return m == ModeFile || m == ModeExecutable }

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
