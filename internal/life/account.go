package life

// Ghost is the id of every account that was deleted.
const Ghost int64 = -1

// Account is a user or bot on a forge. A login can pass to someone else; an id cannot.
type Account struct {
	Login string
	ID    int64 // zero: not known
}
