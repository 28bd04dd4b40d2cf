package githubtest

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// Permissions is what a new installation grants. The fake refuses calls that need more.
func Permissions() map[string]string {
	return map[string]string{
		"metadata": "read", "contents": "write", "workflows": "write", "pull_requests": "write", "issues": "write",
		"checks": "write", "statuses": "read", "members": "read", "administration": "read", "actions": "read",
	}
}

var subscribedEvents = strings.Fields("check_run check_suite issue_comment issues pull_request pull_request_review push repository status")

type installation struct {
	id          int64
	account     string
	permissions map[string]string
	suspended   bool
	spent       int
	reset       time.Time
}

type token struct {
	installation *installation
	expires      time.Time
	lag          int // uses that will yet be refused
}

func (i *installation) exhausted(quota int) bool {
	if time.Now().After(i.reset) {
		i.spent, i.reset = 0, now().Add(time.Hour)
	}
	return quota > 0 && i.spent >= quota
}

func (s *Server) installationOn(account string) *installation {
	for _, i := range s.installations {
		if strings.EqualFold(i.account, account) {
			return i
		}
	}
	return nil
}

// Install installs the App on an account. One that was there is removed, as if by its owner.
func (s *Server) Install(account string) {
	s.Uninstall(account)
	defer s.lock()()
	i := &installation{id: s.nextID(), account: account, permissions: Permissions()}
	s.installations = append(s.installations, i)
	s.announce(i, "created")
}

// Uninstall removes the App from an account.
func (s *Server) Uninstall(account string) {
	defer s.lock()()
	if i := s.installationOn(account); i != nil {
		s.installations = slices.DeleteFunc(s.installations, func(other *installation) bool { return other == i })
		s.announce(i, "deleted")
	}
}

// Suspend suspends an account's installation, or lifts that.
func (s *Server) Suspend(account string, suspended bool) {
	defer s.lock()()
	i := s.installationOn(account)
	i.suspended = suspended
	s.announce(i, map[bool]string{true: "suspend", false: "unsuspend"}[suspended])
}

// Grant sets a permission of an account's installation to read or write, or with "" takes it away.
func (s *Server) Grant(account, permission, level string) {
	defer s.lock()()
	i := s.installationOn(account)
	i.permissions[permission] = level
	if level == "" {
		delete(i.permissions, permission)
	}
	s.announce(i, "new_permissions_accepted")
}

// ExpireTokens ends every installation token before its time.
func (s *Server) ExpireTokens() {
	defer s.lock()()
	clear(s.tokens)
}

// holderOf is the installation or the user whose token this is, or neither.
func (s *Server) holderOf(secret string) (*installation, string) {
	if user, isUser := strings.CutPrefix(secret, userTokenPrefix); isUser {
		return nil, user
	}
	t, found := s.tokens[secret]
	if !found || time.Now().After(t.expires) || t.installation.suspended || !slices.Contains(s.installations, t.installation) {
		return nil, ""
	}
	return t.installation, ""
}

// lagging is the status with which a token is refused that has not reached all of GitHub yet, or zero.
func (s *Server) lagging(secret string) int {
	t := s.tokens[secret]
	if t.lag == 0 {
		return 0
	}
	t.lag--
	s.tokens[secret] = t
	return []int{http.StatusNotFound, http.StatusForbidden, http.StatusUnauthorized}[t.lag%3]
}

// openToUsers are the writes that any user may ask for.
var openToUsers = []string{"POST /repos/{owner}/{repo}/pulls", "POST /repos/{owner}/{repo}/issues/{issue_number}/comments"}

func (c *call) authorise(route route) (refusal reply, refused bool) {
	_, secret, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	switch route.needs {
	case needsNothing:
		return reply{}, false
	case needsJWT:
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded"), !c.server.isAppJWT(secret)
	}
	if status := c.server.lagging(secret); status != 0 {
		return refuse(status, http.StatusText(status)), true
	}
	permission, level, _ := strings.Cut(route.needs, ":")
	switch c.installation, c.user = c.server.holderOf(secret); {
	case c.installation != nil:
		held := c.installation.permissions[permission]
		return refuse(http.StatusForbidden, "Resource not accessible by integration"), held != level && held != "write"
	case c.user != "":
		allowed := level == "read" && permission != "administration" || slices.Contains(openToUsers, route.pattern)
		return refuse(http.StatusForbidden, "Resource not accessible by personal access token"), !allowed && c.user != Admin
	}
	return refuse(http.StatusUnauthorized, "Bad credentials"), true
}

