package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"landbot/internal/forge"
)

var _ forge.Diagnoser = (*Forge)(nil)

func good(check, detail string) forge.Diagnosis {
	return forge.Diagnosis{Check: check, OK: true, Detail: detail}
}

func bad(check, detail, fix string) forge.Diagnosis {
	return forge.Diagnosis{Check: check, Detail: detail, Fix: fix}
}

func unknown(check, detail, fix string) forge.Diagnosis {
	return forge.Diagnosis{Check: check, Unknown: true, Detail: detail, Fix: fix}
}

func warning(check, detail, fix string) forge.Diagnosis {
	return forge.Diagnosis{Check: check, Warning: true, Detail: detail, Fix: fix}
}

func unreadable(check string, err error) forge.Diagnosis {
	return unknown(check, err.Error(), "Run doctor again once GitHub answers.")
}

// grant is what an installation's owner has accepted, which may be less than the App asks for.
type grant struct {
	Permissions map[string]string
	Events      []string
	SuspendedAt string `json:"suspended_at"`
	Settings    string `json:"html_url"`
}

// Diagnose stops at a fault that would make all later checks fail.
func (f *Forge) Diagnose(ctx context.Context, repo string, plan forge.Plan) []forge.Diagnosis {
	app := f.app
	app.scope = "diagnosis" // these paths are read elsewhere for other values
	registered, err := get(ctx, app, "app", func(a *gh.App) App { return App{Slug: a.GetSlug(), InstallURL: a.GetHTMLURL() + "/installations/new"} })
	if err != nil {
		return []forge.Diagnosis{bad("app key", err.Error(),
			"Check the forge's url, that app_id and the private key belong to the same App, and that this machine's clock is right.")}
	}
	found := []forge.Diagnosis{good("app key", "signs in as "+registered.Slug+botSuffix), diagnoseWebhook(ctx, app, plan.WebhookURL)}
	granted, err := get(ctx, app, repoPath(repo)+"/installation", func(g grant) grant { return g })
	switch {
	case errors.Is(err, forge.ErrNotFound):
		return append(found, bad("installation", repo+" does not exist, or the App is not installed on it", "Install it at "+registered.InstallURL+"."))
	case err != nil:
		return append(found, unreadable("installation", err))
	case granted.SuspendedAt != "":
		return append(found, bad("installation", "suspended since "+granted.SuspendedAt, "Unsuspend it at "+granted.Settings+"."))
	}
	found = append(found, good("installation", "covers "+repo), diagnosePermissions(granted), diagnoseEvents(granted))
	return append(found, f.repo(repo).diagnoseBranches(ctx, plan.Branches)...)
}

func diagnoseWebhook(ctx context.Context, app client, want string) forge.Diagnosis {
	const check, settings = "webhook", "In the App's settings, "
	type hook struct{ URL, Secret string } // GitHub masks the secret
	have, err := get(ctx, app, "app/hook/config", func(h hook) hook { return h })
	switch {
	case errors.Is(err, forge.ErrNotFound) || (err == nil && have.URL == ""):
		return bad(check, "the App sends no webhooks", settings+"make the webhook active, with the URL "+want+".")
	case err != nil:
		return unreadable(check, err)
	case want != "" && have.URL != want:
		return bad(check, "goes to "+have.URL, settings+"set the webhook URL to "+want+".")
	case have.Secret == "":
		return bad(check, "has no secret, so landbot refuses every delivery", settings+"set the webhook secret to the forge's webhook_secret.")
	}
	latest, err := readPage(ctx, app, "app/hook/deliveries", withPageSize(nil, 1), 1, each((*gh.HookDelivery).GetStatusCode))
	switch {
	case err != nil:
		return unreadable(check, err)
	case len(latest.Items) == 0:
		return good(check, "goes to "+have.URL+"; nothing was delivered lately")
	case latest.Items[0] == http.StatusUnauthorized || latest.Items[0] == http.StatusForbidden:
		return bad(check, "the last delivery was refused", settings+"set the webhook secret to the forge's webhook_secret.")
	case latest.Items[0]/100 != 2:
		return bad(check, fmt.Sprintf("the last delivery failed (status %d)", latest.Items[0]),
			"Start landbot serve, let GitHub reach "+have.URL+", and redeliver from the App's Advanced page.")
	}
	return good(check, "the last delivery reached "+have.URL)
}

func diagnosePermissions(granted grant) forge.Diagnosis {
	const check = "permissions"
	var missing, forgone []string
	for _, p := range permissions {
		switch level := granted.Permissions[p.name]; {
		case level == p.level || level == "write":
		case p.optional != "":
			forgone = append(forgone, fmt.Sprintf("; without %s: %s it is unable %s", p.name, p.level, p.optional))
		default:
			missing = append(missing, p.name+": "+p.level)
		}
	}
	if len(missing) > 0 {
		return bad(check, "the installation lacks "+strings.Join(missing, ", "), acceptChange(granted))
	}
	return good(check, "landbot has those that it always needs"+strings.Join(forgone, ""))
}

func diagnoseEvents(granted grant) forge.Diagnosis {
	missing := slices.DeleteFunc(slices.Clone(events), func(event string) bool { return slices.Contains(granted.Events, event) })
	if len(missing) > 0 {
		return bad("events", "the App is not subscribed to "+strings.Join(missing, ", "), acceptChange(granted))
	}
	return good("events", "the App is subscribed to all that landbot reads")
}

func acceptChange(granted grant) string {
	return "Add them under the App's Permissions & events, then accept the change at " + granted.Settings + "."
}
