package life

import "strings"

// Ghost is the id of every account that was deleted.
const Ghost int64 = -1

// Account is a user or bot on a forge. A login can pass to someone else; an id cannot.
type Account struct {
	Login string
	ID    int64 // zero: not known
}

// Is reports whether both are one account: by id where both are known, and else by login. A
// deleted account is nobody.
func (a Account) Is(other Account) bool {
	switch {
	case a.ID == Ghost || other.ID == Ghost:
		return false
	case a.ID != 0 && other.ID != 0:
		return a.ID == other.ID
	}
	return a.Login != "" && strings.EqualFold(a.Login, other.Login)
}

// Pins holds the id of the account that each login in the config means, by the login in lower case.
type Pins map[string]int64

// Named is the account that a login in the config means.
func (p Pins) Named(login string) Account {
	return Account{Login: login, ID: p[strings.ToLower(login)]}
}

// Taken reports whether an account carries a login that means another account.
func (p Pins) Taken(by Account) bool {
	return by.ID != Ghost && by.Login != "" && !p.Named(by.Login).Is(by)
}
