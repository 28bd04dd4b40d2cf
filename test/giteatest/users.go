package giteatest

import (
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/test/testkit"
)

// NewUser makes an account that has no access and no token.
func (s *Server) NewUser(login string) error {
	// A renamed account keeps its address, so a login that is taken again needs another.
	return s.Try(Admin, "POST", "/admin/users", JSON{
		"username": login, "email": s.Unique(login) + "@example.invalid", "password": s.password, "must_change_password": false,
	}, nil)
}

// FreshUser implements forgetest.Host.
func (s *Server) FreshUser(tb testing.TB, name string) string {
	tb.Helper()
	login := s.Unique(name)
	s.Register(tb, login)
	return login
}

// Register implements forgetest.Host.
func (s *Server) Register(tb testing.TB, login string) {
	tb.Helper()
	testkit.Must(tb, s.NewUser(login))
}

// AccountID implements forgetest.Host.
func (s *Server) AccountID(tb testing.TB, login string) int64 {
	tb.Helper()
	var user sdk.User
	s.Call(tb, Admin, "GET", "/users/"+login, nil, &user)
	return user.ID
}

// RenameUser implements forgetest.Host.
func (s *Server) RenameUser(tb testing.TB, login, newLogin string) {
	tb.Helper()
	s.spareCast(tb, login)
	s.Call(tb, Admin, "POST", "/admin/users/"+login+"/rename", JSON{"new_username": newLogin}, nil)
}

// DeleteUser implements forgetest.Host. Gitea deletes nobody who still has a repository or an
// organisation, unless told to purge their comments too.
func (s *Server) DeleteUser(tb testing.TB, login string) {
	tb.Helper()
	s.spareCast(tb, login)
	var forks []sdk.Repository
	s.Call(tb, Admin, "GET", "/users/"+login+"/repos", nil, &forks)
	for _, fork := range forks {
		s.Call(tb, Admin, "DELETE", "/repos/"+fork.FullName, nil, nil)
	}
	var orgs []struct{ Name string }
	s.Call(tb, Admin, "GET", "/users/"+login+"/orgs", nil, &orgs)
	for _, org := range orgs {
		s.Call(tb, Admin, "DELETE", "/orgs/"+org.Name+"/members/"+login, nil, nil)
	}
	s.Call(tb, Admin, "DELETE", "/admin/users/"+login, nil, nil)
}

func (s *Server) spareCast(tb testing.TB, login string) {
	tb.Helper()
	if s.tokens[login] != "" {
		tb.Fatalf("other tests need %s: use FreshUser", login)
	}
}