func (s *Server) isAppJWT(signed string) bool {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(signed, &claims, func(*jwt.Token) (any, error) { return &s.key.PublicKey, nil }, jwt.WithValidMethods([]string{"RS256"}))
	return err == nil && claims.Issuer == strconv.Itoa(AppID) && claims.IssuedAt != nil &&
		claims.ExpiresAt != nil && time.Until(claims.ExpiresAt.Time) <= 10*time.Minute
}

func getApp(c *call) reply { return ok(c.server.appJSON(AppSlug)) }

func getOtherApp(c *call) reply { return ok(c.server.appJSON(c.PathValue("app_slug"))) }

func getHookConfig(c *call) reply {
	if c.server.webhookURL == "" {
		return notFound()
	}
	return ok(fields{"url": c.server.webhookURL, "content_type": "json", "insecure_ssl": "0", "secret": "********"})
}

// listDeliveries knows only the newest.
func listDeliveries(c *call) reply {
	status := c.server.lastDelivery
	if status < 0 {
		return ok([]fields{})
	}
	return ok([]fields{{
		"id": 1, "guid": "1", "delivered_at": epoch, "redelivery": false, "duration": 0.1, "status": http.StatusText(status),
		"status_code": status, "event": "push", "action": nil, "installation_id": nil, "repository_id": nil,
	}})
}

func listInstallations(c *call) reply {
	return ok(paged(c, c.server.installations, c.server.installationJSON))
}

func findInstallation(c *call) reply {
	i := c.server.installationOn(c.PathValue("org"))
	if c.repo != nil {
		i = c.repo.installation()
	}
	if i == nil {
		return notFound()
	}
	return ok(c.server.installationJSON(i))
}

func mintToken(c *call) reply {
	for _, i := range c.server.installations {
		if i.id != number(c.PathValue("installation_id")) {
			continue
		}
		if i.suspended {
			return refuse(http.StatusForbidden, "This installation has been suspended")
		}
		secret := fmt.Sprintf("ghs_%d_%s.%s.%s", AppID, rand.Text(), rand.Text(), rand.Text())
		expires := now().Add(c.server.options.TokenLife)
		c.server.tokens[secret] = token{i, expires, c.server.options.TokenLag}
		return created(fields{"token": secret, "expires_at": expires, "permissions": i.permissions})
	}
	return notFound()
}

func listRepositories(c *call) reply {
	var covered []*Repo
	for _, id := range slices.Sorted(maps.Keys(c.server.reposByID)) {
		if repo := c.server.reposByID[id]; c.installation != nil && repo.installation() == c.installation {
			covered = append(covered, repo)
		}
	}
	return ok(fields{"total_count": len(covered), "repositories": paged(c, covered, (*Repo).json)})
}

func (c *call) team() (team, bool) {
	t, found := c.server.teams[strings.ToLower(c.PathValue("org"))+"/"+c.PathValue("team_slug")]
	return t, found
}

func getTeam(c *call) reply {
	if t, found := c.team(); found {
		return ok(c.server.teamJSON(t, c.PathValue("org"), c.PathValue("team_slug")))
	}
	return notFound()
}

func listMembers(c *call) reply {
	if t, found := c.team(); found {
		return ok(paged(c, t.members, c.server.userJSON))
	}
	return notFound()
}

func getPermission(c *call) reply {
	switch user := c.PathValue("username"); {
	case user == Admin:
		return ok(fields{"permission": "admin", "role_name": "admin", "user": nil})
	case c.repo.isWriter(user):
		return ok(fields{"permission": "write", "role_name": "maintain", "user": nil})
	case user == Copilot:
		return refuse(http.StatusNotFound, user+" is not a user")
	case isBot(user):
		return ok(fields{"permission": "none", "role_name": "", "user": nil})
	}
	return ok(fields{"permission": "read", "role_name": "triage", "user": nil})
}
