package gitea

import (
	"context"
	"fmt"
	"strings"

	sdk "code.gitea.io/sdk/gitea"
	hooks "github.com/go-playground/webhooks/v6/gitea"

	"landbot/internal/forge"
)

// Account implements forge.Forge. Gitea redirects a former name until someone else takes it.
func (f *Forge) Account(ctx context.Context, login string) (forge.Account, error) {
	if strings.EqualFold(login, f.dialect.actions.Login) {
		return f.dialect.actions, nil
	}
	missing := fmt.Errorf("account %q: %w", login, forge.ErrNotFound)
	if login == "" {
		return forge.Account{}, missing
	}
	user, _, err := f.api(ctx).GetUserInfo(login)
	if err != nil {
		return forge.Account{}, fmt.Errorf("account %q: %w", login, err)
	}
	if user.ID <= 0 { // a reserved name, such as "search", is another route
		return forge.Account{}, missing
	}
	return accountOf(user), nil
}

// accountOf keeps Gitea's id for a deleted account, which is forge.Ghost.
func accountOf(user *sdk.User) forge.Account {
	if user == nil {
		return forge.Account{}
	}
	return forge.Account{Login: user.UserName, ID: user.ID}
}

func hookAccount(user *hooks.User) forge.Account {
	if user == nil {
		return forge.Account{}
	}
	return forge.Account{Login: user.UserName, ID: user.ID}
}

// authorOf gives a migrated text an author who matches no login and no id: Gitea shows such a
// text as written by whoever ran the migration.
func authorOf(poster forge.Account, originalAuthor string) forge.Account {
	if originalAuthor == "" {
		return poster
	}
	return forge.Account{Login: originalAuthor + " (imported)"}
}
