package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"landbot/test/forgetest"
)

// ghost is who GitHub shows in place of a deleted account.
const ghost = "ghost"

// Copilot is the login of GitHub's coding agent. It is an App's bot, though it lacks the suffix.
const Copilot = "Copilot"

func isBot(login string) bool { return login == Copilot || strings.HasSuffix(login, "[bot]") }

// castWriters may write to every repository.
var castWriters = []string{Admin, forgetest.Alice, forgetest.Bob, forgetest.Carol, forgetest.Dave}

// user is an account that GitHub can look up.
type user struct {
	login string
	id    int64
}

// enrol makes an account for a login that has none. Whoever writes a text gets one.
func (s *Server) enrol(login string) {
	if s.users[strings.ToLower(login)].id == 0 {
		s.users[strings.ToLower(login)] = user{login, s.userID(login)}
	}
}

// userID derives the id of a login that was never registered, such as an organisation's.
func (s *Server) userID(login string) int64 {
	if known, found := s.users[strings.ToLower(login)]; found {
		return known.id
	}
	return idOf(strings.ToLower(login))
}

// AccountID is the id of the account that has this login now.
func (s *Server) AccountID(_ testing.TB, login string) int64 {
	defer s.lock()()
	return s.userID(login)
}

// FreshUser returns the login, which is the name with a suffix.
func (s *Server) FreshUser(tb testing.TB, name string) string {
	tb.Helper()
	unlock := s.lock()
	login := fmt.Sprintf("%s-%d", name, s.nextID())
	unlock()
	s.Register(tb, login)
	return login
}

// Register makes an account under a login that is free.
func (s *Server) Register(tb testing.TB, login string) {
	tb.Helper()
	defer s.lock()()
	s.claim(tb, user{login, s.nextID()})
}

func (s *Server) claim(tb testing.TB, account user) {
	tb.Helper()
	if s.users[strings.ToLower(account.login)].id != 0 {
		tb.Fatalf("the login %s is taken", account.login)
	}
	s.users[strings.ToLower(account.login)] = account
}

// RenameUser leaves no redirect: GitHub answers 404 for a former login.
func (s *Server) RenameUser(tb testing.TB, login, newLogin string) {
	tb.Helper()
	defer s.lock()()
	s.claim(tb, user{newLogin, s.userID(login)})
	s.replaceUser(login, newLogin)
}

// DeleteUser leaves what the user wrote to the ghost.
func (s *Server) DeleteUser(_ testing.TB, login string) {
	defer s.lock()()
	s.replaceUser(login, ghost)
}

// replaceUser frees a login, and puts another wherever it stood. The ghost inherits no access.
func (s *Server) replaceUser(login, successor string) {
	delete(s.users, strings.ToLower(login))
	replace := func(name *string) {
		if strings.EqualFold(*name, login) {
			*name = successor
		}
	}
	replaceMember := func(members []string) []string {
		members = slices.Clone(members)
		for at := range members {
			replace(&members[at])
		}
		return where(members, func(member string) bool { return member != ghost })
	}
	for name, t := range s.teams {
		s.teams[name] = team{t.id, replaceMember(t.members)}
	}
	for _, r := range s.reposByID {
		r.writers = replaceMember(r.writers)
		r.eachLogin(replace)
	}
}

func (r *Repo) eachLogin(visit func(*string)) {
	for _, i := range r.items {
		visit(&i.author)
		for at := range i.events {
			visit(&i.events[at].by)
		}
		if i.pull != nil {
			for _, v := range i.pull.reviews {
				visit(&v.author)
			}
		}
	}
	for _, c := range r.comments {
		visit(&c.author)
	}
	for _, reported := range r.statuses {
		visit(&reported.creator)
	}
}

// AddWriter makes the user a collaborator.
func (r *Repo) AddWriter(_ testing.TB, login string) {
	defer r.server.lock()()
	r.writers = append(r.writers, login)
}

func (r *Repo) isWriter(login string) bool {
	return slices.ContainsFunc(slices.Concat(castWriters, r.writers), func(writer string) bool { return strings.EqualFold(writer, login) })
}

func (r *Repo) mayPush(login string) bool {
	return r.isWriter(login) || isBot(login) || r.owner() == login
}

func getSelf(c *call) reply {
	if c.installation != nil {
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return ok(c.server.userJSON(c.user))
}

// getUser knows every App's bot, as getOtherApp knows every App. Copilot answers only to its App's name.
func getUser(c *call) reply {
	login := c.PathValue("username")
	if strings.EqualFold(login, Copilot) {
		return notFound()
	}
	if login == "copilot-swe-agent[bot]" {
		login = Copilot
	}
	if isBot(login) {
		c.server.enrol(login)
	}
	known, found := c.server.users[strings.ToLower(login)]
	if !found {
		return notFound()
	}
	return ok(c.server.userJSON(known.login).with(fields{"user_view_type": "public"}).fill(nil, "name company blog location email hireable bio").
		fill(0, "public_repos public_gists followers following").fill(epoch, "created_at updated_at"))
}

// nullableUserJSON is for the places where GitHub shows a deleted account as null.
func (s *Server) nullableUserJSON(login string) fields {
	if login == ghost {
		return nil
	}
	return s.userJSON(login)
}
