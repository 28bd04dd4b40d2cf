package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
)

// ghost stands in for every deleted account. Its id on GitHub differs from server to server.
var ghost = forge.Account{Login: "ghost", ID: forge.Ghost}

// GitHub shows its coding agent as copilotLogin, and finds it only as copilotBot.
const copilotLogin, copilotBot = "Copilot", "copilot-swe-agent" + botSuffix

func isCopilot(login string) bool {
	return strings.EqualFold(login, copilotLogin) || strings.EqualFold(login, copilotBot)
}

func isApp(user *gh.User) bool { return user.GetType() == "Bot" }

// identify takes a user that GitHub leaves out for a deleted one.
func identify(login string, id int64) forge.Account {
	if login == "" || strings.EqualFold(login, ghost.Login) {
		return ghost
	}
	return forge.Account{Login: login, ID: id}
}

func userOf(user *gh.User) forge.Account { return identify(user.GetLogin(), user.GetID()) }

// Account needs no permission, but an installation's token: the App's own is refused here.
func (f *Forge) Account(ctx context.Context, login string) (forge.Account, error) {
	missing := fmt.Errorf("account %q: %w", login, forge.ErrNotFound)
	if strings.Trim(login, ".") == "" { // would be another route
		return forge.Account{}, missing
	}
	if isCopilot(login) {
		login = copilotBot
	}
	found, err := get(ctx, f.client("", anyInstallation{f.installations}), "users/"+url.PathEscape(login), userOf)
	if err != nil {
		return forge.Account{}, fmt.Errorf("account %q: %w", login, err)
	}
	if found == ghost {
		return forge.Account{}, missing
	}
	return found, nil
}

// anyInstallation sends requests that concern no repository and no organisation.
type anyInstallation struct{ installations *installations }

// RoundTrip keeps to one installation while that works, since an ETag holds for one token only.
func (a anyInstallation) RoundTrip(request *http.Request) (*http.Response, error) {
	installed := a.installations.oldest()
	if installed != nil {
		reply, err := installed.RoundTrip(request)
		if !errors.Is(err, errUninstalled) {
			return reply, err
		}
		a.installations.forget(installed.id)
	}
	accounts, err := list(request.Context(), a.installations.forge.app, "app/installations", nil, each(accountOf))
	if errors.Is(err, forge.ErrNotFound) { // says nothing of what was asked for
		return nil, errors.New("GitHub does not know the App: check app_id and the forge's url")
	}
	if err != nil {
		return nil, err
	}
	for _, account := range accounts {
		if !account.Suspended {
			return a.installations.remember(orgPath(account.Login), account).RoundTrip(request)
		}
	}
	return nil, errors.New("the App is not installed anywhere")
}
