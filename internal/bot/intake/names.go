package intake

import (
	"context"
	"maps"
	"strings"

	"landbot/internal/life"
	"landbot/internal/report"
	"landbot/internal/store"
)

// noteTakenName tells the admins, once, that a login in the config has passed to another account.
func (in *Intake) noteTakenName(ctx context.Context, tx *store.Tx, h life.Hearing) error {
	login := strings.ToLower(h.Speaker.Login)
	taken, err := store.TakenNames.Load(ctx, tx.Reader, in.Stored)
	if err != nil || taken[login].Is == h.Speaker.ID {
		return err
	}
	name := store.TakenName{Forge: in.Policies[0].Forge, Was: h.Speaker.TookFrom, Is: h.Speaker.ID, Since: tx.Now}
	all := map[string]store.TakenName{}
	maps.Copy(all, taken)
	all[login] = name
	if err := store.TakenNames.Put(ctx, tx, in.Stored, all); err != nil {
		return err
	}
	return tx.Log(ctx, life.Event{
		Repo: in.Stored, Kind: life.EventNameTaken, Number: h.Number, By: h.Speaker.Login, URL: h.URL,
		Message: report.NameTaken(login, name.Was, name.Is) + " " + report.AcceptName(name.Forge) + " " + report.AccountIDs(login, name.Is),
	})
}

// ForgetSettledNames drops the taken names that the config in force accepts, or no longer lists.
func (in *Intake) ForgetSettledNames(ctx context.Context) error {
	taken, err := store.TakenNames.Load(ctx, in.Store.Reader, in.Stored)
	if err != nil || len(taken) == 0 {
		return err
	}
	for login, name := range taken {
		speaker, err := in.Roles.Speaker(ctx, in.Policies.AnyRole(), life.Account{Login: login, ID: name.Is})
		if err != nil {
			return err
		}
		if speaker.TookFrom == 0 {
			delete(taken, login)
		}
	}
	return store.TakenNames.Save(ctx, in.Store, in.Stored, taken)
}
